"""A corpus's network and its groups."""

from __future__ import annotations

import math
from collections.abc import Hashable

import polars as pl

from linkweave._feedback import collecting, counted, warn
from linkweave._looks import Look, look_of
from linkweave.explorer import maps
from linkweave.explorer.layout import KeptLayout
from linkweave.explorer.study import Json, Study, rows_of
from linkweave.explorer.table import matching
from linkweave.graph import Graph
from linkweave.pictures.scene import MAX_NODES_ON_SCREEN, Scene, compose

#: The most groups in the matrix.
MAX_GROUPS = 20
PERMUTATIONS = 1000
#: For each degree in the table of entities, its name as an attribute of the nodes.
DEGREES = {"indegree": "indegree in the corpus", "outdegree": "outdegree in the corpus"}


def graph_of(study: Study, statuses: list[str], date: str | None, links: str) -> Graph:
    def read() -> tuple[Graph, list[str]]:
        with collecting() as messages:
            return study.at(date).graph(statuses, links=links), messages.warnings

    graph, warnings = study.cached(("graph", tuple(statuses), date, links), read)
    for warning in warnings:
        warn(warning)
    return graph


def with_degrees(study: Study, statuses: list[str], date: str | None, look: Json) -> tuple[Graph, str]:
    """Give the graph with the degrees of the table of entities, and the name of the attribute for the nodes' sizes.

    Those degrees also count the entities that are not in the graph.
    """
    graph = graph_of(study, statuses, date, look["links"])
    if not len(graph):
        return graph, "indegree"
    degrees = matching(study, {"statuses": statuses, "date": date}).select("id", *DEGREES).rename(DEGREES)
    return graph.with_nodes(degrees), DEGREES.get(look["size"]) or look["size"]


def network(study: Study, statuses: list[str], date: str | None, look: Json) -> Json:
    entities = matching(study, {"statuses": statuses, "date": date})
    whole, size = with_degrees(study, statuses, date, look)
    graph = whole
    if len(graph) > MAX_NODES_ON_SCREEN:
        first = entities.sort(
            pl.col("status") == "DISCOVERED", "indegree", descending=[False, True], maintain_order=True
        )
        graph = graph.filter(pl.col("id").is_in(first["id"].head(MAX_NODES_ON_SCREEN).to_list()))

    key = (tuple(statuses), look["links"], look["size"])
    scene, layout = _laid_out(study, key, graph, look_of(color=look["color"], size=size))
    drawn = len(scene.nodes)
    note = f"{drawn:,} of {counted(len(whole), 'entity', 'entities')} are drawn" if drawn < len(whole) else ""
    return maps.drawing_of(scene) | {"ids": scene.nodes["id"].to_list(), "layout": layout.number, "note": note}


def _laid_out(study: Study, key: Hashable, graph: Graph, look: Look) -> tuple[Scene, KeptLayout]:
    """Use the layout that is kept under this key, unless there is none or the graph has outgrown it."""
    if layout := study.layouts.get(key):
        scene = layout.applied_to(compose(graph, look._replace(layout=False), max_nodes=MAX_NODES_ON_SCREEN))
        if scene is not None:
            return scene, layout
    scene = compose(graph, look, max_nodes=MAX_NODES_ON_SCREEN)
    layout = KeptLayout(scene)
    study.layouts[key] = layout
    return scene, layout


def forget_layouts(study: Study) -> None:
    study.layouts.clear()


def page_map(study: Study, id: int, date: str | None) -> Json:
    """The network of one entity's pages."""
    graph = study.at(date).graph(entity=id)
    return maps.map_of(graph, compose(graph, look_of(color="depth"), max_nodes=MAX_NODES_ON_SCREEN))


def groups(study: Study, attribute: str, statuses: list[str], date: str | None, links: str, test: bool) -> Json:
    graph = graph_of(study, statuses, date, links)
    stats = graph.group_stats(attribute, permutations=PERMUTATIONS if test else None)
    colors = graph.colors(attribute)
    shown = stats.groups.head(MAX_GROUPS)
    places = {group: place for place, group in enumerate(shown["group"])}

    cells = []
    pairs = stats.links.select("source", "target", "observed", "expected")
    for source, target, observed, expected in pairs.iter_rows():
        if source in places and target in places:
            cells.append(
                {"source": places[source], "target": places[target], "observed": observed, "expected": expected}
            )

    rows = rows_of(shown.with_columns(pl.col("group").cast(pl.String)))
    for row, group in zip(rows, places, strict=True):
        row["color"] = colors.get(group)
    return {
        "total": len(stats.groups),
        "groups": rows,
        "cells": cells,
        "modularity": _finite(stats.modularity),
        "p_value": _finite(stats.p_value),
    }


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None
