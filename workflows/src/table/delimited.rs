//! An open table of delimited text: its header, then its rows on several threads.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};

use super::blocks::{Block, Blocks};
use super::header::find_header;
use super::layout::SAMPLE_ROWS;
use super::row::Dialect;
use super::{Batch, Layout, Role, Row, TextOptions, free_name};
use crate::WarningKind;
use crate::job::Cases;
use crate::{Error, Job, Result, pipeline};

pub(super) struct Delimited {
    pub blocks: Blocks,
    /// How many cells a row can have and still be in line with the header. Those past the columns are notes.
    room: usize,
}

/// Rows of another length than the header.
#[derive(Default)]
struct Ragged {
    short: Cases,
    with_notes: Cases,
}

impl Delimited {
    /// Reads the header. Gives nothing if there is no row.
    pub fn open(
        mut blocks: Blocks,
        options: &TextOptions,
        roles: &[Role<'_>],
        job: &Job,
    ) -> Result<Option<(Layout, Self)>> {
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
            return Ok(None);
        }
        // A table that begins with one cell is a list, in which commas and bars belong to the values. So is one
        // that has no header and mostly rows of one cell, though its first URL has a comma.
        let is_mostly_single = 2 * rows.iter().filter(|row| row.len() == 1).count() > rows.len();
        let is_list = rows[header.first_row()].len() == 1 || (!header.is_written && is_mostly_single);
        if is_list && unit == "line" && options.delimiter.is_none() {
            let as_list = Dialect {
                delimiter: None,
                ..blocks.dialect
            };
            (rows, offsets) = first_rows(&block, as_list)?;
            (blocks.dialect, header) = (as_list, find_header(&rows, roles, options.no_header));
        }
        blocks.put_back(
            &block,
            offsets.get(header.rows_before_data).copied().unwrap_or(block.len()),
        );
        // In a sheet, no cell can have slipped out of its column.
        let room = if unit == "line" {
            rows[header.first_row()].len()
        } else {
            usize::MAX
        };

        let mut names = hashbrown::HashSet::new();
        let mut fields = Vec::new();
        for name in &header.columns {
            let name = free_name(name, "", |name| names.contains(name));
            names.insert(name.clone());
            fields.push(Field::new(name, DataType::LargeUtf8, true));
        }
        let mut layout = Layout::new(
            name,
            unit,
            Arc::new(Schema::new(fields)),
            rows.split_off(header.rows_before_data),
        );
        layout.titles = rows[..header.first_row()].to_vec();
        layout.has_header = header.is_written;
        layout.columns = header.columns;
        layout.is_delimited = true;
        layout.has_semicolons = Some(blocks.dialect.delimiter == Some(b';'));
        Ok(Some((layout, Self { blocks, room })))
    }

    /// Runs `visit` on each row of a block and then `close`, on several threads, and `finish` in the blocks' order.
    #[inline(always)]
    pub fn for_each_row<S: Default>(
        self,
        layout: &Layout,
        warns_of_short_rows: bool,
        job: &Job,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<()> + Sync,
        close: impl Fn(&mut S) -> Result<()> + Sync,
        mut finish: impl FnMut(&mut S) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { mut blocks, room } = self;
        let (dialect, width) = (blocks.dialect, layout.columns.len());
        let mut all = Ragged::default();
        pipeline::in_order_on(
            blocks.threads(),
            |(block, ..): &mut (Block, Ragged, S)| blocks.next(block, job),
            |(block, ragged, state)| {
                block.for_each_row(
                    dialect,
                    |line, cause| layout.fault(line, cause),
                    |row, _| {
                        if row.ends.len() != width && !ragged.check(row, layout, room, block.unended_line)? {
                            return Ok(());
                        }
                        visit(state, row)
                    },
                )?;
                close(state)
            },
            |(_, ragged, state)| {
                all.short.absorb(&mut ragged.short);
                all.with_notes.absorb(&mut ragged.with_notes);
                job.progress().check()?;
                finish(state)
            },
        )?;
        // A sheet does not store the empty cells at the end of a row.
        if warns_of_short_rows && blocks.unit == "line" {
            all.short.report(
                job,
                WarningKind::Skipped,
                &layout.name,
                "row",
                "with fewer cells than the header, read as ending in empty ones",
            );
        }
        all.with_notes.report(
            job,
            WarningKind::Skipped,
            &layout.name,
            "note",
            "beside the table, under no column's name, left out",
        );
        Ok(())
    }

    /// The same, with each block as a batch of these columns. Empty cells become nulls.
    pub fn for_each_batch<S: Default>(
        self,
        layout: &Layout,
        columns: &[usize],
        warns_of_short_rows: bool,
        job: &Job,
        work: &(dyn Fn(&mut S, Batch) -> Result<()> + Sync),
        finish: &mut (dyn FnMut(&mut S) -> Result<()> + Send),
    ) -> Result<()> {
        let schema = Arc::new(layout.schema.project(columns)?);
        let visit = |(cells, _): &mut (Cells, S), row: &Row<'_>| {
            if cells.builders.is_empty() {
                cells.builders.resize_with(columns.len(), LargeStringBuilder::new);
            }
            for (builder, &column) in cells.builders.iter_mut().zip(columns) {
                builder.append_option(Some(row.cell(column)).filter(|cell| !cell.is_empty()));
            }
            cells.lines.push(row.number);
            Ok(())
        };
        let close = |(cells, state): &mut (Cells, S)| {
            if cells.lines.is_empty() {
                return Ok(());
            }
            let arrays = cells
                .builders
                .iter_mut()
                .map(|builder| Arc::new(builder.finish()) as ArrayRef)
                .collect();
            let lines = std::mem::take(&mut cells.lines);
            work(state, Batch::new(RecordBatch::try_new(schema.clone(), arrays)?, lines))
        };
        self.for_each_row(layout, warns_of_short_rows, job, visit, close, |(_, state)| {
            finish(state)
        })
    }
}

#[derive(Default)]
struct Cells {
    builders: Vec<LargeStringBuilder>,
    lines: Vec<u64>,
}

impl Ragged {
    /// Says whether the row has anything of the table's.
    #[cold]
    fn check(&mut self, row: &Row<'_>, layout: &Layout, room: usize, unended_line: Option<u64>) -> Result<bool> {
        let (cells, width) = (row.ends.len(), layout.columns.len());
        let is_filled = |cell: &str| !cell.trim().is_empty();
        if row.cells().skip(width).any(is_filled) {
            if cells > room {
                let advice = "a cell that holds the separator needs quotes, and a column needs a name";
                let cause = format!("the row has {cells} cells and the header {width} names: {advice}");
                return Err(layout.fault(row.number, cause));
            }
            self.with_notes.add(|| layout.row_name(row.number));
            return Ok(row.cells().take(width).any(is_filled));
        }
        if cells < width && unended_line == Some(row.number) {
            let cause = format!("the file stops after {cells} of the row's {width} cells: it is truncated");
            return Err(layout.fault(row.number, cause));
        }
        if cells < width {
            self.short.add(|| layout.row_name(row.number));
        }
        Ok(true)
    }
}
