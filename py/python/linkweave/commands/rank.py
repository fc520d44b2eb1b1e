"""Rank the identifiers of link tables or Darwin Core archives by PageRank.

Writes id,rank: best first, ties by id. Several inputs make one graph; - is standard input.

  linkweave rank links.csv --top 1000
  linkweave rank museum.zip herbarium.tar.gz more_links.csv
"""

import argparse

from linkweave import _native
from linkweave._feedback import counted
from linkweave.commands import _options, dwca_links
from linkweave.graph import LinkColumns


def _damping(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and below 1")
    return float(text)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a table of links, or an archive")
    parser.add_argument("--top", type=_options.count, metavar="N", help="write only the first N")
    parser.add_argument("--unnormalized", action="store_true", help="Spark GraphX 1.6's scale, not ranks that sum to 1")
    parser.add_argument("--damping", type=_damping, default=0.85, metavar="D", help="default: 0.85")
    parser.add_argument("--weighted", action="store_true", help="count repeated links, and a weight or count column")
    parser.add_argument("--undirected", action="store_true", help="each row is a pair, with no direction")
    parser.add_argument("--source", metavar="COLUMN", help="if not source, start_id or from")
    parser.add_argument("--target", metavar="COLUMN", help="if not target, end_id or to")
    parser.add_argument("--weight", metavar="COLUMN", help="if not weight or count; implies --weighted")
    parser.add_argument("--link-rel", type=_options.names, action="extend", metavar="RELS", help="keep only these")
    parser.add_argument("--spark", metavar="MASTER", help="run on Spark, such as local[*] or spark://host:7077")
    parser.add_argument("--checkpoint-dir", metavar="FOLDER", help="for Spark on several machines: one that all reach")
    _options.add_archive_reading(parser)
    _options.add_reading(parser)
    _options.add_common(parser)


def run(options: argparse.Namespace) -> str:
    weighted = options.weighted or options.weight is not None
    columns = LinkColumns(
        options.source, options.target, options.weight, not weighted, options.link_rel, options.undirected
    )
    archives = [path for path in options.inputs if _native.is_archive(path, columns)]
    tables = _options.sources((path for path in options.inputs if path not in archives), options)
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
