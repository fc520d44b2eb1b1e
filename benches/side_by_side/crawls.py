"""Crawling a real site on loopback, beside Scrapy and the spider crate; and the frontier alone."""

import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import linkweave as lw
import polars as pl

from side_by_side.measure import Cost, Row, call, in_turns
from side_by_side.nginx import serving_python_docs

DEPTH = 3
CONCURRENCY = 16
HERE = Path(__file__).parent


def timed_by_itself(command: list[Any]) -> tuple[Cost, set[str]]:
    """A peer's time and pages. It times its own crawl, so that it does not pay for starting its interpreter."""
    run = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True, check=True)
    seconds, *pages = run.stdout.split()
    return Cost(float(seconds)), set(pages)


def crawl(options: Namespace) -> Iterator[Row]:
    build = options.work / "spider"
    manifest = HERE.parent / "spider_crawl/Cargo.toml"
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "--manifest-path", manifest, "--target-dir", build], check=True
    )
    with serving_python_docs() as start:
        cost, result = call(lambda: lw.crawl(start, DEPTH, delay=0, per_host=CONCURRENCY, quiet=True), times=5)
        ours = set(result.pages.filter(outcome="page")["url"])
        for peer, command, times in [
            (f"Scrapy {version('scrapy')}", [sys.executable, HERE / "scrapy_crawl.py", start, DEPTH, CONCURRENCY], 3),
            ("the spider crate", [build / "release/spider_crawl", start, CONCURRENCY], 5),
        ]:
            theirs, pages = min(timed_by_itself(command) for _ in range(times))
            # spider lists the URLs that it tried, pages or not.
            assert ours <= pages <= set(result.pages["url"]), (peer, ours ^ pages)
            yield Row("`lw.crawl`, Python's manual on nginx", cost, peer, theirs, f"the same {len(ours)} pages")

        table = options.work / "pages.csv"
        settings = ["--depth", DEPTH, "--delay", 0, "--per-host", CONCURRENCY, "-o", table]
        cost, theirs = in_turns(
            ([sys.executable, "-m", "linkweave", "crawl", start, *settings], table),
            ([sys.executable, HERE / "scrapy_crawl.py", start, DEPTH, CONCURRENCY], options.work / "no output"),
            times=3,
        )
        assert set(pl.read_csv(table).filter(outcome="page")["url"]) == ours
        yield Row("`linkweave crawl`, a whole process", cost, f"Scrapy {version('scrapy')}", theirs, "the same pages")


def frontier(options: Namespace) -> Iterator[Row]:
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "linkweave-benches"], check=True)
    program = HERE.parents[1] / "target/release/fill_frontier"
    nothing = options.work / "no output"
    small, large = in_turns(([program, 10**6, 10**5], nothing), ([program, 10**7, 10**5], nothing), times=1)
    answer = f"{large.seconds / 10:.2f} µs a URL, against {small.seconds:.2f}"
    measure = "`Frontier`, 10,000,000 URLs on 100,000 hosts"
    yield Row(measure, large, "ten runs of 1,000,000", Cost(small.seconds * 10), answer)


SUITES = {"crawl": crawl, "frontier": frontier}
