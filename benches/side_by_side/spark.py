"""Spark: the join beside ural in a Python UDF, and PageRank beside one machine's."""

import contextlib
import os
import subprocess
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import linkweave as lw
import polars as pl
import pyarrow

from side_by_side import graphs, joins
from side_by_side.measure import Row, call


def session(scratch: Path) -> Any:
    from pyspark.sql import SparkSession

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_DIRS": str(scratch)}
    settings = {
        "spark.executor.memory": "2g",
        "spark.sql.shuffle.partitions": 8,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "ERROR",
    }
    return SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()


def spark_join(options: Namespace) -> Iterator[Row]:
    from pyspark.sql import functions as F

    urls_file, entities_file = joins.workload(options)
    parquet = options.work / "urls.parquet"
    joins.read(urls_file, "url").write_parquet(parquet, row_group_size=250_000)
    entities = joins.read(entities_file, "prefix", "group")
    with session(options.work) as spark:
        urls = spark.read.parquet(str(parquet))
        shared = spark.sparkContext.broadcast(entities.rows())

        def group_of(url: str) -> str | None:
            # The trie is built once for each worker, as ours is.
            import ural.lru

            if not hasattr(ural, "benchmark_trie"):
                ural.benchmark_trie = ural.lru.LRUTrie()
                for prefix, group in shared.value:
                    ural.benchmark_trie.set(prefix, group)
            try:
                return ural.benchmark_trie.match(url)
            except ValueError:
                return None

        def with_one_group(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
            for batch in batches:
                yield batch.append_column("group", pyarrow.repeat("all", len(batch)))

        def count(joined: Any) -> int:
            groups = joined.where(F.col("group").isNotNull()).groupBy("group").count().collect()
            return sum(row["count"] for row in groups)

        # The first runs also wait for the JVM's compiler.
        ours, matched = call(
            lambda: count(lw.spark.url_join(urls, entities, keep="group", on_conflict="first")), times=10
        )
        floor, _ = call(lambda: count(urls.mapInArrow(with_one_group, "url string, group string")), times=5)
        # Unless it is marked as not deterministic, Spark calls it once for the filter and again for the grouping.
        udfs = [F.udf(group_of, "string", useArrow=arrow).asNondeterministic() for arrow in (True, False)]
        theirs, _ = min(call(lambda udf=udf: count(urls.withColumn("group", udf("url"))), times=2) for udf in udfs)
    assert matched == lw.url_join(urls_file, entities, on_conflict="first", quiet=True).height
    yield Row(
        "`spark.url_join`, counted by group",
        ours,
        f"ural {version('ural')} in a Python UDF",
        theirs,
        f"{matched:,} matched; {floor} with no matching",
    )


def spark_rank(options: Namespace) -> Iterator[Row]:
    return ranks_on_spark(options, [(shape, links) for shape in ("specimens", "web") for links in (500_000, 5_000_000)])


def spark_study(options: Namespace) -> Iterator[Row]:
    """As many links as a published study of museum records ranked on Spark."""
    return ranks_on_spark(options, [("specimens", 50_000_000)])


def ranks_on_spark(options: Namespace, workloads: list[tuple[str, int]]) -> Iterator[Row]:
    checkpoints = options.work / "checkpoints"
    checkpoints.mkdir(exist_ok=True)
    with session(checkpoints) as spark:
        lw.spark.pagerank(spark.createDataFrame([("a", "b"), ("b", "a")], "source string, target string"), 0.1)
        for shape, links in workloads:
            path = graphs.workload(options, shape, links)
            local_cost, local = call(lambda path=path: lw.Graph.from_links(path).pagerank())
            with watching_size(checkpoints) as gains:
                frame = spark.read.csv(str(path), header=True)
                cost, ranks = call(lambda frame=frame: lw.spark.pagerank(frame, checkpoint_dir=checkpoints), times=1)
            # The ranks of a large graph would not fit in the driver.
            saved = options.work / "ranks_by_spark.parquet"
            ranks.write.parquet(str(saved), mode="overwrite")
            both = local.join(pl.read_parquet(saved / "*.parquet"), "id")
            gap = (both["rank"] - both["rank_right"]).abs().sum()
            assert len(both) == len(local) and gap < 1e-8, gap
            answer = f"{len(both):,} ranks, L1 gap {gap:.0e}; {max(gains) / links:.0f} bytes of disk a link"
            yield Row(f"`spark.pagerank`, {shape} {links:,}", cost, "linkweave on one machine", local_cost, answer)


@contextlib.contextmanager
def watching_size(folder: Path) -> Iterator[list[int]]:
    """Gives the bytes that the folder has gained, as measured twice a second."""

    def size() -> int:
        return int(subprocess.run(["du", "-sk", folder], capture_output=True).stdout.split()[0]) * 1024

    def watch() -> None:
        while not done.wait(0.5):
            gains.append(size() - before)

    before = size()
    gains = [0]
    done = threading.Event()
    threading.Thread(target=watch).start()
    try:
        yield gains
    finally:
        done.set()


SUITES = {"spark-join": spark_join, "spark-rank": spark_rank, "spark-study": spark_study}
