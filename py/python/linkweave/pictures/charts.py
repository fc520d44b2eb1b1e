"""Charts of a graph's figures."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from linkweave._html import shown
from linkweave.pictures.figures import INK, add_labels, add_legend, axes_or_new, new_figure, tidy
from linkweave.pictures.scene import GREY, NO_VALUE, PALETTE, STATUS_COLORS, attribute, grouped, labels

if TYPE_CHECKING:
    from linkweave.graph import Graph, GroupStats

MAIN, SECOND = "#332288", "#88ccee"
AGAINST_CHANCE = LinearSegmentedColormap.from_list("against chance", ["#a6c4e0", "#ffffff", "#b35806"])
#: More points than this hide one another.
MAX_POINTS = 20_000


def group_stats(stats: GroupStats, top: int) -> Figure:
    groups = stats.groups.head(top)
    values = groups["group"].to_list()
    names = [shown(value, 24) or NO_VALUE for value in values]
    figure = new_figure(13, 2.4 + 0.38 * max(len(names), 3))
    sizes, matrix, balance = figure.subplots(1, 3, width_ratios=[1, 1.35, 1], sharey=True)

    palette = iter(PALETTE)
    fills = [GREY if value is None else STATUS_COLORS.get(str(value)) or next(palette, GREY) for value in values]
    _bars(
        sizes,
        names,
        groups["size"],
        [f"{size:,} ({share:.0%})" for size, share in groups.select("size", "share").rows()],
        fills,
    )
    tidy(sizes, "Nodes in each group")

    _matrix(matrix, stats.links, values, names)
    tidy(matrix, "Links from row to column")

    for offset, column, fill in [(-0.19, "inbound", MAIN), (0.19, "outbound", SECOND)]:
        bars = balance.barh(np.arange(len(names)) + offset, groups[column], height=0.36, color=fill, label=column)
        balance.bar_label(bars, [_number(count) for count in groups[column]], padding=3, fontsize=8)
    balance.margins(x=0.18)
    balance.legend(frameon=False, fontsize=9, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    _bare(balance)
    tidy(balance, "Links with other groups")
    sizes.set_ylim(max(len(names), 1) - 0.5, -0.5)
    part = f"The {len(groups)} largest of {len(stats.groups):,} groups. " if len(groups) < len(stats.groups) else ""
    figure.suptitle(
        f"{part}Modularity {stats.modularity:.2f}", x=0.01, horizontalalignment="left", fontsize=10, color="#666666"
    )
    return figure


def _matrix(ax: Axes, links: pl.DataFrame, values: list[object], names: list[str]) -> None:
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
    ratios = np.clip((observed + 1) / (expected + 1), 1 / 4, 4)
    image = ax.imshow(ratios, cmap=AGAINST_CHANCE, norm=LogNorm(1 / 4, 4), aspect="auto")
    for (row, column), count in np.ndenumerate(observed):
        color = "white" if ratios[row, column] > 2.8 else INK
        ax.text(
            column, row, _number(count), ha="center", va="center", fontsize=8 if len(values) < 9 else 6.5, color=color
        )
    ax.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor", fontsize=9)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    bar = ax.figure.colorbar(image, ax=ax, fraction=0.04, pad=0.02)
    bar.set_ticks([1 / 4, 1, 4], labels=["¼", "as by\nchance", "4\N{MULTIPLICATION SIGN}"], fontsize=8)
    bar.minorticks_off()


def degrees(graph: Graph, color: str | None, count: int, ax: Axes | None) -> Figure:
    figure, ax = axes_or_new(ax, 8 if color else 7, 6.5)
    nodes = (
        graph.nodes()
        .select("id", "indegree", "outdegree")
        .sort(pl.col("indegree") + pl.col("outdegree"), descending=True, maintain_order=True)
    )
    if color:
        groups, colors = grouped(attribute(graph, color, nodes["id"]))
        nodes = nodes.with_columns(group=groups)
        add_legend(ax, color, colors, groups.to_list())
    # Nodes with equal degrees are one point, as large as their number.
    points = nodes.group_by(pl.exclude("id"), maintain_order=True).agg(pl.col("id").first(), pl.len()).head(MAX_POINTS)
    xy, areas = points.select("outdegree", "indegree").to_numpy(), 28 * (1 + np.log2(points["len"].to_numpy()))
    fills = [colors[group] for group in points["group"]] if color else MAIN
    ax.scatter(xy[:, 0], xy[:, 1], s=areas, c=fills, alpha=0.75, edgecolors="white", linewidths=0.5)
    limits = np.maximum(xy.max(axis=0, initial=0), 1)
    ax.plot([0, limits.min()], [0, limits.min()], color=GREY, linewidth=0.8, linestyle="--", zorder=0)
    for axis, set_scale, limit in [(ax.xaxis, ax.set_xscale, limits[0]), (ax.yaxis, ax.set_yscale, limits[1])]:
        if limit > 500:
            set_scale("symlog", linthresh=1)
        else:
            axis.set_major_locator(MaxNLocator(integer=True))
        axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set(xlabel="outdegree: the nodes that it cites", ylabel="indegree: the nodes that cite it")
    ax.margins(0.08)
    tidy(ax, "Who cites and who is cited")

    prominence = (xy / limits).max(axis=1, initial=0)
    main = np.argsort(-prominence, kind="stable")[: 4 * count]
    names = labels(graph.subgraph(points["id"].gather(main))).to_list()
    names = [
        name if others == 1 else f"{name} +{others - 1:,}"
        for name, others in zip(names, points["len"].gather(main), strict=True)
    ]
    add_labels(ax, xy[main], np.sqrt(areas[main]) / 2, names, range(len(main)), count)
    return figure


def ranks(graph: Graph, top: int, by: str, color: str | None, ax: Axes | None) -> Figure:
    best = graph._top(top, by)
    ids = best.nodes()["id"]
    scores = attribute(graph, by, ids, as_numbers=True).fill_null(0)
    figure, ax = axes_or_new(ax, 8, 1 + 0.28 * max(len(ids), 3))
    fills: list[str] = [MAIN]
    if color:
        groups, colors = grouped(attribute(graph, color, ids))
        fills = [colors[group] for group in groups]
        add_legend(ax, color, colors, groups.to_list())
    texts = [f"{score:.2%}" if by == "rank" and score <= 1 else _number(score) for score in scores]
    _bars(ax, labels(best).to_list(), scores, texts, fills)
    ax.set_ylim(max(len(ids), 1) - 0.4, -0.6)
    tidy(ax, f"The top {len(ids):,} of {len(graph):,} nodes by {'PageRank' if by == 'rank' else by}")
    return figure


def summaries(graphs: Mapping[str, Graph]) -> Figure:
    table = pl.concat([graph.summary() for graph in graphs.values()], how="vertical_relaxed")
    names = [shown(name, 30) for name in graphs]
    figure = new_figure(11, 2 * (0.8 + 0.35 * len(names)))
    for ax, column in zip(figure.subplots(2, 3, sharey=True).flat, table, strict=True):
        values = column.cast(pl.Float64).fill_nan(0).fill_null(0)
        _bars(ax, names, values, [_number(value) for value in values], PALETTE)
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


def _number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() or abs(value) >= 100 else f"{value:.3g}"
