//! The quickest join: from delimited text to delimited text, where a row is copied as it was written.

use super::cells::{Found, for_each_url, is_one_url};
use super::counts::Tally;
use super::{Origin, Plan};
use crate::table::{Reader, Row, TableWriter, Texts, as_text, push_cell, push_row};
use crate::{Job, Result};

impl Plan {
    /// Whether each row is one of delimited text, followed by nothing but an entity's cells.
    pub(super) fn only_appends_cells(&self) -> bool {
        let is_copied = |origin: &Origin| matches!(origin, Origin::Left(_) | Origin::Cell(_) | Origin::Right(_));
        let is_one_column = self.url_columns.len() == 1 && !self.join.options.in_text;
        self.layout.is_delimited && is_one_column && self.origins.iter().all(is_copied)
    }

    pub(super) fn write_rows(
        &self,
        reader: Reader,
        writer: &mut TableWriter<'_>,
        delimiter: u8,
        job: &Job,
    ) -> Result<Tally> {
        let (column, width) = (self.url_columns[0], self.layout.columns.len());
        let entities = self.join.entities.rows();
        let right = self.join.right_columns.iter().map(|&column| as_text(entities.column(column)));
        let endings = Endings::new(&right.collect::<Result<Vec<_>>>()?, entities.num_rows(), delimiter);
        let visit = |piece: &mut Piece, row: &Row<'_>| {
            let cell = row.cell(column);
            if is_one_url(cell) {
                self.join.rows_for(cell, &mut piece.tally, |_, entity| {
                    row.write(&mut piece.rows, width, delimiter);
                    piece.waiting.push((piece.rows.len(), entity));
                });
            } else {
                self.write_several(row, delimiter, piece);
            }
            if piece.waiting.len() >= RUN_ROWS {
                piece.add_endings(&endings);
            }
            Ok(())
        };
        let mut total = Tally::default();
        reader.for_each_row(None, job, visit, |piece| {
            piece.add_endings(&endings);
            total.absorb(&mut piece.tally);
            writer.write_lines(&mut piece.out)
        })?;
        Ok(total)
    }

    #[cold]
    fn write_several(&self, row: &Row<'_>, delimiter: u8, piece: &mut Piece) {
        let mut found = Vec::new();
        for_each_url(row.cell(self.url_columns[0]), false, |text| found.push(Found { text, cell: None }));
        if found.is_empty() {
            found.push(Found { text: "".into(), cell: None });
        }
        self.join.rows_for_several(&found, &mut piece.tally, |url, _, entity| {
            let cells = self.origins.iter().filter_map(|&origin| match origin {
                Origin::Left(column) => Some(row.cell(column)),
                Origin::Cell(_) => Some(&*url.text),
                _ => None,
            });
            push_row(&mut piece.rows, cells, delimiter);
            piece.waiting.push((piece.rows.len(), entity));
        });
    }
}

const RUN_ROWS: usize = 64;

/// One thread's output. Rows get their endings in runs, which then wait for memory together.
#[derive(Default)]
struct Piece {
    out: Vec<u8>,
    tally: Tally,
    rows: Vec<u8>,
    /// Where each of `rows` ends, and its entity's row.
    waiting: Vec<(usize, Option<usize>)>,
}

impl Piece {
    fn add_endings(&mut self, endings: &Endings) {
        // Reading both ends of each ending now lets their cache misses overlap.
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
