//! The quickest join: from delimited text to delimited text, where a row is copied as it was written.

use super::cells::{Found, for_each_url};
use super::counts::Tally;
use super::{Origin, Plan};
use crate::table::{Reader, Row, TableWriter, Texts, as_text, push_cell, push_row};
use crate::url_cells::is_one_url;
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
        let right = self
            .join
            .right_columns
            .iter()
            .map(|&column| as_text(entities.column(column)));
        let endings = Endings::new(&right.collect::<Result<Vec<_>>>()?, entities.num_rows(), delimiter);
        let visit = |piece: &mut Piece, row: &Row<'_>| {
            let cell = row.cell(column);
            if is_one_url(cell) {
                row.write(&mut piece.rows, width, delimiter);
                piece.urls.push_str(cell);
                piece.ends.push((piece.rows.len(), piece.urls.len()));
                if piece.ends.len() == RUN_ROWS {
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

    /// Matches the rows that wait, and writes those that the join gives.
    fn write_run(&self, piece: &mut Piece, endings: &Endings) {
        if piece.ends.is_empty() {
            return;
        }
        let Piece {
            out,
            tally,
            rows,
            urls,
            ends,
            joined,
        } = piece;
        let bounds = |number: usize| {
            (
                number.checked_sub(1).map_or((0, 0), |before| ends[before]),
                ends[number],
            )
        };
        let url = |number| {
            let ((_, start), (_, end)) = bounds(number);
            &urls[start..end]
        };
        for (number, outcome) in self
            .join
            .entities
            .matcher()
            .lookup_each((0..ends.len()).map(url))
            .enumerate()
        {
            self.join
                .rows_for(url(number), outcome, tally, |_, entity| joined.push((number, entity)));
        }
        // Reading both ends of each ending now lets their cache misses overlap.
        let touched = joined
            .iter()
            .map(|&(_, entity)| endings.get(entity))
            .map(|text| text[0] ^ text[text.len() - 1]);
        std::hint::black_box(touched.fold(0, |seen, byte| seen ^ byte));
        for (number, entity) in joined.drain(..) {
            let ((start, _), (end, _)) = bounds(number);
            out.extend_from_slice(&rows[start..end]);
            out.extend_from_slice(endings.get(entity));
        }
        rows.clear();
        urls.clear();
        ends.clear();
    }

    fn write_several(&self, row: &Row<'_>, delimiter: u8, piece: &mut Piece, endings: &Endings) {
        let mut found = Vec::new();
        for_each_url(row.cell(self.url_columns[0]), false, |text| {
            found.push(Found { text, cell: None })
        });
        if found.is_empty() {
            found.push(Found {
                text: "".into(),
                cell: None,
            });
        }
        self.join.rows_for_several(
            &found,
            self.join.outcomes_of_few(&found),
            &mut piece.tally,
            |url, _, entity| {
                let cells = self.origins.iter().filter_map(|&origin| match origin {
                    Origin::Left(column) => Some(row.cell(column)),
                    Origin::Cell(_) => Some(&*url.text),
                    _ => None,
                });
                push_row(&mut piece.out, cells, delimiter);
                piece.out.extend_from_slice(endings.get(entity));
            },
        );
    }
}

const RUN_ROWS: usize = 128;

/// One thread's output. Rows wait for a run of others, with which they are matched.
#[derive(Default)]
struct Piece {
    out: Vec<u8>,
    tally: Tally,
    rows: Vec<u8>,
    urls: String,
    /// Where each waiting row ends in `rows`, and its URL in `urls`.
    ends: Vec<(usize, usize)>,
    /// For each row of the result, its number among those that wait and its entity's row.
    joined: Vec<(usize, Option<usize>)>,
}

/// What follows a URL's row for each row of the entities, and last for none: written once, copied many times.
struct Endings {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
}

impl Endings {
    fn new(columns: &[Texts], rows: usize, delimiter: u8) -> Self {
        let mut endings = Self {
            bytes: Vec::new(),
            bounds: vec![0],
        };
        for row in 0..=rows {
            for column in columns {
                endings.bytes.push(delimiter);
                push_cell(
                    &mut endings.bytes,
                    if row < rows { column.get(row) } else { "" },
                    delimiter,
                );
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
