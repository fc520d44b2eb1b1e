//! Tables as people have them: JSON, packed files, several files, odd quotes, and types.

mod table_support;

use std::fs;
use std::io::{Cursor, Write};

use linkweave::table::{ColumnType, Input, Output, Quoting, TextOptions, Types};
use linkweave::{Advice, Job};
use table_support::{csv_of, only_warning, text};

fn read(input: Input) -> String {
    csv_of(&input.load(&Job::new()).unwrap())
}

fn error(input: Input) -> String {
    input.load(&Job::new()).unwrap_err().to_string()
}

fn advice(input: Input) -> Option<Advice> {
    input.load(&Job::new()).unwrap_err().advice().cloned()
}

fn types_of(input: Input) -> Vec<String> {
    let table = input.load(&Job::new()).unwrap();
    table
        .schema
        .fields()
        .iter()
        .map(|field| field.data_type().to_string())
        .collect()
}

fn zip_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

#[test]
fn json_gives_the_same_table_however_it_is_laid_out() {
    let first = r#"{"id": 1700000000000000001, "user": {"name": "é"}, "urls": [{"to": "a"}, {"to": "b", "n": 2}]}"#;
    let second = r#"{"urls": [], "id": 2}"#;
    let layouts = [
        format!("{first}\n{second}\n"),
        format!("\u{feff}\r\n{first}\r\n\r\n{second}"),
        format!("{first}\r{second}\r"),
        format!("[{first},{second}]"),
        format!("[\n{first},\n{second}\n]\n"),
        format!("[{first}]\n[{second}]\n"),
        format!("{first}{second}"),
        format!("{first},\n{second},\n"),
        format!("{}\n{second}", first.replace(", ", ",\n  ")),
    ];
    for layout in layouts {
        let table = "id,user.name,urls[].to,urls[].n\n1700000000000000001,é,a|b,|2\n2,,,\n";
        assert_eq!(read(text(layout.clone())), table, "{layout}");
    }
    let utf16: Vec<_> = format!("\u{feff}{second}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(read(text(utf16)), "urls,id\n,2\n");
    assert_eq!(
        read(text("window.YTD.tweets.part0 = [\n  {\"tweet\": {\"id\": 1}}\n]")),
        "tweet.id\n1\n"
    );
    assert_eq!(read(text(r#"["a.fr", "b.fr"]"#)), "url\na.fr\nb.fr\n");
}

#[test]
fn a_field_gets_a_type_that_loses_none_of_its_values() {
    let cases = [
        ("1", "null", "Int64", "1\n\"\""),
        ("1", "2.5", "Float64", "1\n2.5"),
        ("1700000000000000001", "2.5", "LargeUtf8", "1700000000000000001\n2.5"),
        ("1700000000000000001", "\"x\"", "LargeUtf8", "1700000000000000001\nx"),
        ("9999999999999999999", "1", "UInt64", "9999999999999999999\n1"),
        ("9999999999999999999", "-1", "LargeUtf8", "9999999999999999999\n-1"),
        (
            "123456789012345678901234",
            "1",
            "LargeUtf8",
            "123456789012345678901234\n1",
        ),
        ("1700000000000000001.0", "2", "LargeUtf8", "1700000000000000001\n2"),
        ("true", "NaN", "Boolean", "true\n\"\""),
        ("true", "1", "LargeUtf8", "true\n1"),
        ("\"a\"", "[\"b\", \"c\"]", "LargeList(LargeUtf8)", "a\nb|c"),
        ("\"\\ud83d cut\"", "\"\\ud83d\\ude05\"", "LargeUtf8", "\u{fffd} cut\n😅"),
    ];
    for (first, second, data_type, cells) in cases {
        let records = format!("{{\"x\": {first}}}\n{{\"x\": {second}}}\n");
        assert_eq!(types_of(text(records.clone())), [data_type], "{records}");
        assert_eq!(read(text(records)), format!("x\n{cells}\n"));
    }
    assert_eq!(
        read(text("{\"x\": 1}\n{\"x\": {\"y\": 2}}\n{\"x\": [{\"y\": 3}]}")),
        "x,x[].y\n1,\n,2\n,3\n"
    );
}

#[test]
fn a_field_that_comes_late_is_a_column_in_a_file_and_in_a_stream() {
    let records = "{\"id\": 1}\n".repeat(200_000) + "{\"id\": \"x\", \"late\": {\"a\": true}}\n";
    let folder = folder_of(&[("t.jsonl", &records)]);
    for input in [text(records.clone()), Input::path(folder.path().join("t.jsonl"))] {
        assert_eq!(read(input), format!("id,late.a\n{}x,true\n", "1,\n".repeat(200_000)));
    }
}

#[test]
fn an_object_keyed_by_ids_stays_json() {
    let records: String = (0..300)
        .map(|id| format!("{{\"media\": {{\"m{id}\": {{\"w\": 1}}}}}}\n"))
        .collect();
    assert!(read(text(records)).starts_with("media\n\"{\"\"m0\"\": {\"\"w\"\": 1}}\"\n"));
}

#[test]
fn the_rows_can_be_a_list_inside_the_json() {
    let export = format!(
        r#"{{"name": "c", "messages": [{}]}}"#,
        vec![r#"{"id": 1}"#; 1001].join(",")
    );
    assert!(error(text(export.clone())).contains("\"messages\" has 1,001 items"));
    assert_eq!(advice(text(export.clone())), Some(Advice::NameRecords));
    let of = |path: &str| text(export.clone()).with_options(TextOptions::new().records(path));
    assert_eq!(read(of("messages")), format!("id\n{}", "1\n".repeat(1001)));
    assert!(error(of("posts")).contains("no list called \"posts\""));
}

#[test]
fn bad_json_is_refused_with_its_place() {
    let deep = format!("{{\"a\": {}{}}}\n", "[".repeat(5000), "]".repeat(5000));
    let wide = format!(
        "{{{}}}\n",
        (0..5001)
            .map(|key| format!("\"k{key}\": 1"))
            .collect::<Vec<_>>()
            .join(",")
    );
    let cases = [
        (
            "{\"a\": 1}\n\n{\"a\": x}\n",
            "t, line 3: cannot read the JSON: expected value, at byte 7",
        ),
        ("{\"a\": 1}\n{\"a\": \"b", "t, line 2: the record stops before its end"),
        (
            "{\"a\": 1}\n{\"a\": 1} x\n",
            "t, line 2: cannot read the JSON: trailing characters",
        ),
        ("[{\"a\": 1}, {\"a\" 2}]", "t, record 2: cannot read the JSON"),
        ("[{\"a\": 1}, {\"a\": 2}", "t: the file is truncated"),
        ("[]", "t: the file is empty"),
        (&deep, "t, record 1: the record is nested past the limit of 100 levels"),
        (&wide, "t: the records are past the limit of 5,000 different fields"),
    ];
    let cut = Input::reader("t.jsonl", &b"1}\n{\"a\": 1}\n"[..]);
    assert!(error(cut).starts_with("t.jsonl, line 1: cannot read the JSON"));
    assert!(error(text(format!("{{\"{}\": 1}}", "k".repeat(3000)))).ends_with("past the limit of 2048 bytes"));
    for (content, message) in cases {
        assert!(error(text(content)).starts_with(message), "{}", error(text(content)));
    }
}

#[test]
fn packed_files_are_read_and_damaged_ones_refused() {
    let table = format!(
        "url,n\n{}",
        (0..50_000)
            .map(|row| format!("https://a.fr/{row},{row}\n"))
            .collect::<String>()
    );
    let zstd = zstd::encode_all(table.as_bytes(), 1).unwrap();
    let zip = zip_of(&[
        ("README.md", b"x"),
        ("__MACOSX/._t.csv", b"x"),
        ("data/t.csv", table.as_bytes()),
    ]);
    for packed in [zstd.clone(), zip.clone(), zip_of(&[("t.csv.zst", &zstd)])] {
        assert_eq!(read(text(packed.clone())), table);
        assert!(error(text(&packed[..packed.len() - 30])).contains("truncated or damaged"));
    }
    let mut damaged = zip;
    damaged[20_000] ^= 1;
    assert!(error(text(damaged)).starts_with('t'));
    assert!(error(text(zip_of(&[("a.csv", b"x"), ("b.csv", b"x")]))).contains("several tables"));
}

#[test]
fn several_files_are_one_table_with_the_columns_of_all() {
    let folder = folder_of(&[
        ("1.csv", "url,n\nhttps://a.fr/,1\n"),
        ("2.tsv", "N\tURL\tmore\n2\thttps://b.fr/\tx\n"),
        ("3.csv", ""),
        ("sub/4.jsonl", "{\"url\": [\"c.fr\", \"d.fr\"], \"n\": 4}\n"),
        ("_SUCCESS", ""),
        (".1.csv.crc", "x"),
        ("notes.txt", "x"),
    ]);
    let job = Job::new();
    let table = Input::path(folder.path()).load(&job).unwrap();
    assert_eq!(
        csv_of(&table),
        "url,n,more\nhttps://a.fr/,1,\nhttps://b.fr/,2,x\n\"[\"\"c.fr\"\",\"\"d.fr\"\"]\",4,\n"
    );
    assert!(only_warning(&job).message().ends_with("not a table's: \"notes.txt\""));

    let at = |name: &str| folder.path().join(name);
    assert_eq!(
        read(Input::path(at("*.?sv"))),
        "url,n,more\nhttps://a.fr/,1,\nhttps://b.fr/,2,x\n"
    );
    assert_eq!(
        read(Input::paths([at("2.tsv"), at("1.csv"), at("2.tsv")])),
        "N,URL,more\n2,https://b.fr/,x\n1,https://a.fr/,\n"
    );
    assert!(error(Input::path(at("*.zst"))).ends_with("no file fits the pattern"));
}

#[test]
fn json_files_have_the_types_that_they_would_have_end_to_end() {
    let folder = folder_of(&[
        ("1.json", "[{\"n\": 1}]"),
        ("2.jsonl", "{\"n\": 0.5, \"b\": true}\n"),
        ("3.json", "[]"),
    ]);
    assert_eq!(types_of(Input::path(folder.path())), ["Float64", "Boolean"]);
    assert_eq!(read(Input::path(folder.path())), "n,b\n1,\n0.5,true\n");
}

fn with_quoting(quoting: Quoting, content: &str) -> Input {
    text(content).with_options(TextOptions::new().quoting(quoting))
}

#[test]
fn quotes_can_be_plain_text() {
    let plain = "text\tn\n\"Never\" he said\t1\n\"Who opened this\t2\nplain\t3\n";
    let read_plain = "text,n\n\"\"\"Never\"\" he said\",1\n\"\"\"Who opened this\",2\nplain,3\n";
    assert_eq!(read(text(plain)), read_plain);
    assert_eq!(read(with_quoting(Quoting::None, plain)), read_plain);
    let unclear = "text\tn\n\"Who\t1\na 5\"\t2\n";
    assert_eq!(advice(text(unclear)), Some(Advice::ChooseQuoting));
    assert_eq!(
        read(with_quoting(Quoting::None, unclear)),
        "text,n\n\"\"\"Who\",1\n\"a 5\"\"\",2\n"
    );
    for cut in ["n\ttext\n1\t\"a b", "n\ttext\n1\t\"a\nb\n"] {
        assert!(error(text(cut)).contains("line 2: a quote opens here"));
    }
    let long = format!(
        "text\tn\n{}",
        "\"Who opened this\t1\nhe said \"no\" twice\t2\nplain\t3\n".repeat(40_000)
    );
    assert_eq!(read(text(long.clone())), read(with_quoting(Quoting::None, &long)));
    assert!(error(text("n\ttext\tm\r1\t\"open\tx\r\r2\thi\"\ty\r")).contains("what seem to be rows"));
    assert_eq!(
        read(with_quoting(Quoting::Double, unclear)),
        "text,n\n\"Who\t1\na 5\",2\n"
    );
    assert_eq!(read(text("n\ttext\tm\n1\t\"a\nb\"\tx\n")), "n,text,m\n1,\"a\nb\",x\n");
    for rows in [
        "5\" x\t\"open\n".repeat(100_000),
        "1\t\"open\n".to_owned() + &"2\tplain\n".repeat(300_000),
    ] {
        assert_eq!(
            text(format!("n\ttext\n{rows}")).load(&Job::new()).unwrap().len(),
            rows.lines().count()
        );
    }
    // As pandas writes a TSV.
    assert_eq!(
        read(text("text\tn\n\"a \"\"b\"\"\"\t1\nc\t2\nd\t3\n")),
        "text,n\n\"a \"\"b\"\"\",1\nc,2\nd,3\n"
    );
}

#[test]
fn a_quote_can_follow_a_backslash() {
    for (cell, meant) in [(r#""a \"b\", c""#, r#""a ""b"", c""#), (r#""5\" \\""#, r#""5"" \""#)] {
        let spark = format!("text,n\n{cell},1\n");
        assert_eq!(
            read(with_quoting(Quoting::Backslash, &spark)),
            format!("text,n\n{meant},1\n")
        );
        assert!(error(text(spark)).starts_with("t, line 2: a quote inside a cell has a backslash before it"));
    }
    assert_eq!(read(text("path,n\n\"C:\\\",1\n")), "path,n\nC:\\,1\n");
}

#[test]
fn a_note_beside_a_saved_sheet_is_left_out_with_a_warning() {
    let content = format!(
        "url,n,,\n{}https://a.fr/,1,,check this\n,,,and this\n",
        "https://a.fr/,1,,\n".repeat(50)
    );
    let job = Job::new();
    assert_eq!(text(content).load(&job).unwrap().len(), 51);
    assert!(only_warning(&job).message().ends_with("left out: line 52; line 53"));
}

fn typed(types: Types, content: &str) -> Input {
    text(content).with_options(TextOptions::new().types(types))
}

#[test]
fn a_type_is_inferred_only_where_nothing_is_lost() {
    let cases = [
        ("1;-2;NA", "Int64"),
        ("1700000000000000001;2;", "Int64"),
        ("1;-0.5;1e-3", "Float64"),
        ("0,5;1 234,5;−2", "Float64"),
        ("TRUE;false;", "Boolean"),
        ("2024-03-31;;2024-04-01", "Date32"),
        ("31/03/2024;1/4/2024;", "Date32"),
        ("2024-03-31;2024-03-31T10:00:00Z;", "Timestamp(µs, \"UTC\")"),
        ("007;1;2", "LargeUtf8"),
        ("+33612345678;1;2", "LargeUtf8"),
        ("99999999999999999999;1;2", "LargeUtf8"),
        ("1700000000000000001;0.5;2", "LargeUtf8"),
        ("1700000000000000001.0;1.0;", "LargeUtf8"),
        ("1 700 000 000 000 000 001;1;", "LargeUtf8"),
        ("1,234,567;2;", "Float64"),
        ("12e345;1;2", "LargeUtf8"),
        ("1.2.3;1;2", "LargeUtf8"),
        ("1 2;1;2", "LargeUtf8"),
        ("3/4/2024;4/3/2024;", "LargeUtf8"),
        ("NA;;", "LargeUtf8"),
        ("inf;1;2", "LargeUtf8"),
    ];
    for (cells, data_type) in cases {
        let rows: String = cells.split(';').map(|cell| format!("a;{cell}\n")).collect();
        assert_eq!(
            types_of(typed(Types::Infer, &format!("k;x\n{rows}")))[1],
            data_type,
            "{cells}"
        );
    }
}

#[test]
fn a_given_type_converts_its_column_or_names_the_cell() {
    let given = |column_type, content| typed(Types::Given(vec![("X".into(), column_type)]), content);
    assert_eq!(
        read(given(ColumnType::Float, "k;x\n007;-0,25\nb;\n")),
        "k,x\n007,-0.25\nb,\n"
    );
    assert_eq!(
        read(given(ColumnType::Integer, "k,x\na,007\nb,3.0\n")),
        "k,x\na,7\nb,3\n"
    );
    assert_eq!(read(given(ColumnType::Integer, "k,x\na,\"1,628\"\n")), "k,x\na,1628\n");
    assert_eq!(
        read(given(ColumnType::Float, "k\tx\na\t88,125\nb\t82,5\n")),
        "k,x\na,88.125\nb,82.5\n"
    );
    assert_eq!(
        read(given(ColumnType::Date, "{\"x\": 1711927800}\n")),
        "x\n2024-03-31\n"
    );
    assert_eq!(
        error(given(ColumnType::Float, "k,x\na,1\n\nb,left\n")),
        "t, line 4: in the column \"x\", \"left\" is not a number"
    );
}

#[test]
fn a_file_is_written_in_the_format_of_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let records =
        "{\"id\":1700000000000000001,\"text\":\"=é\",\"urls\":[\"a|b\",\"c\"]}\n{\"id\":2,\"text\":null,\"urls\":[]}\n";
    let table = text(records).load(&Job::new()).unwrap();
    let write = |name: &str| {
        Output::file(folder.path().join(name))
            .unwrap()
            .write_table(&table)
            .unwrap();
        folder.path().join(name)
    };
    assert_eq!(fs::read_to_string(write("t.jsonl")).unwrap(), records);
    let mut names = vec!["t.json", "t.JSONL.zst", "t.ndjson.gz"];
    if cfg!(feature = "parquet") {
        names.push("t.parquet");
    }
    for name in names {
        assert_eq!(
            Input::path(write(name)).load(&Job::new()).unwrap().batches,
            table.batches,
            "{name}"
        );
    }
    let path = folder.path().join("t.csv");
    Output::file(&path)
        .unwrap()
        .for_excel()
        .unwrap()
        .write_table(&table)
        .unwrap();
    let expected = "\u{feff}id,text,urls\n1700000000000000001,'=é,\"[\"\"a|b\"\",\"\"c\"\"]\"\n2,,\n";
    assert_eq!(fs::read_to_string(path).unwrap(), expected);
    assert!(Output::file("t.xlsx").is_err());
}
