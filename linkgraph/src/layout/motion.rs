//! How far the nodes move in each iteration.

use super::{Point, length};

const FIRST_SPEED: f64 = 0.1;
const MIN_SPEED: f64 = 1e-6;
const MAX_SPEED: f64 = 1e3;
/// From one iteration to the next, the speed is multiplied by no more than this.
const MAX_RISE: f64 = 1.5;
/// A graph of this many nodes has a tolerance of 1. The paper advises more tolerance for larger graphs.
const NODES_AT_TOLERANCE_1: f64 = 5000.0;
const MIN_TOLERANCE: f64 = 0.3;
const MAX_TOLERANCE: f64 = 2.0;

/// The adaptive speed of ForceAtlas2.
///
/// A node's swinging is the change in its force since the last iteration. Its traction is the mean of the two forces.
/// The speed is the tolerance times the ratio of all traction to all swinging.
pub(super) struct Motion {
    speed: f64,
    tolerance: f64,
    previous_forces: Vec<Point>,
}

impl Motion {
    pub fn new(nodes: usize) -> Self {
        Self {
            speed: FIRST_SPEED,
            tolerance: (nodes as f64 / NODES_AT_TOLERANCE_1)
                .sqrt()
                .clamp(MIN_TOLERANCE, MAX_TOLERANCE),
            previous_forces: vec![[0.0; 2]; nodes],
        }
    }

    /// Moves each node along its force. The more a node swings, the less it moves.
    pub fn step(&mut self, positions: &mut [Point], forces: &[Point], masses: &[f64]) {
        self.adapt_speed(forces, masses);
        let nodes = positions.iter_mut().zip(masses);
        for ((position, mass), (&now, before)) in nodes.zip(forces.iter().zip(&mut self.previous_forces)) {
            let factor = self.speed / (1.0 + (self.speed * mass * swing(now, *before)).sqrt());
            *position = [position[0] + factor * now[0], position[1] + factor * now[1]];
            *before = now;
        }
    }

    fn adapt_speed(&mut self, forces: &[Point], masses: &[f64]) {
        let mut swinging = 0.0;
        let mut traction = 0.0;
        for ((&now, &before), mass) in forces.iter().zip(&self.previous_forces).zip(masses) {
            swinging += mass * swing(now, before);
            traction += mass * length([now[0] + before[0], now[1] + before[1]]) / 2.0;
        }
        if swinging > 0.0 {
            let highest = MAX_RISE * self.speed.max(MIN_SPEED);
            self.speed = (self.tolerance * traction / swinging)
                .clamp(MIN_SPEED, highest)
                .min(MAX_SPEED);
        }
    }
}

fn swing(now: Point, before: Point) -> f64 {
    length([now[0] - before[0], now[1] - before[1]])
}
