"""A network at two dates, side by side on one layout."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import IdentityTransform

from linkweave._looks import Palette, look_of
from linkweave._native import PALETTE
from linkweave._settings import whole_number
from linkweave._tables import Path, expanded
from linkweave.errors import LinkweaveError
from linkweave.pictures import network
from linkweave.pictures.figures import (
    FAINT,
    NARROW,
    PAGE,
    POINTS_PER_INCH,
    PRINT_DPI,
    add_color_key,
    inches,
    new_figure,
    text_size,
    tidy,
)
from linkweave.pictures.labels import Labels
from linkweave.pictures.scene import Scene, compose

if TYPE_CHECKING:
    from linkweave._reshaping import BaseGraph


class Style(NamedTuple):
    color: str
    dashes: Any
    width: float


#: Each kind of link has its own dashes or width as well as its colour, so that a print in grey is still clear.
STYLES = {
    "lost": Style("#d55e00", (0, (3.5, 1.5)), 1.5),
    "new": Style("#004488", "solid", 1.5),
    "unknown": Style("#444444", (0, (1, 2)), 1.1),
    "kept": Style("#999999", "solid", 0.9),
}
#: The corners of an arrowhead that points along the x axis, as complex numbers, which are easy to rotate.
ARROWHEAD = np.array([0.6, -0.5 + 0.38j, -0.25, -0.5 - 0.38j])
#: With more kept links than this, their arrows would hide the changes.
MAX_KEPT_ARROWS = 150
#: The figure's height grows by this much for each inch of its width. The titles and the key take `TEXT_HEIGHT` more.
HEIGHT_PER_INCH = 0.42
TEXT_HEIGHT = 1.3
#: In inches. In a figure of this width or more, lines and arrows have their full size.
FULL_WIDTH = 15
#: In inches. From this width on, the key to the links fits on one line.
WIDE = 10
LARGER_RANK = "rank on either date"
#: The colour of the nodes, if no attribute gives them colours.
PLAIN = "#6f8fa6"


def default_color(union: BaseGraph, categories: list[str]) -> str | None:
    """The first category that puts the entities in a few groups, or else their status if it varies."""
    known = union._network.attribute_names()
    for name in [*categories, "status"]:
        if name in known and 1 < union._attribute(name).n_unique() <= len(PALETTE):
            return name
    return None


def plot_changes(
    union: BaseGraph,
    entities: pl.DataFrame,
    links: pl.DataFrame,
    dates: tuple[str, str],
    *,
    color: str | None,
    label: str | None,
    around: Any,
    hops: int,
    max_nodes: int,
    seed: int,
    labels: int,
    palette: Palette,
    width: float,
    path: Path | None,
) -> Figure:
    """Both dates as a matplotlib figure, with lost links marked on the first and new ones on the second.

    Args:
        union: Every entity, and each link that exists on either date. It gives the layout and the colours.
        entities: `id`, `rank_before` and `rank_after`, which the areas follow.
        links: `source`, `target`, the weights `before` and `after`, and `change`: "new", "lost", "kept" or "unknown".
        dates: The two titles.
        color: The attribute that colours follow. With none, all nodes have one colour.
            The other options are those of `Changes.plot`.
    """
    if inches("width", width) < NARROW:
        raise LinkweaveError(f"two networks side by side need a width of at least {NARROW} inches, not {width:g}")
    most_labels = whole_number("labels", labels)
    # Each node gets the room of the date when it is larger.
    union = union.with_nodes(entities.select("id", pl.max_horizontal("rank_before", "rank_after").alias(LARGER_RANK)))
    look = look_of(palette, color=color or "rank", size=LARGER_RANK, seed=seed)
    scene = compose(union, look, label, around, hops, max_nodes)
    drawn = _among_nodes(links, scene)
    points = scene.nodes.select("x", "y").to_numpy()

    figure = new_figure(width, HEIGHT_PER_INCH * width + TEXT_HEIGHT)
    font = text_size(width * POINTS_PER_INCH / 2)
    figure.set_layout_engine(ConstrainedLayoutEngine(h_pad=0.15, w_pad=0.1))
    axes = figure.subplots(1, 2)
    fills = to_rgba_array(scene.coloring.colors if color else [PLAIN] * len(points))
    if color:
        add_color_key(axes[1], scene.coloring, font)

    discs = []
    for ax, title, radii, marks in zip(axes, dates, _radii(entities, scene), _marks(drawn), strict=True):
        _draw_links(ax, points, drawn, marks, min(width / FULL_WIDTH, 1))
        _frame(ax, scene)
        discs.append(network.draw_nodes(ax, points, radii, fills))
        tidy(ax)
        ax.set_title(title, fontsize=font + 4, pad=12, parse_math=False)

    _add_key(figure, scene, links, drawn, font)
    order = _by_change(scene, drawn)
    figure.draw_without_rendering()
    # Each name keeps clear of its node's larger size, so that it stands at the same place on both dates.
    larger = np.sqrt(np.maximum(*(nodes.get_sizes() for nodes in discs))) / 2
    for ax, nodes in zip(axes, discs, strict=True):
        names = Labels(ax, points, larger, scene.nodes["label"].to_list(), font - 0.5)
        names.add_first(order, most_labels)
        # A dark outline shows which nodes the names belong to.
        outlines = np.full(len(points), "#ffffff")
        outlines[names.named] = "#000000"
        nodes.set_edgecolor(outlines.tolist())
    if path is not None:
        figure.savefig(expanded(path), dpi=PRINT_DPI if width < PAGE else 130)
    return figure


def _draw_links(ax: Axes, points: np.ndarray, links: pl.DataFrame, marks: pl.Series, scale: float) -> None:
    """Draw the links of one date, with lines and arrows at `scale` times their full size.

    `marks` has each link's change, or null if it is not drawn on this date.
    """
    for change in STYLES:
        chosen = links.filter(marks == change, pl.col("source") != pl.col("target"))
        curves = network.curves(points[chosen["source"].to_numpy()], points[chosen["target"].to_numpy()])
        if change == "kept":
            _draw_kept(ax, curves, scale)
        else:
            _draw_marked(ax, curves, change, _crowding(links), scale)


def _among_nodes(links: pl.DataFrame, scene: Scene) -> pl.DataFrame:
    """The links between the nodes that are drawn, with their ends as positions among those."""
    ids = scene.nodes["id"].cast(pl.String)
    positions = {id: at for at, id in enumerate(ids)}
    among = links.with_columns(pl.col("source", "target", "change").cast(pl.String))
    among = among.filter(pl.col("source").is_in(ids.implode()), pl.col("target").is_in(ids.implode()))
    for end in ("source", "target"):
        among = among.with_columns(pl.Series(end, [positions[id] for id in among[end]], dtype=pl.Int64))
    return among


def _radii(entities: pl.DataFrame, scene: Scene) -> Any:
    """The radii of the nodes, with a row for each date, on one scale. The scene has those of the larger rank."""
    ids = scene.nodes.select(pl.col("id").cast(pl.String))
    ranks = entities.select(pl.col("id").cast(pl.String), pl.col("rank_before", "rank_after").cast(pl.Float64))
    sizes = ids.join(ranks, on="id", how="left", maintain_order="left").drop("id").fill_null(0).to_numpy().T
    larger = scene.nodes["radius"].to_numpy()
    radii = larger.max(initial=0) * np.sqrt(sizes / (sizes.max(initial=0) or 1))
    return np.clip(radii, np.minimum(larger, larger.max(initial=0) / 6), larger)


def _marks(links: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    """Each link's change on the dates when it has a weight, or else null. An unknown one may still be there later."""
    first = pl.when(pl.col("before") > 0).then("change")
    second = pl.when((pl.col("after") > 0) | (pl.col("change") == "unknown")).then("change")
    marks = links.select(first=first, second=second)
    return marks["first"], marks["second"]


def _crowding(links: pl.DataFrame) -> float:
    """From 0, where each marked link can be bold, to 1, where only their density can show."""
    most = max(len(links.filter(change=change)) for change in ("lost", "new", "unknown"))
    return float(np.clip(np.log10((most + 1) / 40) / 2, 0, 1))


def _draw_kept(ax: Axes, curves: list[np.ndarray], scale: float) -> None:
    """Draw the links that were kept. If they are many, they are only a faint background for the changes."""
    style = STYLES["kept"]
    is_few = len(curves) <= MAX_KEPT_ARROWS
    opacity = min(3 / (len(curves) + 1) ** 0.42, 0.9) if is_few else 0.7 * network.link_opacity(len(curves))
    width = scale * (style.width if is_few else 0.6)
    lines = LineCollection(curves, colors=style.color, linewidths=width, label="kept")
    lines.set(alpha=opacity, zorder=1, rasterized=len(curves) > network.MAX_VECTOR_LINKS)
    ax.add_collection(lines)
    if curves and is_few:
        _draw_arrows(ax, curves, 7 * scale, facecolor=style.color, alpha=opacity, zorder=1)


def _draw_marked(ax: Axes, curves: list[np.ndarray], change: str, crowding: float, scale: float) -> None:
    if not curves:
        return
    style = STYLES[change]
    opacity = 0.95 * 0.2**crowding
    shared = {"zorder": 2, "rasterized": len(curves) > network.MAX_VECTOR_LINKS}
    width = scale * style.width * (1 - 0.7 * crowding)
    lines = LineCollection(curves, colors=style.color, linewidths=width, label=change)
    lines.set(linestyle=style.dashes, alpha=opacity, **shared)
    ax.add_collection(lines)
    _draw_arrows(ax, curves, scale * (9 - 5.5 * crowding), facecolor=style.color, alpha=opacity**0.5, **shared)


def _draw_arrows(ax: Axes, curves: list[np.ndarray], size: float, **look: Any) -> None:
    # An arrow is just past the middle of its link. At the end, the arrows to a hub would pile up under the hub.
    points = np.array(curves)
    at = network.CURVE_POINTS // 2 + 1
    places = points[:, at]
    steps = points[:, at + 1] - points[:, at - 1]
    corners = np.exp(1j * np.arctan2(steps[:, 1], steps[:, 0]))[:, None] * ARROWHEAD
    shapes = list(np.stack([corners.real, corners.imag], axis=-1))
    heads = PolyCollection(shapes, sizes=[size**2], offsets=places, offset_transform=ax.transData)
    heads.set(transform=IdentityTransform(), linewidth=0, **look)
    ax.add_collection(heads, autolim=False)


def _frame(ax: Axes, scene: Scene) -> None:
    """Set the same limits for both dates, whichever links each has."""
    box = network.bounds(scene.nodes.select("x", "y").to_numpy(), scene.nodes["radius"].to_numpy())
    centre = box.get_points().mean(axis=0)
    reach = 0.54 * max(box.size)
    ax.set_axis_off()
    ax.set_xlim(centre[0] - reach, centre[0] + reach)
    ax.set_ylim(centre[1] - reach, centre[1] + reach)
    ax.set_aspect("equal", adjustable="box")


def _add_key(figure: Figure, scene: Scene, links: pl.DataFrame, drawn: pl.DataFrame, font: float) -> None:
    lines = []
    names = []
    for change, style in STYLES.items():
        total = (links["change"].cast(pl.String) == change).sum()
        count = (drawn["change"] == change).sum()
        if total or change != "unknown":
            lines.append(Line2D([], [], color=style.color, linestyle=style.dashes, linewidth=style.width))
            name = f"{change} ({count:,})" if count == total else f"{change} ({count:,} of {total:,})"
            names.append(f"{name}: not looked at on one of the dates" if change == "unknown" else name)
    arrows = "Arrows" if len(drawn.filter(change="kept")) <= MAX_KEPT_ARROWS else "Arrows, on all but kept links,"
    about = f"Links bend clockwise. {arrows} point to the one cited. Size: rank on each date."
    is_wide = figure.get_figwidth() >= WIDE
    columns = len(names) if is_wide else 2
    legend = figure.legend(
        lines, names, loc="outside lower center", ncols=columns, frameon=False, handlelength=3, fontsize=font + 1
    )
    separator = " " if is_wide else "\n"
    legend.set_title(f"{scene.note}.{separator}{about}" if scene.note else about)
    legend.get_title().set(fontsize=font, color=FAINT, parse_math=False)


def _by_change(scene: Scene, links: pl.DataFrame) -> list[int]:
    """Order the nodes for labelling.

    Three nodes with many changed links alternate with one prominent node, by which readers find their way.
    """
    changed = links.filter(pl.col("change") != "kept")
    counts = np.bincount(changed.select("source", "target").to_numpy().ravel(), minlength=len(scene.nodes))
    prominent = network.by_prominence(scene)
    busiest = sorted((at for at in prominent if counts[at]), key=lambda at: -counts[at])
    order = []
    for turn, at in enumerate(prominent):
        order += [*busiest[3 * turn : 3 * turn + 3], at]
    return list(dict.fromkeys(order))
