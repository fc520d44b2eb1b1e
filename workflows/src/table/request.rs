//! What a job wants of a table.

use super::Role;

/// What a job wants of a table.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    pub roles: &'a [Role<'a>],
    /// Other columns that it will look for.
    pub others: &'a [&'a str],
    /// Columns that it will take from this table if it has them, and else from another.
    pub unless_present: &'a [&'a str],
    /// It reads no columns but those, and only as text. JSON then takes one pass, not two.
    pub needs_no_others: bool,
    /// It wants all the rows as one batch, so a frame is not cut up to be put together again.
    pub wants_one_batch: bool,
    /// A workbook gives each of its sheets.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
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
    /// The columns, each once, if not all.
    pub only: Option<&'a [usize]>,
    /// The JSON records themselves, too.
    pub with_records: bool,
    /// The records that the items of lists are in, too.
    pub with_ancestors: bool,
}
