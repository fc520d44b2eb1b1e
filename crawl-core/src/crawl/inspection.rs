//! Looking at a page outside the crawl when several redirect to it: only its content can tell a wall from a new home.

use hashbrown::HashMap;
use linkweave_pages::{Capture, Document, Failure, Outcome, Redirect};
use url::{Position, Url};

use super::policy::TaskId;
use crate::frontier::PageId;

/// How many pages must redirect to a place, on their own site or on another, for it to be inspected.
const SENDERS_ON_SITE: u32 = 2;
const SENDERS_ELSEWHERE: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Inspections {
    places: HashMap<String, Place>,
    /// The requests that only look for a wall, each with its place.
    requests: HashMap<PageId, String>,
}

#[derive(Debug, Default)]
struct Place {
    senders: u32,
    /// The pages that are this place, each with the task that was sent there, until it is found to be a wall.
    pages: Vec<(TaskId, Url)>,
    is_requested: bool,
    wall: Option<Capture>,
}

pub(super) enum Verdict {
    Wait,
    /// Request the redirect's target, under this name that no page has.
    Inspect(String),
    /// The target is at a place that is known to be a wall.
    Wall(Box<Capture>),
}

/// The wall that an inspected page is, if it is one.
pub(super) fn inspected_wall(capture: &Capture) -> Option<Capture> {
    // A name that leads into the visitor's own network is a captive portal's.
    let is_wall = matches!(capture.outcome(), Outcome::Wall | Outcome::PrivateAddress)
        || capture.document().is_some_and(Document::resembles_a_wall);
    if !is_wall {
        return None;
    }
    let mut wall = Capture::failed(capture.url.clone(), Failure::wall(None))
        .at(capture.time)
        .with_source(capture.source);
    wall.status = capture.status;
    Some(wall)
}

impl Inspections {
    /// Takes a redirect to a page that is not to be fetched, and says what to do about it.
    pub fn count(&mut self, task: TaskId, redirect: Redirect<'_>) -> Verdict {
        // A captive portal gives each visit a query of its own. Within a site, the query may well choose the page.
        let (end, enough) = match redirect.stays_on_its_site() {
            true => (Position::AfterQuery, SENDERS_ON_SITE),
            false => (Position::AfterPath, SENDERS_ELSEWHERE),
        };
        let name = format!("{}#", &redirect.to[..end]);
        let place = self.places.entry_ref(&name).or_default();
        if let Some(wall) = &place.wall {
            return Verdict::Wall(Box::new(moved(wall, redirect.to.clone())));
        }
        place.senders += 1;
        place.pages.push((task, redirect.to.clone()));
        if place.senders < enough || place.is_requested {
            return Verdict::Wait;
        }
        place.is_requested = true;
        Verdict::Inspect(name)
    }

    pub fn begin(&mut self, request: PageId, name: String) {
        self.requests.insert(request, name);
    }

    pub fn contains(&self, request: PageId) -> bool {
        self.requests.contains_key(&request)
    }

    /// Takes the capture of an inspection that found a wall, and gives one for each page at that place.
    pub fn found_wall(&mut self, request: PageId, wall: Capture) -> Vec<(TaskId, Capture)> {
        let Some(place) = self.requests.get(&request).and_then(|name| self.places.get_mut(name)) else {
            return Vec::new();
        };
        let captures = place
            .pages
            .drain(..)
            .map(|(task, url)| (task, moved(&wall, url)))
            .collect();
        place.wall = Some(wall);
        captures
    }
}

fn moved(wall: &Capture, url: Url) -> Capture {
    let mut capture = wall.clone();
    capture.url = url;
    capture
}
