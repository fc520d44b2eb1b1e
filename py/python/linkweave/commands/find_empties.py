"""List the scraped pages that failed, that may be cut short, or that have no passage.

The command writes a JSON list, in which each item is [site, area, page_id, source]. Use --table to get the reasons too.

Example:
  linkweave find-empties data empties.json --table reasons.csv
"""

import argparse

from linkweave import scraper
from linkweave.commands import _options, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR", help=_scraping.DATADIR_HELP)
    parser.add_argument(
        "outfile",
        nargs="?",
        default="-",
        metavar="OUT.json",
        type=_options.writable,
        help="the JSON file to write (default: standard output)",
    )
    _scraping.add_output(parser, "the pages and the reasons")


def run(options: argparse.Namespace) -> str:
    outfile = None if options.outfile == "-" else options.outfile
    empties = scraper.find_empties(options.datadir, outfile, quiet=options.quiet)
    _scraping.finish(empties, options)
    if outfile is None and options.table != "-":
        print(scraper.as_json(empties), end="")
    return ""
