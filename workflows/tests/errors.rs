//! The facts that a program can read from an error or a warning.

mod table_support;

use linkweave::join::{Entities, EntityOptions, Join, JoinOptions, OnConflict};
use linkweave::network::{LinkOptions, NetworkBuilder};
use linkweave::table::Output;
use linkweave::{Advice, ArgumentFault, Case, ColumnFault, ColumnRole, Error, InputFault, Job, Position, WarningKind};
use table_support::{csv_of, only_warning, text};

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
fn another_kind_of_file_is_refused_but_a_header_that_begins_alike_is_read() {
    for (content, kind) in [
        ("WARC/1.0\r\nWARC-Type: warcinfo\r\n", "a WARC file"),
        ("<!DOCTYPE HTML>\n<p>Sign in", "a web page"),
        ("\u{feff}\n<html lang=fr>", "a web page"),
    ] {
        let error = text(content).load(&Job::new()).unwrap_err();
        assert!(error.message().contains(kind), "{error}");
    }
    for table in ["<html_title>,n\na,1\n", "WARC file,n\na,1\n", "SQLite version,n\na,1\n"] {
        assert_eq!(csv_of(&text(table).load(&Job::new()).unwrap()), table);
    }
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
            ColumnFault::NoCandidate {
                role: ColumnRole::UrlsToJoin,
            },
            ["a", "b"],
        ),
        (
            JoinOptions::new(),
            "url,n,link\n1,2,3\n",
            ColumnFault::SeveralCandidates {
                role: ColumnRole::UrlsToJoin,
            },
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
    let warning = only_warning(&job);
    assert_eq!(warning.kind(), &WarningKind::Conflict);
    assert_eq!(warning.cases()[0].value(), Some("a.fr"));
}

#[test]
fn a_warning_displays_its_message_and_then_its_advice() {
    let warning = entities("prefix,name\na.fr,A\nb.fr,A\n").merged_rows_warning().unwrap();
    assert_eq!(warning.kind(), &WarningKind::UnclearEntities);
    assert_eq!(
        warning.message(),
        "t: 2 rows make 1 node, as some differ only in their prefix"
    );
    assert_eq!(
        warning.to_string(),
        format!("{}. {}", warning.message(), Advice::NameIdColumn)
    );
}

#[test]
fn a_bad_cell_is_named_by_its_row_and_its_column() {
    let links = text("source,target,Weight\na,b,1\nb,c,heavy\n");
    let error = NetworkBuilder::new()
        .add_links(links, &LinkOptions::new(), &Job::new())
        .unwrap_err();
    let Error::Input { position, column, .. } = error else {
        panic!("{error:?}");
    };
    assert_eq!((position, column.as_deref()), (Some(Position::Line(3)), Some("Weight")));
}

#[test]
fn a_bad_argument_has_its_kind_and_its_value() {
    let job = Job::new();
    let join = Join::new(entities("prefix\na.fr\n"), JoinOptions::new(), &job).unwrap();
    let error = join
        .count_by(text("url,date\na.fr,2024-03-31\n"), &["date:era"], &job)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "dates can be counted by :day, :month or :year, but not by :era"
    );
    assert!(matches!(error, Error::Argument(ArgumentFault::UnknownPeriod(word)) if word == "era"));
}

#[test]
fn an_error_does_not_repeat_its_cause_as_its_source() {
    let error = linkweave::table::Input::path("absent.csv")
        .load(&Job::new())
        .unwrap_err();
    assert!(std::error::Error::source(&error).is_none());
    assert!(matches!(error, Error::Io { source, .. } if source.kind() == std::io::ErrorKind::NotFound));
}

#[test]
fn an_error_about_a_node_has_the_nodes_that_may_be_meant() {
    let job = Job::new();
    let mut builder = NetworkBuilder::new();
    builder
        .add_links(text("source,target\na,b\nb,c\n"), &LinkOptions::new(), &job)
        .unwrap();
    let names = text("id,name\na,Le Monde\nb,Le Monde\nc,Le Figaro\n");
    let network = builder.build(&job).unwrap().with_nodes(names, None, &job).unwrap();

    let Err(Error::AmbiguousNode { nodes, .. }) = network.node("le monde") else {
        panic!("two nodes have that name");
    };
    assert_eq!(nodes.iter().map(|node| &*node.id).collect::<Vec<_>>(), ["a", "b"]);

    let error = network.node("Figaro").unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"the graph has no node "Figaro"; the nearest: "c" ("Le Figaro")"#
    );
    assert!(matches!(error, Error::UnknownNode { nearest, .. } if nearest[0].node == 2));
}

#[test]
fn spaces_around_a_value_do_not_split_its_count() {
    let job = Job::new();
    let join = Join::new(
        entities("prefix,side\na.fr,left\nb.fr,left \nc.fr,Left\n"),
        JoinOptions::new(),
        &job,
    )
    .unwrap();
    let (counts, _) = join.count_by(text("url\na.fr\nb.fr\nc.fr\n"), &["side"], &job).unwrap();
    assert_eq!(csv_of(&counts), "side,count\nleft,2\nLeft,1\n");
}

#[test]
fn a_warning_counts_all_its_cases_and_has_the_first_ten() {
    let job = Job::new();
    let links = format!("source,target\na,b\n{}", "c,\n".repeat(25));
    NetworkBuilder::new()
        .add_links(text(links), &LinkOptions::new(), &job)
        .unwrap();

    let warning = only_warning(&job);
    assert_eq!((warning.table(), warning.count()), (Some("t"), Some(25)));
    let lines: Vec<_> = warning.cases().iter().filter_map(Case::position).collect();
    assert_eq!(lines, (3..13).map(Position::Line).collect::<Vec<_>>());
    assert!(warning.message().ends_with("line 12; and 15 more"), "{warning}");
}

#[cfg(feature = "dwca")]
#[test]
fn looking_for_an_archive_leaves_earlier_warnings_as_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.csv");
    std::fs::write(&path, "source,target\na,b\n").unwrap();
    let job = Job::new();
    let join = Join::new(entities("prefix\na.fr\n"), JoinOptions::new(), &job).unwrap();
    join.table(text("url\nread this at https://a.fr/\n"), &job).unwrap();

    assert!(!linkweave::network::is_archive(&path, &LinkOptions::new(), &job));
    assert_eq!(only_warning(&job).advice(), Some(&Advice::FindUrlsInText));
}
