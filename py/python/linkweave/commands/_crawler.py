"""The crawler's options, for all the commands that fetch pages.

An option that the user leaves out is absent from the parsed arguments, so that the native code chooses its default.
"""

import argparse
from collections.abc import Iterable
from typing import Any

from linkweave import _defaults

WARC_HELP = "add every response to this WARC file (default: write none)"
#: The options that take a number, each with its help.
LIMITS = {
    "depth": "the most clicks to go from a start page; 0 fetches only the start pages",
    "delay": "the seconds to wait between two requests to a host",
    "per_host": "the most requests to send to one host at the same time",
    "concurrency": "the most requests to send at the same time, over all hosts",
    "max_pages": "the most pages to request on one site",
    "max_total": "the most pages to request in the whole crawl",
    "retries": "how many more times to request a URL after a temporary failure",
    "timeout": "the most seconds to wait for a whole response",
    "max_bytes": "the size of the largest page to read, in bytes after decompression",
}
IN_SECONDS = ("delay", "timeout")


def add_crawling(
    parser: argparse.ArgumentParser, *, leave_out: Iterable[str] = (), browser: str = "never", inherited: str = ""
) -> None:
    """`inherited` is for a command that repeats an earlier crawl. The help then gives it as the default."""
    group = parser.add_argument_group("crawling", argument_default=argparse.SUPPRESS)
    for name in LIMITS:
        if name not in leave_out:
            flag = "--" + name.replace("_", "-")
            kind = float if name in IN_SECONDS else int
            group.add_argument(flag, type=kind, metavar="N", help=limit_help(name, inherited))

    group.add_argument("--no-robots", dest="robots", action="store_false", help="do not obey the sites' robots.txt")
    group.add_argument(
        "--user-agent",
        metavar="TEXT",
        help="the name that the crawler gives to the sites; please include a way to reach you "
        f"(default: {inherited or 'linkweave and its version'})",
    )
    group.add_argument("--cookies", metavar="FILE", help="send the cookies in this cookies.txt file (default: none)")
    group.add_argument(
        "--allow-host",
        dest="allow_hosts",
        action="append",
        metavar="HOST",
        help="fetch this host even if it is on this machine or on a private network; can be repeated "
        f"(default: {inherited or 'only the hosts of the start pages'})",
    )
    group.add_argument(
        "--browser",
        choices=["never", "auto", "always"],
        help="when to read a page in Chromium, so that its scripts run; auto does so for pages that are nearly empty "
        f"(default: {inherited or browser})",
    )
    group.add_argument(
        "--chromium",
        metavar="PROGRAM",
        help="the path of the browser (default: the variable LINKWEAVE_CHROMIUM, or else a browser that is installed)",
    )


def limit_help(name: str, inherited: str = "") -> str:
    default = "no limit" if _defaults.CRAWLER[name] is None else _defaults.CRAWLER[name]
    return f"{LIMITS[name]} (default: {inherited or default})"


def add_web_archive(parser: argparse.ArgumentParser, *, inherited: str = "") -> None:
    default_window = inherited or f"{_defaults.WINDOW:g}"
    group = parser.add_argument_group("reading a web archive", argument_default=argparse.SUPPRESS)
    group.add_argument(
        "--archive",
        metavar="NAME",
        help="read this web archive: wayback, arquivo, commoncrawl, or the URL of a pywb or Memento server; "
        f"--delay is then the time between two requests to the archive (default: {inherited or 'read the live web'})",
    )
    group.add_argument(
        "--at",
        metavar="DATE",
        help="take the captures that are nearest to the end of this day, month or year "
        f"(default: {inherited or 'the latest captures'})",
    )
    group.add_argument(
        "--window",
        type=float,
        metavar="DAYS",
        help=f"how many days before or after that date a capture may be (default: {default_window})",
    )


def crawling(options: argparse.Namespace) -> dict[str, Any]:
    """The crawler's options that the user gave."""
    return {name: value for name, value in vars(options).items() if name in _defaults.CRAWLER or name == "cookies"}
