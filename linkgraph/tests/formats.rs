//! GEXF and GraphML.
#![cfg(feature = "formats")]

use linkweave_linkgraph::formats::{Attribute, Values, read, write_gexf, write_graphml};
use linkweave_linkgraph::{Graph, GraphBuilder};

fn links(graph: &Graph) -> Vec<(&str, &str, f64)> {
    graph.links().map(|link| (graph.ids().get(link.source), graph.ids().get(link.target), link.weight)).collect()
}

fn text(name: &str, values: [Option<&str>; 3]) -> Attribute {
    Attribute { name: name.into(), values: Values::Text(values.map(|value| value.map(String::from)).into()) }
}

#[test]
fn both_formats_round_trip() {
    let mut builder = GraphBuilder::new();
    builder.add_link("a&b", "<\"é\">", 2.5).unwrap();
    builder.add_node("alone").unwrap();
    let graph = builder.build();
    let attribute = |name: &str, values| Attribute { name: name.into(), values };
    let attributes = [
        text("name", [Some("two\r\nlines\t"), None, Some("]]>")]),
        attribute("big", Values::Integer(vec![Some(i64::MAX), None, Some(-1)])),
        attribute("flag", Values::Boolean(vec![Some(true), Some(false), None])),
        text("color", [Some("#0072b2"), None, Some("#ffffff")]),
        attribute("x", Values::Float(vec![Some(0.1), Some(1e-20), Some(3.0)])),
        attribute("y", Values::Float(vec![Some(0.0), Some(-2.0), Some(3.0)])),
    ];
    let (mut gexf, mut graphml) = (Vec::new(), Vec::new());
    write_gexf(&graph, &attributes, &mut gexf).unwrap();
    write_graphml(&graph, &attributes, &mut graphml).unwrap();
    for file in [gexf, graphml] {
        let (back, back_attributes) = read(&file[..]).unwrap();
        assert_eq!(links(&back), links(&graph));
        assert_eq!(back_attributes, attributes);
    }
}

#[test]
fn reads_hyphes_gexf() {
    let file = br#"<?xml version="1.0" encoding="UTF-8"?>
        <gexf xmlns:viz="http:///www.gexf.net/1.1draft/viz"><graph defaultedgetype="directed">
        <attributes class="node"><attribute id="year" title="year" type="integer"><default>2000</default></attribute></attributes>
        <attributes class="edge"><attribute id="count" title="count" type="integer"/></attributes>
        <nodes><node id="1" label="One"><attvalues><attvalue for="year" value="unknown"/></attvalues></node><node id="2"/></nodes>
        <edges><edge source="1" target="2"><attvalues><attvalue for="count" value="7"/></attvalues></edge>
        <edge source="2" target="3" type="undirected"/></edges></graph></gexf>"#;
    let (graph, attributes) = read(&file[..]).unwrap();
    assert_eq!(links(&graph), [("1", "2", 7.0), ("2", "3", 1.0), ("3", "2", 1.0)]);
    assert_eq!(
        attributes,
        [text("year", [Some("unknown"), Some("2000"), Some("2000")]), text("name", [Some("One"), None, None])]
    );
}

#[test]
fn an_edge_goes_both_ways_if_it_or_else_its_graph_says_so() {
    for (format, graph, edge, goes_back) in [
        ("gexf", "", "", true),
        ("gexf", "defaultedgetype='mutual'", "", true),
        ("gexf", "defaultedgetype='Directed'", "", false),
        ("gexf", "defaultedgetype='directed'", "type='mutual'", true),
        ("gexf", "defaultedgetype='directed'", "type='Undirected'", true),
        ("gexf", "defaultedgetype='undirected'", "type='DIRECTED'", false),
        ("gexf", "defaultedgetype='directed'", "type='retweet'", false),
        ("gexf", "defaultedgetype='directed'", "type=''", false),
        ("gexf", "defaultedgetype='undirected'", "type='friend'", true),
        ("graphml", "edgedefault='undirected'", "", true),
        ("graphml", "edgedefault='undirected'", "directed='true'", false),
        ("graphml", "edgedefault='undirected'", "directed='1'", false),
        ("graphml", "edgedefault='directed'", "directed='false'", true),
        ("graphml", "edgedefault='directed'", "directed='0'", true),
    ] {
        let edges = format!("<edge source='a' target='b' weight='2' {edge}/><edge source='b' target='b' {edge}/>");
        let file = format!("<{format}><graph {graph}>{edges}</graph></{format}>");
        let mut expected = vec![("a", "b", 2.0), ("b", "b", 1.0)];
        if goes_back {
            expected.insert(1, ("b", "a", 2.0));
        }
        assert_eq!(links(&read(file.as_bytes()).unwrap().0), expected, "{file}");
    }
}

#[test]
fn reads_the_declared_encoding() {
    let (graph, _) =
        read(&b"<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph><node id='\xe9'/></graph></graphml>"[..])
            .unwrap();
    assert_eq!(graph.ids().get(0), "é");
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (file, message) in [
        ("", "line 1: there is no XML element"),
        ("<html></html>", "neither GEXF nor GraphML"),
        ("<gexf>\n<graph>\n<edge source='a'/>", "line 3: <edge> has no `target`"),
        ("<gexf>\n<edge source='a' target='b' weight='many'/>", "line 2: the weight \"many\" is not a number"),
        ("<graphml>\n<graph>", "line 2: the file ends inside <graph>"),
        ("<!DOCTYPE gexf [<!ENTITY e SYSTEM 'other.txt'>]><gexf>&e;</gexf>", "entity"),
        (&"<gexf>".repeat(100_000), "past the limit of 256"),
    ] {
        let error = read(file.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_large_graph_round_trips_in_order_whatever_the_threads() {
    let mut rng = fastrand::Rng::with_seed(1);
    let id = |node: u32| if node.is_multiple_of(9) { format!("<{node}&\u{feff}>") } else { node.to_string() };
    let mut builder = GraphBuilder::new();
    for _ in 0..20_000 {
        builder.add_link(&id(rng.u32(..5000)), &id(rng.u32(..5000)), f64::from(rng.u8(..3)) / 4.0).unwrap();
    }
    let graph = builder.build();
    let write = |threads| {
        let mut files = [Vec::new(), Vec::new()];
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            write_gexf(&graph, &[], &mut files[0]).unwrap();
            write_graphml(&graph, &[], &mut files[1]).unwrap();
        });
        files
    };
    let files = write(1);
    assert!(files == write(3));
    for file in files {
        assert!(links(&read(&file[..]).unwrap().0) == links(&graph));
    }
}

#[test]
fn nodes_are_numbered_as_the_file_names_them() {
    let file = "<gexf><graph><edge source='c' target='a'/><node id='b'/><edge source='d' target='b'/></graph></gexf>";
    assert_eq!(read(file.as_bytes()).unwrap().0.ids().iter().collect::<Vec<_>>(), ["c", "a", "b", "d"]);
}
