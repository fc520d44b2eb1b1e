//! The columns that a job needs, and how they are found.

use super::header::{filled_cells_in, looks_like_url};
use super::names::{find_column, loose_name, positions_where};
use crate::{ColumnFault, ColumnRole, Error, Result};

/// A column that a job needs, with the name that the user gave and the names that such a column usually has.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Role<'a> {
    /// What the column holds.
    pub holds: ColumnRole,
    /// The name that the user gave, if any.
    pub named: Option<&'a str>,
    /// Lists of usual names. A later list is tried only if no column fits an earlier one.
    pub usual: &'static [&'static [&'static str]],
    /// Whether the column holds URLs, so that it can be found by its content.
    pub holds_urls: bool,
    /// Whether the column is an end of a link, so that the table may be an edge list with no header.
    pub is_an_end: bool,
}

impl<'a> Role<'a> {
    pub const fn new(holds: ColumnRole, named: Option<&'a str>, usual: &'static [&'static [&'static str]]) -> Self {
        Self {
            holds,
            named,
            usual,
            holds_urls: false,
            is_an_end: false,
        }
    }

    /// The same role with another given name, or with none.
    pub fn renamed<'b>(&self, named: Option<&'b str>) -> Role<'b> {
        Role {
            holds: self.holds,
            named,
            usual: self.usual,
            holds_urls: self.holds_urls,
            is_an_end: self.is_an_end,
        }
    }

    pub fn of_urls(mut self) -> Self {
        self.holds_urls = true;
        self
    }

    pub fn of_ends(mut self) -> Self {
        self.is_an_end = true;
        self
    }

    /// Whether a cell could be this column's name.
    pub(super) fn could_be_called(&self, cell: &str) -> bool {
        match self.named {
            Some(name) => loose_name(name) == loose_name(cell),
            None => self.usual.concat().contains(&loose_name(cell).as_str()),
        }
    }

    /// Finds the column by its given name, which must exist, or else by a usual name.
    pub fn find_optional(&self, table: &str, columns: &[String]) -> Result<Option<usize>> {
        if let Some(name) = self.named {
            return find_column(table, columns, name).map(Some);
        }
        for names in self.usual {
            match positions_where(columns, |column| names.contains(&loose_name(column).as_str()))[..] {
                [] => {}
                [only] => return Ok(Some(only)),
                ref several => return Err(self.several_candidates(table, columns, several)),
            }
        }
        Ok(None)
    }

    /// Finds the column by its name. A column of URLs is otherwise found by the content of a `sample` of rows.
    pub fn find(&self, table: &str, columns: &[String], sample: &[Vec<String>]) -> Result<usize> {
        if let Some(column) = self.find_optional(table, columns)? {
            return Ok(column);
        }
        let mut candidates = Vec::new();
        if self.holds_urls {
            candidates
                .extend((0..columns.len()).filter(|&column| columns.len() == 1 || is_mostly_urls(sample, column)));
        }
        match candidates[..] {
            [only] => Ok(only),
            [] => Err(ColumnFault::NoCandidate { role: self.holds }.in_table(table, columns)),
            _ => Err(self.several_candidates(table, columns, &candidates)),
        }
    }

    /// Whether a table has this column by its name or by its content, and not just as its only column.
    #[cfg(feature = "xlsx")]
    pub(super) fn is_plainly_in(&self, table: &super::Layout) -> bool {
        let is_named = matches!(self.find_optional(&table.name, &table.columns), Ok(Some(_)));
        let has_urls = (0..table.columns.len()).any(|column| is_mostly_urls(&table.sample, column));
        is_named || (self.holds_urls && has_urls)
    }

    fn several_candidates(&self, table: &str, columns: &[String], candidates: &[usize]) -> Error {
        let names: Vec<_> = candidates.iter().map(|&column| columns[column].clone()).collect();
        ColumnFault::SeveralCandidates { role: self.holds }.in_table(table, &names)
    }
}

fn is_mostly_urls(rows: &[Vec<String>], column: usize) -> bool {
    let cells = filled_cells_in(rows, column);
    2 * cells.iter().filter(|cell| looks_like_url(cell)).count() > cells.len()
}
