//! Packing the components of a graph around the largest.

use std::f64::consts::TAU;

use super::{Point, length};

/// The gap around each component, in units in which a node by itself has a radius of 0.5.
const GAP: f64 = 0.7;
/// The sides of the polygon that stands for the largest component.
const SIDES: usize = 32;
/// The most spots between the centre and the edge.
const MAX_HALF_SIDE: f64 = 800.0;
/// The least distance between two spots.
const MIN_STEP: f64 = 0.4;

/// The centre of each component, given their radii in falling order.
///
/// The first component stays in the middle, and takes only the room of its `points`. Each other one is a disc, which
/// goes to the free spot nearest to the middle.
pub(super) fn centres(points: &[Point], radii: &[f64]) -> Vec<Point> {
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

/// A convex polygon that holds some points, with a gap around them.
struct Polygon {
    /// For each side, the direction that it faces and its distance from the origin.
    sides: Vec<(Point, f64)>,
}

impl Polygon {
    fn around(points: &[Point]) -> Self {
        let mut sides = Vec::with_capacity(SIDES);
        for side in 0..SIDES {
            let (sine, cosine) = (TAU * side as f64 / SIDES as f64).sin_cos();
            let direction = [cosine, sine];
            let farthest = points
                .iter()
                .map(|&point| dot(point, direction))
                .fold(f64::MIN, f64::max);
            sides.push((direction, farthest + GAP));
        }
        Self { sides }
    }

    /// How far a point is beyond the side that it is furthest beyond. The result is negative inside the polygon.
    fn distance_to(&self, point: Point) -> f64 {
        self.sides
            .iter()
            .map(|&(direction, distance)| dot(point, direction) - distance)
            .fold(f64::MIN, f64::max)
    }
}

fn dot(one: Point, other: Point) -> f64 {
    one[0] * other[0] + one[1] * other[1]
}

/// The places where a disc may go: a square lattice, row by row.
struct Spots {
    side: usize,
    step: f64,
    /// For each spot, the radius of the largest disc that it is known to hold.
    room: Vec<f64>,
    nearest_first: Vec<usize>,
}

impl Spots {
    /// Spots out to `reach`, with no room near the points.
    fn around(points: &[Point], reach: f64) -> Self {
        let step = (reach / MAX_HALF_SIDE).max(MIN_STEP);
        let side = 2 * (reach / step).ceil() as usize + 1;
        let mut spots = Self {
            side,
            step,
            room: Vec::new(),
            nearest_first: Vec::new(),
        };

        let polygon = Polygon::around(points);
        let room: Vec<_> = (0..side * side)
            .map(|spot| polygon.distance_to(spots.position(spot)))
            .collect();
        let mut nearest_first: Vec<_> = (0..side * side).filter(|&spot| room[spot] > 0.0).collect();
        nearest_first.sort_by_cached_key(|&spot| length(spots.position(spot)).to_bits());
        spots.room = room;
        spots.nearest_first = nearest_first;
        spots
    }

    fn position(&self, spot: usize) -> Point {
        [spot % self.side, spot / self.side].map(|index| (index as f64 - (self.side / 2) as f64) * self.step)
    }

    /// Puts a disc at a spot. Later discs are no larger, so only the spots within twice the radius need to be updated.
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
