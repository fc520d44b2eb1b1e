//! Which capture of each page counts, and where redirects lead, from a few bytes for each capture.

use hashbrown::HashMap;
use linkweave_pages::{Arrival, Candidate, Outcome, Route, Source, Step, Summary, counting_copy};
use twox_hash::XxHash3_64;

/// A page, by the hash of its URL.
pub(super) type Page = u64;

pub(super) fn page_of(url: &str) -> Page {
    XxHash3_64::oneshot(url.as_bytes())
}

/// One capture.
struct Seen {
    page: Page,
    summary: Summary,
    /// Its position among the captures, as they were read.
    number: usize,
}

/// What each captured page at either end of a redirect answered.
type Routes = HashMap<Page, (Step<Page>, Summary)>;

#[derive(Default)]
pub(super) struct Census {
    seen: Vec<Seen>,
    /// The targets of the captures that are redirects, by their numbers.
    redirects: HashMap<usize, Page>,
    /// Only the pages at either end of a redirect keep their URLs, by which a wall is told.
    urls: HashMap<Page, Box<str>>,
}

/// What a census comes to.
pub(super) struct Verdicts {
    /// For each capture, whether it is the one that counts for its page.
    pub counts: Vec<bool>,
    /// For each page whose redirect counts, the page that a link to it counts for.
    pub destinations: HashMap<Page, Page>,
}

impl Census {
    /// `redirect` has the URLs of the page and of its target.
    pub fn add(&mut self, page: Page, summary: Summary, redirect: Option<[String; 2]>) {
        let number = self.seen.len();
        self.seen.push(Seen { page, summary, number });
        if let Some([from, to]) = redirect {
            self.redirects.insert(number, page_of(&to));
            self.urls.insert(page_of(&to), to.into());
            self.urls.insert(page, from.into());
        }
    }

    pub fn judge(mut self) -> Verdicts {
        // Of two captures with one date the later counts, and a WAT file has only a part of what its WARC file has.
        let is_full = |seen: &Seen| seen.summary.source != Source::Wat;
        self.seen
            .sort_unstable_by_key(|seen| (seen.page, seen.summary.time, is_full(seen), seen.number));
        let histories = || self.seen.chunk_by(|a, b| a.page == b.page);
        // Redirects are judged with every other taken at its word, so that no judgement waits for another.
        let mut at_face_value = Routes::new();
        for history in histories().filter(|history| self.urls.contains_key(&history[0].page)) {
            at_face_value.insert(history[0].page, self.shown(history, choose(history, |_| None)));
        }
        let mut counts = vec![false; self.seen.len()];
        let mut judged = Routes::new();
        for history in histories() {
            let copy = choose(history, |seen| self.arrival(seen, &at_face_value));
            if let Some(copy) = copy {
                counts[copy.number] = true;
            }
            if self.urls.contains_key(&history[0].page) {
                judged.insert(history[0].page, self.shown(history, copy));
            }
        }
        let mut destinations = HashMap::new();
        for (&page, &(first, _)) in &judged {
            let destination = self.route(page, first, &judged).destination();
            if destination != page {
                destinations.insert(page, destination);
            }
        }
        Verdicts { counts, destinations }
    }

    fn url(&self, page: Page) -> &str {
        self.urls.get(&page).map_or("", |url| url)
    }

    fn route(&self, page: Page, first: Step<Page>, routes: &Routes) -> Route<Page> {
        let step = |page| routes.get(&page).map_or(Step::End, |&(step, _)| step);
        Route::follow_from(page, first, step, |page| self.url(page))
    }

    fn redirect(&self, seen: &Seen) -> Option<Step<Page>> {
        Some(Step::Redirect(*self.redirects.get(&seen.number)?, seen.summary.status))
    }

    fn arrival(&self, seen: &Seen, routes: &Routes) -> Option<Arrival> {
        let route = self.route(seen.page, self.redirect(seen)?, routes);
        let end = routes.get(&route.last()).map(|&(_, summary)| summary);
        Some(Arrival::of(&route, seen.summary.status, end, |page| self.url(page)))
    }

    /// By the copy that counts, or else by the latest capture.
    fn shown(&self, history: &[Seen], copy: Option<&Seen>) -> (Step<Page>, Summary) {
        let summary = copy.unwrap_or(&history[history.len() - 1]).summary;
        let end = if summary.outcome == Outcome::Wall {
            Step::Wall
        } else {
            Step::End
        };
        (copy.and_then(|copy| self.redirect(copy)).unwrap_or(end), summary)
    }
}

fn choose(history: &[Seen], arrival: impl Fn(&Seen) -> Option<Arrival>) -> Option<&Seen> {
    let candidate = |seen: &Seen| Candidate {
        arrival: arrival(seen),
        ..seen.summary.into()
    };
    counting_copy(&history.iter().map(candidate).collect::<Vec<_>>()).map(|position| &history[position])
}
