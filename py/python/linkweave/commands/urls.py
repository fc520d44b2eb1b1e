"""Add a column with each URL cleaned, or with its domain, its actor or its LRU.

The file streams through, whatever its size. With none, or with -, it is standard input. A row with several URLs
gives a row for each.

  linkweave urls normalize -s url links.csv -o clean.csv
  linkweave urls actor -s text --in-text posts.jsonl --count-by actor
"""

import argparse

from linkweave import _native
from linkweave.commands import _counting, _options

FUNCTIONS = ["normalize", "domain", "actor", "to_lru"]


def _functions(text: str) -> list[str]:
    functions = [name.replace("-", "_") for name in _options.names(text)]
    if not functions or not set(functions) <= set(FUNCTIONS):
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(FUNCTIONS)}")
    return functions


def configure(parser: argparse.ArgumentParser) -> None:
    about = f"{', '.join(FUNCTIONS)}, or several with commas between; each names its column"
    parser.add_argument("functions", type=_functions, metavar="FUNCTION", help=about)
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("-s", "--select", metavar="COLUMN", help="the column of URLs")
    _options.add_finding(parser)
    _counting.add_option(parser)
    _options.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    (urls,) = _options.sources([options.files], options)
    join = _native.Join(None, functions=options.functions, **_options.finding(options.select, options))
    return _counting.write(join, urls, options).without_matches()
