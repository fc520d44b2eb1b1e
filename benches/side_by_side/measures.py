"""Centralities, cores and projections, beside igraph, NetworKit, rustworkx and SciPy."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

import linkweave as lw
import numpy as np
import polars as pl
from scipy import sparse

from side_by_side.graphs import workload
from side_by_side.measure import Cost, Row, call


def skewed_graph() -> lw.Graph:
    """10,000 nodes and 100,000 distinct links, whose targets are skewed as on the web."""
    rng = np.random.default_rng(0)
    nodes = 10_000
    links = pl.DataFrame(
        {"source": rng.integers(0, nodes, 110_000), "target": (rng.random(110_000) ** 2 * nodes).astype(int)}
    )
    links = links.filter(pl.col("source") != pl.col("target")).unique(maintain_order=True).head(100_000)
    return lw.Graph.from_links(links, nodes={"id": range(nodes)})


def pairs_of(graph: lw.Graph) -> Any:
    links = graph.to_scipy().tocoo()
    return np.column_stack([links.row, links.col])


def in_igraph(graph: lw.Graph) -> Any:
    import igraph

    return igraph.Graph(n=len(graph), edges=pairs_of(graph), directed=True)


def in_networkit(graph: lw.Graph, pairs: Any) -> Any:
    import networkit

    theirs = networkit.Graph(len(graph), directed=True)
    theirs.addEdges(tuple(np.ascontiguousarray(pairs.T, dtype=np.uint64)))
    return theirs


def by_node(graph: lw.Graph, table: pl.DataFrame, column: str) -> Any:
    """A column of scores, in the order of the graph's nodes."""
    return graph.nodes().join(table, on="id", maintain_order="left")[column].to_numpy()


def beside(measure: str, cost: Cost, ours: Any, peers: dict[str, Callable[[], Any]]) -> Iterator[Row]:
    """Times each peer, and checks that its scores equal ours."""
    for name, function in peers.items():
        theirs, scores = call(function, times=2)
        gap = np.abs(ours - np.asarray(scores)).max() / ours.max()
        assert gap < 1e-8, (name, gap)
        answer = f"{len(ours):,} scores, " + (f"largest gap {gap:.0e} of the best" if gap else "all equal")
        yield Row(measure, cost, f"{name} {version(name)}", theirs, answer)


def betweenness(_: Namespace) -> Iterator[Row]:
    import networkit
    import rustworkx

    graph = skewed_graph()
    cost, table = call(lambda: graph.betweenness(normalized=False))
    by_networkit = in_networkit(graph, pairs_of(graph))
    by_rustworkx = rustworkx.PyDiGraph()
    by_rustworkx.add_nodes_from(range(len(graph)))
    by_rustworkx.add_edges_from_no_data(list(map(tuple, pairs_of(graph).tolist())))
    peers = {
        "igraph": in_igraph(graph).betweenness,
        "networkit": lambda: networkit.centrality.Betweenness(by_networkit).run().scores(),
        "rustworkx": lambda: list(rustworkx.betweenness_centrality(by_rustworkx, normalized=False).values()),
    }
    yield from beside("`betweenness()`, 10,000 nodes, 100,000 links", cost, by_node(graph, table, "betweenness"), peers)


def harmonic(_: Namespace) -> Iterator[Row]:
    import networkit

    graph = skewed_graph()
    cost, table = call(graph.harmonic)
    by_igraph = in_igraph(graph)
    # NetworKit measures the distances from a node, and not to it.
    by_networkit = in_networkit(graph, pairs_of(graph)[:, ::-1])
    peers = {
        "igraph": lambda: by_igraph.harmonic_centrality(mode="in", normalized=False),
        "networkit": lambda: networkit.centrality.HarmonicCloseness(by_networkit, normalized=False).run().scores(),
    }
    yield from beside("`harmonic()`, 10,000 nodes, 100,000 links", cost, by_node(graph, table, "harmonic"), peers)


def hits_and_cores(options: Namespace) -> Iterator[Row]:
    whole = lw.Graph.from_links(workload(options, "web", 16_000_000))
    # igraph counts a self-link in a node's core, and networkx refuses one.
    graph = whole.filter(links=pl.col("source") != pl.col("target"))
    del whole
    by_igraph = in_igraph(graph)

    def their_authorities() -> Any:
        with warnings.catch_warnings(action="ignore"):
            scores = np.array(by_igraph.authority_score())
        return scores / scores.sum()

    for method, column, peer in [("hits", "authority", their_authorities), ("cores", "core", by_igraph.coreness)]:
        # A fresh graph each time, so that every run pays for indexing the links by target. igraph's has that index.
        copies = [graph.without_hubs(0) for _ in range(3)]
        cost, table = call(lambda: getattr(copies.pop(), method)())  # noqa: B023
        yield from beside(f"`{method}()`, web 16,000,000", cost, by_node(graph, table, column), {"igraph": peer})


def project(_: Namespace) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    shares = 2_000_000
    users = 100_000
    for items in (500, 5_000, 100_000):
        pairs = {
            "source": rng.integers(0, users, shares),
            "target": users + (rng.random(shares) ** 3 * items).astype(int),
        }
        graph = lw.Graph.from_links(pairs, nodes={"id": range(users + items)})
        matrix = (graph.to_scipy()[:users, users:] > 0).astype(np.int32)
        cost, projected = call(lambda: graph.project("target"))  # noqa: B023
        theirs, product = call(lambda: matrix.T @ matrix)  # noqa: B023

        expected = sparse.triu(product, k=1).tocoo()
        links = projected.links()
        expected_links = pl.DataFrame({"source": expected.row, "target": expected.col, "weight": expected.data})
        expected_links = expected_links.cast(pl.Int64).with_columns(pl.col("source", "target") + users)
        assert links.equals(expected_links.sort("source", "target"))
        measure = f"`project()`, {shares:,} shares of {items:,} items by {users:,} users"
        yield Row(measure, cost, f"SciPy {version('scipy')}, `A.T @ A`", theirs, f"{len(links):,} equal links")


SUITES = {"betweenness": betweenness, "harmonic": harmonic, "hits-and-cores": hits_and_cores, "project": project}
