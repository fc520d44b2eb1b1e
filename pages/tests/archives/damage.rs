//! Files that are cut, damaged or wrong about their lengths, and records that are too large.

use linkweave_pages::{DamageCause, RecordError};

use crate::files::*;

fn with_length(title: &str, length: &str) -> Vec<u8> {
    replaced(
        &page(title),
        &format!("Content-Length: {}", answer(title).len()),
        &format!("Content-Length: {length}"),
    )
}

#[test]
fn a_wrong_length_costs_no_record() {
    for length in [
        "0",
        "60",
        "110",
        "200",
        "500",
        "99999999999",
        "18446744073709551615",
        "-1",
        "many",
    ] {
        let records = [page("a"), with_length("b", length), page("c"), page("d")];
        for (name, bytes) in packings(&records) {
            let read = read(&bytes);
            assert_eq!(read.titles(), ["a", "b", "c", "d"], "{name}, {length}");
            assert_eq!(read.report.damaged.count, 1, "{name}, {length}");
        }
    }
}

#[test]
fn damage_is_reported_with_its_offset() {
    let records = [page("a"), with_length("b", "60"), page("c")];
    let found = answer("b").len() as u64;
    let causes = |bytes: &[u8]| read(bytes).damage();

    let [(offset, cause)] = &causes(&records.concat())[..] else {
        panic!("one place is damaged")
    };
    assert_eq!(*offset, records[0].len() as u64);
    assert_eq!(*cause, DamageCause::WrongLength { found, stated: 60 });
    assert_eq!(
        causes(&each(&records, gzip)),
        [(gzip(&records[0]).len() as u64, cause.clone())]
    );

    let warning = read(&gzip(&records.concat())).report.warnings()[0].to_string();
    assert!(warning.starts_with("1 record damaged, and the rest was read: "));
    assert!(warning.ends_with(&format!(
        "0.warc, at offset 0 and then {} bytes unpacked: the record has {found} bytes, but its header says 60",
        records[0].len()
    )));
}

#[test]
fn rubbish_before_between_and_after_records() {
    let rubbish = b"WARC/ is not how a record begins\n".to_vec();
    let records = [rubbish.clone(), page("a"), rubbish.clone(), page("b"), rubbish];
    for (name, bytes) in packings(&records) {
        let read = read(&bytes);
        assert_eq!(
            (read.titles(), read.report.damaged.count),
            (vec!["a".into(), "b".into()], 3),
            "{name}"
        );
    }
    let with_zeros = read(&[page("a"), vec![0; 100_000]].concat());
    assert_eq!((with_zeros.titles(), with_zeros.damage()), (vec!["a".into()], vec![]));
}

#[test]
fn a_writer_that_was_killed_and_went_on() {
    let cut = page("b");
    for (length, expected) in [(cut.len() - 30, &["a", "b~", "c"][..]), (40, &["a", "c"])] {
        let read = read(&[&page("a"), &cut[..length], &page("c")].concat());
        assert_eq!(read.titles(), expected);
        assert_eq!(read.damage()[0].0, page("a").len() as u64);
    }
    for pack in [gzip, zstd] {
        let cut = pack(&page("b"));
        let read = read(&[&pack(&page("a")), &cut[..cut.len() / 2], &pack(&page("c"))].concat());
        assert_eq!(read.titles(), ["a", "c"]);
        assert_eq!(read.damage(), [(pack(&page("a")).len() as u64, DamageCause::Corrupt)]);
    }
}

#[test]
fn a_file_cut_anywhere_keeps_its_whole_records_and_never_passes_a_part_for_a_whole() {
    let records = [page("a"), page("b")];
    for pack in [<[u8]>::to_vec, gzip, zstd] {
        let bytes = each(&records, pack);
        let first = pack(&records[0]).len();
        for length in first + 1..bytes.len() - 4 {
            let read = read(&bytes[..length]);
            assert_eq!((&read.titles()[0][..], read.report.damaged.count), ("a", 1), "{length}");
            if let Some(capture) = read.captures.get(1)
                && !capture.is_partial
                && let Some(page) = capture.document()
            {
                assert_eq!(page.html, markup("b"));
            }
        }
    }
}

#[test]
fn a_damaged_member_loses_only_its_own_record() {
    for pack in [gzip, zstd] {
        let members = ["a", "b", "c"].map(|title| pack(&page(title)));
        for position in 0..members[1].len() {
            let mut damaged = members.clone();
            damaged[1][position] ^= 0x55;
            let read = read(&damaged.concat());
            // Some bytes of a member's header mean nothing.
            if read.report.damaged.count == 0 {
                assert_eq!(read.captures[1].document().unwrap().html, markup("b"));
                continue;
            }
            assert_eq!(read.titles(), ["a", "c"], "{position}");
            assert_eq!(
                (read.report.damaged.count, read.damage()[0].0),
                (1, members[0].len() as u64)
            );
        }
    }
}

#[test]
fn a_huge_record_is_passed_over() {
    let huge = |kind: &str| {
        let head = format!("HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\n\r\n");
        record(
            "response",
            "http://a.example/huge",
            "",
            &[head.as_bytes(), &page("inner"), &vec![b' '; 5 << 20]].concat(),
        )
    };
    for (name, bytes) in packings(&[page("a"), huge("text/html"), huge("video/mp4"), page("b")]) {
        let read = read_up_to(&[&bytes], 1000);
        assert_eq!(read.titles(), ["a", "too-large", "file", "b"], "{name}");
        assert_eq!((read.report.too_large.count, read.damage()), (1, vec![]));
    }
}

#[test]
fn random_changes_never_panic_and_spare_the_records_before_them() {
    let mut random = fastrand::Rng::with_seed(0);
    let records = ["a", "b", "c", "d"].map(page);
    for _ in 0..500 {
        let mut rest = records[1..].concat();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..rest.len() - 20);
            let other = random.usize(..rest.len() - 20);
            let copy = rest[other..other + random.usize(..20)].to_vec();
            rest.splice(start..start + random.usize(..20), copy);
        }
        let mut all = packings(&[records[0].clone(), rest]);
        let (name, bytes) = all.swap_remove(random.usize(..all.len()));
        assert_eq!(read(&bytes).titles()[0], "a", "{name}");
    }
}

#[test]
fn damage_across_two_records_never_gives_the_links_of_one_to_the_other() {
    let citing = format!("{HTML}\r\n{}<a href=http://other.example/>b</a>", " ".repeat(500));
    let records = [
        page("a"),
        record("response", "http://b.example/", "", citing.as_bytes()),
        page("c"),
    ];
    for filler in [0, 0x1b] {
        let mut bytes = records.concat();
        bytes[records[0].len() - 10..][..400].fill(filler);
        let read = read(&bytes);
        assert_eq!(
            (read.titles(), read.report.damaged.count),
            (vec!["a~".into(), "c".into()], 1)
        );
        assert_eq!(read.captures[0].document().unwrap().links.len(), 1);
    }
}

#[test]
fn damage_at_the_start_of_a_file_loses_only_its_first_record() {
    let arc = |title: &str| {
        let line = format!(
            "http://a.example/{title} 010.002.003.004 20140216050221 text/html {}\n",
            answer(title).len()
        );
        [line.as_bytes(), &answer(title), b"\n"].concat()
    };
    for records in [["a", "b", "c"].map(page), ["a", "b", "c"].map(arc)] {
        for pack in [<[u8]>::to_vec, gzip, zstd] {
            let mut bytes = each(&records, pack);
            bytes[..30].fill(b'?');
            let read = read(&bytes);
            assert_eq!(
                (read.titles(), read.report.damaged.count),
                (vec!["b".into(), "c".into()], 1)
            );
        }
    }
}

#[test]
fn what_only_looks_like_a_record_is_none() {
    let holder = record(
        "resource",
        "http://a.example/WARC/1.0",
        "Content-Type: application/warc\r\n",
        &page("inner"),
    );
    let read = read(&[holder, b"rubbish".to_vec(), page("b")].concat());
    assert_eq!(
        (read.titles(), read.report.damaged.count),
        (vec!["file".into(), "b".into()], 1)
    );
}

#[test]
fn a_record_with_no_type_is_reported() {
    let read = read(&[replaced(&page("a"), "response", "resp?nse"), page("b")].concat());
    assert_eq!(read.damage(), [(0, DamageCause::Record(RecordError::BadType))]);
}

#[test]
fn a_checksum_over_many_records_casts_doubt_on_them_all() {
    let mut bytes = gzip_at(&["a", "b", "c"].map(page).concat(), flate2::Compression::none());
    let title = bytes.windows(8).position(|bytes| bytes == b"<title>a").unwrap();
    bytes[title + 7] = b'x';
    let (_, cause) = &read(&bytes).damage()[0];
    assert_eq!(*cause, DamageCause::CorruptHereOrEarlier);
    assert!(cause.to_string().contains("any record before it"));
}

#[test]
fn a_wacz_that_lacks_its_end_still_gives_its_records() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("archive/data.warc.gz", stored).unwrap();
    std::io::Write::write_all(&mut zip, &each(&["a", "b"].map(page), gzip)).unwrap();
    let bytes = zip.finish().unwrap().into_inner();
    let read = read(&bytes[..bytes.len() - 30]);
    assert_eq!(read.titles(), ["a", "b"]);
    let (_, cause) = &read.damage()[0];
    assert!(matches!(cause, DamageCause::Zip { .. }));
    assert!(cause.to_string().starts_with("the zip is truncated"));
}
