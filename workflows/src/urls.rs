//! The functions of [`lru`] over Arrow columns.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBufferBuilder;
use linkweave_lru::{self as lru, Lru};
use rayon::prelude::*;

use crate::table::{Items, SLICE_ROWS, TextBuilder, Texts, as_text, follow, is_list, list_array, slices, text_array};
use crate::url_cells::{is_one_url, refuse_records};
use crate::warning::Cases;
use crate::{Case, Job, Position, Result, WarningKind};

/// The words that a warning uses when a text holds several URLs and one is wanted.
pub const SEVERAL_URLS_ADVICE: &str = "find_urls makes a list of them";

/// A column of at most this many rows and bytes is quicker to do on one thread than to share.
const FEW_ROWS: usize = 2048;
const FEW_BYTES: usize = 1 << 19;
/// A column is cut into about this many slices, so that the threads end at about the same time.
const TARGET_SLICES: usize = 16;
/// Room is reserved for this many stems in each URL.
const USUAL_STEMS: usize = 8;

/// A function from text to text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum UrlFunction {
    /// [`Lru::from_url`]
    ToLru,
    /// [`Lru::to_url`]
    FromLru,
    /// [`lru::normalize`]
    Normalize,
    /// [`lru::domain`]
    Domain,
    /// [`lru::actor`]
    Actor,
}

impl UrlFunction {
    /// Every function.
    pub const ALL: [Self; 5] = [Self::Normalize, Self::Domain, Self::Actor, Self::ToLru, Self::FromLru];

    /// The function's name in snake case. A join gives this name to the column of its results.
    pub fn name(self) -> &'static str {
        match self {
            Self::ToLru => "to_lru",
            Self::FromLru => "from_lru",
            Self::Normalize => "normalize",
            Self::Domain => "domain",
            Self::Actor => "actor",
        }
    }

    /// Applies the function to one text. The result is `None` if it would be empty.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a web URL or, for [`FromLru`](Self::FromLru), not an LRU.
    pub fn of(self, text: &str) -> Result<Option<String>, lru::Error> {
        let mut value = String::new();
        self.write(text, &mut value)?;
        Ok(Some(value).filter(|value| !value.is_empty()))
    }

    /// Applies the function to one text, and appends the result to `out`.
    #[inline(always)]
    pub(crate) fn write(self, text: &str, out: &mut String) -> Result<(), lru::Error> {
        match self {
            Self::ToLru => Lru::write_from_url(text, out),
            Self::FromLru => Lru::write_to_url(text, out),
            Self::Normalize => lru::write_normalized(text, out),
            Self::Domain => lru::write_domain(text, out),
            Self::Actor => lru::write_actor(text, out),
        }
    }

    /// Applies the function to each value of a column, or to each item of a column of lists.
    ///
    /// A value that cannot be read, or that holds several URLs, gives a null. One warning lists the rows of each kind.
    /// A column of Arrow's string views gives string views.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the column holds records, and
    /// [`Error::Interrupted`](crate::Error::Interrupted) if the job is cancelled.
    pub fn of_column(self, chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
        map_items(chunks, "reading URLs", job, |texts, faults| {
            let mut values = TextBuilder::like(texts, texts.len());
            let mut value = String::new();
            for (item, text) in texts.iter().enumerate() {
                faults.apply(self, item, text, &mut value);
                values.push_unless_empty(&value);
            }
            values.finish()
        })
    }
}

/// Whether a text is a list of URLs.
///
/// The URLs may have `|` or white space between them, or be written as a Python or JSON list.
pub fn holds_several(text: &str) -> bool {
    !is_one_url(text)
}

/// The stems of a URL's LRU, each with its tag.
///
/// # Errors
///
/// Fails if the text is not a web URL.
pub fn stems(url: &str) -> Result<Vec<String>, lru::Error> {
    Ok(Lru::from_url(url)?
        .as_str()
        .split_terminator('|')
        .map(String::from)
        .collect())
}

/// [`stems`] of each value, as a column of lists.
///
/// # Errors
///
/// [`Error::Input`](crate::Error::Input) if the column holds records, and
/// [`Error::Interrupted`](crate::Error::Interrupted) if the job is cancelled.
pub fn stems_of_column(chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
    map_items(chunks, "reading URLs", job, |texts, faults| {
        let mut stems = TextBuilder::like(texts, USUAL_STEMS * texts.len());
        let mut lengths = vec![0; texts.len()];
        let mut nulls = NullBufferBuilder::new(texts.len());
        let mut lru = String::new();
        for (item, text) in texts.iter().enumerate() {
            faults.apply(UrlFunction::ToLru, item, text, &mut lru);
            let mut start = 0;
            for end in memchr::memchr_iter(b'|', lru.as_bytes()) {
                stems.push_unless_empty(&lru[start..end]);
                lengths[item] += 1;
                start = end + 1;
            }
            nulls.append(!lru.is_empty());
        }
        list_array(stems.finish(), lengths, nulls.finish())
    })
}

/// [`lru::find_urls`] of each text, as a column of lists. A null gives a null, and a list of texts gives one list.
///
/// # Errors
///
/// [`Error::Input`](crate::Error::Input) if the column holds records, and
/// [`Error::Interrupted`](crate::Error::Interrupted) if the job is cancelled.
pub fn find_urls_in_column(chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
    map_slices(chunks, "finding URLs", job, |slice, _| {
        let texts = Items::of(slice)?;
        let nulls = slice.logical_nulls();
        let mut urls = LargeStringBuilder::new();
        let mut lengths = vec![0; slice.len()];
        for (row, length) in lengths.iter_mut().enumerate() {
            for url in texts.of_row(row).flat_map(lru::find_urls) {
                urls.append_value(url);
                *length += 1;
            }
        }
        Ok(list_array(Arc::new(urls.finish()), lengths, nulls))
    })
}

/// The values of a slice that a function could not take.
#[derive(Default)]
pub(crate) struct Faults {
    /// The row of the column at which the slice starts.
    first_row: usize,
    /// If the values are the items of lists, the position at which each row's items end.
    row_ends: Option<Vec<usize>>,
    unreadable: Cases,
    several: Cases,
}

impl Faults {
    /// Whether a text is one URL. If it is several, its row is noted for the warning.
    #[inline(always)]
    pub fn check_one_url(&mut self, item: usize, text: &str) -> bool {
        let is_one = is_one_url(text);
        if !is_one {
            let row = self.row_of(item);
            self.several.add(|| Case::at(None, row));
        }
        is_one
    }

    /// Applies a function to a text, and puts the result in `value`. If there is none, `value` is left empty.
    #[inline(always)]
    fn apply(&mut self, function: UrlFunction, item: usize, text: &str, value: &mut String) {
        value.clear();
        if self.check_one_url(item, text)
            && let Err(error) = function.write(text, value)
            && error != lru::Error::Empty
        {
            let row = self.row_of(item);
            self.unreadable
                .add(|| Case::at(None, row).with_cell(text).because(error));
        }
    }

    fn row_of(&self, item: usize) -> Position {
        let row = match &self.row_ends {
            Some(ends) => self.first_row + ends.partition_point(|&end| end <= item),
            None => self.first_row + item,
        };
        Position::Row(row as u64)
    }

    fn absorb(&mut self, later: &mut Self) {
        self.unreadable.absorb(&mut later.unreadable);
        self.several.absorb(&mut later.several);
    }

    fn report(&self, job: &Job) {
        let report =
            |cases: &Cases, fault| cases.report_under(job, WarningKind::UnreadableUrls, "the column", "value", fault);
        report(&self.unreadable, "that cannot be read, left null");
        let several = format!("with several URLs, left null ({SEVERAL_URLS_ADVICE})");
        report(&self.several, &several);
    }
}

/// Maps a column's values, or the items of its lists, a slice at a time on several threads.
pub(crate) fn map_items(
    chunks: &[ArrayRef],
    step: &str,
    job: &Job,
    map: impl Fn(&Texts, &mut Faults) -> ArrayRef + Sync,
) -> Result<Vec<ArrayRef>> {
    let results = map_slices(chunks, step, job, |slice, first_row| {
        let mut faults = Faults {
            first_row,
            ..Faults::default()
        };
        if !is_list(slice.data_type()) {
            return Ok((map(&as_text(slice)?, &mut faults), faults));
        }
        let items = follow(slice, &[])?;
        let lengths = items.lengths.unwrap_or_default();
        faults.row_ends = Some(running_totals(lengths.iter().copied()).split_off(1));
        let mapped = map(&as_text(&items.values)?, &mut faults);
        Ok((list_array(mapped, lengths, slice.logical_nulls()), faults))
    })?;

    let mut arrays = Vec::new();
    let mut all_faults = Faults::default();
    for (array, mut faults) in results {
        arrays.push(array);
        all_faults.absorb(&mut faults);
    }
    all_faults.report(job);
    Ok(arrays)
}

/// Whether a column may be large enough for the functions of this module to share it among threads.
///
/// For a smaller column they start no thread pool, and they end within milliseconds.
pub fn needs_threads(chunks: &[ArrayRef]) -> bool {
    if chunks.iter().map(|chunk| chunk.len()).sum::<usize>() > FEW_ROWS {
        return true;
    }
    let mut bytes = 0;
    for chunk in chunks {
        // A row of any other type may be a long list.
        let Some(texts) = Texts::of(chunk) else { return true };
        bytes += texts.iter().map(str::len).sum::<usize>();
    }
    bytes > FEW_BYTES
}

/// Cuts a column into slices, and calls `map` with each slice and the row at which it starts.
fn map_slices<T: Send>(
    chunks: &[ArrayRef],
    step: &str,
    job: &Job,
    map: impl Fn(&ArrayRef, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let rows: usize = chunks.iter().map(|chunk| chunk.len()).sum();
    let mut slices = slices(chunks, (rows / TARGET_SLICES).clamp(FEW_ROWS, SLICE_ROWS));
    // An empty column still gives one result, so that the caller knows its type.
    if slices.is_empty() {
        slices.push(chunks.first().cloned().unwrap_or_else(|| text_array([""; 0])));
    }
    refuse_records("the column", "column", slices[0].data_type())?;

    job.progress().begin(step, "rows", Some(rows as u64))?;
    let first_rows = running_totals(slices.iter().map(|slice| slice.len()));
    let map_slice = |(slice, first_row): (&ArrayRef, usize)| {
        let mapped = map(slice, first_row)?;
        job.progress().advance(slice.len() as u64)?;
        Ok(mapped)
    };
    if needs_threads(chunks) {
        slices.par_iter().zip(first_rows).map(map_slice).collect()
    } else {
        slices.iter().zip(first_rows).map(map_slice).collect()
    }
}

/// 0, followed by the total after each number.
fn running_totals(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut totals = vec![0];
    let mut total = 0;
    for number in numbers {
        total += number;
        totals.push(total);
    }
    totals
}
