"""Take the visible text out of the scraped pages.

The command reads DATADIR/all_htmls, and writes DATADIR/all_text. Text that you corrected there is never replaced.

Example:
  linkweave extract data --main
"""

import argparse

from linkweave import scraper
from linkweave.commands import _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR", help=_scraping.DATADIR_HELP)
    _scraping.add_main(parser)
    _scraping.add_output(parser, "a row for each page", has_threads=True)


def run(options: argparse.Namespace) -> str:
    return _scraping.finish(scraper.extract(options.datadir, main=options.main, quiet=options.quiet), options)
