//! What changed in a corpus between two dates.
//!
//! `visits` finds what became of each page, `pages` compares their texts, and `links` the two networks.

mod links;
mod pages;
mod visits;

use linkweave_linkgraph::Graph;
use linkweave_pages::Place;

use super::candidates::Admission;
use super::filter::TextFilter;
use crate::error::{ArgumentFault, Result};
use crate::ids::Slot;
use crate::period::Period;
use crate::session::Session;
use crate::view::entity_filter::EntityFilter;
use crate::view::entity_list::{self, Entity, EntityList};
use crate::view::snapshot::Snapshot;
pub use links::{LinkChange, LinkDifference};
pub use pages::{PageChange, PageDifference};
use visits::Visits;

/// What changed between two dates, under today's boundaries and tags.
#[derive(Debug)]
#[non_exhaustive]
pub struct Changes {
    /// The pages that are new, gone or changed, by entity and URL.
    pub pages: Vec<PageDifference>,
    /// The links between entities that exist on either date, by source and target.
    pub links: Vec<LinkDifference>,
    /// The entities that were compared, by id, as they are today.
    pub entities: Vec<Entity>,
    /// For each of them, how many of the pages that had been read were not looked at again.
    pub not_looked_at: Vec<u32>,
    /// All the corpus's categories of tags.
    pub categories: Vec<String>,
    /// The network on the first date. It has a node for each of the entities, in their order.
    pub before: Graph,
    /// The network on the second date, with the same nodes.
    pub after: Graph,
}

pub fn changes(earlier: &Session, later: &Session, filter: &TextFilter, place: Option<Place>) -> Result<Changes> {
    if earlier.path() != later.path() {
        return Err(ArgumentFault::DifferentCorpora.into());
    }
    if earlier.period().last > later.period().last {
        return Err(ArgumentFault::ReversedDates.into());
    }
    let present = later.present();
    let (slots, list) = compared_entities(earlier, later, filter)?;
    let entities = list.entities;

    let snapshot =
        |session: &Session| session.read_quietly(|view, db| Snapshot::new(view, db, &slots, place, &later.monitor));
    let mut before = snapshot(earlier)?;
    let after = snapshot(later)?;
    before.grow_to(&after);

    // A capture shows a change only if it would replace the earlier one, which the later period may leave out.
    let whole = Period {
        first: earlier.period().first.min(later.period().first),
        last: later.period().last,
    };
    let of_whole;
    let latest = if whole == after.period {
        after.copies()
    } else {
        of_whole = present.read_quietly(|view, db| view.pages.counting_copies(db, whole))?;
        &of_whole
    };
    let nodes = Nodes::new(&slots, &entities);
    let visits = present.read_quietly(|_, db| Visits::new(db, &before, &after, latest, &nodes))?;

    let pages = pages::differences(&present, &visits, &nodes, filter.widest)?;
    let links = present.read_quietly(|_, db| links::differences(db, &before, &after, &visits, &nodes))?;
    let mut not_looked_at = vec![0; entities.len()];
    for visit in &visits.of_old_pages {
        if visit.outcome == visits::PageOutcome::NotLookedAt {
            not_looked_at[visit.node] += 1;
        }
    }
    let categories = list.categories;
    Ok(Changes {
        pages,
        links,
        entities,
        not_looked_at,
        categories,
        before: before.graph,
        after: after.graph,
    })
}

/// The entities that exist on either date and pass the filter, with their slots. Both are sorted by id.
fn compared_entities(earlier: &Session, later: &Session, filter: &TextFilter) -> Result<(Vec<Slot>, EntityList)> {
    let mut slots = earlier.read(|view, db| view.known_slots(db))?;
    slots.extend(later.read_quietly(|view, db| view.known_slots(db))?);

    let mut list = later.present().read_quietly(|view, db| {
        let admissions = filter.admissions(view)?;
        slots.retain(|&slot| admissions[slot as usize] == Admission::Chosen);
        slots.sort_unstable_by_key(|&slot| view.entities.get(slot).id);
        slots.dedup();
        let ids: Vec<_> = slots.iter().map(|&slot| view.entities.get(slot).id).collect();
        entity_list::list(view, db, &EntityFilter::new().ids(&ids))
    })?;
    list.entities.sort_unstable_by_key(|entity| entity.id);
    Ok((slots, list))
}

/// The entities that are compared, each known by its position among them.
struct Nodes<'a> {
    slots: &'a [Slot],
    entities: &'a [Entity],
    by_slot: hashbrown::HashMap<Slot, usize>,
}

impl<'a> Nodes<'a> {
    fn new(slots: &'a [Slot], entities: &'a [Entity]) -> Self {
        Self {
            slots,
            entities,
            by_slot: slots.iter().copied().zip(0..).collect(),
        }
    }

    fn of(&self, owner: Option<Slot>) -> Option<usize> {
        self.by_slot.get(&owner?).copied()
    }
}
