//! Links as a stream of Arrow batches, for a program that keeps them elsewhere.

use std::sync::Arc;

use arrow_array::builder::{Float64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};

use super::links::{LinkColumns, LinkOptions, LinkTable, Sink};
use crate::table::Input;
use crate::{Job, Result};

#[derive(Default)]
struct Columns {
    sources: StringBuilder,
    targets: StringBuilder,
    weights: Float64Builder,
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
        if one == other {
            Ok(())
        } else {
            self.push(other, one, weight)
        }
    }
}

/// Reads a table of links as a [`NetworkBuilder`](super::NetworkBuilder) does, in constant memory, and gives `emit`
/// batches of `source`, `target` and `weight`. An undirected link has a row for each way.
pub fn link_batches(
    input: Input,
    options: &LinkOptions,
    job: &Job,
    mut emit: impl FnMut(RecordBatch) -> Result<()> + Send,
) -> Result<()> {
    LinkTable::open(input, options, job)?.read(
        job,
        |Columns {
             sources,
             targets,
             weights,
         },
         _| {
            let columns: [ArrayRef; 3] = [
                Arc::new(sources.finish()),
                Arc::new(targets.finish()),
                Arc::new(weights.finish()),
            ];
            emit(RecordBatch::try_from_iter(
                ["source", "target", "weight"].into_iter().zip(columns),
            )?)
        },
    )
}

/// The positions of a link table's columns. Its first rows are enough to tell.
pub fn link_columns(input: Input, options: &LinkOptions, job: &Job) -> Result<LinkColumns> {
    let name = input.name().to_owned();
    let table = LinkTable::open(input, options, job)?;
    if !table.is_flat() {
        return Err(crate::Error::input(
            name,
            "each cell must hold one identifier, not a list or a record: explode the column first",
        ));
    }
    Ok(table.columns)
}
