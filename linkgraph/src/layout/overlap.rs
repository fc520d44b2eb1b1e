//! Moving nodes off one another.

use hashbrown::HashMap;

use super::{Point, length};
use crate::{Error, Progress};

/// Nodes that overlap are pushed this much further apart than touching, so that the pushing comes to an end.
const SLACK: f64 = 1.12;
/// Nodes closer than this, as a share of their radii, are taken to overlap.
const MARGIN: f64 = 1.03;
/// After this many rounds the whole picture grows a little in each, which must make room in the end.
const PATIENT_ROUNDS: usize = 150;
const GROWTH: f64 = 1.01;

/// Pushes apart the discs that overlap, the smaller ones furthest, until none does.
pub(super) fn remove(positions: &mut [Point], radii: &[f64], progress: &Progress) -> Result<(), Error> {
    let largest = radii.iter().fold(0.0, |most, &radius| radius.max(most));
    if largest == 0.0 {
        return Ok(());
    }
    // Only nodes in nearby cells of a grid are compared.
    // A cell has room for a few nodes of the mean size, and the largest node spans few cells.
    let mean = radii.iter().sum::<f64>() / radii.len() as f64;
    let cell_side = (2.5 * mean).max(largest / 8.0);

    progress.begin("moving nodes apart", "rounds", None)?;
    let mut rounds = 0;
    while push_apart(positions, radii, cell_side) {
        rounds += 1;
        if rounds > PATIENT_ROUNDS {
            for position in &mut *positions {
                *position = position.map(|along| along * GROWTH);
            }
        }
        progress.advance(1)?;
    }
    Ok(())
}

/// Makes one round over all discs, and returns whether any overlapped.
fn push_apart(positions: &mut [Point], radii: &[f64], cell_side: f64) -> bool {
    let cell_of = |along: f64| (along / cell_side).floor() as i64;
    let mut cells = HashMap::<[i64; 2], Vec<usize>>::new();
    for (node, position) in positions.iter().enumerate() {
        cells.entry(position.map(cell_of)).or_default().push(node);
    }

    let mut has_moved = false;
    for (node, &radius) in radii.iter().enumerate() {
        // A pair is handled in the turn of its larger node, so twice this radius is far enough to look.
        let reach = 2.0 * MARGIN * radius;
        let [x, y] = positions[node];
        for row in cell_of(y - reach)..=cell_of(y + reach) {
            for column in cell_of(x - reach)..=cell_of(x + reach) {
                for &other in cells.get(&[column, row]).into_iter().flatten() {
                    if (radii[other], other) < (radius, node) {
                        has_moved |= separate(positions, radii, node, other);
                    }
                }
            }
        }
    }
    has_moved
}

/// Pushes two discs apart if they overlap, and returns whether they did.
fn separate(positions: &mut [Point], radii: &[f64], one: usize, other: usize) -> bool {
    let offset = [0, 1].map(|axis| positions[other][axis] - positions[one][axis]);
    let distance = length(offset);
    let touching = radii[one] + radii[other];
    if distance >= MARGIN * touching {
        return false;
    }

    let direction = if distance > 0.0 {
        offset.map(|along| along / distance)
    } else {
        // Two nodes at one point part in a direction that depends only on a node's number.
        [(other as f64).cos(), (other as f64).sin()]
    };
    let push = SLACK * touching - distance;
    let own_share = radii[other].powi(2) / (radii[one].powi(2) + radii[other].powi(2)).max(f64::MIN_POSITIVE);
    for (axis, along) in direction.into_iter().enumerate() {
        positions[one][axis] -= along * push * own_share;
        positions[other][axis] += along * push * (1.0 - own_share);
    }
    true
}
