"""Writing frames of several kinds, beside polars."""

import gzip
import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import linkweave as lw
import numpy as np
import polars as pl

from side_by_side import joins
from side_by_side.measure import Cost, Row, call


def mixed(rows: int) -> pl.DataFrame:
    """Short and long text, some of it to be quoted; integers, floats, dates, times and flags; a tenth of them null."""
    rng = np.random.default_rng(0)
    phrases = pl.Series(["Read this", "Barrages, rivières et saumons", 'She said "no"', "Dam removal begins in May"])
    frame = pl.DataFrame(
        {
            "id": np.arange(rows),
            "user": rng.integers(0, 10**6, rows),
            "title": phrases.gather(rng.integers(0, len(phrases), rows)),
            "shares": rng.zipf(1.5, rows) % 10**6,
            "score": rng.normal(size=rows),
            "price": rng.integers(0, 10**5, rows) / 100,
            "day": pl.Series(rng.integers(15_000, 20_000, rows)).cast(pl.Date),
            "seen": pl.Series(rng.integers(13 * 10**8, 17 * 10**8, rows) * 10**6).cast(pl.Datetime("us", "UTC")),
            "verified": rng.random(rows) < 0.3,
        }
    ).with_columns(user=pl.format("user_{}", "user"))
    return frame.with_columns(pl.when(pl.Series(rng.random(rows) > 0.1)).then(name) for name in frame.columns[1:])


def ranks(rows: int) -> pl.DataFrame:
    rank = np.random.default_rng(0).pareto(2, rows) + 1
    ids = pl.select(pl.format("urn:occ:{}", pl.int_range(rows) * 2654435761 % 2**32)).to_series()
    return pl.DataFrame({"id": ids, "rank": np.sort(rank / rank.sum())[::-1]})


def best_writes(*writes: tuple[Callable[[Path], object], Path], times: int = 3) -> list[Cost]:
    """Each writer's best time for a new file. They take turns, and none waits for another's file to reach the disk."""

    def once(write: Callable[[Path], object], path: Path) -> Cost:
        path.unlink(missing_ok=True)
        os.sync()
        return call(partial(write, path), times=1)[0]

    runs = [[once(*write) for write in writes] for _ in range(times)]
    return [min(costs) for costs in zip(*runs, strict=True)]


def compare(options: Namespace, name: str, frame: pl.DataFrame, ending: str) -> Row:
    write, read = {
        "csv": (frame.write_csv, partial(pl.read_csv, schema=frame.schema)),
        "csv.gz": (
            partial(frame.write_csv, compression="gzip", compression_level=3),
            lambda path: pl.read_csv(gzip.decompress(path.read_bytes()), schema=frame.schema),
        ),
        "jsonl": (frame.write_ndjson, partial(pl.read_ndjson, schema=frame.schema)),
        "parquet": (partial(frame.write_parquet, compression="snappy"), pl.read_parquet),
    }[ending]
    our_path = options.work / f"written.{ending}"
    their_path = options.work / f"written_by_polars.{ending}"
    ours, theirs = best_writes((partial(lw.write_table, frame), our_path), (write, their_path))
    their_path.unlink()
    assert read(our_path).equals(frame)
    answer = f"{our_path.stat().st_size / 1e6:,.0f} MB, read back equal"
    our_path.unlink()
    return Row(f"`write_table`, {name}, {frame.height:,} rows, .{ending}", ours, f"polars {version('polars')}", theirs, answer)


def urls(options: Namespace) -> pl.DataFrame:
    return pl.read_csv(joins.workload(options)[0])


def write_csv(options: Namespace) -> Iterator[Row]:
    yield compare(options, "URLs", urls(options), "csv")
    yield compare(options, "mixed types", mixed(4_000_000), "csv")
    yield compare(options, "ids and ranks", ranks(32_000_000), "csv")


def write_formats(options: Namespace) -> Iterator[Row]:
    for name, frame in [("URLs", urls(options)), ("mixed types", mixed(2_000_000))]:
        for ending in ["csv.gz", "jsonl", "parquet"]:
            yield compare(options, name, frame, ending)


SUITES = {"write-csv": write_csv, "write-formats": write_formats}
