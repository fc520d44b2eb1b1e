"""Build, curate and read a web corpus, in one file.

An ENTITY is an id, or a URL in it. Tables go to standard output or -o.

  linkweave corpus add ipcc.linkweave institutions.csv --tags Country
  linkweave corpus crawl ipcc.linkweave --depth 1
  linkweave corpus entities ipcc.linkweave --status discovered
  linkweave corpus search ipcc.linkweave '"sea level" rise' -glacier
  linkweave corpus changes ipcc.linkweave 2024-06-30 --table links
  linkweave corpus export ipcc.linkweave network.gexf
"""

from __future__ import annotations

import argparse
import datetime as dt
import os
from collections.abc import Callable
from typing import Any

from linkweave._feedback import counted
from linkweave._tables import Destination, require_file
from linkweave.commands import _options
from linkweave.corpus import Corpus, CorpusAt
from linkweave.crawling import ends_as_table, names_a_table
from linkweave.errors import LinkweaveError

Argument = Callable[[argparse.ArgumentParser], object]


def _argument(*names: str, **details: Any) -> Argument:
    return lambda parser: parser.add_argument(*names, **details)


def _entities(count: str) -> Argument:
    return _argument("ids", nargs=count, metavar="ENTITY")


def _step(text: str) -> int | str:
    return text if text == "last" else _options.count(text)


ENTITY, PREFIX, URL = _argument("id", metavar="ENTITY"), _argument("prefix"), _argument("url")
URLS = _argument("urls", nargs="+", metavar="URL", help="URLs; or one file of them, - for standard input")
BOUNDARY = _argument("--boundary", help="auto (the default), domain, subdomain, path-N or page")
COLUMN = _argument("-s", "--select", dest="column", metavar="COLUMN", help="the file's column of URLs")
STATUS = _argument("--status", type=_options.names, help="IN (the default), UNDECIDED, OUT, DISCOVERED or all")
CATEGORY = _argument("-c", "--category")
JOB = _argument("--job", type=_options.count, action="append", metavar="N")
WARC = _argument("--warc", type=_options.writable, metavar="FILE", help="add every response to this WARC file")
CRAWLED = _argument("--crawled", action=argparse.BooleanOptionalAction)
WINDOW = [
    _argument("--limit", type=_options.count, metavar="N", help="the most rows to write"),
    _argument("--offset", type=int, metavar="N", help="how many rows to leave out before those"),
]
TAG = _argument("--tag", dest="tags", action="append", metavar="[CATEGORY=]VALUE")
ONE_ENTITY = _argument("--entity", dest="ids", action="append", metavar="ENTITY", help="only this one; may be repeated")
KEEP_TEXT = _argument("--text", action=argparse.BooleanOptionalAction, help="keep each page's text, as by default")
KEEP_HTML = _argument("--html", action="store_true", help="keep each page's markup too")
DATES = [
    _argument("--at", dest="date", metavar="DATE", help="read the corpus as it was seen then"),
    _argument("--since", metavar="DATE", help="leave out the captures from before then"),
]
TEXT = [
    STATUS,
    TAG,
    ONE_ENTITY,
    _argument("--main", action="store_true", help="only each page's main text"),
    _argument("--navigation", action="store_true", help="menus and footers too"),
]
REPEATS = _argument("--repeats", action="store_true", help="count a paragraph on every page that has it")
TERMS = [
    _argument("terms", nargs="+", metavar="TERM", help="stems or phrases; or one table of them"),
    _argument("--except", dest="exceptions", action="append", metavar="REGEX", help="a term inside this is no hit"),
    _options.add_reading,
]
QUERY_HELP = (
    "words that a page must all have; a stem*; this OR that; -word to leave out the pages that have it. "
    """A phrase needs quotes inside quotes, as the shell removes the outer ones: '"sea level"'"""
)
CRAWLER = [_options.add_crawling, _options.add_web_archive]
READING = _options.add_reading

#: Each action is the method of that name. Its arguments are named as the method's.
ACTIONS: dict[str, list[Argument]] = {
    "propose": [URLS, BOUNDARY, COLUMN, READING],
    "add": [URLS, BOUNDARY, COLUMN, _argument("--tags", type=_options.names, metavar="COLUMNS"), READING],
    "check": [_entities("*"), *CRAWLER],
    "crawl": [
        _entities("*"),
        _argument("--refresh", action="store_true", help="fetch stored pages again"),
        KEEP_TEXT,
        KEEP_HTML,
        WARC,
        *CRAWLER,
    ],
    "jobs": DATES,
    "retry": [_entities("*"), JOB, WARC, *CRAWLER],
    "cancel": [_entities("*"), JOB],
    "add-page": [URL, _argument("html", metavar="FILE"), _argument("--at", metavar="DATE", help="when it was saved")],
    "add-warc": [
        _argument("paths", nargs="+", metavar="ARCHIVE", help="a file, a folder, a pattern, or - for standard input"),
        _argument("--scope", action="append", metavar="PREFIX", help="may be repeated; or one table of prefixes"),
        _argument("--status", type=_options.names, help="only the pages of the entities with this status, such as IN"),
        ONE_ENTITY,
        KEEP_TEXT,
        KEEP_HTML,
        _argument("--max-bytes", type=_options.count, metavar="N", help="the largest page, after decompression"),
    ],
    "overview": DATES,
    "entities": [
        STATUS,
        _argument("--search", metavar="TEXT"),
        TAG,
        _argument("--untagged", action="append", metavar="CATEGORY"),
        CRAWLED,
        *WINDOW,
        *DATES,
    ],
    "pages": [
        _argument("id", nargs="*", metavar="ENTITY"),
        CRAWLED,
        _argument("--search", metavar="TEXT", help="a text in the URL"),
        _argument("--text", action=argparse.BooleanOptionalAction, help="fill the column text, as by default"),
        _argument("--html", action="store_true", help="fill the column html"),
        *WINDOW,
        *DATES,
    ],
    "captures": [URL, *DATES],
    "links": [
        _argument("--source", metavar="ENTITY"),
        _argument("--target", metavar="ENTITY"),
        _argument("--place", choices=["content", "navigation"]),
        *WINDOW,
        *DATES,
    ],
    "search": [
        _argument("query", nargs="+", help=QUERY_HELP),
        *TEXT,
        REPEATS,
        *WINDOW,
        _argument("--snippets", type=int, metavar="N", help="how many rows have a snippet; by default 1000"),
        *DATES,
    ],
    "passages": [
        *TERMS,
        _argument("--context", type=int, metavar="N", help="the sentences on each side of a hit; by default 5"),
        *TEXT,
        REPEATS,
        *DATES,
    ],
    "mentions": [
        *TERMS,
        _argument("--by-area", action="store_true", help="a column for each area, and not for each term"),
        *TEXT,
        REPEATS,
        *DATES,
    ],
    "changes": [
        _argument("before", metavar="DATE"),
        _argument("after", nargs="?", metavar="LATER", help="by default, now"),
        _argument("--table", dest="part", choices=["pages", "links", "entities"], help="by default pages"),
        _argument("--plot", type=_options.writable, metavar="FILE", help="draw both dates into this picture"),
        _argument("--color", metavar="CATEGORY", help="the tags, or another attribute, that colour the picture"),
        _argument("--since", metavar="DATE", help="on the later date, leave out the captures from before this one"),
        _argument("--links", choices=["all", "content", "navigation"]),
        *TEXT,
    ],
    "set-status": [_entities("+"), _argument("status")],
    "rename": [ENTITY, _argument("name")],
    "merge": [_entities("+"), _argument("--into", metavar="ENTITY")],
    "add-prefix": [ENTITY, PREFIX],
    "remove-prefix": [PREFIX],
    "move-prefix": [_argument("old"), _argument("new")],
    "add-start-page": [ENTITY, URL],
    "remove-start-page": [ENTITY, URL],
    "add-rule": [PREFIX, _argument("boundary")],
    "remove-rule": [PREFIX],
    "rules": [],
    "tag": [_entities("+"), _argument("value"), CATEGORY],
    "untag": [_entities("+"), _argument("--value"), CATEGORY],
    "tag-by-tld": [_entities("*"), CATEGORY],
    "recode": [
        _argument("category"),
        _argument("into"),
        _argument("mapping", nargs="+", metavar="OLD=NEW"),
        _argument("--default", metavar="NEW"),
    ],
    "set-tags": [
        _argument("table"),
        _argument("--id", metavar="COLUMN"),
        _argument("--columns", type=_options.names),
        READING,
    ],
    "import-hyphe": [_argument("entities"), _argument("network", nargs="?"), READING],
    "export": [_argument("path", metavar="FILE"), STATUS, *DATES],
    "history": [],
    "undo": [JOB, _argument("--step", type=_step, metavar="N", help="a step of the history, or last")],
    "redo": [_argument("--step", type=_options.count, metavar="N", help="a step of the history")],
}
#: Options that choose what an action is called on, or what is done with its result.
NOT_ARGUMENTS = ("date", "since", "part", "plot", "color")
CREATING = ("add", "add-page", "add-rule", "add-warc", "import-hyphe", "propose")


def configure(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, arguments in ACTIONS.items():
        about = (getattr(Corpus, name.replace("-", "_")).__doc__ or "").partition("\n")[0].replace("`", "")
        action = actions.add_parser(name, help=about, description=about, argument_default=argparse.SUPPRESS)
        action.add_argument("corpus", metavar="CORPUS", help="its file")
        for add in arguments:
            add(action)
        _options.add_common(action)
        action.set_defaults(run=run, action=name, output=None, quiet=False)
    return actions.choices


def run(options: argparse.Namespace) -> str:
    if options.action not in CREATING:
        os.stat(options.corpus)  # noqa: PTH116 - a mistyped name must not make an empty corpus
    is_new = not os.path.exists(options.corpus)  # noqa: PTH110
    if options.output and os.path.realpath(options.output) == os.path.realpath(options.corpus):
        raise LinkweaveError(f"{options.output}: this is the corpus itself")
    if "color" in options and "plot" not in options:
        raise LinkweaveError("--color is for the picture: give --plot FILE too")
    own = ("run", "action", "corpus", "output", "excel", "quiet", "threads", *_options.READING, *NOT_ARGUMENTS)
    given = {name: value for name, value in vars(options).items() if name not in own and value != []}
    with Corpus(options.corpus, quiet=options.quiet) as corpus:
        subject = corpus if options.action == "changes" else _at_its_date(corpus, options)
        if options.action == "changes" and "since" in options:
            given["after"] = corpus.at(given.get("after", dt.datetime.now(dt.UTC)), options.since)
        if options.action in ("pages", "links"):
            return counted(_write_as_read(subject, given, options), "row")
        try:
            result = getattr(subject, options.action.replace("-", "_"))(**_converted(given, options))
        finally:
            if is_new and os.path.exists(options.corpus) and corpus.history().is_empty():  # noqa: PTH110
                corpus.close()
                os.remove(options.corpus)  # noqa: PTH107
        if options.action == "add":
            result = corpus.entities("all", ids=result).select("id", "name", "status", "prefixes")
    if options.action == "changes":
        if "plot" in options:
            result.plot(getattr(options, "color", None), path=options.plot)
        result = getattr(result, getattr(options, "part", "pages"))
    if result is None or isinstance(result, int):
        return ""
    _options.write(result, options.output, options.excel)
    if options.action in ("crawl", "retry") and (result["status"] == "interrupted").any():
        raise KeyboardInterrupt
    return "" if options.action in ("add", "crawl", "retry", "import-hyphe", "changes") else counted(len(result), "row")


def _at_its_date(corpus: Corpus, options: argparse.Namespace) -> Corpus | CorpusAt:
    if "date" not in options and "since" not in options:
        return corpus
    return corpus.at(getattr(options, "date", dt.datetime.now(dt.UTC)), getattr(options, "since", None))


def _write_as_read(corpus: Corpus | CorpusAt, given: dict[str, Any], options: argparse.Namespace) -> int:
    """Pages and links may be far more than fits in memory."""
    to = Destination(None if options.output == "-" else options.output, options.excel)
    if options.action == "pages":
        return corpus._native.write_pages(corpus._page_selection(**given), to)
    return corpus._native.write_links(corpus._link_selection(**given), to)


def _converted(given: dict[str, Any], options: argparse.Namespace) -> dict[str, Any]:
    if len(urls := given.get("urls", ())) == 1 and (urls[0] == "-" or names_a_table(urls[0])):
        given["urls"] = _options.source(urls[0], options)
    elif any(names_a_table(url) for url in urls):
        raise LinkweaveError("give either URLs or one file of them")
    given |= {name: _options.source(given[name], options) for name in ("table", "entities") if name in given}
    if "paths" in given:
        given["paths"] = ["/dev/stdin" if path == "-" else path for path in given["paths"]]
    if len(scope := given.get("scope", ())) == 1 and names_a_table(scope[0]):
        given["scope"] = scope[0]
    elif scope:
        # A mistyped prefix is an error here, as it is for `crawl`.
        _options.prefixes(scope)
    if "mapping" in given:
        given["mapping"] = _pairs(given["mapping"])
    if len(terms := given.get("terms", ())) == 1 and ends_as_table(terms[0]):
        require_file(terms[0], "a term that looks like the name of a file must itself go in a file of terms")
        given["terms"] = _options.source(terms[0], options)
    elif any(ends_as_table(term) for term in terms):
        raise LinkweaveError("give either terms or one table of them")
    if "query" in given:
        given["query"] = " ".join(given["query"])
    if options.action != "add" and any("=" in tag for tag in given.get("tags", ())):
        given["tags"] = _pairs(given["tags"])
    return given


def _pairs(texts: list[str]) -> dict[str, str]:
    if odd := [text for text in texts if "=" not in text]:
        raise LinkweaveError(f"{odd[0]!r} has no = sign, as the others do")
    return dict(text.split("=", 1) for text in texts)
