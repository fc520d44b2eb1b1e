//! Every way of adding links gives the graph that plain maps give.

use std::collections::{BTreeMap, HashMap};

use linkweave_linkgraph::{BadOption, Error, Graph, GraphBuilder, LinkBatch};

type Links = Vec<(String, String, f64)>;

fn assert_is_graph_of(graph: &Graph, links: &Links) {
    let mut ids = Vec::new();
    let mut nodes = HashMap::new();
    let mut expected = BTreeMap::new();
    for (source, target, weight) in links {
        let ends = [source, target].map(|id| {
            *nodes.entry(id).or_insert_with(|| {
                ids.push(id.as_str());
                ids.len() as u32 - 1
            })
        });
        *expected.entry(ends).or_insert(0.0) += weight;
    }
    assert!(graph.ids().iter().eq(ids.iter().copied()));
    assert!(
        graph
            .links()
            .map(|link| ([link.source, link.target], link.weight))
            .eq(expected)
    );
    assert!(graph.ids().find_all(ids).into_iter().eq(graph.nodes().map(Some)));
}

fn add_integers(builder: &mut GraphBuilder, links: &mut Links, ends: &[[i128; 2]], weights: Option<&[f64]>) {
    let (sources, targets): (Vec<_>, Vec<_>) = ends.iter().map(|&[source, target]| (source, target)).unzip();
    builder.add_integer_links(&sources, &targets, weights).unwrap();
    for (at, [source, target]) in ends.iter().enumerate() {
        links.push((
            source.to_string(),
            target.to_string(),
            weights.map_or(1.0, |weights| weights[at]),
        ));
    }
}

#[test]
fn integers_of_any_range_are_numbered_as_they_come() {
    let spellings: [fn(i64) -> i128; 7] = [
        |number| number.into(),
        // Too sparse for a direct table at first, and dense enough later.
        |number| i128::from(number) * 7,
        |number| i128::from(number) - 10_000,
        |number| i128::from(number) << 32,
        |number| number.wrapping_mul(0x1234_5678_9abc_def1).into(),
        |number| (number.wrapping_mul(0x1234_5678_9abc_def1) as u64).into(),
        |number| {
            if number == 19_999 {
                i64::MIN.into()
            } else {
                number.into()
            }
        },
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    for spell in spellings {
        let mut builder = GraphBuilder::new();
        let mut links = Links::new();
        for is_weighted in [false, true, false] {
            let ends: Vec<_> = (0..9000)
                .map(|_| [rng.i64(0..500), rng.i64(0..20_000)].map(spell))
                .collect();
            let weights: Vec<_> = ends.iter().map(|_| rng.f64()).collect();
            add_integers(&mut builder, &mut links, &ends, is_weighted.then_some(&weights));
        }
        let graph = builder.build();
        assert_is_graph_of(&graph, &links);
        let sorted = graph.best_first(&vec![0.0; graph.node_count()], None);
        assert!(
            sorted
                .iter()
                .map(|&node| graph.ids().integer(node).unwrap())
                .is_sorted()
        );
        let part = graph.subgraph(&sorted[..2]);
        assert_eq!(
            (part.ids().get(1), part.ids().are_integers()),
            (graph.ids().get(sorted[1]), true)
        );
    }
}

#[test]
fn large_integers_that_share_a_hash_stay_apart() {
    let mut rng = fastrand::Rng::with_seed(2);
    let ids: Vec<_> = (0..400_000).map(|_| rng.u64(..)).collect();
    let mut builder = GraphBuilder::new();
    builder
        .add_integer_links(&ids[1..], &ids[..ids.len() - 1], None)
        .unwrap();
    assert_eq!(builder.build().node_count(), ids.len());
}

#[test]
fn integers_and_texts_mix() {
    let others = [
        "7",
        "007",
        "+7",
        "-0",
        "x",
        "18446744073709551615",
        "18446744073709551616",
    ];
    for (other, is_batched) in others.into_iter().flat_map(|other| [(other, false), (other, true)]) {
        let mut builder = GraphBuilder::new();
        let mut links = Links::new();
        add_integers(&mut builder, &mut links, &[[7, -1], [0, 7]], None);
        if is_batched {
            let mut batch = LinkBatch::new();
            batch.push("0", other, 2.0).unwrap();
            builder.append(&mut batch).unwrap();
        } else {
            builder.add_link("0", other, 2.0).unwrap();
        }
        links.push(("0".into(), other.into(), 2.0));
        add_integers(&mut builder, &mut links, &[[8, 7]], None);
        let graph = builder.build();
        assert_is_graph_of(&graph, &links);
        assert_eq!(graph.ids().are_integers(), other == "7");
        assert_eq!(graph.ids().find_all([" -1 ", "08", "y"]), [Some(1), None, None]);
    }
}

#[test]
fn integers_that_no_one_type_holds_become_text() {
    let mut builder = GraphBuilder::new();
    let mut links = Links::new();
    add_integers(&mut builder, &mut links, &[[-1, 5]], None);
    add_integers(&mut builder, &mut links, &[[u64::MAX.into(), 5]], None);
    builder.integer_ids(true);
    let graph = builder.build();
    assert_is_graph_of(&graph, &links);
    assert_eq!(graph.best_first(&[0.0; 3], None), [0, 1, 2]);
}

#[test]
fn bad_integer_links_are_refused() {
    let mut builder = GraphBuilder::new();
    assert!(matches!(
        builder.add_integer_links(&[1], &[2, 3], None),
        Err(Error::BadOption(BadOption::ColumnLengths))
    ));
    assert!(matches!(
        builder.add_integer_links(&[1], &[2], Some(&[])),
        Err(Error::BadOption(BadOption::ColumnLengths))
    ));
    assert!(matches!(
        builder.add_integer_links(&[1], &[2], Some(&[-1.0])),
        Err(Error::BadWeight(_))
    ));
    assert_eq!(builder.build().node_count(), 0);
}

#[test]
fn nodes_are_added_once_and_in_order() {
    let ids: Vec<_> = (0..10_000).map(|id| format!(" n{}", id % 6000)).collect();
    let mut builder = GraphBuilder::new();
    builder.add_nodes(ids.iter().map(String::as_str)).unwrap();
    assert!(builder.build().ids().iter().eq(ids[..6000].iter().map(|id| id.trim())));
}

#[test]
fn rows_of_every_length_are_sorted_and_merged() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (is_weighted, is_shuffled) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut links = Links::new();
        // Several pieces of rows, of which some have no repeat.
        for source in 0..9000 {
            let row_length = if source % 8192 < 400 { source % 50 } else { 1 };
            for _ in 0..row_length {
                let weight = if is_weighted { rng.f64() } else { 1.0 };
                links.push((source.to_string(), rng.i32(0..=source.min(60)).to_string(), weight));
            }
        }
        if is_shuffled {
            rng.shuffle(&mut links);
        }
        let mut builder = GraphBuilder::new();
        for (source, target, weight) in &links {
            builder.add_link(source, target, *weight).unwrap();
        }
        let graph = builder.clone().build();
        assert_is_graph_of(&graph, &links);
        let expected = graph.links().map(|link| (link.source, link.target, 1.0));
        assert!(
            builder
                .build_unweighted()
                .links()
                .map(|link| (link.source, link.target, link.weight))
                .eq(expected)
        );
    }
}
