//! Which rows of a table are one entity.

use hashbrown::HashMap;
use linkweave_prefix_trie::Conflict;

use crate::table::Texts;

const NAMING_COLUMNS: [&str; 6] = ["id", "name", "media", "outlet", "label", "title"];

/// Whether a column of this name says which entity a row is about, as opposed to describing it.
pub(super) fn names_entities(column: &str) -> bool {
    let column = column.trim().to_lowercase();
    NAMING_COLUMNS.contains(&column.as_str()) || column.ends_with("_id")
}

/// For each row, the first row that has the same cells in these columns.
pub(super) fn first_equal_rows(columns: &[Texts], row_count: usize) -> Vec<u32> {
    let mut first_with = HashMap::with_capacity(row_count);
    let mut first_equal = Vec::with_capacity(row_count);
    for row in 0..row_count {
        let cells: Vec<_> = columns.iter().map(|column| column.get(row).trim()).collect();
        first_equal.push(*first_with.entry(cells).or_insert(row as u32));
    }
    first_equal
}

/// Rows being gathered into entities: a union-find in which an entity's first row is its root.
pub(super) struct RowSets {
    parents: Vec<u32>,
}

impl RowSets {
    /// Each row is an entity of its own.
    pub fn new(row_count: usize) -> Self {
        Self { parents: (0..row_count as u32).collect() }
    }

    pub fn merge(&mut self, a: u32, b: u32) {
        let a = self.root(a);
        let b = self.root(b);
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// Merges the rows that claim one prefix and have equal cells, so that no URL counts twice for them.
    pub fn merge_repeats(&mut self, conflicts: &[Conflict], first_equal: &[u32]) {
        for conflict in conflicts {
            let mut first_claimants = HashMap::new();
            for &row in &conflict.entities {
                let first = *first_claimants.entry(first_equal[row as usize]).or_insert(row);
                self.merge(first, row);
            }
        }
    }

    /// Each row's entity as a number from 0, and each entity's first row.
    pub fn into_numbers(mut self) -> (Vec<u32>, Vec<u32>) {
        let mut entity_of = Vec::with_capacity(self.parents.len());
        let mut first_rows = Vec::new();
        for row in 0..self.parents.len() as u32 {
            let root = self.root(row);
            if root == row {
                entity_of.push(first_rows.len() as u32);
                first_rows.push(row);
            } else {
                entity_of.push(entity_of[root as usize]);
            }
        }
        (entity_of, first_rows)
    }

    fn root(&mut self, mut row: u32) -> u32 {
        while self.parents[row as usize] != row {
            // Halving the path keeps later searches short.
            let grandparent = self.parents[self.parents[row as usize] as usize];
            self.parents[row as usize] = grandparent;
            row = grandparent;
        }
        row
    }
}
