"""The methods that make a new graph from a graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from linkweave import _defaults
from linkweave._columns import from_objects, is_single, to_polars
from linkweave._feedback import counted, say
from linkweave._nodes import Nodes, count_or_none, id_column, one_id
from linkweave._settings import whole_number, whole_number_or_none
from linkweave._tables import TableLike, source_of
from linkweave.errors import ColumnError, LinkweaveError
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl


class BaseGraph(Nodes):
    """A graph that can be listed and reshaped, which is all that pictures need. `Graph` adds everything else."""

    def group_by(
        self, matcher: Matcher, side: Literal["source", "target"] | None = None, *, quiet: bool = False
    ) -> Self:
        """Turn a graph of URLs into a graph of the entities that the URLs belong to.

        A link that has an end in no entity is left out. If the matcher has no `id`, and some of its rows differ only in
        their prefix, the call prints whether it took them as one entity.

        If the id of a node holds several URLs, as a cell of posts may, its links count for each of them.

        Args:
            matcher: A `Matcher` of the entities.
            side: Group only this end of the links, "source" or "target". For links from users to URLs, give "target".
                The nodes at the other end stay as they are. All ids then become text, and the attribute `node_type`
                tells the two kinds of nodes apart.
            quiet: Do not print how many links were left out because one of their ends was in no entity.

        Returns:
            A new `Graph` with a node for every entity. The id of a node is what `matcher.match` gives, and its
                attributes are the entity's columns. The attribute `internal_links` counts the links inside the entity.
                The graph's `dropped_links` counts the links that were left out.
        """
        if not isinstance(matcher, Matcher):
            raise TypeError("group_by takes a Matcher, such as Matcher(entities, prefix=..., id=...)")
        network, dropped = self._network.group_by(matcher._entities, side)
        graph = type(self)(network, int(dropped) if dropped.is_integer() else dropped)
        if not quiet:
            report_grouping(matcher, graph.dropped_links)
            if side is None and dropped and not graph._link_count():
                say('no link joins two entities; if only the targets are URLs, give side="target"')
        return graph

    def project(
        self,
        side: Literal["source", "target"] = "target",
        weight: Literal["count", "jaccard", "cosine"] = "count",
        min_shared: int = 1,
        *,
        max_degree: int | None = None,
        max_links: int = _defaults.MAX_LINKS,
    ) -> Self:
        """Make the graph of the things that are shared together, or of the people who share the same things.

        Only whether one node links to another counts. How often it does so makes no difference.

        Args:
            side: Which end of the links gives the new nodes. "target" links two targets if they have sources in common,
                which is called co-sharing or co-citation. "source" links two sources if they have targets in common.
            weight: How to compute the weight of a new link. Take two nodes with a and b neighbours, of which c are in
                common. "count" is c, "jaccard" is c / (a + b - c), and "cosine" is c / √(a b).
            min_shared: Link two nodes only if they have at least this many neighbours in common.
            max_degree: Ignore the nodes at the other end that have more links than this, such as a robot that shares
                everything. By default none is ignored.
            max_links: If the result would have more links than this, the call fails before it makes them. Each link
                takes 24 bytes of memory.

        Returns:
            A new, undirected `Graph`. Its nodes keep their attributes. They also get the attribute `sources` or
                `targets`, which is the number of nodes that each had at the other end.
        """
        min_shared = whole_number("min_shared", min_shared)
        max_degree = whole_number_or_none("max_degree", max_degree)
        max_links = whole_number("max_links", max_links)
        return type(self)(self._network.project(side, weight, min_shared, max_degree, max_links))

    def backbone(self, alpha: float = 0.05) -> Self:
        """Keep only the links that are important for their source or for their target.

        This is the disparity filter. A link stays if it has a larger share of a node's total weight than chance would
        explain.

        Args:
            alpha: A link stays if the chance of so large a share is below this value. A lower value keeps fewer links.

        Returns:
            A new `Graph` with all the nodes, and the links that stay.
        """
        return type(self)(self._network.backbone(alpha))

    def filter(self, nodes: Any = None, links: Any = None) -> Self:
        """Keep the nodes and the links that meet some conditions.

        Both conditions are tested on this graph, before anything is removed.

        Args:
            nodes: A polars expression, such as `pl.col("side") == "left"`. It can use the columns of `nodes()`, and
                measures such as `rank` or `degree`. You can also give a column with True or False for each row of
                `nodes()`. When a node is removed, its links are removed too.
            links: A polars expression on the columns of `links()`, or a column with True or False for each row of that
                table. A node that loses all its links stays in the graph.

        Returns:
            A new `Graph`.
        """
        network = self._network
        if links is not None:
            network = network.keep_links(_marks(self.links(), links, "links"))
        if nodes is not None:
            network = network.subgraph(self._ids_where(nodes))
        return type(self)(network)

    def _ids_where(self, condition: Any) -> pl.Series:
        import polars as pl

        table = self.nodes()
        if isinstance(condition, pl.Expr):
            # A measure's name also finds an attribute in another letter case, such as Gephi's `Authority`.
            known = {name.lower() for name in [*self._network.computed_names(), *table.columns]}
            wanted = (set(condition.meta.root_names()) - set(table.columns)) & known
            table = table.with_columns(self._attribute(name).alias(name) for name in wanted)
        return table["id"].filter(_marks(table, condition, "nodes"))

    def with_nodes(self, table: TableLike, id: str | None = None, *, name: str = "value") -> Self:
        """Give the nodes more attributes, from the columns of a table.

        Rows for nodes that are not in the graph are ignored. A node that is not in the table keeps the value that it
        had, or else gets a null. If none of the table's ids is the id of a node, they are compared with the names of
        the nodes.

        Args:
            table: A table with a row for each node. You can also give a dict of ids to values, such as the scores that
                networkx gives.
            id: The column of the table that has the ids. By default it is `id`.
            name: The name of the new attribute, if you gave a dict of ids to values.

        Returns:
            A new `Graph`.
        """
        if _is_dict_of_values(table, id):
            column = "id_given" if name == "id" else name
            table = {"id": from_objects(table.keys()), column: from_objects(table.values())}
        return type(self)(self._network.with_nodes(source_of(table, "the nodes", ["id"]), id), self.dropped_links)

    def without_link_attributes(self) -> Self:
        """Remove the attributes of the links, so that each pair of nodes has one row in `links()`.

        Returns:
            A new `Graph`. Where a pair had several rows, their weights are added up.
        """
        return type(self)(self._network.without_link_attributes(), self.dropped_links)

    def to_undirected(self) -> Self:
        """Remove the direction of the links.

        Returns:
            A new, undirected `Graph`. Two opposite links become one link, and their weights are added up.
        """
        return type(self)(self._network.with_direction(False), self.dropped_links)

    def to_directed(self) -> Self:
        """Replace each undirected link by two links, one in each direction.

        Returns:
            A new, directed `Graph`.
        """
        return type(self)(self._network.with_direction(True), self.dropped_links)

    def subgraph(self, ids: Any) -> Self:
        """Keep some nodes, and the links among them.

        Args:
            ids: One id, several ids, or a table with the column `id`.

        Returns:
            A new `Graph`.
        """
        return type(self)(self._network.subgraph(id_column(ids)))

    def neighbourhood(
        self,
        id: Any,
        hops: int = 1,
        *,
        direction: Literal["in", "out", "both"] = "both",
        limit: int | None = None,
    ) -> Self:
        """Keep one node, the nodes that are near it, and the links among them.

        Args:
            id: The node at the centre.
            hops: The most links that may lie between the centre and another node.
            direction: Which links to follow. "in" finds the nodes that link to the centre, "out" finds those that the
                centre links to, and "both" finds both.
            limit: The most nodes to keep. The nearest nodes are kept first. Among equally near nodes, those with the
                highest PageRank are kept first. By default there is no limit.

        Returns:
            A new `Graph`.
        """
        count_or_none("hops", hops)
        return type(self)(self._network.neighbourhood(one_id(id), hops, direction, count_or_none("limit", limit)))

    def without_hubs(self, n: int, *, by: str = "degree") -> Self:
        """Remove the nodes that have the most links.

        Args:
            n: How many nodes to remove.
            by: The numeric attribute by which to choose them. The nodes with the highest values are removed.

        Returns:
            A new `Graph`.
        """
        count_or_none("n", n)
        return type(self)(self._network.without_hubs(n, by))

    def _top(self, count: int, by: str = "rank") -> Self:
        """The subgraph of the nodes that are highest by an attribute, in that order."""
        return type(self)(self._network.top(count, by))


def report_grouping(matcher: Matcher, dropped: float) -> None:
    if merged := matcher._entities.describe_rows_merged():
        say(merged)
    if dropped:
        say(f"{counted(dropped, 'link')} dropped, with an end in no entity")


def _is_dict_of_values(table: TableLike, id: str | None) -> bool:
    """Whether this is a dict of ids to values, and not a dict of columns."""
    return (
        isinstance(table, Mapping)
        and id is None
        and len(table) > 0
        and all(map(is_single, table.values()))
        and "id" not in table
    )


def _marks(table: pl.DataFrame, condition: Any, name: str) -> pl.Series:
    """Mark the rows of the nodes or the links that meet a condition. A null counts as False."""
    import polars as pl

    if isinstance(condition, pl.Expr):
        try:
            marks = table.with_columns(condition.alias(table.columns[0])).to_series()
        except pl.exceptions.ColumnNotFoundError as error:
            raise _missing_column(table, condition, name) from error
        except pl.exceptions.PolarsError as error:
            raise LinkweaveError(f"the condition on the {name} failed: {str(error).splitlines()[0]}") from error
    elif is_single(condition) or callable(condition):
        raise TypeError(f'{name} must be a condition such as pl.col("{table.columns[2]}") > 5')
    else:
        marks = to_polars(condition)
    if len(marks) != len(table) or (marks.dtype != pl.Boolean and marks.null_count() < len(marks)):
        raise LinkweaveError(f"the condition must give True or False for each of the {len(table):,} {name}")
    return marks.cast(pl.Boolean).fill_null(False)


def _missing_column(table: pl.DataFrame, condition: pl.Expr, name: str) -> ColumnError:
    absent = next((column for column in condition.meta.root_names() if column not in table.columns), "")
    message = f"the {name} have no column {absent!r}, only {table.columns}"
    if name == "links":
        message += ". To keep a column on the links, give it to from_links in keep"
    elif absent in ("source", "target", "weight"):
        message += ". Give a condition on the links as links="
    return ColumnError(message)
