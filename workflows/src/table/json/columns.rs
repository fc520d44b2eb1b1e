//! The second pass over JSON records, which picks the values of some columns and skips the rest.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use arrow_array::{ArrayRef, RecordBatch, UInt32Array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, SchemaRef};
use arrow_select::take::take;
use hashbrown::HashMap;
use jiter::{Jiter, JiterError, JsonErrorType, Peek};

use super::shape::Columns;
use super::{Visitor, deeper, failure, visit};
use crate::table::blocks::Block;
use crate::table::lists::list_array;
use crate::table::{Batch, Selection};
use crate::{Error, Result};

/// Makes batches of blocks of records.
pub(in crate::table) struct Picker {
    root: Node,
    schema: SchemaRef,
    keeps_records: bool,
}

/// A path that leads to some of the columns.
#[derive(Default)]
struct Node {
    column: Option<usize>,
    takes_objects: bool,
    fields: Vec<(String, Node)>,
    positions: HashMap<String, usize>,
    /// The columns that have one value for each object of a list here, so that their lists line up.
    aligned: Vec<usize>,
}

impl Node {
    fn add_field(&mut self, name: &str) -> &mut Self {
        let position = *self.positions.entry_ref(name).or_insert(self.fields.len());
        if position == self.fields.len() {
            self.fields.push((name.to_owned(), Self::default()));
        }
        &mut self.fields[position].1
    }

    #[inline(always)]
    fn field(&self, name: &str) -> Option<&Self> {
        // Among a few names, the length alone rules out most, which is quicker than hashing.
        if self.fields.len() <= 8 {
            return self.fields.iter().find(|(known, _)| known == name).map(|(_, field)| field);
        }
        self.positions.get(name).map(|&position| &self.fields[position].1)
    }
}

impl Picker {
    /// No column may be selected twice.
    pub fn new(columns: &Columns, selection: Selection<'_>) -> Result<Self> {
        let all: Vec<_> = (0..columns.paths.len()).collect();
        let positions = selection.only.unwrap_or(&all);
        let mut root = Node::default();
        for (column, &position) in positions.iter().enumerate() {
            let path = &columns.paths[position];
            let mut node = &mut root;
            for (depth, key) in path.keys.iter().enumerate() {
                if path.keys_to_list == Some(depth) {
                    node.aligned.push(column);
                }
                node = node.add_field(key);
            }
            node.column = Some(column);
            node.takes_objects = path.takes_objects;
        }
        Ok(Self { root, schema: Arc::new(columns.schema.project(positions)?), keeps_records: selection.with_records })
    }

    /// `fault` makes the error for a line.
    pub fn batch(&self, block: &Block, fault: impl Fn(u64, String) -> Error) -> Result<Batch> {
        let mut rows = Rows::new(self);
        visit(block, &mut rows, fault)?;
        let mut arrays = Vec::new();
        for (values, field) in rows.columns.into_iter().zip(self.schema.fields()) {
            arrays.push(values.into_array(field.data_type(), rows.lines.len())?);
        }
        Ok(Batch {
            cells: RecordBatch::try_new(self.schema.clone(), arrays)?,
            records: self.keeps_records.then(|| rows.records.finish()),
            first: 0,
            lines: rows.lines,
        })
    }
}

struct Rows<'p> {
    picker: &'p Picker,
    columns: Vec<Values>,
    records: LargeStringBuilder,
    lines: Vec<u64>,
    /// For each object of a list that is being read, how many values its aligned columns had before it.
    lengths: Vec<usize>,
}

impl Visitor for Rows<'_> {
    fn record(&mut self, parser: &mut Jiter<'_>, line: &[u8], number: u64) -> Result<(), JiterError> {
        let peek = parser.peek()?;
        self.read(&self.picker.root, parser, peek, 0)?;
        if self.picker.keeps_records {
            self.records.append_value(utf8(line, parser)?);
        }
        self.lines.push(number);
        Ok(())
    }

    fn restart(&mut self) {
        *self = Self::new(self.picker);
    }
}

impl<'p> Rows<'p> {
    fn new(picker: &'p Picker) -> Self {
        let columns = picker.schema.fields().iter().map(|_| Values::new()).collect();
        Self { picker, columns, records: LargeStringBuilder::new(), lines: Vec::new(), lengths: Vec::new() }
    }

    #[inline(always)]
    fn read(&mut self, node: &Node, parser: &mut Jiter<'_>, peek: Peek, depth: usize) -> Result<(), JiterError> {
        let row = self.lines.len() as u32;
        match (peek, node.column) {
            (Peek::Array, _) => self.read_list(node, parser, depth),
            (Peek::Object, _) if !node.takes_objects => self.read_object(node, parser, depth),
            (Peek::Null | Peek::NaN, _) | (_, None) => parser.known_skip(peek),
            (Peek::String, Some(column)) => {
                self.columns[column].push(row, Some(parser.known_str()?));
                Ok(())
            }
            (_, Some(column)) => {
                // A number keeps every digit, as it is parsed only if its column's type holds them all.
                let start = parser.current_index();
                parser.known_skip(peek)?;
                self.columns[column].push(row, Some(utf8(parser.slice_to_current(start), parser)?));
                Ok(())
            }
        }
    }

    fn read_list(&mut self, node: &Node, parser: &mut Jiter<'_>, depth: usize) -> Result<(), JiterError> {
        let depth = deeper(depth, parser)?;
        let mut item = parser.known_array()?;
        while let Some(peek) = item {
            self.read(node, parser, peek, depth)?;
            item = parser.array_step()?;
        }
        Ok(())
    }

    fn read_object(&mut self, node: &Node, parser: &mut Jiter<'_>, depth: usize) -> Result<(), JiterError> {
        for &column in &node.aligned {
            self.lengths.push(self.columns[column].rows.len());
        }
        let depth = deeper(depth, parser)?;
        let mut key = parser.known_object()?;
        while let Some(field) = key.map(|name| node.field(name)) {
            let peek = parser.peek()?;
            match field {
                Some(field) => self.read(field, parser, peek, depth)?,
                None => parser.known_skip(peek)?,
            }
            key = parser.next_key()?;
        }
        for &column in node.aligned.iter().rev() {
            if self.lengths.pop() == Some(self.columns[column].rows.len()) {
                self.columns[column].push(self.lines.len() as u32, None);
            }
        }
        Ok(())
    }
}

fn utf8<'b>(bytes: &'b [u8], parser: &Jiter<'_>) -> Result<&'b str, JiterError> {
    str::from_utf8(bytes).map_err(|_| failure(JsonErrorType::InvalidUnicodeCodePoint, parser))
}

/// A column's values as text, each with its row. Most fields of a post are absent from most rows.
struct Values {
    texts: LargeStringBuilder,
    rows: Vec<u32>,
}

impl Values {
    fn new() -> Self {
        Self { texts: LargeStringBuilder::with_capacity(0, 0), rows: Vec::new() }
    }

    #[inline]
    fn push(&mut self, row: u32, text: Option<&str>) {
        self.texts.append_option(text);
        self.rows.push(row);
    }

    fn into_array(mut self, data_type: &DataType, row_count: usize) -> Result<ArrayRef> {
        let texts = ArrayBuilder::finish(&mut self.texts);
        let strictly = CastOptions { safe: false, ..CastOptions::default() };
        if let DataType::LargeList(item) = data_type {
            let mut lengths = vec![0; row_count];
            for row in self.rows {
                lengths[row as usize] += 1;
            }
            return Ok(list_array(cast_with_options(&texts, item.data_type(), &strictly)?, lengths, None));
        }
        let values = cast_with_options(&texts, data_type, &strictly)?;
        if self.rows.iter().copied().eq(0..row_count as u32) {
            return Ok(values);
        }
        // Of a key that a record repeats, the last value counts.
        let mut positions = vec![None; row_count];
        for (position, row) in (0u32..).zip(self.rows) {
            positions[row as usize] = Some(position);
        }
        Ok(take(&values, &UInt32Array::from(positions), None)?)
    }
}
