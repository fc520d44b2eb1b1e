"""A network as an ipysigma widget."""

from __future__ import annotations

import math
from typing import Any

import networkx
from ipysigma import Sigma

from linkweave._html import shown
from linkweave.pictures.scene import Scene

#: The names of attributes that the widget would take for instructions.
RESERVED = ("x", "y", "label", "size", "color", "viz")


def show(scene: Scene, height: int, **options: Any) -> Sigma:
    coloring = scene.coloring
    radii = scene.nodes["radius"]
    nodes = scene.nodes.with_columns(radius=radii / (radii.max() or 1))
    shades: list[Any]
    if coloring.gradient:
        shades = [amount if math.isfinite(amount) else None for amount in coloring.amounts]
    else:
        shades = [_inert(coloring.legend[group][0]) for group in coloring.group_of] or coloring.colors
    palette = {_inert(group): color for group, color in coloring.legend} or {color: color for color in coloring.colors}
    details = scene.graph.nodes().drop("id", "indegree", "outdegree")
    # The widget's legend and its list of attributes write these names and the groups into the page as they are.
    color_by, size_by = (_name(coloring.attribute), _name(scene.size_by or "size"))
    size_by = f"{size_by} (scaled)"
    # JavaScript would round long numbers.
    if nodes["id"].dtype.is_integer() and not nodes["id"].cast(float).is_between(-(2**53) + 1, 2**53 - 1).all():
        nodes = nodes.cast({"id": str})
    graph = networkx.DiGraph() if scene.graph.directed else networkx.Graph()
    rows = details.iter_rows(named=True) if details.width else [{}] * len(nodes)
    for node, row, shade in zip(nodes.iter_rows(named=True), rows, shades, strict=True):
        attributes = {_name(name): _plain(value) for name, value in row.items() if value is not None}
        own = {"label": node["label"], "x": node["x"], "y": node["y"], size_by: round(node["radius"], 3)}
        graph.add_nodes_from([(node["id"], attributes | own | {color_by: shade})])
    ids = nodes["id"].to_list()
    graph.add_edges_from(
        (ids[source], ids[target], {"weight": weight}) for source, target, weight in scene.links.iter_rows()
    )

    is_dense = len(scene.links) > 3000
    colors = {"node_color_gradient": "Viridis"} if coloring.gradient or not palette else {"node_color_palette": palette}
    defaults = {
        "name": scene.note or None,
        "height": height,
        "node_color": color_by,
        "max_categorical_colors": 1 if coloring.gradient else len(palette) + 1,
        "node_size": size_by,
        "node_size_range": (2, 13) if len(nodes) > 200 else (4, 18),
        "default_edge_type": "line" if is_dense else "curve",
        "default_edge_color": "#ededed" if is_dense else "#d0d0d0",
        "edge_size": None,
        "raw_edge_color": None,
        "raw_edge_label": None,
        "default_edge_size": 0.5,
        "hide_edges_on_move": is_dense,
        "default_node_border_color": "white",
        "label_grid_cell_size": 130,
        "label_rendered_size_threshold": 3,
        "process_gexf_viz": False,
    }
    return Sigma(graph, **defaults | colors | options)


def _inert(text: str) -> str:
    return text.replace("<", "&lt;")


def _name(name: str) -> str:
    return f"{name} (given)" if name in RESERVED else _inert(name)


def _plain(value: Any) -> Any:
    is_number = isinstance(value, int | float) and math.isfinite(value) and abs(value) < 2**53
    return value if is_number or value is None else shown(value, 200)
