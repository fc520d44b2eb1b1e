//! Packing the components of a graph around the largest.

use std::f64::consts::TAU;

use super::length;

/// Around each component, where a node by itself has a radius of 0.5.
const GAP: f64 = 0.7;
/// The sides of the polygon that stands for the largest component.
const SIDES: usize = 32;
/// The most spots between the centre and the edge.
const MAX_HALF_SIDE: f64 = 800.0;

/// The centres of discs of these falling radii, each at the free spot nearest to the middle. The first stays there,
/// and takes only the room of its `points`.
pub(super) fn centres(points: &[[f64; 2]], radii: &[f64]) -> Vec<[f64; 2]> {
    let mut centres = vec![[0.0; 2]];
    let Some(second) = radii.get(1) else { return centres };
    let squares: f64 = radii.iter().map(|radius| (radius + GAP).powi(2)).sum();
    let mut spots = Spots::around(points, (2.0 * squares).sqrt() + 2.0 * (second + GAP));
    let mut first_free = 0;
    for pair in radii.windows(2) {
        // Spots too small for one disc are too small for the next of its size.
        if pair[1] != pair[0] {
            first_free = 0;
        }
        let radius = pair[1] + GAP;
        while first_free + 1 < spots.nearest_first.len() && spots.room[spots.nearest_first[first_free]] < radius {
            first_free += 1;
        }
        let spot = spots.nearest_first[first_free];
        spots.occupy(spot, radius);
        centres.push(spots.position(spot));
    }
    centres
}

/// A square lattice, row by row.
struct Spots {
    side: usize,
    step: f64,
    /// For each spot, the radius of the largest disc that it is known to hold.
    room: Vec<f64>,
    nearest_first: Vec<usize>,
}

impl Spots {
    /// Spots out to `reach`, with no room near the points.
    fn around(points: &[[f64; 2]], reach: f64) -> Self {
        let step = (reach / MAX_HALF_SIDE).max(0.4);
        let side = 2 * (reach / step).ceil() as usize + 1;
        let mut spots = Self {
            side,
            step,
            room: Vec::new(),
            nearest_first: Vec::new(),
        };

        let along = |point: [f64; 2], direction: [f64; 2]| point[0] * direction[0] + point[1] * direction[1];
        let mut edges = Vec::new();
        for edge in 0..SIDES {
            let (sine, cosine) = (TAU * edge as f64 / SIDES as f64).sin_cos();
            let farthest = points
                .iter()
                .fold(f64::MIN, |most, &point| along(point, [cosine, sine]).max(most));
            edges.push(([cosine, sine], farthest + GAP));
        }
        let room_at = |spot| {
            let position = spots.position(spot);
            edges.iter().fold(f64::MIN, |most, &(direction, edge)| {
                (along(position, direction) - edge).max(most)
            })
        };
        let room: Vec<_> = (0..side * side).map(room_at).collect();
        let mut nearest_first: Vec<_> = (0..side * side).filter(|&spot| room[spot] > 0.0).collect();
        nearest_first.sort_by_cached_key(|&spot| length(spots.position(spot)).to_bits());
        spots.room = room;
        spots.nearest_first = nearest_first;
        spots
    }

    fn position(&self, spot: usize) -> [f64; 2] {
        [spot % self.side, spot / self.side].map(|index| (index as f64 - (self.side / 2) as f64) * self.step)
    }

    /// Later discs are no larger, so only the spots within twice the radius lose room that matters.
    fn occupy(&mut self, spot: usize, radius: f64) {
        let [x, y] = self.position(spot);
        let span = (2.0 * radius / self.step).ceil() as usize;
        let side = self.side;
        let around = |index: usize| index.saturating_sub(span)..side.min(index + span + 1);
        for row in around(spot / side) {
            for column in around(spot % side) {
                let other = row * side + column;
                let [other_x, other_y] = self.position(other);
                self.room[other] = self.room[other].min(length([other_x - x, other_y - y]) - radius);
            }
        }
    }
}
