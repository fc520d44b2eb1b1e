//! The hash of the index of sites, which the build script computes too.

pub(crate) const SLOT_COUNT: usize = 1 << 13;

/// 2³² divided by the golden ratio. Multiplying by it mixes all of a number's bits into the top ones.
const GOLDEN_RATIO: u32 = 0x9e37_79b1;

/// A hash below `SLOT_COUNT`, from a name's length and three of its bytes.
#[inline(always)]
pub(crate) fn slot_of(name: &[u8]) -> usize {
    let (Some(&first), Some(&last)) = (name.first(), name.last()) else {
        return 0;
    };
    let sample = u32::from_le_bytes([first, name[name.len() / 2], last, name.len() as u8]);
    (sample.wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - SLOT_COUNT.ilog2())) as usize
}
