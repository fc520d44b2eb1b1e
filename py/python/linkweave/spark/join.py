"""Joining by longest URL prefix, on Spark."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import ArrayType, StringType, StructField, StructType

from linkweave import _native
from linkweave._columns import names_of, one_or_several, to_arrow
from linkweave._gathering import SAMPLE_ROWS, URL_TABLE, columns_meant
from linkweave._tables import Source, TableLike
from linkweave.errors import ColumnError, LinkweaveWarning
from linkweave.join import entities_of
from linkweave.matcher import Matcher
from linkweave.spark.frames import by_position, head_of, in_spark_types
from linkweave.spark.workers import PerWorker, Recipe

BATCH_BYTES = 8 * 2**20

#: A join, and the entities' columns that it adds, in Spark's types.
WorkerJoin = PerWorker[tuple[_native.Join, pyarrow.RecordBatch]]


def url_join(
    left: DataFrame,
    right: DataFrame | TableLike | Matcher,
    left_on: str | Sequence[str] | None = None,
    right_on: str | None = None,
    how: Literal["inner", "left", "semi", "anti"] = "inner",
    *,
    in_text: bool = False,
    reason: bool = False,
    count_by: str | Sequence[str] | None = None,
    id: str | None = None,
    on_conflict: Literal["all", "first", "error"] = "all",
    keep: str | Sequence[str] | None = None,
    suffix: str = "_right",
    sep: str | None = None,
    strict: bool = False,
    ignore_case: bool = False,
    quiet: bool = False,
) -> DataFrame:
    """Join a Spark DataFrame of URLs to entities, by the longest prefix that matches.

    The options mean the same as in `linkweave.url_join`. The rows keep their order, and Spark does no shuffle.

    Args:
        left: The DataFrame that has the URLs.
        right: The entities, as a DataFrame or as anything that `linkweave.url_join` takes. They must fit in the memory
            of each worker.
        quiet: This has no effect. The result is lazy, so no counts are printed.

    Returns:
        A Spark DataFrame of the joined rows, or of their counts if you give `count_by`.
    """
    rules = {"sep": sep, "strict": strict, "ignore_case": ignore_case}
    entities = entities_of(right.toArrow() if isinstance(right, DataFrame) else right, right_on, id, **rules)
    url_names = names_of(left_on)
    options: dict[str, Any] = {
        "how": how,
        "on_conflict": on_conflict,
        "keep": None if keep is None or count_by is not None else one_or_several(keep),
        "suffix": suffix,
        "in_text": in_text,
        "reason": reason,
    }
    join = _native.Join(entities, urls=url_names, **options)
    plan = _plan(join, left, is_named=bool(url_names))
    # Workers see other rows than the first, so they are told which column was found.
    url_names = url_names or [left.columns[plan.source_columns()[0]]]
    recipe = Recipe.of(entities, right._options if isinstance(right, Matcher) else rules)
    keys = names_of(count_by)
    added = [] if count_by is not None else [at for _, origin, at in plan.columns() if origin == "right"]
    shared = PerWorker(left.sparkSession.sparkContext, partial(_build, recipe, {"urls": url_names, **options}, added))
    if count_by is not None:
        with warnings.catch_warnings(action="ignore", category=LinkweaveWarning):
            join = _native.Join(entities, urls=url_names, **options)
        # Counting no rows checks the names, and gives those of the result.
        names = pyarrow.table(join.count_by(head_of(left, URL_TABLE, 0), keys)[0]).column_names
        needed = columns_meant([*url_names, *keys], left.columns)
        return _counted(left, shared, needed, keys, len(names) - 1).toDF(*names)
    added_types = from_arrow_schema(_added(recipe.rows, added).schema, prefer_timestamp_ntz=True)
    return _joined(left, shared, plan, added_types)


def _plan(join: _native.Join, left: DataFrame, is_named: bool) -> _native.Plan:
    """Rows are read only if no name tells the column of URLs."""
    try:
        return join.plan(head_of(left, URL_TABLE, 0))
    except ColumnError:
        if is_named:
            raise
    return join.plan(head_of(left, URL_TABLE, SAMPLE_ROWS))


def _build(recipe: Recipe, options: dict[str, Any], added: list[int]) -> tuple[_native.Join, pyarrow.RecordBatch]:
    entities = recipe.entities()
    return _native.Join(entities, **options), _added(to_arrow(entities.rows()), added)


def _added(rows: pyarrow.Table, positions: list[int]) -> pyarrow.RecordBatch:
    """The entities' columns that the join adds, each named by its position."""
    return in_spark_types(pyarrow.table({f"right{at}": rows.column(at) for at in positions}))


def _joined(left: DataFrame, shared: WorkerJoin, plan: _native.Plan, added_types: StructType) -> DataFrame:
    left_names = left.columns
    columns = plan.columns()
    fields = []
    for at, (_, origin, position) in enumerate(columns):
        if origin == "right":
            kind = added_types[f"right{position}"].dataType
        elif origin == "left" or (origin == "cell" and not isinstance(left.schema[position].dataType, ArrayType)):
            kind = left.schema[position].dataType
        else:
            kind = StringType()
        fields.append(StructField(f"c{at}", kind))
    schema = StructType(fields)

    def join_batches(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        join, added = shared.get()
        for batch in _gathered(batches):
            arrays = _join_batch(join, batch.rename_columns(left_names), added)
            yield pyarrow.record_batch(arrays, names=schema.names)

    return by_position(left, "c").mapInArrow(join_batches, schema).toDF(*(name for name, _, _ in columns))


def _join_batch(join: _native.Join, batch: pyarrow.RecordBatch, added: pyarrow.RecordBatch) -> list[pyarrow.Array]:
    plan = join.plan(Source(URL_TABLE, frame=batch.slice(0, 0)))
    table, _ = plan.positions(Source(URL_TABLE, frame=batch.select(plan.source_columns())))
    positions = pyarrow.table(table)
    left = positions["left"].combine_chunks()
    right = positions["right"].combine_chunks()
    arrays = []
    for _, origin, position in plan.columns():
        if origin == "right":
            arrays.append(added.column(f"right{position}").take(right))
        elif origin == "left" or (origin == "cell" and "url" not in positions.column_names):
            arrays.append(batch.column(position).take(left))
        elif origin == "cell" and not pyarrow.types.is_nested(batch.column(position).type):
            arrays.append(positions["url"].combine_chunks().cast(batch.column(position).type))
        else:
            arrays.append(positions["url" if origin == "cell" else origin].combine_chunks().cast(pyarrow.string()))
    return arrays


def _counted(left: DataFrame, shared: WorkerJoin, needed: list[int], keys: list[str], width: int) -> DataFrame:
    """Each task counts its own rows, and Spark adds up the counts. `width` is the number of columns of values."""
    left_names = [left.columns[at] for at in needed]
    values = [f"value{at}" for at in range(width)]
    schema = pyarrow.schema([*((name, pyarrow.string()) for name in values), ("count", pyarrow.int64())])

    def count(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        join, _ = shared.get()
        named = (batch.rename_columns(left_names) for batch in batches)
        first = next(named, None)
        if first is not None:
            rows = pyarrow.RecordBatchReader.from_batches(first.schema, chain([first], named))
            table, _ = join.count_by(Source(URL_TABLE, frame=rows), keys)
            yield from pyarrow.table(table).rename_columns(schema.names).cast(schema).to_batches()

    counts = by_position(left, "c").select(*(f"c{at}" for at in needed)).mapInArrow(count, from_arrow_schema(schema))
    # As on one machine, counts by date come in time order.
    parts = (part.strip().lower() for key in keys for part in key.split(","))
    dates = [value for value, part in zip(values, parts, strict=False) if part.endswith((":day", ":month", ":year"))]
    order = [*map(F.asc_nulls_last, dates[:1]), F.desc("count"), *map(F.asc, values)]
    return counts.groupBy(*values).agg(F.sum("count").alias("count")).orderBy(*order)


def _gathered(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    """Spark's batches are so small that a third of the time would go into starting on each."""
    waiting = []
    size = 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= BATCH_BYTES:
            yield from pyarrow.Table.from_batches(waiting).combine_chunks().to_batches()
            waiting = []
            size = 0
    if waiting:
        yield from pyarrow.Table.from_batches(waiting).combine_chunks().to_batches()
