//! Networks: their cells, their grouping into entities, their colours, and their errors.

mod table_support;

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, Float32Array, Float64Array, Int64Array, StringArray};
use linkweave::join::{Entities, EntityOptions};
use linkweave::linkgraph::{PageRank, Side, Weights};
use linkweave::network::{
    LinkOptions, Look, Network, NetworkBuilder, Palette, link_weights, parse_weight, undirected_rows,
};
use linkweave::table::{Input, Table};
use linkweave::{ArgumentFault, Error, Job, Result, WarningKind};
use table_support::csv_of;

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

fn outlets() -> Entities {
    let table = input("prefix,name\na.example,A\nb.example,B\n");
    Entities::read(table, &EntityOptions::new().id_column("name"), &Job::new()).unwrap()
}

fn sorted_links(network: &Network) -> Vec<String> {
    let mut links: Vec<_> = csv_of(&network.links().unwrap())
        .lines()
        .skip(1)
        .map(String::from)
        .collect();
    links.sort();
    links
}

#[test]
fn a_link_to_several_urls_counts_for_the_entity_of_each() {
    let cells = [
        "https://a.example/1|https://b.example/1|https://a.example/2|https://c.example/",
        "https://a.example/1 https://b.example/1, https://a.example/2 https://c.example/",
        "['https://a.example/1', 'https://b.example/1', '', 'https://a.example/2', 'https://c.example/']",
    ];
    for cell in cells {
        let job = Job::new();
        let table =
            format!("source,target,weight,day\nada,\"{cell}\",2,Mon\nbo,https://b.example/1,1,Tue\nbo,[],1,Tue\n");
        let (shares, dropped) = network(input(&table))
            .unwrap()
            .group_side(&outlets(), Side::Target, &job)
            .unwrap();
        assert_eq!(sorted_links(&shares), ["ada,A,4", "ada,B,2", "bo,B,1"], "{cell}");
        assert_eq!((shares.graph().node_count(), dropped), (4, 3.0));

        let mut builder = NetworkBuilder::with_nodes(input("id,age\nada,36\n"), None, &job).unwrap();
        builder
            .add_links(input(&table), &LinkOptions::new().keep(["day"]), &job)
            .unwrap();
        let (shares, _) = builder
            .build(&job)
            .unwrap()
            .group_side(&outlets(), Side::Target, &job)
            .unwrap();
        assert_eq!(sorted_links(&shares), ["ada,A,4,Mon", "ada,B,2,Mon", "bo,B,1,Tue"]);
        assert!(
            csv_of(&shares.nodes().unwrap())
                .lines()
                .any(|row| row.starts_with("ada,") && row.contains("36"))
        );

        let pages = network(input(&format!("source,target\nhttps://b.example/,\"{cell}\"\n"))).unwrap();
        let (sites, dropped) = pages.group_by(&outlets(), &job).unwrap();
        assert_eq!((sorted_links(&sites), dropped), (vec!["B,A,2".to_owned()], 1.0));
    }
}

#[test]
fn the_end_that_is_not_grouped_is_not_split() {
    let posts = network(input(
        "source,target\nhttps://x.example/ https://y.example/,https://a.example/\n",
    ))
    .unwrap();
    let (shares, _) = posts.group_side(&outlets(), Side::Target, &Job::new()).unwrap();
    assert_eq!(sorted_links(&shares), ["https://x.example/ https://y.example/,A,1"]);
    assert_eq!(shares.graph().node_count(), 3);
}

#[test]
fn a_weighted_picture_is_coloured_by_the_weighted_communities() {
    // Every pair is linked, so only the weights tell the even nodes from the odd ones.
    let mut table = "source,target,weight\n".to_owned();
    for source in 0..8 {
        for target in 0..source {
            table += &format!(
                "n{source},n{target},{}\n",
                if (source + target) % 2 == 0 { 50 } else { 1 }
            );
        }
    }
    let network = network(input(&table)).unwrap();
    let colors = |look: Look| {
        let colors = network.picture(None, &look, &Job::new()).unwrap().coloring.colors;
        [0, 1, 2, 3].map(|number| colors[network.node(&format!("n{number}")).unwrap() as usize])
    };
    let [even, odd, next_even, next_odd] = colors(Look::new().weighted(true));
    assert_eq!((even, odd), (next_even, next_odd));
    assert_ne!(even, odd);
    assert_ne!(colors(Look::new()), [even, odd, even, odd]);
}

#[test]
fn a_palette_with_a_mistyped_value_gives_a_warning() {
    let job = Job::new();
    let nodes = input("id,side\na,left\nb,right\n");
    let network = network(input("source,target\na,b\n"))
        .unwrap()
        .with_nodes(nodes, None, &job)
        .unwrap();
    let warnings = |values: &[&str]| {
        let colors = values
            .iter()
            .map(|&value| (value.to_owned(), "#cc6677".parse().unwrap()));
        let look = Look::new().palette(Palette::ByValue(colors.collect()));
        network.coloring("side", None, &look, &job).unwrap();
        job.take_warnings().iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(
        warnings(&["Left", "right"]),
        [r#"the palette: 1 value that no node has in "side": "Left""#]
    );
    assert!(warnings(&["left"]).is_empty());
    assert!(warnings(&["left", "right", "centre"]).is_empty());
}

#[test]
fn a_number_that_is_no_node_is_an_error() {
    let job = Job::new();
    let network = network(input("source,target\na,b\n")).unwrap();
    let errors = [
        network.shortest_path(0, 2, Weights::Ignored).err(),
        network.explain(2, &PageRank::new(), None, &job).err(),
        network.attribute_table("degree", Some(&[2]), &job).err(),
        network.numeric_attribute_table("degree", Some(&[2]), &job).err(),
        network.subgraph(&[0, 2]).err(),
        network.picture(Some(&[2]), &Look::new(), &job).err(),
        network.coloring("degree", Some(&[2]), &Look::new(), &job).err(),
    ];
    for error in errors {
        assert!(
            matches!(error, Some(Error::Argument(ArgumentFault::NodeOutOfRange(2)))),
            "{error:?}"
        );
    }
}

#[test]
fn a_builder_that_may_hold_part_of_a_table_does_not_build() {
    let job = Job::new();
    let build_after = |bad: &str| {
        let mut builder = NetworkBuilder::new();
        builder.add_links(input(bad), &LinkOptions::new(), &job).unwrap_err();
        builder
            .add_links(input("source,target\nx,y\n"), &LinkOptions::new(), &job)
            .unwrap();
        builder.build(&job)
    };
    let error = build_after("source,target,weight\na,b,1\nb,c,heavy\n").unwrap_err();
    assert!(matches!(error, Error::Argument(ArgumentFault::IncompleteLinks)));
    assert_eq!(build_after("one,two,three\nu,v,w\n").unwrap().graph().link_count(), 1);
}
