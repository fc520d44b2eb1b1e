"""Building, ranking, communities and layout, beside polars, SciPy, graph-mate, igraph, NetworKit and networkx."""

import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import linkweave as lw
import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

from side_by_side.measure import Cost, Row, call, in_turns

#: `layout()` runs this many iterations. networkx is too slow for more than a few.
OUR_ITERATIONS = 500
NETWORKX_ITERATIONS = 3


def workload(options: Namespace, shape: str, links: int) -> Path:
    """A CSV file of so many generated links. It is made only once."""
    path = options.work / f"{shape}_{links}.csv"
    if not path.exists():
        part = path.with_suffix(".part")
        subprocess.run(
            [sys.executable, options.shared / "workloads/make_links.py", shape, str(links), part], check=True
        )
        part.rename(path)
    return path


def rank(options: Namespace) -> Iterator[Row]:
    ours = options.work / "ranks.csv"
    theirs = options.work / "ranks_by_scipy.csv"
    peer = [sys.executable, Path(__file__).with_name("scipy_rank.py")]
    for links, top in [(5_000_000, None), (50_000_000, None), (50_000_000, 1000)]:
        path = workload(options, "specimens", links)
        our_command = ["linkweave", "rank", path, "-o", ours]
        their_command = [*peer, path, theirs]
        if top:
            our_command += ["--top", top]
            their_command.append(top)
        cost, their_cost = in_turns((our_command, ours), (their_command, theirs), times=2)

        our_ranks, their_ranks = (
            pl.read_csv(file, schema={"id": pl.String, "rank": pl.Float64}) for file in (ours, theirs)
        )
        both = our_ranks.join(their_ranks, on="id")
        error = (both["rank"] - both["rank_right"]).abs().sum()
        assert both.height == our_ranks.height == their_ranks.height and error < 2e-9, (both.height, error)

        command = f"linkweave rank --top {top}" if top else "linkweave rank"
        measure = f"`{command}`, specimens {links:,}"
        answer = f"{both.height:,} ranks, L1 gap {error:.0e}"
        del our_ranks, their_ranks, both
        yield Row(measure, cost, f"polars {version('polars')} and SciPy {version('scipy')}", their_cost, answer)


def pagerank(options: Namespace) -> Iterator[Row]:
    import igraph
    import networkit

    graph = lw.Graph.from_links(workload(options, "web", 16_000_000))
    links = graph.to_scipy().tocoo()
    # A fresh graph each time, so that every run pays for indexing the links by target.
    copies = [graph.without_hubs(0) for _ in range(3)]
    cost, ranks = call(lambda: copies.pop().pagerank())
    ours = graph.nodes().join(ranks, on="id", maintain_order="left")["rank"].to_numpy()

    by_igraph = igraph.Graph(n=len(graph), edges=np.column_stack([links.row, links.col]), directed=True)
    by_networkit = networkit.Graph(len(graph), directed=True)
    by_networkit.addEdges((links.row.astype(np.uint64), links.col.astype(np.uint64)))

    def networkit_ranks() -> list[float]:
        # A step of this size in the L1 norm is what proves an error of 1e-9.
        sinks = networkit.centrality.SinkHandling.DistributeSinks
        ranking = networkit.centrality.PageRank(by_networkit, tol=1e-9 * 0.15 / 0.85, distributeSinks=sinks)
        ranking.norm = networkit.centrality.Norm.L1_NORM
        return ranking.run().scores()

    for name, function in [("igraph", by_igraph.pagerank), ("networkit", networkit_ranks)]:
        theirs, their_ranks = call(function)
        error = np.abs(ours - their_ranks).sum()
        assert error < 2e-9, (name, error)
        answer = f"{len(ours):,} ranks, L1 gap {error:.0e}"
        yield Row("`pagerank()`, web 16,000,000", cost, f"{name} {version(name)}", theirs, answer)


def top_ranks(options: Namespace) -> Iterator[Row]:
    """graph-mate indexes the links by target when it builds a graph, and linkweave on the first ranking."""
    import graph_mate

    graph = lw.Graph.from_links(workload(options, "web", 16_000_000))
    links = graph.to_scipy().tocoo()
    pairs = np.column_stack([links.row, links.col]).astype(np.uint32)
    frame = pl.DataFrame(pairs, schema=["source", "target"])

    def their_ranks(built: Any) -> Any:
        ranks = built.page_rank(max_iterations=1000, tolerance=1e-7, damping_factor=0.85).scores().astype(float)
        return ranks / ranks.sum()

    building, built = call(lambda: graph_mate.DiGraph.from_numpy(pairs), times=2)
    theirs, _ = call(lambda: built.page_rank(max_iterations=1000, tolerance=1e-7, damping_factor=0.85), times=5)
    copies = [graph.without_hubs(0) for _ in range(5)]
    first, top = call(lambda: copies.pop().pagerank(top=1000), times=5)
    ours = graph.nodes().join(graph.pagerank(), on="id", maintain_order="left")["rank"].to_numpy()
    later, later_top = call(lambda: graph.pagerank(top=1000), times=5)
    whole, numbered_top = call(lambda: lw.Graph.from_links(frame).pagerank(top=1000))

    error = np.abs(ours - their_ranks(built)).sum()
    assert error < 1e-5 and top.equals(later_top), error
    assert np.abs(ours[numbered_top["id"].to_numpy()] - top["rank"].to_numpy()).sum() < 2e-9
    peer = f"graph-mate {version('graph-mate')}, tolerance 1e-7"
    answer = f"L1 gap {error:.0e}"
    measure = "`pagerank(top=1000)`, web 16,000,000"
    yield Row(f"{measure}, links already indexed by target", later, peer, theirs, answer)
    yield Row(f"{measure}, first call: only the peer's are indexed", first, peer, theirs, answer)
    yield Row(f"{measure}, from integer pairs", whole, peer, Cost(building.seconds + theirs.seconds), answer)


def integer_links(options: Namespace) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    size = 1_000_000
    count = 4_000_000
    random = rng.integers(0, size, (2, count))
    by_source = random[:, random[0].argsort(kind="stable")]
    sparse_ids = rng.integers(-(2**63), 2**63, size)[random]
    parquet = options.work / "integer_links.parquet"

    def table(pairs: Any) -> pl.DataFrame:
        return pl.DataFrame({"source": pairs[0], "target": pairs[1]})

    def matrix(pairs: Any) -> Any:
        return sparse.csr_array((np.ones(count), tuple(pairs)), shape=(size, size))

    def numbered(pairs: Any) -> Any:
        return pd.factorize(pairs.ravel())[0].reshape(2, count)

    table(random).write_parquet(parquet)
    scipy = f"SciPy {version('scipy')}, `csr_array`"
    cases = [
        ("polars", table(random), random, scipy, lambda: matrix(random)),
        ("pandas", table(random).to_pandas(), random, scipy, lambda: matrix(random)),
        ("Arrow", table(random).to_arrow(), random, scipy, lambda: matrix(random)),
        ("Parquet", parquet, random, f"polars, then {scipy}", lambda: matrix(pl.read_parquet(parquet).to_numpy().T)),
        ("sorted by source", table(by_source), by_source, scipy, lambda: matrix(by_source)),
        (
            "any 64 bits",
            table(sparse_ids),
            sparse_ids,
            f"pandas' `factorize`, then {scipy}",
            lambda: matrix(numbered(sparse_ids)),
        ),
    ]
    for name, links, pairs, peer, function in cases:
        cost, graph = call(partial(lw.Graph.from_links, links), times=5)
        theirs, their_matrix = call(function, times=5)
        expected = table(pairs).group_by("source", "target").agg(weight=pl.len().cast(pl.Int64))
        assert graph.links().sort("source", "target").equals(expected.sort("source", "target"))
        assert their_matrix.nnz == expected.height
        yield Row(f"`from_links`, {count:,} integer pairs, {name}", cost, peer, theirs, f"{expected.height:,} links")


def communities(options: Namespace) -> Iterator[Row]:
    import igraph

    graph = lw.Graph.from_links(workload(options, "web", 1_600_000))
    links = graph.to_scipy().tocoo()
    undirected = igraph.Graph(n=len(graph), edges=np.column_stack([links.row, links.col]))
    # A fresh graph each time, so that every run pays for indexing the links by target.
    copies = [graph.without_hubs(0) for _ in range(3)]
    cost, found = call(lambda: copies.pop().communities())
    theirs, clustering = call(lambda: undirected.community_leiden("modularity"))
    ours = undirected.modularity(found["community"].to_list())
    assert ours > 0.99 * clustering.modularity
    answer = f"modularity {ours:.4f} against {clustering.modularity:.4f}"
    yield Row("`communities()`, web 1,600,000", cost, f"igraph {version('igraph')}, Leiden", theirs, answer)


def layout(options: Namespace) -> Iterator[Row]:
    import networkx

    pages = lw.Graph.from_links(workload(options, "web", 160_000))
    graph = pages.subgraph(pages.nodes().filter(pl.col("outdegree") > 0).head(10_000))
    cost, positions = call(graph.layout)
    by_networkx = graph.to_networkx()
    theirs, _ = call(lambda: networkx.forceatlas2_layout(by_networkx, max_iter=NETWORKX_ITERATIONS, seed=0), times=1)

    points = positions.select("x", "y").to_numpy()
    links = graph.to_scipy().tocoo()
    # Linked nodes must end far nearer to each other than random pairs do.
    anywhere = np.random.default_rng(0).permutation(links.col)
    linked, unlinked = (
        np.median(np.linalg.norm(points[links.row] - points[ends], axis=1)) for ends in (links.col, anywhere)
    )
    assert linked < unlinked / 3
    measure = f"`layout()`, {len(graph):,} nodes, an iteration"
    answer = f"linked nodes end {unlinked / linked:.0f} times nearer"
    yield Row(
        measure,
        Cost(cost.seconds / OUR_ITERATIONS),
        f"networkx {version('networkx')}, ForceAtlas2",
        Cost(theirs.seconds / NETWORKX_ITERATIONS),
        answer,
    )


SUITES = {
    "rank": rank,
    "pagerank": pagerank,
    "top-ranks": top_ranks,
    "integer-links": integer_links,
    "communities": communities,
    "layout": layout,
}
