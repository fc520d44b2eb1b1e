"""Posts in JSON Lines, beside DuckDB and polars."""

import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import linkweave as lw
import polars as pl

from side_by_side import joins
from side_by_side.measure import Row, call, in_turns

POSTS = 2_000_000
FIELD = "entities.urls[].expanded_url"
#: DuckDB's quickest way: it is told the two fields to read, and need not keep the rows' order.
FLATTEN = """
import duckdb, sys
connection = duckdb.connect(config={"preserve_insertion_order": False})
connection.execute("SET enable_progress_bar = false")
columns = {"created_at": "VARCHAR", "entities": "STRUCT(urls STRUCT(expanded_url VARCHAR)[])"}
posts = connection.read_json(sys.argv[1], columns=columns, format="newline_delimited")
posts.select("created_at, unnest(entities.urls).expanded_url AS url").write_csv(sys.argv[2])
"""


def workload(options: Namespace) -> Path:
    path = options.work / "posts.jsonl"
    if not path.exists():
        draft = path.with_suffix(".part")
        subprocess.run([sys.executable, options.shared / "workloads/make_posts.py", str(POSTS), draft], check=True)
        draft.rename(path)
    return path


def count(options: Namespace) -> Iterator[Row]:
    posts = workload(options)
    _, entities = joins.workload(options)
    ours, theirs = options.work / "counts.csv", options.work / "flattened.csv"
    join = ["linkweave", "url-join", FIELD, posts, "prefix", entities, "--count-by", "group,created_at:month"]
    cost, peer = in_turns(
        ([*join, "-o", ours], ours), ([sys.executable, "-c", FLATTEN, posts, theirs], theirs), times=5
    )

    flat = lw.url_join(joins.read(theirs, "created_at", "url"), entities, "url", "prefix", quiet=True)
    expected = flat.group_by("group", pl.col("created_at").str.head(7)).len()
    counts = pl.read_csv(ours, schema_overrides={"group": pl.String})
    assert set(counts.rows()) == set(expected.rows())
    yield Row(
        "`url-join --count-by`, a nested field",
        cost,
        f"DuckDB {version('duckdb')}, only flattening to CSV",
        peer,
        f"{counts['count'].sum():,} matches in {counts.height:,} counts",
    )


def in_text(options: Namespace) -> Iterator[Row]:
    texts = pl.scan_ndjson(workload(options), schema={"text": pl.String}).collect()
    cost, ours = call(lambda: lw.find_urls(texts["text"]), times=5)
    # In a lazy query, polars shares the column among its threads.
    query = texts.lazy().select(pl.col("text").str.extract_all(r"https?://\S+"))
    runs = [call(lambda engine=engine: query.collect(engine=engine), times=5) for engine in ("in-memory", "streaming")]
    peer, theirs = min(runs, key=lambda run: run[0])
    # We also decode HTML's escapes, which some of these URLs have.
    agreement = (ours == theirs["text"].list.eval(pl.element().str.replace_all("&amp;", "&"))).mean()
    assert agreement > 0.99, agreement
    answer = f"{ours.list.len().sum():,} URLs; {agreement:.1%} of texts alike"
    yield Row("`find_urls`, polars column", cost, f"polars {version('polars')}, `str.extract_all`", peer, answer)


SUITES = {"posts": count, "find-urls": in_text}
