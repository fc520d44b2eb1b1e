//! Files that other tools wrote, from `../shared/data/archives`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use linkweave_pages::{ArchiveFiles, milliseconds};

use crate::files::{Reading, read_path};

fn samples() -> Option<PathBuf> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/archives");
    if folder.exists() {
        return Some(folder);
    }
    assert!(std::env::var_os("CI").is_none(), "{} is missing", folder.display());
    // The test harness hides what `eprintln!` writes.
    let _ = writeln!(std::io::stderr(), "skipped: {} is missing", folder.display());
    None
}

#[test]
fn each_sample_gives_its_records() {
    let Some(folder) = samples() else { return };
    // The records of every kind, the answers from the web, the pages among those, and the damaged records.
    for (name, expected) in [
        ("aut/badexample.arc.gz", (5, 3, 0, 3)),
        ("aut/example.arc.gz", (300, 261, 92, 0)),
        ("aut/example.warc.gz", (822, 261, 92, 0)),
        ("aut/issue-493.warc", (32, 15, 4, 0)),
        ("jwarc/cc.warc.gz", (1, 1, 1, 0)),
        ("jwarc/gzip_extra_sl.warc.gz", (1, 0, 0, 0)),
        ("py-wacz/example-iana.warc", (118, 58, 6, 0)),
        ("py-wacz/valid_example_1.wacz", (4, 1, 1, 0)),
        ("py-wacz/valid_example_2.wacz", (4, 1, 1, 0)),
        ("py-wacz/valid_signed_example_1.wacz", (4, 2, 1, 0)),
        ("solrwayback/transfer_compression_brotli.warc.gz", (5, 1, 1, 0)),
        ("solrwayback/transfer_compression_gzip.warc.gz", (5, 1, 1, 0)),
        ("solrwayback/transfer_compression_gzip_chunked.warc.gz", (3, 1, 1, 0)),
        ("solrwayback/transfer_compression_none.warc.gz", (5, 1, 1, 0)),
        ("solrwayback/transfer_compression_none_truncated.warc.gz", (3, 1, 0, 1)),
        ("warcio/bad.arc", (4, 3, 0, 3)),
        ("warcio/example-bad-non-chunked.warc.gz", (6, 2, 2, 0)),
        ("warcio/example-digest.warc", (4, 0, 0, 0)),
        ("warcio/example-iana.org-chunked.warc", (3, 1, 1, 0)),
        ("warcio/example-resource.warc.gz", (3, 1, 1, 0)),
        ("warcio/example-space-in-target-uri.warc.gz", (2, 0, 0, 0)),
        ("warcio/example-space-in-url.arc", (2, 1, 1, 1)),
        ("warcio/example-trunc.warc", (4, 1, 1, 1)),
        ("warcio/example-wget-bad-target-uri.warc.gz", (6, 1, 1, 0)),
        ("warcio/example-wrong-chunks.warc.gz", (2, 1, 1, 0)),
        ("warcio/example.arc", (2, 1, 1, 0)),
        ("warcio/example.arc.gz", (2, 1, 1, 0)),
        ("warcio/example.warc", (6, 2, 2, 0)),
        ("warcio/example.warc.gz", (6, 2, 2, 0)),
        ("warcio/post-test.warc.gz", (6, 3, 0, 0)),
        ("whirlwind-python/whirlwind.warc.gz", (4, 1, 1, 0)),
        ("whirlwind-python/whirlwind.warc.wat.gz", (2, 0, 0, 0)),
        ("whirlwind-python/whirlwind.warc.wet.gz", (2, 0, 0, 0)),
    ] {
        let Reading { captures, report, .. } = read_path(&folder.join(name));
        let pages = captures
            .iter()
            .filter(|capture| capture.summary().is_whole_page())
            .count();
        assert_eq!(
            (report.records, captures.len(), pages, report.damaged.count),
            expected,
            "{name}"
        );
        assert_eq!(report.unresolved.count, 0, "{name}");
    }
    let error = ArchiveFiles::open([folder.join("py-wacz/invalid_example_1.wacz")], || true).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("invalid_example_1.wacz: the zip has no WARC or ARC file in it")
    );
}

#[test]
fn one_crawl_as_warc_and_as_arc_gives_the_same_pages_and_links() {
    let Some(folder) = samples() else { return };
    let facts = |read: Reading| {
        let mut facts = BTreeSet::new();
        for capture in read.captures {
            let links = capture
                .document()
                .map(|page| page.links.iter().map(|link| link.url.clone()).collect::<Vec<_>>());
            facts.insert((
                capture.url.clone(),
                milliseconds(capture.time),
                capture.outcome(),
                links,
            ));
        }
        facts
    };
    let warc = read_path(&folder.join("aut/example.warc.gz"));
    assert_eq!(
        warc.captures
            .iter()
            .filter(|capture| capture.media_type.as_deref() == Some("text/html"))
            .count(),
        140
    );
    assert!(facts(warc) == facts(read_path(&folder.join("aut/example.arc.gz"))));
}
