//! Columns whose cells are lists or records, and the paths into them.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::UInt64Builder;
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeListArray, UInt64Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, FieldRef, Schema};
use arrow_select::take::take;

use super::{Texts, as_text};
use crate::Result;

pub(crate) fn list_of(item: DataType) -> DataType {
    DataType::LargeList(Arc::new(Field::new_list_field(item, true)))
}

/// Cuts `items` into lists of these lengths, which must add up to their number.
pub(crate) fn list_array(items: ArrayRef, lengths: Vec<usize>, nulls: Option<NullBuffer>) -> ArrayRef {
    let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    Arc::new(LargeListArray::new(field, OffsetBuffer::from_lengths(lengths), items, nulls))
}

fn item_field(data_type: &DataType) -> Option<&FieldRef> {
    use DataType::*;
    match data_type {
        List(item) | LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => Some(item),
        _ => None,
    }
}

pub(crate) fn is_list(data_type: &DataType) -> bool {
    item_field(data_type).is_some()
}

/// The type of what is inside any number of lists.
pub(crate) fn item_type(data_type: &DataType) -> &DataType {
    item_field(data_type).map_or(data_type, |item| item_type(item.data_type()))
}

/// A field inside a column of records, named as it would be in a JSON file.
#[derive(Debug, Clone)]
pub(super) struct Leaf {
    pub name: String,
    pub data_type: DataType,
    pub column: usize,
    /// The position of the field to take in each record on the way.
    steps: Vec<usize>,
}

impl Leaf {
    pub fn all_of(schema: &Schema) -> Vec<Self> {
        let mut leaves = Vec::new();
        for (column, field) in schema.fields().iter().enumerate() {
            let root = Self { name: field.name().clone(), data_type: field.data_type().clone(), column, steps: vec![] };
            root.gather(false, &mut leaves);
        }
        leaves
    }

    fn gather(mut self, is_in_list: bool, leaves: &mut Vec<Self>) {
        let is_list = is_list(&self.data_type);
        match item_type(&self.data_type) {
            DataType::Struct(fields) => {
                for (position, field) in fields.iter().enumerate() {
                    let name = format!("{}{}.{}", self.name, if is_list { "[]" } else { "" }, field.name());
                    let steps = [&self.steps[..], &[position]].concat();
                    let inner = Self { name, data_type: field.data_type().clone(), column: self.column, steps };
                    inner.gather(is_in_list || is_list, leaves);
                }
            }
            _ if self.steps.is_empty() => {}
            item => {
                if is_in_list || is_list {
                    self.data_type = list_of(item.clone());
                }
                leaves.push(self);
            }
        }
    }

    /// The field's values in each row of its column.
    pub fn pick(&self, column: &ArrayRef) -> Result<ArrayRef> {
        let (values, lengths) = follow(column, &self.steps)?;
        Ok(match lengths {
            Some(lengths) => list_array(values, lengths, None),
            None => values,
        })
    }
}

/// The values at the end of a path and, if there are lists on the way, how many each row has.
pub(crate) fn follow(column: &dyn Array, steps: &[usize]) -> Result<(ArrayRef, Option<Vec<usize>>)> {
    let mut values = column.slice(0, column.len());
    let mut positions = UInt64Array::from_iter_values(0..column.len() as u64);
    let mut lengths: Option<Vec<usize>> = None;
    let mut steps = steps.iter();
    loop {
        if let Some(item) = item_field(values.data_type()) {
            let lists = cast(&values, &DataType::LargeList(item.clone()))?;
            let lists = lists.as_list::<i64>();
            positions = open_lists(lists, &positions, lengths.get_or_insert_with(|| vec![1; column.len()]));
            values = lists.values().clone();
        } else if let Some(&step) = steps.next() {
            // A record that is null may have anything in its fields.
            positions = positions.iter().map(|at| at.filter(|&at| values.is_valid(at as usize))).collect();
            values = values.as_struct().column(step).clone();
        } else {
            return Ok((take(&values, &positions, None)?, lengths));
        }
    }
}

/// The positions of the items of the lists at `positions`. Each row's length goes from its lists to their items.
fn open_lists(lists: &LargeListArray, positions: &UInt64Array, lengths: &mut [usize]) -> UInt64Array {
    let offsets = lists.offsets();
    let mut items = UInt64Builder::with_capacity(positions.len());
    let mut positions = positions.iter();
    for length in lengths {
        let mut item_count = 0;
        for list in positions.by_ref().take(*length).flatten() {
            let list = list as usize;
            if lists.is_valid(list) {
                for item in offsets[list]..offsets[list + 1] {
                    items.append_value(item as u64);
                    item_count += 1;
                }
            }
        }
        *length = item_count;
    }
    items.finish()
}

/// A column whose cells are texts or lists of texts. A cell that is no list has one item.
#[derive(Debug, Clone)]
pub(crate) struct Items {
    pub texts: Texts,
    offsets: Option<OffsetBuffer<i64>>,
}

impl Items {
    pub fn of(column: &dyn Array) -> Result<Self> {
        if let Some(lists) = column.as_list_opt::<i64>()
            && lists.null_count() == 0
            && super::is_text(lists.values().data_type())
        {
            return Ok(Self { texts: as_text(lists.values())?, offsets: Some(lists.offsets().clone()) });
        }
        if !is_list(column.data_type()) {
            return Ok(Self::single(as_text(column)?));
        }
        let (values, lengths) = follow(column, &[])?;
        Ok(Self { texts: as_text(&values)?, offsets: lengths.map(OffsetBuffer::from_lengths) })
    }

    /// Each of these texts is one cell.
    pub fn single(texts: Texts) -> Self {
        Self { texts, offsets: None }
    }

    pub fn are_lists(&self) -> bool {
        self.offsets.is_some()
    }

    /// The positions of a row's items in `texts`.
    #[inline(always)]
    pub fn range(&self, row: usize) -> Range<usize> {
        match &self.offsets {
            Some(offsets) => offsets[row] as usize..offsets[row + 1] as usize,
            None => row..row + 1,
        }
    }

    pub fn of_row(&self, row: usize) -> impl Iterator<Item = &str> {
        self.range(row).map(|item| self.texts.get(item))
    }
}

/// Whether two columns are fields of the same list of records, so that their items go in pairs.
pub(crate) fn share_list(a: &str, b: &str) -> bool {
    a.rsplit_once("[]").is_some_and(|(list, _)| b.rsplit_once("[]").is_some_and(|(other, _)| list == other))
}

/// Goes through the ways to take one item from each of a row's cells.
pub(crate) struct Choices {
    /// For each cell, an earlier one with whose items its own go in pairs.
    partners: Vec<Option<usize>>,
    /// Each cell's items. The caller sets them for each row.
    pub ranges: Vec<Range<usize>>,
    chosen: Vec<Option<usize>>,
}

impl Choices {
    pub fn new(names: &[&str]) -> Self {
        let partner = |cell: usize| (0..cell).find(|&earlier| share_list(names[earlier], names[cell]));
        Self {
            partners: (0..names.len()).map(partner).collect(),
            ranges: vec![0..0; names.len()],
            chosen: vec![None; names.len()],
        }
    }

    /// Calls `visit` with each choice, in which a cell that has no item gives `None`.
    #[inline]
    pub fn for_each(&mut self, visit: &mut impl FnMut(&[Option<usize>]) -> Result<()>) -> Result<()> {
        self.choose_from(0, visit)
    }

    #[inline]
    fn choose_from(&mut self, first: usize, visit: &mut impl FnMut(&[Option<usize>]) -> Result<()>) -> Result<()> {
        for cell in first..self.ranges.len() {
            let range = self.ranges[cell].clone();
            let partner = self.partners[cell].filter(|&partner| self.ranges[partner].len() == range.len());
            if let Some(partner) = partner {
                self.chosen[cell] = self.chosen[partner].map(|item| item - self.ranges[partner].start + range.start);
            } else if range.len() <= 1 {
                self.chosen[cell] = range.min();
            } else {
                for item in range {
                    self.chosen[cell] = Some(item);
                    self.choose_from(cell + 1, visit)?;
                }
                return Ok(());
            }
        }
        visit(&self.chosen)
    }
}
