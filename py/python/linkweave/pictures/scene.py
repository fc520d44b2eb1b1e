"""What to draw of a graph, and where, how large and in what colour each node is."""

from __future__ import annotations

import math
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from linkweave import _native
from linkweave._html import shown
from linkweave._looks import Look
from linkweave._nodes import id_column
from linkweave._settings import whole_number
from linkweave._tables import frame
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    from linkweave.graph import Graph

#: Beyond this, links only darken the page, and a browser slows down.
MAX_LINKS = 50_000
#: A screen can be zoomed, so it takes more nodes than a figure.
MAX_NODES_ON_SCREEN = 10_000
#: About as many as can be labelled.
MAX_HEADS = 40


class Coloring(NamedTuple):
    attribute: str
    #: One for each node.
    colors: list[str]
    #: If colours are groups, their names and colours, and each node's place among them.
    legend: list[tuple[str, str]]
    group_of: list[int]
    #: If colours go with a number, its lowest and highest values, and even steps between them.
    gradient: tuple[float, float, list[str]] | None
    #: And each node's number.
    amounts: list[float]


class Scene(NamedTuple):
    graph: Graph
    #: `id`, `label`, `x`, `y`, `radius`, and the `size` that the radius shows.
    nodes: pl.DataFrame
    #: `source` and `target`, as positions among the nodes, and `weight`. Two nodes have one row.
    links: pl.DataFrame
    coloring: Coloring
    #: None if the nodes came with their radii.
    size_by: str | None
    #: What was left out, if anything was.
    note: str
    #: The position of the node that it is drawn around.
    centre: int | None


def compose(
    whole: Graph, look: Look, label: str | None = None, around: Any = None, hops: int = 1, max_nodes: int = 2000
) -> Scene:
    if not isinstance(label, str | None):
        raise TypeError("label is the attribute that holds the names; to say which nodes to name, give labels")
    graph, note = _part(whole, around, hops, max(whole_number("max_nodes", max_nodes), 1))
    ids = frame(graph._network.ids())["id"]
    if look.size is None and not {"x", "y"} <= set(graph._network.attribute_names()):
        # With no positions, an attribute called `size` is the user's data, and not a radius.
        look = look._replace(size="indegree" if graph.directed else "degree")
    part = None if graph is whole else ids
    look = look._replace(layout=look.layout is not False)
    coloring, size_by, sizes, radii, positions = _native.picture(whole._network, part, look)
    positions = positions or [[0, 0]] * len(ids)
    numbers = {
        "x": [x for x, _ in positions],
        "y": [y for _, y in positions],
        "radius": radii,
        "size": [size if math.isfinite(size) else 0 for size in sizes],
    }
    nodes = pl.DataFrame({"id": ids, "label": labels(graph, label)}).hstack(
        pl.DataFrame(numbers, dict.fromkeys(numbers, pl.Float64))
    )
    links = frame(graph._network.links(True)).group_by("source", "target", maintain_order=True).agg(pl.sum("weight"))
    centre = None if around is None else graph._network.positions(id_column(around))[0]
    return Scene(graph, nodes, links, Coloring(**coloring), size_by, note, centre)


def coloring_of(graph: Graph, name: str, ids: pl.Series, look: Look) -> Coloring:
    """The colours that these nodes have in a picture of the graph."""
    return Coloring(**_native.coloring(graph._network, name, ids, look))


def to_label(whole: Graph, drawn_ids: pl.Series, wanted: Any) -> int | list[int] | None:
    """The option `labels`, with any nodes as their positions among those that are drawn."""
    if isinstance(wanted, str) and wanted in whole._network.attribute_names():
        raise LinkweaveError(f"labels says which nodes to name; to name them by an attribute, give label={wanted!r}")
    if wanted is None or isinstance(wanted, Integral | float):
        return None if wanted is None or wanted is True else whole_number("labels", wanted)
    ids = whole._ids_where(wanted) if isinstance(wanted, pl.Expr) else id_column(wanted)
    drawn = {node: position for position, node in enumerate(whole._network.positions(drawn_ids))}
    return [drawn[node] for node in dict.fromkeys(whole._network.positions(ids)) if node in drawn]


def labels(graph: Graph, name: str | None = None, limit: int = 36) -> pl.Series:
    """The attribute of that name, or else a name, a label or a title; and for want of one, the id."""
    nodes, known = graph.nodes(), {name.lower(): name for name in graph._network.attribute_names()}
    name = name or next((known[usual] for usual in ("name", "label", "title") if usual in known), "id")
    texts = nodes["id"] if name == "id" else graph._attribute(name)
    ids = nodes["id"].cast(pl.String).str.replace(r"^https?://(www\.)?", "")
    return pl.Series(
        [
            _short(shown(text, 500) if name != "id" else "", limit) or _short(id, limit)
            for text, id in zip(texts.to_list(), ids, strict=True)
        ],
        dtype=pl.String,
    )


def _short(text: str, limit: int) -> str:
    """Cut in the middle, since identifiers differ most at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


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
