//! Any file is refused, or is read to its end with no page over the limit. A plain one reads alike when gzipped.
#![no_main]

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use linkweave_pages::{ArchiveFiles, Error, Record};

const LIMIT: usize = 512;

fn answers(bytes: &[u8]) -> Option<Vec<(String, Vec<u8>)>> {
    let mut file = tempfile::Builder::new().suffix(".warc").tempfile().unwrap();
    file.write_all(bytes).unwrap();
    let answer = |record: &Record| (record.capture().url.to_string(), record.response().body);
    let mut all = Vec::new();
    let files = ArchiveFiles::open([file.path()], || true).ok()?.max_bytes(LIMIT);
    let keep = |more: Vec<_>| {
        all.extend(more);
        Ok::<_, Error>(())
    };
    files
        .read(|_| true, |records| records.iter().map(answer).collect(), keep)
        .unwrap();
    assert!(all.iter().all(|(_, body)| body.len() <= LIMIT));
    Some(all)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let found = answers(bytes);
    // A file with a damaged start is taken to be packed if it has the mark of gzip or of zstd.
    let may_be_packed = bytes.windows(2).any(|pair| pair == b"\x1f\x8b" || pair == b"\x28\xb5");
    if bytes.starts_with(b"WARC/") && !may_be_packed {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        assert_eq!(found, answers(&encoder.finish().unwrap()));
    }
});
