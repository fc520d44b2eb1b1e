//! Reading tables of links.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use arrow_cast::cast;
use arrow_schema::DataType;
use linkweave::network::{LinkOptions, NetworkBuilder, link_batches};
use linkweave::table::{Input, Table};
use linkweave::{Job, Result};

fn input(text: &str) -> Input {
    Input::reader("links", std::io::Cursor::new(text.to_owned()))
}

fn read(table: &str, options: &LinkOptions, job: &Job) -> Result<Vec<String>> {
    let mut builder = NetworkBuilder::new();
    builder.add_links(input(table), options, job)?;
    let network = builder.build(job)?;
    let ids = network.graph().ids();
    let mut links = Vec::new();
    for link in network.graph().links() {
        links.push(format!(
            "{} {} {}",
            ids.get(link.source),
            ids.get(link.target),
            link.weight
        ));
    }
    links.sort();
    Ok(links)
}

/// The job's warnings since the last call, with a line for each.
fn warnings(job: &Job) -> String {
    let lines: Vec<_> = job.take_warnings().iter().map(ToString::to_string).collect();
    lines.join("\n")
}

fn links(table: &str) -> Vec<String> {
    read(table, &LinkOptions::new(), &Job::new()).unwrap()
}

#[test]
fn an_undirected_row_is_a_link_each_way() {
    let table = "Source,Target,TYPE,Weight\na,b,Undirected,2\nb,c,Directed,3\nc,d, undirected ,4\nd,e,,5\n";
    assert_eq!(links(table), ["a b 2", "b a 2", "b c 3", "c d 4", "d c 4", "d e 5"]);
}

#[test]
fn an_undirected_loop_is_one_link() {
    assert_eq!(links("Source,Target,Type,Weight\na, a,Undirected,2\n"), ["a a 2"]);
}

#[test]
fn an_edge_listed_both_ways_adds_up_as_any_repeat_does() {
    let table = "Source,Target,Type,Weight\na,b,Undirected,1\nb,a,Undirected,2\na,b,Directed,4\n";
    assert_eq!(links(table), ["a b 7", "b a 3"]);
}

#[test]
fn the_first_undirected_row_may_come_late() {
    let table = format!("Source,Target,Type\n{}b,c,Undirected\n", "a,b,Directed\n".repeat(1000));
    assert_eq!(links(&table), ["a b 1000", "b c 1", "c b 1"]);
}

#[test]
fn a_type_that_means_something_else_changes_nothing() {
    assert_eq!(
        links("source,target,type,Type\na,b,retweet,1\nb,c,mutual,2\n"),
        ["a b 1", "b c 1"]
    );
    let to_types = LinkOptions::new().target("type");
    assert_eq!(
        read("source,type\na,undirected\n", &to_types, &Job::new()).unwrap(),
        ["a undirected 1"]
    );
}

#[test]
fn batches_have_the_way_back_too() {
    let mut rows = 0;
    let table = input("Source,Target,Type\na,b,Undirected\nb,c,Directed\n");
    link_batches(table, &LinkOptions::new(), &Job::new(), |batch| {
        rows += batch.num_rows();
        Ok(())
    })
    .unwrap();
    assert_eq!(rows, 3);
}

#[test]
fn a_sign_that_may_mark_thousands_is_never_guessed_in_silence() {
    let job = Job::new();
    let weigh = |first: &str, last: &str| {
        let table = format!(
            "source;target;weight\na;b;{first}\n{}c;d;{last}\n",
            "b;c;1\n".repeat(100)
        );
        read(&table, &LinkOptions::new(), &job)
    };
    assert_eq!(weigh("0,5", "1.234").unwrap(), ["a b 0.5", "b c 100", "c d 1234"]);
    assert_eq!(weigh("1.234", "0.5").unwrap(), ["a b 1.234", "b c 100", "c d 0.5"]);
    assert_eq!(weigh("1,234", "2").unwrap(), ["a b 1.234", "b c 100", "c d 2"]);
    assert!(job.take_warnings().is_empty());

    for (first, last) in [("1.234", "0,5"), ("1,234", "0.5")] {
        let error = weigh(first, last).unwrap_err().to_string();
        assert!(
            error.contains("line 2") && error.contains("decimals or thousands"),
            "{error}"
        );
    }
    assert_eq!(weigh("1.234", "2").unwrap()[0], "a b 1.234");
    assert!(warnings(&job).contains("was read as decimals"));
}

#[test]
fn lists_give_a_link_for_each_item_with_the_fields_of_its_own_record() {
    let edges = r#"{"e":[{"s":"a","t":["x","y"],"w":2},{"s":"b","t":["z"],"w":5},{"s":"c","t":[]}]}"#;
    let options = LinkOptions::new().source("e.s").target("e.t").weight("e.w");
    assert_eq!(read(edges, &options, &Job::new()).unwrap(), ["a x 2", "a y 2", "b z 5"]);
    assert_eq!(links(r#"{"source":"a","target":["x","y"]}"#), ["a x 1", "a y 1"]);
    let weights = read(
        r#"{"source":"a","target":["x","y"],"weight":[1,5]}"#,
        &LinkOptions::new(),
        &Job::new(),
    );
    assert!(weights.unwrap_err().to_string().contains("the weights are lists"));
}

#[test]
fn types_for_other_columns_leave_the_weights_as_they_are() {
    use linkweave::table::{ColumnType, TextOptions, Types};
    for typed in ["source", "weight"] {
        let column_type = if typed == "weight" {
            ColumnType::Float
        } else {
            ColumnType::Text
        };
        let options = TextOptions::new().types(Types::Given(vec![(typed.into(), column_type)]));
        let mut builder = NetworkBuilder::new();
        let table = input("source;target;weight\na;b;1.234\nb;c;2,125\n").with_options(options);
        builder.add_links(table, &LinkOptions::new(), &Job::new()).unwrap();
        let weights: Vec<_> = builder
            .build(&Job::new())
            .unwrap()
            .graph()
            .links()
            .map(|link| link.weight)
            .collect();
        assert_eq!(weights, [1234.0, 2.125]);
    }
}

/// The links and the warnings that these columns give.
fn read_columns(columns: Vec<ArrayRef>) -> Result<(RecordBatch, Vec<String>)> {
    let table = Table::from_columns(["source", "target", "weight"].into_iter().zip(columns))?;
    let job = Job::new();
    let mut builder = NetworkBuilder::new();
    builder.add_links(Input::table("links", table), &LinkOptions::new(), &job)?;
    Ok((
        builder.build(&job)?.links()?.to_batch()?,
        job.take_warnings().iter().map(ToString::to_string).collect(),
    ))
}

#[test]
fn typed_columns_give_the_same_links_and_keep_their_type() {
    use DataType::{Int8, Int64, LargeUtf8, UInt8, UInt64, Utf8, Utf8View};
    let column = |cells: &[Option<i64>], to: &DataType| cast(&Int64Array::from(cells.to_vec()), to).unwrap();
    for (source, target, common) in [
        (Int8, Int8, Int8),
        (Int8, UInt8, Int64),
        (UInt64, UInt8, UInt64),
        (UInt64, Int64, LargeUtf8),
        (Int64, Utf8, LargeUtf8),
        (Utf8View, Utf8, LargeUtf8),
    ] {
        let (links, warnings) = read_columns(vec![
            column(&[Some(10), None, Some(9), Some(10), Some(1)], &source),
            column(&[Some(9), Some(2), Some(10), Some(9), None], &target),
            column(&[1, 2, 4, 8, 16].map(Some), &DataType::Float32),
        ])
        .unwrap();
        let expected = [([10, 9], &common), ([9, 10], &common), ([9, 4], &Int64)];
        assert_eq!(
            links.columns(),
            expected.map(|(cells, data_type)| column(&cells.map(Some), data_type))
        );
        assert!(
            warnings.len() == 1 && warnings[0].contains("2 rows skipped"),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_bad_weight_in_a_typed_column_is_reported_with_its_row() {
    let ids: ArrayRef = Arc::new(Int64Array::from(vec![1, 2]));
    for weight in [None, Some(-1.0), Some(f64::NAN)] {
        let weights = Arc::new(Float64Array::from(vec![Some(1.0), weight]));
        let error = read_columns(vec![ids.clone(), ids.clone(), weights])
            .unwrap_err()
            .to_string();
        assert!(error.contains("row 1") && error.contains("weight"), "{error}");
    }
}

#[test]
fn edge_lists_need_no_header() {
    let snap = "# Directed graph (each unordered pair of nodes is saved once): x.txt \r\n# Nodes: 3, \"x\r\n# FromNodeId\tToNodeId\r\n";
    for table in [
        format!("{snap}0\t1\r\n0\t2\r\n"),
        format!("{snap}0 1\n# the rest\n\n  0   2 "),
        "0 1\n0 2\n".to_owned(),
        "0\t1\n0\t2\n".to_owned(),
        "% asym unweighted\n0,1\n0,2\n".to_owned(),
        "node_1,node_2\n0,1\n0,2\n".to_owned(),
    ] {
        assert_eq!(links(&table), ["0 1 1", "0 2 1"], "{table}");
    }
    assert_eq!(
        links("# Undirected graph: x\n# FromNodeId ToNodeId Weight\n1 2 3\n2 1 4\n"),
        ["1 2 7"]
    );
    assert_eq!(links("# FromNodeId\tToNodeId\nada\tbob\n"), ["ada bob 1"]);
    let named = LinkOptions::new().source("ToNodeId").target("FromNodeId");
    assert_eq!(read(&format!("{snap}0 1\n"), &named, &Job::new()).unwrap(), ["1 0 1"]);
}

#[test]
fn an_edge_list_keeps_its_cells_and_its_sides_apart() {
    for (table, expected) in [
        ("# From Hyphe\nsource,target,weight\na,b,5\n", &["a b 5"][..]),
        ("# source target\nsource,target,weight\na,b,5\n", &["a b 5"]),
        ("# source\ttarget\nNew York\tParis\n", &["New York Paris 1"]),
        (
            "# source,target,weight\n\"a,z\",b,2\n#metoo,b,3\n",
            &["#metoo b 3", "a,z b 2"],
        ),
        ("1\t2\t5\n3\t\t7\n\t4\t7\n", &["1 2 1"]),
        ("% asym\n1 2\t1\t99\n2 3\t1\t99\n", &["1 2 1", "2 3 1"]),
        (
            "# source\ttarget\tnote\tweight\nNew York\tParis\t\t3\n",
            &["New York Paris 3"],
        ),
        ("1\t2\tsome text\n\"3\"\t4\tmore text here\n", &["1 2 1", "3 4 1"]),
        ("1\t\t2\n", &["1 2 1"]),
        ("#,source,target\n1,10,20\n", &["10 20 1"]),
        ("# a\r1 2\r2 3\r", &["1 2 1", "2 3 1"]),
        (
            "% bip unweighted\n1 1\n1 2\n",
            &["1 (source) 1 (target) 1", "1 (source) 2 (target) 1"],
        ),
    ] {
        assert_eq!(links(table), expected, "{table}");
    }
    let named = LinkOptions::new().source("column_2").target("column_1");
    assert_eq!(read("1 2 5\n", &named, &Job::new()).unwrap(), ["2 1 1"]);
    let named = LinkOptions::new().source("citing").target("cited");
    assert_eq!(
        read("#id,citing,cited\n1,10,20\n", &named, &Job::new()).unwrap(),
        ["10 20 1"]
    );
    let matrix = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 1\n2 1\n";
    assert!(read(matrix, &LinkOptions::new(), &Job::new()).is_err());
}

#[test]
fn an_edge_list_is_never_misread_in_silence() {
    let job = Job::new();
    let error = |table| read(table, &LinkOptions::new(), &job).unwrap_err().to_string();
    assert!(
        error("0,1\n5,6\n").contains("no column seems to hold"),
        "this may be the header that pandas writes"
    );
    assert!(error("# a\n# b\n1 2\n1 2 3\n").starts_with("links, line 4: the row has 3 cells"));
    assert!(error("1 2\n3").contains("line 2: the file stops"));

    assert_eq!(read("7,8,5\n", &LinkOptions::new(), &job).unwrap(), ["7 8 1"]);
    assert!(
        job.take_warnings()[0]
            .to_string()
            .contains("the third column has no name")
    );
    let weighted = LinkOptions::new().weight("column_3");
    assert_eq!(read("7 8 5\n", &weighted, &job).unwrap(), ["7 8 5"]);
}
