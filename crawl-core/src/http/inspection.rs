//! Looking at a page outside the crawl when several redirect to it: only its content can tell a wall from a new home.

use hashbrown::HashMap;
use url::Position;

use super::{Redirect, Visit};
use crate::PageId;

/// How many pages must redirect to a place, on their own site or on another, for it to be inspected.
const SENDERS_ON_SITE: u32 = 2;
const SENDERS_ELSEWHERE: u32 = 3;

#[derive(Default)]
pub(super) struct Inspections {
    places: HashMap<String, Place>,
    /// The requests that only look for a wall, each with its place.
    requests: HashMap<PageId, String>,
}

#[derive(Default)]
struct Place {
    senders: u32,
    /// The pages that are this place, until it is found to be a wall.
    pages: Vec<PageId>,
    is_requested: bool,
    wall: Option<Visit>,
}

pub(super) enum Step {
    Wait,
    /// Request the redirect's target, under this name that no page has.
    Inspect(String),
    /// The target is at a place that is known to be a wall.
    Record(Visit),
}

impl Inspections {
    /// Takes a redirect to a page that is not to be fetched, and says what to do about it.
    pub fn count(&mut self, redirect: Redirect<'_>, target: PageId) -> Step {
        // A captive portal gives each visit a query of its own. Within a site, the query may well choose the page.
        let (end, enough) = match redirect.stays_on_its_site() {
            true => (Position::AfterQuery, SENDERS_ON_SITE),
            false => (Position::AfterPath, SENDERS_ELSEWHERE),
        };
        let name = format!("{}#", &redirect.to[..end]);
        let place = self.places.entry_ref(&name).or_default();
        if let Some(wall) = &place.wall {
            return Step::Record(Visit { page: target, ..wall.clone() });
        }
        place.senders += 1;
        place.pages.push(target);
        if place.senders < enough || place.is_requested {
            return Step::Wait;
        }
        place.is_requested = true;
        Step::Inspect(name)
    }

    pub fn begin(&mut self, request: PageId, name: String) {
        self.requests.insert(request, name);
    }

    pub fn contains(&self, request: PageId) -> bool {
        self.requests.contains_key(&request)
    }

    /// Takes the visit of an inspection that found a wall, and gives one for each page at that place.
    pub fn found_wall(&mut self, wall: Visit) -> Vec<Visit> {
        let Some(place) = self.requests.get(&wall.page).and_then(|name| self.places.get_mut(name)) else {
            return Vec::new();
        };
        let visits = place.pages.drain(..).map(|page| Visit { page, ..wall.clone() }).collect();
        place.wall = Some(wall);
        visits
    }
}
