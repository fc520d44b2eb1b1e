//! Memory straight from the kernel.

use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::{Arc, PoisonError, RwLock, Weak};

use bytemuck::Pod;
use memmap2::MmapMut;

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Zeroed memory, in whole huge pages.
pub(super) struct Mapping {
    /// The lock guards the mapping's address and size, not its content.
    shared: Arc<RwLock<MmapMut>>,
    len: usize,
    /// Pages have been handed out as [`Pages`] up to here.
    prepared: usize,
}

/// Pages that a buffer will soon grow into.
///
/// The first write to a page waits for the kernel to find and clear it. Any thread can get that done beforehand, and
/// spare the one that fills the buffer.
#[derive(Debug, Clone)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux can prepare pages"))]
pub(crate) struct Pages {
    mapping: Weak<RwLock<MmapMut>>,
    bytes: Range<usize>,
}

impl Mapping {
    pub fn new(bytes: usize) -> io::Result<Self> {
        let len = bytes.next_multiple_of(HUGE_PAGE);
        let mapping = MmapMut::map_anon(len)?;
        // A kernel with no huge pages refuses, and the mapping is as good as any other memory.
        #[cfg(target_os = "linux")]
        let _ = mapping.advise(memmap2::Advice::HugePage);
        Ok(Self {
            shared: Arc::new(RwLock::new(mapping)),
            len,
            prepared: 0,
        })
    }

    /// The memory as values. The pointer is valid until the mapping grows or is dropped.
    pub fn values<T: Pod>(&mut self) -> NonNull<[T]> {
        const { assert!(size_of::<T>().is_power_of_two(), "values must fill a page") };
        let mut mapping = self.shared.write().unwrap_or_else(PoisonError::into_inner);
        NonNull::from(bytemuck::cast_slice_mut(&mut mapping))
    }

    /// Grows with no copy. A copy would hold the old values and the new at once, which would raise the peak memory of a
    /// large graph.
    #[cfg(target_os = "linux")]
    pub fn grow(&mut self, bytes: usize) -> io::Result<()> {
        let len = bytes.next_multiple_of(HUGE_PAGE);
        let mut mapping = self.shared.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the only condition is not to map past the end of a file, and this mapping has no file.
        unsafe { mapping.remap(len, memmap2::RemapOptions::new().may_move(true)) }?;
        self.len = len;
        Ok(())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn grow(&mut self, _: usize) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// The huge page after the one in which the `used` bytes end, unless it was handed out before.
    pub fn upcoming(&mut self, used: usize) -> Option<Pages> {
        let start = used.next_multiple_of(HUGE_PAGE);
        if start < self.prepared || start >= self.len {
            return None;
        }
        self.prepared = start + HUGE_PAGE;
        Some(Pages {
            mapping: Arc::downgrade(&self.shared),
            bytes: start..self.prepared,
        })
    }
}

impl Pages {
    /// Has the kernel find and clear the pages now. No value changes, even if the buffer has been written to since.
    #[cold]
    pub fn prepare(self) {
        #[cfg(target_os = "linux")]
        if let Some(shared) = self.mapping.upgrade()
            && let Ok(mapping) = shared.read()
        {
            // An older kernel refuses, and the first write does the work.
            let _ = mapping.advise_range(memmap2::Advice::PopulateWrite, self.bytes.start, self.bytes.len());
        }
    }
}
