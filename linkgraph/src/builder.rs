//! From pairs of identifiers to a graph.

use crate::adjacency::Adjacency;
use crate::interner::Interner;
use crate::link_list::{LinkList, check_weight};
use crate::{Error, Graph, Ids, Link, LinkBatch, Node, trim_id};

/// The most nodes, and the most links, that a graph may have.
pub(crate) const LIMIT: usize = u32::MAX as usize - 1;

/// Nodes or links that come all at once are numbered this many at a time, which the cache holds.
const RUN: usize = 1 << 12;

/// Collects the nodes and links of a [`Graph`].
///
/// Identifiers are trimmed, then compared whole. Repeated links add up to one link's weight.
#[derive(Debug, Clone, Default)]
pub struct GraphBuilder {
    ids: Interner,
    links: LinkList,
    /// How many of the links are one way of an undirected link.
    undirected: usize,
}

impl GraphBuilder {
    /// An empty builder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says whether the identifiers are whole numbers, so that `9` sorts before `10`.
    pub fn integer_ids(&mut self, integers: bool) -> &mut Self {
        self.ids.set_integers(integers);
        self
    }

    /// The number of the node with this identifier, which is added if it is new.
    pub fn add_node(&mut self, id: &str) -> Result<Node, Error> {
        self.check_room(1, 0)?;
        Ok(self.ids.add(trim_id(id)))
    }

    /// Adds those of these nodes that are new. On a large graph this is several times faster than
    /// [`add_node`](Self::add_node).
    pub fn add_nodes<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) -> Result<(), Error> {
        let mut batch = LinkBatch::new();
        for id in ids {
            batch.add(trim_id(id));
            if batch.ids.len() == RUN {
                self.append(&mut batch)?;
            }
        }
        self.append(&mut batch)
    }

    /// Adds a link and, if they are new, its ends.
    pub fn add_link(&mut self, source: &str, target: &str, weight: f64) -> Result<(), Error> {
        check_weight(weight)?;
        self.check_room(2, 1)?;
        let source = self.add_node(source)?;
        let target = self.add_node(target)?;
        self.links.push(source, target, weight);
        Ok(())
    }

    /// Adds an undirected link. If all links are undirected, so is the graph. Otherwise each becomes a link each way.
    pub fn add_undirected_link(&mut self, one: &str, other: &str, weight: f64) -> Result<(), Error> {
        let mut batch = LinkBatch::new();
        batch.push_undirected(one, other, weight)?;
        self.append(&mut batch)
    }

    /// The links so far, in their order. An undirected link comes once for each way.
    pub fn links(&self) -> impl ExactSizeIterator<Item = Link> {
        let LinkList {
            sources,
            targets,
            weights,
        } = &self.links;
        (0..self.links.len()).map(|at| Link {
            source: sources[at],
            target: targets[at],
            weight: weights.get(at).copied().unwrap_or(1.0),
        })
    }

    /// Adds a batch's links, in their order, and empties it. On a large graph this is several times
    /// faster than [`add_link`](Self::add_link).
    pub fn append(&mut self, batch: &mut LinkBatch) -> Result<(), Error> {
        self.check_room(batch.ids.len(), batch.len())?;
        let nodes = self.ids.add_texts(&batch.ids, &batch.hashes);
        let ends = batch.links.sources.iter().zip(batch.links.targets.iter());
        let ends = ends.map(|(&source, &target)| (nodes[source as usize], nodes[target as usize]));
        self.links.extend(ends, &batch.links.weights);
        self.undirected += batch.undirected;
        batch.clear();
        batch
            .upcoming
            .extend(self.ids.upcoming().into_iter().chain(self.links.upcoming()).flatten());
        Ok(())
    }

    /// Adds a link from each source to the target beside it, with the weight beside them or else 1.
    ///
    /// The identifier `7` is the same as `"7"`. While all identifiers come this way, they are kept and sorted as
    /// numbers, which is several times faster than text.
    ///
    /// ```
    /// let mut builder = linkweave_linkgraph::GraphBuilder::new();
    /// builder.add_integer_links(&[10, -3], &[9, 10], None)?;
    /// let graph = builder.build();
    /// assert_eq!(graph.ids().integer(2), Some(-3));
    /// assert_eq!(graph.ids().find("9"), Some(1));
    /// # Ok::<(), linkweave_linkgraph::Error>(())
    /// ```
    pub fn add_integer_links<T: Copy + Ord + Into<i128>>(
        &mut self,
        sources: &[T],
        targets: &[T],
        weights: Option<&[f64]>,
    ) -> Result<(), Error> {
        if targets.len() != sources.len() || weights.is_some_and(|weights| weights.len() != sources.len()) {
            return Err(Error::BadOption(
                "there must be as many targets and weights as sources".into(),
            ));
        }
        for &weight in weights.unwrap_or_default() {
            check_weight(weight)?;
        }
        for start in (0..sources.len()).step_by(RUN) {
            let run = start..sources.len().min(start + RUN);
            self.check_room(2 * run.len(), run.len())?;
            let ends = sources[run.clone()].iter().zip(&targets[run.clone()]);
            let ids: Vec<_> = ends.map(|(&source, &target)| [source, target]).collect();
            let nodes = self.ids.add_integers(ids.as_flattened());
            let ends = nodes.chunks_exact(2).map(|ends| (ends[0], ends[1]));
            self.links.extend(ends, weights.map_or(&[], |weights| &weights[run]));
        }
        Ok(())
    }

    /// The finished graph.
    pub fn build(self) -> Graph {
        self.build_with(Adjacency::from_links)
    }

    /// The finished graph, with a weight of 1 on every link, which takes a third of the memory for links.
    pub fn build_unweighted(self) -> Graph {
        self.build_with(Adjacency::unweighted)
    }

    fn build_with(self, sort: fn(usize, LinkList) -> Adjacency) -> Graph {
        let is_directed = self.undirected == 0 || self.undirected < self.links.len();
        let ids = self.ids.into_ids();
        let outgoing = sort(ids.len(), self.links);
        Graph::with_direction(ids, outgoing, is_directed)
    }

    /// The finished graph, with the links that `links_of` gives each node in place of any that were added.
    /// That is quickest when they come by rising target. Panics on a target that is no node.
    pub fn build_from_rows<Row: Iterator<Item = (Node, u32)>>(self, links_of: impl Fn(Node) -> Row) -> Graph {
        let ids = self.ids.into_ids();
        let outgoing = Adjacency::from_rows(ids.len(), |node| {
            links_of(node).map(|(target, count)| (target, count.into()))
        });
        Graph::new(ids, outgoing)
    }

    /// A graph with the identifiers of this builder's nodes in place of its own. There must be as many.
    pub fn rename(self, graph: Graph) -> Result<Graph, Error> {
        if self.ids.len() != graph.node_count() {
            return Err(Error::BadOption("each node needs an identifier of its own".into()));
        }
        Ok(graph.with_ids(self.into_ids()))
    }

    pub(crate) fn into_ids(self) -> Ids {
        self.ids.into_ids()
    }

    fn check_room(&self, nodes: usize, links: usize) -> Result<(), Error> {
        if self.ids.len() + nodes > LIMIT {
            return Err(Error::TooLarge("nodes"));
        }
        if self.links.len() + links > LIMIT {
            return Err(Error::TooLarge("links"));
        }
        Ok(())
    }
}
