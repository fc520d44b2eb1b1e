"""Keep the rows whose URL begins with a prefix, or with any of a file's prefixes.

The file streams through, whatever its size. With none, or with -, it is standard input. A row with several URLs
is kept, once, if any of them matches.

  linkweave filter -s url lemonde.fr tweets.csv
  linkweave filter -s url --patterns medias.csv --pattern-column homepage tweets.csv
"""

import argparse
import os

from linkweave import _native
from linkweave.commands import _options
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prefix", nargs="?", metavar="PREFIX", help="one prefix, or several as in a cell")
    parser.add_argument("files", nargs="*", metavar="FILE")
    parser.add_argument("-s", "--select", metavar="COLUMN", help="the column of URLs")
    _options.add_finding(parser)
    parser.add_argument("--reason", action="store_true", help="add a column that says why a row did not match")
    parser.add_argument("--patterns", metavar="FILE", help="a file of prefixes, in place of PREFIX")
    parser.add_argument("--pattern-column", metavar="COLUMN", help="its column of prefixes")
    parser.add_argument("-v", "--invert-match", action="store_true", help="keep the rows that do not match")
    # What `xan search` needs to match by prefix.
    parser.add_argument("-u", "--url-prefix", action="store_true", help=argparse.SUPPRESS)
    _options.add_matching(parser)
    _options.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    if options.patterns is None and (options.prefix is None or options.pattern_column):
        raise LinkweaveError("give a prefix, or a file of them with --patterns")
    if options.patterns is not None and options.files and not os.path.exists(options.prefix):  # noqa: PTH110
        raise LinkweaveError("give either a prefix or --patterns, not both")
    if options.patterns is None and not options.files and os.path.isfile(options.prefix):  # noqa: PTH113
        raise LinkweaveError(f"{options.prefix} is a file: give a prefix before it, or --patterns")
    rules = {"sep": options.sep, "strict": options.strict, "ignore_case": options.ignore_case}
    if options.patterns is None:
        (urls,) = _options.sources([options.files], options)
        entities = _options.prefixes([options.prefix], **rules)
    else:
        files = [] if options.prefix is None else [options.prefix, *options.files]
        urls, patterns = _options.sources([files, options.patterns], options)
        entities = _native.Entities(patterns._replace(records=None), prefix=options.pattern_column, **rules)
    how = "anti" if options.invert_match else "semi"
    join = _native.Join(entities, how=how, reason=options.reason, **_options.finding(options.select, options))
    return str(join.write(urls, _options.destination(options)))
