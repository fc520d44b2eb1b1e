"""Join each URL to the entity whose prefix is the longest that it begins with.

The URL file streams through in its own order, whatever its size. Either file may be - for standard input.

  linkweave url-join url tweets.csv homepage medias.csv -o joined.csv
  linkweave url-join url tweets.csv homepage medias.csv --count-by politics
"""

import argparse
import sys

from linkweave import _native
from linkweave._tables import frame
from linkweave.commands import _options

MOST_BARS = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url_column", metavar="URL_COLUMN")
    parser.add_argument("urls", metavar="URL_FILE")
    parser.add_argument("prefix_column", metavar="PREFIX_COLUMN")
    parser.add_argument("entities", metavar="ENTITY_FILE")
    parser.add_argument("--left", action="store_true", help="keep the rows that match nothing too")
    parser.add_argument(
        "-L", "--prefix-left", default="", metavar="TEXT", help="put before the URL file's column names"
    )
    parser.add_argument("-R", "--prefix-right", default="", metavar="TEXT", help="likewise for the entity file's")
    parser.add_argument("--id", metavar="COLUMN", help="the column by which rows of the entity file are one entity")
    parser.add_argument("--keep", type=_options.names, metavar="COLUMNS", help="the entity file's columns to add")
    parser.add_argument("--count-by", metavar="COLUMN", help="give how many joined rows have each value of a column")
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
    urls, source = _options.sources([options.urls, options.entities], options)
    entities = _native.Entities(
        source,
        prefix=options.prefix_column,
        id=options.id,
        sep=options.sep,
        strict=options.strict,
        ignore_case=options.ignore_case,
    )
    join = _native.Join(
        entities,
        url=options.url_column,
        how="left" if options.left else "inner",
        on_conflict=options.on_conflict,
        keep=None if options.count_by else options.keep,
        left_prefix=options.prefix_left,
        right_prefix=options.prefix_right,
    )
    if options.count_by is None:
        return join.write(urls, options.output)
    if options.output or not sys.stdout.isatty():
        return join.write_count_by(urls, options.count_by, options.output)
    frequencies, summary = join.count_by(urls, options.count_by)
    print(bars(frame(frequencies).rows()), end="")
    return summary


def bars(frequencies: list[tuple[str, int]]) -> str:
    import shutil

    total, rest = sum(count for _, count in frequencies), frequencies[MOST_BARS:]
    # Control characters in a cell must not reach the terminal.
    rows = [
        ("".join(c if c.isprintable() else " " for c in value)[:40] or "(empty)", count)
        for value, count in frequencies[:MOST_BARS]
    ]
    if rest:
        rows.append((f"({len(rest):,} others)", sum(count for _, count in rest)))
    most, label_width = max((count for _, count in rows), default=1), max((len(label) for label, _ in rows), default=0)
    lines = [f"{label:<{label_width}}  {count:>{len(f'{most:,}')},}  {count / total:>6.1%}  " for label, count in rows]
    columns = shutil.get_terminal_size().columns
    lengths = (max(1, round(count / most * min(60, columns - 1 - len(lines[0])))) for _, count in rows)
    return "".join(f"{line}{'■' * length}\n" for line, length in zip(lines, lengths, strict=True))
