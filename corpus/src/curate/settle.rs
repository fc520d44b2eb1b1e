//! Which automatic entities the rules want, and which pages a change of boundaries may move.
//!
//! The automatic entities follow from the pages and the rules alone, whatever their order. That is what makes undo simple.

use linkweave_lru::Prefix;
use linkweave_prefix_trie::PrefixMap;
use rayon::prelude::*;

use crate::error::Result;
use crate::ids::{PageId, Slot};
use crate::prefixes::{ANYWHERE, stored};
use crate::record::{Held, Record};
use crate::store::Db;
use crate::view::View;
use crate::view::entities::Entities;
use crate::view::pages::BATCH;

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

    pub fn add(&mut self, text: &str) {
        match (&mut *self, stored(text).filter(|_| text != ANYWHERE)) {
            (Self::Under(prefixes), Some(prefix)) => prefixes.push(prefix),
            _ => *self = Self::All,
        }
    }

    pub fn add_all<'a>(&mut self, prefixes: impl IntoIterator<Item = &'a Held>) {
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

/// `edited` are the entities that the edit has changed.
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
    let idle = (0..)
        .zip(in_doubt)
        .filter(|(_, doubt)| *doubt)
        .map(|(slot, _)| slot)
        .collect();
    Ok(Plan { pages, idle, unheld })
}

/// The prefixes that the rules want for some pages.
#[derive(Default)]
pub(super) struct Wanted {
    /// The entities that have one.
    pub held: Vec<Slot>,
    /// Those that no entity has, in the order of the pages.
    pub unheld: Vec<Prefix>,
}

pub(super) fn wanted(view: &mut View, db: Db<'_>, pages: &[PageId]) -> Result<Wanted> {
    let mut wanted = Wanted::default();
    let mut known = PrefixMap::default();
    for pages in pages.chunks(BATCH) {
        db.progress.check()?;
        view.pages.load_urls(db, pages.iter().copied())?;
        let boundaries = view.entities.boundaries();
        let holder_or_prefix = |&page: &PageId| {
            let prefix = boundaries.wanted(&view.pages.key_of(page, boundaries)?)?;
            Some(boundaries.holder(&prefix).ok_or_else(|| Box::new(prefix)))
        };
        for found in pages
            .par_iter()
            .with_min_len(1024)
            .filter_map(holder_or_prefix)
            .collect::<Vec<_>>()
        {
            match found {
                Ok(slot) => wanted.held.push(slot),
                Err(prefix) if known.get(&prefix).is_none() => {
                    known.insert(&prefix, ());
                    wanted.unheld.push(*prefix);
                }
                Err(_) => {}
            }
        }
    }
    Ok(wanted)
}

/// The automatic entities whose prefix now has another spelling, each under that.
pub(super) fn respelt(entities: &Entities) -> Vec<(Slot, Record)> {
    let respell = |(slot, record): (Slot, &Record)| {
        let [held] = &record.prefixes[..] else { return None };
        let prefix = stored(&held.text).filter(|_| record.is_automatic())?;
        let text = prefix.to_string();
        if text == held.text || entities.boundaries().holder(&prefix) != Some(slot) || stored(&text)? != prefix {
            return None;
        }
        Some((
            slot,
            Record {
                name: prefix.name(),
                prefixes: vec![Held { text, by_rule: true }],
                ..record.clone()
            },
        ))
    };
    entities.living().filter_map(respell).collect()
}
