//! After a change of prefixes or rules: making the automatic entities those that the rules want, and giving
//! each page its owner.

use linkweave_lru::Prefix;
use linkweave_prefix_trie::PrefixMap;
use rayon::prelude::*;

use super::boundaries::is_under;
use super::edit::{Edit, Unsettled};
use super::entity::Entity;
use super::pages::Page;
use super::state::{Slot, State};

enum Wish {
    Met(Slot),
    Unmet(Box<Prefix>),
}

impl Edit<'_> {
    /// Returns how many pages moved.
    pub fn settle(&mut self) -> usize {
        let state = &*self.state;
        let all = (0..state.pages.len() as Page).into_par_iter();
        let mut in_doubt = vec![false; state.entities.len()];
        let mut pages: Vec<_> = match std::mem::replace(&mut self.unsettled, Unsettled::Under(PrefixMap::default())) {
            Unsettled::Under(prefixes) if prefixes.is_empty() => return 0,
            Unsettled::Under(prefixes) => all.filter(|&page| is_under(state.pages.url(page), &prefixes)).collect(),
            Unsettled::All => {
                in_doubt.fill(true);
                all.collect()
            }
        };

        // An automatic entity that had one of these pages stays only if some page still wants it.
        let suspects = pages.iter().map(|&page| state.owners[page as usize]).chain(self.before.keys().copied());
        suspects.for_each(|slot| in_doubt.get_mut(slot as usize).into_iter().for_each(|doubt| *doubt = true));
        in_doubt.iter_mut().zip(&state.entities).for_each(|(doubt, entity)| *doubt &= entity.is_automatic());
        let mut unmet = hear(state, &pages, &mut in_doubt);
        let is_in_doubt = |&page: &Page| in_doubt.get(state.owners[page as usize] as usize) == Some(&true);
        let others: Vec<_> = (0..state.pages.len() as Page)
            .filter(is_in_doubt)
            .filter(|page| pages.binary_search(page).is_err())
            .collect();
        unmet.extend(hear(state, &others, &mut in_doubt));
        pages.extend(others);

        for slot in (0..).zip(in_doubt).filter_map(|(slot, doubt)| doubt.then_some(slot)) {
            self.replace(slot, Entity { gone: true, prefixes: Vec::new(), ..self.state.entity(slot).clone() });
        }
        unmet.iter().for_each(|prefix| self.discover(prefix));
        self.unsettled = Unsettled::Under(PrefixMap::default());

        let state = &mut *self.state;
        let owners: Vec<_> = pages.par_iter().map(|&page| state.match_page(page)).collect();
        state.ties = None;
        let moves = |&(page, owner): &(Page, Slot)| std::mem::replace(&mut state.owners[page as usize], owner) != owner;
        pages.into_iter().zip(owners).filter(moves).count()
    }
}

/// Clears the entities that these pages want of doubt, and gives the prefixes wanted that have none.
fn hear(state: &State, pages: &[Page], in_doubt: &mut [bool]) -> Vec<Prefix> {
    let wish = |&page: &Page| {
        let prefix = state.boundaries.wanted(&state.key_of(page)?)?;
        Some(state.boundaries.holder(&prefix).map_or_else(|| Wish::Unmet(Box::new(prefix)), Wish::Met))
    };
    let (mut unmet, mut known) = (Vec::new(), PrefixMap::default());
    for pages in pages.chunks(1 << 16) {
        for wish in pages.par_iter().filter_map(wish).collect::<Vec<_>>() {
            match wish {
                Wish::Met(slot) => in_doubt[slot as usize] = false,
                Wish::Unmet(prefix) => unmet.extend(known.insert(&prefix, ()).is_none().then_some(*prefix)),
            }
        }
    }
    unmet
}
