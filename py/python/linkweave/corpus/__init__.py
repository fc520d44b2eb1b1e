"""A web corpus in one file. Each module here holds one group of its methods."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Self

from linkweave._extras import needing
from linkweave._feedback import warn
from linkweave._html import card
from linkweave.corpus._changes import Changes
from linkweave.corpus._methods import BaseCorpus
from linkweave.corpus._past import CorpusAt

if TYPE_CHECKING:
    from types import TracebackType

    from linkweave.explorer.widgets import Explorer

__all__ = ["Changes", "Corpus", "CorpusAt"]


class Corpus(BaseCorpus):
    """A study of the web, kept in one file: entities, their pages, and your decisions about them.

    An entity is an actor, such as a site or an account. It is defined by prefixes, and it owns the pages whose URLs
    begin with them. Each entity has a status. You set it to IN, UNDECIDED or OUT. An entity that was only found through
    a link is DISCOVERED.

    Wherever entities are asked for, give one id, several ids, or a table with the column `id`. You can also give a URL
    instead of an id. It stands for the entity that it belongs to.

    Each edit is saved at once, and prints what it did. You can take it back with `undo`.

    To read the corpus as it was at a date, call `at` first, as in `corpus.at("2019").search("dam")`.

    A new corpus gets its file when you first add to it. Any other use of a corpus that has no file gives a warning,
    because the path may be mistyped.

    Args:
        path: The file of the corpus. If it does not exist, a new corpus is started there.
        quiet: Do not print what each call did.

    Attributes:
        path: The file of the corpus.
        quiet: Whether calls print nothing about what they did. You can change it at any time.
    """

    def explore(self, **crawl_options: Any) -> Explorer:
        """Open the explorer in a notebook, to work on the corpus with buttons instead of code.

        In the explorer you can add sites, crawl them, review the discovered entities, tag, look at the network, and
        export. Each action is saved at once. The screen also shows the changes that you make in other cells. It needs
        the `notebook` extra.

        Args:
            crawl_options: Options of `crawl`, such as `delay`, for the crawls that you start on the screen.

        Returns:
            An `Explorer`, which is a notebook widget. Its attribute `selected` has the ids of the entities that you
                selected. Its attribute `height` is in pixels.
        """
        with needing("notebook"):
            import anywidget  # noqa: F401
        from linkweave.explorer.study import Study
        from linkweave.explorer.widgets import Explorer

        return Explorer(Study(self, crawl_options))

    def close(self) -> None:
        """Close the file of the corpus.

        Crawls that are still running are interrupted. You can finish them later with `retry`.
        """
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
        if error is not None:
            # A block that failed must not create the file.
            self._was_used = True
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
