//! Lists of the names of query parameters.

/// The two cases of an ASCII letter are this far apart, so they share a row of a table.
const LETTERS: usize = 32;

/// Names in lower case, which are compared in any case. A `*` at the start or the end of one stands for any text.
///
/// Nearly every parameter of every URL is in none of these lists, and one look at a small table is enough to tell.
#[derive(Debug)]
pub(crate) struct Names {
    patterns: &'static [&'static str],
    /// For each first letter, a bit for each length that a fitting name may have.
    by_first: [u32; LETTERS],
    /// The same by last letter, for the patterns that begin with `*`.
    by_last: [u32; LETTERS],
}

impl Names {
    pub const fn new(patterns: &'static [&'static str]) -> Self {
        let mut names = Self {
            patterns,
            by_first: [0; LETTERS],
            by_last: [0; LETTERS],
        };
        // A `for` loop is not allowed in a `const fn`.
        let mut at = 0;
        while at < patterns.len() {
            let pattern = patterns[at].as_bytes();
            // A pattern with `*` fits the length of its other bytes, and all greater lengths.
            let or_longer = !(length_bit(pattern.len().saturating_sub(1)) - 1);
            match *pattern {
                [b'*', .., last] => names.by_last[letter(last)] |= or_longer,
                [first, .., b'*'] => names.by_first[letter(first)] |= or_longer,
                [first, ..] => names.by_first[letter(first)] |= length_bit(pattern.len()),
                [] => {}
            }
            at += 1;
        }
        names
    }

    #[inline(always)]
    pub fn has(&self, name: &[u8]) -> bool {
        let (Some(&first), Some(&last)) = (name.first(), name.last()) else {
            return false;
        };
        let lengths = self.by_first[letter(first)] | self.by_last[letter(last)];
        lengths & length_bit(name.len()) != 0 && self.search(name)
    }

    fn search(&self, name: &[u8]) -> bool {
        self.patterns.iter().any(|pattern| fits(name, pattern))
    }
}

/// Whether a parameter has this name, in any case. A `*` at the start or the end stands for any text.
#[inline]
pub(crate) fn fits(name: &[u8], pattern: &str) -> bool {
    match pattern.as_bytes() {
        [start @ .., b'*'] => name
            .get(..start.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(start)),
        [b'*', end @ ..] => name[name.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end),
        whole => name.eq_ignore_ascii_case(whole),
    }
}

/// A byte's row in the tables.
#[inline(always)]
const fn letter(byte: u8) -> usize {
    byte as usize % LETTERS
}

/// All lengths from 31 up share the top bit.
#[inline(always)]
const fn length_bit(length: usize) -> u32 {
    1 << if length < 31 { length } else { 31 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_the_names_that_fit_it() {
        let names = Names::new(&["s", "utm_*", "*_sig", "a_name_of_more_than_thirty_one_bytes"]);
        let long = format!("utm_{}", "x".repeat(40));
        for name in [
            "s",
            "S",
            "utm_",
            "UTM_source",
            &long,
            "_sig",
            "temp_URL_SIG",
            "A_name_of_more_than_thirty_one_bytes",
        ] {
            assert!(names.has(name.as_bytes()), "{name}");
        }
        for name in [
            "",
            "ss",
            "utm",
            "xutm_",
            "sig",
            "_sigs",
            "a_name_of_more_than_thirty_one_bites",
        ] {
            assert!(!names.has(name.as_bytes()), "{name}");
        }
    }
}
