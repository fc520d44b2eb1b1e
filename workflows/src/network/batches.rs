//! Links as a stream of Arrow batches, for a program that keeps them elsewhere.

use std::sync::Arc;

use arrow_array::builder::{Float64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};

use super::link_reader::Sink;
use super::link_table::LinkTable;
use super::{LinkColumns, LinkOptions};
use crate::table::Input;
use crate::{Error, Job, Result};

#[derive(Default)]
struct Columns {
    sources: StringBuilder,
    targets: StringBuilder,
    weights: Float64Builder,
}

impl Columns {
    fn take_batch(&mut self) -> Result<RecordBatch> {
        let columns: [(_, ArrayRef); 3] = [
            ("source", Arc::new(self.sources.finish())),
            ("target", Arc::new(self.targets.finish())),
            ("weight", Arc::new(self.weights.finish())),
        ];
        Ok(RecordBatch::try_from_iter(columns)?)
    }
}

impl Sink for Columns {
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkweave_linkgraph::Error> {
        self.sources.append_value(source);
        self.targets.append_value(target);
        self.weights.append_value(weight);
        Ok(())
    }

    fn push_undirected(&mut self, one: &str, other: &str, weight: f64) -> Result<(), linkweave_linkgraph::Error> {
        self.push(one, other, weight)?;
        if one != other {
            self.push(other, one, weight)?;
        }
        Ok(())
    }
}

/// Reads a table of links as a [`NetworkBuilder`](super::NetworkBuilder) does, in constant memory, and gives `emit`
/// batches of `source`, `target` and `weight`. An undirected link has a row for each way.
///
/// # Errors
///
/// As [`add_links`](super::NetworkBuilder::add_links), or with the first error of `emit`.
pub fn link_batches(
    input: Input,
    options: &LinkOptions,
    job: &Job,
    mut emit: impl FnMut(RecordBatch) -> Result<()> + Send,
) -> Result<()> {
    let table = LinkTable::open(input, options, job)?;
    table.read(job, |columns: &mut Columns, _| emit(columns.take_batch()?))
}

/// Chooses a link table's columns as a [`NetworkBuilder`](super::NetworkBuilder) does. The table's first rows are
/// enough.
///
/// A program that reads the rows itself can then pass the columns to [`link_weights`](super::link_weights) and
/// [`undirected_rows`](super::undirected_rows).
///
/// # Errors
///
/// Fails if the table cannot be opened, if a column is missing, or if the sources or the targets are lists or
/// records.
pub fn link_columns(input: Input, options: &LinkOptions, job: &Job) -> Result<LinkColumns> {
    let name = input.name().to_owned();
    let table = LinkTable::open(input, options, job)?;
    if !table.is_flat() {
        return Err(Error::input(
            name,
            "each cell must hold one identifier, not a list or a record: explode the column first",
        ));
    }
    Ok(table.columns)
}
