"""A corpus at a date, and the difference between two dates."""

from __future__ import annotations

import datetime as dt
import os
from typing import TYPE_CHECKING, Any

from linkweave._dates import Date, end_of, format_briefly, format_distinctly, milliseconds_of, start_of
from linkweave._feedback import warn
from linkweave._html import card
from linkweave.corpus._arguments import Ids, Statuses, Tags, TextSelection
from linkweave.corpus._changes import Changes
from linkweave.corpus._crawl_dates import advice_on_dates
from linkweave.corpus._reading import Reading
from linkweave.corpus._words import Words
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    from linkweave._native import Corpus as NativeCorpus


class Dating(Reading):
    def at(self, date: Date, since: Date | None = None) -> CorpusAt:
        """Give the corpus as it was seen at a date.

        Each page has the copy that counted at that date. The boundaries and the tags of the entities are those of
        today.

        Args:
            date: A text such as "2019-06-30" or "2019-06-30 14:00", a date or a datetime. It is in UTC unless it has a
                time zone. A day means the end of that day.
            since: Leave out the captures from before this date. A day means the start of that day.

        Returns:
            A `CorpusAt`, which you can read like a corpus, but cannot edit.
        """
        return CorpusAt(self, date, since)

    def changes(
        self,
        before: Date | CorpusAt,
        after: Date | CorpusAt | None = None,
        *,
        status: Statuses = "IN",
        tags: Tags = None,
        ids: Ids = None,
        links: str = "all",
        main: bool = False,
        navigation: bool = False,
    ) -> Changes:
        """Find the pages, the links and the ranks that changed between two dates.

        A page that was not fetched again is never reported as gone, and its links are never reported as lost.

        There is nothing to compare if no page was seen by the first date, or if none was seen between the two dates. A
        warning then says when the corpus was crawled.

        Args:
            before: The first date, or the result of `at` for that date. A day means the end of that day.
            after: The second date, in the same form. By default it is now.
            status: The statuses of the entities to compare. Give one status, a list of statuses, or "all". Only the
                links among these entities count.
            tags: Include only the entities that have these tags, as for `entities`.
            ids: Include only these entities.
            links: Which links to count. "all" counts every link. "content" leaves out the links in menus, headers and
                footers. "navigation" counts only those.
            main: Compare only the main text of each page, and not its comments and captions.
            navigation: Also compare the text of menus and footers.

        Returns:
            A `Changes`, which has the tables `pages`, `links` and `entities`, and the method `plot`.
        """
        selection = self._text_selection(status, tags, ids, main, navigation, repeats=False)
        earlier = self._view(before)
        later = self if after is None else self._view(after)
        found = later._native.changes_since(earlier._native, selection, str(links))
        dates = (earlier._date, later._date if isinstance(later, CorpusAt) else "now")
        changes = Changes(found, dates, _titles(earlier, later))
        self._explain_if_empty(changes.entities, selection)
        self._check_dates(changes, earlier, selection)
        self._say(changes._summary())
        return changes

    def _check_dates(self, changes: Changes, earlier: CorpusAt, selection: TextSelection) -> None:
        """Warn if nothing could be compared, because no page was fetched before the first date or between the two."""
        has_compared = not changes.pages["first_look"].all() or (changes.links["change"] != "unknown").any()
        if has_compared or changes.entities.is_empty():
            return

        then = earlier._entities_with(selection.statuses, selection.tags)
        seen = then.join(changes.entities, on="id", how="semi")["crawled_pages"].sum()
        first, second = changes._dates
        if not seen and not changes.links["before"].sum():
            problem = f"no page of these entities had been seen by {first}"
        elif changes.pages.is_empty() and changes.entities["not_looked_at"].sum() >= seen:
            problem = f"no page of these entities was looked at between {first} and {second}"
        else:
            return

        whole: Reading = self
        while isinstance(whole, CorpusAt):
            whole = whole._corpus
        warn(f"{problem}, so there is nothing to compare. {advice_on_dates(whole)}")

    def _view(self, date: Date | CorpusAt) -> CorpusAt:
        if not isinstance(date, CorpusAt):
            # `_check_dates` warns of an empty period, with more advice.
            return CorpusAt(self, date, warns_if_empty=False)
        if date._real_path != self._real_path:
            raise LinkweaveError(f"the dates to compare must be of this corpus, but one of them is of {date.path!r}")
        return date


def _titles(earlier: CorpusAt, later: Dating) -> tuple[str, str]:
    """The titles of a figure. It is read long after it is made, so it has a date instead of "now"."""
    if isinstance(later, CorpusAt):
        end = later._end
        since = later._since
    else:
        end = dt.datetime.now(dt.UTC)
        since = None
    first, second = format_distinctly([earlier._end, end])
    return _with_since(first, earlier._end, earlier._since), _with_since(second, end, since)


def _with_since(title: str, end: dt.datetime, since: dt.datetime | None) -> str:
    return title if since is None else f"{title} (since {format_distinctly([since, end])[0]})"


class _ReadOnlyError(LinkweaveError, AttributeError):
    """It is also an `AttributeError`, so that `hasattr` gives False for a method that edits."""


class CorpusAt(Words, Dating):
    """A corpus as it was seen at a date. `Corpus.at` gives this result.

    It has all the methods of `Corpus` that only read. If you later edit the boundaries, the statuses or the tags of the
    corpus, it shows those edits too.

    Attributes:
        path: The file of the corpus.
        quiet: Whether calls print nothing about what they did.
    """

    def __init__(self, corpus: Reading, date: Date, since: Date | None = None, *, warns_if_empty: bool = True) -> None:
        end = end_of(date)
        start = None if since is None else start_of(since)
        self.path = corpus.path
        self.quiet = corpus.quiet
        self._corpus = corpus
        self._real_path = corpus._real_path
        self._end = end
        self._since = start
        self._date = format_briefly(end) if start is None else f"{format_briefly(end)} (since {format_briefly(start)})"
        self._period = (milliseconds_of(end), None if start is None else milliseconds_of(start))
        self._opened, warnings = corpus._native.at(*self._period, warns_if_empty=warns_if_empty)
        self._process = os.getpid()
        self._is_closed = False
        for message in warnings:
            warn(message)

    def _reopened(self) -> NativeCorpus:
        reopened, _ = self._corpus._native.at(*self._period, warns_if_empty=False)
        return reopened

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and hasattr(self._corpus, name):
                raise _ReadOnlyError(f"a corpus at a date can only be read: call {name} on the corpus itself")
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<Corpus {self.path!r} at {self._date}: {self._figures()}>"

    def _repr_html_(self) -> str:
        return card(self, self._most_cited())
