//! The values in a cell.

use memchr::{memchr, memchr_iter};

use super::descriptor::Field;
use super::terms;
use crate::{Error, trim_id};

/// What splits the cells of a field.
pub(super) struct Separators<'a> {
    /// The field's `delimitedBy`.
    declared: Option<&'a str>,
    /// Whether bars split it, as the standard recommends for lists.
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
        let has_bar = || self.bars && memchr(b'|', cell.as_bytes()).is_some();
        match self.declared {
            _ if cell.is_empty() => Ok(()),
            Some(separator) => cell
                .split(separator)
                .try_for_each(|piece| self.split_at_bars(piece, &mut visit)),
            None if has_bar() => self.split_at_bars(cell, &mut visit),
            None => visit(cell),
        }
    }

    /// A bar splits between spaces or before a URI. Any other belongs to the value, as in `gi|123|gb|AB1.1|`.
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

/// Some lists of URIs have a bar after the last one, or an empty place.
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
