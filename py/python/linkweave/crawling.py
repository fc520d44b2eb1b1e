"""Crawling the web, and resolving short links."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from linkweave import _defaults, _native
from linkweave._columns import is_single, map_column, one_or_several
from linkweave._feedback import say
from linkweave._file_or_url import names_a_table
from linkweave._html import card
from linkweave._settings import request_of, say_pace, true_or_false
from linkweave._tables import Path, Source, TableLike, expanded, frame, source_of
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl

    from linkweave._dates import Date


class Crawl:
    """The pages and the links that `linkweave.crawl` found.

    Attributes:
        pages: A polars table with a row for each URL that the crawl tried. `url` is the address, and `depth` is the
            number of clicks from a start page. `status` is the HTTP status, such as 200. `outcome` says what the URL
            gave, such as "page", "redirect" or "http-error". `error` says what went wrong. `redirect` is the URL that a
            redirect leads to. `content_type` is the type of the response, such as "text/html". `title` is the page's
            title. `rendered` says whether the page was read in a browser. `fetched_at` is the time of the response, in
            UTC. With `text=True`, the last column is `text`, the page's visible text.
        links: A polars table with a row for each link. `source` is the page that has the link. `target` is the URL that
            the link leads to, after the redirects that the crawl saw. `text` is the text of the link. `place` is
            "navigation" for a link in a menu, a header or a footer, and otherwise "content".
        over_budget: A dict of the sites on which `max_pages` or `max_total` stopped the crawl. Each value is the number
            of known pages that were not requested.
        interrupted: Whether Ctrl-C ended the crawl early.
    """

    def __init__(self, native: _native.Crawl) -> None:
        self._summary, over_budget, interrupted = native.report()
        self.pages: pl.DataFrame = frame(native.pages())
        self.links: pl.DataFrame = frame(native.links())
        self.over_budget = dict(over_budget)
        self.interrupted = interrupted

    def __repr__(self) -> str:
        return f"<Crawl: {self._summary}>"

    def _repr_html_(self) -> str:
        return card(self, self.pages.select("url", "depth", "outcome", "title", "error"))


def scope_of(scope: str | TableLike | Matcher | None) -> Matcher | None:
    if scope is None or isinstance(scope, Matcher):
        return scope
    return Matcher([scope] if isinstance(scope, str) and not names_a_table(scope) else scope)


def crawl(
    urls: TableLike,
    depth: int = _defaults.DEPTH,
    delay: float | None = None,
    per_host: int | None = None,
    *,
    scope: str | TableLike | Matcher | None = None,
    column: str | None = None,
    max_pages: int | None = _defaults.MAX_PAGES,
    max_total: int | None = None,
    concurrency: int = _defaults.CONCURRENCY,
    retries: int = _defaults.RETRIES,
    timeout: float = _defaults.TIMEOUT,
    max_bytes: int = _defaults.MAX_BYTES,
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
    """Fetch some start pages, follow their links, and give the pages and the links that were found.

    If you press Ctrl-C, the call returns what it has found so far. To use a proxy, set the environment variables
    `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY`.

    Args:
        urls: One start page, a list of start pages, or a table that has a column of them.
        depth: The most clicks to go from a start page. Give 0 to fetch only the start pages. A redirect does not count
            as a click.
        delay: The seconds to wait between two requests to a host. The default is 1. If the host's robots.txt asks for
            more, the crawl waits longer. All the hosts of one domain together get at most eight requests in this time.
            With `archive`, this is the time between two requests to the archive, and the default follows the rate that
            the archive publishes.
        per_host: The most requests to send to one host at the same time. The default is 1. With `archive`, the default
            depends on the archive.
        scope: The pages that may be fetched, as one prefix, a list or a table of prefixes, or a `Matcher`. By default
            these are the pages on the hosts of the start pages, and on their subdomains.
        column: The column of the table that has the start pages. By default linkweave finds it.
        max_pages: The most pages to request on one site. Give None for no limit.
        max_total: The most pages to request in the whole crawl. By default there is no limit.
        concurrency: The most requests to send at the same time, over all hosts.
        retries: How many more times to request a URL after a temporary failure, such as a timeout.
        timeout: The most seconds to wait for a whole response.
        max_bytes: The size of the largest page to read, in bytes after decompression.
        robots: Whether to obey each site's robots.txt.
        user_agent: The name that the crawler gives to the sites. Please include a way to reach you. The crawler obeys
            the rules that robots.txt has for the first word of this name.
        cookies: The path of a cookies.txt file. If all start pages are on one site, you can also give a dict of cookie
            names to values.
        allow_hosts: Hosts that may be on this machine or on a private network. By default only the hosts of the start
            pages may be there.
        browser: When to read a page in Chromium, so that its scripts run. Give "never", "always" or "auto". With
            "auto", Chromium is used only for pages that are nearly empty without it.
        chromium: The path of the browser program. By default it is taken from the environment variable
            `LINKWEAVE_CHROMIUM`, or else an installed Chromium, Chrome or Edge is used.
        warc: A WARC file to which every response is added. It is compressed if its name ends in `.gz`.
        archive: A web archive to read instead of the live web. Give "wayback", "arquivo", "commoncrawl", or the URL of
            a pywb or Memento server. The result has the original URLs, and `fetched_at` is the date of each capture.
        at: The date at which to read the archive, such as "2012-06-01". The crawl takes the capture of each page that
            is nearest to this date. A day means the end of that day, in UTC. By default it takes the latest capture.
        window: How many days before or after `at` a capture may be. The default is 90. A page that has no capture in
            that period gets the outcome "not-archived".
        text: Add the column `text` to the table of pages. It has each page's visible text, with a line for each
            paragraph, heading or other block.
        quiet: Do not print the counts.

    Returns:
        A `Crawl`, which has the tables `pages` and `links`.
    """
    options = {
        "depth": depth,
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
    # The defaults of these two depend on the archive, so the native code chooses them.
    if delay is not None:
        options["delay"] = delay
    if per_host is not None:
        options["per_host"] = per_host
    request = request_of(options)
    source = _start_pages(urls)
    matcher = scope_of(scope)
    entities = None if matcher is None else matcher._entities

    if not quiet:
        say_pace(request)
    result = Crawl(_native.Crawl(source, column, request, entities, true_or_false("text", text)))
    if not quiet:
        say(result._summary)
    return result


def _start_pages(urls: TableLike) -> Source:
    if isinstance(urls, str) and not names_a_table(urls):
        return Source("the start pages", texts=urls.splitlines())
    return source_of(urls, "the start pages")


def resolve(
    urls: Any,
    *,
    cache: Path | None = None,
    shorteners: str | Iterable[str] = (),
    delay: float = _defaults.DELAY,
    per_host: int = _defaults.PER_HOST,
    retries: int = _defaults.RETRIES,
    timeout: float = _defaults.TIMEOUT,
    robots: bool = True,
    user_agent: str | None = None,
    quiet: bool = False,
) -> Any:
    """Replace short links, such as those of `bit.ly`, by the URLs that they lead to.

    Requests go only to the shorteners. Each link is requested once, as politely as in `crawl`. A value that is not a
    short link stays as it is. A short link that cannot be resolved also stays, with a warning.

    If you press Ctrl-C, the call returns what it has so far. To go on, call `resolve` on that result.

    Args:
        urls: One URL, or a column of URLs. A column is a list, a series or a polars expression.
        cache: A file in which each answer is saved as soon as it comes. A later call with the same file does not
            request those links again.
        shorteners: More hosts or prefixes to treat as shorteners, besides those that linkweave knows.
        delay: The seconds to wait between two requests to a shortener.
        per_host: The most requests to send to one shortener at the same time.
        retries: How many more times to request a URL after a temporary failure, such as a timeout.
        timeout: The most seconds to wait for a whole response.
        robots: Whether to obey each site's robots.txt.
        user_agent: The name that the crawler gives to the sites. Please include a way to reach you. The crawler obeys
            the rules that robots.txt has for the first word of this name.
        quiet: Do not print the counts.

    Returns:
        The URL, or a column of the same kind as `urls`.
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

    if is_single(urls):
        return map_column([urls], resolve_series)[0]
    # The whole column goes in one call, so that each link is requested once and the pace is kept.
    return map_column(urls, resolve_series, in_batches=False)
