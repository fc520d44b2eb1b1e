"""Links from archives and from tables, read on the workers by the same code as on one machine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pyarrow
from pyspark import Accumulator, AccumulatorParam, TaskContext
from pyspark.sql import DataFrame, SparkSession

from linkweave import _native
from linkweave._columns import one_or_several
from linkweave._feedback import say
from linkweave._settings import whole_number
from linkweave._tables import Path, Source
from linkweave.dwca import Terms, paths_of
from linkweave.graph import LinkColumns
from linkweave.spark.join import become_a_worker

PART_BYTES = 128 * 2**20


class Messages(AccumulatorParam[set[str]]):
    """The warnings of tasks, each once even if a task ran twice."""

    def zero(self, value: set[str]) -> set[str]:
        return set()

    def addInPlace(self, value1: set[str], value2: set[str]) -> set[str]:
        return value1 | value2


class PrintedMessages(Messages):
    """For a lazy result, whose tasks run after our call has returned: each is printed as it reaches the driver."""

    def addInPlace(self, value1: set[str], value2: set[str]) -> set[str]:
        is_driver = TaskContext.get() is None
        if is_driver:
            for message in sorted(value2 - value1):
                # A Python warning may be set to raise, which would stop the thread that takes Spark's updates.
                say(f"linkweave: warning: {message}")
        return value1 | value2


def dwca_links(
    spark: SparkSession,
    paths: Path | Iterable[Path],
    terms: str | Iterable[str] | None = None,
    *,
    term_as_rel: bool = False,
    qualify_codes: bool = False,
    part_bytes: int = PART_BYTES,
) -> DataFrame:
    """As `linkweave.dwca_links`, with a task for each archive. Every worker must see the files at these paths.

    An unpacked archive whose cells are not quoted, as GBIF's are not, gets a task for each `part_bytes` of it.
    """
    wanted = Terms(None if terms is None else one_or_several(terms), term_as_rel, qualify_codes)
    messages = spark.sparkContext.accumulator(set[str](), PrintedMessages())
    return archive_links(spark, paths_of(paths), wanted, max(whole_number("part_bytes", part_bytes), 1), messages)


def archive_links(
    spark: SparkSession, paths: list[str], terms: Terms, part_bytes: int, messages: Accumulator[set[str]]
) -> DataFrame:
    shares = [(os.path.abspath(path), *rest) for path, *rest in _native.Archives(paths, terms).shares(part_bytes)]  # noqa: PTH100
    schema = "start_id string, link_rel string, end_id string"
    return _of_streams(spark, shares, partial(_archive_stream, terms=terms), schema, messages)


def table_links(
    spark: SparkSession, tables: list[Source], columns: LinkColumns, messages: Accumulator[set[str]]
) -> DataFrame:
    schema = "source string, target string, weight double"
    return _of_streams(spark, tables, partial(_table_stream, columns=columns), schema, messages)


def _archive_stream(share: Any, terms: Terms) -> _native.Stream:
    return _native.archive_batches(share, terms)


def _table_stream(table: Source, columns: LinkColumns) -> _native.Stream:
    return _native.link_batches(table, columns)


def _of_streams(
    spark: SparkSession,
    inputs: Sequence[Any],
    open_stream: Callable[[Any], _native.Stream],
    schema: str,
    messages: Accumulator[set[str]],
) -> DataFrame:
    shared = spark.sparkContext.broadcast(inputs)

    def read(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        become_a_worker()
        for at in (at for batch in batches for at in batch.column(0).to_pylist()):
            stream = open_stream(shared.value[at])
            while (batch := stream.next_batch()) is not None:
                yield pyarrow.record_batch(batch)
            messages.add(set(stream.warnings()))

    return spark.range(len(inputs), numPartitions=max(len(inputs), 1)).mapInArrow(read, schema)
