"""The arguments that several actions of `linkweave corpus` share."""

import argparse
from collections.abc import Callable
from typing import Any

from linkweave.commands import _crawler, _inputs, _options

#: A function that adds one argument, or a group of them, to a parser.
Argument = Callable[[argparse.ArgumentParser], object]


def argument(*names: str, **details: Any) -> Argument:
    return lambda parser: parser.add_argument(*names, **details)


def optional_entities(default: str, name: str = "ids") -> Argument:
    return argument(name, nargs="*", metavar="ENTITY", help=f"the entities, as ids or URLs (default: {default})")


def job(about: str, *, default: str) -> Argument:
    return argument(
        "--job",
        type=_options.count,
        action="append",
        metavar="N",
        help=f"{about}; can be repeated (default: {default})",
    )


def category(about: str) -> Argument:
    return argument("-c", "--category", help=about)


def step_or_last(text: str) -> int | str:
    return text if text == "last" else _options.count(text)


ENTITY = argument("id", metavar="ENTITY", help="the entity, as its id or as one of its URLs")
ENTITIES = argument("ids", nargs="+", metavar="ENTITY", help="the entities, as ids or URLs")
IN_ENTITIES = optional_entities("the IN entities")
ONLY_ENTITY = argument(
    "--entity",
    dest="ids",
    action="append",
    metavar="ENTITY",
    help="include only this entity; can be repeated (default: all)",
)
STATUS = argument(
    "--status",
    type=_options.names,
    help="the statuses of the entities to include, with commas between them: IN, UNDECIDED, OUT, DISCOVERED or all "
    "(default: IN)",
)
TAG = argument(
    "--tag",
    dest="tags",
    action="append",
    metavar="[CATEGORY=]VALUE",
    help="include only the entities that have this tag; can be repeated (default: any tags)",
)

PREFIX = argument("prefix", help="the prefix, such as example.org/news")
PAGE = argument("url", help="the URL of the page")
NEW_ENTITIES = [
    argument("urls", nargs="+", metavar="URL", help="the URLs, or one file of them; write - for standard input"),
    argument(
        "--boundary",
        help="how much of each URL defines its entity: auto, domain, subdomain, path-N or page "
        "(default: auto, which is the whole URL without the name of a home page)",
    ),
    argument("-s", "--select", dest="column", metavar="COLUMN", help=_inputs.SELECT_HELP),
]

CRAWLER: list[Argument] = [_crawler.add_crawling, _crawler.add_web_archive]
WARC = argument("--warc", type=_options.writable, metavar="FILE", help=_crawler.WARC_HELP)
CONTENT_TO_KEEP = [
    argument(
        "--text", action=argparse.BooleanOptionalAction, help="whether to keep the text of each page (default: keep it)"
    ),
    argument("--html", action="store_true", help="also keep the HTML of each page"),
]

ROW_RANGE = [
    argument("--limit", type=_options.count, metavar="N", help="the most rows to write (default: all)"),
    argument("--offset", type=int, metavar="N", help="how many rows to skip at the start (default: 0)"),
]
DATES = [
    argument("--at", dest="date", metavar="DATE", help="read the corpus as it was seen at this date (default: now)"),
    argument("--since", metavar="DATE", help="leave out the captures from before this date (default: keep them all)"),
]

TEXT_FILTERS = [
    STATUS,
    TAG,
    ONLY_ENTITY,
    argument("--main", action="store_true", help="look only at the main text, and not at comments and captions"),
    argument("--navigation", action="store_true", help="also look at menus and footers"),
]
REPEATS = argument(
    "--repeats", action="store_true", help="count a text on every page that repeats it (default: only on its own page)"
)
TERMS: list[Argument] = [
    argument(
        "terms",
        nargs="+",
        metavar="TERM",
        help="the words or phrases to look for, or one file of them; a term matches at the start of a word",
    ),
    argument(
        "--except",
        dest="exceptions",
        action="append",
        metavar="REGEX",
        help="do not count a term inside a match of this regular expression; can be repeated "
        "(default: only copyright notices)",
    ),
    _inputs.add_reading,
]
