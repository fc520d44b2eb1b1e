//! A search for several short words at once, in any case, by the shift-and method.

/// Each letter of each word has one bit of a `u64`, so the words may have 64 letters in all.
pub(super) struct FragmentSearch {
    /// For each byte, the letters that it matches.
    letters: [u64; 256],
    /// The bits of the words' first letters.
    firsts: u64,
    /// The bits of their last letters.
    lasts: u64,
}

impl FragmentSearch {
    /// The words must be in lower case. The loops are `while let`, because a `const fn` cannot have `for`.
    pub const fn new(mut words: &[&[u8]]) -> Self {
        let mut search = Self {
            letters: [0; 256],
            firsts: 0,
            lasts: 0,
        };
        let mut bit = 0;
        while let [word, others @ ..] = words {
            search.firsts |= 1 << bit;
            let mut rest = *word;
            while let [letter, after @ ..] = rest {
                search.letters[*letter as usize] |= 1 << bit;
                search.letters[letter.to_ascii_uppercase() as usize] |= 1 << bit;
                bit += 1;
                rest = after;
            }
            search.lasts |= 1 << (bit - 1);
            words = others;
        }
        search
    }

    pub fn is_in(&self, text: &[u8]) -> bool {
        // The letters up to which a word matches the bytes just read.
        let mut matched = 0;
        for &byte in text {
            matched = (matched << 1 | self.firsts) & self.letters[usize::from(byte)];
            if matched & self.lasts != 0 {
                return true;
            }
        }
        false
    }
}
