//! The values in a cell.

use super::descriptor::Field;
use super::terms;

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
            Some(" | ") => Self { declared: None, bars: true },
            // GBIF declares `;` for verbatim.txt too, where lists still have their publisher's bars.
            declared => Self { declared, bars: terms::is_list(&field.term) },
        }
    }

    /// Replaces `values` with those of a cell, trimmed and not empty.
    pub fn split<'c>(&self, cell: &'c str, values: &mut Vec<&'c str>) {
        values.clear();
        match self.declared {
            Some(separator) => {
                for piece in cell.split(separator) {
                    self.split_at_bars(piece, values);
                }
            }
            None => self.split_at_bars(cell, values),
        }
        values.retain(|value| !value.is_empty());
    }

    /// A bar splits between spaces or before a URI. Any other belongs to the value, as in `gi|123|gb|AB1.1|`.
    fn split_at_bars<'c>(&self, text: &'c str, values: &mut Vec<&'c str>) {
        if !self.bars {
            values.push(text.trim());
            return;
        }
        let mut start = 0;
        for (at, _) in text.match_indices('|') {
            let before = &text[..at];
            let after = &text[at + 1..];
            let is_spaced = before.chars().next_back().is_none_or(char::is_whitespace)
                && after.chars().next().is_none_or(char::is_whitespace);
            if is_spaced || terms::begins_with_uri(after.trim_start()) {
                values.push(without_closing_bars(&text[start..at]));
                start = at + 1;
            }
        }
        values.push(without_closing_bars(&text[start..]));
    }
}

/// Some lists of URIs have a bar after the last one, or an empty place.
fn without_closing_bars(value: &str) -> &str {
    let value = value.trim();
    let open = value.trim_end_matches('|').trim_end();
    if open.is_empty() || (terms::begins_with_uri(open) && !open.contains('|')) { open } else { value }
}
