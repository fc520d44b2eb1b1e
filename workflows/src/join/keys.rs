//! The columns that a join's rows are counted by.

use super::{Join, Origin, Plan};
use crate::Result;
use crate::table::{Nesting, find_column, free_name, loosely, share_list};

#[derive(Debug, Clone, Copy)]
pub(super) enum Period {
    Day,
    Month,
    Year,
}

/// A column to count by.
pub(super) struct Key {
    pub name: String,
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
            let (name, _) = split_period(name.trim());
            if !elsewhere.iter().any(|other| loosely(other) == loosely(name)) {
                left.push(name.strip_prefix(&options.left_prefix).unwrap_or(name));
            }
        }
        left
    }
}

fn split_period(name: &str) -> (&str, Option<Period>) {
    match name.rsplit_once(':').map(|(column, period)| (column, period.to_lowercase())) {
        Some((column, period)) if period == "day" => (column, Some(Period::Day)),
        Some((column, period)) if period == "month" => (column, Some(Period::Month)),
        Some((column, period)) if period == "year" => (column, Some(Period::Year)),
        _ => (name, None),
    }
}

impl Period {
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Month => "month",
            Self::Year => "year",
        }
    }

    /// Of `2024-03-31`, all of it, `2024-03` or `2024`.
    #[inline]
    pub fn cut(self, day: &str) -> &str {
        let length = match self {
            Self::Day => 10,
            Self::Month => 7,
            Self::Year => 4,
        };
        day.get(..length).unwrap_or(day)
    }
}

impl Plan {
    /// A name with commas is several, unless a column has it.
    pub(super) fn keys(&self, given: &[&str]) -> Result<Vec<Key>> {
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
                if is_column(split_period(text).0) { vec![text] } else { text.split(',').map(str::trim).collect() };
            for part in parts {
                let (name, period) = if is_column(part) { (part, None) } else { split_period(part) };
                let column = find_column("the joined table", &names, name)?;
                let name = period.map_or(&*names[column], |period| period.name());
                let name = if name == "count" { "value" } else { name };
                let url_name = &self.layout.columns[self.url_columns[0]];
                keys.push(Key {
                    name: free_name(name, "", |name| keys.iter().any(|key| key.name == name)),
                    origin: origins[column],
                    period,
                    is_beside_url: matches!(origins[column], Origin::Left(left) if share_list(&self.layout.columns[left], url_name)),
                });
            }
        }
        Ok(keys)
    }
}
