"""Writes the reference's pages on functions and commands, from the docstrings and from each command's --help."""

import argparse
import contextlib
import inspect
import io
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import linkweave as lw
from linkweave import commands
from linkweave.explorer.widgets import Explorer, Map

FOLDER = Path(__file__).resolve().parents[1] / "docs/reference"
NOTICE = "<!-- Made by scripts/reference.py. Edit the docstrings and the commands' help, and run it again. -->"
SECTION_TITLES = {"Args:": "Arguments", "Returns:": "Returns", "Attributes:": "Attributes", "Raises:": "Raises"}
SECTION_ITEM = re.compile(r"(\*{0,2}\w+(?:, \w+)*): (.*)", re.DOTALL)


class Subject(NamedTuple):
    title: str
    things: dict[str, Any]
    commands: list[str]


def from_package(*names: str) -> dict[str, Any]:
    return {f"lw.{name}": getattr(lw, name) for name in names}


def from_module(name: str) -> dict[str, Any]:
    module = getattr(lw, name)
    return {f"lw.{name}.{member}": getattr(module, member) for member in module.__all__}


SUBJECTS = {
    "url": Subject(
        "URLs", from_package("normalize", "domain", "actor", "find_urls", "to_lru", "from_lru", "stems"), ["urls"]
    ),
    "join": Subject("Joins", from_package("url_join", "Matcher"), ["url-join", "filter"]),
    "table": Subject("Tables", from_package("read_table", "write_table", "TextFile"), []),
    "crawl": Subject("Crawls", from_package("crawl", "Crawl", "resolve"), ["crawl"]),
    "corpus": Subject("A corpus", from_package("Corpus", "CorpusAt", "Changes"), ["corpus"]),
    "explorer": Subject("The explorer", {"Explorer": Explorer, "Map": Map}, ["explore"]),
    "archive": Subject("Archive files", from_package("warc_pages", "warc_links"), ["warc-links"]),
    "passage": Subject(
        "Passages", from_module("scraper"), ["pipeline", "scrape", "extract", "refine", "find-empties", "fill"]
    ),
    "graph": Subject("Graphs", from_package("Graph", "GroupStats", "plot_summaries"), ["rank"]),
    "darwin-core": Subject("Darwin Core", from_package("dwca_links"), ["dwca-links"]),
    "spark": Subject("Spark", from_module("spark"), []),
    "demo": Subject("The demo web", from_module("demo"), ["demo"]),
    "error": Subject(
        "Errors and warnings",
        from_package("LinkweaveError", "InputError", "ColumnError", "ConflictError", "LinkweaveWarning"),
        [],
    ),
}
#: Calls return these. Users never make one, so the arguments of their constructors are left out.
RESULTS = (lw.Crawl, lw.CorpusAt, lw.Changes, lw.Graph, lw.GroupStats, lw.demo.DemoWeb, Explorer, Map)


def check_that_nothing_is_missing() -> None:
    names = {f"lw.{name}" for name in lw.__all__ if not inspect.ismodule(getattr(lw, name))}
    names.update(commands.SUBCOMMANDS)
    for subject in SUBJECTS.values():
        names.difference_update(subject.things, subject.commands)
    if names:
        sys.exit(f"Add these to SUBJECTS in {__file__}: {', '.join(sorted(names))}")


def signature(name: str, thing: Any) -> str:
    parameters = []
    for parameter in inspect.signature(thing).parameters.values():
        if parameter.name != "self":
            parameters.append(parameter.replace(annotation=inspect.Parameter.empty))
    return f"```text\n{name.rpartition('.')[2]}{inspect.Signature(parameters)}\n```"


def section(title: str, body: str) -> str:
    """A section of a docstring as Markdown. Each `name: text` becomes an item of a list."""
    blocks = [f"**{title}**"]
    previous_is_item = False
    # A line that is indented further goes on from the line above.
    for piece in re.split(r"\n(?! {8})", body):
        text = " ".join(piece.split())
        item = SECTION_ITEM.fullmatch(text)
        line = f"- `{item[1]}`: {item[2]}" if item else text
        if len(blocks) > 1 and bool(item) == previous_is_item:
            blocks[-1] += f"\n{line}"
        else:
            blocks.append(line)
        previous_is_item = bool(item)
    return "\n\n".join(blocks)


def entry(name: str, thing: Any, level: int) -> Iterator[str]:
    yield f"{'#' * level} `{name}`"
    is_error = inspect.isclass(thing) and issubclass(thing, BaseException)
    if callable(thing) and not is_error and thing not in RESULTS:
        yield signature(name, thing)
    for paragraph in (inspect.getdoc(thing) or "").split("\n\n"):
        first_line, _, rest = paragraph.partition("\n")
        if first_line in SECTION_TITLES:
            yield section(SECTION_TITLES[first_line], rest)
        elif paragraph.startswith(">>>"):
            yield f"```text\n{paragraph}\n```"
        else:
            yield paragraph


def own_members(thing: Any) -> dict[str, Any]:
    """The public methods and properties that linkweave gives to a class."""
    members = {}
    for name, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
        module = getattr(getattr(value, "fget", value), "__module__", None) or ""
        if not name.startswith("_") and module.startswith("linkweave"):
            members[name] = value
    return members


def class_or_function(name: str, thing: Any) -> Iterator[str]:
    yield from entry(name, thing, 2)
    members = own_members(thing)
    if thing is lw.CorpusAt:
        # Its methods are those of a corpus, which the same page has in full.
        yield (
            "**Methods**, as on a `Corpus`: " + ", ".join(f"[`{member}`](#corpus{member})" for member in members) + "."
        )
        return
    for member, value in members.items():
        yield from entry(f"{name.rpartition('.')[2]}.{member}", value, 3)


def help_of(*words: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        commands.main([*words, "--help"])
    return text.getvalue()


def command_entries(command: str) -> Iterator[str]:
    yield f"## `linkweave {command}`"
    yield f"```text\n{help_of(command)}```"
    module = sys.modules[f"linkweave.commands.{command.replace('-', '_')}"]
    for action in module.configure(argparse.ArgumentParser()) or ():
        yield f"### `linkweave {command} {action}`"
        yield f"```text\n{help_of(command, action)}```"


def pages() -> dict[Path, str]:
    os.environ["COLUMNS"] = "118"
    made = {}
    for stem, subject in SUBJECTS.items():
        parts = [f"# {subject.title}: in Python", NOTICE]
        for name, thing in subject.things.items():
            parts.extend(class_or_function(name, thing))
        made[FOLDER / f"{stem}-api.md"] = "\n\n".join(parts) + "\n"

        if subject.commands:
            parts = [f"# {subject.title}: on the command line", NOTICE]
            for command in subject.commands:
                parts.extend(command_entries(command))
            made[FOLDER / f"{stem}-commands.md"] = "\n\n".join(parts) + "\n"
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a page is out of date")
    options = parser.parse_args()
    check_that_nothing_is_missing()
    for path, text in pages().items():
        if not options.check:
            path.write_bytes(text.encode())
        elif path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is out of date. Run {__file__}.")


if __name__ == "__main__":
    main()
