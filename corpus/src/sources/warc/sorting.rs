//! What can be told of a record by itself, on any thread.

use linkweave_lru::is_short_link;
use linkweave_pages::{Capture, Content, Failure, Outcome, Record, Url, names_a_file};

use super::intake::Answer;
use super::options::Scope;
use crate::curate::edit::Edit;
use crate::error::Result;
use crate::store::captures::{Keep, Origin};
use crate::store::waiting::{Proof, Waiting, can_wait};

/// Pages embed these too. [`names_a_file`] lacks them, as a crawl follows a link to a page such as `/three.js`.
const EMBEDDED_ENDINGS: [&str; 6] = [".eot", ".js", ".map", ".mjs", ".swf", ".webmanifest"];

pub(super) enum Sorted {
    /// With its host, if it is a page.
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
        let proof = match crawl {
            _ if !is_in_scope => Some(Proof::Link),
            // Only other records tell whether a 404 was a refusal, or a notice stood in for a page.
            Some(_) => (capture.status == Some(404) || (capture.may_stand_in() && can_wait(&capture)))
                .then_some(Proof::Nothing),
            None => proof_needed(&capture),
        };
        if let Some(proof) = proof {
            return Ok(Sorted::Waiting(Box::new(Waiting { capture, proof, crawl })));
        }
        let host = capture.document().and(url.host_str()).map(String::from);
        Ok(Sorted::Ready(
            Box::new(Answer::new(capture, crawl, self.origin, self.keep)?),
            host,
        ))
    }
}

/// What it takes to show that an answer is not that of an embedded resource. `None` is a page.
fn proof_needed(capture: &Capture) -> Option<Proof> {
    // Crawlers and browsers ask for these by themselves, and many sites answer any path with a page.
    if matches!(capture.url.path(), "/robots.txt" | "/favicon.ico") {
        return Some(Proof::Link);
    }
    let is_named_as_one = names_a_resource(&capture.url);
    match &capture.content {
        Content::Page(document) if document.title.is_some() || !document.links.is_empty() => None,
        Content::Failure(failure) if failure.outcome == Outcome::TooLarge && !is_named_as_one => None,
        _ if is_named_as_one || is_a_resource(capture) => Some(Proof::Link),
        // The page that it ends, or the link to it, may be in a file that is added later.
        Content::Failure(_) if capture.summary().is_missing() => Some(Proof::Nothing),
        Content::Redirect(_) if is_short_link(&capture.url) => Some(Proof::Nothing),
        // A tracker's frame has nothing but a script.
        Content::Page(document) => document.is_blank().then_some(Proof::Site),
        _ => Some(Proof::Site),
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
