//! Sound files, in all their spellings.

use std::io::{Cursor, Write};

use flate2::Compression;
use linkweave_pages::{ArchiveFiles, Cause, Error, FileFault, Persistence, Record, RecordError, Source, milliseconds};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::files::*;

#[test]
fn every_packing_gives_the_same_pages_on_any_number_of_threads() {
    let titles: Vec<_> = (0..300).map(|number| format!("p{number}")).collect();
    let mut records = Vec::new();
    for (number, title) in titles.iter().enumerate() {
        records.push(page(title));
        records.push(record("metadata", "http://a.example/", "", &noise(number * number / 2)));
    }
    for (name, bytes) in packings(&records) {
        for threads in [1, 3] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let read = pool.install(|| read(&bytes));
            assert_eq!(
                (read.titles(), read.report.records, read.damage()),
                (titles.clone(), 600, vec![]),
                "{name}"
            );
        }
    }
}

#[test]
fn an_archived_archive_gives_no_records_of_its_own() {
    let inner = [page("inner"), page("other")];
    for payload in [inner.concat(), each(&inner, gzip)] {
        let block = [
            b"HTTP/1.1 200 OK\r\nContent-Type: application/warc\r\n\r\n",
            &payload[..],
        ]
        .concat();
        let records = [
            page("a"),
            record("response", "http://a.example/old.warc", "", &block),
            page("b"),
        ];
        let stored = each(&records, |record| gzip_at(record, Compression::none()));
        for bytes in [records.concat(), stored] {
            assert_eq!(read(&bytes).titles(), ["a", "file", "b"]);
        }
    }
}

#[test]
fn zstd_with_a_dictionary_plain_or_compressed() {
    let dictionary = page("dictionary").repeat(3);
    let mut compressor = zstd::bulk::Compressor::with_dictionary(3, &dictionary).unwrap();
    let frames = [
        compressor.compress(&page("a")).unwrap(),
        compressor.compress(&page("b")).unwrap(),
    ]
    .concat();
    for stored in [zstd(&dictionary), dictionary] {
        let file = [
            b"\x5d\x2a\x4d\x18",
            &(stored.len() as u32).to_le_bytes(),
            &stored[..],
            &frames,
        ]
        .concat();
        let read = read(&file);
        assert_eq!((read.titles(), read.damage()), (vec!["a".into(), "b".into()], vec![]));
    }
}

#[test]
fn bodies_come_out_of_chunks_and_compression_whatever_the_headers_say() {
    let plain = markup("a").into_bytes();
    let chunked = |body: &[u8]| {
        let frame = |chunk: &[u8]| [format!("{:X};x=1\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat();
        [body.chunks(30).flat_map(frame).collect(), b"0\r\n\r\n".to_vec()].concat()
    };
    let in_chunks = "Transfer-Encoding: Chunked\r\n";
    for (headers, body, expected) in [
        (in_chunks, chunked(&plain), "a"),
        (in_chunks, plain.clone(), "a"),
        ("", chunked(&plain), "a"),
        (
            "Transfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n",
            chunked(&gzip(&plain)),
            "a",
        ),
        ("Content-Encoding: gzip\r\n", plain.clone(), "a"),
        ("Content-Encoding: zstd\r\n", zstd(&plain), "a"),
        ("", gzip(&plain), "a"),
        ("Content-Length: 9999\r\n", plain.clone(), "a"),
        ("Content-Length: 9999\r\n", plain[..70].to_vec(), "a~"),
        (in_chunks, chunked(&plain)[..90].to_vec(), "a~"),
        (
            "No colon here\r\nBad Name: 1\r\nX-Folded: a\r\n b\r\n",
            plain.clone(),
            "a",
        ),
    ] {
        let block = [HTML.as_bytes(), headers.as_bytes(), b"\r\n", &body].concat();
        let read = read(&record("response", "http://a.example/", "", &block));
        assert_eq!(read.titles(), [expected], "{headers}");
        assert_eq!(
            read.captures[0].document().unwrap().links[0].url.as_str(),
            "http://a.example/next"
        );
    }
}

#[test]
fn heads_as_crawlers_store_them() {
    for (head, status) in [
        ("HTTP/2 200\r\ncontent-type: text/html\r\n\r\n", Some(200)),
        ("HTTP/1.0 200 OK\nContent-Type: text/html\n\n", Some(200)),
        ("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 203 OK\r\n\r\n", Some(203)),
        ("", None),
    ] {
        let read = read(&record(
            "response",
            "<http://a.example/a b>",
            "",
            (head.to_owned() + &markup("a")).as_bytes(),
        ));
        let capture = &read.captures[0];
        assert_eq!(
            (capture.url.as_str(), capture.status),
            ("http://a.example/a%20b", status)
        );
        assert_eq!((read.titles(), capture.source), (vec!["a".into()], Source::Warc));
        assert_eq!(milliseconds(capture.time), 1_392_526_941_000);
    }
}

#[test]
fn bare_line_feeds_lower_case_and_a_date_that_only_the_server_got_right() {
    let block = format!(
        "HTTP/1.1 200 OK\nDate: Sun, 16 Feb 2014 05:02:21 GMT\n\n{}",
        markup("a")
    );
    let fields = "warc-type: response\nwarc-target-uri: http://a.example/\nwarc-date: 2009-03-65T08:43:19-0800";
    let record = format!("WARC/0.18\n{fields}\ncontent-length: {}\n\n{block}\n\n", block.len());
    let read = read(record.repeat(2).as_bytes());
    assert_eq!((read.titles().len(), read.damage()), (2, vec![]));
    assert_eq!(milliseconds(read.captures[1].time), 1_392_526_941_000);
}

#[test]
fn a_truncated_page_is_partial_and_a_truncated_file_is_a_file() {
    let truncated = |block: &[u8]| record("response", "http://a.example/", "WARC-Truncated: length\r\n", block);
    let video = b"HTTP/1.1 200 OK\r\nContent-Type: video/mp4\r\n\r\n";
    assert_eq!(
        read(&[truncated(&answer("a")), truncated(video)].concat()).titles(),
        ["a~", "file"]
    );
}

#[test]
fn an_archived_failure_is_lasting_and_gives_no_advice() {
    let read = read(&record("response", "http://a.example/", "", b"HTTP/1.1 503 No\r\n\r\n"));
    let failure = read.captures[0].failure().unwrap();
    assert_eq!(
        (&failure.cause, failure.persistence),
        (&Cause::Status(503), Persistence::Lasting)
    );
    assert_eq!(failure.message, "503 Service Unavailable: the server failed");
}

#[test]
fn arc_of_both_versions() {
    let line = |fields: &str, block: &[u8]| [format!("{fields} {}\n", block.len()).as_bytes(), block, b"\n"].concat();
    let records = [
        line(
            "filedesc://a.arc 0.0.0.0 19961104142103 text/plain",
            b"1 0 Alexa\nURL IP-address Archive-date\n",
        ),
        line(
            "http://a.example:80/a 1.2.3.4 b 127.0.0.1 199611041421 text/html; charset=x",
            &answer("a"),
        ),
        line(
            "http://a.example/b 127.0.0.1 19961104142103 text/html 200 ab12 - 123456789 a.arc",
            &answer("b"),
        ),
        line(
            "http://a.example/c 127.0.0.1 19961104142103 text/html",
            markup("c").as_bytes(),
        ),
    ];
    for (name, bytes) in packings(&records) {
        let read = read(&bytes);
        assert_eq!(
            (read.titles(), read.damage()),
            (vec!["a".into(), "b".into(), "c".into()], vec![]),
            "{name}"
        );
        assert_eq!(read.captures[0].url.as_str(), "http://a.example/a%201.2.3.4%20b");
    }
}

#[test]
fn an_answer_to_a_post_is_marked_whichever_record_comes_first() {
    let request = |method: &str, fields| {
        record(
            "request",
            "http://a.example/",
            fields,
            format!("{method} / HTTP/1.1").as_bytes(),
        )
    };
    let response = |fields| record("response", "http://a.example/", fields, &answer("a"));
    let records = [
        response("WARC-Record-ID: <1>\r\n"),
        request("POST", "WARC-Concurrent-To: <1>\r\n"),
        response("WARC-Record-ID: <2>\r\n"),
        request("GET", "WARC-Concurrent-To: <2>\r\n"),
        request("POST", "WARC-Record-ID: <3>\r\n"),
        response("WARC-Concurrent-To: <3>\r\n"),
    ];
    assert_eq!(
        read(&records.concat())
            .records
            .iter()
            .map(Record::answers_a_get)
            .collect::<Vec<_>>(),
        [false, true, false]
    );
}

/// A WAT record. In its texts, `HALF` stands for the first half of an emoji.
fn description(kind: &str, status: &str, headers: Value, html: Value) -> Vec<u8> {
    let answer = json!({"Response-Message": {"Status": status}, "Headers": headers, "HTML-Metadata": html});
    let about = json!({"WARC-Type": kind, "WARC-Target-URI": "http://a.example/", "WARC-Date": "2001-01-01T00:00:00Z"});
    let envelope = json!({"WARC-Header-Metadata": about, "Payload-Metadata": {"HTTP-Response-Metadata": answer}});
    let block = json!({"Envelope": envelope}).to_string().replace("HALF", r"\ud83d");
    record("metadata", "http://a.example/", "", block.as_bytes())
}

#[test]
fn wat_gives_the_links_that_the_page_would() {
    let links = json!([
        {"path": "A@/href", "url": "é?a=1&amp;copy=2", "text": "x < \"y\"HALF"},
        null,
        {"path": "IMG@/src", "url": "logo.png"},
        {"path": "A@/href", "href": "//b.example/#top"},
        {"path": "A@/href", "text": "no address"},
        {"path": "A@/href", "url": "mailto:a@a.example"},
    ]);
    let html = json!({"Head": {"Title": "Été", "Base": "/news/"}, "Links": links});
    let headers = json!({"Content-Type": ["text/html; charset=iso-8859-1"], "Content-Encoding": "gzip"});
    let records = [
        description("response", "200", headers.clone(), html.clone()),
        description("request", "200", headers, html),
        description("response", "301", json!({"location": "/new"}), json!(null)),
    ];
    let read = read(&each(&records, gzip));
    assert_eq!(read.titles(), ["Été", "redirect"]);
    let capture = &read.captures[0];
    assert_eq!(
        (capture.source, milliseconds(capture.time)),
        (Source::Wat, 978_307_200_000)
    );
    let links: Vec<_> = capture
        .document()
        .unwrap()
        .links
        .iter()
        .map(|link| (link.url.as_str(), &link.text[..]))
        .collect();
    assert_eq!(
        links,
        [
            ("http://a.example/news/%C3%A9?a=1&copy=2", "x < \"y\""),
            ("http://b.example/", "")
        ]
    );
}

#[test]
fn wacz_with_stored_compressed_and_nested_members() {
    let zip = |members: &[(&str, CompressionMethod, Vec<u8>)]| {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, method, bytes) in members {
            zip.start_file(*name, SimpleFileOptions::default().compression_method(*method))
                .unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let inner = zip(&[("archive/c.warc", CompressionMethod::Stored, page("c"))]);
    let read = read(&zip(&[
        (
            "indexes/index.cdx.gz",
            CompressionMethod::Stored,
            gzip(b"example,a)/ 2014"),
        ),
        ("archive/a.warc.gz", CompressionMethod::Stored, gzip(&page("a"))),
        ("archive/b.warc", CompressionMethod::Deflated, page("b")),
        ("more.wacz", CompressionMethod::Stored, inner),
    ]));
    assert_eq!(
        (read.titles(), read.damage()),
        (vec!["a".into(), "b".into(), "c".into()], vec![])
    );
}

#[test]
fn a_file_that_is_no_archive_is_an_error_alone_and_left_out_among_others() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["links.csv", "empty.warc", "a.warc"].map(|name| folder.path().join(name));
    for (path, bytes) in paths.iter().zip([b"source,target\n".to_vec(), Vec::new(), page("a")]) {
        std::fs::write(path, bytes).unwrap();
    }
    let error = ArchiveFiles::open(&paths[..1], || true).unwrap_err().to_string();
    assert!(
        error.ends_with("links.csv: this is no WARC, ARC, WAT or WACZ file"),
        "{error}"
    );
    let files = ArchiveFiles::open(&paths, || true).unwrap();
    assert_eq!(files.paths(), &paths[2..]);
    let causes: Vec<_> = files.left_out().iter().map(|file| &file.cause).collect();
    assert_eq!(causes, [&FileFault::NotAnArchive, &FileFault::Empty]);
    let warning = files.warning().unwrap().to_string();
    assert!(warning.starts_with("2 files left out: ") && warning.ends_with("empty.warc: the file is empty"));
    assert!(matches!(
        files.read(|_| false, drop, Ok::<_, Error>),
        Err(Error::Interrupted)
    ));
}

#[test]
fn one_record_as_a_range_gives_it() {
    let record = Record::from_bytes(&gzip(&page("a")), 1000).unwrap();
    assert_eq!(
        (record.url().as_str(), record.response().body),
        ("http://a.example/a", markup("a").into_bytes())
    );
    assert_eq!(
        Record::from_bytes(&gzip(&page("a")), 10)
            .unwrap()
            .capture()
            .outcome()
            .name(),
        "too-large"
    );
    assert_eq!(
        Record::from_bytes(b"<html>", 1000).unwrap_err(),
        RecordError::NotARecord
    );
}
