//! The attributes that every graph has, worked out with default options when they are first asked for.

use std::sync::{Mutex, PoisonError};

use arrow_array::ArrayRef;
use hashbrown::HashMap;
use linkweave_linkgraph::{Betweenness, Leiden, PageRank, Weights};

use super::Network;
use super::columns::{floats, integers};
use crate::{ArgumentFault, Job, Result};

/// The attributes that are computed unless the nodes have one of exactly the same name.
pub(crate) const COMPUTED: [&str; 6] = ["indegree", "outdegree", "degree", "rank", "community", "component"];
/// The attributes that are computed unless the nodes have one of the same name in any letter case, such as Gephi's
/// `Hub`.
pub(super) const MEASURES: [&str; 5] = ["betweenness", "harmonic", "hub", "authority", "core"];

/// Past this many nodes times links, betweenness takes many minutes. Nobody who only names an attribute expects
/// that.
const MAX_BETWEENNESS_STEPS: f64 = 2e11;
const MAX_HARMONIC_STEPS: f64 = 5e12;

/// The computed attributes that took long, by name.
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
    /// Works out one of [`COMPUTED`] or [`MEASURES`], or takes it from the cache.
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
                floats(graph.harmonic(Weights::Ignored, progress)?)
            }
            "hub" | "authority" => {
                let hits = graph.hits(Weights::Ignored, progress)?;
                let hubs = self.cache.keep("hub", floats(hits.hubs));
                let authorities = self.cache.keep("authority", floats(hits.authorities));
                if name == "hub" { hubs } else { authorities }
            }
            _ => integers(graph.cores(progress)?),
        };
        Ok(self.cache.keep(name, values))
    }

    /// The communities that the weights give, with default options.
    pub(super) fn weighted_communities(&self, job: &Job) -> Result<ArrayRef> {
        const CACHED_AS: &str = "weighted community";
        if let Some(values) = self.cache.get(CACHED_AS) {
            return Ok(values);
        }
        let communities = Leiden::new().weighted(true).run(&self.graph, job.progress())?;
        Ok(self.cache.keep(CACHED_AS, integers(communities)))
    }

    fn check_steps(&self, name: &str, limit: f64) -> Result<()> {
        let nodes = self.graph.node_count();
        let links = self.graph.link_count();
        if nodes as f64 * links as f64 <= limit {
            return Ok(());
        }
        let measure = name.to_owned();
        Err(ArgumentFault::TooCostly { measure, nodes, links }.into())
    }
}
