//! What a thread remembers of the hosts that it has lately matched.
//!
//! In any real collection most links are on a few thousand hosts, and the host is most of the work of a match.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use hashbrown::DefaultHashBuilder;
use linkweave_lru::{PlainHost, Scheme, SplitUrl, WrittenHost};
use prefetch_index::prefetch_index;

use super::owner::Owner;
use crate::trie::NodeId;

/// So many slots take 2 MiB.
const MAX_SLOTS: usize = 1 << 15;
/// Growing empties the cache, so it grows by this much at a time.
const GROWTH: usize = 4;

/// What is remembered of one host. It fills one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct HostSlot {
    /// An unused slot has the default value, which is no URL's host.
    written_host: WrittenHost,
    scheme: Option<Scheme>,
    pub host: PlainHost,
    /// The owner of the longest prefix that has only a host.
    pub best: Option<Owner>,
    /// The host's node, if some prefix goes on from there.
    pub node: Option<NodeId>,
}

impl HostSlot {
    #[inline(always)]
    pub fn new(url: &SplitUrl<'_>, host: PlainHost, best: Option<Owner>, node: Option<NodeId>) -> Self {
        Self {
            written_host: *url.written_host(),
            scheme: url.scheme(),
            host,
            best,
            node,
        }
    }

    /// Whether it holds for this URL.
    #[inline(always)]
    pub fn is_for(&self, url: &SplitUrl<'_>, scheme_counts: bool) -> bool {
        self.written_host == *url.written_host() && (!scheme_counts || self.scheme == url.scheme())
    }
}

/// A cache of hosts. Each host can be in only one slot, where it replaces the host that was there.
pub(super) struct RecentHosts {
    /// The number of the matcher that the slots were filled for.
    matcher: u64,
    pub slots: Vec<HostSlot>,
    hasher: DefaultHashBuilder,
    urls_seen: usize,
}

thread_local! {
    static CACHE: Cell<Option<RecentHosts>> = const { Cell::new(None) };
}

/// A number that no other matcher has.
pub(super) fn new_matcher_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl RecentHosts {
    /// Calls `work` with this thread's cache. If the cache was filled for another matcher, it is emptied first.
    #[inline(always)]
    pub fn lend(matcher: u64, work: impl FnOnce(&mut Self)) {
        // `try_with` fails only on a thread that is ending, which then works with a new cache and drops it.
        let kept = CACHE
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
        let _ = CACHE.try_with(|kept| kept.set(Some(hosts)));
    }

    /// Prepares for so many more URLs. The slots grow with use, so that a small job takes little memory.
    pub fn make_room(&mut self, urls: usize) {
        self.urls_seen = self.urls_seen.saturating_add(urls);
        if self.slots.len() < self.urls_seen.min(MAX_SLOTS) {
            let count = (GROWTH * self.urls_seen).next_power_of_two().min(MAX_SLOTS);
            self.slots = vec![HostSlot::default(); count];
        }
    }

    /// The position of the slot for a URL's host. It also asks the processor to fetch that slot's memory.
    #[inline(always)]
    #[expect(clippy::manual_hash_one, reason = "`hash_one` is not always inlined")]
    pub fn slot_of(&self, url: &SplitUrl<'_>) -> usize {
        let mut state = self.hasher.build_hasher();
        url.written_host().hash(&mut state);
        let slot = state.finish() as usize & (self.slots.len() - 1);
        prefetch_index(&self.slots, slot);
        slot
    }
}
