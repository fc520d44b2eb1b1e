"""Crawling the web, and resolving short links."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from linkweave import _native
from linkweave._columns import is_single, map_column, one_or_several
from linkweave._feedback import say
from linkweave._tables import Path, Source, TableLike, expanded, frame, source_of
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher

if TYPE_CHECKING:
    import polars as pl

TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".gz", ".parquet", ".xlsx")


class Settings(NamedTuple):
    """What the native code needs of `crawl`'s options."""

    depth: int = 1
    delay: float = 1.0
    per_host: int = 1
    concurrency: int = 64
    max_pages: int | None = 10_000
    max_total: int | None = None
    retries: int = 2
    timeout: float = 30.0
    max_bytes: int = 10 * 2**20
    robots: bool = True
    user_agent: str | None = None
    allow_hosts: tuple[str, ...] = ()
    browser: str = "never"
    chromium: Path | None = None

    def checked(self) -> Settings:
        ranges = {
            "depth": (0, 2**31),
            "delay": (0, 86_400),
            "per_host": (1, 1000),
            "concurrency": (1, 10_000),
            "max_pages": (1, 2**63),
            "max_total": (1, 2**63),
            "retries": (0, 100),
            "timeout": (0.001, 86_400),
            "max_bytes": (1, 2**31),
        }
        for name, (least, most) in ranges.items():
            value = getattr(self, name)
            kind, word = (Real, "") if name in ("delay", "timeout") else (Integral, "whole ")
            is_unlimited = value is None and name in ("max_pages", "max_total")
            if not (is_unlimited or (isinstance(value, kind) and least <= float(value) <= most)):
                raise LinkweaveError(f"{name} must be a {word}number from {least:,} to {most:,}, not {value!r}")
        if not isinstance(self.browser, str):
            raise LinkweaveError(f'browser must be "never", "auto" or "always", not {self.browser!r}')
        return self


class Crawl:
    """What a crawl found."""

    def __init__(self, native: _native.Crawl) -> None:
        self._summary, over_budget, interrupted = native.report()
        #: A row for each URL tried: `url`, `status`, `depth`, `error`, `outcome`, `redirect`, `content_type`,
        #: `title`, `rendered`, `fetched_at`.
        self.pages: pl.DataFrame = frame(native.pages())
        #: `source`, `target`, `text`. A target is where the link's recorded redirects end.
        self.links: pl.DataFrame = frame(native.links())
        #: The sites that a budget cut short, each with how many known pages were left.
        self.over_budget = dict(over_budget)
        #: Whether Ctrl-C ended it early.
        self.interrupted = interrupted

    def __repr__(self) -> str:
        return f"<Crawl: {self._summary}>"


def names_a_table(text: str) -> bool:
    """Whether a text is a file of start pages rather than one of them, as `seeds.csv` could be either."""
    is_url = "://" in text or "@" in text
    return os.path.isfile(text) or (not is_url and text.lower().endswith(TABLE_ENDINGS))  # noqa: PTH113


def crawl(
    urls: TableLike,
    depth: int = 1,
    delay: float = 1.0,
    per_host: int = 1,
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
    quiet: bool = False,
) -> Crawl:
    """Crawl from some start pages. On Ctrl-C it returns what it has.

    `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` are followed.

    Args:
        urls: One start page, several, or a table of them.
        depth: The most clicks from a start page; 0 for the start pages only. Redirects cost none.
        delay: Seconds between two requests to a host, unless its robots.txt asks for more.
        per_host: The most requests to one host at a time.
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
        chromium: Its program, if not `LINKWEAVE_CHROMIUM` or one on `PATH`.
        warc: A file in which to keep every response, gzipped if its name ends in `.gz`.
        quiet: Do not print the counts.
    """
    settings = Settings(
        depth=depth,
        delay=delay,
        per_host=per_host,
        concurrency=concurrency,
        max_pages=max_pages,
        max_total=max_total,
        retries=retries,
        timeout=timeout,
        max_bytes=max_bytes,
        robots=robots,
        user_agent=user_agent,
        allow_hosts=tuple(one_or_several(allow_hosts)),
        browser=browser,
        chromium=chromium,
    ).checked()
    is_one_url = isinstance(urls, str) and not names_a_table(urls)
    source = Source("the start pages", texts=urls.splitlines()) if is_one_url else source_of(urls, "the start pages")
    if scope is not None and not isinstance(scope, Matcher):
        scope = Matcher([scope] if isinstance(scope, str) and not names_a_table(scope) else scope)
    if isinstance(cookies, str) and "=" in cookies and not os.path.exists(expanded(cookies)):  # noqa: PTH110
        # The error for a missing file would show them.
        raise LinkweaveError("cookies must be the path of a cookies.txt, or a dict of names and values")
    jar = (
        [(str(name), str(value)) for name, value in cookies.items()]
        if isinstance(cookies, Mapping)
        else None
        if cookies is None
        else expanded(cookies)
    )
    entities = None if scope is None else scope._entities
    result = Crawl(_native.Crawl(source, column, settings, entities, jar, None if warc is None else expanded(warc)))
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

    settings = Settings(
        delay=delay, per_host=per_host, retries=retries, timeout=timeout, robots=robots, user_agent=user_agent
    ).checked()

    def resolve_series(series: pl.Series) -> pl.Series:
        path = None if cache is None else expanded(cache)
        resolved, summary = _native.resolve(series, one_or_several(shorteners), path, settings)
        if len(series) and not quiet:
            say(summary)
        return pl.Series(resolved)

    return map_column([urls], resolve_series)[0] if is_single(urls) else map_column(urls, resolve_series)
