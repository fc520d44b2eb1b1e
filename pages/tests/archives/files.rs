//! Making archive files, and reading them whole.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use linkweave_pages::{ArchiveFiles, Capture, DamageCause, Error, Record, Report};

pub const DATE: &str = "2014-02-16T05:02:21Z";
pub const HTML: &str = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n";

pub struct Reading {
    pub records: Vec<Record>,
    pub captures: Vec<Capture>,
    pub report: Report,
}

impl Reading {
    /// Each capture's title, with a `~` if it may be cut short; or else its outcome.
    pub fn titles(&self) -> Vec<String> {
        let title = |capture: &Capture| match capture.document() {
            Some(page) => page.title.clone().unwrap_or_default() + if capture.is_partial { "~" } else { "" },
            None => capture.outcome().name().to_owned(),
        };
        self.captures.iter().map(title).collect()
    }

    pub fn damage(&self) -> Vec<(u64, DamageCause)> {
        self.report
            .damaged
            .first
            .iter()
            .map(|damage| (damage.offset, damage.cause.clone()))
            .collect()
    }
}

pub fn read_files(files: &ArchiveFiles) -> Reading {
    let mut records = Vec::new();
    let keep = |run| {
        records.extend(run);
        Ok::<_, Error>(())
    };
    let report = files.read(|_| true, |run| run, keep).unwrap();
    Reading {
        captures: records.iter().map(Record::capture).collect(),
        records,
        report,
    }
}

pub fn read_path(path: &Path) -> Reading {
    read_files(&ArchiveFiles::open([path], || true).unwrap())
}

/// Reads files with these contents, and with this limit for a page.
pub fn read_up_to(contents: &[&[u8]], max_bytes: usize) -> Reading {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = Vec::new();
    for (number, bytes) in contents.iter().enumerate() {
        paths.push(folder.path().join(format!("{number}.warc")));
        std::fs::write(&paths[number], bytes).unwrap();
    }
    read_files(&ArchiveFiles::open(&paths, || true).unwrap().max_bytes(max_bytes))
}

pub fn read(bytes: &[u8]) -> Reading {
    read_up_to(&[bytes], ArchiveFiles::MAX_BYTES)
}

/// `fields` are whole lines, and may replace the date.
pub fn record(kind: &str, url: &str, fields: &str, block: &[u8]) -> Vec<u8> {
    let length = block.len();
    let header = format!(
        "WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {DATE}\r\n{fields}Content-Length: {length}\r\n\r\n"
    );
    [header.as_bytes(), block, b"\r\n\r\n"].concat()
}

pub fn markup(title: &str) -> String {
    format!("<html><title>{title}</title><p><a href=/next>More</a> of {title}, and then some words.</html>")
}

pub fn answer(title: &str) -> Vec<u8> {
    format!("{HTML}\r\n{}", markup(title)).into_bytes()
}

pub fn page(title: &str) -> Vec<u8> {
    record("response", &format!("http://a.example/{title}"), "", &answer(title))
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    gzip_at(bytes, Compression::fast())
}

pub fn gzip_at(bytes: &[u8], level: Compression) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn each(records: &[Vec<u8>], pack: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    records.iter().flat_map(|record| pack(record)).collect()
}

/// The same records, in each way that a file may hold them.
pub fn packings(records: &[Vec<u8>]) -> Vec<(&'static str, Vec<u8>)> {
    let plain = records.concat();
    let misaligned = plain.chunks(plain.len() / 7 + 1).flat_map(gzip).collect();
    vec![
        ("a gzip member each", each(records, gzip)),
        ("one gzip member", gzip(&plain)),
        ("misaligned members", misaligned),
        ("a zstd frame each", each(records, zstd)),
        ("one zstd frame", zstd(&plain)),
        ("plain", plain),
    ]
}

pub fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let text = String::from_utf8(bytes.to_vec()).unwrap();
    assert!(text.contains(old));
    text.replacen(old, new, 1).into_bytes()
}

pub fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(length as u64).fill(&mut bytes);
    bytes
}
