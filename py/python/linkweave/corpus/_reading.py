"""A corpus as tables, as a network, and as files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from linkweave._columns import as_text, is_single, map_column, one_or_several
from linkweave._feedback import with_advice
from linkweave._settings import true_or_false
from linkweave._tables import Path, expanded, frame
from linkweave.corpus._arguments import (
    STATUSES,
    EntitySelection,
    Ids,
    LinkSelection,
    PageSelection,
    Statuses,
    Tags,
    categories_of,
    row_range,
    statuses_of,
    texts_of,
    wanted_tags,
)
from linkweave.corpus._base import Base
from linkweave.errors import LinkweaveError
from linkweave.graph import Graph
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl


class Reading(Base):
    def overview(self) -> pl.DataFrame:
        """Count the entities, the pages, the links and the jobs of the corpus.

        Returns:
            A polars table with one row.
            IN: The number of IN entities.
            UNDECIDED: The number of UNDECIDED entities.
            OUT: The number of OUT entities.
            DISCOVERED: The number of DISCOVERED entities.
            not_crawled: The number of IN entities of which no page was read.
            pages: The number of known pages, including those that are only linked to.
            crawled_pages: The number of pages that were read.
            page_links: The number of links between pages.
            entity_links: The number of links between entities.
            running: The number of jobs that have not ended.
            to_retry: The number of jobs that `retry` would run again.
        """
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
        """List the entities that pass all the filters that you give.

        Args:
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".
            search: Keep the entities that have this text in their name, in a prefix or in a start page. Letter case and
                accents do not matter.
            tags: Keep the entities that have these tags. Give one tag or a list of tags. An entity must have all of
                them, as free tags or in any category. You can also give a dict of categories to values, such as
                `{"Camp": "industry"}`. If a value in the dict is a list, one of its items is enough.
            untagged: Keep the entities that have no value in this category. Give True for the entities that have no tag
                at all.
            crawled: Give True for the entities of which a page was read, or False for the others.
            ids: Include only these entities.
            limit: The most rows to give. By default all are given.
            offset: How many rows to skip at the start.
            quiet: Do not print how many entities were left out because of their status.

        Returns:
            A polars table with a row for each entity. DISCOVERED entities come last, with the most cited of them first.
                After these columns, there is one for each category of tags.
            id: The id of the entity.
            name: The name of the entity.
            status: "IN", "UNDECIDED", "OUT" or "DISCOVERED".
            prefixes: The prefixes that define the entity.
            indegree: How many IN and UNDECIDED entities cite this entity.
            outdegree: How many entities, of any status, this entity cites.
            pages: How many of its pages are known.
            crawled_pages: How many of its pages were read.
            crawled: Whether any of its pages was read.
            crawl_status: The status of its last job.
            internal_links: The number of links between its own pages.
            home_page: The home page that was imported, or else its first start page or prefix.
            start_pages: The pages from which its crawls start.
            tags: Its free tags.
        """
        # The native code takes None for "no tag at all".
        lacking: list[str | None] = [None] if untagged is True else [*one_or_several(untagged or ())]
        offset, limit = row_range(offset, limit)
        selection = EntitySelection(
            statuses=statuses_of(status),
            ids=self._ids_or_all(ids),
            search=search,
            tags=wanted_tags(tags),
            untagged=lacking,
            crawled=crawled,
            offset=offset,
            limit=limit,
        )
        table, hidden = self._native.entities(selection)
        if hidden and not quiet:
            self._say(with_advice(f"{hidden} hidden", '; status="all" shows them'))
        return frame(table)

    def categories(self) -> list[str]:
        """List the categories of tags.

        Returns:
            The names of the categories, in the order of their columns in `entities`.
        """
        return self._native.categories()

    def ties(self, id: Ids) -> pl.DataFrame:
        """List the entities that cite an entity, and the entities that it cites.

        Args:
            id: The entity, as its id or as one of its URLs.

        Returns:
            A polars table with a row for each link. Inbound links come first, and then outbound links. Within each
                direction, the heaviest link comes first.
            direction: "inbound" if the other entity cites this one, or "outbound" if this one cites the other.
            id: The id of the other entity.
            name: The name of the other entity.
            status: The status of the other entity.
            weight: The number of links between pages that this link stands for.
            counts: Whether the link counts in the degree. A link from an OUT or a DISCOVERED entity does not count.
        """
        return frame(self._native.ties(self._id(id)))

    def entity_of(self, url: Any) -> Any:
        """Find the entity that a URL belongs to.

        Args:
            url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

        Returns:
            The id of the entity, or None if the URL is in no entity. A column gives a column of the same kind.
        """
        import polars as pl

        if is_single(url):
            return self._native.entity_of([as_text(url) or ""])[0]
        return map_column(url, lambda urls: pl.Series(self._native.entity_of(texts_of(urls)), dtype=pl.Int64))

    def matcher(self, status: Statuses = "all") -> Matcher:
        """Make a `Matcher` from the entities, to use in `url_join` or in `Graph.group_by`.

        If you leave out an entity that is nested in another, its pages match the outer entity.

        Args:
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".

        Returns:
            A `Matcher` that gives the ids of the entities. It also has their names, their statuses and their tags.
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
        """List the known pages of some entities, or of the whole corpus.

        A page is known if it was requested, or if a link leads to it.

        Args:
            id: One entity or several. By default the pages of all entities are listed.
            crawled: Give True for only the pages that were read, or False for only the others.
            search: Keep the pages that have this text in their URL. Letter case does not matter.
            text: Fill the column `text`. In a large corpus, False saves much memory.
            html: Fill the column `html`, for the pages that were crawled with `html=True`.
            limit: The most rows to give. By default all are given.
            offset: How many rows to skip at the start.

        Returns:
            A polars table with a row for each page, the most cited first.
            url: The address of the page.
            entity: The id of the entity that the page belongs to.
            crawled: Whether the page was read. It is False for a page that is only linked to.
            indegree: How many pages link to this page.
            status: The HTTP status, such as 200 or 404.
            outcome: What the URL gave, such as "page", "redirect" or "http-error".
            error: What went wrong, if anything did.
            depth: The number of clicks from a start page.
            title: The title of the page.
            redirect: The URL that a redirect leads to.
            fetched_at: When the page was fetched or captured, in UTC.
            job: The number of the job that fetched the page.
            text: The visible text of the page, if it was kept.
            html: The HTML of the page, if it was kept.
        """
        return frame(self._native.pages(self._page_selection(id, crawled, search, text, html, limit, offset)))

    def captures(self, url: str) -> pl.DataFrame:
        """List every copy of a page that the corpus has, and every failure to get one. Each is a capture.

        Args:
            url: The address of the page.

        Returns:
            A polars table with a row for each capture, the oldest first.
            fetched_at: When the page was fetched or captured, in UTC.
            source: "live" for the live web, "saved" for a page saved by hand, "archive" for a web archive, and "warc"
                or "wat" for an archive file.
            counts: Whether this is the capture whose links and text count for the page.
            status: The HTTP status, such as 200 or 404.
            outcome: What the URL gave, such as "page", "redirect" or "http-error".
            error: What went wrong, if anything did.
            partial: Whether the page may be cut short.
            redirect: The URL that a redirect leads to.
            content_type: The type of the response, such as "text/html".
            title: The title of the page.
            links: The number of links in the page.
            job: The number of the job that fetched the page.
            step: The step of `history` that added the capture, if no job fetched it.
            text: The visible text of the page, if it was kept.
            html: The HTML of the page, if it was kept.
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
        """List the links between pages, with their text.

        Args:
            source: Keep the links that start in this entity, or in these entities. By default they may start in any.
            target: Keep the links that lead to this entity, or to these entities. By default they may lead to any.
            place: Give "navigation" for only the links in menus, headers and footers, or "content" for only the others.
            limit: The most rows to give. By default all are given.
            offset: How many rows to skip at the start.

        Returns:
            A polars table with a row for each link.
            source: The URL of the page that has the link.
            target: The URL that the link leads to, after the redirects that the corpus knows.
            text: The text of the link.
            source_entity: The id of the entity that has the source page.
            target_entity: The id of the entity that has the target page.
            fetched_at: When the source page was fetched or captured, in UTC.
            job: The number of the job that fetched the source page.
            place: "navigation" for a link in a menu, a header or a footer, and otherwise "content".
        """
        return frame(self._native.links(self._link_selection(source, target, place, limit, offset)))

    def graph(self, status: Statuses = "IN", *, entity: Ids = None, links: str = "all") -> Graph:
        """Make the network of the entities, or the network of the pages of one entity.

        The degrees in the graph count only its own nodes, so they can differ from the degrees in `entities`.

        Args:
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".
            entity: Make the network of this entity's pages instead. The ids of the nodes are then URLs.
            links: Which links to count. "all" counts every link. "content" leaves out the links in menus, headers and
                footers. "navigation" counts only those.

        Returns:
            A `Graph`. In a network of entities, each node has the id, the name, the status and the tags of its entity.
                The weight of a link is the number of links between pages that it stands for.
        """
        if entity is not None:
            return Graph(self._native.page_graph(self._ids(entity), str(links)))
        graph = Graph(self._native.graph(statuses_of(status), str(links)))
        if not len(graph):
            self._explain_if_none_has(statuses_of(status))
        return graph

    def jobs(self) -> pl.DataFrame:
        """List the jobs. A job is one crawl of one entity.

        Returns:
            A polars table with a row for each job.
            job: The number of the job.
            id: The id of the entity.
            name: The name of the entity.
            status: "pending", "running", "finished", "incomplete", "failed", "cancelled", "interrupted" or "undone". A
                job is incomplete if some of its pages failed for a reason that may be temporary. Use `retry` to fetch
                those pages.
            pages: How many pages the job read.
            links: How many links those pages have.
            errors: How many URLs failed.
            waiting: How many URLs are still waiting to be requested.
            suspicious: Whether the job may have missed much of the site. It is True if the job read at most 10 pages,
                with fewer than 10 links per page. It is also True if there were more errors than pages.
            reason: Why the job failed or is incomplete.
            depth: The most clicks from a start page that the job may go.
            started_at: When the job started, in UTC.
            ended_at: When the job ended, in UTC.
            step: The number of the crawl in `history`.
            archive: The web archive that the job read, if it read one.
            at: The date at which the job read the archive.
            until: The end of the period in which the archive's captures were accepted.
        """
        return frame(self._native.jobs(None))

    def rules(self) -> pl.DataFrame:
        """List the rules by which pages are grouped into DISCOVERED entities.

        Returns:
            A polars table with the default rule and the rules that you added.
            prefix: The prefix under which the rule holds. The default rule has `*`.
            boundary: How much of a URL defines its entity, such as "domain" or "path-1".
        """
        return frame(self._native.rules())

    def history(self) -> pl.DataFrame:
        """List every edit and every crawl that was made in the corpus.

        Returns:
            A polars table with a row for each step, the oldest first.
            step: The number of the step, which `undo` and `redo` take.
            time: When the step was made, in UTC.
            action: The kind of step, such as "add" or "crawl".
            summary: What the step did, in one line.
            settings: The settings of a crawl, as JSON.
            undone: Whether the step has been taken back.
        """
        return frame(self._native.history())

    def last_step(self) -> dict[str, Any] | None:
        """Give the last edit or crawl that is not undone. `undo(step="last")` would take it back.

        Returns:
            Its row of `history` as a dict, or None if there is no such step.
        """
        return next(frame(self._native.last_step()).iter_rows(named=True), None)

    def last_undone(self) -> dict[str, Any] | None:
        """Give the edit or the crawl that `redo()` would bring back.

        Returns:
            Its row of `history` as a dict, or None if there is no such step.
        """
        return next(frame(self._native.last_undone()).iter_rows(named=True), None)

    def revision(self) -> int:
        """Give a number that tells whether the corpus has changed. This call is quick.

        Returns:
            A number that grows whenever an edit or a crawl changes the corpus, in this program or in any other.
        """
        return self._native.revision()

    def export(self, path: Path, status: Statuses = "IN") -> None:
        """Save the entities or their network in a file.

        Args:
            path: The file to write. Its ending chooses what is saved. `.csv`, `.tsv` and `.json` save the entities,
                with the same columns as Hyphe's export. `.gexf` and `.graphml` save the network.
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".
        """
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
        text = true_or_false("text", text)
        html = true_or_false("html", html)
        return PageSelection(self._ids_or_all(id), crawled, search, text, html, *row_range(offset, limit))

    def _link_selection(
        self,
        source: Ids = None,
        target: Ids = None,
        place: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> LinkSelection:
        return LinkSelection(self._ids_or_all(source), self._ids_or_all(target), place, *row_range(offset, limit))
