"""Join a table of URLs to a table of entities, such as media outlets.

A URL belongs to the entity that has the longest prefix with which the URL begins. The table of URLs is read piece by
piece, so it can be of any size, and its rows keep their order. A row that has several URLs gives a row for each URL.
Write - for one of the two tables to read it from standard input.

Examples:
  linkweave url-join url tweets.csv homepage medias.csv -o joined.csv
  linkweave url-join text posts/ homepage medias.csv --in-text --left --reason
  linkweave url-join 'entities.urls[].expanded_url' *.jsonl homepage medias.csv --count-by politics,created_at:month
"""

import argparse

from linkweave import _native
from linkweave._tables import Source
from linkweave.commands import _counting, _inputs, _options
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url_column", metavar="URL_COLUMN", help="the column of URL_FILE that has the URLs")
    parser.add_argument(
        "urls",
        nargs="+",
        metavar="URL_FILE",
        help="the table of URLs; several files, a folder or a pattern are read as one table",
    )
    parser.add_argument(
        "prefix_column", metavar="PREFIX_COLUMN", help="the column of ENTITY_FILE that has the prefixes"
    )
    parser.add_argument("entities", metavar="ENTITY_FILE", help="the table of entities")
    _inputs.add_finding(parser)
    parser.add_argument(
        "--reason", action="store_true", help="add the column reason, which says why a URL matched or did not"
    )
    parser.add_argument("--left", action="store_true", help="also keep the rows that match no entity")
    _add_column_options(parser)
    _counting.add_option(parser)
    about = "write only the accounts and sites behind the URLs that match no entity, with their counts"
    parser.add_argument("--unmatched", action="store_true", help=about)
    parser.add_argument(
        "--on-conflict",
        choices=["all", "first", "error"],
        default="all",
        help="when several entities have the same prefix, write a row for all of them, write only the first, "
        "or stop with an error (default: %(default)s)",
    )
    _inputs.add_matching(parser)
    _inputs.add_reading(parser)
    _options.add_common(parser)


def _add_column_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("columns")
    group.add_argument(
        "-L",
        "--prefix-left",
        default="",
        metavar="TEXT",
        help="put this text before the names of the columns of URL_FILE (default: nothing)",
    )
    group.add_argument(
        "-R",
        "--prefix-right",
        default="",
        metavar="TEXT",
        help="put this text before the names of the columns of ENTITY_FILE (default: nothing)",
    )
    group.add_argument(
        "--id",
        metavar="COLUMN",
        help="the column of ENTITY_FILE that identifies an entity; rows with the same value are one entity "
        "(default: each row is an entity, unless rows with an id or a name differ only in their prefix)",
    )
    group.add_argument(
        "--keep",
        type=_options.names,
        action="extend",
        metavar="COLUMNS",
        help="the columns of ENTITY_FILE to add, with commas between them (default: all)",
    )


def run(options: argparse.Namespace) -> str:
    if options.unmatched and options.count_by:
        raise LinkweaveError("give either --unmatched or --count-by, not both")
    urls, source = _inputs.sources([options.urls, options.entities], options)
    entities = _native.Entities(
        source._replace(records=None),
        prefix=options.prefix_column,
        id=options.id,
        **_inputs.matching(options),
    )
    join = _native.Join(
        entities,
        **_inputs.finding(options.url_column, options),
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
