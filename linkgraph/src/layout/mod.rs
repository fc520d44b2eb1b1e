//! The ForceAtlas2 layout.

mod arrangement;
mod overlap;
mod packing;
mod quadtree;

use rayon::prelude::*;

use crate::summary::ratio;
use crate::{Error, Graph, Node, Progress};
pub use arrangement::node_radii;
use quadtree::{Body, QuadTree};

/// The ForceAtlas2 layout (Jacomy, Venturini, Heymann and Bastian, 2014), with Barnes-Hut repulsion.
///
/// A node's mass is its degree plus one. Two nodes at distance r repel with `scaling` × m₁m₂ / r; a link
/// pulls with r; and the centre pulls with `gravity` × m × r, which keeps isolated nodes near. In LinLog
/// mode both pulls grow as ln(1 + r). Each node slows down as much as it swings.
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
            iterations: 500,
            scaling: 10.0,
            gravity: 0.05,
            linlog: false,
            weighted: false,
        }
    }
}

impl ForceAtlas2 {
    /// Seed 0, 500 iterations, scaling 10, gravity 0.05, linear attraction, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same seed gives the same positions.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many times the nodes move.
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// The strength of repulsion.
    pub fn scaling(self, scaling: f64) -> Self {
        Self { scaling, ..self }
    }

    /// The strength of the pull to the centre.
    pub fn gravity(self, gravity: f64) -> Self {
        Self { gravity, ..self }
    }

    /// Whether links pull by the logarithm of their length, which draws clusters tighter.
    pub fn linlog(self, linlog: bool) -> Self {
        Self { linlog, ..self }
    }

    /// Whether links pull in proportion to their weights, taken relative to the mean weight.
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Each node's `[x, y]`.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<[f64; 2]>, Error> {
        if !((1e-6..=1e6).contains(&self.scaling) && (0.0..=1e6).contains(&self.gravity)) {
            return Err(Error::BadOption(
                "the scaling must be above 0, the gravity 0 or more, and neither over 1e6".into(),
            ));
        }
        progress.begin("laying out", "iterations", Some(self.iterations as u64))?;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        // Links pull far less in LinLog mode, and the picture would take too long to spread out.
        let scaling = if self.linlog {
            self.scaling / 100.0
        } else {
            self.scaling
        };
        let spread = (self.scaling * graph.node_count() as f64).sqrt() * 4.0;
        let mut positions: Vec<_> = graph
            .nodes()
            .map(|_| [0; 2].map(|_| (rng.f64() - 0.5) * spread))
            .collect();
        // Made here, so that threads do not wait for one another to make it.
        graph.incoming();
        let masses: Vec<_> = graph
            .degrees()
            .into_iter()
            .map(|degree| f64::from(degree) + 1.0)
            .collect();
        let pull = match self.weighted {
            true => ratio(graph.link_count() as f64, graph.links().map(|link| link.weight).sum()),
            false => 1.0,
        };
        let mut bodies: Vec<_> = graph
            .nodes()
            .map(|node| Body {
                node,
                mass: masses[node as usize],
                position: [0.0; 2],
            })
            .collect();
        let (mut tree, mut motion) = (QuadTree::default(), Motion::new(graph.node_count()));
        let mut forces = vec![[0.0; 2]; graph.node_count()];
        for _ in 0..self.iterations {
            bodies
                .iter_mut()
                .for_each(|body| body.position = positions[body.node as usize]);
            tree.rebuild(&mut bodies);
            // In the tree's order, neighbours in the loop open the same cells.
            let force = |body: &Body| {
                let (push, pulled) = (
                    tree.repulsion(body.position),
                    self.attraction(graph, body.node, &positions),
                );
                let gravity = self.gravity_at(length(body.position));
                [0, 1].map(|axis| {
                    body.mass * (scaling * push[axis] - gravity * body.position[axis]) + pull * pulled[axis]
                })
            };
            let found: Vec<_> = bodies.par_iter().with_min_len(64).map(force).collect();
            bodies
                .iter()
                .zip(found)
                .for_each(|(body, force)| forces[body.node as usize] = force);
            motion.step(&mut positions, &forces, &masses);
            progress.advance(1)?;
        }
        Ok(positions)
    }

    /// The pull of the centre, for each unit of mass and of distance. It grows as a link's does, or it would
    /// outweigh them all.
    fn gravity_at(&self, distance: f64) -> f64 {
        if self.linlog {
            self.gravity.sqrt() * ratio(distance.ln_1p(), distance)
        } else {
            self.gravity
        }
    }

    fn attraction(&self, graph: &Graph, node: Node, positions: &[[f64; 2]]) -> [f64; 2] {
        let [x, y] = positions[node as usize];
        graph
            .ties(node, self.weighted)
            .fold([0.0; 2], |total, (other, mut strength)| {
                let offset = [positions[other as usize][0] - x, positions[other as usize][1] - y];
                if self.linlog {
                    strength *= ratio(length(offset).ln_1p(), length(offset));
                }
                [total[0] + strength * offset[0], total[1] + strength * offset[1]]
            })
    }
}

/// The adaptive speed: as high as it can be while the nodes' swinging stays a set share of their useful motion.
struct Motion {
    speed: f64,
    tolerance: f64,
    previous: Vec<[f64; 2]>,
}

impl Motion {
    fn new(nodes: usize) -> Self {
        // The paper advises more tolerance for larger graphs.
        Self {
            speed: 0.1,
            tolerance: (nodes as f64 / 5000.0).sqrt().clamp(0.3, 2.0),
            previous: vec![[0.0; 2]; nodes],
        }
    }

    fn step(&mut self, positions: &mut [[f64; 2]], forces: &[[f64; 2]], masses: &[f64]) {
        let swing = |now: [f64; 2], before: [f64; 2]| length([now[0] - before[0], now[1] - before[1]]);
        let (mut swinging, mut traction) = (0.0, 0.0);
        for ((&now, &before), mass) in forces.iter().zip(&self.previous).zip(masses) {
            swinging += mass * swing(now, before);
            traction += mass * length([now[0] + before[0], now[1] + before[1]]) / 2.0;
        }
        if swinging > 0.0 {
            self.speed = (self.tolerance * traction / swinging)
                .clamp(1e-6, 1.5 * self.speed.max(1e-6))
                .min(1e3);
        }
        for (((position, &now), before), mass) in positions.iter_mut().zip(forces).zip(&mut self.previous).zip(masses) {
            let factor = self.speed / (1.0 + (self.speed * mass * swing(now, *before)).sqrt());
            *position = [position[0] + factor * now[0], position[1] + factor * now[1]];
            *before = now;
        }
    }
}

fn length([x, y]: [f64; 2]) -> f64 {
    (x * x + y * y).sqrt()
}
