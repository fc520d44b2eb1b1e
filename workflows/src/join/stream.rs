//! Joins that pass through a table of any size in constant memory.

use std::io::Write;
use std::sync::Arc;

use arrow_array::Int64Array;
use hashbrown::HashMap;

use super::{Counts, Join};
use crate::table::{Input, Output, Row, Table, Texts, as_text, find_column, push_cell, push_row, text_array};
use crate::{Job, Result};

impl Join {
    /// Writes the joined table as delimited text.
    pub fn write(&self, urls: Input, writer: &mut (impl Write + Send), delimiter: u8, job: &Job) -> Result<Counts> {
        let reader = urls.open(&[self.url_role()], job)?;
        let (column, width) = (self.find_urls(&reader.layout)?, reader.layout.columns.len());
        let endings = Endings::new(&self.right_texts()?, self.entities.rows().num_rows(), delimiter);
        let mut header = Vec::new();
        push_row(&mut header, self.column_names(&reader.layout.columns), delimiter);
        header.push(b'\n');
        Output::send(writer, &mut header)?;

        let visit = |piece: &mut Piece, row: &Row<'_>| {
            self.rows_for(row.cell(column), &mut piece.counts, |entity| {
                row.write(&mut piece.rows, width, delimiter);
                piece.waiting.push((piece.rows.len(), entity));
            });
            if piece.waiting.len() >= RUN_ROWS {
                piece.add_endings(&endings);
            }
            Ok(())
        };
        let mut total = Counts::default();
        reader.for_each_row(None, job, visit, |piece| {
            piece.add_endings(&endings);
            total.absorb(&mut piece.counts);
            Output::send(writer, &mut piece.out)
        })?;
        Ok(total)
    }

    /// How many of the joined rows have each value of a column of either table: most frequent first, ties by value.
    pub fn count_by(&self, urls: Input, name: &str, job: &Job) -> Result<(Table, Counts)> {
        let reader = urls.open(&[self.url_role()], job)?;
        let (column, width) = (self.find_urls(&reader.layout)?, reader.layout.columns.len());
        let names = self.column_names(&reader.layout.columns);
        let counted = find_column("the joined table", &names, name)?;
        let right = self.right_texts()?;
        let right = counted.checked_sub(width).map(|position| &right[position]);

        let (mut total, mut frequencies) = (Counts::default(), HashMap::<String, i64>::new());
        let visit = |(seen, counts): &mut (HashMap<String, i64>, Counts), row: &Row<'_>| {
            self.rows_for(row.cell(column), counts, |entity| {
                let value = right.map_or(row.cell(counted), |texts| entity.map_or("", |row| texts.get(row)));
                *seen.entry_ref(value).or_default() += 1;
            });
            Ok(())
        };
        reader.for_each_row(None, job, visit, |(seen, counts)| {
            total.absorb(counts);
            seen.drain().for_each(|(value, count)| *frequencies.entry(value).or_default() += count);
            Ok(())
        })?;
        let mut frequencies: Vec<_> = frequencies.into_iter().collect();
        frequencies.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        let (values, counts): (Vec<_>, Vec<_>) = frequencies.into_iter().unzip();
        let value_name = if names[counted] == "count" { "value" } else { &names[counted] };
        Ok((
            Table::from_columns([
                (value_name, text_array(values)),
                ("count", Arc::new(Int64Array::from(counts)) as _),
            ])?,
            total,
        ))
    }

    fn right_texts(&self) -> Result<Vec<Texts>> {
        self.right_columns.iter().map(|&column| as_text(self.entities.rows().column(column))).collect()
    }
}

const RUN_ROWS: usize = 64;

/// One thread's output. Rows get their endings in runs, which then wait for memory together.
#[derive(Default)]
struct Piece {
    out: Vec<u8>,
    counts: Counts,
    rows: Vec<u8>,
    /// Where each of `rows` ends, and its entity's row.
    waiting: Vec<(usize, Option<usize>)>,
}

impl Piece {
    fn add_endings(&mut self, endings: &Endings) {
        let touched =
            self.waiting.iter().map(|&(_, entity)| endings.get(entity)).map(|text| text[0] ^ text[text.len() - 1]);
        std::hint::black_box(touched.fold(0, |seen, byte| seen ^ byte));
        let mut start = 0;
        for (end, entity) in self.waiting.drain(..) {
            self.out.extend_from_slice(&self.rows[std::mem::replace(&mut start, end)..end]);
            self.out.extend_from_slice(endings.get(entity));
        }
        self.rows.clear();
    }
}

/// What follows a URL's row for each row of the entities, and last for none: written once, copied many times.
struct Endings {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
}

impl Endings {
    fn new(columns: &[Texts], rows: usize, delimiter: u8) -> Self {
        let mut endings = Self { bytes: Vec::new(), bounds: vec![0] };
        for row in 0..=rows {
            for column in columns {
                endings.bytes.push(delimiter);
                push_cell(&mut endings.bytes, if row < rows { column.get(row) } else { "" }, delimiter);
            }
            endings.bytes.push(b'\n');
            endings.bounds.push(endings.bytes.len());
        }
        endings
    }

    #[inline(always)]
    fn get(&self, row: Option<usize>) -> &[u8] {
        let row = row.unwrap_or(self.bounds.len() - 2);
        &self.bytes[self.bounds[row]..self.bounds[row + 1]]
    }
}
