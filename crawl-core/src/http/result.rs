//! What a crawl found.

use std::time::SystemTime;

use hashbrown::{HashMap, HashSet};
use url::Url;

use super::Redirect;
use crate::{Frontier, PageId, State};

/// What became of a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// An HTML page, read.
    Page,
    /// An HTML page that the policy did not keep.
    Discarded,
    /// Something other than HTML, not downloaded.
    File,
    /// It leads to another URL.
    Redirect,
    /// Its redirects go round in a circle, or on and on.
    Loop,
    /// The server answered with an error.
    HttpError,
    /// The site refuses crawlers, or asks for a login or a CAPTCHA.
    Blocked,
    /// A login, a consent form, a browser check or a captive portal came in its place.
    Wall,
    /// The server answered with no content.
    Empty,
    /// robots.txt forbids it or could not be had, so it was not requested.
    Robots,
    /// The host is overloaded, or asks for longer waits than a crawl can afford, so it was not requested.
    TooSlow,
    /// It is at a loopback, private or link-local address, so it was not requested.
    PrivateAddress,
    /// The host could not be found or reached, or broke off.
    Unreachable,
    /// The secure connection failed.
    Tls,
    /// The response did not end in time.
    Timeout,
    /// The response is past the size limit.
    TooLarge,
    /// It needed the browser, which is missing or failed. Its links are those that it came with.
    NotRendered,
}

impl Outcome {
    /// A short name for tables, such as `too-large`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Page => "page",
            Self::Discarded => "discarded",
            Self::File => "file",
            Self::Redirect => "redirect",
            Self::Loop => "loop",
            Self::HttpError => "http-error",
            Self::Blocked => "blocked",
            Self::Wall => "wall",
            Self::Empty => "empty",
            Self::Robots => "robots",
            Self::TooSlow => "too-slow",
            Self::PrivateAddress => "private-address",
            Self::Unreachable => "unreachable",
            Self::Tls => "tls",
            Self::Timeout => "timeout",
            Self::TooLarge => "too-large",
            Self::NotRendered => "not-rendered",
        }
    }
}

/// Why a URL gave no page.
#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub outcome: Outcome,
    pub message: String,
    pub status: Option<u16>,
    /// Whether asking again in this crawl might go better.
    pub passing: bool,
    /// Whether a later crawl might go better.
    pub is_transient: bool,
}

impl Failure {
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self { outcome, message: message.into(), status: None, passing: false, is_transient: false }
    }

    /// `at` is the wall's URL, if a redirect led there.
    pub(super) fn wall(at: Option<&str>) -> Self {
        Self::new(Outcome::Wall, wall_message(at))
    }

    pub fn passing(self) -> Self {
        Self { passing: true, is_transient: true, ..self }
    }

    pub fn transient(self) -> Self {
        Self { is_transient: true, ..self }
    }

    /// Whether it shows that the host has more requests than it can take.
    pub(super) fn shows_overload(&self) -> bool {
        self.outcome == Outcome::Timeout || matches!(self.status, Some(429 | 503))
    }
}

/// What a page is told when a wall came in its place, or when it was sent to one `at` another URL.
pub fn wall_message(at: Option<&str>) -> String {
    let place = at.map(|url| format!(", at {url}")).unwrap_or_default();
    format!("a login, a consent form or a check came in its place{place}; try later, or pass your browser's cookies")
}

/// One URL that was tried.
#[derive(Debug, Clone)]
pub struct Visit {
    /// The page. The frontier has its URL and depth.
    pub page: PageId,
    /// What became of it.
    pub outcome: Outcome,
    /// The HTTP status, if there was a response.
    pub status: Option<u16>,
    /// What went wrong, in words that a user can act on.
    pub error: Option<String>,
    /// Whether it failed for a reason that may pass, so that a later crawl might get it.
    pub is_transient: bool,
    /// The page that it redirects to.
    pub redirect: Option<PageId>,
    /// The media type, such as `text/html`.
    pub media_type: Option<String>,
    /// The page's title.
    pub title: Option<String>,
    /// Whether it was rendered in the browser.
    pub rendered: bool,
    /// When it was tried.
    pub time: SystemTime,
}

impl Visit {
    pub(super) fn new(page: PageId, outcome: Outcome) -> Self {
        let time = SystemTime::now();
        Self {
            page,
            outcome,
            status: None,
            error: None,
            is_transient: false,
            redirect: None,
            media_type: None,
            title: None,
            rendered: false,
            time,
        }
    }

    pub(super) fn failed(page: PageId, failure: Failure) -> Self {
        let Failure { outcome, message, status, is_transient, .. } = failure;
        Self { status, error: Some(message), is_transient, ..Self::new(page, outcome) }
    }
}

/// The pages and links of a crawl. Their order does not depend on that of the answers.
#[derive(Debug)]
pub struct Crawled {
    /// Every page met, with its URL, depth and state.
    pub frontier: Frontier,
    /// The URLs tried, by depth and then URL.
    pub visits: Vec<Visit>,
    /// Whether the policy ended the crawl before it was done.
    pub stopped: bool,
    links: HashMap<PageId, Vec<(PageId, String)>>,
    /// The pages that were walls, or redirected to one.
    walled: HashSet<PageId>,
}

impl Crawled {
    pub(super) fn new(
        frontier: Frontier,
        visits: HashMap<PageId, Visit>,
        links: HashMap<PageId, Vec<(PageId, String)>>,
        stopped: bool,
    ) -> Self {
        let mut visits: Vec<_> = visits.into_values().collect();
        let endless = frontier.pages().filter(|&page| frontier.state(page) == State::TooManyRedirects);
        visits.extend(endless.map(|page| {
            Visit::failed(page, Failure::new(Outcome::Loop, "not requested: too many redirects in a row led here"))
        }));
        visits.sort_by_key(|visit| (frontier.depth(visit.page), frontier.url(visit.page)));
        for visit in visits.iter_mut().filter(|visit| visit.redirect.is_some()) {
            if frontier.redirect_chain(visit.page).skip(1).any(|page| page == visit.page) {
                (visit.outcome, visit.error) =
                    (Outcome::Loop, Some("its redirects lead back to it, in a loop".to_owned()));
            }
        }
        let walled = mark_walls(&mut visits, &frontier);
        Self { frontier, visits, stopped, links, walled }
    }

    /// Where a page's recorded redirects end: the page itself if it has none, or if they loop. One that leads to a
    /// wall does not count.
    pub fn destination(&self, page: PageId) -> PageId {
        let mut chain = self.frontier.redirect_chain(page);
        let is_end = |hop: &PageId| self.frontier.state(*hop) != State::Redirected || self.walled.contains(hop);
        chain.find(is_end).unwrap_or(page)
    }

    /// The links of the pages kept, as source, [destination](Self::destination) and anchor text. A page links to
    /// another once, and never to itself.
    pub fn links(&self) -> impl Iterator<Item = (PageId, PageId, &str)> {
        self.visits.iter().flat_map(move |visit| {
            let (mut links, mut positions) = (Vec::<(_, _, &str)>::new(), HashMap::new());
            for (written, text) in self.links.get(&visit.page).into_iter().flatten() {
                let target = self.destination(*written);
                let position = *positions.entry(target).or_insert(links.len());
                match links.get_mut(position) {
                    None => links.push((visit.page, target, text.as_str())),
                    Some((.., known)) if known.is_empty() => *known = text,
                    Some(_) => {}
                }
            }
            links.into_iter().filter(|(source, target, _)| source != target)
        })
    }

    /// The sites that a budget cut short, each with how many known pages were left, most first.
    pub fn over_budget(&self) -> Vec<(&str, usize)> {
        let mut counts: Vec<_> = self.frontier.count_by_site(|state| state == State::OverBudget).collect();
        counts.sort_by_key(|&(site, count)| (std::cmp::Reverse(count), site));
        counts
    }
}

/// Gives the pages whose redirects end at a wall that outcome, and returns all that have it.
fn mark_walls(visits: &mut [Visit], frontier: &Frontier) -> HashSet<PageId> {
    let mut walled: HashSet<_> =
        visits.iter().filter(|visit| visit.outcome == Outcome::Wall).map(|visit| visit.page).collect();
    for visit in visits.iter_mut().filter(|visit| visit.outcome == Outcome::Redirect) {
        let Some(next) = visit.redirect else { continue };
        let last = frontier.redirect_chain(next).last().unwrap_or(next);
        let [Ok(from), Ok(to), Ok(end)] = [visit.page, next, last].map(|page| Url::parse(frontier.url(page))) else {
            continue;
        };
        if (Redirect { from: &from, to: &to, status: visit.status }).ends_at_wall(&end, walled.contains(&last)) {
            visit.outcome = Outcome::Wall;
            visit.error = Some(wall_message(Some(end.as_str())));
            walled.insert(visit.page);
        }
    }
    walled
}
