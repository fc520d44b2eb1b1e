//! The second pass over JSON records, which picks the values of some columns and skips the rest.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use arrow_array::{ArrayRef, RecordBatch, UInt32Array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{DataType, SchemaRef};
use arrow_select::take::take;
use hashbrown::HashMap;
use jiter::{Jiter, JiterError, JsonErrorType, Peek};

use super::Columns;
use super::visit::{Visitor, deeper, failure, visit};
use crate::error::Fault;
use crate::table::blocks::Block;
use crate::table::lists::{is_list, list_array};
use crate::table::{Batch, Layout, Selection};
use crate::{InputFault, Result};

/// A batch has about this many cells at most. Each takes memory, even if its record does not have the field.
const MAX_CELLS: usize = 1 << 20;
/// Up to this many fields, comparing names is quicker than hashing, because their lengths rule most of them out.
const MAX_FIELDS_TO_SCAN: usize = 8;

/// Turns blocks of records into batches.
pub(in crate::table) struct Picker {
    root: Node,
    schema: SchemaRef,
    keeps_records: bool,
    /// For each column, whether the records that its items are in are noted.
    notes_ancestors: Vec<bool>,
    /// The size of a block that makes a batch of no more than `MAX_CELLS`.
    pub block_bytes: usize,
}

/// A path that leads to some of the columns.
#[derive(Default)]
struct Node {
    /// The selected column whose values are at this path.
    column: Option<usize>,
    /// Whether an object here is kept as JSON text.
    takes_objects: bool,
    /// The field's name, if the job took a column of that name from another table. A value here is then an error.
    taken_elsewhere: Option<String>,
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
        if self.fields.len() <= MAX_FIELDS_TO_SCAN {
            return self
                .fields
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, field)| field);
        }
        self.positions.get(name).map(|&position| &self.fields[position].1)
    }
}

impl Picker {
    /// No column may be selected twice.
    pub fn new(columns: &Columns, selection: Selection<'_>) -> Result<Self> {
        let positions = &selection.columns(columns.paths.len());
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
        // Every column is selected only to take a sample of the first records, which needs no such check.
        if selection.only.is_some() {
            for name in &columns.taken_elsewhere {
                root.add_field(name).taken_elsewhere = Some(name.clone());
            }
        }

        // Ancestors are needed only for columns that share their first key with another.
        let mut columns_under = HashMap::<_, usize>::new();
        for &position in positions {
            *columns_under.entry(columns.parents(position).first()).or_default() += 1;
        }
        let has_relatives = |&position: &usize| {
            let outermost = columns.parents(position).first();
            selection.with_ancestors && outermost.is_some() && columns_under[&outermost] > 1
        };
        Ok(Self {
            root,
            schema: Arc::new(columns.schema.project(positions)?),
            keeps_records: selection.with_records,
            notes_ancestors: positions.iter().map(has_relatives).collect(),
            block_bytes: columns.record_bytes.saturating_mul(MAX_CELLS / positions.len().max(1)),
        })
    }

    /// Reads a block of the table that has this layout.
    pub fn batch(&self, block: &Block, layout: &Layout) -> Result<Batch> {
        let mut rows = Rows::new(self);
        visit(block, &mut rows, |line, fault| layout.error_at(line, fault))?;
        if let Some((row, name)) = rows.name_clash {
            let cause = format!(
                "this record has a field {name:?}, as the entities do. \
                 To count by the entities' column, give its name with _right at the end"
            );
            return Err(layout.error_at(rows.lines[row], Fault::new(InputFault::Ambiguous, cause)));
        }

        let mut arrays = Vec::new();
        let mut ancestors = Vec::new();
        for (mut values, field) in rows.columns.into_iter().zip(self.schema.fields()) {
            let records = values.ancestors.take().filter(|_| is_list(field.data_type()));
            ancestors.push(records.unwrap_or_default().into());
            arrays.push(values.into_array(field.data_type(), rows.lines.len())?);
        }
        let cells = RecordBatch::try_new(self.schema.clone(), arrays)?;
        Ok(Batch {
            records: self.keeps_records.then(|| rows.records.finish()),
            ancestors,
            ..Batch::new(cells, rows.lines)
        })
    }
}

/// The values that have been picked from a block so far.
struct Rows<'p> {
    picker: &'p Picker,
    columns: Vec<Values>,
    records: LargeStringBuilder,
    lines: Vec<u64>,
    /// For each object of a list that is being read, how many values its aligned columns had before it.
    lengths: Vec<usize>,
    /// The numbers of the objects that are open, from the record inwards.
    open: Vec<u32>,
    /// How many objects have been opened. This gives each its number.
    objects: u32,
    /// The first row with a key that is `taken_elsewhere`, and that key.
    name_clash: Option<(usize, String)>,
}

impl Visitor for Rows<'_> {
    fn record(&mut self, parser: &mut Jiter<'_>, line: &[u8], number: u64) -> Result<(), JiterError> {
        let peek = parser.peek()?;
        self.read_value(&self.picker.root, parser, peek, 0)?;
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
        let columns = picker.notes_ancestors.iter().map(|&notes| Values::new(notes)).collect();
        Self {
            picker,
            columns,
            records: LargeStringBuilder::new(),
            lines: Vec::new(),
            lengths: Vec::new(),
            open: Vec::new(),
            objects: 0,
            name_clash: None,
        }
    }

    #[inline(always)]
    fn read_value(&mut self, node: &Node, parser: &mut Jiter<'_>, peek: Peek, depth: usize) -> Result<(), JiterError> {
        let row = self.lines.len() as u32;
        match (peek, node.column) {
            (Peek::Array, _) => self.read_list(node, parser, depth),
            (Peek::Object, _) if !node.takes_objects => self.read_object(node, parser, depth),
            (Peek::Null | Peek::NaN, _) => parser.known_skip(peek),
            (_, None) => {
                if let Some(name) = &node.taken_elsewhere {
                    self.name_clash.get_or_insert_with(|| (row as usize, name.clone()));
                }
                parser.known_skip(peek)
            }
            (Peek::String, Some(column)) => {
                self.columns[column].push(row, Some(parser.known_str()?), &self.open);
                Ok(())
            }
            (_, Some(column)) => {
                // A number keeps every digit, as it is parsed only if its column's type holds them all.
                let start = parser.current_index();
                parser.known_skip(peek)?;
                let written = utf8(parser.slice_to_current(start), parser)?;
                self.columns[column].push(row, Some(written.strip_suffix(".0").unwrap_or(written)), &self.open);
                Ok(())
            }
        }
    }

    fn read_list(&mut self, node: &Node, parser: &mut Jiter<'_>, depth: usize) -> Result<(), JiterError> {
        let depth = deeper(depth, parser)?;
        let mut item = parser.known_array()?;
        while let Some(peek) = item {
            self.read_value(node, parser, peek, depth)?;
            item = parser.array_step()?;
        }
        Ok(())
    }

    fn read_object(&mut self, node: &Node, parser: &mut Jiter<'_>, depth: usize) -> Result<(), JiterError> {
        for &column in &node.aligned {
            self.lengths.push(self.columns[column].rows.len());
        }
        let depth = deeper(depth, parser)?;
        self.objects += 1;
        self.open.push(self.objects);
        let mut key = parser.known_object()?;
        // The key borrows from the parser, so it is looked up before the parser moves on.
        while let Some(field) = key.map(|name| node.field(name)) {
            let peek = parser.peek()?;
            match field {
                Some(field) => self.read_value(field, parser, peek, depth)?,
                None => parser.known_skip(peek)?,
            }
            key = parser.next_key()?;
        }

        // An aligned column that got no value from this object gets a null.
        for &column in node.aligned.iter().rev() {
            if self.lengths.pop() == Some(self.columns[column].rows.len()) {
                self.columns[column].push(self.lines.len() as u32, None, &self.open);
            }
        }
        self.open.pop();
        Ok(())
    }
}

fn utf8<'b>(bytes: &'b [u8], parser: &Jiter<'_>) -> Result<&'b str, JiterError> {
    str::from_utf8(bytes).map_err(|_| failure(JsonErrorType::InvalidUnicodeCodePoint, parser))
}

/// Notes the `open` objects as the ancestors of a new item.
///
/// Items differ in depth, since the null for a missing field is in fewer objects than a value. Below its own depth, an
/// item counts as being in its innermost object.
fn push_ancestors(ancestors: &mut Vec<Vec<u32>>, items_before: usize, open: &[u32]) {
    if ancestors.len() < open.len() {
        let innermost = ancestors.last().cloned().unwrap_or_else(|| vec![0; items_before]);
        ancestors.resize(open.len(), innermost);
    }
    for (depth, records) in ancestors.iter_mut().enumerate() {
        records.push(open.get(depth).or(open.last()).copied().unwrap_or(0));
    }
}

/// A column's values as text, each with its row. Most fields of a post are absent from most rows.
struct Values {
    texts: LargeStringBuilder,
    rows: Vec<u32>,
    ancestors: Option<Vec<Vec<u32>>>,
}

impl Values {
    fn new(notes_ancestors: bool) -> Self {
        Self {
            texts: LargeStringBuilder::with_capacity(0, 0),
            rows: Vec::new(),
            ancestors: notes_ancestors.then(Vec::new),
        }
    }

    #[inline]
    fn push(&mut self, row: u32, text: Option<&str>, open: &[u32]) {
        if let Some(ancestors) = &mut self.ancestors {
            push_ancestors(ancestors, self.rows.len(), open.get(1..).unwrap_or_default());
        }
        self.texts.append_option(text);
        self.rows.push(row);
    }

    fn into_array(mut self, data_type: &DataType, row_count: usize) -> Result<ArrayRef> {
        let texts = ArrayBuilder::finish(&mut self.texts);
        let strictly = CastOptions {
            safe: false,
            ..CastOptions::default()
        };
        if let DataType::LargeList(item) = data_type {
            let mut lengths = vec![0; row_count];
            for row in self.rows {
                lengths[row as usize] += 1;
            }
            let items = cast_with_options(&texts, item.data_type(), &strictly)?;
            return Ok(list_array(items, lengths, None));
        }
        let values = cast_with_options(&texts, data_type, &strictly)?;
        if self.rows.iter().copied().eq(0..row_count as u32) {
            return Ok(values);
        }
        // If a record repeats a key, the last value counts.
        let mut positions = vec![None; row_count];
        for (position, row) in (0u32..).zip(self.rows) {
            positions[row as usize] = Some(position);
        }
        Ok(take(&values, &UInt32Array::from(positions), None)?)
    }
}
