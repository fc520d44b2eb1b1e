"""Converting tables of nodes and links to graphs of networkx, igraph and SciPy, and back."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from linkweave._columns import from_objects, is_single, to_polars
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

#: The columns that every table of links begins with. Any others are attributes.
LINK_COLUMNS = ("source", "target", "weight")
#: A matrix still counts as symmetric if rounding has made it differ from its transpose by this share.
SYMMETRY_TOLERANCE = 1e-12


def _require(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        raise ImportError(f"this needs {package}: pip install {package}") from error


def to_networkx(nodes: pl.DataFrame, links: pl.DataFrame, directed: bool, has_repeats: bool) -> Any:
    networkx = _require("networkx")
    if has_repeats:
        graph = networkx.MultiDiGraph() if directed else networkx.MultiGraph()
    else:
        graph = networkx.DiGraph() if directed else networkx.Graph()

    graph.add_nodes_from((row["id"], _attributes(row, "id")) for row in nodes.iter_rows(named=True))
    if links.width == len(LINK_COLUMNS):
        graph.add_weighted_edges_from(links.iter_rows())
    else:
        rows = links.iter_rows(named=True)
        graph.add_edges_from((row["source"], row["target"], _attributes(row, "source", "target")) for row in rows)
    return graph


def _attributes(row: dict[str, Any], *id_columns: str) -> dict[str, Any]:
    """networkx has no null, so a node or an edge simply lacks the attribute."""
    return {name: value for name, value in row.items() if value is not None and name not in id_columns}


def tables_of_networkx(graph: Any, weight: str | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The links and the nodes of a networkx graph."""
    import polars as pl

    ids = from_objects((node if isinstance(node, int | str) else str(node) for node in graph), "id")
    links = _links_of_networkx(graph, ids, weight)
    columns = [ids]
    for name in dict.fromkeys(name for _, data in graph.nodes(data=True) for name in data):
        values = (value for _, value in graph.nodes(data=name))
        columns.append(from_objects(values, "id_given" if name == "id" else str(name)))
    return links, pl.DataFrame(columns)


def _links_of_networkx(graph: Any, ids: pl.Series, weight: str | None) -> pl.DataFrame:
    import polars as pl

    positions = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    columns = [
        ids.gather([positions[source] for source, _, _ in edges]).alias("source"),
        ids.gather([positions[target] for _, target, _ in edges]).alias("target"),
        from_objects((data.get(weight, 1) for _, _, data in edges), "weight"),
    ]

    # `weight=None` asks for no weights, so they do not come back as an attribute either.
    left_out = [weight or "weight"]
    if "edge_default" in graph.graph:
        # networkx read the graph from a file, and gave each edge the id that it had there.
        left_out.append("id")
    for name in dict.fromkeys(name for _, _, data in edges for name in data):
        if name not in left_out:
            values = (data.get(name) for _, _, data in edges)
            plain = (value if is_single(value) else str(value) for value in values)
            columns.append(from_objects(plain, f"{name}_given" if name in LINK_COLUMNS else str(name)))
    return pl.DataFrame(columns)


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
    sources, targets, weights = (column.to_numpy() for column in links.select(LINK_COLUMNS))
    # The links come by source and then target, which is the matrix's own order.
    starts = sources.searchsorted(numpy.arange(size + 1))
    matrix = sparse.csr_array((weights.astype(float), targets.copy(), starts), shape=(size, size))
    if links.width > len(LINK_COLUMNS):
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
        if abs(entries - entries.T).sum() > SYMMETRY_TOLERANCE * abs(entries).sum():
            raise LinkweaveError("the matrix of an undirected graph must be symmetric")
        entries = _require("scipy.sparse").triu(entries)
    ends = {"source": labels.gather(entries.row), "target": labels.gather(entries.col)}
    links = pl.DataFrame({**ends, "weight": entries.data.astype(float)})
    return links.filter(pl.col("weight") != 0), labels.to_frame("id")
