//! An open table, whatever its format: its columns, then its rows on several threads.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::blocks::{Block, Blocks};
use super::column::SLICE_ROWS;
use super::header::find_header;
use super::input::Batches;
use super::rows::Dialect;
use super::{Decimals, Role, Row, Table, TextOptions, as_text, free_name, is_text};
use crate::job::Cases;
use crate::{Error, Job, Result, pipeline};

/// How many rows are looked at to find the header and the columns.
const SAMPLE_ROWS: usize = 40;

pub(crate) struct Reader {
    pub layout: Layout,
    source: Source,
}

/// What is known of a table before its rows are read.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub name: String,
    pub columns: Vec<String>,
    /// The columns' types, with names made distinct.
    pub schema: SchemaRef,
    /// Whether the names come from the table.
    pub has_header: bool,
    /// The rows above the header.
    #[cfg_attr(not(feature = "scraper"), allow(dead_code))]
    pub titles: Vec<Vec<String>>,
    /// Whether it is of the kind that spreadsheets save where the comma marks decimals.
    has_semicolons: bool,
    sample: Vec<Vec<String>>,
    unit: &'static str,
}

enum Source {
    Text(Box<Blocks>),
    Batches { first: Option<RecordBatch>, rest: Batches },
}

/// A table in memory that remembers where its rows came from.
pub(crate) struct Loaded {
    pub layout: Layout,
    pub table: Table,
    /// Each row's line; empty for a frame.
    lines: Vec<u64>,
}

impl Layout {
    pub fn find(&self, role: Role<'_>) -> Result<usize> {
        role.find(&self.name, &self.columns, &self.sample)
    }

    /// What marks decimals in a column, as far as its first rows tell.
    pub fn decimals(&self, column: usize) -> Decimals {
        match self.sample.iter().filter_map(|row| row.get(column)).any(|cell| cell.contains(',')) {
            _ if !self.has_semicolons => Decimals::Unknown,
            true => Decimals::Comma,
            false => Decimals::EitherSign,
        }
    }

    /// `line 3` of a file, or `row 2` of a frame.
    pub fn row_name(&self, number: u64) -> String {
        format!("{} {number}", self.unit)
    }

    pub fn fault(&self, number: u64, cause: impl std::fmt::Display) -> Error {
        Error::input(format!("{}, {}", self.name, self.row_name(number)), cause)
    }
}

impl Loaded {
    pub fn row_number(&self, row: usize) -> u64 {
        self.lines.get(row).copied().unwrap_or(row as u64)
    }
}

impl Reader {
    pub(super) fn of_batches(name: String, mut rest: Batches, job: &Job) -> Result<Self> {
        job.progress().begin(format!("reading {name}"), "rows", None)?;
        let (schema, first) = (rest.schema(), rest.next().transpose().map_err(|error| Error::input(&name, error))?);
        let mut sample = vec![
            vec![String::new(); schema.fields().len()];
            first.as_ref().map_or(0, |b| b.num_rows().min(SAMPLE_ROWS))
        ];
        for (column, array) in
            first.iter().flat_map(RecordBatch::columns).enumerate().filter(|(_, a)| is_text(a.data_type()))
        {
            let cells = as_text(&array.slice(0, sample.len()))?;
            sample.iter_mut().zip(cells.iter()).for_each(|(row, cell)| row[column] = cell.to_owned());
        }
        let columns = schema.fields().iter().map(|field| field.name().clone()).collect();
        let layout = Layout {
            name,
            columns,
            schema,
            has_header: true,
            titles: Vec::new(),
            has_semicolons: false,
            sample,
            unit: "row",
        };
        Ok(Self { layout, source: Source::Batches { first, rest } })
    }

    pub(super) fn of_text(mut blocks: Blocks, options: &TextOptions, roles: &[Role<'_>], job: &Job) -> Result<Self> {
        let (name, unit, mut block) = (blocks.name.clone(), blocks.unit, Block::default());
        let first_rows = |block: &Block, dialect| {
            let (mut rows, mut offsets) = (Vec::<Vec<String>>::new(), Vec::new());
            let fault = |line, cause: &str| Error::input(format!("{name}, {unit} {line}"), cause);
            block.for_each_row(dialect, fault, |row, offset| {
                if rows.len() < SAMPLE_ROWS {
                    rows.push(row.cells().map(String::from).collect());
                    offsets.push(offset);
                }
                Ok(())
            })?;
            Ok::<_, Error>((rows, offsets))
        };
        let (mut rows, mut offsets) = (Vec::new(), Vec::new());
        while rows.is_empty() && blocks.next(&mut block, job)? {
            (rows, offsets) = first_rows(&block, blocks.dialect)?;
        }
        let mut header = find_header(&rows, roles, options.no_header);
        if header.columns.is_empty() {
            return Err(Error::input(name, "the file is empty"));
        }
        // A table that begins with one cell is a list, in which commas and bars belong to the values.
        if rows[header.rows_before_data - usize::from(header.is_written)].len() == 1
            && unit == "line"
            && options.delimiter.is_none()
        {
            let as_list = Dialect { delimiter: None, ..blocks.dialect };
            (rows, offsets) = first_rows(&block, as_list)?;
            (blocks.dialect, header) = (as_list, find_header(&rows, roles, options.no_header));
        }
        blocks.put_back(&block, offsets.get(header.rows_before_data).copied().unwrap_or(block.len()));

        let mut names = hashbrown::HashSet::new();
        let fields = header.columns.iter().map(|name| {
            let name = free_name(name, "", |name| names.contains(name));
            names.insert(name.clone());
            Field::new(name, DataType::LargeUtf8, true)
        });
        let layout = Layout {
            schema: Arc::new(Schema::new(fields.collect::<Vec<_>>())),
            columns: header.columns,
            has_header: header.is_written,
            has_semicolons: blocks.dialect.delimiter == Some(b';'),
            sample: rows.split_off(header.rows_before_data),
            titles: rows[..header.rows_before_data - usize::from(header.is_written)].to_vec(),
            name,
            unit,
        };
        Ok(Self { layout, source: Source::Text(Box::new(blocks)) })
    }

    /// Runs `visit` on every row, on several threads, each with a state of its own. After each block of rows
    /// that state goes to `finish`, in the table's order.
    ///
    /// With `only`, other cells may be left empty, and it is for the caller to judge rows that are short.
    pub fn for_each_row<S: Default>(
        self,
        only: Option<&[usize]>,
        job: &Job,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<()> + Sync,
        mut finish: impl FnMut(&mut S) -> Result<()> + Send,
    ) -> Result<()> {
        let (layout, width) = (&self.layout, self.layout.columns.len());
        match self.source {
            Source::Text(mut blocks) => {
                let (dialect, mut short_rows) = (blocks.dialect, Cases::default());
                pipeline::in_order(
                    |(block, ..): &mut (Block, Cases, S)| blocks.next(block, job),
                    |(block, short, state)| {
                        block.for_each_row(
                            dialect,
                            |line, cause| layout.fault(line, cause),
                            |row, _| {
                                if row.ends.len() != width {
                                    check_ragged(row, layout, block.unended_line, short)?;
                                }
                                visit(state, row)
                            },
                        )
                    },
                    |(_, short, state)| {
                        short_rows.absorb(short);
                        job.progress().check()?;
                        finish(state)
                    },
                )?;
                // A sheet does not store the empty cells at the end of a row.
                if only.is_none() && layout.unit == "line" {
                    short_rows.report(
                        job,
                        &layout.name,
                        "row",
                        "with fewer cells than the header, read as ending in empty ones",
                    );
                }
                Ok(())
            }
            Source::Batches { first, rest } => {
                let (mut batches, mut rows_before) = (sliced(first, rest, layout), 0);
                pipeline::in_order(
                    |(piece, _): &mut (Option<(RecordBatch, u64)>, S)| {
                        *piece = batches.next().transpose()?.map(|batch| (batch, rows_before));
                        let rows = piece.as_ref().map_or(0, |(batch, _)| batch.num_rows() as u64);
                        rows_before += rows;
                        job.progress().advance(rows)?;
                        Ok(piece.is_some())
                    },
                    |(piece, state)| {
                        piece
                            .take()
                            .map_or(Ok(()), |(batch, first)| rows_of(&batch, first, only, |row| visit(state, row)))
                    },
                    |(_, state)| finish(state),
                )
            }
        }
    }

    /// Every row with its number, however many cells it has.
    #[cfg(feature = "scraper")]
    pub(super) fn ragged_rows(self, job: &Job) -> Result<Vec<(u64, Vec<String>)>> {
        let (layout, mut rows) = (&self.layout, Vec::new());
        let mut take = |row: &Row<'_>| {
            rows.push((row.number, row.cells().map(String::from).collect()));
            Ok(())
        };
        match self.source {
            Source::Text(mut blocks) => {
                let mut block = Block::default();
                while blocks.next(&mut block, job)? {
                    block.for_each_row(blocks.dialect, |line, cause| layout.fault(line, cause), |row, _| take(row))?;
                }
            }
            Source::Batches { first, rest } => {
                let batches = sliced(first, rest, layout).collect::<Result<_>>()?;
                rows_of(&Table { schema: layout.schema.clone(), batches }.to_batch()?, 0, None, take)?;
            }
        }
        Ok(rows)
    }

    /// Reads the whole table, in batches small enough to share among threads. Empty cells of a text table become nulls.
    pub fn load(self, job: &Job) -> Result<Loaded> {
        let (layout, mut batches, mut lines) = (self.layout.clone(), Vec::new(), Vec::new());
        if let Source::Batches { first, rest } = self.source {
            for batch in sliced(first, rest, &layout) {
                let batch = batch?;
                job.progress().advance(batch.num_rows() as u64)?;
                batches.push(batch);
            }
        } else {
            let visit = |(columns, lines): &mut (Vec<LargeStringBuilder>, Vec<u64>), row: &Row<'_>| {
                columns.resize_with(layout.columns.len(), LargeStringBuilder::new);
                for (index, column) in columns.iter_mut().enumerate() {
                    column.append_option(Some(row.cell(index)).filter(|cell| !cell.is_empty()));
                }
                lines.push(row.number);
                Ok(())
            };
            self.for_each_row(None, job, visit, |(columns, block_lines)| {
                if !block_lines.is_empty() {
                    let arrays = columns.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef);
                    batches.push(RecordBatch::try_new(layout.schema.clone(), arrays.collect())?);
                    lines.append(block_lines);
                }
                Ok(())
            })?;
        }
        Ok(Loaded { table: Table { schema: layout.schema.clone(), batches }, layout, lines })
    }
}

#[cold]
fn check_ragged(row: &Row<'_>, layout: &Layout, unended_line: Option<u64>, short: &mut Cases) -> Result<()> {
    let (cells, width) = (row.ends.len(), layout.columns.len());
    if row.cells().skip(width).any(|cell| !cell.trim().is_empty()) {
        return Err(layout.fault(
            row.number,
            format!("the row has {cells} cells and the header {width} names: a cell that holds the separator needs quotes, and a column needs a name"),
        ));
    }
    if cells < width && unended_line == Some(row.number) {
        return Err(layout
            .fault(row.number, format!("the file stops after {cells} of the row's {width} cells: it is truncated")));
    }
    if cells < width {
        short.add(|| layout.row_name(row.number));
    }
    Ok(())
}

fn sliced(
    first: Option<RecordBatch>,
    rest: Batches,
    layout: &Layout,
) -> impl Iterator<Item = Result<RecordBatch>> + Send {
    first.map(Ok).into_iter().chain(rest).flat_map(|batch| match batch {
        Ok(batch) => {
            let starts = (0..batch.num_rows()).step_by(SLICE_ROWS);
            starts.map(|start| Ok(batch.slice(start, SLICE_ROWS.min(batch.num_rows() - start)))).collect()
        }
        Err(error) => vec![Err(Error::input(&layout.name, error))],
    })
}

fn rows_of(
    batch: &RecordBatch,
    first: u64,
    only: Option<&[usize]>,
    mut visit: impl FnMut(&Row<'_>) -> Result<()>,
) -> Result<()> {
    let wanted = |(index, array): (usize, &ArrayRef)| {
        only.is_none_or(|only| only.contains(&index)).then(|| as_text(array)).transpose()
    };
    let columns = batch.columns().iter().enumerate().map(wanted).collect::<Result<Vec<_>>>()?;
    let (mut text, mut ends) = (String::new(), Vec::new());
    (0..batch.num_rows()).try_for_each(|row| {
        text.clear();
        ends.clear();
        for column in &columns {
            text.push_str(column.as_ref().map_or("", |column| column.get(row)));
            ends.push(text.len());
        }
        visit(&Row { text: &text, ends: &ends, written_with: None, number: first + row as u64 })
    })
}
