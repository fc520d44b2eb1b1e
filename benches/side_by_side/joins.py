"""Joining files, beside xan and DuckDB."""

import gzip
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import polars as pl

from side_by_side.measure import Row, in_turns

#: The peers have fewer rules (docs/matching.md), so some answers differ by design.
LEAST_AGREEMENT = 0.9


def workload(options: Namespace) -> tuple[Path, Path]:
    """400,000 URLs that people shared, ten times over, and 37,007 sites and sections."""
    urls = options.urls or options.work / "urls.csv"
    entities = options.entities or options.work / "entities.csv"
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
    ours = options.work / "joined.csv"
    by_xan = options.work / "joined_by_xan.csv"
    by_duckdb = options.work / "joined_by_duckdb.csv"
    arguments = ["url", urls, "prefix", entities]
    xan = ["xan", "join", "-u", "--simplified-urls", *arguments, "-o", by_xan]
    cost, serial, parallel, in_sql = in_turns(
        (["linkweave", "url-join", *arguments, "-o", ours], ours),
        (xan, by_xan),
        ([*xan, "-p"], by_xan),
        ([sys.executable, options.shared / "workloads/peers/duckdb_join.py", urls, entities, by_duckdb], by_duckdb),
        times=5,
    )

    xan_version = subprocess.run(["xan", "--version"], capture_output=True, text=True).stdout.strip()
    xan_name = f"xan {xan_version}, `join -u --simplified-urls{' -p' if parallel < serial else ''}`"
    our_pairs = read(ours, "url", "prefix")
    for peer, theirs, path in [
        (xan_name, min(serial, parallel), by_xan),
        (f"DuckDB {version('duckdb')}, in SQL", in_sql, by_duckdb),
    ]:
        their_pairs = read(path, "url", "prefix")
        alike = our_pairs.join(their_pairs, on=["url", "prefix"], how="semi").height
        agreement = alike / max(our_pairs.height, their_pairs.height)
        assert agreement > LEAST_AGREEMENT, (peer, agreement)
        answer = f"{our_pairs.height:,} rows, {agreement:.1%} alike"
        yield Row("`linkweave url-join`, file to file", cost, peer, theirs, answer)

    copy = options.work / "copied.csv"
    (floor,) = in_turns((["dd", f"if={ours}", f"of={copy}", "bs=1M", "conv=fsync"], copy), times=5)
    answer = f"{ours.stat().st_size / 1e6:,.0f} MB"
    yield Row("`linkweave url-join`, file to file", cost, "`dd`, only putting the result on the disk", floor, answer)


SUITES = {"join": join}
