//! The attributes of a file's nodes, or of its links, while it is being read.

use hashbrown::HashMap;

use super::{Attribute, Values};

/// Each becomes a column with a cell for every row, so a small file could otherwise fill the memory.
const MAX_COLUMNS: usize = 2000;

#[derive(Default)]
pub(super) struct Columns {
    columns: Vec<Column>,
    /// By their id in the file. A key that holds a drawing has no column.
    keys: HashMap<String, Option<usize>>,
    /// What the format's own elements give, by its name.
    built_in: HashMap<&'static str, usize>,
}

struct Column {
    name: String,
    declared_type: String,
    default: Option<String>,
    is_built_in: bool,
    values: Vec<(u32, String)>,
}

impl Columns {
    pub fn declare(&mut self, key: &str, name: &str, kind: &str, default: Option<String>) -> Result<(), String> {
        // networkx declares a name once for each type that its values have.
        let column = match self
            .columns
            .iter()
            .position(|column| column.name == name && !column.is_built_in)
        {
            Some(column) => {
                let known = &mut self.columns[column].declared_type;
                if known != kind {
                    *known = if known == "string" || kind == "string" {
                        "string"
                    } else {
                        "double"
                    }
                    .to_owned();
                }
                column
            }
            None => self.add(name, kind, default, false)?,
        };
        self.keys.insert(key.to_owned(), Some(column));
        Ok(())
    }

    pub fn ignore(&mut self, key: &str) {
        self.keys.insert(key.to_owned(), None);
    }

    /// A key that was never declared is an attribute of its own name, as Neo4j's `labels` is.
    pub fn set(&mut self, key: &str, row: u32, value: &str) -> Result<(), String> {
        if !self.keys.contains_key(key) {
            self.declare(key, key, "string", None)?;
        }
        if let Some(column) = self.keys[key] {
            self.columns[column].values.push((row, value.to_owned()));
        }
        Ok(())
    }

    /// The first value that a row is given stays: yEd draws a group twice, open and then closed.
    pub fn set_built_in(&mut self, name: &'static str, kind: &str, row: u32, value: &str) -> Result<(), String> {
        if !self.built_in.contains_key(name) {
            let column = self.add(name, kind, None, true)?;
            self.built_in.insert(name, column);
        }
        let values = &mut self.columns[self.built_in[name]].values;
        if values.last().is_none_or(|&(last, _)| last != row) {
            values.push((row, value.to_owned()));
        }
        Ok(())
    }

    fn add(&mut self, name: &str, kind: &str, default: Option<String>, is_built_in: bool) -> Result<usize, String> {
        if self.columns.len() == MAX_COLUMNS {
            return Err(format!("the file is past the limit of {MAX_COLUMNS} attributes"));
        }
        let declared_type = kind.to_owned();
        self.columns.push(Column {
            name: name.to_owned(),
            declared_type,
            default,
            is_built_in,
            values: Vec::new(),
        });
        Ok(self.columns.len() - 1)
    }

    /// The name of the attribute that has this key.
    pub fn name_of(&self, key: &str) -> Option<&str> {
        Some(&self.columns[(*self.keys.get(key)?)?].name)
    }

    /// Forgets the attributes that no row has a value for.
    pub fn drop_unused(&mut self) {
        self.columns
            .retain(|column| column.default.is_some() || !column.values.is_empty());
    }

    /// Declared attributes come first, and win over a label or a position of the same name. Labels fill in for the
    /// names that are missing.
    pub fn finish(mut self, rows: usize) -> Vec<Attribute> {
        if let Some(&labels) = self.built_in.get("name")
            && let Some(names) = self
                .columns
                .iter()
                .position(|column| column.name == "name" && !column.is_built_in)
        {
            let mut values = std::mem::take(&mut self.columns[labels].values);
            values.extend(
                self.columns[names]
                    .values
                    .drain(..)
                    .filter(|(_, name)| !name.is_empty()),
            );
            self.columns[names].values = values;
        }
        self.columns.sort_by_key(|column| column.is_built_in);
        let mut attributes = Vec::<Attribute>::new();
        for Column {
            name,
            declared_type,
            default,
            values,
            ..
        } in self.columns
        {
            if attributes.iter().any(|attribute| attribute.name == name) {
                continue;
            }
            let mut texts = vec![default; rows];
            for (row, value) in values {
                if let Some(text) = texts.get_mut(row as usize) {
                    *text = Some(value);
                }
            }
            attributes.push(Attribute {
                name,
                values: Values::parse(&declared_type, texts),
            });
        }
        attributes
    }
}
