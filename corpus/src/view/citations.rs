//! For each entity, the pages that it cites and how many of its own pages cite each.
//!
//! These lists are a fraction of the size of the links, and the network follows from them and the pages' owners. They
//! name pages rather than entities, so when a page changes hands, the lists of those who cite it stay as they are. Only
//! that page's own links move from one list to another.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use linkweave_pages::Place;
use rayon::prelude::*;

use super::index::{Index, NOBODY, cited_pages};
use crate::error::Result;
use crate::ids::{CaptureId, PageId, Slot};
use crate::store::{self, Db};

#[derive(Clone, Default)]
pub(super) struct Citations {
    /// The lists that have been read or changed, each [encoded](encode).
    lists: HashMap<Slot, Vec<u8>>,
    has_all_lists: bool,
    unsaved: BTreeSet<Slot>,
    /// The pages whose owner or copy has changed, each with the state that the lists still count.
    changed: HashMap<PageId, PageState>,
    /// Pages that some links counted for, and no longer do.
    former_destinations: HashSet<PageId>,
    /// Only the links in this part of their page are counted.
    place: Option<Place>,
}

/// Which list a page's links are counted in, and which capture they come from.
#[derive(Clone, Copy, PartialEq, Eq)]
struct PageState {
    owner: Slot,
    copy: Option<CaptureId>,
}

impl PageState {
    /// The state of a page whose links are in no list.
    const UNCOUNTED: Self = Self {
        owner: NOBODY,
        copy: None,
    };

    fn of(page: PageId, index: &Index) -> Self {
        Self {
            owner: index.owners.get(page),
            copy: index.copy(page),
        }
    }
}

/// A page's links, to be added to a list or taken from it.
struct Entry {
    page: PageId,
    copy: CaptureId,
    /// 1 to add the links, or -1 to take them away.
    sign: i32,
}

impl Citations {
    /// The citations of an index that starts from nothing.
    pub fn empty() -> Self {
        Self {
            has_all_lists: true,
            ..Self::default()
        }
    }

    /// Counts the links in one part of their pages, in one pass over all the links.
    pub fn in_place(db: Db<'_>, index: &Index, place: Place) -> Result<Self> {
        let changed = index.copies().map(|(page, _)| (page, PageState::UNCOUNTED)).collect();
        let mut citations = Self {
            place: Some(place),
            changed,
            ..Self::empty()
        };
        citations.update(db, index)?;
        Ok(citations)
    }

    /// Call this before a page's owner or copy changes.
    pub fn note_change(&mut self, page: PageId, index: &Index) {
        self.changed.entry(page).or_insert(PageState::of(page, index));
    }

    pub fn note_former_destination(&mut self, page: PageId) {
        self.former_destinations.insert(page);
    }

    /// The pages that an entity cites, by id, each with a count. The lists must be loaded and up to date.
    pub fn of(&self, slot: Slot) -> impl Iterator<Item = (PageId, u32)> {
        decode(self.lists.get(&slot).map_or(&[], Vec::as_slice))
    }

    /// The pages that any entity cites, some of them many times.
    pub fn all_cited(&self) -> impl Iterator<Item = PageId> {
        self.lists.values().flat_map(|list| decode(list)).map(|(page, _)| page)
    }

    pub fn load_all(&mut self, db: Db<'_>) -> Result<()> {
        if !self.has_all_lists {
            store::index::each_citations(db, |slot, list| {
                self.lists.entry(slot).or_insert_with(|| list.to_vec());
            })?;
            self.has_all_lists = true;
        }
        Ok(())
    }

    /// Makes the lists follow the changes that were noted.
    pub fn update(&mut self, db: Db<'_>, index: &Index) -> Result<()> {
        let stale = self.take_stale_lists(db, index)?;
        self.update_with_stale(db, index, stale)
    }

    /// Like [`update`](Self::update), but counts each list that changes again from nothing. If most of a list's pages
    /// have another copy, that reads half as many links. No page may have changed owner.
    pub fn recount(&mut self, db: Db<'_>, index: &Index) -> Result<()> {
        let mut stale = self.take_stale_lists(db, index)?;
        stale.extend(
            self.changed
                .values()
                .map(|counted| counted.owner)
                .filter(|&owner| owner < NOBODY),
        );
        self.update_with_stale(db, index, stale)
    }

    /// Applies the noted changes, and counts the `stale` lists again from nothing.
    fn update_with_stale(&mut self, db: Db<'_>, index: &Index, stale: HashSet<Slot>) -> Result<()> {
        let mut entries = BTreeMap::<Slot, Vec<Entry>>::new();
        for (page, counted) in std::mem::take(&mut self.changed) {
            let present = PageState::of(page, index);
            if counted == present {
                continue;
            }
            for (state, sign) in [(counted, -1), (present, 1)] {
                if let Some(copy) = state.copy
                    && state.owner < NOBODY
                    && !stale.contains(&state.owner)
                {
                    entries.entry(state.owner).or_default().push(Entry { page, copy, sign });
                }
            }
        }

        if !stale.is_empty() {
            for (page, copy) in index.copies() {
                let owner = index.owners.get(page);
                if stale.contains(&owner) {
                    entries.entry(owner).or_default().push(Entry { page, copy, sign: 1 });
                }
            }
        }
        for slot in stale {
            self.lists.insert(slot, Vec::new());
            self.unsaved.insert(slot);
        }

        if entries.is_empty() {
            return Ok(());
        }
        let mut counts = vec![0; index.len()];
        for (slot, entries) in entries {
            self.apply(db, slot, entries, index, &mut counts)?;
        }
        Ok(())
    }

    /// The entities whose lists must be counted afresh, as some of their links now lead elsewhere.
    fn take_stale_lists(&mut self, db: Db<'_>, index: &Index) -> Result<HashSet<Slot>> {
        let former = std::mem::take(&mut self.former_destinations);
        if former.is_empty() {
            return Ok(HashSet::new());
        }
        self.load_all(db)?;
        let mut is_former = vec![false; index.len()];
        for &page in &former {
            is_former[page as usize] = true;
        }
        let lists: Vec<_> = self.lists.iter().collect();
        let cites_one = |list: &[u8]| decode(list).any(|(page, _)| is_former.get(page as usize) == Some(&true));
        let citing: Vec<_> = lists
            .into_par_iter()
            .filter(|(_, list)| cites_one(list))
            .map(|(slot, _)| *slot)
            .collect();
        let mut stale: HashSet<_> = citing.into_iter().collect();
        // A link that was redirected back to its own page is in no list.
        for page in former {
            let counted = self.changed.get(&page).copied().unwrap_or(PageState::of(page, index));
            if counted.copy.is_some() && counted.owner < NOBODY {
                stale.insert(counted.owner);
            }
        }
        Ok(stale)
    }

    /// Adds entries to one entity's list. `counts` is a buffer with a zero for each page, and is left that way.
    fn apply(
        &mut self,
        db: Db<'_>,
        slot: Slot,
        mut entries: Vec<Entry>,
        index: &Index,
        counts: &mut [i32],
    ) -> Result<()> {
        let former = match self.lists.remove(&slot) {
            Some(list) => list,
            None if self.has_all_lists => Vec::new(),
            None => store::index::read_citations(db, slot)?,
        };
        let mut cited = Vec::new();
        let mut add = |page: PageId, change: i32| {
            if let Some(count) = counts.get_mut(page as usize) {
                if *count == 0 {
                    cited.push(page);
                }
                *count += change;
            }
        };
        for (page, count) in decode(&former) {
            add(page, count as i32);
        }
        // Reading is quickest in the order of the file.
        entries.sort_unstable_by_key(|entry| entry.copy);
        for Entry { page, copy, sign } in entries {
            for destination in cited_pages(db, page, copy, self.place, index.destinations.values())? {
                add(destination, sign);
            }
        }

        cited.sort_unstable();
        let mut list = Vec::with_capacity(cited.len());
        for page in cited {
            let count = std::mem::take(&mut counts[page as usize]);
            if count > 0 {
                list.push((page, count as u32));
            }
        }
        self.lists.insert(slot, encode(&list));
        self.unsaved.insert(slot);
        Ok(())
    }

    pub fn save(&mut self, db: Db<'_>) -> Result<()> {
        for slot in std::mem::take(&mut self.unsaved) {
            store::index::write_citations(db, slot, self.lists.get(&slot).map_or(&[], Vec::as_slice))?;
        }
        Ok(())
    }
}

/// Packs a list into bytes.
///
/// Each page is one number: twice its distance from the page before, plus 1 if a count follows. Most counts are 1, and
/// are left out. A number has seven bits in each byte, and the eighth bit is set in all bytes but its last.
fn encode(list: &[(PageId, u32)]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(3 * list.len());
    let mut write = |mut number: u32| {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    };
    let mut previous = 0;
    for &(page, count) in list {
        write((page - previous) << 1 | u32::from(count != 1));
        if count != 1 {
            write(count);
        }
        previous = page;
    }
    bytes.shrink_to_fit();
    bytes
}

fn decode(list: &[u8]) -> impl Iterator<Item = (PageId, u32)> {
    let mut bytes = list.iter();
    let mut page: PageId = 0;
    std::iter::from_fn(move || {
        let number = read_number(&mut bytes)?;
        page = page.wrapping_add(number >> 1);
        let count = if number & 1 == 1 { read_number(&mut bytes)? } else { 1 };
        Some((page, count))
    })
}

#[inline]
fn read_number(bytes: &mut std::slice::Iter<'_, u8>) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.next()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_reads_back() {
        let list = [(0, 1), (1, 2), (64, 1), (65, 300), ((1 << 30) - 1, u32::MAX)];
        assert_eq!(decode(&encode(&list)).collect::<Vec<_>>(), list);
    }
}
