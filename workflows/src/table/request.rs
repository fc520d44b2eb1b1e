//! What a job wants of a table.

use super::Role;

/// The columns that a job will read. They help to find the header, and may save a pass over the file.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    /// The columns that the job is about.
    pub roles: &'a [Role<'a>],
    /// Other columns that the job will look for.
    pub others: &'a [&'a str],
    /// Columns that the job will take from this table if it has them, and else from another.
    pub unless_present: &'a [&'a str],
    /// The job reads only the columns above, and only as text. JSON then takes one pass instead of two.
    pub needs_no_others: bool,
    /// The job wants all the rows as one batch, so a table in memory is not cut into slices.
    pub wants_one_batch: bool,
    /// A workbook gives each of its sheets.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code, reason = "only workbooks have sheets"))]
    pub all_sheets: bool,
}

impl<'a> Request<'a> {
    pub fn of(roles: &'a [Role<'a>]) -> Self {
        Self {
            roles,
            ..Self::default()
        }
    }

    /// The columns that are wanted by name.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.roles
            .iter()
            .filter_map(|role| role.named)
            .chain(self.others.iter().copied())
    }
}

/// What a job reads of each row.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Selection<'a> {
    /// The columns to read, each once. `None` stands for all.
    pub only: Option<&'a [usize]>,
    /// Whether each batch also has the JSON records as they were written.
    pub with_records: bool,
    /// Whether each batch also has the [`Ancestors`](super::Ancestors) of the items of lists.
    pub with_ancestors: bool,
}

impl Selection<'_> {
    /// The positions of the selected columns, in a table that has `width` columns.
    pub(super) fn columns(&self, width: usize) -> Vec<usize> {
        match self.only {
            Some(columns) => columns.to_vec(),
            None => (0..width).collect(),
        }
    }
}
