//! An open table, whatever its format: its columns, then its rows on several threads.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema};

use super::blocks::{Block, Blocks};
use super::bytes::Batches;
use super::column::SLICE_ROWS;
use super::delimited::Delimited;
use super::fitting::{Fitting, Work};
use super::json::{Columns, Picker, layout_of};
use super::layout::{Nesting, SAMPLE_ROWS, sample_of};
use super::lists::Leaf;
use super::{Ancestors, Batch, Layout, Request, Role, Row, Selection, Table, TextOptions, find_column};
use crate::{Error, Job, Result, pipeline};

pub(crate) struct Reader {
    pub layout: Layout,
    source: Source,
}

enum Source {
    Delimited(Box<Delimited>),
    Json(Box<Blocks>, Arc<Columns>),
    /// With whether there is one at most.
    Batches(Box<dyn Iterator<Item = Result<Batch>> + Send>, bool),
    Files(Box<dyn Parts>),
}

/// The files of a table that has several.
pub(super) trait Parts: Send {
    /// Opens each file in turn, and gives it to `read`.
    fn for_each(&self, job: &Job, read: EachFile<'_>) -> Result<()>;
}

/// Takes a file, with the way to make its batches those of the whole table.
pub(super) type EachFile<'a> = &'a mut dyn FnMut(Reader, Fitting<'_>) -> Result<()>;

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

/// What messages call each row. It is empty for a frame, whose rows go by their positions.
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
    /// Each path into a column of records that the job asks for becomes one more column.
    pub(super) fn of_batches(name: String, mut batches: Batches, request: &Request<'_>, job: &Job) -> Result<Self> {
        job.progress().begin(format!("reading {name}"), "rows", None)?;
        let own = batches.schema();
        let leaves = wanted_leaves(&name, &own, request)?;
        let mut fields = own.fields().to_vec();
        fields.extend(
            leaves
                .iter()
                .map(|leaf| Arc::new(Field::new(&leaf.name, leaf.data_type.clone(), true))),
        );
        let schema = if leaves.is_empty() {
            own.clone()
        } else {
            Arc::new(Schema::new(fields))
        };
        let mut layout = Layout::new(name.clone(), "row", schema.clone(), Vec::new());
        for (nesting, leaf) in layout.nesting[own.fields().len()..].iter_mut().zip(&leaves) {
            *nesting = Nesting {
                parents: leaf.keys[..leaf.keys.len() - 1].to_vec(),
                outer: Some(leaf.column),
            };
        }
        let with_leaves = move |batch: RecordBatch| {
            if leaves.is_empty() {
                return Ok(Batch::new(batch, Vec::new()));
            }
            let mut arrays = batch.columns().to_vec();
            let mut ancestors = vec![Ancestors::default(); arrays.len()];
            for leaf in &leaves {
                let (array, records) = leaf.pick(batch.column(leaf.column))?;
                arrays.push(array);
                ancestors.push(records);
            }
            Ok::<_, Error>(Batch {
                ancestors,
                ..Batch::new(RecordBatch::try_new(schema.clone(), arrays)?, Vec::new())
            })
        };

        let first = batches.next().transpose().map_err(|error| Error::input(&name, error))?;
        if let Some(first) = &first {
            layout.sample = sample_of(&with_leaves(first.slice(0, first.num_rows().min(SAMPLE_ROWS)))?.cells)?;
        }
        let mut rows_before = 0;
        let rows = if request.wants_one_batch {
            usize::MAX
        } else {
            SLICE_ROWS
        };
        let mut batches = batches.peekable();
        let is_short = first
            .as_ref()
            .is_none_or(|first| first.num_rows() <= rows && batches.peek().is_none());
        let slices = first
            .map(Ok)
            .into_iter()
            .chain(batches)
            .flat_map(move |batch| sliced(batch, rows))
            .map(move |slice| {
                let batch = Batch {
                    first: rows_before,
                    ..with_leaves(slice.map_err(|error| Error::input(&name, error))?)?
                };
                rows_before += batch.cells.num_rows() as u64;
                Ok(batch)
            });
        Ok(Self {
            layout,
            source: Source::Batches(Box::new(slices), is_short),
        })
    }

    pub(super) fn of_loaded(layout: Layout, batches: Vec<Batch>) -> Self {
        let is_short = batches.len() <= 1;
        Self {
            layout,
            source: Source::Batches(Box::new(batches.into_iter().map(Ok)), is_short),
        }
    }

    /// Gives nothing if there is no row.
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

    pub(super) fn of_files(layout: Layout, files: impl Parts + 'static) -> Self {
        Self {
            layout,
            source: Source::Files(Box::new(files)),
        }
    }

    /// Runs `work` on each batch, on several threads, each with a state of its own. That state then goes to `finish`,
    /// in the table's order. It may go there with no batch, so `finish` must leave it empty.
    pub fn for_each_batch<S: Default>(
        self,
        selection: Selection<'_>,
        job: &Job,
        work: &(dyn Fn(&mut S, Batch) -> Result<()> + Sync),
        finish: &mut (dyn FnMut(&mut S) -> Result<()> + Send),
    ) -> Result<()> {
        let layout = &self.layout;
        match self.source {
            Source::Delimited(text) => {
                let all: Vec<_> = (0..layout.columns.len()).collect();
                text.for_each_batch(layout, selection.only.unwrap_or(&all), true, job, work, finish)
            }
            Source::Json(mut blocks, columns) => {
                let picker = Picker::new(&columns, selection)?;
                blocks.limit_size(picker.block_bytes);
                pipeline::in_order_on(
                    blocks.threads(),
                    |(block, _): &mut (Block, S)| blocks.next(block, job),
                    |(block, state)| work(state, picker.batch(block, |line, cause| layout.fault(line, cause))?),
                    |(_, state)| {
                        job.progress().check()?;
                        finish(state)
                    },
                )
            }
            Source::Batches(mut batches, is_short) => pipeline::in_order_on(
                if is_short { 1 } else { rayon::current_num_threads() },
                |(batch, _): &mut (Option<Batch>, S)| {
                    *batch = batches.next().transpose()?;
                    job.progress()
                        .advance(batch.as_ref().map_or(0, |batch| batch.cells.num_rows() as u64))?;
                    Ok(batch.is_some())
                },
                |(batch, state)| {
                    let Some(mut batch) = batch.take() else { return Ok(()) };
                    if let Some(only) = selection.only {
                        batch.cells = batch.cells.project(only)?;
                        batch.ancestors = only.iter().map(|&column| batch.ancestors_of(column)).collect();
                    }
                    work(state, batch)
                },
                |(_, state)| finish(state),
            ),
            Source::Files(files) => files.for_each(job, &mut |reader, fitting| {
                reader.read_fitted(&fitting, layout, selection, job, work, finish)
            }),
        }
    }

    fn read_fitted<S: Default>(
        self,
        fitting: &Fitting<'_>,
        whole: &Layout,
        selection: Selection<'_>,
        job: &Job,
        work: Work<'_, S>,
        finish: &mut (dyn FnMut(&mut S) -> Result<()> + Send),
    ) -> Result<()> {
        let own = self.layout.clone();
        fitting.read(&own, whole, selection, job, work, |selection, fit| {
            self.for_each_batch(selection, job, fit, finish)
        })
    }

    /// The same for each row, as text. This is the quickest way through delimited text.
    ///
    /// With `only`, other cells may be left empty, a row whose cells are lists comes once for each of their items,
    /// and it is for the caller to judge rows that are short.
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
        match self.source {
            Source::Delimited(text) => text.for_each_row(&layout, only.is_none(), job, &visit, |_| Ok(()), finish),
            Source::Files(files) => files.for_each(job, &mut |reader, fitting| match reader.source {
                Source::Delimited(text) if fitting.is_exact(layout.columns.len()) => {
                    let visit = |state: &mut S, row: &Row<'_>| {
                        visit(
                            state,
                            &Row {
                                number: row.number + fitting.offset,
                                ..*row
                            },
                        )
                    };
                    text.for_each_row(&reader.layout, only.is_none(), job, visit, |_| Ok(()), &mut finish)
                }
                _ => reader.read_fitted(&fitting, &layout, selection, job, &by_rows, &mut finish),
            }),
            _ => self.for_each_batch(selection, job, &by_rows, &mut finish),
        }
    }

    /// Every row with its number, however many cells it has.
    #[cfg(any(feature = "corpus", feature = "scraper"))]
    pub(super) fn ragged_rows(self, job: &Job) -> Result<Vec<(u64, Vec<String>)>> {
        let (layout, mut rows) = (self.layout.clone(), Vec::new());
        let mut take = |row: &Row<'_>| {
            rows.push((row.number, row.cells().map(String::from).collect()));
            Ok(())
        };
        if let Source::Delimited(mut text) = self.source {
            let mut block = Block::default();
            while text.blocks.next(&mut block, job)? {
                block.for_each_row(
                    text.blocks.dialect,
                    |line, cause| layout.fault(line, cause),
                    |row, _| take(row),
                )?;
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

fn wanted_leaves(table: &str, schema: &Schema, request: &Request<'_>) -> Result<Vec<Leaf>> {
    let leaves = Leaf::all_of(schema);
    let mut names: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
    let own = names.len();
    names.extend(leaves.iter().map(|leaf| leaf.name.clone()));
    let mut wanted: Vec<Leaf> = Vec::new();
    for name in request.names() {
        if leaves.is_empty() || !name.contains('.') || find_column(table, &names[..own], name).is_ok() {
            continue;
        }
        let leaf = &leaves[find_column(table, &names, name)?.saturating_sub(own)];
        if !wanted.iter().any(|other| other.name == leaf.name) {
            wanted.push(leaf.clone());
        }
    }
    Ok(wanted)
}

fn sliced<E>(batch: Result<RecordBatch, E>, rows: usize) -> Vec<Result<RecordBatch, E>> {
    match batch {
        Ok(batch) => {
            let starts = (0..batch.num_rows()).step_by(rows);
            starts
                .map(|start| Ok(batch.slice(start, rows.min(batch.num_rows() - start))))
                .collect()
        }
        Err(error) => vec![Err(error)],
    }
}
