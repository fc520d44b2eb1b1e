//! The columns that a join's rows are counted by.

use super::period::Period;
use super::{Join, Origin, Plan};
use crate::WarningKind;
use crate::job::quoted;
use crate::table::{find_column, free_name, is_list, loosely};
use crate::{Error, Job, Result};

/// A column to count by.
pub(super) struct Key {
    pub name: String,
    /// The column's name in the joined table.
    pub column: String,
    pub origin: Origin,
    pub period: Option<Period>,
}

impl Join {
    /// The names that can only be the left table's, and those that the entities or the join itself have too.
    ///
    /// This only tells JSON what to look for, before [`Plan::keys`] can know the columns.
    pub(super) fn left_names<'a>(&self, names: &[&'a str]) -> (Vec<&'a str>, Vec<&'a str>) {
        let options = &self.options;
        let mut elsewhere = vec!["found_url".to_owned(), "reason".to_owned()];
        elsewhere.extend(options.functions.iter().map(|function| function.name().to_owned()));
        elsewhere.extend(
            self.entities
                .layout
                .columns
                .iter()
                .map(|name| format!("{}{name}", options.right_prefix)),
        );
        let mut left = Vec::new();
        let mut either = Vec::new();
        for name in names.iter().flat_map(|name| name.split(',')) {
            let (name, _) = Period::split(name.trim());
            let name = name.trim();
            if !elsewhere.iter().any(|other| loosely(other) == loosely(name)) {
                left.push(name.strip_prefix(&options.left_prefix).unwrap_or(name));
            } else if options.left_prefix.is_empty() {
                either.push(name);
            }
        }
        (left, either)
    }
}

impl Plan {
    /// A name with commas is several, unless a column has it.
    pub(super) fn keys(&self, given: &[&str], job: &Job) -> Result<Vec<Key>> {
        let mut names = self.written_names();
        let mut origins = self.origins.clone();
        for (column, name) in self.layout.columns.iter().enumerate() {
            if self.layout.nesting[column].outer.is_some() {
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
            let parts = if is_column(Period::split(text).0) {
                vec![text]
            } else {
                text.split(',').map(str::trim).collect()
            };
            for part in parts {
                let (name, period) = if is_column(part) {
                    (part, None)
                } else {
                    Period::split(part)
                };
                let column = match name.rsplit_once(':') {
                    Some((column, word)) if !is_column(name) && is_column(column) => {
                        return Err(Error::Argument(format!(
                            "a date is cut by :day, :month or :year, not by :{word}"
                        )));
                    }
                    _ => find_column("the joined table", &names, name)?,
                };
                self.warn_if_both_have(&names[column], origins[column], job);
                let name = period.map_or(&*names[column], |period| period.name());
                let name = if name == "count" { "value" } else { name };
                let first = self.url_columns[0];
                let is_list_of_urls = origins[column] == Origin::Left(first) && is_list(self.layout.data_type(first));
                let is_url = is_list_of_urls && !self.join.options.in_text && self.url_columns.len() == 1;
                keys.push(Key {
                    name: free_name(name, "", |name| keys.iter().any(|key| key.name == name)),
                    column: names[column].clone(),
                    origin: if is_url { Origin::Url } else { origins[column] },
                    period,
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
            job.warn(
                WarningKind::Skipped,
                format!(
                    "{}: rows are counted by its own column {name}; that of the entities is {other}",
                    self.layout.name
                ),
            );
        }
    }
}
