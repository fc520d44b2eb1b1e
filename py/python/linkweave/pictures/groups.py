"""The chart of a graph's groups: their sizes, the links from each to each, and their links with the others."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from linkweave import _native
from linkweave._looks import Look
from linkweave._tables import frame
from linkweave.errors import LinkweaveError
from linkweave.pictures.figures import (
    FAINT,
    INK,
    NARROW,
    POINTS_PER_INCH,
    format_number,
    in_lines,
    inches,
    new_figure,
    wrap_text,
)
from linkweave.pictures.panel import Panel, Place

if TYPE_CHECKING:
    from linkweave._nodes import Nodes

PANELS = ("sizes", "matrix", "balance")
#: In inches. In a figure that is at least this wide, the three panels stand side by side.
WIDE = 9
#: The colours of the matrix show up to this many times more links, or fewer, than chance would give.
MAX_RATIO = 4
#: Above this ratio a cell is dark, so its count is written in white.
DARK_RATIO = 2.8
#: In points. Counts that would have to be smaller are left out.
MIN_COUNT_FONT = 5.5
AGAINST_CHANCE = LinearSegmentedColormap.from_list("against chance", ["#a6c4e0", "#ffffff", "#b35806"])


class Figures(NamedTuple):
    """The attributes of a `GroupStats`."""

    groups: pl.DataFrame
    links: pl.DataFrame
    modularity: float
    p_value: float | None


def plot(stats: Figures, top: int, graph: Nodes | None, look: Look, only: str | None, place: Place) -> Figure:
    """Draw all three panels, or `only` one. `graph` is None for statistics that the user made by hand."""
    if only is not None and only not in PANELS:
        raise LinkweaveError(f'panel must be "sizes", "matrix" or "balance", not {only!r}')
    if only is None and place.ax is not None:
        raise LinkweaveError('your axes have room for one panel: give panel="sizes", "matrix" or "balance"')

    chart = Chart(stats, top, graph, look)
    rows = max(len(chart.groups), 3)
    if only is None:
        panels = _three_panels(rows, place)
    else:
        panels = {only: Panel.at(place, 7, 0.3 * rows + (1.6 if only == "matrix" else 0.8))}
    draw = {"sizes": chart.draw_sizes, "matrix": chart.draw_matrix, "balance": chart.draw_balance}
    for name, panel in panels.items():
        draw[name](panel)
    if "matrix" in panels:
        chart.add_counts(panels["matrix"])

    if place.ax is None:
        _add_heading(panel, stats, top)
    return panel.figure


def _add_heading(panel: Panel, stats: Figures, top: int) -> None:
    part = f"The {top} largest of {len(stats.groups):,} groups. " if top < len(stats.groups) else ""
    test = "" if stats.p_value is None else f", p = {stats.p_value:.2g}"
    title = f"{part}Modularity {stats.modularity:.2f}{test}"
    heading = panel.figure.suptitle(title, x=0.01, horizontalalignment="left", fontsize=panel.font, color=FAINT)
    wrap_text(heading, 70 * panel.inches)


def _three_panels(rows: int, place: Place) -> dict[str, Panel]:
    width = inches("width", place.width or 13)
    if width >= WIDE:
        figure = new_figure(width, place.height or 2.2 + 0.38 * rows)
        sizes, matrix, balance = figure.subplots(1, 3, width_ratios=[1, 1.35, 1], sharey=True)
    elif width >= NARROW:
        figure = new_figure(width, place.height or 2.2 + 0.52 * rows)
        grid = figure.add_gridspec(2, 2)
        sizes = figure.add_subplot(grid[0, 0])
        matrix = figure.add_subplot(grid[1, :])
        balance = figure.add_subplot(grid[0, 1])
        balance.tick_params(labelleft=False)
    else:
        figure = new_figure(width, place.height or 2.2 + 0.62 * rows)
        sizes, matrix, balance = figure.subplots(3, 1)
    return {name: Panel(ax, width) for name, ax in zip(PANELS, (sizes, matrix, balance), strict=True)}


class Chart:
    def __init__(self, stats: Figures, top: int, graph: Nodes | None, look: Look) -> None:
        self.groups = stats.groups.head(top)
        self._is_directed = graph is None or graph.directed
        self._amount = "Weight of links" if look.weighted else "Links"
        self._fills = []
        link_count = 0
        if graph is not None:
            colors = frame(_native.value_colors(graph._network, look.color or "", look))
            self._fills = colors["color"][:top].to_list()
            link_count = graph._link_count()

        self._observed = self._matrix_of(stats.links, "observed")
        expected = self._matrix_of(stats.links, "expected")
        # One link is added to each side, or a group of two nodes would have the strongest colours.
        one_link = (float(stats.links["observed"].sum()) / link_count if link_count else 1) or 1
        self._ratios = np.clip((self._observed + one_link) / (expected + one_link), 1 / MAX_RATIO, MAX_RATIO)

    def _matrix_of(self, links: pl.DataFrame, column: str) -> np.ndarray:
        places = {value: place for place, value in enumerate(self.groups["group"].to_list())}
        matrix = np.zeros((len(self.groups), len(self.groups)))
        for source, target, amount in links.select("source", "target", column).iter_rows():
            if source in places and target in places:
                matrix[places[source], places[target]] = amount
                if not self._is_directed:
                    matrix[places[target], places[source]] = amount
        return matrix

    def _names(self, letters: int, lines: int = 2) -> list[str]:
        return [in_lines(value, min(letters, 30), lines) or "(none)" for value in self.groups["group"].to_list()]

    def draw_sizes(self, panel: Panel) -> None:
        texts = [f"{size:,} ({share:.0%})" for size, share in self.groups.select("size", "share").rows()]
        panel.add_bars(self._names(panel.letters), self.groups["size"], texts, self._fills)
        panel.finish("Nodes in each group")

    def draw_balance(self, panel: Panel) -> None:
        # Each kind of bar has an offset from its row, a column and a grey. Colours would seem to mean groups.
        kinds = [(-0.21, "inbound", "#555555"), (0.21, "outbound", "#c8c8c8")]
        if not self._is_directed:
            kinds = [(0, "outbound", "#555555")]
        ax = panel.ax
        for offset, column, fill in kinds:
            amounts: pl.Series = self.groups[column]
            bars = ax.barh(np.arange(len(amounts)) + offset, amounts, 0.8 / len(kinds), color=fill, label=column)
            ax.bar_label(
                bars, [format_number(amount) for amount in amounts], padding=2, fontsize=max(panel.font - 2, 6)
            )
        ax.margins(x=0.25)
        if self._is_directed:
            look = {"frameon": False, "fontsize": panel.font, "borderaxespad": 0, "handlelength": 1}
            ax.legend(loc="upper right", bbox_to_anchor=(1, 0), ncols=2, **look)
        panel.name_rows(self._names(panel.letters))
        panel.finish(f"{self._amount} with other groups")

    def draw_matrix(self, panel: Panel) -> None:
        """Draw the matrix, whose colours compare the links with what the groups' degrees alone would give."""
        ax = panel.ax
        if len(self.groups):
            image = ax.imshow(self._ratios, cmap=AGAINST_CHANCE, norm=LogNorm(1 / MAX_RATIO, MAX_RATIO), aspect="auto")
            bar = ax.figure.colorbar(image, cax=ax.inset_axes((1.02, 0, 0.03, 1)))
            ticks = ["¼", "as by\nchance", "4\N{MULTIPLICATION SIGN}"]
            bar.set_ticks([1 / MAX_RATIO, 1, MAX_RATIO], labels=ticks, fontsize=panel.font - 1)
            bar.minorticks_off()
        panel.name_rows(self._names(panel.letters))
        turn = 90 if len(self.groups) > 2 * panel.inches else 35
        columns = self._names(min(panel.letters, 20), lines=1)
        ax.set_xticks(range(len(columns)), columns, rotation=turn, ha="right", va="center", rotation_mode="anchor")
        ax.tick_params(axis="x", pad=panel.font * 0.7)
        ax.spines[:].set_visible(False)
        panel.finish(f"{self._amount} {'from row to column' if self._is_directed else 'between groups'}")

    def add_counts(self, panel: Panel) -> None:
        """Write the counts in the matrix, if its cells have room for them. All panels must be drawn first."""
        panel.figure.draw_without_rendering()
        cell_width = panel.ax.get_window_extent().width * POINTS_PER_INCH / panel.figure.dpi / max(len(self.groups), 1)
        longest = max((len(format_number(count)) for count in self._observed.flat), default=1)
        font = min(cell_width / (0.62 * longest + 0.3), panel.font - 1)
        if font < MIN_COUNT_FONT:
            return
        for (row, column), count in np.ndenumerate(self._observed):
            color = "white" if self._ratios[row, column] > DARK_RATIO else INK
            panel.ax.text(column, row, format_number(count), ha="center", va="center", fontsize=font, color=color)
