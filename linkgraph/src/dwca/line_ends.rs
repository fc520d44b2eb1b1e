//! Finding the line ends that a file really has.
//!
//! GBIF's reader accepts any kind of line end, so many archives declare the wrong one.

use std::cmp::Reverse;

use hashbrown::HashMap;
use memchr::{memchr_iter, memchr2};

use super::table::Table;

/// How much of a file's start is looked at.
pub(super) const PEEKED_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct LineEnds {
    pub of_rows: u8,
    /// It can differ from that of the rows, if the header was added on another system.
    pub of_header: u8,
    /// How many cells most rows have, if that is known.
    pub usual_cells: Option<usize>,
}

impl LineEnds {
    /// Finds the line ends from the start of a file.
    ///
    /// The line end that was not declared wins if it gives more rows of one width, and most of its lines are such rows.
    /// A few stray line ends inside cells do not pass that test.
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

        let with_declared = commonest_width(table, rows, declared);
        let with_other = commonest_width(table, rows, other);
        // The carriage return of a Windows line end does not count as a line end of its own.
        let other_ends = memchr_iter(other, rows)
            .filter(|&end| !rows[end..].starts_with(b"\r\n"))
            .count();
        let gives_more_rows = with_other.rows > with_declared.rows.max(1);
        let most_lines_are_rows = (other_ends / 2..=other_ends + 1).contains(&with_other.rows);
        let is_declared_absent = !start.contains(&declared) && start.contains(&other);
        if is_declared_absent || (gives_more_rows && most_lines_are_rows) {
            Self {
                of_rows: other,
                of_header,
                usual_cells: with_other.cells,
            }
        } else {
            Self {
                of_rows: declared,
                of_header,
                usual_cells: with_declared.cells,
            }
        }
    }
}

/// The commonest number of cells in a line.
#[derive(Default)]
struct Width {
    cells: Option<usize>,
    /// How many lines have that number.
    rows: usize,
}

pub(super) fn other_line_end(terminator: u8) -> Option<u8> {
    match terminator {
        b'\n' => Some(b'\r'),
        b'\r' => Some(b'\n'),
        _ => None,
    }
}

/// The commonest width among the lines that have all the table's fields.
fn commonest_width(table: &Table, text: &[u8], terminator: u8) -> Width {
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
    match commonest {
        Some((cells, rows)) => Width {
            cells: Some(cells),
            rows,
        },
        None => Width::default(),
    }
}
