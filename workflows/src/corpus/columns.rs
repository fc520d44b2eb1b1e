//! What the tables of entities share.

use std::time::SystemTime;

use arrow_array::ArrayRef;
use arrow_schema::FieldRef;
use linkweave_corpus::Entity;
use linkweave_pages::milliseconds;

use crate::table::build::{texts, times};
use crate::table::{Table, free_name};

/// The columns of the table of entities, before those of the categories.
#[rustfmt::skip]
pub(super) const OF_ENTITIES: [&str; 14] = [
    "id", "name", "status", "prefixes", "indegree", "outdegree", "pages", "crawled_pages", "crawled", "crawl_status",
    "internal_links", "home_page", "start_pages", "tags",
];

/// Pairs some columns with their names.
pub(super) fn named<const N: usize>(names: [&str; N], arrays: [ArrayRef; N]) -> Vec<(FieldRef, ArrayRef)> {
    names
        .into_iter()
        .zip(arrays)
        .map(|(name, array)| Table::field(name, array))
        .collect()
}

/// A column for each category of tags, with a row for each of `entities`.
///
/// A category gets `_tag` after its name if that is one of the `others`, or a column of the table of entities.
pub(super) fn of_categories<'a>(
    categories: &[String],
    entities: impl Iterator<Item = Option<&'a Entity>> + Clone,
    others: &[&str],
) -> Vec<(FieldRef, ArrayRef)> {
    let mut columns = Vec::new();
    for category in categories {
        let is_other_category = |name: &str| name != category && categories.iter().any(|other| other == name);
        let is_taken = |name: &str| OF_ENTITIES.contains(&name) || others.contains(&name) || is_other_category(name);
        let values = entities.clone().map(|entity| entity?.categories.get(category));
        columns.push(Table::field(&free_name(category, "_tag", is_taken), texts(values)));
    }
    columns
}

pub(super) fn of_times(cells: impl IntoIterator<Item = Option<SystemTime>>) -> ArrayRef {
    times(cells.into_iter().map(|time| time.map(milliseconds)))
}

/// An entity's free tags in one cell, which is null if it has none.
pub(super) fn free_tags(entity: &Entity) -> Option<String> {
    (!entity.tags.is_empty()).then(|| join_free(&entity.tags))
}

/// Free tags in one cell, with a bar between two and a backslash before a bar of their own.
pub(super) fn join_free(tags: &[String]) -> String {
    tags.iter()
        .map(|tag| tag.replace('\\', "\\\\").replace('|', "\\|"))
        .collect::<Vec<_>>()
        .join("|")
}

/// The reverse of [`join_free`].
pub(super) fn split_free(cell: &str) -> Vec<String> {
    let mut tags = Vec::new();
    let mut tag = String::new();
    let mut letters = cell.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '|' => tags.push(std::mem::take(&mut tag)),
            '\\' => tag.push(letters.next_if(|next| matches!(next, '|' | '\\')).unwrap_or(letter)),
            _ => tag.push(letter),
        }
    }
    tags.push(tag);
    tags
}
