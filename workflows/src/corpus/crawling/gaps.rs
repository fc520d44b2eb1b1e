//! What a job did not get, and might on another day.

use hashbrown::HashSet;
use linkweave_crawl_core::{Document, Outcome, Url, Visit, asks_for_a_login, wall_message};
use linkweave_lru::page_url;

use super::check::Endings;
use crate::corpus::pages::Pages;
use crate::crawl::MANY_WALLS;
use crate::job::counted;

const MANY_REFUSALS: usize = 5;
/// A frame or two may be empty for good.
const MANY_EMPTY: usize = 3;
const FULL_PAGE_LINKS: usize = 10;
const NOTICE_LINKS: usize = 5;

/// What the corpus had for a page that is being fetched again.
pub(super) enum Earlier {
    /// A copy with text, or with these links.
    Read(Vec<Url>),
    Empty,
}

impl Earlier {
    /// The failure to record if a new copy is a wall or a shell that would take most of the earlier one's links away.
    pub fn rejects(&self, document: &Document) -> Option<(Outcome, String)> {
        let Self::Read(links) = self else { return None };
        if !document.is_short() {
            return None;
        }
        let now: HashSet<_> = document.links.iter().map(|link| page_url(link.url.clone())).collect();
        let kept = links.iter().filter(|&link| now.contains(link)).count();
        if 2 * kept > links.len() {
            return None;
        }
        // Whatever its words, a notice with nothing left of a full page's menus is not that page.
        let is_notice = links.len() >= FULL_PAGE_LINKS && kept == 0 && now.len() <= NOTICE_LINKS;
        if document.is_blank() {
            Some((Outcome::Empty, "the page came back with next to no text and no link; try later".to_owned()))
        } else {
            (is_notice || document.resembles_a_wall()).then(|| (Outcome::Wall, wall_message(None)))
        }
    }

    /// The same for an answer that is no page. Servers send their errors as plain text or JSON, even with status 200.
    pub fn rejects_file(&self, visit: &Visit) -> Option<(Outcome, String)> {
        let kind = visit.media_type.as_deref().unwrap_or("text/plain");
        let is_message = visit.outcome == Outcome::File && (kind == "text/plain" || kind.ends_with("json"));
        (is_message && matches!(self, Self::Read(_)))
            .then(|| (Outcome::Wall, format!("a message ({kind}) came in the page's place; try later")))
    }
}

#[derive(Default)]
pub(super) struct Gaps {
    /// The pages that failed for a reason that may pass.
    transient: Vec<String>,
    /// The pages that redirected to what may turn out to be a wall, each with whether it had been read before.
    doubtful: Vec<(String, bool)>,
    /// The pages that were empty last time too.
    empty_again: usize,
    walls: usize,
    refusals: usize,
    /// Whether a page that had been read before was walled or refused.
    has_lost_access: bool,
}

/// The gaps of a job that has ended.
pub(super) struct Summary {
    /// The redirects that ended at a wall.
    pub diverted: u32,
    /// Why the job is incomplete, if it is.
    pub reasons: Vec<String>,
}

impl Gaps {
    pub fn add_failure(&mut self, url: &str, visit: &Visit, earlier: Option<&Earlier>) {
        let was_read = matches!(earlier, Some(Earlier::Read(_)));
        match visit.outcome {
            Outcome::Empty if matches!(earlier, Some(Earlier::Empty)) => self.empty_again += 1,
            _ if visit.is_transient => self.transient.push(url.to_owned()),
            Outcome::Wall | Outcome::Blocked if !asks_for_a_login(url) => {
                self.walls += usize::from(visit.outcome == Outcome::Wall);
                self.refusals += usize::from(visit.outcome == Outcome::Blocked);
                self.has_lost_access |= was_read;
            }
            _ => {}
        }
    }

    pub fn add_doubtful_redirect(&mut self, url: &str, earlier: Option<&Earlier>) {
        if !asks_for_a_login(url) {
            self.doubtful.push((url.to_owned(), matches!(earlier, Some(Earlier::Read(_)))));
        }
    }

    pub fn sum_up(&self, pages: &mut Pages, endings: &Endings) -> Summary {
        let mut diverted = 0;
        let mut has_lost_access = self.has_lost_access;
        for (url, was_read) in &self.doubtful {
            if pages.find(url).is_some_and(|page| pages.is_diverted(page)) {
                diverted += 1;
                has_lost_access |= was_read;
            }
        }
        let mut reasons = Vec::new();
        let mut transient = self.transient.iter().filter(|url| !endings.answered_with_www(url)).count();
        if self.empty_again >= MANY_EMPTY {
            transient += self.empty_again;
        }
        if transient > 0 {
            reasons.push(format!("{} failed for a reason that may pass", counted(transient as u64, "page")));
        }
        let walls = self.walls + diverted;
        if has_lost_access || walls >= MANY_WALLS || self.refusals >= MANY_REFUSALS {
            reasons.push(format!("{} met a wall or a refusal", counted((walls + self.refusals) as u64, "page")));
        }
        Summary { diverted: diverted as u32, reasons }
    }
}
