"""Join each URL to the entity whose prefix is the longest that it begins with.

The URL file streams through in its own order, whatever its size. Either file may be - for standard input.
Several URL files, a folder or a pattern are one table. A row with several URLs gives a row for each.

  linkweave url-join url tweets.csv homepage medias.csv -o joined.csv
  linkweave url-join text posts/ homepage medias.csv --in-text --left --reason
  linkweave url-join 'entities.urls[].expanded_url' *.jsonl homepage medias.csv --count-by politics,created_at:month
"""

import argparse

from linkweave import _native
from linkweave._tables import Source
from linkweave.commands import _counting, _options
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url_column", metavar="URL_COLUMN")
    parser.add_argument("urls", nargs="+", metavar="URL_FILE")
    parser.add_argument("prefix_column", metavar="PREFIX_COLUMN")
    parser.add_argument("entities", metavar="ENTITY_FILE")
    _options.add_finding(parser)
    parser.add_argument("--reason", action="store_true", help="add a column that says why a URL did not match")
    parser.add_argument("--left", action="store_true", help="keep the rows that match nothing too")
    parser.add_argument(
        "-L", "--prefix-left", default="", metavar="TEXT", help="put before the URL file's column names"
    )
    parser.add_argument("-R", "--prefix-right", default="", metavar="TEXT", help="likewise for the entity file's")
    parser.add_argument("--id", metavar="COLUMN", help="the column by which rows of the entity file are one entity")
    parser.add_argument(
        "--keep", type=_options.names, action="extend", metavar="COLUMNS", help="the entity file's columns to add"
    )
    _counting.add_option(parser)
    about = "give the accounts and sites behind the URLs that match nothing, with their counts"
    parser.add_argument("--unmatched", action="store_true", help=about)
    parser.add_argument(
        "--on-conflict",
        choices=["all", "first", "error"],
        default="all",
        help="when several entities claim a prefix (default: a row for each)",
    )
    _options.add_matching(parser)
    _options.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    if options.unmatched and options.count_by:
        raise LinkweaveError("give either --unmatched or --count-by, not both")
    urls, source = _options.sources([options.urls, options.entities], options)
    entities = _native.Entities(
        source._replace(records=None),
        prefix=options.prefix_column,
        id=options.id,
        sep=options.sep,
        strict=options.strict,
        ignore_case=options.ignore_case,
    )
    join = _native.Join(
        entities,
        **_options.finding(options.url_column, options),
        reason=options.reason,
        how="left" if options.left else "inner",
        on_conflict=options.on_conflict,
        keep=None if options.count_by else options.keep,
        left_prefix=options.prefix_left,
        right_prefix=options.prefix_right,
    )
    if options.unmatched:
        _native.write_table(Source("the actors", frame=join.unmatched(urls, None)), _options.destination(options))
        return ""
    return str(_counting.write(join, urls, options))
