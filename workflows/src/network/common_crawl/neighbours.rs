//! The second reading of the vertices: the names of those that cite an entity.

use std::sync::{Mutex, PoisonError};

use linkweave_linkgraph::{GraphBuilder, Node};
use linkweave_lru::{Key, Rules};

use super::blocks::{self, BadRow, Pass};
use super::owners::Level;
use super::shards::Shards;
use super::tally::CountedLink;
use super::vertex_map::{VertexMap, VertexSet};
use super::vertices::{self, Form};
use crate::join::Entities;
use crate::{Error, Job, Result};

/// Ends the name of a neighbour whose host is an entity's id.
const SUFFIX: &str = " (neighbour)";

/// Adds a node for the source of each link, and changes that source from a vertex to the node. The spellings of
/// one host, such as with and without `www.`, are one node.
pub(super) fn add(
    nodes: &mut GraphBuilder,
    links: &mut [CountedLink],
    shards: &Shards,
    form: Form,
    entities: &Entities,
    job: &Job,
) -> Result<()> {
    let mut citing = VertexSet::default();
    let mut wanted = 0;
    for link in links.iter() {
        if citing.insert(link.source) {
            wanted += 1;
        }
    }
    if wanted == 0 {
        return Ok(());
    }
    let pass = Naming {
        form,
        rules: entities.matcher().rules(),
        citing,
        all: Mutex::default(),
    };
    blocks::read_all(shards, "reading the neighbours' names", &pass, job)?;
    let mut blocks = pass.all.into_inner().unwrap_or_else(PoisonError::into_inner);
    if blocks.iter().map(|block| block.vertices.len()).sum::<usize>() != wanted {
        return Err(Error::input(
            &shards.name,
            "the vertices changed while they were being read",
        ));
    }
    // The order of the nodes must not depend on that of the shards or of the threads.
    blocks.sort_unstable_by_key(|block| block.vertices[0]);

    job.progress()
        .begin("adding the neighbours", "rows", Some(wanted as u64))?;
    let mut node_of = VertexMap::new(pass.citing);
    for block in blocks {
        for (&vertex, name) in block.vertices.iter().zip(block.names.split('\n')) {
            node_of.set(vertex, add_node(nodes, name, entities.first_rows().len())?);
        }
        job.progress().advance(block.vertices.len() as u64)?;
    }
    for link in links {
        link.source = node_of.get(link.source).unwrap_or_default();
    }
    Ok(())
}

/// Adds a neighbour's node, under another name if an entity has this one. The entities are the first nodes.
fn add_node(nodes: &mut GraphBuilder, name: &str, entity_count: usize) -> Result<Node> {
    let mut node = nodes.add_node(name)?;
    let mut suffixes = 0;
    while (node as usize) < entity_count {
        suffixes += 1;
        node = nodes.add_node(&format!("{name}{}", SUFFIX.repeat(suffixes)))?;
    }
    Ok(node)
}

/// The pass that collects the names of the `citing` vertices.
struct Naming {
    form: Form,
    rules: Rules,
    citing: VertexSet,
    all: Mutex<Vec<Named>>,
}

#[derive(Default)]
struct Named {
    vertices: Vec<u32>,
    /// A line for each vertex.
    names: String,
}

impl Pass for Naming {
    type Found = Named;

    fn parse(&self, text: &[u8], found: &mut Named) -> Result<u32, BadRow> {
        let mut name = String::new();
        vertices::for_each(text, self.form, |vertex, _| {
            if self.citing.contains(vertex.id) {
                vertices::write_name(&vertex, self.form.level, &mut name)?;
                if self.form.level != Level::Pages
                    && let Ok(key) = Key::as_written(&name, self.rules)
                {
                    found.names.push_str(key.host());
                } else {
                    found.names.push_str(&name);
                }
                found.names.push('\n');
                found.vertices.push(vertex.id);
            }
            Ok(())
        })
    }

    fn keep(&self, found: &mut Named) -> Result<(), BadRow> {
        if !found.vertices.is_empty() {
            found.vertices.shrink_to_fit();
            found.names.shrink_to_fit();
            self.all
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(std::mem::take(found));
        }
        Ok(())
    }
}
