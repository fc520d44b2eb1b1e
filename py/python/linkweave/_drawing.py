"""The methods that draw a graph.

The modules that do the drawing are imported by the first call. They are slow to import, and most of them need the
`notebook` extra.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._extras import needing
from linkweave._feedback import say
from linkweave._looks import Look, Palette, look_of
from linkweave._reshaping import BaseGraph
from linkweave._settings import whole_number
from linkweave._tables import frame
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from linkweave.explorer.map_widget import Map

#: In pixels.
MIN_MAP_HEIGHT = 250


class Drawing(BaseGraph):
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
        """Show the network in a notebook, as an interactive map.

        You can zoom and search. The map has a legend, and for each node a list of the nodes that cite it. It needs the
        `notebook` extra.

        Args:
            color: The attribute that gives the nodes their colours. By default it is `status` if the nodes differ in
                status, and otherwise `community`.
            size: The numeric attribute that gives the nodes their areas. By default it is `indegree`, or `degree` in an
                undirected graph.
            label: The attribute that has the names of the nodes. By default it is `name`, `label` or `title`, or else
                the id.
            around: One node. Only this node and the nodes within `hops` links of it are drawn.
            hops: How many links away from `around` a node may be.
            max_nodes: The most nodes to draw. A larger graph is cut to its top-ranked nodes, and the picture says so.
            seed: The seed of the random layout. The same seed gives the same positions. If the nodes have the
                attributes `x` and `y`, those positions are used instead.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            center: For colours that show a number, the value in the middle of the scale. Values above it and values
                below it get different colours.
            node_scale: A number by which to multiply the radius of every node.
            weighted: Let heavy links pull their nodes closer together. They then also count for more in `community`.
            height: The height of the map, in pixels.

        Returns:
            A `Map`, which is a notebook widget. Its attribute `selected` is a list with the id of the node that you
                selected.
        """
        with needing("notebook"):
            import anywidget  # noqa: F401
        from linkweave.explorer.map_widget import Map

        look = look_of(
            palette, color=color, size=size, center=center, node_scale=node_scale, weighted=weighted, seed=seed
        )
        map, ids = self._map(look, label, max_nodes, around, hops)
        return Map(map, ids, max(whole_number("height", height), MIN_MAP_HEIGHT))

    def _map(
        self, look: Look, label: str | None, max_nodes: int, around: Any = None, hops: int = 1
    ) -> tuple[dict[str, Any], list[Any]]:
        """What the browser draws, and the ids of its nodes."""
        from linkweave.explorer.maps import map_of
        from linkweave.pictures.scene import compose

        scene = compose(self, look._replace(layout=True), label, around, hops, max_nodes)
        if scene.is_cut:
            say(f"{scene.note}; raise max_nodes to draw more")
        return map_of(self, scene, label), scene.nodes["id"].to_list()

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
        """Draw the network as a figure, in which no two nodes overlap.

        This needs the `notebook` extra.

        Args:
            color: The attribute that gives the nodes their colours. By default it is `status` if the nodes differ in
                status, and otherwise `community`.
            size: The numeric attribute that gives the nodes their areas. By default it is `indegree`, or `degree` in an
                undirected graph.
            label: The attribute that has the names of the nodes. By default it is `name`, `label` or `title`, or else
                the id.
            around: One node. Only this node and the nodes within `hops` links of it are drawn.
            hops: How many links away from `around` a node may be.
            max_nodes: The most nodes to draw. A larger graph is cut to its top-ranked nodes, and the picture says so.
            seed: The seed of the random layout. The same seed gives the same positions. If the nodes have the
                attributes `x` and `y`, those positions are used instead.
            labels: Which nodes get their name in the figure. Give the most nodes to name, a list of nodes, or a
                condition as for `filter`. By default up to 30 are named, or fewer in a small figure.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            center: For colours that show a number, the value in the middle of the scale. Values above it and values
                below it get different colours.
            node_scale: A number by which to multiply the radius of every node.
            legend: The title of the legend of colours. Give False for no such legend.
            size_legend: The title of the legend of sizes. Give False for no such legend.
            weighted: Let heavy links pull their nodes closer together, and draw them wider. They then also count for
                more in `community`.
            link_opacity: The opacity of the links, from 0 to 1. By default links are fainter when there are more of
                them.
            caption: The text under the network. Give False for none. By default it counts the nodes and the links.
            width: The width of the figure, in inches. Text keeps a readable size, so give the width at which the figure
                will be printed.
            height: The height of the figure, in inches. By default it fits what is drawn.
            ax: Matplotlib axes to draw in, instead of a new figure. Legends are drawn in them too.

        Returns:
            A matplotlib figure. Save it with its method `savefig`.
        """
        with needing("notebook"):
            from linkweave.pictures import network, scene

        look = look_of(
            palette, color=color, size=size, center=center, node_scale=node_scale, weighted=weighted, seed=seed
        )
        composed = scene.compose(self, look, label, around, hops, max_nodes)
        named = scene.to_label(self, composed.nodes["id"], labels)
        options = network.Options(
            labels=named,
            legend=legend,
            size_legend=size_legend,
            weighted=weighted,
            link_opacity=link_opacity,
            caption=caption,
        )
        return network.plot(composed, options, width, height, ax)

    def colors(self, attribute: str, *, palette: Palette = None, center: float | None = None) -> dict[Any, str]:
        """Give the colour that each value of an attribute has in the pictures of this graph.

        The subgraphs and the charts of a graph use the same colours by themselves. To use them for another graph, give
        the result as that graph's `palette`.

        Args:
            attribute: The name of the attribute.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            center: For colours that show a number, the value in the middle of the scale. Values above it and values
                below it get different colours.

        Returns:
            A dict of values to colours. A colour is written as `#rrggbb`.
        """
        table = _native.value_colors(self._network, attribute, look_of(palette, center=center))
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
        """Plot each node's indegree against its outdegree, to show who is cited and who only cites.

        For an undirected graph, the chart shows each node's degree against the total weight of its links.

        Args:
            color: The attribute that gives the points their colours. By default all have one colour.
            labels: Which nodes get their name in the chart, as for `plot`. By default up to 15 are named.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            legend: The title of the legend of colours. Give False for no such legend.
            width: The width of the figure, in inches. Text keeps a readable size, so give the width at which the figure
                will be printed.
            height: The height of the figure, in inches. By default it fits what is drawn.
            ax: Matplotlib axes to draw in, instead of a new figure. Legends are drawn in them too.

        Returns:
            A matplotlib figure.
        """
        with needing("notebook"):
            from linkweave.pictures import charts, panel

        place = panel.Place(width, height, ax)
        return charts.degrees(self, look_of(palette, color=color), labels, legend, place)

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
        """Draw the top-ranked nodes as a bar chart.

        Args:
            top: How many nodes to draw.
            by: The numeric attribute by which to rank the nodes. By default it is PageRank.
            color: The attribute that gives the bars their colours. By default all have one colour.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            legend: The title of the legend of colours. Give False for no such legend.
            width: The width of the figure, in inches. Text keeps a readable size, so give the width at which the figure
                will be printed.
            height: The height of the figure, in inches. By default it fits what is drawn.
            ax: Matplotlib axes to draw in, instead of a new figure. Legends are drawn in them too.

        Returns:
            A matplotlib figure.
        """
        with needing("notebook"):
            from linkweave.pictures import charts, panel

        look = look_of(palette, color=color)
        place = panel.Place(width, height, ax)
        return charts.ranks(self, whole_number("top", top), by, look, legend, place)


def plot_summaries(graphs: Mapping[str, BaseGraph] | Iterable[BaseGraph]) -> Figure:
    """Compare several graphs, with a bar chart for each number in their `summary`.

    Args:
        graphs: A dict of names to graphs. If you give a list, the graphs are called "graph 1", "graph 2" and so on.

    Returns:
        A matplotlib figure.
    """
    named = graphs if isinstance(graphs, Mapping) else {f"graph {at}": graph for at, graph in enumerate(graphs, 1)}
    if not named:
        raise LinkweaveError("there is no graph to plot")
    with needing("notebook"):
        from linkweave.pictures import charts

    return charts.summaries(named)
