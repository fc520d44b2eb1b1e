"""Crawl from some start pages, politely.

Writes a row for each URL tried, and with --links the links between pages. When it is interrupted it writes what it
has, under another name if that would replace an older file.

  linkweave crawl https://example.org --depth 2 -o pages.csv --links links.csv
  linkweave crawl seeds.csv --links - | linkweave rank -
  linkweave crawl https://example.org --archive wayback --at 2012-06-01 -o pages.csv
"""

import argparse
import os

from linkweave import _native
from linkweave._feedback import say
from linkweave._settings import request_of, say_pace
from linkweave._tables import Destination, Source
from linkweave.commands import _options, _signals
from linkweave.crawling import names_a_table
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="+", metavar="URL", help="start pages; or one file of them, - for standard input")
    parser.add_argument("-s", "--select", metavar="COLUMN", help="that file's column of start pages")
    parser.add_argument(
        "--scope", action="append", metavar="PREFIX", help="default: the start pages' hosts; repeatable"
    )
    parser.add_argument("--links", type=_options.writable, metavar="FILE", help="write source,target,text,place here")
    parser.add_argument("--warc", type=_options.writable, metavar="FILE", help="add every response to this WARC file")
    parser.add_argument("--text", action="store_true", help="add a column with each page's visible text")

    _options.add_crawling(parser)
    _options.add_web_archive(parser)
    _options.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    if not any(url == "-" or names_a_table(url) for url in options.urls):
        source = Source("the start pages", texts=options.urls)
    elif len(options.urls) == 1:
        (source,) = _options.sources(options.urls, options)
    else:
        raise LinkweaveError("give either start pages or one file of them")
    files = [os.path.realpath(path) for path in (options.output, options.links, options.warc) if path]
    if len(set(files)) < len(files):
        raise LinkweaveError("-o, --links and --warc must name different files")
    request = request_of({**_options.crawling(options), "warc": options.warc})
    scope = _options.prefixes(options.scope) if options.scope else None
    if not options.quiet:
        say_pace(request)
    crawl = _native.Crawl(source, options.select, request, scope, options.text)
    summary, _, interrupted = crawl.report()
    with _signals.deferred():
        paths = [options.output, options.links]
        _write(crawl, *(_options.beside_older_files(paths) if interrupted else paths), excel=options.excel)
    if interrupted:
        say(summary)
        if _signals.received is None:
            raise LinkweaveError("the crawl stopped before its end")
        raise KeyboardInterrupt
    return summary


def _write(crawl: _native.Crawl, pages: str | None, links: str | None, *, excel: bool) -> None:
    """Files come first, as the reader of standard output may stop early. One that fails does not cost the other."""
    try:
        if links and links != "-":
            crawl.write(True, Destination(links, excel))
    finally:
        if pages or links != "-":
            crawl.write(False, Destination(pages, excel))
        if links == "-":
            crawl.write(True, Destination(None, excel))
