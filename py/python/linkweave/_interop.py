"""Graphs of networkx and SciPy, as tables and back."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from linkweave._columns import from_objects, to_polars
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl


def _require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"this needs {package}: pip install {package}") from error


def to_networkx(nodes: pl.DataFrame, links: pl.DataFrame) -> Any:
    graph = _require("networkx").DiGraph()
    # networkx has no null: a node simply lacks the attribute.
    graph.add_nodes_from(
        (row.pop("id"), {name: value for name, value in row.items() if value is not None})
        for row in nodes.iter_rows(named=True)
    )
    graph.add_weighted_edges_from(links.iter_rows())
    return graph


def tables_of_networkx(graph: Any, weight: str | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    import polars as pl

    directed = graph if graph.is_directed() else graph.to_directed(as_view=True)
    ids = from_objects((node if isinstance(node, int | str) else str(node) for node in graph), "id")
    positions = {node: position for position, node in enumerate(graph)}
    edges = list(directed.edges(data=True))
    links = pl.DataFrame(
        {
            "source": ids.gather([positions[source] for source, _, _ in edges]),
            "target": ids.gather([positions[target] for _, target, _ in edges]),
            "weight": from_objects(data.get(weight, 1) for _, _, data in edges),
        }
    )
    names = dict.fromkeys(name for _, data in graph.nodes(data=True) for name in data)
    attributes = [
        from_objects((value for _, value in graph.nodes(data=name)), "id_given" if name == "id" else str(name))
        for name in names
    ]
    return links, pl.DataFrame([ids, *attributes])


def to_scipy(links: pl.DataFrame, size: int) -> Any:
    sparse = _require("scipy.sparse")
    numpy = _require("numpy")
    sources, targets, weights = (column.to_numpy() for column in links.get_columns())
    # The links come by source and then target, which is the matrix's own order.
    starts = sources.searchsorted(numpy.arange(size + 1))
    return sparse.csr_array((weights.astype(float), targets.copy(), starts), shape=(size, size))


def tables_of_scipy(matrix: Any, ids: Any) -> tuple[pl.DataFrame, pl.DataFrame]:
    import polars as pl

    entries = _require("scipy.sparse").coo_array(matrix)
    labels = pl.int_range(entries.shape[0], eager=True) if ids is None else to_polars(ids)
    if entries.shape != (len(labels), len(labels)):
        raise LinkweaveError(
            f"the matrix must be square, with a row for each of {len(labels)} ids, not {entries.shape}"
        )
    ends = {"source": labels.gather(entries.row), "target": labels.gather(entries.col)}
    links = pl.DataFrame({**ends, "weight": entries.data.astype(float)})
    return links.filter(pl.col("weight") != 0), labels.to_frame("id")
