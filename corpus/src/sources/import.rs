//! Entities, and the links between them, from another tool's export.

use std::time::SystemTime;

use hashbrown::HashSet;
use linkweave_lru::Prefix;
use linkweave_lru::words::counted;
use linkweave_pages::{milliseconds, page_address};

use crate::curate::add::free_prefixes;
use crate::curate::edit::Edit;
use crate::curate::tags::check_tag;
use crate::error::{ArgumentFault, Result};
use crate::ids::{EntityId, Slot};
use crate::record::{Record, Status, Tag};
use crate::step::Change;
use crate::store;
use crate::store::imported::ImportedRow;
use crate::view::categories::TableCategories;
use crate::warning::{Cases, Warning};

/// Other tools keep ids in floating-point numbers, which are exact only below this.
const MAX_KEPT_ID: EntityId = 1 << 53;

/// An entity of an export.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportedEntity {
    /// It keeps this id if the corpus has not used it.
    pub id: Option<EntityId>,
    /// Its name.
    pub name: String,
    /// Its status.
    pub status: Status,
    /// Its prefixes. There must be at least one.
    pub prefixes: Vec<Prefix>,
    /// Its home page.
    pub home_page: Option<String>,
    /// Its start pages. They give no permission to reach a private address.
    pub start_pages: Vec<String>,
    /// Its tags.
    pub tags: Vec<Tag>,
    /// Whether the other tool had crawled it.
    pub is_crawled: bool,
    /// When the other tool made it.
    pub created_at: Option<SystemTime>,
}

impl ImportedEntity {
    /// An IN entity, named after its first prefix.
    pub fn new(prefixes: Vec<Prefix>) -> Self {
        Self {
            id: None,
            name: prefixes.first().map(Prefix::name).unwrap_or_default(),
            status: Status::In,
            prefixes,
            home_page: None,
            start_pages: Vec::new(),
            tags: Vec::new(),
            is_crawled: false,
            created_at: None,
        }
    }
}

/// A link between two entities of an export, each given by its position.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportedLink {
    /// The entity that cites.
    pub source: usize,
    /// The entity that is cited.
    pub target: usize,
    /// The number of page links behind it.
    pub weight: u32,
}

impl ImportedLink {
    /// A link from the entity at position `source` to that at position `target`.
    pub fn new(source: usize, target: usize, weight: u32) -> Self {
        Self { source, target, weight }
    }
}

/// What an import did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// The id that each entity now has.
    pub ids: Vec<EntityId>,
    /// The edit.
    pub change: Change,
}

/// Returns each entity's id, and a summary. `name` is the export's name.
pub fn import(
    edit: &mut Edit<'_>,
    name: &str,
    entities: &[ImportedEntity],
    links: &[ImportedLink],
) -> Result<(Vec<EntityId>, String)> {
    for (position, entity) in entities.iter().enumerate() {
        check(entity).map_err(|error| error.at_item(position))?;
    }
    let ids = add_entities(edit, entities)?;
    add_links(edit, links, &ids)?;

    let mut summary = format!(
        "imported {} and {} from {name}",
        counted(ids.len(), "entity"),
        counted(links.len(), "link")
    );
    let renumbered = entities
        .iter()
        .zip(&ids)
        .filter(|(entity, id)| entity.id != Some(**id))
        .count();
    if renumbered > 0 {
        summary += &format!("; {} under another id", counted(renumbered, "entity"));
    }
    Ok((ids, summary))
}

fn add_entities(edit: &mut Edit<'_>, entities: &[ImportedEntity]) -> Result<Vec<EntityId>> {
    let categories = TableCategories::new(edit.entities(), entities.iter().flat_map(|entity| &entity.tags));
    let slots = find_slots(edit, entities);

    let mut kept = Cases::default();
    let mut clashes = Cases::default();
    for (entity, &slot) in entities.iter().zip(&slots) {
        edit.db.progress.check()?;
        let prefixes = free_prefixes(edit, slot, &entity.prefixes, &mut kept);
        let is_new = edit.former(slot).gone || edit.former(slot).is_automatic();
        edit.decide(slot, |record| {
            record.add_prefixes(prefixes);
            fill(record, entity, is_new);
            for tag in &entity.tags {
                record.tag_unless_coded(categories.of(tag), tag.value.trim(), &mut clashes);
            }
        });
    }
    edit.monitor.report(kept, Warning::PrefixesKept);
    edit.monitor.report(clashes, Warning::TagClashes);
    Ok(slots.iter().map(|&slot| edit.entity(slot).id).collect())
}

/// `ids` has the id of the entity at each position in the export.
fn add_links(edit: &Edit<'_>, links: &[ImportedLink], ids: &[EntityId]) -> Result<()> {
    for link in links {
        let (Some(&source), Some(&target)) = (ids.get(link.source), ids.get(link.target)) else {
            return Err(ArgumentFault::LinkToUnknownEntity.into());
        };
        let row = ImportedRow {
            step: edit.step,
            source,
            target,
            weight: link.weight.max(1),
        };
        store::imported::add(edit.db, &row)?;
    }
    Ok(())
}

fn check(entity: &ImportedEntity) -> Result<()> {
    if entity.prefixes.is_empty() {
        return Err(ArgumentFault::NoPrefix.into());
    }
    for tag in &entity.tags {
        check_tag(tag)?;
    }
    Ok(())
}

/// Finds the existing entity that shares a prefix with each imported one, or else makes a new entity.
fn find_slots(edit: &mut Edit<'_>, entities: &[ImportedEntity]) -> Vec<Slot> {
    // The entities that keep their ids are made first, so that no other is given one of those ids.
    let mut matched = HashSet::new();
    let mut found = Vec::new();
    for entity in entities {
        if let Some(slot) = existing_match(edit, entity, &matched) {
            matched.insert(slot);
            found.push(Some(slot));
        } else if entity.id.is_some_and(|id| can_keep_id(edit, id)) {
            found.push(Some(edit.create(String::new(), entity.id)));
        } else {
            found.push(None);
        }
    }

    // Pinning an automatic entity keeps other imported entities from taking its prefix.
    for slot in matched {
        edit.update(slot, |record| record.pinned = true);
    }

    let mut slots = Vec::with_capacity(found.len());
    for slot in found {
        slots.push(match slot {
            Some(slot) => slot,
            None => edit.create(String::new(), None),
        });
    }
    slots
}

/// An entity that has one of an imported entity's prefixes, and is not `taken`. An edited one is preferred.
fn existing_match(edit: &Edit<'_>, entity: &ImportedEntity, taken: &HashSet<Slot>) -> Option<Slot> {
    entity
        .prefixes
        .iter()
        .filter_map(|prefix| edit.entities().boundaries().holder(prefix))
        .filter(|slot| !taken.contains(slot))
        .min_by_key(|&slot| edit.entity(slot).is_automatic())
}

fn can_keep_id(edit: &Edit<'_>, id: EntityId) -> bool {
    (0..MAX_KEPT_ID).contains(&id) && edit.entities().own_slot(id).is_none()
}

/// Copies an imported entity's details, but keeps what the user has decided in this corpus.
fn fill(record: &mut Record, entity: &ImportedEntity, is_new: bool) {
    let address = |url: &String| page_address(url).ok().map(String::from);
    if is_new {
        record.name.clone_from(&entity.name);
        record.created = entity.created_at.map_or(record.created, milliseconds);
    }
    if record.status == Status::Discovered {
        record.status = entity.status;
    }
    if record.home_page.is_none() {
        record.home_page = entity.home_page.as_ref().and_then(address);
    }
    record.crawled_elsewhere |= entity.is_crawled;
    record.add_start_pages(&entity.start_pages.iter().filter_map(address).collect::<Vec<_>>());
}
