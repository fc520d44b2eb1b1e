"""What all matplotlib figures share."""

from __future__ import annotations

import functools
import io
import textwrap
from collections import Counter
from collections.abc import Callable
from typing import Any, cast

import matplotlib.figure
from matplotlib import font_manager, pyplot, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.text import Text

from linkweave._html import shown
from linkweave.errors import LinkweaveError
from linkweave.pictures.scene import Coloring

INK = "#222222"
FAINT = "#666666"
#: Common fonts for the scripts that matplotlib's own lacks.
WIDE_FONTS = [
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Yu Gothic",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Nirmala UI",
]


class Figure(matplotlib.figure.Figure):
    """A figure that a notebook shows once, whether or not it is the last value of its cell."""

    #: Lays the figure out again for a new size.
    on_resize: Callable[[], object] | None = None

    def set_size_inches(self, w: Any, h: float | None = None, forward: bool = True) -> None:
        before = tuple(self.get_size_inches())
        super().set_size_inches(w, h, forward)
        if self.on_resize and tuple(self.get_size_inches()) != before:
            self.on_resize()

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display

        png = io.BytesIO()
        self.savefig(png, format="png", dpi=2 * 80)
        pyplot.close(self)
        display(Image(png.getvalue(), retina=True))  # type: ignore[no-untyped-call]


def new_figure(width: float, height: float) -> Figure:
    if not (1.5 <= width <= 200 and 1 <= height <= 1000):
        raise LinkweaveError(
            f"a figure's size is in inches, from 1.5 to 200 wide, and cannot be {width:g} by {height:g}"
        )
    figure = pyplot.figure(figsize=(width, height), layout="constrained", facecolor="white", FigureClass=Figure)
    return cast("Figure", figure)


def axes_or_new(ax: Axes | None, width: float, height: float) -> tuple[matplotlib.figure.Figure, Axes]:
    ax = ax or new_figure(width, height).add_subplot()
    return ax.get_figure(root=True), ax  # type: ignore[return-value]


def tidy(ax: Axes, title: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(title, loc="left", fontsize=11)
    as_plain_text(ax)


def as_plain_text(artist: Artist) -> None:
    """Keeps a name such as `$5 or $6` from being read as mathematics, and finds fonts for other scripts."""
    for text in artist.findobj(Text):
        text.set_parse_math(False)
        if not text.get_text().isascii():
            text.set_fontfamily([*rcParams["font.family"], *_wide_fonts()])


@functools.cache
def _wide_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in WIDE_FONTS if name in installed]


def wrapped(text: Text, width: float) -> None:
    """Breaks a text into lines no wider than this many points."""
    as_plain_text(text)
    paragraphs = text.get_text().splitlines()
    letters = max(map(len, paragraphs), default=0)
    while letters > 8 and (excess := text.get_window_extent().width * 72 / text.figure.dpi / width) > 1:
        letters = min(letters - 1, int(letters / excess) + 1)
        text.set_text("\n".join(textwrap.fill(paragraph, max(letters, 8)) for paragraph in paragraphs))


def number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() or abs(value) >= 100 else f"{value:.3g}"


def legend_entries(coloring: Coloring, letters: int, dot_size: float) -> tuple[list[Line2D], list[str]]:
    """A dot for each group, and its name with its size."""
    sizes = Counter(coloring.group_of)
    dots = [Line2D([], [], marker="o", linestyle="", color=color, markersize=dot_size) for _, color in coloring.legend]
    return dots, [f"{shown(name, letters)} ({sizes[group]:,})" for group, (name, _) in enumerate(coloring.legend)]


def color_scale(coloring: Coloring) -> ScalarMappable:
    low, high, steps = coloring.gradient or (0, 1, [INK])
    if low == high:
        low, high = low - 1, high + 1
    return ScalarMappable(
        Normalize(low, high), LinearSegmentedColormap.from_list("", steps * 2 if len(steps) == 1 else steps)
    )


def add_color_key(ax: Axes, coloring: Coloring) -> None:
    """A legend or a colour bar, beside the axes."""
    title = shown(coloring.attribute, 28)
    if coloring.gradient:
        ax.figure.colorbar(color_scale(coloring), ax=ax, shrink=0.5).set_label(title, parse_math=False)
    elif coloring.legend:
        dots, names = legend_entries(coloring, 28, 8)
        ax.legend(
            dots,
            names,
            title=title,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=9,
            alignment="left",
        )
