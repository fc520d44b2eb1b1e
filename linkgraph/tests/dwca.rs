//! Darwin Core archives made on the spot. The Python tests compare real ones with python-dwca-reader.
#![cfg(feature = "dwca")]

mod common;

use std::io::Write;
use std::path::Path;

use common::on_threads;
use linkweave_linkgraph::dwca::{Archive, LinkOptions, Part, Report};
use linkweave_linkgraph::{Cause, Error, Progress};

fn links_at(path: &Path, options: &LinkOptions) -> Result<Vec<String>, Error> {
    let mut archive = Archive::open(path)?;
    let mut links = Vec::new();
    archive.rename("A");
    archive.links(options, &Progress::new(), |link| -> Result<(), Error> {
        links.push(format!("{} {} {}", link.start, link.relation, link.end));
        Ok(())
    })?;
    Ok(links)
}

fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    folder
}

/// A core whose column 0 is the id and whose next columns are these terms.
fn meta(attributes: &str, location: &str, terms: &[&str]) -> String {
    let field = |(index, term)| {
        format!(
            r#"<field index="{}" term="http://rs.tdwg.org/dwc/terms/{term}"/>"#,
            index + 1usize
        )
    };
    let fields: String = terms.iter().enumerate().map(field).collect();
    format!(
        r#"<archive><core {attributes}><files><location>{location}</location></files><id index="0"/>{fields}</core></archive>"#
    )
}

/// The links of an archive whose core has these XML attributes, terms and rows.
fn links_of(attributes: &str, terms: &[&str], data: &[u8], options: &LinkOptions) -> Result<Vec<String>, Error> {
    let meta = meta(attributes, "./o.txt", terms);
    let folder = folder(&[("meta.xml", meta.as_bytes()), ("o.txt", data)]);
    links_at(folder.path(), options)
}

#[test]
fn follows_the_text_guide() {
    let cases: &[(&str, &[u8], &[&str])] = &[
        (r#"ignoreHeaderLines="1""#, b"id,code\n\xef\xbb\xbf1,a", &["1 refers a"]),
        ("", b"1,\"a,\"\"b\"\"\nc\"\r\n\n2, \n", &["1 refers a,\"b\"\nc"]),
        (
            r#"fieldsTerminatedBy="\t" fieldsEnclosedBy="""#,
            b"1\t\"a\n2\tb\"",
            &["1 refers \"a", "2 refers b\""],
        ),
        (
            "fieldsTerminatedBy='\t' fieldsEnclosedBy=\"'\"",
            b"1\t'a\tb'",
            &["1 refers a\tb"],
        ),
        (
            r#"ignoreHeaderLines="2" linesTerminatedBy="\r""#,
            b"\"title\rid,x\r1,a\r",
            &["1 refers a"],
        ),
        (r#"encoding="ISO-8859-1""#, b"1,\xe9", &["1 refers é"]),
        (r#"encoding="UTF-16""#, b"\xfe\xff\x001\x00,\x00\xe9", &["1 refers é"]),
        (r#"encoding="UTF-8""#, b"\xef\xbb\xbf1,a | b", &["1 refers a | b"]),
    ];
    for &(attributes, data, expected) in cases {
        assert_eq!(
            links_of(attributes, &["catalogNumber"], data, &LinkOptions::new()).unwrap(),
            expected,
            "{attributes}"
        );
    }
}

#[test]
fn records_never_merge_by_accident() {
    let terms = ["occurrenceID", "associatedOccurrences"];
    let data = b"1,1,o2 | elsewhere | 1 | \n,o2,1\n,,x\nurn:x:4,,x";
    let links = |options| links_of("", &terms, data, &options).unwrap();
    assert_eq!(
        links(LinkOptions::new()),
        [
            "1 refers o2",
            "1 refers elsewhere",
            "o2 refers 1",
            "A#row=3 refers x",
            "urn:x:4 refers x"
        ]
    );
    assert_eq!(
        links(LinkOptions::new().qualify_ids(true)),
        [
            "A#1 refers A#o2",
            "A#1 refers elsewhere",
            "A#o2 refers A#1",
            "A#row=3 refers x",
            "urn:x:4 refers x"
        ]
    );
}

#[test]
fn records_that_share_a_local_occurrence_id_stay_apart() {
    let links = links_of(
        "",
        &["occurrenceID", "catalogNumber"],
        b",7,x\n,7,y",
        &LinkOptions::new(),
    );
    assert_eq!(links.unwrap(), ["7 refers x", "A#row=2 refers y"]);
    let links = links_of(
        "",
        &["occurrenceID", "catalogNumber"],
        b",7,x\n7,,y",
        &LinkOptions::new(),
    );
    assert_eq!(links.unwrap(), ["A#row=1 refers x", "7 refers y"]);
}

#[test]
fn a_file_cannot_be_named_without_end() {
    let meta = meta("", &["./o.txt"; 21].join("</location><location>"), &["catalogNumber"]);
    let links = links_at(
        folder(&[("meta.xml", meta.as_bytes()), ("o.txt", b"1,a")]).path(),
        &LinkOptions::new(),
    );
    assert!(links.unwrap_err().to_string().contains("too many"));
}

#[test]
fn an_open_quote_is_placed_whatever_ends_the_lines() {
    let links = links_of(
        r#"linesTerminatedBy="\r""#,
        &["catalogNumber"],
        b"1,a\r2,\"b\n\n\n\nc",
        &LinkOptions::new(),
    );
    assert!(links.unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_stray_quote_swallows_no_record() {
    let links = links_of(
        "",
        &["catalogNumber", "locality"],
        b"0,W,a\n1,X,\"abc\n2,Y,d\n3,Z,\"e\"\n",
        &LinkOptions::new(),
    );
    assert!(
        links
            .unwrap_err()
            .to_string()
            .starts_with("./o.txt, line 2: a stray quote")
    );
}

#[test]
fn options_name_the_term_and_qualify_codes() {
    let options = LinkOptions::new().term_as_relation(true).qualify_codes(true);
    let links = links_of(
        "",
        &["institutionCode", "collectionCode", "catalogNumber"],
        b"1,MCZ,Herps,7\n2,,,7",
        &options,
    );
    assert_eq!(
        links.unwrap(),
        [
            "1 collectionCode MCZ:Herps",
            "1 catalogNumber MCZ:Herps:7",
            "2 catalogNumber 7"
        ]
    );
    assert_eq!(
        links_of(
            "",
            &["genus", "catalogNumber"],
            b"1,Bufo,7",
            &LinkOptions::new().terms(["dwc:GENUS"])
        )
        .unwrap(),
        ["1 refers Bufo"]
    );
}

#[test]
fn every_packing_reads_alike() {
    let meta = br#"<archive><extension><files><location>e.txt</location></files><coreid index="1"/>
          <field index="0" term="http://rs.tdwg.org/dwc/terms/relatedResourceID"/></extension>
        <core><files><location>a.txt</location><location>b.txt</location></files><id index="0"/>
          <field term="http://rs.tdwg.org/dwc/terms/collectionCode" default="Birds"/></core></archive>"#;
    let files: [(&str, &[u8]); 4] = [
        ("e.txt", b"r,2\nlost,"),
        ("a.txt", b"1"),
        ("b.txt", b"2"),
        ("meta.xml", meta),
    ];
    let unpacked = folder(&files);
    let packed = folder(&[]);
    let create = |name| std::fs::File::create(packed.path().join(name)).unwrap();
    let mut zip = zip::ZipWriter::new(create("a.zip"));
    for (name, content) in files {
        zip.start_file(format!("inner/{name}"), zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap();
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
        create("a.tgz"),
        flate2::Compression::fast(),
    ));
    tar.append_dir_all("./inner", unpacked.path()).unwrap();
    tar.into_inner().unwrap().finish().unwrap();

    for path in [
        unpacked.path().to_owned(),
        unpacked.path().join("meta.xml"),
        packed.path().join("a.zip"),
        packed.path().join("a.tgz"),
    ] {
        assert_eq!(
            links_at(&path, &LinkOptions::new()).unwrap(),
            ["1 refers Birds", "2 refers Birds", "2 refers r"],
            "{path:?}"
        );
    }
    for path in ["a.zip", "a.tgz"].map(|name| packed.path().join(name)) {
        let whole = std::fs::read(&path).unwrap();
        std::fs::write(&path, &whole[..whole.len() - 9]).unwrap();
        assert!(Archive::open(&path).unwrap_err().to_string().contains("truncated"));
    }
}

#[test]
fn with_no_descriptor_the_header_names_the_terms() {
    for data in [
        &b"OCCURRENCEID\tdwc:catalognumber\no1\t\"7\n"[..],
        b"Specimens, 2026\r\nOccurrence ID;\"a;b\";catalog_number\r\no1;;\"\"\"7\"\r\n",
    ] {
        let archive = folder(&[("eml.xml", b""), ("data.csv", data)]);
        assert_eq!(
            links_at(archive.path(), &LinkOptions::new()).unwrap(),
            ["o1 refers \"7"]
        );
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let cases: &[(&str, &[u8], &str)] = &[
        (
            r#"ignoreHeaderLines="1""#,
            b"id\n1,a\n\n2",
            "./o.txt, line 4: the file stops after 1 of the row's 2 fields: it is truncated",
        ),
        (
            "",
            b"1,a\n2,\"b\n3,c\n",
            "./o.txt, line 2: a quote opens here and never closes",
        ),
        ("", b"1,\xe9", "./o.txt, line 1: the text is not UTF-8"),
        (
            r#"encoding="morse""#,
            b"",
            "meta.xml, line 1: the encoding \"morse\" is unknown",
        ),
    ];
    for &(attributes, data, message) in cases {
        let error = links_of(attributes, &["catalogNumber"], data, &LinkOptions::new())
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_program_can_match_on_the_place_and_the_cause() {
    let error = links_of("", &["catalogNumber"], b"1,a\n2", &LinkOptions::new()).unwrap_err();
    let Error::Malformed { place, cause } = error else {
        panic!("{error}");
    };
    assert_eq!((place.file.as_deref(), place.line), (Some("./o.txt"), Some(2)));
    assert!(matches!(cause, Cause::TruncatedRow { fields: 1, expected: 2 }));
}

#[test]
fn nothing_outside_the_archive_is_opened() {
    let outer = folder(&[("outside.txt", b"1,private")]);
    let inner = outer.path().join("archive");
    let outside = outer.path().join("outside.txt");
    std::fs::create_dir(&inner).unwrap();
    let mut locations = vec![
        "../outside.txt",
        "a/../../outside.txt",
        "..\\outside.txt",
        outside.to_str().unwrap(),
        "file:///outside.txt",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, inner.join("link.txt")).unwrap();
        locations.push("link.txt");
    }
    for location in locations {
        std::fs::write(inner.join("meta.xml"), meta("", location, &["catalogNumber"])).unwrap();
        assert!(
            links_at(&inner, &LinkOptions::new())
                .unwrap_err()
                .to_string()
                .contains("outside the archive"),
            "{location}"
        );
    }
}

fn read_part(archive: &Archive, part: Option<Part>, options: &LinkOptions) -> Result<(Vec<String>, Report), Error> {
    let mut links = Vec::new();
    let report = archive.links_of(part, options, &Progress::new(), |link| -> Result<(), Error> {
        links.push(format!("{} {}", link.start, link.end));
        Ok(())
    })?;
    Ok((links, report))
}

/// Tab-separated tables, the core first. Each has the record's id, then these terms, with GBIF's `delimitedBy`.
fn archive_of(tables: &[(&[&str], &str)]) -> (tempfile::TempDir, Archive) {
    let folder = tempfile::tempdir().unwrap();
    let mut meta = String::from("<archive>");
    for (number, (terms, rows)) in tables.iter().enumerate() {
        let (kind, key) = if number == 0 {
            ("core", "id")
        } else {
            ("extension", "coreid")
        };
        meta += &format!(r#"<{kind} fieldsTerminatedBy="\t" fieldsEnclosedBy=""><{key} index="0"/>"#);
        meta += &format!("<files><location>{number}.txt</location></files>");
        for (at, term) in terms.iter().enumerate() {
            let delimited_by = if *term == "associatedSequences" { ";" } else { "" };
            meta += &format!(
                r#"<field index="{}" term="{term}" delimitedBy="{delimited_by}"/>"#,
                at + 1
            );
        }
        meta += &format!("</{kind}>");
        std::fs::write(folder.path().join(format!("{number}.txt")), rows).unwrap();
    }
    std::fs::write(folder.path().join("meta.xml"), meta + "</archive>").unwrap();
    let archive = Archive::open(folder.path()).unwrap();
    (folder, archive)
}

#[test]
fn a_verbatim_copy_adds_only_what_the_core_lacks() {
    let (_folder, archive) = archive_of(&[
        (
            &["catalogNumber", "associatedSequences"],
            "1\tC1\ts1;s2\n2\t\t\n3\tC3\t\n",
        ),
        (
            &["catalogNumber", "associatedSequences", "associatedMedia"],
            "3\tC1\t\t\n2\tC2\t\t\n1\tC1\ts1 | s2\thttp://a.example/1.jpg\n",
        ),
    ]);
    let (links, report) = read_part(&archive, None, &LinkOptions::new()).unwrap();
    assert_eq!(
        links,
        [
            "1 C1",
            "1 s1",
            "1 s2",
            "3 C3",
            "3 C1",
            "2 C2",
            "1 http://a.example/1.jpg"
        ]
    );
    assert_eq!((report.records, report.links), (3, 7));
}

#[test]
fn only_the_first_table_to_give_a_link_counts() {
    let (_folder, archive) = archive_of(&[
        (&["associatedOccurrences"], "1\to2\n"),
        (&["relatedResourceID"], "1\to2\n1\to3\n1\to3\n"),
        (&["relatedResourceID"], "1\to3\n1\to4\n"),
    ]);
    let links = |options| read_part(&archive, None, &options).unwrap().0;
    assert_eq!(links(LinkOptions::new()), ["1 o2", "1 o3", "1 o3", "1 o4"]);
    assert_eq!(
        links(LinkOptions::new().term_as_relation(true)),
        ["1 o2", "1 o2", "1 o3", "1 o3", "1 o4"]
    );
    assert_eq!(links(LinkOptions::new().keep_repeats(true)).len(), 6);
}

#[test]
fn repeats_are_found_past_what_memory_holds_and_in_parts() {
    let padding = "x".repeat(200);
    let mut core = String::new();
    let mut copy = String::new();
    let mut expected = Vec::new();
    for record in 0..40_000 {
        core += &format!("{record}\t{padding}{record}\n");
        expected.push(format!("{record} {padding}{record}"));
    }
    for record in (0..40_000).rev() {
        let mark = if record % 7 == 0 { "b" } else { "" };
        copy += &format!("{record}\t{padding}{record}{mark}\n");
        if !mark.is_empty() {
            expected.push(format!("{record} {padding}{record}b"));
        }
    }
    let (_folder, archive) = archive_of(&[(&["catalogNumber"], &core), (&["catalogNumber"], &copy)]);
    assert!(read_part(&archive, None, &LinkOptions::new()).unwrap().0 == expected);

    let parts = archive.parts(5 << 20).unwrap().unwrap();
    assert_eq!(parts.len(), 4);
    let mut in_parts = Vec::new();
    for part in parts {
        in_parts.extend(read_part(&archive, Some(part), &LinkOptions::new()).unwrap().0);
    }
    assert!(in_parts == expected);
}

#[test]
fn a_bare_bar_splits_a_list_only_before_a_uri() {
    let cases: &[(&str, &[&str])] = &[
        (
            "http://a.fr/1|HTTPS://a.fr/2|ftp://a.fr/3",
            &["http://a.fr/1", "HTTPS://a.fr/2", "ftp://a.fr/3"],
        ),
        ("AB1|urn:lsid:x:1|doi:10.1/x", &["AB1", "urn:lsid:x:1", "doi:10.1/x"]),
        (
            "http://a.fr/1| http://a.fr/2 |http://a.fr/3",
            &["http://a.fr/1", "http://a.fr/2", "http://a.fr/3"],
        ),
        ("|http://a.fr/1||http://a.fr/2|", &["http://a.fr/1", "http://a.fr/2"]),
        ("gi|123|gb|AB1.1|", &["gi|123|gb|AB1.1|"]),
        ("gi|123|gb|AB1.1| Bufo bufo", &["gi|123|gb|AB1.1| Bufo bufo"]),
        ("gi|1|gb|A| | gi|2|gb|B|", &["gi|1|gb|A|", "gi|2|gb|B|"]),
        ("gi|123|http://a.fr/1", &["gi|123", "http://a.fr/1"]),
        ("http://a.fr/?ids=1|2|occ:3", &["http://a.fr/?ids=1|2|occ:3"]),
        ("| é | | b |", &["é", "b"]),
        ("|", &[]),
    ];
    for &(cell, values) in cases {
        let links = links_of(
            "",
            &["associatedMedia"],
            format!("1,{cell}").as_bytes(),
            &LinkOptions::new(),
        )
        .unwrap();
        let expected: Vec<_> = values.iter().map(|value| format!("1 refers {value}")).collect();
        assert_eq!(links, expected, "{cell}");
    }
    let no_list = links_of("", &["catalogNumber"], b"1,a|http://a.fr", &LinkOptions::new());
    assert_eq!(no_list.unwrap(), ["1 refers a|http://a.fr"]);
}

#[test]
fn rows_may_leave_out_their_last_fields() {
    let (_folder, archive) = archive_of(&[(&["catalogNumber", "collectionCode"], "1\tC1\tBirds\n2\tC2\r\n3\n")]);
    let (links, report) = read_part(&archive, None, &LinkOptions::new()).unwrap();
    assert_eq!(links, ["1 C1", "1 Birds", "2 C2"]);
    assert_eq!(report.short_rows, 2);
    assert_eq!(
        report.first_short_row.unwrap().to_string(),
        "0.txt, line 2, with 2 of 3 fields"
    );

    let headed = |rows: &str| {
        let data = format!("id,catalogNumber,locality\n{rows}");
        links_at(folder(&[("data.csv", data.as_bytes())]).path(), &LinkOptions::new())
    };
    assert_eq!(headed("1,C1\n").unwrap(), ["1 refers C1"]);
    assert!(headed("1,C1").unwrap_err().to_string().contains("truncated"));
}

#[test]
fn a_short_row_is_a_truncated_file_only_at_its_very_end() {
    let (_folder, archive) = archive_of(&[(&["catalogNumber", "locality"], "1\tC1\n2\tC2\n3\tC")]);
    let mut outcomes = Vec::new();
    for part in archive.parts(1).unwrap().unwrap() {
        outcomes.push(read_part(&archive, Some(part), &LinkOptions::new()).is_ok());
    }
    assert_eq!(outcomes, [true, true, false]);

    let terms = ["catalogNumber", "locality"];
    let in_utf16 = links_of(
        r#"encoding="UTF-16""#,
        &terms,
        b"\xff\xfe1\0,\0\xe9\0\n\0",
        &LinkOptions::new(),
    );
    assert_eq!(in_utf16.unwrap(), ["1 refers é"]);
    assert!(links_of("", &terms, b"\xef\xbb\xbf1,\"a\n\"", &LinkOptions::new()).is_err());
}

#[test]
fn a_qualified_code_is_not_the_records_own_id() {
    let options = LinkOptions::new().qualify_codes(true);
    let links = links_of("", &["institutionCode", "catalogNumber"], b"7,MCZ,7\n8,,8", &options);
    assert_eq!(links.unwrap(), ["7 refers MCZ:7"]);
}

#[test]
fn rows_that_cross_blocks_are_read_whole_and_keep_their_lines() {
    let mut data = String::new();
    let mut expected = Vec::new();
    for record in 1..=6000 {
        // Most line ends are inside a cell, and some cells are longer than several blocks.
        let note = "said \"\"so\"\",\n".repeat(if record % 2500 == 0 { 90_000 } else { record % 20 });
        let id = if record % 1000 == 0 {
            String::new()
        } else {
            record.to_string()
        };
        data += &format!("{id},\"{note}\",\"C\"\"{record}\",5\" nail\r\n");
        let name = if id.is_empty() { format!("A#row={record}") } else { id };
        expected.push(format!("{name} refers C\"{record}"));
    }
    let last_line = data.lines().count() + 1;
    for threads in [1, 3] {
        let terms = ["locality", "catalogNumber", "habitat"];
        let read = |data: &str| on_threads(threads, || links_of("", &terms, data.as_bytes(), &LinkOptions::new()));
        assert!(read(&data).unwrap() == expected);
        let error = read(&format!("{data}x,\"{}", "a\n".repeat(400_000)))
            .unwrap_err()
            .to_string();
        assert_eq!(
            error,
            format!("./o.txt, line {last_line}: a quote opens here and never closes")
        );
    }
}

#[test]
fn a_few_columns_are_found_among_hundreds() {
    let mut terms = vec!["locality"; 300];
    let places = [0, 62, 63, 64, 200, 299];
    let mut cells = vec![&b""[..]; 300];
    for (place, value) in places.into_iter().zip(["a", "b", "c", " é ", "e", "f"]) {
        terms[place] = "catalogNumber";
        cells[place] = value.as_bytes();
    }
    // A cell that is not read need not be UTF-8.
    cells[100] = b"\xff";
    let data = [b"1,", &cells.join(&b',')[..], b"\n\"\", ,\"\"\n"].concat();
    let expected = ["a", "b", "c", "é", "e", "f"].map(|value| format!("1 refers {value}"));
    assert_eq!(links_of("", &terms, &data, &LinkOptions::new()).unwrap(), expected);
}

#[test]
fn a_row_that_never_ends_is_stopped() {
    let data = [b"1,a\n2,", &vec![b'x'; 65 << 20][..]].concat();
    let error = links_of(r#"fieldsEnclosedBy="""#, &["catalogNumber"], &data, &LinkOptions::new()).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("./o.txt, line 2: the row is past the limit of 64 MiB"),
        "{error}"
    );
}

#[test]
fn a_long_default_cannot_fill_the_memory() {
    let field = format!(
        r#"<field term="catalogNumber" default="{}"/></core>"#,
        "x".repeat(1 << 20)
    );
    let meta = meta("", "o.txt", &[]).replace("</core>", &field);
    let folder = folder(&[
        ("meta.xml", meta.as_bytes()),
        ("o.txt", "1\n".repeat(100_000).as_bytes()),
    ]);
    let archive = Archive::open(folder.path()).unwrap();
    let error = archive
        .links(&LinkOptions::new(), &Progress::new(), |_| Ok::<_, Error>(()))
        .unwrap_err();
    assert!(error.to_string().contains("past the limit of 256 MiB"), "{error}");
}

#[test]
fn reads_what_gbifs_reader_lets_pass() {
    let cases: &[(&str, &[u8])] = &[
        (r#"linesTerminatedBy="\r""#, b"1,a\n2,b\n"),
        (r#"linesTerminatedBy="\n""#, b"1,a\r2,b\r"),
        (r#"linesTerminatedBy="\n\r" fieldsEnclosedBy=" ""#, b"1, a\r\n2, b\r\n"),
        (r#"ignoreHeaderLines="no" encoding="MacRoman""#, b"1,a\n2,b\n"),
        ("", b"1,a\n2,b\n3,NULL\n4, \\N\n5,\"null\"\n"),
    ];
    for &(attributes, data) in cases {
        let links = links_of(attributes, &["catalogNumber"], data, &LinkOptions::new()).unwrap();
        assert_eq!(links, ["1 refers a", "2 refers b"], "{attributes}");
    }
}

#[test]
fn the_line_end_is_the_one_that_gives_whole_rows() {
    let read = |attributes: &str, data: &[u8]| links_of(attributes, &["catalogNumber"], data, &LinkOptions::new());
    let cases: &[(&str, &[u8])] = &[
        (r#"ignoreHeaderLines="1""#, b"id,c\n1,a\r2,b\r3,c\n"),
        (r#"ignoreHeaderLines="1""#, b"id,c\r\n1,a\r2,b\r3,c"),
        ("", b"1,a\r2,b\r3,c\n"),
        (r#"linesTerminatedBy="\r""#, b"1,a,x\ry\n2,b,\n3,c,\n"),
        ("", b"1,a,x\r\r\r\ry\n2,b,x\r\r\ry\n3,c,\n"),
    ];
    for &(attributes, data) in cases {
        assert_eq!(
            read(attributes, data).unwrap(),
            ["1 refers a", "2 refers b", "3 refers c"],
            "{data:?}"
        );
    }
    let error = read("", b"1,a\n2,b\n3,c\n4,\"d\"x\r5,e\n").unwrap_err().to_string();
    assert!(
        error.contains("line 4") && error.contains("the line ends change"),
        "{error}"
    );
}

#[test]
fn one_data_file_may_be_gzipped() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(b"id,catalogNumber\n1,a\n").unwrap();
    let folder = folder(&[("o.csv.gz", &packed.finish().unwrap())]);
    assert_eq!(
        links_at(&folder.path().join("o.csv.gz"), &LinkOptions::new()).unwrap(),
        ["1 refers a"]
    );
}

#[test]
fn parts_that_cannot_be_read_are_skipped_and_named() {
    let extension = |file: &str, id: &str| {
        format!(
            r#"<extension><files><location>{file}</location></files>{id}<field index="1" term="catalogNumber"/></extension>"#
        )
    };
    let extensions = extension("o.txt", "<coreid/>") + &extension("gone.txt", r#"<coreid index="0"/>"#);
    let meta =
        meta("", "o.txt", &["catalogNumber"]).replace("</core>", &format!(r#"<field index="2"/></core>{extensions}"#));
    let folder = folder(&[("meta.xml", meta.as_bytes()), ("o.txt", b"1,a,x\n")]);
    assert_eq!(links_at(folder.path(), &LinkOptions::new()).unwrap(), ["1 refers a"]);
    let archive = Archive::open(folder.path()).unwrap();
    assert_eq!(
        archive.skipped().iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            r#"the field with the index "2", which has no term"#,
            r#"the extension "o.txt", which has no <coreid> index"#,
            r#"the extension's file "gone.txt", which is not in the archive"#,
        ]
    );
}

#[test]
fn one_data_file_is_an_archive_whatever_lies_beside_it() {
    let folder = folder(&[("o.csv", b"id,catalogNumber\n1,a,,\n2,x,y\n3,b\n"), ("logo.png", b"")]);
    for path in [folder.path().to_owned(), folder.path().join("o.csv")] {
        assert_eq!(
            links_at(&path, &LinkOptions::new()).unwrap(),
            ["1 refers a", "3 refers b"]
        );
        let report = Archive::open(&path)
            .unwrap()
            .links(&LinkOptions::new(), &Progress::new(), |_| Ok::<_, Error>(()));
        assert_eq!(
            report.unwrap().first_wide_row.unwrap().to_string(),
            "o.csv, line 3, with 3 of 2 fields"
        );
    }
}
