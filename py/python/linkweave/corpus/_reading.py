"""A corpus as tables, as a network, and as files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from linkweave._columns import as_text, is_single, map_column, one_or_several
from linkweave._settings import true_or_false
from linkweave._tables import Path, expanded, frame
from linkweave.corpus._arguments import (
    STATUSES,
    Base,
    EntitySelection,
    Ids,
    LinkSelection,
    PageSelection,
    Statuses,
    Tags,
    categories_of,
    statuses_of,
    texts_of,
    wanted_tags,
    window,
)
from linkweave.errors import LinkweaveError
from linkweave.graph import Graph
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl


class Reading(Base):
    def overview(self) -> pl.DataFrame:
        """One row: the entities of each status, the IN ones `not_crawled`, pages, links, and jobs."""
        return frame(self._native.overview())

    def entities(
        self,
        status: Statuses = "IN",
        search: str | None = None,
        tags: Tags = None,
        untagged: bool | str | Iterable[str] | None = None,
        crawled: bool | None = None,
        *,
        ids: Ids = None,
        limit: int | None = None,
        offset: int = 0,
        quiet: bool = False,
    ) -> pl.DataFrame:
        """The entities that pass all the filters given, with a column for each category of tags.

        `indegree` counts the IN and UNDECIDED entities that cite one, and `outdegree` the entities of any status that
        it cites. DISCOVERED entities come last, the most cited first.

        Args:
            status: One, several, or "all".
            search: A text in the name, a prefix or a start page. Letter case and accents do not matter.
            tags: Values that they must all have, free or in any category; or a dict of categories to a value, or to a
                list of which one will do.
            untagged: A category in which they have no value; True for those with no tag at all.
            crawled: Whether any of their pages was read.
            ids: Only these.
            limit: The most rows to give.
            offset: How many rows to leave out before those.
            quiet: Do not say how many the choice of statuses hid.
        """
        lacking: list[str | None] = [None] if untagged is True else [*one_or_several(untagged or ())]
        selection = EntitySelection(
            statuses_of(status),
            self._ids_or_all(ids),
            search,
            wanted_tags(tags),
            lacking,
            crawled,
            *window(offset, limit),
        )
        table, hidden = self._native.entities(selection)
        if hidden and not quiet:
            self._say(f'{hidden} hidden; status="all" shows them')
        return frame(table)

    def categories(self) -> list[str]:
        """The categories of tags, in the order of their columns in `entities`."""
        return self._native.categories()

    def ties(self, id: Ids) -> pl.DataFrame:
        """The entities that cite one, and then those that it cites. The heaviest links come first.

        The columns are `direction` ("inbound" or "outbound"), the other entity's `id`, `name` and `status`, the
        link's `weight`, and whether it `counts` in the degree. A link from an OUT or a DISCOVERED entity does not.
        """
        return frame(self._native.ties(self._id(id)))

    def entity_of(self, url: Any) -> Any:
        """The id of the entity that a URL is in, or None. A column gives a column of the same kind."""
        import polars as pl

        if is_single(url):
            return self._native.entity_of([as_text(url) or ""])[0]
        return map_column(url, lambda urls: pl.Series(self._native.entity_of(texts_of(urls)), dtype=pl.Int64))

    def matcher(self, status: Statuses = "all") -> Matcher:
        """A `Matcher` that gives entities' ids, for `url_join` and `group_by`, with their names, statuses and tags.

        With fewer statuses, the pages of a nested entity that is left out fall to the one around it.
        """
        table = self.entities(status, quiet=True)
        columns = table.select("id", "name", "status", "prefixes", *categories_of(table))
        return Matcher._of_corpus(columns, self._native.given_prefixes())

    def pages(
        self,
        id: Ids = None,
        *,
        crawled: bool | None = None,
        search: str | None = None,
        text: bool = True,
        html: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> pl.DataFrame:
        """The pages seen in an entity, or in all, the most cited first. Those only linked to are not `crawled`.

        Args:
            id: One entity or several.
            crawled: Only the pages that were read, or only the others.
            search: A text in the URL, in any case.
            text: Fill the column `text`. False saves much memory in a large corpus.
            html: Fill the column `html`, for the pages that were crawled with `html=True`.
            limit: The most rows to give.
            offset: How many rows to leave out before those.
        """
        return frame(self._native.pages(self._page_selection(id, crawled, search, text, html, limit, offset)))

    def captures(self, url: str) -> pl.DataFrame:
        """Every answer that the corpus has for a page, oldest first.

        `counts` marks the one whose links count. A crawled one has a `job`, and a saved one the `step` that added it.
        """
        if not isinstance(url, str):
            raise LinkweaveError(f"captures takes the URL of a page, not {url!r}")
        return frame(self._native.captures(url))

    def links(
        self,
        source: Ids = None,
        target: Ids = None,
        *,
        place: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> pl.DataFrame:
        """The page links from one entity to another, with their text. Either may be several, or None for any.

        Args:
            source: The entities that cite.
            target: The entities that are cited.
            place: Only the links in pages' "content", or only those in their "navigation".
            limit: The most rows to give.
            offset: How many rows to leave out before those.
        """
        return frame(self._native.links(self._link_selection(source, target, place, limit, offset)))

    def graph(self, status: Statuses = "IN", *, entity: Ids = None, links: str = "all") -> Graph:
        """The network of the entities of some statuses, known by their ids; or that of one `entity`'s pages.

        A link's weight is the number of page links behind it. Degrees count the nodes of this graph alone.

        Args:
            links: "content" leaves out the links in menus, headers and footers. "navigation" keeps only those.
        """
        if entity is not None:
            return Graph(self._native.page_graph(self._ids(entity), str(links)))
        graph = Graph(self._native.graph(statuses_of(status), str(links)))
        if not len(graph):
            self._explain_if_none_has(statuses_of(status))
        return graph

    def jobs(self) -> pl.DataFrame:
        """A row for each crawl of an entity: its `status`, counts, and the `reason` if it failed or fell short.

        A job is `incomplete` if some of its pages failed for a reason that may pass; `retry` takes those up.
        `suspicious` marks a crawl of at most 10 pages with fewer than 10 links to a page, or more errors than pages.
        """
        return frame(self._native.jobs(None))

    def rules(self) -> pl.DataFrame:
        """The default rule, under the prefix `*`, and those that you added."""
        return frame(self._native.rules())

    def history(self) -> pl.DataFrame:
        """Every decision and crawl, oldest first, with the crawls' `settings` as JSON."""
        return frame(self._native.history())

    def last_step(self) -> dict[str, Any] | None:
        """The row of `history` for the last edit or crawl that stands, which `undo(step="last")` takes back."""
        return next(frame(self._native.last_step()).iter_rows(named=True), None)

    def last_undone(self) -> dict[str, Any] | None:
        """The row of `history` for the edit or the crawl that `redo()` would bring back."""
        return next(frame(self._native.last_undone()).iter_rows(named=True), None)

    def revision(self) -> int:
        """A number that grows whenever an edit or a crawl changes the corpus, in any program. It is quick to read."""
        return self._native.revision()

    def export(self, path: Path, status: Statuses = "IN") -> None:
        """Write the entities as Hyphe's `.csv`, `.tsv` or `.json`, or the network as `.gexf` or `.graphml`."""
        self._say(self._native.export(expanded(path), statuses_of(status)))

    def _figures(self) -> str:
        figures = self.overview().row(0, named=True)
        statuses = ", ".join(f"{figures[status]:,} {status}" for status in STATUSES)
        return f"{statuses}; {figures['crawled_pages']:,} of {figures['pages']:,} pages crawled"

    def _most_cited(self) -> pl.DataFrame:
        entities = self.entities(quiet=True).sort("indegree", descending=True, maintain_order=True)
        return entities.select("id", "name", "prefixes", "indegree", "outdegree", "crawled_pages")

    def _page_selection(
        self,
        id: Ids = None,
        crawled: bool | None = None,
        search: str | None = None,
        text: bool = True,
        html: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> PageSelection:
        columns = (true_or_false("text", text), true_or_false("html", html))
        return PageSelection(self._ids_or_all(id), crawled, search, *columns, *window(offset, limit))

    def _link_selection(
        self,
        source: Ids = None,
        target: Ids = None,
        place: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> LinkSelection:
        return LinkSelection(self._ids_or_all(source), self._ids_or_all(target), place, *window(offset, limit))
