"""List the links in WARC, ARC, WAT and WACZ files.

Writes source,target,text,place,fetched_at: a row for each link of each capture. A damaged record is reported
with its offset, and the rest is read.

  linkweave warc-links crawl/*.warc.gz -o links.parquet
  linkweave warc-links site.wacz --pages --text -o pages.csv
"""

import argparse

from linkweave import _native
from linkweave.commands import _options
from linkweave.errors import LinkweaveError
from linkweave.warc import MAX_BYTES, open_files


def configure(parser: argparse.ArgumentParser) -> None:
    about = "a file, plain, gzipped or zstd; a folder; a pattern; or - for standard input"
    parser.add_argument("archives", nargs="+", metavar="ARCHIVE", help=about)
    parser.add_argument("--pages", action="store_true", help="write a row for each answer, in place of the links")
    parser.add_argument("--text", action="store_true", help="with --pages, add each page's visible text")
    about = f"the largest page, after decompression (default: {MAX_BYTES})"
    parser.add_argument("--max-bytes", type=_options.count, default=MAX_BYTES, metavar="N", help=about)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    if options.text and not options.pages:
        raise LinkweaveError("--text is a column of the pages: add --pages")
    paths = ["/dev/stdin" if path == "-" else path for path in options.archives]
    destination = _options.destination(options)
    if destination.path is not None and _native.is_archive_name(destination.path):
        raise LinkweaveError(f"{destination.path}: the table would take an archive's name; use .csv or .parquet")
    return open_files(paths, options.max_bytes).write(not options.pages, options.text, destination)
