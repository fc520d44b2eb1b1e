//! Small operations on the columns of a network.

use std::cmp::Reverse;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, RecordBatch, UInt32Array};
use arrow_cast::cast;
use arrow_schema::{DataType, FieldRef};
use arrow_select::take::take;
use hashbrown::HashMap;
use linkweave_linkgraph::Node;

use crate::error::Fault;
use crate::job::quoted;
use crate::table::{Decimals, as_text, is_text, parse_number};
use crate::{InputFault, Result};

/// A named, typed column with a value for each node, or for each link.
pub(super) type Column = (FieldRef, ArrayRef);

pub(super) fn integers(values: impl IntoIterator<Item = u32>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.into_iter().map(i64::from)))
}

pub(super) fn floats(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

pub(super) fn columns_of(batch: &RecordBatch) -> Vec<Column> {
    let fields = batch.schema_ref().fields().iter().cloned();
    fields.zip(batch.columns().iter().cloned()).collect()
}

/// The values of some nodes, or all the values if `nodes` is `None`.
pub(super) fn select(values: ArrayRef, nodes: Option<&[Node]>) -> Result<ArrayRef> {
    let Some(nodes) = nodes else { return Ok(values) };
    Ok(take(&values, &UInt32Array::from(nodes.to_vec()), None)?)
}

/// The attribute `name` as numbers, with minus infinity where there is no value. Numbers may be written as text.
pub(super) fn as_numbers(name: &str, values: &ArrayRef) -> Result<Vec<f64>> {
    if values.data_type().is_integer() || values.data_type().is_floating() {
        let numbers = cast(values, &DataType::Float64)?;
        let score = |number: Option<f64>| number.filter(|number| !number.is_nan()).unwrap_or(f64::NEG_INFINITY);
        return Ok(numbers.as_primitive::<Float64Type>().iter().map(score).collect());
    }

    let unreadable = |cause| {
        let fault = Fault::new(InputFault::BadValue, cause).of_column(name);
        fault.in_table(format!("the attribute {}", quoted(name)))
    };
    let mut numbers = Vec::with_capacity(values.len());
    for text in as_text(values)?.iter() {
        if text.trim().is_empty() {
            numbers.push(f64::NEG_INFINITY);
        } else {
            numbers.push(parse_number(text, Decimals::Unknown).map_err(unreadable)?);
        }
    }
    Ok(numbers)
}

/// The first `known` values, and then nulls, for a graph of `node_count` nodes.
pub(super) fn padded(values: &ArrayRef, known: usize, node_count: usize) -> Result<ArrayRef> {
    if node_count == known {
        return Ok(values.clone());
    }
    let rows: UInt32Array = (0..node_count)
        .map(|node| (node < known).then_some(node as u32))
        .collect();
    Ok(take(values, &rows, None)?)
}

/// The `new` values, with the `old` ones where `rows` is null, in a type that holds both.
pub(super) fn keep_where_absent(old: &ArrayRef, new: ArrayRef, rows: &UInt32Array) -> Result<ArrayRef> {
    let common = common_type(old.data_type(), new.data_type());
    let has_row = (0..rows.len()).map(|node| Some(rows.is_valid(node))).collect();
    Ok(arrow_select::zip::zip(
        &has_row,
        &cast(&new, &common)?,
        &cast(old, &common)?,
    )?)
}

fn common_type(one: &DataType, other: &DataType) -> DataType {
    if one == other && !is_text(one) {
        one.clone()
    } else if one.is_integer() && other.is_integer() {
        DataType::Int64
    } else if one.is_numeric() && other.is_numeric() {
        DataType::Float64
    } else {
        DataType::LargeUtf8
    }
}

/// The groups that a column's distinct values make, numbered from the largest.
pub(super) struct ValueGroups {
    /// The group of each row.
    pub group_of: Vec<u32>,
    /// The value of each group. It is null for the group of blank cells.
    pub values: ArrayRef,
}

impl ValueGroups {
    pub fn of(column: &ArrayRef) -> Result<Self> {
        struct Group {
            size: u32,
            first_row: u32,
        }

        let texts = as_text(column)?;
        let mut groups = HashMap::new();
        for (text, row) in texts.iter().zip(0..) {
            let group = groups.entry(text.trim()).or_insert(Group {
                size: 0,
                first_row: row,
            });
            group.size += 1;
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_unstable_by_key(|(text, group)| (Reverse(group.size), text.is_empty(), *text));

        let numbers: HashMap<_, _> = groups.iter().map(|&(text, _)| text).zip(0..).collect();
        let first_rows: UInt32Array = groups
            .iter()
            .map(|(text, group)| (!text.is_empty()).then_some(group.first_row))
            .collect();
        Ok(Self {
            group_of: texts.iter().map(|text| numbers[text.trim()]).collect(),
            values: take(column, &first_rows, None)?,
        })
    }
}
