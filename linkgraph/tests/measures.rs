//! Measures against closed forms and plain methods. The Python tests add networkx as an oracle.

mod common;

use common::on_threads;
use linkweave_linkgraph::{
    Betweenness, Error, ForceAtlas2, Graph, GraphBuilder, Leiden, Node, Progress, Projection, Side, Similarity,
    Weights, node_radii,
};

fn graph_of(nodes: u32, links: impl IntoIterator<Item = (u32, u32)>) -> Graph {
    let mut builder = GraphBuilder::new();
    for node in 0..nodes {
        builder.add_node(&node.to_string()).unwrap();
    }
    for (source, target) in links {
        builder.add_link(&source.to_string(), &target.to_string(), 1.0).unwrap();
    }
    builder.build()
}

/// Its first nodes are hubs.
fn random_graph(seed: u64, nodes: u32, links: usize) -> Graph {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut skewed = || (rng.f64().powi(3) * f64::from(nodes)) as u32;
    graph_of(nodes, (0..links).map(|_| (skewed(), skewed())))
}

fn line(nodes: u32) -> Graph {
    graph_of(nodes, (1..nodes).map(|node| (node - 1, node)))
        .to_undirected()
        .unwrap()
}

#[track_caller]
fn assert_close(found: &[f64], expected: impl Iterator<Item = f64>, tolerance: f64) {
    let expected: Vec<_> = expected.collect();
    assert_eq!(found.len(), expected.len());
    for (node, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * expected,
            "node {node}: {found} is not {expected}"
        );
    }
}

#[test]
fn a_line_has_its_closed_forms() {
    let nodes = 700;
    let line = line(nodes);
    let progress = Progress::new();
    let sides = |node: u32| [f64::from(node), f64::from(nodes - 1 - node)];
    let partial_sum = |count: f64| {
        (1..=count as u32)
            .map(|distance| 1.0 / f64::from(distance))
            .sum::<f64>()
    };
    for weighted in [false, true] {
        let betweenness = Betweenness::new()
            .normalized(false)
            .weighted(weighted)
            .run(&line, &progress)
            .unwrap();
        assert_close(
            &betweenness,
            line.nodes().map(|node| sides(node).iter().product()),
            1e-11,
        );
        let harmonic = line.harmonic(weighted.into(), &progress).unwrap();
        assert_close(
            &harmonic,
            line.nodes().map(|node| sides(node).map(partial_sum).iter().sum()),
            1e-11,
        );
    }
    assert_eq!(line.cores(&progress).unwrap(), vec![1; nodes as usize]);
    assert_eq!(
        line.shortest_path(5, 3, Weights::Ignored).unwrap(),
        [(5, 0.0), (4, 1.0), (3, 2.0)]
    );

    // Its two largest eigenvalues differ by a few parts in 100,000.
    let wave = |node: u32| (std::f64::consts::PI * f64::from(node + 1) / f64::from(nodes + 1)).sin();
    let total: f64 = line.nodes().map(wave).sum();
    assert_close(
        &line.hits(Weights::Ignored, &progress).unwrap().authorities,
        line.nodes().map(|node| wave(node) / total),
        1e-6,
    );
}

#[test]
fn equal_groups_share_the_authority_and_a_smaller_one_has_none() {
    let stars = graph_of(11, [(1, 0), (2, 0), (3, 0), (5, 4), (6, 4), (7, 4), (9, 8), (10, 8)]);
    let hits = stars.hits(Weights::Ignored, &Progress::new()).unwrap();
    assert_eq!([0, 4, 8, 1].map(|node| hits.authorities[node]), [0.5, 0.5, 0.0, 0.0]);
    assert_eq!(
        [1, 5, 9, 0].map(|node| hits.hubs[node]),
        [0.166666666667, 0.166666666667, 0.0, 0.0]
    );
}

#[test]
fn paths_past_counting_are_an_error_and_no_score() {
    let diamonds = (0..1100).flat_map(|at| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (3 * at + a, 3 * at + b)));
    let outcome = Betweenness::new()
        .samples(300)
        .run(&graph_of(3301, diamonds), &Progress::new());
    assert!(matches!(outcome, Err(Error::TooManyPaths)));
}

#[test]
fn a_projection_is_the_overlap_of_each_pair() {
    for seed in 0..12 {
        let graph = random_graph(seed, 150, 700);
        let side = if seed % 2 == 0 { Side::Target } else { Side::Source };
        let min_shared = [1, 2, 3][seed as usize % 3];
        let nodes = graph.nodes_on(side);
        let others = |node: Node| {
            if side == Side::Target {
                graph.sources(node)
            } else {
                graph.targets(node)
            }
        };
        let mut expected = Vec::new();
        for (one, &a) in (0..).zip(&nodes) {
            for (other, &b) in (0..).zip(&nodes).filter(|&(other, _)| other > one) {
                let shared = others(a).iter().filter(|node| others(b).contains(node)).count();
                if shared >= min_shared {
                    expected.push((
                        one,
                        other,
                        shared as f64 / (others(a).len() + others(b).len() - shared) as f64,
                    ));
                }
            }
        }
        let projection = Projection::onto(side)
            .similarity(Similarity::Jaccard)
            .min_shared(min_shared as u32);
        let found = projection
            .clone()
            .max_links(expected.len())
            .run(&graph, &Progress::new())
            .unwrap()
            .graph;
        assert!(
            found
                .links()
                .map(|link| (link.source, link.target, link.weight))
                .eq(expected.iter().copied())
        );
        assert!(
            found
                .links()
                .all(|link| found.weight(link.target, link.source) == Some(link.weight))
        );
        let refused = projection.max_links(expected.len() - 1).run(&graph, &Progress::new());
        assert!(matches!(refused, Err(Error::TooManyPairs { .. })));
    }
}

#[test]
fn an_undirected_link_counts_once() {
    let mut builder = GraphBuilder::new();
    for (one, other, weight) in [
        ("a", "b", 1.0),
        ("b", "a", 2.0),
        ("b", "b", 4.0),
        ("c", "b", 8.0),
        ("d", "a", 16.0),
    ] {
        builder.add_undirected_link(one, other, weight).unwrap();
    }
    let graph = builder.build();
    assert_eq!(
        (graph.is_directed(), graph.link_count(), graph.degrees()),
        (false, 4, vec![2, 4, 1, 1])
    );
    assert_eq!(
        (graph.to_directed().link_count(), graph.subgraph(&[1, 0]).link_count()),
        (7, 2)
    );

    let mut groups = GraphBuilder::new();
    groups.add_nodes(["ab", "c"]).unwrap();
    let grouped = graph.group_by(groups, &[Some(0), Some(0), Some(1), None]).unwrap();
    assert_eq!((grouped.internal, grouped.dropped), (vec![7.0, 0.0], 16.0));
    assert_eq!((grouped.graph.link_count(), grouped.graph.weight(1, 0)), (1, Some(8.0)));
}

#[test]
fn arranged_nodes_never_overlap() {
    let star = graph_of(300, (1..300).map(|leaf| (leaf, 0)));
    for (graph, scale) in [
        (random_graph(1, 400, 300), 1.0),
        (random_graph(2, 200, 3000), 6.0),
        (star, 2.0),
        (graph_of(50, []), 1.0),
    ] {
        let degrees: Vec<_> = graph.degrees().into_iter().map(f64::from).collect();
        let radii = node_radii(&degrees, scale);
        let positions = ForceAtlas2::new()
            .iterations(100)
            .arrange(&graph, &radii, &Progress::new())
            .unwrap();
        for (one, [x, y]) in positions.iter().enumerate() {
            assert!(x.hypot(*y) < 600.0 * scale);
            for (other, [other_x, other_y]) in positions[..one].iter().enumerate() {
                assert!((x - other_x).hypot(y - other_y) > radii[one] + radii[other]);
            }
        }
    }
}

#[test]
fn no_result_depends_on_the_threads() {
    let small = random_graph(3, 700, 4000);
    let large = random_graph(4, 20_000, 60_000);
    let results = |threads| {
        on_threads(threads, || {
            let progress = Progress::new();
            let consensus = Leiden::new().consensus(&small, 8, &progress).unwrap();
            let groups: Vec<_> = small.nodes().map(|node| node % 3).collect();
            (
                Betweenness::new().run(&small, &progress).unwrap(),
                Betweenness::new().samples(20).run(&large, &progress).unwrap(),
                small.harmonic(Weights::Ignored, &progress).unwrap(),
                large.hits(Weights::Used, &progress).unwrap(),
                small
                    .modularity_p_value(&groups, Weights::Ignored, 200, 1, &progress)
                    .unwrap(),
                Projection::onto(Side::Target)
                    .run(&small, &progress)
                    .unwrap()
                    .graph
                    .links()
                    .collect::<Vec<_>>(),
                consensus,
            )
        })
    };
    assert!(results(1) == results(5));
}

#[test]
fn every_long_call_can_be_cancelled() {
    let graph = line(10);
    let progress = Progress::new();
    progress.cancel();
    let errors = [
        Betweenness::new().run(&graph, &progress).err(),
        graph.harmonic(Weights::Ignored, &progress).err(),
        graph.hits(Weights::Ignored, &progress).err(),
        graph.cores(&progress).err(),
        Leiden::new().consensus(&graph, 3, &progress).err(),
        graph
            .modularity_p_value(&[0; 10], Weights::Ignored, 5, 0, &progress)
            .err(),
        Projection::onto(Side::Source).run(&graph, &progress).err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, Some(Error::Cancelled))));
}
