"""Fetch the empty pages again, and bring text and passages up to date.

A page is never replaced by a worse copy. The passages that changed go to standard output.

  linkweave fill data --delay 10
  linkweave fill data --no-fetch --page https://example.org/terms terms.html
"""

import argparse

from linkweave import scraper
from linkweave.commands import _options, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR")
    parser.add_argument("-t", "--terms", help="a file of terms, for a folder that has no record of its own")
    by_hand = parser.add_mutually_exclusive_group()
    by_hand.add_argument(
        "--page", nargs=2, action="append", metavar=("URL", "FILE"), help="a page saved by hand; repeatable"
    )
    by_hand.add_argument("--saved", metavar="FOLDER", help="pages saved by hand, named AREA_SITE_PAGEID.html or .txt")
    parser.add_argument("--no-fetch", dest="fetch", action="store_false", help="only take the saved pages")
    _scraping.add_fetching(parser)
    parser.add_argument("-o", "--output", type=_options.writable, metavar="FILE", help="write the changes here")
    _options.add_reading(parser, long_only=True)
    _scraping.add_output(parser)


def run(options: argparse.Namespace) -> str:
    _scraping.check_terms(options.terms)
    terms = _options.source(options.terms, options)
    saved = dict(options.page) if options.page else options.saved
    crawling = _options.crawling(options)
    changes = scraper.fill(options.datadir, terms, saved=saved, fetch=options.fetch, quiet=options.quiet, **crawling)
    _options.write(changes, options.output, options.excel)
    return ""
