//! Tags in users' tables.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use linkweave_corpus::{Change, Coding, Corpus, Lookup, Tag};

use super::columns::{self, split_free};
use super::hyphe::{self, FREE_TAGS, TAG_ENDING};
use super::watch::{at_row, watch};
use crate::job::quoted;
use crate::table::{Input, Role, as_text, find_column, guard_formula, guard_formulas};
use crate::{Error, Job, Result};

/// The category that a name from one of the corpus's tables or exports stands for, or `None` for free tags.
pub fn category(name: &str) -> Option<&str> {
    match name.trim() {
        FREE_TAGS => None,
        name => Some(name.strip_suffix("_tag").filter(|name| columns::OF_ENTITIES.contains(name)).unwrap_or(name)),
    }
}

/// Loads a table of codes: a column that tells the entity (its id, a URL in it, or its name), and one for each
/// category. An empty cell changes nothing. By default, columns that the corpus itself writes are passed over.
pub fn set_tags(
    corpus: &Corpus,
    input: Input,
    id_column: Option<&str>,
    columns: Option<&[String]>,
    job: &Job,
) -> Result<Change> {
    let usual: &[&[&str]] =
        &[&["id", "entity", "entityid"], &["url", "link", "prefix", "homepage", "website"], &["name"]];
    let role = Role::new("the entities' ids", id_column, usual).of_urls();
    let reader = input.open(&[role], job)?;
    let id = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let layout = &loaded.layout;
    let batch = loaded.table.to_batch()?;
    let chosen = match columns {
        Some(names) => {
            names.iter().map(|name| find_column(&layout.name, &layout.columns, name)).collect::<Result<_>>()?
        }
        None => code_columns(&layout.columns, &[id]),
    };
    if chosen.is_empty() {
        let beside = quoted(&layout.columns[id]);
        return Err(Error::Column(format!("{}: there is no column of codes beside {beside}", layout.name)));
    }
    let codes = Codes::new(chosen.iter().map(|&at| (layout.columns[at].as_str(), batch.column(at))))?;
    let is_by_name = layout.columns[id].trim().eq_ignore_ascii_case("name");
    let mut codings = Vec::new();
    let mut rows = Vec::new();
    for (row, cell) in as_text(&guard_formulas(batch.column(id), false)?)?.iter().map(str::trim).enumerate() {
        let entity = match cell.parse() {
            _ if is_by_name => Lookup::Name(cell.to_owned()),
            Ok(id) => Lookup::Id(id),
            Err(_) => Lookup::Url(cell.to_owned()),
        };
        let tags = codes.of_row(row);
        if !tags.is_empty() {
            codings.push(Coding { entity, tags });
            rows.push(row);
        }
    }
    let fault = |position: usize, cause| layout.fault(loaded.row_number(rows[position]), cause);
    watch(corpus, job, |corpus| corpus.set_tags(&codings).map_err(|error| at_row(error, fault)))
}

/// The columns that are not `used`, nor for the entity's id and name, nor in one of the corpus's own tables its own.
pub(super) fn code_columns(columns: &[String], used: &[usize]) -> Vec<usize> {
    let is_among = |names: &[&str], name: &str| names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()));
    let is_ours = columns.iter().any(|name| is_among(&["prefixes", "PREFIXES AS URL", "indegree"], name));
    let is_written = |name: &str| {
        is_among(&columns::OF_ENTITIES, name) || is_among(&hyphe::COLUMNS, name) || name.ends_with("(TECHNICAL INFO)")
    };
    let is_own = |name: &str| is_among(&["", "id", "name"], name) || (is_ours && name != "tags" && is_written(name));
    (0..columns.len()).filter(|at| !used.contains(at) && !is_own(&columns[*at])).collect()
}

/// A table's columns of tags.
pub(super) struct Codes(Vec<CodeColumn>);

struct CodeColumn {
    category: Option<String>,
    /// For each row.
    values: Vec<Vec<String>>,
}

impl Codes {
    pub fn new<'a>(columns: impl Iterator<Item = (&'a str, &'a ArrayRef)>) -> Result<Self> {
        let mut codes = Vec::new();
        for (name, column) in columns {
            let name = &*guard_formula(name.trim(), false);
            let end = name.len().saturating_sub(TAG_ENDING.len());
            let category = match name.get(end..) {
                Some(ending) if ending.eq_ignore_ascii_case(TAG_ENDING) => category(&name[..end]),
                _ if name.eq_ignore_ascii_case("tags") => None,
                _ => category(name),
            };
            codes.push(CodeColumn {
                category: category.map(String::from),
                values: values_in(column, category.is_none())?,
            });
        }
        Ok(Self(codes))
    }

    pub fn of_row(&self, row: usize) -> Vec<Tag> {
        let mut tags = Vec::new();
        for column in &self.0 {
            for value in column.values[row].iter().filter(|value| !value.trim().is_empty()) {
                tags.push(Tag { category: column.category.clone(), value: value.clone() });
            }
        }
        tags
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

/// A column's cells, with the items of a list side by side.
pub(super) fn joined(column: &ArrayRef) -> Result<Vec<String>> {
    Ok(lists_in(column)?.into_iter().map(|items| items.join(" ").trim().to_owned()).collect())
}

/// Each cell of a column as a list of texts, of one if it is no list.
fn lists_in(column: &ArrayRef) -> Result<Vec<Vec<String>>> {
    let list = |row| match column.as_list_opt::<i64>() {
        Some(lists) => Some(lists.value(row)),
        None => Some(column.as_list_opt::<i32>()?.value(row)),
    };
    let items = |row| match list(row) {
        _ if column.is_null(row) => Ok(Vec::new()),
        Some(items) => Ok(as_text(&items)?.iter().map(String::from).collect()),
        None => Ok(vec![as_text(&column.slice(row, 1))?.get(0).to_owned()]),
    };
    (0..column.len()).map(items).collect()
}
