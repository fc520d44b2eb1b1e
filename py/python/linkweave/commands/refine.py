"""Cut the passages that have a term out of the extracted text.

The command reads DATADIR/all_text, and writes DATADIR/passages.

Example:
  linkweave refine data terms.csv --table passages.csv
"""

import argparse

from linkweave import scraper
from linkweave.commands import _inputs, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR", help=_scraping.DATADIR_HELP)
    parser.add_argument(
        "terms",
        nargs="?",
        metavar="TERMS",
        help="the file of terms (default: the terms that were last used in this folder)",
    )
    _scraping.add_context(parser, "-s")
    _scraping.add_exceptions(parser, default="as in the scrape")
    _inputs.add_reading(parser, long_only=True)
    _scraping.add_output(parser, "a row for each passage", has_threads=True)


def run(options: argparse.Namespace) -> str:
    _scraping.check_terms(options.terms)
    terms = _inputs.source(options.terms, options)
    passages = scraper.refine(
        options.datadir, terms, context=options.context, exceptions=options.exceptions, quiet=options.quiet
    )
    return _scraping.finish(passages, options)
