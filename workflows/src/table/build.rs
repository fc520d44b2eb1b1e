//! Columns of results, from iterators.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int64Array, LargeStringArray, TimestampMillisecondArray};

pub(crate) fn texts<T: AsRef<str>>(cells: impl IntoIterator<Item = Option<T>>) -> ArrayRef {
    Arc::new(cells.into_iter().collect::<LargeStringArray>())
}

/// A number that does not fit in an `i64` becomes a null.
pub(crate) fn numbers<T: TryInto<i64>>(cells: impl IntoIterator<Item = Option<T>>) -> ArrayRef {
    Arc::new(
        cells
            .into_iter()
            .map(|cell| cell?.try_into().ok())
            .collect::<Int64Array>(),
    )
}

pub(crate) fn flags(cells: impl IntoIterator<Item = bool>) -> ArrayRef {
    Arc::new(cells.into_iter().map(Some).collect::<BooleanArray>())
}

/// Times in UTC, from milliseconds since 1970.
pub(crate) fn times(cells: impl IntoIterator<Item = Option<i64>>) -> ArrayRef {
    Arc::new(
        cells
            .into_iter()
            .collect::<TimestampMillisecondArray>()
            .with_timezone("UTC"),
    )
}

#[cfg(any(feature = "corpus", feature = "scraper"))]
pub(crate) fn lists(cells: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> ArrayRef {
    use arrow_array::builder::{LargeListBuilder, LargeStringBuilder};
    let mut lists = LargeListBuilder::new(LargeStringBuilder::new());
    for cell in cells {
        lists.append_value(cell.into_iter().map(Some));
    }
    Arc::new(lists.finish())
}
