//! GEXF and GraphML.
#![cfg(feature = "formats")]

mod common;

use common::on_threads;
use linkweave_linkgraph::formats::{Attribute, Document, Values, Writer, read, write_gexf, write_graphml};
use linkweave_linkgraph::{Graph, GraphBuilder};

fn links(graph: &Graph) -> Vec<(&str, &str, f64)> {
    graph
        .links()
        .map(|link| (graph.ids().get(link.source), graph.ids().get(link.target), link.weight))
        .collect()
}

fn text(name: &str, values: [Option<&str>; 3]) -> Attribute {
    Attribute {
        name: name.into(),
        values: Values::Text(values.map(|value| value.map(String::from)).into()),
    }
}

#[test]
fn both_formats_round_trip() {
    let mut builder = GraphBuilder::new();
    builder.add_link("a&b", "<\"é\">", 2.5).unwrap();
    builder.add_node("alone").unwrap();
    let graph = builder.build();
    let attribute = |name: &str, values| Attribute {
        name: name.into(),
        values,
    };
    let attributes = [
        text("name", [Some("two\r\nlines\t"), None, Some("]]>")]),
        attribute("big", Values::Integer(vec![Some(i64::MAX), None, Some(-1)])),
        attribute("flag", Values::Boolean(vec![Some(true), Some(false), None])),
        text("color", [Some("#0072b2"), None, Some("#ffffff")]),
        attribute("x", Values::Float(vec![Some(0.1), Some(1e-20), Some(3.0)])),
        attribute("y", Values::Float(vec![Some(0.0), Some(-2.0), Some(3.0)])),
    ];
    let mut gexf = Vec::new();
    let mut graphml = Vec::new();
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
        [
            text("year", [Some("unknown"), Some("2000"), Some("2000")]),
            text("name", [Some("One"), None, None])
        ]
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
        let (graph, _) = read(file.as_bytes()).unwrap();
        assert_eq!(links(&graph), [("a", "b", 2.0), ("b", "b", 1.0)], "{file}");
        assert_eq!(
            (graph.is_directed(), graph.weight(1, 0)),
            (!goes_back, goes_back.then_some(2.0)),
            "{file}"
        );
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
        (
            "<gexf>\n<edge source='a' target='b' weight='many'/>",
            "line 2: the weight \"many\" is not a number",
        ),
        ("<graphml>\n<graph>", "line 2: the file ends inside <graph>"),
        (
            "<!DOCTYPE gexf [<!ENTITY e SYSTEM 'other.txt'>]><gexf>&e;</gexf>",
            "entity",
        ),
        (&"<gexf>".repeat(100_000), "past the limit of 256"),
    ] {
        let error = read(file.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_large_graph_round_trips_in_order_whatever_the_threads() {
    let mut rng = fastrand::Rng::with_seed(1);
    let id = |node: u32| {
        if node.is_multiple_of(9) {
            format!("<{node}&\u{feff}>")
        } else {
            node.to_string()
        }
    };
    let mut builder = GraphBuilder::new();
    for _ in 0..20_000 {
        builder
            .add_link(&id(rng.u32(..5000)), &id(rng.u32(..5000)), f64::from(rng.u8(..3)) / 4.0)
            .unwrap();
    }
    let graph = builder.build();
    let write = |threads| {
        let mut files = [Vec::new(), Vec::new()];
        on_threads(threads, || {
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
    assert_eq!(
        read(file.as_bytes()).unwrap().0.ids().iter().collect::<Vec<_>>(),
        ["c", "a", "b", "d"]
    );
}

fn floats(name: &str, values: [Option<f64>; 3]) -> Attribute {
    Attribute {
        name: name.into(),
        values: Values::Float(values.into()),
    }
}

#[test]
fn reads_yeds_labels_positions_and_colours() {
    let file = br##"<graphml xmlns:y="http://www.yworks.com/xml/graphml">
        <key for="port" id="d1" yfiles.type="portgraphics"/><key for="node" id="d6" yfiles.type="nodegraphics"/>
        <key for="graphml" id="d7" yfiles.type="resources"/><key for="edge" id="d10" yfiles.type="edgegraphics"/>
        <key for="edge" id="d9" attr.name="description" attr.type="string"/>
        <graph edgedefault="directed">
        <node id="n0" yfiles.foldertype="group"><data key="d6"><y:ProxyAutoBoundsNode><y:Realizers>
          <y:GroupNode><y:NodeLabel>Lab</y:NodeLabel></y:GroupNode><y:GroupNode><y:NodeLabel>Folder 1</y:NodeLabel></y:GroupNode>
          </y:Realizers></y:ProxyAutoBoundsNode></data>
          <graph edgedefault="directed" id="n0:"><node id="n0::n0"><port name="p"><data key="d1"/></port><data key="d6"><y:ShapeNode>
            <y:Geometry height="30" width="40" x="100" y="5"/><y:Fill color="#FFCC00"/><y:NodeLabel hasText="false"/>
            <y:NodeLabel>Ada<y:LabelModel>
              </y:LabelModel>
            </y:NodeLabel></y:ShapeNode></data></node></graph></node>
        <node id="n1"><data key="d6"><y:Label><y:Label.Text><![CDATA[Bob]]></y:Label.Text></y:Label></data></node>
        <edge source="n0::n0" target="n1"><data key="d9"/><data key="d10"><y:PolyLineEdge><y:EdgeLabel>cites</y:EdgeLabel></y:PolyLineEdge></data></edge>
        </graph><data key="d7"><y:Resources/></data></graphml>"##;
    let document = Document::read(&file[..]).unwrap();
    assert_eq!(
        document.nodes,
        [
            text("name", [Some("Lab"), Some("Ada"), Some("Bob")]),
            floats("x", [None, Some(120.0), None]),
            floats("y", [None, Some(-20.0), None]),
            text("color", [None, Some("#ffcc00"), None]),
        ]
    );
    let label = Attribute {
        name: "label".into(),
        values: Values::Text(vec![Some("cites".into())]),
    };
    assert_eq!(document.links.unwrap().attributes, [label]);
}

#[test]
fn reads_the_keys_that_neo4j_does_not_declare() {
    let file = br#"<graphml><key id="name" for="node" attr.name="name"/><key id="count" for="edge" attr.name="count"/>
        <graph edgedefault="directed">
        <node id="n0" labels=":Person"><data key="labels">:Person</data><data key="name">Ada</data></node>
        <node id="n1" labels=":Site"/><node id="n2"/>
        <edge source="n0" target="n1" label="READS"><data key="label">READS</data><data key="weight">3</data></edge>
        <edge source="n0" target="n1" label="OWNS"><data key="label">OWNS</data><data key="count">many</data></edge>
        <edge source="n2" target="n1"/></graph></graphml>"#;
    let document = Document::read(&file[..]).unwrap();
    assert_eq!(links(&document.graph), [("n0", "n1", 4.0), ("n2", "n1", 1.0)]);
    assert_eq!(
        document.nodes,
        [
            text("name", [Some("Ada"), None, None]),
            text("labels", [Some(":Person"), Some(":Site"), None])
        ]
    );
    let expected = [
        text("count", [None, Some("many"), None]),
        text("label", [Some("READS"), Some("OWNS"), None]),
    ];
    assert_eq!(document.links.unwrap().attributes, expected);
}

#[test]
fn nothing_that_a_file_says_of_a_node_or_an_edge_is_lost() {
    let file =
        br#"<graphml><key id="name" for="node" attr.name="name"/><key id="g" for="node" yfiles.type="nodegraphics"/>
        <key id="w" for="edge" attr.name="weight"><default>2</default></key>
        <key id="c" for="edge" attr.name="count"><default>0</default></key><key id="id" for="edge" attr.name="id"/>
        <graph edgedefault="directed"><node id="a"><data key="g"><NodeLabel>Ada</NodeLabel></data></node>
        <node id="b"><data key="name">Bob</data><data key="g"><NodeLabel>B.</NodeLabel></data></node><node id="c"/>
        <edge source="a" target="b"><data key="id">post 7</data></edge><edge source="a" target="b" kind="quotes"/>
        <edge source="b" target="c"/></graph></graphml>"#;
    let document = Document::read(&file[..]).unwrap();
    assert_eq!(document.nodes, [text("name", [Some("Ada"), Some("Bob"), None])]);
    assert_eq!(links(&document.graph), [("a", "b", 4.0), ("b", "c", 2.0)]);
    let expected = [
        text("id", [Some("post 7"), None, None]),
        text("kind", [None, Some("quotes"), None]),
    ];
    assert_eq!(document.links.unwrap().attributes, expected);
}

#[test]
fn links_round_trip_with_their_attributes_and_signs() {
    let file = "<gexf><graph><edge source='a' target='b' weight='-2' label='x'/><edge source='b' target='a'/>\
                <edge source='b' target='b' label='y'/></graph></gexf>";
    let document = Document::read(file.as_bytes()).unwrap();
    let table = document.links.unwrap();
    assert_eq!(
        table.links.iter().map(|link| link.weight).collect::<Vec<_>>(),
        [-2.0, 1.0, 1.0]
    );
    let writer = Writer::new(&document.graph, &[]).links(&table);
    let mut files = [Vec::new(), Vec::new()];
    writer.gexf(&mut files[0]).unwrap();
    writer.graphml(&mut files[1]).unwrap();
    for file in files {
        let back = Document::read(&file[..]).unwrap();
        assert_eq!(
            (back.graph.is_directed(), back.nodes, back.links),
            (false, Vec::new(), Some(table.clone()))
        );
    }
}

#[test]
fn gephi_finds_labels_and_takes_nothing_else_for_them() {
    let mut builder = GraphBuilder::new();
    builder.add_nodes(["a", "b", "c"]).unwrap();
    let attributes = ["name", "one", "two", "three"].map(|name| text(name, [Some(name), None, None]));
    let mut file = Vec::new();
    write_graphml(&builder.build(), &attributes, &mut file).unwrap();
    let file = String::from_utf8(file).unwrap();
    assert!(file.contains(r#"<data key="label">name</data>"#) && file.contains(r#"<data key="label">b</data>"#));
    assert!(!file.contains(r#""d3""#));
}
