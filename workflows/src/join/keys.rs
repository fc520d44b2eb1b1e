//! The columns that a join's rows are counted by.

use super::period::Period;
use super::{Join, Origin, Plan};
use crate::job::quoted;
use crate::table::{Nesting, find_column, free_name, loosely, share_list};
use crate::{Error, Job, Result};

/// A column to count by.
pub(super) struct Key {
    pub name: String,
    /// The column's name in the joined table.
    pub column: String,
    pub origin: Origin,
    pub period: Option<Period>,
    /// Whether it is a field of the list that the URLs are in, so that each URL has its own item.
    pub is_beside_url: bool,
}

impl Join {
    /// The columns that must be the left table's, as neither the entities nor the join itself have them.
    pub(super) fn left_names<'a>(&self, names: &[&'a str]) -> Vec<&'a str> {
        let options = &self.options;
        let mut elsewhere = vec!["found_url".to_owned(), "reason".to_owned()];
        elsewhere.extend(options.functions.iter().map(|function| function.name().to_owned()));
        elsewhere.extend(self.entities.layout.columns.iter().map(|name| format!("{}{name}", options.right_prefix)));
        let mut left = Vec::new();
        for name in names.iter().flat_map(|name| name.split(',')) {
            let (name, _) = Period::split(name.trim());
            let name = name.trim();
            if !elsewhere.iter().any(|other| loosely(other) == loosely(name)) {
                left.push(name.strip_prefix(&options.left_prefix).unwrap_or(name));
            }
        }
        left
    }
}

impl Plan {
    /// A name with commas is several, unless a column has it.
    pub(super) fn keys(&self, given: &[&str], job: &Job) -> Result<Vec<Key>> {
        let mut names = self.written_names();
        let mut origins = self.origins.clone();
        for (column, name) in self.layout.columns.iter().enumerate() {
            if matches!(self.layout.nesting[column], Nesting::InColumn(_)) {
                names.push(format!("{}{name}", self.join.options.left_prefix));
                origins.push(Origin::Left(column));
            }
        }
        if !names.iter().any(|name| loosely(name) == "reason") {
            names.push("reason".to_owned());
            origins.push(Origin::Reason);
        }
        let is_column = |name: &str| names.iter().any(|other| loosely(other) == loosely(name));

        let mut keys: Vec<Key> = Vec::new();
        for &text in given {
            let parts =
                if is_column(Period::split(text).0) { vec![text] } else { text.split(',').map(str::trim).collect() };
            for part in parts {
                let (name, period) = if is_column(part) { (part, None) } else { Period::split(part) };
                let column = match name.rsplit_once(':') {
                    Some((column, word)) if !is_column(name) && is_column(column) => {
                        return Err(Error::Argument(format!("a date is cut by :day, :month or :year, not by :{word}")));
                    }
                    _ => find_column("the joined table", &names, name)?,
                };
                self.warn_if_both_have(&names[column], origins[column], job);
                let name = period.map_or(&*names[column], |period| period.name());
                let name = if name == "count" { "value" } else { name };
                let url_name = &self.layout.columns[self.url_columns[0]];
                keys.push(Key {
                    name: free_name(name, "", |name| keys.iter().any(|key| key.name == name)),
                    column: names[column].clone(),
                    origin: origins[column],
                    period,
                    is_beside_url: matches!(origins[column], Origin::Left(left) if share_list(&self.layout.columns[left], url_name)),
                });
            }
        }
        Ok(keys)
    }

    /// Posts have fields such as `media` and `name` too, and the result would not show whose was counted.
    fn warn_if_both_have(&self, name: &str, origin: Origin, job: &Job) {
        let entities = &self.join.entities.layout.columns;
        let is_namesake = |origin| matches!(origin, Origin::Right(column) if entities[column] == name);
        if let Some((other, _)) = self.columns().find(|&(_, origin)| is_namesake(origin))
            && matches!(origin, Origin::Left(_) | Origin::Cell(_))
        {
            let (name, other) = (quoted(name), quoted(other));
            job.warn(format!(
                "{}: rows are counted by its own column {name}; that of the entities is {other}",
                self.layout.name
            ));
        }
    }
}
