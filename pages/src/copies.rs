//! The one rule for choosing which of a page's captures counts.

use linkweave_lru::{Boundary, Key, Rules};
use url::Url;

use crate::capture::{Source, Summary};
use crate::outcome::Outcome;
use crate::route::Route;
use crate::wall::Redirect;

/// A site that answers 404 to this many pages, and gives no page, is refusing the crawler.
const MANY_MISSING: usize = 3;

/// Where a redirect ends. That decides whether the redirect shows that its page has moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrival {
    /// At a wall.
    Wall,
    /// At the home page of the same site, by a temporary redirect. Sites send unwanted visitors there.
    Home,
    /// In a loop, or at a wall that a later redirect leads to.
    Nowhere,
    /// At a page that was not requested, or was not archived.
    Unknown,
    /// At a page with this answer.
    At(Summary),
}

impl Arrival {
    /// Where a route ends.
    ///
    /// `status` is the HTTP status of its first redirect, `end` is what its last page answered, and `url` gives a
    /// page's URL.
    pub fn of<'u, P: Copy + PartialEq>(
        route: &Route<P>,
        status: Option<u16>,
        end: Option<Summary>,
        url: impl Fn(P) -> &'u str,
    ) -> Self {
        if route.is_diverted() {
            return Self::Wall;
        }
        if route.is_loop() || route.wall().is_some() {
            return Self::Nowhere;
        }
        if let [from, to, ..] = *route.pages()
            && let (Ok(from), Ok(to)) = (Url::parse(url(from)), Url::parse(url(to)))
            && Redirect::new(&from, &to, status).sends_home()
        {
            return Self::Home;
        }
        match end {
            Some(end) if end.outcome != Outcome::NotArchived => Self::At(end),
            _ => Self::Unknown,
        }
    }
}

/// A capture that might count for its page, with what other captures show about it. Make one from a [`Summary`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// The capture.
    pub summary: Summary,
    /// For a redirect, where it ends. With `None`, the redirect is trusted.
    pub arrival: Option<Arrival>,
    /// Whether its site was [answering 404 to everything](is_refusal).
    pub is_refusal: bool,
}

impl From<Summary> for Candidate {
    fn from(summary: Summary) -> Self {
        Self {
            summary,
            arrival: None,
            is_refusal: false,
        }
    }
}

/// The position of the capture that counts for a page, or `None` if no capture is informative.
///
/// That is the latest informative capture, by its own date. Of two with the same date, the later in the list counts.
///
/// - A 404 or a 410 says that the page is gone. It never overrides a page saved by hand.
/// - A timeout, a server's error, a refusal, an empty answer, a wall and "not archived then" are not informative.
/// - A page that may be cut short, or that needed a browser and had none, never replaces a whole one.
/// - A redirect replaces a page only if it leads to a page that was read, or if it is permanent and its target did not
///   fail. In a web archive, a permanent redirect may also lead to a page that is gone, because an archived 404 cannot
///   be a refusal of our crawler.
pub fn counting_copy(candidates: &[Candidate]) -> Option<usize> {
    let mut by_date: Vec<_> = (0..candidates.len()).collect();
    by_date.sort_by_key(|&position| candidates[position].summary.time);
    let mut best: Option<usize> = None;
    for position in by_date {
        let earlier = best.map(|best| &candidates[best].summary);
        if candidates[position].replaces(earlier) {
            best = Some(position);
        }
    }
    best
}

impl Candidate {
    /// Sets where the capture's redirect ends.
    #[must_use]
    pub fn with_arrival(self, arrival: Option<Arrival>) -> Self {
        Self { arrival, ..self }
    }

    /// Sets whether the capture's site was [answering 404 to everything](is_refusal).
    #[must_use]
    pub fn with_refusal(self, is_refusal: bool) -> Self {
        Self { is_refusal, ..self }
    }

    /// Whether this capture takes the place of the one that counted until then.
    fn replaces(&self, earlier: Option<&Summary>) -> bool {
        let own = &self.summary;
        if own.is_missing() {
            let is_refusal = self.is_refusal && own.status == Some(404);
            return !is_refusal && earlier.is_none_or(|earlier| earlier.source != Source::Saved);
        }
        match own.outcome {
            Outcome::File => true,
            Outcome::Page | Outcome::NotRendered => own.is_whole_page() || !earlier.is_some_and(Summary::is_whole_page),
            Outcome::Redirect => match earlier {
                Some(page) if page.outcome.is_read() => self.shows_move_of(page),
                _ => self.arrival != Some(Arrival::Wall),
            },
            _ => false,
        }
    }

    /// Whether this redirect shows that a page which was read has moved.
    fn shows_move_of(&self, page: &Summary) -> bool {
        let is_archived = self.summary.source == Source::Archive;
        // With no status, the redirect is the archive's own: it has the same page under another spelling of the URL.
        let is_respelling = is_archived && self.summary.status.is_none();
        let is_permanent = is_respelling || matches!(self.summary.status, Some(301 | 308));
        match self.arrival {
            None => true,
            Some(Arrival::Wall | Arrival::Home | Arrival::Nowhere) => false,
            Some(Arrival::Unknown) => is_permanent && page.source != Source::Saved,
            Some(Arrival::At(end)) if end.outcome.is_read() => is_permanent || end.has_links || !page.has_links,
            Some(Arrival::At(end)) if end.is_missing() => is_archived && is_permanent,
            Some(Arrival::At(end)) => end.outcome == Outcome::File,
        }
    }
}

/// Whether a site that gave no page in a crawl is refusing the crawler.
/// `missing` are the URLs that it answered with 404.
///
/// It is refusing if its home page is among them, or if there are three or more. One or two pages may simply be gone.
pub fn is_refusal<'u>(missing: impl IntoIterator<Item = &'u str>) -> bool {
    for (position, url) in missing.into_iter().enumerate() {
        if position + 1 >= MANY_MISSING || is_home_page(url) {
            return true;
        }
    }
    false
}

fn is_home_page(url: &str) -> bool {
    Key::new(url, Rules::default()).is_ok_and(|key| Boundary::Auto.cut(&key).tail().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn capture(time: i64, name: &str) -> Candidate {
        let page = Summary {
            time,
            source: Source::Live,
            outcome: Outcome::Page,
            status: Some(200),
            is_partial: false,
            has_links: true,
        };
        let answer = |outcome, status| {
            Candidate::from(Summary {
                outcome,
                status,
                has_links: false,
                ..page
            })
        };
        let redirect = |status, arrival| answer(Outcome::Redirect, Some(status)).with_arrival(Some(arrival));
        let saved = Summary {
            source: Source::Saved,
            ..page
        };
        let partial = Summary {
            is_partial: true,
            ..page
        };
        match name {
            "page" => page.into(),
            "saved" => saved.into(),
            "partial" => partial.into(),
            "404" => answer(Outcome::HttpError, Some(404)),
            "refusal" => answer(Outcome::HttpError, Some(404)).with_refusal(true),
            "500" => answer(Outcome::HttpError, Some(500)),
            "moved" => redirect(302, Arrival::At(page)),
            "to-login" => redirect(302, Arrival::Wall),
            "to-home" => redirect(302, Arrival::Home),
            "to-error" => redirect(301, Arrival::At(answer(Outcome::HttpError, Some(503)).summary)),
            "to-unknown" => redirect(301, Arrival::Unknown),
            "to-404" => redirect(301, Arrival::At(answer(Outcome::HttpError, Some(404)).summary)),
            "respelt-as-404" => {
                let mut respelling = capture(time, "to-404");
                respelling.summary.source = Source::Archive;
                respelling.summary.status = None;
                respelling
            }
            other => answer(Outcome::from_name(other).unwrap(), None),
        }
    }

    #[test]
    fn the_latest_informative_capture_counts_in_any_order() {
        let mut random = fastrand::Rng::with_seed(0);
        for (history, expected) in [
            ("page page", Some(1)),
            ("page timeout 500 blocked empty wall not-archived", Some(0)),
            ("timeout 500", None),
            ("page 404 timeout", Some(1)),
            ("page 404 page", Some(2)),
            ("saved 404", Some(0)),
            ("page refusal", Some(0)),
            ("page partial not-rendered", Some(0)),
            ("partial page", Some(1)),
            ("page 404 partial", Some(2)),
            ("page moved", Some(1)),
            ("page to-login to-home to-error", Some(0)),
            ("page moved to-login", Some(1)),
            ("page to-404", Some(0)),
            ("page respelt-as-404", Some(1)),
            ("to-login", None),
            ("to-home", Some(0)),
            ("page to-unknown", Some(1)),
            ("saved to-unknown", Some(0)),
        ] {
            let mut captures: Vec<_> = (0..)
                .zip(history.split(' '))
                .map(|(time, name)| capture(time, name))
                .collect();
            for _ in 0..5 {
                let chosen = counting_copy(&captures).map(|position| captures[position].summary.time);
                assert_eq!(chosen, expected, "{history}");
                random.shuffle(&mut captures);
            }
        }
    }

    #[test]
    fn a_missing_home_page_or_many_missing_pages_are_a_refusal() {
        assert!(is_refusal(["http://a.example/"]) && is_refusal(["https://www.a.example/index.html"]));
        assert!(!is_refusal(["http://a.example/1", "http://a.example/2"]));
        assert!(is_refusal([
            "http://a.example/1",
            "http://a.example/2",
            "http://a.example/3"
        ]));
    }
}
