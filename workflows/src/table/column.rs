//! Arrow columns seen as text.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, StringViewBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array, LargeStringArray, StringArray, StringViewArray};
use arrow_buffer::OffsetBuffer;
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{EncoderOptions, make_encoder};
use arrow_schema::{DataType, Field};

use super::lists::{Ancestors, Followed, follow, is_list, item_type};
use crate::Result;

/// The number of rows in a piece of parallel work.
pub(crate) const SLICE_ROWS: usize = 1 << 15;
/// A float holds every whole number below this exactly.
const MAX_EXACT_FLOAT: f64 = 9e15;

/// A column of text in any of Arrow's three layouts.
#[derive(Debug, Clone)]
pub(crate) enum Texts {
    Small(StringArray),
    Large(LargeStringArray),
    View(StringViewArray),
}

impl Texts {
    /// Returns `None` unless the column is already text. [`as_text`] takes any column.
    pub fn of(array: &dyn Array) -> Option<Self> {
        match array.data_type() {
            DataType::Utf8 => Some(Self::Small(array.as_string().clone())),
            DataType::LargeUtf8 => Some(Self::Large(array.as_string().clone())),
            DataType::Utf8View => Some(Self::View(array.as_string_view().clone())),
            _ => None,
        }
    }

    /// A row's text. It is empty for a null.
    #[inline(always)]
    pub fn get(&self, row: usize) -> &str {
        match self {
            Self::Small(array) if array.is_valid(row) => array.value(row),
            Self::Large(array) if array.is_valid(row) => array.value(row),
            Self::View(array) if array.is_valid(row) => array.value(row),
            _ => "",
        }
    }

    /// The column as `LargeUtf8`. String views stay views, so that nothing is copied.
    pub fn to_array(&self) -> Result<ArrayRef> {
        Ok(match self {
            Self::Small(array) => cast(array, &DataType::LargeUtf8)?,
            Self::Large(array) => Arc::new(array.clone()),
            Self::View(array) => Arc::new(array.clone()),
        })
    }

    /// The column as `LargeUtf8`, with nulls in place of empty texts.
    pub fn filled(&self) -> ArrayRef {
        Arc::new(
            self.iter()
                .map(|text| Some(text).filter(|text| !text.is_empty()))
                .collect::<LargeStringArray>(),
        )
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Small(array) => array.len(),
            Self::Large(array) => array.len(),
            Self::View(array) => array.len(),
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|row| self.get(row))
    }
}

/// Builds a column of text.
pub(crate) enum TextBuilder {
    Large(LargeStringBuilder),
    View(StringViewBuilder),
}

impl TextBuilder {
    /// A builder of string views if `texts` are views. The caller would otherwise convert the result, on one thread.
    pub fn like(texts: &Texts, rows: usize) -> Self {
        // The sizes are guesses from the number of rows. By default the builder would take 16 KiB even for one row.
        let block_bytes = (32 * rows).clamp(64, 1 << 20) as u32;
        match texts {
            Texts::View(_) => Self::View(StringViewBuilder::with_capacity(rows).with_fixed_block_size(block_bytes)),
            _ => Self::Large(LargeStringBuilder::with_capacity(rows, 16 * rows)),
        }
    }

    /// An empty text becomes a null.
    #[inline(always)]
    pub fn push_unless_empty(&mut self, text: &str) {
        let value = Some(text).filter(|text| !text.is_empty());
        match self {
            Self::Large(builder) => builder.append_option(value),
            Self::View(builder) => builder.append_option(value),
        }
    }

    pub fn finish(self) -> ArrayRef {
        match self {
            Self::Large(mut builder) => Arc::new(builder.finish()),
            Self::View(mut builder) => Arc::new(builder.finish()),
        }
    }
}

pub(crate) fn is_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_text(values),
        other => matches!(other, DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View),
    }
}

/// Any column as text. A column that is already text is not copied.
pub(crate) fn as_text(array: &dyn Array) -> Result<Texts> {
    if let Some(texts) = Texts::of(array) {
        return Ok(texts);
    }
    let data_type = array.data_type();
    let texts = if data_type.is_floating() {
        floats_as_text(array)?
    } else if data_type.is_nested() {
        nested_as_text(array)?
    } else {
        cast(array, &DataType::LargeUtf8)?.as_string().clone()
    };
    Ok(Texts::Large(texts))
}

/// Whole numbers get no `.0`, because pandas turns integers into floats as soon as one is missing. NaN becomes a null.
fn floats_as_text(array: &dyn Array) -> Result<LargeStringArray> {
    let numbers = cast(array, &DataType::Float64)?;
    let as_text = |number: Option<f64>| {
        number
            .filter(|number| !number.is_nan())
            .map(|number| number.to_string())
    };
    Ok(numbers.as_primitive::<Float64Type>().iter().map(as_text).collect())
}

/// A list is written with `|` between its items. Records, and lists where that would be unclear, are JSON.
fn nested_as_text(array: &dyn Array) -> Result<LargeStringArray> {
    let items = if item_type(array.data_type()).is_nested() {
        None
    } else {
        Some(Items::of(array)?)
    };
    let field = Arc::new(Field::new("", array.data_type().clone(), true));
    let options = EncoderOptions::default();
    let Ok(mut encoder) = make_encoder(&field, array, &options) else {
        // JSON has no maps whose keys are numbers.
        let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
        return Ok((0..array.len())
            .map(|row| formatter.value(row).try_to_string().map(Some))
            .collect::<Result<_, _>>()?);
    };

    let mut texts = LargeStringBuilder::new();
    let mut text = Vec::new();
    for row in 0..array.len() {
        text.clear();
        if array.is_valid(row) {
            match &items {
                Some(items) if can_join_with_bars(items, row) => join_with_bars(items, row, &mut text),
                _ => encoder.encode(row, &mut text),
            }
        }
        texts.append_value(String::from_utf8_lossy(&text));
    }
    Ok(texts.finish())
}

fn join_with_bars(items: &Items, row: usize, out: &mut Vec<u8>) {
    for (index, item) in items.of_row(row).enumerate() {
        if index > 0 {
            out.push(b'|');
        }
        out.extend_from_slice(item.as_bytes());
    }
}

/// Whether a row's items could be told apart again. A URL with no scheme would be read as part of the one before it.
fn can_join_with_bars(items: &Items, row: usize) -> bool {
    let is_bare_url = |item: &str| item.contains('.') && !item.contains("://") && linkweave_lru::has_known_suffix(item);
    let is_clear = |(index, item): (usize, &str)| !item.contains('|') && (index == 0 || !is_bare_url(item));
    items.of_row(row).enumerate().all(is_clear)
}

pub(crate) fn text_array<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> ArrayRef {
    Arc::new(LargeStringArray::from_iter_values(texts))
}

/// A column of sums of weights. It holds integers if all the sums are whole, as counts of links are.
pub(crate) fn amounts(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    let values = Float64Array::from_iter_values(values);
    let is_whole = |&value: &f64| value == value as i64 as f64 && value.abs() < MAX_EXACT_FLOAT;
    if values.values().iter().all(is_whole) {
        let integers = values.values().iter().map(|&value| value as i64);
        Arc::new(Int64Array::from_iter_values(integers))
    } else {
        Arc::new(values)
    }
}

/// A column's chunks, cut into slices of at most so many rows.
pub(crate) fn slices(chunks: &[ArrayRef], rows: usize) -> Vec<ArrayRef> {
    let mut slices = Vec::new();
    for chunk in chunks {
        for start in (0..chunk.len()).step_by(rows) {
            slices.push(chunk.slice(start, rows.min(chunk.len() - start)));
        }
    }
    slices
}

/// A column whose cells are texts or lists of texts. A cell that is no list has one item.
#[derive(Debug, Clone)]
pub(crate) struct Items {
    /// The items of all the cells.
    pub texts: Texts,
    /// Where each list starts in `texts`. `None` if the cells are not lists.
    offsets: Option<OffsetBuffer<i64>>,
    pub(super) ancestors: Ancestors,
}

impl Items {
    pub fn of(column: &dyn Array) -> Result<Self> {
        if let Some(lists) = column.as_list_opt::<i64>()
            && lists.null_count() == 0
            && is_text(lists.values().data_type())
        {
            return Ok(Self {
                offsets: Some(lists.offsets().clone()),
                ..Self::single(as_text(lists.values())?)
            });
        }
        if !is_list(column.data_type()) {
            return Ok(Self::single(as_text(column)?));
        }
        let Followed { values, lengths, .. } = follow(column, &[])?;
        Ok(Self {
            offsets: lengths.map(OffsetBuffer::from_lengths),
            ..Self::single(as_text(&values)?)
        })
    }

    /// Each of these texts is one cell.
    pub fn single(texts: Texts) -> Self {
        Self {
            texts,
            offsets: None,
            ancestors: Ancestors::default(),
        }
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
