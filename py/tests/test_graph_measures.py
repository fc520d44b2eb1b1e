"""Each measure is compared with that of networkx, on directed and undirected graphs."""

import itertools
import math
import pickle

import linkweave as lw
import networkx as nx
import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="module", params=[True, False], ids=["directed", "undirected"])
def oracle(request):
    """With sinks, several components, an isolated node, a self-link, and weights that make paths tie."""
    graph = nx.gnm_random_graph(300, 640, seed=2, directed=request.param)
    graph.add_edges_from([(3, 3), (400, 401)])
    graph.add_node(500)
    rng = np.random.default_rng(1)
    for _, _, data in graph.edges(data=True):
        data["weight"] = int(rng.choice([1, 2, 3, 6, 30]))
        # linkweave takes 1 / weight as a link's length. Times 30, it is a whole number, so networkx finds exact ties.
        data["length"] = 30 // data["weight"]
    nx.set_node_attributes(graph, {node: "abc"[node % 3] for node in range(280)}, "side")
    nx.set_node_attributes(graph, {node: node % 17 + degree for node, degree in graph.degree}, "age")
    return graph


@pytest.fixture(scope="module")
def graph(oracle):
    return lw.Graph.from_networkx(oracle)


def scores(table, column=None):
    return dict(table.select("id", column or table.columns[1]).rows())


def test_sizes_and_ranks(graph, oracle):
    assert graph.directed == oracle.is_directed()
    assert len(graph.links()) == oracle.number_of_edges()
    assert graph.summary().select("links", "density").row(0) == pytest.approx((oracle.size(), nx.density(oracle)))
    assert scores(graph.pagerank(weighted=True)) == pytest.approx(nx.pagerank(oracle, tol=1e-14, max_iter=999))
    many = {node for node, degree in oracle.degree if degree > 5}
    assert set(graph.filter(pl.col("degree") > 5).nodes()["id"]) == many


@pytest.mark.parametrize("weighted", [False, True])
def test_betweenness_and_harmonic(graph, oracle, weighted):
    length = "length" if weighted else None
    for normalized in (True, False):
        table = graph.betweenness(normalized=normalized, weighted=weighted)
        assert scores(table) == pytest.approx(nx.betweenness_centrality(oracle, normalized=normalized, weight=length))
    assert table.equals(table.sort("betweenness", "id", descending=[True, False]))
    expected = nx.harmonic_centrality(oracle, distance=length)
    unit = 30 if weighted else 1
    assert scores(graph.harmonic(weighted=weighted)) == pytest.approx({id: unit * expected[id] for id in oracle})


def test_sampled_betweenness_is_seeded_and_near_the_exact(graph):
    exact = graph.betweenness()
    assert graph.betweenness(samples=10**6).equals(exact)
    assert graph.betweenness(samples=50, seed=1).equals(graph.betweenness(samples=50, seed=1))
    assert not graph.betweenness(samples=50, seed=1).equals(graph.betweenness(samples=50, seed=2))
    totals = [graph.betweenness(samples=50, seed=seed)["betweenness"].sum() for seed in range(20)]
    assert np.mean(totals) == pytest.approx(exact["betweenness"].sum(), rel=0.05)


@pytest.mark.parametrize("weighted", [False, True])
def test_hits(graph, oracle, weighted):
    hubs, authorities = nx.hits(oracle if weighted else type(oracle)(nx.to_dict_of_lists(oracle)), tol=0)
    table = graph.hits(weighted=weighted)
    assert scores(table, "hub") == pytest.approx(hubs, abs=1e-9)
    assert scores(table, "authority") == pytest.approx(authorities, abs=1e-9)


def test_cores(graph, oracle):
    simple = oracle.copy()
    simple.remove_edge(3, 3)
    assert scores(graph.cores()) == nx.core_number(simple)


@pytest.mark.parametrize("weighted", [False, True])
def test_shortest_paths(graph, oracle, weighted):
    lengths = nx.shortest_path_length(oracle, 1, weight="length" if weighted else None)
    for target in [*range(40), 500]:
        path = graph.shortest_path(1, target, weighted=weighted)
        if target not in lengths:
            assert path.is_empty()
            continue
        assert (path["id"][0], path["id"][-1]) == (1, target)
        assert nx.is_path(oracle, path["id"].to_list())
        assert path["distance"].to_list() == pytest.approx([lengths[id] / (30 if weighted else 1) for id in path["id"]])


def test_assortativity(graph, oracle):
    assert graph.assortativity("side") == pytest.approx(nx.attribute_assortativity_coefficient(oracle, "side"))
    assert graph.assortativity("age") == pytest.approx(nx.numeric_assortativity_coefficient(oracle, "age"))
    as_groups = nx.attribute_assortativity_coefficient(oracle, "age")
    assert graph.assortativity("age", numeric=False) == pytest.approx(as_groups)
    assert graph.assortativity() == pytest.approx(nx.degree_assortativity_coefficient(oracle))
    assert math.isnan(graph.with_nodes(dict.fromkeys(oracle, 0.1)).assortativity("value"))


@pytest.mark.parametrize("weighted", [False, True])
def test_group_stats(graph, oracle, weighted):
    weight = "weight" if weighted else None
    stats = graph.group_stats("side", weighted=weighted)
    groups = graph.nodes().group_by("side").agg("id")["id"].to_list()
    assert stats.modularity == pytest.approx(nx.community.modularity(oracle, groups, weight=weight))
    assert len(stats.links) == (16 if graph.directed else 10)
    assert stats.p_value is None
    assert stats.links.select("observed", "expected").sum().row(0) == pytest.approx([oracle.size(weight)] * 2)


@pytest.mark.parametrize("weighted", [False, True])
def test_what_a_node_is_given_adds_up_to_its_rank(graph, oracle, weighted):
    ranks = scores(graph.pagerank(normalized=False, weighted=weighted))
    for node in (3, 7, 500):
        given = graph.explain(node, normalized=False, weighted=weighted)
        assert set(given["id"]) == set(oracle.to_directed().predecessors(node))
        assert given["contribution"].sum() + 0.15 == pytest.approx(ranks[node])
        assert given["share"].to_list() == pytest.approx((given["contribution"] / ranks[node]).to_list())
        assert given["share"].is_sorted(descending=True)


def test_backbone(graph, oracle):
    both_ways = oracle.to_directed()

    def p_value(weight, links):
        weights = [own for _, _, own in links]
        return (1 - weight / sum(weights)) ** (len(weights) - 1)

    expected = [
        (source, target)
        for source, target, weight in oracle.edges(data="weight")
        if p_value(weight, both_ways.out_edges(source, "weight")) < 0.1
        or p_value(weight, both_ways.in_edges(target, "weight")) < 0.1
    ]
    backbone = graph.backbone(0.1)
    assert len(backbone) == len(graph)
    assert 20 < len(expected) < 300
    assert nx.utils.edges_equal(backbone.to_networkx().edges, expected)
    assert backbone.links().columns == ["source", "target", "weight", "length"]


def test_round_trips_keep_the_direction_and_the_attributes(graph, oracle, folder):
    assert nx.utils.graphs_equal(graph.to_networkx(), oracle)
    assert (graph.to_scipy() != nx.to_scipy_sparse_array(oracle)).nnz == 0
    from_matrix = lw.Graph.from_scipy(graph.to_scipy(), graph.nodes()["id"], directed=graph.directed)
    assert from_matrix.links().equals(graph.links().drop("length"))
    copies = [pickle.loads(pickle.dumps(graph))]
    for name in ("net.gexf", "net.graphml", "net.csv"):
        graph.write(name)
        copies.append(lw.Graph.read(name))
    for copy in copies:
        assert copy.directed == graph.directed
        assert copy.links().cast(pl.Int64).equals(graph.links())
    for theirs in (nx.read_gexf("net.gexf", node_type=int), nx.read_graphml("net.graphml", node_type=int)):
        assert theirs.is_directed() == graph.directed
        assert nx.utils.edges_equal(theirs.edges(data="length"), oracle.edges(data="length"))


def test_to_igraph(graph, oracle):
    theirs = graph.to_igraph()
    assert (theirs.is_directed(), theirs.vs["id"], theirs.vs.find("500")["side"]) == (graph.directed, [*oracle], None)
    assert theirs.es["length"] == graph.links()["length"].to_list()
    betweenness = dict(zip(oracle, theirs.betweenness(), strict=True))
    assert betweenness == pytest.approx(scores(graph.betweenness(normalized=False)))


@pytest.mark.parametrize("pairs", [[], [("a", "a")], [("a", "b")]])
@pytest.mark.parametrize("directed", [True, False])
def test_tiny_graphs_have_finite_measures(pairs, directed):
    graph = lw.Graph.from_links(pairs, directed=directed)
    tables = [graph.betweenness(), graph.harmonic(), graph.hits(), graph.cores(), graph.communities(runs=3, quiet=True)]
    for table in tables:
        assert len(table) == len(graph)
        assert np.isfinite(table.drop("id").to_numpy()).all()
    assert graph.group_stats("component", permutations=9).p_value == 1
    assert graph.project().links().is_empty()


def test_a_node_between_two_cliques_is_unstable_and_the_cliques_are_not(capsys):
    pairs = [pair for first in (0, 8) for pair in itertools.combinations(range(first, first + 8), 2)]
    graph = lw.Graph.from_links([*pairs, (99, 0), (99, 1), (99, 8), (99, 9)], directed=False)
    found = graph.communities(runs=200)
    assert found.columns == ["id", "community", "stability"]
    assert found["community"].n_unique() == 2
    stability = scores(found, "stability")
    assert 0.5 <= stability.pop(99) < 0.65
    assert min(stability.values()) > 0.93
    assert "200 runs" in capsys.readouterr().err


def test_the_consensus_of_a_real_corpus_depends_less_on_the_seed(shared):
    graph = lw.Graph.read(shared / "media/hyphe_network.graphml")

    def least_agreement(**options):
        found = [graph.communities(seed, **options)["community"].to_numpy() for seed in range(8)]
        together = [labels[:, None] == labels for labels in found]
        return min((a & b).sum() / (a | b).sum() for a, b in itertools.combinations(together, 2))

    assert least_agreement() < 0.75
    assert least_agreement(runs=200, quiet=True) > 0.85


def test_the_p_value_is_that_of_all_permutations():
    oracle = nx.DiGraph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4), (4, 5), (5, 6), (6, 0), (1, 1), (4, 1)])
    modularities = [
        nx.community.modularity(oracle, [group, set(oracle) - set(group)])
        for group in itertools.combinations(oracle, 3)
    ]
    graph = lw.Graph.from_networkx(oracle).with_nodes({node: node in (3, 4, 5) for node in oracle}, name="side")
    stats = graph.group_stats("side", permutations=20_000)
    groups, links, modularity = stats
    assert stats.p_value == pytest.approx(np.mean(np.array(modularities) > modularity - 1e-9), abs=0.01)
    assert len(groups) == 2
    assert len(links) == 4
    assert pickle.loads(pickle.dumps(stats)).p_value == stats.p_value


def test_assortativity_says_how_it_took_values_that_could_be_either(capsys):
    graph = lw.Graph.from_links([(1, 2), (2, 3), (3, 4)])
    for values, expected in [([1, 2, 2, 5], "as numbers"), (list("1225"), "as groups"), (list("abbc"), "")]:
        graph.with_nodes({"id": [1, 2, 3, 4], "party": values}).assortativity("party")
        message = capsys.readouterr().err
        assert expected in message
        assert bool(message) == bool(expected)


def test_the_top_cores_a_personal_explanation_and_tiny_weights():
    graph = lw.Graph.from_links([("tail", "a"), ("a", "b"), ("b", "c"), ("c", "a")])
    assert graph.cores(top=2).rows() == [("a", 2), ("b", 2)]
    assert graph.explain("a", personalization="b").select("id", "share").rows() == [
        ("c", pytest.approx(1)),
        ("tail", 0),
    ]
    assert lw.Graph.from_links([("a", "b", 1e-320)]).hits(weighted=True).rows() == [("b", 0, 1), ("a", 1, 0)]
