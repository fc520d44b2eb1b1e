//! An open table whose rows come as Arrow batches: a table in memory, or a Parquet file.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};

use super::bytes::Batches;
use super::column::SLICE_ROWS;
use super::layout::{Nesting, SAMPLE_ROWS, Unit, sample_of};
use super::lists::Leaf;
use super::reader::{Finish, Work};
use super::{Ancestors, Batch, Layout, Request, Selection, find_column};
use crate::{Error, Job, Result, pipeline};

pub(super) struct ArrowSource {
    batches: Box<dyn Iterator<Item = Result<Batch>> + Send>,
    /// Whether there is at most one batch, so that no thread needs to be started.
    is_short: bool,
}

impl ArrowSource {
    /// Reads the first batch. Each path into a column of records that the job asks for becomes one more column.
    pub fn open(name: String, mut batches: Batches, request: &Request<'_>, job: &Job) -> Result<(Layout, Self)> {
        job.progress().begin(format!("reading {name}"), "rows", None)?;
        let paths = PathColumns::new(&name, batches.schema(), request)?;
        let mut layout = paths.layout(name.clone());

        let first = batches.next().transpose().map_err(|error| Error::input(&name, error))?;
        if let Some(first) = &first {
            let first_rows = first.slice(0, first.num_rows().min(SAMPLE_ROWS));
            layout.sample = sample_of(&paths.add_to(first_rows)?.cells)?;
        }

        let max_rows = if request.wants_one_batch {
            usize::MAX
        } else {
            SLICE_ROWS
        };
        let mut rest = batches.peekable();
        let is_short = match &first {
            Some(first) => first.num_rows() <= max_rows && rest.peek().is_none(),
            None => true,
        };

        let mut slices = first
            .map(Ok)
            .into_iter()
            .chain(rest)
            .flat_map(move |batch| sliced(batch, max_rows));
        let mut rows_before = 0;
        let mut next_batch = move || {
            let Some(slice) = slices.next() else { return Ok(None) };
            let mut batch = paths.add_to(slice.map_err(|error| Error::input(&name, error))?)?;
            batch.first = rows_before;
            rows_before += batch.cells.num_rows() as u64;
            Ok(Some(batch))
        };
        let batches = Box::new(std::iter::from_fn(move || next_batch().transpose()));
        Ok((layout, Self { batches, is_short }))
    }

    /// Batches that have already been read.
    pub fn of_loaded(batches: Vec<Batch>) -> Self {
        Self {
            is_short: batches.len() <= 1,
            batches: Box::new(batches.into_iter().map(Ok)),
        }
    }

    /// See [`Reader::for_each_batch`](super::Reader::for_each_batch).
    pub fn for_each_batch<S: Default>(
        mut self,
        selection: Selection<'_>,
        job: &Job,
        work: Work<'_, S>,
        finish: Finish<'_, S>,
    ) -> Result<()> {
        let threads = if self.is_short { 1 } else { rayon::current_num_threads() };
        let next = |(batch, _): &mut (Option<Batch>, S)| {
            *batch = self.batches.next().transpose()?;
            let rows = batch.as_ref().map_or(0, |batch| batch.cells.num_rows());
            job.progress().advance(rows as u64)?;
            Ok(batch.is_some())
        };
        let select_and_work = |(batch, state): &mut (Option<Batch>, S)| {
            let Some(mut batch) = batch.take() else { return Ok(()) };
            if let Some(only) = selection.only {
                batch.cells = batch.cells.project(only)?;
                batch.ancestors = only.iter().map(|&column| batch.ancestors_of(column)).collect();
            }
            work(state, batch)
        };
        pipeline::in_order_on(threads, next, select_and_work, |(_, state)| finish(state))
    }
}

/// The fields inside columns of records that a job asks for by their paths. They follow the table's own columns.
struct PathColumns {
    leaves: Vec<Leaf>,
    /// The table's own columns, and then the leaves.
    schema: SchemaRef,
}

impl PathColumns {
    fn new(table: &str, own: SchemaRef, request: &Request<'_>) -> Result<Self> {
        let leaves = wanted_leaves(table, &own, request)?;
        if leaves.is_empty() {
            return Ok(Self { leaves, schema: own });
        }
        let mut fields = own.fields().to_vec();
        for leaf in &leaves {
            fields.push(Arc::new(Field::new(&leaf.name, leaf.data_type.clone(), true)));
        }
        let schema = Arc::new(Schema::new(fields));
        Ok(Self { leaves, schema })
    }

    fn layout(&self, name: String) -> Layout {
        let mut layout = Layout::new(name, Unit::Row, self.schema.clone());
        let own_columns = layout.columns.len() - self.leaves.len();
        for (nesting, leaf) in layout.nesting[own_columns..].iter_mut().zip(&self.leaves) {
            *nesting = Nesting {
                parents: leaf.keys[..leaf.keys.len() - 1].to_vec(),
                outer: Some(leaf.column),
            };
        }
        layout
    }

    fn add_to(&self, own: RecordBatch) -> Result<Batch> {
        if self.leaves.is_empty() {
            return Ok(Batch::new(own, Vec::new()));
        }
        let mut arrays = own.columns().to_vec();
        let mut ancestors = vec![Ancestors::default(); arrays.len()];
        for leaf in &self.leaves {
            let (array, records) = leaf.pick(own.column(leaf.column))?;
            arrays.push(array);
            ancestors.push(records);
        }
        let mut batch = Batch::new(RecordBatch::try_new(self.schema.clone(), arrays)?, Vec::new());
        batch.ancestors = ancestors;
        Ok(batch)
    }
}

/// The leaves that a request names. A name that is one of the table's own columns is not a path.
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

/// Cuts a batch into slices of at most `max_rows`. An error is passed on.
fn sliced(batch: Result<RecordBatch, ArrowError>, max_rows: usize) -> Vec<Result<RecordBatch, ArrowError>> {
    let Ok(batch) = batch else { return vec![batch] };
    (0..batch.num_rows())
        .step_by(max_rows)
        .map(|start| Ok(batch.slice(start, max_rows.min(batch.num_rows() - start))))
        .collect()
}
