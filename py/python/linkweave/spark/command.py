"""`linkweave rank --spark`."""

from __future__ import annotations

import argparse
import glob
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from linkweave import _native
from linkweave._feedback import counted, warn
from linkweave._tables import Source
from linkweave.commands import _options
from linkweave.dwca import Terms
from linkweave.errors import LinkweaveError, LinkweaveWarning
from linkweave.graph import LinkColumns
from linkweave.spark.ranking import rank_links
from linkweave.spark.reading import PART_BYTES, Messages, archive_links, table_links


def rank(
    archives: list[str], terms: Terms, tables: list[Source], columns: LinkColumns, options: argparse.Namespace
) -> str:
    warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")
    is_local = options.spark.startswith("local")
    builder = SparkSession.builder.master(options.spark).appName("linkweave rank")
    builder = builder.config("spark.log.level", "FATAL").config(
        "spark.ui.showConsoleProgress", sys.stderr.isatty() and not options.quiet
    )
    if is_local:
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        builder = builder.config("spark.ui.enabled", False)
    with tempfile.TemporaryDirectory() as scratch:
        tables = [_as_files(table, columns, scratch if is_local else None) for table in tables]
        try:
            with builder.getOrCreate() as spark:
                return _rank(spark, archives, terms, tables, columns, options)
        except (PySparkException, Py4JError) as error:
            raise LinkweaveError(_cause(str(error))) from None


def _rank(
    spark: SparkSession,
    archives: list[str],
    terms: Terms,
    tables: list[Source],
    columns: LinkColumns,
    options: argparse.Namespace,
) -> str:
    messages = spark.sparkContext.accumulator(set[str](), Messages())
    of_archives = archive_links(spark, archives, terms, PART_BYTES, messages)
    if columns.relations is not None:
        of_archives = of_archives.where(F.col("link_rel").isin(columns.relations))
    links = table_links(spark, tables, columns, messages).union(of_archives.select("start_id", "end_id", F.lit(1.0)))
    read = LinkColumns(None, None, None, columns.ignore_weights, None, options.undirected)
    ranks, nodes, edges = rank_links(
        links, read, options.damping, not options.unnormalized, options.top, None, options.checkpoint_dir
    )
    for message in sorted(messages.value):
        warn(message)
    _native.write_batches(_streamed(ranks), _options.destination(options))
    return f"{counted(nodes, 'identifier')} ranked by {counted(edges, 'distinct link')}"


def _as_files(table: Source, columns: LinkColumns, scratch: str | None) -> Source:
    """A table that workers can open, checked here so that a mistake is told before Spark starts."""
    paths: Sequence[str | None] = table.paths or [None]
    files = [_copy_of_pipe(path, scratch) if path is None or _is_pipe(path) else path for path in paths]
    # The task that reads the table will give the warnings.
    with warnings.catch_warnings(action="ignore", category=LinkweaveWarning):
        _native.link_columns(table._replace(paths=files), columns)
    return table._replace(paths=[_absolute(path) for path in files])


def _is_pipe(path: str) -> bool:
    return Path(path).exists() and not (Path(path).is_file() or Path(path).is_dir())


def _copy_of_pipe(path: str | None, scratch: str | None) -> str:
    if scratch is None:
        raise LinkweaveError("workers on other machines cannot read a pipe: give a file that they reach")
    with (
        sys.stdin.buffer if path is None else Path(path).open("rb") as pipe,
        tempfile.NamedTemporaryFile(dir=scratch, delete=False) as copy,
    ):
        shutil.copyfileobj(pipe, copy)
    return copy.name


def _absolute(path: str) -> str:
    """Workers have another working folder. A path that does not exist is a pattern, but that folder's name is not."""
    folder = str(Path.cwd())
    return str(Path(folder if Path(path).exists() else glob.escape(folder), path))


def _streamed(ranks: DataFrame) -> pyarrow.RecordBatchReader:
    """The driver holds one partition at a time."""
    schema = pyarrow.schema({"id": pyarrow.string(), "rank": pyarrow.float64()})

    def pack(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            yield pyarrow.record_batch({"packed": [batch.cast(schema).serialize().to_pybytes()]})

    rows = ranks.mapInArrow(pack, "packed binary").toLocalIterator()
    return pyarrow.RecordBatchReader.from_batches(
        schema, (pyarrow.ipc.read_record_batch(row.packed, schema) for row in rows)
    )


def _cause(report: str) -> str:
    """Our own message, if a worker raised one; else the head of Spark's."""
    if own := re.search(r"^linkweave\.errors\.\w+: (.*)$", report, re.MULTILINE):
        return own[1]
    # The first is for a Java that is missing or too old, and the second is what PySpark 4.1 says on Java 25.
    if "JAVA_GATEWAY" in report or "getSubject is not supported" in report:
        return "Spark cannot run: it needs Java 17 or 21, in JAVA_HOME if that is set, or else on PATH"
    return "Spark failed: " + " ".join(report.strip().splitlines()[:2])
