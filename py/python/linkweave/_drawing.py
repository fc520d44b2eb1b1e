"""A graph's pictures. They need the `notebook` extra, which is imported by the first call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from linkweave import _native
from linkweave._extras import needing
from linkweave._feedback import say
from linkweave._looks import Look, Palette, look_of
from linkweave._settings import whole_number
from linkweave._tables import frame
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from linkweave.explorer.widgets import Map
    from linkweave.graph import Graph


class Drawing:
    def show(
        self,
        color: str | None = None,
        size: str | None = None,
        *,
        label: str | None = None,
        around: Any = None,
        hops: int = 1,
        max_nodes: int = 10_000,
        seed: int = 0,
        palette: Palette = None,
        center: float | None = None,
        node_scale: float | None = None,
        weighted: bool = False,
        height: int = 600,
    ) -> Map:
        """The network in a notebook, with zoom, search, a legend, and for each node a list of who cites it.

        The `height` is in pixels. The other options are those of `plot`. The result's `selected` has the id of the
        node that is selected, in a list.
        """
        with needing("notebook"):
            import anywidget  # noqa: F401
        from linkweave.explorer.widgets import Map

        look = look_of(
            palette, color=color, size=size, center=center, node_scale=node_scale, weighted=weighted, seed=seed
        )
        map, ids = self._map(look, label, around, hops, max_nodes)
        return Map(map, ids, max(whole_number("height", height), 250))

    def _map(
        self, look: Look, label: str | None, around: Any, hops: int, max_nodes: int
    ) -> tuple[dict[str, Any], list[Any]]:
        """What the browser draws, and the ids of its nodes."""
        from linkweave.explorer.maps import map_of
        from linkweave.pictures.scene import compose

        graph = cast("Graph", self)
        scene = compose(graph, look._replace(layout=True), label, around, hops, max_nodes)
        if "top-ranked" in scene.note:
            say(f"{scene.note}; raise max_nodes to draw more")
        return map_of(graph, scene, label), scene.nodes["id"].to_list()

    def plot(
        self,
        color: str | None = None,
        size: str | None = None,
        *,
        label: str | None = None,
        around: Any = None,
        hops: int = 1,
        max_nodes: int = 2000,
        seed: int = 0,
        labels: Any = None,
        palette: Palette = None,
        center: float | None = None,
        node_scale: float | None = None,
        legend: bool | str = True,
        size_legend: bool | str = True,
        weighted: bool = False,
        link_opacity: float | None = None,
        caption: str | bool = True,
        width: float = 10,
        height: float | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """The network as a matplotlib figure, in which no two nodes overlap.

        Args:
            color: The attribute that colours follow; by default `status` if it varies, or else `community`.
            size: The numeric attribute that areas follow; by default `indegree`, or `degree` if links are undirected.
            label: The attribute that names nodes; by default a name, a label or a title, or else the id.
            around: A node, to draw only those within `hops` links of it.
            hops: How far `around` reaches.
            max_nodes: Of a larger graph, only this many top-ranked nodes are drawn, and the picture says so.
            seed: The same seed gives the same layout. Attributes `x` and `y` take its place.
            labels: The most nodes to name; by default 30, or fewer in a small figure. Or the nodes to name: a list, or
                a condition as for `filter`.
            palette: A list of colours, a dict of values to colours, or the name of a matplotlib colour map.
            center: Colour a number on a diverging scale, with this value in its middle.
            node_scale: Multiplies the radius of every node.
            legend: The title of the legend of colours, or False for no legend.
            size_legend: The same for the legend of sizes.
            weighted: Heavy links pull harder, and are drawn wider.
            link_opacity: From 0 to 1. By default, the more links there are, the fainter each is.
            caption: The text under the network, or False for none. By default it counts the nodes and the links.
            width: In inches. Text keeps a readable size, so give the width at which the figure will be printed.
            height: In inches; by default what the network and its legends need.
            ax: Draw inside these axes, legends included, in place of a new figure.
        """
        with needing("notebook"):
            from linkweave.pictures import network, scene

        look = look_of(
            palette, color=color, size=size, center=center, node_scale=node_scale, weighted=weighted, seed=seed
        )
        graph = cast("Graph", self)
        composed = scene.compose(graph, look, label, around, hops, max_nodes)
        named = scene.to_label(graph, composed.nodes["id"], labels)
        options = network.Options(named, legend, size_legend, weighted, link_opacity, caption)
        return network.plot(composed, options, width, height, ax)

    def colors(self, attribute: str, *, palette: Palette = None, center: float | None = None) -> dict[Any, str]:
        """Each value of an attribute, with the colour that pictures give it, as `#rrggbb`.

        A graph's subgraphs and charts use the same colours by themselves. To use them in another graph, give this as
        its `palette`.
        """
        table = _native.value_colors(cast("Graph", self)._network, attribute, look_of(palette, center=center))
        return dict(frame(table).drop_nulls().iter_rows())

    def plot_degrees(
        self,
        color: str | None = None,
        *,
        labels: Any = None,
        palette: Palette = None,
        legend: bool | str = True,
        width: float | None = None,
        height: float | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """Each node's indegree against its outdegree: who is cited, and who only cites.

        For an undirected graph, it is each node's degree against the weight of its links. The options are those of
        `plot`. By default, up to 15 nodes are named.
        """
        with needing("notebook"):
            from linkweave.pictures import charts, panel

        place = panel.Place(width, height, ax)
        return charts.degrees(cast("Graph", self), look_of(palette, color=color), labels, legend, place)

    def plot_ranks(
        self,
        top: int = 20,
        *,
        by: str = "rank",
        color: str | None = None,
        palette: Palette = None,
        legend: bool | str = True,
        width: float | None = None,
        height: float | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """The nodes that are highest by PageRank, or `by` another numeric attribute, as bars.

        The other options are those of `plot`.
        """
        with needing("notebook"):
            from linkweave.pictures import charts, panel

        look = look_of(palette, color=color)
        place = panel.Place(width, height, ax)
        return charts.ranks(cast("Graph", self), whole_number("top", top), by, look, legend, place)


def plot_summaries(graphs: Mapping[str, Graph] | Iterable[Graph]) -> Figure:
    """The `summary` of several graphs, side by side. Give a dict of names to graphs."""
    named = graphs if isinstance(graphs, Mapping) else {f"graph {at}": graph for at, graph in enumerate(graphs, 1)}
    if not named:
        raise LinkweaveError("there is no graph to plot")
    with needing("notebook"):
        from linkweave.pictures import charts

    return charts.summaries(named)
