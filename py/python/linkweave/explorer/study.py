"""A corpus as the explorer's requests share it."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from linkweave.corpus._arguments import categories_of
from linkweave.corpus._crawling import check_options
from linkweave.explorer.layout import KeptLayout

if TYPE_CHECKING:
    import polars as pl

    from linkweave.corpus._methods import BaseCorpus
    from linkweave.corpus._past import CorpusAt

#: An object that goes to the browser, or comes from it.
Json: TypeAlias = dict[str, Any]
T = TypeVar("T")

#: How many results are cached. The number is small, because each may be a table of all the entities.
RESULTS_KEPT = 8


class Study:
    """A corpus, with the options and the cached results of one explorer. Several threads may use it at once."""

    def __init__(self, corpus: BaseCorpus, crawl_options: dict[str, Any]) -> None:
        # The screen itself decides whether to wait and whether to be quiet.
        self.crawl_options = {name: value for name, value in crawl_options.items() if name not in ("wait", "quiet")}
        check_options(self.crawl_options)
        corpus._native.create_file()
        self.corpus = corpus
        #: The layout of the network, for each choice of statuses, links and sizes.
        self.layouts: dict[Hashable, KeptLayout] = {}
        self._lock = threading.Lock()
        self._revision = -1
        self._results: dict[Hashable, Any] = {}
        self._past: tuple[str, CorpusAt] | None = None

    def at(self, date: str | None) -> BaseCorpus | CorpusAt:
        """The corpus at a date, or else as it is now."""
        if not date:
            return self.corpus
        past = self._past
        if past is None or past[0] != date:
            past = (date, self.corpus.at(date))
            self._past = past
        return past[1]

    def cached(self, key: Hashable, make: Callable[[], T]) -> T:
        """Give the result of `make`, which is called again only after the corpus has changed."""
        revision = self.corpus.revision()
        with self._lock:
            if revision != self._revision:
                self._revision = revision
                self._results = {}
            results = self._results
            if key in results:
                # The key moves to the end, so that the least recently used result is dropped first.
                results[key] = results.pop(key)
                return cast("T", results[key])
        result = make()
        with self._lock:
            results[key] = result
            if len(results) > RESULTS_KEPT:
                del results[next(iter(results))]
        return result

    def forget(self) -> None:
        with self._lock:
            self._results = {}

    def category_columns(self, entities: pl.DataFrame) -> dict[str, str]:
        """Each category of tags, with its column in a table of entities."""
        names = self.corpus.categories()
        columns = categories_of(entities)
        # If a category has come or gone since the table was read, the screen is about to ask again.
        return dict(zip(names if len(names) == len(columns) else columns, columns, strict=True))


def rows_of(table: pl.DataFrame) -> list[Json]:
    """Give the rows as JSON can hold them. Dates become text, and NaN and infinity become None."""
    return cast("list[Json]", json.loads(table.write_json()))
