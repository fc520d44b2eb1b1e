"""Posts in JSON Lines, beside DuckDB and polars."""

import subprocess
import sys
import warnings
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
FLATTEN = """
import duckdb, sys
path, output, way = sys.argv[1:]
connection = duckdb.connect()
connection.execute("SET enable_progress_bar = false")
if way == "tuned":
    connection.execute("SET preserve_insertion_order = false")
    columns = {"created_at": "VARCHAR", "entities": "STRUCT(urls STRUCT(expanded_url VARCHAR)[])"}
    posts = connection.read_json(path, columns=columns, format="newline_delimited")
else:
    posts = connection.read_json(path)
posts.select("created_at, unnest(entities.urls).expanded_url AS url").write_csv(output)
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
    ours = options.work / "counts.csv"
    theirs = options.work / "flattened.csv"
    join = ["linkweave", "url-join", FIELD, posts, "prefix", entities, "--count-by", "group,created_at:month"]
    flatten = [sys.executable, "-c", FLATTEN, posts, theirs]
    cost, plain, tuned = in_turns(
        ([*join, "-o", ours], ours), ([*flatten, "plain"], theirs), ([*flatten, "tuned"], theirs), times=7
    )

    with warnings.catch_warnings(action="ignore", category=lw.LinkweaveWarning):
        flat = lw.url_join(joins.read(theirs, "created_at", "url"), entities, "url", "prefix", quiet=True)
    expected = flat.group_by("group", pl.col("created_at").str.head(7)).len()
    counts = pl.read_csv(ours, schema_overrides={"group": pl.String})
    assert set(counts.rows()) == set(expected.rows())
    measure = "`url-join --count-by`, a nested field"
    peer = f"DuckDB {version('duckdb')}, only flattening to CSV"
    answer = f"{counts['count'].sum():,} matches in {counts.height:,} counts"
    yield Row(measure, cost, peer, plain, answer)
    yield Row(measure, cost, "the same, told the fields' types and to keep no order", tuned, answer)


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
