//! The columns that the fields of JSON records make.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use hashbrown::HashSet;

use super::shape::Shape;
use crate::table::{free_name, list_of};

/// The columns of a JSON table.
#[derive(Debug)]
pub(in crate::table) struct Columns {
    pub schema: SchemaRef,
    pub(super) paths: Vec<Path>,
    /// The records' own keys, if every record is an object.
    pub record_keys: Option<Vec<String>>,
    /// The paths of the lists that have many objects in the usual record.
    pub long_lists: Vec<String>,
    /// Names that the job took from another table, because the first records have no such field.
    pub(super) taken_elsewhere: Vec<String>,
    /// The usual length of a record.
    pub(super) record_bytes: usize,
}

/// Where a column's values are in a record.
#[derive(Debug)]
pub(super) struct Path {
    pub keys: Vec<String>,
    /// Whether objects at this path are kept, as JSON text.
    pub takes_objects: bool,
    /// If the path goes through a list of objects, how many keys lead to the innermost one.
    pub keys_to_list: Option<usize>,
}

/// How many of the records a [`Shape`] has seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    AllRecords,
    /// The types are not known, so each column is read as lists of texts.
    FirstRecords,
}

impl Columns {
    pub(super) fn of(shape: &Shape, coverage: Coverage) -> Self {
        let mut found = Vec::new();
        gather(shape, &mut Vec::new(), "", None, &mut found);

        let mut names = HashSet::new();
        let mut fields = Vec::new();
        let mut paths = Vec::new();
        for column in found {
            let name = free_name(&column.name, "", |name| names.contains(name));
            names.insert(name.clone());
            let data_type = match coverage {
                Coverage::AllRecords => column.data_type,
                Coverage::FirstRecords => list_of(DataType::LargeUtf8),
            };
            fields.push(Field::new(name, data_type, true));
            paths.push(column.path);
        }

        let are_objects = !shape.has_plain_values() && !shape.is_list;
        Self {
            schema: Arc::new(Schema::new(fields)),
            paths,
            record_keys: are_objects.then(|| shape.fields.iter().map(|(key, _)| key.clone()).collect()),
            long_lists: Vec::new(),
            taken_elsewhere: Vec::new(),
            record_bytes: 1,
        }
    }

    /// The keys of a column's path, without the last.
    pub fn parents(&self, column: usize) -> &[String] {
        self.paths[column].keys.split_last().map_or(&[], |(_, parents)| parents)
    }
}

struct FoundColumn {
    name: String,
    data_type: DataType,
    path: Path,
}

/// Adds the columns at and under the path `keys`, which is called `name`.
fn gather(
    shape: &Shape,
    keys: &mut Vec<String>,
    name: &str,
    keys_to_list: Option<usize>,
    found: &mut Vec<FoundColumn>,
) {
    let is_always_null = !shape.has_plain_values() && !shape.is_object && !keys.is_empty();
    if shape.has_plain_values() || shape.is_map || is_always_null {
        let has_lists = shape.is_list || keys_to_list.is_some();
        let data_type = if has_lists {
            list_of(shape.data_type())
        } else {
            shape.data_type()
        };
        // Records that are bare values are named as a text file's single column is.
        let name = if keys.is_empty() { "url" } else { name };
        let path = Path {
            keys: keys.clone(),
            takes_objects: shape.is_map,
            keys_to_list,
        };
        found.push(FoundColumn {
            name: name.to_owned(),
            data_type,
            path,
        });
    }

    let keys_to_list = if shape.is_list { Some(keys.len()) } else { keys_to_list };
    let brackets = if shape.is_list { "[]" } else { "" };
    let start = if keys.is_empty() {
        String::new()
    } else {
        format!("{name}{brackets}.")
    };
    for (key, field) in &shape.fields {
        keys.push(key.clone());
        gather(field, keys, &format!("{start}{key}"), keys_to_list, found);
        keys.pop();
    }
}
