//! The columns of tags in a user's table.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use linkweave_corpus::Tag;

use super::columns::{OF_ENTITIES, split_free};
use super::hyphe::{self, FREE_TAGS, TAG_ENDING};
use crate::Result;
use crate::table::{Layout, as_text, find_column, guard_formula, guard_formulas};

/// The category that a name from one of the corpus's tables or exports stands for, or `None` for free tags.
pub fn category(name: &str) -> Option<&str> {
    let name = name.trim();
    if name == FREE_TAGS {
        return None;
    }
    // A category such as `status` has the column `status_tag`.
    match name.strip_suffix("_tag") {
        Some(original) if OF_ENTITIES.contains(&original) => Some(original),
        _ => Some(name),
    }
}

/// The category that a column holds, or `None` for free tags.
fn category_of_column(name: &str) -> Option<&str> {
    let end = name.len().saturating_sub(TAG_ENDING.len());
    if let Some((start, ending)) = name.split_at_checked(end)
        && ending.eq_ignore_ascii_case(TAG_ENDING)
    {
        category(start)
    } else if name.eq_ignore_ascii_case("tags") {
        None
    } else {
        category(name)
    }
}

pub(super) fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name.trim()))
}

/// The columns that hold tags, when the user names none.
///
/// They are all but the `used` ones, `id` and `name`. In a table that a corpus or Hyphe wrote, the columns that it
/// always writes are left out too.
pub(super) fn default_tag_columns(names: &[String], used: &[usize]) -> Vec<usize> {
    let is_export = names
        .iter()
        .any(|name| is_among(&["prefixes", "PREFIXES AS URL", "indegree"], name));
    let is_exported = |name: &str| {
        is_among(&OF_ENTITIES, name) || is_among(&hyphe::COLUMNS, name) || name.ends_with("(TECHNICAL INFO)")
    };

    let mut columns = Vec::new();
    for (column, name) in names.iter().enumerate() {
        let is_built_in = is_among(&["", "id", "name"], name) || (is_export && name != "tags" && is_exported(name));
        if !is_built_in && !used.contains(&column) {
            columns.push(column);
        }
    }
    columns
}

pub(super) fn find_columns(layout: &Layout, names: &[String]) -> Result<Vec<usize>> {
    names
        .iter()
        .map(|name| find_column(&layout.name, &layout.columns, name))
        .collect()
}

/// The tags in each row of a table.
pub(super) struct RowTags(Vec<TagColumn>);

struct TagColumn {
    category: Option<String>,
    /// The values in each row.
    values: Vec<Vec<String>>,
}

impl RowTags {
    /// Reads the columns at these positions.
    pub fn read(layout: &Layout, batch: &RecordBatch, positions: &[usize]) -> Result<Self> {
        let mut columns = Vec::new();
        for &position in positions {
            let name = guard_formula(layout.columns[position].trim(), false);
            let category = category_of_column(&name);
            let column = batch.column(position);

            let mut values = cell_items(&unguarded(column)?)?;
            for items in &mut values {
                if category.is_some() {
                    *items = vec![items.join("|")];
                } else if !column.data_type().is_nested() {
                    *items = items.iter().flat_map(|cell| split_free(cell)).collect();
                }
            }
            columns.push(TagColumn {
                category: category.map(String::from),
                values,
            });
        }
        Ok(Self(columns))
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

/// A column without the apostrophes that kept a spreadsheet from running its cells as formulas.
pub(super) fn unguarded(column: &ArrayRef) -> Result<ArrayRef> {
    guard_formulas(column, false)
}

/// A column's cells as text, with a space between the items of a list.
pub(super) fn joined(column: &ArrayRef) -> Result<Vec<String>> {
    Ok(cell_items(column)?
        .into_iter()
        .map(|items| items.join(" ").trim().to_owned())
        .collect())
}

/// Each cell of a column as a list of texts. A cell that is no list has one item, and a null has none.
fn cell_items(column: &ArrayRef) -> Result<Vec<Vec<String>>> {
    let mut cells = Vec::with_capacity(column.len());
    for row in 0..column.len() {
        if column.is_null(row) {
            cells.push(Vec::new());
            continue;
        }
        let items = if let Some(lists) = column.as_list_opt::<i64>() {
            lists.value(row)
        } else if let Some(lists) = column.as_list_opt::<i32>() {
            lists.value(row)
        } else {
            column.slice(row, 1)
        };
        cells.push(as_text(&items)?.iter().map(String::from).collect());
    }
    Ok(cells)
}
