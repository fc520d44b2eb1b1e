//! Any markup gives blocks, whose sentences hold all their letters.
#![no_main]

use std::sync::LazyLock;

use linkweave_pages::{Language, Terms, sentences, visible_text};

static TERMS: LazyLock<Terms> = LazyLock::new(|| Terms::new(["a", "é", "copyright"], &[]).unwrap());

libfuzzer_sys::fuzz_target!(|html: &str| {
    for block in visible_text(html) {
        let found = sentences(&block, Language::ENGLISH);
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        assert_eq!(letters(&found.concat()), letters(&block));
        TERMS.passages(&found, 1);
    }
});
