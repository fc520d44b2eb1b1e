//! Ids that stay the same from one run to the next.

use hashbrown::HashMap;

const FNV_OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
const FNV_PRIME: u64 = 0x100_0000_01b3;
/// A byte that UTF-8 never has. It follows each text, so that `ab`, `c` differs from `a`, `bc`.
const END_OF_TEXT: u8 = 0xff;

/// The FNV-1a hash of some texts. Unlike the standard library's hashes, it is the same in every release.
pub(crate) fn digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    let mut hash = FNV_OFFSET_BASIS;
    for text in texts {
        for byte in text.bytes() {
            hash = mix(hash, byte);
        }
        hash = mix(hash, END_OF_TEXT);
    }
    hash
}

/// Gives passages their ids. An id that comes again gets a number after it.
#[derive(Default)]
pub(crate) struct PassageIds(HashMap<u64, u32>);

impl PassageIds {
    /// The id of the next passage, which these texts tell from all others.
    pub fn next<const N: usize>(&mut self, texts: [&str; N]) -> String {
        let hash = digest(texts);
        let count = self.0.entry(hash).or_default();
        *count += 1;
        // The letter keeps a spreadsheet from taking it for a number.
        if *count == 1 {
            format!("p{hash:016x}")
        } else {
            format!("p{hash:016x}-{count}")
        }
    }
}
