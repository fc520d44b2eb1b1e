//! Networks: building, reading, ranking and cutting them.

use std::path::PathBuf;

use arrow_array::cast::AsArray;
use linkweave::linkgraph::{Direction, ForceAtlas2, Leiden, PageRank, Projection, Side, Similarity};
use linkweave::network::{self, TwoMode};
use linkweave::{ArgumentFault, Error};
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::archives::Archives;
use crate::convert::{Destination, Source, choice, table};
use crate::join::Entities;
use crate::links::LinkColumns;
use crate::pictures::Look;
use crate::run::run;

#[pyclass(module = "linkweave._native")]
pub struct NetworkBuilder(network::NetworkBuilder);

#[pymethods]
impl NetworkBuilder {
    #[new]
    #[pyo3(signature = (nodes=None, id=None))]
    fn new(py: Python<'_>, nodes: Option<Source>, id: Option<&str>) -> PyResult<Self> {
        match nodes.map(Source::into_input).transpose()? {
            Some(input) => run(py, |job| network::NetworkBuilder::with_nodes(input, id, job)).map(Self),
            None => Ok(Self(network::NetworkBuilder::new())),
        }
    }

    fn add_links(&mut self, py: Python<'_>, links: Source, columns: LinkColumns) -> PyResult<()> {
        let input = links.into_input()?;
        run(py, |job| self.0.add_links(input, &columns.into(), job))
    }

    fn add_archives(&mut self, py: Python<'_>, archives: &Archives, relations: Option<Vec<String>>) -> PyResult<()> {
        run(py, |job| {
            self.0.add_archives(&archives.0, relations.as_deref(), job)?;
            Ok(())
        })
    }

    #[pyo3(signature = (weighted=true))]
    fn build(&mut self, py: Python<'_>, weighted: bool) -> PyResult<Network> {
        let builder = std::mem::take(&mut self.0);
        run(py, |job| {
            if weighted {
                builder.build(job)
            } else {
                builder.build_unweighted(job)
            }
        })
        .map(Network)
    }
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Network(pub network::Network);

impl Network {
    /// As seen from the nodes that have these shares, if any are given.
    pub fn personalized(&self, pagerank: PageRank, shares: Option<Vec<(String, f64)>>) -> linkweave::Result<PageRank> {
        let Some(shares) = shares else { return Ok(pagerank) };
        let nodes = self.0.nodes_with_ids(shares.iter().map(|(id, _)| id.as_str()))?;
        let amounts = shares.iter().map(|&(_, share)| share);
        Ok(pagerank.personalization(nodes.into_iter().zip(amounts).collect()))
    }
}

#[pymethods]
impl Network {
    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, |job| network::Network::read(&path, job)).map(Self)
    }

    fn write(&self, py: Python<'_>, path: PathBuf, look: Look) -> PyResult<()> {
        run(py, |job| match self.0.write(&path, &look.try_into()?, job) {
            // Python writes maps itself, so its user has one more ending to choose from.
            Err(Error::Argument(ArgumentFault::UnknownEnding { path, .. })) => {
                let endings = &[".gexf", ".graphml", ".csv", ".tsv", ".html"];
                Err(ArgumentFault::UnknownEnding { path, endings }.into())
            }
            outcome => outcome,
        })
    }

    fn is_directed(&self) -> bool {
        self.0.graph().is_directed()
    }

    fn with_direction(&self, py: Python<'_>, directed: bool) -> PyResult<Self> {
        run(py, |_| {
            if directed {
                self.0.to_directed()
            } else {
                self.0.to_undirected()
            }
        })
        .map(Self)
    }

    /// The numbers of nodes and of links.
    fn size(&self) -> (usize, usize) {
        (self.0.graph().node_count(), self.0.graph().link_count())
    }

    fn attribute_names(&self) -> Vec<String> {
        self.0.attribute_names()
    }

    fn label_attribute(&self) -> Option<&str> {
        self.0.label_attribute()
    }

    fn computed_names(&self) -> Vec<String> {
        self.0.computed_names()
    }

    fn link_attribute_names(&self) -> Vec<String> {
        self.0.link_attribute_names()
    }

    /// The positions of the nodes that a column names.
    fn positions(&self, py: Python<'_>, ids: PyChunkedArray) -> PyResult<Vec<u32>> {
        run(py, |_| self.0.nodes_named(ids.chunks()))
    }

    fn nodes(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.nodes())?)
    }

    fn ids(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.id_table())?)
    }

    fn links(&self, py: Python<'_>, numbered: bool) -> PyResult<PyTable> {
        table(run(py, |_| {
            if numbered {
                self.0.numbered_links()
            } else {
                self.0.links()
            }
        })?)
    }

    fn summary(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| self.0.summary())?)
    }

    fn pagerank(
        &self,
        py: Python<'_>,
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
            self.0.pagerank(&self.personalized(pagerank, shares)?, top, job)
        })?)
    }

    fn write_pagerank(
        &self,
        py: Python<'_>,
        damping: f64,
        normalized: bool,
        weighted: bool,
        top: Option<usize>,
        to: Destination,
    ) -> PyResult<()> {
        let pagerank = PageRank::new()
            .damping(damping)
            .normalized(normalized)
            .weighted(weighted);
        run(py, |job| self.0.write_pagerank(&pagerank, top, to.open()?, job))
    }

    fn components(&self, py: Python<'_>, strong: bool) -> PyResult<PyTable> {
        let components = if strong {
            network::Network::strong_components
        } else {
            network::Network::weak_components
        };
        table(run(py, |_| components(&self.0))?)
    }

    fn communities(&self, py: Python<'_>, seed: u64, resolution: f64, weighted: bool) -> PyResult<PyTable> {
        let leiden = Leiden::new().seed(seed).resolution(resolution).weighted(weighted);
        table(run(py, |job| self.0.communities(&leiden, job))?)
    }

    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python call")]
    fn layout(
        &self,
        py: Python<'_>,
        seed: u64,
        iterations: usize,
        weighted: bool,
        linlog: bool,
        gravity: f64,
        scaling: f64,
    ) -> PyResult<PyTable> {
        let layout = ForceAtlas2::new()
            .seed(seed)
            .iterations(iterations)
            .weighted(weighted)
            .linlog(linlog)
            .gravity(gravity)
            .scaling(scaling);
        table(run(py, |job| self.0.layout(&layout, job))?)
    }

    /// The groups, the links between them, and the modularity.
    fn group_stats(&self, py: Python<'_>, attribute: &str, weighted: bool) -> PyResult<(PyTable, PyTable, f64)> {
        let stats = run(py, |job| self.0.group_stats(attribute, weighted.into(), job))?;
        Ok((table(stats.groups)?, table(stats.links)?, stats.modularity))
    }

    /// The entity graph, and the weight of the links dropped.
    fn group_by(&self, py: Python<'_>, entities: &Entities, side: Option<&str>) -> PyResult<(Self, f64)> {
        let side = side.map(side_of).transpose()?;
        let (network, dropped) = run(py, |job| match side {
            Some(side) => self.0.group_side(&entities.0, side, job),
            None => self.0.group_by(&entities.0, job),
        })?;
        Ok((Self(network), dropped))
    }

    fn project(
        &self,
        py: Python<'_>,
        side: &str,
        weight: &str,
        min_shared: u32,
        max_degree: Option<usize>,
        max_links: usize,
    ) -> PyResult<Self> {
        let similarities = [
            ("count", Similarity::Count),
            ("jaccard", Similarity::Jaccard),
            ("cosine", Similarity::Cosine),
        ];
        let projection = Projection::onto(side_of(side)?)
            .similarity(choice("weight", weight, &similarities)?)
            .min_shared(min_shared)
            .max_degree(max_degree.unwrap_or(usize::MAX))
            .max_links(max_links);
        run(py, |job| self.0.project(&projection, job)).map(Self)
    }

    /// Whether the entities are the targets, and whether their ids were integers.
    fn two_mode(&self) -> Option<(bool, bool)> {
        self.0
            .two_mode()
            .map(|two_mode| (two_mode.entities == Side::Target, two_mode.has_integer_ids))
    }

    fn with_two_mode(&self, are_targets: bool, has_integer_ids: bool) -> Self {
        let entities = if are_targets { Side::Target } else { Side::Source };
        Self(self.0.with_two_mode(TwoMode {
            entities,
            has_integer_ids,
        }))
    }

    fn backbone(&self, py: Python<'_>, alpha: f64) -> PyResult<Self> {
        run(py, |job| self.0.backbone(alpha, job)).map(Self)
    }

    fn without_link_attributes(&self, py: Python<'_>) -> PyResult<Self> {
        run(py, |_| self.0.without_link_attributes()).map(Self)
    }

    fn keep_links(&self, py: Python<'_>, keep: PyChunkedArray) -> PyResult<Self> {
        let chunks = keep.chunks().iter().filter_map(|chunk| chunk.as_boolean_opt());
        let keep: Vec<_> = chunks.flatten().map(|keep| keep == Some(true)).collect();
        run(py, |_| self.0.keep_links(&keep)).map(Self)
    }

    fn with_nodes(&self, py: Python<'_>, nodes: Source, id: Option<&str>) -> PyResult<Self> {
        let input = nodes.into_input()?;
        run(py, |job| self.0.with_nodes(input, id, job)).map(Self)
    }

    fn attribute(
        &self,
        py: Python<'_>,
        name: &str,
        ids: Option<PyChunkedArray>,
        as_numbers: bool,
    ) -> PyResult<PyTable> {
        table(run(py, |job| {
            let nodes = ids.map(|ids| self.0.nodes_named(ids.chunks())).transpose()?;
            if as_numbers {
                self.0.numeric_attribute_table(name, nodes.as_deref(), job)
            } else {
                self.0.attribute_table(name, nodes.as_deref(), job)
            }
        })?)
    }

    fn top(&self, py: Python<'_>, count: usize, by: &str) -> PyResult<Self> {
        run(py, |job| self.0.top(count, by, job)).map(Self)
    }

    fn subgraph(&self, py: Python<'_>, ids: PyChunkedArray) -> PyResult<Self> {
        run(py, |_| self.0.subgraph(&self.0.nodes_named(ids.chunks())?)).map(Self)
    }

    fn neighbourhood(
        &self,
        py: Python<'_>,
        id: &str,
        hops: usize,
        direction: &str,
        limit: Option<usize>,
    ) -> PyResult<Self> {
        let directions = [
            ("in", Direction::In),
            ("out", Direction::Out),
            ("both", Direction::Both),
        ];
        let direction = choice("direction", direction, &directions)?;
        run(py, |job| self.0.neighbourhood(id, hops, direction, limit, job)).map(Self)
    }

    fn without_hubs(&self, py: Python<'_>, count: usize, by: &str) -> PyResult<Self> {
        run(py, |job| self.0.without_hubs(count, by, job)).map(Self)
    }
}

fn side_of(side: &str) -> PyResult<Side> {
    choice("side", side, &[("source", Side::Source), ("target", Side::Target)])
}
