"""A chart in a figure of its own or in the user's axes, whose text and legend suit the width that it has."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.transforms import Bbox, ScaledTranslation

from linkweave.pictures.figures import (
    NARROW,
    POINTS_PER_INCH,
    add_color_key,
    legend_entries,
    new_figure,
    text_size,
    tidy,
    wrap_text,
)
from linkweave.pictures.scene import Coloring

DEFAULT_COLOR = "#332288"


class Place(NamedTuple):
    """Where the user wants a chart. Sizes are in inches."""

    width: float | None = None
    height: float | None = None
    ax: Axes | None = None


class Panel:
    def __init__(self, ax: Axes, inches: float | None = None) -> None:
        """`inches` is the width that its text is to suit; by default that of its cell in the figure."""
        figure = ax.get_figure(root=True)
        assert figure is not None
        self.ax = ax
        self.figure: Figure = figure
        self.inches = inches or self._cell().width / figure.dpi
        self.font = text_size(POINTS_PER_INCH * self.inches)
        ax.tick_params(labelsize=self.font)

    @classmethod
    def at(cls, place: Place, width: float, height: float) -> Panel:
        """`width` and `height` are those to use if the place has none."""
        return cls(place.ax or new_figure(place.width or width, place.height or height).add_subplot())

    @property
    def letters(self) -> int:
        """How long a line of a name may be."""
        return min(int(6.5 * self.inches), 40)

    def add_bars(self, names: Sequence[str], values: pl.Series, texts: Sequence[str], fills: Sequence[str]) -> None:
        bars = self.ax.barh(range(len(names)), values.to_numpy(), color=fills or DEFAULT_COLOR, height=0.72)
        self.ax.bar_label(bars, list(texts), padding=3, fontsize=self.font - 0.5)
        low = values.to_numpy().min(initial=0)
        high = values.to_numpy().max(initial=0)
        room_for_text = (0.5 if self.inches < NARROW else 0.3) * (high - low or 1)
        self.ax.set_xlim(low - room_for_text if low < 0 else 0, high + room_for_text)
        self.name_rows(names)

    def name_rows(self, names: Sequence[str]) -> None:
        """Name the rows, and hide the scale. Each row shows its own value."""
        self.ax.set_yticks(range(len(names)), names, linespacing=1)
        self.ax.set_ylim(max(len(names), 1) - 0.5, -0.5)
        self.ax.set_xticks([])
        self.ax.spines["bottom"].set_visible(False)
        self.ax.tick_params(length=0)

    def add_key(self, coloring: Coloring, title: bool | str) -> None:
        """Add the legend beside a wide chart, or below a narrow one. Below, it has a title only if one is given."""
        own_title = title if isinstance(title, str) else None
        if self.inches >= NARROW or not coloring.legend:
            add_color_key(self.ax, coloring._replace(attribute=own_title or coloring.attribute), self.font)
            return

        # The legend is aligned on the right, so that it can extend to the left under the names of the rows.
        drop = self.font * (3.5 if self.ax.get_xlabel() else 0.3) / POINTS_PER_INCH
        below = self.ax.transAxes + ScaledTranslation(0, -drop, self.figure.dpi_scale_trans)
        dots, names = legend_entries(coloring, int(12 * self.inches), 0.85 * self.font)
        spacing = {"borderaxespad": 0, "labelspacing": 0.3, "columnspacing": 0.8, "handletextpad": 0.2}
        for columns in (3, 2, 1):
            legend = self.ax.legend(
                dots, names, loc="upper right", ncols=columns, frameon=False, fontsize=self.font, **spacing
            )
            legend.set_bbox_to_anchor((1, 0), below)
            if own_title:
                legend.set_title(own_title, FontProperties(size=self.font, weight="bold"))
            tidy(self.ax)
            if legend.get_window_extent().width < 0.92 * self.inches * self.figure.dpi:
                break

    def finish(self, title: str) -> None:
        """Add the title, and bring all the chart's text inside its cell."""
        tidy(self.ax)
        # A narrow chart's title may run on over the names of its rows.
        heading = self.ax.set_title(title, loc="right" if self.inches < NARROW else "left", fontsize=self.font + 1.5)
        wrap_text(heading, 66 * self.inches)
        if self.figure.get_layout_engine() is not None:
            return

        # No layout engine makes room for the text, so the axes shrink by as much as the text sticks out.
        inner = self.ax.get_window_extent()
        outer = self.ax.get_tightbbox() or inner
        cell = self._cell().padded(-0.06 * self.figure.dpi)
        lower, upper = cell.get_points() - outer.get_points()
        fitted = Bbox(inner.get_points() + np.array([lower.clip(min=0), upper.clip(max=0)]))
        if min(fitted.size) > 0:
            self.ax.set_position(fitted.transformed(self.ax.figure.transSubfigure.inverted()))
            self.ax.set_in_layout(True)

    def _cell(self) -> Bbox:
        """The chart's share of the figure, margins included, in pixels."""
        spec = self.ax.get_subplotspec()
        if spec is None or spec.get_topmost_subplotspec() != spec:
            return self.ax.get_window_extent()
        grid = spec.get_gridspec()
        left, right = _shares(grid.get_width_ratios(), spec.colspan)
        top, bottom = _shares(grid.get_height_ratios(), spec.rowspan)
        return Bbox(self.ax.figure.transSubfigure.transform([(left, 1 - bottom), (right, 1 - top)]))


def _shares(ratios: Any, span: range) -> tuple[float, float]:
    return sum(ratios[: span.start]) / sum(ratios), sum(ratios[: span.stop]) / sum(ratios)
