//! The line ends that a file really has. GBIF's reader takes any for any other, so archives get away with declaring
//! the wrong one.

use std::cmp::Reverse;

use hashbrown::HashMap;
use memchr::{memchr_iter, memchr2};

use super::descriptor::Table;

/// How much of a file's start is looked at.
pub(super) const PEEKED_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct LineEnds {
    pub of_rows: u8,
    /// A header may have been put in front of rows from another system.
    pub of_header: u8,
    /// How many cells most rows have, if that is known.
    pub usual_cells: Option<usize>,
}

impl LineEnds {
    /// The other line end wins if it gives more rows of one width, and most of its lines are such rows. Stray ones in
    /// cells do not.
    pub fn find(table: &Table, start: &[u8], header_lines: usize) -> Self {
        let declared = table.dialect.terminator;
        let Some(other) = other_line_end(declared) else {
            return Self {
                of_rows: declared,
                of_header: declared,
                usual_cells: None,
            };
        };
        let of_header = match memchr2(b'\n', b'\r', start) {
            Some(end) if start[end..].starts_with(b"\r\n") => b'\n',
            Some(end) => start[end],
            None => declared,
        };
        let rows = start
            .splitn(header_lines.saturating_add(1), |&byte| byte == of_header)
            .last()
            .unwrap_or_default();
        let (own_rows, own_cells) = commonest_width(table, rows, declared);
        let (other_rows, other_cells) = commonest_width(table, rows, other);
        let is_absent = !start.contains(&declared) && start.contains(&other);
        // The carriage return of a Windows line end is not one of its own.
        let other_ends = memchr_iter(other, rows)
            .filter(|&end| !rows[end..].starts_with(b"\r\n"))
            .count();
        let is_better = other_rows > own_rows.max(1) && (other_ends / 2..=other_ends + 1).contains(&other_rows);
        let (of_rows, usual_cells) = if is_absent || is_better {
            (other, other_cells)
        } else {
            (declared, own_cells)
        };
        Self {
            of_rows,
            of_header,
            usual_cells,
        }
    }
}

pub(super) fn other_line_end(terminator: u8) -> Option<u8> {
    match terminator {
        b'\n' => Some(b'\r'),
        b'\r' => Some(b'\n'),
        _ => None,
    }
}

/// Of the lines that have all the table's fields: how many share the commonest number of cells, and that number.
fn commonest_width(table: &Table, text: &[u8], terminator: u8) -> (usize, Option<usize>) {
    let least = table.width().max(2);
    let mut lines_by_cells = HashMap::<usize, usize>::new();
    for line in text.split(|&byte| byte == terminator) {
        let cells = memchr_iter(table.dialect.delimiter, line).count() + 1;
        if cells >= least {
            *lines_by_cells.entry(cells).or_default() += 1;
        }
    }
    let commonest = lines_by_cells
        .into_iter()
        .max_by_key(|&(cells, lines)| (lines, Reverse(cells)));
    commonest.map_or((0, None), |(cells, lines)| (lines, Some(cells)))
}
