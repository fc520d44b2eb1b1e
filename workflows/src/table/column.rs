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

/// Rows to a piece of parallel work.
pub(crate) const SLICE_ROWS: usize = 1 << 15;

/// A column of text in any of Arrow's three layouts.
#[derive(Debug, Clone)]
pub(crate) enum Texts {
    Small(StringArray),
    Large(LargeStringArray),
    View(StringViewArray),
}

impl Texts {
    /// Gives nothing unless the column is text as it stands.
    pub fn of(array: &dyn Array) -> Option<Self> {
        match array.data_type() {
            DataType::Utf8 => Some(Self::Small(array.as_string().clone())),
            DataType::LargeUtf8 => Some(Self::Large(array.as_string().clone())),
            DataType::Utf8View => Some(Self::View(array.as_string_view().clone())),
            _ => None,
        }
    }

    /// A null is empty.
    #[inline(always)]
    pub fn get(&self, row: usize) -> &str {
        match self {
            Self::Small(array) if array.is_valid(row) => array.value(row),
            Self::Large(array) if array.is_valid(row) => array.value(row),
            Self::View(array) if array.is_valid(row) => array.value(row),
            _ => "",
        }
    }

    /// Views stay views, so that nothing is copied, and other texts become large ones.
    pub fn to_array(&self) -> Result<ArrayRef> {
        Ok(match self {
            Self::Small(array) => cast(array, &DataType::LargeUtf8)?,
            Self::Large(array) => Arc::new(array.clone()),
            Self::View(array) => Arc::new(array.clone()),
        })
    }

    /// With nulls in place of empty texts.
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

/// A column of text in the making.
pub(crate) enum TextBuilder {
    Large(LargeStringBuilder),
    View(StringViewBuilder),
}

impl TextBuilder {
    /// Views give views: whoever has those would otherwise convert the result, and on one thread.
    pub fn like(texts: &Texts, rows: usize) -> Self {
        // Left to itself, the builder would take 16 KiB even for one row.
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

/// Any column as text; text is not copied.
pub(crate) fn as_text(array: &dyn Array) -> Result<Texts> {
    if let Some(texts) = Texts::of(array) {
        return Ok(texts);
    }
    Ok(match array.data_type() {
        // Whole numbers lose their `.0`: pandas makes floats of integers as soon as one is missing.
        float if float.is_floating() => {
            let numbers = cast(array, &DataType::Float64)?;
            let numbers = numbers.as_primitive::<Float64Type>().iter();
            Texts::Large(
                numbers
                    .map(|number| number.filter(|n| !n.is_nan()).map(|n| n.to_string()))
                    .collect(),
            )
        }
        nested if nested.is_nested() => Texts::Large(nested_as_text(array)?),
        _ => Texts::Large(cast(array, &DataType::LargeUtf8)?.as_string().clone()),
    })
}

/// A list has `|` between its items. Records, and lists in which that would be unclear, are JSON.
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
        match &items {
            _ if array.is_null(row) => {}
            Some(items)
                if items
                    .of_row(row)
                    .enumerate()
                    .all(|(index, item)| can_follow_bar(index, item)) =>
            {
                for (index, item) in items.of_row(row).enumerate() {
                    text.extend((index > 0).then_some(b'|'));
                    text.extend_from_slice(item.as_bytes());
                }
            }
            _ => encoder.encode(row, &mut text),
        }
        texts.append_value(String::from_utf8_lossy(&text));
    }
    Ok(texts.finish())
}

/// A URL with no scheme would be read back as part of the one before it.
fn can_follow_bar(index: usize, item: &str) -> bool {
    let is_bare_url = || item.contains('.') && !item.contains("://") && linkweave_lru::has_known_suffix(item);
    !item.contains('|') && (index == 0 || !is_bare_url())
}

pub(crate) fn text_array<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> ArrayRef {
    Arc::new(LargeStringArray::from_iter_values(texts))
}

/// Sums of weights: integers when they all are, as counts of links.
pub(crate) fn amounts(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    let values = Float64Array::from_iter_values(values);
    if values
        .values()
        .iter()
        .all(|value| *value == *value as i64 as f64 && value.abs() < 9e15)
    {
        Arc::new(Int64Array::from_iter_values(
            values.values().iter().map(|&value| value as i64),
        ))
    } else {
        Arc::new(values)
    }
}

/// A column's chunks, cut into slices of at most so many rows.
pub(crate) fn slices(chunks: &[ArrayRef], rows: usize) -> Vec<ArrayRef> {
    let cut = |chunk: &ArrayRef| {
        let chunk = chunk.clone();
        (0..chunk.len())
            .step_by(rows)
            .map(move |start| chunk.slice(start, rows.min(chunk.len() - start)))
    };
    chunks.iter().flat_map(cut).collect()
}

/// A column whose cells are texts or lists of texts. A cell that is no list has one item.
#[derive(Debug, Clone)]
pub(crate) struct Items {
    pub texts: Texts,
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
