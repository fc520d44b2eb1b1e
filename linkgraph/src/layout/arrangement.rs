//! From a layout to a picture that reads well.

use super::{ForceAtlas2, length, overlap, packing};
use crate::adjacency::bucket;
use crate::summary::ratio;
use crate::{Error, Graph, Progress};

/// How far a picture reaches from its centre, before nodes are moved off one another.
const REACH: f64 = 500.0;
/// No node's area is under this share of the largest.
const LEAST_AREA: f64 = 0.03;
/// At the usual scale, nodes cover no more than this share of the picture.
const MOST_COVERED: f64 = 0.12;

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
    pub fn arrange(&self, graph: &Graph, radii: &[f64], progress: &Progress) -> Result<Vec<[f64; 2]>, Error> {
        if radii.len() != graph.node_count() || !radii.iter().all(|radius| (0.0..=1e12).contains(radius)) {
            return Err(Error::BadOption("each node needs a radius from 0 to 1e12".into()));
        }
        let forced = self.run(graph, progress)?;
        let component_of = graph.weak_components();
        let count = component_of.iter().max().map_or(0, |&last| last as usize + 1);
        let (starts, members) = bucket(count, component_of.iter().copied().zip(graph.nodes()));
        let members: Vec<_> = starts
            .windows(2)
            .map(|at| &members[at[0] as usize..at[1] as usize])
            .collect();

        let mut positions = vec![[0.0; 2]; graph.node_count()];
        let mut extents = Vec::with_capacity(count);
        for own in &members {
            let extent = if own.len() > 1 {
                1.6 * (own.len() as f64).sqrt()
            } else {
                0.5
            };
            let points = evened(own.iter().map(|&node| forced[node as usize]).collect());
            for (&node, point) in own.iter().zip(points) {
                positions[node as usize] = point.map(|along| along * extent);
            }
            extents.push(extent);
        }
        let Some(largest) = members.first() else {
            return Ok(positions);
        };
        let largest: Vec<_> = largest.iter().map(|&node| positions[node as usize]).collect();
        let centres = packing::centres(&largest, &extents);
        for (position, &component) in positions.iter_mut().zip(&component_of) {
            position[0] += centres[component as usize][0];
            position[1] += centres[component as usize][1];
        }

        let farthest = positions.iter().fold(1.0, |most, &position| length(position).max(most));
        for position in &mut positions {
            *position = position.map(|along| along * REACH / farthest);
        }
        overlap::remove(&mut positions, radii, progress)?;
        Ok(positions)
    }
}

/// In the unit disc, with the few far points drawn in, so that they do not shrink the rest.
fn evened(mut points: Vec<[f64; 2]>) -> Vec<[f64; 2]> {
    for axis in 0..2 {
        let along = || points.iter().map(|point| point[axis]);
        let middle = quantile(along(), 0.05).midpoint(quantile(along(), 0.95));
        for point in &mut points {
            point[axis] -= middle;
        }
    }
    let near = quantile(points.iter().map(|&point| length(point)), 0.85);
    let drawn_in = |distance: f64| match distance > near && near > 0.0 {
        true => near * (1.0 + 0.35 * ((distance / near - 1.0) / 0.35).tanh()),
        false => distance,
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

/// There must be a value.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    let at = (share * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(at, f64::total_cmp).1
}
