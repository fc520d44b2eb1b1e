"""What can be measured of a graph, its nodes and its groups."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from linkweave import _native
from linkweave._extras import needing
from linkweave._feedback import counted, say
from linkweave._html import card
from linkweave._looks import Palette, look_of
from linkweave._nodes import Nodes, count_or_none, id_column, one_id
from linkweave._settings import whole_number
from linkweave._tables import frame

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from linkweave.graph import Graph


class _GroupFigures(NamedTuple):
    groups: pl.DataFrame
    links: pl.DataFrame
    modularity: float


class GroupStats(_GroupFigures):
    """How the groups that an attribute makes link to one another.

    Args:
        groups: `group`, `size`, `share`, then links `inside`, `inbound` and `outbound`; largest first.
        links: `source`, `target`, `observed`, `expected`, `density`. Beyond 300 groups, it has only the pairs with a
            link. In an undirected graph, each pair has one row.
        modularity: Standard modularity, as networkx computes it.

    It also has `p_value`, which is None unless `permutations` was given.
    """

    p_value: float | None = None
    #: The graph and the attribute, which give the colours, and whether the links counted by their weights.
    _origin: tuple[Graph | None, str, bool] = (None, "", False)

    def plot(
        self,
        top: int = 12,
        *,
        panel: Literal["sizes", "matrix", "balance"] | None = None,
        palette: Palette = None,
        width: float | None = None,
        height: float | None = None,
        ax: Axes | None = None,
    ) -> Figure:
        """The `top` largest groups' sizes, the links from each to each, and each one's inbound and outbound links.

        `panel` draws only one of these three. The other options are those of `Graph.plot`, and so are the colours.
        """
        with needing("notebook"):
            from linkweave.pictures import groups
            from linkweave.pictures.panel import Place

        graph, attribute, weighted = self._origin
        look = look_of(palette, color=attribute, weighted=weighted)
        return groups.plot(self, whole_number("top", top), graph, look, panel, Place(width, height, ax))

    def __repr__(self) -> str:
        test = "" if self.p_value is None else f", p = {self.p_value:.2g}"
        return f"<GroupStats: {counted(len(self.groups), 'group')}, modularity {self.modularity:.3f}{test}>"

    def _repr_html_(self) -> str:
        return card(self, self.groups, rows=12)


class Measures(Nodes):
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
        shares = _shares_of(personalization)
        return frame(self._network.pagerank(damping, normalized, weighted, count_or_none("top", top), shares))

    def explain(
        self,
        id: Any,
        damping: float = 0.85,
        normalized: bool = True,
        weighted: bool = False,
        top: int | None = None,
        *,
        personalization: Any = None,
    ) -> pl.DataFrame:
        """`id`, `contribution`, `share`: who gives a node its PageRank, from the one that gives most.

        `contribution` is the rank that a node gives, and `share` is its part of the whole. The shares sum to less
        than 1, because every node also gets some rank with no link. The other options are those of `pagerank`.
        """
        top = count_or_none("top", top)
        shares = _shares_of(personalization)
        return frame(_native.explain(self._network, one_id(id), damping, normalized, weighted, top, shares))

    def betweenness(
        self,
        *,
        samples: int | None = None,
        seed: int = 0,
        normalized: bool = True,
        weighted: bool = False,
        top: int | None = None,
    ) -> pl.DataFrame:
        """`id`, `betweenness`: the share of the shortest paths between other nodes that pass through each. Best first.

        Args:
            samples: Estimate it from the paths that start at this many random nodes. By default it is exact, and its
                time grows as nodes times links.
            seed: The same seed draws the same nodes.
            normalized: Divide by the number of pairs, as networkx does. If False, count paths, as igraph does.
            weighted: A link's length is 1 / its weight, so a strong link is a short one.
            top: Give only this many rows.
        """
        samples = None if samples is None else whole_number("samples", samples)
        top = count_or_none("top", top)
        return frame(_native.betweenness(self._network, samples, seed % 2**64, normalized, weighted, top))

    def harmonic(self, *, weighted: bool = False, top: int | None = None) -> pl.DataFrame:
        """`id`, `harmonic`: the sum of 1 / distance from every other node to each, as in networkx. Best first.

        With `weighted`, a link's length is 1 / its weight.
        """
        return frame(_native.harmonic(self._network, weighted, count_or_none("top", top)))

    def hits(self, *, weighted: bool = False, top: int | None = None) -> pl.DataFrame:
        """`id`, `hub`, `authority`, by HITS. Each column sums to 1, and the best authorities come first.

        A good authority is cited by good hubs, and a good hub cites good authorities.
        """
        return frame(_native.hits(self._network, weighted, count_or_none("top", top)))

    def cores(self, *, top: int | None = None) -> pl.DataFrame:
        """`id`, `core`: the largest k for which the node is in a part of the graph where every node has k links.

        Links count whichever way they go, so a reciprocal link counts twice. Self-links do not count. With `top`, it
        gives only that many rows, highest first.
        """
        return frame(_native.cores(self._network, count_or_none("top", top)))

    def shortest_path(self, source: Any, target: Any, *, weighted: bool = False) -> pl.DataFrame:
        """`id`, `distance`: the nodes of a shortest path, from `source` to `target`. With no path, there is no row.

        A path follows the links' direction. With `weighted`, a link's length is 1 / its weight.
        """
        return frame(_native.shortest_path(self._network, one_id(source), one_id(target), weighted))

    def components(self, strong: bool = False) -> pl.DataFrame:
        """`id`, `component`, numbered from 0 by falling size. In a `strong` one, each node can reach all others."""
        return frame(self._network.components(strong))

    def communities(
        self,
        seed: int = 0,
        *,
        resolution: float = 1.0,
        weighted: bool = False,
        runs: int | None = None,
        quiet: bool = False,
    ) -> pl.DataFrame:
        """`id`, `community`, by the Leiden algorithm, numbered from 0 by falling size.

        Links count whichever way they go. The algorithm is random, and another seed can give other communities. So
        give `runs` before you publish them.

        Args:
            seed: The same seed gives the same communities.
            resolution: Higher gives more and smaller communities.
            weighted: Links count by their weights.
            runs: Give the consensus of this many runs, with the column `stability`. That is the share of its
                community that a run put with the node, on average, from 0 to 1.
            quiet: Do not say how well the runs agree.
        """
        if runs is None:
            return frame(self._network.communities(seed % 2**64, resolution, weighted))
        runs = whole_number("runs", runs)
        table, agreement = _native.consensus(self._network, seed % 2**64, resolution, weighted, runs)
        if not quiet:
            say(
                f"{counted(runs, 'run')}: their agreement with the consensus (adjusted Rand index) is "
                f"{sum(agreement) / runs:.2f} on average, and {min(agreement):.2f} at the least"
            )
        return frame(table)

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
        count_or_none("iterations", iterations)
        return frame(self._network.layout(seed % 2**64, iterations, weighted, linlog, gravity, scaling))

    def group_stats(
        self, attribute: str, *, weighted: bool = False, permutations: int | None = None, seed: int = 0
    ) -> GroupStats:
        """Compare the groups that an attribute's values make. Nodes with no value form the null group.

        Args:
            attribute: Its values are the groups.
            weighted: Add up the links' weights, in place of counting them.
            permutations: Shuffle the groups among the nodes this many times. The result's `p_value` is the chance
                that shuffled groups have as high a modularity. It means nothing for communities, which were found
                from the same links.
            seed: The same seed gives the same shuffles.
        """
        groups, links, modularity = self._network.group_stats(attribute, weighted)
        stats = GroupStats(frame(groups), frame(links), modularity)
        stats._origin = (cast("Graph", self), attribute, weighted)
        if permutations is not None:
            if attribute == "community":
                say("communities are chosen for their high modularity, so their p-value is small in any graph")
            count = whole_number("permutations", permutations)
            stats.p_value = _native.modularity_p_value(self._network, attribute, weighted, count, seed % 2**64)
        return stats

    def assortativity(self, attribute: str = "degree", *, numeric: bool | None = None, weighted: bool = False) -> float:
        """How alike linked nodes are in an attribute: 1 if always, 0 if as by chance, and below 0 if they differ.

        The result is NaN if the attribute does not vary among linked nodes.

        Args:
            attribute: For groups, nodes with no value form a group too. For numbers, their links are left out.
            numeric: Whether the values are numbers to correlate, or else groups. By default they are numbers where
                `plot` would colour them in order. If they could be either, the call says which it took.
            weighted: Links count by their weights.
        """
        coefficient, guessed_numeric = _native.assortativity(self._network, attribute, numeric, weighted)
        if guessed_numeric is not None:
            taken, other = ("numbers", "groups") if guessed_numeric else ("groups", "numbers")
            say(f"the values of {attribute!r} were taken as {taken}; for {other}, give numeric={not guessed_numeric}")
        return math.nan if coefficient is None else coefficient


def _shares_of(personalization: Any) -> list[tuple[str, float]] | None:
    if personalization is None:
        return None
    if hasattr(type(personalization), "columns"):
        raise TypeError("personalization must be an id, a column of ids or a dict of ids to shares, not a table")
    if not isinstance(personalization, Mapping):
        personalization = dict.fromkeys(id_column(personalization), 1.0)
    return [(one_id(id), share) for id, share in personalization.items()]
