"""Keep the rows whose URL begins with a prefix, or with one of the prefixes in a file.

The table is read piece by piece, so it can be of any size. A row that has several URLs is kept once, if any of its
URLs matches.

Examples:
  linkweave filter -s url lemonde.fr tweets.csv
  linkweave filter -s url --patterns medias.csv --pattern-column homepage tweets.csv
"""

import argparse
import os

from linkweave import _native
from linkweave.commands import _inputs, _options
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "prefix",
        nargs="?",
        metavar="PREFIX",
        help="the prefix, or several prefixes with commas between them; leave it out with --patterns",
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help=_inputs.FILES_HELP)
    parser.add_argument("-s", "--select", metavar="COLUMN", help=_inputs.SELECT_HELP)
    _inputs.add_finding(parser)
    parser.add_argument(
        "--reason", action="store_true", help="add the column reason, which says why a row matched or did not"
    )
    parser.add_argument("--patterns", metavar="FILE", help="read the prefixes from this file (default: use PREFIX)")
    parser.add_argument(
        "--pattern-column",
        metavar="COLUMN",
        help="the column of that file that has the prefixes (default: found automatically)",
    )
    parser.add_argument(
        "-v", "--invert-match", action="store_true", help="keep the rows that do not match, instead of those that do"
    )
    # `xan search` needs this flag to match by prefix. It is accepted and ignored, so that its command lines work here.
    parser.add_argument("-u", "--url-prefix", action="store_true", help=argparse.SUPPRESS)
    _inputs.add_matching(parser)
    _inputs.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    if options.patterns is None and (options.prefix is None or options.pattern_column):
        raise LinkweaveError("give a prefix, or a file of them with --patterns")
    if options.patterns is not None and options.files and not os.path.exists(options.prefix):  # noqa: PTH110
        raise LinkweaveError("give either a prefix or --patterns, not both")
    if options.patterns is None and not options.files and os.path.isfile(options.prefix):  # noqa: PTH113
        raise LinkweaveError(f"{options.prefix} is a file: give a prefix before it, or use --patterns")

    rules = _inputs.matching(options)
    if options.patterns is None:
        (urls,) = _inputs.sources([options.files], options)
        entities = _inputs.prefixes([options.prefix], **rules)
    else:
        # With --patterns there is no PREFIX, so argparse has taken the first file for it.
        files = [] if options.prefix is None else [options.prefix, *options.files]
        urls, patterns = _inputs.sources([files, options.patterns], options)
        entities = _native.Entities(patterns._replace(records=None), prefix=options.pattern_column, **rules)

    how = "anti" if options.invert_match else "semi"
    join = _native.Join(entities, how=how, reason=options.reason, **_inputs.finding(options.select, options))
    return str(join.write(urls, _options.destination(options)))
