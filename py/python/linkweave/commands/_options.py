"""Options that several subcommands share."""

import argparse
import os
import warnings
from collections.abc import Iterable
from typing import Any

from linkweave import _native, _tables
from linkweave._feedback import say
from linkweave._settings import DEFAULTS
from linkweave._tables import Destination, Source, delimiter_byte
from linkweave.commands import _signals
from linkweave.errors import LinkweaveError, LinkweaveWarning

#: The options that `add_reading` adds.
READING = ("delimiter", "encoding", "no_headers", "quoting", "records")


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def destination(options: argparse.Namespace) -> Destination:
    return Destination(options.output, options.excel)


def write(result: Any, path: str | None, excel: bool = False) -> None:
    if _signals.received is not None:
        (path,) = beside_older_files([path])
    _tables.write(result, Destination(None if path == "-" else path, excel))


def beside_older_files(paths: list[str | None]) -> list[str | None]:
    """Where a partial result goes. If any of its files exists, all get other names, so that no pair is mixed."""
    if not any(path and os.path.isfile(path) for path in paths):  # noqa: PTH113
        return paths
    others: list[str | None] = []
    for path in paths:
        is_stream = path is None or path == "-" or (os.path.exists(path) and not os.path.isfile(path))  # noqa: PTH110, PTH113
        if path is not None and not is_stream:
            other = _native.unused_name(path, "interrupted")
            say(f"linkweave: the result is partial, so it goes to {other} and not to {path}")
            path = other
        others.append(path)
    return others


def writable(path: str) -> str:
    # Said now rather than after the work.
    if not os.path.isdir(os.path.dirname(path) or "."):  # noqa: PTH112, PTH120 - pathlib is slow to import
        raise argparse.ArgumentTypeError(f"the folder of {path} does not exist")
    try:
        if path != "-":
            _native.check_output(path)
    except (LinkweaveError, OSError) as error:
        raise argparse.ArgumentTypeError(cause_of(error)) from None
    return path


def cause_of(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)


def _output(path: str) -> str | None:
    return None if path == "-" else writable(path)


def add_common(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output")
    about = "write here: .csv, .tsv, .jsonl, .json or .parquet; add .gz or .zst to compress"
    group.add_argument("-o", "--output", type=_output, metavar="FILE", help=about)
    add_excel(group)
    group.add_argument("-t", "--threads", type=count, default=0, metavar="N", help="default: one for each core")
    group.add_argument("-q", "--quiet", action="store_true", help="show no progress and no summary")


def add_excel(group: Any) -> None:
    about = "write a CSV in which Excel shows accents as they are, and runs no formula"
    group.add_argument("--excel", action="store_true", default=False, help=about)


def add_finding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--in-text", action="store_true", help="find the URLs in the column's prose, Markdown or HTML")
    parser.add_argument("--also", action="append", default=[], metavar="COLUMN", help="another column of URLs")


def finding(column: str | None, options: argparse.Namespace) -> dict[str, Any]:
    """The arguments that tell a join where the URLs are."""
    if column is None and options.also:
        raise LinkweaveError("--also needs a first column of URLs: name it with -s")
    return {"urls": None if column is None else [column, *options.also], "in_text": options.in_text}


def add_reading(parser: argparse.ArgumentParser, long_only: bool = False) -> None:
    group = parser.add_argument_group("reading (all found from the file by default)", argument_default=None)
    letters = [] if long_only else ["-d"]
    group.add_argument(*letters, "--delimiter", metavar="CHAR", help=r"the character between cells; \t for a tab")
    group.add_argument("--encoding", metavar="NAME", help="such as windows-1252")
    about = "a quote inside a cell is written twice, has a backslash before it, or is plain text"
    group.add_argument("--quoting", choices=["double", "backslash", "none"], help=about)
    group.add_argument("--records", metavar="PATH", help="in JSON, the list whose items are the rows")
    if long_only:
        parser.set_defaults(no_headers=False)
    else:
        about = "the first row is data; columns count from 0"
        group.add_argument("-n", "--no-headers", action="store_true", default=False, help=about)


def add_matching(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("matching")
    rules = group.add_mutually_exclusive_group()
    rules.add_argument("-S", "--simplified", action="store_true", help="ignore scheme, port and www (the default)")
    rules.add_argument("--strict", action="store_true", help="tell apart schemes, ports, www, aliases and wrappers")
    group.add_argument("-i", "--ignore-case", action="store_true", help="ignore letter case after the host too")
    group.add_argument("--sep", metavar="TEXT", help="what splits a cell into prefixes (default: spaces | , ;)")


def add_crawling(parser: argparse.ArgumentParser, leave_out: Iterable[str] = (), browser: str = "never") -> None:
    """Only the options that are given appear in the result."""
    group = parser.add_argument_group("crawling", argument_default=argparse.SUPPRESS)
    for name, about in {
        "depth": "the most clicks from a start page",
        "delay": "seconds between two requests to a host",
        "per_host": "the most requests to one host at a time",
        "concurrency": "the most requests at a time",
        "max_pages": "the most pages to request on one site",
        "max_total": "the most pages to request in all",
        "retries": "how many more times to ask after a failure",
        "timeout": "seconds for a whole response",
        "max_bytes": "the largest page, after decompression",
    }.items():
        if name not in leave_out:
            kind, about = float if name in ("delay", "timeout") else int, f"{about} (default: {DEFAULTS[name]})"
            group.add_argument("--" + name.replace("_", "-"), type=kind, metavar="N", help=about)
    group.add_argument("--no-robots", dest="robots", action="store_false", help="do not obey robots.txt")
    group.add_argument("--user-agent", metavar="TEXT", help="who is asking; do add a way to reach you")
    group.add_argument("--cookies", metavar="FILE", help="a cookies.txt")
    group.add_argument("--allow-host", dest="allow_hosts", action="append", metavar="HOST", help="though it is private")
    group.add_argument("--browser", choices=["never", "auto", "always"], help=f"use Chromium (default: {browser})")
    group.add_argument("--chromium", metavar="PROGRAM", help="default: LINKWEAVE_CHROMIUM, or one that is installed")


def add_web_archive(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a web archive", argument_default=argparse.SUPPRESS)
    about = "wayback, arquivo, commoncrawl, or the URL of a pywb or Memento server; --delay is then for the archive"
    group.add_argument("--archive", metavar="NAME", help=about)
    group.add_argument(
        "--at",
        metavar="DATE",
        help="take the captures nearest to the end of this day, month or year (default: the latest)",
    )
    group.add_argument("--window", type=float, metavar="DAYS", help="how far from it they may be (default: 90)")


def crawling(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in DEFAULTS or name == "cookies"}


def add_archive_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("Darwin Core archives")
    group.add_argument("--terms", type=names, action="extend", help="URIs or short names, with commas between")
    group.add_argument("--term-as-rel", action="store_true", help="make the term the link_rel, in place of 'refers'")
    group.add_argument("--qualify-codes", action="store_true", help="put the institution before codes and numbers")


def sources(tables: Iterable[str | list[str]], options: argparse.Namespace) -> list[Source]:
    """Tables by their paths. A list of paths is one table, and `-` or an empty list is standard input."""
    paths = [[table] if isinstance(table, str) else table or ["-"] for table in tables]
    if sum(files.count("-") for files in paths) > 1:
        raise LinkweaveError("only one file can be standard input (-)")
    if any("-" in files and len(files) > 1 for files in paths):
        raise LinkweaveError("standard input (-) cannot be one of several files")
    told = Source(
        delimiter=delimiter_byte(options.delimiter),
        encoding=options.encoding,
        header=not options.no_headers,
        quoting=options.quoting,
        records=options.records,
    )
    found = [told._replace(paths=None if files == ["-"] else files) for files in paths]
    if output := getattr(options, "output", None):
        for table in found:
            _native.check_not_among(output, table)
    return found


def source(path: str | None, options: argparse.Namespace) -> Source | None:
    return None if path is None else sources([path], options)[0]


def prefixes(texts: list[str], **rules: Any) -> _native.Entities:
    """Prefixes typed as arguments, of which one that cannot be read is an error."""
    try:
        with warnings.catch_warnings(action="error", category=LinkweaveWarning):
            return _native.Entities(Source("the prefixes", texts=texts), **rules)
    except LinkweaveWarning:
        raise LinkweaveError(f"{' or '.join(map(repr, texts))} is not a prefix such as example.org/news") from None
