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

/// Returns each seed's entity, and a summary.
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
        let slot = add_seed(edit, seed, &categories, &mut report);
        ids.push(edit.entity(slot).id);
        start_pages.entry(slot).or_default().extend(&seed.start_pages);
        if seed.gives_permission {
            edit.permit_hosts_of(seed.start_pages.iter().cloned());
        }
    }

    // Start pages are added once for each entity, since an entity may have thousands.
    for (slot, urls) in start_pages {
        edit.decide(slot, |record| record.add_start_pages(urls));
    }
    edit.monitor.report(report.out, Warning::LeftOut);
    edit.monitor.report(report.kept, Warning::PrefixesKept);
    edit.monitor.report(report.clashes, Warning::TagClashes);

    let mut summary = format!("added {}", edit.entities().named(&report.added));
    let already_there = seeds.len() - report.added.len();
    if already_there > 0 {
        summary += &format!("; {} for an entity already there", counted(already_there, "row"));
    }
    Ok((ids, summary))
}

/// Makes or finds a seed's entity, and gives it the seed's prefixes and tags.
fn add_seed(edit: &mut Edit<'_>, seed: &Seed, categories: &TableCategories<'_>, report: &mut Report) -> Slot {
    let holder = seed
        .prefixes
        .first()
        .and_then(|prefix| edit.entities().boundaries().holder(prefix));
    let slot = match holder {
        Some(holder) => holder,
        None => edit.create(seed.name(), None),
    };
    let prefixes = free_prefixes(edit, slot, &seed.prefixes, &mut report.kept);
    edit.decide(slot, |record| {
        match record.status {
            Status::Discovered => {
                if !record.pinned
                    && let Some(name) = &seed.name
                {
                    record.name.clone_from(name);
                }
                record.status = Status::In;
                report.added.push(slot);
            }
            Status::Out => report.out.add(record.id, || record.to_string()),
            Status::In | Status::Undecided => {}
        }
        record.add_prefixes(prefixes);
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
        match edit.edited_holder(prefix) {
            Some(holder) if holder != slot => {
                let holder = edit.entity(holder);
                kept.add(holder.id, || format!("{prefix} of {holder}"));
            }
            _ => free.push(prefix),
        }
    }
    free
}
