//! Who cites one entity, and whom it cites.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::state::View;
use super::ties::Counter;
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::record::Status;
use crate::store::Db;

/// The entity at the other end of a link.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tie {
    /// Its id.
    pub entity: EntityId,
    /// Its name.
    pub name: String,
    /// Its status.
    pub status: Status,
    /// The number of page links behind the link.
    pub weight: u32,
    /// Whether the link counts in the entity's degree. A link from an OUT or a DISCOVERED entity does not.
    pub counts: bool,
}

/// The links of one entity. In each list, the links that count come first, and heavier links come before lighter ones.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityTies {
    /// The entities that cite it.
    pub inbound: Vec<Tie>,
    /// The entities that it cites.
    pub outbound: Vec<Tie>,
}

pub fn ties_of(view: &mut View, db: Db<'_>, id: EntityId) -> Result<EntityTies> {
    let (ties, figures) = view.network(db)?;
    let own = ties.entities.slot(id)?;
    let tie = |slot: Slot, weight: u32, counts: bool| {
        let record = ties.entities.get(slot);
        Tie {
            entity: record.id,
            name: record.name.clone(),
            status: record.status,
            weight,
            counts,
        }
    };

    let mut outbound = Vec::new();
    for &(target, weight) in ties.of(own, &mut ties.counter()) {
        if target != own {
            outbound.push(tie(target, weight, true));
        }
    }
    let mut sources: Vec<_> = ties.entities.existing().map(|(slot, _)| slot).collect();
    sources.retain(|&slot| slot != own && figures[slot as usize].outdegree > 0);
    let tie_from = |counter: &mut Counter, &source: &Slot| {
        let &(_, weight) = ties.of(source, counter).iter().find(|(target, _)| *target == own)?;
        Some(tie(source, weight, ties.entities.get(source).status.is_citing()))
    };
    let mut inbound: Vec<_> = sources
        .par_iter()
        .map_init(|| ties.counter(), tie_from)
        .flatten()
        .collect();

    for list in [&mut inbound, &mut outbound] {
        list.sort_unstable_by_key(|tie| (!tie.counts, Reverse(tie.weight), tie.entity));
    }
    Ok(EntityTies { inbound, outbound })
}
