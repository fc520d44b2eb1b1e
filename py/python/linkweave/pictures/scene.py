"""What to draw of a graph, and where, how large and in what colour each node is."""

from __future__ import annotations

import contextlib
import re
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from linkweave import _native
from linkweave._html import shown
from linkweave._settings import whole_number
from linkweave._tables import frame
from linkweave.errors import LinkweaveError
from linkweave.pictures.arrangement import arranged

if TYPE_CHECKING:
    from linkweave.graph import Graph

PALETTE, GREY = _native.PALETTE, "#bbbbbb"
STATUS_COLORS = {"IN": "#332288", "UNDECIDED": "#ddcc77", "OUT": "#cc6677", "DISCOVERED": "#88ccee"}
OTHERS, NO_VALUE = "(others)", "(none)"
#: Nine steps along the gradient, which is viridis.
STEPS = ["#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"]
#: In the name of an attribute, these show that its numbers stand for groups.
GROUP_WORDS = {"category", "class", "cluster", "community", "component", "entity", "group", "id", "partition", "type"}
#: Beyond this, links only darken the page, and a browser slows down.
MAX_LINKS = 50_000
#: About as many as can be labelled.
MAX_HEADS = 40


class Scene(NamedTuple):
    graph: Graph
    #: `id`, `label`, `x`, `y`, `size` from 0 to 1, and the `group` or else the `amount` that gives the colour.
    nodes: pl.DataFrame
    #: `source` and `target`, as positions among the nodes.
    links: pl.DataFrame
    color_by: str
    size_by: str
    #: Each group's colour, in the legend's order. Empty if colours are a gradient.
    colors: dict[str, str]
    #: What was left out, if anything was.
    note: str

    def key_as_html(self) -> str:
        dots = (
            f'<span style="color:{color}">●</span>&nbsp;{escape(shown(name, 30))}'
            for name, color in self.colors.items()
        )
        return f'<div style="line-height:1.5">{escape(self.color_by)}: {" &ensp;".join(dots)}</div>'


def compose(
    whole: Graph, color: str | None, size: str, label: str | None, around: Any, hops: int, max_nodes: int, seed: int
) -> Scene:
    graph, note = _part(whole, around, hops, max(whole_number("max_nodes", max_nodes), 1))
    ids = graph.nodes()["id"]
    color = color or default_color(graph)

    def column(name: str, as_numbers: bool = False) -> pl.Series:
        # Degrees and ranks are those of the whole graph; communities, those that can be seen.
        is_local = graph is whole or (name == "community" and name not in whole._network.attribute_names())
        return attribute(graph if is_local else whole, name, None if is_local else ids, as_numbers)

    shades, sizes = column(color), column(size, as_numbers=True).fill_null(0).clip(0)
    if shades.dtype == pl.String and shades.n_unique() > len(PALETTE):
        # A CSV's numbers are text.
        with contextlib.suppress(LinkweaveError):
            shades = column(color, as_numbers=True)
    is_gradient = (
        shades.dtype.is_numeric()
        and shades.name not in ("community", "component")
        and (shades.dtype.is_float() or shades.n_unique() > len(PALETTE))
    )
    links = frame(graph._network.links(True))
    is_linked = np.isin(
        np.arange(len(graph)), links.filter(pl.col("source") != pl.col("target")).select("source", "target").to_numpy()
    )
    groups, colors = (shades, {}) if is_gradient else grouped(shades, is_linked)
    x, y = _positions(graph, seed)
    nodes = pl.DataFrame(
        {
            "id": ids,
            "label": labels(graph, label),
            "x": x,
            "y": y,
            "size": (sizes.to_numpy() / (sizes.to_numpy().max(initial=0) or 1)),
            "amount" if is_gradient else "group": groups,
        }
    )
    return Scene(graph, nodes, links, shades.name, sizes.name, colors, note)


def attribute(graph: Graph, name: str, ids: pl.Series | None = None, as_numbers: bool = False) -> pl.Series:
    return frame(graph._network.attribute(name, ids, as_numbers)).to_series()


def default_color(graph: Graph) -> str:
    has_statuses = "status" in graph._network.attribute_names() and attribute(graph, "status").n_unique() > 1
    return "status" if has_statuses else "community"


def labels(graph: Graph, name: str | None = None) -> pl.Series:
    """The attribute of that name, or else a name, a label or a title; and for want of one, the id."""
    nodes, known = graph.nodes(), {name.lower(): name for name in graph._network.attribute_names()}
    name = name or next((known[usual] for usual in ("name", "label", "title") if usual in known), "id")
    texts = nodes["id"] if name == "id" else attribute(graph, name)
    ids = nodes["id"].cast(pl.String).str.replace(r"^https?://(www\.)?", "")
    return pl.Series(
        [
            _short(shown(text, 500) if name != "id" else "") or _short(id)
            for text, id in zip(texts.to_list(), ids, strict=True)
        ],
        dtype=pl.String,
    )


def _short(text: str, limit: int = 36) -> str:
    """Cut in the middle, since identifiers differ most at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def grouped(values: pl.Series, is_linked: Any = None) -> tuple[pl.Series, dict[str, str]]:
    """Each value's group, and the groups' colours. The largest get one each, and the rest are grey."""
    texts = pl.Series([shown(value, 200) or NO_VALUE for value in values.to_list()], dtype=pl.String)
    if set(texts) <= set(STATUS_COLORS):
        return texts, {status: color for status, color in STATUS_COLORS.items() if status in texts}
    if values.name in ("community", "component") and is_linked is not None:
        # A node by itself is no community.
        texts = pl.select(
            pl.when(pl.Series(is_linked, dtype=pl.Boolean)).then(texts).otherwise(pl.lit(NO_VALUE))
        ).to_series()
    sizes = texts.alias("value").value_counts().sort("count", "value", descending=[True, False])
    colors = _in_order(values) or dict(zip(sizes["value"].filter(sizes["value"] != NO_VALUE), PALETTE, strict=False))
    texts = pl.Series([text if text in colors or text == NO_VALUE else OTHERS for text in texts], dtype=pl.String)
    return texts, colors | {name: grey for name, grey in ((OTHERS, "#999999"), (NO_VALUE, GREY)) if name in texts}


def _in_order(values: pl.Series) -> dict[str, str]:
    """For a few different counts, colours that rise as they do. Numbers that only name groups have no order."""
    is_code = not GROUP_WORDS.isdisjoint(re.split(r"[\W_]+", values.name.lower()))
    counts = values.drop_nulls().unique().sort().to_list() if values.dtype.is_integer() and not is_code else []
    if len(counts) > len(STEPS):
        return {}
    positions = np.linspace(0, len(STEPS) - 1, len(counts)).round().astype(int)
    return {shown(count): STEPS[position] for count, position in zip(counts, positions, strict=True)}


def _part(whole: Graph, around: Any, hops: int, max_nodes: int) -> tuple[Graph, str]:
    graph = whole if around is None else whole.neighbourhood(around, hops)
    count, limit = len(graph), max_nodes
    while True:
        if around is not None:
            part = whole.neighbourhood(around, hops, limit=limit)
        else:
            part = whole if count <= limit else whole._top(limit)
        links = part._network.size()[1]
        if links <= MAX_LINKS * max(1, max_nodes / 1000):
            break
        limit = min(limit, len(part)) * 4 // 5
    notes = [] if around is None else [f"Within {hops} link{'s' * (hops != 1)} of {labels(whole.subgraph(around))[0]}"]
    if len(part) < count and around is None and _is_shredded(part):
        heads = part.nodes()["id"][: max(min(len(part) // 20, MAX_HEADS), 1)]
        ties = [whole.neighbourhood(id, limit=len(part) // len(heads)).nodes()["id"] for id in heads]
        return whole.subgraph(
            pl.concat(ties)
        ), f"The {len(heads):,} top-ranked of {count:,} nodes, each with its top-ranked neighbours"
    if len(part) < count:
        notes.append(f"{'the' if notes else 'The'} {len(part):,} top-ranked of {count:,} nodes")
    return part, ": ".join(notes)


def _is_shredded(part: Graph) -> bool:
    """Whether a cut has left mostly lone nodes, as among identifiers, which are cited by records that nobody cites."""
    return bool(part.summary()["isolated"].item() > len(part) / 3 and len(part) >= 20)


def _positions(graph: Graph, seed: int) -> tuple[Any, Any]:
    """The nodes' own `x` and `y`, if they all have them."""
    if {"x", "y"} <= set(graph._network.attribute_names()):
        x, y = (attribute(graph, axis, as_numbers=True) for axis in "xy")
        if not (x.has_nulls() or y.has_nulls()):
            return x.to_numpy(), y.to_numpy()
    points = arranged(graph, seed)
    return points[:, 0], points[:, 1]
