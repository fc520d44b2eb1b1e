"""Fetch the empty pages again, and update the text and the passages.

A page is never replaced by a worse copy. The command writes a table of the passages that changed.

Examples:
  linkweave fill data --delay 10
  linkweave fill data --no-fetch --page https://example.org/terms terms.html
"""

import argparse

from linkweave import scraper
from linkweave.commands import _crawler, _inputs, _options, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR", help=_scraping.DATADIR_HELP)
    parser.add_argument(
        "-t", "--terms", help="the file of terms (default: the terms that the data folder has recorded)"
    )
    by_hand = parser.add_mutually_exclusive_group()
    by_hand.add_argument(
        "--page",
        nargs=2,
        action="append",
        metavar=("URL", "FILE"),
        help="take in a page that you saved by hand; can be repeated (default: none)",
    )
    by_hand.add_argument(
        "--saved",
        metavar="FOLDER",
        help="take in a folder of saved pages, named AREA_SITE_PAGEID.html or .txt (default: none)",
    )
    parser.add_argument(
        "--no-fetch", dest="fetch", action="store_false", help="request nothing, and only take in the saved pages"
    )
    _scraping.add_fetching(parser, inherited="as in the scrape")
    parser.add_argument(
        "-o",
        "--output",
        type=_options.writable,
        metavar="FILE",
        help="write the passages that changed to this file (default: standard output)",
    )
    _inputs.add_reading(parser, long_only=True)
    _scraping.add_output(parser)


def run(options: argparse.Namespace) -> str:
    _scraping.check_terms(options.terms)
    terms = _inputs.source(options.terms, options)
    saved = dict(options.page) if options.page else options.saved
    crawling = _crawler.crawling(options)
    changes = scraper.fill(options.datadir, terms, saved=saved, fetch=options.fetch, quiet=options.quiet, **crawling)
    _options.write(changes, options.output, options.excel)
    return ""
