//! The fields that records have, and the columns that they make.

use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use hashbrown::{HashMap, HashSet};
use jiter::{Jiter, JiterError, Peek};

use super::visit::deeper;
use crate::table::{free_name, list_of};

/// An object inside a record that has had more different keys is a map, keyed by ids or dates, and stays JSON text.
pub(super) const MAX_KEYS: usize = 200;

// The kinds of value that a field has had, as bits.
const TEXT: u8 = 1;
const BOOLEAN: u8 = 2;
const INTEGER: u8 = 4;
const FLOAT: u8 = 8;
const NEGATIVE: u8 = 16;
const TOO_LARGE_FOR_FLOAT: u8 = 32;
const TOO_LARGE_FOR_SIGN: u8 = 64;

/// All that has been seen at one path.
///
/// The items of a list have the same path as the list, so a field that is a list only at times is still one column.
#[derive(Debug, Default)]
pub(super) struct Shape {
    kinds: u8,
    is_list: bool,
    is_map: bool,
    /// How many objects the lists here have had. [`Self::absorb`] leaves it out.
    list_objects: u64,
    is_object: bool,
    fields: Vec<(String, Shape)>,
    positions: HashMap<String, usize>,
}

impl Shape {
    /// Takes in the value that `parser` is at.
    pub fn read(&mut self, parser: &mut Jiter<'_>, peek: Peek, depth: usize) -> Result<(), JiterError> {
        match peek {
            Peek::Object if !self.is_map => return self.read_object(parser, depth),
            Peek::Array => {
                self.is_list = true;
                let depth = deeper(depth, parser)?;
                let mut item = parser.known_array()?;
                while let Some(peek) = item {
                    self.list_objects += u64::from(peek == Peek::Object);
                    self.read(parser, peek, depth)?;
                    item = parser.array_step()?;
                }
                return Ok(());
            }
            Peek::Null | Peek::NaN | Peek::Object => {}
            Peek::String => self.kinds |= TEXT,
            Peek::True | Peek::False => self.kinds |= BOOLEAN,
            _ if peek.is_num() => {
                self.kinds |= kind_of_number(parser.known_number_bytes(peek)?);
                return Ok(());
            }
            _ => {}
        }
        parser.known_skip(peek)
    }

    fn read_object(&mut self, parser: &mut Jiter<'_>, depth: usize) -> Result<(), JiterError> {
        self.is_object = true;
        let inner_depth = deeper(depth, parser)?;
        let mut expected = 0;
        let mut key = parser.known_object()?;
        while let Some(name) = key {
            // Records mostly have their fields in one order.
            let is_expected = self.fields.get(expected).is_some_and(|(known, _)| known == name);
            let position = if is_expected { expected } else { self.position(name) };
            let peek = parser.peek()?;
            self.fields[position].1.read(parser, peek, inner_depth)?;
            expected = position + 1;
            key = parser.next_key()?;
        }
        if depth > 0 && self.fields.len() > MAX_KEYS {
            self.become_map();
        }
        Ok(())
    }

    fn position(&mut self, name: &str) -> usize {
        *self.positions.entry_ref(name).or_insert_with(|| {
            self.fields.push((name.to_owned(), Self::default()));
            self.fields.len() - 1
        })
    }

    fn become_map(&mut self) {
        self.is_map = true;
        self.fields = Vec::new();
        self.positions = HashMap::new();
    }

    /// Takes in what was seen in later records.
    pub fn absorb(&mut self, later: &Self, is_record: bool) {
        self.kinds |= later.kinds;
        self.is_list |= later.is_list;
        self.is_object |= later.is_object;
        for (name, shape) in &later.fields {
            let position = self.position(name);
            self.fields[position].1.absorb(shape, false);
        }
        if self.is_map || later.is_map || (!is_record && self.fields.len() > MAX_KEYS) {
            self.become_map();
        }
    }

    /// The number of paths at and under this one.
    pub fn size(&self) -> usize {
        1 + self.fields.iter().map(|(_, shape)| shape.size()).sum::<usize>()
    }

    /// The bytes of the longest path under this one.
    pub fn longest_path(&self) -> usize {
        self.fields
            .iter()
            .map(|(name, shape)| name.len() + 1 + shape.longest_path())
            .max()
            .unwrap_or(0)
    }

    /// The outermost lists of objects under this path: how many objects each has had, and its path from here.
    pub fn lists(&self) -> Vec<(u64, String)> {
        let mut lists = Vec::new();
        for (name, shape) in &self.fields {
            if shape.list_objects > 0 {
                lists.push((shape.list_objects, name.clone()));
            } else {
                lists.extend(
                    shape
                        .lists()
                        .into_iter()
                        .map(|(objects, path)| (objects, format!("{name}.{path}"))),
                );
            }
        }
        lists
    }

    /// A type that loses nothing of any value.
    fn data_type(&self) -> DataType {
        let has = |kinds| self.kinds & kinds != 0;
        if self.kinds == BOOLEAN && !self.is_map {
            DataType::Boolean
        } else if self.is_map || self.kinds == 0 || has(TEXT | BOOLEAN) {
            DataType::LargeUtf8
        } else if has(FLOAT) {
            if has(TOO_LARGE_FOR_FLOAT) {
                DataType::LargeUtf8
            } else {
                DataType::Float64
            }
        } else if has(TOO_LARGE_FOR_SIGN) {
            if has(NEGATIVE) {
                DataType::LargeUtf8
            } else {
                DataType::UInt64
            }
        } else {
            DataType::Int64
        }
    }
}

fn kind_of_number(written: &[u8]) -> u8 {
    let (sign, digits) = written
        .strip_prefix(b"-")
        .map_or((0, written), |digits| (NEGATIVE, digits));
    if let Some(whole_digits) = digits.iter().position(|byte| !byte.is_ascii_digit()) {
        return if whole_digits > 15 {
            FLOAT | TOO_LARGE_FOR_FLOAT
        } else {
            FLOAT
        };
    }
    let is_above = |limit: &[u8]| (digits.len(), digits) > (limit.len(), limit);
    if !is_above(b"9007199254740992") {
        INTEGER | sign
    } else if !is_above(b"9223372036854775807") {
        INTEGER | sign | TOO_LARGE_FOR_FLOAT
    } else if !is_above(b"18446744073709551615") {
        INTEGER | sign | TOO_LARGE_FOR_FLOAT | TOO_LARGE_FOR_SIGN
    } else {
        TEXT
    }
}

/// The columns of a JSON table.
#[derive(Debug)]
pub(in crate::table) struct Columns {
    pub schema: SchemaRef,
    pub(super) paths: Vec<Path>,
    /// The records' own keys, if every record is an object.
    pub record_keys: Option<Vec<String>>,
    /// The paths of the lists that have many objects in the usual record.
    pub long_lists: Vec<String>,
    /// Keys that the first records do not have, and that the job has taken for columns of another table.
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

impl Columns {
    /// Unless the shape is that of all the records, nothing is sure of the types, and each column has lists of texts.
    pub(super) fn of(shape: &Shape, is_complete: bool) -> Self {
        let mut found = Vec::new();
        gather(shape, &mut Vec::new(), "", None, &mut found);
        let mut names = HashSet::new();
        let mut fields = Vec::new();
        let mut paths = Vec::new();
        for (name, data_type, path) in found {
            let name = free_name(&name, "", |name| names.contains(name));
            names.insert(name.clone());
            fields.push(Field::new(
                name,
                if is_complete {
                    data_type
                } else {
                    list_of(DataType::LargeUtf8)
                },
                true,
            ));
            paths.push(path);
        }
        let are_objects = shape.kinds == 0 && !shape.is_list;
        Self {
            schema: Arc::new(Schema::new(fields)),
            paths,
            record_keys: are_objects.then(|| shape.fields.iter().map(|(key, _)| key.clone()).collect()),
            long_lists: Vec::new(),
            taken_elsewhere: Vec::new(),
            record_bytes: 1,
        }
    }

    /// The keys of a column's path, but the last.
    pub fn parents(&self, column: usize) -> &[String] {
        self.paths[column].keys.split_last().map_or(&[], |(_, parents)| parents)
    }
}

fn gather(
    shape: &Shape,
    keys: &mut Vec<String>,
    name: &str,
    keys_to_list: Option<usize>,
    found: &mut Vec<(String, DataType, Path)>,
) {
    let is_always_null = shape.kinds == 0 && !shape.is_object && !keys.is_empty();
    if shape.kinds != 0 || shape.is_map || is_always_null {
        let has_lists = shape.is_list || keys_to_list.is_some();
        let data_type = if has_lists {
            list_of(shape.data_type())
        } else {
            shape.data_type()
        };
        // Records that are bare values are named as a text file's single column is.
        let name = if keys.is_empty() { "url" } else { name };
        found.push((
            name.to_owned(),
            data_type,
            Path {
                keys: keys.clone(),
                takes_objects: shape.is_map,
                keys_to_list,
            },
        ));
    }
    let keys_to_list = if shape.is_list { Some(keys.len()) } else { keys_to_list };
    let start = match (keys.is_empty(), shape.is_list) {
        (true, _) => String::new(),
        (false, true) => format!("{name}[]."),
        (false, false) => format!("{name}."),
    };
    for (key, field) in &shape.fields {
        keys.push(key.clone());
        gather(field, keys, &format!("{start}{key}"), keys_to_list, found);
        keys.pop();
    }
}
