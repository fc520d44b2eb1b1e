//! Nodes whose id is several URLs, as when a cell of a table of posts had all of a post's links.

use std::borrow::Cow;

use hashbrown::HashMap;
use linkweave_linkgraph::{GraphBuilder, Link, Node, Side};
use rayon::prelude::*;

use super::Network;
use super::columns::padded;
use crate::Result;
use crate::join::for_each_url;
use crate::url_cells::is_one_url;

impl Network {
    /// The network in which a link to or from several URLs has become a link for each URL, with the same weight.
    ///
    /// If a `side` is given, only that end of the links is split.
    pub(super) fn with_urls_apart(&self, side: Option<Side>) -> Result<Cow<'_, Self>> {
        let ids = self.graph.ids();
        let ends = match side {
            Some(side) => self.graph.nodes_on(side),
            None => self.graph.nodes().collect(),
        };
        let lists: Vec<_> = ends
            .into_par_iter()
            .filter(|&node| !is_one_url(ids.get(node)))
            .collect();
        if lists.is_empty() {
            return Ok(Cow::Borrowed(self));
        }

        // The present nodes keep their numbers, and the new URLs come after them.
        let mut builder = GraphBuilder::new();
        builder.add_nodes(ids.iter())?;
        let mut parts = HashMap::<Node, Vec<Node>>::new();
        for list in lists {
            let mut urls = Vec::new();
            for_each_url(ids.get(list), false, |url| urls.push(url));
            for url in urls.iter().filter(|url| !url.trim().is_empty()) {
                parts.entry(list).or_default().push(builder.add_node(url)?);
            }
        }

        let ends_at = |end: Side, node: Node| match parts.get(&node) {
            Some(urls) if side.is_none_or(|side| side == end) => urls.clone(),
            _ => vec![node],
        };
        let new_ends = |_, link: Link| {
            let targets = ends_at(Side::Target, link.target);
            let mut pairs = Vec::new();
            for source in ends_at(Side::Source, link.source) {
                pairs.extend(targets.iter().map(|&target| [source, target]));
            }
            pairs
        };
        let split = self
            .with_more_nodes(builder)?
            .with_links_of(self, self.directedness(), new_ends)?;

        let degrees = split.graph.degrees();
        let is_replaced = |node: &Node| parts.contains_key(node) && degrees[*node as usize] == 0;
        let kept: Vec<_> = split.graph.nodes().filter(|node| !is_replaced(node)).collect();
        Ok(Cow::Owned(split.subgraph(&kept)?))
    }

    /// The network of a builder that began with this network's nodes. The other nodes get null attributes.
    fn with_more_nodes(&self, builder: GraphBuilder) -> Result<Self> {
        let mut network = self.with_graph(builder.build());
        let node_count = network.graph.node_count();
        for (field, values) in &mut network.attributes {
            *field = field.as_ref().clone().with_nullable(true).into();
            *values = padded(values, self.graph.node_count(), node_count)?;
        }
        Ok(network)
    }
}
