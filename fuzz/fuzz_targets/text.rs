//! Any markup gives blocks, whose sentences hold all their letters. Each block has a zone, and any text is a query.
#![no_main]

use std::sync::LazyLock;

use linkweave_pages::{Difference, Document, Language, Query, Terms, Url, Zone, sentences, visible_text};

static TERMS: LazyLock<Terms> = LazyLock::new(|| Terms::new(["a", "é", "copyright"], &[]).unwrap());

libfuzzer_sys::fuzz_target!(|html: &str| {
    for block in visible_text(html) {
        let found = sentences(&block, Language::ENGLISH);
        let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
        assert_eq!(letters(&found.concat()), letters(&block));
        TERMS.passages(&found, 1);
        Query::new(&block).snippet([html, &block]);
    }
    let document = Document::from_html(html.to_owned(), &Url::parse("http://a.example/").unwrap());
    let blocks: Vec<_> = document.text().lines().zip(document.zones().iter().copied()).collect();
    assert_eq!(blocks.len(), visible_text(html).len());
    assert!(Difference::between(&blocks, &blocks, Zone::Navigation).is_empty());
    Difference::between(&blocks, &[(html, Zone::Aside)], Zone::Aside);
});
