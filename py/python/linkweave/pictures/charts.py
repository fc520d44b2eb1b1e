"""Charts of a graph's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linkweave import _native
from linkweave._html import shown
from linkweave._looks import Look
from linkweave._native import PALETTE
from linkweave._tables import frame
from linkweave.pictures.figures import FAINT, INK, add_color_key, axes_or_new, new_figure, number, tidy, wrapped
from linkweave.pictures.labels import Labels
from linkweave.pictures.scene import coloring_of, labels

if TYPE_CHECKING:
    from linkweave.graph import Graph, GroupStats

MAIN = "#332288"
SECOND = "#88ccee"
GREY = "#bbbbbb"
#: In inches. A narrower chart has its panels one above another.
NARROW = 9
AGAINST_CHANCE = LinearSegmentedColormap.from_list("against chance", ["#a6c4e0", "#ffffff", "#b35806"])
#: More points than this hide one another.
MAX_POINTS = 20_000


def group_stats(stats: GroupStats, top: int, graph: Graph | None, look: Look, width: float) -> Figure:
    """Statistics that were made by hand have no graph."""
    directed = graph is None or graph.directed
    fills = (
        []
        if graph is None
        else frame(_native.value_colors(graph._network, look.color or "", look))["color"][:top].to_list()
    )
    groups = stats.groups.head(top)
    values = groups["group"].to_list()
    names = [shown(value, 24 if width > 5 else 14) or "(none)" for value in values]
    rows = max(len(names), 3)
    if width < NARROW:
        figure = new_figure(width, 2.6 + 0.85 * rows)
        sizes, matrix, balance = figure.subplots(3, 1, sharey=True)
    else:
        figure = new_figure(width, 2.4 + 0.38 * rows)
        sizes, matrix, balance = figure.subplots(1, 3, width_ratios=[1, 1.35, 1], sharey=True)

    texts = [f"{size:,} ({share:.0%})" for size, share in groups.select("size", "share").rows()]
    _bars(sizes, names, groups["size"], texts, fills)
    tidy(sizes, "Nodes in each group")

    links = stats.links
    if not directed:
        links = pl.concat([links, links.with_columns(source="target", target="source")])
    link_count = graph._network.size()[1] if graph is not None else 0
    mean_weight = float(stats.links["observed"].sum()) / link_count if link_count else 1
    _matrix(matrix, links, values, names, mean_weight or 1)
    tidy(matrix, "Links from row to column" if directed else "Links between groups")

    # Not the groups' own colours, which would mean something else here.
    kinds = [(-0.19, "inbound", "#555555"), (0.19, "outbound", "#c8c8c8")] if directed else [(0, "outbound", "#555555")]
    for offset, column, fill in kinds:
        bars = balance.barh(np.arange(len(names)) + offset, groups[column], 0.72 / len(kinds), color=fill, label=column)
        balance.bar_label(bars, [number(count) for count in groups[column]], padding=3, fontsize=8)
    balance.margins(x=0.18)
    if directed:
        balance.legend(frameon=False, fontsize=9, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    _bare(balance)
    tidy(balance, "Links with other groups")
    sizes.set_ylim(max(len(names), 1) - 0.5, -0.5)

    part = f"The {len(groups)} largest of {len(stats.groups):,} groups. " if len(groups) < len(stats.groups) else ""
    test = "" if stats.p_value is None else f", p = {stats.p_value:.2g}"
    title = f"{part}Modularity {stats.modularity:.2f}{test}"
    heading = figure.suptitle(title, x=0.01, horizontalalignment="left", fontsize=10, color=FAINT)
    if width < NARROW:
        for text in figure.findobj(Text):
            text.set_fontsize(max(0.75 * text.get_fontproperties().get_size(), 6))
        for ax in figure.axes:
            ax.tick_params(labelsize=7)
    wrapped(heading, 70 * width)
    return figure


def _matrix(ax: Axes, links: pl.DataFrame, values: list[object], names: list[str], one_link: float) -> None:
    """Numbers are counts; colours compare them with what the groups' degrees alone would give."""
    positions, (observed, expected) = (
        {value: at for at, value in enumerate(values)},
        np.zeros((2, len(values), len(values))),
    )
    for source, target, count, chance in links.select("source", "target", "observed", "expected").iter_rows():
        if source in positions and target in positions:
            observed[positions[source], positions[target]], expected[positions[source], positions[target]] = (
                count,
                chance,
            )
    if not values:
        return
    # One link is added to each side, or a group of two nodes would have the strongest colours.
    ratios = np.clip((observed + one_link) / (expected + one_link), 1 / 4, 4)
    image = ax.imshow(ratios, cmap=AGAINST_CHANCE, norm=LogNorm(1 / 4, 4), aspect="auto")
    for (row, column), count in np.ndenumerate(observed):
        color = "white" if ratios[row, column] > 2.8 else INK
        ax.text(
            column, row, number(count), ha="center", va="center", fontsize=8 if len(values) < 9 else 6.5, color=color
        )
    ax.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor", fontsize=9)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(image, ax=ax, fraction=0.04, pad=0.02)
    bar.set_ticks([1 / 4, 1, 4], labels=["¼", "as by\nchance", "4\N{MULTIPLICATION SIGN}"], fontsize=8)
    bar.minorticks_off()


def degrees(graph: Graph, look: Look, count: int, ax: Axes | None) -> Figure:
    nodes = graph.nodes().select("id", x="outdegree", y="indegree" if graph.directed else _strengths(graph))
    nodes = nodes.sort(pl.col("x") + pl.col("y"), descending=True, maintain_order=True)
    coloring = coloring_of(graph, look.color, nodes["id"], look) if look.color else None
    nodes = nodes.with_columns(fill=pl.Series(coloring.colors, dtype=pl.String) if coloring else pl.lit(MAIN))
    figure, ax = axes_or_new(ax, 8 if coloring else 7, 6.5)
    if coloring:
        add_color_key(ax, coloring)
    # Nodes with equal degrees are one point, as large as their number.
    points = nodes.group_by(pl.exclude("id"), maintain_order=True).agg(pl.col("id").first(), pl.len()).head(MAX_POINTS)
    xy = points.select("x", "y").to_numpy()
    areas = 28 * (1 + np.log2(points["len"].to_numpy()))
    ax.scatter(xy[:, 0], xy[:, 1], s=areas, c=points["fill"].to_list(), alpha=0.75, edgecolors="white", linewidths=0.5)
    limits = np.maximum(xy.max(axis=0, initial=0), 1)
    if graph.directed:
        ax.plot([0, limits.min()], [0, limits.min()], color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    for axis, set_scale, limit in [(ax.xaxis, ax.set_xscale, limits[0]), (ax.yaxis, ax.set_yscale, limits[1])]:
        if limit > 500:
            set_scale("symlog", linthresh=1)
        else:
            axis.set_major_locator(MaxNLocator(integer=True))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.margins(0.08)
    if graph.directed:
        ax.set(xlabel="outdegree: the nodes that it cites", ylabel="indegree: the nodes that cite it")
        tidy(ax, "Who cites and who is cited")
    else:
        ax.set(xlabel="degree: its neighbours", ylabel="the weight of its links")
        tidy(ax, "Who has many ties, and who has strong ones")

    prominence = (xy / limits).max(axis=1, initial=0)
    main = np.argsort(-prominence, kind="stable")[: 4 * count]
    names = labels(graph.subgraph(points["id"].gather(main))).to_list()
    names = [
        name if others == 1 else f"{name} +{others - 1:,}"
        for name, others in zip(names, points["len"].gather(main), strict=True)
    ]
    Labels(ax, xy[main], np.sqrt(areas[main]) / 2, names).add_first(range(len(main)), count)
    return figure


def _strengths(graph: Graph) -> pl.Series:
    links = frame(graph.to_directed()._network.links(True))
    return pl.Series(np.bincount(links["source"].to_numpy(), links["weight"].to_numpy(), len(graph)))


def ranks(graph: Graph, top: int, by: str, look: Look, ax: Axes | None) -> Figure:
    best = graph._top(top, by)
    ids = best.nodes()["id"]
    scores = graph._attribute(by, ids, as_numbers=True).fill_null(0)
    coloring = coloring_of(graph, look.color, ids, look) if look.color else None
    figure, ax = axes_or_new(ax, 8, 1 + 0.28 * max(len(ids), 3))
    if coloring:
        add_color_key(ax, coloring)
    texts = [f"{score:.2%}" if by == "rank" and score <= 1 else number(score) for score in scores]
    _bars(ax, labels(best).to_list(), scores, texts, coloring.colors if coloring else [MAIN])
    ax.set_ylim(max(len(ids), 1) - 0.4, -0.6)
    tidy(ax, f"The top {len(ids):,} of {len(graph):,} nodes by {'PageRank' if by == 'rank' else by}")
    return figure


def summaries(graphs: Mapping[str, Graph]) -> Figure:
    table = pl.concat([graph.summary() for graph in graphs.values()], how="vertical_relaxed")
    names = [shown(name, 30) for name in graphs]
    figure = new_figure(11, 2 * (0.8 + 0.35 * len(names)))
    for ax, column in zip(figure.subplots(2, 3, sharey=True).flat, table, strict=True):
        values = column.cast(pl.Float64).fill_nan(0).fill_null(0)
        _bars(ax, names, values, [number(value) for value in values], PALETTE)
        ax.set_ylim(len(names) - 0.4, -0.6)
        tidy(ax, column.name)
    return figure


def _bars(ax: Axes, names: Sequence[str], values: pl.Series, texts: Sequence[str], fills: Sequence[str]) -> None:
    bars = ax.barh(range(len(names)), values.to_numpy(), color=fills or MAIN, height=0.72)
    ax.bar_label(bars, list(texts), padding=3, fontsize=8.5)
    ax.set_yticks(range(len(names)), names, fontsize=9.5)
    ax.set_xlim(0, 1.3 * (values.to_numpy().max(initial=0) or 1))
    _bare(ax)


def _bare(ax: Axes) -> None:
    """The bars carry their values, and need no scale."""
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    ax.tick_params(length=0)
