"""The options that say how a command reads its tables, and how it finds and matches the URLs in them."""

import argparse
import warnings
from collections.abc import Iterable
from typing import Any

from linkweave import _native
from linkweave._tables import Source, delimiter_byte
from linkweave.errors import LinkweaveError, LinkweaveWarning

#: The names of the options that `add_reading` adds.
READING = ("delimiter", "encoding", "no_headers", "quoting", "records")
FILES_HELP = "the table of URLs; several files are read as one table (default: standard input)"
ARCHIVES_HELP = "an archive file, which can be compressed, or a folder or a pattern; write - for standard input"
SELECT_HELP = "the column of the file that has the URLs (default: found automatically)"


def add_reading(parser: argparse.ArgumentParser, *, long_only: bool = False) -> None:
    """With `long_only`, leave out `-d` and `--no-headers`. The scraper's commands use `-d` for their data folder."""
    group = parser.add_argument_group("reading tables", argument_default=None)
    delimiter_flags = ["--delimiter"] if long_only else ["-d", "--delimiter"]
    group.add_argument(
        *delimiter_flags,
        metavar="CHAR",
        help=r"the character between cells; write \t for a tab (default: found from the file)",
    )
    group.add_argument(
        "--encoding",
        metavar="NAME",
        help="the encoding of the text, such as windows-1252 (default: found from the file)",
    )
    group.add_argument(
        "--quoting",
        choices=["double", "backslash", "none"],
        help="whether a quote inside a cell is written twice, has a backslash before it, or is plain text "
        "(default: found from the file)",
    )
    group.add_argument(
        "--records",
        metavar="PATH",
        help="for JSON, the name of the list whose items are the rows (default: each top-level record is a row)",
    )
    if long_only:
        parser.set_defaults(no_headers=False)
    else:
        about = "read the first row as data; give columns by their numbers, which start at 0"
        group.add_argument("-n", "--no-headers", action="store_true", default=False, help=about)


def sources(tables: Iterable[str | list[str]], options: argparse.Namespace) -> list[Source]:
    """Make a source of each table. A list of paths is one table. `-` and an empty list mean standard input."""
    paths = [[table] if isinstance(table, str) else table or ["-"] for table in tables]
    if sum(files.count("-") for files in paths) > 1:
        raise LinkweaveError("only one file can be standard input (-)")
    if any("-" in files and len(files) > 1 for files in paths):
        raise LinkweaveError("standard input (-) cannot be one of several files")

    template = Source(
        delimiter=delimiter_byte(options.delimiter),
        encoding=options.encoding,
        header=not options.no_headers,
        quoting=options.quoting,
        records=options.records,
    )
    inputs = [template._replace(paths=None if files == ["-"] else files) for files in paths]
    if output := getattr(options, "output", None):
        for table in inputs:
            _native.check_not_among(output, table)
    return inputs


def source(path: str | None, options: argparse.Namespace) -> Source | None:
    return None if path is None else sources([path], options)[0]


def archive_paths(paths: list[str]) -> list[str]:
    """The reader of archive files takes only paths, so standard input is given by its path."""
    return ["/dev/stdin" if path == "-" else path for path in paths]


def add_finding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--in-text",
        action="store_true",
        help="look for URLs inside the text of the column, which can be prose, Markdown or HTML",
    )
    parser.add_argument(
        "--also",
        action="append",
        default=[],
        metavar="COLUMN",
        help="read URLs from this column too; can be repeated (default: no other column)",
    )


def finding(column: str | None, options: argparse.Namespace) -> dict[str, Any]:
    """The arguments that tell a join where the URLs are."""
    if column is None and options.also:
        raise LinkweaveError("--also needs a first column of URLs: name it with -s")
    return {"urls": None if column is None else [column, *options.also], "in_text": options.in_text}


def add_matching(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("matching")
    rules = group.add_mutually_exclusive_group()
    rules.add_argument(
        "-S",
        "--simplified",
        action="store_true",
        help="ignore differences in http or https, in the port and in www (this is the default)",
    )
    rules.add_argument(
        "--strict",
        action="store_true",
        help="treat URLs as different if they differ in http or https, in the port or in www; "
        "do not match other names of the same site, and do not open wrapped links",
    )
    group.add_argument(
        "-i",
        "--ignore-case",
        action="store_true",
        help="ignore letter case in the whole URL (default: only up to the end of the host name)",
    )
    group.add_argument(
        "--sep",
        metavar="TEXT",
        help="the text that separates several prefixes in one cell (default: white space, |, comma or semicolon)",
    )


def matching(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments that tell a list of entities how to match."""
    return {"sep": options.sep, "strict": options.strict, "ignore_case": options.ignore_case}


def prefixes(texts: list[str], **rules: Any) -> _native.Entities:
    """Read prefixes that were typed as arguments. One that cannot be read is an error, and not just a warning."""
    try:
        with warnings.catch_warnings(action="error", category=LinkweaveWarning):
            return _native.Entities(Source("the prefixes", texts=texts), **rules)
    except LinkweaveWarning:
        raise LinkweaveError(f"{' or '.join(map(repr, texts))} is not a prefix such as example.org/news") from None
