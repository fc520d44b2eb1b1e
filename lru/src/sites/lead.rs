//! The first bytes of a path as one number, which rules out most patterns in one comparison.

/// Setting this bit in every byte makes upper and lower case alike.
const CASE_BITS: u64 = u64::from_le_bytes([0x20; 8]);

#[derive(Debug, Clone, Copy)]
pub(super) struct Lead {
    bytes: u64,
    /// Set in the bytes that are known.
    mask: u64,
}

impl Lead {
    /// For a pattern whose path begins with this text.
    pub const fn of(text: &str) -> Self {
        let mut lead = Self { bytes: CASE_BITS, mask: 0 };
        let mut at = 0;
        while at < text.len() && at < 8 {
            lead.bytes |= (text.as_bytes()[at] as u64) << (8 * at);
            lead.mask |= 0xff << (8 * at);
            at += 1;
        }
        lead
    }

    /// For a URL's path, less its first slash. An escape may stand for anything.
    #[inline]
    pub fn of_path(path: &str) -> Self {
        let start = path.as_bytes().first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..path.len()].copy_from_slice(path.as_bytes());
            padded
        });
        Self { bytes: u64::from_le_bytes(start) | CASE_BITS, mask: if start.contains(&b'%') { 0 } else { u64::MAX } }
    }

    #[inline(always)]
    pub fn may_be(self, other: Self) -> bool {
        (self.bytes ^ other.bytes) & self.mask & other.mask == 0
    }
}
