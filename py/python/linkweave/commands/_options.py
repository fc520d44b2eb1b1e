"""The types of arguments, and the options that say where and how a command writes its result."""

import argparse
import os
from typing import Any

from linkweave import _native, _tables
from linkweave._feedback import say
from linkweave._tables import Destination
from linkweave.commands import _signals
from linkweave.errors import LinkweaveError

#: A number with at most this many digits fits in 64 bits.
MAX_DIGITS = 18
MAX_PORT = 65535
THREADS_HELP = "the number of threads to use (default: one for each processor core)"
PORT_HELP = "the port to listen on (default: any free port)"


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= MAX_DIGITS):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def names(text: str) -> list[str]:
    """Split a list that has commas between its items."""
    return [name.strip() for name in text.split(",") if name.strip()]


def writable(path: str) -> str:
    """Check the path of an output file, so that a mistake is reported before the work and not after it."""
    if not os.path.isdir(os.path.dirname(path) or "."):  # noqa: PTH112, PTH120 - pathlib is slow to import
        raise argparse.ArgumentTypeError(f"the folder of {path} does not exist")
    try:
        if path != "-":
            _native.check_output(path)
    except (LinkweaveError, OSError) as error:
        raise argparse.ArgumentTypeError(cause_of(error)) from None
    return path


def _file_or_standard_output(path: str) -> str | None:
    return None if path == "-" else writable(path)


def cause_of(error: Exception) -> str:
    """The message of an error, without the number that Python puts before an `OSError`."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def add_common(parser: argparse.ArgumentParser, writes_table: bool = True) -> None:
    group = parser.add_argument_group("output")
    if writes_table:
        _add_table_output(group)
    group.add_argument("-t", "--threads", type=count, default=0, metavar="N", help=THREADS_HELP)
    add_quiet(group)


def _add_table_output(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "-o",
        "--output",
        type=_file_or_standard_output,
        metavar="FILE",
        help="write the table to this .csv, .tsv, .jsonl, .json or .parquet file; add .gz or .zst to compress it "
        "(default: CSV on standard output)",
    )
    add_excel(group)


def add_excel(group: argparse._ActionsContainer) -> None:
    about = "write the CSV so that Excel shows accented letters correctly, and runs no cell as a formula"
    group.add_argument("--excel", action="store_true", default=False, help=about)


def add_quiet(group: argparse._ActionsContainer) -> None:
    group.add_argument("-q", "--quiet", action="store_true", help="do not show the progress or the summary")


def destination(options: argparse.Namespace) -> Destination:
    return Destination(options.output, options.excel)


def write(result: Any, path: str | None, excel: bool = False) -> None:
    if _signals.received is not None:
        (path,) = paths_for_partial_result([path])
    _tables.write(result, Destination(None if path == "-" else path, excel))


def paths_for_partial_result(paths: list[str | None]) -> list[str | None]:
    """Choose where the files of an interrupted command go, so that they replace no older result.

    If any of the files exists, all of them get other names. Otherwise an old file and a new one could seem a pair.
    """
    if not any(path and os.path.isfile(path) for path in paths):  # noqa: PTH113
        return paths
    new_paths: list[str | None] = []
    for path in paths:
        if path is None or _is_stream(path):
            new_paths.append(path)
            continue
        new_path = _native.unused_name(path, "interrupted")
        say(f"linkweave: the result is partial, so it goes to {new_path} and not to {path}")
        new_paths.append(new_path)
    return new_paths


def _is_stream(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not os.path.isfile(path))  # noqa: PTH110, PTH113
