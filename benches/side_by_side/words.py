"""Searching a corpus of 200,000 pages and reading its past, beside polars over the same data in Parquet."""

import datetime as dt
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import linkweave as lw
import polars as pl

from side_by_side.measure import Cost, Row, call, in_turns
from side_by_side.studies import COMMAND, crawled, serving

SITES = 1000
RARE = "word123"
COMMON = "river"
POLARS = f"polars {pl.__version__}"
SCAN = """
import sys, polars as pl
found = pl.scan_parquet(sys.argv[1]).filter(pl.col("text").str.contains(sys.argv[2], literal=True))
found.select("url").sink_csv(sys.argv[3])
"""


def pages_with(text: str, table: Path) -> pl.DataFrame:
    found = pl.scan_parquet(table).filter(pl.col("text").str.contains(text, literal=True))
    return found.select("url", "entity", "title").collect(engine="streaming")


def searches(corpus: lw.Corpus, table: Path) -> Iterator[Row]:
    peer = f"{POLARS}, `str.contains` over Parquet"
    for measure, term in [("`search`, a rare word", RARE), ("`search`, a word on every page", COMMON)]:
        ours, hits = call(lambda term=term: corpus.search(term), times=9)
        theirs, found = call(lambda term=term: pages_with(term, table), times=9)
        assert sorted(hits["url"]) == sorted(found["url"])
        yield Row(measure, ours, peer, theirs, f"{len(hits):,} pages")

    ours, passages = call(lambda: corpus.passages(RARE), times=9)
    theirs, found = call(lambda: pages_with(RARE, table), times=9)
    assert sorted(passages["url"]) == sorted(found["url"])
    yield Row(
        "`passages`, the rare word", ours, "the same, only finding the pages", theirs, f"{len(passages)} passages"
    )

    ours, counts = call(lambda: corpus.mentions(COMMON))
    theirs, found = call(lambda: pages_with(COMMON, table)["entity"].value_counts())
    assert counts.rows() == found.sort("entity").rows()
    yield Row("`mentions`, the word on every page", ours, "the same, counted", theirs, f"{len(counts):,} entities")


def first_search(path: Path, table: Path, options: Namespace) -> Row:
    output = options.work / "words-found.csv"
    commands = [
        [*COMMAND, "corpus", "search", path, RARE, "-o", output],
        [sys.executable, "-c", SCAN, table, RARE, output],
    ]
    ours, theirs = in_turns(*((command, output) for command in commands), times=5)
    return Row("`linkweave corpus search`, the rare word", ours, "the same, as a process", theirs, "from a closed file")


def after_a_refresh(corpus: lw.Corpus, texts: Path, options: Namespace) -> Iterator[Row]:
    """Every page then has a later copy, so the past shares nothing with the present."""
    links = options.work / "words-links.parquet"
    subprocess.run([*COMMAND, "corpus", "links", corpus.path, "-o", links, "--quiet"], check=True)
    date = dt.datetime.now(dt.UTC)
    with serving(SITES, options):
        corpus.crawl(refresh=True, delay=0)

    def count_links() -> pl.DataFrame:
        then = pl.scan_parquet(links).filter(pl.col("fetched_at") <= date, pl.col("target_entity") <= SITES)
        between = then.filter(pl.col("source_entity") != pl.col("target_entity"))
        return between.group_by("source_entity", "target_entity").len().collect(engine="streaming")

    ours, graph = call(lambda: corpus.at(date).graph())
    theirs, ties = call(count_links)
    assert sorted(graph.links().rows()) == sorted(ties.rows())
    peer = f"{POLARS}, one pass over that date's links, with their entities known"
    yield Row("`at(date).graph()`, the first time", ours, peer, theirs, f"{len(ties):,} links between entities")
    links.unlink()

    def compare_texts() -> pl.DataFrame:
        both = pl.scan_parquet(texts).join(pl.scan_parquet(texts), on="url")
        return both.filter(pl.col("text") != pl.col("text_right")).select("url").collect(engine="streaming")

    ours, changes = call(lambda: corpus.changes(date))
    theirs, changed = call(compare_texts)
    assert changes.pages.is_empty() and changed.is_empty() and (changes.links["change"] == "kept").sum() == len(ties)
    yield Row("`changes`, with every page read twice", ours, f"{POLARS}, only comparing the texts", theirs, "none")


def words(options: Namespace) -> Iterator[Row]:
    without_text: list[Cost] = []
    with_text: list[Cost] = []
    for _ in range(2):
        path, cost = crawled(SITES, options, "--no-text")
        without_text.append(cost)
        size_without_text = path.stat().st_size
        path, cost = crawled(SITES, options)
        with_text.append(cost)
    sizes = f"{path.stat().st_size / 1e6:,.0f} MB against {size_without_text / 1e6:,.0f}"
    answer = f"{min(with_text).seconds / min(without_text).seconds:.2f} times as long; {sizes}"
    yield Row(
        "Crawl 200,000 pages, keeping and indexing their text", min(with_text), "`--no-text`", min(without_text), answer
    )

    table = options.work / "words-texts.parquet"
    with lw.Corpus(path, quiet=True) as corpus:
        corpus.pages(crawled=True).select("url", "entity", "title", "text").write_parquet(table)
        yield from searches(corpus, table)
        yield first_search(path, table, options)
        yield from after_a_refresh(corpus, table, options)
    table.unlink()


SUITES = {"words": words}
