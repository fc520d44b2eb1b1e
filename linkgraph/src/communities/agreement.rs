//! How alike two partitions are.

use crate::adjacency::bucket;

/// The adjusted Rand index (Hubert and Arabie, 1985): the pairs of nodes that both put together, less those that they
/// would by chance, over the most that this could be.
pub(super) fn adjusted_rand(one: &[u32], other: &[u32]) -> f64 {
    let pairs = |size: u32| f64::from(size) * (f64::from(size) - 1.0) / 2.0;
    let one_sizes = sizes(one);
    let mut counts = sizes(other);
    let in_one: f64 = one_sizes.iter().copied().map(pairs).sum();
    let in_other: f64 = counts.iter().copied().map(pairs).sum();
    counts.fill(0);
    let mut in_both = 0.0;
    let (starts, labels) = bucket(one_sizes.len(), one.iter().copied().zip(other.iter().copied()));
    for bounds in starts.windows(2) {
        let labels = &labels[bounds[0] as usize..bounds[1] as usize];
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

/// Of communities that count from 0.
pub(super) fn sizes(communities: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0; communities.iter().max().map_or(0, |&last| last as usize + 1)];
    for &community in communities {
        sizes[community as usize] += 1;
    }
    sizes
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
