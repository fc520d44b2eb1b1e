//! The ForceAtlas2 layout.

mod arrangement;
mod motion;
mod overlap;
mod packing;
mod quadtree;

use rayon::prelude::*;

use crate::scores::ratio;
use crate::{BadOption, Error, Graph, Node, Progress};
pub use arrangement::node_radii;
use motion::Motion;
use quadtree::{Body, QuadTree};

/// Links pull far less in LinLog mode, so repulsion is divided by this. The picture would otherwise spread too slowly.
const LINLOG_WEAKENING: f64 = 100.0;
/// Nodes start in a square whose side is this times √(scaling × nodes).
const FIRST_SPREAD: f64 = 4.0;
/// A thread finds the forces on at least this many nodes at a time.
const MIN_NODES: usize = 64;

/// A position or a force, as `[x, y]`.
type Point = [f64; 2];

/// The ForceAtlas2 layout (Jacomy, Venturini, Heymann and Bastian, 2014), with Barnes-Hut repulsion.
///
/// A node's mass is its degree plus one. Two nodes at distance r repel with `scaling` × m₁m₂ / r; a link
/// pulls with r; and the centre pulls with `gravity` × m × r, which keeps isolated nodes near. In LinLog
/// mode both pulls grow as ln(1 + r). Each node slows down as much as it swings. There is no test of
/// convergence: the layout stops after a set number of iterations.
#[derive(Debug, Clone)]
pub struct ForceAtlas2 {
    seed: u64,
    iterations: usize,
    scaling: f64,
    gravity: f64,
    linlog: bool,
    weighted: bool,
}

impl Default for ForceAtlas2 {
    fn default() -> Self {
        Self {
            seed: 0,
            iterations: Self::DEFAULT_ITERATIONS,
            scaling: Self::DEFAULT_SCALING,
            gravity: Self::DEFAULT_GRAVITY,
            linlog: false,
            weighted: false,
        }
    }
}

impl ForceAtlas2 {
    /// The default of [`iterations`](Self::iterations).
    pub const DEFAULT_ITERATIONS: usize = 500;
    /// The default of [`scaling`](Self::scaling).
    pub const DEFAULT_SCALING: f64 = 10.0;
    /// The default of [`gravity`](Self::gravity).
    pub const DEFAULT_GRAVITY: f64 = 0.05;

    /// Seed 0, 500 iterations, scaling 10, gravity 0.05, linear attraction, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same seed gives the same positions.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many times the nodes move.
    #[must_use]
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// The strength of repulsion, from 10⁻⁶ to 10⁶.
    #[must_use]
    pub fn scaling(self, scaling: f64) -> Self {
        Self { scaling, ..self }
    }

    /// The strength of the pull to the centre, from 0 to 10⁶.
    #[must_use]
    pub fn gravity(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }

    /// Whether links pull by the logarithm of their length, which draws clusters tighter.
    #[must_use]
    pub fn linlog(self, linlog: bool) -> Self {
        Self { linlog, ..self }
    }

    /// Whether links pull in proportion to their weights, taken relative to the mean weight.
    #[must_use]
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Each node's `[x, y]`.
    ///
    /// # Errors
    ///
    /// [`BadOption::Scaling`] or [`BadOption::Gravity`] for an option that is out of range. [`Error::Cancelled`] if
    /// `progress` is cancelled.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<[f64; 2]>, Error> {
        if !(1e-6..=1e6).contains(&self.scaling) {
            return Err(BadOption::Scaling(self.scaling).into());
        }
        if !(0.0..=1e6).contains(&self.gravity) {
            return Err(BadOption::Gravity(self.gravity).into());
        }
        progress.begin("laying out", "iterations", Some(self.iterations as u64))?;
        // Sort the links by target now, so that the threads do not all wait for one to do it.
        graph.incoming();

        let repulsion = if self.linlog {
            self.scaling / LINLOG_WEAKENING
        } else {
            self.scaling
        };
        let pull = self.pull_per_weight(graph);
        let masses: Vec<_> = graph
            .degrees()
            .into_iter()
            .map(|degree| f64::from(degree) + 1.0)
            .collect();
        let mut positions = self.random_positions(graph.node_count());
        let mut bodies: Vec<_> = graph
            .nodes()
            .zip(&masses)
            .map(|(node, &mass)| Body::new(node, mass))
            .collect();
        let mut tree = QuadTree::default();
        let mut motion = Motion::new(graph.node_count());
        let mut forces = vec![[0.0; 2]; graph.node_count()];
        for _ in 0..self.iterations {
            for body in &mut bodies {
                body.position = positions[body.node as usize];
            }
            tree.rebuild(&mut bodies);

            let force_on = |body: &Body| {
                let pushed = tree.repulsion(body.position);
                let pulled = self.attraction(graph, body.node, &positions);
                let gravity = self.gravity_at(length(body.position));
                [0, 1].map(|axis| {
                    body.mass * (repulsion * pushed[axis] - gravity * body.position[axis]) + pull * pulled[axis]
                })
            };
            // The bodies are now in the tree's order, so one body after another opens much the same cells.
            let found: Vec<_> = bodies.par_iter().with_min_len(MIN_NODES).map(force_on).collect();
            for (body, force) in bodies.iter().zip(found) {
                forces[body.node as usize] = force;
            }

            motion.step(&mut positions, &forces, &masses);
            progress.advance(1)?;
        }
        Ok(positions)
    }

    fn random_positions(&self, nodes: usize) -> Vec<Point> {
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let spread = (self.scaling * nodes as f64).sqrt() * FIRST_SPREAD;
        let mut positions = vec![[0.0; 2]; nodes];
        for coordinate in positions.as_flattened_mut() {
            *coordinate = (rng.f64() - 0.5) * spread;
        }
        positions
    }

    /// The factor that makes a link of the mean weight pull as much as a link with no weight.
    fn pull_per_weight(&self, graph: &Graph) -> f64 {
        if !self.weighted {
            return 1.0;
        }
        ratio(graph.link_count() as f64, graph.links().map(|link| link.weight).sum())
    }

    /// The pull of the centre, for each unit of mass and of distance. It grows with distance as a link's pull does,
    /// because it would otherwise outweigh all links.
    fn gravity_at(&self, distance: f64) -> f64 {
        if self.linlog {
            self.gravity.sqrt() * ratio(distance.ln_1p(), distance)
        } else {
            self.gravity
        }
    }

    /// The sum of the pulls of a node's links.
    fn attraction(&self, graph: &Graph, node: Node, positions: &[Point]) -> Point {
        let [x, y] = positions[node as usize];
        let mut total = [0.0; 2];
        for row in graph.tie_rows(node, self.weighted) {
            for (other, mut strength) in row {
                let offset = [positions[other as usize][0] - x, positions[other as usize][1] - y];
                if self.linlog {
                    strength *= ratio(length(offset).ln_1p(), length(offset));
                }
                total = [total[0] + strength * offset[0], total[1] + strength * offset[1]];
            }
        }
        total
    }
}

fn length([x, y]: Point) -> f64 {
    (x * x + y * y).sqrt()
}
