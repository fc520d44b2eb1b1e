"""What all matplotlib figures share."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib import patheffects, pyplot
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from linkweave._html import shown

INK = "#222222"
SIDES = [(0, 1, "center", "bottom"), (0, -1, "center", "top"), (1, 0, "left", "center"), (-1, 0, "right", "center")]


class Figure(matplotlib.figure.Figure):
    """A figure that a notebook shows once, whether or not it is the last value of its cell."""

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display

        png = io.BytesIO()
        self.savefig(png, format="png", dpi=2 * 80)
        pyplot.close(self)
        display(Image(png.getvalue(), retina=True))  # type: ignore[no-untyped-call]


def new_figure(width: float, height: float) -> matplotlib.figure.Figure:
    return pyplot.figure(figsize=(width, height), layout="constrained", facecolor="white", FigureClass=Figure)


def axes_or_new(ax: Axes | None, width: float, height: float) -> tuple[matplotlib.figure.Figure, Axes]:
    ax = ax or new_figure(width, height).add_subplot()
    return ax.get_figure(root=True), ax  # type: ignore[return-value]


def tidy(ax: Axes, title: str = "") -> None:
    """Also keeps a name such as `$5 or $6` from being read as mathematics."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(title, loc="left", fontsize=11)
    for text in ax.findobj(Text):
        text.set_parse_math(False)


def add_legend(ax: Axes, title: str, colors: dict[str, str], groups: Sequence[str]) -> None:
    dots = [Line2D([], [], marker="o", linestyle="", color=color, markersize=8) for color in colors.values()]
    names = [f"{shown(name, 28)} ({groups.count(name):,})" for name in colors]
    if dots:
        ax.legend(
            dots,
            names,
            title=shown(title, 28),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=9,
            alignment="left",
        )


def add_labels(ax: Axes, points: Any, radii: Any, names: Sequence[str], order: Any, count: int) -> None:
    """Names the first `count` points in `order` whose label fits beside them without covering another, on the
    side where it hides the least.

    `radii` are in typographic points. Call it last: it needs the figure as it will be laid out.
    """
    figure = ax.get_figure(root=True)
    assert figure is not None
    figure.draw_without_rendering()
    frame = Bbox.intersection(ax.get_window_extent().padded(8), figure.bbox.padded(-3)) or figure.bbox
    taken: list[Bbox] = []
    centres, reach = ax.transData.transform(points), 0.7 * radii[:, None] * figure.dpi / 72
    halo = [patheffects.withStroke(linewidth=2.5, foreground="white")]
    for rank, at in enumerate(order[: 4 * count]):
        size, gap = 10 if rank < 5 else 8.5, radii[at] + 1.5
        text = ax.annotate(
            names[at],
            points[at],
            (0, 0),
            textcoords="offset points",
            fontsize=size,
            color=INK,
            parse_math=False,
            path_effects=halo,
            zorder=5,
            in_layout=False,
        )
        fits = []
        for side, (dx, dy, across, along) in enumerate(SIDES):
            text.set(position=(dx * gap, dy * gap), horizontalalignment=across, verticalalignment=along)
            box = text.get_window_extent().padded(1)
            if np.all(box.min >= frame.min) and np.all(box.max <= frame.max) and not box.count_overlaps(taken):
                is_covered = np.all((centres + reach > box.min) & (centres - reach < box.max), axis=1)
                fits.append(((radii[is_covered] ** 2).sum(), side, box))
        if fits:
            _, side, box = min(fits)
            dx, dy, across, along = SIDES[side]
            text.set(position=(dx * gap, dy * gap), horizontalalignment=across, verticalalignment=along)
            taken.append(box)
        else:
            text.remove()
        if len(taken) == count:
            return
