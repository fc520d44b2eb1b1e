//! The attributes that every graph has, worked out with default options when they are first asked for.

use std::sync::{Mutex, PoisonError};

use arrow_array::ArrayRef;
use hashbrown::HashMap;
use linkweave_linkgraph::{Betweenness, Leiden, PageRank};

use super::analysis::floats;
use super::{Network, integers};
use crate::job::{counted, quoted};
use crate::{Error, Job, Result};

/// An attached column of one of these names takes its place.
pub(crate) const COMPUTED: [&str; 6] = ["indegree", "outdegree", "degree", "rank", "community", "component"];
/// So does one of these in any letter case, as Gephi's `Hub` and `Authority` do.
pub(super) const MEASURES: [&str; 5] = ["betweenness", "harmonic", "hub", "authority", "core"];

/// Past this many nodes times links, betweenness takes many minutes. Nobody expects that of an attribute's name.
const MAX_BETWEENNESS_STEPS: f64 = 2e11;
const MAX_HARMONIC_STEPS: f64 = 5e12;

/// Those that take long, by name.
#[derive(Debug, Default)]
pub(super) struct Cache(Mutex<HashMap<String, ArrayRef>>);

impl Cache {
    fn get(&self, name: &str) -> Option<ArrayRef> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    fn keep(&self, name: &str, values: ArrayRef) -> ArrayRef {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(name.to_owned(), values.clone());
        values
    }
}

impl Network {
    /// One of [`COMPUTED`] or [`MEASURES`].
    pub(super) fn computed(&self, name: &str, job: &Job) -> Result<ArrayRef> {
        if let Some(values) = self.cache.get(name) {
            return Ok(values);
        }
        let graph = &*self.graph;
        let progress = job.progress();
        let values = match name {
            "indegree" => return Ok(integers(graph.indegrees())),
            "outdegree" => return Ok(integers(graph.outdegrees())),
            "degree" => return Ok(integers(graph.degrees())),
            "rank" => floats(PageRank::new().run(graph, progress)?),
            "community" => integers(Leiden::new().run(graph, progress)?),
            "component" => integers(graph.weak_components()),
            "betweenness" => {
                self.check_steps(name, MAX_BETWEENNESS_STEPS)?;
                floats(Betweenness::new().run(graph, progress)?)
            }
            "harmonic" => {
                self.check_steps(name, MAX_HARMONIC_STEPS)?;
                floats(graph.harmonic(false, progress)?)
            }
            "hub" | "authority" => {
                let hits = graph.hits(false, progress)?;
                let hubs = self.cache.keep("hub", floats(hits.hubs));
                let authorities = self.cache.keep("authority", floats(hits.authorities));
                if name == "hub" { hubs } else { authorities }
            }
            _ => integers(graph.cores(progress)?),
        };
        Ok(self.cache.keep(name, values))
    }

    fn check_steps(&self, name: &str, limit: f64) -> Result<()> {
        let nodes = self.graph.node_count() as u64;
        let links = self.graph.link_count() as u64;
        if nodes as f64 * links as f64 <= limit {
            return Ok(());
        }
        let sampling = if name == "betweenness" { ", with samples," } else { "" };
        Err(Error::Argument(format!(
            "{} would take very long for {} and {}: work it out yourself{sampling} and attach it with with_nodes",
            quoted(name),
            counted(nodes, "node"),
            counted(links, "link"),
        )))
    }
}
