"""Crawling entities, and following the jobs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._columns import as_text
from linkweave._dates import Date, end_of, milliseconds_of
from linkweave._feedback import counted
from linkweave._settings import request_of, say_pace, true_or_false
from linkweave._tables import Path, expanded, frame
from linkweave.corpus._arguments import Base, CrawlRequest, Ids, job_numbers
from linkweave.crawling import scope_of
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

    from linkweave.matcher import Matcher


class Crawling(Base):
    def check(self, ids: Ids = None, **options: Any) -> pl.DataFrame:
        """Request the start pages of some entities, or ask an archive in which years it captured them.

        By default the entities are the IN ones. The options are those of `linkweave.crawl`.

        Each start page gets a row, whose `result` is "fine", "redirects inside", "redirects to another entity",
        "gone" or "refused". `other` is that other entity, and `advice` says what to do.

        With `archive`, the archive's index is asked in place of the sites. Each entity then gets a row with the
        `years` in which it was captured, and its `result` is "archived", "not archived", "refused" or "failed".
        """
        options.pop("quiet", None)
        return frame(self._native.check(self._ids_or_all(ids), _request(options)))

    def crawl(
        self,
        ids: Ids = None,
        depth: int = 1,
        refresh: bool = False,
        *,
        text: bool | None = None,
        html: bool = False,
        wait: bool = True,
        quiet: bool = False,
        **options: Any,
    ) -> pl.DataFrame:
        """Crawl entities, by default the IN ones, with a job for each, and return those jobs.

        A job stays in its entity and out of those nested in it. DISCOVERED entities are set IN, and OUT ones are
        skipped with a warning. Ctrl-C interrupts the jobs, which keep what they have.

        Args:
            ids: The entities.
            depth: The most clicks from a start page; 0 for the start pages only.
            refresh: Fetch stored pages again. A timeout, an error of the server or a wall replaces none of them.
            text: Each page's text is kept unless this is False. True also fetches again the stored pages that lack it.
            html: Keep each page's markup too, and fetch again the stored pages that lack it.
            wait: If False, return at once. The corpus can be read and edited meanwhile.
            quiet: Do not print the counts.
            options: Those of `linkweave.crawl`. `max_pages` counts for each entity, and `scope` narrows the crawl.
                With `archive`, `at` and `window`, the entities are crawled in a web archive as they were near a date.
                Only the pages stored by a crawl of that archive at that date are then not asked for again.
        """
        given = {"depth": depth, "refresh": refresh, "text": text, "html": html, **options}
        request = _request(given, tells_pace=not (quiet or self.quiet))
        return self._follow(self._native.crawl(self._ids_or_all(ids), request), wait, quiet)

    def retry(
        self, ids: Ids = None, *, job: Any = None, wait: bool = True, quiet: bool = False, **options: Any
    ) -> pl.DataFrame:
        """Run jobs again, with their own settings but for the `options` given, and keep what they had fetched.

        By default these are the jobs that failed, or were incomplete, cancelled or interrupted; else the last of some
        entities, or those numbered `job`. A job goes on adding to its WARC file.
        """
        return self._follow(self._native.retry(self._ids_or_all(ids), job_numbers(job), _request(options)), wait, quiet)

    def cancel(self, ids: Ids = None, *, job: Any = None) -> int:
        """Stop all jobs, or those of some entities, or those numbered `job`. Returns how many were running."""
        count = self._native.cancel(self._ids_or_all(ids), job_numbers(job))
        self._say(f"cancelled {counted(count, 'job')}")
        return count

    def wait(self) -> None:
        """Wait for the crawls started with `wait=False`. Ctrl-C ends the waiting, and not them."""
        self._say(self._native.wait(None))

    def add_page(self, url: str, html: Path | bytes, *, at: Date | None = None) -> int:
        """Take a page saved by hand as if it had been crawled at `url`.

        Args:
            url: Where it was saved from.
            html: Its file, or the markup itself.
            at: When it was saved, if not now. A day with no time means the end of that day, in UTC.
        """
        return self.add_pages({url: html}, at=at)

    def add_pages(self, pages: Mapping[str, Path | bytes], *, at: Date | None = None) -> int:
        """As `add_page`, for a dict of URLs to pages, in one edit."""
        given = [(url, *_file_or_markup(html)) for url, html in pages.items()]
        return self._report(self._native.add_pages(given, None if at is None else milliseconds_of(end_of(at))))

    def _follow(self, runs: _native.Runs, wait: bool, quiet: bool) -> pl.DataFrame:
        if wait:
            summary = self._native.wait(runs)
        elif runs.jobs():
            summary = f"started {counted(len(runs.jobs()), 'job')}; see jobs()"
        else:
            summary = "there was nothing to start"
        if not quiet:
            self._say(summary)
        return frame(self._native.jobs(runs.jobs()))


def check_options(options: Mapping[str, Any]) -> None:
    """Fails now if a crawl with these options would."""
    _request(dict(options)).crawler.check()


def _request(options: dict[str, Any], tells_pace: bool = False) -> CrawlRequest:
    flags = {name: options.pop(name, None) for name in ("refresh", "text", "html")}
    refresh, text, html = (None if flag is None else true_or_false(name, flag) for name, flag in flags.items())
    scope = scope_of(options.pop("scope", None))
    crawler = request_of(options)
    if tells_pace:
        say_pace(crawler)
    return CrawlRequest(crawler, refresh, text, html, None if scope is None else _prefixes_and_rules(scope))


def _prefixes_and_rules(scope: Matcher) -> tuple[list[str], bool, bool]:
    """A job keeps its scope for `retry`, so it is given what a matcher is made of."""
    column, _ = scope._entities.key_columns()
    separator = scope._options["sep"]
    prefixes: list[str] = []
    for cell in frame(scope._entities.rows()).to_series(column).drop_nulls():
        for text in [cell] if isinstance(cell, str) else cell:
            prefixes += text.split(separator) if separator else [text]
    return prefixes, bool(scope._options["strict"]), bool(scope._options["ignore_case"])


def _file_or_markup(html: Path | bytes) -> tuple[str | None, str]:
    if isinstance(html, bytes):
        try:
            return None, html.decode()
        except UnicodeDecodeError:
            raise LinkweaveError("the page is not UTF-8: give the path of its file, or decode it") from None
    if isinstance(html, str) and (not html or "<" in html) and not os.path.isfile(html[:4096]):  # noqa: PTH113
        return None, as_text(html) or ""
    return expanded(html), ""
