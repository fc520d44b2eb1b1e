"""From seed links and a list of terms to the passages that hold those terms.

Each step reads and writes a data folder, and returns a table.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from linkweave import _native
from linkweave._columns import is_single, one_or_several
from linkweave._feedback import counted, say
from linkweave._settings import exception_patterns, request_of, true_or_false, whole_number
from linkweave._tables import Path, Source, TableLike, expanded, frame, require_file, source_of
from linkweave.crawling import names_a_table
from linkweave.errors import LinkweaveError
from linkweave.graph import Graph

if TYPE_CHECKING:
    import polars as pl

__all__ = ["extract", "fill", "find_empties", "graph", "pipeline", "refine", "scrape"]

#: Given a page as `passages/` has it, with `page_id`, `source` and `passages`, says whether it will do.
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
    hops: int = 2,
    size_cutoff: int = 1000,
    parallel: int | None = None,
    language: str | None = None,
    exceptions: str | Iterable[str] = (),
    dry_run: bool = False,
    quiet: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Collect the pages on each area's topic into `datadir/all_htmls`, and return a row for each.

    Seeds are always kept. Another page is kept, and its links followed, only if it is in scope, is long enough and has
    a term. After an interruption, the same call goes on where it stopped.

    Args:
        links: A workbook with a sheet for each area and a row for each site, and if need be `allow_list` and
            `block_list`; or a table, for one area. Or else plain URLs: one, a list, a column or a file of them. Each
            actor among those, as `linkweave.actor` names it, is then a site.
        terms: A table with a column for each area, or one for all; a list; or a dict of areas to lists.
        datadir: The data folder.
        hops: The most links to follow from a seed.
        size_cutoff: The fewest characters of text in a page that is no seed.
        parallel: The most sites at a time; by default all.
        language: Keep only pages in this language, such as "en".
        exceptions: Regular expressions inside which a term is no hit, besides copyright notices.
        dry_run: Request nothing, and return a row for each seed, with its terms and scope.
        quiet: Do not print the counts.
        options: Those of `linkweave.crawl`, but `browser` is "auto" and `max_pages` counts for a site in an area.
    """
    request = request_of({"depth": whole_number("hops", hops), **options})
    patterns = exception_patterns(exceptions)
    if not isinstance(language, str | None):
        raise LinkweaveError(f'language must be a code such as "en", not {language!r}')
    sites = None if parallel is None else whole_number("parallel", parallel)
    rules = _Rules(whole_number("size_cutoff", size_cutoff), sites, language, patterns)
    folder = None if dry_run else expanded(datadir)
    try:
        return _told(_native.scrape(_seeds(links), _terms(terms), folder, rules, request), quiet)
    except KeyboardInterrupt:
        if not (quiet or dry_run):
            say("interrupted; the same scrape, run again, goes on from here")
        raise


def extract(datadir: Path, *, main: bool = False, quiet: bool = False) -> pl.DataFrame:
    """Write the pages' visible text, by block, into `datadir/all_text`, and return a row for each page.

    With `main`, only the main text is kept: menus and footers go, and so do comments and captions. Of several runs,
    each page's newest successful copy counts. Text that you typed or corrected in `all_text` stays.
    """
    return _told(_native.extract(expanded(datadir), true_or_false("main", main)), quiet)


def refine(
    datadir: Path,
    terms: TableLike | None = None,
    *,
    context: int = 5,
    exceptions: str | Iterable[str] | None = None,
    quiet: bool = False,
) -> pl.DataFrame:
    """Write the passages that hold a term into `datadir/passages`, and return a row for each.

    The columns are `id`, `area`, `site`, `page_id`, `url`, `fetched_at`, `terms` and `text`. An id stays the same
    for as long as its passage does.

    Args:
        datadir: The data folder.
        terms: As for `scrape`; by default those last used in the folder.
        context: The sentences on each side of a hit. Passages that overlap are one.
        exceptions: As for `scrape`; by default those of the scrape.
        quiet: Do not print the counts.
    """
    patterns = None if exceptions is None else one_or_several(exceptions)
    source = None if terms is None else _terms(terms)
    return _told(_native.refine(expanded(datadir), source, whole_number("context", context), patterns), quiet)


def pipeline(
    links: TableLike,
    terms: TableLike,
    datadir: Path = "data",
    *,
    main: bool = False,
    context: int = 5,
    quiet: bool = False,
    **options: Any,
) -> pl.DataFrame:
    """Run `scrape`, whose `options` these are, then `extract` and `refine`, and return the passages."""
    whole_number("context", context)
    true_or_false("main", main)
    pages = scrape(links, terms, datadir, quiet=quiet, **options)
    if options.get("dry_run"):
        return pages
    extract(datadir, main=main, quiet=quiet)
    # The terms are read once, as they may come from a pipe, and the folder may hold areas of other runs.
    return _told(_native.refine_as_scraped(expanded(datadir), context), quiet)


def find_empties(
    datadir: Path, outfile: Path | None = None, *, success: Success | None = None, quiet: bool = False
) -> pl.DataFrame:
    """List the pages that failed, may be cut short or have no passage: `site`, `area`, `page_id`, `source`, `reason`.

    Args:
        datadir: The data folder.
        outfile: A JSON file to write the list to, as `[site, area, page_id, source]`.
        success: Your own test. It is given each page as a dict of `page_id`, `source` and `passages`.
        quiet: Do not print the count.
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
    """Fetch the empty pages again, in random order, and bring text and passages up to date.

    A new copy is taken only if it has a term where the old one had none or was shorter, or text where that had none.
    A whole copy replaces one that may be cut short, and never the reverse. A new copy's links are then followed, as
    the scrape would have followed them. On Ctrl-C it uses what it has. Returns the passages that changed, each with
    its `change`: "added" or "removed".

    Args:
        datadir: The data folder.
        terms: For a folder that has no record of its terms.
        saved: Pages saved by hand, as HTML or `.txt`: a dict of URLs to files, or a folder of files named
            `AREA_SITE_PAGEID.html`.
        success: As for `find_empties`.
        fetch: If False, only take the saved pages.
        quiet: Do not print the counts.
        options: Those of `linkweave.crawl`, where they are not to be those of the scrape.
    """
    pages: list[tuple[str, str, int]] | None = None if fetch else []
    if fetch and success is not None:
        pages = find_empties(datadir, success=success, quiet=True).select("site", "area", "page_id").rows()
    files: list[tuple[str | None, str]] = []
    if isinstance(saved, Mapping):
        files = [(url, expanded(path)) for url, path in saved.items()]
    elif saved is not None and not isinstance(saved, str | os.PathLike):
        raise TypeError("saved must be a dict of URLs to files, or a folder")
    elif saved is not None:
        files = [(None, expanded(saved))]
    source = None if terms is None else _terms(terms)
    return _told(_native.fill(expanded(datadir), source, pages, files, request_of(options)), quiet)


def graph(datadir: Path, area: str | None = None) -> Graph:
    """The links between the pages kept, in one area or in all. Nodes are URLs, with `title`, `site` and `area`."""
    return Graph(_native.scraped_graph(expanded(datadir), area))


def is_url(text: str) -> bool:
    """Whether a text is a seed, rather than the name of a file or a folder of them."""
    if names_a_table(text) or os.path.exists(expanded(text)):  # noqa: PTH110
        return False
    host = text.partition("/")[0]
    return "://" in text or ("." in host.strip(".") and "*" not in host)


def _seeds(links: TableLike) -> Source:
    if isinstance(links, str) and is_url(links):
        links = {"url": links.splitlines()}
    return source_of(links, "links")


def _terms(terms: TableLike) -> Source:
    if isinstance(terms, str):
        require_file(terms, f"a text names a file of terms; to look for this term, give a list: {[terms]!r}")
    if isinstance(terms, Mapping):
        columns = {area: [words] if is_single(words) else list(words) for area, words in terms.items()}
        length = max(map(len, columns.values()), default=0)
        terms = {area: words + [None] * (length - len(words)) for area, words in columns.items()}
    return source_of(terms, "the terms", ["terms"])


def _told(step: tuple[Any, str], quiet: bool) -> pl.DataFrame:
    if not quiet:
        say(step[1])
    return frame(step[0])
