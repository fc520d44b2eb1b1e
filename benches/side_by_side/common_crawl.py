"""Some entities' links out of a graph shaped like Common Crawl's, beside the same filter in DuckDB."""

import gzip
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
import polars as pl

from side_by_side.measure import Row, in_turns

DOMAINS = 12_000_000
LINKS = 200_000_000
ENTITIES = 10_000
SHARDS = 16
PIECE_ROWS = 4_000_000
#: Reversed suffixes, each with its share of the domains.
SUFFIXES = {"com": 50, "de": 7, "org": 6, "net": 5, "ru": 5, "uk.co": 4, "fr": 3, "nl": 3, "br.com": 2, "jp": 2}
USUAL_SUBDOMAINS = ["blog", "shop", "mail", "en", "m", "news", "cdn", "forum"]

OURS = """
import sys
import linkweave as lw
vertices, edges, entities, neighbours, out = sys.argv[1:]
graph = lw.Graph.from_common_crawl(vertices, edges, lw.Matcher(entities, id="id"), neighbours == "True")
graph.links().write_parquet(out)
"""


def hosts(words: pl.Series, rng: np.random.Generator) -> pl.Series:
    """Host names, about two for each domain, reversed and sorted. A few domains have very many."""

    def pick(values: pl.Series | list[str], count: int) -> pl.Series:
        return pl.Series(values).gather(rng.integers(0, len(values), count))

    suffixes = pick([suffix for suffix, share in SUFFIXES.items() for _ in range(share)], DOMAINS)
    domains = suffixes + "." + pick(words, DOMAINS) + pick(["", "", "-"], DOMAINS) + pick(words, DOMAINS)
    crowded = domains.gather((DOMAINS ** rng.random(DOMAINS // 2)).astype(np.int64) - 1)
    names = [
        domains.filter(rng.random(DOMAINS) < 0.8),
        domains.filter(rng.random(DOMAINS) < 0.55) + ".www",
        pick(domains, DOMAINS // 4) + "." + pick(USUAL_SUBDOMAINS, DOMAINS // 4),
        crowded + "." + pick(words, len(crowded)) + pick(["", *map(str, range(100))], len(crowded)),
    ]
    return pl.concat(names).unique().sort()


def links(by_fame: np.ndarray, rng: np.random.Generator) -> Iterator[pl.DataFrame]:
    """The links, in sorted pieces.

    A quarter of the hosts have links. Targets follow Zipf's law, or are near their source.
    """
    count = len(by_fame)
    pieces = LINKS // PIECE_ROWS
    for piece in range(pieces):
        sources = np.arange(count * piece // pieces, count * (piece + 1) // pieces)
        shares = rng.lognormal(0, 1.5, len(sources)) * (rng.random(len(sources)) < 0.25)
        # A quarter more are drawn than are needed, because repeats and self-links are dropped.
        source = np.repeat(sources, rng.multinomial(PIECE_ROWS * 5 // 4, shares / shares.sum()))
        famous = by_fame[(count ** rng.random(len(source))).astype(np.int64) - 1]
        near = (source + rng.integers(-2000, 2000, len(source))) % count
        rows = pl.DataFrame({"source": source, "target": np.where(rng.random(len(source)) < 0.2, near, famous)})
        rows = rows.filter(pl.col("source") != pl.col("target")).unique().sort("source", "target")
        yield rows.sample(PIECE_ROWS, seed=piece).sort("source", "target")


def append_gzipped(rows: pl.DataFrame, path: Path) -> None:
    with path.open("ab") as out:
        rows.write_csv(out, separator="\t", include_header=False, compression="gzip", compression_level=6)


def workload(options: Namespace) -> Path:
    folder: Path = options.work / "common_crawl"
    if (folder / "entities.csv").exists():
        return folder
    shutil.rmtree(folder, ignore_errors=True)
    for content in ("vertices", "edges"):
        (folder / content).mkdir(parents=True)

    rng = np.random.default_rng(0)
    real = pl.read_csv(gzip.decompress((options.shared / "data/urls/entities.csv.gz").read_bytes()))["prefix"]
    names = hosts(real.str.extract(r"\b([a-z]{4,9})\.[a-z]+(/|$)").drop_nulls().unique().sort(), rng)

    vertices = names.to_frame("name").with_row_index()
    append_gzipped(vertices, folder / "vertices.txt.gz")
    for shard, rows in enumerate(vertices.iter_slices(len(names) // SHARDS + 1)):
        append_gzipped(rows, folder / f"vertices/part-{shard:05}.txt.gz")
    by_fame = rng.permutation(len(names))
    for rows in links(by_fame, rng):
        append_gzipped(rows, folder / "edges.txt.gz")
        # As in a real release, each shard is sorted, and has some of the links of every source.
        for shard in range(SHARDS):
            append_gzipped(rows.filter(pl.col("target") % SHARDS == shard), folder / f"edges/part-{shard:05}.txt.gz")

    # Well-known sites, some of them on a subdomain.
    known = names.gather(by_fame[1000:100_000]).str.strip_suffix(".www").str.strip_suffix(".m")
    prefixes = known.unique(maintain_order=True).sample(ENTITIES, seed=0).str.split(".").list.reverse().list.join(".")
    entities = prefixes.to_frame("prefix").with_row_index("id").with_columns(id=pl.format("e{}", "id"))
    entities.write_csv(folder / "entities.csv")
    return folder


def compare(folder: Path, is_sharded: bool, neighbours: bool) -> Row:
    files = [folder / (f"{name}/*.gz" if is_sharded else f"{name}.txt.gz") for name in ("vertices", "edges")]
    arguments = [*files, folder / "entities.csv", neighbours]
    ours = folder / "ours.parquet"
    theirs = folder / "theirs.parquet"
    cost, their_cost = in_turns(
        ([sys.executable, "-c", OURS, *arguments, ours], ours),
        ([sys.executable, Path(__file__).with_name("duckdb_common_crawl.py"), *arguments, theirs], theirs),
        times=2,
    )
    found = pl.read_parquet(ours).sort("source", "target")
    assert found.height and found.equals(pl.read_parquet(theirs).sort("source", "target"))

    form = f"{SHARDS} shards" if is_sharded else "one gzip file"
    if neighbours:
        form += ", with neighbours"
    peer = f"DuckDB {version('duckdb')}, in SQL"
    return Row(f"`from_common_crawl`, {form}", cost, peer, their_cost, f"the same {found.height:,} weighted links")


def common_crawl(options: Namespace) -> Iterator[Row]:
    folder = workload(options)
    for neighbours in (False, True):
        for is_sharded in (False, True):
            yield compare(folder, is_sharded, neighbours)


SUITES = {"common-crawl": common_crawl}
