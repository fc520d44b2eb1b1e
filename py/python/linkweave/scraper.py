"""Collect the pages on some topics, and cut out the passages that have your terms.

You give seeds, which are the URLs to start from, and terms. Each topic is called an area. The steps are `scrape`,
`extract` and `refine`, and `pipeline` runs all three. Each step reads and writes one data folder, and returns a table.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from linkweave import _defaults, _native
from linkweave._columns import is_single, one_or_several
from linkweave._feedback import counted, say
from linkweave._file_or_url import is_url
from linkweave._settings import (
    exception_patterns,
    request_of,
    true_or_false,
    whole_number,
    whole_number_or_none,
)
from linkweave._tables import Path, Source, TableLike, expanded, frame, require_file, source_of
from linkweave.errors import LinkweaveError
from linkweave.graph import Graph

if TYPE_CHECKING:
    import polars as pl

__all__ = ["extract", "fill", "find_empties", "graph", "pipeline", "refine", "scrape"]

#: The user's test of a page. It gets a dict with `page_id`, `source` and `passages`, and says if the page is fine.
Success: TypeAlias = Callable[[dict[str, Any]], object]


class _Rules(NamedTuple):
    size_cutoff: int
    parallel: int | None
    language: str | None
    exceptions: list[str]


def scrape(
    links: TableLike,
    terms: TableLike,
    datadir: Path = "data",
    *,
    hops: int = _defaults.HOPS,
    size_cutoff: int = _defaults.SIZE_CUTOFF,
    parallel: int | None = None,
    language: str | None = None,
    exceptions: str | Iterable[str] = (),
    dry_run: bool = False,
    quiet: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Collect the pages on the topic of each area, and save them in `datadir/all_htmls`.

    Seeds are always kept. Another page is kept only if it is in the scope of its site, is long enough, and has a term.
    Only the links of pages that are kept are followed.

    If the call is interrupted, make the same call again. It goes on where it stopped.

    Args:
        links: The seeds. The simplest form is plain URLs: one URL, a list, a column or a file of them. Each actor among
            those URLs, as `linkweave.actor` names it, is then a site. You can also give a workbook with a sheet for
            each area and a row for each site. The workbook may also have the sheets `allow_list` and `block_list`. Any
            other table with a row for each site is one area.
        terms: The words or phrases to look for. Give a list, a dict of areas to lists, or a table. A table has a column
            for each area, or one column for all areas.
        datadir: The data folder.
        hops: The most links to follow from a seed.
        size_cutoff: The fewest characters of text that a page must have to be kept. This does not apply to seeds.
        parallel: The most sites to scrape at the same time. By default all are scraped at once.
        language: Keep only the pages in this language, such as "en". By default all languages are kept.
        exceptions: One regular expression or several. A term does not count where it is inside a match of one of them.
            A term inside a copyright notice never counts.
        dry_run: Request nothing, and only show what would be scraped.
        quiet: Do not print the counts.
        options: Options of `linkweave.crawl`, such as `delay`. Here the default of `browser` is "auto", and `max_pages`
            is the limit for one site in one area.

    Returns:
        A polars table with a row for each page. With `dry_run=True`, it has a row for each seed instead. Its columns
            are then `area`, `site_id`, `site`, `url`, the `terms` to look for, the `scope` in which links are followed,
            and the `blocked` texts that a URL must not have.
        area: The topic.
        site: The name of the site.
        page_id: The number of the page, within its site and its area.
        url: The address of the page.
        seed: Whether the page is a seed.
        depth: The number of links from a seed to the page.
        status: The HTTP status, such as 200 or 404.
        outcome: What the URL gave, such as "page", "redirect" or "http-error".
        error: What went wrong, if anything did.
        fetched_at: When the page was fetched or captured, in UTC.
    """
    request = request_of({"depth": whole_number("hops", hops), **options})
    patterns = exception_patterns(exceptions)
    if not isinstance(language, str | None):
        raise LinkweaveError(f'language must be a code such as "en", not {language!r}')
    sites = whole_number_or_none("parallel", parallel)
    rules = _Rules(whole_number("size_cutoff", size_cutoff), sites, language, patterns)
    folder = None if dry_run else expanded(datadir)

    try:
        return _report(_native.scrape(_seeds(links), _terms(terms), folder, rules, request), quiet)
    except KeyboardInterrupt:
        if not (quiet or dry_run):
            say("interrupted; run the same scrape again, and it goes on from here")
        raise


def extract(datadir: Path, *, main: bool = False, quiet: bool = False) -> pl.DataFrame:
    """Take the visible text out of the scraped pages, and save it in `datadir/all_text`.

    If you scraped several times, the newest successful copy of each page is used. Text that you typed or corrected in
    `all_text` is never replaced.

    Args:
        datadir: The data folder.
        main: Keep only the main text of each page. This leaves out menus, footers, comments and captions.
        quiet: Do not print the counts.

    Returns:
        A polars table with a row for each page.
        area: The topic.
        site: The name of the site.
        page_id: The number of the page, within its site and its area.
        url: The address of the page.
        fetched_at: When the page was fetched or captured, in UTC.
        text: The text of the page, with a line for each paragraph, heading or other block.
    """
    return _report(_native.extract(expanded(datadir), true_or_false("main", main)), quiet)


def refine(
    datadir: Path,
    terms: TableLike | None = None,
    *,
    context: int = _defaults.CONTEXT,
    exceptions: str | Iterable[str] | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Cut out the passages that have a term, and save them in `datadir/passages`.

    Args:
        datadir: The data folder.
        terms: The terms, in any form that `scrape` takes. By default they are the terms that were last used in this
            folder.
        context: How many sentences to keep on each side of a sentence that has a term. Passages that overlap become one
            passage.
        exceptions: Regular expressions inside which a term does not count. By default they are those of the scrape.
        quiet: Do not print the counts.

    Returns:
        A polars table with a row for each passage.
        id: The id of the passage. It stays the same for as long as the passage does.
        area: The topic.
        site: The name of the site.
        page_id: The number of the page, within its site and its area.
        url: The address of the page.
        fetched_at: When the page was fetched or captured, in UTC.
        terms: The terms that the passage has.
        text: The sentences of the passage.
    """
    patterns = None if exceptions is None else one_or_several(exceptions)
    source = None if terms is None else _terms(terms)
    return _report(_native.refine(expanded(datadir), source, whole_number("context", context), patterns), quiet)


def pipeline(
    links: TableLike,
    terms: TableLike,
    datadir: Path = "data",
    *,
    main: bool = False,
    context: int = _defaults.CONTEXT,
    quiet: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Run `scrape`, `extract` and `refine`, one after another.

    Args:
        links: The seeds, in any form that `scrape` takes.
        terms: The terms, in any form that `scrape` takes.
        datadir: The data folder.
        main: Keep only the main text of each page. This leaves out menus, footers, comments and captions.
        context: How many sentences to keep on each side of a sentence that has a term. Passages that overlap become one
            passage.
        quiet: Do not print the counts.
        options: Other options of `scrape`, such as `hops` or `delay`.

    Returns:
        The table of passages that `refine` gives. With `dry_run=True`, it is the table of seeds that `scrape` gives.
    """
    # These are checked now, so that a mistake is not found only after the scrape.
    whole_number("context", context)
    true_or_false("main", main)
    pages = scrape(links, terms, datadir, quiet=quiet, **options)
    if options.get("dry_run"):
        return pages
    extract(datadir, main=main, quiet=quiet)
    # The stored terms are used. The given ones may have come from a pipe, and may lack the areas of other runs.
    return _report(_native.refine_as_scraped(expanded(datadir), context), quiet)


def find_empties(
    datadir: Path, outfile: Path | None = None, *, success: Success | None = None, quiet: bool = False
) -> pl.DataFrame:
    """List the scraped pages that failed, that may be cut short, or that have no passage.

    Args:
        datadir: The data folder.
        outfile: A JSON file in which to save the list too. Each item is `[site, area, page_id, source]`.
        success: Your own test of a page, to use instead of the usual one. It is a function that gets a dict with
            `page_id`, `source` and `passages`. It returns False for a page that should be listed.
        quiet: Do not print the count.

    Returns:
        A polars table with a row for each such page.
        site: The name of the site.
        area: The topic.
        page_id: The number of the page, within its site and its area.
        source: The address of the page.
        reason: Why the page is empty.
    """
    import polars as pl

    pages = frame(_native.survey(expanded(datadir)))
    if success is None:
        empties = pages.filter(pl.col("reason").is_not_null())
    else:
        views = (row | {"passages": json.loads(row["passages"])} for row in pages.iter_rows(named=True))
        empties = pages.filter(pl.Series([not success(view) for view in views], dtype=pl.Boolean))
    empties = empties.drop("passages")
    if outfile is not None:
        _native.write_text(as_json(empties), expanded(outfile))
    if not quiet:
        say(f"{len(empties):,} of {counted(len(pages), 'page')} empty")
    return empties


def as_json(empties: pl.DataFrame) -> str:
    rows = [json.dumps([site, area, str(page_id), source]) for site, area, page_id, source, _ in empties.iter_rows()]
    return "[" + ",\n ".join(rows) + "]\n"


def fill(
    datadir: Path,
    terms: TableLike | None = None,
    *,
    saved: Path | Mapping[str, Path] | None = None,
    success: Success | None = None,
    fetch: bool = True,
    quiet: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Fetch the empty pages again, and update the text and the passages.

    The pages are fetched in random order. A new copy replaces the old copy only if it is better. It is better if it has
    a term, and the old copy had no term or was shorter. It is also better if it has text, and the old copy had none. A
    whole copy replaces one that may be cut short, but never the other way round.

    The links of a new copy are followed, as the scrape would have followed them. If you press Ctrl-C, the pages that
    were already fetched are used.

    Args:
        datadir: The data folder.
        terms: The terms. You need them only for a folder that has no record of its terms.
        saved: Pages that you saved by hand, as HTML or as `.txt`. Give a dict of URLs to files, or a folder of files
            with names such as `AREA_SITE_PAGEID.html`.
        success: Your own test of which pages are empty, as for `find_empties`.
        fetch: Give False to request nothing, and only take in the pages in `saved`.
        quiet: Do not print the counts.
        options: Options of `linkweave.crawl`, such as `delay`. By default the options of the scrape are used.

    Returns:
        A polars table with a row for each passage that changed. The columns that `refine` gives come after this one.
        change: "added" or "removed".
    """
    pages = _pages_to_fetch(datadir, success) if fetch else []
    files = _saved_files(saved)
    source = None if terms is None else _terms(terms)
    return _report(_native.fill(expanded(datadir), source, pages, files, request_of(options)), quiet)


def _pages_to_fetch(datadir: Path, success: Success | None) -> list[tuple[str, str, int]] | None:
    """The site, the area and the id of each page that fails the user's test. None lets the native code choose."""
    if success is None:
        return None
    return find_empties(datadir, success=success, quiet=True).select("site", "area", "page_id").rows()


def _saved_files(saved: Path | Mapping[str, Path] | None) -> list[tuple[str | None, str]]:
    """Each saved file with its URL. A folder has no URL."""
    if saved is None:
        return []
    if isinstance(saved, Mapping):
        return [(url, expanded(path)) for url, path in saved.items()]
    if not isinstance(saved, str | os.PathLike):
        raise TypeError("saved must be a dict of URLs to files, or a folder")
    return [(None, expanded(saved))]


def graph(datadir: Path, area: str | None = None) -> Graph:
    """Make the network of the links between the scraped pages.

    Args:
        datadir: The data folder.
        area: Use only the pages of this area. By default all areas are used.

    Returns:
        A `Graph` whose nodes are the URLs of the pages that were kept. The nodes have the attributes `title`, `site`
            and `area`.
    """
    return Graph(_native.scraped_graph(expanded(datadir), area))


def _seeds(links: TableLike) -> Source:
    if isinstance(links, str) and is_url(links):
        links = {"url": links.splitlines()}
    return source_of(links, "links")


def _terms(terms: TableLike) -> Source:
    if isinstance(terms, str):
        require_file(
            terms,
            f"a single text is taken as the path of a file of terms; to look for this term, give a list: {[terms]!r}",
        )
    if isinstance(terms, Mapping):
        columns = {area: [words] if is_single(words) else list(words) for area, words in terms.items()}
        length = max(map(len, columns.values()), default=0)
        terms = {area: words + [None] * (length - len(words)) for area, words in columns.items()}
    return source_of(terms, "the terms", ["terms"])


def _report(step: tuple[Any, str], quiet: bool) -> pl.DataFrame:
    """Print a step's summary, and give its table."""
    table, summary = step
    if not quiet:
        say(summary)
    return frame(table)
