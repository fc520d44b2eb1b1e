//! What was seen of each page on the second date, beside the first.

use hashbrown::{HashMap, HashSet};
use linkweave_pages::Outcome as Answer;

use super::Nodes;
use crate::error::Result;
use crate::ids::PageId;
use crate::store::Db;
use crate::store::captures::CaptureRow;
use crate::view::outlook::Outlook;

/// What became of a page that had been read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Outcome {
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
    pub outcome: Outcome,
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
}

impl Visits {
    /// `latest` has the captures that count over both periods, by page.
    pub fn new(
        db: Db<'_>,
        before: &Outlook,
        after: &Outlook,
        latest: &[CaptureRow],
        nodes: &Nodes<'_>,
    ) -> Result<Self> {
        let is_latest = |copy: &CaptureRow| {
            latest.binary_search_by_key(&copy.page, |own| own.page).is_ok_and(|position| latest[position].id == copy.id)
        };
        let mut of_old_pages = Vec::new();
        let mut was_read = vec![false; nodes.slots.len()];
        let mut moved_in = HashSet::new();
        for copy in before.all_read() {
            let Some(node) = nodes.of(before.owner(copy.page)) else { continue };
            was_read[node] = true;
            let moved_to = Some(after.destination(copy.page)).filter(|&end| end != copy.page);
            // A page that format 1 read under a session id is still its own latest answer, though it has an heir.
            let answer =
                after.copy(copy.page).filter(|own| (own.id != copy.id || moved_to.is_some()) && is_latest(own));
            let outcome = answer.map_or(Outcome::NotLookedAt, |answer| outcome(answer, moved_to, before, after));
            if let Outcome::Read(read) = outcome
                && moved_to.is_some()
            {
                moved_in.insert(read.page);
            }
            of_old_pages.push(OldPage { node, copy: *copy, outcome, moved_to });
        }

        let mut of_new_pages = Vec::new();
        for copy in after.all_read().filter(|copy| before.read(copy.page).is_none() && !moved_in.contains(&copy.page)) {
            let Some(node) = nodes.of(after.owner(copy.page)) else { continue };
            let is_first_look = match before.copy(copy.page) {
                Some(earlier) => !earlier.summary.is_missing() && earlier.redirect.is_none(),
                None => before.has_seen(copy.page) || !was_read[node],
            };
            of_new_pages.push(NewPage { node, copy: *copy, is_first_look });
        }
        let mut visits = Self { of_old_pages, of_new_pages };
        visits.doubt_pages_behind_first_looks(db, before, after)?;
        Ok(visits)
    }

    /// Where the second crawl went further than the first, it met pages that the first had not even heard of. There, a
    /// page is surely new only if an old page has come to link to it, or to a new page that does.
    fn doubt_pages_behind_first_looks(&mut self, db: Db<'_>, before: &Outlook, after: &Outlook) -> Result<()> {
        let went_further: HashSet<_> =
            self.of_new_pages.iter().filter(|page| page.is_first_look).map(|page| page.node).collect();
        let mut doubted = HashMap::new();
        for (position, page) in self.of_new_pages.iter_mut().enumerate() {
            if !page.is_first_look && went_further.contains(&page.node) && before.copy(page.copy.page).is_none() {
                page.is_first_look = true;
                doubted.insert(page.copy.page, position);
            }
        }
        let mut to_follow = Vec::new();
        for page in self.of_old_pages.iter().filter(|page| went_further.contains(&page.node)) {
            if let Outcome::Read(copy) = page.outcome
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

fn outcome(answer: &CaptureRow, moved_to: Option<PageId>, before: &Outlook, after: &Outlook) -> Outcome {
    let Some(end) = moved_to else {
        return match answer.summary.outcome {
            read if read.is_read() => Outcome::Read(*answer),
            Answer::Redirect => Outcome::NotLookedAt,
            _ => Outcome::Gone(*answer),
        };
    };
    match after.copy(end) {
        Some(_) if before.read(end).is_some() => Outcome::Gone(*answer),
        Some(there) if there.summary.outcome.is_read() => Outcome::Read(*there),
        Some(there) if there.summary.outcome == Answer::File || there.summary.is_missing() => Outcome::Gone(*answer),
        _ => Outcome::NotLookedAt,
    }
}
