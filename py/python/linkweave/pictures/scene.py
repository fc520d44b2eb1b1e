"""What to draw of a graph, and where, how large and in what colour each node is."""

from __future__ import annotations

import math
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from linkweave import _native
from linkweave._feedback import counted
from linkweave._html import short_line
from linkweave._looks import Look
from linkweave._nodes import id_column
from linkweave._settings import whole_number
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    from linkweave._reshaping import BaseGraph

#: The most links to draw are the larger of these two limits. More only darken the page, and slow a browser down.
MAX_LINKS = 50_000
MAX_LINKS_PER_NODE = 50
#: A screen can be zoomed, so it takes more nodes than a figure.
MAX_NODES_ON_SCREEN = 10_000
#: If the top-ranked nodes have few links among them, some are drawn with their neighbours instead. Each of those gets
#: room for at least `NODES_PER_HUB` nodes, and they are no more than can be labelled.
MAX_HUBS = 40
NODES_PER_HUB = 20

#: Only this many letters of a name are ever looked at.
MAX_NAME_LENGTH = 500


class Coloring(NamedTuple):
    attribute: str
    #: The colour of each node.
    colors: list[str]
    #: If colours are groups, their names and colours, and each node's place among them.
    legend: list[tuple[str, str]]
    group_of: list[int]
    #: If colours go with a number, its lowest and highest values, and even steps between them.
    gradient: tuple[float, float, list[str]] | None
    #: If colours go with a number, that number for each node.
    amounts: list[float]


class Scene(NamedTuple):
    graph: BaseGraph
    #: `id`, `label`, `x`, `y`, `radius`, and the `size` that the radius shows.
    nodes: pl.DataFrame
    #: `source` and `target`, as positions among the nodes, and `weight`. Two nodes have one row.
    links: pl.DataFrame
    coloring: Coloring
    #: None if the nodes came with their radii.
    size_by: str | None
    #: What was left out, if anything was.
    note: str
    #: Whether nodes were left out because there were too many.
    is_cut: bool
    #: The position of the node around which the scene is drawn.
    centre: int | None


class _Part(NamedTuple):
    """The part of a graph that is drawn. `note` and `is_cut` are as in `Scene`."""

    graph: BaseGraph
    note: str
    is_cut: bool


def compose(
    whole: BaseGraph, look: Look, label: str | None = None, around: Any = None, hops: int = 1, max_nodes: int = 2000
) -> Scene:
    if not isinstance(label, str | None):
        raise TypeError("label must be the attribute that holds the names; to say which nodes to name, give labels")
    graph, note, is_cut = _part(whole, around, hops, max(whole_number("max_nodes", max_nodes), 1))
    ids = graph._ids()["id"]

    if look.size is None and not {"x", "y"} <= set(graph._network.attribute_names()):
        # With no positions, an attribute called `size` is the user's data, and not a radius.
        look = look._replace(size="indegree" if graph.directed else "degree")
    look = look._replace(layout=look.layout is not False)
    drawn_ids = None if graph is whole else ids
    coloring, size_by, sizes, radii, positions = _native.picture(whole._network, drawn_ids, look)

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
    links = graph._numbered_links().group_by("source", "target", maintain_order=True).agg(pl.sum("weight"))
    centre = None if around is None else graph._network.positions(id_column(around))[0]
    return Scene(graph, nodes, links, Coloring(**coloring), size_by, note, is_cut, centre)


def coloring_of(graph: BaseGraph, name: str, ids: pl.Series, look: Look) -> Coloring:
    """The colours that these nodes have in a picture of the graph."""
    return Coloring(**_native.coloring(graph._network, name, ids, look))


def to_label(whole: BaseGraph, drawn_ids: pl.Series, wanted: Any) -> int | list[int] | None:
    """Read the option `labels`. Give a count, the positions of some drawn nodes, or None for the default."""
    if isinstance(wanted, str) and wanted in whole._network.attribute_names():
        raise LinkweaveError(f"labels says which nodes to name; to name them by an attribute, give label={wanted!r}")
    if wanted is None or wanted is True:
        return None
    if isinstance(wanted, Integral | float):
        return whole_number("labels", wanted)

    ids = whole._ids_where(wanted) if isinstance(wanted, pl.Expr) else id_column(wanted)
    drawn = {node: position for position, node in enumerate(whole._network.positions(drawn_ids))}
    return [drawn[node] for node in dict.fromkeys(whole._network.positions(ids)) if node in drawn]


def labels(graph: BaseGraph, name: str | None = None, limit: int = 36) -> pl.Series:
    """Name each node by an attribute, which by default is `name`, `label` or `title`. Fall back on its id."""
    ids = graph._ids()["id"].cast(pl.String).str.replace(r"^https?://(www\.)?", "")
    name = name or graph._network.label_attribute() or "id"
    values = [None] * len(ids) if name == "id" else graph._attribute(name).to_list()
    texts = [short_line(value, MAX_NAME_LENGTH) or id for value, id in zip(values, ids, strict=True)]
    return pl.Series([_short(text, limit) for text in texts], dtype=pl.String)


def _short(text: str, limit: int) -> str:
    """Cut in the middle, since identifiers differ most at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def _part(whole: BaseGraph, around: Any, hops: int, max_nodes: int) -> _Part:
    count = len(whole if around is None else whole.neighbourhood(around, hops))
    part = _top_ranked(whole, around, hops, max_nodes)
    is_cut = len(part) < count
    cut = f"{len(part):,} top-ranked of {count:,} nodes"

    if around is not None:
        note = f"Within {counted(hops, 'link')} of {labels(whole.subgraph(around))[0]}"
        return _Part(part, f"{note}: the {cut}" if is_cut else note, is_cut)
    if is_cut and _has_many_isolated(part):
        return _hubs_with_neighbours(whole, part)
    return _Part(part, f"The {cut}" if is_cut else "", is_cut)


def _top_ranked(whole: BaseGraph, around: Any, hops: int, max_nodes: int) -> BaseGraph:
    """Keep the top-ranked nodes. While they have too many links, drop a fifth of them."""
    max_links = max(MAX_LINKS, MAX_LINKS_PER_NODE * max_nodes)
    limit = max_nodes
    while True:
        if around is not None:
            part = whole.neighbourhood(around, hops, limit=limit)
        else:
            part = whole if len(whole) <= limit else whole._top(limit)
        if part._link_count() <= max_links:
            return part
        limit = min(limit, len(part)) * 4 // 5


def _has_many_isolated(part: BaseGraph) -> bool:
    """Whether a cut has left over a third of the nodes with no link.

    This happens with identifiers, which rank high because they are cited by records that nobody cites.
    """
    return bool(len(part) >= NODES_PER_HUB and part.summary()["isolated"].item() > len(part) / 3)


def _hubs_with_neighbours(whole: BaseGraph, top_ranked: BaseGraph) -> _Part:
    """Take no more nodes than `top_ranked` has, but as a few of its first nodes with their neighbours."""
    hubs = top_ranked._ids()["id"][: min(len(top_ranked) // NODES_PER_HUB, MAX_HUBS)]
    neighbours = [whole.neighbourhood(id, limit=len(top_ranked) // len(hubs))._ids()["id"] for id in hubs]
    note = f"The {len(hubs):,} top-ranked of {len(whole):,} nodes, each with its top-ranked neighbours"
    return _Part(whole.subgraph(pl.concat(neighbours)), note, is_cut=True)
