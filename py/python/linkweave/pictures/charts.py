"""Charts of degrees, of ranks and of the summaries of graphs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linkweave._html import short_line
from linkweave._looks import Look
from linkweave._native import PALETTE
from linkweave.pictures.figures import NARROW, format_number, in_lines, inches, new_figure
from linkweave.pictures.labels import TRIES_PER_LABEL, Labels
from linkweave.pictures.panel import DEFAULT_COLOR, Panel, Place
from linkweave.pictures.scene import coloring_of, labels, to_label

if TYPE_CHECKING:
    from linkweave._reshaping import BaseGraph

GREY = "#bbbbbb"
#: More points than this hide one another.
MAX_POINTS = 20_000
#: In inches, for each entry of a legend that is below its chart.
LEGEND_ROW = 0.15
#: An axis that goes beyond this value has a logarithmic scale.
MAX_LINEAR = 500
#: The most points that are named, unless the user says otherwise.
MAX_NAMED = 15


def degrees(graph: BaseGraph, look: Look, wanted: Any, legend: bool | str, place: Place) -> Figure:
    nodes = graph.nodes().select("id", x="outdegree", y="indegree" if graph.directed else _strengths(graph))
    nodes = nodes.sort(pl.col("x") + pl.col("y"), descending=True, maintain_order=True)
    coloring = coloring_of(graph, look.color, nodes["id"], look) if look.color else None
    nodes = nodes.with_columns(fill=pl.Series(coloring.colors, dtype=pl.String) if coloring else pl.lit(DEFAULT_COLOR))

    key = coloring if legend else None
    width = inches("width", place.width or (8 if key else 7))
    below = LEGEND_ROW * len(key.legend) if key and width < NARROW else 0
    panel = Panel.at(place, width, min(0.95 * width, 6.5) + below)

    named = to_label(graph, nodes["id"], wanted)
    points = _merge_equal_nodes(nodes, keep_apart=named if isinstance(named, list) else [])
    xy = points.select("x", "y").to_numpy()
    areas = min(4 * panel.inches, 28) * (1 + np.log2(points["len"].to_numpy()))
    fills = points["fill"].to_list()
    panel.ax.scatter(xy[:, 0], xy[:, 1], s=areas, c=fills, alpha=0.75, edgecolors="white", linewidths=0.5)
    _set_up_degree_axes(panel, _limits(xy), graph.directed)
    if key:
        panel.add_key(key, legend)
    panel.finish("Who cites and who is cited" if graph.directed else "Who has many ties, and who has strong ones")

    _name_points(panel, graph, points.with_columns(radius=np.sqrt(areas) / 2), named)
    return panel.figure


def _merge_equal_nodes(nodes: pl.DataFrame, keep_apart: list[int]) -> pl.DataFrame:
    """Make one point of the nodes that have equal degrees and colours. The column `len` counts them."""
    nodes = nodes.with_columns(is_named=pl.int_range(pl.len()).is_in(keep_apart))
    alike = nodes.group_by("x", "y", "fill", pl.when("is_named").then("id").alias("apart"), maintain_order=True)
    points = alike.agg(pl.first("id", "is_named"), pl.len())
    return points.filter(pl.col("is_named") | (pl.int_range(pl.len()) < MAX_POINTS))


def _limits(xy: np.ndarray) -> Any:
    """The highest x and the highest y, each at least 1."""
    return np.maximum(xy.max(axis=0, initial=0), 1)


def _set_up_degree_axes(panel: Panel, limits: np.ndarray, directed: bool) -> None:
    ax = panel.ax
    if directed:
        # The nodes on this diagonal cite as much as they are cited.
        ax.plot([0, limits.min()], [0, limits.min()], color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    for axis, set_scale, limit in [(ax.xaxis, ax.set_xscale, limits[0]), (ax.yaxis, ax.set_yscale, limits[1])]:
        if limit > MAX_LINEAR:
            set_scale("symlog", linthresh=1)
        else:
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.margins(0.08)
    ax.set_xlabel("outdegree: the nodes that it cites" if directed else "degree: its neighbours", size=panel.font)
    ax.set_ylabel("indegree: the nodes that cite it" if directed else "the weight of its links", size=panel.font)


def _name_points(panel: Panel, graph: BaseGraph, points: pl.DataFrame, named: int | list[int] | None) -> None:
    """Name the points that the user chose, or else those that are farthest out along either axis."""
    if isinstance(named, list):
        chosen = points.filter("is_named")
        _labels_of(panel, graph, chosen).add_all(range(len(chosen)))
        return
    count = int(min(2.2 * panel.inches, MAX_NAMED)) if named is None else named
    xy = points.select("x", "y").to_numpy()
    farthest_first = np.argsort(-(xy / _limits(xy)).max(axis=1, initial=0), kind="stable")
    candidates = points[farthest_first[: TRIES_PER_LABEL * count]]
    _labels_of(panel, graph, candidates).add_first(range(len(candidates)), count)


def _labels_of(panel: Panel, graph: BaseGraph, points: pl.DataFrame) -> Labels:
    names = []
    for name, count in zip(labels(graph.subgraph(points["id"])), points["len"], strict=True):
        names.append(name if count == 1 else f"{name} and {count - 1:,} more")
    return Labels(panel.ax, points.select("x", "y").to_numpy(), points["radius"].to_numpy(), names, panel.font - 0.5)


def _strengths(graph: BaseGraph) -> pl.Series:
    """The total weight of each node's links."""
    links = graph.to_directed()._numbered_links()
    return pl.Series(np.bincount(links["source"].to_numpy(), links["weight"].to_numpy(), len(graph)))


def ranks(graph: BaseGraph, top: int, by: str, look: Look, legend: bool | str, place: Place) -> Figure:
    best = graph._top(top, by)
    ids = best.nodes()["id"]
    scores = graph._attribute(by, ids, as_numbers=True).fill_null(0)
    coloring = coloring_of(graph, look.color, ids, look) if look.color else None
    key = coloring if legend else None

    width = inches("width", place.width or 8)
    rows = max(len(ids), 3)
    narrow_height = 0.5 + 0.22 * rows + (LEGEND_ROW * len(key.legend) if key else 0)
    panel = Panel.at(place, width, narrow_height if width < NARROW else 1 + 0.28 * rows)

    texts = [f"{score:.2%}" if by == "rank" and score <= 1 else format_number(score) for score in scores]
    names = [in_lines(name, panel.letters, lines=2) for name in labels(best)]
    panel.add_bars(names, scores, texts, coloring.colors if coloring else [DEFAULT_COLOR])
    if key:
        panel.add_key(key, legend)
    panel.finish(f"The top {len(ids):,} of {len(graph):,} nodes by {'PageRank' if by == 'rank' else by}")
    return panel.figure


def summaries(graphs: Mapping[str, BaseGraph]) -> Figure:
    table = pl.concat([graph.summary() for graph in graphs.values()], how="vertical_relaxed")
    names = [short_line(name, 30) for name in graphs]
    figure = new_figure(11, 2 * (0.8 + 0.35 * len(names)))
    for ax, column in zip(figure.subplots(2, 3, sharey=True).flat, table, strict=True):
        values = column.cast(pl.Float64).fill_nan(0).fill_null(0)
        panel = Panel(ax, figure.get_figwidth())
        panel.add_bars(names, values, [format_number(value) for value in values], PALETTE)
        panel.finish(column.name)
    return figure
