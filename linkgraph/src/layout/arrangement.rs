//! From a layout to a picture that reads well.

use super::{ForceAtlas2, Point, length, overlap, packing};
use crate::adjacency::Buckets;
use crate::labels::label_count;
use crate::scores::ratio;
use crate::{BadOption, Error, Graph, Progress};

/// How far a picture reaches from its centre, before nodes are moved off one another.
const REACH: f64 = 500.0;
/// No node's area is under this share of the largest.
const LEAST_AREA: f64 = 0.03;
/// At the usual scale, nodes cover no more than this share of the picture.
const MOST_COVERED: f64 = 0.12;
/// The radius of a component is this times the square root of its number of nodes.
const COMPONENT_SCALE: f64 = 1.6;
/// The radius of a component that is a single node.
const LONE_RADIUS: f64 = 0.5;
/// This share of a component's nodes count as near its centre, and keep their distance from it.
const NEAR_SHARE: f64 = 0.85;
/// The other nodes are drawn in, until they are at most this share further out than the near ones.
const FRINGE: f64 = 0.35;

/// The radii of nodes whose areas follow these values, in the units of [`ForceAtlas2::arrange`].
///
/// A value under 3% of the largest, or one that is not finite, gets the area of 3%. `scale` multiplies every radius.
pub fn node_radii(values: &[f64], scale: f64) -> Vec<f64> {
    let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
    let most = values.iter().fold(0.0, |most, &value| finite(value).max(most));
    let areas: Vec<_> = values
        .iter()
        .map(|&value| ratio(finite(value), most).max(LEAST_AREA))
        .collect();

    // Both are bounds on the largest radius, as a share of the reach.
    // The first is 5.5% for up to about 120 nodes, and falls slowly to 1.2% at about 7,000.
    let by_count = (0.33 / (values.len() as f64).powf(0.375)).clamp(0.012, 0.055);
    let by_cover = (MOST_COVERED / areas.iter().sum::<f64>()).sqrt();
    let largest = scale * REACH * by_count.min(by_cover);
    areas.into_iter().map(|area| largest * area.sqrt()).collect()
}

impl ForceAtlas2 {
    /// Each node's `[x, y]` in a picture about 1,000 units wide, in which no two nodes of these radii overlap.
    ///
    /// Left to the forces alone, components drift apart until each is a dot. So each is scaled to its number of nodes,
    /// with its few farthest nodes drawn in, and they are packed around the largest. Distances between components
    /// therefore mean nothing.
    ///
    /// # Errors
    ///
    /// [`BadOption::Radii`] unless each node has a radius from 0 to 10¹². Otherwise, the errors of [`run`](Self::run).
    pub fn arrange(&self, graph: &Graph, radii: &[f64], progress: &Progress) -> Result<Vec<[f64; 2]>, Error> {
        if radii.len() != graph.node_count() || !radii.iter().all(|radius| (0.0..=1e12).contains(radius)) {
            return Err(BadOption::Radii.into());
        }
        let mut positions = self.run(graph, progress)?;
        if positions.is_empty() {
            return Ok(positions);
        }
        pack_components(graph, &mut positions);

        let farthest = positions.iter().fold(1.0, |most, &position| length(position).max(most));
        for position in &mut positions {
            *position = position.map(|along| along * REACH / farthest);
        }
        overlap::remove(&mut positions, radii, progress)?;
        Ok(positions)
    }
}

/// Scales each component to its number of nodes, and packs the others around the largest. There must be a node.
fn pack_components(graph: &Graph, positions: &mut [Point]) {
    let component_of = graph.weak_components();
    let components = Buckets::of_nodes(label_count(&component_of), &component_of);
    let mut radii = Vec::new();
    for members in components.iter() {
        let radius = if members.len() > 1 {
            COMPONENT_SCALE * (members.len() as f64).sqrt()
        } else {
            LONE_RADIUS
        };
        let points = fit_in_unit_disc(members.iter().map(|&node| positions[node as usize]).collect());
        for (&node, point) in members.iter().zip(points) {
            positions[node as usize] = point.map(|along| along * radius);
        }
        radii.push(radius);
    }

    let largest = &components.values()[components.span(0)];
    let largest: Vec<_> = largest.iter().map(|&node| positions[node as usize]).collect();
    let centres = packing::centres(&largest, &radii);
    for (position, &component) in positions.iter_mut().zip(&component_of) {
        position[0] += centres[component as usize][0];
        position[1] += centres[component as usize][1];
    }
}

/// Centres points and scales them to the unit disc.
///
/// The few far points are drawn in, so that they do not make the rest small.
fn fit_in_unit_disc(mut points: Vec<Point>) -> Vec<Point> {
    // The middle is found without the outermost 5% on each side.
    for axis in 0..2 {
        let along = || points.iter().map(|point| point[axis]);
        let middle = quantile(along(), 0.05).midpoint(quantile(along(), 0.95));
        for point in &mut points {
            point[axis] -= middle;
        }
    }

    let near = quantile(points.iter().map(|&point| length(point)), NEAR_SHARE);
    let drawn_in = |distance: f64| {
        if distance > near && near > 0.0 {
            near * (1.0 + FRINGE * ((distance / near - 1.0) / FRINGE).tanh())
        } else {
            distance
        }
    };
    let farthest = points
        .iter()
        .fold(0.0, |most, &point| drawn_in(length(point)).max(most));
    for point in &mut points {
        let distance = length(*point);
        *point = point.map(|along| along * ratio(drawn_in(distance), distance * farthest));
    }
    points
}

/// The value that `share` of the values are below. There must be at least one value.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    let at = (share * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(at, f64::total_cmp).1
}
