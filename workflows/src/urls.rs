//! The functions of [`lru`](crate::lru) over Arrow columns.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::NullBufferBuilder;
use linkweave_lru::{self as lru, Lru};
use rayon::prelude::*;

use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::table::{Items, SLICE_ROWS, TextBuilder, Texts, as_text, follow, is_list, list_array, slices, text_array};
use crate::url_cells::{is_one_url, refuse_records};
use crate::{Job, Result};

/// What to say of a text that holds several URLs, where one is wanted.
pub const SEVERAL_URLS_ADVICE: &str = "find_urls makes a list of them";

/// So many rows of text take less time than handing them to other threads would save.
const FEW_ROWS: usize = 2048;
const FEW_BYTES: usize = 1 << 19;

/// A function from text to text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

    /// Its name in Python and in the command, which is also that of its column.
    pub fn name(self) -> &'static str {
        match self {
            Self::ToLru => "to_lru",
            Self::FromLru => "from_lru",
            Self::Normalize => "normalize",
            Self::Domain => "domain",
            Self::Actor => "actor",
        }
    }

    /// The function of one value.
    pub fn of(self, text: &str) -> Result<Option<String>, lru::Error> {
        let mut value = String::new();
        self.write(text, &mut value)?;
        Ok(Some(value).filter(|value| !value.is_empty()))
    }

    /// Appends the function of one value, if it has any.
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

    /// The function of each value, or of each item of a column of lists. Values that cannot be read, or that hold
    /// several URLs, give nulls and one warning with their rows. Arrow's string views give views.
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

/// Whether a text is a list of URLs, with `|` or white space between them or as Python or JSON writes one.
pub fn holds_several(text: &str) -> bool {
    !is_one_url(text)
}

/// The stems of a URL's LRU, each with its tag.
pub fn stems(url: &str) -> Result<Vec<String>, lru::Error> {
    Ok(Lru::from_url(url)?
        .as_str()
        .split_terminator('|')
        .map(String::from)
        .collect())
}

/// [`stems`] of each value, as a column of lists.
pub fn stems_of_column(chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
    map_items(chunks, "reading URLs", job, |texts, faults| {
        let mut stems = TextBuilder::like(texts, 8 * texts.len());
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
pub fn find_urls_in_column(chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
    let slices = begin(chunks, "finding URLs", job)?;
    let find_in_slice = |(slice, _): &(ArrayRef, usize)| {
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
        job.progress().advance(slice.len() as u64)?;
        Ok(list_array(Arc::new(urls.finish()), lengths, nulls))
    };
    map_slices(&slices, needs_threads(chunks), find_in_slice)
}

/// The values of a slice that a function could not take.
#[derive(Default)]
pub(crate) struct Faults {
    /// The slice's first row.
    first: usize,
    /// If the values are the items of lists, where each row's end.
    ends: Option<Vec<usize>>,
    unreadable: Cases,
    several: Cases,
}

impl Faults {
    #[inline(always)]
    pub fn is_one_url(&mut self, item: usize, text: &str) -> bool {
        let is_one = is_one_url(text);
        if !is_one {
            let row = self.row_of(item);
            self.several.add(|| format!("row {row}"));
        }
        is_one
    }

    /// Puts the function of a text in `value`, which is left empty if there is none.
    #[inline(always)]
    fn apply(&mut self, function: UrlFunction, item: usize, text: &str, value: &mut String) {
        value.clear();
        if self.is_one_url(item, text)
            && let Err(error) = function.write(text, value)
            && error != lru::Error::Empty
        {
            let row = self.row_of(item);
            self.unreadable.add(|| format!("row {row}, {}: {error}", quoted(text)));
        }
    }

    fn row_of(&self, item: usize) -> usize {
        self.first
            + self
                .ends
                .as_ref()
                .map_or(item, |ends| ends.partition_point(|&end| end <= item))
    }
}

/// Maps a column's values, or the items of its lists, a slice at a time on several threads.
pub(crate) fn map_items(
    chunks: &[ArrayRef],
    step: &str,
    job: &Job,
    map: impl Fn(&Texts, &mut Faults) -> ArrayRef + Sync,
) -> Result<Vec<ArrayRef>> {
    let slices = begin(chunks, step, job)?;
    let map_slice = |(slice, first): &(ArrayRef, usize)| {
        let mut faults = Faults {
            first: *first,
            ..Faults::default()
        };
        let mapped = if is_list(slice.data_type()) {
            let items = follow(slice, &[])?;
            let lengths = items.lengths.unwrap_or_default();
            faults.ends = Some(running_totals(lengths.iter().copied()).split_off(1));
            list_array(
                map(&as_text(&items.values)?, &mut faults),
                lengths,
                slice.logical_nulls(),
            )
        } else {
            map(&as_text(slice)?, &mut faults)
        };
        job.progress().advance(slice.len() as u64)?;
        Ok((mapped, faults))
    };
    let (arrays, faults): (Vec<_>, Vec<_>) = map_slices(&slices, needs_threads(chunks), map_slice)?
        .into_iter()
        .unzip();
    let mut all = Faults::default();
    for mut later in faults {
        all.unreadable.absorb(&mut later.unreadable);
        all.several.absorb(&mut later.several);
    }
    all.unreadable.report(
        job,
        WarningKind::Skipped,
        "the column",
        "value",
        "that cannot be read, left null",
    );
    all.several.report(
        job,
        WarningKind::Skipped,
        "the column",
        "value",
        &format!("with several URLs, left null ({SEVERAL_URLS_ADVICE})"),
    );
    Ok(arrays)
}

/// Whether a column may be work enough for the functions here to share it among threads. For any other they start no
/// thread pool, and end within milliseconds.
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

/// The column in slices, each with its first row. There is at least one, so that the result's type is known.
fn begin(chunks: &[ArrayRef], step: &str, job: &Job) -> Result<Vec<(ArrayRef, usize)>> {
    let rows: usize = chunks.iter().map(|chunk| chunk.len()).sum();
    let mut slices = slices(chunks, (rows / 16).clamp(FEW_ROWS, SLICE_ROWS));
    if slices.is_empty() {
        slices.push(chunks.first().cloned().unwrap_or_else(|| text_array([""; 0])));
    }
    refuse_records("the column", "column", slices[0].data_type())?;
    job.progress().begin(step, "rows", Some(rows as u64))?;
    let firsts = running_totals(slices.iter().map(|slice| slice.len()));
    Ok(slices.into_iter().zip(firsts).collect())
}

fn map_slices<T: Send>(
    slices: &[(ArrayRef, usize)],
    on_threads: bool,
    map: impl Fn(&(ArrayRef, usize)) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    if on_threads {
        slices.par_iter().map(map).collect()
    } else {
        slices.iter().map(map).collect()
    }
}

/// From 0 to the sum.
fn running_totals(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut totals = vec![0];
    let mut total = 0;
    for number in numbers {
        total += number;
        totals.push(total);
    }
    totals
}
