//! Entities, and the links between them, from another tool's export.

use std::time::SystemTime;

use hashbrown::HashSet;
use linkweave_lru::Prefix;
use linkweave_lru::words::counted;
use linkweave_pages::{milliseconds, page_address};

use crate::curate::add::free_prefixes;
use crate::curate::edit::Edit;
use crate::curate::tags::check_tag;
use crate::error::{Error, Result};
use crate::ids::{EntityId, Slot};
use crate::record::{Record, Status, Tag};
use crate::step::Change;
use crate::store::imported::ImportedRow;
use crate::store::{self};
use crate::view::categories::TableCategories;
use crate::warning::{Cases, Warning};

/// An entity of an export.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ImportedEntity {
    /// It keeps this id if the corpus has not used it.
    pub id: Option<EntityId>,
    /// Its name.
    pub name: String,
    /// Its status.
    pub status: Status,
    /// Its prefixes, of which there must be one.
    pub prefixes: Vec<Prefix>,
    /// Its home page.
    pub home_page: Option<String>,
    /// Its start pages. They give no leave to reach a private address.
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
pub struct ImportedLink {
    /// The entity that cites.
    pub source: usize,
    /// The entity that is cited.
    pub target: usize,
    /// The number of page links behind it.
    pub weight: u32,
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

/// Gives each entity's id, and says what it did. `name` is the export's.
pub fn import(
    edit: &mut Edit<'_>,
    name: &str,
    entities: &[ImportedEntity],
    links: &[ImportedLink],
) -> Result<(Vec<EntityId>, String)> {
    for (position, entity) in entities.iter().enumerate() {
        check(entity).map_err(|error| error.at_item(position))?;
    }
    let categories = TableCategories::new(edit.entities(), entities.iter().flat_map(|entity| &entity.tags));
    let slots = find_slots(edit, entities);
    let mut kept = Cases::default();
    let mut clashes = Cases::default();
    for (entity, &slot) in entities.iter().zip(&slots) {
        edit.db.progress.check()?;
        let prefixes = free_prefixes(edit, slot, &entity.prefixes, &mut kept);
        let is_new = edit.former(slot).gone || edit.former(slot).is_automatic();
        edit.decide(slot, |record| {
            record.hold(prefixes);
            fill(record, entity, is_new);
            for tag in &entity.tags {
                record.tag_unless_coded(categories.of(tag), tag.value.trim(), &mut clashes);
            }
        });
    }
    edit.monitor.report(kept, Warning::PrefixesKept);
    edit.monitor.report(clashes, Warning::TagClashes);

    let ids: Vec<_> = slots.iter().map(|&slot| edit.entity(slot).id).collect();
    for link in links {
        let (Some(&source), Some(&target)) = (ids.get(link.source), ids.get(link.target)) else {
            return Err(Error::Argument(
                "a link names an entity that is not among those imported".into(),
            ));
        };
        store::imported::add(
            edit.db,
            &ImportedRow {
                step: edit.step,
                source,
                target,
                weight: link.weight.max(1),
            },
        )?;
    }
    let mut done = format!(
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
        done += &format!("; {} under another id", counted(renumbered, "entity"));
    }
    Ok((ids, done))
}

fn check(entity: &ImportedEntity) -> Result<()> {
    if entity.prefixes.is_empty() {
        return Err(Error::Argument("the entity has no prefix that can be read".into()));
    }
    entity.tags.iter().try_for_each(check_tag)
}

/// An entity that shares a prefix with one already here is that one. The others are made.
fn find_slots(edit: &mut Edit<'_>, entities: &[ImportedEntity]) -> Vec<Slot> {
    let mut matched = HashSet::new();
    let mut slots = Vec::new();
    // Those that keep their ids go first, or the others might be given them.
    for entity in entities {
        let holders = entity
            .prefixes
            .iter()
            .filter_map(|prefix| edit.entities().boundaries().holder(prefix));
        let known = holders
            .filter(|slot| !matched.contains(slot))
            .min_by_key(|&slot| edit.entity(slot).is_automatic());
        matched.extend(known);
        // Other tools keep ids in floating-point numbers.
        let id = entity
            .id
            .filter(|&id| (0..1 << 53).contains(&id) && edit.entities().own_slot(id).is_none());
        slots.push(known.or_else(|| Some(edit.create(String::new(), Some(id?)))));
    }
    // So that no other entity takes an automatic one's prefix before its own entity has it.
    for slot in matched {
        edit.replace(
            slot,
            Record {
                pinned: true,
                ..edit.entity(slot).clone()
            },
        );
    }
    slots
        .into_iter()
        .map(|slot| slot.unwrap_or_else(|| edit.create(String::new(), None)))
        .collect()
}

/// What the user has decided here stays.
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
