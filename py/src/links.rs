//! Tables of links. Spark's workers read theirs through these functions, and so by the same rules as one machine.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef};
use linkweave::network::{self, LinkOptions};
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;

use crate::convert::{Source, column, with};
use crate::error::exception;
use crate::run::run;
use crate::stream::Stream;

/// `linkweave.graph.LinkColumns`.
#[derive(FromPyObject)]
pub struct LinkColumns {
    source: Option<String>,
    target: Option<String>,
    weight: Option<String>,
    ignore_weights: bool,
    relations: Option<Vec<String>>,
    ignore_types: bool,
    keep: Vec<String>,
    allow_negative: bool,
}

impl From<LinkColumns> for LinkOptions {
    fn from(columns: LinkColumns) -> Self {
        let mut options = Self::new()
            .ignore_weights(columns.ignore_weights)
            .ignore_types(columns.ignore_types)
            .keep(columns.keep)
            .allow_negative(columns.allow_negative);
        options = with(options, columns.source, Self::source);
        options = with(options, columns.target, Self::target);
        options = with(options, columns.weight, Self::weight);
        with(options, columns.relations, Self::relations)
    }
}

#[pyfunction]
pub fn link_batches(links: Source, columns: LinkColumns) -> PyResult<Stream> {
    let input = links.into_input()?;
    Stream::of(move |job, emit| network::link_batches(input, &columns.into(), job, emit))
}

/// The positions of the source, the target, the weight, the relation and the types.
type Positions = (usize, usize, Option<usize>, Option<usize>, Vec<usize>);

#[pyfunction]
pub fn link_columns(py: Python<'_>, links: Source, columns: LinkColumns) -> PyResult<Positions> {
    let input = links.into_input()?;
    let found = run(py, |job| network::link_columns(input, &columns.into(), job))?;
    Ok((found.source, found.target, found.weight, found.relation, found.types))
}

/// The weight in each cell, or a null if the cell holds none.
#[pyfunction]
pub fn link_weights(cells: PyChunkedArray) -> PyResult<PyChunkedArray> {
    map_chunks(&cells, network::link_weights)
}

/// Raises the error that says why a cell holds no weight.
#[pyfunction]
pub fn parse_weight(text: &str, place: &str) -> PyResult<f64> {
    network::parse_weight(text, place).map_err(exception)
}

/// Whether each cell of a column of types makes its link undirected.
#[pyfunction]
pub fn undirected_rows(cells: PyChunkedArray) -> PyResult<PyChunkedArray> {
    map_chunks(&cells, network::undirected_rows)
}

fn map_chunks<A: Array + 'static>(
    cells: &PyChunkedArray,
    read: fn(&dyn Array) -> linkweave::Result<A>,
) -> PyResult<PyChunkedArray> {
    let mut chunks: Vec<ArrayRef> = Vec::new();
    for chunk in cells.chunks() {
        chunks.push(Arc::new(read(chunk).map_err(exception)?));
    }
    column(chunks)
}
