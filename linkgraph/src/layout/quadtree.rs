//! The Barnes-Hut approximation: a far cell of nodes repels as one mass at their centre.

use super::Point;
use crate::Node;

/// A cell is far when its side is under this share of its distance. Below 1/√2, no cell is far from its own nodes.
const THETA: f64 = 0.7;
/// Deeper than this, nodes are in effect at one point.
const MAX_DEPTH: usize = 48;
/// Added to a squared distance, so that nothing is divided by 0.
const SOFTENING: f64 = 1e-9;

#[derive(Debug, Clone, Copy)]
pub(super) struct Body {
    pub node: Node,
    pub mass: f64,
    pub position: Point,
}

impl Body {
    /// A body at the origin.
    pub fn new(node: Node, mass: f64) -> Self {
        Self {
            node,
            mass,
            position: [0.0; 2],
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    centre: Point,
    mass: f64,
    /// The squared distance within which the cell must be opened.
    near: f32,
    /// The first cell that is not inside this one.
    after: u32,
}

/// Cells in depth-first order, so that a walk needs no stack.
#[derive(Debug, Default)]
pub(super) struct QuadTree {
    cells: Vec<Cell>,
}

impl QuadTree {
    /// Makes the tree for new positions, and puts `bodies` in the tree's order.
    pub fn rebuild(&mut self, bodies: &mut [Body]) {
        self.cells.clear();
        self.add(bodies, 0);
    }

    /// Adds the cell of some bodies, and then the cells inside it.
    fn add(&mut self, bodies: &mut [Body], depth: usize) {
        let Some(first) = bodies.first() else { return };
        let mut low = first.position;
        let mut high = first.position;
        let mut moment = [0.0; 2];
        let mut mass = 0.0;
        for body in &*bodies {
            mass += body.mass;
            for axis in 0..2 {
                low[axis] = low[axis].min(body.position[axis]);
                high[axis] = high[axis].max(body.position[axis]);
                moment[axis] += body.mass * body.position[axis];
            }
        }

        let side = (high[0] - low[0]).max(high[1] - low[1]);
        let at = self.cells.len();
        if side > 0.0 && depth < MAX_DEPTH {
            let near = (side / THETA).powi(2) as f32;
            self.cells.push(Cell {
                centre: moment.map(|moment| moment / mass),
                mass,
                near,
                after: 0,
            });
            for half in split(bodies, 0, low[0].midpoint(high[0])) {
                for quarter in split(half, 1, low[1].midpoint(high[1])) {
                    self.add(quarter, depth + 1);
                }
            }
        } else {
            // The centre is exactly the node's position, so that the node does not repel itself.
            self.cells.push(Cell {
                centre: low,
                mass,
                near: 0.0,
                after: 0,
            });
        }
        self.cells[at].after = self.cells.len() as u32;
    }

    /// Σ mass / distance over all other nodes, pointing away from them.
    pub fn repulsion(&self, [x, y]: Point) -> Point {
        let mut total = [0.0; 2];
        let mut at = 0;
        while let Some(cell) = self.cells.get(at) {
            let offset = [x - cell.centre[0], y - cell.centre[1]];
            let squared = offset[0] * offset[0] + offset[1] * offset[1];
            if squared < f64::from(cell.near) {
                at += 1;
            } else {
                let strength = cell.mass / (squared + SOFTENING);
                total = [total[0] + strength * offset[0], total[1] + strength * offset[1]];
                at = cell.after as usize;
            }
        }
        total
    }
}

/// Reorders bodies into those below `middle` on an axis, and the others.
fn split(bodies: &mut [Body], axis: usize, middle: f64) -> [&mut [Body]; 2] {
    let mut below = 0;
    for at in 0..bodies.len() {
        if bodies[at].position[axis] < middle {
            bodies.swap(below, at);
            below += 1;
        }
    }
    bodies.split_at_mut(below).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_close_to_the_sum_over_all_pairs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let body = |node| Body {
            node,
            mass: f64::from(rng.u8(1..9)),
            position: [rng.f64().powi(2), rng.f64()],
        };
        let mut bodies: Vec<_> = (0..1000).map(body).collect();
        let mut tree = QuadTree::default();
        tree.rebuild(&mut bodies);
        let mut error = 0.0;
        let mut size = 0.0;
        for body in &bodies {
            let mut exact = [0.0; 2];
            for other in bodies.iter().filter(|other| other.node != body.node) {
                let [x, y] = [0, 1].map(|axis| body.position[axis] - other.position[axis]);
                exact[0] += other.mass * x / (x * x + y * y);
                exact[1] += other.mass * y / (x * x + y * y);
            }
            let found = tree.repulsion(body.position);
            error += (found[0] - exact[0]).hypot(found[1] - exact[1]);
            size += exact[0].hypot(exact[1]);
        }
        assert!(error / size < 0.02, "{}", error / size);
    }
}
