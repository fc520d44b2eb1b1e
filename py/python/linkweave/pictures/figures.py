"""What all matplotlib figures share."""

from __future__ import annotations

import functools
import io
import textwrap
from collections import Counter
from collections.abc import Callable
from numbers import Real
from typing import Any, cast

import matplotlib.figure
from matplotlib import font_manager, pyplot, rc_context, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.text import Text

from linkweave._html import short_line
from linkweave.errors import LinkweaveError
from linkweave.pictures.scene import MAX_NAME_LENGTH, Coloring

INK = "#222222"
FAINT = "#666666"
#: In inches. A narrower figure has its legends below.
NARROW = 6
#: In inches. A narrower figure is taken to be made for a page.
PAGE = 8
POINTS_PER_INCH = 72
#: In dots per inch. Journals ask for the first, and the second is for screens of twice the usual density.
PRINT_DPI = 300
NOTEBOOK_DPI = 160
#: matplotlib's code for embedding fonts as TrueType.
TRUETYPE = 42
#: A text is never wrapped into lines with fewer letters than this.
MIN_LINE_LETTERS = 8
#: Common fonts for the scripts that matplotlib's own font lacks.
FALLBACK_FONTS = [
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

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save with the resolution and the fonts that journals ask for. Many refuse matplotlib's Type 3 fonts."""
        if self.get_figwidth() < PAGE and rcParams["savefig.dpi"] == "figure":
            options.setdefault("dpi", max(self.dpi, PRINT_DPI))
        with rc_context({"pdf.fonttype": TRUETYPE, "ps.fonttype": TRUETYPE}):
            super().savefig(fname, **options)

    def _ipython_display_(self) -> None:
        from IPython.display import Image, display

        png = io.BytesIO()
        self.savefig(png, format="png", dpi=NOTEBOOK_DPI)
        pyplot.close(self)
        display(Image(png.getvalue(), retina=True))  # type: ignore[no-untyped-call]


def inches(name: str, value: Any) -> float:
    if not isinstance(value, Real):
        raise LinkweaveError(f"{name} must be a number of inches, such as 3.5 for 89 mm, not {value!r}")
    return float(value)


def text_size(width: float) -> float:
    """The size of text, from 7 to 9 points, for a picture that is this many points wide."""
    return min(max(round(4.5 + width / 100), 7), 9)


def new_figure(width: float, height: float) -> Figure:
    if not (1.5 <= inches("width", width) <= 200 and 1 <= inches("height", height) <= 1000):
        raise LinkweaveError(
            f"a figure cannot be {width:g} by {height:g}. Its size is in inches, "
            "from 1.5 to 200 wide and from 1 to 1,000 high"
        )
    figure = pyplot.figure(figsize=(width, height), layout="constrained", facecolor="white", FigureClass=Figure)
    return cast("Figure", figure)


def tidy(ax: Axes) -> None:
    ax.spines[["top", "right"]].set_visible(False)
    as_plain_text(ax)


def as_plain_text(artist: Artist) -> None:
    """Keeps a name such as `$5 or $6` from being read as mathematics, and finds fonts for other scripts."""
    for text in artist.findobj(Text):
        text.set_parse_math(False)
        if not text.get_text().isascii():
            text.set_fontfamily([*rcParams["font.family"], *_fallback_fonts()])


@functools.cache
def _fallback_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in FALLBACK_FONTS if name in installed]


def wrap_text(text: Text, width: float) -> None:
    """Breaks a text into lines no wider than this many points."""
    as_plain_text(text)
    paragraphs = text.get_text().splitlines()
    letters = max(map(len, paragraphs), default=0)
    while letters > MIN_LINE_LETTERS:
        excess = text.get_window_extent().width * POINTS_PER_INCH / text.figure.dpi / width
        if excess <= 1:
            break
        letters = min(letters - 1, int(letters / excess) + 1)
        line_length = max(letters, MIN_LINE_LETTERS)
        text.set_text("\n".join(textwrap.fill(paragraph, line_length) for paragraph in paragraphs))


def in_lines(value: Any, letters: int, lines: int) -> str:
    """A name on a few short lines. One that is too long loses its middle, since names often differ at their ends."""
    name = short_line(value, MAX_NAME_LENGTH)
    room = letters * lines
    if len(name) > room:
        name = f"{name[: room // 2].rstrip()}…{name[1 - (room + 1) // 2 :].lstrip()}"
    # Words are kept whole, so a line may be a little longer than was asked.
    while len(broken := textwrap.wrap(name, letters)) > lines:
        letters += 1
    return "\n".join(broken)


def format_number(value: float) -> str:
    return f"{value:,.0f}" if float(value).is_integer() or abs(value) >= 100 else f"{value:.3g}"


def legend_entries(coloring: Coloring, letters: int, dot_size: float, lines: int = 2) -> tuple[list[Line2D], list[str]]:
    """A dot for each group, and its name with its size."""
    sizes = Counter(coloring.group_of)
    dots = []
    names = []
    for group, (name, color) in enumerate(coloring.legend):
        dots.append(Line2D([], [], marker="o", linestyle="", color=color, markersize=dot_size))
        names.append(f"{in_lines(name, letters, lines)} ({sizes[group]:,})")
    return dots, names


def color_scale(coloring: Coloring) -> ScalarMappable:
    low, high, steps = coloring.gradient or (0, 1, [INK])
    if low == high:
        low -= 1
        high += 1
    # A colour map needs at least two colours.
    colors = steps * 2 if len(steps) == 1 else steps
    return ScalarMappable(Normalize(low, high), LinearSegmentedColormap.from_list("", colors))


def add_color_key(ax: Axes, coloring: Coloring, font: float = 9) -> None:
    """A legend or a colour bar, beside the axes."""
    title = short_line(coloring.attribute, 28)
    if coloring.gradient:
        bar = ax.figure.colorbar(color_scale(coloring), ax=ax, shrink=0.5)
        bar.set_label(title, parse_math=False, size=font)
        bar.ax.tick_params(labelsize=font)
    elif coloring.legend:
        dots, names = legend_entries(coloring, letters=28, dot_size=8)
        ax.legend(
            dots,
            names,
            title=title,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=font,
            title_fontproperties={"size": font, "weight": "bold"},
            alignment="left",
        )
