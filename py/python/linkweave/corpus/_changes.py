"""What changed in a corpus between two dates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from linkweave._extras import needing
from linkweave._html import card
from linkweave._tables import frame
from linkweave.corpus._arguments import categories_of
from linkweave.graph import Graph

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from linkweave._native import Changes as NativeChanges


class Changes:
    """What `Corpus.changes` found. It holds three tables.

    `pages` has the pages that are new, gone or changed: `url`, `entity`, `change`, `title`, the sentences `added` and
    `removed`, `first_look`, `moved_to`, `fetched_before` and `fetched_after`. A new page is a `first_look` if it may
    have been there before, and was only not looked at.

    `links` has the links between entities that exist on either date: `source`, `target`, the weights `before` and
    `after`, `change`, `source_name` and `target_name`. The change is "new", "lost" or "kept", or "unknown" if the pages
    that would tell were not looked at.

    `entities` has `id`, `name` and `status`; `indegree`, `outdegree` and `rank`, each with `_before` and `_after`; the
    counts `new_pages`, `gone_pages`, `changed_pages` and `not_looked_at`; and the tags.
    """

    def __init__(self, native: NativeChanges, dates: tuple[str, str], titles: tuple[str, str]) -> None:
        self.pages: pl.DataFrame = frame(native.pages())
        self.links: pl.DataFrame = frame(native.links())
        self.entities: pl.DataFrame = frame(native.entities())
        self._union = Graph(native.union())
        self._dates = dates
        self._titles = titles

    def plot(self, color: str | None = None, **options: Any) -> Figure:
        """Both dates side by side on one layout, with lost links marked on the first and new ones on the second.

        Args:
            color: A category of tags, or another attribute of the entities. By default it is the first category
                that puts them in a few groups, or else `status` if it varies. With neither, all have one colour.
            options: `label`, `around`, `hops`, `max_nodes`, `seed` and `palette`, as for `Graph.plot`; `labels`, the
                most nodes to name; and `path`, a file to save the figure in.
        """
        with needing("notebook"):
            from linkweave.pictures.changes import default_color, plot_changes

        color = color or default_color(self._union, categories_of(self.entities))
        return plot_changes(self._union, self.entities, self.links, self._titles, color=color, **options)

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
