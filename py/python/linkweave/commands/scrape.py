"""Collect the pages on some topics, starting from seed links and looking for terms.

Each topic is called an area. The pages are saved in DATADIR/all_htmls. If the command is interrupted, run the same
command again. It goes on where it stopped.

Examples:
  linkweave scrape links.xlsx terms.csv --dry-run
  linkweave scrape links.xlsx terms.csv -d data -i 1 --language en
  linkweave scrape https://example.org/rules terms.csv
"""

import argparse

from linkweave import scraper
from linkweave.commands import _inputs, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("links", metavar="LINKS", nargs="+", help=_scraping.LINKS_HELP)
    parser.add_argument("terms", metavar="TERMS", help=_scraping.TERMS_HELP)
    parser.add_argument("-d", "--outdir", "--datadir", dest="datadir", default="data", help=_scraping.NEW_DATADIR_HELP)
    _scraping.add_scraping(parser)
    _inputs.add_reading(parser, long_only=True)
    _scraping.add_output(parser, "a row for each page")


def run(options: argparse.Namespace) -> str:
    links, terms = _scraping.seeds_and_terms(options)
    pages = scraper.scrape(links, terms, options.datadir, **_scraping.scraping(options))
    return _scraping.finish(pages, options)
