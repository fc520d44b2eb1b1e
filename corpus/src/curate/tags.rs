//! Edits of free tags, and of categories, which have one value for each entity. Each edit returns its summary.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::public_suffix;
use linkweave_lru::words::{counted, quoted};

use super::edit::Edit;
use crate::error::{ArgumentFault, Error, Result};
use crate::ids::{EntityId, Slot};
use crate::prefixes::key;
use crate::record::{FREE, Status, Tag};
use crate::view::categories::{TableCategories, category_named};
use crate::view::entities::Entities;
use crate::warning::{Cases, Warning};

/// A way to name one entity.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[expect(
    clippy::exhaustive_enums,
    reason = "only its id, its prefixes and its name can identify an entity"
)]
pub enum Lookup {
    /// By its id.
    Id(EntityId),
    /// By a URL that lies in the entity.
    Url(String),
    /// By its name, which no other entity may have.
    Name(String),
}

/// Tags for one entity, as in a row of a table of codes.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coding {
    /// The entity.
    pub entity: Lookup,
    /// The tags. Each replaces any other value in its category.
    pub tags: Vec<Tag>,
}

impl Coding {
    /// These tags, for this entity.
    pub fn new(entity: Lookup, tags: impl IntoIterator<Item = Tag>) -> Self {
        Self {
            entity,
            tags: tags.into_iter().collect(),
        }
    }
}

pub fn tag(edit: &mut Edit<'_>, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<String> {
    let category = &category_or_free(edit, category)?;
    for value in values {
        check_value(value)?;
    }
    if category != FREE && values.len() != 1 {
        let fault = ArgumentFault::NotOneValue {
            category: category.clone(),
            count: values.len(),
        };
        return Err(fault.into());
    }
    let changed = edit.decide_each(edit.entities().slots_of(ids)?, |record| {
        for value in values {
            record.tag(category, value.trim());
        }
    });
    Ok(format!(
        "tagged {} with {}",
        edit.entities().named(&changed),
        described(values, category)
    ))
}

pub fn untag(edit: &mut Edit<'_>, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<String> {
    let category = &category_or_free(edit, category)?;
    let is_meant = |(known, value): &(String, String)| {
        known == category && (values.is_empty() || values.iter().any(|meant| meant.trim() == value))
    };
    let changed = edit.decide_each(edit.entities().slots_of(ids)?, |record| {
        record.tags.retain(|tag| !is_meant(tag));
    });
    Ok(format!(
        "took {} off {}",
        described(values, category),
        edit.entities().named(&changed)
    ))
}

pub fn recode(
    edit: &mut Edit<'_>,
    category: &str,
    into: &str,
    mapping: &[(&str, &str)],
    default: Option<&str>,
) -> Result<String> {
    let category = &category_or_free(edit, Some(category))?;
    let into = &category_or_free(edit, Some(into))?;
    edit.entities().check_category(category)?;

    let codes = Codes::new(mapping);
    let values: BTreeSet<_> = edit
        .entities()
        .existing()
        .filter_map(|(_, record)| record.value(category))
        .collect();
    if !mapping.is_empty() && values.iter().all(|value| codes.get(value).is_none()) {
        let unmapped = Cases::of(values.into_iter().map(quoted));
        edit.monitor.report(unmapped, Warning::NoValueMapped);
    }
    let mut changed = 0;
    for slot in edit.entities().with_statuses(&Status::ALL) {
        let record = edit.entity(slot);
        let code = match record.value(category) {
            Some(value) => codes.get(value).or(default),
            None if record.status == Status::In => default,
            None => None,
        };
        let code = code.unwrap_or_default().trim();
        if !code.is_empty() && edit.decide(slot, |record| record.tag(into, code)) {
            changed += 1;
        }
    }

    let mut pairs: Vec<_> = mapping.iter().map(|(old, new)| format!("{old} → {new}")).collect();
    if let Some(new) = default {
        pairs.push(format!("others → {new}"));
    }
    Ok(format!(
        "recoded {category} into {into} for {}: {}",
        counted(changed, "entity"),
        pairs.join(", ")
    ))
}

/// The new value for each old one. An exact match comes first. Otherwise letter case and a leading dot are ignored.
struct Codes<'m> {
    exact: HashMap<&'m str, &'m str>,
    loose: HashMap<String, &'m str>,
}

impl<'m> Codes<'m> {
    fn new(mapping: &[(&'m str, &'m str)]) -> Self {
        Self {
            exact: mapping.iter().map(|&(old, new)| (old.trim(), new)).collect(),
            loose: mapping.iter().map(|&(old, new)| (Self::loosen(old), new)).collect(),
        }
    }

    fn get(&self, old: &str) -> Option<&'m str> {
        self.exact
            .get(old)
            .or_else(|| self.loose.get(&Self::loosen(old)))
            .copied()
    }

    fn loosen(value: &str) -> String {
        value.trim().trim_start_matches('.').to_lowercase()
    }
}

pub fn tag_by_tld(edit: &mut Edit<'_>, ids: Option<&[EntityId]>, category: &str) -> Result<String> {
    let category = &category_or_free(edit, Some(category))?;
    let changed = edit.decide_each(edit.entities().chosen_or_in(ids)?, |record| {
        let home = record.home().unwrap_or_default();
        if let Some(key) = key(&home)
            && !key.is_address()
            && record.value(category).is_none()
        {
            record.tag(category, public_suffix(key.host()));
        }
    });
    Ok(format!(
        "tagged {} by top-level domain, in {category}",
        counted(changed.len(), "entity")
    ))
}

pub fn set_tags(edit: &mut Edit<'_>, codings: &[Coding]) -> Result<String> {
    let slots = find_all(edit.entities(), codings)?;
    let all_tags = || codings.iter().flat_map(|coding| &coding.tags);
    let categories = TableCategories::new(edit.entities(), all_tags());
    check_codings(edit.entities(), codings, &slots, &categories)?;

    let mut changed = HashSet::new();
    for (coding, slot) in codings.iter().zip(slots) {
        let has_changed = edit.decide(slot, |record| {
            for tag in &coding.tags {
                record.tag(categories.of(tag), tag.value.trim());
            }
        });
        if has_changed {
            changed.insert(slot);
        }
    }

    let mut columns = Vec::new();
    for tag in all_tags() {
        let column = if tag.category.is_some() {
            categories.of(tag)
        } else {
            "tags"
        };
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    let columns = if columns.is_empty() {
        "no code".to_owned()
    } else {
        columns.join(", ")
    };
    Ok(format!(
        "tagged {} from a table of {columns}",
        counted(changed.len(), "entity")
    ))
}

/// Fails if a tag is empty, or if an entity would get two values in one category.
fn check_codings(
    entities: &Entities,
    codings: &[Coding],
    slots: &[Slot],
    categories: &TableCategories<'_>,
) -> Result<()> {
    let mut given = HashMap::new();
    for (position, (coding, &slot)) in codings.iter().zip(slots).enumerate() {
        for tag in &coding.tags {
            check_tag(tag).map_err(|error| error.at_item(position))?;
            if tag.category.is_none() {
                continue;
            }

            let category = categories.of(tag);
            let value = tag.value.trim();
            let first = *given.entry((slot, category)).or_insert(value);
            if first != value {
                let fault = ArgumentFault::ConflictingValues {
                    entity: entities.get(slot).label(),
                    category: category.to_owned(),
                    first: first.to_owned(),
                    second: value.to_owned(),
                };
                return Err(Error::from(fault).at_item(position));
            }
        }
    }
    Ok(())
}

/// The entity of each coding.
fn find_all(entities: &Entities, codings: &[Coding]) -> Result<Vec<Slot>> {
    let mut by_name = HashMap::<&str, Vec<Slot>>::new();
    if codings.iter().any(|coding| matches!(coding.entity, Lookup::Name(_))) {
        for (slot, record) in entities.existing() {
            by_name.entry(&record.name).or_default().push(slot);
        }
    }

    let mut slots = Vec::with_capacity(codings.len());
    for (position, coding) in codings.iter().enumerate() {
        let slot = find(entities, &by_name, &coding.entity).map_err(|error| error.at_item(position))?;
        slots.push(slot);
    }
    Ok(slots)
}

fn find(entities: &Entities, by_name: &HashMap<&str, Vec<Slot>>, lookup: &Lookup) -> Result<Slot> {
    match lookup {
        Lookup::Id(id) => entities.slot(*id),
        Lookup::Url(url) => {
            let owner = entities.boundaries().owner_of(url);
            owner.ok_or_else(|| ArgumentFault::NoEntityFor(url.clone()).into())
        }
        Lookup::Name(name) => match by_name.get(name.as_str()).map(Vec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(several) => {
                let ids = several.iter().map(|&slot| entities.get(slot).id).collect();
                Err(ArgumentFault::AmbiguousName {
                    name: name.clone(),
                    ids,
                }
                .into())
            }
            None => Err(ArgumentFault::NoEntityFor(name.clone()).into()),
        },
    }
}

/// Fails if a tag's value or its category's name is blank.
pub fn check_tag(tag: &Tag) -> Result<()> {
    if let Some(category) = &tag.category {
        check_category_name(category)?;
    }
    check_value(&tag.value)
}

fn check_value(value: &str) -> Result<()> {
    if value.trim().is_empty() {
        return Err(ArgumentFault::EmptyTag.into());
    }
    Ok(())
}

/// The corpus's spelling of a category, or [`FREE`] if there is no name.
fn category_or_free(edit: &Edit<'_>, name: Option<&str>) -> Result<String> {
    let Some(name) = name else { return Ok(FREE.to_owned()) };
    check_category_name(name)?;
    Ok(category_named(edit.entities(), name))
}

fn check_category_name(name: &str) -> Result<()> {
    if name.trim().is_empty() {
        return Err(ArgumentFault::EmptyCategory.into());
    }
    Ok(())
}

/// Names tags for a summary. No values stands for all those of the category.
fn described(values: &[&str], category: &str) -> String {
    if values.is_empty() {
        let all = if category == FREE { "all free tags" } else { category };
        return all.to_owned();
    }
    let values: Vec<_> = values.iter().map(|value| quoted(value.trim())).collect();
    let values = values.join(", ");
    if category == FREE {
        values
    } else {
        format!("{category} = {values}")
    }
}
