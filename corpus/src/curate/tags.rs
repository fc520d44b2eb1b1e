//! Free tags, and categories with one value for each entity. Each edit says what it did.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::public_suffix;
use linkweave_lru::words::{counted, quoted};

use super::edit::Edit;
use crate::error::{Error, Result};
use crate::ids::{EntityId, Slot};
use crate::prefixes::key;
use crate::record::{FREE, Status, Tag};
use crate::view::categories::{TableCategories, category_named};
use crate::view::entities::Entities;
use crate::warning::{Cases, Warning};

/// How an entity is told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lookup {
    /// By its id.
    Id(EntityId),
    /// By a URL in it.
    Url(String),
    /// By its name, which no other may have.
    Name(String),
}

/// Tags for one entity, as in a row of a table of codes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Coding {
    /// The entity.
    pub entity: Lookup,
    /// Each replaces any other value in its category.
    pub tags: Vec<Tag>,
}

pub fn tag(edit: &mut Edit<'_>, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<String> {
    let category = &category_or_free(edit, category)?;
    for value in values {
        check_value(value)?;
    }
    if category != FREE && values.len() != 1 {
        let count = values.len();
        return Err(Error::Argument(format!(
            "an entity has one value in the category {category}, not {count}"
        )));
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
        record.tags.retain(|tag| !is_meant(tag))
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
    let loose = |value: &str| value.trim().trim_start_matches('.').to_lowercase();
    let codes: HashMap<_, _> = mapping.iter().map(|&(old, new)| (old.trim(), new)).collect();
    let loose_codes: HashMap<_, _> = mapping.iter().map(|&(old, new)| (loose(old), new)).collect();
    let code_of = |value: &str| codes.get(value).or_else(|| loose_codes.get(&loose(value))).copied();

    let values: BTreeSet<_> = edit
        .entities()
        .living()
        .filter_map(|(_, record)| record.value(category))
        .collect();
    if !mapping.is_empty() && values.iter().all(|value| code_of(value).is_none()) {
        let mut unmapped = Cases::default();
        for value in values {
            unmapped.add(|| quoted(value));
        }
        edit.monitor.report(unmapped, Warning::NoValueMapped);
    }
    let mut changed = 0;
    for slot in edit.entities().with_statuses(&Status::ALL) {
        let code = match edit.entity(slot).value(category) {
            Some(value) => code_of(value).or(default),
            None => default.filter(|_| edit.entity(slot).status == Status::In),
        };
        if let Some(code) = code.map(str::trim).filter(|code| !code.is_empty()) {
            changed += usize::from(edit.decide(slot, |record| record.tag(into, code)));
        }
    }
    let pairs = mapping.iter().copied().chain(default.map(|new| ("others", new)));
    let pairs: Vec<_> = pairs.map(|(old, new)| format!("{old} → {new}")).collect();
    Ok(format!(
        "recoded {category} into {into} for {}: {}",
        counted(changed, "entity"),
        pairs.join(", ")
    ))
}

pub fn tag_by_tld(edit: &mut Edit<'_>, ids: Option<&[EntityId]>, category: &str) -> Result<String> {
    let category = &category_or_free(edit, Some(category))?;
    let changed = edit.decide_each(edit.entities().slots_or_in(ids)?, |record| {
        let home = record.home().unwrap_or_default();
        if let Some(key) = key(&home).filter(|key| !key.is_address() && record.value(category).is_none()) {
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
    let meant = TableCategories::new(edit.entities(), codings.iter().flat_map(|coding| &coding.tags));
    let mut given = HashMap::new();
    let mut changed = HashSet::new();
    let mut categories = Vec::new();
    for (position, (coding, slot)) in codings.iter().zip(slots).enumerate() {
        for tag in &coding.tags {
            check_tag(tag).map_err(|error| error.at_item(position))?;
            let name = if tag.category.is_some() { meant.of(tag) } else { "tags" };
            if !categories.contains(&name) {
                categories.push(name);
            }
            let value = tag.value.trim();
            if tag.category.is_some()
                && let Some(other) = given.insert((slot, name), value).filter(|&other| other != value)
            {
                let cause = format!(
                    "{} gets both {} and {} in {name}",
                    edit.entity(slot),
                    quoted(other),
                    quoted(value)
                );
                return Err(Error::Argument(cause).at_item(position));
            }
        }
        let has_changed = edit.decide(slot, |record| {
            for tag in &coding.tags {
                record.tag(meant.of(tag), tag.value.trim());
            }
        });
        if has_changed {
            changed.insert(slot);
        }
    }
    let names = if categories.is_empty() {
        "no code".to_owned()
    } else {
        categories.join(", ")
    };
    Ok(format!(
        "tagged {} from a table of {names}",
        counted(changed.len(), "entity")
    ))
}

fn find_all(entities: &Entities, codings: &[Coding]) -> Result<Vec<Slot>> {
    let mut names = HashMap::<&str, Vec<Slot>>::new();
    if codings.iter().any(|coding| matches!(coding.entity, Lookup::Name(_))) {
        for (slot, record) in entities.living() {
            names.entry(&record.name).or_default().push(slot);
        }
    }
    let unknown = |text: &str| Error::Argument(format!("the corpus has no entity for {}", quoted(text)));
    let find = |lookup: &Lookup| match lookup {
        Lookup::Id(id) => entities.slot(*id),
        Lookup::Url(url) => entities.boundaries().owner_of(url).ok_or_else(|| unknown(url)),
        Lookup::Name(name) => match names.get(name.as_str()).map(Vec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(_) => Err(Error::Argument(format!(
                "several entities are called {}; use their ids",
                quoted(name)
            ))),
            None => Err(unknown(name)),
        },
    };
    codings
        .iter()
        .enumerate()
        .map(|(position, coding)| find(&coding.entity).map_err(|error| error.at_item(position)))
        .collect()
}

pub fn check_tag(tag: &Tag) -> Result<()> {
    tag.category.as_deref().map(category_name).transpose()?;
    check_value(&tag.value)
}

fn check_value(value: &str) -> Result<()> {
    match value.trim() {
        "" => Err(Error::Argument(
            "a tag cannot be empty; use untag to take one off".into(),
        )),
        _ => Ok(()),
    }
}

fn category_or_free(edit: &Edit<'_>, name: Option<&str>) -> Result<String> {
    match name {
        Some(name) => Ok(category_named(edit.entities(), category_name(name)?)),
        None => Ok(FREE.to_owned()),
    }
}

fn category_name(name: &str) -> Result<&str> {
    match name.trim() {
        "" => Err(Error::Argument("a category needs a name".into())),
        name => Ok(name),
    }
}

fn described(values: &[&str], category: &str) -> String {
    let values = values
        .iter()
        .map(|value| quoted(value.trim()))
        .collect::<Vec<_>>()
        .join(", ");
    match (values.is_empty(), category) {
        (true, FREE) => "all free tags".to_owned(),
        (true, _) => category.to_owned(),
        (false, FREE) => values,
        (false, _) => format!("{category} = {values}"),
    }
}
