//! Finding a table's header and its columns.

use linkweave_lru::{Prefix, Rules};

use crate::job::quoted;
use crate::{Error, Result};

/// A column that a job needs: the name that the user gave, or the names that such a column usually has.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Role<'a> {
    /// What it holds, for messages.
    pub holds: &'static str,
    pub named: Option<&'a str>,
    /// Lists of usual names. A later list is tried only if no column fits an earlier one.
    pub usual: &'static [&'static [&'static str]],
    pub holds_urls: bool,
    /// Whether it is an end of a link, so that the table may be an edge list with no header.
    pub is_an_end: bool,
}

impl<'a> Role<'a> {
    pub const fn new(holds: &'static str, named: Option<&'a str>, usual: &'static [&'static [&'static str]]) -> Self {
        Self {
            holds,
            named,
            usual,
            holds_urls: false,
            is_an_end: false,
        }
    }

    pub fn renamed<'b>(&self, named: Option<&'b str>) -> Role<'b> {
        Role {
            holds: self.holds,
            named,
            usual: self.usual,
            holds_urls: self.holds_urls,
            is_an_end: self.is_an_end,
        }
    }

    pub fn of_urls(self) -> Self {
        Self {
            holds_urls: true,
            ..self
        }
    }

    pub fn of_ends(self) -> Self {
        Self {
            is_an_end: true,
            ..self
        }
    }

    fn could_be(&self, cell: &str) -> bool {
        match self.named {
            Some(name) => loosely(name) == loosely(cell),
            None => self.usual.concat().contains(&loosely(cell).as_str()),
        }
    }

    /// The column, if the table has one of that name or of a usual one.
    pub fn find_optional(&self, table: &str, columns: &[String]) -> Result<Option<usize>> {
        if let Some(name) = self.named {
            return find_column(table, columns, name).map(Some);
        }
        for names in self.usual {
            match matching(columns, |column| names.contains(&loosely(column).as_str()))[..] {
                [] => {}
                [only] => return Ok(Some(only)),
                ref several => return Err(self.one_of(table, columns, several)),
            }
        }
        Ok(None)
    }

    /// The column, by its name or else, for URLs, by the first rows' content.
    pub fn find(&self, table: &str, columns: &[String], sample: &[Vec<String>]) -> Result<usize> {
        if let Some(column) = self.find_optional(table, columns)? {
            return Ok(column);
        }
        let is_of_urls = |&column: &usize| {
            let filled = sample
                .iter()
                .filter_map(|row| row.get(column))
                .filter(|cell| !cell.trim().is_empty());
            columns.len() == 1 || 2 * filled.clone().filter(|cell| looks_like_url(cell)).count() > filled.count()
        };
        match (0..columns.len())
            .filter(|_| self.holds_urls)
            .filter(is_of_urls)
            .collect::<Vec<_>>()[..]
        {
            [only] => Ok(only),
            [] => Err(self.unclear(table, columns, "no column seems to hold")),
            ref several => Err(self.one_of(table, columns, several)),
        }
    }

    fn one_of(&self, table: &str, columns: &[String], candidates: &[usize]) -> Error {
        let names: Vec<_> = candidates.iter().map(|&column| columns[column].clone()).collect();
        self.unclear(table, &names, "several columns could hold")
    }

    fn unclear(&self, table: &str, columns: &[String], problem: &str) -> Error {
        Error::Column(format!(
            "{table}: {problem} {}; name one of: {}",
            self.holds,
            listed(columns)
        ))
    }
}

/// The column of exactly this name, else of one that differs in case, spaces or `[]`, else at this position from 0.
pub(crate) fn find_column(table: &str, columns: &[String], name: &str) -> Result<usize> {
    let mut found = matching(columns, |column| column == name);
    if found.is_empty() {
        found = matching(columns, |column| loosely(column) == loosely(name));
    }
    match (&found[..], name.parse()) {
        (&[only], _) => Ok(only),
        ([], Ok(position)) if position < columns.len() => Ok(position),
        ([], _) => Err(Error::Column(format!(
            "{table}: there is no column {}; the columns are: {}",
            quoted(name),
            listed(&likeliest_first(columns, name))
        ))),
        _ => Err(Error::Column(format!(
            "{table}: several columns are called {}: {}",
            quoted(name),
            listed(columns)
        ))),
    }
}

/// `name`, with `suffix` and then a number added if that is what it takes to differ from the `taken` ones.
pub(crate) fn free_name(name: &str, suffix: &str, taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{suffix}_{number}"));
    [name.to_owned(), format!("{name}{suffix}")]
        .into_iter()
        .chain(numbered)
        .find(|name| !taken(name))
        .unwrap_or_default()
}

fn matching(columns: &[String], fits: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..columns.len()).filter(|&column| fits(&columns[column])).collect()
}

pub(crate) fn loosely(name: &str) -> String {
    name.replace("[]", "")
        .chars()
        .filter(|&c| !c.is_whitespace() && !matches!(c, '_' | '-' | '\u{feff}'))
        .flat_map(char::to_lowercase)
        .collect()
}

/// A post can have hundreds of fields, and a message lists only the first: those that end as a path does go before.
fn likeliest_first(columns: &[String], path: &str) -> Vec<String> {
    let last_key = |path: &str| loosely(path.rsplit('.').next().unwrap_or_default());
    let mut sorted = columns.to_vec();
    sorted.sort_by_cached_key(|column| last_key(column) != last_key(path));
    sorted
}

fn listed(columns: &[String]) -> String {
    let names: Vec<_> = columns.iter().take(100).map(|column| quoted(column)).collect();
    names.join(", ") + if columns.len() > names.len() { ", …" } else { "" }
}

/// Stricter than matching, to which `file.txt` is a URL.
pub(super) fn looks_like_url(cell: &str) -> bool {
    is_plainly_url(cell) || linkweave_lru::has_known_suffix(first_prefix(cell))
}

/// Whether a cell cannot be a column's name, as `user.name` or `lemonde.fr` could.
fn is_plainly_url(cell: &str) -> bool {
    let first = first_prefix(cell).to_lowercase();
    is_prefix(cell) && (first.contains(['/', '|']) || ["www.", ".", "*."].iter().any(|start| first.starts_with(start)))
}

fn is_prefix(cell: &str) -> bool {
    Prefix::new(first_prefix(cell), Rules::default()).is_ok()
}

fn first_prefix(cell: &str) -> &str {
    linkweave_lru::split_prefixes(cell, None)
        .first()
        .copied()
        .unwrap_or_default()
}

/// Whether the first of these rows is data. A dotted name is, if it stands above others like it.
fn begins_with_data(rows: &[Vec<String>]) -> bool {
    let is_data = |(column, cell): (usize, &String)| {
        let below = rows[1..]
            .iter()
            .filter_map(|row| row.get(column))
            .filter(|cell| !cell.trim().is_empty());
        let names_urls = [".url", ".link"]
            .iter()
            .any(|ending| cell.trim().to_lowercase().ends_with(ending));
        is_plainly_url(cell)
            || (is_prefix(cell)
                && !names_urls
                && 2 * below.clone().filter(|cell| is_prefix(cell)).count() >= below.count())
    };
    rows.first().is_some_and(|row| row.iter().enumerate().any(is_data))
}

/// The names of a table's columns, and how many of its first rows come before the data.
#[derive(Debug, PartialEq)]
pub(super) struct Header {
    pub columns: Vec<String>,
    pub rows_before_data: usize,
    /// False if the names are made up.
    pub is_written: bool,
}

impl Header {
    /// The position of the header or, if there is none, of the first row of data.
    pub fn first_row(&self) -> usize {
        self.rows_before_data - usize::from(self.is_written)
    }
}

/// Finds the header among a text table's first rows, none of which is blank.
pub(super) fn find_header(rows: &[Vec<String>], roles: &[Role<'_>], no_header: bool) -> Header {
    let filled = |row: &[String]| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let has_url = |row: &[String]| row.iter().any(|cell| looks_like_url(cell));
    let is_sep_line =
        |row: &[String]| filled(row) == 1 && row[0].len() <= 5 && row[0].to_lowercase().starts_with("sep=");
    let start = usize::from(rows.first().is_some_and(|row| is_sep_line(row)));

    // The row that names the wanted columns, unless what lies above it looks like data. One usual name, such as
    // `link`, could be a value: it counts only under rows that are too narrow to be the header themselves.
    let is_telling = roles.len() > 1 || roles.iter().any(|role| role.named.is_some());
    let by_names = (start..rows.len()).find(|&at| {
        let row = &rows[at];
        let is_title = |above: &Vec<String>| {
            filled(above) < filled(row) || (!has_url(above) && (is_telling || filled(above) == 1))
        };
        !roles.is_empty()
            && roles.iter().all(|role| {
                row.iter()
                    .any(|cell| role.could_be(cell) && (at == start || cell.parse::<usize>().is_err()))
            })
            && (at == start || !has_url(row))
            && rows[start..at].iter().all(is_title)
    });
    // Otherwise the first that is not a title: one cell above rows that have more.
    let is_wide = 2 * rows.iter().filter(|row| filled(row) > 1).count() > rows.len();
    let is_title = |row: &[String]| is_wide && filled(row) == 1 && !row[0].is_empty() && !has_url(row);
    let first = (start..rows.len()).find(|&at| !is_title(&rows[at])).unwrap_or(start);
    let (at, is_written) = match by_names {
        _ if no_header => (start, false),
        Some(at) => (at, true),
        None => (first, first < rows.len() && !begins_with_data(&rows[first..])),
    };

    let used = |row: &Vec<String>| {
        row.iter()
            .rposition(|cell| !cell.trim().is_empty())
            .map_or(0, |last| last + 1)
    };
    let widest = rows[at.min(rows.len())..].iter().map(used).max().unwrap_or(0);
    let columns = match widest {
        // Spreadsheets save empty columns at the right as well.
        _ if is_written => rows[at]
            .iter()
            .take(widest)
            .map(|name| name.trim().to_owned())
            .collect(),
        1 => vec![
            roles
                .first()
                .and_then(|role| role.named)
                .filter(|name| *name != "0")
                .unwrap_or("url")
                .to_owned(),
        ],
        _ => (1..=widest).map(|number| format!("column_{number}")).collect(),
    };
    Header {
        columns,
        rows_before_data: at + usize::from(is_written),
        is_written,
    }
}
