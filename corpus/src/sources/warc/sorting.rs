//! Sorts each record by what it shows by itself. This can run on any thread.

use linkweave_lru::is_short_link;
use linkweave_pages::{Capture, Content, Failure, Outcome, Record, Url, names_a_file};

use super::intake::Answer;
use super::options::Scope;
use crate::curate::edit::Edit;
use crate::error::Result;
use crate::store::captures::{Keep, Origin};
use crate::store::waiting::{Condition, Waiting, can_wait};

/// Pages embed these too. [`names_a_file`] lacks them, as a crawl follows a link to a page such as `/three.js`.
const EMBEDDED_ENDINGS: [&str; 6] = [".eot", ".js", ".map", ".mjs", ".swf", ".webmanifest"];

pub(super) enum Sorted {
    /// An answer to add now, with its host if it is a page.
    Ready(Box<Answer>, Option<String>),
    Waiting(Box<Waiting>),
    Outside,
    Post,
    Unresolved,
    InTheFuture,
}

pub(super) struct Sorter<'a> {
    pub scope: Scope<'a>,
    keep: Keep,
    origin: Origin,
}

impl<'a> Sorter<'a> {
    pub fn new(scope: Scope<'a>, keep: Keep, edit: &Edit<'_>) -> Self {
        Self {
            scope,
            keep,
            origin: Origin::Step(edit.step as u32),
        }
    }

    pub fn sort(&self, record: &Record) -> Result<Sorted> {
        let url = record.url();
        let is_in_scope = self.scope.admits(url);
        // A link of the scope counts for where its redirects end, even if those are outside it.
        if !is_in_scope && !is_short_link(url) && !record.is_redirect() {
            return Ok(Sorted::Outside);
        }
        if !record.answers_a_get() {
            return Ok(Sorted::Post);
        }
        if record.is_in_the_future() {
            return Ok(Sorted::InTheFuture);
        }
        let mut capture = record.capture();
        // A revisit of an error has its own status, and needs no original.
        if record.is_revisit() && capture.outcome() == Outcome::Empty {
            return Ok(Sorted::Unresolved);
        }
        if capture.document().is_some() && is_short_link(url) && !self.scope.names(url) {
            capture.content = Content::Failure(Failure::not_a_redirect());
        }
        let crawl = record.own_crawl();
        let condition = if !is_in_scope {
            Some(Condition::Linked)
        } else if crawl.is_some() {
            // Only other records tell whether a 404 was a refusal, or a notice stood in for a page.
            let must_wait = capture.status == Some(404) || (capture.may_stand_in() && can_wait(&capture));
            must_wait.then_some(Condition::None)
        } else {
            condition_for(&capture)
        };
        if let Some(condition) = condition {
            return Ok(Sorted::Waiting(Box::new(Waiting {
                capture,
                condition,
                crawl,
            })));
        }
        let host = capture.document().and(url.host_str()).map(String::from);
        let answer = Answer::new(capture, crawl, self.origin, self.keep)?;
        Ok(Sorted::Ready(Box::new(answer), host))
    }
}

/// The condition that shows that an answer is not for an embedded resource. A page needs none, and does not wait.
fn condition_for(capture: &Capture) -> Option<Condition> {
    // Crawlers and browsers ask for these by themselves, and many sites answer any path with a page.
    if matches!(capture.url.path(), "/robots.txt" | "/favicon.ico") {
        return Some(Condition::Linked);
    }
    let has_resource_name = names_a_resource(&capture.url);
    match &capture.content {
        Content::Page(document) if document.title.is_some() || !document.links.is_empty() => None,
        Content::Failure(failure) if failure.outcome == Outcome::TooLarge && !has_resource_name => None,
        _ if has_resource_name || is_a_resource(capture) => Some(Condition::Linked),
        // The page that is now missing, or the link to it, may be in a file that is added later.
        Content::Failure(_) if capture.summary().is_missing() => Some(Condition::None),
        Content::Redirect(_) if is_short_link(&capture.url) => Some(Condition::None),
        // A tracker's frame has nothing but a script.
        Content::Page(document) => document.is_blank().then_some(Condition::LinkedOrOnSite),
        _ => Some(Condition::LinkedOrOnSite),
    }
}

/// Whether an answer is a file, or is empty as a tracker's often is.
pub(super) fn is_a_resource(capture: &Capture) -> bool {
    matches!(capture.outcome(), Outcome::File | Outcome::Empty)
}

pub(super) fn names_a_resource(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    names_a_file(url) || path.starts_with("/.well-known/") || EMBEDDED_ENDINGS.iter().any(|end| path.ends_with(end))
}
