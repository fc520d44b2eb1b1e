"""What the parts of `Graph` share: the native network, and the ways to name its nodes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._columns import as_text, is_single, to_polars
from linkweave._tables import frame
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

#: With this many links, polars puts the ids on them faster than the native code does.
MANY_LINKS = 10_000


class Nodes:
    def __init__(self, network: _native.Network, dropped_links: float = 0) -> None:
        if not isinstance(network, _native.Network):
            raise TypeError("make a Graph with Graph.from_links, Graph.read, Graph.from_networkx or Graph.from_scipy")
        self._network = network
        self.dropped_links = dropped_links

    @property
    def directed(self) -> bool:
        """Whether the links have a direction."""
        return self._network.is_directed()

    def nodes(self) -> pl.DataFrame:
        """List the nodes.

        Returns:
            A polars table with a row for each node. The attributes of the nodes come after these columns.
            id: The id of the node.
            indegree: How many different nodes link to this node. In an undirected graph, it is the number of
                neighbours.
            outdegree: How many different nodes this node links to. In an undirected graph, it equals `indegree`.
        """
        return frame(self._network.nodes())

    def links(self) -> pl.DataFrame:
        """List the links.

        An undirected link has one row. If links have attributes, a pair of nodes has a row for each different set of
        values.

        Returns:
            A polars table with a row for each link. The attributes of the links come after these columns.
            source: The id of the node where the link starts.
            target: The id of the node where the link ends.
            weight: The weight of the link.
        """
        if self._link_count() < MANY_LINKS:
            return frame(self._network.links(False))
        return with_ids(self._numbered_links(), self._ids())

    def summary(self) -> pl.DataFrame:
        """Describe the whole graph in a few numbers, which are defined as in networkx.

        Returns:
            A polars table with one row.
            nodes: The number of nodes.
            links: The number of links.
            density: The share of the possible links that exist.
            components: The number of separate parts of the graph, if the direction of links is ignored.
            isolated: The number of nodes that have no link.
            reciprocity: The share of the links that also exist in the other direction.
        """
        return frame(self._network.summary())

    def _numbered_links(self) -> pl.DataFrame:
        """Like `links`, but each end is the position of its node in `nodes`."""
        return frame(self._network.links(True))

    def _ids(self) -> pl.DataFrame:
        return frame(self._network.ids())

    def _link_count(self) -> int:
        _, links = self._network.size()
        return links

    def _attribute(self, name: str, ids: pl.Series | None = None, as_numbers: bool = False) -> pl.Series:
        return frame(self._network.attribute(name, ids, as_numbers)).to_series()

    def __len__(self) -> int:
        """The number of nodes."""
        nodes, _ = self._network.size()
        return nodes


def with_ids(links: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """Replace the ends of links, which are positions in `nodes`, by ids. polars repeats a text without copying it."""
    ids = nodes["id"]
    return links.with_columns(source=ids.gather(links["source"]), target=ids.gather(links["target"]))


def one_id(id: Any) -> str:
    if not is_single(id):
        raise TypeError(f"a node is given by its id, its name or one of its URLs, not by a {type(id).__name__}")
    return as_text(id) or ""


def id_column(ids: Any) -> pl.Series:
    """Make a column of one id, of several, or of a table's column `id`."""
    if hasattr(type(ids), "columns"):
        return to_polars(ids["id"])
    return to_polars([ids] if is_single(ids) else ids)


def count_or_none(name: str, value: int | None) -> int | None:
    if value is not None and value < 0:
        raise LinkweaveError(f"{name} must be 0 or more, not {value}")
    return value
