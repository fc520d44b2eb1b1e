"""Draw links between identifiers from Darwin Core archives.

Writes start_id,link_rel,end_id: a link from each record to each identifier that it holds.

  linkweave dwca-links museum.zip herbarium.tar.gz -o links.csv
"""

import argparse

from linkweave import _native
from linkweave.commands import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help="a zip, a tar.gz, a folder or a meta.xml")
    _options.add_archive_reading(parser)
    _options.add_common(parser)


def open_archives(paths: list[str], options: argparse.Namespace) -> _native.Archives:
    return _native.Archives(
        paths, terms=options.terms, term_as_rel=options.term_as_rel, qualify_codes=options.qualify_codes
    )


def run(options: argparse.Namespace) -> str:
    return open_archives(options.archives, options).write(options.output)
