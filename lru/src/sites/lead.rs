//! The first bytes of a path as one number, which rules out most patterns in one comparison.

/// Setting this bit in every byte makes upper and lower case alike.
const CASE_BITS: u64 = u64::from_le_bytes([0x20; 8]);

/// The first eight bytes of a path, as far as they are known.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lead {
    bytes: u64,
    /// Set in the bytes that are known.
    mask: u64,
}

impl Lead {
    /// For a pattern whose path begins with a number. All digits have the same high bits.
    pub const DIGIT: Self = Self {
        bytes: b'0' as u64,
        mask: 0xf0,
    };

    /// For a pattern whose path begins with this text.
    pub const fn of(text: &str) -> Self {
        let mut lead = Self {
            bytes: CASE_BITS,
            mask: 0,
        };
        let mut at = 0;
        while at < text.len() && at < 8 {
            lead.bytes |= (text.as_bytes()[at] as u64) << (8 * at);
            lead.mask |= 0xff << (8 * at);
            at += 1;
        }
        lead
    }

    /// For a URL's path, without its first slash. No byte counts as known if there is an escape, which may stand for
    /// anything, or a doubled slash, which moves what follows it.
    #[inline]
    pub fn of_path(path: &str) -> Self {
        let start = path.as_bytes().first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..path.len()].copy_from_slice(path.as_bytes());
            padded
        });
        let bytes = u64::from_le_bytes(start);
        let slashes = marks(bytes, b'/');
        let is_plain = marks(bytes, b'%') == 0 && slashes & (slashes << 8) == 0;
        Self {
            bytes: bytes | CASE_BITS,
            mask: if is_plain { u64::MAX } else { 0 },
        }
    }

    /// Whether the two agree on every byte that both know.
    #[inline(always)]
    pub fn may_be(self, other: Self) -> bool {
        (self.bytes ^ other.bytes) & self.mask & other.mask == 0
    }
}

/// Sets the top bit of each of the eight bytes that equals `wanted`, and clears all other bits.
#[inline(always)]
fn marks(bytes: u64, wanted: u8) -> u64 {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
    let differences = bytes ^ u64::from_le_bytes([wanted; 8]);
    !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
}
