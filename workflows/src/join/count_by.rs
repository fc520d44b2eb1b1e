//! Counting a join's rows by the values of some columns, without making the rows.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, LargeStringArray};
use hashbrown::HashMap;

use super::counts::Tally;
use super::keys::Key;
use super::pairs::Pairs;
use super::{Counts, Join, Origin, Plan};
use crate::error::Fault;
use crate::table::{Batch, Choices, DayOrder, Input, Items, Output, Request, Selection, Table};
use crate::{ArgumentFault, Error, Job, Result};

/// Ends each value in the bytes by which a row is counted. No UTF-8 text has this byte.
const END: u8 = 0xff;

/// What has been counted so far.
#[derive(Default)]
struct Frequencies {
    /// The number of rows for each combination of values. The values are written one after another, each with `END`.
    ///
    /// A date is written twice, as read with the day first and with the month first. Only the whole column can tell
    /// which reading is right.
    by_values: HashMap<Vec<u8>, i64>,
    /// For each key, what its dates tell of the order of day and month.
    orders: Vec<DayOrder>,
    tally: Tally,
}

impl Frequencies {
    fn absorb(&mut self, later: &mut Self) {
        self.tally.absorb(&mut later.tally);
        for (values, count) in later.by_values.drain() {
            *self.by_values.entry(values).or_default() += count;
        }
        for (order, later) in self.orders.iter_mut().zip(later.orders.drain(..)) {
            order.absorb(later);
        }
    }
}

impl Join {
    /// Counts the joined rows by the values of some columns of either table.
    ///
    /// The result has those columns and `count`. The most frequent values come first, and ties are in the order of the
    /// values. If one of the columns is a date, the earliest period comes first.
    ///
    /// The name `created_at:month` cuts that column's dates to their month, in UTC. `:day` and `:year` work likewise.
    /// A row whose cell is a list counts once for each item.
    ///
    /// # Errors
    ///
    /// Fails as [`table`](Self::table) does. Also gives [`Error::Argument`] if there is no name or a period is unknown,
    /// and [`Error::Input`] if a date cannot be read or could have either its day or its month first.
    pub fn count_by(&self, urls: Input, names: &[impl AsRef<str>], job: &Job) -> Result<(Table, Counts)> {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        if names.is_empty() {
            return Err(ArgumentFault::NothingToCountBy.into());
        }

        let wanted = self.wanted_names(&names);
        let request = Request {
            others: &wanted.left_only,
            unless_present: &wanted.either_side,
            needs_no_others: true,
            ..Request::default()
        };
        let (reader, plan) = self.open(urls, request, job)?;
        let keys = plan.keys(&names, job)?;
        let counter = Counter::new(&plan, &keys)?;

        let mut total = Frequencies {
            orders: vec![DayOrder::default(); keys.len()],
            ..Frequencies::default()
        };
        let selection = Selection {
            only: Some(&counter.selected),
            with_records: false,
            with_ancestors: true,
        };
        let work = |seen: &mut Frequencies, batch| counter.count(&batch, seen);
        reader.for_each_batch(selection, job, &work, &mut |seen| {
            total.absorb(seen);
            Ok(())
        })?;

        let table = table_of(&total, &keys, &plan.layout.name)?;
        Ok((table, total.tally.report(&plan.layout.name, job)))
    }

    /// Writes the table of [`count_by`](Self::count_by).
    ///
    /// # Errors
    ///
    /// Fails as [`count_by`](Self::count_by) and [`write_to`](Self::write_to) do.
    pub fn write_count_by(&self, urls: Input, names: &[impl AsRef<str>], output: Output, job: &Job) -> Result<Counts> {
        output.check_not_in(&urls)?;
        let (table, counts) = self.count_by(urls, names, job)?;
        output.write_table(&table)?;
        Ok(counts)
    }
}

/// Counts the joined rows of one batch at a time.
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

    fn count(&self, batch: &Batch, seen: &mut Frequencies) -> Result<()> {
        let url_count = self.plan.url_columns.len();
        let url_columns: Vec<_> = (0..url_count).collect();
        let pairs = self.plan.pair(&batch.cells, &url_columns, &mut seen.tally)?;
        let (columns, parents) = self.columns_of(batch, &pairs)?;
        let key_columns = &columns[url_count..];

        seen.orders.resize(self.keys.len(), DayOrder::default());
        for ((key, column), order) in self.keys.iter().zip(key_columns).zip(&mut seen.orders) {
            if let Some(period) = key.period {
                period.note_order(&column.texts, order);
            }
        }

        let mut choices = Choices::new(&columns, &parents);
        let mut values = Vec::new();
        for pair in 0..pairs.len() {
            let (of_urls, of_keys) = choices.ranges.split_at_mut(url_count);
            of_urls.fill(0..0);
            if let Some(Some(source)) = pairs.sources.get(pair) {
                of_urls[source.column] = source.item..source.item + 1;
            }
            for ((range, key), column) in of_keys.iter_mut().zip(self.keys).zip(key_columns) {
                *range = items_of(key, column, &pairs, pair);
            }
            choices.for_each_choice(&mut |chosen| {
                values.clear();
                for ((key, column), item) in self.keys.iter().zip(key_columns).zip(&chosen[url_count..]) {
                    let text = item.map_or("", |item| column.texts.get(item));
                    push_value(&mut values, key, text)
                        .map_err(|fault| self.error_at(key, batch, &pairs, pair, fault))?;
                }
                *seen.by_values.entry_ref(values.as_slice()).or_default() += 1;
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The columns of URLs and then those of the keys, and the parents of each.
    ///
    /// The URLs come first, so that a key that is in the same record as a URL is counted with that URL.
    fn columns_of(&self, batch: &Batch, pairs: &Pairs) -> Result<(Vec<Items>, Vec<&[String]>)> {
        let parents_of = |left: usize| &self.plan.layout.nesting[self.selected[left]].parents[..];
        let mut columns = Vec::new();
        let mut parents = Vec::new();
        for left in 0..self.plan.url_columns.len() {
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
                (None, Some(right)) => right.clone(),
                (None, None) => Items::of(&pairs.computed_column(key.origin)?)?,
            });
        }
        Ok((columns, parents))
    }

    /// The error for a bad value of a key. It names the row in the table that the key comes from.
    fn error_at(&self, key: &Key, batch: &Batch, pairs: &Pairs, pair: usize, fault: Fault) -> Error {
        if let Origin::Right(_) = key.origin {
            return self
                .plan
                .join
                .entities
                .error_at(pairs.right.value(pair) as usize, fault);
        }
        let number = batch.number(pairs.left.value(pair) as usize);
        self.plan.layout.error_at(number, fault)
    }
}

/// Appends a key's value to the bytes by which a row is counted.
#[inline(always)]
fn push_value(values: &mut Vec<u8>, key: &Key, text: &str) -> Result<(), Fault> {
    let mut push = |value: &str| {
        values.extend_from_slice(value.as_bytes());
        values.push(END);
    };
    match key.period {
        Some(period) => period.read(text, push)?,
        // Spaces around a value cannot be seen, and must not split its count.
        None => push(text.trim()),
    }
    Ok(())
}

/// The items that a key has in one of the joined rows.
#[inline]
fn items_of(key: &Key, column: &Items, pairs: &Pairs, pair: usize) -> Range<usize> {
    match key.origin {
        Origin::Left(_) => column.range(pairs.left.value(pair) as usize),
        Origin::Right(_) if pairs.right.is_null(pair) => 0..0,
        Origin::Right(_) => column.range(pairs.right.value(pair) as usize),
        _ => column.range(pair),
    }
}

fn table_of(seen: &Frequencies, keys: &[Key], table: &str) -> Result<Table> {
    let mut rows: Vec<_> = settle_dates(seen, keys, table)?.into_iter().collect();
    rows.sort_unstable_by(|(values, count), (other_values, other_count)| {
        other_count.cmp(count).then_with(|| values.cmp(other_values))
    });
    if let Some(date) = keys.iter().position(|key| key.period.is_some()) {
        rows.sort_by_key(|(values, _)| (values[date].is_none(), values[date]));
    }

    let mut columns: Vec<(&str, ArrayRef)> = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        let values: LargeStringArray = rows.iter().map(|(values, _)| values[index]).collect();
        columns.push((&key.name, Arc::new(values)));
    }
    let counts = Int64Array::from_iter_values(rows.iter().map(|&(_, count)| count));
    columns.push(("count", Arc::new(counts)));
    Table::from_columns(columns)
}

/// The counts with one value for each key. Of a date's two readings, only the right one is kept.
fn settle_dates<'a>(seen: &'a Frequencies, keys: &[Key], table: &str) -> Result<HashMap<Vec<Option<&'a str>>, i64>> {
    // Where each key's value is among those by which a row was counted.
    let mut positions = Vec::new();
    let mut next = 0;
    for (key, order) in keys.iter().zip(&seen.orders) {
        let reading = order
            .reading()
            .map_err(|fault| fault.in_column(&key.column).in_table(table))?;
        positions.push(next + reading);
        next += if key.period.is_some() { 2 } else { 1 };
    }

    let mut settled = HashMap::new();
    for (values, count) in &seen.by_values {
        let values: Vec<_> = values.split(|&byte| byte == END).collect();
        let text = |&position: &usize| str::from_utf8(values[position]).ok().filter(|text| !text.is_empty());
        *settled.entry(positions.iter().map(text).collect()).or_default() += count;
    }
    Ok(settled)
}
