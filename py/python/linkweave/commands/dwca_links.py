"""Draw links between identifiers from Darwin Core archives.

Writes start_id,link_rel,end_id: a link from each record to each identifier that it holds.

  linkweave dwca-links museum.zip herbarium.tar.gz -o links.csv
"""

import argparse

from linkweave import _native
from linkweave.commands import _options
from linkweave.dwca import Terms


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help="a zip, a tar.gz, a folder or a meta.xml")
    _options.add_archive_reading(parser)
    _options.add_common(parser)


def terms_of(options: argparse.Namespace) -> Terms:
    return Terms(options.terms, options.term_as_rel, options.qualify_codes)


def run(options: argparse.Namespace) -> str:
    return _native.Archives(options.archives, terms_of(options)).write(_options.destination(options))
