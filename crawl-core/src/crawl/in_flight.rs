//! The URLs that are being fetched. When several tasks want a URL at once, one fetches it and the others wait.

use hashbrown::HashMap;
use url::Url;

use super::tasks;
use crate::frontier::{Frontier, PageId};

#[derive(Debug, Default)]
pub(super) struct InFlight {
    by_url: HashMap<String, Fetch>,
}

/// The fetching of one URL, which lasts through its retries.
#[derive(Debug)]
struct Fetch {
    fetcher: PageId,
    /// The pages of other tasks that have the same URL.
    waiting: Vec<PageId>,
}

impl InFlight {
    /// The page for which a URL is being fetched, if it is.
    pub fn fetcher_of(&self, url: &Url) -> Option<PageId> {
        self.by_url.get(url.as_str()).map(|fetch| fetch.fetcher)
    }

    /// Records that a URL is being fetched for a page. It does nothing on a retry.
    pub fn begin(&mut self, url: Url, page: PageId) {
        self.by_url.entry(url.into()).or_insert(Fetch {
            fetcher: page,
            waiting: Vec::new(),
        });
    }

    /// Suspends the page just handed out, until the fetch of its URL has ended.
    pub fn wait_for(&mut self, url: &Url, page: PageId, frontier: &mut Frontier) {
        if let Some(fetch) = self.by_url.get_mut(url.as_str()) {
            fetch.waiting.push(page);
            frontier.suspend(page);
        }
    }

    /// Ends this page's fetch, if it has one, and resumes the pages that waited for it.
    pub fn end(&mut self, page: PageId, frontier: &mut Frontier) {
        let url = tasks::url_of(page, frontier);
        let is_fetcher = self.by_url.get(url).is_some_and(|fetch| fetch.fetcher == page);
        if is_fetcher && let Some(fetch) = self.by_url.remove(url) {
            for waiting in fetch.waiting {
                frontier.resume(waiting);
            }
        }
    }
}
