//! The functions of [`lru`](crate::lru) over Arrow columns.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{LargeListBuilder, LargeStringBuilder};
use linkweave_lru::{self as lru, Lru};
use rayon::prelude::*;

use crate::job::{Cases, quoted};
use crate::table::{as_text, slices};
use crate::{Job, Result};

/// A function from text to text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UrlFunction {
    /// [`Lru::from_url`]
    ToLru,
    /// [`Lru::to_url`]
    FromLru,
    /// [`lru::normalize`]
    Normalize,
    /// [`lru::domain`]
    Domain,
}

impl UrlFunction {
    /// The function of one value.
    pub fn of(self, text: &str) -> Result<Option<String>, lru::Error> {
        match self {
            Self::ToLru => Lru::from_url(text).map(|lru| Some(lru.into())),
            Self::FromLru => text.parse::<Lru>()?.to_url().map(Some),
            Self::Normalize => lru::normalize(text).map(Some),
            Self::Domain => lru::domain(text),
        }
    }

    /// The function of each value. Unreadable ones give nulls, and one warning with their rows.
    pub fn of_column(self, chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
        map(chunks, job, |text| self.of(text), |values| Arc::new(arrow_array::LargeStringArray::from_iter(values)))
    }
}

/// The stems of a URL's LRU, each with its tag.
pub fn stems(url: &str) -> Result<Vec<String>, lru::Error> {
    Ok(Lru::from_url(url)?.stems().map(|stem| stem.to_string()).collect())
}

/// [`stems`] of each value, as a column of lists.
pub fn stems_of_column(chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
    map(
        chunks,
        job,
        |url| stems(url).map(Some),
        |values| {
            let mut lists = LargeListBuilder::new(LargeStringBuilder::new());
            lists.extend(values.into_iter().map(|stems| stems.map(|stems| stems.into_iter().map(Some))));
            Arc::new(lists.finish())
        },
    )
}

/// Gives at least one chunk, so that the result's type is known.
fn map<T>(
    chunks: &[ArrayRef],
    job: &Job,
    function: impl Fn(&str) -> Result<Option<T>, lru::Error> + Sync,
    collect: impl Fn(Vec<Option<T>>) -> ArrayRef + Sync,
) -> Result<Vec<ArrayRef>> {
    let slices = slices(chunks);
    let firsts: Vec<_> =
        slices.iter().scan(0, |rows, slice| Some(std::mem::replace(rows, *rows + slice.len()))).collect();
    job.progress().begin("reading URLs", "rows", Some(slices.iter().map(|slice| slice.len() as u64).sum()))?;
    let map_slice = |(slice, first): (&ArrayRef, usize)| {
        let mut unreadable = Cases::default();
        let map_value = |(text, row): (&str, usize)| {
            function(text).unwrap_or_else(|error| {
                if error != lru::Error::Empty {
                    unreadable.add(|| format!("row {row}, {}: {error}", quoted(text)));
                }
                None
            })
        };
        let array = collect(as_text(slice)?.iter().zip(first..).map(map_value).collect());
        job.progress().advance(slice.len() as u64)?;
        Ok((array, unreadable))
    };
    let (arrays, cases): (Vec<_>, Vec<_>) = slices.par_iter().zip(firsts).map(map_slice).collect::<Result<_>>()?;
    let mut unreadable = Cases::default();
    cases.into_iter().for_each(|mut later| unreadable.absorb(&mut later));
    unreadable.report(job, "the column", "value", "that cannot be read, left null");
    Ok(if arrays.is_empty() { vec![collect(Vec::new())] } else { arrays })
}
