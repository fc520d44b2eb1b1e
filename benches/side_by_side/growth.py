"""How time grows from about 100,000 nodes to about a million: communities, and GEXF and GraphML written and read."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

import linkweave as lw
import numpy as np
import polars as pl

from side_by_side import graphs
from side_by_side.measure import Cost, Row, call

#: Links in the smaller graph of each shape. The larger has ten times as many.
SHAPES = {"web": 1_600_000, "specimens": 150_000, "random": 500_000}
#: A little under what each shape reaches at both sizes.
LEAST_MODULARITY = {"web": 0.9, "specimens": 0.65, "random": 0.29}
#: Measures a graph, and gives its checked answer.
Measure = Callable[[Namespace, str, lw.Graph], tuple[Cost, str]]


def graph_of(options: Namespace, shape: str, links: int) -> lw.Graph:
    if shape != "random":
        return lw.Graph.from_links(graphs.workload(options, shape, links))
    ends = np.random.default_rng(0).integers(0, links // 5, (2, links))
    return lw.Graph.from_links(pl.DataFrame({"source": ends[0], "target": ends[1]}))


def runs_for(graph: lw.Graph) -> int:
    return 5 if len(graph) < 300_000 else 2


def modularity(graph: lw.Graph, communities: np.ndarray) -> float:
    links = graph.to_scipy().tocoo()
    sources = communities[links.row]
    targets = communities[links.col]
    shares = np.bincount(np.concatenate([sources, targets])) / (2 * links.nnz)
    return float(np.mean(sources == targets) - np.sum(shares**2))


def communities(options: Namespace, shape: str, graph: lw.Graph) -> tuple[Cost, str]:
    # A fresh graph each time, so that every run pays for indexing the links by target.
    copies = [graph.without_hubs(0) for _ in range(runs_for(graph))]
    cost, found = call(lambda: copies.pop().communities(), len(copies))
    quality = modularity(graph, found["community"].to_numpy())
    assert quality > LEAST_MODULARITY[shape], quality
    return cost, f"modularity {quality:.4f}"


def write(path: Path, graph: lw.Graph) -> None:
    path.unlink(missing_ok=True)
    graph.write(path)


def writing(ending: str) -> Measure:
    def measure(options: Namespace, shape: str, graph: lw.Graph) -> tuple[Cost, str]:
        path = options.work / f"written.{ending}"
        cost, _ = call(lambda: write(path, graph), runs_for(graph))
        with path.open("rb") as file:
            assert sum(line.startswith(b"  <edge ") for line in file) == graph.links().height
        size = path.stat().st_size
        path.unlink()
        return cost, f"{size / 1e6:,.0f} MB"

    return measure


def reading(ending: str) -> Measure:
    def measure(options: Namespace, shape: str, graph: lw.Graph) -> tuple[Cost, str]:
        path = options.work / f"written.{ending}"
        write(path, graph)
        cost, read = call(lambda: lw.Graph.read(path), runs_for(graph))
        path.unlink()
        assert read.links().equals(graph.links().cast({"source": pl.String, "target": pl.String}))
        return cost, "the same links"

    return measure


def growth(options: Namespace, measures: dict[str, Measure]) -> Iterator[Row]:
    """The peer is ten times our own time on the smaller graph. A ratio of 1 means that time grows with the size."""
    for shape, links in SHAPES.items():
        small = graph_of(options, shape, links)
        large = graph_of(options, shape, 10 * links)
        for name, measure in measures.items():
            small_cost, _ = measure(options, shape, small)
            cost, answer = measure(options, shape, large)
            yield Row(
                f"{name}, {shape}, {len(large):,} nodes",
                cost,
                f"ten times our time on {len(small):,} nodes",
                Cost(10 * small_cost.seconds),
                f"{cost.seconds / small_cost.seconds:.1f} times as long; {answer}",
            )


def communities_growth(options: Namespace) -> Iterator[Row]:
    return growth(options, {"`communities()`": communities})


def files_growth(options: Namespace) -> Iterator[Row]:
    measures = {}
    for name in ("GEXF", "GraphML"):
        measures[f"writing {name}"] = writing(name.lower())
        measures[f"reading {name}"] = reading(name.lower())
    return growth(options, measures)


SUITES = {"communities-growth": communities_growth, "files-growth": files_growth}
