//! Redirects that return to where they began.
//!
//! Such redirects are no loop if the next request will differ. It may carry a new cookie, or something that a page's
//! identity leaves out, such as a session id. The page is then requested again, a limited number of times.

use hashbrown::{HashMap, HashSet};
use url::Url;

use super::tasks::{self, Tasks};
use crate::frontier::{Frontier, PageId, State};

/// How often a page may be requested again because its redirects returned to it.
const MAX_RETURNS: u8 = 2;
/// How often a page may be requested again because its answer may be out of date.
const MAX_REFRESHES: u8 = 1;

#[derive(Debug, Default)]
pub(super) struct Returns {
    /// The pages whose redirect set a cookie.
    cookie_setters: HashSet<PageId>,
    /// The pages that set a cookie and send the visitor back.
    gates: HashSet<PageId>,
    /// For each page, the pages that redirected to it.
    senders: HashMap<PageId, Vec<PageId>>,
    /// How often each page has been requested again.
    repeats: HashMap<PageId, u8>,
    /// The URL to request, for pages where that differs from their identity.
    spellings: HashMap<PageId, Url>,
    /// The pages that were queued again, and that the other tasks have not been told of.
    unshared: Vec<PageId>,
    /// The URLs whose last answer is known to be out of date.
    stale_urls: HashSet<String>,
}

/// A redirect that a task follows.
pub(super) struct Hop<'a> {
    pub page: PageId,
    pub target: PageId,
    /// The URL that identifies the target.
    pub identity: &'a Url,
    /// The target's URL as the site wrote it.
    pub written: Url,
    pub set_cookie: bool,
}

impl Returns {
    /// Whether a page is being requested again, so that no cached answer will do.
    pub fn needs_new_answer(&self, page: PageId, url: &Url) -> bool {
        self.repeats.contains_key(&page) || self.stale_urls.contains(url.as_str())
    }

    pub fn mark_answered(&mut self, url: &Url) {
        self.stale_urls.remove(url.as_str());
    }

    pub fn spelling(&self, page: PageId) -> Option<&Url> {
        self.spellings.get(&page)
    }

    pub fn set_spelling(&mut self, page: PageId, url: Url) {
        self.spellings.insert(page, url);
    }

    /// Takes a redirect that the frontier has recorded, and queues the pages that may now answer differently.
    pub fn record(&mut self, mut hop: Hop<'_>, frontier: &mut Frontier) {
        if hop.set_cookie {
            self.cookie_setters.insert(hop.page);
        }
        self.senders.entry(hop.target).or_default().push(hop.page);
        if self.gates.contains(&hop.target) {
            // The gate's cookie is set by now, but the page was requested without it.
            self.fetch_again(hop.page, MAX_REFRESHES, frontier);
            return;
        }
        if !leads_back(hop.target, hop.page, frontier) {
            return;
        }

        hop.written.set_fragment(None);
        let is_respelt = hop.written != *self.spelling(hop.target).unwrap_or(hop.identity);
        let chain = frontier.redirect_chain(hop.target);
        let cookie_setters: Vec<_> = chain.filter(|page| self.cookie_setters.contains(page)).collect();
        if is_respelt || !cookie_setters.is_empty() {
            self.set_spelling(hop.target, hop.written);
            self.fetch_again(hop.target, MAX_RETURNS, frontier);
        }
        for setter in cookie_setters {
            if setter != hop.target {
                self.add_gate(setter, frontier);
            }
        }
    }

    /// Takes a cached redirect. If it closes a loop, it may have been cached halfway through a return.
    pub fn record_cached(&mut self, page: PageId, target: PageId, frontier: &mut Frontier) {
        self.senders.entry(target).or_default().push(page);
        if leads_back(target, page, frontier) {
            self.fetch_again(target, MAX_REFRESHES, frontier);
            // Each task that shares these answers comes to the same loop by itself.
            self.unshared.clear();
        }
    }

    /// Queues again the same URLs in the other running tasks, which shared the answers that are now out of date.
    pub fn share_with_other_tasks(&mut self, tasks: &mut Tasks, frontier: &mut Frontier) {
        for page in self.unshared.drain(..) {
            let url = tasks::url_of(page, frontier).to_owned();
            for task in tasks.ids() {
                if let Some(twin) = tasks.find(task, &url, frontier)
                    && frontier.state(twin) == State::Redirected
                    && tasks.tally(task, frontier).waiting > 0
                {
                    frontier.fetch_again(twin);
                }
            }
            self.stale_urls.insert(url);
        }
    }

    /// If the gate is new, the pages that were sent to it are requested again, now with its cookie.
    fn add_gate(&mut self, gate: PageId, frontier: &mut Frontier) {
        let is_new = self.gates.insert(gate);
        if !is_new {
            return;
        }
        for sender in self.senders.remove(&gate).unwrap_or_default() {
            if frontier.redirect_target(sender) == Some(gate) {
                self.fetch_again(sender, MAX_REFRESHES, frontier);
            }
        }
    }

    fn fetch_again(&mut self, page: PageId, max_repeats: u8, frontier: &mut Frontier) {
        let repeats = self.repeats.entry(page).or_default();
        if *repeats < max_repeats {
            *repeats += 1;
            frontier.fetch_again(page);
            self.unshared.push(page);
        }
    }
}

fn leads_back(from: PageId, to: PageId, frontier: &Frontier) -> bool {
    frontier.redirect_chain(from).any(|page| page == to)
}
