"""The `linkweave` command.

Each public module here is one subcommand. Its docstring is its help. Its `configure` adds its arguments to a parser,
and its `run` does the work and returns a summary to print.
"""

import argparse
import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from types import ModuleType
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
EPILOG = """Tables go to standard output, or to the file that -o names. Progress and a summary go to standard error.

Examples:
  linkweave url-join url tweets.csv homepage medias.csv -o joined.csv
  linkweave crawl --help
"""
#: By the shell's convention, a program that a signal stops exits with this number plus the signal's.
SIGNAL_EXIT_BASE = 128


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
        # Without this, Python reports the broken pipe again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return SIGNAL_EXIT_BASE + (_signals.received or signal.SIGINT)
    except UnicodeEncodeError as error:
        say(f"linkweave: {error.object!a} cannot be read in this locale; set the environment variable PYTHONUTF8=1")
        return 1
    except (LinkweaveError, OSError, ImportError) as error:
        say(f"linkweave: {cause_of(error)}")
        return 1
    if summary and not options.quiet:
        say(summary)
    return 0 if _signals.received is None else SIGNAL_EXIT_BASE + _signals.received


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="linkweave",
        description="Join tables by longest URL prefix, crawl sites, collect passages, and rank links.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"linkweave {_native.VERSION}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    if not arguments or arguments[0] not in SUBCOMMANDS:
        for name in SUBCOMMANDS:
            _add_subcommand(subparsers, name)
        return parser.parse_args(arguments or ["--help"])

    # Only the subcommand that was asked for is imported, so that it starts sooner.
    name, *rest = arguments
    module, subparser = _add_subcommand(subparsers, name)
    actions: dict[str, argparse.ArgumentParser] | None = module.configure(subparser)
    subparser.set_defaults(run=module.run)

    # argparse lets options come between files only in a parser that has no subcommands. So the innermost one is used.
    if actions is None:
        return subparser.parse_intermixed_args(rest)
    if rest and rest[0] in actions:
        return _queries.parse_action(rest[0], actions[rest[0]], rest[1:])
    return parser.parse_args(arguments)


def _add_subcommand(subparsers: Any, name: str) -> tuple[ModuleType, argparse.ArgumentParser]:
    module = importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
    about = module.__doc__ or ""
    subparser = subparsers.add_parser(
        name, help=about.partition("\n")[0], description=about, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    return module, subparser


def _show_warning(message: Warning | str, *_details: Any, **_named: Any) -> None:
    say(f"linkweave: warning: {message}")
