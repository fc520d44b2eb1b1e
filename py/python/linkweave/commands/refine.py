"""Cut the passages that hold a term out of extracted text.

Reads DATADIR/all_text and writes DATADIR/passages.

  linkweave refine data terms.csv --table passages.csv
"""

import argparse

from linkweave import scraper
from linkweave.commands import _options, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR")
    parser.add_argument("terms", nargs="?", metavar="TERMS", help="a file of terms (default: those last used)")
    _scraping.add_context(parser, "-s")
    _scraping.add_exceptions(parser)
    _options.add_reading(parser, long_only=True)
    _scraping.add_output(parser, "a row for each passage", pools=True)


def run(options: argparse.Namespace) -> str:
    _scraping.check_terms(options.terms)
    terms = _options.source(options.terms, options)
    passages = scraper.refine(
        options.datadir, terms, context=options.context, exceptions=options.exceptions, quiet=options.quiet
    )
    return _scraping.finish(passages, options)
