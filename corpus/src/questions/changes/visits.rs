//! Finds what became of each page between the two dates.

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{Outcome, Source};

use super::Nodes;
use crate::error::Result;
use crate::ids::PageId;
use crate::store::Db;
use crate::store::captures::CaptureRow;
use crate::view::snapshot::Snapshot;

/// What became of a page that had been read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum PageOutcome {
    /// No later answer says anything of it. It may redirect, but to a page that was not read.
    NotLookedAt,
    /// It was read again, here or where it has moved.
    Read(CaptureRow),
    /// This answer says that it is missing or is no longer a page, or leads to another page that was there before.
    Gone(CaptureRow),
}

pub(super) struct OldPage {
    pub node: usize,
    pub copy: CaptureRow,
    pub outcome: PageOutcome,
    /// Where its redirects now end.
    pub moved_to: Option<PageId>,
}

pub(super) struct NewPage {
    pub node: usize,
    pub copy: CaptureRow,
    /// Whether it may have been there on the first date, and only not looked at.
    pub is_first_look: bool,
}

pub(super) struct Visits {
    pub of_old_pages: Vec<OldPage>,
    pub of_new_pages: Vec<NewPage>,
    /// Copies that only the later period has, though they are no later than the first date.
    pub early_copies: Vec<CaptureRow>,
}

impl Visits {
    /// `latest` has the captures that count over both periods, by page.
    pub fn new(
        db: Db<'_>,
        before: &Snapshot,
        after: &Snapshot,
        latest: &[CaptureRow],
        nodes: &Nodes<'_>,
    ) -> Result<Self> {
        let mut visits = Self {
            of_old_pages: Vec::new(),
            of_new_pages: Vec::new(),
            early_copies: Vec::new(),
        };
        visits.add_old_pages(before, after, latest, nodes);
        visits.add_new_pages(before, after, nodes);
        visits.doubt_unannounced_pages(db, before, after)?;
        Ok(visits)
    }

    /// Finds what became of each page that had been read by the first date.
    fn add_old_pages(&mut self, before: &Snapshot, after: &Snapshot, latest: &[CaptureRow], nodes: &Nodes<'_>) {
        let is_latest = |copy: &CaptureRow| {
            let position = latest.binary_search_by_key(&copy.page, |own| own.page);
            position.is_ok_and(|position| latest[position].id == copy.id)
        };
        for &copy in before.all_read() {
            let Some(node) = nodes.of(before.owner(copy.page)) else {
                continue;
            };
            let destination = after.destination(copy.page);
            let moved_to = (destination != copy.page).then_some(destination);

            // A page that format 1 read under a session id has moved, though it is still its own latest answer.
            let outcome = match after.copy(copy.page) {
                Some(answer) if (answer.id != copy.id || moved_to.is_some()) && is_latest(answer) => {
                    outcome_of(answer, moved_to, before, after)
                }
                _ => PageOutcome::NotLookedAt,
            };
            self.of_old_pages.push(OldPage {
                node,
                copy,
                outcome,
                moved_to,
            });
        }
    }

    /// Finds the pages that were read only by the second date, apart from those that an old page has moved to.
    fn add_new_pages(&mut self, before: &Snapshot, after: &Snapshot, nodes: &Nodes<'_>) {
        let mut was_read = vec![false; nodes.slots.len()];
        let mut moved_in = HashSet::new();
        for old in &self.of_old_pages {
            was_read[old.node] = true;
            if let (PageOutcome::Read(read), Some(_)) = (old.outcome, old.moved_to) {
                moved_in.insert(read.page);
            }
        }

        for &copy in after.all_read() {
            if before.read(copy.page).is_some() || moved_in.contains(&copy.page) {
                continue;
            }
            let Some(node) = nodes.of(after.owner(copy.page)) else {
                continue;
            };
            if copy.summary.time <= before.period.last {
                self.early_copies.push(copy);
                continue;
            }
            let is_first_look = match before.copy(copy.page) {
                Some(earlier) => !earlier.summary.is_missing() && earlier.redirect.is_none(),
                None => before.has_seen(copy.page) || !was_read[node],
            };
            self.of_new_pages.push(NewPage {
                node,
                copy,
                is_first_look,
            });
        }
    }

    /// A deeper crawl, or one from a new start page, meets old pages that the first had not even heard of. So a page is
    /// surely new only if an old page has come to link to it, or to a new page that does. The user's word is taken for
    /// a page that was saved by hand.
    fn doubt_unannounced_pages(&mut self, db: Db<'_>, before: &Snapshot, after: &Snapshot) -> Result<()> {
        let mut doubted = HashMap::new();
        for (position, page) in self.of_new_pages.iter_mut().enumerate() {
            if !page.is_first_look && page.copy.summary.source != Source::Saved && before.copy(page.copy.page).is_none()
            {
                page.is_first_look = true;
                doubted.insert(page.copy.page, position);
            }
        }
        let in_doubt: HashSet<_> = doubted
            .values()
            .map(|&position| self.of_new_pages[position].node)
            .collect();
        let sure = self
            .of_new_pages
            .iter()
            .filter(|page| !page.is_first_look && in_doubt.contains(&page.node));
        let mut to_follow: Vec<_> = sure.map(|page| page.copy).collect();
        for page in self.of_old_pages.iter().filter(|page| in_doubt.contains(&page.node)) {
            if let PageOutcome::Read(copy) = page.outcome
                && page.copy.summary.is_whole_page()
            {
                to_follow.push(copy);
            }
        }
        while !doubted.is_empty()
            && let Some(copy) = to_follow.pop()
        {
            for target in after.linked_by(db, &copy)? {
                if let Some(position) = doubted.remove(&target) {
                    self.of_new_pages[position].is_first_look = false;
                    to_follow.push(self.of_new_pages[position].copy);
                }
            }
        }
        Ok(())
    }
}

fn outcome_of(answer: &CaptureRow, moved_to: Option<PageId>, before: &Snapshot, after: &Snapshot) -> PageOutcome {
    let Some(end) = moved_to else {
        return match answer.summary.outcome {
            read if read.is_read() => PageOutcome::Read(*answer),
            Outcome::Redirect => PageOutcome::NotLookedAt,
            _ => PageOutcome::Gone(*answer),
        };
    };
    match after.copy(end) {
        Some(_) if before.read(end).is_some() => PageOutcome::Gone(*answer),
        Some(there) if there.summary.outcome.is_read() => PageOutcome::Read(*there),
        Some(there) if there.summary.outcome == Outcome::File || there.summary.is_missing() => {
            PageOutcome::Gone(*answer)
        }
        _ => PageOutcome::NotLookedAt,
    }
}
