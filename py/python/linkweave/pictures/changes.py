"""A network at two dates, side by side on one layout."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform

from linkweave._settings import whole_number
from linkweave._tables import Path, expanded
from linkweave.pictures import network
from linkweave.pictures.figures import add_labels, new_figure, tidy
from linkweave.pictures.scene import Scene, compose

if TYPE_CHECKING:
    from linkweave.graph import Graph


class Style(NamedTuple):
    name: str
    color: str
    dashes: Any
    width: float


#: Each has its own dashes or weight as well as its colour, for print in grey.
STYLES = {
    "lost": Style("lost", "#d55e00", (0, (3.5, 1.5)), 1.5),
    "new": Style("new", "#004488", "solid", 1.5),
    "unknown": Style("not looked at", "#444444", (0, (1, 2)), 1.1),
    "kept": Style("kept", "#b4b4b4", "solid", 0.6),
}
#: It points along the x axis.
ARROWHEAD = np.array([0.6, -0.5 + 0.38j, -0.25, -0.5 - 0.38j])


def plot_changes(
    union: Graph,
    entities: pl.DataFrame,
    links: pl.DataFrame,
    dates: tuple[str, str],
    *,
    color: str | None = None,
    label: str | None = None,
    around: Any = None,
    hops: int = 1,
    max_nodes: int = 2000,
    seed: int = 0,
    labels: int = 20,
    path: Path | None = None,
) -> Figure:
    """Both dates as a matplotlib figure, with lost links marked on the first and new ones on the second.

    Args:
        union: Every entity, and each link that exists on either date. It gives the layout and the colours.
        entities: `id`, `rank_before` and `rank_after`, which the areas follow.
        links: `source`, `target`, the weight `before`, and `change`: "new", "lost", "kept" or "unknown".
        dates: The two titles.
        labels: The most nodes to name on each date. Those with the most marked links come first.
        path: A file to save the figure in. The other options are those of `Graph.plot`.
    """
    most_labels = whole_number("labels", labels)
    scene = compose(union, color, "rank", label, around, hops, max_nodes, seed)
    drawn = _among_nodes(links, scene)
    points = scene.nodes.select("x", "y").to_numpy()
    figure = new_figure(15, 7.6)
    axes = figure.subplots(1, 2)
    fills = network.node_colors(scene, axes[1])

    areas = []
    for ax, title, sizes, marks in zip(axes, dates, _sizes(entities, scene), _marks(drawn), strict=True):
        for change, style in STYLES.items():
            own = drawn.filter(marks == change, pl.col("source") != pl.col("target"))
            curves = network.curves(points[own["source"].to_numpy()], points[own["target"].to_numpy()])
            if change == "kept":
                _draw_kept(ax, curves, style)
            else:
                _draw_marked(ax, curves, style, _crowding(drawn))
        areas.append(network.draw_nodes(ax, points, sizes, fills, scale=0.7))
        _frame(ax, points)
        tidy(ax)
        ax.set_title(title, fontsize=13, parse_math=False)

    _add_key(figure, scene, links, drawn)
    order = _by_change(scene, drawn)
    for ax, own_areas in zip(axes, areas, strict=True):
        add_labels(ax, points, np.sqrt(own_areas) / 2, scene.nodes["label"].to_list(), order, most_labels)
    if path is not None:
        figure.savefig(expanded(path), dpi=130)
    return figure


def _among_nodes(links: pl.DataFrame, scene: Scene) -> pl.DataFrame:
    """The links between the nodes that are drawn, with their ends as positions among those."""
    ids = scene.nodes["id"].cast(pl.String)
    positions = {id: at for at, id in enumerate(ids)}
    among = links.with_columns(pl.col("source", "target", "change").cast(pl.String))
    among = among.filter(pl.col("source").is_in(ids.implode()), pl.col("target").is_in(ids.implode()))
    for end in ("source", "target"):
        among = among.with_columns(pl.Series(end, [positions[id] for id in among[end]], dtype=pl.Int64))
    return among


def _sizes(entities: pl.DataFrame, scene: Scene) -> Any:
    """A row for each date, from 0 to 1 on one scale."""
    ids = scene.nodes.select(pl.col("id").cast(pl.String))
    ranks = entities.select(pl.col("id").cast(pl.String), pl.col("rank_before", "rank_after").cast(pl.Float64))
    sizes = ids.join(ranks, on="id", how="left", maintain_order="left").drop("id").fill_null(0).to_numpy().T
    return sizes / (sizes.max(initial=0) or 1)


def _marks(links: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """How each link is drawn on each date, or null. An unknown one is marked on the date when it was not seen."""
    unseen_first = (pl.col("change") == "unknown") & (pl.col("before").fill_null(0) == 0)
    first = pl.when(unseen_first).then("change").otherwise(pl.col("change").replace({"new": None, "unknown": "kept"}))
    second = pl.when(unseen_first).then(pl.lit("kept")).otherwise(pl.col("change").replace({"lost": None}))
    marks = links.select(first=first, second=second)
    return marks["first"], marks["second"]


def _crowding(links: pl.DataFrame) -> float:
    """From 0, where each marked link can be bold, to 1, where only their density can show."""
    most = max(len(links.filter(change=change)) for change in ("lost", "new", "unknown"))
    return float(np.clip(np.log10((most + 1) / 40) / 2, 0, 1))


def _draw_kept(ax: Axes, curves: list[np.ndarray], style: Style) -> None:
    lines = LineCollection(curves, colors=style.color, linewidths=style.width, label=style.name, zorder=1)
    lines.set(alpha=0.9 * network.link_opacity(len(curves)), rasterized=len(curves) > 5000)
    ax.add_collection(lines)


def _draw_marked(ax: Axes, curves: list[np.ndarray], style: Style, crowding: float) -> None:
    if not curves:
        return
    opacity = 0.95 * 0.2**crowding
    shared = {"zorder": 2, "rasterized": len(curves) > 5000}
    lines = LineCollection(curves, colors=style.color, linewidths=style.width * (1 - 0.7 * crowding), label=style.name)
    lines.set(linestyle=style.dashes, alpha=opacity, **shared)
    ax.add_collection(lines)

    # Past the middle, and not at the end, where the heads of a hub's links would pile up under it.
    places = np.array(curves)[:, 5]
    steps = np.array(curves)[:, 6] - np.array(curves)[:, 4]
    corners = np.exp(1j * np.arctan2(steps[:, 1], steps[:, 0]))[:, None] * ARROWHEAD
    shapes = list(np.stack([corners.real, corners.imag], axis=-1))
    heads = PolyCollection(shapes, sizes=[(9 - 5.5 * crowding) ** 2], offsets=places, offset_transform=ax.transData)
    heads.set(transform=IdentityTransform(), facecolor=style.color, linewidth=0, alpha=opacity**0.5, **shared)
    ax.add_collection(heads, autolim=False)


def _frame(ax: Axes, points: Any) -> None:
    """The same limits for both dates, whichever links each has."""
    low = points.min(axis=0) if len(points) else np.zeros(2)
    high = points.max(axis=0) if len(points) else np.zeros(2)
    centre = (low + high) / 2
    reach = 0.56 * (high - low).max() or 1
    ax.set_xlim(centre[0] - reach, centre[0] + reach)
    ax.set_ylim(centre[1] - reach, centre[1] + reach)
    ax.set_aspect("equal", adjustable="box")


def _add_key(figure: Figure, scene: Scene, links: pl.DataFrame, drawn: pl.DataFrame) -> None:
    lines = []
    names = []
    for change, style in STYLES.items():
        total = (links["change"].cast(pl.String) == change).sum()
        count = (drawn["change"] == change).sum()
        if total or change != "unknown":
            lines.append(Line2D([], [], color=style.color, linestyle=style.dashes, linewidth=style.width))
            names.append(f"{style.name} ({count:,})" if count == total else f"{style.name} ({count:,} of {total:,})")
    about = "Links bend clockwise, and arrows point to the one cited. Size: rank on each date."
    legend = figure.legend(lines, names, loc="outside lower center", ncols=len(names), frameon=False, handlelength=3)
    legend.set_title(f"{scene.note}. {about}" if scene.note else about)
    legend.get_title().set(fontsize=9, color="#666666", parse_math=False)


def _by_change(scene: Scene, links: pl.DataFrame) -> list[int]:
    """Nodes with many marked links, in turn with the prominent ones, by which a reader finds their way."""
    changed = links.filter(pl.col("change") != "kept")
    counts = np.bincount(changed.select("source", "target").to_numpy().ravel(), minlength=len(scene.nodes))
    prominent = network.by_prominence(scene)
    busiest = sorted((at for at in prominent if counts[at]), key=lambda at: -counts[at])
    order = []
    for turn, at in enumerate(prominent):
        order += [*busiest[3 * turn : 3 * turn + 3], at]
    return list(dict.fromkeys(order))
