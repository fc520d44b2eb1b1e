"""Crawling the web, and resolving short links."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from linkweave import _native
from linkweave._columns import is_single, map_column, one_or_several
from linkweave._feedback import say
from linkweave._html import card
from linkweave._settings import request_of, say_pace, true_or_false
from linkweave._tables import Path, Source, TableLike, expanded, frame, source_of
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl

    from linkweave._dates import Date


class Crawl:
    """What a crawl found."""

    def __init__(self, native: _native.Crawl) -> None:
        self._summary, over_budget, interrupted = native.report()
        #: A row for each URL tried: `url`, `status`, `depth`, `error`, `outcome`, `redirect`, `content_type`,
        #: `title`, `rendered`, `fetched_at`; and `text`, if that was asked for.
        self.pages: pl.DataFrame = frame(native.pages())
        #: `source`, `target`, `text`, `place`. A target is where the link's recorded redirects end. A place is
        #: `content` or `navigation`.
        self.links: pl.DataFrame = frame(native.links())
        #: The sites that a budget cut short, each with how many known pages were left.
        self.over_budget = dict(over_budget)
        #: Whether Ctrl-C ended it early.
        self.interrupted = interrupted

    def __repr__(self) -> str:
        return f"<Crawl: {self._summary}>"

    def _repr_html_(self) -> str:
        return card(self, self.pages.select("url", "depth", "outcome", "title", "error"))


def names_a_table(text: str) -> bool:
    """Whether a text is a file of start pages rather than one of them, as `seeds.csv` could be either."""
    return os.path.isfile(text) or ends_as_table(text)  # noqa: PTH113


def ends_as_table(text: str) -> bool:
    is_url = "://" in text or "@" in text
    # `.zip` also ends names of sites.
    is_table = _native.is_table_name(text) or text.lower().endswith(".txt")
    return is_table and not is_url and not text.lower().endswith(".zip")


def scope_of(scope: str | TableLike | Matcher | None) -> Matcher | None:
    if scope is None or isinstance(scope, Matcher):
        return scope
    return Matcher([scope] if isinstance(scope, str) and not names_a_table(scope) else scope)


def crawl(
    urls: TableLike,
    depth: int = 1,
    delay: float | None = None,
    per_host: int | None = None,
    *,
    scope: str | TableLike | Matcher | None = None,
    column: str | None = None,
    max_pages: int | None = 10_000,
    max_total: int | None = None,
    concurrency: int = 64,
    retries: int = 2,
    timeout: float = 30.0,
    max_bytes: int = 10 * 2**20,
    robots: bool = True,
    user_agent: str | None = None,
    cookies: Path | Mapping[str, str] | None = None,
    allow_hosts: str | Iterable[str] = (),
    browser: Literal["never", "auto", "always"] = "never",
    chromium: Path | None = None,
    warc: Path | None = None,
    archive: str | None = None,
    at: Date | None = None,
    window: float | None = None,
    text: bool = False,
    quiet: bool = False,
) -> Crawl:
    """Crawl from some start pages. On Ctrl-C it returns what it has.

    `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` are followed.

    Args:
        urls: One start page, several, or a table of them.
        depth: The most clicks from a start page; 0 for the start pages only. Redirects cost none.
        delay: Seconds between two requests to a host, unless its robots.txt asks for more; by default 1. The hosts of
            one domain together get at most eight requests in that time. With `archive`, it is the time between two
            requests to the archive, and by default follows the archive's published rate.
        per_host: The most requests to one host at a time; by default 1, or what suits the archive.
        scope: Prefixes, or a `Matcher`, of what may be fetched; by default the start pages' hosts and their
            subdomains.
        column: The table's column of start pages, if it is not to be found by itself.
        max_pages: The most pages to request on one site; None for no limit.
        max_total: The most pages to request in all.
        concurrency: The most requests at a time, over all hosts.
        retries: How many more times to ask after a failure that may pass.
        timeout: Seconds for a whole response.
        max_bytes: The largest page, after decompression.
        robots: Whether to obey robots.txt.
        user_agent: Who is asking; do add a way to reach you. Its first word is looked for in robots.txt.
        cookies: A cookies.txt, or a dict of names and values for the start pages' one site.
        allow_hosts: Hosts, besides the start pages', that may be at loopback or private addresses.
        browser: Render pages in Chromium: "always", or with "auto" only those that come back nearly empty.
        chromium: Its program, if not `LINKWEAVE_CHROMIUM` or a Chromium, Chrome or Edge that is installed.
        warc: A WARC file to add every response to, gzipped if its name ends in `.gz`.
        archive: A web archive to read in place of the live web: "wayback", "arquivo", "commoncrawl", or the URL of a
            pywb or Memento server. `pages` then has the original URLs, and the captures' dates in `fetched_at`.
        at: The date to read the archive at. Each page's nearest capture is taken, and with no date its latest. A day
            means the end of that day, in UTC.
        window: How many days before or after `at` a capture may be; by default 90. A page with no such capture has
            the outcome "not-archived".
        text: Add a column `text` to `pages`: each page's visible text, with a line for each block.
        quiet: Do not print the counts.
    """
    pace = {"delay": delay, "per_host": per_host}
    request = request_of(
        {
            "depth": depth,
            **{name: value for name, value in pace.items() if value is not None},
            "concurrency": concurrency,
            "max_pages": max_pages,
            "max_total": max_total,
            "retries": retries,
            "timeout": timeout,
            "max_bytes": max_bytes,
            "robots": robots,
            "user_agent": user_agent,
            "allow_hosts": allow_hosts,
            "browser": browser,
            "chromium": chromium,
            "cookies": cookies,
            "warc": warc,
            "archive": archive,
            "at": at,
            "window": window,
        }
    )
    is_one_url = isinstance(urls, str) and not names_a_table(urls)
    source = Source("the start pages", texts=urls.splitlines()) if is_one_url else source_of(urls, "the start pages")
    matcher = scope_of(scope)
    entities = None if matcher is None else matcher._entities
    if not quiet:
        say_pace(request)
    result = Crawl(_native.Crawl(source, column, request, entities, true_or_false("text", text)))
    if not quiet:
        say(result._summary)
    return result


def resolve(
    urls: Any,
    *,
    cache: Path | None = None,
    shorteners: str | Iterable[str] = (),
    delay: float = 1.0,
    per_host: int = 1,
    retries: int = 2,
    timeout: float = 30.0,
    robots: bool = True,
    user_agent: str | None = None,
    quiet: bool = False,
) -> Any:
    """Replace short links by where they lead, in one value or a column of any kind.

    Only the shorteners are asked, each link once, and as politely as by `crawl`, whose options these are. Other
    values stay as they are, and so do links that cannot be resolved, with a warning. On Ctrl-C it returns what it
    has, and resolving that result goes on from there.

    Args:
        urls: One value, or a column.
        cache: A file to which each answer is added as it comes, so that no later call asks again.
        shorteners: Hosts or prefixes to treat as shorteners, besides the known ones.
    """
    import polars as pl

    pace = {"delay": delay, "per_host": per_host, "retries": retries, "timeout": timeout}
    request = request_of({**pace, "robots": robots, "user_agent": user_agent})

    def resolve_series(series: pl.Series) -> pl.Series:
        path = None if cache is None else expanded(cache)
        resolved, summary = _native.resolve(series, one_or_several(shorteners), path, request)
        if len(series) and not quiet:
            say(summary)
        return pl.Series(resolved)

    return (
        map_column([urls], resolve_series)[0] if is_single(urls) else map_column(urls, resolve_series, in_batches=False)
    )
