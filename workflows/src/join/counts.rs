use std::fmt;

use linkweave_prefix_trie::Outcome;

use crate::job::{counted, grouped};

/// What became of a table's URLs. Each counts once, under one head.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// A prefix matches.
    pub matched: u64,
    /// No prefix matches.
    pub unmatched: u64,
    /// Not a web URL.
    pub unreadable: u64,
    /// On a shortener: it might match once resolved.
    pub short_links: u64,
    /// The cell is empty.
    pub empty: u64,
}

impl Counts {
    /// The number of rows.
    pub fn total(&self) -> u64 {
        self.matched + self.unmatched + self.unreadable + self.short_links + self.empty
    }

    #[inline(always)]
    pub(super) fn add(&mut self, outcome: &Outcome<'_>) {
        *match outcome {
            Outcome::Matched(_) => &mut self.matched,
            Outcome::Unmatched => &mut self.unmatched,
            Outcome::Unreadable => &mut self.unreadable,
            Outcome::ShortLink => &mut self.short_links,
            Outcome::Empty => &mut self.empty,
        } += 1;
    }

    pub(super) fn absorb(&mut self, other: &mut Self) {
        let other = std::mem::take(other);
        self.matched += other.matched;
        self.unmatched += other.unmatched;
        self.unreadable += other.unreadable;
        self.short_links += other.short_links;
        self.empty += other.empty;
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [matched, unmatched, unreadable] = [self.matched, self.unmatched, self.unreadable].map(grouped);
        write!(
            f,
            "{}: {matched} matched, {unmatched} unmatched, {unreadable} unreadable",
            counted(self.total(), "URL")
        )?;
        write!(f, ", {} to resolve", counted(self.short_links, "short link"))?;
        if self.empty > 0 { write!(f, ", {} empty", grouped(self.empty)) } else { Ok(()) }
    }
}
