//! Darwin Core archives made on the spot. The Python tests compare real ones with python-dwca-reader.
#![cfg(feature = "dwca")]

use std::io::Write;
use std::path::Path;

use linkweave_linkgraph::dwca::{Archive, LinkOptions};
use linkweave_linkgraph::{Error, Progress};

fn links_at(path: &Path, options: &LinkOptions) -> Result<Vec<String>, Error> {
    let (mut archive, mut links) = (Archive::open(path)?, Vec::new());
    archive.rename("A");
    archive.links(options, &Progress::new(), |link| -> Result<(), Error> {
        links.push(format!("{} {} {}", link.start, link.relation, link.end));
        Ok(())
    })?;
    Ok(links)
}

fn folder(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, content)| std::fs::write(folder.path().join(name), content).unwrap());
    folder
}

/// A core whose column 0 is the id and whose next columns are these terms.
fn meta(attributes: &str, location: &str, terms: &[&str]) -> String {
    let field =
        |(index, term)| format!(r#"<field index="{}" term="http://rs.tdwg.org/dwc/terms/{term}"/>"#, index + 1usize);
    let fields: String = terms.iter().enumerate().map(field).collect();
    format!(
        r#"<archive><core {attributes}><files><location>{location}</location></files><id index="0"/>{fields}</core></archive>"#
    )
}

fn links_of(attributes: &str, terms: &[&str], data: &[u8], options: &LinkOptions) -> Result<Vec<String>, Error> {
    links_at(folder(&[("meta.xml", meta(attributes, "./o.txt", terms).as_bytes()), ("o.txt", data)]).path(), options)
}

#[test]
fn follows_the_text_guide() {
    let cases: &[(&str, &[u8], &[&str])] = &[
        ("", b"1,\"a,\"\"b\"\"\nc\"\r\n\n2, \n", &["1 refers a,\"b\"\nc"]),
        (r#"fieldsTerminatedBy="\t" fieldsEnclosedBy="""#, b"1\t\"a\n2\tb\"", &["1 refers \"a", "2 refers b\""]),
        ("fieldsTerminatedBy='\t' fieldsEnclosedBy=\"'\"", b"1\t'a\tb'", &["1 refers a\tb"]),
        (r#"ignoreHeaderLines="2" linesTerminatedBy="\r""#, b"\"title\rid,x\r1,a\r", &["1 refers a"]),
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
    let (terms, data) =
        (["occurrenceID", "associatedOccurrences"], b"1,1,o2 | elsewhere | 1 | \n,o2,1\n,,x\nurn:x:4,,x");
    let links = |options| links_of("", &terms, data, &options).unwrap();
    assert_eq!(
        links(LinkOptions::new()),
        ["1 refers o2", "1 refers elsewhere", "o2 refers 1", "A#row=3 refers x", "urn:x:4 refers x"]
    );
    assert_eq!(
        links(LinkOptions::new().qualify_ids(true)),
        ["A#1 refers A#o2", "A#1 refers elsewhere", "A#o2 refers A#1", "A#row=3 refers x", "urn:x:4 refers x"]
    );
}

#[test]
fn records_that_share_a_local_occurrence_id_stay_apart() {
    let links = links_of("", &["occurrenceID", "catalogNumber"], b",7,x\n,7,y", &LinkOptions::new());
    assert_eq!(links.unwrap(), ["7 refers x", "A#row=2 refers y"]);
    let links = links_of("", &["occurrenceID", "catalogNumber"], b",7,x\n7,,y", &LinkOptions::new());
    assert_eq!(links.unwrap(), ["A#row=1 refers x", "7 refers y"]);
}

#[test]
fn a_file_cannot_be_named_without_end() {
    let meta = meta("", &["./o.txt"; 21].join("</location><location>"), &["catalogNumber"]);
    let links = links_at(folder(&[("meta.xml", meta.as_bytes()), ("o.txt", b"1,a")]).path(), &LinkOptions::new());
    assert!(links.unwrap_err().to_string().contains("too many"));
}

#[test]
fn an_open_quote_is_placed_whatever_ends_the_lines() {
    let links = links_of(r#"linesTerminatedBy="\r""#, &["catalogNumber"], b"1,a\r2,\"b\n\n\n\nc", &LinkOptions::new());
    assert!(links.unwrap_err().to_string().contains("line 2"));
}

#[test]
fn a_stray_quote_swallows_no_record() {
    let links =
        links_of("", &["catalogNumber", "locality"], b"0,W,a\n1,X,\"abc\n2,Y,d\n3,Z,\"e\"\n", &LinkOptions::new());
    assert!(links.unwrap_err().to_string().starts_with("./o.txt, line 2: a stray quote"));
}

#[test]
fn options_name_the_term_and_qualify_codes() {
    let options = LinkOptions::new().term_as_relation(true).qualify_codes(true);
    let links =
        links_of("", &["institutionCode", "collectionCode", "catalogNumber"], b"1,MCZ,Herps,7\n2,,,7", &options);
    assert_eq!(links.unwrap(), ["1 collectionCode MCZ:Herps", "1 catalogNumber MCZ:Herps:7", "2 catalogNumber 7"]);
    assert_eq!(
        links_of("", &["genus", "catalogNumber"], b"1,Bufo,7", &LinkOptions::new().terms(["dwc:GENUS"])).unwrap(),
        ["1 refers Bufo"]
    );
}

#[test]
fn every_packing_reads_alike() {
    let meta = br#"<archive><extension><files><location>e.txt</location></files><coreid index="1"/>
          <field index="0" term="http://rs.tdwg.org/dwc/terms/relatedResourceID"/></extension>
        <core><files><location>a.txt</location><location>b.txt</location></files><id index="0"/>
          <field term="http://rs.tdwg.org/dwc/terms/collectionCode" default="Birds"/></core></archive>"#;
    let files: [(&str, &[u8]); 4] = [("e.txt", b"r,2\nlost,"), ("a.txt", b"1"), ("b.txt", b"2"), ("meta.xml", meta)];
    let (unpacked, packed) = (folder(&files), folder(&[]));
    let create = |name| std::fs::File::create(packed.path().join(name)).unwrap();
    let mut zip = zip::ZipWriter::new(create("a.zip"));
    for (name, content) in files {
        zip.start_file(format!("inner/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap();
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(create("a.tgz"), flate2::Compression::fast()));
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
        assert_eq!(links_at(archive.path(), &LinkOptions::new()).unwrap(), ["o1 refers \"7"]);
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_cause() {
    let cases: &[(&str, &[u8], &str)] = &[
        (
            r#"ignoreHeaderLines="1""#,
            b"id\n1,a\n\n2\n",
            "./o.txt, line 4: meta.xml describes a field at index 1, but the row has only 1",
        ),
        ("", b"1,a\n2,\"b\n3,c\n", "./o.txt, line 2: a quote opens here and never closes"),
        ("", b"1,\xe9", "./o.txt, line 1: the text is not UTF-8"),
        (r#"encoding="morse""#, b"", "meta.xml, line 1: the encoding \"morse\" is unknown"),
    ];
    for &(attributes, data, message) in cases {
        let error = links_of(attributes, &["catalogNumber"], data, &LinkOptions::new()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn nothing_outside_the_archive_is_opened() {
    let outer = folder(&[("outside.txt", b"1,private")]);
    let (inner, outside) = (outer.path().join("archive"), outer.path().join("outside.txt"));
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
            links_at(&inner, &LinkOptions::new()).unwrap_err().to_string().contains("outside the archive"),
            "{location}"
        );
    }
}
