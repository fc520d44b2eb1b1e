//! Judges an answer to our own crawler in the light of other answers, as the crawl did. Its record does not show that
//! judgement.
//!
//! Without this, a corpus that is rebuilt from a refresh would lose the pages that the refresh kept.

use hashbrown::HashMap;
use linkweave_pages::{Capture, Content, Failure, Outcome, is_refusal};

use crate::error::Result;
use crate::store::captures::CaptureRow;
use crate::store::{self, Db};
use crate::view::judge::{ENOUGH_MISSING, read_copy};
use crate::view::pages::Pages;

/// What each site or account answered in each crawl. A record does not name its job, and this pair comes closest to it.
#[derive(Default)]
pub(super) struct OwnCrawls(HashMap<(u32, String), Answers>);

#[derive(Default)]
struct Answers {
    has_a_page: bool,
    /// The first few URLs that answered 404.
    missing: Vec<String>,
}

fn key(crawl: u32, capture: &Capture) -> (u32, String) {
    let mut actor = String::new();
    // A URL with no actor shares the empty name.
    let _ = linkweave_lru::write_actor(capture.url.as_str(), &mut actor);
    (crawl, actor)
}

impl OwnCrawls {
    pub fn note(&mut self, crawl: u32, capture: &Capture) {
        let answers = self.0.entry(key(crawl, capture)).or_default();
        answers.has_a_page |= matches!(capture.content, Content::Page(_) | Content::File);
        let url = capture.url.as_str();
        if capture.status == Some(404)
            && answers.missing.len() < ENOUGH_MISSING
            && answers.missing.iter().all(|known| known != url)
        {
            answers.missing.push(url.to_owned());
        }
    }

    /// Turns a capture into a failure if it is a refusal, or a notice in place of a page that had been read. Returns
    /// whether it did. `earlier` has the page's captures up to this one's time.
    pub fn overrule(
        &self,
        db: Db<'_>,
        pages: &Pages,
        earlier: &[CaptureRow],
        crawl: u32,
        capture: &mut Capture,
    ) -> Result<bool> {
        let Some(copy) = read_copy(earlier) else {
            return Ok(false);
        };
        let outcome = capture.outcome();
        if capture.status == Some(404) && self.was_refused(crawl, capture) {
            let message = "404 Not Found: the site gave this answer to every request";
            capture.content = Content::Failure(Failure::new(Outcome::Blocked, message));
        } else if store::captures::has_content(db, copy)? {
            let links: Vec<_> = pages
                .targets_of(db, copy)?
                .into_iter()
                .map(|target| pages.url(target))
                .collect();
            capture.compare_with_earlier(&links);
        }
        Ok(capture.outcome() != outcome)
    }

    fn was_refused(&self, crawl: u32, capture: &Capture) -> bool {
        let answers = self.0.get(&key(crawl, capture));
        answers.is_some_and(|answers| !answers.has_a_page && is_refusal(answers.missing.iter().map(String::as_str)))
    }
}
