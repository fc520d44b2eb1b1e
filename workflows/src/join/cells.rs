//! The URLs of a row, which may be in lists, in prose and in several columns.

use std::borrow::Cow;
use std::ops::Range;

use arrow_array::ArrayRef;
use hashbrown::HashSet;
use linkweave_lru::{Prefix, Rules, find_urls, split_urls};

use crate::Result;
use crate::table::{Items, Texts};
use crate::url_cells::{is_one_url, is_written_list};

/// About how many URLs to gather from some rows before matching them together.
pub(super) const RUN_URLS: usize = 1024;

/// One of a row's URLs.
pub(super) struct Found<'a> {
    pub text: Cow<'a, str>,
    /// `None` for the empty URL of a row that has none.
    pub source: Option<Source>,
}

impl Found<'_> {
    /// Stands for a row that has no URL.
    pub const NONE: Self = Self {
        text: Cow::Borrowed(""),
        source: None,
    };
}

/// Where in a batch a URL was found.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    /// The position among the columns of URLs.
    pub column: usize,
    /// The position among that column's items.
    pub item: usize,
}

/// A batch's columns of URLs.
pub(super) struct UrlCells {
    columns: Vec<Items>,
    in_text: bool,
}

impl UrlCells {
    pub fn new<'a>(columns: impl Iterator<Item = &'a ArrayRef>, in_text: bool) -> Result<Self> {
        Ok(Self {
            columns: columns.map(|column| Items::of(column)).collect::<Result<_>>()?,
            in_text,
        })
    }

    /// The cells, if there is one column and it holds neither lists nor prose. Most such cells are one URL.
    pub fn as_plain(&self) -> Option<&Texts> {
        let [column] = &self.columns[..] else { return None };
        (!self.in_text && !column.are_lists()).then_some(&column.texts)
    }

    /// Appends a row's URLs to `found`. A row that has none gives an empty one.
    ///
    /// A post often repeats its link in another field, so a later column adds only the pages that are new.
    #[inline(always)]
    pub fn read<'a>(&'a self, row: usize, found: &mut Vec<Found<'a>>) {
        let first = found.len();
        for (index, column) in self.columns.iter().enumerate() {
            let earlier = found.len();
            for item in column.range(row) {
                let source = Some(Source { column: index, item });
                for_each_url(column.texts.get(item), self.in_text, |text| {
                    found.push(Found { text, source });
                });
            }
            if earlier > first && found.len() > earlier {
                drop_repeats(found, first..earlier);
            }
        }
        if found.len() == first {
            found.push(Found::NONE);
        }
    }
}

/// Removes each URL that comes after the `earlier` ones and is the same page as one of them.
fn drop_repeats(found: &mut Vec<Found<'_>>, earlier: Range<usize>) {
    let later = found.split_off(earlier.end);
    let known: HashSet<_> = found[earlier].iter().map(|url| page_of(&url.text)).collect();
    found.extend(later.into_iter().filter(|url| !known.contains(&page_of(&url.text))));
}

/// What all the spellings of a URL have in common.
#[derive(PartialEq, Eq, Hash)]
enum Page {
    Readable(Prefix),
    Unreadable(String),
}

fn page_of(url: &str) -> Page {
    match Prefix::new(url, Rules::default()) {
        Ok(prefix) => Page::Readable(prefix),
        Err(_) => Page::Unreadable(url.to_owned()),
    }
}

/// Calls `visit` with each URL in a cell. With `in_text` the cell is prose. Otherwise it is a URL or a list of them.
#[inline(always)]
pub(crate) fn for_each_url<'a>(cell: &'a str, in_text: bool, mut visit: impl FnMut(Cow<'a, str>)) {
    if in_text {
        for url in find_urls(cell) {
            visit(url);
        }
    } else if is_one_url(cell) {
        if !cell.trim_ascii_start().is_empty() {
            visit(Cow::Borrowed(cell));
        }
    } else if is_written_list(cell) {
        for_each_quoted(cell, visit);
    } else {
        for url in split_urls(cell) {
            visit(Cow::Borrowed(url));
        }
    }
}

/// Calls `visit` with each string of a list as Python or JSON writes it.
fn for_each_quoted<'a>(mut list: &'a str, mut visit: impl FnMut(Cow<'a, str>)) {
    while let Some(start) = list.find(['\'', '"']) {
        let rest = &list[start..];
        if let Some(inside) = rest.strip_prefix('\'') {
            let (item, after) = inside.split_once('\'').unwrap_or((inside, ""));
            visit(Cow::Borrowed(item));
            list = after;
        } else {
            let mut parser = jiter::Jiter::new(rest.as_bytes());
            let Ok(item) = parser.next_str() else {
                visit(Cow::Borrowed(rest));
                return;
            };
            visit(Cow::Owned(item.to_owned()));
            list = &rest[parser.current_index()..];
        }
    }
}
