//! Redirects that come back to where they began. That is no loop if the next request will differ: by a cookie, or by
//! what a page's identity leaves out, such as a session id.

use hashbrown::{HashMap, HashSet};
use url::Url;

use super::tasks::{Tasks, unmarked};
use crate::frontier::{Frontier, PageId, State};

/// How often a page may be asked again because its redirects came back to it.
const MAX_RETURNS: u8 = 2;

#[derive(Debug, Default)]
pub(super) struct Returns {
    set_cookie: HashSet<PageId>,
    /// Pages that set a cookie and send the visitor back.
    gates: HashSet<PageId>,
    /// For each page, those that were sent to it.
    senders: HashMap<PageId, Vec<PageId>>,
    counts: HashMap<PageId, u8>,
    /// For pages that insist on another spelling than their identity, that spelling.
    spellings: HashMap<PageId, Url>,
    /// The pages that were queued again, and that other tasks have yet to hear of.
    unshared: Vec<PageId>,
    /// The URLs whose last answer is known to be out of date.
    stale: HashSet<String>,
}

/// A redirect that a task follows.
pub(super) struct Hop<'a> {
    pub page: PageId,
    pub target: PageId,
    /// The target's URL, and how the site wrote it.
    pub identity: &'a Url,
    pub written: Url,
    pub set_cookie: bool,
}

impl Returns {
    /// Whether a page is being asked again, so that no earlier answer will do.
    pub fn is_returning(&self, page: PageId, url: &Url) -> bool {
        self.counts.contains_key(&page) || self.stale.contains(url.as_str())
    }

    pub fn answered(&mut self, url: &Url) {
        self.stale.remove(url.as_str());
    }

    /// Has the other tasks under way, which shared the first answers of the pages asked again, take the new ones too.
    pub fn share(&mut self, tasks: &mut Tasks, frontier: &mut Frontier) {
        for page in self.unshared.drain(..) {
            let url = unmarked(frontier.url(page)).to_owned();
            for task in tasks.ids() {
                if let Some(twin) = tasks.find(task, &url, frontier)
                    && frontier.state(twin) == State::Redirected
                    && tasks.tally(task, frontier).waiting > 0
                {
                    frontier.fetch_again(twin);
                }
            }
            self.stale.insert(url);
        }
    }

    pub fn spelling(&self, page: PageId) -> Option<&Url> {
        self.spellings.get(&page)
    }

    pub fn spell(&mut self, page: PageId, url: Url) {
        self.spellings.insert(page, url);
    }

    /// Takes a redirect that the frontier has recorded, and queues the pages that may answer otherwise now.
    pub fn take(&mut self, hop: Hop<'_>, frontier: &mut Frontier) {
        let Hop {
            page,
            target,
            identity,
            mut written,
            set_cookie,
        } = hop;
        if set_cookie {
            self.set_cookie.insert(page);
        }
        self.senders.entry(target).or_default().push(page);
        if self.gates.contains(&target) {
            self.ask_again(page, 1, frontier);
            return;
        }
        if !comes_back(page, target, frontier) {
            return;
        }
        written.set_fragment(None);
        let asked_as = self.spellings.get(&target).unwrap_or(identity);
        let setters: Vec<_> = frontier
            .redirect_chain(target)
            .filter(|hop| self.set_cookie.contains(hop))
            .collect();
        if written != *asked_as || !setters.is_empty() {
            self.spellings.insert(target, written);
            self.ask_again(target, MAX_RETURNS, frontier);
        }
        for gate in setters {
            if gate != target && self.gates.insert(gate) {
                self.ask_senders_again(gate, frontier);
            }
        }
    }

    /// Takes a redirect that was only recalled. If it closes a loop, it may be from halfway through such a return.
    pub fn take_recalled(&mut self, page: PageId, target: PageId, frontier: &mut Frontier) {
        self.senders.entry(target).or_default().push(page);
        if comes_back(page, target, frontier) {
            self.ask_again(target, 1, frontier);
            // Each task that shares these answers comes to the same loop by itself.
            self.unshared.clear();
        }
    }

    fn ask_senders_again(&mut self, gate: PageId, frontier: &mut Frontier) {
        for sender in self.senders.remove(&gate).unwrap_or_default() {
            if frontier.redirect_chain(sender).nth(1) == Some(gate) {
                self.ask_again(sender, 1, frontier);
            }
        }
    }

    fn ask_again(&mut self, page: PageId, most: u8, frontier: &mut Frontier) {
        let count = self.counts.entry(page).or_default();
        if *count < most {
            *count += 1;
            frontier.fetch_again(page);
            self.unshared.push(page);
        }
    }
}

fn comes_back(page: PageId, target: PageId, frontier: &Frontier) -> bool {
    frontier.redirect_chain(target).any(|hop| hop == page)
}
