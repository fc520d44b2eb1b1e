//! Free tags, and categories with one value for each entity.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use hashbrown::HashMap;
use linkweave_lru::public_suffix;

use super::boundaries::key;
use super::edit::Change;
use super::entity::{Entity, FREE, Id, Status};
use super::state::{Slot, State};
use super::{Corpus, entity_views, export};
use crate::job::{counted, quoted};
use crate::table::{Input, Role, as_text, find_column, guard_formula, guard_formulas};
use crate::{Error, Job, Result};

/// Hyphe's name for the category of free tags.
pub(super) const FREE_IN_HYPHE: &str = "FREETAGS";
pub(super) const HYPHE_ENDING: &str = " (TAGS)";

impl Corpus {
    /// Gives entities free tags, or one value in a category.
    pub fn tag(&self, ids: &[Id], values: &[String], category: Option<&str>, job: &Job) -> Result<Change> {
        let category = category.map_or(Ok(FREE), category_name)?;
        if values.iter().any(|value| value.trim().is_empty()) {
            return Err(Error::Argument("a tag cannot be empty; use untag to take one off".into()));
        }
        if category != FREE && values.len() != 1 {
            return Err(Error::Argument(format!(
                "an entity has one value in the category {category}, not {}",
                values.len()
            )));
        }
        self.edit("tag", job, |edit| {
            let changed =
                edit.decide_each(ids, |entity| values.iter().for_each(|value| entity.tag(category, value.trim())))?;
            Ok(format!("tagged {} with {}", edit.state.named(&changed), described(values, category)))
        })
    }

    /// Takes these free tags or values of a category off entities; with no value, all of them.
    pub fn untag(&self, ids: &[Id], values: &[String], category: Option<&str>, job: &Job) -> Result<Change> {
        let category = category.map_or(Ok(FREE), category_name)?;
        let is_meant = |(known, value): &(String, String)| {
            known == category && (values.is_empty() || values.iter().any(|meant| meant.trim() == value))
        };
        self.edit("untag", job, |edit| {
            let changed = edit.decide_each(ids, |entity| entity.tags.retain(|tag| !is_meant(tag)))?;
            Ok(format!("took {} off {}", described(values, category), edit.state.named(&changed)))
        })
    }

    /// Fills the category `into` from another. `default` goes to values that `mapping` lacks, and to IN entities
    /// that have no value. With no default, those are left as they are.
    pub fn recode(
        &self,
        category: &str,
        into: &str,
        mapping: &[(String, String)],
        default: Option<&str>,
        job: &Job,
    ) -> Result<Change> {
        let (category, into) = (category_name(category)?, category_name(into)?);
        let codes: HashMap<_, _> = mapping.iter().map(|(old, new)| (old.trim(), new.trim())).collect();
        let loose = |value: &str| value.trim().trim_start_matches('.').to_lowercase();
        let loose_codes: HashMap<_, _> = mapping.iter().map(|(old, new)| (loose(old), new.trim())).collect();
        let code_of = |value: &str| codes.get(value).or_else(|| loose_codes.get(&loose(value))).copied();
        self.edit("recode", job, |edit| {
            edit.state.check_category(category)?;
            let values: std::collections::BTreeSet<_> =
                edit.state.living().filter_map(|(_, entity)| entity.value(category)).collect();
            if !mapping.is_empty() && values.iter().all(|value| code_of(value).is_none()) {
                let values = values.into_iter().take(20).map(quoted).collect::<Vec<_>>().join(", ");
                job.warn(format!("the mapping has none of the values of {category}, which are {values}"));
            }
            let code = |entity: &Entity| match entity.value(category) {
                Some(value) => code_of(value).or(default),
                None => default.filter(|_| entity.status == Status::In),
            };
            let coded: Vec<_> =
                edit.state.living().filter_map(|(slot, entity)| Some((slot, code(entity)?.trim()))).collect();
            let coded = coded.into_iter().filter(|(_, value)| !value.is_empty());
            let changed = coded.filter(|&(slot, value)| edit.decide(slot, |entity| entity.tag(into, value))).count();
            let pairs: Vec<_> = mapping
                .iter()
                .map(|(old, new)| (old.as_str(), new.as_str()))
                .chain(default.map(|new| ("others", new)))
                .collect();
            let pairs: Vec<_> = pairs.into_iter().map(|(old, new)| format!("{old} → {new}")).collect();
            Ok(format!(
                "recoded {category} into {into} for {}: {}",
                counted(changed as u64, "entity"),
                pairs.join(", ")
            ))
        })
    }

    /// Tags entities, by default the IN ones, with the suffix of their home page's host: `edu`, `gov`, `gov.au`.
    /// A value already in the category stays.
    pub fn tag_by_tld(&self, ids: Option<&[Id]>, category: &str, job: &Job) -> Result<Change> {
        let category = category_name(category)?;
        self.edit("tag_by_tld", job, |edit| {
            let changed = edit.decide_each(&edit.state.ids_or_in(ids), |entity| {
                let home = entity.home().unwrap_or_default();
                key(&home)
                    .filter(|key| !key.is_address() && entity.value(category).is_none())
                    .iter()
                    .for_each(|key| entity.tag(category, public_suffix(key.host())));
            })?;
            Ok(format!("tagged {} by top-level domain, in {category}", counted(changed.len() as u64, "entity")))
        })
    }

    /// Loads a table of codes: a column that tells the entity (its id, a URL in it, or its name), and one for each
    /// category. An empty cell changes nothing. By default, columns that the corpus itself writes are passed over.
    pub fn set_tags(
        &self,
        input: Input,
        id_column: Option<&str>,
        columns: Option<&[String]>,
        job: &Job,
    ) -> Result<Change> {
        let usual: &[&[&str]] =
            &[&["id", "entity", "entityid"], &["url", "link", "prefix", "homepage", "website"], &["name"]];
        let role = Role::new("the entities' ids", id_column, usual).of_urls();
        let reader = input.open(&[role], job)?;
        let (id, loaded) = (reader.layout.find(role)?, reader.load(job)?);
        let (layout, rows) = (&loaded.layout, loaded.table.to_batch()?);
        let chosen = match columns {
            Some(names) => {
                names.iter().map(|name| find_column(&layout.name, &layout.columns, name)).collect::<Result<_>>()?
            }
            None => code_columns(&layout.columns, &[id]),
        };
        if chosen.is_empty() {
            return Err(Error::Column(format!(
                "{}: there is no column of codes beside {}",
                layout.name,
                quoted(&layout.columns[id])
            )));
        }
        let codes = Codes::new(chosen.iter().map(|&at| (layout.columns[at].as_str(), rows.column(at))))?;
        let (cells, by_name) = (
            as_text(&guard_formulas(rows.column(id), false)?)?,
            layout.columns[id].trim().eq_ignore_ascii_case("name"),
        );
        self.edit("set_tags", job, |edit| {
            let mut names = HashMap::<String, Vec<Slot>>::new();
            edit.state
                .living()
                .filter(|_| by_name)
                .for_each(|(slot, entity)| names.entry_ref(&entity.name).or_default().push(slot));
            let (mut given, mut changed) = (HashMap::new(), hashbrown::HashSet::new());
            for (row, cell) in cells.iter().map(str::trim).enumerate() {
                let (tags, fault) = (codes.of_row(row), |cause: String| layout.fault(loaded.row_number(row), cause));
                if tags.is_empty() {
                    continue;
                }
                let slot = match (names.get(cell).map(Vec::as_slice), cell.parse()) {
                    (Some(&[only]), _) => Ok(only),
                    (Some(_), _) => Err(format!("several entities are called {}; use their ids", quoted(cell))),
                    (None, Ok(id)) if !by_name => edit.state.slot(id).map_err(|error| error.to_string()),
                    _ => (edit.state.boundaries.owner_of(cell).filter(|_| !by_name))
                        .ok_or_else(|| format!("the corpus has no entity for {}", quoted(cell))),
                };
                let slot = slot.map_err(fault)?;
                for &(category, value) in tags.iter().filter(|(category, _)| *category != FREE) {
                    if let Some(other) = given.insert((slot, category), value).filter(|&other| other != value) {
                        let entity = edit.state.entity(slot);
                        return Err(fault(format!(
                            "{entity} gets both {} and {} in {category}",
                            quoted(other),
                            quoted(value)
                        )));
                    }
                }
                let tag_all =
                    |entity: &mut Entity| tags.iter().for_each(|(category, value)| entity.tag(category, value));
                changed.extend(edit.decide(slot, tag_all).then_some(slot));
            }
            let names: Vec<_> = chosen.iter().map(|&at| layout.columns[at].as_str()).collect();
            Ok(format!("tagged {} from a table of {}", counted(changed.len() as u64, "entity"), names.join(", ")))
        })
    }
}

impl State {
    pub fn ids_or_in(&self, ids: Option<&[Id]>) -> Vec<Id> {
        let those_in =
            || self.living().filter(|(_, entity)| entity.status == Status::In).map(|(_, entity)| entity.id).collect();
        ids.map_or_else(those_in, <[Id]>::to_vec)
    }

    pub fn check_category(&self, category: &str) -> Result<()> {
        let known = self.categories();
        let listed = || {
            Some(known.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
        };
        let missing = || {
            format!(
                "there is no category {}; the categories are: {}",
                quoted(category),
                listed().unwrap_or("none".into())
            )
        };
        known.contains(category).then_some(()).ok_or_else(|| Error::Argument(missing()))
    }
}

/// The columns that are not `used`, nor for the entity's id and name, nor in one of the corpus's own tables its own.
pub(super) fn code_columns(columns: &[String], used: &[usize]) -> Vec<usize> {
    let is_among = |names: &[&str], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()));
    let is_ours = columns.iter().any(|name| is_among(&["prefixes", "PREFIXES AS URL", "indegree"], name));
    let is_own = |name: &String| {
        let is_written = || {
            is_among(&entity_views::COLUMNS, name)
                || is_among(&export::COLUMNS, name)
                || name.ends_with("(TECHNICAL INFO)")
        };
        is_among(&["", "id", "name"], name) || (is_ours && name != "tags" && is_written())
    };
    (0..columns.len()).filter(|at| !used.contains(at) && !is_own(&columns[*at])).collect()
}

/// A table's columns of tags.
#[derive(Default)]
pub(super) struct Codes(Vec<(String, Vec<Vec<String>>)>);

impl Codes {
    pub fn new<'a>(columns: impl Iterator<Item = (&'a str, &'a ArrayRef)>) -> Result<Self> {
        let read = |(name, column): (&str, &ArrayRef)| {
            let name = &*guard_formula(name.trim(), false);
            let end = name.len().saturating_sub(HYPHE_ENDING.len());
            let has_ending = name.get(end..).is_some_and(|ending| ending.eq_ignore_ascii_case(HYPHE_ENDING));
            let category = match if has_ending { &name[..end] } else { name } {
                FREE_IN_HYPHE => FREE,
                _ if name.eq_ignore_ascii_case("tags") => FREE,
                category => category_name(category)?,
            };
            Ok((category.to_owned(), values_in(column, category == FREE)?))
        };
        columns.map(read).collect::<Result<_>>().map(Self)
    }

    pub fn of_row(&self, row: usize) -> Vec<(&str, &str)> {
        let tags = self
            .0
            .iter()
            .flat_map(|(category, cells)| cells[row].iter().map(move |value| (category.as_str(), value.trim())));
        tags.filter(|(_, value)| !value.is_empty()).collect()
    }
}

fn values_in(column: &ArrayRef, are_free: bool) -> Result<Vec<Vec<String>>> {
    let values = |items: Vec<String>| match are_free {
        true if column.data_type().is_nested() => items,
        true => items.iter().flat_map(|cell| split_free(cell)).collect(),
        false => vec![items.join("|")],
    };
    Ok(lists_in(&guard_formulas(column, false)?)?.into_iter().map(values).collect())
}

/// Each cell of a column as a list of texts, of one if it is no list.
pub(super) fn lists_in(column: &ArrayRef) -> Result<Vec<Vec<String>>> {
    let list = |row| {
        column
            .as_list_opt::<i64>()
            .map(|lists| lists.value(row))
            .or_else(|| Some(column.as_list_opt::<i32>()?.value(row)))
    };
    let items = |row| match list(row) {
        _ if column.is_null(row) => Ok(Vec::new()),
        Some(items) => Ok(as_text(&items)?.iter().map(String::from).collect()),
        None => Ok(vec![as_text(&column.slice(row, 1))?.get(0).to_owned()]),
    };
    (0..column.len()).map(items).collect()
}

/// Free tags in one cell, with a bar between two and a backslash before a bar of their own.
pub(super) fn join_free(entity: &Entity) -> String {
    entity.values(FREE).map(|value| value.replace('\\', "\\\\").replace('|', "\\|")).collect::<Vec<_>>().join("|")
}

fn split_free(cell: &str) -> Vec<String> {
    let (mut values, mut value, mut letters) = (Vec::new(), String::new(), cell.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            '|' => values.push(std::mem::take(&mut value)),
            '\\' => value.push(letters.next_if(|next| matches!(next, '|' | '\\')).unwrap_or(letter)),
            _ => value.push(letter),
        }
    }
    values.push(value);
    values
}

fn category_name(name: &str) -> Result<&str> {
    match name.trim() {
        "" => Err(Error::Argument("a category needs a name".into())),
        FREE_IN_HYPHE => Ok(FREE),
        // As the table of entities heads it.
        name => Ok(name.strip_suffix("_tag").filter(|name| entity_views::COLUMNS.contains(name)).unwrap_or(name)),
    }
}

fn described(values: &[String], category: &str) -> String {
    let values = values.iter().map(|value| quoted(value.trim())).collect::<Vec<_>>().join(", ");
    match (values.is_empty(), category) {
        (true, FREE) => "all free tags".to_owned(),
        (true, _) => category.to_owned(),
        (false, FREE) => values,
        (false, _) => format!("{category} = {values}"),
    }
}
