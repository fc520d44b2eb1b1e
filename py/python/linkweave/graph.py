"""A network of links, to rank, group and analyse."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from linkweave import _defaults, _interop, _native
from linkweave._columns import one_or_several
from linkweave._dates import Date, end_in_milliseconds, milliseconds_of, start_of
from linkweave._drawing import Drawing
from linkweave._feedback import counted
from linkweave._html import card
from linkweave._looks import Palette, look_of
from linkweave._measures import GroupStats, Measures
from linkweave._nodes import with_ids
from linkweave._reshaping import report_grouping
from linkweave._settings import true_false_or_none
from linkweave._tables import Path, TableLike, expanded, paths_of, source_of
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher
from linkweave.warc import open_files

__all__ = ["Graph", "GroupStats", "LinkColumns"]

#: The most names of attributes in a graph's `repr`.
MAX_NAMES_SHOWN = 8
#: A notebook lists no nodes of a graph with more links than this, because counting the degrees takes too long.
MAX_LINKS_IN_PREVIEW = 2_000_000


class LinkColumns(NamedTuple):
    """The options that tell the native code how to read a table of links."""

    source: str | None
    target: str | None
    weight: str | None
    ignore_weights: bool
    relations: list[str] | None
    #: Ignore the column `Type`, because the caller decides the direction of all rows.
    ignore_types: bool = False
    keep: Sequence[str] = ()
    allow_negative: bool = False


class Graph(Measures, Drawing):
    """A network of nodes and links, to rank, group, measure and draw.

    Make a graph with `Graph.from_links`, `Graph.read` or `Corpus.graph`. It can be directed or undirected. Links have
    weights, and both nodes and links can have attributes. No method changes a graph. `len(graph)` is the number of
    nodes, and a graph can be pickled.

    A measure uses the weights only if you give `weighted=True`. Results are polars tables. If the nodes have the
    attribute `name`, it is the last column of those tables.

    Wherever a node is asked for, give its id. You can also give its name or one of its URLs, if only one node fits.

    Wherever an attribute is asked for, you can also name one of these measures: `indegree`, `outdegree`, `degree`,
    `rank`, `community`, `component`, `betweenness`, `harmonic`, `hub`, `authority` and `core`.

    Attributes:
        directed: Whether the links have a direction.
        dropped_links: For a graph of entities, how many links were left out because one of their ends was in no entity.

    >>> graph = Graph.from_links([("a", "b"), ("c", "b")])
    >>> graph.pagerank(normalized=False).rows()
    [('b', 0.405), ('a', 0.15), ('c', 0.15)]
    """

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
        directed: bool | None = None,
        keep: str | Iterable[str] = (),
    ) -> Graph:
        """Make a graph from a table of links.

        Spaces around an id are removed, and then ids must be exactly equal to be the same node. A link that is repeated
        becomes one link, and its weights add up. Links from a node to itself are kept. A row that lacks its source or
        its target is skipped, with a warning. An edge list in the format of SNAP needs no header.

        Args:
            links: A table with a row for each link. You can also give a list of `(source, target)` or of `(source,
                target, weight)`.
            source: The column of the nodes where links start. By default it is `source`, `start_id` or `from`.
            target: The column of the nodes where links end. By default it is `target`, `end_id` or `to`.
            weight: The column of weights. By default it is `weight` or `count`, if the table has one. Give False to
                read no weights.
            nodes: A table of attributes, with a row for each node. Its nodes are in the graph even if they have no
                link.
            id: The column of `nodes` that has the ids. By default it is `id`.
            link_rel: One value or several. Only the rows that have one of them in the column `link_rel` are kept.
            directed: Give False if each row is a pair with no direction. By default the graph is undirected only if
                every row has `Undirected` in the column `Type`, as in Gephi's tables of edges. In a directed graph,
                such a row gives a link each way.
            keep: The columns of `links` to keep as attributes of the links.

        Returns:
            A new `Graph`.
        """
        directed = true_false_or_none("directed", directed)
        columns = LinkColumns(
            source=source,
            target=target,
            weight=weight or None,
            ignore_weights=weight is False,
            relations=None if link_rel is None else one_or_several(link_rel),
            ignore_types=directed is False,
            keep=one_or_several(keep or ()),
        )
        return cls(_network_of(links, columns, nodes, id, directed))

    @classmethod
    def from_warc(
        cls,
        paths: Path | Iterable[Path],
        group_by: Literal["actor", "domain"] | Matcher = "actor",
        *,
        at: Date | None = None,
        since: Date | None = None,
        links: str = "all",
        max_bytes: int = _defaults.WARC_MAX_BYTES,
        quiet: bool = False,
    ) -> Graph:
        """Make a graph from the pages in WARC, ARC, WAT or WACZ files.

        Each page counts once, by its latest informative capture. A timeout or a server's error is not informative. If
        the files have redirects for the target of a link, the link counts for the page where they end.

        Args:
            paths: One file, a list of files, a folder or a pattern. The files can be WARC, ARC, WAT or WACZ. They can
                be compressed with gzip or zstd.
            group_by: What the nodes are. Give "actor" for accounts, blogs and sites, as `linkweave.actor` names them.
                Give "domain" for registered domains. Give a `Matcher` for your own entities, as in `Graph.group_by`.
            at: Leave out the captures after this date. A day means the end of that day.
            since: Leave out the captures before this date. A day means the start of that day.
            links: Which links to count. "all" counts every link. "content" leaves out the links in menus, headers and
                footers. "navigation" counts only those.
            max_bytes: The size of the largest page to read, in bytes after decompression. A larger page is skipped,
                with a warning.
            quiet: Do not print how many links were left out because one of their ends was in no entity.

        Returns:
            A `Graph`. The weight of a link is the number of links between pages that it stands for. The attribute
                `internal_links` counts the links inside each node. With "actor" or "domain", the attribute `pages` is
                the number of each node's pages that count.
        """
        if not isinstance(group_by, str | Matcher):
            raise TypeError('group_by must be "actor", "domain" or a Matcher, such as Matcher(entities, prefix=...)')
        first = None if since is None else milliseconds_of(start_of(since))
        last = end_in_milliseconds(at)
        if first is not None and last is not None and first > last:
            raise LinkweaveError(f"since ({since}) is later than at ({at})")

        groups = group_by if isinstance(group_by, str) else group_by._entities
        network, dropped = open_files(paths, max_bytes).network(groups, first, last, str(links))
        if isinstance(group_by, Matcher) and not quiet:
            report_grouping(group_by, dropped)
        return cls(network, dropped)

    @classmethod
    def read(cls, path: Path) -> Graph:
        """Read a graph from a file.

        The graph is undirected if all the edges in the file are undirected. Nodes and links keep their attributes. A
        negative weight is kept, and is an error only when a measure uses the weights.

        Args:
            path: A GEXF file, a GraphML file, an edge list or a table of links. For a table such as `net.csv`, the
                nodes are read from `net.nodes.csv` if that file is beside it.

        Returns:
            A new `Graph`.
        """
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
        """Find the links among your entities in Common Crawl's graph of hosts or of domains.

        Download the files of the graph first, because this call reads only local files. Common Crawl's graph knows only
        whole hosts or whole domains. So a prefix that is only a part of one gets no link, and a warning says so.

        Args:
            vertices: Common Crawl's files of vertices. Give a file, a pattern, a folder, or a `.paths.gz` listing whose
                files are beside it. You can also give a list of those.
            edges: The files of edges of the same release, in any of the same forms.
            entities: A `Matcher`, or anything from which one can be made. For a corpus, give `corpus.matcher("IN")`.
            neighbours: Also keep every other host that links to one of the entities. The id of such a node is its host
                name, so all ids are then text. These nodes have True in the attribute `neighbour`.
            quiet: Do not print how many links were left out because one of their ends was in no entity.

        Returns:
            A `Graph` with a node for each entity, as `group_by` makes them. The weight of a link is the number of links
                between hosts, or between domains, that it stands for.
        """
        is_corpus = hasattr(type(entities), "matcher")
        if is_corpus:
            raise TypeError('say which entities of the corpus to keep, as in entities=corpus.matcher("IN")')
        matcher = entities if isinstance(entities, Matcher) else Matcher(entities)
        network, dropped = _native.common_crawl_graph(
            paths_of(vertices), paths_of(edges), matcher._entities, neighbours
        )
        graph = cls(network, dropped)
        if not quiet:
            report_grouping(matcher, graph.dropped_links)
        return graph

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight") -> Graph:
        """Make a graph from a networkx graph.

        Args:
            graph: A networkx graph, directed or undirected.
            weight: The attribute of the edges that has their weights. Give None to read no weights.

        Returns:
            A new `Graph`, with the attributes of the nodes and of the edges.
        """
        links, nodes = _interop.tables_of_networkx(graph, weight)
        return cls(_network_of_tables(links, nodes, graph.is_directed()))

    @classmethod
    def from_scipy(cls, matrix: Any, ids: Any = None, *, directed: bool = True) -> Graph:
        """Make a graph from a square sparse matrix.

        Args:
            matrix: A SciPy sparse matrix. Each cell is the weight of the link from the node of its row to the node of
                its column.
            ids: The id of each node, in the order of the rows. By default the ids are 0, 1, 2…
            directed: Give False to make an undirected graph. The matrix must then be symmetric.

        Returns:
            A new `Graph`.
        """
        links, nodes = _interop.tables_of_scipy(matrix, ids, directed)
        return cls(_network_of_tables(links, nodes, directed))

    def write(
        self,
        path: Path,
        *,
        color: str | None = None,
        size: str | None = None,
        layout: bool | None = None,
        palette: Palette = None,
        center: float | None = None,
        node_scale: float | None = None,
        weighted: bool = False,
        seed: int = 0,
        label: str | None = None,
        max_nodes: int = 10_000,
    ) -> None:
        """Save the graph in a file, for Gephi, for a spreadsheet or for a browser.

        For `net.csv`, the links go into that file, and the nodes go into `net.nodes.csv`. An HTML file has the map that
        `show` draws. It opens in any browser, even offline, and it holds all the attributes of the nodes that are
        drawn. Gephi opens a GEXF file with the positions, the colours and the sizes that `plot` draws.

        The options apply only to GEXF and HTML. If the nodes have attributes called `color`, `size`, `x` and `y`, those
        are used instead of the defaults.

        Args:
            path: The file, which is written whole or not at all. Its ending chooses the format: `.gexf`, `.graphml`,
                `.csv`, `.tsv` or `.html`. Add `.gz` to compress any format but HTML.
            color: The attribute that gives the nodes their colours. By default it is `status` if the nodes differ in
                status, and otherwise `community`.
            size: The numeric attribute that gives the nodes their areas. By default it is `indegree`, or `degree` in an
                undirected graph.
            layout: Whether to compute the positions of the nodes. By default they are computed for up to 20,000 nodes.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            center: For colours that show a number, the value in the middle of the scale. Values above it and values
                below it get different colours.
            node_scale: A number by which to multiply the radius of every node.
            weighted: Let heavy links pull their nodes closer together. They then also count for more in `community`.
            seed: The seed of the random layout. The same seed gives the same positions. If the nodes have the
                attributes `x` and `y`, those positions are used instead.
            label: For HTML, the attribute that has the names of the nodes.
            max_nodes: For HTML, the most nodes to draw. A larger graph is cut to its top-ranked nodes.
        """
        look = look_of(
            palette,
            color=color,
            size=size,
            layout=layout,
            center=center,
            node_scale=node_scale,
            weighted=weighted,
            seed=seed,
        )
        file = PurePath(expanded(path))
        if file.suffix.lower() in (".html", ".htm"):
            from linkweave.explorer.page import page

            _native.check_output(file)
            map, _ = self._map(look, label, max_nodes)
            _native.write_text(page(file.stem, map), file)
        elif file.suffix.lower() in (".png", ".pdf", ".svg", ".jpg", ".jpeg"):
            raise LinkweaveError(f"{file}: write gives a network or a map. For a picture, call plot().savefig(path)")
        else:
            self._network.write(expanded(path), look)

    def to_networkx(self) -> Any:
        """Convert the graph to networkx.

        If two nodes have several rows in `links()`, the result is a multigraph. To avoid that, call
        `without_link_attributes` first.

        Returns:
            A `networkx.DiGraph`, or a `networkx.Graph` if this graph is undirected. It has all the attributes, and each
                edge has its `weight`.
        """
        links = self.links()
        has_repeats = len(links) > self._link_count()
        return _interop.to_networkx(self.nodes().drop("indegree", "outdegree"), links, self.directed, has_repeats)

    def to_igraph(self) -> Any:
        """Convert the graph to igraph.

        Each vertex has the attribute `id`. igraph finds vertices by their attribute `name`. If the nodes have no name,
        the id is also used as the name, written as text.

        Returns:
            An `igraph.Graph` with all the attributes, in which each edge has its `weight`. Vertices and edges are in
                the order of `nodes()` and `links()`.
        """
        nodes = self.nodes().drop("indegree", "outdegree")
        return _interop.to_igraph(nodes, self._numbered_links(), self.directed)

    def to_scipy(self) -> Any:
        """Convert the graph to a sparse matrix.

        Returns:
            A `scipy.sparse.csr_array`. Each cell is the weight of the link from the node of its row to the node of its
                column. Rows and columns are in the order of `nodes()`.
        """
        return _interop.to_scipy(self.to_directed()._numbered_links(), len(self))

    def __repr__(self) -> str:
        nodes, links = self._network.size()
        parts = [f"{counted(nodes, 'node')}, {counted(links, 'link' if self.directed else 'undirected link')}"]
        if names := self._network.attribute_names():
            parts.append(f"attributes: {_first_names(names)}")
        if names := self._network.link_attribute_names():
            parts.append(f"of links: {_first_names(names)}")
        return f"<Graph: {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        if self._link_count() > MAX_LINKS_IN_PREVIEW:
            return card(self)
        nodes = self.nodes().sort("indegree", descending=True, maintain_order=True)
        names_first = sorted(nodes.columns, key=lambda name: name not in ("id", "name", "title"))
        return card(self, nodes.select(names_first))

    def __getstate__(self) -> dict[str, Any]:
        return {
            "nodes": self.nodes().drop("indegree", "outdegree"),
            "numbered_links": self._numbered_links(),
            "dropped_links": self.dropped_links,
            "directed": self.directed,
            "two_mode": self._network.two_mode(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Pickles of earlier versions have ids on their links, and are all directed.
        links = state["links"] if "links" in state else with_ids(state["numbered_links"], state["nodes"])
        self._network = _network_of_tables(links, state["nodes"], state.get("directed", True))
        if two_mode := state.get("two_mode"):
            self._network = self._network.with_two_mode(*two_mode)
        self.dropped_links = state["dropped_links"]


def _first_names(names: list[str]) -> str:
    return ", ".join(names[:MAX_NAMES_SHOWN]) + (", …" if len(names) > MAX_NAMES_SHOWN else "")


def _network_of(
    links: TableLike, columns: LinkColumns, nodes: TableLike | None, id: str | None, directed: bool | None
) -> _native.Network:
    builder = _native.NetworkBuilder(None if nodes is None else source_of(nodes, "the nodes", ["id"]), id)
    builder.add_links(source_of(links, "the links", ["source", "target", "weight"]), columns)
    network = builder.build()
    return network if directed is None else network.with_direction(directed)


def _network_of_tables(links: Any, nodes: Any, directed: bool) -> _native.Network:
    """Build from tables like `links()` and `nodes()`. An attribute called `type` does not set a link's direction."""
    columns = LinkColumns(
        source="source",
        target="target",
        weight="weight",
        ignore_weights=False,
        relations=None,
        ignore_types=True,
        keep=links.drop("source", "target", "weight").columns,
        allow_negative=True,
    )
    return _network_of(links, columns, nodes, "id", directed)
