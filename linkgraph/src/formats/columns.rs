//! The attributes of a file's nodes, or of its links, while it is being read.

use hashbrown::HashMap;

use super::{Attribute, Values};
use crate::Cause;

/// Each attribute becomes a column with a cell for every row. With no limit, a small file could fill the memory.
const MAX_COLUMNS: usize = 2000;

#[derive(Default)]
pub(super) struct Columns {
    columns: Vec<Column>,
    /// The column of each key, by the key's id in the file. A key that is ignored has no column.
    keys: HashMap<String, Option<usize>>,
    /// The columns that come from the format's own elements, such as labels and positions, by name.
    built_in: HashMap<&'static str, usize>,
}

struct Column {
    name: String,
    declared_type: String,
    default: Option<String>,
    is_built_in: bool,
    /// Pairs of a row and its value. Of several values for one row, the last counts.
    values: Vec<(u32, String)>,
}

impl Column {
    fn new(name: &str, declared_type: &str) -> Self {
        Self {
            name: name.to_owned(),
            declared_type: declared_type.to_owned(),
            default: None,
            is_built_in: false,
            values: Vec::new(),
        }
    }

    /// Changes to a type that also holds values of another.
    fn widen(&mut self, other_type: &str) {
        if self.declared_type != other_type {
            let has_text = self.declared_type == "string" || other_type == "string";
            self.declared_type = String::from(if has_text { "string" } else { "double" });
        }
    }

    fn into_attribute(self, rows: usize) -> Attribute {
        let mut texts = vec![self.default; rows];
        for (row, value) in self.values {
            if let Some(text) = texts.get_mut(row as usize) {
                *text = Some(value);
            }
        }
        Attribute {
            name: self.name,
            values: Values::parse(&self.declared_type, texts),
        }
    }
}

impl Columns {
    /// Makes a key stand for the attribute of this name.
    pub fn declare(&mut self, key: &str, name: &str, kind: &str, default: Option<String>) -> Result<(), Cause> {
        let column = match self.find_declared(name) {
            // networkx declares a name once for each type that its values have.
            Some(column) => {
                self.columns[column].widen(kind);
                column
            }
            None => self.add(Column {
                default,
                ..Column::new(name, kind)
            })?,
        };
        self.keys.insert(key.to_owned(), Some(column));
        Ok(())
    }

    /// Drops the values that are given for this key.
    pub fn ignore(&mut self, key: &str) {
        self.keys.insert(key.to_owned(), None);
    }

    /// A key that was never declared is an attribute of its own name, as Neo4j's `labels` is.
    pub fn set(&mut self, key: &str, row: u32, value: &str) -> Result<(), Cause> {
        if !self.keys.contains_key(key) {
            self.declare(key, key, "string", None)?;
        }
        if let Some(column) = self.keys[key] {
            self.columns[column].values.push((row, value.to_owned()));
        }
        Ok(())
    }

    /// The first value that a row is given stays: yEd draws a group twice, open and then closed.
    pub fn set_built_in(&mut self, name: &'static str, kind: &str, row: u32, value: &str) -> Result<(), Cause> {
        if !self.built_in.contains_key(name) {
            let column = self.add(Column {
                is_built_in: true,
                ..Column::new(name, kind)
            })?;
            self.built_in.insert(name, column);
        }
        let values = &mut self.columns[self.built_in[name]].values;
        if values.last().is_none_or(|&(last, _)| last != row) {
            values.push((row, value.to_owned()));
        }
        Ok(())
    }

    fn add(&mut self, column: Column) -> Result<usize, Cause> {
        if self.columns.len() == MAX_COLUMNS {
            return Err(Cause::TooManyAttributes { limit: MAX_COLUMNS });
        }
        self.columns.push(column);
        Ok(self.columns.len() - 1)
    }

    fn find_declared(&self, name: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| column.name == name && !column.is_built_in)
    }

    /// The name of the attribute that has this key.
    pub fn name_of(&self, key: &str) -> Option<&str> {
        let column = self.keys.get(key).copied().flatten()?;
        Some(&self.columns[column].name)
    }

    /// Forgets the attributes that no row has a value for.
    pub fn drop_unused(&mut self) {
        self.columns
            .retain(|column| column.default.is_some() || !column.values.is_empty());
    }

    /// The finished attributes. Declared ones come first, and win over a label or a position of the same name.
    pub fn finish(mut self, rows: usize) -> Vec<Attribute> {
        self.fill_names_from_labels();
        self.columns.sort_by_key(|column| column.is_built_in);
        let mut attributes = Vec::<Attribute>::new();
        for column in self.columns {
            if attributes.iter().all(|attribute| attribute.name != column.name) {
                attributes.push(column.into_attribute(rows));
            }
        }
        attributes
    }

    /// If `name` is a declared attribute, gives each row that has no name its label.
    fn fill_names_from_labels(&mut self) {
        if let Some(&labels) = self.built_in.get("name")
            && let Some(names) = self.find_declared("name")
        {
            // The names go after the labels, so that they win.
            let mut values = std::mem::take(&mut self.columns[labels].values);
            let own_names = self.columns[names].values.drain(..);
            values.extend(own_names.filter(|(_, name)| !name.is_empty()));
            self.columns[names].values = values;
        }
    }
}
