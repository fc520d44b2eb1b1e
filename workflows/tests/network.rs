//! Labels, warnings and single columns of networks.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, Float32Array, Float64Array, Int64Array, StringArray};
use linkweave::network::{LinkOptions, Network, NetworkBuilder, link_weights, parse_weight, undirected_rows};
use linkweave::table::{Input, Table};
use linkweave::{Job, Result, WarningKind};

fn input(text: &str) -> Input {
    Input::reader("table", std::io::Cursor::new(text.to_owned()))
}

fn network(links: Input) -> Result<Network> {
    let job = Job::new();
    let mut builder = NetworkBuilder::new();
    builder.add_links(links, &LinkOptions::new(), &job)?;
    builder.build(&job)
}

/// The network of one link, whose third column has this name and this one cell.
fn one_link(name: &str, cell: ArrayRef) -> Result<Network> {
    let id = |id: &str| Arc::new(StringArray::from(vec![id])) as ArrayRef;
    let table = Table::from_columns([("source", id("a")), ("target", id("b")), (name, cell)])?;
    network(Input::table("links", table))
}

#[test]
fn a_column_of_weights_is_read_as_a_builder_reads_it() {
    let texts = [
        "1,5", " 2 ", "1.234", "1 234,5", "1,234.5", "1,234", "0,125", "1e3", "-1", "1e101", "NaN", "many", "",
    ];
    let columns: [ArrayRef; 4] = [
        Arc::new(texts.into_iter().map(Some).chain([None]).collect::<StringArray>()),
        Arc::new(Int64Array::from(vec![Some(3), Some(-3), None])),
        Arc::new(Float32Array::from(vec![0.1, f32::NAN, f32::INFINITY])),
        Arc::new(BooleanArray::from(vec![true])),
    ];
    for column in columns {
        for (row, weight) in link_weights(&column).unwrap().iter().enumerate() {
            let cell = column.slice(row, 1);
            let built = one_link("weight", cell.clone()).ok();
            assert_eq!(
                weight,
                built.and_then(|network| network.graph().weight(0, 1)),
                "{cell:?}"
            );
        }
    }
}

#[test]
fn a_weight_does_not_depend_on_the_other_rows_of_its_arrow_table() {
    let weights: ArrayRef = Arc::new(StringArray::from(vec!["0,5", "1.234"]));
    assert_eq!(link_weights(&weights).unwrap(), Float64Array::from(vec![0.5, 1.234]));

    let ids: ArrayRef = Arc::new(Int64Array::from(vec![1, 2]));
    let table = Table::from_columns([("source", ids.clone()), ("target", ids), ("weight", weights)]).unwrap();
    let network = network(Input::table("links", table)).unwrap();
    let built: Vec<_> = network.graph().links().map(|link| link.weight).collect();
    assert_eq!(built, [0.5, 1.234]);
}

#[test]
fn a_bad_weight_gets_the_builders_error() {
    assert_eq!(parse_weight("1,5", "links").unwrap(), 1.5);
    for text in ["1,234", "-1", "many", ""] {
        let expected = one_link("weight", Arc::new(StringArray::from(vec![text]))).unwrap_err();
        let error = parse_weight(text, "links, row 0").unwrap_err();
        assert_eq!(error.to_string(), expected.to_string());
    }
}

#[test]
fn a_column_of_types_is_read_as_a_builder_reads_it() {
    let types = StringArray::from(vec![
        Some("Undirected"),
        Some(" UNDIRECTED\u{a0}"),
        Some("mutual"),
        None,
    ]);
    let undirected = undirected_rows(&types).unwrap();
    assert_eq!(undirected, BooleanArray::from(vec![true, true, false, false]));
    for row in 0..types.len() {
        let network = one_link("Type", Arc::new(types.slice(row, 1))).unwrap();
        assert_eq!(network.graph().is_directed(), !undirected.value(row));
    }
}

#[test]
fn nodes_are_known_by_a_name_a_label_or_a_title() {
    let job = Job::new();
    let bare = network(input("source,target\nhttps://www.a.example/,b\n")).unwrap();
    assert_eq!(bare.label_attribute(), None);

    let nodes = input("id,title,Label\nhttps://www.a.example/,A title,\nb,B title,B label\n");
    let named = bare.with_nodes(nodes, None, &job).unwrap();
    assert_eq!(named.label_attribute(), Some("Label"));
}

#[test]
fn an_empty_backbone_gives_one_warning() {
    for (last_weight, expected) in [(1, "all the links have the same weight"), (2, "no link stands out")] {
        let links = format!("source,target,weight\na,b,1\na,c,1\nb,c,1\nb,a,1\nc,a,1\nc,b,{last_weight}\n");
        let job = Job::new();
        let backbone = network(input(&links)).unwrap().backbone(0.05, &job).unwrap();
        assert_eq!(backbone.graph().link_count(), 0);

        let warnings = job.take_warnings();
        assert_eq!(warnings.len(), 1);
        assert_eq!(*warnings[0].kind(), WarningKind::Empty);
        assert!(warnings[0].to_string().contains(expected), "{warnings:?}");
    }
}

#[cfg(feature = "dwca")]
#[test]
fn asking_whether_a_file_is_an_archive_leaves_the_jobs_warnings_as_they_were() {
    let job = Job::new();
    let options = LinkOptions::new();
    NetworkBuilder::new()
        .add_links(input("source,target\na,b\nc,\n"), &options, &job)
        .unwrap();

    // Opening this table warns of its third column.
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.csv");
    std::fs::write(&path, "7,8,5\n").unwrap();
    assert!(!linkweave::network::is_archive(&path, &options, &job));

    let warnings = job.take_warnings();
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].to_string().contains("1 row skipped"));
}
