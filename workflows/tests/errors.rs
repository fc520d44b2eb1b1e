//! The facts that a program can read from an error or a warning.

mod table_support;

use linkweave::join::{Entities, EntityOptions, Join, JoinOptions, OnConflict};
use linkweave::table::Output;
use linkweave::{Advice, ColumnFault, Error, InputFault, Job, Position, WarningKind};
use table_support::{only_warning, text};

fn entities(table: &str) -> Entities {
    Entities::read(text(table), &EntityOptions::new(), &Job::new()).unwrap()
}

#[test]
fn an_input_error_has_its_file_its_position_and_its_kind() {
    let cases: [(&[u8], _, _); 9] = [
        (b"", None, InputFault::Empty),
        (b"a,b\n1,2\n1,2,3\n", Some(Position::Line(3)), InputFault::TooManyCells),
        (b"a,b\n1,2\n1,2\n1", Some(Position::Line(4)), InputFault::Damaged),
        (b"a,b\n1,\"2\n", Some(Position::Line(2)), InputFault::BadQuoting),
        (
            b"a,b\n\xc3\xa9,2\n\xff,3\n",
            Some(Position::Line(3)),
            InputFault::BadEncoding,
        ),
        (
            b"{\"a\": 1}\n{\"a\": x}\n",
            Some(Position::Line(2)),
            InputFault::BadJson,
        ),
        (
            b"[{\"a\": 1}, {\"a\" 2}]",
            Some(Position::Record(2)),
            InputFault::BadJson,
        ),
        (b"\x1f\x8b\x08\x00", None, InputFault::Damaged),
        (b"<?xml version='1.0'?>", None, InputFault::UnsupportedFormat),
    ];
    for (content, expected_position, expected_fault) in cases {
        let error = text(content).load(&Job::new()).unwrap_err();
        let Error::Input {
            name, position, fault, ..
        } = &error
        else {
            panic!("{error:?}");
        };
        assert_eq!(
            (&**name, *position, *fault),
            ("t", expected_position, expected_fault),
            "{error}"
        );
    }
}

#[test]
fn an_error_displays_its_message_and_then_its_advice() {
    let error = text("<?xml version='1.0'?>").load(&Job::new()).unwrap_err();
    assert_eq!(error.message(), "t: this is XML, not a table");
    assert_eq!(error.advice(), Some(&Advice::ReadAsNetwork));
    assert_eq!(
        error.to_string(),
        "t: this is XML, not a table. If it is GEXF or GraphML, read it as a network"
    );

    let error = Output::file("t.xlsx").unwrap_err();
    assert_eq!(error.message(), "t.xlsx: this format cannot be written");
    assert_eq!(error.advice(), Some(&Advice::ChooseOutputFormat));

    for name in ["t.dta", "t.SAV", "t.rds"] {
        assert!(matches!(Output::file(name), Err(Error::OutputFormat { .. })), "{name}");
    }
    let corpus = linkweave::table::Input::reader("t", &b"SQLite format 3\0\0\0"[..]);
    assert!(
        corpus
            .load(&Job::new())
            .unwrap_err()
            .message()
            .contains("this is a corpus")
    );

    assert_eq!(Error::Interrupted.message(), "interrupted");
    assert_eq!(Error::Interrupted.advice(), None);
}

#[test]
fn a_column_error_has_the_columns_to_choose_from() {
    let cases = [
        (
            JoinOptions::new().url_column("to"),
            "a,b\n1,2\n",
            ColumnFault::Missing { name: "to".into() },
            ["a", "b"],
        ),
        (
            JoinOptions::new().url_column("a"),
            "a,a\n1,2\n",
            ColumnFault::Repeated { name: "a".into() },
            ["a", "a"],
        ),
        (
            JoinOptions::new(),
            "a,b\n1,2\n",
            ColumnFault::NoCandidate { content: "the URLs" },
            ["a", "b"],
        ),
        (
            JoinOptions::new(),
            "url,n,link\n1,2,3\n",
            ColumnFault::SeveralCandidates { content: "the URLs" },
            ["url", "link"],
        ),
    ];
    for (options, urls, expected_fault, expected_columns) in cases {
        let job = Job::new();
        let join = Join::new(entities("prefix\na.fr\n"), options, &job).unwrap();
        let Err(Error::ColumnNotFound {
            table, fault, columns, ..
        }) = join.table(text(urls), &job)
        else {
            panic!("{urls}");
        };
        assert_eq!(table, "t");
        assert_eq!(fault, expected_fault);
        assert_eq!(columns, expected_columns);
    }
}

#[test]
fn a_conflict_has_its_prefixes_and_their_claimants() {
    let table = "prefix,name\na.fr,A\nb.fr,B\na.fr,C\n";
    let job = Job::new();
    let options = JoinOptions::new().on_conflict(OnConflict::Error);
    let Err(Error::Conflict(conflicts)) = Join::new(entities(table), options, &job) else {
        panic!("a.fr is claimed twice");
    };
    assert_eq!(conflicts.count, 1);
    let claimants = &conflicts.prefixes[0].claimants;
    let claimants: Vec<_> = claimants
        .iter()
        .map(|claimant| (claimant.row, &*claimant.label))
        .collect();
    assert_eq!(claimants, [(0, "A"), (2, "C")]);
    assert_eq!(
        conflicts.to_string(),
        r#"t: 1 prefix claimed by several entities: "a.fr" by "A" (line 2) and "C" (line 4)"#
    );

    Join::new(entities(table), JoinOptions::new(), &job).unwrap();
    assert_eq!(only_warning(&job).kind(), &WarningKind::Conflict);
}

#[test]
fn a_warning_displays_its_message_and_then_its_advice() {
    let warning = entities("prefix,name\na.fr,A\nb.fr,A\n").merged_rows_warning().unwrap();
    assert_eq!(warning.kind(), &WarningKind::Assumed);
    assert_eq!(
        warning.message(),
        "t: 2 rows make 1 node, as some differ only in their prefix"
    );
    assert_eq!(
        warning.to_string(),
        format!("{}. {}", warning.message(), Advice::NameIdColumn)
    );
}
