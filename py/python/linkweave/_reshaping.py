"""Graphs made from a graph."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from linkweave._columns import from_objects, is_single, to_polars
from linkweave._feedback import counted, say
from linkweave._nodes import Nodes, count_or_none, id_column, one_id
from linkweave._settings import whole_number
from linkweave._tables import TableLike, source_of
from linkweave.errors import ColumnError, LinkweaveError
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl


class Reshaping(Nodes):
    def group_by(
        self, matcher: Matcher, side: Literal["source", "target"] | None = None, *, quiet: bool = False
    ) -> Self:
        """The graph between the entities that this graph's nodes, taken as URLs, belong to.

        Every entity is a node, whose id is what `matcher.match` gives and whose attributes are its columns. Links
        inside an entity become its `internal_links`. Links with an end in no entity are dropped, counted in
        `dropped_links`, and unless `quiet` printed.

        If the matcher has no `id` and some of its rows differ only in their prefix, the call says what it made of them.

        Args:
            matcher: The entities.
            side: Group only this end of the links, as "target" for links from users to URLs. The nodes at the other
                end stay as they are, all ids are text, and the attribute `node_type` tells the two kinds apart.
            quiet: Do not say how many links were dropped.
        """
        if not isinstance(matcher, Matcher):
            raise TypeError("group_by takes a Matcher, such as Matcher(entities, prefix=..., id=...)")
        network, dropped = self._network.group_by(matcher._entities, side)
        graph = type(self)(network, int(dropped) if dropped.is_integer() else dropped)
        if not quiet:
            tell_of_grouping(matcher, graph.dropped_links)
            if side is None and dropped and not network.size()[1]:
                say('no link joins two entities; if only the targets are URLs, give side="target"')
        return graph

    def project(
        self,
        side: Literal["source", "target"] = "target",
        weight: Literal["count", "jaccard", "cosine"] = "count",
        min_shared: int = 1,
        *,
        max_degree: int | None = None,
        max_links: int = 50_000_000,
    ) -> Self:
        """The undirected graph of what is shared together, or of who shares alike.

        Its nodes are those at one end of the links. They keep their attributes, and gain `sources` or `targets`: how
        many nodes each had at the other end. How often one node linked to another does not count.

        Args:
            side: "target" links two targets that have sources in common, which is co-sharing or co-citation. "source"
                links two sources that have targets in common.
            weight: For two nodes with a and b neighbours, of which c are in common, "count" is c, "jaccard" is
                c / (a + b - c), and "cosine" is c / √(a b).
            min_shared: Link only the pairs that have this many neighbours in common.
            max_degree: Leave out the nodes at the other end that have more links than this, such as a robot that
                shares everything.
            max_links: A result that would have more links is refused before it is made. Each takes 24 bytes.
        """
        min_shared = whole_number("min_shared", min_shared)
        max_degree = None if max_degree is None else whole_number("max_degree", max_degree)
        max_links = whole_number("max_links", max_links)
        return type(self)(self._network.project(side, weight, min_shared, max_degree, max_links))

    def backbone(self, alpha: float = 0.05) -> Self:
        """All the nodes, with only the links that weigh much for their source or for their target.

        This is the disparity filter. A link stays if the chance of so large a share of a node's weight is below
        `alpha`, so a lower `alpha` keeps fewer.
        """
        network = self._network.backbone(alpha)
        if self._network.size()[1] and not network.size()[1]:
            say(f"no link stands out at alpha={alpha:g}; where weights are even, try {min(4 * alpha, 0.9):g} or more")
        return type(self)(network)

    def filter(self, nodes: Any = None, links: Any = None) -> Self:
        """The nodes and the links that meet some conditions. Both conditions are judged on this graph as it is.

        Args:
            nodes: A polars expression on the columns of `nodes()`, and on names such as `rank` or `degree`. Or True
                and False for each row of that table. The links of the other nodes go with them.
            links: The same for `links()`. A node that loses all its links stays.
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
        """The same graph, with a table's columns as attributes, matched by `id`.

        Rows for other nodes are ignored. A node that the table lacks gets nulls, or keeps the value that it had. If
        none of the table's ids is a node's, they are taken as the nodes' names.

        The table may also be a dict of ids to values, as networkx gives its scores. They become the attribute `name`.
        """
        if _is_by_node(table, id):
            table = {
                "id": from_objects(table.keys()),
                "id_given" if name == "id" else name: from_objects(table.values()),
            }
        return type(self)(self._network.with_nodes(source_of(table, "the nodes", ["id"]), id), self.dropped_links)

    def without_link_attributes(self) -> Self:
        """The graph with one row in `links()` for each pair of nodes, whose weight is the sum of theirs."""
        return type(self)(self._network.without_link_attributes(), self.dropped_links)

    def to_undirected(self) -> Self:
        """The graph with no directions. The weights of two opposite links add up."""
        return type(self)(self._network.with_direction(False), self.dropped_links)

    def to_directed(self) -> Self:
        """The graph with a link each way for each undirected one."""
        return type(self)(self._network.with_direction(True), self.dropped_links)

    def subgraph(self, ids: Any) -> Self:
        """These nodes and the links among them. `ids` is one id, several, or a table with an `id` column."""
        return type(self)(self._network.subgraph(id_column(ids)))

    def neighbourhood(
        self,
        id: Any,
        hops: int = 1,
        *,
        direction: Literal["in", "out", "both"] = "both",
        limit: int | None = None,
    ) -> Self:
        """A node, those within `hops` links of it, and the links among them.

        Past `limit` nodes, the nearest are kept, and among equally near ones those with the highest PageRank.
        """
        count_or_none("hops", hops)
        return type(self)(self._network.neighbourhood(one_id(id), hops, direction, count_or_none("limit", limit)))

    def without_hubs(self, n: int, *, by: str = "degree") -> Self:
        """The graph less the `n` nodes that have the most links, or are highest `by` another numeric attribute."""
        count_or_none("n", n)
        return type(self)(self._network.without_hubs(n, by))

    def _top(self, count: int, by: str = "rank") -> Self:
        """The subgraph of the nodes that are highest by an attribute, in that order."""
        return type(self)(self._network.top(count, by))


def tell_of_grouping(matcher: Matcher, dropped: float) -> None:
    if merged := matcher._entities.describe_rows_merged():
        say(merged)
    if dropped:
        say(f"{counted(dropped, 'link')} dropped, with an end in no entity")


def _is_by_node(table: TableLike, id: str | None) -> bool:
    """Whether a dict has a value for each node, and not a column for each name."""
    return (
        isinstance(table, Mapping)
        and id is None
        and len(table) > 0
        and all(map(is_single, table.values()))
        and "id" not in table
    )


def _marks(table: pl.DataFrame, condition: Any, name: str) -> pl.Series:
    """True for the rows that meet a condition. Where it is null, they do not."""
    import polars as pl

    if isinstance(condition, pl.Expr):
        try:
            marks = table.with_columns(condition.alias(table.columns[0])).to_series()
        except pl.exceptions.ColumnNotFoundError as error:
            absent = next((column for column in condition.meta.root_names() if column not in table.columns), "")
            advice = ". Links keep the columns that from_links is given in keep" if name == "links" else ""
            if name == "nodes" and absent in ("source", "target", "weight"):
                advice = ". Give a condition on the links as links="
            raise ColumnError(f"the {name} have no column {absent!r}, only {table.columns}{advice}") from error
        except pl.exceptions.PolarsError as error:
            raise LinkweaveError(f"the condition on the {name} failed: {str(error).splitlines()[0]}") from error
    elif is_single(condition) or callable(condition):
        raise TypeError(f'{name} must be a condition such as pl.col("{table.columns[2]}") > 5')
    else:
        marks = to_polars(condition)
    if len(marks) != len(table) or (marks.dtype != pl.Boolean and marks.null_count() < len(marks)):
        raise LinkweaveError(f"the condition must give True or False for each of the {len(table):,} {name}")
    return marks.cast(pl.Boolean).fill_null(False)
