"""The option --count-by, and the bars that it draws on a terminal."""

import argparse
import sys
from typing import Any

from linkweave import _native
from linkweave._tables import Source, frame
from linkweave.commands import _options

MAX_BARS = 50
#: In characters.
MAX_BAR_LENGTH = 60
MAX_LABEL_LENGTH = 40


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--count-by",
        action="append",
        metavar="COLUMNS",
        help="write only the number of rows for each value of these columns, which have commas between them; "
        "to count dates by period, write COLUMN:day, COLUMN:month or COLUMN:year (default: write the rows)",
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
    """Draw a bar for each row. A row has its values, and then their count."""
    import shutil

    if not frequencies:
        return ""
    labels = _labels(frequencies[:MAX_BARS])
    counts = [row[-1] for row in frequencies[:MAX_BARS]]
    if others := frequencies[MAX_BARS:]:
        labels.append(f"({len(others):,} others)")
        counts.append(sum(row[-1] for row in others))

    total = sum(counts)
    largest = max(counts)
    label_width = max(map(len, labels))
    count_width = len(f"{largest:,}")
    columns = shutil.get_terminal_size().columns
    lines = []
    for label, count in zip(labels, counts, strict=True):
        figures = f"{label:<{label_width}}  {count:>{count_width},}  {count / total:>6.1%}  "
        room = min(MAX_BAR_LENGTH, columns - 1 - len(figures))
        length = max(1, round(count / largest * room))
        lines.append(f"{figures}{'■' * length}\n")
    return "".join(lines)


def _labels(frequencies: list[tuple[Any, ...]]) -> list[str]:
    rows = [[_shown(value) for value in row[:-1]] for row in frequencies]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows]


def _shown(value: str | None) -> str:
    # Control characters in a cell must not reach the terminal.
    text = "".join(character if character.isprintable() else " " for character in value or "")
    return text[:MAX_LABEL_LENGTH] or "(empty)"
