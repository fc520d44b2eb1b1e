"""HTML for notebooks. Every value is escaped, so that none can become markup."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

#: Keeps Jupyter from reading what lies between two dollar signs as mathematics.
NO_MATH = "tex2jax_ignore mathjax_ignore"


def short_line(value: Any, limit: int = 60) -> str:
    """A value as a short line."""
    if isinstance(value, list):
        text = ", ".join(map(str, value[:limit]))
    elif isinstance(value, float):
        text = f"{value:.3g}"
    else:
        text = "" if value is None else str(value)
    # Only the start of a long text can show, even if most of it is white space.
    text = " ".join(text[: 10 * limit].split())
    return text if len(text) <= limit else text[: limit - 1] + "…"


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], limit: int = 60) -> str:
    def cell(tag: str, value: Any) -> str:
        side = "right" if isinstance(value, int | float) and not isinstance(value, bool) else "left"
        return f'<{tag} style="text-align:{side};padding:2px 8px">{escape(short_line(value, limit))}</{tag}>'

    head = "".join(cell("th", name) for name in header)
    body = "".join("<tr>" + "".join(cell("td", value) for value in row) + "</tr>" for row in rows)
    return f'<table style="margin-left:0"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def card(owner: object, *frames: pl.DataFrame, rows: int = 5, columns: int = 8) -> str:
    """An object's `repr` as a heading, over the first rows and columns of some tables."""
    kind, _, rest = repr(owner).removeprefix("<").removesuffix(">").partition(":")
    parts = [f"<p><b>{escape(kind)}</b>{':' if rest else ''}{escape(rest)}</p>"]
    for frame in frames:
        if len(frame):
            parts.append(table(frame.columns[:columns], (row[:columns] for row in frame.head(rows).iter_rows())))
    return f'<div class="{NO_MATH}">{"".join(parts)}</div>'
