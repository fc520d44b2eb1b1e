//! The algorithms against closed forms and plain methods. The Python tests add networkx as an oracle.

mod common;

use common::on_threads;
use linkweave_linkgraph::{
    BadOption, Direction, Error, ForceAtlas2, Graph, GraphBuilder, Leiden, Link, LinkBatch, Node, PageRank, Progress,
    Weights,
};

/// A graph from words such as `a>b`, which is a link, and `a`, which is a node.
fn graph(links: &str) -> Graph {
    let mut builder = GraphBuilder::new();
    for link in links.split_whitespace() {
        match link.split_once('>') {
            Some((source, target)) => builder.add_link(source, target, 1.0).unwrap(),
            None => {
                builder.add_node(link).unwrap();
            }
        }
    }
    builder.build()
}

fn random_graph(rng: &mut fastrand::Rng, nodes: usize, links: usize) -> Graph {
    let mut builder = GraphBuilder::new();
    for _ in 0..links {
        let [source, target] = [0; 2].map(|_| rng.usize(..nodes).to_string());
        builder.add_link(&source, &target, f64::from(rng.u8(..4))).unwrap();
    }
    builder.build()
}

/// Cliques of six, each joined to the next by one link.
fn ring_of_cliques(cliques: usize) -> Graph {
    let mut links = String::new();
    for node in 0..cliques * 6 {
        let next_clique = (node / 6 + 1) * 6;
        for other in node + 1..next_clique {
            links += &format!("{node}>{other} ");
        }
    }
    for clique in 0..cliques {
        links += &format!("{}>{} ", clique * 6, (clique + 1) % cliques * 6 + 1);
    }
    graph(&links)
}

fn names(graph: &Graph, nodes: &[Node]) -> String {
    nodes
        .iter()
        .map(|&node| graph.ids().get(node))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn batches_and_single_links_build_the_same_graph() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut single = GraphBuilder::new();
    let mut batched = GraphBuilder::new();
    let mut batch = LinkBatch::new();
    let mut expected = std::collections::BTreeMap::new();
    for index in 0..300_000 {
        // Enough identifiers for some to share their 32-bit hash.
        let source = format!("s{}", index / 3);
        let target = format!("t{}", rng.u32(..1 << (index % 20)));
        let weight = if index > 1000 && rng.bool() { 2.0 } else { 1.0 };
        single.add_link(&source, &format!(" {target}\t"), weight).unwrap();
        batch.push(&format!("{source} "), &target, weight).unwrap();
        *expected.entry((source, target)).or_insert(0.0) += weight;
        if rng.u16(..500) == 0 {
            batched.append(&mut batch).unwrap();
        }
    }
    batched.append(&mut batch).unwrap();
    let single = single.build();
    let batched = batched.build();
    assert!(single.ids().iter().eq(batched.ids().iter()) && single.links().eq(batched.links()));
    let id = |node| single.ids().get(node).to_owned();
    let found = single
        .links()
        .map(|link| ((id(link.source), id(link.target)), link.weight));
    assert!(expected == found.collect());
    for node in single.nodes() {
        assert_eq!(single.ids().find(single.ids().get(node)), Some(node));
    }
}

#[test]
fn repeated_links_add_up_and_bad_weights_are_refused() {
    let weights: Vec<_> = graph("a>b a>c a>b b>b a>b b>c")
        .links()
        .map(|link| link.weight)
        .collect();
    assert_eq!(weights, [3.0, 1.0, 1.0, 1.0]);
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(
            GraphBuilder::new().add_link("a", "b", weight),
            Err(Error::BadWeight(_))
        ));
    }
}

#[test]
fn pagerank_has_its_closed_forms() {
    let ranks = |links| {
        PageRank::new()
            .normalized(false)
            .run(&graph(links), &Progress::new())
            .unwrap()
    };
    assert_eq!(ranks("a>hub b>hub c>hub"), [0.15, 0.5325, 0.15, 0.15]);
    assert!(ranks("a>b b>c c>a").iter().all(|rank| (rank - 1.0).abs() < 1e-9));
    assert!(ranks("").is_empty());
}

#[test]
fn pagerank_equals_a_plain_power_method() {
    let mut rng = fastrand::Rng::with_seed(2);
    for round in 0..60 {
        let nodes = rng.usize(1..300);
        let graph = random_graph(&mut rng, nodes, nodes * (1 + round % 4));
        let damping = [0.0, 0.5, 0.85, 0.99][round / 4 % 4];
        let weighted = round % 3 == 0;
        let personal = round % 5 == 0;
        let weight = |link: &Link| if weighted { link.weight } else { 1.0 };
        let mut outflows = vec![0.0; graph.node_count()];
        for link in graph.links() {
            outflows[link.source as usize] += weight(&link);
        }
        let base: Vec<_> = graph
            .nodes()
            .map(|node| if personal && node > 0 { 0.0 } else { 1.0 })
            .collect();
        let mut expected = base.clone();
        for _ in 0..3500 {
            let mut next = base.clone();
            for link in graph.links().filter(|link| weight(link) > 0.0) {
                next[link.target as usize] +=
                    damping * expected[link.source as usize] * weight(&link) / outflows[link.source as usize];
            }
            expected = next;
        }

        let mut pagerank = PageRank::new().damping(damping).weighted(weighted);
        if personal {
            pagerank = pagerank.personalization(vec![(0, 3.0)]);
        }
        let total: f64 = expected.iter().sum();
        let ranks = pagerank.run(&graph, &Progress::new()).unwrap();
        let error: f64 = ranks
            .iter()
            .zip(expected)
            .map(|(rank, expected)| (rank - expected / total).abs())
            .sum();
        assert!(error <= 1e-9, "round {round}: {error}");
    }
}

#[test]
fn a_large_ranking_is_within_its_bound_whatever_came_before_and_on_any_threads() {
    let mut rng = fastrand::Rng::with_seed(7);
    let [sources, targets] = [40_000, 45_000].map(|nodes| (0..140_000).map(|_| rng.u32(..nodes)).collect::<Vec<_>>());
    let weights: Vec<_> = sources.iter().map(|_| 0.1 + rng.f64()).collect();
    let mut builder = GraphBuilder::new();
    builder.add_integer_links(&sources, &targets, Some(&weights)).unwrap();
    let unranked = builder.build();
    let graph = unranked.clone();
    for (damping, weighted) in [(0.85, false), (0.85, true), (0.5, false)] {
        let pagerank = PageRank::new().damping(damping).weighted(weighted).normalized(false);
        let ranks = pagerank.run(&graph, &Progress::new()).unwrap();
        let on_fresh_graph = on_threads(3, || pagerank.run(&unranked.clone(), &Progress::new()));
        assert!(ranks == on_fresh_graph.unwrap());

        let weight = |link: Link| if weighted { link.weight } else { 1.0 };
        let mut outflows = vec![0.0; graph.node_count()];
        for link in graph.links() {
            outflows[link.source as usize] += weight(link);
        }
        let mut residuals: Vec<_> = ranks.iter().map(|rank| 1.0 - damping - rank).collect();
        for link in graph.links() {
            let source = link.source as usize;
            residuals[link.target as usize] += damping * ranks[source] * weight(link) / outflows[source];
        }
        let bound = residuals.iter().map(|residual| residual.abs()).sum::<f64>() / (1.0 - damping);
        assert!(bound < 5e-10 * ranks.iter().sum::<f64>());
    }
}

#[test]
fn pagerank_fails_rather_than_stop_short() {
    let graph = random_graph(&mut fastrand::Rng::with_seed(3), 50, 500);
    let run = |damping, progress: &Progress| PageRank::new().damping(damping).run(&graph, progress);
    assert!(matches!(
        run(1.0, &Progress::new()),
        Err(Error::BadOption(BadOption::Damping(1.0)))
    ));
    assert!(matches!(
        run(1.0 - 1e-13, &Progress::new()),
        Err(Error::NotConverged(_))
    ));
    let cancelled = Progress::new();
    cancelled.cancel();
    assert!(matches!(run(0.85, &cancelled), Err(Error::Cancelled)));
}

#[test]
fn symmetric_nodes_tie_and_go_by_id() {
    let graph = graph("z>y y>x x>z w>z w>y w>x");
    let ranks = PageRank::new().run(&graph, &Progress::new()).unwrap();
    assert_eq!(names(&graph, &graph.best_first(&ranks, None)), "x y z w");
}

#[test]
fn best_first_equals_a_plain_sort() {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut builder = GraphBuilder::new();
    for _ in 0..150_000 {
        let pieces = ["a", "b", "\0", "é", "urn:uuid:0000-0000-"];
        let id: String = (0..rng.usize(1..14)).map(|_| pieces[rng.usize(..5)]).collect();
        builder.add_node(&id).unwrap();
    }
    let graph = builder.build();
    let scores: Vec<_> = graph
        .nodes()
        .map(|_| [-1.5, 0.0, 0.0, 0.0, 2.0][rng.usize(..5)])
        .collect();
    let mut expected: Vec<_> = graph.nodes().collect();
    expected.sort_by(|&a, &b| {
        f64::total_cmp(&scores[b as usize], &scores[a as usize]).then(graph.ids().get(a).cmp(graph.ids().get(b)))
    });
    for top in [None, Some(0), Some(100), Some(50_000), Some(usize::MAX)] {
        assert!(graph.best_first(&scores, top) == expected[..top.unwrap_or(usize::MAX).min(expected.len())]);
    }

    let mut builder = GraphBuilder::new();
    builder.integer_ids(true);
    for id in ["10", "-2", "9", "-11"] {
        builder.add_node(id).unwrap();
    }
    let graph = builder.build();
    assert_eq!(names(&graph, &graph.best_first(&[0.0; 4], None)), "-11 -2 9 10");
}

#[test]
fn a_long_ranking_of_any_ids_is_in_order() {
    let spellings: [fn(u64) -> String; 4] = [
        |id| (id as i64).to_string(),
        |id| {
            format!(
                "https://site.example/{}/{id}",
                "a-long-path/".repeat(id as usize % 2 * 30)
            )
        },
        |id| {
            if id % 1000 == 0 {
                id.to_string()
            } else {
                format!("urn:catalogue:{id}")
            }
        },
        // Too large to be kept as numbers.
        |id| (u128::from(id) << 20).to_string(),
    ];
    let mut rng = fastrand::Rng::with_seed(8);
    for spell in spellings {
        let ids: Vec<_> = (0..80_000).map(|_| spell(rng.u64(..))).collect();
        let mut builder = GraphBuilder::new();
        builder.integer_ids(ids.iter().all(|id| id.parse::<i128>().is_ok()));
        builder.add_nodes(ids.iter().map(String::as_str)).unwrap();
        let graph = builder.build();
        let scores: Vec<_> = graph
            .nodes()
            .map(|node| if node % 10 == 0 { rng.f64() } else { 0.5 })
            .collect();
        let nodes = graph.best_first(&scores, None);
        let key = |&node: &Node| {
            let id = graph.ids().get(node);
            (
                -scores[node as usize],
                id.parse::<i128>().ok().filter(|_| graph.ids().are_integers()),
                id,
            )
        };
        assert!(nodes.len() == ids.len() && nodes.iter().map(key).is_sorted_by(|a, b| a < b));
        let mut ranking = graph.ranking(&scores, Some(30_000));
        assert!(ranking.runs().flat_map(|run| run.sorted()).eq(&nodes[..30_000]));
    }
}

#[test]
fn components_equal_reachability() {
    let mut rng = fastrand::Rng::with_seed(5);
    for links in 10..70 {
        let graph = random_graph(&mut rng, 40, links);
        let reach = |direction| {
            graph
                .nodes()
                .map(|node| graph.neighbourhood(node, usize::MAX, direction, None))
                .collect::<Vec<_>>()
        };
        let forward = reach(Direction::Out);
        let any_way = reach(Direction::Both);
        let weak = graph.weak_components();
        let strong = graph.strong_components();
        for (a, b) in (0..graph.node_count()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            assert_eq!(weak[a] == weak[b], any_way[a].contains(&(b as Node)));
            assert_eq!(
                strong[a] == strong[b],
                forward[a].contains(&(b as Node)) && forward[b].contains(&(a as Node))
            );
        }
    }
    let long_cycle = graph(
        &(0..200_000)
            .map(|node| format!("{node}>{} ", (node + 1) % 200_000))
            .collect::<String>(),
    );
    assert!(long_cycle.strong_components().iter().all(|&component| component == 0));
    assert_eq!(graph("a b>c").weak_components(), [1, 0, 0]);
}

#[test]
fn a_capped_neighbourhood_keeps_near_nodes_then_the_best() {
    let graph = graph("a>b b>c b>d b>e f>a");
    let scores = [0.0, 0.0, 1.0, 3.0, 2.0, 0.0];
    let around =
        |hops, direction, limit| names(&graph, &graph.neighbourhood(0, hops, direction, Some((limit, &scores))));
    assert_eq!(around(2, Direction::Out, 4), "a b d e");
    assert_eq!(around(2, Direction::In, 9), "a f");
    assert_eq!(around(1, Direction::Both, 9), "a b f");
    assert_eq!(
        graph
            .subgraph(&[1, 0, 1, 3])
            .links()
            .map(|link| (link.source, link.target))
            .collect::<Vec<_>>(),
        [(0, 2), (1, 0)]
    );
}

#[test]
fn grouping_accounts_for_every_link() {
    let pages = graph("a1>a2 a1>b1 a2>b1 a2>b1 b1>x");
    let mut groups = GraphBuilder::new();
    let [a, b, _] = ["a", "b", "unlinked"].map(|id| groups.add_node(id).ok());
    let grouped = pages.group_by(groups, &[a, a, b, None]).unwrap();
    assert_eq!(
        grouped
            .graph
            .links()
            .map(|link| (link.source, link.target, link.weight))
            .collect::<Vec<_>>(),
        [(0, 1, 3.0)]
    );
    assert_eq!(
        (grouped.graph.node_count(), grouped.internal, grouped.dropped),
        (3, vec![1.0, 0.0, 0.0], 1.0)
    );
}

#[test]
fn two_separate_groups_have_modularity_one_half() {
    let stats = graph("a>b b>a c>d d>c").group_stats(&[0, 0, 1, 1], Weights::Ignored);
    assert_eq!(stats.modularity, 0.5);
    let pairs: Vec<_> = stats
        .pairs
        .iter()
        .map(|pair| (pair.observed, pair.expected, pair.density))
        .collect();
    assert_eq!(
        pairs,
        [(2.0, 1.0, 1.0), (0.0, 1.0, 0.0), (0.0, 1.0, 0.0), (2.0, 1.0, 1.0)]
    );
}

#[test]
fn leiden_finds_planted_cliques() {
    let graph = ring_of_cliques(12);
    for seed in 0..5 {
        let communities = Leiden::new().seed(seed).run(&graph, &Progress::new()).unwrap();
        assert!(
            communities
                .iter()
                .enumerate()
                .all(|(node, &community)| community as usize == node / 6)
        );
    }
    assert_eq!(
        Leiden::new().run(&self::graph("a b c>c"), &Progress::new()).unwrap(),
        [0, 1, 2]
    );
}

#[test]
fn the_layout_keeps_cliques_together() {
    let mean_distance = |linlog: bool, same_clique: bool| {
        let positions = ForceAtlas2::new()
            .linlog(linlog)
            .run(&ring_of_cliques(12), &Progress::new())
            .unwrap();
        let pairs = (0..72)
            .flat_map(|a| (0..a).map(move |b| (a, b)))
            .filter(|(a, b)| (a / 6 == b / 6) == same_clique);
        let distance =
            |(a, b): (usize, usize)| (positions[a][0] - positions[b][0]).hypot(positions[a][1] - positions[b][1]);
        pairs.clone().map(distance).sum::<f64>() / pairs.count() as f64
    };
    for linlog in [false, true] {
        let [inside, between] = [true, false].map(|same_clique| mean_distance(linlog, same_clique));
        assert!(inside * 3.0 < between);
    }
    for links in ["", "a", "a>a", "a b"] {
        let positions = ForceAtlas2::new().run(&graph(links), &Progress::new()).unwrap();
        assert!(positions.as_flattened().iter().all(|x| x.abs() < 100.0));
    }
}

#[test]
fn no_result_depends_on_the_threads() {
    let graph = random_graph(&mut fastrand::Rng::with_seed(6), 6000, 20_000);
    let with = |threads| {
        on_threads(threads, || {
            let progress = Progress::new();
            let layout = ForceAtlas2::new().iterations(5).run(&graph, &progress).unwrap();
            (
                PageRank::new().run(&graph, &progress).unwrap(),
                Leiden::new().run(&graph, &progress).unwrap(),
                layout,
            )
        })
    };
    assert!(with(1) == with(3));
}
