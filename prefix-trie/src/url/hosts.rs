//! What a thread remembers of the hosts that it has lately matched.
//!
//! In any real collection most links are on a few thousand hosts, and the host is most of the work of a match.

use std::cell::Cell;
use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::DefaultHashBuilder;
use linkweave_lru::{PlainHost, Scheme, SplitUrl};
use prefetch_index::prefetch_index;

use super::Owner;
use crate::trie::NodeId;

/// These take 2 MiB.
const MAX_SLOTS: usize = 1 << 15;

/// One cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Visit {
    /// An unused slot has zeros, and so is no host's: theirs end in a slash.
    padded_host: [u8; 32],
    scheme: Option<Scheme>,
    pub host: PlainHost,
    /// The owner of the longest prefix that has only a host.
    pub best: Option<Owner>,
    /// The host's node, if some prefix goes on from there.
    pub node: Option<NodeId>,
}

impl Visit {
    #[inline(always)]
    pub fn new(url: &SplitUrl<'_>, host: PlainHost, best: Option<Owner>, node: Option<NodeId>) -> Self {
        Self {
            padded_host: *url.padded_host(),
            scheme: url.scheme(),
            host,
            best,
            node,
        }
    }

    #[inline(always)]
    pub fn is_for(&self, url: &SplitUrl<'_>, scheme_counts: bool) -> bool {
        self.padded_host == *url.padded_host() && (!scheme_counts || self.scheme == url.scheme())
    }
}

/// Each host has one slot, and takes it from whichever was there.
pub(super) struct RecentHosts {
    /// The number of the matcher that they hold for.
    matcher: u64,
    pub slots: Vec<Visit>,
    hasher: DefaultHashBuilder,
    urls_seen: usize,
}

thread_local! {
    static KEPT: Cell<Option<RecentHosts>> = const { Cell::new(None) };
}

/// One that no other matcher has.
pub(super) fn new_matcher_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl RecentHosts {
    /// Lends this thread's, which are forgotten first if they were another matcher's.
    #[inline(always)]
    pub fn lend(matcher: u64, work: impl FnOnce(&mut Self)) {
        // A thread that is ending has none, and keeps none.
        let kept = KEPT
            .try_with(Cell::take)
            .ok()
            .flatten()
            .filter(|kept| kept.matcher == matcher);
        let mut hosts = kept.unwrap_or_else(|| Self {
            matcher,
            slots: Vec::new(),
            hasher: DefaultHashBuilder::default(),
            urls_seen: 0,
        });
        work(&mut hosts);
        let _ = KEPT.try_with(|kept| kept.set(Some(hosts)));
    }

    /// Prepares for so many more URLs. The slots grow with use, so that a small job takes little memory.
    pub fn make_room(&mut self, urls: usize) {
        self.urls_seen = self.urls_seen.saturating_add(urls);
        if self.slots.len() < self.urls_seen.min(MAX_SLOTS) {
            let count = (4 * self.urls_seen).next_power_of_two().min(MAX_SLOTS);
            self.slots = vec![Visit::default(); count];
        }
    }

    /// Also asks for the slot's memory.
    #[inline(always)]
    pub fn slot_of(&self, url: &SplitUrl<'_>) -> usize {
        let mut state = self.hasher.build_hasher();
        for &word in url.padded_host().as_chunks().0 {
            state.write_u64(u64::from_le_bytes(word));
        }
        let slot = state.finish() as usize & (self.slots.len() - 1);
        prefetch_index(&self.slots, slot);
        slot
    }
}
