//! What a matcher remembers of the hosts that it has lately seen.
//!
//! In any real collection most links are on a few thousand hosts, and the host is most of the work of a match.

use std::hash::{BuildHasher, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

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
        Self { padded_host: *url.padded_host(), scheme: url.scheme(), host, best, node }
    }

    #[inline(always)]
    pub fn is_for(&self, url: &SplitUrl<'_>, scheme_counts: bool) -> bool {
        self.padded_host == *url.padded_host() && (!scheme_counts || self.scheme == url.scheme())
    }
}

/// Each host has one slot, and takes it from whichever was there.
#[derive(Default)]
pub(super) struct RecentHosts {
    pub slots: Vec<Visit>,
    hasher: DefaultHashBuilder,
    urls_seen: usize,
}

impl RecentHosts {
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

/// The sets of recent hosts that no thread is using.
#[derive(Default)]
pub(super) struct Shelf(Mutex<Vec<RecentHosts>>);

impl Shelf {
    pub fn borrow(&self) -> Borrowed<'_> {
        let hosts = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop();
        Borrowed { shelf: self, hosts: hosts.unwrap_or_default() }
    }
}

impl Clone for Shelf {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for Shelf {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shelf").finish_non_exhaustive()
    }
}

/// Goes back on its shelf when it is dropped.
pub(super) struct Borrowed<'s> {
    shelf: &'s Shelf,
    hosts: RecentHosts,
}

impl Deref for Borrowed<'_> {
    type Target = RecentHosts;

    fn deref(&self) -> &RecentHosts {
        &self.hosts
    }
}

impl DerefMut for Borrowed<'_> {
    fn deref_mut(&mut self) -> &mut RecentHosts {
        &mut self.hosts
    }
}

impl Drop for Borrowed<'_> {
    fn drop(&mut self) {
        self.shelf.0.lock().unwrap_or_else(PoisonError::into_inner).push(std::mem::take(&mut self.hosts));
    }
}
