"""The methods that measure a graph's nodes and its groups."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from linkweave import _defaults, _native
from linkweave._extras import needing
from linkweave._feedback import counted, say
from linkweave._html import card
from linkweave._looks import Palette, look_of
from linkweave._nodes import Nodes, count_or_none, id_column, one_id
from linkweave._settings import native_seed, whole_number, whole_number_or_none
from linkweave._tables import frame

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class _GroupFigures(NamedTuple):
    groups: pl.DataFrame
    links: pl.DataFrame
    modularity: float


class GroupStats(_GroupFigures):
    """How the groups of a graph link to one another. `Graph.group_stats` gives this result.

    Attributes:
        groups: A polars table with a row for each group, the largest first. `group` is the value of the attribute.
            `size` is the number of nodes, and `share` is their part of all nodes. `inside` counts the links within the
            group. `inbound` counts the links from other groups, and `outbound` counts the links to other groups.
        links: A polars table with a row for each pair of groups, `source` and `target`. `observed` counts the links
            from the source to the target. `expected` is what that count would be if each node kept its degrees and
            linked at random. `density` is the share of the possible links between different nodes that exist. In an
            undirected graph, each pair has only one row. With more than 300 groups, pairs with no link are left out.
        modularity: How much more the groups link within themselves than they would by chance. It is the standard
            modularity, as networkx computes it.
        p_value: The chance that shuffled groups have a modularity that is at least as high. It is None unless you gave
            `permutations`.
    """

    p_value: float | None = None
    #: The graph, the attribute, and whether weights counted. Statistics that the user made by hand have no graph.
    _origin: tuple[Nodes | None, str, bool] = (None, "", False)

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
        """Draw the sizes of the groups and the links between them, in three panels.

        The groups have the same colours as in `Graph.plot`.

        Args:
            top: How many of the largest groups to draw.
            panel: Draw only one panel. "sizes" shows the number of nodes in each group. "matrix" shows the links from
                each group to each group. "balance" shows the inbound and the outbound links of each group.
            palette: The colours to use. Give a list of colours, a dict of values to colours, or the name of a
                matplotlib colour map.
            width: The width of the figure, in inches. Text keeps a readable size, so give the width at which the figure
                will be printed.
            height: The height of the figure, in inches. By default it fits what is drawn.
            ax: Matplotlib axes to draw in, instead of a new figure. You must then choose one `panel`.

        Returns:
            A matplotlib figure.
        """
        with needing("notebook"):
            from linkweave.pictures import groups
            from linkweave.pictures.panel import Place

        graph, attribute, weighted = self._origin
        look = look_of(palette, color=attribute, weighted=weighted)
        figures = groups.Figures(self.groups, self.links, self.modularity, self.p_value)
        return groups.plot(figures, whole_number("top", top), graph, look, panel, Place(width, height, ax))

    def __repr__(self) -> str:
        test = "" if self.p_value is None else f", p = {self.p_value:.2g}"
        return f"<GroupStats: {counted(len(self.groups), 'group')}, modularity {self.modularity:.3f}{test}>"

    def _repr_html_(self) -> str:
        return card(self, self.groups, rows=12)


class Measures(Nodes):
    def pagerank(
        self,
        damping: float = _defaults.DAMPING,
        normalized: bool = True,
        weighted: bool = False,
        top: int | None = None,
        *,
        personalization: Any = None,
    ) -> pl.DataFrame:
        """Rank the nodes by PageRank. A node ranks high if nodes that rank high link to it.

        The errors of all ranks add up to at most 1e-9 of the sum of the ranks. If that precision cannot be reached, the
        call fails.

        Args:
            damping: The chance that a reader follows a link, instead of jumping to a random node. It must be at least 0
                and below 1.
            normalized: Make the ranks add up to 1, as networkx and igraph do. Give False for the scale of Spark GraphX
                1.6.
            weighted: Let a node pass on its rank in proportion to the weights of its links.
            top: Give only this many rows, with the highest values. By default all rows are given.
            personalization: Rank the graph from the viewpoint of some nodes, to which all the random jumps then go.
                Give one id, several ids, or a dict of ids to their shares of the jumps.

        Returns:
            A polars table with a row for each node, the highest rank first. Nodes with equal ranks are in the order of
                their ids.
            id: The id of the node.
            rank: The PageRank of the node.
        """
        shares = _shares_of(personalization)
        return frame(self._network.pagerank(damping, normalized, weighted, count_or_none("top", top), shares))

    def explain(
        self,
        id: Any,
        damping: float = _defaults.DAMPING,
        normalized: bool = True,
        weighted: bool = False,
        top: int | None = None,
        *,
        personalization: Any = None,
    ) -> pl.DataFrame:
        """Show which nodes give a node its PageRank.

        Args:
            id: The node whose rank you want to explain.
            damping: The chance that a reader follows a link, instead of jumping to a random node. It must be at least 0
                and below 1.
            normalized: Make the ranks add up to 1, as networkx and igraph do. Give False for the scale of Spark GraphX
                1.6.
            weighted: Let a node pass on its rank in proportion to the weights of its links.
            top: Give only this many rows, with the highest values. By default all rows are given.
            personalization: Rank the graph from the viewpoint of some nodes, to which all the random jumps then go.
                Give one id, several ids, or a dict of ids to their shares of the jumps.

        Returns:
            A polars table with a row for each node that links to that node. The one that gives most comes first.
            id: The id of the node that gives rank.
            contribution: How much rank it gives.
            share: The contribution as a part of the whole rank. The shares add up to less than 1, because every node
                also gets some rank without any link.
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
        """Measure how often each node lies on the shortest paths between other nodes.

        Args:
            samples: Estimate the result from the paths that start at this many random nodes. By default the result is
                exact, and the time grows with the number of nodes times the number of links.
            seed: The seed for `samples`. The same seed chooses the same nodes.
            normalized: Divide by the number of pairs of nodes, as networkx does. Give False to count paths, as igraph
                does.
            weighted: Take the length of a link to be 1 / its weight, so that a heavy link is a short one.
            top: Give only this many rows, with the highest values. By default all rows are given.

        Returns:
            A polars table with a row for each node, the highest value first.
            id: The id of the node.
            betweenness: The share of the shortest paths between other nodes that pass through this node.
        """
        samples = whole_number_or_none("samples", samples)
        top = count_or_none("top", top)
        return frame(_native.betweenness(self._network, samples, native_seed(seed), normalized, weighted, top))

    def harmonic(self, *, weighted: bool = False, top: int | None = None) -> pl.DataFrame:
        """Measure how quickly each node is reached from the other nodes. This is harmonic centrality.

        Args:
            weighted: Take the length of a link to be 1 / its weight, so that a heavy link is a short one.
            top: Give only this many rows, with the highest values. By default all rows are given.

        Returns:
            A polars table with a row for each node, the highest value first.
            id: The id of the node.
            harmonic: The sum of 1 / distance from every other node to this node, as in networkx.
        """
        return frame(_native.harmonic(self._network, weighted, count_or_none("top", top)))

    def hits(self, *, weighted: bool = False, top: int | None = None) -> pl.DataFrame:
        """Score each node as a hub and as an authority, with the HITS algorithm.

        A good authority is cited by good hubs, and a good hub cites good authorities.

        Args:
            weighted: Count each link by its weight. By default each link counts once.
            top: Give only this many rows, with the highest values. By default all rows are given.

        Returns:
            A polars table with a row for each node, the best authority first.
            id: The id of the node.
            hub: The score of the node as a hub. These scores add up to 1.
            authority: The score of the node as an authority. These scores add up to 1.
        """
        return frame(_native.hits(self._network, weighted, count_or_none("top", top)))

    def cores(self, *, top: int | None = None) -> pl.DataFrame:
        """Measure how deep each node is in the dense centre of the graph. This is its core number.

        Links count in both directions, so two nodes that cite each other have two links. A link from a node to itself
        does not count.

        Args:
            top: Give only this many rows, with the highest values. By default all rows are given.

        Returns:
            A polars table with a row for each node, in the order of `nodes()`. With `top`, the highest value is first.
            id: The id of the node.
            core: The largest k for which the node is in a part of the graph where every node has at least k links.
        """
        return frame(_native.cores(self._network, count_or_none("top", top)))

    def shortest_path(self, source: Any, target: Any, *, weighted: bool = False) -> pl.DataFrame:
        """Find a shortest path from one node to another, following the direction of the links.

        Args:
            source: The node where the path starts.
            target: The node where the path ends.
            weighted: Take the length of a link to be 1 / its weight, so that a heavy link is a short one.

        Returns:
            A polars table with a row for each node of the path, from `source` to `target`. It is empty if there is no
                path.
            id: The id of the node.
            distance: The length of the path from `source` to this node.
        """
        return frame(_native.shortest_path(self._network, one_id(source), one_id(target), weighted))

    def components(self, strong: bool = False) -> pl.DataFrame:
        """Find the separate parts of the graph, which are called components.

        Args:
            strong: Follow the direction of the links, so that each node of a component can reach all the others. By
                default the direction is ignored.

        Returns:
            A polars table with a row for each node.
            id: The id of the node.
            component: The number of the node's component. The largest component is 0, the next is 1, and so on.
        """
        return frame(self._network.components(strong))

    def communities(
        self,
        seed: int = 0,
        *,
        resolution: float = _defaults.RESOLUTION,
        weighted: bool = False,
        runs: int | None = None,
        quiet: bool = False,
    ) -> pl.DataFrame:
        """Find clusters of nodes that link much to one another, with the Leiden algorithm.

        The direction of links is ignored. The algorithm is random, and another seed can give other communities. So give
        `runs` before you publish the result.

        Args:
            seed: The seed of the algorithm. The same seed gives the same communities.
            resolution: A higher value gives more communities, and smaller ones.
            weighted: Count each link by its weight. By default each link counts once.
            runs: Run the algorithm this many times, and give the communities on which the runs agree. By default it
                runs once.
            quiet: Do not print how well the runs agree.

        Returns:
            A polars table with a row for each node.
            id: The id of the node.
            community: The number of the node's community. The largest community is 0, the next is 1, and so on.
            stability: Only with `runs`. It is the share of the node's community that a run put together with the node,
                on average. It goes from 0 to 1, and 1 means that all runs agree.
        """
        if runs is None:
            return frame(self._network.communities(native_seed(seed), resolution, weighted))
        runs = whole_number("runs", runs)
        table, agreement = _native.consensus(self._network, native_seed(seed), resolution, weighted, runs)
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
        iterations: int = _defaults.ITERATIONS,
        weighted: bool = False,
        linlog: bool = False,
        gravity: float = _defaults.GRAVITY,
        scaling: float = _defaults.SCALING,
    ) -> pl.DataFrame:
        """Compute a position for each node, with the ForceAtlas2 algorithm.

        Args:
            seed: The seed of the first, random positions. The same seed gives the same result.
            iterations: How many times the nodes are moved.
            weighted: Let links pull in proportion to their weights.
            linlog: Let links pull by the logarithm of their length. This makes clusters tighter.
            gravity: The strength of the pull to the centre, which keeps isolated nodes near the others.
            scaling: The strength with which nodes push one another away.

        Returns:
            A polars table with a row for each node.
            id: The id of the node.
            x: The horizontal position.
            y: The vertical position.
        """
        count_or_none("iterations", iterations)
        return frame(self._network.layout(native_seed(seed), iterations, weighted, linlog, gravity, scaling))

    def group_stats(
        self, attribute: str, *, weighted: bool = False, permutations: int | None = None, seed: int = 0
    ) -> GroupStats:
        """Compare groups of nodes, and count the links within them and between them.

        Args:
            attribute: The attribute whose values make the groups. The nodes that have no value form one more group,
                whose name is null.
            weighted: Count each link by its weight. By default each link counts once.
            permutations: Test the modularity by shuffling the groups among the nodes this many times. The result then
                has a `p_value`. The test means nothing for communities, because they were found from the same links.
            seed: The seed of the shuffles. The same seed gives the same `p_value`.

        Returns:
            A `GroupStats`, which has the tables `groups` and `links`, the `modularity` and the `p_value`.
        """
        groups, links, modularity = self._network.group_stats(attribute, weighted)
        stats = GroupStats(frame(groups), frame(links), modularity)
        stats._origin = (self, attribute, weighted)
        if permutations is not None:
            if attribute == "community":
                say("communities are chosen for their high modularity, so their p-value is small in any graph")
            count = whole_number("permutations", permutations)
            stats.p_value = _native.modularity_p_value(self._network, attribute, weighted, count, native_seed(seed))
        return stats

    def assortativity(self, attribute: str = "degree", *, numeric: bool | None = None, weighted: bool = False) -> float:
        """Measure whether linked nodes are alike in an attribute.

        Args:
            attribute: The attribute to compare. If its values are groups, the nodes that have no value form a group
                too. If its values are numbers, the links of such nodes are left out.
            numeric: Give True if the values are numbers to correlate, or False if they are groups. By default they are
                taken as numbers if `plot` would colour them on a scale. If they could be either, the call prints what
                it chose.
            weighted: Count each link by its weight. By default each link counts once.

        Returns:
            A number. It is 1 if linked nodes are always alike, and 0 if they are alike only by chance. It is below 0 if
                they tend to differ. It is NaN if all linked nodes have the same value.
        """
        coefficient, guessed_numeric = _native.assortativity(self._network, attribute, numeric, weighted)
        if guessed_numeric is not None:
            taken = "numbers" if guessed_numeric else "groups"
            other = "groups" if guessed_numeric else "numbers"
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
