//! Common Crawl's graphs of hosts and of domains.

use std::path::PathBuf;

use linkweave::network::CommonCrawlGraph;
use pyo3::prelude::*;

use crate::join::Entities;
use crate::network::Network;
use crate::run::run;

/// The entities' graph, and the number of edges left out.
#[pyfunction]
pub fn common_crawl_graph(
    py: Python<'_>,
    vertices: Vec<PathBuf>,
    edges: Vec<PathBuf>,
    entities: &Entities,
    neighbours: bool,
) -> PyResult<(Network, u64)> {
    let graph = CommonCrawlGraph::new(vertices, edges).neighbours(neighbours);
    run(py, |job| graph.read(&entities.0, job)).map(|(network, dropped)| (Network(network), dropped))
}
