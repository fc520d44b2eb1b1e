"""A large corpus, beside SQLite counting its links; and crawling into a corpus, beside `lw.crawl`."""

import itertools
import shutil
import sqlite3
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import linkweave as lw
import numpy as np

from side_by_side.crawls import CONCURRENCY, DEPTH
from side_by_side.measure import Cost, Row, call, process
from side_by_side.nginx import serving_python_docs

PAGES = 10**6
LINKS_PER_PAGE = 10
ENTITIES = 10**5
PAGES_PER_SITE = PAGES // ENTITIES
#: So many pages are added at a time.
BATCH = 50_000
PEER = "SQLite, counting the links by target"
OPEN = """
import sys, time, linkweave, polars
started = time.perf_counter()
graph = linkweave.Corpus(sys.argv[1]).graph()
print(time.perf_counter() - started, len(graph))
"""
USE = """
import sys, linkweave
corpus = linkweave.Corpus(sys.argv[1], quiet=True)
# The peak memory includes all the results at once.
results = [corpus.graph(), corpus.entities(), corpus.merge([1, 2]), corpus.graph(), corpus.undo()]
"""


def targets_of_pages() -> np.ndarray:
    """Each page links to five of its own site's ten pages, and to five anywhere, the first sites more often."""
    rng = np.random.default_rng(0)
    pages = np.arange(PAGES)[:, None]
    half = LINKS_PER_PAGE // 2
    inside = pages - pages % PAGES_PER_SITE + (pages + np.arange(1, half + 1)) % PAGES_PER_SITE
    return np.hstack([inside, (rng.random((PAGES, half)) ** 3 * PAGES).astype(int)])


def make(corpus_file: Path, links_file: Path) -> None:
    """Writes the same links as a corpus and as a plain SQLite table."""
    targets = targets_of_pages()
    urls = [
        f"https://www.site-{page // PAGES_PER_SITE}.org/section-{page % 3}/article-{page}.html" for page in range(PAGES)
    ]
    for path in (corpus_file, links_file):
        path.unlink(missing_ok=True)
    with lw.Corpus(corpus_file, quiet=True) as corpus:
        for start in range(0, PAGES, BATCH):
            rows = enumerate(targets[start : start + BATCH].tolist(), start)
            corpus.add_pages({urls[page]: "".join(f"<a href={urls[to]}>more</a>" for to in row) for page, row in rows})

    with closing(sqlite3.connect(links_file)) as db, db:
        db.execute("CREATE TABLE links (source INTEGER, target INTEGER)")
        pairs = ((page, target) for page, row in enumerate(targets) for target in row.tolist())
        db.executemany("INSERT INTO links VALUES (?, ?)", pairs)


def corpus(options: Namespace) -> Iterator[Row]:
    original = options.work / "large.linkweave"
    copy = options.work / "edited.linkweave"
    links = options.work / "links.sqlite"
    if not links.exists():
        make(original, links)
    shutil.copy(original, copy)
    with closing(sqlite3.connect(links)) as db:
        query = "SELECT count(*), sum(n) FROM (SELECT count(*) AS n FROM links GROUP BY target)"
        peer, (_, counted) = call(lambda: db.execute(query).fetchone())
    assert counted == PAGES * LINKS_PER_PAGE

    runs = [subprocess.check_output([sys.executable, "-c", OPEN, copy], text=True).split() for _ in range(3)]
    memory = process([sys.executable, "-c", USE, copy], options.work / "no output").megabytes
    assert {int(nodes) for _, nodes in runs} == {ENTITIES}
    with lw.Corpus(copy, quiet=True) as opened:
        # Each pair of a source site and a target site, as one number.
        pairs = np.unique(np.arange(PAGES)[:, None] // PAGES_PER_SITE * ENTITIES + targets_of_pages() // PAGES_PER_SITE)
        size = opened.graph().summary()["links"].item()
        assert size == np.count_nonzero(pairs // ENTITIES != pairs % ENTITIES)
        opening = Cost(min(float(seconds) for seconds, _ in runs), memory)
        yield Row("Open a corpus, then `graph()`", opening, PEER, peer, f"{ENTITIES:,} nodes, {size:,} links")

        cost, table = call(opened.entities)
        yield Row("`entities()`", cost, PEER, peer, f"{len(table):,} rows")

        ids = itertools.count(1)

        def merge_then_graph() -> lw.Graph:
            opened.merge([next(ids), next(ids)])
            return opened.graph()

        def add_prefix_then_graph() -> lw.Graph:
            opened.add_prefix(1, f"site-{next(ids)}0.org/section-1")
            return opened.graph()

        cost, graph = call(merge_then_graph)
        assert len(graph) == ENTITIES - 3
        yield Row("`merge`, then `graph()`", cost, PEER, peer, "a node fewer each time")
        cost, _ = call(add_prefix_then_graph)
        assert opened.entity_of("http://site-70.org/section-1/a") == 1
        yield Row("`add_prefix`, then `graph()`", cost, PEER, peer, "its pages move")


def corpus_crawl(options: Namespace) -> Iterator[Row]:
    path = options.work / "crawled.linkweave"
    with serving_python_docs() as start:

        def crawl(text: bool | None) -> int:
            path.unlink(missing_ok=True)
            with lw.Corpus(path, quiet=True) as corpus:
                jobs = corpus.crawl(corpus.add(start), DEPTH, text=text, delay=0, per_host=CONCURRENCY)
                return jobs["pages"].item()

        theirs, result = call(lambda: lw.crawl(start, DEPTH, delay=0, per_host=CONCURRENCY, quiet=True), times=7)
        for label, text in [("which keeps the text", None), ("`text=False`", False)]:
            ours, pages = call(partial(crawl, text), times=7)
            assert pages == len(result.pages.filter(outcome="page"))
            yield Row(f"`Corpus.crawl`, {label}", ours, "`lw.crawl`", theirs, f"the same {pages} pages")


SUITES = {"corpus": corpus, "corpus-crawl": corpus_crawl}
