//! Columns whose cells are lists or records, and the paths into them.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeListArray, UInt64Array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, FieldRef, Schema};
use arrow_select::take::take;

use crate::Result;

/// The records that the items of a column are in. It is empty where nothing needs it.
///
/// `ancestors[depth][item]` is the number of the record that an item is in at that depth of the column's path. The
/// numbers never fall from one item to the next.
pub(crate) type Ancestors = Arc<[Vec<u32>]>;

pub(crate) fn list_of(item: DataType) -> DataType {
    DataType::LargeList(Arc::new(Field::new_list_field(item, true)))
}

/// Cuts `items` into lists of these lengths, which must add up to their number.
pub(crate) fn list_array(items: ArrayRef, lengths: Vec<usize>, nulls: Option<NullBuffer>) -> ArrayRef {
    let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
    Arc::new(LargeListArray::new(
        field,
        OffsetBuffer::from_lengths(lengths),
        items,
        nulls,
    ))
}

fn item_field(data_type: &DataType) -> Option<&FieldRef> {
    use DataType::{FixedSizeList, LargeList, LargeListView, List, ListView};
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
    /// The position of the table's column that the field is in.
    pub column: usize,
    /// The keys of its path.
    pub keys: Vec<String>,
    /// The position of the field to take in each record on the way.
    steps: Vec<usize>,
}

/// Whether a path has gone through a list.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    NoList,
    List,
}

impl Leaf {
    /// Every field, at any depth, that is not itself a record.
    pub fn all_of(schema: &Schema) -> Vec<Self> {
        let mut leaves = Vec::new();
        for (column, field) in schema.fields().iter().enumerate() {
            let root = Self {
                keys: vec![field.name().clone()],
                name: field.name().clone(),
                data_type: field.data_type().clone(),
                column,
                steps: Vec::new(),
            };
            root.gather(Within::NoList, &mut leaves);
        }
        leaves
    }

    fn gather(mut self, within: Within, leaves: &mut Vec<Self>) {
        let within = if is_list(&self.data_type) { Within::List } else { within };
        if let DataType::Struct(fields) = item_type(&self.data_type) {
            for (position, field) in fields.iter().enumerate() {
                self.child(position, field).gather(within, leaves);
            }
        } else if !self.steps.is_empty() {
            if within == Within::List {
                self.data_type = list_of(item_type(&self.data_type).clone());
            }
            leaves.push(self);
        }
    }

    /// The field at a position in this one's records.
    fn child(&self, position: usize, field: &Field) -> Self {
        let brackets = if is_list(&self.data_type) { "[]" } else { "" };
        let mut child = self.clone();
        child.name = format!("{}{brackets}.{}", self.name, field.name());
        child.data_type = field.data_type().clone();
        child.keys.push(field.name().clone());
        child.steps.push(position);
        child
    }

    /// The field's values in each row of its column.
    pub fn pick(&self, column: &ArrayRef) -> Result<(ArrayRef, Ancestors)> {
        let Followed {
            values,
            lengths,
            ancestors,
        } = follow(column, &self.steps)?;
        Ok(match lengths {
            Some(lengths) => (list_array(values, lengths, None), ancestors.into()),
            None => (values, Ancestors::default()),
        })
    }
}

/// What is at the end of a path.
pub(crate) struct Followed {
    pub values: ArrayRef,
    /// If there are lists on the way, how many values each row has.
    pub lengths: Option<Vec<usize>>,
    ancestors: Vec<Vec<u32>>,
}

/// Opens every list, and takes the field at the next of `steps` in each record.
pub(crate) fn follow(column: &dyn Array, steps: &[usize]) -> Result<Followed> {
    let mut values = column.slice(0, column.len());
    let mut positions = UInt64Array::from_iter_values(0..column.len() as u64);
    let mut lengths: Option<Vec<usize>> = None;
    let mut ancestors: Vec<Vec<u32>> = Vec::new();
    let mut steps = steps.iter();
    loop {
        if let Some(item) = item_field(values.data_type()) {
            let lists = cast(&values, &DataType::LargeList(item.clone()))?;
            let lists = lists.as_list::<i64>();
            let (item_positions, counts) = open_lists(lists, &positions);
            positions = item_positions;

            // Each list is replaced by its items, in its row's length and in the lists of ancestors.
            let mut counts_left = counts.iter();
            for length in lengths.get_or_insert_with(|| vec![1; column.len()]) {
                *length = counts_left.by_ref().take(*length).sum();
            }
            for records in &mut ancestors {
                *records = records
                    .iter()
                    .zip(&counts)
                    .flat_map(|(&record, &count)| repeat_n(record, count))
                    .collect();
            }
            values = lists.values().clone();
        } else if let Some(&step) = steps.next() {
            // A record that is null may have anything in its fields.
            positions = positions
                .iter()
                .map(|at| at.filter(|&at| values.is_valid(at as usize)))
                .collect();
            ancestors.push((0..positions.len() as u32).collect());
            values = values.as_struct().column(step).clone();
        } else {
            return Ok(Followed {
                values: take(&values, &positions, None)?,
                lengths,
                ancestors,
            });
        }
    }
}

/// The positions of the items of the lists at `positions`, and how many each list has.
fn open_lists(lists: &LargeListArray, positions: &UInt64Array) -> (UInt64Array, Vec<usize>) {
    let offsets = lists.offsets();
    let mut items = Vec::with_capacity(positions.len());
    let mut counts = Vec::with_capacity(positions.len());
    for list in positions {
        let list = list.map(|list| list as usize).filter(|&list| lists.is_valid(list));
        let range = list.map_or(0..0, |list| offsets[list] as u64..offsets[list + 1] as u64);
        counts.push((range.end - range.start) as usize);
        items.extend(range);
    }
    (items.into(), counts)
}
