"""The `linkweave` command. Each module here is one subcommand, with `configure` and `run`."""

import argparse
import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from linkweave import _native
from linkweave._feedback import Feedback, say
from linkweave.commands import _queries, _signals
from linkweave.commands._options import cause_of
from linkweave.errors import LinkweaveError, LinkweaveWarning

SUBCOMMANDS = [
    "url-join", "filter", "urls", "rank", "dwca-links", "warc-links", "crawl", "corpus", "explore",
    "scrape", "extract", "refine", "pipeline", "find-empties", "fill", "demo",
]  # fmt: skip


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parse(sys.argv[1:] if arguments is None else list(arguments))
    _native.set_threads(options.threads)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    Feedback.enabled = not options.quiet
    warnings.simplefilter("once", LinkweaveWarning)
    warnings.showwarning = _show_warning
    _signals.install()
    try:
        summary = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would complain of the pipe again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 128 + (_signals.received or signal.SIGINT)
    except UnicodeEncodeError as error:
        say(f"linkweave: {error.object!a} cannot be read in this locale; set PYTHONUTF8=1")
        return 1
    except (LinkweaveError, OSError, ImportError) as error:
        say(f"linkweave: {cause_of(error)}")
        return 1
    if summary and not options.quiet:
        say(summary)
    return 0 if _signals.received is None else 128 + _signals.received


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="linkweave",
        description="Join tables by longest URL prefix, crawl sites, collect passages, and rank links.",
        epilog="Data goes to standard output or -o; progress and a summary go to standard error.",
    )
    parser.add_argument("--version", action="version", version=f"linkweave {_native.VERSION}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    leaves: dict[tuple[str, ...], argparse.ArgumentParser] = {}
    # A command starts sooner for not importing the others.
    named = [name for name in SUBCOMMANDS if arguments[:1] == [name]]
    for name in named or SUBCOMMANDS:
        module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
        about = module.__doc__ or ""
        subparser = subparsers.add_parser(
            name, help=about.partition("\n")[0], description=about, formatter_class=argparse.RawDescriptionHelpFormatter
        )
        if not named:
            continue
        actions = module.configure(subparser)
        leaves = {(name, action): leaf for action, leaf in actions.items()} if actions else {(name,): subparser}
        subparser.set_defaults(run=module.run)
    for words, leaf in leaves.items():
        if tuple(arguments[: len(words)]) == words:
            rest = arguments[len(words) :]
            if words == ("corpus", "search"):
                return _queries.parse_query(leaf, rest)
            if words in (("corpus", "passages"), ("corpus", "mentions")):
                return _queries.parse_terms(leaf, rest)
            # Only a parser with no subcommands lets options come between its files.
            return leaf.parse_intermixed_args(rest)
    return parser.parse_args(arguments or ["--help"])


def _show_warning(message: Warning | str, *_details: Any, **_named: Any) -> None:
    say(f"linkweave: warning: {message}")
