//! Where an entity's crawl begins.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::Url;
use linkweave_lru::{is_short_link, page_url};

use crate::corpus::boundaries::{as_url, key};
use crate::corpus::pages::Page;
use crate::corpus::state::{Slot, State};

const MOST_CITED: usize = 5;

pub(super) struct StartPages {
    pub urls: Vec<Url>,
    /// Whether they are the user's rather than our guesses.
    pub are_given: bool,
}

impl State {
    /// For each entity, the start pages that lie in it; with none, its prefixes and its five most cited pages.
    pub(super) fn start_pages(&self, slots: &[Slot]) -> Vec<StartPages> {
        let is_in = |slot, url: &Url| {
            let automatic = || {
                self.boundaries
                    .live_key_of(url.as_str())
                    .and_then(|key| self.boundaries.owner(&key))
                    .filter(|&owner| self.entity(owner).is_automatic())
            };
            automatic().or_else(|| self.boundaries.decided_owner(url.as_str())) == Some(slot)
        };
        let given = |&slot: &Slot| {
            let urls = self.entity(slot).start_pages.iter().filter_map(|url| Url::parse(url).ok());
            StartPages { urls: urls.filter(|url| is_in(slot, url)).collect(), are_given: true }
        };
        let mut all: Vec<_> = slots.iter().map(given).collect();
        let lacking = slots.iter().zip(&all).filter(|(_, starts)| starts.urls.is_empty());
        let mut known: HashMap<Slot, Vec<Page>> = lacking.map(|(&slot, _)| (slot, Vec::new())).collect();
        if known.is_empty() {
            return all;
        }
        let citations = self.citations();
        self.pages
            .ids()
            .for_each(|page| known.get_mut(&self.owners[page as usize]).into_iter().for_each(|pages| pages.push(page)));
        for (slot, starts) in slots.iter().zip(&mut all) {
            let Some(pages) = known.get_mut(slot) else { continue };
            pages.sort_unstable_by_key(|&page| (Reverse(citations[page as usize]), self.pages.url(page)));
            let pages = || pages.iter().filter_map(|&page| Url::parse(self.pages.url(page)).ok());
            let prefixes = self.entity(*slot).prefixes.iter().filter(|held| !held.text.starts_with('.'));
            let prefixes = prefixes.filter_map(|held| spelt_like(&as_url(&held.text), pages().take(100)));
            let cited =
                pages().filter(|url| !linkweave_crawl_core::names_a_file(url) && !is_short_link(url)).take(MOST_CITED);
            let mut seen = HashSet::new();
            let urls = prefixes.chain(cited).filter(|url| is_in(*slot, url) && seen.insert(url.clone()));
            *starts = StartPages { urls: urls.collect(), are_given: false };
        }
        all
    }
}

/// A prefix has lost its scheme and its `www`: it takes those of a known page on its host.
fn spelt_like(prefix: &str, mut pages: impl Iterator<Item = Url>) -> Option<Url> {
    let (url, own) = (Url::parse(prefix).ok()?, key(prefix)?);
    // The host of `youtu.be/ID` or of `tumblr.com/ada` would not serve the prefix's path.
    let is_alike = |page: &Url| {
        key(page.as_str())
            .is_some_and(|key| !key.is_rewritten() && (key.host(), key.port()) == (own.host(), own.port()))
    };
    let Some(mut page) = pages.find(is_alike) else { return Some(url) };
    page.set_path(url.path());
    page.set_query(url.query());
    Some(page_url(page))
}
