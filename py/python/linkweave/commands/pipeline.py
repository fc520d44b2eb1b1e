"""Run scrape, extract and refine, one after another.

The command collects the pages on your topics, takes out their text, and cuts out the passages that have a term.

Example:
  linkweave pipeline -l links.xlsx -t terms.csv -o data --table passages.csv
"""

import argparse

from linkweave import scraper
from linkweave.commands import _inputs, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-l", "--links", required=True, nargs="+", help=_scraping.LINKS_HELP)
    parser.add_argument("-t", "--terms", required=True, help=_scraping.TERMS_HELP)
    parser.add_argument(
        "-o", "-d", "--outdir", "--datadir", dest="datadir", default="data", help=_scraping.NEW_DATADIR_HELP
    )
    _scraping.add_main(parser)
    _scraping.add_context(parser, "-m")
    _scraping.add_scraping(parser)
    _inputs.add_reading(parser, long_only=True)
    _scraping.add_output(parser, "a row for each passage")


def run(options: argparse.Namespace) -> str:
    links, terms = _scraping.seeds_and_terms(options)
    given = _scraping.scraping(options) | {"main": options.main, "context": options.context}
    return _scraping.finish(scraper.pipeline(links, terms, options.datadir, **given), options)
