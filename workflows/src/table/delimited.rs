//! An open table of delimited text: its header, then its rows on several threads.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::blocks::{Block, Blocks};
use super::header::{Header, is_filled};
use super::layout::{SAMPLE_ROWS, Semicolons, Unit};
use super::reader::{Finish, Work};
use super::{Batch, Layout, Role, Row, Selection, TextOptions, free_name};
use crate::error::Fault;
use crate::warning::Cases;
use crate::{InputFault, Job, Result, WarningKind, pipeline};

/// A table of delimited text whose header has been read.
pub(super) struct Delimited {
    pub blocks: Blocks,
    /// How many cells a row can have and still be in line with the header. Those past the named columns are notes.
    max_cells: usize,
}

/// What to do about rows that have fewer cells than the header.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ShortRows {
    Warn,
    Ignore,
}

impl Delimited {
    /// Reads the header. Returns `None` if the text has no row.
    pub fn open(
        mut blocks: Blocks,
        options: &TextOptions,
        roles: &[Role<'_>],
        job: &Job,
    ) -> Result<Option<(Layout, Self)>> {
        let mut block = Block::default();
        let mut first = FirstRows::default();
        while first.rows.is_empty() && blocks.next(&mut block, job)? {
            first = FirstRows::of(&block, &blocks)?;
        }
        let mut header = Header::find(&first.rows, roles, options);
        if header.columns.is_empty() {
            return Ok(None);
        }

        let is_sheet = blocks.unit == Unit::Row;
        if !is_sheet && options.delimiter.is_none() && is_list(&first.rows, &header) {
            blocks.dialect.delimiter = None;
            first = FirstRows::of(&block, &blocks)?;
            header = Header::find(&first.rows, roles, options);
        }
        let data_offset = first.offsets.get(header.rows_before_data).copied();
        blocks.put_back(&block, data_offset.unwrap_or(block.len()));

        // In a sheet, no cell can have slipped out of its column.
        let max_cells = if is_sheet {
            usize::MAX
        } else {
            first.rows[header.first_row()].len()
        };
        let layout = layout_of(&blocks, header, first.rows);
        Ok(Some((layout, Self { blocks, max_cells })))
    }

    /// Runs `visit` on each row of a block and then `close`, on several threads. `finish` follows, in order.
    #[inline(always)]
    pub fn for_each_row<S: Default>(
        self,
        layout: &Layout,
        short_rows: ShortRows,
        job: &Job,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<()> + Sync,
        close: impl Fn(&mut S) -> Result<()> + Sync,
        mut finish: impl FnMut(&mut S) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { mut blocks, max_cells } = self;
        let dialect = blocks.dialect;
        let width = layout.columns.len();
        let threads = blocks.threads();
        let mut all = RaggedRows::default();

        let next = |(block, ..): &mut (Block, RaggedRows, S)| blocks.next(block, job);
        let work = |(block, ragged, state): &mut (Block, RaggedRows, S)| {
            let error_at = |line, fault| layout.error_at(line, fault);
            block.for_each_row(dialect, error_at, |row, _| {
                if row.ends.len() != width && !ragged.check(row, layout, max_cells, block.unended_line)? {
                    return Ok(());
                }
                visit(state, row)
            })?;
            close(state)
        };
        pipeline::in_order_on(threads, next, work, |(_, ragged, state)| {
            all.short.absorb(&mut ragged.short);
            all.with_notes.absorb(&mut ragged.with_notes);
            job.progress().check()?;
            finish(state)
        })?;

        // A sheet does not store the empty cells at the end of a row.
        if short_rows == ShortRows::Warn && blocks.unit == Unit::Line {
            let fault = "with fewer cells than the header, read as ending in empty ones";
            all.short
                .report(job, WarningKind::ShortRows, &layout.name, "row", fault);
        }
        let fault = "beside the table, under no column's name, left out";
        all.with_notes
            .report(job, WarningKind::NotesBesideTable, &layout.name, "note", fault);
        Ok(())
    }

    /// Reads each block as a batch. Empty cells become nulls.
    pub fn for_each_batch<S: Default>(
        self,
        layout: &Layout,
        selection: Selection<'_>,
        job: &Job,
        work: Work<'_, S>,
        finish: Finish<'_, S>,
    ) -> Result<()> {
        let columns = &selection.columns(layout.columns.len());
        let schema = Arc::new(layout.schema.project(columns)?);
        let visit = |(builder, _): &mut (BatchBuilder, S), row: &Row<'_>| {
            builder.push(row, columns);
            Ok(())
        };
        let close = |(builder, state): &mut (BatchBuilder, S)| {
            if builder.lines.is_empty() {
                return Ok(());
            }
            work(state, builder.finish(&schema)?)
        };
        self.for_each_row(layout, ShortRows::Warn, job, visit, close, |(_, state)| finish(state))
    }
}

/// The rows among which the header is sought.
#[derive(Default)]
struct FirstRows {
    rows: Vec<Vec<String>>,
    /// Where each row starts in its block.
    offsets: Vec<usize>,
}

impl FirstRows {
    fn of(block: &Block, blocks: &Blocks) -> Result<Self> {
        let mut first = Self::default();
        let error_at = |line, fault| blocks.error_at(line, fault);
        block.for_each_row(blocks.dialect, error_at, |row, offset| {
            if first.rows.len() < SAMPLE_ROWS {
                first.rows.push(row.cells().map(String::from).collect());
                first.offsets.push(offset);
            }
            Ok(())
        })?;
        Ok(first)
    }
}

/// Whether a table is a list, in which commas and bars belong to the values.
///
/// A table that begins with one cell is a list. So is one that has no header and mostly rows of one cell, since its
/// first URL may have a comma.
fn is_list(rows: &[Vec<String>], header: &Header) -> bool {
    let is_mostly_single = 2 * rows.iter().filter(|row| row.len() == 1).count() > rows.len();
    rows[header.first_row()].len() == 1 || (!header.is_written && is_mostly_single)
}

fn layout_of(blocks: &Blocks, header: Header, mut first_rows: Vec<Vec<String>>) -> Layout {
    let mut names = hashbrown::HashSet::new();
    let mut fields = Vec::new();
    for name in &header.columns {
        let name = free_name(name, "", |name| names.contains(name));
        names.insert(name.clone());
        fields.push(Field::new(name, DataType::LargeUtf8, true));
    }

    let mut layout = Layout::new(blocks.name.clone(), blocks.unit, Arc::new(Schema::new(fields)));
    layout.sample = first_rows.split_off(header.rows_before_data);
    layout.titles = first_rows[..header.first_row()].to_vec();
    layout.has_header = header.is_written;
    layout.columns = header.columns;
    layout.is_delimited = true;
    if blocks.dialect.delimiter == Some(b';') {
        layout.semicolons = Semicolons::Everywhere;
    }
    layout
}

#[derive(Default)]
struct BatchBuilder {
    columns: Vec<LargeStringBuilder>,
    lines: Vec<u64>,
}

impl BatchBuilder {
    #[inline(always)]
    fn push(&mut self, row: &Row<'_>, positions: &[usize]) {
        if self.columns.is_empty() {
            self.columns.resize_with(positions.len(), LargeStringBuilder::new);
        }
        for (column, &position) in self.columns.iter_mut().zip(positions) {
            column.append_option(Some(row.cell(position)).filter(|cell| !cell.is_empty()));
        }
        self.lines.push(row.number);
    }

    /// Takes the rows so far, and leaves the builder empty.
    fn finish(&mut self, schema: &SchemaRef) -> Result<Batch> {
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for column in &mut self.columns {
            arrays.push(Arc::new(column.finish()));
        }
        let cells = RecordBatch::try_new(schema.clone(), arrays)?;
        Ok(Batch::new(cells, std::mem::take(&mut self.lines)))
    }
}

/// The rows that have more or fewer cells than the header.
#[derive(Default)]
struct RaggedRows {
    short: Cases,
    with_notes: Cases,
}

impl RaggedRows {
    /// Notes such a row, or refuses it. Returns `false` if the row has only a note, and so is to be skipped.
    #[cold]
    fn check(&mut self, row: &Row<'_>, layout: &Layout, max_cells: usize, unended_line: Option<u64>) -> Result<bool> {
        let cells = row.ends.len();
        let width = layout.columns.len();
        if row.cells().skip(width).any(is_filled) {
            if cells > max_cells {
                let cause = format!(
                    "the row has {cells} cells and the header {width} names. \
                     Put quotes around a cell that holds the separator, or give each column a name"
                );
                return Err(layout.error_at(row.number, Fault::new(InputFault::TooManyCells, cause)));
            }
            self.with_notes.add(|| layout.case(row.number));
            return Ok(row.cells().take(width).any(is_filled));
        }

        if cells < width {
            if unended_line == Some(row.number) {
                let cause = format!("the file stops after {cells} of the row's {width} cells: it is truncated");
                return Err(layout.error_at(row.number, Fault::new(InputFault::Damaged, cause)));
            }
            self.short.add(|| layout.case(row.number));
        }
        Ok(true)
    }
}
