"""Options and output that the scraper's subcommands share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from linkweave._native import printable
from linkweave._tables import Source, require_file
from linkweave.commands import _options
from linkweave.errors import LinkweaveError
from linkweave.scraper import is_url

if TYPE_CHECKING:
    import polars as pl

LINKS_HELP = "URLs, or a file of them; or a workbook with a sheet for each area and a row for each site"
TERMS_HELP = "a file of terms, with a column for each area, or one for all"


def add_scraping(parser: argparse.ArgumentParser) -> None:
    group, count = parser.add_argument_group("scraping"), _options.count
    group.add_argument(
        "-i",
        "--iterations",
        "--hops",
        dest="hops",
        type=count,
        default=2,
        metavar="N",
        help="the most links from a seed (default: 2)",
    )
    group.add_argument(
        "-s",
        "--sizecutoff",
        dest="size_cutoff",
        type=count,
        default=1000,
        metavar="N",
        help="the fewest characters of text (default: 1000)",
    )
    group.add_argument(
        "-p",
        "--pools",
        "--parallel",
        dest="parallel",
        type=count,
        metavar="N",
        help="the most sites at a time (default: all)",
    )
    group.add_argument("--language", metavar="CODE", help="keep only pages in this language, such as en")
    group.add_argument("--dry-run", action="store_true", help="show seeds, terms and scope, and request nothing")
    add_exceptions(parser)
    add_fetching(parser)


def add_fetching(parser: argparse.ArgumentParser) -> None:
    about = "how many more times to ask after a failure (default: 2)"
    parser.add_argument(
        "-r", "--retries", "--retrycutoff", type=int, default=argparse.SUPPRESS, metavar="N", help=about
    )
    _options.add_crawling(parser, leave_out=["depth", "retries"], browser="auto")


def add_exceptions(parser: argparse.ArgumentParser) -> None:
    about = "a regular expression inside which a term is no hit; repeatable"
    parser.add_argument("--except", dest="exceptions", action="append", metavar="PATTERN", help=about)


def add_main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--main", action="store_true", help="keep only the main text: no menus, footers, comments or captions"
    )


def add_context(parser: argparse.ArgumentParser, letter: str) -> None:
    about = "the sentences on each side of a hit (default: 5)"
    parser.add_argument(letter, "--plusminus", dest="context", type=_options.count, default=5, metavar="N", help=about)


def add_output(parser: argparse.ArgumentParser, what: str = "", pools: bool = False) -> None:
    if what:
        parser.add_argument("--table", type=_options.writable, metavar="FILE", help=f"also write {what} to this CSV")
    if pools:
        parser.add_argument(
            "-p",
            "--pools",
            "--threads",
            dest="threads",
            type=_options.count,
            metavar="N",
            help="default: one for each core",
        )
    _options.add_excel(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress and no summary")
    parser.set_defaults(threads=0)


def check_terms(path: str | None) -> None:
    if path is not None and path != "-":
        require_file(path, "the terms go in a file, one on each line, under a first line that says: terms")


def seeds_and_terms(options: argparse.Namespace) -> tuple[Source, Source]:
    check_terms(options.terms)
    if all(map(is_url, options.links)):
        (terms,) = _options.sources([options.terms], options)
        return Source("links", texts=options.links), terms
    if len(options.links) > 1:
        other = next(text for text in options.links if not is_url(text))
        raise LinkweaveError(f"give either URLs or one file of seeds: {other!r} is not a URL")
    links, terms = _options.sources([options.links, options.terms], options)
    return links, terms


def scraping(options: argparse.Namespace) -> dict[str, Any]:
    own = {name: getattr(options, name) for name in ("hops", "size_cutoff", "parallel", "language", "dry_run", "quiet")}
    return own | {"exceptions": options.exceptions or ()} | _options.crawling(options)


def finish(table: pl.DataFrame, options: argparse.Namespace) -> str:
    if options.table:
        _options.write(table, options.table, options.excel)
    elif getattr(options, "dry_run", False):
        _describe(table)
    return ""


def _describe(seeds: pl.DataFrame) -> None:
    lines = []
    for (area,), rows in seeds.group_by("area", maintain_order=True):
        lines.append(f"{area}\n  terms: {', '.join(rows['terms'][0])}")
        for (id, site), own in rows.group_by("site_id", "site", maintain_order=True):
            blocked = f"; but not {', '.join(own['blocked'][0])}" if len(own["blocked"][0]) else ""
            lines.append(f"  {site} (id {id})\n    scope: {', '.join(own['scope'][0])}{blocked}")
            lines.extend(f"    {url}" for url in own["url"])
    print(printable("\n".join(lines)))
