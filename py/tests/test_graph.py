"""Making graphs, and their basic measures. networkx gives the expected results."""

import _thread
import pickle
import threading

import linkweave as lw
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest


@pytest.fixture(scope="module")
def oracle():
    """A weighted graph with sinks, an isolated node, a self-link and a gap in its attribute."""
    graph = nx.gnm_random_graph(120, 260, seed=1, directed=True)
    rng = np.random.default_rng(1)
    graph.add_edge(3, 3)
    graph.add_node(500)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 6)) for edge in graph.edges}, "weight")
    nx.set_node_attributes(graph, {node: "abc"[node % 3] for node in range(100)}, "side")
    return graph


@pytest.fixture(scope="module")
def graph(oracle):
    return lw.Graph.from_networkx(oracle)


def partition(table):
    """The sets of ids that share a value in the table's second column."""
    return {frozenset(ids) for ids in table.group_by(table.columns[1]).agg("id")["id"].to_list()}


@pytest.mark.parametrize("personalization", [None, {1: 1, 2: 3}])
@pytest.mark.parametrize("weighted", [False, True])
def test_pagerank_equals_networkx(graph, oracle, weighted, personalization):
    ranks = graph.pagerank(weighted=weighted, personalization=personalization)
    expected = nx.pagerank(
        oracle, weight="weight" if weighted else None, personalization=personalization, tol=1e-15, max_iter=999
    )
    assert sum(abs(rank - expected[id]) for id, rank in ranks.rows()) < 1e-9
    assert ranks.equals(ranks.sort("rank", "id", descending=[True, False]))


def test_structure_equals_networkx(graph, oracle):
    assert graph.nodes().drop("side").rows() == [(n, oracle.in_degree(n), oracle.out_degree(n)) for n in oracle]
    assert partition(graph.components()) == set(map(frozenset, nx.weakly_connected_components(oracle)))
    assert partition(graph.components(strong=True)) == set(map(frozenset, nx.strongly_connected_components(oracle)))
    figures = (
        len,
        nx.number_of_edges,
        nx.density,
        nx.number_weakly_connected_components,
        nx.number_of_isolates,
        nx.reciprocity,
    )
    assert graph.summary().row(0) == pytest.approx([figure(oracle) for figure in figures])
    for direction, view in [("out", oracle), ("in", oracle.reverse()), ("both", oracle.to_undirected())]:
        assert set(graph.neighbourhood(1, 2, direction=direction).nodes()["id"]) == set(nx.ego_graph(view, 1, 2))


@pytest.mark.parametrize("weighted", [False, True])
def test_group_stats_equal_networkx(graph, oracle, weighted):
    stats = graph.group_stats("side", weighted=weighted)
    weight = "weight" if weighted else None
    groups = partition(graph.nodes().select("id", "side"))
    assert stats.modularity == pytest.approx(nx.community.modularity(oracle, groups, weight=weight))
    assert stats.groups.select("group", "size").rows() == [("a", 34), ("b", 33), ("c", 33), (None, 21)]
    total = oracle.size(weight)
    assert stats.links.height == 16
    assert stats.links["observed"].sum() == pytest.approx(total)
    assert stats.links["expected"].sum() == pytest.approx(total)
    assert stats.groups["inside"].sum() + stats.groups["inbound"].sum() == total


def test_seeds_and_computed_attributes(graph):
    assert graph.communities(seed=3).equals(graph.communities(seed=3))
    assert graph.layout(seed=3).equals(graph.layout(seed=3))
    assert not graph.layout(seed=3).equals(graph.layout(seed=4))
    sizes = graph.communities()["community"].value_counts(sort=True)["count"]
    assert graph.group_stats("community").groups["size"].to_list() == sizes.to_list()
    best = graph.pagerank(top=2)["id"]
    assert set(graph.nodes()["id"]) - set(graph.without_hubs(2, by="rank").nodes()["id"]) == set(best)
    assert len(graph.neighbourhood(best[0], 3, limit=5)) == 5


def test_round_trips(graph, oracle):
    assert nx.utils.graphs_equal(graph.to_networkx(), oracle)
    assert (graph.to_scipy() != nx.to_scipy_sparse_array(oracle)).nnz == 0
    assert lw.Graph.from_scipy(graph.to_scipy(), graph.nodes()["id"]).links().equals(graph.links())
    for copy in (pickle.loads(pickle.dumps(graph)), lw.Graph.from_links(graph.links(), nodes=graph.nodes())):
        assert copy.nodes().equals(graph.nodes())
        assert copy.links().equals(graph.links())


def test_from_links():
    links = {"start_id": [" a", "a", "a", "b", None], "link_rel": list("xxyxx"), "end_id": ["b ", "b", "c", "b", "a"]}
    with pytest.warns(lw.LinkweaveWarning, match="1 row skipped .* row 4"):
        assert lw.Graph.from_links(pd.DataFrame(links), link_rel="x").links().rows() == [("a", "b", 2), ("b", "b", 1)]
    assert lw.Graph.from_links([(1, 2, 0.5), (1, 2, 1)]).links().rows() == [(1, 2, 1.5)]
    assert len(lw.Graph.from_links([(2**60, 1), (2**60 + 1, 1), (1.5, 1)])) == 4
    assert lw.Graph.from_links([(1, 2, 5)], weight=False).links().rows() == [(1, 2, 1)]
    assert lw.Graph.from_links(pd.DataFrame({"from": [1.0], "to": [1]})).nodes().height == 1


def test_an_empty_graph_has_empty_results():
    graph = lw.Graph.from_links([])
    for method in (graph.pagerank, graph.communities, graph.layout, graph.nodes, graph.links):
        assert method().is_empty()
    assert graph.summary().row(0) == (0,) * 6
    assert graph.group_stats("component").modularity == 0


def test_with_nodes_adds_and_updates():
    graph = lw.Graph.from_links([("a", "b")]).with_nodes(
        {"id": ["b", "a", "z"], "name": ["B", "A", "Z"], "indegree": [9, 9, 9]}
    )
    updated = graph.with_nodes(graph.pagerank(normalized=False, top=1))
    assert updated.nodes().columns == ["id", "indegree", "outdegree", "name", "indegree_given", "rank"]
    assert updated.nodes().rows() == [("a", 0, 1, "A", 9, None), ("b", 1, 0, "B", 9, 0.2775)]
    assert graph.subgraph(graph.pagerank(top=1)).components().rows() == [("b", 0, "B")]


def test_group_by(capsys):
    links = [
        ("a.fr/1", "a.fr/2"),
        ("a.fr/1", "b.fr"),
        ("a.fr/2", "www.b.fr"),
        ("a.fr/2", "www.b.fr"),
        ("b.fr", "z.org"),
    ]
    media = pl.DataFrame({"media": ["A", "B", "C"], "url": ["a.fr", "b.fr", "c.fr"]})
    graph = lw.Graph.from_links(links).group_by(lw.Matcher(media, id="media"))
    assert graph.links().rows() == [("A", "B", 3)]
    assert graph.nodes().select("id", "url", "internal_links").rows() == [
        ("A", "a.fr", 1),
        ("B", "b.fr", 0),
        ("C", "c.fr", 0),
    ]
    assert graph.dropped_links == 1
    assert "dropped" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda graph: graph.pagerank(damping=1), "below 1"),
        (lambda graph: graph.pagerank(top=-1), "top must be 0 or more"),
        (lambda _: lw.Graph.from_links({"from": [2.0**60], "to": [1]}), "lost digits"),
        (lambda graph: graph.subgraph([1, 999]), 'no node "999"'),
        (lambda graph: graph.group_stats("colour"), '"side", "indegree"'),
        (lambda graph: graph.without_hubs(1, by="side"), "not a number"),
        (lambda graph: graph.with_nodes({"id": [1, 1]}), "row 1: .* also that of row 0"),
        (lambda _: lw.Graph.from_links([("a", "b", -1)]), "row 0: a weight must be"),
    ],
)
def test_errors(graph, call, message):
    with pytest.raises(lw.LinkweaveError, match=message):
        call(graph)


def test_ctrl_c_stops_a_long_call(graph):
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        graph.layout(iterations=10**6)


@pytest.mark.parametrize("dtype", [pl.Int32, pl.UInt64, pl.String])
def test_many_links_come_back_whatever_the_container(dtype, tmp_path):
    pairs = np.random.default_rng(1).integers(0, 3000, (2, 12_000))
    table = pl.DataFrame({"source": pairs[0], "target": pairs[1]}).cast(dtype)
    table.write_parquet(tmp_path / "links.parquet")
    expected = table.group_by("source", "target").agg(weight=pl.len().cast(pl.Int64)).sort("source", "target")
    first_seen = pl.Series(pairs.T.ravel()).unique(maintain_order=True).cast(dtype)
    for links in (table, table.to_pandas(), table.to_arrow(), tmp_path / "links.parquet"):
        graph = lw.Graph.from_links(links)
        assert graph.nodes()["id"].equals(first_seen, check_dtypes=True)
        assert graph.links().sort("source", "target").equals(expected)
    assert pickle.loads(pickle.dumps(graph)).links().equals(graph.links())
    assert lw.Graph.from_scipy(graph.to_scipy(), first_seen).links().equals(graph.links())
