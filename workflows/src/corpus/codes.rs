//! Tags in users' tables.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use linkweave_corpus::{Change, Coding, Corpus, Lookup, Tag};

use super::columns::{self, split_free};
use super::directory::{Directory, Mention};
use super::hyphe::{self, FREE_TAGS, TAG_ENDING};
use super::watch::{at_row, watch};
use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::table::{Input, Role, as_text, find_column, guard_formula, guard_formulas};
use crate::{Error, Job, Result};

/// The category that a name from one of the corpus's tables or exports stands for, or `None` for free tags.
pub fn category(name: &str) -> Option<&str> {
    match name.trim() {
        FREE_TAGS => None,
        name => Some(
            name.strip_suffix("_tag")
                .filter(|name| columns::OF_ENTITIES.contains(name))
                .unwrap_or(name),
        ),
    }
}

/// The usual names of a column of URLs.
const URL_COLUMNS: &[&str] = &["url", "link", "prefix", "homepage", "website"];

/// How to read a table of codes.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct CodeOptions {
    id_column: Option<String>,
    columns: Option<Vec<String>>,
    skips_unknown: bool,
}

impl CodeOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The column that tells the entities, if it is not to be found by itself.
    pub fn id_column(self, name: &str) -> Self {
        Self {
            id_column: Some(name.to_owned()),
            ..self
        }
    }

    /// The columns of codes. By default they are all but those that the corpus itself writes.
    pub fn columns(self, names: Vec<String>) -> Self {
        Self {
            columns: Some(names),
            ..self
        }
    }

    /// Whether a row for an entity that the corpus lacks is left out, with a warning. By default it is an error.
    pub fn skip_unknown(self, skips_unknown: bool) -> Self {
        Self { skips_unknown, ..self }
    }
}

/// Loads a table of codes: a column that tells the entity (its id, a URL in it, or its name), and one for each
/// category. An empty cell changes nothing.
///
/// If the ids disagree with the rows' URLs or names, it is an error, or a warning if their column was named.
pub fn set_tags(corpus: &Corpus, input: Input, options: &CodeOptions, job: &Job) -> Result<Change> {
    let usual: &[&[&str]] = &[&["id", "entity", "entityid"], URL_COLUMNS, &["name"]];
    let role = Role::new("the entities' ids", options.id_column.as_deref(), usual).of_urls();
    let reader = input.open(&[role], job)?;
    let id = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let layout = &loaded.layout;
    let batch = loaded.table.to_batch()?;
    let chosen = match &options.columns {
        Some(names) => names
            .iter()
            .map(|name| find_column(&layout.name, &layout.columns, name))
            .collect::<Result<_>>()?,
        None => code_columns(&layout.columns, &[id]),
    };
    if chosen.is_empty() {
        let beside = quoted(&layout.columns[id]);
        return Err(Error::Column(format!(
            "{}: there is no column of codes beside {beside}",
            layout.name
        )));
    }
    let codes = Codes::new(chosen.iter().map(|&at| (layout.columns[at].as_str(), batch.column(at))))?;
    let cells = |position: usize| as_text(&guard_formulas(batch.column(position), false)?);
    let beside = |names: &[&str]| {
        let position = layout.columns.iter().position(|name| is_among(names, name));
        position.map(cells).transpose()
    };
    let keys = cells(id)?;
    let urls = beside(&[URL_COLUMNS, &["site"]].concat())?;
    let names = beside(&["name"])?;
    let mut mentions = Vec::new();
    for (row, key) in keys.iter().enumerate() {
        let [url, name] = [&urls, &names].map(|cells| cells.as_ref().map_or("", |cells| cells.get(row).trim()));
        mentions.push(Mention {
            key: key.trim(),
            url,
            name,
        });
    }

    let directory = Directory::new(corpus, &mentions)?;
    let is_by_name = is_among(&["name"], &layout.columns[id]);
    if let Some((row, cause)) = directory.first_doubt(&mentions).filter(|_| !is_by_name) {
        let row = loaded.row_number(row);
        if options.id_column.is_none() {
            return Err(layout.fault(row, format!("{cause}; say which column tells the entities")));
        }
        job.warn(
            WarningKind::Skipped,
            layout
                .fault(row, format!("{cause}; the ids were followed, as you asked"))
                .to_string(),
        );
    }
    let mut codings = Vec::new();
    let mut rows = Vec::new();
    let mut unknown = Cases::default();
    for (row, &mention) in mentions.iter().enumerate() {
        let tags = codes.of_row(row);
        if tags.is_empty() {
            continue;
        }
        let entity = if is_by_name {
            Lookup::Name(mention.key.to_owned())
        } else {
            directory.lookup(mention.key)
        };
        if options.skips_unknown && directory.find(&entity).is_none() {
            unknown.add(|| quoted(mention.key));
        } else {
            codings.push(Coding { entity, tags });
            rows.push(row);
        }
    }
    unknown.report(
        job,
        WarningKind::Skipped,
        &layout.name,
        "row",
        "left out for being about no entity of the corpus",
    );
    let fault = |position: usize, cause| layout.fault(loaded.row_number(rows[position]), cause);
    watch(corpus, job, |corpus| {
        corpus.set_tags(&codings).map_err(|error| at_row(error, fault))
    })
}

fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
}

/// The columns that are not `used`, nor for the entity's id and name, nor in one of the corpus's own tables its own.
pub(super) fn code_columns(columns: &[String], used: &[usize]) -> Vec<usize> {
    let is_ours = columns
        .iter()
        .any(|name| is_among(&["prefixes", "PREFIXES AS URL", "indegree"], name));
    let is_written = |name: &str| {
        is_among(&columns::OF_ENTITIES, name) || is_among(&hyphe::COLUMNS, name) || name.ends_with("(TECHNICAL INFO)")
    };
    let is_own = |name: &str| is_among(&["", "id", "name"], name) || (is_ours && name != "tags" && is_written(name));
    (0..columns.len())
        .filter(|at| !used.contains(at) && !is_own(&columns[*at]))
        .collect()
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
                tags.push(Tag {
                    category: column.category.clone(),
                    value: value.clone(),
                });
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
    Ok(lists_in(&guard_formulas(column, false)?)?
        .into_iter()
        .map(values)
        .collect())
}

/// A column's cells, with the items of a list side by side.
pub(super) fn joined(column: &ArrayRef) -> Result<Vec<String>> {
    Ok(lists_in(column)?
        .into_iter()
        .map(|items| items.join(" ").trim().to_owned())
        .collect())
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
