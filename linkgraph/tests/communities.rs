//! Leiden on a graph large enough to be fetched ahead and shared among threads.

mod common;

use common::on_threads;
use linkweave_linkgraph::{GraphBuilder, Leiden, Progress};

#[test]
fn planted_communities_are_found_whatever_the_threads() {
    const GROUP: u32 = 800;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut builder = GraphBuilder::new();
    for source in 0..50 * GROUP {
        for _ in 0..6 {
            let target = if rng.u8(..50) == 0 {
                rng.u32(..50 * GROUP)
            } else {
                source / GROUP * GROUP + rng.u32(..GROUP)
            };
            builder.add_link(&source.to_string(), &target.to_string(), 1.0).unwrap();
        }
    }
    let graph = builder.build();
    let run = |threads| on_threads(threads, || Leiden::new().run(&graph, &Progress::new()).unwrap());
    let communities = run(1);
    assert!(communities == run(3));

    let groups = graph.ids().iter().map(|id| id.parse::<u32>().unwrap() / GROUP);
    let pairs: std::collections::HashSet<_> = groups.zip(&communities).collect();
    assert_eq!((pairs.len(), communities.iter().max()), (50, Some(&49)));
}
