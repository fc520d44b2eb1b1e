"""A network of links, to rank, group and analyse."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from linkweave import _interop, _native
from linkweave._columns import one_or_several
from linkweave._dates import Date, end_of, milliseconds_of, start_of
from linkweave._drawing import Drawing
from linkweave._feedback import counted
from linkweave._html import card
from linkweave._looks import Palette, look_of
from linkweave._measures import GroupStats, Measures
from linkweave._nodes import with_ids
from linkweave._reshaping import Reshaping, tell_of_grouping
from linkweave._settings import true_or_false
from linkweave._tables import Path, TableLike, expanded, frame, paths_of, source_of
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher
from linkweave.warc import MAX_BYTES, open_files

__all__ = ["Graph", "GroupStats", "LinkColumns"]


class LinkColumns(NamedTuple):
    """How the native code is to read a table of links."""

    source: str | None
    target: str | None
    weight: str | None
    ignore_weights: bool
    relations: list[str] | None
    #: The caller decides the direction of all rows, whatever their `Type`.
    ignore_types: bool = False
    keep: Sequence[str] = ()
    allow_negative: bool = False


class Graph(Measures, Reshaping, Drawing):
    """A directed or undirected graph, with weights and attributes. No method changes it, and it can be pickled.

    Weights count only where `weighted=True` is given. Result tables are polars, and end with the nodes' `name` if
    they have one.

    Wherever a node is asked for, give its id. Its name or one of its URLs will do too, if only one node fits.

    Wherever an attribute is named, these work too: `indegree`, `outdegree`, `degree`, `rank`, `community`,
    `component`, `betweenness`, `harmonic`, `hub`, `authority` and `core`.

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
        """The graph of a table of links, or of a list of `(source, target)` or `(source, target, weight)`.

        Identifiers are trimmed, then compared whole. Repeated links add up to one link's weight, and self-links
        stay. A row that lacks an end is skipped, with a warning. An edge list of SNAP's needs no header.

        Args:
            links: The table of links.
            source: The column of starts, if not `source`, `start_id` or `from`.
            target: The column of ends, if not `target`, `end_id` or `to`.
            weight: The column of weights, if not `weight` or `count`; False to read none.
            nodes: A table of attributes, whose nodes are in the graph even if they have no link.
            id: Its column of identifiers, if not `id`.
            link_rel: Keep only the rows with this `link_rel`, or one of these.
            directed: False takes each row as a pair with no direction. By default the graph is undirected only if
                every row's `Type` is `Undirected`, as in Gephi's edge tables. Otherwise such a row is a link each way.
            keep: The columns to keep as attributes of the links.
        """
        directed = None if directed is None else true_or_false("directed", directed)
        relations = None if link_rel is None else one_or_several(link_rel)
        kept = one_or_several(keep or ())
        columns = LinkColumns(source, target, weight or None, weight is False, relations, directed is False, kept)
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
            tell_of_grouping(group_by, dropped)
        return cls(network, dropped)

    @classmethod
    def read(cls, path: Path) -> Graph:
        """Read GEXF, GraphML, an edge list, or a table of links with the `.nodes` table beside it, if any.

        The graph is undirected if all the file's edges are. Nodes and links keep their attributes. A negative weight
        is an error only where the weights are used.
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
            tell_of_grouping(matcher, graph.dropped_links)
        return graph

    @classmethod
    def from_networkx(cls, graph: Any, weight: str | None = "weight") -> Graph:
        """The graph of a networkx graph, directed or not, with the attributes of its nodes and its edges."""
        links, nodes = _interop.tables_of_networkx(graph, weight)
        return cls(_network_of_tables(links, nodes, graph.is_directed()))

    @classmethod
    def from_scipy(cls, matrix: Any, ids: Any = None, *, directed: bool = True) -> Graph:
        """The graph of a square sparse matrix, rows linking to columns. Nodes are `ids`, or else 0, 1, 2…

        Unless it is `directed`, the matrix must be symmetric.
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
        """Write `.gexf`, `.graphml`, `.csv`, `.tsv` or `.html`. All but the last are gzipped if `.gz` follows.

        `net.csv` gets the links, and `net.nodes.csv` the nodes. `map.html` is what `show` draws, as one file that
        opens in any browser, offline too. It holds all the attributes of the nodes that are drawn.

        The options are for GEXF and HTML, and are those of `plot`. Gephi opens a GEXF with the positions, colours and
        sizes that `plot` draws. Attributes called `color`, `size`, `x` and `y` come before their defaults.

        Args:
            path: The file, which is written whole or not at all.
            layout: Whether to work out positions; by default yes, up to 20,000 nodes.
            label: For HTML, the attribute that names nodes.
            max_nodes: For HTML, the most nodes to draw. Of a larger graph, the top-ranked are drawn.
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
            map, _ = self._map(look, label, None, 1, max_nodes)
            _native.write_text(page(file.stem, map), file)
        else:
            self._network.write(expanded(path), look)

    def to_networkx(self) -> Any:
        """A `networkx.DiGraph`, or a `Graph` if it is undirected, with all attributes and the links' `weight`.

        It is a multigraph if two nodes have several rows in `links()`. `without_link_attributes` merges those.
        """
        links = self.links()
        has_repeats = len(links) > self._network.size()[1]
        return _interop.to_networkx(self.nodes().drop("indegree", "outdegree"), links, self.directed, has_repeats)

    def to_igraph(self) -> Any:
        """An `igraph.Graph`, with all attributes and the links' `weight`, in the order of `nodes()` and `links()`.

        Each vertex has its `id`. igraph finds vertices by their `name`, which is the id as text if they have none.
        """
        nodes = self.nodes().drop("indegree", "outdegree")
        return _interop.to_igraph(nodes, frame(self._network.links(True)), self.directed)

    def to_scipy(self) -> Any:
        """A `scipy.sparse.csr_array` of weights, rows linking to columns, in the order of `nodes()`."""
        return _interop.to_scipy(frame(self._network.with_direction(True).links(True)), len(self))

    def __repr__(self) -> str:
        nodes, links = self._network.size()
        parts = [f"{counted(nodes, 'node')}, {counted(links, 'link' if self.directed else 'undirected link')}"]
        for title, names in [
            ("attributes", self._network.attribute_names()),
            ("of links", self._network.link_attribute_names()),
        ]:
            if names:
                parts.append(f"{title}: {', '.join(names[:8])}{', …' if len(names) > 8 else ''}")
        return f"<Graph: {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        # Counting every degree of a huge graph is too slow for a glance.
        if self._network.size()[1] > 2_000_000:
            return card(self)
        nodes = self.nodes().sort("indegree", descending=True, maintain_order=True)
        return card(self, nodes.select(sorted(nodes.columns, key=lambda name: name not in ("id", "name", "title"))))

    def __getstate__(self) -> dict[str, Any]:
        return {
            "nodes": self.nodes().drop("indegree", "outdegree"),
            "numbered_links": frame(self._network.links(True)),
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


def _network_of(
    links: TableLike, columns: LinkColumns, nodes: TableLike | None, id: str | None, directed: bool | None
) -> _native.Network:
    builder = _native.NetworkBuilder(None if nodes is None else source_of(nodes, "the nodes", ["id"]), id)
    builder.add_links(source_of(links, "the links", ["source", "target", "weight"]), columns)
    network = builder.build()
    return network if directed is None else network.with_direction(directed)


def _network_of_tables(links: Any, nodes: Any, directed: bool) -> _native.Network:
    """From tables like `links()` and `nodes()`. A link's attribute called `type` says nothing of its direction."""
    columns = LinkColumns("source", "target", "weight", False, None, True, links.columns[3:], allow_negative=True)
    return _network_of(links, columns, nodes, "id", directed)
