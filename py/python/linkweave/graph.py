"""A network of links, to rank, group and analyse."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from linkweave import _interop, _native
from linkweave._columns import as_text, is_single, one_or_several, to_polars
from linkweave._dates import Date, end_of, milliseconds_of, start_of
from linkweave._drawing import Drawing, charts
from linkweave._feedback import counted, say
from linkweave._html import card
from linkweave._settings import whole_number
from linkweave._tables import Path, TableLike, expanded, frame, paths_of, source_of
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher
from linkweave.warc import MAX_BYTES, open_files

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


#: From here on, it pays to let polars put ids on the links.
_MANY_LINKS = 10_000


class GroupStats(NamedTuple):
    """How the groups that an attribute makes link to one another."""

    #: `group`, `size`, `share`, then links `inside`, `inbound` and `outbound`; largest first.
    groups: pl.DataFrame
    #: `source`, `target`, `observed`, `expected`, `density`; beyond 300 groups, only pairs with a link.
    links: pl.DataFrame
    #: Standard directed modularity, as networkx computes it.
    modularity: float

    def plot(self, top: int = 12) -> Figure:
        """The `top` largest groups' sizes, the links from each to each, and each one's inbound and outbound links."""
        return charts().group_stats(self, whole_number("top", top))  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<GroupStats: {counted(len(self.groups), 'group')}, modularity {self.modularity:.3f}>"

    def _repr_html_(self) -> str:
        return card(self, self.groups, rows=12)


class LinkColumns(NamedTuple):
    """How the native code is to read a table of links."""

    source: str | None
    target: str | None
    weight: str | None
    ignore_weights: bool
    relations: list[str] | None


class Graph(Drawing):
    """A directed graph with weighted links and node attributes. No method changes it, and it can be pickled.

    Weights count only where `weighted=True` is given. Result tables are polars, and end with the nodes' `name` if
    they have one. Wherever an attribute is named, `indegree`, `outdegree`, `degree`, `rank`, `community` and
    `component` work too.

    >>> graph = Graph.from_links([("a", "b"), ("c", "b")])
    >>> graph.pagerank(normalized=False).rows()
    [('b', 0.405), ('a', 0.15), ('c', 0.15)]
    """

    def __init__(self, network: _native.Network, dropped_links: float = 0) -> None:
        if not isinstance(network, _native.Network):
            raise TypeError("make a Graph with Graph.from_links, Graph.read, Graph.from_networkx or Graph.from_scipy")
        self._network = network
        #: For a graph of entities, the links that had an end in no entity.
        self.dropped_links = dropped_links

    @classmethod
    def from_links(
        cls,
        links: TableLike,
        source: str | None = None,
        target: str | None = None,
        weight: str | Literal[False] | None = None,
        nodes: TableLike | None = None,
        *,
        id: str | None = None,
        link_rel: str | Iterable[str] | None = None,
    ) -> Graph:
        """The graph of a table of links, or of a list of `(source, target)` or `(source, target, weight)`.

        Identifiers are trimmed, then compared whole. Repeated links add up to one link's weight, and self-links
        stay. A row that lacks an end is skipped, with a warning. A row whose `Type` is `Undirected`, as in Gephi's
        edge tables, becomes a link each way.

        Args:
            links: The table of links.
            source: The column of starts, if not `source`, `start_id` or `from`.
            target: The column of ends, if not `target`, `end_id` or `to`.
            weight: The column of weights, if not `weight` or `count`; False to read none.
            nodes: A table of attributes, whose nodes are in the graph even if they have no link.
            id: Its column of identifiers, if not `id`.
            link_rel: Keep only the rows with this `link_rel`, or one of these.
        """
        builder = _native.NetworkBuilder(None if nodes is None else source_of(nodes, "the nodes", ["id"]), id)
        relations = None if link_rel is None else one_or_several(link_rel)
        columns = LinkColumns(source, target, weight or None, weight is False, relations)
        builder.add_links(source_of(links, "the links", ["source", "target", "weight"]), columns)
        return cls(builder.build())

    @classmethod
    def from_warc(
        cls,
        paths: Path | Iterable[Path],
        group_by: Literal["actor", "domain"] | Matcher = "actor",
        *,
        at: Date | None = None,
        since: Date | None = None,
        links: str = "all",
        max_bytes: int = MAX_BYTES,
        quiet: bool = False,
    ) -> Graph:
        """The graph between the actors, the domains or the entities of the pages in archive files.

        Each page counts once, by its latest informative capture. A link counts for the page at which its recorded
        redirects end. A weight is a number of page links, and those inside a node are its `internal_links`.

        Args:
            paths: WARC, ARC, WAT or WACZ files, as for `warc_pages`.
            group_by: With "actor" or "domain", each node also has `pages`, the number of its pages that count. A
                Matcher gives the nodes that `group_by` would.
            at: Leave out the captures after this date. A day means the end of that day.
            since: Leave out the captures before this date. A day means the start of that day.
            links: "content" leaves out the links in menus, headers and footers. "navigation" keeps only those.
            max_bytes: The largest page, after decompression.
            quiet: Do not say how many links had an end in no entity.
        """
        if not isinstance(group_by, str | Matcher):
            raise TypeError('group_by must be "actor", "domain" or a Matcher, such as Matcher(entities, prefix=...)')
        first = None if since is None else milliseconds_of(start_of(since))
        last = None if at is None else milliseconds_of(end_of(at))
        if first is not None and last is not None and first > last:
            raise LinkweaveError(f"since ({since}) is later than at ({at})")
        groups = group_by if isinstance(group_by, str) else group_by._entities
        network, dropped = open_files(paths, max_bytes).network(groups, first, last, str(links))
        if isinstance(group_by, Matcher) and not quiet:
            _tell_of_grouping(group_by, dropped)
        return cls(network, dropped)

    @classmethod
    def read(cls, path: Path) -> Graph:
        """Read GEXF or GraphML (Hyphe's too), or a table of links with the `.nodes` table beside it, if any."""
        return cls(_native.Network.read(expanded(path)))

    @classmethod
    def from_common_crawl(
        cls,
        vertices: Path | Iterable[Path],
        edges: Path | Iterable[Path],
        entities: Matcher | TableLike,
        neighbours: bool = False,
        *,
        quiet: bool = False,
    ) -> Graph:
        """The links among some entities in Common Crawl's graph of hosts or of domains, from local files.

        The nodes are those that `group_by` gives. A link's weight is the number of links between hosts, or between
        domains, behind it. A prefix that is only a part of a host, or of a domain, gets no link, with a warning.

        Args:
            vertices: A file, a pattern, a folder or a `.paths.gz` listing with its shards beside it; or several.
            edges: The same, for the edges of the same release.
            entities: A `Matcher`, or what makes one. For a corpus, give `corpus.matcher(status)`.
            neighbours: Also keep every other host that links to an entity. Its id is its name, so all ids are then
                text. The attribute `neighbour` is true for these nodes.
            quiet: Do not say how many links had an end in no entity.
        """
        if hasattr(type(entities), "matcher"):
            raise TypeError('say which entities of the corpus to keep, as in entities=corpus.matcher("IN")')
        matcher = entities if isinstance(entities, Matcher) else Matcher(entities)
        graph = cls(*_native.common_crawl_graph(paths_of(vertices), paths_of(edges), matcher._entities, neighbours))
        if not quiet:
            _tell_of_grouping(matcher, graph.dropped_links)
        return graph

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight") -> Graph:
        """The graph of a networkx graph, with its nodes' attributes. An undirected edge becomes a link each way."""
        links, nodes = _interop.tables_of_networkx(graph, weight)
        return cls.from_links(links, nodes=nodes)

    @classmethod
    def from_scipy(cls, matrix: Any, ids: Any = None) -> Graph:
        """The graph of a square sparse matrix, rows linking to columns. Nodes are `ids`, or else 0, 1, 2…"""
        links, nodes = _interop.tables_of_scipy(matrix, ids)
        return cls.from_links(links, nodes=nodes)

    def write(
        self, path: Path, *, color: str | None = None, size: str | None = None, layout: bool | None = None
    ) -> None:
        """Write `.gexf`, `.graphml`, `.csv` or `.tsv`, gzipped if the name goes on with `.gz`.

        `net.csv` gets the links, and `net.nodes.csv` the nodes. The options are for GEXF, which Gephi draws as it
        is. Attributes called `color`, `size`, `x` and `y` come before their defaults.

        Args:
            path: The file, which is written whole or not at all.
            color: The attribute whose values get a colour each; by default `community`.
            size: The numeric attribute that sizes follow; by default `indegree`.
            layout: Whether to work out positions; by default yes, up to 20,000 nodes.
        """
        self._network.write(expanded(path), color, size, layout)

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph`, with the nodes' attributes and the links' `weight`."""
        return _interop.to_networkx(self.nodes().drop("indegree", "outdegree"), self.links())

    def to_scipy(self) -> Any:
        """A `scipy.sparse.csr_array` of weights, rows linking to columns, in the order of `nodes()`."""
        return _interop.to_scipy(frame(self._network.links(True)), len(self))

    def nodes(self) -> pl.DataFrame:
        """`id`, `indegree`, `outdegree`, then the attributes. Degrees count distinct nodes."""
        return frame(self._network.nodes())

    def links(self) -> pl.DataFrame:
        """`source`, `target`, `weight`."""
        if self._network.size()[1] < _MANY_LINKS:
            return frame(self._network.links(False))
        return _with_ids(frame(self._network.links(True)), frame(self._network.ids()))

    def summary(self) -> pl.DataFrame:
        """One row: `nodes`, `links`, `density`, weak `components`, `isolated` nodes and `reciprocity`."""
        return frame(self._network.summary())

    def pagerank(
        self,
        damping: float = 0.85,
        normalized: bool = True,
        weighted: bool = False,
        top: int | None = None,
        *,
        personalization: Any = None,
    ) -> pl.DataFrame:
        """`id`, `rank`: best first, ties by id. The L1 error is at most 1e-9 of the sum, or the call fails.

        Args:
            damping: The chance of following a link, from 0 up to but not including 1.
            normalized: Ranks that sum to 1, as networkx's and igraph's do; if False, the scale of Spark GraphX 1.6.
            weighted: Share a node's rank in proportion to its links' weights.
            top: Give only this many rows.
            personalization: Rank as seen from some nodes: an id, several, or a dict of ids to shares.
        """
        if hasattr(type(personalization), "columns"):
            raise TypeError("personalization must be an id, a column of ids or a dict of ids to shares, not a table")
        if personalization is not None and not isinstance(personalization, Mapping):
            personalization = dict.fromkeys(_id_column(personalization), 1.0)
        shares = (
            None if personalization is None else [(as_text(id) or "", share) for id, share in personalization.items()]
        )
        return frame(self._network.pagerank(damping, normalized, weighted, _count("top", top), shares))

    def components(self, strong: bool = False) -> pl.DataFrame:
        """`id`, `component`, numbered from 0 by falling size. In a `strong` one, each node can reach all others."""
        return frame(self._network.components(strong))

    def communities(self, seed: int = 0, *, resolution: float = 1.0, weighted: bool = False) -> pl.DataFrame:
        """`id`, `community`, by the Leiden algorithm, numbered from 0 by falling size.

        Links count whichever way they go. A higher `resolution` gives more and smaller communities.
        """
        return frame(self._network.communities(seed % 2**64, resolution, weighted))

    def layout(
        self,
        seed: int = 0,
        *,
        iterations: int = 500,
        weighted: bool = False,
        linlog: bool = False,
        gravity: float = 0.05,
        scaling: float = 10.0,
    ) -> pl.DataFrame:
        """`id`, `x`, `y`, by ForceAtlas2.

        Args:
            seed: The same seed gives the same positions.
            iterations: How many times the nodes move.
            weighted: Links pull in proportion to their weights.
            linlog: Links pull by the logarithm of their length, which draws clusters tighter.
            gravity: The pull to the centre, which keeps isolated nodes near.
            scaling: The strength of repulsion.
        """
        _count("iterations", iterations)
        return frame(self._network.layout(seed % 2**64, iterations, weighted, linlog, gravity, scaling))

    def group_stats(self, attribute: str, *, weighted: bool = False) -> GroupStats:
        """Compare the groups that an attribute's values make. Nodes with no value form the null group."""
        groups, links, modularity = self._network.group_stats(attribute, weighted)
        return GroupStats(frame(groups), frame(links), modularity)

    def group_by(self, matcher: Matcher, *, quiet: bool = False) -> Graph:
        """The graph between the entities that this graph's nodes, taken as URLs, belong to.

        Every entity is a node, whose id is what `matcher.match` gives and whose attributes are its columns. Links
        inside an entity become its `internal_links`. Links with an end in no entity are dropped, counted in
        `dropped_links`, and unless `quiet` reported on standard error.

        If the matcher has no `id` and some of its rows differ only in their prefix, the call says what it made of them.
        """
        if not isinstance(matcher, Matcher):
            raise TypeError("group_by takes a Matcher, such as Matcher(entities, prefix=..., id=...)")
        network, dropped = self._network.group_by(matcher._entities)
        graph = Graph(network, int(dropped) if dropped.is_integer() else dropped)
        if not quiet:
            _tell_of_grouping(matcher, graph.dropped_links)
        return graph

    def with_nodes(self, table: TableLike, id: str | None = None) -> Graph:
        """The same graph, with a table's columns as attributes, matched by `id`.

        Rows for other nodes are ignored. A node that the table lacks gets nulls, or keeps the value that it had.
        """
        return Graph(self._network.with_nodes(source_of(table, "the nodes", ["id"]), id), self.dropped_links)

    def subgraph(self, ids: Any) -> Graph:
        """These nodes and the links among them. `ids` is one id, several, or a table with an `id` column."""
        return Graph(self._network.subgraph(_id_column(ids)))

    def neighbourhood(
        self,
        id: Any,
        hops: int = 1,
        *,
        direction: Literal["in", "out", "both"] = "both",
        limit: int | None = None,
    ) -> Graph:
        """A node, those within `hops` links of it, and the links among them.

        Past `limit` nodes, the nearest are kept, and among equally near ones those with the highest PageRank.
        """
        _count("hops", hops)
        return Graph(self._network.neighbourhood(as_text(id) or "", hops, direction, _count("limit", limit)))

    def without_hubs(self, n: int, *, by: str = "degree") -> Graph:
        """The graph less the `n` nodes that have the most links, or are highest `by` another numeric attribute."""
        _count("n", n)
        return Graph(self._network.without_hubs(n, by))

    def _top(self, count: int, by: str = "rank") -> Graph:
        """The subgraph of the nodes that are highest by an attribute, in that order."""
        return Graph(self._network.top(count, by))

    def __len__(self) -> int:
        """The number of nodes."""
        return self._network.size()[0]

    def __repr__(self) -> str:
        (nodes, links), attributes = self._network.size(), self._network.attribute_names()
        listed = ", ".join(attributes[:8]) + (", …" if len(attributes) > 8 else "")
        return f"<Graph: {counted(nodes, 'node')}, {counted(links, 'link')}" + (
            f"; attributes: {listed}>" if attributes else ">"
        )

    def _repr_html_(self) -> str:
        # Counting every degree of a huge graph is too slow for a glance.
        if self._network.size()[1] > 2_000_000:
            return card(self)
        nodes = self.nodes().sort("indegree", descending=True, maintain_order=True)
        return card(self, nodes.select(sorted(nodes.columns, key=lambda name: name not in ("id", "name", "title"))))

    def __getstate__(self) -> dict[str, Any]:
        nodes = self.nodes().drop("indegree", "outdegree")
        return {"nodes": nodes, "numbered_links": frame(self._network.links(True)), "dropped_links": self.dropped_links}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of earlier versions have ids on their links.
        links = state["links"] if "links" in state else _with_ids(state["numbered_links"], state["nodes"])
        self._network = Graph.from_links(links, nodes=state["nodes"], id="id")._network
        self.dropped_links = state["dropped_links"]


def _tell_of_grouping(matcher: Matcher, dropped: float) -> None:
    if merged := matcher._entities.describe_rows_merged():
        say(merged)
    if dropped:
        say(f"{counted(dropped, 'link')} dropped, with an end in no entity")


def _with_ids(links: pl.DataFrame, nodes: pl.DataFrame) -> pl.DataFrame:
    """Links between positions in `nodes`, as links between ids. polars repeats a text without copying it."""
    ids = nodes["id"]
    return links.with_columns(source=ids.gather(links["source"]), target=ids.gather(links["target"]))


def _id_column(ids: Any) -> pl.Series:
    return to_polars(ids["id"] if hasattr(type(ids), "columns") else [ids] if is_single(ids) else ids)


def _count(name: str, value: int | None) -> int | None:
    if value is not None and value < 0:
        raise LinkweaveError(f"{name} must be 0 or more, not {value}")
    return value
