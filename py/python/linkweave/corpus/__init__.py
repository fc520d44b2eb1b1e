"""A web corpus in one file. Each module here holds one side of the class."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Self

from linkweave._extras import needing
from linkweave._feedback import warn
from linkweave._html import card
from linkweave.corpus._crawling import Crawling
from linkweave.corpus._editing import Editing
from linkweave.corpus._reading import Reading
from linkweave.corpus._tagging import Tagging

if TYPE_CHECKING:
    from types import TracebackType

    from linkweave.explorer import Explorer

__all__ = ["Corpus"]


class Corpus(Editing, Tagging, Crawling, Reading):
    """A corpus of web entities: opens the file at `path`, or starts a new one there.

    A new corpus gets its file when you add to it. Any other use of one that has no file gives a warning, as the path
    may be mistyped.

    Wherever entities are asked for, give one id, several, or a table with an `id` column; a URL stands for the entity
    that it is in. Each edit is saved at once, says on standard error what it did unless the corpus is `quiet`,
    returns how many entities it changed, and can be taken back with `undo`.
    """

    def explore(self, **crawl_options: Any) -> Explorer:
        """A screen for Jupyter on which to search, select, tag, merge and crawl entities, beside their network.

        Each action is saved at once. `crawl_options` are those of `crawl`, for its Crawl button. Needs the
        `notebook` extra.
        """
        with needing("notebook"):
            from linkweave.explorer import Explorer

        self._native.create_file()
        return Explorer(self, crawl_options)

    def close(self) -> None:
        """Let go of the file. Crawls still running are interrupted, and `retry` takes them up later."""
        if not self._was_used and not self._is_closed:
            # Whoever opens a corpus and does nothing else means to create it.
            self._native.create_file()
        messages = self._opened.close()
        self._is_closed = True
        for message in messages:
            warn(message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._was_used |= error is not None
        self.close()

    def __repr__(self) -> str:
        self._was_used = True
        if self._is_closed:
            return f"<Corpus {self.path!r}: closed>"
        if not os.path.exists(self._real_path):  # noqa: PTH110
            return f"<Corpus {self.path!r}: no such file yet>"
        figures = self.overview().row(0, named=True)
        statuses = ", ".join(f"{figures[status]:,} {status}" for status in ("IN", "UNDECIDED", "OUT", "DISCOVERED"))
        return f"<Corpus {self.path!r}: {statuses}; {figures['crawled_pages']:,} of {figures['pages']:,} pages crawled>"

    def _repr_html_(self) -> str:
        if self._is_closed or not os.path.exists(self._real_path):  # noqa: PTH110
            return card(self)
        entities = self.entities(quiet=True).sort("indegree", descending=True, maintain_order=True)
        return card(self, entities.select("id", "name", "prefixes", "indegree", "outdegree", "crawled_pages"))
