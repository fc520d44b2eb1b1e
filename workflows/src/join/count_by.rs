//! Counting a join's rows by the values of some columns, without making the rows.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, LargeStringArray};
use hashbrown::HashMap;

use super::counts::Tally;
use super::keys::Key;
use super::pairs::Pairs;
use super::{Counts, Join, Origin, Plan};
use crate::job::quoted;
use crate::table::{Batch, Choices, DayOrder, Input, Items, Output, Request, Selection, Table};
use crate::{Error, Job, Result};

/// Ends each value in the bytes by which a row is counted. No UTF-8 text has it.
const END: u8 = 0xff;

#[derive(Default)]
struct Seen {
    /// A date has two values here, read with the day first and with the month first, until its column settles which.
    frequencies: HashMap<Vec<u8>, i64>,
    /// One for each key.
    orders: Vec<DayOrder>,
    tally: Tally,
}

impl Seen {
    fn absorb(&mut self, later: &mut Self) {
        self.tally.absorb(&mut later.tally);
        for (values, count) in later.frequencies.drain() {
            *self.frequencies.entry(values).or_default() += count;
        }
        for (order, later) in self.orders.iter_mut().zip(later.orders.drain(..)) {
            order.absorb(later);
        }
    }
}

impl Join {
    /// How many of the joined rows have each combination of values in some columns of either table: most frequent
    /// first, ties by value. With a date among them, the earliest period comes first.
    ///
    /// `created_at:month` cuts that column's dates to their month, in UTC, and so do `:day` and `:year`. A row whose
    /// cell is a list counts once for each item.
    pub fn count_by(&self, urls: Input, names: &[impl AsRef<str>], job: &Job) -> Result<(Table, Counts)> {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        if names.is_empty() {
            return Err(Error::Argument("name a column to count by".to_owned()));
        }
        let (others, unless_present) = self.left_names(&names);
        let (reader, plan) = self.open(
            urls,
            Request {
                others: &others,
                unless_present: &unless_present,
                needs_no_others: true,
                ..Request::default()
            },
            job,
        )?;
        let keys = plan.keys(&names, job)?;
        let counter = Counter::new(&plan, &keys)?;

        let mut total = Seen {
            orders: vec![DayOrder::default(); keys.len()],
            ..Seen::default()
        };
        let selection = Selection {
            only: Some(&counter.selected),
            with_records: false,
            with_ancestors: true,
        };
        reader.for_each_batch(
            selection,
            job,
            &|seen, batch| counter.count(&batch, seen),
            &mut |seen| {
                total.absorb(seen);
                Ok(())
            },
        )?;
        Ok((
            table_of(&total, &keys, &plan.layout.name)?,
            total.tally.report(&plan.layout.name, job),
        ))
    }

    /// Writes the table of [`count_by`](Self::count_by).
    pub fn write_count_by(&self, urls: Input, names: &[impl AsRef<str>], output: Output, job: &Job) -> Result<Counts> {
        output.path().map(|path| urls.check_output(path)).transpose()?;
        let (table, counts) = self.count_by(urls, names, job)?;
        output.write_table(&table).map(|()| counts)
    }
}

struct Counter<'a> {
    plan: &'a Plan,
    keys: &'a [Key],
    /// The left table's columns that are read. Those of URLs come first.
    selected: Vec<usize>,
    /// For each key that is a column of the entities, its cells.
    right: Vec<Option<Items>>,
}

impl<'a> Counter<'a> {
    fn new(plan: &'a Plan, keys: &'a [Key]) -> Result<Self> {
        let mut selected = plan.url_columns.clone();
        let mut right = Vec::new();
        for key in keys {
            right.push(match key.origin {
                Origin::Right(column) => Some(Items::of(plan.join.entities.rows().column(column))?),
                _ => None,
            });
            if let Origin::Left(column) = key.origin
                && !selected.contains(&column)
            {
                selected.push(column);
            }
        }
        Ok(Self {
            plan,
            keys,
            selected,
            right,
        })
    }

    fn count(&self, batch: &Batch, seen: &mut Seen) -> Result<()> {
        let url_columns: Vec<_> = (0..self.plan.url_columns.len()).collect();
        let pairs = self.plan.pair(&batch.cells, &url_columns, &mut seen.tally)?;
        // The columns of URLs come first, so that a key which is in the same record as the URL goes with it.
        let mut columns = Vec::new();
        let mut parents = Vec::new();
        let parents_of = |left: usize| &self.plan.layout.nesting[self.selected[left]].parents[..];
        for &left in &url_columns {
            columns.push(batch.items(left)?);
            parents.push(parents_of(left));
        }
        for (key, right) in self.keys.iter().zip(&self.right) {
            let left = self
                .selected
                .iter()
                .position(|&column| key.origin == Origin::Left(column));
            parents.push(left.map_or(&[][..], parents_of));
            columns.push(match (left, right) {
                (Some(left), _) => batch.items(left)?,
                (_, Some(right)) => right.clone(),
                _ => Items::of(&pairs.made(key.origin)?)?,
            });
        }
        let mut choices = Choices::new(&columns, &parents);
        let columns = &columns[url_columns.len()..];
        seen.orders.resize(self.keys.len(), DayOrder::default());
        for ((key, column), order) in self.keys.iter().zip(columns).zip(&mut seen.orders) {
            if let Some(period) = key.period {
                period.note_order(&column.texts, order);
            }
        }
        let mut values = Vec::new();
        for pair in 0..pairs.len() {
            let (of_urls, of_keys) = choices.ranges.split_at_mut(url_columns.len());
            of_urls.fill(0..0);
            if let Some(&Some((column, item))) = pairs.items.get(pair) {
                of_urls[column] = item..item + 1;
            }
            for ((range, key), column) in of_keys.iter_mut().zip(self.keys).zip(columns) {
                *range = items_of(key, column, &pairs, pair);
            }
            choices.for_each(&mut |chosen| {
                values.clear();
                for ((key, column), item) in self.keys.iter().zip(columns).zip(&chosen[url_columns.len()..]) {
                    let mut push = |value: &str| {
                        values.extend_from_slice(value.as_bytes());
                        values.push(END);
                    };
                    let text = item.map_or("", |item| column.texts.get(item));
                    match key.period {
                        Some(period) => period
                            .read(text, push)
                            .map_err(|cause| self.fault(key, batch, &pairs, pair, cause))?,
                        None => push(text),
                    }
                }
                *seen.frequencies.entry_ref(values.as_slice()).or_default() += 1;
                Ok(())
            })?;
        }
        Ok(())
    }

    fn fault(&self, key: &Key, batch: &Batch, pairs: &Pairs, pair: usize, cause: String) -> Error {
        match key.origin {
            Origin::Right(_) => self.plan.join.entities.fault(pairs.right.value(pair) as usize, cause),
            _ => self
                .plan
                .layout
                .fault(batch.number(pairs.left.value(pair) as usize), cause),
        }
    }
}

/// The items that a key has in one of the joined rows.
#[inline]
fn items_of(key: &Key, column: &Items, pairs: &Pairs, pair: usize) -> std::ops::Range<usize> {
    match key.origin {
        Origin::Left(_) => column.range(pairs.left.value(pair) as usize),
        Origin::Right(_) if pairs.right.is_null(pair) => 0..0,
        Origin::Right(_) => column.range(pairs.right.value(pair) as usize),
        _ => column.range(pair),
    }
}

fn table_of(seen: &Seen, keys: &[Key], table: &str) -> Result<Table> {
    // Where each key's value is among those by which a row was counted.
    let mut positions = Vec::new();
    let mut next = 0;
    for (key, order) in keys.iter().zip(&seen.orders) {
        let unclear = |cause| Error::input(table, format!("in the column {}, {cause}", quoted(&key.column)));
        positions.push(next + order.reading().map_err(unclear)?);
        next += if key.period.is_some() { 2 } else { 1 };
    }
    let mut settled: HashMap<Vec<Option<&str>>, i64> = HashMap::new();
    for (values, count) in &seen.frequencies {
        let values: Vec<_> = values.split(|&byte| byte == END).collect();
        let text = |&position: &usize| str::from_utf8(values[position]).ok().filter(|text| !text.is_empty());
        *settled.entry(positions.iter().map(text).collect()).or_default() += count;
    }
    let mut rows: Vec<_> = settled.into_iter().collect();
    rows.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    if let Some(date) = keys.iter().position(|key| key.period.is_some()) {
        rows.sort_by_key(|(values, _)| (values[date].is_none(), values[date]));
    }

    let mut columns: Vec<(&str, ArrayRef)> = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        columns.push((
            &key.name,
            Arc::new(
                rows.iter()
                    .map(|(values, _)| values[index])
                    .collect::<LargeStringArray>(),
            ),
        ));
    }
    columns.push((
        "count",
        Arc::new(Int64Array::from_iter_values(rows.iter().map(|&(_, count)| count))),
    ));
    Table::from_columns(columns)
}
