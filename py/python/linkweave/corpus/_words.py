"""Searching the text of a corpus's pages."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from linkweave import _defaults
from linkweave._columns import as_text, is_missing, is_single
from linkweave._feedback import counted, with_advice
from linkweave._file_or_url import has_table_ending
from linkweave._settings import (
    exception_patterns,
    true_or_false,
    whole_number,
    whole_number_or_none,
)
from linkweave._tables import Source, TextFile, frame, require_file, source_of
from linkweave.corpus._arguments import GivenTopics, Ids, Statuses, Tags, row_range
from linkweave.corpus._base import Base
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
        snippets: int | None = _defaults.SNIPPETS,
    ) -> pl.DataFrame:
        """Find the pages that have all the words of a query, in their title or in their text.

        Letter case and accents do not matter.

        Args:
            query: The words to look for. Put quotes around a phrase. Put `*` after the start of a word to find all its
                endings. Put `OR` between two words to accept either. Put `-` before a word to leave out the pages that
                have it. Other punctuation never causes an error.
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".
            tags: Include only the entities that have these tags, as for `entities`.
            ids: Include only these entities.
            main: Look only at the main text of each page, and not at its comments and captions.
            navigation: Also look at menus and footers. This is slower, because every page must be read.
            repeats: Count a text on every page that repeats it. By default a post counts only on its own page.
            limit: The most rows to give. By default all are given.
            offset: How many rows to skip at the start.
            snippets: How many of the first rows get a snippet. Give None for all rows.

        Returns:
            A polars table with a row for each page, the best match first.
            url: The address of the page.
            entity: The id of the entity that the page belongs to.
            title: The title of the page.
            snippet: A short piece of the text around the words.
            score: How well the page matches, by the usual measure BM25. Compare scores only within one search.
        """
        if not isinstance(query, str):
            raise LinkweaveError(f"a query must be text, not {query!r}")
        selection = self._text_selection(status, tags, ids, main, navigation, repeats)
        with_snippet = whole_number_or_none("snippets", snippets)
        rows = (*row_range(offset, limit), with_snippet)
        table, total, hidden, repeated = self._native.search(as_text(query) or "", selection, rows)
        hits = frame(table)
        self._explain_if_empty(hits, selection)

        notes = []
        if len(hits) < total:
            notes.append(f"{len(hits):,} of {counted(total, 'page')}")
        if with_snippet and with_snippet < len(hits):
            notes.append(f"the first {with_snippet:,} have a snippet, and the option snippets gives more")
        if hidden:
            note = f"{counted(hidden, 'page')} of other statuses hidden"
            notes.append(with_advice(note, '; status="all" shows them'))
        if repeated:
            note = f"{counted(repeated, 'page')} left out for repeating another"
            notes.append(with_advice(note, "; repeats=True shows them"))
        if notes:
            self._say("; ".join(notes))
        return hits

    def passages(
        self,
        terms: Any,
        context: int = _defaults.CONTEXT,
        main: bool = False,
        *,
        status: Statuses = "IN",
        tags: Tags = None,
        ids: Ids = None,
        navigation: bool = False,
        repeats: bool = False,
        exceptions: str | Iterable[str] = (),
    ) -> pl.DataFrame:
        """Find the sentences that have a term, together with the sentences around them.

        This reads the text that the corpus has stored, and makes no request.

        Args:
            terms: The words or phrases to look for. A term matches at the start of a word, so "fish" also finds
                "fishers". Give one term or a list. To group terms into topics, which are called areas, give a dict of
                areas to lists, or a table with a column for each area.
            context: How many sentences to keep on each side of a sentence that has a term. Passages that overlap become
                one passage.
            main: Look only at the main text of each page, and not at its comments and captions.
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".
            tags: Include only the entities that have these tags, as for `entities`.
            ids: Include only these entities.
            navigation: Also look at menus and footers. This is slower, because every page must be read.
            repeats: Count a text on every page that repeats it. By default a post counts only on its own page.
            exceptions: One regular expression or several. A term does not count where it is inside a match of one of
                them. A term inside a copyright notice never counts.

        Returns:
            A polars table with a row for each passage. It begins with the same columns as `scraper.refine`. After these
                columns, there is one for each category of tags.
            id: The id of the passage. It stays the same for as long as the passage does.
            area: The area of the terms, if you gave areas.
            site: The name of the entity.
            page_id: The number of the page.
            url: The address of the page.
            fetched_at: When the page was fetched or captured, in UTC.
            terms: The terms that the passage has.
            text: The sentences of the passage.
            entity: The id of the entity that the page belongs to.
            tags: The free tags of the entity.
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
        """Count how many pages of each entity have each term.

        You can give the result to `Graph.with_nodes`, to colour a network by a term.

        Args:
            terms: The words or phrases to look for. A term matches at the start of a word, so "fish" also finds
                "fishers". Give one term or a list. To group terms into topics, which are called areas, give a dict of
                areas to lists, or a table with a column for each area.
            by_area: Give a column for each area, instead of one for each term. It counts the pages that have any term
                of the area.
            status: The statuses of the entities to include. Give one status, a list of statuses, or "all".
            tags: Include only the entities that have these tags, as for `entities`.
            ids: Include only these entities.
            main: Look only at the main text of each page, and not at its comments and captions.
            navigation: Also look at menus and footers. This is slower, because every page must be read.
            repeats: Count a text on every page that repeats it. By default a post counts only on its own page.
            exceptions: One regular expression or several. A term does not count where it is inside a match of one of
                them. A term inside a copyright notice never counts.

        Returns:
            A polars table with a row for each entity. After `id`, there is a column for each term, with the number of
                pages. If the corpus has no text of an entity, its counts are null, and not 0.
            id: The id of the entity.
        """
        selection = self._text_selection(status, tags, ids, main, navigation, repeats)
        counts = frame(self._native.mentions(_topics(terms, exceptions), true_or_false("by_area", by_area), selection))
        self._explain_if_empty(counts, selection)
        return counts


def _topics(terms: Any, exceptions: str | Iterable[str]) -> GivenTopics:
    patterns = exception_patterns(exceptions)
    is_file = isinstance(terms, os.PathLike | TextFile | Source) or (isinstance(terms, str) and has_table_ending(terms))
    if is_file and isinstance(terms, str):
        require_file(terms, f"a term that looks like the name of a file goes in a list: {[terms]!r}")
    if is_file or hasattr(type(terms), "columns"):
        return GivenTopics([], source_of(terms, "the terms"), patterns)
    if isinstance(terms, Mapping):
        return GivenTopics([(str(area), _texts(words)) for area, words in terms.items()], None, patterns)
    return GivenTopics([(None, _texts(terms))], None, patterns)


def _texts(terms: Any) -> list[str]:
    return [as_text(term) or "" for term in ([terms] if is_single(terms) else terms) if not is_missing(term)]
