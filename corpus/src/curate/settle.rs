//! Works out which automatic entities the rules want, and which pages a change of boundaries may move.
//!
//! The automatic entities follow from the pages and the rules alone, in whatever order those came. That is what makes
//! undo simple.

use linkweave_lru::Prefix;
use linkweave_prefix_trie::PrefixMap;
use rayon::prelude::*;

use crate::error::Result;
use crate::ids::{PageId, Slot};
use crate::prefixes::{ANYWHERE, stored_prefix};
use crate::record::{HeldPrefix, Record};
use crate::store::Db;
use crate::view::View;
use crate::view::entities::Entities;
use crate::view::pages::{BATCH, MIN_PAGES_PER_THREAD};

/// The pages whose entity may have changed.
pub(super) enum Unsettled {
    Under(Vec<Prefix>),
    All,
}

impl Default for Unsettled {
    fn default() -> Self {
        Self::Under(Vec::new())
    }
}

impl Unsettled {
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Under(prefixes) if prefixes.is_empty())
    }

    /// Adds the pages under a stored prefix. If it is `*` or cannot be read, any page may be affected.
    pub fn add(&mut self, text: &str) {
        if let Self::Under(prefixes) = self
            && text != ANYWHERE
            && let Some(prefix) = stored_prefix(text)
        {
            prefixes.push(prefix);
        } else {
            *self = Self::All;
        }
    }

    pub fn add_all<'a>(&mut self, prefixes: impl IntoIterator<Item = &'a HeldPrefix>) {
        for held in prefixes {
            self.add(&held.text);
        }
    }
}

pub(super) struct Plan {
    /// The pages to match again.
    pub pages: Vec<PageId>,
    /// The automatic entities that no page wants.
    pub idle: Vec<Slot>,
    /// The prefixes that some page wants, and that no entity has.
    pub unheld: Vec<Prefix>,
}

/// Works out what must follow a change of prefixes or rules. `edited` has the entities that the edit has changed.
pub(super) fn plan(
    view: &mut View,
    db: Db<'_>,
    unsettled: &Unsettled,
    edited: impl Iterator<Item = Slot>,
) -> Result<Plan> {
    let mut in_doubt = vec![matches!(unsettled, Unsettled::All); view.entities.slot_count()];
    let mut pages = match unsettled {
        Unsettled::Under(prefixes) => view.pages.under(db, prefixes)?,
        Unsettled::All => view.pages.seen(),
    };
    // An automatic entity that had one of these pages stays only if some page still wants it.
    for slot in pages.iter().map(|&page| view.pages.owner(page)).chain(edited) {
        if let Some(doubt) = in_doubt.get_mut(slot as usize) {
            *doubt = true;
        }
    }
    for (slot, doubt) in (0..).zip(&mut in_doubt) {
        *doubt = *doubt && view.entities.get(slot).is_automatic();
    }

    let Wanted { held, mut unheld } = wanted(view, db, &pages)?;
    for slot in held {
        in_doubt[slot as usize] = false;
    }

    // An entity that none of these pages wants may still be wanted by its other pages.
    if in_doubt.contains(&true) {
        let mut others = view.pages.owned_by(&in_doubt);
        others.retain(|page| pages.binary_search(page).is_err());
        let more = wanted(view, db, &others)?;
        for slot in more.held {
            in_doubt[slot as usize] = false;
        }
        unheld.extend(more.unheld);
        pages.extend(others);
    }

    let idle = (0..in_doubt.len() as Slot)
        .filter(|&slot| in_doubt[slot as usize])
        .collect();
    Ok(Plan { pages, idle, unheld })
}

/// The prefixes that the rules want for some pages.
#[derive(Default)]
pub(super) struct Wanted {
    /// The entities that have a wanted prefix.
    pub held: Vec<Slot>,
    /// The wanted prefixes that no entity has, in the order of the pages.
    pub unheld: Vec<Prefix>,
}

/// The prefix that one page wants. Most are held, so the other case is boxed to keep a list of these small.
enum WantedPrefix {
    Held(Slot),
    Unheld(Box<Prefix>),
}

pub(super) fn wanted(view: &mut View, db: Db<'_>, pages: &[PageId]) -> Result<Wanted> {
    let mut wanted = Wanted::default();
    let mut known = PrefixMap::default();
    for pages in pages.chunks(BATCH) {
        db.progress.check()?;
        view.pages.load_urls(db, pages.iter().copied())?;
        let boundaries = view.entities.boundaries();
        let find = |&page: &PageId| {
            let prefix = boundaries.wanted(&view.pages.key_of(page, boundaries)?)?;
            Some(match boundaries.holder(&prefix) {
                Some(slot) => WantedPrefix::Held(slot),
                None => WantedPrefix::Unheld(Box::new(prefix)),
            })
        };
        let found: Vec<_> = pages
            .par_iter()
            .with_min_len(MIN_PAGES_PER_THREAD)
            .filter_map(find)
            .collect();

        for prefix in found {
            match prefix {
                WantedPrefix::Held(slot) => wanted.held.push(slot),
                WantedPrefix::Unheld(prefix) if known.get(&prefix).is_none() => {
                    known.insert(&prefix, ());
                    wanted.unheld.push(*prefix);
                }
                WantedPrefix::Unheld(_) => {}
            }
        }
    }
    Ok(wanted)
}

/// The automatic entities whose prefix now has another spelling, each as it should be.
pub(super) fn respelt(entities: &Entities) -> Vec<(Slot, Record)> {
    let mut respelt = Vec::new();
    for (slot, record) in entities.existing().filter(|(_, record)| record.is_automatic()) {
        let [held] = &record.prefixes[..] else { continue };
        let Some(prefix) = stored_prefix(&held.text) else {
            continue;
        };
        let text = prefix.to_string();
        if text != held.text
            && entities.boundaries().holder(&prefix) == Some(slot)
            && stored_prefix(&text).as_ref() == Some(&prefix)
        {
            let mut record = record.clone();
            record.name = prefix.name();
            record.prefixes = vec![HeldPrefix { text, by_rule: true }];
            respelt.push((slot, record));
        }
    }
    respelt
}
