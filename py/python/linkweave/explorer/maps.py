"""A graph as the browser draws it. A map holds all its data, so it works with no Python behind it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import polars as pl

from linkweave._looks import Look
from linkweave._native import PALETTE
from linkweave.pictures.scene import Coloring, Scene, coloring_of, labels

if TYPE_CHECKING:
    from linkweave._reshaping import BaseGraph

#: The most letters of a name or of an attribute's value.
MAX_LETTERS = 500
#: The most attributes by which the reader can colour a map, and the most values that such an attribute may have.
MAX_COLORINGS = 20
MAX_VALUES = 4 * len(PALETTE)


def drawing_of(scene: Scene, label: str | None = None) -> dict[str, Any]:
    """Nodes and links, column by column."""
    x, y, radii = _scaled(scene.nodes)
    return {
        "directed": scene.graph.directed,
        "labels": labels(scene.graph, label, MAX_LETTERS).to_list(),
        "x": x,
        "y": y,
        "radii": radii,
        "sources": scene.links["source"].to_list(),
        "targets": scene.links["target"].to_list(),
        "coloring": _coloring(scene.coloring),
        "size_by": scene.size_by,
        "note": scene.note,
    }


def map_of(whole: BaseGraph, scene: Scene, label: str | None = None) -> dict[str, Any]:
    ids = scene.nodes["id"]
    # The degrees are those in the whole graph, however little of it is drawn.
    details = scene.graph.nodes().with_columns(whole._attribute(name, ids) for name in ("indegree", "outdegree"))
    columns = [{"name": column.name, "cells": [_as_text(cell) for cell in column.to_list()]} for column in details]
    others = []
    for name in _groupings(details):
        if name != scene.coloring.attribute:
            others.append(_coloring(coloring_of(whole, name, ids, Look())))
    return drawing_of(scene, label) | {
        "weights": [_short_number(weight) for weight in scene.links["weight"].cast(pl.Float64)],
        "other_colorings": others,
        "columns": columns,
        "centre": scene.centre,
    }


def _groupings(nodes: pl.DataFrame) -> list[str]:
    """The attributes that put the nodes in a few groups."""
    names = []
    for column in nodes.drop("id", "indegree", "outdegree"):
        is_code = column.dtype in (pl.String, pl.Boolean, pl.Categorical, pl.Enum) or column.name == "community"
        if is_code and 1 < column.n_unique() <= min(MAX_VALUES, len(nodes) - 1):
            names.append(column.name)
    return names[:MAX_COLORINGS]


def _coloring(coloring: Coloring) -> dict[str, Any]:
    gradient = None
    if coloring.gradient and any(map(math.isfinite, coloring.amounts)):
        low, high, steps = coloring.gradient
        gradient = {"low": f"{low:.4g}", "high": f"{high:.4g}", "steps": steps}
    return {
        "attribute": coloring.attribute,
        "legend": [{"name": name, "color": color} for name, color in coloring.legend],
        "group_of": coloring.group_of,
        # With a legend, `group_of` gives each node's colour in fewer bytes.
        "colors": [] if coloring.legend else coloring.colors,
        "gradient": gradient,
    }


def _scaled(nodes: pl.DataFrame) -> list[list[float]]:
    """`x`, `y` and `radius`, with no more digits than the deepest zoom shows."""
    spans = nodes.select(pl.col("x", "y").max() - pl.col("x", "y").min()).row(0)
    span = max(length or 0 for length in spans)
    digits = 6 - math.floor(math.log10(span)) if 0 < span < math.inf else 3
    return [[round(value, digits) for value in nodes[name]] for name in ("x", "y", "radius")]


def _short_number(number: float) -> float | None:
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() else float(f"{number:.6g}")


def _as_text(cell: Any) -> str:
    """Write a cell as text. Numbers become text too, because JavaScript would round a long one."""
    if isinstance(cell, list):
        text = ", ".join(map(_as_text, cell))
    elif isinstance(cell, float):
        text = f"{cell:.15g}"
    else:
        text = "" if cell is None else str(cell)
    # The space keeps the browser from making a link of a URL that was cut.
    return text if len(text) <= MAX_LETTERS else f"{text[:MAX_LETTERS]} …"
