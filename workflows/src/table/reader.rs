//! An open table, whatever its format: its columns, then its rows on several threads.

use std::sync::Arc;

use super::arrow_source::ArrowSource;
use super::blocks::{Block, Blocks};
use super::bytes::Batches;
use super::delimited::{Delimited, ShortRows};
use super::file_mapping::FileMapping;
use super::json::{Columns, Picker, layout_of};
use super::{Batch, Layout, Request, Role, Row, Selection, Table, TextOptions};
use crate::{Job, Result, pipeline};

/// What a job does with a batch, given its thread's state.
pub(super) type Work<'a, S> = &'a (dyn Fn(&mut S, Batch) -> Result<()> + Sync);
/// What a job does with a thread's state, in the table's order.
pub(super) type Finish<'a, S> = &'a mut (dyn FnMut(&mut S) -> Result<()> + Send);
/// What a job does with one of several files.
pub(super) type ReadFile<'a> = &'a mut dyn FnMut(Reader, FileMapping<'_>) -> Result<()>;

/// A table whose columns are known, and whose rows have yet to be read.
pub(crate) struct Reader {
    pub layout: Layout,
    source: Source,
}

enum Source {
    Delimited(Box<Delimited>),
    Json(Box<Blocks>, Arc<Columns>),
    Arrow(ArrowSource),
    Files(Box<dyn FileList>),
}

/// The files of a table that has several.
pub(super) trait FileList: Send {
    /// Opens each file in turn, and gives it to `read`.
    fn for_each_file(&self, job: &Job, read: ReadFile<'_>) -> Result<()>;
}

/// A table in memory that remembers where its rows came from.
pub(crate) struct Loaded {
    pub layout: Layout,
    pub table: Table,
    pub row_numbers: RowNumbers,
}

impl Loaded {
    pub fn row_number(&self, row: usize) -> u64 {
        self.row_numbers.get(row)
    }
}

/// The number by which messages call each row. The list is empty if those numbers are the rows' positions.
#[derive(Debug)]
pub(crate) struct RowNumbers(Vec<u64>);

impl RowNumbers {
    pub fn get(&self, row: usize) -> u64 {
        self.0.get(row).copied().unwrap_or(row as u64)
    }
}

impl FromIterator<u64> for RowNumbers {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        Self(numbers.into_iter().collect())
    }
}

impl Reader {
    pub(super) fn of_batches(name: String, batches: Batches, request: &Request<'_>, job: &Job) -> Result<Self> {
        let (layout, batches) = ArrowSource::open(name, batches, request, job)?;
        Ok(Self {
            layout,
            source: Source::Arrow(batches),
        })
    }

    pub(super) fn of_loaded(layout: Layout, batches: Vec<Batch>) -> Self {
        Self {
            layout,
            source: Source::Arrow(ArrowSource::of_loaded(batches)),
        }
    }

    /// Returns `None` if the text has no row.
    pub(super) fn of_text(
        blocks: Blocks,
        options: &TextOptions,
        roles: &[Role<'_>],
        job: &Job,
    ) -> Result<Option<Self>> {
        let opened = Delimited::open(blocks, options, roles, job)?;
        Ok(opened.map(|(layout, text)| Self {
            layout,
            source: Source::Delimited(Box::new(text)),
        }))
    }

    pub(super) fn of_json(blocks: Blocks, columns: Arc<Columns>, first: Option<&Block>) -> Result<Self> {
        let layout = layout_of(blocks.name.clone(), blocks.unit, &columns, first)?;
        Ok(Self {
            layout,
            source: Source::Json(Box::new(blocks), columns),
        })
    }

    pub(super) fn of_files(layout: Layout, files: impl FileList + 'static) -> Self {
        Self {
            layout,
            source: Source::Files(Box::new(files)),
        }
    }

    /// Runs `work` on each batch, on several threads. Each thread has a state of its own.
    ///
    /// After each batch, `finish` takes the state, in the table's order. `finish` must leave the state empty, because
    /// it may be called again with no batch in between.
    pub fn for_each_batch<S: Default>(
        self,
        selection: Selection<'_>,
        job: &Job,
        work: Work<'_, S>,
        finish: Finish<'_, S>,
    ) -> Result<()> {
        let layout = &self.layout;
        match self.source {
            Source::Delimited(text) => text.for_each_batch(layout, selection, job, work, finish),
            Source::Json(mut blocks, columns) => {
                let picker = Picker::new(&columns, selection)?;
                blocks.limit_size(picker.block_bytes);
                pipeline::in_order_on(
                    blocks.threads(),
                    |(block, _): &mut (Block, S)| blocks.next(block, job),
                    |(block, state)| work(state, picker.batch(block, layout)?),
                    |(_, state)| {
                        job.progress().check()?;
                        finish(state)
                    },
                )
            }
            Source::Arrow(batches) => batches.for_each_batch(selection, job, work, finish),
            Source::Files(files) => files.for_each_file(job, &mut |reader, mapping| {
                reader.read_as_part(&mapping, layout, selection, job, work, finish)
            }),
        }
    }

    /// Reads one of several files, and gives `work` batches that have the selected columns of the `whole` table.
    fn read_as_part<S: Default>(
        self,
        mapping: &FileMapping<'_>,
        whole: &Layout,
        selection: Selection<'_>,
        job: &Job,
        work: Work<'_, S>,
        finish: Finish<'_, S>,
    ) -> Result<()> {
        let name = self.layout.name.clone();
        let is_json = self.layout.record_keys.is_some();
        let converter = mapping.converter(whole, selection)?;
        let own_selection = Selection {
            only: Some(&converter.own_columns),
            ..selection
        };
        let convert_and_work = |state: &mut S, batch| work(state, converter.convert(batch)?);
        self.for_each_batch(own_selection, job, &convert_and_work, finish)?;

        // JSON has no header to check, and the field may have another name in this file.
        if is_json {
            converter.warn_of_empty_column(&name, job);
        }
        Ok(())
    }

    /// Like [`for_each_batch`](Self::for_each_batch), but row by row, as text. For delimited text, this is quicker.
    ///
    /// If `only` some columns are wanted, three things change. The other cells may be left empty. A row whose cells are
    /// lists comes once for each of their items. Rows that are too short give no warning.
    pub fn for_each_row<S: Default>(
        self,
        only: Option<&[usize]>,
        job: &Job,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<()> + Sync,
        mut finish: impl FnMut(&mut S) -> Result<()> + Send,
    ) -> Result<()> {
        let layout = self.layout.clone();
        let mut columns = only.map(<[usize]>::to_vec);
        if let Some(columns) = &mut columns {
            columns.sort_unstable();
            columns.dedup();
        }
        let selection = Selection {
            only: columns.as_deref(),
            with_records: false,
            with_ancestors: only.is_some(),
        };
        let by_rows =
            |state: &mut S, batch: Batch| batch.for_each_row(&layout, selection.only, |row| visit(state, row));
        let short_rows = if only.is_some() {
            ShortRows::Ignore
        } else {
            ShortRows::Warn
        };

        match self.source {
            Source::Delimited(text) => text.for_each_row(&layout, short_rows, job, &visit, |_| Ok(()), finish),
            Source::Files(files) => files.for_each_file(job, &mut |reader, mapping| match reader.source {
                Source::Delimited(text) if mapping.is_identity(layout.columns.len()) => {
                    let visit = |state: &mut S, row: &Row<'_>| {
                        let number = row.number + mapping.offset;
                        visit(state, &Row { number, ..*row })
                    };
                    text.for_each_row(&reader.layout, short_rows, job, visit, |_| Ok(()), &mut finish)
                }
                _ => reader.read_as_part(&mapping, &layout, selection, job, &by_rows, &mut finish),
            }),
            _ => self.for_each_batch(selection, job, &by_rows, &mut finish),
        }
    }

    /// Every row with its number, however many cells it has.
    #[cfg(any(feature = "corpus", feature = "scraper"))]
    pub(super) fn ragged_rows(self, job: &Job) -> Result<Vec<(u64, Vec<String>)>> {
        let layout = self.layout.clone();
        let mut rows = Vec::new();
        let mut take = |row: &Row<'_>| {
            rows.push((row.number, row.cells().map(String::from).collect()));
            Ok(())
        };
        if let Source::Delimited(mut text) = self.source {
            let mut block = Block::default();
            while text.blocks.next(&mut block, job)? {
                let error_at = |line, fault| layout.error_at(line, fault);
                block.for_each_row(text.blocks.dialect, error_at, |row, _| take(row))?;
            }
        } else {
            for batch in self.into_batches(Selection::default(), job)? {
                batch.for_each_row(&layout, None, &mut take)?;
            }
        }
        Ok(rows)
    }

    /// Reads the whole table, in batches small enough to share among threads.
    pub fn load(self, job: &Job) -> Result<Loaded> {
        let layout = self.layout.clone();
        let mut batches = Vec::new();
        let mut lines = Vec::new();
        for batch in self.into_batches(Selection::default(), job)? {
            if !batch.lines.is_empty() || layout.places.len() > 1 {
                lines.extend((0..batch.cells.num_rows()).map(|row| batch.number(row)));
            }
            batches.push(batch.cells);
        }
        Ok(Loaded {
            table: Table {
                schema: layout.schema.clone(),
                batches,
            },
            layout,
            row_numbers: RowNumbers(lines),
        })
    }

    pub(super) fn into_batches(self, selection: Selection<'_>, job: &Job) -> Result<Vec<Batch>> {
        let mut batches = Vec::new();
        let keep = |kept: &mut Option<Batch>, batch| {
            *kept = Some(batch);
            Ok(())
        };
        self.for_each_batch(selection, job, &keep, &mut |kept| {
            batches.extend(kept.take());
            Ok(())
        })?;
        Ok(batches)
    }
}
