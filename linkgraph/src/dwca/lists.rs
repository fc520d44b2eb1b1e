//! The values in a cell.

use memchr::{memchr, memchr_iter};

use super::table::Field;
use super::terms;
use crate::{Error, trim_id};

/// What splits the cells of a field.
pub(super) struct Separators<'a> {
    /// The field's `delimitedBy`.
    declared: Option<&'a str>,
    /// Whether `|` separates values, as the standard recommends for lists.
    bars: bool,
}

impl<'a> Separators<'a> {
    pub fn of(field: &'a Field) -> Self {
        match field.delimited_by.as_deref() {
            Some(" | ") => Self {
                declared: None,
                bars: true,
            },
            // GBIF declares `;` for verbatim.txt too, where lists still have their publisher's bars.
            declared => Self {
                declared,
                bars: terms::is_list(&field.term),
            },
        }
    }

    /// Calls `visit` with each value of a trimmed cell. Values are trimmed and not empty.
    #[inline(always)]
    pub fn split(&self, cell: &str, mut visit: impl FnMut(&str) -> Result<(), Error>) -> Result<(), Error> {
        let mut visit = |value: &str| if value.is_empty() { Ok(()) } else { visit(value) };
        if cell.is_empty() {
            return Ok(());
        }
        if let Some(separator) = self.declared {
            for piece in cell.split(separator) {
                self.split_at_bars(piece, &mut visit)?;
            }
            Ok(())
        } else if self.bars && memchr(b'|', cell.as_bytes()).is_some() {
            self.split_at_bars(cell, &mut visit)
        } else {
            visit(cell)
        }
    }

    /// A bar separates values if it is between spaces or before a URI. Any other bar belongs to the value, as in
    /// `gi|123|gb|AB1.1|`.
    fn split_at_bars(&self, text: &str, mut visit: impl FnMut(&str) -> Result<(), Error>) -> Result<(), Error> {
        if !self.bars {
            return visit(trim_id(text));
        }
        let mut start = 0;
        for at in memchr_iter(b'|', text.as_bytes()) {
            let before = &text[..at];
            let after = &text[at + 1..];
            let is_spaced = before.chars().next_back().is_none_or(char::is_whitespace)
                && after.chars().next().is_none_or(char::is_whitespace);
            if is_spaced || terms::begins_with_uri(after.trim_start()) {
                visit(without_closing_bars(&text[start..at]))?;
                start = at + 1;
            }
        }
        visit(without_closing_bars(&text[start..]))
    }
}

/// Trims a value, and removes the bars after a URI. Some lists of URIs end with a bar, or have an empty place.
fn without_closing_bars(value: &str) -> &str {
    let value = trim_id(value);
    if !value.ends_with('|') {
        return value;
    }
    let open = value.trim_end_matches('|').trim_end();
    if open.is_empty() || (terms::begins_with_uri(open) && !open.contains('|')) {
        open
    } else {
        value
    }
}
