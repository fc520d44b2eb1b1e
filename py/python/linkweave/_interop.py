"""Graphs of networkx, igraph and SciPy, as tables and back."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from linkweave._columns import from_objects, is_single, to_polars
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl


def _require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"this needs {package}: pip install {package}") from error


def to_networkx(nodes: pl.DataFrame, links: pl.DataFrame, directed: bool, has_repeats: bool) -> Any:
    networkx = _require("networkx")
    graph = getattr(networkx, f"{'Multi' if has_repeats else ''}{'Di' if directed else ''}Graph")()
    graph.add_nodes_from((row.pop("id"), _filled(row)) for row in nodes.iter_rows(named=True))
    if links.width == 3:
        graph.add_weighted_edges_from(links.iter_rows())
    else:
        graph.add_edges_from(
            (row.pop("source"), row.pop("target"), _filled(row)) for row in links.iter_rows(named=True)
        )
    return graph


def _filled(row: dict[str, Any]) -> dict[str, Any]:
    """networkx has no null: a node or an edge simply lacks the attribute."""
    return {name: value for name, value in row.items() if value is not None}


def tables_of_networkx(graph: Any, weight: str | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    import polars as pl

    ids = from_objects((node if isinstance(node, int | str) else str(node) for node in graph), "id")
    positions = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    links = [
        ids.gather([positions[source] for source, _, _ in edges]).alias("source"),
        ids.gather([positions[target] for _, target, _ in edges]).alias("target"),
        from_objects((data.get(weight, 1) for _, _, data in edges), "weight"),
    ]
    # `weight=None` asks for no weights.
    left_out = [weight or "weight"]
    if "edge_default" in graph.graph:
        # networkx read the graph from a file, and gave each edge the id that it had there.
        left_out.append("id")
    for name in dict.fromkeys(name for _, _, data in edges for name in data):
        if name not in left_out:
            values = (data.get(name) for _, _, data in edges)
            plain = (value if is_single(value) else str(value) for value in values)
            links.append(from_objects(plain, f"{name}_given" if name in ("source", "target", "weight") else str(name)))
    names = dict.fromkeys(name for _, data in graph.nodes(data=True) for name in data)
    attributes = [
        from_objects((value for _, value in graph.nodes(data=name)), "id_given" if name == "id" else str(name))
        for name in names
    ]
    return pl.DataFrame(links), pl.DataFrame([ids, *attributes])


def to_igraph(nodes: pl.DataFrame, links: pl.DataFrame, directed: bool) -> Any:
    """The ends of `links` are positions among the nodes."""
    if "name" not in nodes.columns:
        nodes = nodes.with_columns(name=nodes["id"].cast(str))
    return _require("igraph").Graph(
        n=len(nodes),
        edges=zip(links["source"].to_list(), links["target"].to_list(), strict=True),
        directed=directed,
        vertex_attrs=nodes.to_dict(as_series=False),
        edge_attrs=links.drop("source", "target").to_dict(as_series=False),
    )


def to_scipy(links: pl.DataFrame, size: int) -> Any:
    sparse = _require("scipy.sparse")
    numpy = _require("numpy")
    sources, targets, weights = (column.to_numpy() for column in links.get_columns()[:3])
    # The links come by source and then target, which is the matrix's own order.
    starts = sources.searchsorted(numpy.arange(size + 1))
    matrix = sparse.csr_array((weights.astype(float), targets.copy(), starts), shape=(size, size))
    if links.width > 3:
        matrix.sum_duplicates()
    return matrix


def tables_of_scipy(matrix: Any, ids: Any, directed: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    import polars as pl

    entries = _require("scipy.sparse").coo_array(matrix)
    labels = pl.int_range(entries.shape[0], eager=True) if ids is None else to_polars(ids)
    if entries.shape != (len(labels), len(labels)):
        raise LinkweaveError(
            f"the matrix must be square, with a row for each of {len(labels)} ids, not {entries.shape}"
        )
    if not directed:
        if abs(entries - entries.T).sum() > 1e-12 * abs(entries).sum():
            raise LinkweaveError("the matrix of an undirected graph must be symmetric")
        entries = _require("scipy.sparse").triu(entries)
    ends = {"source": labels.gather(entries.row), "target": labels.gather(entries.col)}
    links = pl.DataFrame({**ends, "weight": entries.data.astype(float)})
    return links.filter(pl.col("weight") != 0), labels.to_frame("id")
