//! Finding a column by its name, and giving a new column a name.

use crate::{ColumnFault, Result};

/// The position of the column that a user means by a name.
///
/// A column of exactly that name comes first. Next comes one whose name is [loosely](loose_name) the same. Last, a number is taken
/// as a position, from 0.
pub(crate) fn find_column(table: &str, columns: &[String], name: &str) -> Result<usize> {
    let mut found = positions_where(columns, |column| column == name);
    if found.is_empty() {
        found = positions_where(columns, |column| loose_name(column) == loose_name(name));
    }
    match (&found[..], name.parse()) {
        (&[only], _) => Ok(only),
        ([], Ok(position)) if position < columns.len() => Ok(position),
        ([], _) => {
            let fault = ColumnFault::Missing { name: name.to_owned() };
            Err(fault.in_table(table, &likeliest_first(columns, name)))
        }
        _ => Err(ColumnFault::Repeated { name: name.to_owned() }.in_table(table, columns)),
    }
}

/// The first name that is not `taken`: `name`, then `name` with the suffix, then that with `_2`, `_3` and so on.
pub(crate) fn free_name(name: &str, suffix: &str, taken: impl Fn(&str) -> bool) -> String {
    if !taken(name) {
        return name.to_owned();
    }
    let mut candidate = format!("{name}{suffix}");
    let mut number = 1;
    while taken(&candidate) {
        number += 1;
        candidate = format!("{name}{suffix}_{number}");
    }
    candidate
}

/// A name as it is compared with another: in lower case, and without white space, `_`, `-` or `[]`.
pub(crate) fn loose_name(name: &str) -> String {
    name.replace("[]", "")
        .chars()
        .filter(|&c| !c.is_whitespace() && !matches!(c, '_' | '-' | '\u{feff}'))
        .flat_map(char::to_lowercase)
        .collect()
}

pub(super) fn positions_where(columns: &[String], fits: impl Fn(&str) -> bool) -> Vec<usize> {
    (0..columns.len()).filter(|&column| fits(&columns[column])).collect()
}

/// Puts first the columns that end in the same key as `path`.
///
/// A post can have hundreds of fields, and a message lists only the first of them.
fn likeliest_first(columns: &[String], path: &str) -> Vec<String> {
    let last_key = |path: &str| loose_name(path.rsplit('.').next().unwrap_or_default());
    let mut sorted = columns.to_vec();
    sorted.sort_by_cached_key(|column| last_key(column) != last_key(path));
    sorted
}
