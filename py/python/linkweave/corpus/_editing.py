"""Defining entities, deciding on them, and taking decisions back."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from linkweave._columns import one_or_several
from linkweave._settings import whole_number
from linkweave._tables import Path, TableLike, expanded, frame, source_of
from linkweave.corpus._arguments import Additions, Base, Ids, job_numbers
from linkweave.crawling import names_a_table
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl


class Editing(Base):
    def propose(self, urls: TableLike, boundary: str = "auto", *, column: str | None = None) -> pl.DataFrame:
        """Show what `add` would make of some URLs, and change nothing.

        The columns are `url`, `stems`, `boundary`, `name`, the `entity` that has that boundary already, a `note` where
        a row needs a look, and then the table's others. Edit `boundary` (to a prefix or a rule) and `name`, drop rows,
        and pass the table to `add`.
        """
        return frame(self._native.propose(_additions(urls, boundary, column, False)))

    def boundaries(self, url: str) -> list[str]:
        """The prefixes that an entity of this URL could have, from the widest to the narrowest."""
        return self._native.boundaries_along(url)

    def add(
        self,
        urls: TableLike,
        boundary: str = "auto",
        *,
        column: str | None = None,
        tags: bool | str | Iterable[str] = False,
    ) -> list[int | None]:
        """Make an entity of each URL, and return their ids in order, with None for an empty cell.

        New and DISCOVERED entities are set IN; a decision already made stays. The URL becomes a start page.

        Args:
            urls: A list, pasted text or a table, whose `name` and `boundary` columns are heeded.
            boundary: "auto" (the URL, less a home page such as `/index.html`), "domain", "subdomain", "path-N" or
                "page".
            column: The table's column of URLs, if it is not to be found by itself.
            tags: The table's columns to take as categories of tags; True for all the others.
        """
        ids, summary = self._native.add(_additions(urls, boundary, column, tags))
        self._say(summary)
        return ids

    def set_status(self, ids: Ids, status: str) -> int:
        """Set entities "IN", "UNDECIDED" or "OUT"."""
        return self._report(self._native.set_status(self._ids(ids), status))

    def rename(self, id: Ids, name: str) -> int:
        """Give an entity another name."""
        return self._report(self._native.rename(self._id(id), name))

    def merge(self, ids: Ids, into: Ids = None) -> int:
        """Make entities part of another, by default the first, with their prefixes, tags, start pages and jobs.

        Where values of a category clash, that of `into` stays, with a warning. The merged ids go on standing for it.
        """
        parts = self._ids(ids)
        return self._report(self._native.merge(parts, self._id(parts[:1] if into is None else into)))

    def add_prefix(self, id: Ids, prefix: str) -> int:
        """Give an entity a prefix, and so the pages under it."""
        return self._report(self._native.add_prefix(self._id(id), prefix))

    def remove_prefix(self, prefix: str) -> int:
        """Take a prefix from its entity, which is removed if it has no other."""
        return self._report(self._native.remove_prefix(prefix))

    def move_prefix(self, old: str, new: str) -> int:
        """Put one prefix in the place of another, to widen or narrow an entity."""
        return self._report(self._native.move_prefix(old, new))

    def add_start_page(self, id: Ids, url: str) -> int:
        """Add a page, inside an entity, to start its crawls from."""
        return self._report(self._native.add_start_page(self._id(id), url))

    def remove_start_page(self, id: Ids, url: str) -> int:
        """Take a start page from an entity."""
        return self._report(self._native.remove_start_page(self._id(id), url))

    def add_rule(self, prefix: str | None, boundary: str) -> int:
        """Say how pages under a prefix make DISCOVERED entities; with None or "*", how those that have no owner do.

        `boundary` is as for `add`, with `path-N` counted from the host. It replaces any built-in rule for that site.
        """
        return self._report(self._native.add_rule("*" if prefix is None else prefix, boundary))

    def remove_rule(self, prefix: str | None) -> int:
        """Remove a rule, and the entities that it made and that you have not edited."""
        return self._report(self._native.remove_rule("*" if prefix is None else prefix))

    def import_hyphe(self, entities: TableLike, network: Path | None = None) -> pl.DataFrame:
        """Read Hyphe's CSV or JSON export, or ours, and from its GEXF or GraphML the links between entities.

        Returns each entity's `id`, which is its `imported_id` wherever that number was free, and its `name`.
        """
        path = None if network is None else expanded(network)
        ids, summary = self._native.import_hyphe(source_of(entities, "the entities"), path)
        self._say(summary)
        return frame(ids)

    def undo(self, job: Any = None, *, step: int | str | None = None) -> int:
        """Take back the last edit that still stands, or a crawl. What they added is hidden, and `redo` brings it back.

        Args:
            job: One job's number or several, to take back what those found.
            step: A crawl's `step` in `history`, to take back all its jobs; or "last" for the last edit or crawl.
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
        """Bring back what the last undo took back, or an earlier `step` of `history` that was undone.

        An edit is not redone over a later edit of the same entities. A crawl can always be redone.
        """
        return self._report(self._native.redo(None if step is None else whole_number("step", step)))


def _additions(urls: TableLike, boundary: str, column: str | None, tags: bool | str | Iterable[str]) -> Additions:
    is_text = isinstance(urls, str) and ("\n" in urls or not names_a_table(urls))
    columns = tags if isinstance(tags, bool) else one_or_several(tags)
    return Additions(urls if is_text else source_of(urls, "the URLs"), boundary, column, columns)
