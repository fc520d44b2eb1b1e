//! The quickest join: from delimited text to delimited text, where a row is copied as it was written.

use std::ops::Range;

use arrow_array::RecordBatch;

use super::cells::{Found, for_each_url};
use super::counts::Tally;
use super::{Origin, Plan};
use crate::table::{Reader, Row, TableWriter, as_text, push_cell, push_row};
use crate::url_cells::is_one_url;
use crate::{Job, Result};

/// How many rows are matched together.
const RUN_ROWS: usize = 128;

impl Plan {
    /// Whether each joined row is a row of delimited text, followed only by an entity's cells.
    pub(super) fn only_appends_cells(&self) -> bool {
        let is_copied = |origin: &Origin| matches!(origin, Origin::Left(_) | Origin::Cell(_) | Origin::Right(_));
        let is_one_column = self.url_columns.len() == 1 && !self.join.options.in_text;
        self.layout.is_delimited && is_one_column && self.origins.iter().all(is_copied)
    }

    /// Writes the joined rows of a plan that [only appends cells](Self::only_appends_cells).
    pub(super) fn write_rows(
        &self,
        reader: Reader,
        writer: &mut TableWriter<'_>,
        delimiter: u8,
        job: &Job,
    ) -> Result<Tally> {
        let column = self.url_columns[0];
        let width = self.layout.columns.len();
        let endings = Endings::new(self.join.entities.rows(), &self.join.right_columns, delimiter)?;

        let visit = |piece: &mut Piece, row: &Row<'_>| {
            let cell = row.cell(column);
            if is_one_url(cell) {
                row.write(&mut piece.waiting.rows, width, delimiter);
                piece.waiting.end_row(cell);
                if piece.waiting.len() == RUN_ROWS {
                    self.write_run(piece, &endings);
                }
            } else {
                self.write_run(piece, &endings);
                self.write_several(row, delimiter, piece, &endings);
            }
            Ok(())
        };
        let mut total = Tally::default();
        reader.for_each_row(None, job, visit, |piece| {
            self.write_run(piece, &endings);
            total.absorb(&mut piece.tally);
            writer.write_lines(&mut piece.out)
        })?;
        Ok(total)
    }

    /// Matches the waiting rows, and writes the joined rows that they give.
    fn write_run(&self, piece: &mut Piece, endings: &Endings) {
        let Piece {
            out,
            tally,
            waiting,
            joined,
        } = piece;
        if waiting.len() == 0 {
            return;
        }

        let urls = (0..waiting.len()).map(|number| waiting.url(number));
        for (number, outcome) in self.join.entities.matcher().lookup_each(urls).enumerate() {
            let emit = |_, entity| joined.push((number, entity));
            self.join.rows_for(waiting.url(number), outcome, tally, emit);
        }

        // Reading the first and the last byte of each ending now lets their cache misses overlap.
        let mut touched = 0;
        for &(_, entity) in joined.iter() {
            let ending = endings.get(entity);
            touched ^= ending[0] ^ ending[ending.len() - 1];
        }
        std::hint::black_box(touched);

        for (number, entity) in joined.drain(..) {
            out.extend_from_slice(waiting.row(number));
            out.extend_from_slice(endings.get(entity));
        }
        waiting.clear();
    }

    /// Writes the joined rows for a row whose cell is a list of URLs.
    fn write_several(&self, row: &Row<'_>, delimiter: u8, piece: &mut Piece, endings: &Endings) {
        let mut found = Vec::new();
        for_each_url(row.cell(self.url_columns[0]), self.join.options.in_text, |text| {
            found.push(Found { text, source: None });
        });
        if found.is_empty() {
            found.push(Found::NONE);
        }

        let outcomes = self.join.outcomes_of_few(&found);
        self.join
            .rows_for_several(&found, outcomes, &mut piece.tally, |url, _, entity| {
                let cells = self.origins.iter().filter_map(|&origin| match origin {
                    Origin::Left(column) => Some(row.cell(column)),
                    Origin::Cell(_) => Some(&*url.text),
                    _ => None,
                });
                push_row(&mut piece.out, cells, delimiter);
                piece.out.extend_from_slice(endings.get(entity));
            });
    }
}

/// One thread's output and buffers.
#[derive(Default)]
struct Piece {
    out: Vec<u8>,
    tally: Tally,
    waiting: WaitingRows,
    /// For each joined row, its number among the waiting rows and its entity's row.
    joined: Vec<(usize, Option<usize>)>,
}

/// Rows that wait to be matched together.
#[derive(Default)]
struct WaitingRows {
    /// The rows as they will be written, with no line ends.
    rows: Vec<u8>,
    urls: String,
    /// Where each row ends in `rows`, and where its URL ends in `urls`.
    ends: Vec<(usize, usize)>,
}

impl WaitingRows {
    fn len(&self) -> usize {
        self.ends.len()
    }

    /// Ends the row that was just appended to `rows`.
    #[inline(always)]
    fn end_row(&mut self, url: &str) {
        self.urls.push_str(url);
        self.ends.push((self.rows.len(), self.urls.len()));
    }

    #[inline(always)]
    fn row(&self, number: usize) -> &[u8] {
        let (row, _) = self.ranges(number);
        &self.rows[row]
    }

    #[inline(always)]
    fn url(&self, number: usize) -> &str {
        let (_, url) = self.ranges(number);
        &self.urls[url]
    }

    #[inline(always)]
    fn ranges(&self, number: usize) -> (Range<usize>, Range<usize>) {
        let (row_start, url_start) = if number == 0 { (0, 0) } else { self.ends[number - 1] };
        let (row_end, url_end) = self.ends[number];
        (row_start..row_end, url_start..url_end)
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.urls.clear();
        self.ends.clear();
    }
}

/// For each row of the entities, the text that ends a joined row. It is written once and copied many times.
///
/// The last ending has empty cells, for a URL that matches nothing.
struct Endings {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
}

impl Endings {
    fn new(entities: &RecordBatch, columns: &[usize], delimiter: u8) -> Result<Self> {
        let columns = columns.iter().map(|&column| as_text(entities.column(column)));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let row_count = entities.num_rows();

        let mut bytes = Vec::new();
        let mut bounds = vec![0];
        for row in 0..=row_count {
            for column in &columns {
                let cell = if row < row_count { column.get(row) } else { "" };
                bytes.push(delimiter);
                push_cell(&mut bytes, cell, delimiter);
            }
            bytes.push(b'\n');
            bounds.push(bytes.len());
        }
        Ok(Self { bytes, bounds })
    }

    #[inline(always)]
    fn get(&self, row: Option<usize>) -> &[u8] {
        let last = self.bounds.len() - 2;
        let row = row.unwrap_or(last);
        &self.bytes[self.bounds[row]..self.bounds[row + 1]]
    }
}
