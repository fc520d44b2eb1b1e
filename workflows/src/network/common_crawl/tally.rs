//! Counting links by their ends, in memory that follows the number of distinct ones.

/// Below this many, repeats are not worth a sort.
const FEW: usize = 1 << 18;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct CountedLink {
    pub source: u32,
    pub target: u32,
    pub count: u32,
}

impl CountedLink {
    /// Both ends as one number, by which links are sorted.
    #[inline(always)]
    pub fn ends(&self) -> u64 {
        u64::from(self.source) << 32 | u64::from(self.target)
    }
}

/// Links with their counts. A pair of ends may still come several times, and the graph adds those up.
#[derive(Default)]
pub(super) struct Tally {
    links: Vec<CountedLink>,
    /// How many there were after the last merge.
    distinct: usize,
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, source: u32, target: u32) {
        self.links.push(CountedLink {
            source,
            target,
            count: 1,
        });
    }

    pub fn merge_repeats(&mut self) {
        // This sort profits from the runs that are in order already.
        self.links.sort_by_key(CountedLink::ends);
        self.links.dedup_by(|later, first| {
            // A count that would overflow stays as two links.
            if first.ends() == later.ends()
                && let Some(sum) = first.count.checked_add(later.count)
            {
                first.count = sum;
                return true;
            }
            false
        });
        self.distinct = self.links.len();
    }

    /// Takes over the links of another.
    pub fn absorb(&mut self, other: &mut Self) {
        self.links.append(&mut other.links);
        if self.links.len() > FEW.max(2 * self.distinct) {
            self.merge_repeats();
        }
    }

    pub fn into_links(self) -> Vec<CountedLink> {
        self.links
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_take_no_room_and_no_count_overflows() {
        let mut tally = Tally {
            links: vec![CountedLink {
                source: 1,
                target: 2,
                count: u32::MAX - 5,
            }],
            distinct: 1,
        };
        let mut block = Tally::default();
        for _ in 0..=FEW {
            block.add(1, 2);
        }
        tally.absorb(&mut block);
        let counts: Vec<_> = tally.into_links().iter().map(|link| link.count).collect();
        assert_eq!(counts, [u32::MAX, FEW as u32 - 4]);
    }
}
