//! Inspecting a page outside the crawl when several pages redirect to it.
//!
//! Such a page may be a wall, such as a login form, or the new home of a site that moved.
//! Only its content can tell which.

use hashbrown::HashMap;
use linkweave_pages::{Capture, Document, Failure, Outcome, Redirect};
use url::{Position, Url};

use super::{Crawl, Policy, TaskId, Visit};
use crate::error::Error;
use crate::frontier::{PageId, Reach, State};

/// A destination is inspected once this many pages of its own site redirect to it.
const MIN_REDIRECTS_WITHIN_SITE: u32 = 2;
/// The same, for pages of other sites.
const MIN_REDIRECTS_ACROSS_SITES: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Inspections {
    /// By name. A name is a URL with `#` at its end, so that no page has the same name.
    destinations: HashMap<String, Destination>,
    /// The frontier's pages that are inspections, each with the name of its destination.
    requests: HashMap<PageId, String>,
}

/// A place that redirects lead to. It may have several URLs, which differ in their query.
#[derive(Debug, Default)]
struct Destination {
    redirects: u32,
    /// The URLs that redirects led to, each with its task. They are handed on if the destination is found to be a wall.
    urls: Vec<(TaskId, Url)>,
    is_requested: bool,
    wall: Option<Capture>,
}

/// What to do about a redirect.
enum Action {
    Nothing,
    /// Request the redirect's target, under this name.
    Inspect(String),
    /// Keep this capture for the target, which is known to be a wall.
    KeepWall(Box<Capture>),
}

impl Inspections {
    /// Whether a page of the frontier is an inspection.
    pub fn contains(&self, page: PageId) -> bool {
        self.requests.contains_key(&page)
    }

    /// Counts a redirect to a page that is not to be fetched.
    fn count(&mut self, task: TaskId, redirect: Redirect<'_>) -> Action {
        // A captive portal gives each visit a query of its own. Within a site, the query may well choose the page.
        let (name_end, min_redirects) = if redirect.stays_on_its_site() {
            (Position::AfterQuery, MIN_REDIRECTS_WITHIN_SITE)
        } else {
            (Position::AfterPath, MIN_REDIRECTS_ACROSS_SITES)
        };
        let name = format!("{}#", &redirect.to[..name_end]);
        let destination = self.destinations.entry_ref(&name).or_default();
        if let Some(wall) = &destination.wall {
            return Action::KeepWall(Box::new(with_url(wall, redirect.to.clone())));
        }

        destination.redirects += 1;
        destination.urls.push((task, redirect.to.clone()));
        if destination.redirects < min_redirects || destination.is_requested {
            return Action::Nothing;
        }
        destination.is_requested = true;
        Action::Inspect(name)
    }

    /// Records that an inspection found a wall. Returns a capture for each URL of that destination.
    fn record_wall(&mut self, request: PageId, wall: Capture) -> Vec<(TaskId, Capture)> {
        let mut captures = Vec::new();
        if let Some(name) = self.requests.get(&request)
            && let Some(destination) = self.destinations.get_mut(name)
        {
            for (task, url) in destination.urls.drain(..) {
                captures.push((task, with_url(&wall, url)));
            }
            destination.wall = Some(wall);
        }
        captures
    }
}

impl Crawl {
    /// Counts a redirect whose target the task will not fetch, and inspects the target if enough pages lead there.
    pub(super) fn inspect_if_due(
        &mut self,
        task: TaskId,
        redirect: Redirect<'_>,
        policy: &mut impl Policy,
    ) -> Result<(), Error> {
        let target = self.tasks.find(task, redirect.to.as_str(), &self.frontier);
        let is_fetched_anyway = target.is_some_and(|target| self.frontier.state(target) != State::Known);
        if is_fetched_anyway || !redirect.is_doubtful() || redirect.names_a_wall() {
            return Ok(());
        }

        match self.inspections.count(task, redirect) {
            Action::Inspect(name) if policy.may_inspect(task, redirect.to) => {
                // The request has a name of its own, so that the page itself stays outside the task.
                let request =
                    self.tasks
                        .add_named_page(task, &name, redirect.to, Reach::Pointer, &mut self.frontier)?;
                self.returns.set_spelling(request, redirect.to.clone());
                self.inspections.requests.insert(request, name);
                self.frontier.start(request);
            }
            Action::KeepWall(wall) => self.keep_wall(task, *wall, policy),
            Action::Inspect(_) | Action::Nothing => {}
        }
        Ok(())
    }

    /// Keeps what an inspection found if it is a wall, and otherwise forgets it.
    pub(super) fn finish_inspection(&mut self, request: PageId, capture: &Capture, policy: &mut impl Policy) {
        let Some(wall) = as_wall(capture) else { return };
        for (task, wall) in self.inspections.record_wall(request, wall) {
            self.keep_wall(task, wall, policy);
        }
    }

    fn keep_wall(&mut self, task: TaskId, mut wall: Capture, policy: &mut impl Policy) {
        let is_already_kept = self.steps.contains_key(wall.url.as_str());
        if !is_already_kept {
            let visit = Visit {
                task,
                page: None,
                depth: 0,
                is_pointer: false,
            };
            self.keep(visit, &mut wall, policy);
        }
    }
}

/// If an inspected page is a wall, gives a capture that says so and has none of its content.
pub(super) fn as_wall(capture: &Capture) -> Option<Capture> {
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

fn with_url(wall: &Capture, url: Url) -> Capture {
    let mut capture = wall.clone();
    capture.url = url;
    capture
}
