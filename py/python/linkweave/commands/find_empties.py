"""List the scraped pages that failed or have no passage.

Writes a JSON list of [site, area, page_id, source]. --table gives the reasons too.
"""

import argparse

from linkweave import scraper
from linkweave.commands import _options, _scraping


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("datadir", metavar="DATADIR")
    parser.add_argument(
        "outfile", nargs="?", default="-", metavar="OUT.json", type=_options.writable, help="default: standard output"
    )
    _scraping.add_output(parser, "the pages and the reasons")


def run(options: argparse.Namespace) -> str:
    outfile = None if options.outfile == "-" else options.outfile
    empties = scraper.find_empties(options.datadir, outfile, quiet=options.quiet)
    _scraping.finish(empties, options)
    if outfile is None and options.table != "-":
        print(scraper.as_json(empties), end="")
    return ""
