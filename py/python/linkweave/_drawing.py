"""A graph's pictures. They need the `notebook` extra, which is imported by the first call."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, cast

from linkweave._extras import needing
from linkweave._feedback import say
from linkweave._settings import whole_number
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from linkweave.graph import Graph


class Drawing:
    def show(
        self,
        color: str | None = None,
        size: str = "indegree",
        *,
        label: str | None = None,
        around: Any = None,
        hops: int = 1,
        max_nodes: int = 2000,
        seed: int = 0,
        height: int = 600,
    ) -> Any:
        """An interactive network for Jupyter, with zoom, search and a legend: an `ipysigma.Sigma`.

        Args:
            color: The attribute that colours follow; by default `status` if it varies, or else `community`.
            size: The numeric attribute that areas follow.
            label: The attribute that names nodes; by default a name, a label or a title, or else the id.
            around: The id of a node, to draw only those within `hops` links of it.
            hops: How far `around` reaches.
            max_nodes: Of a larger graph, only this many top-ranked nodes are drawn, and the picture says so.
            seed: The same seed gives the same layout. Attributes `x` and `y` take its place.
            height: In pixels.
        """
        with needing("notebook"):
            from linkweave.pictures import interactive, scene

        composed = scene.compose(cast("Graph", self), color, size, label, around, hops, max_nodes, seed)
        if "top-ranked" in composed.note:
            say(f"{composed.note}; raise max_nodes to draw more")
        return interactive.show(composed, max(whole_number("height", height), 250))

    def plot(
        self,
        color: str | None = None,
        size: str = "indegree",
        *,
        label: str | None = None,
        around: Any = None,
        hops: int = 1,
        max_nodes: int = 2000,
        seed: int = 0,
        labels: int = 30,
        ax: Axes | None = None,
    ) -> Figure:
        """The network as a matplotlib figure, with at most `labels` nodes named. The other options are `show`'s."""
        with needing("notebook"):
            from linkweave.pictures import network, scene

        composed = scene.compose(cast("Graph", self), color, size, label, around, hops, max_nodes, seed)
        return network.plot(composed, whole_number("labels", labels), ax)

    def plot_degrees(self, color: str | None = None, *, labels: int = 15, ax: Axes | None = None) -> Figure:
        """Each node's indegree against its outdegree: who is cited, and who only cites."""
        return cast("Figure", charts().degrees(self, color, whole_number("labels", labels), ax))

    def plot_ranks(
        self, top: int = 20, *, by: str = "rank", color: str | None = None, ax: Axes | None = None
    ) -> Figure:
        """The nodes that are highest by PageRank, or `by` another numeric attribute, as bars."""
        return cast("Figure", charts().ranks(self, whole_number("top", top), by, color, ax))


def plot_summaries(graphs: Mapping[str, Graph] | Iterable[Graph]) -> Figure:
    """The `summary` of several graphs, side by side. Give a dict of names to graphs."""
    named = graphs if isinstance(graphs, Mapping) else {f"graph {at}": graph for at, graph in enumerate(graphs, 1)}
    if not named:
        raise LinkweaveError("there is no graph to plot")
    return cast("Figure", charts().summaries(named))


def charts() -> Any:
    with needing("notebook"):
        from linkweave.pictures import charts

    return charts
