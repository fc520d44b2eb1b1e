//! Hyphe's JSON export, as the table that its CSV export is.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use super::hyphe::{COLUMNS, TAG_ENDING};
use crate::table::build::lists;
use crate::table::{Table, read_json};
use crate::{Error, Job, Result};

pub(super) fn is_json(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").ends_with(".json")
}

/// Every cell of the table is a list of texts.
pub(super) fn read_table(path: &Path, job: &Job) -> Result<Table> {
    let refused = |cause| Error::input(path.display(), format!("this is not an export of entities: {cause}"));
    let document: Value = read_json(path, job)?;
    let Some(rows) = document.get("webentities").unwrap_or(&document).as_array() else {
        return Err(refused("it has no list `webentities`"));
    };

    let mut columns = Vec::new();
    for name in COLUMNS.into_iter().chain(["PREFIXES"]) {
        if rows.iter().any(|row| field(row, name).is_some()) || (rows.is_empty() && name == "PREFIXES") {
            let cells = rows.iter().map(|row| items(field(row, name)));
            columns.push(Table::field(name, lists(cells)));
        }
    }

    let all_tags = rows.iter().filter_map(|row| field(row, "TAGS")?.as_object());
    let categories: BTreeSet<_> = all_tags.flat_map(|tags| tags.keys()).collect();
    for category in categories {
        let cells = rows
            .iter()
            .map(|row| items(field(row, "TAGS").and_then(|tags| tags.get(category))));
        columns.push(Table::field(&[category, TAG_ENDING].concat(), lists(cells)));
    }

    if columns.is_empty() {
        return Err(refused("they have no `PREFIXES AS URL`"));
    }
    Table::from_fields(columns)
}

/// An object's field of this name, or else of this name in another letter case.
fn field<'v>(row: &'v Value, name: &str) -> Option<&'v Value> {
    if let Some(value) = row.get(name) {
        return Some(value);
    }
    let (_, value) = row
        .as_object()?
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case(name))?;
    Some(value)
}

fn items(value: Option<&Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(values)) => values.iter().flat_map(|value| items(Some(value))).collect(),
        Some(Value::String(text)) => vec![text.clone()],
        Some(other) => vec![other.to_string()],
    }
}
