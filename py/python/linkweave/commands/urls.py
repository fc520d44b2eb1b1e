"""Add a column with the clean form of each URL, or with its domain, its actor or its LRU.

The table is read piece by piece, so it can be of any size. A row that has several URLs gives a row for each URL.

The functions:
  normalize  the URL without tracking parameters and wrappers
  domain     the registered domain, such as bbc.co.uk
  actor      the account, the blog or the site that is behind the URL
  to_lru     the parts of the URL, in order from general to specific

Examples:
  linkweave urls normalize -s url links.csv -o clean.csv
  linkweave urls actor -s text --in-text posts.jsonl --count-by actor
"""

import argparse

from linkweave import _native
from linkweave.commands import _counting, _inputs, _options

FUNCTIONS = ["normalize", "domain", "actor", "to_lru"]


def _functions(text: str) -> list[str]:
    functions = [name.replace("-", "_") for name in _options.names(text)]
    if not functions or not set(functions) <= set(FUNCTIONS):
        raise argparse.ArgumentTypeError(f"{text!r} is not one of {', '.join(FUNCTIONS)}")
    return functions


def configure(parser: argparse.ArgumentParser) -> None:
    about = "one of the functions above, or several with commas between them; each adds a column with its own name"
    parser.add_argument("functions", type=_functions, metavar="FUNCTION", help=about)
    parser.add_argument("files", nargs="*", metavar="FILE", help=_inputs.FILES_HELP)
    parser.add_argument("-s", "--select", metavar="COLUMN", help=_inputs.SELECT_HELP)
    _inputs.add_finding(parser)
    _counting.add_option(parser)
    _inputs.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    (urls,) = _inputs.sources([options.files], options)
    join = _native.Join(None, functions=options.functions, **_inputs.finding(options.select, options))
    return _counting.write(join, urls, options).without_matches()
