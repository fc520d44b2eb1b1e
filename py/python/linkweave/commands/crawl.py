"""Fetch some start pages, and follow their links.

The command writes a table with a row for each URL that it tried. With --links, it also writes the links between the
pages. If it is interrupted, it writes what it has found so far. That partial result gets another file name if it
would replace an older file.

Examples:
  linkweave crawl https://example.org --depth 2 -o pages.csv --links links.csv
  linkweave crawl seeds.csv --links - | linkweave rank -
  linkweave crawl https://example.org --archive wayback --at 2012-06-01 -o pages.csv
"""

import argparse
import os
from functools import partial

from linkweave import _native
from linkweave._feedback import say
from linkweave._file_or_url import names_a_table
from linkweave._settings import request_of, say_pace
from linkweave._tables import Destination, Source
from linkweave.commands import _crawler, _inputs, _options, _signals
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "urls", nargs="+", metavar="URL", help="the start pages, or one file of them; write - for standard input"
    )
    parser.add_argument("-s", "--select", metavar="COLUMN", help=_inputs.SELECT_HELP)
    parser.add_argument(
        "--scope",
        action="append",
        metavar="PREFIX",
        help="fetch only the pages under this prefix; can be repeated "
        "(default: the hosts of the start pages, and their subdomains)",
    )
    parser.add_argument(
        "--links",
        type=_options.writable,
        metavar="FILE",
        help="write the links to this file, with the columns source, target, text and place; "
        "write - for standard output (default: write no links)",
    )
    parser.add_argument("--warc", type=_options.writable, metavar="FILE", help=_crawler.WARC_HELP)
    parser.add_argument("--text", action="store_true", help="add a column with the visible text of each page")
    _crawler.add_crawling(parser)
    _crawler.add_web_archive(parser)
    _inputs.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    start_pages = _start_pages(options)
    files = [os.path.realpath(path) for path in (options.output, options.links, options.warc) if path]
    if len(set(files)) < len(files):
        raise LinkweaveError("-o, --links and --warc must name different files")
    request = request_of({**_crawler.crawling(options), "warc": options.warc})
    scope = _inputs.prefixes(options.scope) if options.scope else None

    if not options.quiet:
        say_pace(request)
    crawl = _native.Crawl(start_pages, options.select, request, scope, options.text)
    summary, _, interrupted = crawl.report()

    with _signals.deferred():
        paths = [options.output, options.links]
        if interrupted:
            paths = _options.paths_for_partial_result(paths)
        pages_path, links_path = paths
        _write(crawl, pages_path, links_path, excel=options.excel)
    if interrupted:
        say(summary)
        if _signals.received is None:
            raise LinkweaveError("the crawl stopped before its end")
        raise KeyboardInterrupt
    return summary


def _start_pages(options: argparse.Namespace) -> Source:
    if not any(url == "-" or names_a_table(url) for url in options.urls):
        return Source("the start pages", texts=options.urls)
    if len(options.urls) > 1:
        raise LinkweaveError("give either start pages or one file of them")
    return _inputs.sources(options.urls, options)[0]


def _write(crawl: _native.Crawl, pages_path: str | None, links_path: str | None, *, excel: bool) -> None:
    """Write files before standard output, whose reader may stop early. If the links fail, still write the pages."""
    write_links = partial(crawl.write, True)
    write_pages = partial(crawl.write, False)
    try:
        if links_path and links_path != "-":
            write_links(Destination(links_path, excel))
    finally:
        if pages_path or links_path != "-":
            write_pages(Destination(pages_path, excel))
        if links_path == "-":
            write_links(Destination(None, excel))
