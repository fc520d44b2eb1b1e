"""Build, edit and read a web corpus, which is kept in one file.

An ENTITY is given as its id, or as any URL that belongs to it. To see the options of an action, run
linkweave corpus ACTION --help.

Examples:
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
from typing import Any

from linkweave._feedback import counted
from linkweave._file_or_url import has_table_ending, names_a_table
from linkweave._tables import Source, require_file
from linkweave.commands import _inputs, _options
from linkweave.commands._corpus_actions import ACTIONS
from linkweave.corpus import Changes, Corpus, CorpusAt
from linkweave.errors import LinkweaveError

#: The options that the command uses itself. All the others are arguments of the action's method.
COMMAND_OPTIONS = (
    "run", "action", "corpus", "output", "excel", "quiet", "threads", "date", "since", "part", "plot", "color",
    *_inputs.READING,
)  # fmt: skip
#: The actions that can be given a corpus that does not exist yet.
CREATING = ("add", "add-page", "add-rule", "add-warc", "import-hyphe", "propose")
#: The actions whose methods print a summary of their own.
SELF_REPORTING = ("add", "crawl", "retry", "import-hyphe", "changes")


def configure(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    """Add a parser for each action, and return those parsers by name."""
    subparsers = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, action in ACTIONS.items():
        example = f"linkweave corpus {name} study.linkweave {action.example}".rstrip()
        subparser = subparsers.add_parser(
            name,
            help=action.about,
            description=f"{action.about}\n\nExample:\n  {example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            # An option that is left out is not passed on, so that the method's own default holds.
            argument_default=argparse.SUPPRESS,
        )
        subparser.add_argument("corpus", metavar="CORPUS", help="the file of the corpus")
        for add_argument in action.arguments:
            add_argument(subparser)
        # `export` writes to its own argument.
        _options.add_common(subparser, writes_table=name != "export")
        subparser.set_defaults(run=run, action=name, output=None, excel=False, quiet=False)
    return subparsers.choices


def run(options: argparse.Namespace) -> str:
    _check(options)
    is_new = not os.path.exists(options.corpus)  # noqa: PTH110
    arguments = {name: value for name, value in vars(options).items() if name not in COMMAND_OPTIONS and value != []}

    with Corpus(options.corpus, quiet=options.quiet) as corpus:
        if options.action in ("pages", "links"):
            return counted(_stream_rows(_at_date(corpus, options), arguments, options), "row")
        try:
            result = _call_method(corpus, arguments, options)
        finally:
            if is_new:
                _remove_if_unused(corpus, options.corpus)
        if options.action == "add":
            result = corpus.entities("all", ids=result).select("id", "name", "status", "prefixes")
    return _write_result(result, options)


def _check(options: argparse.Namespace) -> None:
    if options.action not in CREATING:
        os.stat(options.corpus)  # noqa: PTH116 - a mistyped name must not make an empty corpus
    if options.output and os.path.realpath(options.output) == os.path.realpath(options.corpus):
        raise LinkweaveError(f"{options.output}: this is the corpus itself, so give another file for the output")
    if "color" in options and "plot" not in options:
        raise LinkweaveError("--color is for the picture: give --plot FILE too")


def _at_date(corpus: Corpus, options: argparse.Namespace) -> Corpus | CorpusAt:
    if "date" not in options and "since" not in options:
        return corpus
    return corpus.at(getattr(options, "date", dt.datetime.now(dt.UTC)), getattr(options, "since", None))


def _stream_rows(corpus: Corpus | CorpusAt, arguments: dict[str, Any], options: argparse.Namespace) -> int:
    """Write pages or links while they are read, because they may not fit in memory. Return the number of rows."""
    destination = _options.destination(options)
    if options.action == "pages":
        return corpus._native.write_pages(corpus._page_selection(**arguments), destination)
    return corpus._native.write_links(corpus._link_selection(**arguments), destination)


def _call_method(corpus: Corpus, arguments: dict[str, Any], options: argparse.Namespace) -> Any:
    if options.action != "changes":
        method = getattr(_at_date(corpus, options), options.action.replace("-", "_"))
        return method(**_converted(arguments, options))
    if "since" in options:
        arguments["after"] = corpus.at(arguments.get("after", dt.datetime.now(dt.UTC)), options.since)
    return corpus.changes(**_converted(arguments, options))


def _remove_if_unused(corpus: Corpus, path: str) -> None:
    """An action that failed or changed nothing must not leave a new, empty file behind."""
    if os.path.exists(path) and corpus.history().is_empty():  # noqa: PTH110
        corpus.close()
        os.remove(path)  # noqa: PTH107


def _write_result(result: Any, options: argparse.Namespace) -> str:
    """Write the result if it is a table, and return the summary."""
    if isinstance(result, Changes):
        if "plot" in options:
            result.plot(getattr(options, "color", None), path=options.plot)
        result = getattr(result, getattr(options, "part", "pages"))
    if result is None or isinstance(result, int):
        return ""

    _options.write(result, options.output, options.excel)
    if options.action in ("crawl", "retry") and (result["status"] == "interrupted").any():
        raise KeyboardInterrupt
    return "" if options.action in SELF_REPORTING else counted(len(result), "row")


def _converted(given: dict[str, Any], options: argparse.Namespace) -> dict[str, Any]:
    """Turn the words of the command line into the values that the methods take."""
    arguments = dict(given)
    if "urls" in given:
        arguments["urls"] = _urls(given["urls"], options)
    for name in ("table", "entities"):
        if name in given:
            arguments[name] = _inputs.source(given[name], options)
    if "paths" in given:
        arguments["paths"] = _inputs.archive_paths(given["paths"])
    if "scope" in given:
        arguments["scope"] = _scope(given["scope"])
    if "mapping" in given:
        arguments["mapping"] = _pairs(given["mapping"])
    if "terms" in given:
        arguments["terms"] = _terms(given["terms"], options)
    if "query" in given:
        arguments["query"] = " ".join(given["query"])
    # The tags of `add` are names of columns, and not filters.
    if options.action != "add" and any("=" in tag for tag in given.get("tags", ())):
        arguments["tags"] = _pairs(given["tags"])
    return arguments


def _urls(words: list[str], options: argparse.Namespace) -> Source | list[str]:
    if len(words) == 1 and (words[0] == "-" or names_a_table(words[0])):
        return _inputs.sources(words, options)[0]
    if any(map(names_a_table, words)):
        raise LinkweaveError("give either URLs or one file of them")
    return words


def _scope(words: list[str]) -> str | list[str]:
    if len(words) == 1 and names_a_table(words[0]):
        return words[0]
    # This raises an error for a mistyped prefix, as `linkweave crawl` does.
    _inputs.prefixes(words)
    return words


def _terms(words: list[str], options: argparse.Namespace) -> Source | list[str]:
    if len(words) == 1 and has_table_ending(words[0]):
        require_file(words[0], "to look for a term that looks like the name of a file, put it in a file of terms")
        return _inputs.sources(words, options)[0]
    if any(map(has_table_ending, words)):
        raise LinkweaveError("give either terms or one table of them")
    return words


def _pairs(texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise LinkweaveError(f"{text!r} has no = sign: write each of these arguments as NAME=VALUE")
    return dict(text.split("=", 1) for text in texts)
