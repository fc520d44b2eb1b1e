"""A network as a matplotlib figure."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform

from linkweave._feedback import counted
from linkweave._html import short_line
from linkweave.errors import LinkweaveError
from linkweave.pictures.figures import NARROW, POINTS_PER_INCH, inches, new_figure, text_size, wrap_text
from linkweave.pictures.keys import Keys, KeyTexts, Room
from linkweave.pictures.labels import LEADING, Labels
from linkweave.pictures.scene import Scene

#: The share of its room that the network takes. The rest is for labels.
FILL = 0.96
#: Links are made paler if they would cover the network more than this many times over.
MOST_INK = 0.55
#: More links than this are saved as an image, even in a PDF or an SVG.
MAX_VECTOR_LINKS = 5000
#: How many points each curved link is drawn through.
CURVE_POINTS = 9


class Options(NamedTuple):
    #: How many nodes to name, or which, by their positions.
    labels: int | list[int] | None
    #: Whether to show each legend, or its title.
    legend: bool | str
    size_legend: bool | str
    weighted: bool
    link_opacity: float | None
    caption: str | bool


def plot(scene: Scene, options: Options, width: float, height: float | None, ax: Axes | None) -> Figure:
    if options.link_opacity is not None and not 0 <= options.link_opacity <= 1:
        raise LinkweaveError(f"link_opacity must be from 0 to 1, not {options.link_opacity}")
    if ax is not None:
        NetworkPlot(scene, options, ax).draw()
        return ax.get_figure(root=True)  # type: ignore[return-value]

    # A narrow figure starts too tall, and is then cut to the height that the network and its legends need.
    fits_height = inches("width", width) < NARROW and height is None
    figure = new_figure(width, height or (3 * width if fits_height else 0.8 * width))
    drawn = NetworkPlot(scene, options, figure.add_subplot())
    if fits_height:
        figure.set_size_inches(width, figure.get_figheight() - drawn.spare_height() / POINTS_PER_INCH)
    drawn.draw(only_below=fits_height)
    figure.on_resize = drawn.draw
    return figure


class NetworkPlot:
    """A scene that is drawn in some axes. Everything except the title stays inside the axes."""

    def __init__(self, scene: Scene, options: Options, ax: Axes) -> None:
        self._scene = scene
        self._options = options
        self._ax = ax
        self._artists: list[Artist] = []
        self._points = scene.nodes.select("x", "y").to_numpy()
        self._radii = scene.nodes["radius"].to_numpy()
        self._bounds = bounds(self._points, self._radii)

    def spare_height(self) -> float:
        """How many points of height are unused, if the network fills the width and the legends are below it."""
        _, room, _ = self._add_keys(only_below=True)
        return room.height - room.width * float(np.clip(self._bounds.height / self._bounds.width, 0.6, 1.1))

    def draw(self, only_below: bool = False) -> None:
        """Draw the scene, in place of any earlier drawing. With `only_below`, no legend goes beside the network."""
        ax = self._ax
        keys, room, font = self._add_keys(only_below)
        scale = FILL * max(min(room.width / self._bounds.width, room.height / self._bounds.height), 1e-300)
        middle = np.array([room.width / 2, room.bottom + room.height / 2])
        left, bottom = self._bounds.get_points().mean(axis=0) - middle / scale
        ax.set(xlim=(left, left + keys.width / scale), ylim=(bottom, bottom + keys.height / scale))
        ax.set_aspect("equal", adjustable="box")

        side = min(room.width, room.height)
        fills = to_rgba_array(self._scene.coloring.colors)
        thickness = float(np.clip(side / 450, 0.5, 1))
        self._artists.append(ax.add_collection(self._links(fills, thickness, scale), autolim=False))
        nodes = draw_nodes(ax, self._points, self._radii, fills)
        nodes.samples = [(dot, radius) for dot, (_, radius) in zip(keys.size_dots, keys.size_samples, strict=True)]
        self._artists.append(nodes)

        corners = [(0, room.bottom / keys.height), (room.width / keys.width, 1)]
        labels = self._add_labels(Bbox(ax.transAxes.transform(corners)), scale, font, side)
        # On a scale of colours, pale nodes need an outline. A dark one shows which nodes the names belong to.
        outlines = np.full(len(fills), "#888888" if self._scene.coloring.gradient else "#ffffff")
        outlines[labels.named] = "#000000"
        nodes.set_edgecolor(outlines.tolist())

    def _add_labels(self, frame: Bbox, scale: float, font: float, side: float) -> Labels:
        """`frame` is the network's room in pixels, and `side` is its shorter side in points."""
        names = self._scene.nodes["label"].to_list()
        labels = Labels(self._ax, self._points, self._radii * scale, names, font - 0.5, frame)
        labels.bold = self._scene.centre
        wanted = self._options.labels
        if wanted is None:
            # One label for each square of about an inch.
            wanted = int(np.clip(side**2 / 5000, 5, 30))
        if isinstance(wanted, list):
            labels.add_all(wanted)
        else:
            labels.add_first(by_prominence(self._scene), wanted)
        self._artists += labels.artists
        return labels

    def _add_keys(self, only_below: bool) -> tuple[Keys, Room, float]:
        """Clear the axes and add the legends. Give them, the room that is left, and a size of text that suits it."""
        ax = self._ax
        for artist in self._artists:
            if artist.axes is not None:
                artist.remove()
        ax.set_axis_off()
        ax.set_aspect("auto")
        figure = ax.get_figure(root=True)
        assert figure is not None
        figure.draw_without_rendering()
        width = ax.get_window_extent().width * POINTS_PER_INCH / figure.dpi
        font = text_size(width)
        if self._scene.note:
            wrap_text(ax.set_title(self._scene.note, loc="left", fontsize=font + 1), width)
            figure.draw_without_rendering()

        color_title = _title(self._options.legend, self._scene.coloring.attribute)
        size_title = _title(self._options.size_legend, self._scene.size_by)
        keys = Keys(ax, self._scene, font, KeyTexts(color_title, size_title, self._caption()))
        room = keys.add(FILL * min(keys.width / self._bounds.width, keys.height / self._bounds.height), only_below)
        self._artists = keys.artists
        return keys, room, font

    def _caption(self) -> str:
        scene = self._scene
        if self._options.caption is not True:
            return str(self._options.caption or "")
        caption = f"{counted(len(scene.nodes), 'node')} and {counted(len(scene.links), 'link')}"
        caption += ", which bend clockwise." if scene.graph.directed and len(scene.links) > 1 else "."
        if self._options.weighted:
            caption += " Heavy links are wider."
        if scene.size_by and not self._options.size_legend:
            caption += f" Size: {short_line(scene.size_by)}."
        return caption

    def _links(self, fills: np.ndarray, thickness: float, scale: float) -> LineCollection:
        """`scale` is the points that a unit of the layout takes."""
        if self._scene.coloring.gradient:
            fills = np.broadcast_to([0.7, 0.7, 0.7, 1], fills.shape)
        links = self._scene.links
        sources = links["source"].to_numpy()
        targets = links["target"].to_numpy()
        starts = self._points[sources]
        ends = self._points[targets]
        if self._scene.graph.directed:
            lines = curves(starts, ends)
            colors = fills[sources]
        else:
            lines = list(np.stack([starts, ends], axis=1))
            colors = (fills[sources] + fills[targets]) / 2
        # The columns are red, green, blue and opacity. A link is a little darker than its node.
        colors = colors * [0.8, 0.8, 0.8, link_opacity(len(links))]

        widths = np.full(len(links), 0.6 * thickness)
        if self._options.weighted and len(links):
            weights = links["weight"].to_numpy()
            # The 98th percentile is the reference, so that a few huge weights do not make all other links thin.
            heaviness = np.minimum(np.sqrt(weights / (np.quantile(weights, 0.98) or 1)), 1.3)
            widths *= 0.6 + 3 * heaviness**2
            colors[:, 3] = np.minimum(colors[:, 3] * (0.7 + 1.3 * heaviness), 0.8)
        if self._options.link_opacity is None:
            lengths = np.linalg.norm(ends - starts, axis=1)
            ink = (lengths * widths * colors[:, 3]).sum() / (self._bounds.width * self._bounds.height * scale)
            # The links become paler, and not more transparent, because an image has too few steps of opacity.
            colors[:, :3] = 1 - (1 - colors[:, :3]) * max(MOST_INK / max(ink, MOST_INK), 0.35)
        else:
            colors[:, 3] = self._options.link_opacity
        return LineCollection(lines, colors=colors, linewidths=widths, rasterized=len(links) > MAX_VECTOR_LINKS)


def _title(option: bool | str, usual: str | None) -> str | None:
    if isinstance(option, str):
        return option
    return usual if option else None


class Discs(PathCollection):
    """Nodes whose radii are in the units of the layout, so that they stay apart at any size of the figure."""

    def __init__(self, radii: np.ndarray, **options: Any) -> None:
        super().__init__([Path.circle(radius=0.5)], sizes=np.ones(len(radii)), **options)
        self.set_transform(IdentityTransform())
        self._radii = radii
        #: The dots of a legend, each with the radius that it stands for.
        self.samples: list[tuple[Any, float]] = []

    def fit(self) -> None:
        assert self.axes is not None
        origin, unit = self.axes.transData.transform([(0, 0), (1, 0)])
        scale = abs(unit[0] - origin[0]) * POINTS_PER_INCH / self.axes.figure.dpi
        self.set_sizes((2 * scale * self._radii) ** 2)
        self.set_linewidth(np.minimum(0.15 * scale * self._radii, 0.5))
        for dot, radius in self.samples:
            dot.set_markersize(2 * scale * radius)

    def draw(self, renderer: RendererBase) -> None:
        self.fit()
        super().draw(renderer)


def draw_nodes(ax: Axes, points: np.ndarray, radii: np.ndarray, fills: np.ndarray) -> Discs:
    """Draw the nodes. The limits of the axes must already be set."""
    nodes = Discs(radii, offsets=points, offset_transform=ax.transData, facecolors=fills, edgecolors="white", zorder=3)
    ax.add_collection(nodes, autolim=False)
    nodes.fit()
    return nodes


def bounds(points: np.ndarray, radii: np.ndarray) -> Bbox:
    """The box around the nodes. If they are few, it has extra room, so that they are not drawn huge."""
    if not len(points):
        return Bbox.unit()
    box = Bbox([(points - radii[:, None]).min(axis=0), (points + radii[:, None]).max(axis=0)])
    least = max(16 * radii.max(), 0.1 * max(box.size)) or 1
    return box.padded(*np.maximum(least - np.array(box.size), 0) / 2)


def link_opacity(count: int) -> float:
    """The more links there are, the fainter each, so that their density still shows."""
    return float(np.clip(40 / (count + 1) ** 0.73, 0.02, 0.55))


def curves(starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    """Arcs that go clockwise from source to target, as in Gephi."""
    bends = (starts + ends) / 2 + (ends - starts)[:, ::-1] * [-0.15, 0.15]
    along = np.linspace(0, 1, CURVE_POINTS)[None, :, None]
    return list(
        (1 - along) ** 2 * starts[:, None] + 2 * along * (1 - along) * bends[:, None] + along**2 * ends[:, None]
    )


def by_prominence(scene: Scene) -> list[int]:
    """Order the nodes by size, but put each group's three largest early, so that every cluster gets a label."""
    groups = pl.Series(scene.coloring.group_of or [0] * len(scene.nodes), dtype=pl.Int64)
    nodes = scene.nodes.with_columns(group=groups).with_row_index("at")
    ranked = nodes.sort("size", descending=True, maintain_order=True)
    places = ranked.with_columns(place=pl.int_range(pl.len()).over("group"))
    leaders = places.filter(pl.col("place") < 3, pl.col("size") > 0.1 * pl.max("size"))
    leaders = leaders.sort("place", maintain_order=True)
    centre = [] if scene.centre is None else [scene.centre]
    return list(dict.fromkeys([*centre, *ranked["at"][:LEADING], *leaders["at"], *ranked["at"]]))
