//! The columns that a join's rows are counted by.

use super::period::Period;
use super::{Join, Origin, Plan};
use crate::job::quoted;
use crate::table::{find_column, free_name, is_list, loose_name};
use crate::warning::Message;
use crate::{ArgumentFault, Job, Result, WarningKind};

/// A column to count by.
pub(super) struct Key {
    /// The column's name in the table of counts.
    pub name: String,
    /// The column's name in the joined table.
    pub column: String,
    pub origin: Origin,
    pub period: Option<Period>,
}

/// The names of the keys that the table of URLs may have.
#[derive(Default)]
pub(super) struct WantedNames<'a> {
    /// Only the table of URLs can have these.
    pub left_only: Vec<&'a str>,
    /// The entities have these too, or the join adds them.
    pub either_side: Vec<&'a str>,
}

impl Join {
    /// Tells a JSON file which fields to look for, before [`Plan::keys`] can know the columns.
    pub(super) fn wanted_names<'a>(&self, names: &[&'a str]) -> WantedNames<'a> {
        let options = &self.options;
        let mut elsewhere = vec!["found_url".to_owned(), "reason".to_owned()];
        elsewhere.extend(options.functions.iter().map(|function| function.name().to_owned()));
        for name in &self.entities.layout.columns {
            elsewhere.push(format!("{}{name}", options.right_prefix));
        }

        let mut wanted = WantedNames::default();
        for name in names.iter().flat_map(|name| name.split(',')) {
            let (name, _) = Period::split(name.trim());
            let name = name.trim();
            if !elsewhere.iter().any(|other| loose_name(other) == loose_name(name)) {
                wanted
                    .left_only
                    .push(name.strip_prefix(&options.left_prefix).unwrap_or(name));
            } else if options.left_prefix.is_empty() {
                wanted.either_side.push(name);
            }
        }
        wanted
    }
}

impl Plan {
    /// The keys that some names stand for. A name with commas stands for several, unless a column has that name.
    pub(super) fn keys(&self, given: &[&str], job: &Job) -> Result<Vec<Key>> {
        let columns = self.countable_columns();
        let mut keys: Vec<Key> = Vec::new();
        for part in given.iter().flat_map(|text| columns.split_names(text)) {
            let (position, period) = columns.find(part)?;
            let column = &columns.names[position];
            let origin = columns.origins[position];
            self.warn_if_both_have(column, origin, job);

            let name = match period {
                Some(period) => period.name(),
                // The result has a column `count` of its own.
                None if column == "count" => "value",
                None => column,
            };
            keys.push(Key {
                name: free_name(name, "", |name| keys.iter().any(|key| key.name == name)),
                column: column.clone(),
                origin: if self.is_only_list_of_urls(origin) {
                    Origin::Url
                } else {
                    origin
                },
                period,
            });
        }
        Ok(keys)
    }

    /// The columns of the joined table, the paths that were asked for, and `reason`.
    fn countable_columns(&self) -> CountableColumns {
        let mut names = self.written_names();
        let mut origins = self.origins.clone();
        for (column, name) in self.layout.columns.iter().enumerate() {
            if self.layout.nesting[column].outer.is_some() {
                names.push(format!("{}{name}", self.join.options.left_prefix));
                origins.push(Origin::Left(column));
            }
        }
        if !names.iter().any(|name| loose_name(name) == "reason") {
            names.push("reason".to_owned());
            origins.push(Origin::Reason);
        }
        CountableColumns { names, origins }
    }

    /// Whether a column holds all the URLs, in lists. A joined row is then counted by its own URL, not the whole list.
    fn is_only_list_of_urls(&self, origin: Origin) -> bool {
        let [column] = self.url_columns[..] else { return false };
        origin == Origin::Left(column) && is_list(self.layout.data_type(column)) && !self.join.options.in_text
    }

    /// Warns if a key is a column of both tables, since the result does not show which was counted.
    ///
    /// Posts often have fields such as `media` and `name`, as entities do.
    fn warn_if_both_have(&self, name: &str, origin: Origin, job: &Job) {
        if !matches!(origin, Origin::Left(_) | Origin::Cell(_)) {
            return;
        }
        let entities = &self.join.entities.layout.columns;
        let has_same_name = |origin| matches!(origin, Origin::Right(column) if entities[column] == name);
        if let Some((right_name, _)) = self.columns().find(|&(_, origin)| has_same_name(origin)) {
            let text = format!(
                "rows are counted by this table's column {}; that of the entities is {}",
                quoted(name),
                quoted(right_name)
            );
            job.warn(WarningKind::Assumed, Message::about(&self.layout.name, text));
        }
    }
}

/// The columns that rows can be counted by.
struct CountableColumns {
    names: Vec<String>,
    origins: Vec<Origin>,
}

impl CountableColumns {
    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|other| loose_name(other) == loose_name(name))
    }

    fn split_names<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let (name, _) = Period::split(text);
        if self.has(name) {
            return vec![text];
        }
        text.split(',').map(str::trim).collect()
    }

    /// The position of the column that a name such as `side` or `created_at:month` stands for, and its period.
    fn find(&self, text: &str) -> Result<(usize, Option<Period>)> {
        let (name, period) = if self.has(text) {
            (text, None)
        } else {
            Period::split(text)
        };
        if let Some((column, word)) = name.rsplit_once(':')
            && !self.has(name)
            && self.has(column)
        {
            return Err(ArgumentFault::UnknownPeriod(word.to_owned()).into());
        }
        Ok((find_column("the joined table", &self.names, name)?, period))
    }
}
