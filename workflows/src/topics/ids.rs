//! Ids that stay the same from one run to the next.

use hashbrown::HashMap;

/// FNV-1a, which unlike the standard library's hashes is the same in every release.
pub(crate) fn digest<'a>(texts: impl IntoIterator<Item = &'a str>) -> u64 {
    let bytes = texts.into_iter().flat_map(|text| text.bytes().chain([0xff]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Gives passages their ids, with a number after one that comes again.
#[derive(Default)]
pub(crate) struct PassageIds(HashMap<u64, u32>);

impl PassageIds {
    /// The id of the passage that these texts tell from all others.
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
