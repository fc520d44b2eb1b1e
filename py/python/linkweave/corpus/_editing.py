"""Defining entities, deciding on them, and taking decisions back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from linkweave._columns import one_or_several
from linkweave._file_or_url import names_a_table
from linkweave._settings import whole_number, whole_number_or_none
from linkweave._tables import Path, TableLike, expanded, frame, source_of
from linkweave.corpus._arguments import Additions, Ids, job_numbers
from linkweave.corpus._base import Base
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl


class Editing(Base):
    def propose(self, urls: TableLike, boundary: str = "auto", *, column: str | None = None) -> pl.DataFrame:
        """Show the entities that `add` would make from some URLs, without changing the corpus.

        Look over the result. You can edit `boundary` and `name`, and remove rows. Then give the table to `add`.

        Args:
            urls: A list of URLs, a text with URLs pasted into it, or a table. If the table has the columns `name` and
                `boundary`, they are used.
            boundary: How much of each URL defines its entity. "auto" takes the whole URL, without the name of a home
                page such as `/index.html`. "domain" takes the registered domain. "subdomain" takes the host. "path-N",
                such as "path-1", takes the host and the first N parts of the path. "page" takes the whole URL.
            column: The column of the table that has the URLs. By default linkweave finds it.

        Returns:
            A polars table with a row for each URL. The other columns of your table come after these.
            url: The URL that you gave.
            stems: The parts of the URL, from general to specific.
            boundary: The prefix that the entity would have. You can replace it by another prefix, or by a rule such as
                "domain".
            name: The name that the entity would have.
            entity: The id of the entity that already has this prefix, if there is one.
            note: Why the row needs your attention, if it does.
        """
        return frame(self._native.propose(_additions(urls, boundary, column, tags=False)))

    def boundaries(self, url: str) -> list[str]:
        """List the prefixes that could define the entity of a URL.

        Args:
            url: The URL.

        Returns:
            A list of prefixes, from the widest to the narrowest.
        """
        return self._native.boundaries_along(url)

    def add(
        self,
        urls: TableLike,
        boundary: str = "auto",
        *,
        column: str | None = None,
        tags: bool | str | Iterable[str] = False,
    ) -> list[int | None]:
        """Add an entity to the corpus for each URL.

        New entities and DISCOVERED entities are set IN. An entity that you have already given a status keeps it. Each
        URL becomes a start page of its entity.

        Args:
            urls: A list of URLs, a text with URLs pasted into it, or a table. If the table has the columns `name` and
                `boundary`, they are used.
            boundary: How much of each URL defines its entity. "auto" takes the whole URL, without the name of a home
                page such as `/index.html`. "domain" takes the registered domain. "subdomain" takes the host. "path-N",
                such as "path-1", takes the host and the first N parts of the path. "page" takes the whole URL.
            column: The column of the table that has the URLs. By default linkweave finds it.
            tags: The columns of the table to keep as categories of tags. Give True for all its other columns.

        Returns:
            A list with the id of each URL's entity, in the order of the URLs. An empty cell gives None.
        """
        ids, summary = self._native.add(_additions(urls, boundary, column, tags))
        self._say(summary)
        return ids

    def set_status(self, ids: Ids, status: str) -> int:
        """Decide whether some entities belong in the study.

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`.
            status: "IN", "UNDECIDED" or "OUT".

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.set_status(self._ids(ids), status))

    def rename(self, id: Ids, name: str) -> int:
        """Give an entity another name.

        Args:
            id: The entity, as its id or as one of its URLs.
            name: The new name.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.rename(self._id(id), name))

    def merge(self, ids: Ids, into: Ids = None) -> int:
        """Merge several entities into one.

        The entity that remains gets the prefixes, the tags, the start pages and the jobs of the others. If they have
        different values in a category of tags, it keeps its own value, and a warning says so. You can still use the ids
        of the merged entities. They now stand for the entity that remains.

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`.
            into: The entity that remains. By default it is the first of `ids`.

        Returns:
            The number of entities that changed.
        """
        parts = self._ids(ids)
        return self._report(self._native.merge(parts, self._id(parts[:1] if into is None else into)))

    def add_prefix(self, id: Ids, prefix: str) -> int:
        """Give an entity one more prefix, so that it owns the pages whose URLs begin with it.

        Args:
            id: The entity, as its id or as one of its URLs.
            prefix: The prefix, such as "twitter.com/nasa".

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.add_prefix(self._id(id), prefix))

    def remove_prefix(self, prefix: str) -> int:
        """Take a prefix away from its entity.

        An entity that loses its last prefix is removed.

        Args:
            prefix: The prefix.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.remove_prefix(prefix))

    def move_prefix(self, old: str, new: str) -> int:
        """Replace a prefix by another, to make an entity wider or narrower.

        Args:
            old: The prefix that the entity has now.
            new: The prefix that replaces it.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.move_prefix(old, new))

    def add_start_page(self, id: Ids, url: str) -> int:
        """Add a page from which the crawls of an entity start.

        Args:
            id: The entity, as its id or as one of its URLs.
            url: The page. It must be inside the entity.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.add_start_page(self._id(id), url))

    def remove_start_page(self, id: Ids, url: str) -> int:
        """Remove one of an entity's start pages.

        Args:
            id: The entity, as its id or as one of its URLs.
            url: The start page.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.remove_start_page(self._id(id), url))

    def add_rule(self, prefix: str | None, boundary: str) -> int:
        """Set how the pages under a prefix are grouped into DISCOVERED entities.

        For example, `add_rule("blogs.example", "path-1")` makes an entity of each `blogs.example/NAME`. Your rule
        replaces any rule that linkweave has for that site.

        Args:
            prefix: The prefix under which the rule holds. Give None or "*" to set the default rule, which holds for the
                pages that no entity owns.
            boundary: How much of a page's URL defines its entity, as for `add`. In "path-N", the parts are counted from
                the host, and not from the prefix.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.add_rule("*" if prefix is None else prefix, boundary))

    def remove_rule(self, prefix: str | None) -> int:
        """Remove a rule that you added.

        The entities that the rule made are removed too, unless you have edited them.

        Args:
            prefix: The prefix of the rule. Give None or "*" for the default rule.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.remove_rule("*" if prefix is None else prefix))

    def import_hyphe(self, entities: TableLike, network: Path | None = None) -> pl.DataFrame:
        """Import entities, and the links between them, from an export of Hyphe or of linkweave.

        Args:
            entities: The exported entities, as a CSV or a JSON file.
            network: The exported network, as a GEXF or a GraphML file. Without it, no links are imported.

        Returns:
            A polars table with a row for each imported entity.
            id: The id of the entity in this corpus. It equals `imported_id` if that number was free.
            imported_id: The id that the entity had in the export.
            name: The name of the entity.
        """
        path = None if network is None else expanded(network)
        ids, summary = self._native.import_hyphe(source_of(entities, "the entities"), path)
        self._say(summary)
        return frame(ids)

    def undo(self, job: Any = None, *, step: int | str | None = None) -> int:
        """Take back the last edit, or take back a crawl.

        With no argument, it takes back the last edit that is not yet undone. Nothing is deleted. What the edit or the
        crawl added is hidden, and `redo` brings it back.

        Args:
            job: The number of one job, or of several. What those jobs found is taken back.
            step: The number of a crawl in the column `step` of `history`. All the jobs of that crawl are taken back.
                Give "last" to take back the last step, whether it is an edit or a crawl.

        Returns:
            The number of entities that changed.
        """
        if job is not None and step is not None:
            raise LinkweaveError("give either job or step, not both")
        if (jobs := job_numbers(job)) is not None:
            return self._report(self._native.undo_jobs(jobs))
        if step is None:
            return self._report(self._native.undo())
        if isinstance(step, str) and step != "last":
            raise LinkweaveError(f"step must be a number from history(), or 'last', not {step!r}")
        return self._report(self._native.undo_step(None if step == "last" else whole_number("step", step)))

    def redo(self, step: int | None = None) -> int:
        """Bring back an edit or a crawl that was undone.

        An edit cannot be redone if you have edited the same entities since. A crawl can always be redone.

        Args:
            step: The number of an undone step in `history`. By default it is the step that was undone last.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.redo(whole_number_or_none("step", step)))


def _additions(urls: TableLike, boundary: str, column: str | None, tags: bool | str | Iterable[str]) -> Additions:
    is_text = isinstance(urls, str) and ("\n" in urls or not names_a_table(urls))
    columns = tags if isinstance(tags, bool) else one_or_several(tags)
    return Additions(urls if is_text else source_of(urls, "the URLs"), boundary, column, columns)
