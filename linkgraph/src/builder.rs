//! From pairs of identifiers to a graph.

use crate::adjacency::Adjacency;
use crate::ids::interner::Interner;
use crate::link_list::{LinkList, check_weight};
use crate::{BadOption, Error, Graph, Ids, Link, LinkBatch, Node, trim_id};

/// The most nodes, and the most links, that a graph may have.
pub(crate) const MAX_COUNT: usize = u32::MAX as usize - 1;

/// Many nodes or links are numbered in runs of this length, which fit in the cache.
const RUN: usize = 1 << 12;

/// Collects the nodes and links of a [`Graph`].
///
/// White space around an identifier is removed. Apart from that, identifiers are compared exactly. A link that is added
/// several times becomes one link, with the sum of the weights.
#[derive(Debug, Clone, Default)]
pub struct GraphBuilder {
    ids: Interner,
    links: LinkList,
    /// How many of the links are one direction of an undirected link.
    undirected: usize,
}

impl GraphBuilder {
    /// An empty builder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Declares whether the identifiers are whole numbers. If they are, `9` sorts before `10`.
    pub fn integer_ids(&mut self, integers: bool) -> &mut Self {
        self.ids.set_integers(integers);
        self
    }

    /// Adds a node unless the builder already has it, and returns the node's number.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyNodes`] if the graph is full.
    pub fn add_node(&mut self, id: &str) -> Result<Node, Error> {
        self.check_room(1, 0)?;
        Ok(self.ids.add(trim_id(id)))
    }

    /// Adds the nodes that are new. On a large graph this is several times faster than [`add_node`](Self::add_node).
    ///
    /// # Errors
    ///
    /// [`Error::TooManyNodes`] if the graph is full.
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
    ///
    /// # Errors
    ///
    /// [`Error::BadWeight`] unless the weight is from 0 to 1e100. [`Error::TooManyNodes`] or [`Error::TooManyLinks`] if
    /// the graph is full.
    pub fn add_link(&mut self, source: &str, target: &str, weight: f64) -> Result<(), Error> {
        check_weight(weight)?;
        self.check_room(2, 1)?;
        let source = self.add_node(source)?;
        let target = self.add_node(target)?;
        self.links.push(source, target, weight);
        Ok(())
    }

    /// Adds an undirected link. If all links are undirected, so is the graph. Otherwise each becomes a link each way.
    ///
    /// # Errors
    ///
    /// [`Error::BadWeight`] unless the weight is from 0 to 1e100. [`Error::TooManyNodes`] or [`Error::TooManyLinks`] if
    /// the graph is full.
    pub fn add_undirected_link(&mut self, one: &str, other: &str, weight: f64) -> Result<(), Error> {
        let mut batch = LinkBatch::new();
        batch.push_undirected(one, other, weight)?;
        self.append(&mut batch)
    }

    /// The links so far, in their order. An undirected link comes once for each way.
    pub fn links(&self) -> impl ExactSizeIterator<Item = Link> {
        (0..self.links.len()).map(|at| Link {
            source: self.links.sources[at],
            target: self.links.targets[at],
            weight: self.links.weights.get(at).copied().unwrap_or(1.0),
        })
    }

    /// Adds a batch's links, in their order, and empties it. On a large graph this is several times
    /// faster than [`add_link`](Self::add_link).
    ///
    /// # Errors
    ///
    /// [`Error::TooManyNodes`] or [`Error::TooManyLinks`] if the graph is full.
    pub fn append(&mut self, batch: &mut LinkBatch) -> Result<(), Error> {
        self.check_room(batch.ids.len(), batch.len())?;
        let nodes = self.ids.add_texts(&batch.ids, &batch.hashes);
        let ends = batch.links.sources.iter().zip(batch.links.targets.iter());
        let ends = ends.map(|(&source, &target)| (nodes[source as usize], nodes[target as usize]));
        self.links.extend(ends, &batch.links.weights);
        self.undirected += batch.undirected;

        batch.clear();
        let upcoming = self.ids.upcoming().into_iter().chain(self.links.upcoming());
        batch.upcoming.extend(upcoming.flatten());
        Ok(())
    }

    /// Adds a link from `sources[i]` to `targets[i]` for each `i`. Its weight is `weights[i]`, or 1 with no weights.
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
    ///
    /// # Errors
    ///
    /// [`BadOption::ColumnLengths`] if the slices differ in length, and [`Error::BadWeight`] unless every weight is
    /// from 0 to 1e100. Nothing is added then. [`Error::TooManyNodes`] or [`Error::TooManyLinks`] if the graph is full.
    pub fn add_integer_links<T: Copy + Ord + Into<i128>>(
        &mut self,
        sources: &[T],
        targets: &[T],
        weights: Option<&[f64]>,
    ) -> Result<(), Error> {
        if targets.len() != sources.len() || weights.is_some_and(|weights| weights.len() != sources.len()) {
            return Err(BadOption::ColumnLengths.into());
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

    /// The finished graph, with links from `links_of` in place of any that were added.
    ///
    /// For each node, `links_of` gives pairs of a target and a count, which becomes the weight. Building is quickest if
    /// the targets come in rising order.
    ///
    /// # Panics
    ///
    /// If a target is not one of the builder's nodes.
    pub fn build_from_rows<Row: Iterator<Item = (Node, u32)>>(self, links_of: impl Fn(Node) -> Row) -> Graph {
        let ids = self.ids.into_ids();
        let outgoing = Adjacency::from_rows(ids.len(), |node| {
            links_of(node).map(|(target, count)| (target, count.into()))
        });
        Graph::directed(ids, outgoing)
    }

    /// Gives the nodes of `graph` the identifiers of this builder's nodes, in order.
    ///
    /// # Errors
    ///
    /// [`BadOption::IdCount`] unless the builder and the graph have the same number of nodes.
    pub fn rename(self, graph: Graph) -> Result<Graph, Error> {
        if self.ids.len() != graph.node_count() {
            return Err(BadOption::IdCount.into());
        }
        Ok(graph.with_ids(self.into_ids()))
    }

    pub(crate) fn into_ids(self) -> Ids {
        self.ids.into_ids()
    }

    fn check_room(&self, nodes: usize, links: usize) -> Result<(), Error> {
        if self.ids.len() + nodes > MAX_COUNT {
            return Err(Error::TooManyNodes);
        }
        if self.links.len() + links > MAX_COUNT {
            return Err(Error::TooManyLinks);
        }
        Ok(())
    }
}
