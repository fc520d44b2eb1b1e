//! A network's centralities, paths and tests.

use linkweave::linkgraph::{Betweenness, Leiden, PageRank};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::table;
use crate::network::Network;
use crate::run::run;

#[pyfunction]
pub fn betweenness(
    py: Python<'_>,
    network: &Network,
    samples: Option<usize>,
    seed: u64,
    normalized: bool,
    weighted: bool,
    top: Option<usize>,
) -> PyResult<PyTable> {
    let betweenness = Betweenness::new()
        .samples(samples.unwrap_or(usize::MAX))
        .seed(seed)
        .normalized(normalized)
        .weighted(weighted);
    table(run(py, |job| network.0.betweenness(&betweenness, top, job))?)
}

#[pyfunction]
pub fn harmonic(py: Python<'_>, network: &Network, weighted: bool, top: Option<usize>) -> PyResult<PyTable> {
    table(run(py, |job| network.0.harmonic(weighted.into(), top, job))?)
}

#[pyfunction]
pub fn hits(py: Python<'_>, network: &Network, weighted: bool, top: Option<usize>) -> PyResult<PyTable> {
    table(run(py, |job| network.0.hits(weighted.into(), top, job))?)
}

#[pyfunction]
pub fn cores(py: Python<'_>, network: &Network, top: Option<usize>) -> PyResult<PyTable> {
    table(run(py, |job| network.0.cores(top, job))?)
}

#[pyfunction]
pub fn shortest_path(
    py: Python<'_>,
    network: &Network,
    source: &str,
    target: &str,
    weighted: bool,
) -> PyResult<PyTable> {
    let network = &network.0;
    table(run(py, |_| {
        network.shortest_path(network.node(source)?, network.node(target)?, weighted.into())
    })?)
}

#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python call")]
pub fn explain(
    py: Python<'_>,
    network: &Network,
    id: &str,
    damping: f64,
    normalized: bool,
    weighted: bool,
    top: Option<usize>,
    shares: Option<Vec<(String, f64)>>,
) -> PyResult<PyTable> {
    let pagerank = PageRank::new()
        .damping(damping)
        .normalized(normalized)
        .weighted(weighted);
    table(run(py, |job| {
        let node = network.0.node(id)?;
        let pagerank = network.personalized(pagerank, shares)?;
        network.0.explain(node, &pagerank, top, job)
    })?)
}

/// The table, and each run's agreement with it.
#[pyfunction]
pub fn consensus(
    py: Python<'_>,
    network: &Network,
    seed: u64,
    resolution: f64,
    weighted: bool,
    runs: usize,
) -> PyResult<(PyTable, Vec<f64>)> {
    let leiden = Leiden::new().seed(seed).resolution(resolution).weighted(weighted);
    let found = run(py, |job| network.0.consensus(&leiden, runs, job))?;
    Ok((table(found.table)?, found.agreement))
}

/// The coefficient, and if it was a guess, whether the values were taken as numbers.
#[pyfunction]
pub fn assortativity(
    py: Python<'_>,
    network: &Network,
    attribute: &str,
    numeric: Option<bool>,
    weighted: bool,
) -> PyResult<(Option<f64>, Option<bool>)> {
    let found = run(py, |job| {
        network.0.assortativity(attribute, numeric, weighted.into(), job)
    })?;
    Ok((found.coefficient, found.is_a_guess.then_some(found.is_numeric)))
}

#[pyfunction]
pub fn modularity_p_value(
    py: Python<'_>,
    network: &Network,
    attribute: &str,
    weighted: bool,
    permutations: usize,
    seed: u64,
) -> PyResult<f64> {
    run(py, |job| {
        network
            .0
            .modularity_p_value(attribute, weighted.into(), permutations, seed, job)
    })
}
