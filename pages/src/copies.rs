//! The one rule for choosing which of a page's captures counts.

use linkweave_lru::{Boundary, Key, Rules};
use url::Url;

use crate::capture::{Source, Summary};
use crate::outcome::Outcome;
use crate::route::Route;
use crate::wall::Redirect;

/// This many missing pages, with no other answer, are a refusal.
const MANY_MISSING: usize = 3;

/// Where a redirect ends, as far as that decides whether it says where the page now is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrival {
    /// At a wall.
    Wall,
    /// For the time being, at its own site's home page. Sites send there the visitors whom they do not want to serve.
    Home,
    /// In a loop.
    Nowhere,
    /// At a page that was not requested, or was not archived.
    Unknown,
    /// At a page with this answer.
    At(Summary),
}

impl Arrival {
    /// Where a route ends. `status` is that of its first redirect, and `end` what its last page answered.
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
            && (Redirect {
                from: &from,
                to: &to,
                status,
            })
            .sends_home()
        {
            return Self::Home;
        }
        end.filter(|end| end.outcome != Outcome::NotArchived)
            .map_or(Self::Unknown, Self::At)
    }
}

/// A capture, with what other captures tell of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Candidate {
    /// The capture.
    pub summary: Summary,
    /// For a redirect, where it ends. With none, the redirect is taken at its word.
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

/// The position of the capture that counts for a page, or `None` if none says anything of it.
///
/// That is the latest informative one by its own date. Of two with one date, the later in the list is the later.
///
/// - A 404 or a 410 says that the page is gone. It never overrides a page saved by hand.
/// - A timeout, a server's error, a refusal, an empty answer, a wall and "not archived then" say nothing.
/// - A page that may be cut short, or that lacked the browser, never replaces a whole one.
/// - A redirect replaces a page only if it leads to one that was read, or is permanent and leads to none that failed.
///   In a web archive, a permanent one may also lead to a page that is gone, as no 404 there is a refusal of us.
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
    fn replaces(&self, earlier: Option<&Summary>) -> bool {
        let own = &self.summary;
        match own.outcome {
            Outcome::File => true,
            Outcome::Page | Outcome::NotRendered => own.is_whole_page() || !earlier.is_some_and(Summary::is_whole_page),
            Outcome::Redirect => match earlier.filter(|earlier| earlier.outcome.is_read()) {
                Some(page) => self.moves(page),
                None => self.arrival != Some(Arrival::Wall),
            },
            _ if own.is_missing() => {
                let is_refusal = self.is_refusal && own.status == Some(404);
                !is_refusal && earlier.is_none_or(|earlier| earlier.source != Source::Saved)
            }
            _ => false,
        }
    }

    /// Whether this redirect shows that a page which was read has moved.
    fn moves(&self, page: &Summary) -> bool {
        let is_archived = self.summary.source == Source::Archive;
        // No site gave it: the archive has this same page under another spelling.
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

/// Whether a site that gave no page in a crawl is refusing us, by the URLs to which it answered 404.
///
/// It is if its home page is among them, or if they are many. One or two other pages may simply be gone.
pub fn is_refusal<'u>(missing: impl IntoIterator<Item = &'u str>) -> bool {
    let is_home = |url| Key::new(url, Rules::default()).is_ok_and(|key| Boundary::Auto.cut(&key).tail().is_empty());
    missing
        .into_iter()
        .enumerate()
        .any(|(position, url)| position + 1 >= MANY_MISSING || is_home(url))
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
        let redirect = |status, arrival| Candidate {
            arrival: Some(arrival),
            ..answer(Outcome::Redirect, Some(status))
        };
        match name {
            "page" => page.into(),
            "saved" => Summary {
                source: Source::Saved,
                ..page
            }
            .into(),
            "partial" => Summary {
                is_partial: true,
                ..page
            }
            .into(),
            "404" => answer(Outcome::HttpError, Some(404)),
            "refusal" => Candidate {
                is_refusal: true,
                ..answer(Outcome::HttpError, Some(404))
            },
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
