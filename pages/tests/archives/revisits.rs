//! Revisits, which share the body of another record.

use linkweave_pages::{ArchiveFiles, Cause, milliseconds};

use crate::files::*;

const LATER: &str = "WARC-Date: 2020-01-01T00:00:00Z\r\n";

fn original(title: &str, fields: &str) -> Vec<u8> {
    record("response", "http://a.example/old/", fields, &answer(title))
}

fn revisit(url: &str, fields: &str, head: &str) -> Vec<u8> {
    record("revisit", url, &format!("{LATER}{fields}"), head.as_bytes())
}

#[test]
fn each_way_to_name_an_original_in_any_order_and_any_file() {
    let head = format!("{HTML}\r\n");
    let by_date = format!("WARC-Refers-To-Target-URI: <http://a.example/old/>\r\nWARC-Refers-To-Date: {DATE}\r\n");
    for (named, naming, head) in [
        (
            "WARC-Payload-Digest: sha1:ABC\r\n",
            "WARC-Payload-Digest: SHA1:abc\r\n",
            &head[..],
        ),
        ("WARC-Record-ID: <urn:1>\r\n", "WARC-Refers-To: <urn:1>\r\n", ""),
        ("", &by_date, "HTTP/1.1 304 Not Modified\r\n\r\n"),
    ] {
        let pair = [revisit("http://b.example/new/", naming, head), original("a", named)];
        let mut readings = vec![
            read_up_to(&[&pair[0], &pair[1]], 1000),
            read_up_to(&[&pair[1], &pair[0]], 1000),
        ];
        readings.extend(packings(&pair).iter().map(|(_, bytes)| read(bytes)));
        for read in readings {
            assert_eq!(
                (read.titles(), read.report.warnings()),
                (vec!["a".into(), "a".into()], vec![]),
                "{naming}"
            );
            let capture = &read.captures[1];
            assert_eq!(
                (capture.status, milliseconds(capture.time)),
                (Some(200), 1_577_836_800_000)
            );
            assert_eq!(
                capture.document().unwrap().links[0].url.as_str(),
                "http://b.example/next"
            );
        }
    }
}

#[test]
fn many_revisits_get_each_their_own_original() {
    let digest = |number: usize| format!("WARC-Payload-Digest: sha1:{number}\r\n");
    let mut records = Vec::new();
    for number in 0..200 {
        records.push(original(&format!("p{number}"), &digest(number)));
        records.push(record("metadata", "http://a.example/", "", &noise(number * 100)));
        records.push(revisit(
            &format!("http://b.example/p{}", number * 6 % 200),
            &digest(number * 6 % 200),
            "",
        ));
    }
    for (name, bytes) in packings(&records) {
        let read = read(&bytes);
        assert_eq!(read.captures.len(), 400, "{name}");
        for (capture, title) in read.captures.iter().zip(read.titles()).skip(200) {
            assert_eq!(capture.url.path(), format!("/{title}"), "{name}");
        }
    }
}

#[test]
fn not_modified_with_no_reference_means_the_latest_copy_before_it() {
    let copy = |title, year| original(title, &format!("WARC-Date: {year}-01-01T00:00:00Z\r\n"));
    let unchanged = revisit("http://a.example/old/", "", "HTTP/1.1 304 Not Modified\r\n\r\n");
    let read = read(&[unchanged, copy("b", 2019), copy("a", 2018), copy("c", 2021)].concat());
    assert_eq!(read.titles(), ["b", "a", "c", "b"]);
}

#[test]
fn with_no_original_only_what_its_head_tells_is_known() {
    let heads = [
        "200 OK",
        "301 Moved\r\nLocation: /new",
        "404 No",
        "200 OK\r\nContent-Type: image/gif",
    ];
    let revisits = heads.map(|head| {
        revisit(
            "http://a.example/old/",
            "WARC-Payload-Digest: sha1:A\r\n",
            &format!("HTTP/1.1 {head}\r\n\r\n"),
        )
    });
    let read = read(&[revisits.concat(), original("other", "WARC-Payload-Digest: sha1:B\r\n")].concat());
    assert_eq!(read.titles(), ["redirect", "http-error", "file", "other", "empty"]);
    assert_eq!(read.captures[4].failure().unwrap().cause, Cause::MissingOriginal);
    assert_eq!(
        read.captures[4].error(),
        Some("it is a revisit of a record that is in none of the files")
    );
    assert_eq!(
        (read.report.unresolved.count, read.report.unresolved.first[0].offset),
        (1, 0)
    );
}

#[test]
fn other_files_give_originals_and_no_answers() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["own", "first", "second", "missing"].map(|name| folder.path().join(name));
    let digest = "WARC-Payload-Digest: sha1:A\r\n";
    for (path, bytes) in paths.iter().zip([
        revisit("http://a.example/", digest, ""),
        page("x"),
        original("a", digest),
    ]) {
        std::fs::write(path, bytes).unwrap();
    }
    let files = ArchiveFiles::open(&paths[..1], || true)
        .unwrap()
        .with_originals_in(paths[1..].to_vec());
    assert_eq!(read_files(&files).titles(), ["a"]);
}

#[test]
fn a_revisit_never_takes_another_answer_for_its_original() {
    let bounce = "HTTP/1.1 302 Found\r\nLocation: http://wrong.example/\r\n\r\n";
    let empty = "WARC-Payload-Digest: sha1:EMPTY\r\n";
    let bounce = record("response", "http://a.example/old/", empty, bounce.as_bytes());
    let by_date = format!("WARC-Refers-To-Date: {DATE}\r\n");
    let records = [
        bounce,
        original("a", ""),
        revisit("http://a.example/old/", &by_date, &format!("{HTML}\r\n")),
        revisit("http://b.example/", empty, ""),
    ];
    assert_eq!(read(&records.concat()).titles(), ["redirect", "a", "a", "empty"]);
}

#[test]
fn a_revisit_says_itself_how_its_body_is_read() {
    let digest = "WARC-Payload-Digest: sha1:A\r\n";
    let text = format!(
        "HTTP/1.1 404 No\r\nContent-Type: text/plain\r\nRefresh: 0; url=/x\r\n\r\n{}",
        markup("a")
    );
    let records = [
        record("response", "http://a.example/", digest, text.as_bytes()),
        revisit("http://b.example/", digest, &format!("{HTML}\r\n")),
    ];
    assert_eq!(read(&records.concat()).titles(), ["http-error", "a"]);
}
