//! The Barnes-Hut approximation: a far cell of nodes repels as one mass at their centre.

use crate::Node;

/// A cell is far when its side is under this share of its distance. Below 1/√2, no cell is far from its own nodes.
const THETA: f64 = 0.7;
/// Deeper than this, nodes are in effect at one point.
const MAX_DEPTH: usize = 48;

#[derive(Debug, Clone, Copy)]
pub(super) struct Body {
    pub node: Node,
    pub mass: f64,
    pub position: [f64; 2],
}

#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    centre: [f64; 2],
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
    /// Also puts `bodies` in the tree's order.
    pub fn rebuild(&mut self, bodies: &mut [Body]) {
        self.cells.clear();
        self.add(bodies, 0);
    }

    fn add(&mut self, bodies: &mut [Body], depth: usize) {
        let Some(first) = bodies.first() else { return };
        let (mut low, mut high, mut moment, mut mass) = (first.position, first.position, [0.0; 2], 0.0);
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
                split(half, 1, low[1].midpoint(high[1]))
                    .into_iter()
                    .for_each(|quarter| self.add(quarter, depth + 1));
            }
        } else {
            // Exactly the node's position, so that it does not repel itself.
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
    pub fn repulsion(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (mut total, mut at) = ([0.0; 2], 0);
        while let Some(cell) = self.cells.get(at) {
            let offset = [x - cell.centre[0], y - cell.centre[1]];
            let squared = offset[0] * offset[0] + offset[1] * offset[1];
            if squared < f64::from(cell.near) {
                at += 1;
            } else {
                let strength = cell.mass / (squared + 1e-9);
                total = [total[0] + strength * offset[0], total[1] + strength * offset[1]];
                at = cell.after as usize;
            }
        }
        total
    }
}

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
        let (mut error, mut size) = (0.0, 0.0);
        for body in &bodies {
            let exact = bodies
                .iter()
                .filter(|other| other.node != body.node)
                .fold([0.0; 2], |total, other| {
                    let [x, y] = [0, 1].map(|axis| body.position[axis] - other.position[axis]);
                    [
                        total[0] + other.mass * x / (x * x + y * y),
                        total[1] + other.mass * y / (x * x + y * y),
                    ]
                });
            let found = tree.repulsion(body.position);
            error += (found[0] - exact[0]).hypot(found[1] - exact[1]);
            size += exact[0].hypot(exact[1]);
        }
        assert!(error / size < 0.02, "{}", error / size);
    }
}
