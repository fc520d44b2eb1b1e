//! A GEXF or GraphML file that reads is written as one that reads, with as many nodes and links.
#![no_main]

use linkweave_linkgraph::formats::{read, write_gexf};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok((graph, attributes)) = read(file) else { return };
    let mut written = Vec::new();
    if write_gexf(&graph, &attributes, &mut written).is_ok() {
        let (again, _) = read(&written[..]).unwrap();
        assert_eq!(
            (again.node_count(), again.link_count()),
            (graph.node_count(), graph.link_count())
        );
    }
});
