//! Which rows of a table are one entity.

use std::hash::{BuildHasher, Hash, Hasher};

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, RecordBatch};
use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use linkweave_prefix_trie::Conflict;

use super::EntityOptions;
use crate::Result;
use crate::table::{Texts, as_text};

const NAME_COLUMNS: [&str; 5] = ["name", "media", "outlet", "label", "title"];

/// Whether a column of this name says which entity a row is about, as opposed to describing it.
pub(super) fn is_naming_column(name: &str) -> bool {
    is_id_column(name) || NAME_COLUMNS.contains(&name.trim().to_lowercase().as_str())
}

pub(super) fn is_id_column(name: &str) -> bool {
    let name = name.trim().to_lowercase();
    name == "id" || name.ends_with("_id")
}

/// A column in which the rows of one entity must be equal.
pub(super) struct ComparedColumn {
    position: usize,
    names_entities: bool,
}

/// The column of ids if there is one, or else all the columns but that of the prefixes.
pub(super) fn compared_columns(
    names: &[String],
    prefix_column: usize,
    id_column: Option<usize>,
    options: &EntityOptions,
) -> Vec<ComparedColumn> {
    if let Some(position) = id_column {
        return vec![ComparedColumn {
            position,
            names_entities: true,
        }];
    }
    // With nothing to compare, all the rows of a bare list would be equal, and would be merged into one entity.
    let compares_prefixes = names.len() == 1 && options.merge_equal_rows;
    (0..names.len())
        .filter(|&position| position != prefix_column || compares_prefixes)
        .map(|position| ComparedColumn {
            position,
            names_entities: is_naming_column(&names[position]),
        })
        .collect()
}

/// Which rows of a table are equal in the compared columns, and the entities that follow from that.
pub(super) struct EqualRows {
    /// For each row, the first that has the same cells.
    pub first_equal: Vec<u32>,
    pub sets: RowSets,
    pub distinct_rows: usize,
    /// The first row that has no name.
    pub first_unnamed: Option<usize>,
}

impl EqualRows {
    /// Equal rows are one entity if they have a name. With `merges_unnamed`, they need none.
    pub fn find(rows: &RecordBatch, compared: &[ComparedColumn], merges_unnamed: bool) -> Result<Self> {
        let row_count = rows.num_rows();
        let mut sets = RowSets::new(row_count);
        if compared
            .iter()
            .any(|column| column.names_entities && is_numbering(rows.column(column.position)))
        {
            let first_equal = (0..row_count as u32).collect();
            return Ok(Self {
                first_equal,
                sets,
                distinct_rows: row_count,
                first_unnamed: None,
            });
        }

        let mut columns = Vec::new();
        let mut names = Vec::new();
        for column in compared {
            let texts = as_text(rows.column(column.position))?;
            if column.names_entities {
                names.push(texts.clone());
            }
            columns.push(texts);
        }

        let first_equal = first_equal_rows(&columns, row_count);
        let mut distinct_rows = 0;
        let mut first_unnamed = None;
        for (row, &first) in first_equal.iter().enumerate() {
            let is_named = names.iter().any(|column| !column.get(row).trim().is_empty());
            if !is_named {
                first_unnamed.get_or_insert(row);
            }
            if first as usize == row {
                distinct_rows += 1;
            } else if is_named || merges_unnamed {
                sets.merge(first, row as u32);
            }
        }
        Ok(Self {
            first_equal,
            sets,
            distinct_rows,
            first_unnamed,
        })
    }
}

/// For each row, the first row that has the same cells in these columns.
fn first_equal_rows(columns: &[Texts], row_count: usize) -> Vec<u32> {
    if columns.is_empty() {
        return vec![0; row_count];
    }
    let hasher = DefaultHashBuilder::default();
    let cells = |row: u32| columns.iter().map(move |column| column.get(row as usize).trim());
    let hash_of = |row: u32| {
        let mut state = hasher.build_hasher();
        for cell in cells(row) {
            cell.hash(&mut state);
        }
        state.finish()
    };

    let mut firsts = HashTable::with_capacity(row_count);
    let mut first_equal = Vec::with_capacity(row_count);
    for row in 0..row_count as u32 {
        let entry = firsts.entry(
            hash_of(row),
            |&first| cells(first).eq(cells(row)),
            |&first| hash_of(first),
        );
        first_equal.push(*entry.or_insert(row).get());
    }
    first_equal
}

/// Whether a column numbers its rows, so that no two are alike and none is empty.
fn is_numbering(column: &ArrayRef) -> bool {
    let Some(numbers) = column.as_primitive_opt::<Int64Type>() else {
        return false;
    };
    numbers.null_count() == 0 && numbers.values().is_sorted_by(|a, b| a < b)
}

/// Rows being gathered into entities: a union-find in which an entity's first row is its root.
pub(super) struct RowSets {
    parents: Vec<u32>,
}

impl RowSets {
    /// Each row is an entity of its own.
    pub fn new(row_count: usize) -> Self {
        Self {
            parents: (0..row_count as u32).collect(),
        }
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
