"""Rank the nodes of a network by PageRank.

The network comes from tables of links, or from Darwin Core archives. Several inputs make one network. The command
writes the columns id and rank, with the highest rank first. Nodes with equal ranks are in the order of their ids.

Examples:
  linkweave rank links.csv --top 1000
  linkweave rank museum.zip herbarium.tar.gz more_links.csv
"""

import argparse

from linkweave import _defaults, _native
from linkweave._feedback import counted
from linkweave.commands import _inputs, _options, dwca_links
from linkweave.graph import LinkColumns


def _damping(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and below 1")
    return float(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a table of links or a Darwin Core archive; write - for standard input",
    )
    parser.add_argument(
        "--top", type=_options.count, metavar="N", help="write only the N nodes that rank highest (default: all)"
    )
    parser.add_argument(
        "--unnormalized", action="store_true", help="use the scale of Spark GraphX 1.6 (default: the ranks add up to 1)"
    )
    parser.add_argument(
        "--damping",
        type=_damping,
        default=_defaults.DAMPING,
        metavar="D",
        help="the chance that a reader follows a link, instead of jumping to a random node (default: %(default)s)",
    )
    _add_link_options(parser)
    _add_spark_options(parser)
    dwca_links.add_terms(parser)
    _inputs.add_reading(parser)
    _options.add_common(parser)


def _add_link_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("links")
    group.add_argument(
        "--weighted",
        action="store_true",
        help="count repeated links, and use the column of weights (default: each link counts once)",
    )
    group.add_argument("--undirected", action="store_true", help="take each row as a pair with no direction")
    group.add_argument(
        "--source",
        metavar="COLUMN",
        help="the column of the nodes where links start (default: source, start_id or from)",
    )
    group.add_argument(
        "--target", metavar="COLUMN", help="the column of the nodes where links end (default: target, end_id or to)"
    )
    group.add_argument(
        "--weight",
        metavar="COLUMN",
        help="the column of weights; this also turns on --weighted (default: weight or count)",
    )
    group.add_argument(
        "--link-rel",
        type=_options.names,
        action="extend",
        metavar="RELS",
        help="keep only the links whose link_rel is one of these, with commas between them (default: all)",
    )


def _add_spark_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("Spark")
    group.add_argument(
        "--spark",
        metavar="MASTER",
        help="run on this Spark master, such as local[*] or spark://host:7077 (default: do not use Spark)",
    )
    group.add_argument(
        "--checkpoint-dir",
        metavar="FOLDER",
        help="for Spark on several machines, a folder for checkpoints that all the machines can reach "
        "(default: none, which is enough on one machine)",
    )


def run(options: argparse.Namespace) -> str:
    weighted = options.weighted or options.weight is not None
    columns = LinkColumns(
        source=options.source,
        target=options.target,
        weight=options.weight,
        ignore_weights=not weighted,
        relations=options.link_rel,
        ignore_types=options.undirected,
    )
    archives = [path for path in options.inputs if _native.is_archive(path, columns)]
    tables = _inputs.sources((path for path in options.inputs if path not in archives), options)
    terms = dwca_links.terms_of(options)
    if options.spark:
        from linkweave.spark.command import rank

        return rank(archives, terms, tables, columns, options)

    builder = _native.NetworkBuilder()
    builder.add_archives(_native.Archives(archives, terms), options.link_rel)
    for table in tables:
        builder.add_links(table, columns)
    network = builder.build(weighted)
    if options.undirected:
        network = network.with_direction(False)

    network.write_pagerank(
        options.damping, not options.unnormalized, weighted, options.top, _options.destination(options)
    )
    nodes, links = network.size()
    return f"{counted(nodes, 'identifier')} ranked by {counted(links, 'distinct link')}"
