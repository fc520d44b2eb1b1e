"""What changed in a corpus between two dates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkweave._extras import needing
from linkweave._html import card
from linkweave._looks import Palette
from linkweave._tables import Path, frame
from linkweave.corpus._arguments import categories_of
from linkweave.graph import Graph

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from linkweave._native import Changes as NativeChanges


class Changes:
    """What changed in a corpus between two dates. `Corpus.changes` gives this result.

    Attributes:
        pages: A polars table with a row for each page that changed. `url`, `entity` and `title` say which page it is.
            `change` is "new", "gone" or "changed". `added` and `removed` list the sentences that the page gained and
            lost. `first_look` is True for a new page that may have existed before, but had not been fetched. `moved_to`
            is the new URL of a page that now redirects. `fetched_before` and `fetched_after` are the dates of the two
            copies.
        links: A polars table with a row for each link between entities that exists on either date. `source` and
            `target` are the ids of the entities, and `source_name` and `target_name` are their names. `before` and
            `after` are the weights of the link on the two dates. `change` is "new", "lost", "kept" or "unknown". It is
            "unknown" if the pages that would tell were not fetched on one of the dates.
        entities: A polars table with a row for each entity, with its `id`, its `name` and its `status`.
            `indegree_before` and `indegree_after` count the entities that cite it. `outdegree_before` and
            `outdegree_after` count the entities that it cites. `rank_before` and `rank_after` are its PageRank.
            `new_pages`, `gone_pages` and `changed_pages` count its pages that changed. `not_looked_at` counts its pages
            that were not read again. The tags come last.
    """

    def __init__(self, native: NativeChanges, dates: tuple[str, str], titles: tuple[str, str]) -> None:
        self.pages: pl.DataFrame = frame(native.pages())
        self.links: pl.DataFrame = frame(native.links())
        self.entities: pl.DataFrame = frame(native.entities())
        self._union = Graph(native.union())
        self._dates = dates
        self._titles = titles

    def plot(
        self,
        color: str | None = None,
        *,
        label: str | None = None,
        labels: int = 20,
        around: Any = None,
        hops: int = 1,
        max_nodes: int = 2000,
        seed: int = 0,
        palette: Palette = None,
        width: float = 15,
        path: Path | None = None,
    ) -> Figure:
        """Draw the network at both dates, side by side, with each node at the same place in both.

        Lost links are marked in the first picture, and new links in the second.

        Args:
            color: The category of tags, or another attribute of the entities, that gives the nodes their colours. By
                default it is the first category that puts the entities in a few groups, or else `status` if they differ
                in status. If there is neither, all nodes have one colour.
            label: The attribute that has the names of the nodes.
            labels: The most nodes to name. Those with the most changed links come first.
            around: Draw only the neighbourhood of this entity.
            hops: How many links that neighbourhood reaches.
            max_nodes: The most nodes to draw. A larger network is cut to its top-ranked nodes.
            seed: The seed of the layout.
            palette: The colours, as in `Graph.plot`.
            width: The width of the whole figure, in inches. It must be 6 or more.
            path: A file in which to save the figure.

        Returns:
            A matplotlib figure.
        """
        with needing("notebook"):
            from linkweave.pictures.changes import default_color, plot_changes

        color = color or default_color(self._union, categories_of(self.entities))
        return plot_changes(
            self._union,
            self.entities,
            self.links,
            self._titles,
            color=color,
            label=label,
            labels=labels,
            around=around,
            hops=hops,
            max_nodes=max_nodes,
            seed=seed,
            palette=palette,
            width=width,
            path=path,
        )

    def _summary(self) -> str:
        def count(table: pl.DataFrame, *changes: str) -> str:
            return ", ".join(f"{(table['change'] == change).sum():,} {change}" for change in changes)

        pages = count(self.pages.filter(~self.pages["first_look"]), "new", "gone", "changed")
        if first_looks := self.pages["first_look"].sum():
            pages += f", {first_looks:,} looked at for the first time"
        if not_looked_at := self.entities["not_looked_at"].sum():
            pages += f", {not_looked_at:,} not looked at again"
        links = count(self.links, "new", "lost", "kept", "unknown")
        return f"from {self._dates[0]} to {self._dates[1]}; pages: {pages}; links: {links}"

    def __repr__(self) -> str:
        return f"<Changes: {self._summary()}>"

    def _repr_html_(self) -> str:
        links = self.links.filter(self.links["change"].is_in(["new", "lost"]))
        pages = self.pages.select("url", "change", "added", "removed")
        return card(self, pages, links.select("source_name", "target_name", "before", "after", "change"))
