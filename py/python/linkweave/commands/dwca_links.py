"""List the links between identifiers in Darwin Core archives.

The command writes a link from each record to each identifier that the record holds. The columns are start_id, link_rel
and end_id.

Example:
  linkweave dwca-links museum.zip herbarium.tar.gz -o links.csv
"""

import argparse

from linkweave import _native
from linkweave.commands import _options
from linkweave.dwca import Terms


def configure(parser: argparse.ArgumentParser) -> None:
    about = "a Darwin Core archive: a zip file, a tar.gz file, a folder or a meta.xml"
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help=about)
    add_terms(parser)
    _options.add_common(parser)


def add_terms(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("Darwin Core archives")
    group.add_argument(
        "--terms",
        type=_options.names,
        action="extend",
        help="the terms whose values are the identifiers, as URIs or short names with commas between them "
        "(default: twelve usual terms, such as catalogNumber)",
    )
    group.add_argument(
        "--term-as-rel", action="store_true", help="write the term in the column link_rel (default: write 'refers')"
    )
    group.add_argument(
        "--qualify-codes",
        action="store_true",
        help="put the institution before collection codes and catalogue numbers, to keep two museums apart",
    )


def terms_of(options: argparse.Namespace) -> Terms:
    return Terms(options.terms, options.term_as_rel, options.qualify_codes)


def run(options: argparse.Namespace) -> str:
    return _native.Archives(options.archives, terms_of(options)).write(_options.destination(options))
