//! Which capture of each page counts, and where redirects lead, from a few bytes for each capture.

use hashbrown::HashMap;
use linkweave_pages::{Arrival, Candidate, Outcome, Route, Source, Step, Summary, counting_copy};
use twox_hash::XxHash3_64;

/// A page, by the hash of its URL.
pub(super) type Page = u64;

pub(super) fn page_of(url: &str) -> Page {
    XxHash3_64::oneshot(url.as_bytes())
}

/// What is kept of one capture.
struct Entry {
    page: Page,
    summary: Summary,
    /// Its position among the captures, as they were read.
    number: usize,
}

/// The URLs of a page that redirects, and of its target.
pub(super) struct RedirectUrls {
    pub from: String,
    pub to: String,
}

/// What each captured page at either end of a redirect answered.
type Routes = HashMap<Page, (Step<Page>, Summary)>;

/// All the captures that have been read.
#[derive(Default)]
pub(super) struct CaptureIndex {
    entries: Vec<Entry>,
    /// The targets of the captures that are redirects, by their numbers.
    redirects: HashMap<usize, Page>,
    /// The URLs of the pages at either end of a redirect, which are needed to recognise a wall.
    urls: HashMap<Page, Box<str>>,
}

/// Which captures count, and where links lead.
pub(super) struct Choices {
    /// For each capture, whether it is the one that counts for its page.
    pub counts: Vec<bool>,
    /// For each page whose redirect counts, the page that a link to it counts for.
    pub destinations: HashMap<Page, Page>,
}

impl CaptureIndex {
    pub fn add(&mut self, page: Page, summary: Summary, redirect: Option<RedirectUrls>) {
        let number = self.entries.len();
        self.entries.push(Entry { page, summary, number });
        if let Some(RedirectUrls { from, to }) = redirect {
            self.redirects.insert(number, page_of(&to));
            self.urls.insert(page_of(&to), to.into());
            self.urls.insert(page, from.into());
        }
    }

    pub fn choose_copies(mut self) -> Choices {
        // Of two captures with one date the later counts, and a WAT file has only a part of what its WARC file has.
        let is_full = |entry: &Entry| entry.summary.source != Source::Wat;
        self.entries
            .sort_unstable_by_key(|entry| (entry.page, entry.summary.time, is_full(entry), entry.number));
        let histories = || self.entries.chunk_by(|a, b| a.page == b.page);

        // Whether a redirect counts depends on where it ends. A first pass takes every redirect to count, so that no
        // choice has to wait for another.
        let mut provisional = Routes::new();
        for history in histories().filter(|history| self.urls.contains_key(&history[0].page)) {
            let copy = choose_copy(history, |_| None);
            provisional.insert(history[0].page, self.answer_of(history, copy));
        }

        let mut counts = vec![false; self.entries.len()];
        let mut routes = Routes::new();
        for history in histories() {
            let copy = choose_copy(history, |entry| self.arrival(entry, &provisional));
            if let Some(copy) = copy {
                counts[copy.number] = true;
            }
            if self.urls.contains_key(&history[0].page) {
                routes.insert(history[0].page, self.answer_of(history, copy));
            }
        }

        let mut destinations = HashMap::new();
        for (&page, &(first, _)) in &routes {
            let destination = self.route(page, first, &routes).destination();
            if destination != page {
                destinations.insert(page, destination);
            }
        }
        Choices { counts, destinations }
    }

    fn url(&self, page: Page) -> &str {
        self.urls.get(&page).map_or("", |url| url)
    }

    fn route(&self, page: Page, first: Step<Page>, routes: &Routes) -> Route<Page> {
        let step = |page| routes.get(&page).map_or(Step::End, |&(step, _)| step);
        Route::follow_from(page, first, step, |page| self.url(page))
    }

    fn redirect(&self, entry: &Entry) -> Option<Step<Page>> {
        Some(Step::Redirect(
            *self.redirects.get(&entry.number)?,
            entry.summary.status,
        ))
    }

    fn arrival(&self, entry: &Entry, routes: &Routes) -> Option<Arrival> {
        let route = self.route(entry.page, self.redirect(entry)?, routes);
        let end = routes.get(&route.last()).map(|&(_, summary)| summary);
        Some(Arrival::of(&route, entry.summary.status, end, |page| self.url(page)))
    }

    /// What a page answered, by the copy that counts or else by its latest capture.
    fn answer_of(&self, history: &[Entry], copy: Option<&Entry>) -> (Step<Page>, Summary) {
        let summary = copy.unwrap_or(&history[history.len() - 1]).summary;
        let end = if summary.outcome == Outcome::Wall {
            Step::Wall
        } else {
            Step::End
        };
        (copy.and_then(|copy| self.redirect(copy)).unwrap_or(end), summary)
    }
}

/// The copy that counts among the captures of one page.
fn choose_copy(history: &[Entry], arrival: impl Fn(&Entry) -> Option<Arrival>) -> Option<&Entry> {
    let candidate = |entry: &Entry| Candidate::from(entry.summary).with_arrival(arrival(entry));
    let candidates: Vec<_> = history.iter().map(candidate).collect();
    counting_copy(&candidates).map(|position| &history[position])
}
