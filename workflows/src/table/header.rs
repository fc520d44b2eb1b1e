//! Finding the header among the first rows of a text table.
//!
//! A table may have titles above its header, or no header at all.

use linkweave_lru::{Prefix, Rules};

use super::{Role, TextOptions};

/// The names of a table's columns, and how many of its first rows come before the data.
#[derive(Debug, PartialEq)]
pub(super) struct Header {
    pub columns: Vec<String>,
    pub rows_before_data: usize,
    /// False if the table has no header, and the names are made up.
    pub is_written: bool,
}

impl Header {
    /// Finds the header among a table's first rows, none of which is blank.
    pub fn find(rows: &[Vec<String>], roles: &[Role<'_>], options: &TextOptions) -> Self {
        let start = usize::from(rows.first().is_some_and(|row| declares_delimiter(row)));
        if options.no_header {
            return Self::made_up(rows, start, roles);
        }
        if let Some(at) = row_naming_roles(rows, start, roles) {
            return Self::written(rows, at);
        }
        let first = first_row_after_titles(rows, start);
        if first < rows.len() && !begins_with_data(&rows[first..]) {
            Self::written(rows, first)
        } else {
            Self::made_up(rows, first, roles)
        }
    }

    /// The position of the header or, if there is none, of the first row of data.
    pub fn first_row(&self) -> usize {
        self.rows_before_data - usize::from(self.is_written)
    }

    fn written(rows: &[Vec<String>], at: usize) -> Self {
        let names = rows[at].iter().take(used_width(&rows[at..]));
        Self {
            columns: names.map(|name| name.trim().to_owned()).collect(),
            rows_before_data: at + 1,
            is_written: true,
        }
    }

    fn made_up(rows: &[Vec<String>], first_row: usize, roles: &[Role<'_>]) -> Self {
        let columns = match used_width(&rows[first_row..]) {
            1 => {
                // `0` asks for the first column, and is no name.
                let given = roles.first().and_then(|role| role.named).filter(|name| *name != "0");
                vec![given.unwrap_or("url").to_owned()]
            }
            width => (1..=width).map(|number| format!("column_{number}")).collect(),
        };
        Self {
            columns,
            rows_before_data: first_row,
            is_written: false,
        }
    }
}

/// Whether a row is Excel's `sep=;` line.
fn declares_delimiter(row: &[String]) -> bool {
    count_filled(row) == 1 && row[0].len() <= "sep=;".len() && row[0].to_lowercase().starts_with("sep=")
}

/// The first row from `start` on that names all the wanted columns, and has only titles above it.
fn row_naming_roles(rows: &[Vec<String>], start: usize, roles: &[Role<'_>]) -> Option<usize> {
    if roles.is_empty() {
        return None;
    }
    // One usual name, such as `link`, could be a value. It counts only under rows that are too narrow to be the header.
    let is_strong_evidence = roles.len() > 1 || roles.iter().any(|role| role.named.is_some());

    for (at, row) in rows.iter().enumerate().skip(start) {
        // Below the first row, a number or a URL is more likely to be data.
        let is_first = at == start;
        let names =
            |role: &Role<'_>, cell: &str| role.could_be_called(cell) && (is_first || cell.parse::<usize>().is_err());
        let names_all = roles.iter().all(|role| row.iter().any(|cell| names(role, cell)));
        if !names_all || (!is_first && has_url(row)) {
            continue;
        }

        let is_title = |above: &Vec<String>| {
            let filled = count_filled(above);
            filled < count_filled(row) || (!has_url(above) && (is_strong_evidence || filled == 1))
        };
        if rows[start..at].iter().all(is_title) {
            return Some(at);
        }
    }
    None
}

/// The first row from `start` on that is not a title. A title is a single cell, in a table whose rows mostly have more.
fn first_row_after_titles(rows: &[Vec<String>], start: usize) -> usize {
    let is_wide = 2 * rows.iter().filter(|row| count_filled(row) > 1).count() > rows.len();
    let is_title = |row: &[String]| is_wide && count_filled(row) == 1 && !row[0].is_empty() && !has_url(row);
    (start..rows.len()).find(|&at| !is_title(&rows[at])).unwrap_or(start)
}

/// Whether the first of these rows is data, because it has a URL or a prefix.
fn begins_with_data(rows: &[Vec<String>]) -> bool {
    let Some((first, below)) = rows.split_first() else {
        return false;
    };
    let is_data = |(column, cell): (usize, &String)| is_plainly_url(cell) || is_one_of_prefixes(cell, below, column);
    first.iter().enumerate().any(is_data)
}

/// A name with a dot may be a domain or a column's name. It is a domain if half of the cells below it are prefixes too.
fn is_one_of_prefixes(cell: &str, rows_below: &[Vec<String>], column: usize) -> bool {
    let name = cell.trim().to_lowercase();
    if !is_prefix(cell) || name.ends_with(".url") || name.ends_with(".link") {
        return false;
    }
    let below = filled_cells_in(rows_below, column);
    2 * below.iter().filter(|cell| is_prefix(cell)).count() >= below.len()
}

/// The number of columns up to the last that has a value. Spreadsheets also save empty columns at the right.
fn used_width(rows: &[Vec<String>]) -> usize {
    let last_used = rows
        .iter()
        .filter_map(|row| row.iter().rposition(|cell| is_filled(cell)))
        .max();
    last_used.map_or(0, |last| last + 1)
}

pub(super) fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

fn count_filled(row: &[String]) -> usize {
    row.iter().filter(|cell| is_filled(cell)).count()
}

/// The cells of a column that are not blank.
pub(super) fn filled_cells_in(rows: &[Vec<String>], column: usize) -> Vec<&String> {
    let cells = rows.iter().filter_map(|row| row.get(column));
    cells.filter(|cell| is_filled(cell)).collect()
}

fn has_url(row: &[String]) -> bool {
    row.iter().any(|cell| looks_like_url(cell))
}

/// This is stricter than the matcher, which takes `file.txt` for a URL.
pub(super) fn looks_like_url(cell: &str) -> bool {
    is_plainly_url(cell) || linkweave_lru::has_known_suffix(first_prefix(cell))
}

/// Whether a cell is a URL that cannot be a column's name. `user.name` and `lemonde.fr` could be either.
fn is_plainly_url(cell: &str) -> bool {
    let first = first_prefix(cell).to_lowercase();
    is_prefix(cell) && (first.contains(['/', '|']) || ["www.", ".", "*."].iter().any(|start| first.starts_with(start)))
}

fn is_prefix(cell: &str) -> bool {
    Prefix::new(first_prefix(cell), Rules::default()).is_ok()
}

fn first_prefix(cell: &str) -> &str {
    let prefixes = linkweave_lru::split_prefixes(cell, None);
    prefixes.first().copied().unwrap_or_default()
}
