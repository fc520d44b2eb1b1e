"""Pull the visible text out of scraped pages.

Reads DATADIR/all_htmls and writes DATADIR/all_text.
"""

import argparse

from linkweave import scraper
from linkweave.commands import _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR")
    _scraping.add_main(parser)
    _scraping.add_output(parser, "a row for each page", pools=True)


def run(options: argparse.Namespace) -> str:
    return _scraping.finish(scraper.extract(options.datadir, main=options.main, quiet=options.quiet), options)
