"""What a corpus's pages say."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from linkweave._columns import as_text, is_missing, is_single
from linkweave._feedback import counted
from linkweave._settings import exception_patterns, true_or_false, whole_number
from linkweave._tables import Source, TextFile, frame, require_file, source_of
from linkweave.corpus._arguments import Base, GivenTopics, Ids, Statuses, Tags, window
from linkweave.crawling import ends_as_table
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl


class Words(Base):
    def search(
        self,
        query: str,
        status: Statuses = "IN",
        tags: Tags = None,
        *,
        ids: Ids = None,
        main: bool = False,
        navigation: bool = False,
        repeats: bool = False,
        limit: int | None = None,
        offset: int = 0,
        snippets: int | None = 1000,
    ) -> pl.DataFrame:
        """The pages whose title or text has all the words of a query, the best first.

        The columns are `url`, `entity`, `title`, `snippet` and `score`. Case and accents do not matter.

        Args:
            query: Words. Quotes make a phrase, `*` ends a stem, `OR` lets either neighbour do, and `-` before a word
                leaves out the pages that have it. No query is an error.
            status: The statuses of the entities to search: one, several, or "all".
            tags: Only the entities with these tags, as for `entities`.
            ids: Only these entities.
            main: Look only at each page's main text, and not at its comments and captions.
            navigation: Look at menus and footers too. This reads every page.
            repeats: Count a post on every page that repeats it, and not just on its own.
            limit: The most rows to give.
            offset: How many rows to leave out before those.
            snippets: How many of the first rows have a snippet, or None for all.
        """
        if not isinstance(query, str):
            raise LinkweaveError(f"a query must be text, not {query!r}")
        selection = self._text_selection(status, tags, ids, main, navigation, repeats)
        with_snippet = None if snippets is None else whole_number("snippets", snippets)
        # Half of a surrogate pair cannot go to Rust, and is no word.
        text = query.encode(errors="replace").decode()
        table, total, hidden, repeated = self._native.search(text, selection, (*window(offset, limit), with_snippet))
        hits = frame(table)
        self._explain_if_empty(hits, selection)
        notes = []
        if len(hits) < total:
            notes.append(f"{len(hits):,} of {counted(total, 'page')}")
        if with_snippet and with_snippet < len(hits):
            notes.append(f"the first {with_snippet:,} have a snippet, and `snippets` gives more")
        if hidden:
            notes.append(f'{counted(hidden, "page")} of other statuses hidden; status="all" shows them')
        if repeated:
            notes.append(f"{counted(repeated, 'page')} left out for repeating another; repeats=True shows them")
        if notes:
            self._say("; ".join(notes))
        return hits

    def passages(
        self,
        terms: Any,
        context: int = 5,
        main: bool = False,
        *,
        status: Statuses = "IN",
        tags: Tags = None,
        ids: Ids = None,
        navigation: bool = False,
        repeats: bool = False,
        exceptions: str | Iterable[str] = (),
    ) -> pl.DataFrame:
        """The sentences that hold a term, with those around them, from the stored text.

        The columns are the scraper's `id`, `area`, `site`, `page_id`, `url`, `fetched_at`, `terms` and `text`; then
        `entity`, `tags`, and one for each category. The options that are not listed here are those of `search`.

        Args:
            terms: Stems or phrases, each of which matches at the start of a word. Give one, a list, a dict of areas to
                lists, or a table with a column for each area.
            context: The sentences on each side of a hit. Passages that overlap are one.
            exceptions: Regular expressions inside which a term is no hit, besides copyright notices.
        """
        selection = self._text_selection(status, tags, ids, main, navigation, repeats)
        found = frame(self._native.passages(_topics(terms, exceptions), whole_number("context", context), selection))
        self._explain_if_empty(found, selection)
        return found

    def mentions(
        self,
        terms: Any,
        *,
        by_area: bool = False,
        status: Statuses = "IN",
        tags: Tags = None,
        ids: Ids = None,
        main: bool = False,
        navigation: bool = False,
        repeats: bool = False,
        exceptions: str | Iterable[str] = (),
    ) -> pl.DataFrame:
        """How many pages of each entity have each term: `id`, then a column for each term.

        It is ready for `Graph.with_nodes`. An entity of which no text is known has null, and not 0. The options that
        are not listed here are those of `passages`.

        Args:
            by_area: Give a column for each area of the terms, which counts the pages that have any of its terms.
        """
        selection = self._text_selection(status, tags, ids, main, navigation, repeats)
        counts = frame(self._native.mentions(_topics(terms, exceptions), true_or_false("by_area", by_area), selection))
        self._explain_if_empty(counts, selection)
        return counts


def _topics(terms: Any, exceptions: str | Iterable[str]) -> GivenTopics:
    patterns = exception_patterns(exceptions)
    is_file = isinstance(terms, os.PathLike | TextFile | Source) or (isinstance(terms, str) and ends_as_table(terms))
    if is_file and isinstance(terms, str):
        require_file(terms, f"a term that looks like the name of a file goes in a list: {[terms]!r}")
    if is_file or hasattr(type(terms), "columns"):
        return GivenTopics([], source_of(terms, "the terms"), patterns)
    if isinstance(terms, Mapping):
        return GivenTopics([(str(area), _texts(words)) for area, words in terms.items()], None, patterns)
    return GivenTopics([(None, _texts(terms))], None, patterns)


def _texts(terms: Any) -> list[str]:
    return [as_text(term) or "" for term in ([terms] if is_single(terms) else terms) if not is_missing(term)]
