//! How alike two partitions are.

use crate::adjacency::Buckets;
use crate::labels::sizes;

/// The adjusted Rand index (Hubert and Arabie, 1985): (both − chance) / (mean − chance).
///
/// `both` counts the pairs of nodes that both partitions put together, and `chance` is its expected value. `mean` is
/// the mean of the numbers of pairs that each partition puts together.
pub(super) fn adjusted_rand(one: &[u32], other: &[u32]) -> f64 {
    let pairs = |size: u32| f64::from(size) * (f64::from(size) - 1.0) / 2.0;
    let one_sizes = sizes(one);
    let mut counts = sizes(other);
    let in_one: f64 = one_sizes.iter().copied().map(pairs).sum();
    let in_other: f64 = counts.iter().copied().map(pairs).sum();

    // In each community of `one`, a node makes a pair with every earlier node that has the same label in `other`.
    counts.fill(0);
    let mut in_both = 0.0;
    let others_by_community = Buckets::new(one_sizes.len(), one.iter().copied().zip(other.iter().copied()));
    for labels in others_by_community.iter() {
        for &label in labels {
            in_both += f64::from(counts[label as usize]);
            counts[label as usize] += 1;
        }
        for &label in labels {
            counts[label as usize] = 0;
        }
    }

    if in_both == in_one && in_both == in_other {
        return 1.0;
    }
    let by_chance = in_one * in_other / pairs(one.len() as u32);
    (in_both - by_chance) / (in_one.midpoint(in_other) - by_chance)
}

#[cfg(test)]
mod tests {
    use super::adjusted_rand as index;

    #[test]
    fn the_adjusted_rand_index_has_its_known_values() {
        assert_eq!(index(&[0, 0, 1, 1], &[1, 1, 0, 0]), 1.0);
        assert!((index(&[0, 0, 1, 1], &[0, 1, 0, 1]) + 0.5).abs() < 1e-12);
        assert!((index(&[0, 0, 1, 2], &[0, 0, 1, 1]) - 4.0 / 7.0).abs() < 1e-12);
    }
}
