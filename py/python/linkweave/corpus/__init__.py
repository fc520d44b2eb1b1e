"""A web corpus in one file. Each module here holds one side of the class."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Self

from linkweave._extras import needing
from linkweave._feedback import warn
from linkweave._html import card
from linkweave.corpus._changes import Changes
from linkweave.corpus._crawling import Crawling
from linkweave.corpus._editing import Editing
from linkweave.corpus._past import CorpusAt, Dating
from linkweave.corpus._tagging import Tagging
from linkweave.corpus._warc import WarcSource
from linkweave.corpus._words import Words

if TYPE_CHECKING:
    from types import TracebackType

    from linkweave.explorer.widgets import Explorer

__all__ = ["Changes", "Corpus", "CorpusAt"]


class Corpus(Editing, Tagging, Crawling, WarcSource, Words, Dating):
    """A corpus of web entities: opens the file at `path`, or starts a new one there.

    A new corpus gets its file when you add to it. Any other use of one that has no file gives a warning, as the path
    may be mistyped.

    Wherever entities are asked for, give one id, several, or a table with an `id` column; a URL stands for the entity
    that it is in. Each edit is saved at once, says what it did unless the corpus is `quiet`,
    returns how many entities it changed, and can be taken back with `undo`.

    To read the corpus as it was at a date, call `at` first: `corpus.at("2019").search("dam")`.
    """

    def explore(self, **crawl_options: Any) -> Explorer:
        """The explorer, in a notebook: add sites, crawl, prospect, tag, look at the network, and export.

        Each action is saved at once, and the screen follows the changes that cells make. Its `selected` has the ids of
        the entities that are selected, and its `height` is in pixels. It needs the `notebook` extra.

        Args:
            crawl_options: Those of `crawl`, for the crawls that are started on the screen.
        """
        with needing("notebook"):
            import anywidget  # noqa: F401
        from linkweave.explorer.study import Study
        from linkweave.explorer.widgets import Explorer

        return Explorer(Study(self, crawl_options))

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
        return f"<Corpus {self.path!r}: {self._figures()}>"

    def _repr_html_(self) -> str:
        if self._is_closed or not os.path.exists(self._real_path):  # noqa: PTH110
            return card(self)
        return card(self, self._most_cited())
