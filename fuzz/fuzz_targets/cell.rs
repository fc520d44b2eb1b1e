//! Splitting a cell of prefixes loses nothing but separators, and any piece can be tried as a prefix.
#![no_main]

use linkweave_lru::{Prefix, Rules, split_prefixes};

libfuzzer_sys::fuzz_target!(|cell: &str| {
    let pieces = split_prefixes(cell, None);
    let kept = |text: &str| text.replace(|c: char| c.is_whitespace() || "|,;".contains(c), "");
    assert_eq!(kept(&pieces.concat()), kept(cell));
    for piece in pieces.into_iter().chain(split_prefixes(cell, Some("|"))) {
        let _ = Prefix::new(piece, Rules::default()).map(|prefix| (prefix.to_string(), prefix.name()));
    }
});
