"""Names beside points, placed so that they cover neither one another nor the points that are named."""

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

#: The directions in which a label may stand from its point, the usual ones first.
SIDES = [(0, 1), (0, -1), (1, 0), (-1, 0), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)]
#: How much further from its point an important label may go, in lines of text.
DETOURS = [0, 1, 2, 3.5, 5, 7, 10]
#: This many of the first points are named even if they need a detour.
LEADING = 5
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
        self._pixels_a_point = figure.dpi / 72
        self._centres = ax.transData.transform(points)
        self._reach = 0.7 * radii[:, None] * self._pixels_a_point
        self._taken: list[Bbox] = []
        self._stays_clear = np.zeros(len(radii), dtype=bool)
        self.artists: list[Artist] = []
        self.named: list[int] = []
        #: The point whose name is bold.
        self.bold: int | None = None

    def add_first(self, order: Sequence[int], count: int) -> None:
        """Names the first `count` points in `order` whose label has room."""
        self._stays_clear[list(order[: min(count, 2 * LEADING)])] = True
        for rank, point in enumerate(order[: 4 * count]):
            if any(box.contains(*self._centres[point]) for box in self._taken):
                continue
            is_leading = rank < LEADING
            text = self._text(point, self._font * (1.15 if is_leading and self._font > 8 else 1))
            if not self._place(text, point, DETOURS if is_leading else [0]):
                text.remove()
            if len(self._taken) == count:
                return

    def add_all(self, points: Sequence[int]) -> None:
        """Names all these points, on top of others if there is no other way."""
        self._stays_clear[list(points)] = True
        for point in points:
            text = self._text(point, self._font)
            if not (self._place(text, point, DETOURS) or self._place(text, point, [0], may_overlap=True)):
                self.artists.append(text)

    def _text(self, point: int, font: float) -> Annotation:
        text = self._ax.annotate(self._names[point], self._points[point], (0, 0), textcoords="offset points")
        text.set(fontsize=font, color=INK, path_effects=HALO, zorder=5, in_layout=False, ha="center", va="center")
        if point == self.bold:
            text.set_fontweight("bold")
        as_plain_text(text)
        return text

    def _place(self, text: Annotation, point: int, detours: Sequence[float], may_overlap: bool = False) -> bool:
        """Puts a label as near as it can, on the side where it hides the least. Says whether it had room."""
        centred = text.get_window_extent()
        half_size = np.array(centred.size) / 2 / self._pixels_a_point
        for detour in detours:
            gap = self._radii[point] + 1.5 + detour * self._font
            fits = []
            for side in SIDES:
                offset = gap * np.array(side) + half_size * np.sign(side)
                box = centred.translated(*offset * self._pixels_a_point).padded(1)
                covered = self._covered_by(box)
                is_inside = np.all(box.min >= self._frame.min) and np.all(box.max <= self._frame.max)
                is_free = not box.count_overlaps(self._taken) and not self._stays_clear[covered].any()
                if is_inside and (is_free or may_overlap):
                    fits.append(((self._radii[covered] ** 2).sum(), side, offset, box))
            if not fits:
                continue
            _, side, offset, box = min(fits, key=lambda fit: fit[0])
            text.set_position(offset)
            self.artists.append(text)
            self._taken.append(box)
            self.named.append(point)
            self._stays_clear[point] = True
            if detour:
                self._add_line(point, (gap * side[0], gap * side[1]))
            return True
        return False

    def _covered_by(self, box: BboxBase) -> Any:
        return np.all((self._centres + self._reach > box.min) & (self._centres - self._reach < box.max), axis=1)

    def _add_line(self, point: int, offset: tuple[float, float]) -> None:
        line = {"arrowstyle": "-", "color": INK, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 0.5 * self._radii[point]}
        leader = self._ax.annotate("", self._points[point], offset, textcoords="offset points", arrowprops=line)
        leader.set(zorder=4, in_layout=False)
        self.artists.append(leader)
