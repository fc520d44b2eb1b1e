"""The option --count-by, and the bars that it draws on a terminal."""

import argparse
import sys
from typing import Any

from linkweave import _native
from linkweave._tables import Source, frame
from linkweave.commands import _options

MOST_BARS = 50


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--count-by",
        action="append",
        metavar="COLUMNS",
        help="count the rows by these columns, with commas between; DATE:day, DATE:month or DATE:year cuts a date",
    )


def write(join: _native.Join, urls: Source, options: argparse.Namespace) -> _native.Counts:
    """Writes the joined rows or, with --count-by, their counts."""
    if not options.count_by:
        return join.write(urls, _options.destination(options))
    if options.output or not sys.stdout.isatty():
        return join.write_count_by(urls, options.count_by, _options.destination(options))
    frequencies, counts = join.count_by(urls, options.count_by)
    print(bars(frame(frequencies).rows()), end="")
    return counts


def bars(frequencies: list[tuple[Any, ...]]) -> str:
    """Each row has its values, then their count."""
    import shutil

    total = sum(row[-1] for row in frequencies)
    rest = frequencies[MOST_BARS:]
    rows = list(zip(_labels(frequencies[:MOST_BARS]), (row[-1] for row in frequencies), strict=False))
    if rest:
        rows.append((f"({len(rest):,} others)", sum(row[-1] for row in rest)))
    most = max((count for _, count in rows), default=1)
    label_width = max((len(label) for label, _ in rows), default=0)
    lines = [f"{label:<{label_width}}  {count:>{len(f'{most:,}')},}  {count / total:>6.1%}  " for label, count in rows]
    columns = shutil.get_terminal_size().columns
    lengths = (max(1, round(count / most * min(60, columns - 1 - len(lines[0])))) for _, count in rows)
    return "".join(f"{line}{'■' * length}\n" for line, length in zip(lines, lengths, strict=True))


def _labels(frequencies: list[tuple[Any, ...]]) -> list[str]:
    rows = [[_shown(value) for value in row[:-1]] for row in frequencies]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows]


def _shown(value: str | None) -> str:
    # Control characters in a cell must not reach the terminal.
    return "".join(sign if sign.isprintable() else " " for sign in value or "")[:40] or "(empty)"
