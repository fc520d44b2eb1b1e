//! A growing array of plain values, for the arrays that have an entry for each node or link.
//!
//! A large buffer is a memory mapping of its own, whatever the program's allocator. On Linux it then has huge pages,
//! which spare most page faults and TLB misses, and it grows with no copy. Dropping it gives the memory back at once.

#![expect(unsafe_code, reason = "a `Vec` cannot own a memory mapping")]

mod mapping;

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::{fmt, slice};

use bytemuck::Pod;

pub(crate) use mapping::Pages;
use mapping::{HUGE_PAGE, Mapping};

/// How many steps ahead a short loop should [`prefetch`].
pub(crate) const LOOKAHEAD: usize = 32;

const MIN_CAPACITY: usize = 16;

/// A growing array, like a `Vec`.
pub(crate) struct Buffer<T> {
    /// All of `storage`. It is kept here, because finding it at each access would cost more than the access.
    room: NonNull<[T]>,
    /// Never past the end of `room`.
    len: usize,
    /// Owns the values. Moving it does not move them, and they are only reached through `room`.
    storage: Storage<T>,
}

/// Memory that is initialised from end to end.
enum Storage<T> {
    Heap(Vec<T>),
    Mapped(Mapping),
}

// SAFETY: a buffer owns what it points to, and lends it by the same rules as a `Vec`.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Buffer<T> {}

/// Starts to bring a value into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    prefetch_index::prefetch_index(values, index);
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(len: usize) -> Self {
        Self::new(Storage::zeroed(len), len)
    }

    pub fn filled(len: usize, value: T) -> Self {
        let mut buffer = Self::zeroed(len);
        buffer.fill(value);
        buffer
    }

    pub fn from_slice(values: &[T]) -> Self {
        let mut buffer = Self::zeroed(values.len());
        buffer.copy_from_slice(values);
        buffer
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.lengthen(1)[0] = value;
    }

    #[inline(always)]
    pub fn extend_from_slice(&mut self, values: &[T]) {
        self.lengthen(values.len()).copy_from_slice(values);
    }

    /// Adds this many values, for the caller to overwrite.
    #[inline(always)]
    pub fn lengthen(&mut self, count: usize) -> &mut [T] {
        let start = self.len;
        let end = start + count;
        if end > self.room.len() {
            self.grow(end.max(2 * start).max(MIN_CAPACITY));
        }
        self.len = end;
        &mut self[start..]
    }

    /// Shortens the buffer, and keeps its memory.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// Gives back the memory of a buffer that is less than half full.
    pub fn shrink(&mut self) {
        if self.len < self.room.len() / 2 {
            *self = self.clone();
        }
    }

    /// The pages that a large buffer will grow into next. The same pages are never returned twice.
    pub fn upcoming(&mut self) -> Option<Pages> {
        match &mut self.storage {
            Storage::Heap(_) => None,
            Storage::Mapped(mapping) => mapping.upcoming(self.len * size_of::<T>()),
        }
    }

    fn new(mut storage: Storage<T>, len: usize) -> Self {
        let room = storage.values();
        assert!(len <= room.len());
        Self { room, len, storage }
    }

    #[cold]
    fn grow(&mut self, capacity: usize) {
        if let Storage::Mapped(mapping) = &mut self.storage
            && mapping.grow(capacity * size_of::<T>()).is_ok()
        {
            self.room = mapping.values();
        } else {
            let mut larger = Self::new(Storage::zeroed(capacity), self.len);
            larger.copy_from_slice(self);
            *self = larger;
        }
    }
}

impl Buffer<u32> {
    /// The values as atomics, so that several threads can write to them at once.
    pub fn as_atomic(&mut self) -> &[AtomicU32] {
        const { assert!(align_of::<u32>() == align_of::<AtomicU32>()) };
        // SAFETY: the two types have one layout, and nothing else can reach the values during this borrow.
        unsafe { slice::from_raw_parts(self.as_mut_ptr().cast(), self.len) }
    }
}

impl<T: Pod> Storage<T> {
    fn zeroed(capacity: usize) -> Self {
        let bytes = capacity * size_of::<T>();
        if bytes >= HUGE_PAGE
            && let Ok(mapping) = Mapping::new(bytes)
        {
            return Self::Mapped(mapping);
        }
        Self::Heap(vec![T::zeroed(); capacity])
    }

    fn values(&mut self) -> NonNull<[T]> {
        match self {
            Self::Heap(values) => NonNull::from(values.as_mut_slice()),
            Self::Mapped(mapping) => mapping.values(),
        }
    }
}

impl<T: Pod> Default for Buffer<T> {
    fn default() -> Self {
        Self::new(Storage::Heap(Vec::new()), 0)
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `room` is alive and initialised for at least `len` values, and borrowed with `self`.
        unsafe { slice::from_raw_parts(self.room.cast().as_ptr(), self.len) }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the borrow of `self` is the only one.
        unsafe { slice::from_raw_parts_mut(self.room.cast().as_ptr(), self.len) }
    }
}

impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::from_slice(self)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[{} values]", self.len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_its_values_from_the_heap_to_a_mapping_that_grows() {
        let mut buffer = Buffer::default();
        let mut expected = Vec::new();
        let mut upcoming = Vec::new();
        for round in 0..1100u64 {
            upcoming.extend(buffer.upcoming());
            let values = [round; 1000];
            buffer.extend_from_slice(&values);
            buffer.push(!round);
            expected.extend_from_slice(&values);
            expected.push(!round);
        }
        assert!(upcoming.len() > 1);
        // Preparing pages late, after the mapping has grown, must change no value.
        for pages in upcoming {
            pages.prepare();
        }
        assert!(*buffer == *expected && *buffer.clone() == *expected);
        buffer.truncate(1);
        buffer.shrink();
        buffer.push(7);
        assert_eq!(*buffer, [0, 7]);
    }
}
