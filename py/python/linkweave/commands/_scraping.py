"""Options and output that the scraper's subcommands share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from linkweave import _defaults
from linkweave._file_or_url import is_url
from linkweave._native import printable
from linkweave._tables import Source, require_file
from linkweave.commands import _crawler, _inputs, _options
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

LINKS_HELP = (
    "the seeds: one or more URLs, a file of URLs, or a workbook with a sheet for each area and a row for each site"
)
TERMS_HELP = "the file of terms, with a column for each area, or one column for all areas"
DATADIR_HELP = "the data folder that scrape wrote"
NEW_DATADIR_HELP = "the data folder to write (default: data)"


def add_scraping(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scraping")
    group.add_argument(
        "-i",
        "--iterations",
        "--hops",
        dest="hops",
        type=_options.count,
        default=_defaults.HOPS,
        metavar="N",
        help="the most links to follow from a seed (default: %(default)s)",
    )
    group.add_argument(
        "-s",
        "--sizecutoff",
        dest="size_cutoff",
        type=_options.count,
        default=_defaults.SIZE_CUTOFF,
        metavar="N",
        help="the fewest characters of text that a page must have, unless it is a seed (default: %(default)s)",
    )
    group.add_argument(
        "-p",
        "--pools",
        "--parallel",
        dest="parallel",
        type=_options.count,
        metavar="N",
        help="the most sites to scrape at the same time (default: all)",
    )
    group.add_argument(
        "--language", metavar="CODE", help="keep only the pages in this language, such as en (default: any language)"
    )
    group.add_argument(
        "--dry-run", action="store_true", help="request nothing, and only show the seeds, the terms and the scope"
    )
    add_exceptions(parser, default="only copyright notices")
    add_fetching(parser)


def add_fetching(parser: argparse.ArgumentParser, *, inherited: str = "") -> None:
    """`inherited` is as for `add_crawling`."""
    about = _crawler.limit_help("retries", inherited)
    parser.add_argument(
        "-r", "--retries", "--retrycutoff", type=int, default=argparse.SUPPRESS, metavar="N", help=about
    )
    _crawler.add_crawling(parser, leave_out=["depth", "retries"], browser="auto", inherited=inherited)


def add_exceptions(parser: argparse.ArgumentParser, *, default: str) -> None:
    about = f"do not count a term inside a match of this regular expression; can be repeated (default: {default})"
    parser.add_argument("--except", dest="exceptions", action="append", metavar="PATTERN", help=about)


def add_main(parser: argparse.ArgumentParser) -> None:
    about = "keep only the main text of each page, without menus, footers, comments and captions"
    parser.add_argument("--main", action="store_true", help=about)


def add_context(parser: argparse.ArgumentParser, letter: str) -> None:
    about = "how many sentences to keep on each side of a sentence that has a term (default: %(default)s)"
    parser.add_argument(
        letter, "--plusminus", dest="context", type=_options.count, default=_defaults.CONTEXT, metavar="N", help=about
    )


def add_output(parser: argparse.ArgumentParser, table: str = "", *, has_threads: bool = False) -> None:
    """`table` says what the option `--table` writes. Without it, the command has no such option."""
    if table:
        about = f"also write {table} to this CSV file (default: write no table)"
        parser.add_argument("--table", type=_options.writable, metavar="FILE", help=about)
    if has_threads:
        parser.add_argument(
            "-p", "--pools", "--threads", dest="threads", type=_options.count, metavar="N", help=_options.THREADS_HELP
        )
    _options.add_excel(parser)
    _options.add_quiet(parser)
    parser.set_defaults(threads=0)


def check_terms(path: str | None) -> None:
    if path is not None and path != "-":
        require_file(
            path, "the terms go in a file; write the word terms on its first line, and one term on each other line"
        )


def seeds_and_terms(options: argparse.Namespace) -> tuple[Source, Source]:
    check_terms(options.terms)
    if all(map(is_url, options.links)):
        (terms,) = _inputs.sources([options.terms], options)
        return Source("links", texts=options.links), terms
    if len(options.links) > 1:
        other = next(text for text in options.links if not is_url(text))
        raise LinkweaveError(f"give either URLs or one file of seeds: {other!r} is not a URL")
    links, terms = _inputs.sources([options.links, options.terms], options)
    return links, terms


def scraping(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments for `scraper.scrape`."""
    return {
        "hops": options.hops,
        "size_cutoff": options.size_cutoff,
        "parallel": options.parallel,
        "language": options.language,
        "exceptions": options.exceptions or (),
        "dry_run": options.dry_run,
        "quiet": options.quiet,
        **_crawler.crawling(options),
    }


def finish(table: pl.DataFrame, options: argparse.Namespace) -> str:
    """Write a step's table if that was asked for. The summary is empty, because the step has printed its own."""
    if options.table:
        _options.write(table, options.table, options.excel)
    elif getattr(options, "dry_run", False):
        _print_seeds(table)
    return ""


def _print_seeds(seeds: pl.DataFrame) -> None:
    lines = []
    for (area,), rows in seeds.group_by("area", maintain_order=True):
        lines.append(f"{area}\n  terms: {', '.join(rows['terms'][0])}")
        for (id, site), site_rows in rows.group_by("site_id", "site", maintain_order=True):
            first = site_rows.row(0, named=True)
            scope = ", ".join(first["scope"])
            if first["blocked"]:
                scope += f"; but not {', '.join(first['blocked'])}"
            lines.append(f"  {site} (id {id})\n    scope: {scope}")
            lines.extend(f"    {url}" for url in site_rows["url"])
    print(printable("\n".join(lines)))
