"""Names beside points, placed so that they cover neither one another nor the points that are named."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import patheffects
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox, BboxBase

from linkweave.pictures.figures import INK, POINTS_PER_INCH, as_plain_text

#: The directions in which a label may stand from its point, the usual ones first.
SIDES = [(0, 1), (0, -1), (1, 0), (-1, 0), (0.7, 0.7), (-0.7, 0.7), (0.7, -0.7), (-0.7, -0.7)]
#: How much further from its point an important label may go, in lines of text.
DETOURS = [0, 1, 2, 3.5, 5, 7, 10]
#: This many of the first points are named even if they need a detour.
LEADING = 5
#: To name a number of points, this many times as many are tried.
TRIES_PER_LABEL = 4
#: When places are compared, one confusion is as bad as a detour of this many lines.
CONFUSION_COST = 5
HALO = [patheffects.withStroke(linewidth=2, foreground="white")]


class Spot(NamedTuple):
    """A place for a label. Offsets are from its point, in typographic points."""

    #: How many things could make a reader take it for another point's.
    confusions: int
    detour: float
    #: The area of the points under it.
    hidden: float
    offset: Any
    #: Where a line from the point would meet it.
    anchor: Any
    box: BboxBase


class Labels:
    """Places names beside points. Create it after everything else, because it measures the finished figure.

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
        self._pixels_per_point = figure.dpi / POINTS_PER_INCH
        self._centres = ax.transData.transform(points)
        self._reach = 0.7 * radii[:, None] * self._pixels_per_point
        #: The boxes of the labels and of the lines that are already placed, in pixels.
        self._taken: list[BboxBase] = []
        self._lines: list[BboxBase] = []
        #: For each point, whether labels must not cover it.
        self._is_protected = np.zeros(len(radii), dtype=bool)
        self.artists: list[Artist] = []
        self.named: list[int] = []
        #: The point whose name is bold.
        self.bold: int | None = None

    def add_first(self, order: Sequence[int], count: int) -> None:
        """Names the first `count` points in `order` whose label has room."""
        self._is_protected[list(order[: min(count, 2 * LEADING)])] = True
        for rank, point in enumerate(order[: TRIES_PER_LABEL * count]):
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
        self._is_protected[list(points)] = True
        for point in points:
            text = self._text(point, self._font)
            if self._place(text, point, DETOURS):
                continue
            if not self._place(text, point, [0], may_overlap=True):
                # The label has no room inside the frame, so it stays on top of its point.
                self.artists.append(text)

    def _text(self, point: int, font: float) -> Annotation:
        text = self._ax.annotate(self._names[point], self._points[point], (0, 0), textcoords="offset points")
        text.set(fontsize=font, color=INK, path_effects=HALO, zorder=5, in_layout=False, ha="center", va="center")
        if point == self.bold:
            text.set_fontweight("bold")
        as_plain_text(text)
        return text

    def _place(self, text: Annotation, point: int, detours: Sequence[float], may_overlap: bool = False) -> bool:
        """Puts a label as near as it can without confusion, where it hides the least. Says whether it had room."""
        centred = text.get_window_extent()
        spots = []
        for detour in detours:
            spots += self._spots(centred, point, detour, may_overlap)
            if any(not spot.confusions for spot in spots):
                break
        if len(detours) == 1 and not may_overlap:
            spots = [spot for spot in spots if not spot.confusions]
        if not spots:
            return False

        best = min(spots, key=lambda spot: (CONFUSION_COST * spot.confusions + spot.detour, spot.hidden))
        text.set_position(best.offset)
        self.artists.append(text)
        self._taken.append(best.box)
        self.named.append(point)
        self._is_protected[point] = True
        if best.detour:
            self._add_line(point, best.anchor)
        return True

    def _spots(self, centred: BboxBase, point: int, detour: float, may_overlap: bool) -> list[Spot]:
        """The sides of a point on which a label has room. `centred` is its box when it is on the point."""
        half_size = np.array(centred.size) / 2 / self._pixels_per_point
        spots = []
        for side in np.array(SIDES):
            anchor = side * (self._radii[point] + 1.5 + detour * self._font)
            offset = anchor + half_size * np.sign(side)
            box = centred.translated(*offset * self._pixels_per_point).padded(1)
            if np.any(box.min < self._frame.min) or np.any(box.max > self._frame.max):
                continue
            covered = self._covered_by(box)
            if not may_overlap and (box.count_overlaps(self._taken) or self._is_protected[covered].any()):
                continue
            confusions = np.sum(self._radii[covered] > 0.7 * self._font) + box.count_overlaps(self._lines)
            if detour:
                line = self._line_box(point, anchor)
                confusions += line.count_overlaps(self._taken) + self._is_protected[self._covered_by(line)].sum()
            spots.append(Spot(int(confusions), detour, (self._radii[covered] ** 2).sum(), offset, anchor, box))
        return spots

    def _line_box(self, point: int, anchor: Any) -> BboxBase:
        edge = anchor * (self._radii[point] + 1) / np.linalg.norm(anchor)
        return Bbox(np.sort([edge, anchor], axis=0) * self._pixels_per_point + self._centres[point]).padded(0.1)

    def _covered_by(self, box: BboxBase) -> Any:
        return np.all((self._centres + self._reach > box.min) & (self._centres - self._reach < box.max), axis=1)

    def _add_line(self, point: int, anchor: Any) -> None:
        self._lines.append(self._line_box(point, anchor))
        start = anchor * 0.5 * self._radii[point] / np.linalg.norm(anchor)
        pixels = self._centres[point] + np.array([start, anchor]) * self._pixels_per_point
        x, y = self._ax.transData.inverted().transform(pixels).T
        line = Line2D(x, y, color=INK, linewidth=0.5, zorder=4, clip_on=False, in_layout=False)
        self.artists.append(self._ax.add_artist(line))
