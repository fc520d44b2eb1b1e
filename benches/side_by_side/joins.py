"""Matching and joining, beside xan, the url crate and ural."""

import gzip
import subprocess
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import linkweave as lw
import polars as pl

from side_by_side.measure import Cost, Row, call, in_turns

#: The peers have fewer rules (docs/matching.md), so some answers differ by design.
LEAST_AGREEMENT = 0.95


def workload(options: Namespace) -> tuple[Path, Path]:
    """400,000 URLs that people shared, ten times over, and 37,007 sites and sections."""
    urls, entities = options.urls or options.work / "urls.csv", options.entities or options.work / "entities.csv"
    if not options.urls and not urls.exists():
        header, rows = gzip.decompress((options.shared / "data/urls/links.csv.gz").read_bytes()).split(b"\n", 1)
        urls.write_bytes(header + b"\n" + rows * 10)
    if not options.entities and not entities.exists():
        entities.write_bytes(gzip.decompress((options.shared / "data/urls/entities.csv.gz").read_bytes()))
    return urls, entities


def read(path: Path, *columns: str) -> pl.DataFrame:
    return pl.read_csv(path, columns=list(columns), infer_schema=False)


def join(options: Namespace) -> Iterator[Row]:
    urls, entities = workload(options)
    ours, theirs = options.work / "joined.csv", options.work / "joined_by_xan.csv"
    arguments = ["url", urls, "prefix", entities]
    xan = ["xan", "join", "-u", "--simplified-urls", *arguments, "-o", theirs]
    cost, *peers = in_turns(
        (["linkweave", "url-join", *arguments, "-o", ours], ours), (xan, theirs), ([*xan, "-p"], theirs), times=5
    )

    our_pairs, their_pairs = read(ours, "url", "prefix"), read(theirs, "url", "prefix")
    agreement = our_pairs.join(their_pairs, on=["url", "prefix"], how="semi").height / max(
        our_pairs.height, their_pairs.height
    )
    assert agreement > LEAST_AGREEMENT, agreement
    name = subprocess.run(["xan", "--version"], capture_output=True, text=True).stdout.strip()
    peer = f"xan {name}, `join -u --simplified-urls{' -p' if peers[1] < peers[0] else ''}`"
    yield Row(
        "`linkweave url-join`, file to file",
        cost,
        peer,
        min(peers),
        f"{our_pairs.height:,} rows, {agreement:.1%} alike",
    )


def matcher(options: Namespace) -> Iterator[Row]:
    urls, entities = workload(options)
    command = [
        "cargo",
        "run",
        "--quiet",
        "--release",
        "-p",
        "linkweave-benches",
        "--bin",
        "match_against_parse",
        "--",
        urls,
        entities,
    ]
    matched, _, ours, theirs = map(float, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split())
    column = read(urls, "url")["url"]
    # A cell that holds several URLs is one URL to the crate's matcher, and null in a column.
    several = column.str.contains(r"(?i)[|\s]https?://").sum()
    assert 0 <= matched - lw.Matcher(read(entities, "prefix")["prefix"]).match(column).count() <= several
    answer = f"{matched:,.0f} matched; {ours / len(column) * 1e9:.0f} ns a URL"
    yield Row("`UrlMatcher::find`, one thread", Cost(ours), "`url::Url::parse` alone", Cost(theirs), answer)


def column(options: Namespace) -> Iterator[Row]:
    from ural.lru import LRUTrie

    urls, entities = workload(options)
    column, prefixes = read(urls, "url")["url"], read(entities, "prefix")["prefix"]
    ours, trie, values = lw.Matcher(prefixes), LRUTrie(), column.fill_null("").to_list()
    for position, prefix in enumerate(prefixes):
        trie.set(prefix, position)

    def match_with_ural(url: str) -> int | None:
        try:
            return trie.match(url)
        except ValueError:
            return None

    cost, matched = call(lambda: ours.match(column), times=5)
    theirs, their_matches = call(lambda: [match_with_ural(url) for url in values], times=2)
    # LRUTrie tells schemes and www apart, as our strict rules do.
    agreement = lw.Matcher(prefixes, strict=True).match(column).eq_missing(pl.Series(their_matches)).mean()
    assert agreement > LEAST_AGREEMENT, agreement
    answer = f"{matched.count():,} matched; {agreement:.1%} alike under `strict`"
    yield Row(
        "`Matcher.match`, polars column", cost, f"ural {version('ural')}, `LRUTrie.match` in a loop", theirs, answer
    )


SUITES = {"join": join, "matcher": matcher, "column": column}
