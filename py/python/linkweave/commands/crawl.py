"""Crawl from some start pages, politely.

Writes a row for each URL tried, and with --links the links between pages. On Ctrl-C it writes what it has.

  linkweave crawl https://example.org --depth 2 -o pages.csv --links links.csv
  linkweave crawl seeds.csv --links - | linkweave rank -
"""

import argparse
import os

from linkweave import _native
from linkweave._feedback import say
from linkweave._tables import Source
from linkweave.commands import _options
from linkweave.crawling import Settings, names_a_table
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="+", metavar="URL", help="start pages; or one file of them, - for standard input")
    parser.add_argument("-s", "--select", metavar="COLUMN", help="that file's column of start pages")
    parser.add_argument(
        "--scope", action="append", metavar="PREFIX", help="default: the start pages' hosts; repeatable"
    )
    parser.add_argument("--links", type=_options.writable, metavar="FILE", help="write source,target,text here")
    parser.add_argument("--warc", type=_options.writable, metavar="FILE", help="keep every response in this WARC file")

    group = parser.add_argument_group("crawling")
    for option, kind, about in [
        ("--depth", int, "the most clicks from a start page"),
        ("--delay", float, "seconds between two requests to a host"),
        ("--per-host", int, "the most requests to one host at a time"),
        ("--concurrency", int, "the most requests at a time"),
        ("--max-pages", int, "the most pages to request on one site"),
        ("--max-total", int, "the most pages to request in all"),
        ("--retries", int, "how many more times to ask after a failure"),
        ("--timeout", float, "seconds for a whole response"),
        ("--max-bytes", int, "the largest page, after decompression"),
    ]:
        group.add_argument(option, type=kind, metavar="N", help=f"{about} (default: %(default)s)")
    group.add_argument("--no-robots", dest="robots", action="store_false", help="do not obey robots.txt")
    group.add_argument("--user-agent", metavar="TEXT", help="who is asking; do add a way to reach you")
    group.add_argument("--cookies", metavar="FILE", help="a cookies.txt")
    group.add_argument("--allow-host", dest="allow_hosts", action="append", metavar="HOST", help="though it is private")
    group.add_argument("--browser", choices=["never", "auto", "always"], help="render in Chromium (default: never)")
    group.add_argument("--chromium", metavar="PROGRAM", help="default: LINKWEAVE_CHROMIUM, or one on PATH")
    _options.add_reading(parser)
    _options.add_common(parser)
    parser.set_defaults(**Settings()._asdict() | {"allow_hosts": []})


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
    settings = Settings(*(getattr(options, name) for name in Settings._fields)).checked()
    scope = _options.prefixes(options.scope) if options.scope else None
    crawl = _native.Crawl(source, options.select, settings, scope, options.cookies, options.warc)
    if options.output or options.links != "-":
        crawl.write(False, options.output)
    if options.links:
        crawl.write(True, None if options.links == "-" else options.links)
    summary, _, interrupted = crawl.report()
    if interrupted:
        say(summary)
        raise KeyboardInterrupt
    return summary
