//! Making entities of seeds.

use hashbrown::HashMap;
use linkweave_lru::Prefix;
use linkweave_lru::words::counted;

use super::edit::Edit;
use super::seed::Seed;
use super::tags::check_tag;
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::record::Status;
use crate::step::Change;
use crate::view::categories::TableCategories;
use crate::warning::{Cases, Warning};

/// What adding seeds did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Added {
    /// Each seed's entity.
    pub ids: Vec<EntityId>,
    /// The edit.
    pub change: Change,
}

#[derive(Default)]
struct Report {
    added: Vec<Slot>,
    out: Cases,
    kept: Cases,
    clashes: Cases,
}

/// Gives each seed's entity, and says what it did.
pub fn add(edit: &mut Edit<'_>, seeds: &[Seed]) -> Result<(Vec<EntityId>, String)> {
    let mut report = Report::default();
    let categories = TableCategories::new(edit.entities(), seeds.iter().flat_map(|seed| &seed.tags));
    let mut ids = Vec::new();
    let mut start_pages = HashMap::<Slot, Vec<&String>>::new();
    for (position, seed) in seeds.iter().enumerate() {
        edit.db.progress.check()?;
        for tag in &seed.tags {
            check_tag(tag).map_err(|error| error.at_item(position))?;
        }
        let slot = admit(edit, seed, &categories, &mut report);
        ids.push(edit.entity(slot).id);
        start_pages.entry(slot).or_default().extend(&seed.start_pages);
        if seed.gives_leave {
            edit.give_leave(seed.start_pages.iter().cloned());
        }
    }
    // Once for each entity, which may have thousands.
    for (slot, urls) in start_pages {
        edit.decide(slot, |record| record.add_start_pages(urls));
    }
    edit.monitor.report(report.out, Warning::LeftOut);
    edit.monitor.report(report.kept, Warning::PrefixesKept);
    edit.monitor.report(report.clashes, Warning::TagClashes);
    let mut done = format!("added {}", edit.entities().named(&report.added));
    if seeds.len() > report.added.len() {
        done += &format!(
            "; {} for an entity already there",
            counted(seeds.len() - report.added.len(), "row")
        );
    }
    Ok((ids, done))
}

fn admit(edit: &mut Edit<'_>, seed: &Seed, categories: &TableCategories<'_>, report: &mut Report) -> Slot {
    let holder = seed
        .prefixes
        .first()
        .and_then(|prefix| edit.entities().boundaries().holder(prefix));
    let slot = holder.unwrap_or_else(|| edit.create(seed.name(), None));
    let prefixes = free_prefixes(edit, slot, &seed.prefixes, &mut report.kept);
    edit.decide(slot, |record| {
        match record.status {
            Status::Discovered => {
                if let Some(name) = seed.name.as_ref().filter(|_| !record.pinned) {
                    record.name.clone_from(name);
                }
                record.status = Status::In;
                report.added.push(slot);
            }
            Status::Out => report.out.add(|| record.to_string()),
            Status::In | Status::Undecided => {}
        }
        record.hold(prefixes);
        for tag in &seed.tags {
            record.tag_unless_coded(categories.of(tag), tag.value.trim(), &mut report.clashes);
        }
    });
    slot
}

/// The prefixes that an entity can have without taking them from one that the user has edited.
pub fn free_prefixes<'p>(edit: &Edit<'_>, slot: Slot, prefixes: &'p [Prefix], kept: &mut Cases) -> Vec<&'p Prefix> {
    let mut free = Vec::new();
    for prefix in prefixes {
        let holder = edit
            .entities()
            .boundaries()
            .holder(prefix)
            .filter(|&holder| holder != slot);
        match holder
            .map(|holder| edit.entity(holder))
            .filter(|holder| !holder.is_automatic())
        {
            Some(holder) => kept.add(|| format!("{prefix} of {holder}")),
            None => free.push(prefix),
        }
    }
    free
}
