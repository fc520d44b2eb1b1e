//! Prefixes that several entities claim.

use std::fmt;

use linkweave_prefix_trie::Conflict;

use super::Entities;
use super::identity::{is_id_column, is_naming_column};
use crate::Case;
use crate::job::{counted, quoted};
use crate::table::as_text;
use crate::warning::{Cases, Message, list_cases};

/// At most this many claimants of a prefix are described.
const MAX_CLAIMANTS: usize = 5;

/// The prefixes that several entities claim. It displays as a sentence that names the first few.
///
/// The entities' [matcher](Entities::matcher) has the full list.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflicts {
    /// The name of the table of entities.
    pub table: String,
    /// How many prefixes are claimed by several entities.
    pub count: usize,
    /// The first ten of those prefixes.
    pub prefixes: Vec<ContestedPrefix>,
}

/// A prefix that several entities claim.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ContestedPrefix {
    /// The prefix.
    pub prefix: String,
    /// How many entities claim it.
    pub count: usize,
    /// The first five of those entities.
    pub claimants: Vec<Claimant>,
}

/// An entity that claims a contested prefix.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claimant {
    /// The position in [`Entities::rows`] of the row that has the prefix.
    pub row: usize,
    /// A cell of that row that tells it from the other claimants, such as its name.
    pub label: String,
    /// Where the row is in its file, in words.
    place: String,
}

impl Entities {
    /// The prefixes that several entities claim, if there are any.
    pub fn conflicts(&self) -> Option<Conflicts> {
        let conflicts: Vec<_> = self.matcher().conflicts().collect();
        if conflicts.is_empty() {
            return None;
        }
        let label_columns = self.label_columns();
        let shown = conflicts.iter().take(Cases::SHOWN);
        Some(Conflicts {
            table: self.layout.name.clone(),
            count: conflicts.len(),
            prefixes: shown
                .map(|conflict| self.contested_prefix(conflict, &label_columns))
                .collect(),
        })
    }

    /// The columns that may tell claimants apart, best first: the given column of ids, names, other ids, the rest.
    fn label_columns(&self) -> Vec<usize> {
        let names = &self.layout.columns;
        let mut columns: Vec<_> = (0..names.len())
            .filter(|&column| column != self.prefix_column())
            .collect();
        columns.sort_by_key(|&column| {
            let name = &names[column];
            (
                Some(column) != self.id_column(),
                !is_naming_column(name),
                is_id_column(name),
            )
        });
        columns
    }

    fn contested_prefix(&self, conflict: &Conflict, label_columns: &[usize]) -> ContestedPrefix {
        let rows: Vec<_> = conflict
            .entities
            .iter()
            .take(MAX_CLAIMANTS)
            .map(|&row| row as usize)
            .collect();
        let tells_apart = |column| {
            rows.iter()
                .any(|&row| self.cell(column, row) != self.cell(column, rows[0]))
        };
        let best = label_columns.iter().find(|&&column| tells_apart(column));
        let column = best.or(label_columns.first()).copied().unwrap_or(self.prefix_column());

        let claimant = |&row: &usize| Claimant {
            row,
            label: self.cell(column, row),
            place: self.row_name(row),
        };
        ContestedPrefix {
            prefix: conflict.prefix.to_string(),
            count: conflict.entities.len(),
            claimants: rows.iter().map(claimant).collect(),
        }
    }

    fn cell(&self, column: usize, row: usize) -> String {
        let cell = as_text(&self.rows().column(column).slice(row, 1));
        cell.map(|cell| cell.get(0).to_owned()).unwrap_or_default()
    }
}

impl Conflicts {
    /// The warning for a job that goes on. `consequence` says what it does with the prefixes.
    pub(crate) fn message(&self, consequence: &str) -> Message {
        let cases = self.prefixes.iter().map(|contested| Case::quoted(&contested.prefix));
        Message::about(&self.table, format!("{}. {consequence}", self.describe()))
            .counting(self.count as u64)
            .with_cases(cases.collect())
    }

    fn describe(&self) -> String {
        let cases = list_cases(&self.prefixes, self.count as u64);
        format!("{} claimed by several entities: {cases}", counted(self.count, "prefix"))
    }
}

impl fmt::Display for Conflicts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.table, self.describe())
    }
}

impl fmt::Display for ContestedPrefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names: Vec<_> = self.claimants.iter().map(ToString::to_string).collect();
        if self.count > self.claimants.len() {
            names.push("others".to_owned());
        }
        write!(f, "{} by {}", quoted(&self.prefix), names.join(" and "))
    }
}

impl fmt::Display for Claimant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", quoted(&self.label), self.place)
    }
}
