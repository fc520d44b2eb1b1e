//! What the cells of a link table mean: a weight, or a direction.
//!
//! The public functions are for a program that has a table's rows in several places, as Spark has. In an Arrow column,
//! each cell is read by itself, so batches need nothing from one another. Only a file that is separated by semicolons
//! has a decimal sign that depends on its other rows.

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, BooleanArray, Float64Array};
use arrow_buffer::ScalarBuffer;
use arrow_cast::cast;
use arrow_schema::DataType;
use linkweave_linkgraph::{self as linkgraph, is_weight};

use crate::table::{Decimals, as_text, parse_number};
use crate::{Error, Result};

/// Reads a column of weights, by the rules of [`add_links`](super::NetworkBuilder::add_links) for an Arrow table.
///
/// The column may hold numbers, or text such as `1,5` and `1 234.5`. A cell that is no weight gives a null, and
/// [`parse_weight`] tells why.
///
/// ```
/// use arrow_array::{Float64Array, StringArray};
///
/// let weights = linkweave::network::link_weights(&StringArray::from(vec!["1,5", "2", "-1"]))?;
/// assert_eq!(weights, Float64Array::from(vec![Some(1.5), Some(2.0), None]));
/// # Ok::<(), linkweave::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the column can be read neither as numbers nor as text.
pub fn link_weights(column: &dyn Array) -> Result<Float64Array> {
    let usable = |number: Option<f64>| number.filter(|&number| is_weight(number));
    if column.data_type().is_integer() || column.data_type().is_floating() {
        let numbers = cast(column, &DataType::Float64)?;
        return Ok(numbers.as_primitive::<Float64Type>().iter().map(usable).collect());
    }
    let texts = as_text(column)?;
    let numbers = texts.iter().map(|text| parse_number(text, Decimals::Unknown).ok());
    Ok(numbers.map(usable).collect())
}

/// Reads one cell as [`link_weights`] does. A null cell is the empty text. `place` names the table or the row in an
/// error.
///
/// # Errors
///
/// [`Error::Input`] if the text is no number, or is not from 0 to 1e100. A number such as `1,234` is refused too,
/// because its comma may mark decimals or thousands.
pub fn parse_weight(text: &str, place: &str) -> Result<f64> {
    let weight =
        parse_number(text, Decimals::Unknown).map_err(|cause| Error::input(place, unreadable_weight(cause)))?;
    if !is_weight(weight) {
        return Err(Error::input(place, linkgraph::Error::BadWeight(weight)));
    }
    Ok(weight)
}

/// For each cell of one of the [`types`](super::LinkColumns::types) columns, whether it makes its link undirected.
///
/// # Errors
///
/// Fails if the column cannot be read as text.
pub fn undirected_rows(column: &dyn Array) -> Result<BooleanArray> {
    Ok(as_text(column)?
        .iter()
        .map(|cell| Some(says_undirected(cell)))
        .collect())
}

/// This is Gephi's rule. Any other word leaves a row directed, so a `type` that means something else does no harm.
#[inline(always)]
pub(super) fn says_undirected(cell: &str) -> bool {
    cell.trim().eq_ignore_ascii_case("undirected")
}

pub(super) fn unreadable_weight(cause: impl std::fmt::Display) -> String {
    format!("cannot read the weight: {cause}. Correct it, or ask for no weights")
}

/// A column of numbers as weights, with no copy if they are floats. It gives `None` if one is missing or out of range.
pub(super) fn numeric_weights(column: &dyn Array) -> Result<Option<ScalarBuffer<f64>>> {
    let column = cast(column, &DataType::Float64)?;
    let weights = column.as_primitive::<Float64Type>().values();
    let are_usable = column.null_count() == 0 && weights.iter().all(|&weight| is_weight(weight));
    Ok(are_usable.then(|| weights.clone()))
}
