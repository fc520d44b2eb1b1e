"""List the links in WARC, ARC, WAT and WACZ files.

The command writes a row for each link of each capture. The columns are source, target, text, place and fetched_at.
A damaged record gives a warning with its position in the file, and the rest of the file is still read.

Examples:
  linkweave warc-links crawl/*.warc.gz -o links.parquet
  linkweave warc-links site.wacz --pages --text -o pages.csv
"""

import argparse

from linkweave import _defaults, _native
from linkweave.commands import _crawler, _inputs, _options
from linkweave.errors import LinkweaveError
from linkweave.warc import open_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help=_inputs.ARCHIVES_HELP)
    parser.add_argument("--pages", action="store_true", help="write a row for each response, instead of the links")
    parser.add_argument(
        "--text", action="store_true", help="with --pages, add a column with the visible text of each page"
    )
    about = _crawler.limit_help("max_bytes")
    parser.add_argument("--max-bytes", type=_options.count, default=_defaults.WARC_MAX_BYTES, metavar="N", help=about)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    if options.text and not options.pages:
        raise LinkweaveError("--text works only for the table of pages: add --pages")
    paths = _inputs.archive_paths(options.archives)
    destination = _options.destination(options)
    if destination.path is not None and _native.is_archive_name(destination.path):
        raise LinkweaveError(f"{destination.path}: the table would take an archive's name; use .csv or .parquet")
    writes_links = not options.pages
    return open_files(paths, options.max_bytes).write(writes_links, options.text, destination)
