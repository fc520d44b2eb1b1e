//! Common Crawl's graphs of hosts and of domains, cut down to some entities as they are read.
//!
//! The vertices are read first, to find those that belong to an entity. The edges then stream past them. If the
//! neighbours are wanted, a second reading of the vertices gives their names.

mod blocks;
mod edges;
mod neighbours;
mod owners;
mod rows;
mod shards;
mod tally;
mod vertex_map;
mod vertices;

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::BooleanArray;
use linkweave_linkgraph::{Graph, GraphBuilder};
use rayon::prelude::*;

use super::Network;
use super::entity_nodes::EntityNodes;
use crate::join::Entities;
use crate::table::{Table, free_name};
use crate::{ArgumentFault, Error, Job, Result};
use shards::Shards;
use tally::CountedLink;

/// The attribute that tells neighbours from entities.
const NEIGHBOUR: &str = "neighbour";

/// The files of one of Common Crawl's web graphs, of hosts or of domains.
///
/// ```
/// use linkweave::join::{Entities, EntityOptions};
/// use linkweave::network::CommonCrawlGraph;
/// use linkweave::{Job, table::Input};
///
/// let folder = tempfile::tempdir()?;
/// let vertices = folder.path().join("vertices.txt");
/// let edges = folder.path().join("edges.txt");
/// std::fs::write(&vertices, "0\texample.blog\n1\texample.ledger.www\n")?;
/// std::fs::write(&edges, "0\t1\n")?;
///
/// let job = Job::new();
/// let media = Input::reader("media", &b"prefix\nledger.example\n"[..]);
/// let media = Entities::read(media, &EntityOptions::default(), &job)?;
/// let (network, _) = CommonCrawlGraph::new([vertices], [edges]).neighbours(true).read(&media, &job)?;
/// assert_eq!(network.graph().targets(network.node("blog.example")?), [0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct CommonCrawlGraph {
    vertices: Vec<PathBuf>,
    edges: Vec<PathBuf>,
    neighbours: bool,
}

impl CommonCrawlGraph {
    /// Each path is a file, a folder, a pattern, or a `.paths.gz` listing whose shards are beside it. Files may be
    /// plain, gzip or zstd, and come in any order.
    pub fn new(
        vertices: impl IntoIterator<Item: Into<PathBuf>>,
        edges: impl IntoIterator<Item: Into<PathBuf>>,
    ) -> Self {
        Self {
            vertices: vertices.into_iter().map(Into::into).collect(),
            edges: edges.into_iter().map(Into::into).collect(),
            neighbours: false,
        }
    }

    /// Also keeps each other host that links to an entity, and those links. Identifiers are then text, and the
    /// attribute `neighbour` is true for the hosts.
    #[must_use]
    pub fn neighbours(self, neighbours: bool) -> Self {
        Self { neighbours, ..self }
    }

    /// The graph between the entities, with the nodes that [`Network::group_by`] gives, and the number of edges left
    /// out. A link's weight is the number of edges behind it.
    ///
    /// A vertex goes to the entity that has all of it. So a prefix with a path gets no link, and in a graph of domains
    /// neither does a subdomain. A warning names the entities that have such prefixes.
    ///
    /// Beside the result, it holds a few bits for each vertex, and a few bytes for each one that it keeps.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read or is damaged, if a shard is repeated or some vertices are missing, if the
    /// vertices and the edges are of different graphs, or if the job is cancelled.
    pub fn read(&self, entities: &Entities, job: &Job) -> Result<(Network, u64)> {
        let vertex_files = Shards::find(&self.vertices, ArgumentFault::NoVertexFiles, job)?;
        let edge_files = Shards::find(&self.edges, ArgumentFault::NoEdgeFiles, job)?;
        // What the first rows can show is refused before the long work begins.
        let form = vertices::form_of(&vertex_files, job)?;
        edges::check_start(&edge_files, job)?;
        shards::check_same_graph(&vertex_files, &edge_files)?;

        let mut nodes = EntityNodes::new(entities, job)?;
        if self.neighbours {
            nodes.use_text_ids();
        }
        let entity_count = entities.first_rows().len();
        let vertices = vertices::read(&vertex_files, form, entities, &nodes.ids, job)?;
        let kept = edges::read(&edge_files, &vertices, entity_count, self.neighbours, job)?;
        drop(vertices);

        let mut builder = nodes.builder()?;
        let mut links = kept.from_neighbours;
        if self.neighbours {
            neighbours::add(&mut builder, &mut links, &vertex_files, form, entities, job)?;
        }
        job.progress().begin("sorting links", "", None)?;
        links.extend(kept.between_entities);
        let mut network = nodes.network(build(builder, links)?, kept.internal.iter().map(|&count| count as f64))?;
        if self.neighbours {
            mark_neighbours(&mut network, entity_count)?;
        }
        Ok((network, kept.dropped))
    }
}

fn build(nodes: GraphBuilder, mut links: Vec<CountedLink>) -> Result<Graph> {
    if links.len() >= u32::MAX as usize {
        return Err(Error::Graph(linkweave_linkgraph::Error::TooManyLinks));
    }
    links.par_sort_unstable_by_key(CountedLink::ends);
    Ok(nodes.build_from_rows(|node| {
        let start = links.partition_point(|link| link.source < node);
        links[start..]
            .iter()
            .take_while(move |link| link.source == node)
            .map(|link| (link.target, link.count))
    }))
}

/// The entities come first among the nodes. A column of theirs with the same name is kept under another.
fn mark_neighbours(network: &mut Network, entity_count: usize) -> Result<()> {
    if let Some((field, values)) = network.attached(NEIGHBOUR).cloned() {
        let name = free_name(NEIGHBOUR, "_given", |name| network.attached(name).is_some());
        network.set_attribute(field.as_ref().clone().with_name(name), values)?;
    }
    let marks: BooleanArray = network
        .graph
        .nodes()
        .map(|node| Some(node as usize >= entity_count))
        .collect();
    let (field, marks) = Table::field(NEIGHBOUR, Arc::new(marks));
    network.set_attribute(field.as_ref().clone(), marks)
}
