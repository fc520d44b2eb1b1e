"""Links from archives and from tables, read on the workers by the same code as on one machine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow
from pyspark import Accumulator, AccumulatorParam, Broadcast, TaskContext
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from linkweave import _defaults, _native
from linkweave._columns import one_or_several
from linkweave._feedback import say, warn
from linkweave._settings import whole_number
from linkweave._tables import Path, Source, paths_of
from linkweave.dwca import Terms
from linkweave.errors import LinkweaveWarning
from linkweave.graph import LinkColumns
from linkweave.spark.workers import become_a_worker

PART_BYTES = 128 * 2**20


class Messages(AccumulatorParam[set[str]]):
    """The warnings of tasks, each once even if a task ran twice."""

    def zero(self, value: set[str]) -> set[str]:
        return set()

    def addInPlace(self, value1: set[str], value2: set[str]) -> set[str]:
        return value1 | value2


class LateWarnings(Messages):
    """Gives each warning on the driver as its task ends, since a lazy result is read after our call has returned."""

    def addInPlace(self, value1: set[str], value2: set[str]) -> set[str]:
        if TaskContext.get() is None:
            for message in sorted(value2 - value1):
                try:
                    warn(message)
                except LinkweaveWarning:
                    # Warnings are set to raise, but this is Spark's own thread, which must go on.
                    say(message)
        return value1 | value2


class Share(NamedTuple):
    """What one task reads of an archive."""

    path: str
    name: str
    has_others: bool
    #: The table, the file, the first byte and the end; or None for the whole archive.
    part: tuple[int, int, int, int] | None
    #: Whether its links may repeat those of an earlier table, which other tasks read.
    may_repeat: bool


def dwca_links(
    spark: SparkSession,
    paths: Path | Iterable[Path],
    terms: str | Iterable[str] | None = None,
    *,
    term_as_rel: bool = False,
    qualify_codes: bool = False,
    part_bytes: int = PART_BYTES,
) -> DataFrame:
    """Give the links in Darwin Core archives, as a Spark DataFrame.

    The options mean the same as in `linkweave.dwca_links`. Each archive is read by a task of its own.

    Args:
        spark: The Spark session.
        paths: One archive or several. Every worker must see them at these paths.
        part_bytes: An unpacked archive whose cells are not quoted is cut into parts of this size, with a task for
            each part. GBIF's archives are of that kind.

    Returns:
        A DataFrame with the columns `start_id`, `link_rel` and `end_id`. It is lazy, so warnings about rows come when
            you use it.
    """
    wanted = Terms(None if terms is None else one_or_several(terms), term_as_rel, qualify_codes)
    part_bytes = max(whole_number("part_bytes", part_bytes), 1)
    messages = spark.sparkContext.accumulator(set[str](), LateWarnings())
    return archive_links(spark, paths_of(paths), wanted, part_bytes, messages)


def archive_links(
    spark: SparkSession, paths: list[str], terms: Terms, part_bytes: int, messages: Accumulator[set[str]]
) -> DataFrame:
    found = _native.Archives(paths, terms).shares(part_bytes)
    # Workers have another working folder.
    shares = [Share(**fields)._replace(path=os.path.abspath(fields["path"])) for fields in found]  # noqa: PTH100
    schema = "start_id string, link_rel string, end_id string"
    links = _of_streams(spark, shares, partial(_archive_stream, terms=terms), schema, messages)
    if any(share.may_repeat for share in shares):
        return _without_repeats(links, shares)
    return links


def _without_repeats(links: DataFrame, shares: list[Share]) -> DataFrame:
    """Keeps a link only from the first table of its archive that gives it, and in the order of one machine."""
    origins = [(task, share.name, share.part[0] if share.part else 0) for task, share in enumerate(shares)]
    origin_of_task = links.sparkSession.createDataFrame(origins, "task int, archive string, table int")
    # Each share is one partition, and these numbers rise from one partition to the next.
    placed = links.withColumns({"task": F.spark_partition_id(), "position": F.monotonically_increasing_id()})
    placed = placed.join(F.broadcast(origin_of_task), "task")
    first_table = F.min("table").over(Window.partitionBy("archive", *links.columns))
    kept = placed.withColumn("first_table", first_table).where(F.col("table") == F.col("first_table"))
    return kept.repartitionByRange(len(shares), "position").sortWithinPartitions("position").select(*links.columns)


def warc_links(
    spark: SparkSession, paths: Path | Iterable[Path], *, max_bytes: int = _defaults.WARC_MAX_BYTES
) -> DataFrame:
    """Give the links in WARC, ARC, WAT or WACZ files, as a Spark DataFrame.

    Each file is read by a task of its own. A task's revisits may have their originals in other files. The task then
    reads those files too, the nearest in the list first, until it has found all the originals.

    Args:
        spark: The Spark session.
        paths: One file, several files, a pattern or a folder. Every worker must see the files at these paths.
        max_bytes: The size of the largest page to read, in bytes.

    Returns:
        A DataFrame with the columns of `linkweave.warc_links`. It is lazy, so warnings about records come when you
            use it.
    """
    files = [os.path.abspath(path) for path in _native.WarcFiles(paths_of(paths), max_bytes).paths()]  # noqa: PTH100
    messages = spark.sparkContext.accumulator(set[str](), LateWarnings())
    schema = "source string, target string, text string, place string, fetched_at timestamp"
    shared = spark.sparkContext.broadcast(files)
    return _of_streams(spark, range(len(files)), partial(_warc_stream, files=shared, limit=max_bytes), schema, messages)


def table_links(
    spark: SparkSession, tables: list[Source], columns: LinkColumns, messages: Accumulator[set[str]]
) -> DataFrame:
    schema = "source string, target string, weight double"
    return _of_streams(spark, tables, partial(_table_stream, columns=columns), schema, messages)


def _archive_stream(share: Share, terms: Terms) -> _native.Stream:
    return _native.archive_batches(share, terms)


def _warc_stream(own: int, files: Broadcast[list[str]], limit: int) -> _native.Stream:
    paths = files.value
    nearest_first = sorted(range(len(paths)), key=lambda other: abs(other - own))
    return _native.warc_link_batches(paths[own], [paths[other] for other in nearest_first[1:]], limit)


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
                yield _in_sparks_types(pyarrow.record_batch(batch))
            messages.add(set(stream.warnings()))

    return spark.range(len(inputs), numPartitions=max(len(inputs), 1)).mapInArrow(read, schema)


def _in_sparks_types(batch: pyarrow.RecordBatch) -> pyarrow.RecordBatch:
    """Spark takes a batch's memory as it is, so its texts must have short offsets and its times be in microseconds."""
    types = {pyarrow.large_string(): pyarrow.string(), pyarrow.timestamp("ms", "UTC"): pyarrow.timestamp("us", "UTC")}
    columns = [column.cast(types.get(column.type, column.type)) for column in batch.columns]
    return pyarrow.RecordBatch.from_arrays(columns, batch.schema.names)
