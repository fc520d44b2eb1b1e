"""The legends and the caption of a network, laid out inside its axes so that nothing is clipped.

Lengths are in typographic points, from the lower left corner of the axes.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from linkweave.pictures.figures import (
    FAINT,
    POINTS_PER_INCH,
    as_plain_text,
    color_scale,
    format_number,
    in_lines,
    legend_entries,
    wrap_text,
)
from linkweave.pictures.scene import Scene

#: The space between two blocks.
GAP = 4.0
#: How long names may be, as letters per line and number of lines. They are tried in this order.
SHAPES = [(40, 3), (24, 2), (24, 1), (14, 2), (12, 1)]

#: Names are shortened until the network gets this share of the shorter side of the axes.
MIN_NETWORK_SHARE = 0.6
#: This is taken off the score of a layout whose legends do not fit, so that any layout that fits is better.
OVERFLOW_PENALTY = 1000


class Layout(NamedTuple):
    """One way to lay out the legends."""

    #: Whether they are to the right of the network, or else below it.
    is_beside: bool
    #: The number of columns in the legend of colours.
    columns: int
    #: The most letters per line, and the most lines, of a name.
    letters: int
    lines: int


class Block(NamedTuple):
    """One legend, with its size."""

    width: float
    height: float
    #: Puts its upper left corner at a place, given as shares of the axes.
    place: Callable[[float, float], object]
    artist: Artist


class Room(NamedTuple):
    """What is left for the network."""

    bottom: float
    width: float
    height: float


class KeyTexts(NamedTuple):
    """The legends' titles, or None for no legend, and the caption."""

    color: str | None
    size: str | None
    caption: str


class Keys:
    """Adds the legends to some axes, to the right of the network or below it, whichever leaves it larger."""

    def __init__(self, ax: Axes, scene: Scene, font: float, texts: KeyTexts) -> None:
        self._ax = ax
        self._scene = scene
        self._font = font
        self._points_per_pixel = POINTS_PER_INCH / ax.figure.dpi
        self.width, self.height = np.array(ax.get_window_extent().size) * self._points_per_pixel
        self.size_samples = [] if texts.size is None else _size_samples(scene)
        self._texts = texts
        self.artists: list[Artist] = []
        self.size_dots: list[Any] = []

    def add(self, scale: float, only_below: bool) -> Room:
        """Add the caption and the legends. `scale` is the most points that a unit of the network can take."""
        floor = self._add_caption()
        layout = self._best_layout(scale, floor, only_below)
        blocks = self._blocks(layout, scale)
        corners, room = self._arrange(blocks, layout, floor)
        for block, (left, top) in zip(blocks, corners, strict=True):
            block.place(left / self.width, top / self.height)
            self.artists.append(block.artist)
        return room

    def _best_layout(self, scale: float, floor: float, only_below: bool) -> Layout:
        for letters, lines in SHAPES:
            layouts = [Layout(is_beside=False, columns=count, letters=letters, lines=lines) for count in (1, 2, 3, 4)]
            if not only_below:
                layouts.append(Layout(is_beside=True, columns=1, letters=letters, lines=lines))
            scores = {layout: self._score(layout, scale, floor) for layout in layouts}
            best = max(layouts, key=scores.__getitem__)
            if scores[best] >= MIN_NETWORK_SHARE * min(self.width, self.height):
                break
        return best

    def _score(self, layout: Layout, scale: float, floor: float) -> float:
        """How large the network could be with this layout. A tie goes to the layout that leaves more height."""
        blocks = self._blocks(layout, scale)
        _, room = self._arrange(blocks, layout, floor)
        for block in blocks:
            block.artist.remove()
        overflow = max((block.width - self.width for block in blocks), default=0)
        if layout.is_beside:
            overflow = max(overflow, sum(block.height + GAP for block in blocks) - room.height)
        if overflow > 0:
            return -OVERFLOW_PENALTY - overflow
        return min(room.width, room.height) + room.height / 1000

    def _arrange(self, blocks: list[Block], layout: Layout, floor: float) -> tuple[list[tuple[float, float]], Room]:
        """Give the upper left corner of each block, and the room that is left. `floor` is the top of the caption."""
        if layout.is_beside:
            left = self.width - max((block.width for block in blocks), default=0)
            tops = self.height - np.cumsum([0] + [block.height + 2 * GAP for block in blocks[:-1]])
            return [(left, top) for top in tops[: len(blocks)]], Room(floor, left - GAP, self.height - floor)
        # Below the network, the blocks stand side by side if they fit, and otherwise one above the other.
        if sum(block.width + 2 * GAP for block in blocks) - 2 * GAP <= self.width:
            top = floor + max((block.height + GAP for block in blocks), default=0)
            lefts = np.cumsum([0] + [block.width + 2 * GAP for block in blocks[:-1]])
            return [(left, top) for left in lefts[: len(blocks)]], Room(top, self.width, self.height - top)
        tops = floor + np.cumsum([block.height + GAP for block in reversed(blocks)])[::-1]
        return [(0, top) for top in tops], Room(tops[0], self.width, self.height - tops[0])

    def _blocks(self, layout: Layout, scale: float) -> list[Block]:
        coloring = self._scene.coloring
        letters = layout.letters
        blocks = []
        if self._texts.color is not None and coloring.gradient:
            blocks.append(self._color_bar(letters))
        elif self._texts.color is not None and coloring.legend:
            dots, names = legend_entries(coloring, letters, 0.85 * self._font, layout.lines)
            title = in_lines(self._texts.color, letters, layout.lines)
            blocks.append(self._block_of(self._legend(self._ax.legend, dots, names, title, ncols=layout.columns)))
        if self.size_samples:
            blocks.append(self._size_legend(1 if layout.is_beside else len(self.size_samples), letters, scale))
        return blocks

    def _size_legend(self, columns: int, letters: int, scale: float) -> Block:
        look: dict[str, Any] = {
            "marker": "o",
            "linestyle": "",
            "color": FAINT,
            "fillstyle": "none",
            "markeredgewidth": 0.6,
        }
        dots = [Line2D([], [], markersize=2 * radius * scale, **look) for _, radius in self.size_samples]
        names = [format_number(value) for value, _ in self.size_samples]
        widest = max(dots[0].get_markersize() / self._font, 0.8)
        title = in_lines(self._texts.size, letters, 2)
        # `ax.legend` would replace the legend of colours, so this one is made directly.
        make = partial(Legend, self._ax)
        # The circles reach past their lines of text.
        spacing = max(0.35, widest / 2, 0.85 * widest - 0.7 if columns == 1 else 0)
        legend = self._legend(make, dots, names, title, ncols=columns, handlelength=widest, labelspacing=spacing)
        self._ax.add_artist(legend).set_clip_on(False)
        self.size_dots = legend.legend_handles
        block = self._block_of(legend)
        return block._replace(height=block.height + max(widest - 1, 0) / 2 * self._font)

    def _legend(
        self, make: Callable[..., Legend], dots: list[Line2D], names: list[str], title: str, **options: Any
    ) -> Legend:
        spacing = {"borderpad": 0.1, "borderaxespad": 0, "labelspacing": 0.35, "columnspacing": 1, "handlelength": 1}
        legend = make(
            dots,
            names,
            title=title,
            loc="upper left",
            frameon=False,
            fontsize=self._font,
            title_fontproperties={"size": self._font, "weight": "bold"},
            alignment="left",
            handletextpad=0.4,
            **spacing | options,
        )
        legend.set_in_layout(False)
        as_plain_text(legend)
        return legend

    def _block_of(self, legend: Legend) -> Block:
        width, height = np.array(legend.get_window_extent().size) * self._points_per_pixel
        return Block(width, height, lambda left, top: legend.set_bbox_to_anchor((left, top)), legend)

    def _color_bar(self, letters: int) -> Block:
        font = self._font
        width = min(14 * font, self.width)
        # The labels at its ends reach past the bar itself.
        shares = (
            1.8 * font / self.width,
            -2.3 * font / self.height,
            (width - 3.6 * font) / self.width,
            0.8 * font / self.height,
        )
        corner = Affine2D()
        inset = self._ax.inset_axes(shares, transform=corner + self._ax.transAxes)
        inset.set_in_layout(False)
        bar = self._ax.figure.colorbar(color_scale(self._scene.coloring), cax=inset, orientation="horizontal")
        low, high = inset.get_xlim()
        ticks = [low, (low + high) / 2, high]
        names = [_tick_name(tick, high - low) for tick in ticks]
        if sum(map(len, names)) > 14:
            del ticks[1], names[1]
        bar.set_ticks(ticks, labels=names, fontsize=font)
        bar.outline.set_visible(False)
        inset.tick_params(length=2, pad=1, width=0.5)
        inset.set_title(in_lines(self._texts.color, min(letters, 20), 1), loc="left", size=font, weight="bold", pad=3)
        as_plain_text(inset)
        return Block(width, 4 * font, corner.translate, inset)

    def _add_caption(self) -> float:
        """Add the caption, and give its height."""
        if not self._texts.caption:
            return 0
        text = self._ax.text(0, 0, self._texts.caption, transform=self._ax.transAxes, va="bottom", in_layout=False)
        text.set(fontsize=max(self._font - 1, 6), color=FAINT)
        wrap_text(text, self.width)
        self.artists.append(text)
        return float(text.get_window_extent().height * self._points_per_pixel)


def _tick_name(value: float, span: float) -> str:
    """Write a tick with enough decimals for two digits of the scale's span, so that its ends always differ."""
    decimals = max(1 - math.floor(math.log10(span)), 0)
    text = f"{value:z,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def _size_samples(scene: Scene) -> list[tuple[float, float]]:
    """Up to three round values, largest first, each with the radius that it would have."""
    values = scene.nodes["size"].to_numpy()
    most = values.max(initial=0)
    if scene.size_by is None or most <= 0:
        return []
    largest = float(scene.nodes["radius"].to_numpy().max())
    are_whole = bool(np.all(values == np.round(values)))
    samples = dict.fromkeys(_rounded_down(most * share) for share in (1, 0.35, 0.1))
    return [(value, largest * math.sqrt(value / most)) for value in samples if value >= 1 or not are_whole]


def _rounded_down(value: float) -> float:
    """Round down to 1, 2 or 5 times a power of ten."""
    unit = 10.0 ** math.floor(math.log10(value))
    return max(step for step in (1, 2, 5) if step == 1 or step * unit <= value) * unit
