"""Charts of a graph's figures."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linkweave._html import shown
from linkweave._looks import Look
from linkweave._native import PALETTE
from linkweave._tables import frame
from linkweave.pictures.figures import NARROW, in_lines, inches, new_figure, number
from linkweave.pictures.labels import Labels
from linkweave.pictures.panel import MAIN, Panel, Place
from linkweave.pictures.scene import coloring_of, labels, to_label

if TYPE_CHECKING:
    from linkweave.graph import Graph

GREY = "#bbbbbb"
#: More points than this hide one another.
MAX_POINTS = 20_000
#: In inches, for each entry of a legend that is below its chart.
LEGEND_ROW = 0.15


def degrees(graph: Graph, look: Look, wanted: Any, legend: bool | str, place: Place) -> Figure:
    nodes = graph.nodes().select("id", x="outdegree", y="indegree" if graph.directed else _strengths(graph))
    nodes = nodes.sort(pl.col("x") + pl.col("y"), descending=True, maintain_order=True)
    coloring = coloring_of(graph, look.color, nodes["id"], look) if look.color else None
    nodes = nodes.with_columns(fill=pl.Series(coloring.colors, dtype=pl.String) if coloring else pl.lit(MAIN))
    key = coloring if legend else None
    width = inches("width", place.width or (8 if key else 7))
    below = LEGEND_ROW * len(key.legend) if key and width < NARROW else 0
    panel = Panel.at(place, width, min(0.95 * width, 6.5) + below)
    ax = panel.ax
    named = to_label(graph, nodes["id"], wanted)
    nodes = nodes.with_columns(is_named=pl.int_range(pl.len()).is_in(named if isinstance(named, list) else []))
    # Nodes with equal degrees are one point, as large as their number. One that is asked for by name stays apart.
    alike = nodes.group_by("x", "y", "fill", pl.when("is_named").then("id").alias("apart"), maintain_order=True)
    points = alike.agg(pl.first("id", "is_named"), pl.len())
    points = points.filter(pl.col("is_named") | (pl.int_range(pl.len()) < MAX_POINTS))
    xy = points.select("x", "y").to_numpy()
    areas = min(4 * panel.inches, 28) * (1 + np.log2(points["len"].to_numpy()))
    ax.scatter(xy[:, 0], xy[:, 1], s=areas, c=points["fill"].to_list(), alpha=0.75, edgecolors="white", linewidths=0.5)
    limits = np.maximum(xy.max(axis=0, initial=0), 1)
    if graph.directed:
        ax.plot([0, limits.min()], [0, limits.min()], color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    for axis, set_scale, limit in [(ax.xaxis, ax.set_xscale, limits[0]), (ax.yaxis, ax.set_yscale, limits[1])]:
        if limit > 500:
            set_scale("symlog", linthresh=1)
        else:
            axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.margins(0.08)
    ax.set_xlabel("outdegree: the nodes that it cites" if graph.directed else "degree: its neighbours", size=panel.font)
    ax.set_ylabel("indegree: the nodes that cite it" if graph.directed else "the weight of its links", size=panel.font)
    if key:
        panel.add_key(key, legend)
    panel.finish("Who cites and who is cited" if graph.directed else "Who has many ties, and who has strong ones")

    if isinstance(named, list):
        main = np.flatnonzero(points["is_named"].to_numpy())
    else:
        named = int(min(2.2 * panel.inches, 15)) if named is None else named
        main = np.argsort(-(xy / limits).max(axis=1, initial=0), kind="stable")[: 4 * named]
    names = []
    for name, count in zip(labels(graph.subgraph(points["id"].gather(main))), points["len"].gather(main), strict=True):
        names.append(name if count == 1 else f"{name} and {count - 1:,} more")
    texts = Labels(ax, xy[main], np.sqrt(areas[main]) / 2, names, panel.font - 0.5)
    if isinstance(named, list):
        texts.add_all(range(len(main)))
    else:
        texts.add_first(range(len(main)), named)
    return panel.figure


def _strengths(graph: Graph) -> pl.Series:
    links = frame(graph.to_directed()._network.links(True))
    return pl.Series(np.bincount(links["source"].to_numpy(), links["weight"].to_numpy(), len(graph)))


def ranks(graph: Graph, top: int, by: str, look: Look, legend: bool | str, place: Place) -> Figure:
    best = graph._top(top, by)
    ids = best.nodes()["id"]
    scores = graph._attribute(by, ids, as_numbers=True).fill_null(0)
    coloring = coloring_of(graph, look.color, ids, look) if look.color else None
    key = coloring if legend else None
    width = inches("width", place.width or 8)
    rows = max(len(ids), 3)
    narrow_height = 0.5 + 0.22 * rows + (LEGEND_ROW * len(key.legend) if key else 0)
    panel = Panel.at(place, width, narrow_height if width < NARROW else 1 + 0.28 * rows)
    texts = [f"{score:.2%}" if by == "rank" and score <= 1 else number(score) for score in scores]
    names = [in_lines(name, panel.letters, 2) for name in labels(best)]
    panel.add_bars(names, scores, texts, coloring.colors if coloring else [MAIN])
    if key:
        panel.add_key(key, legend)
    panel.finish(f"The top {len(ids):,} of {len(graph):,} nodes by {'PageRank' if by == 'rank' else by}")
    return panel.figure


def summaries(graphs: Mapping[str, Graph]) -> Figure:
    table = pl.concat([graph.summary() for graph in graphs.values()], how="vertical_relaxed")
    names = [shown(name, 30) for name in graphs]
    figure = new_figure(11, 2 * (0.8 + 0.35 * len(names)))
    for ax, column in zip(figure.subplots(2, 3, sharey=True).flat, table, strict=True):
        values = column.cast(pl.Float64).fill_nan(0).fill_null(0)
        panel = Panel(ax, figure.get_figwidth())
        panel.add_bars(names, values, [number(value) for value in values], PALETTE)
        panel.finish(column.name)
    return figure
