"""Names beside points, placed so that they do not cover one another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox, BboxBase

from linkweave.pictures.figures import INK, as_plain_text

#: A direction from the point, and how the text is aligned there.
SIDES = [(0, 1, "center", "bottom"), (0, -1, "center", "top"), (1, 0, "left", "center"), (-1, 0, "right", "center")]
CORNERS = [
    (0.7, 0.7, "left", "bottom"),
    (-0.7, 0.7, "right", "bottom"),
    (0.7, -0.7, "left", "top"),
    (-0.7, -0.7, "right", "top"),
]
#: How much further from its point a label that was asked for may go, in lines of text.
DETOURS = [0, 1, 2, 3.5, 5, 7, 10]
HALO = [patheffects.withStroke(linewidth=2, foreground="white")]


class Labels:
    """Make it last: it needs the figure as it will be laid out.

    `radii` are in typographic points. Labels stay inside `frame`, which is in pixels, and by default is the axes.
    """

    def __init__(
        self, ax: Axes, points: Any, radii: Any, names: Sequence[str], font: float = 8.5, frame: BboxBase | None = None
    ) -> None:
        figure = ax.get_figure(root=True)
        assert figure is not None
        if frame is None:
            figure.draw_without_rendering()
            frame = Bbox.intersection(ax.get_window_extent().padded(8), figure.bbox.padded(-3)) or figure.bbox
        self._ax = ax
        self._points = points
        self._radii = radii
        self._names = names
        self._font = font
        self._frame = frame
        self._centres = ax.transData.transform(points)
        self._reach = 0.7 * radii[:, None] * figure.dpi / 72
        self._taken: list[Bbox] = []
        self.artists: list[Artist] = []

    def add_first(self, order: Sequence[int], count: int) -> None:
        """Names the first `count` points in `order` whose label fits beside them."""
        for rank, point in enumerate(order[: 4 * count]):
            text = self._text(point, self._font * (1.15 if rank < 5 and self._font > 8 else 1))
            if self._place(text, point, SIDES, 0):
                self.artists.append(text)
            else:
                text.remove()
            if len(self._taken) == count:
                return

    def add_all(self, points: Sequence[int]) -> None:
        """Names all these points. A label that has no room beside its point goes further, with a line to it."""
        for point in points:
            text = self._text(point, self._font)
            self.artists.append(text)
            detour = next((lines for lines in DETOURS if self._place(text, point, SIDES + CORNERS, lines)), None)
            if detour is None:
                self._place(text, point, SIDES + CORNERS, 0, may_overlap=True)
            elif detour:
                line = {"arrowstyle": "-", "color": INK, "linewidth": 0.4, "shrinkA": 0, "shrinkB": self._radii[point]}
                place = self._points[point]
                leader = self._ax.annotate("", place, text.get_position(), textcoords="offset points", arrowprops=line)
                leader.set(zorder=4, in_layout=False)
                self.artists.append(leader)

    def _text(self, point: int, font: float) -> Annotation:
        text = self._ax.annotate(self._names[point], self._points[point], (0, 0), textcoords="offset points")
        text.set(fontsize=font, color=INK, path_effects=HALO, zorder=5, in_layout=False)
        as_plain_text(text)
        return text

    def _place(self, text: Annotation, point: int, sides: list[Any], detour: float, may_overlap: bool = False) -> bool:
        """Puts a label on the side where it hides the least. Says whether any had room."""
        gap = self._radii[point] + 1.5 + detour * self._font

        def move(side: int) -> None:
            across, up, horizontal, vertical = sides[side]
            text.set(position=(across * gap, up * gap), horizontalalignment=horizontal, verticalalignment=vertical)

        fits = []
        for side in range(len(sides)):
            move(side)
            box = text.get_window_extent().padded(1)
            is_inside = np.all(box.min >= self._frame.min) and np.all(box.max <= self._frame.max)
            if is_inside and (may_overlap or not box.count_overlaps(self._taken)):
                is_covered = np.all(
                    (self._centres + self._reach > box.min) & (self._centres - self._reach < box.max), axis=1
                )
                fits.append(((self._radii[is_covered] ** 2).sum(), side, box))
        if fits:
            _, side, box = min(fits)
            move(side)
            self._taken.append(box)
        return bool(fits)
