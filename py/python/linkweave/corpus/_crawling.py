"""Crawling entities, and following the jobs."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from linkweave import _defaults, _native
from linkweave._columns import as_text
from linkweave._dates import Date, end_in_milliseconds
from linkweave._feedback import counted, with_advice
from linkweave._settings import request_of, say_pace, true_false_or_none
from linkweave._tables import Path, expanded, frame
from linkweave.corpus._arguments import CrawlRequest, Ids, job_numbers
from linkweave.corpus._base import Base
from linkweave.crawling import scope_of
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

    from linkweave.matcher import Matcher

#: A longer text cannot be the path of a file.
MAX_PATH_LENGTH = 4096


class Crawling(Base):
    def check(self, ids: Ids = None, **options: Any) -> pl.DataFrame:
        """Test the start pages of some entities, before you crawl them.

        With the option `archive`, the call asks the index of a web archive instead of the sites. It then tells in which
        years each entity was captured.

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`. By default they are the IN
                entities.
            options: Options of `linkweave.crawl`, such as `delay` or `archive`.

        Returns:
            A polars table with a row for each start page. With `archive`, it has a row for each entity.
            id: The id of the entity.
            name: The name of the entity.
            url: The start page.
            result: "fine", "redirects inside", "redirects to another entity", "gone" or "refused". With `archive`, it
                is "archived", "not archived", "refused" or "failed".
            status: The HTTP status, such as 200. Not with `archive`.
            target: The URL that the start page redirects to. Not with `archive`.
            other: The id of the other entity that the start page redirects to. Not with `archive`.
            years: The years in which the archive captured the entity. Only with `archive`.
            advice: What to do about the result.
        """
        options.pop("quiet", None)
        return frame(self._native.check(self._ids_or_all(ids), _request(options)))

    def crawl(
        self,
        ids: Ids = None,
        depth: int = _defaults.DEPTH,
        refresh: bool = False,
        *,
        text: bool | None = None,
        html: bool = False,
        wait: bool = True,
        quiet: bool = False,
        **options: Any,
    ) -> pl.DataFrame:
        """Crawl some entities, and store their pages and links in the corpus.

        Each entity gets one job. A job stays inside its entity, and does not enter other entities that are nested in
        it. DISCOVERED entities are set IN. OUT entities are skipped, with a warning.

        If you press Ctrl-C, the jobs are interrupted, and they keep what they have fetched.

        With the options `archive`, `at` and `window`, the entities are crawled in a web archive, as they were near a
        date. A stored page is then skipped only if it came from a crawl of the same archive at the same date.

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`. By default they are the IN
                entities.
            depth: The most clicks to go from a start page. Give 0 to fetch only the start pages. A redirect does not
                count as a click.
            refresh: Also fetch the pages that are already stored. A timeout, a server's error or a wall, such as a
                login form, never replaces a stored page.
            text: Whether to keep the text of each page. By default it is kept. True also fetches again the stored pages
                that have no text.
            html: Also keep the HTML of each page, and fetch again the stored pages that have no HTML.
            wait: Give False to return at once, while the jobs go on in the background. You can read and edit the corpus
                in the meantime.
            quiet: Do not print the counts.
            options: Options of `linkweave.crawl`, such as `delay`. Here `max_pages` is the limit for one entity, and
                `scope` can only narrow the crawl.

        Returns:
            A polars table with a row for each new job, and the columns that `jobs` gives.
        """
        given = {"depth": depth, "refresh": refresh, "text": text, "html": html, **options}
        request = _request(given, says_pace=not (quiet or self.quiet))
        return self._follow(self._native.crawl(self._ids_or_all(ids), request), wait, quiet)

    def retry(
        self, ids: Ids = None, *, job: Any = None, wait: bool = True, quiet: bool = False, **options: Any
    ) -> pl.DataFrame:
        """Run jobs again, to fetch the pages that they did not get.

        By default this runs the jobs that failed, or that were incomplete, cancelled or interrupted. A job keeps the
        pages that it had fetched. If it wrote to a WARC file, it goes on adding to that file.

        Args:
            ids: Run the last job of each of these entities.
            job: Run the job with this number, or the jobs with these numbers.
            wait: Give False to return at once, while the jobs go on in the background. You can read and edit the corpus
                in the meantime.
            quiet: Do not print the counts.
            options: Options of `crawl` to change. For all other options, each job keeps its own settings.

        Returns:
            A polars table with a row for each job that was run again, and the columns that `jobs` gives.
        """
        return self._follow(self._native.retry(self._ids_or_all(ids), job_numbers(job), _request(options)), wait, quiet)

    def cancel(self, ids: Ids = None, *, job: Any = None) -> int:
        """Stop jobs that are running. By default all are stopped.

        Args:
            ids: Stop only the jobs of these entities.
            job: Stop only the job with this number, or the jobs with these numbers.

        Returns:
            The number of running jobs that were stopped.
        """
        count = self._native.cancel(self._ids_or_all(ids), job_numbers(job))
        self._say(f"cancelled {counted(count, 'job')}")
        return count

    def wait(self) -> None:
        """Wait until the crawls that you started with `wait=False` have ended.

        If you press Ctrl-C, the waiting ends, but the crawls go on.
        """
        self._say(self._native.wait(None))

    def add_page(self, url: str, html: Path | bytes, *, at: Date | None = None) -> int:
        """Add a page that you saved by hand. The corpus treats it like a crawled page.

        Args:
            url: The address from which you saved the page.
            html: The path of the saved file, or the HTML itself.
            at: The date on which it was saved. A day with no time means the end of that day, in UTC. By default it is
                now.

        Returns:
            The number of entities that changed.
        """
        return self.add_pages({url: html}, at=at)

    def add_pages(self, pages: Mapping[str, Path | bytes], *, at: Date | None = None) -> int:
        """Add several pages that you saved by hand, in one edit.

        Args:
            pages: A dict of URLs to pages. Each page is the path of a saved file, or the HTML itself.
            at: The date on which the pages were saved, as for `add_page`. By default it is now.

        Returns:
            The number of entities that changed.
        """
        given = [(url, *_file_or_markup(html)) for url, html in pages.items()]
        return self._report(self._native.add_pages(given, end_in_milliseconds(at)))

    def _follow(self, runs: _native.Runs, wait: bool, quiet: bool) -> pl.DataFrame:
        if wait:
            summary = self._native.wait(runs)
        elif runs.jobs():
            summary = with_advice(f"started {counted(len(runs.jobs()), 'job')}", "; see jobs()")
        else:
            summary = "there was nothing to start"
        if not quiet:
            self._say(summary)
        return frame(self._native.jobs(runs.jobs()))


def check_options(options: Mapping[str, Any]) -> None:
    """Raise now the error that a crawl with these options would raise."""
    _request(options).crawler.check()


def _request(given: Mapping[str, Any], *, says_pace: bool = False) -> CrawlRequest:
    options = dict(given)
    refresh = true_false_or_none("refresh", options.pop("refresh", None))
    text = true_false_or_none("text", options.pop("text", None))
    html = true_false_or_none("html", options.pop("html", None))
    scope = scope_of(options.pop("scope", None))
    crawler = request_of(options)
    if says_pace:
        say_pace(crawler)
    return CrawlRequest(crawler, refresh, text, html, None if scope is None else _prefixes_and_rules(scope))


def _prefixes_and_rules(scope: Matcher) -> tuple[list[str], bool, bool]:
    """Take a matcher apart into its prefixes, `strict` and `ignore_case`, which a job can store for `retry`."""
    column, _ = scope._entities.key_columns()
    separator = scope._options["sep"]
    prefixes: list[str] = []
    for cell in frame(scope._entities.rows()).to_series(column).drop_nulls():
        for text in [cell] if isinstance(cell, str) else cell:
            prefixes += text.split(separator) if separator else [text]
    return prefixes, bool(scope._options["strict"]), bool(scope._options["ignore_case"])


def _file_or_markup(html: Path | bytes) -> tuple[str | None, str]:
    """Give either a path and no markup, or no path and the markup."""
    if isinstance(html, bytes):
        try:
            return None, html.decode()
        except UnicodeDecodeError:
            raise LinkweaveError("the page is not UTF-8: give the path of its file, or decode it") from None
    if isinstance(html, str) and (not html or "<" in html) and not os.path.isfile(html[:MAX_PATH_LENGTH]):  # noqa: PTH113
        return None, as_text(html) or ""
    return expanded(html), ""
