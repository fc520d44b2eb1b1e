//! Lists that give each node a label, such as the number of its group, component or community.

use std::cmp::Reverse;

/// The highest label plus one, or 0 if there is no node.
pub(crate) fn label_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&last| last as usize + 1)
}

/// For each label from 0, the number of nodes that have it.
pub(crate) fn sizes(labels: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0; label_count(labels)];
    for &label in labels {
        sizes[label as usize] += 1;
    }
    sizes
}

/// Numbers the labels from 0 in the order of their first use, and returns how many there are.
///
/// Each label must be below the number of nodes.
pub(crate) fn renumber(labels: &mut [u32]) -> usize {
    const UNUSED: u32 = u32::MAX;
    let mut numbers = vec![UNUSED; labels.len()];
    let mut count = 0;
    for label in labels {
        let number = &mut numbers[*label as usize];
        if *number == UNUSED {
            *number = count;
            count += 1;
        }
        *label = *number;
    }
    count as usize
}

/// Numbers the labels from 0 by falling size. Labels of one size keep the order of their first use.
///
/// Each label must be below the number of nodes.
pub(crate) fn largest_first(mut labels: Vec<u32>) -> Vec<u32> {
    let mut sizes = vec![0u32; labels.len()];
    let mut distinct = Vec::new();
    for &label in &labels {
        if sizes[label as usize] == 0 {
            distinct.push(label);
        }
        sizes[label as usize] += 1;
    }
    distinct.sort_by_key(|&label| Reverse(sizes[label as usize]));

    // The sizes are no longer needed, so their memory is used again.
    let mut numbers = sizes;
    for (number, &label) in (0..).zip(&distinct) {
        numbers[label as usize] = number;
    }
    for label in &mut labels {
        *label = numbers[*label as usize];
    }
    labels
}
