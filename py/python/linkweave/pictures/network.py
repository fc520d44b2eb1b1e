"""A network as a matplotlib figure."""

from __future__ import annotations

import numpy as np
import polars as pl
from matplotlib import colormaps, colors
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from linkweave._html import shown
from linkweave.pictures.figures import add_labels, add_legend, axes_or_new, tidy
from linkweave.pictures.scene import GREY, Scene


def plot(scene: Scene, labels: int, ax: Axes | None) -> Figure:
    figure, ax = axes_or_new(ax, 10, 8)
    nodes = scene.nodes
    points = nodes.select("x", "y").to_numpy()
    fills = node_colors(scene, ax)

    sources, targets = (scene.links[end].to_numpy() for end in ("source", "target"))
    ax.add_collection(
        LineCollection(
            curves(points[sources], points[targets]),
            colors=fills[sources] * [0.8, 0.8, 0.8, 1],
            alpha=link_opacity(len(sources)),
            linewidths=0.6,
            rasterized=len(sources) > 5000,
        )
    )

    areas = draw_nodes(ax, points, nodes["size"].to_numpy(), fills)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.05)
    key = f"{len(nodes):,} nodes and {len(sources):,} links, which bend clockwise. Size: {shown(scene.size_by)}."
    ax.text(0, 0, key, transform=ax.transAxes, fontsize=8, color="#666666", verticalalignment="top")
    tidy(ax, scene.note)
    add_labels(ax, points, np.sqrt(areas) / 2, nodes["label"].to_list(), by_prominence(scene), labels)
    return figure


def node_colors(scene: Scene, ax: Axes) -> np.ndarray:
    """Each node's colour. Their legend or their scale is put beside `ax`."""
    nodes = scene.nodes
    if "group" in nodes.columns:
        add_legend(ax, scene.color_by, scene.colors, nodes["group"].to_list())
        return colors.to_rgba_array([scene.colors[group] for group in nodes["group"]])
    scale = ScalarMappable(cmap=colormaps["viridis"].with_extremes(bad=GREY))
    fills = scale.to_rgba(np.ma.masked_invalid(nodes["amount"].to_numpy()))
    bar = ax.figure.colorbar(scale, ax=ax, shrink=0.5)
    bar.set_label(shown(scene.color_by), parse_math=False)
    return np.asarray(fills)


def draw_nodes(ax: Axes, points: np.ndarray, sizes: np.ndarray, fills: np.ndarray, scale: float = 1) -> np.ndarray:
    """Returns their areas. `sizes` are from 0 to 1."""
    largest = scale * float(np.clip(30_000 / max(len(points), 1) ** 0.75, 120, 700))
    areas: np.ndarray = largest * (0.035 + 0.965 * sizes)
    below_first = np.argsort(sizes, kind="stable")
    x, y = points[below_first].T
    ax.scatter(x, y, s=areas[below_first], c=fills[below_first], edgecolors="white", linewidths=0.5, zorder=3)
    ax.set_axis_off()
    return areas


def link_opacity(count: int) -> float:
    """The more links there are, the fainter each, so that their density still shows."""
    return float(np.clip(40 / (count + 1) ** 0.73, 0.02, 0.55))


def curves(starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    """Arcs that go clockwise from source to target, as in Gephi."""
    bends = (starts + ends) / 2 + (ends - starts)[:, ::-1] * [-0.15, 0.15]
    along = np.linspace(0, 1, 9)[None, :, None]
    return list(
        (1 - along) ** 2 * starts[:, None] + 2 * along * (1 - along) * bends[:, None] + along**2 * ends[:, None]
    )


def by_prominence(scene: Scene) -> list[int]:
    """The largest nodes, but with each group's three largest among the first, so that no cluster goes unnamed."""
    ranked = scene.nodes.with_row_index("at").sort("size", descending=True, maintain_order=True)
    group = pl.col("group") if "group" in ranked.columns else pl.col("at") // len(ranked)
    places = ranked.with_columns(place=pl.int_range(pl.len()).over(group))
    leaders = places.filter(pl.col("place") < 3, pl.col("size") > 0.1).sort("place", maintain_order=True)
    return list(dict.fromkeys([*ranked["at"][:5], *leaders["at"], *ranked["at"]]))
