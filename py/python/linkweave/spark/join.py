"""Joining by longest URL prefix, and the functions of one URL, on Spark."""

from __future__ import annotations

import inspect
import uuid
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import pyarrow
from pyspark.sql import Column, DataFrame
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from linkweave import _native
from linkweave._columns import one_or_several, to_arrow
from linkweave._feedback import Feedback
from linkweave._tables import Source, TableLike
from linkweave.errors import ColumnError, LinkweaveWarning
from linkweave.join import entities_of
from linkweave.matcher import Matcher
from linkweave.spark.frames import SAMPLE_ROWS, by_position, header_of

BATCH_BYTES = 8 * 2**20
#: A worker keeps the matchers of this many joins.
MAX_MATCHERS = 4
_matchers: dict[str, tuple[_native.Join, list[pyarrow.Array]]] = {}


class Recipe(NamedTuple):
    """What a worker needs to build the matcher."""

    rows: pyarrow.Table
    entity_options: dict[str, Any]
    join_options: dict[str, Any]


def url_join(
    left: DataFrame,
    right: DataFrame | TableLike | Matcher,
    left_on: str | None = None,
    right_on: str | None = None,
    how: Literal["inner", "left", "semi", "anti"] = "inner",
    *,
    id: str | None = None,
    on_conflict: Literal["all", "first", "error"] = "all",
    keep: str | Sequence[str] | None = None,
    suffix: str = "_right",
    sep: str | None = None,
    strict: bool = False,
    ignore_case: bool = False,
    quiet: bool = False,
) -> DataFrame:
    """As `linkweave.url_join`, for a Spark DataFrame of URLs. There is no shuffle, and rows keep their order.

    The entities, a DataFrame or anything that the local function takes, must fit in each worker's memory. The result
    is lazy, so no counts are printed, whatever `quiet` says.
    """
    rules = {"sep": sep, "strict": strict, "ignore_case": ignore_case}
    entities = entities_of(right.toArrow() if isinstance(right, DataFrame) else right, right_on, id, **rules)
    options = {
        "how": how,
        "on_conflict": on_conflict,
        "keep": None if keep is None else one_or_several(keep),
        "suffix": suffix,
    }
    join = _native.Join(entities, url=left_on, **options)  # type: ignore[arg-type]
    url_column, names = _url_column(join, left), join.column_names(left.columns)

    rows = to_arrow(entities.rows())
    prefix_name, id_name = (None if at is None else rows.column_names[at] for at in entities.key_columns())
    rules = right._options if isinstance(right, Matcher) else rules
    recipe = Recipe(rows, {"prefix": prefix_name, "id": id_name, **rules}, options)
    key, shared = uuid.uuid4().hex, left.sparkSession.sparkContext.broadcast(recipe)

    def join_batches(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        join, added = _matcher(key, shared)
        for batch in _gathered(batches):
            urls = Source("the URL table", frame=pyarrow.table({"url": batch.column(url_column)}))
            for positions in pyarrow.table(join.positions(urls)[0]).to_batches():
                own, others = batch.take(positions.column(0)), [column.take(positions.column(1)) for column in added]
                yield pyarrow.record_batch([*own.columns, *others], names=schema.names)

    plain = by_position(left, "left")
    schema = StructType([*plain.schema, *from_arrow_schema(_added(join, rows).schema, prefer_timestamp_ntz=True)])
    return plain.mapInArrow(join_batches, schema).toDF(*names)


def _gathered(batches: Iterator[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
    """Spark's batches are so small that a third of the time would go into starting on each."""
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        if (size := size + batch.nbytes) >= BATCH_BYTES:
            yield from pyarrow.Table.from_batches(waiting).combine_chunks().to_batches()
            waiting, size = [], 0
    if waiting:
        yield from pyarrow.Table.from_batches(waiting).combine_chunks().to_batches()


def _url_column(join: _native.Join, left: DataFrame) -> int:
    """Rows are read only if no name tells it."""
    try:
        return join.url_column(header_of(left, "the URL table"))
    except ColumnError:
        return join.url_column(header_of(left, "the URL table", SAMPLE_ROWS))


def _added(join: _native.Join, rows: pyarrow.Table) -> pyarrow.RecordBatch:
    """The entities' columns that the join adds, in types that Spark has."""

    def fit(column: pyarrow.ChunkedArray) -> pyarrow.Array:
        kind = column.type
        if pyarrow.types.is_dictionary(kind):
            kind = kind.value_type
        elif pyarrow.types.is_unsigned_integer(kind):
            kind = pyarrow.int64() if kind.bit_width < 64 else pyarrow.decimal128(20)
        return column.cast(kind).combine_chunks()

    columns = {f"right{at}": fit(rows.column(column)) for at, column in enumerate(join.right_columns())}
    added = pyarrow.record_batch(columns)
    return added.cast(_arrow_schema(from_arrow_schema(added.schema, prefer_timestamp_ntz=True)))


def _arrow_schema(schema: StructType) -> pyarrow.Schema:
    """With instants in UTC. PySpark 4.1 takes no zone and chooses that one, but later versions must be told."""
    if "timezone" in inspect.signature(to_arrow_schema).parameters:
        return to_arrow_schema(schema, timezone="UTC")
    return to_arrow_schema(schema)


def _matcher(key: str, shared: Any) -> tuple[_native.Join, list[pyarrow.Array]]:
    """Spark keeps a worker's process from task to task, and with it this module."""
    if key not in _matchers:
        if len(_matchers) >= MAX_MATCHERS:
            del _matchers[next(iter(_matchers))]
        recipe: Recipe = shared.value
        become_a_worker()
        # The driver has given the warnings.
        with warnings.catch_warnings(action="ignore", category=LinkweaveWarning):
            entities = _native.Entities(Source("the entities", frame=recipe.rows), **recipe.entity_options)
            join = _native.Join(entities, url="url", **recipe.join_options)
        _matchers[key] = join, _added(join, to_arrow(entities.rows())).columns
    return _matchers[key]


def become_a_worker() -> None:
    """Spark gives a task one core, and no terminal."""
    _native.set_threads(1)
    Feedback.enabled = False


def normalize(column: Column | str) -> Column:
    """`linkweave.normalize`, as a column function."""
    return _of_urls("normalize", column)


def domain(column: Column | str) -> Column:
    """`linkweave.domain`, as a column function."""
    return _of_urls("domain", column)


def _of_urls(function: str, column: Column | str) -> Column:
    def apply(urls: Any) -> Any:
        become_a_worker()
        values = _native.map_column(function, pyarrow.chunked_array([urls]))
        return pyarrow.chunked_array(values).cast(pyarrow.string()).combine_chunks()

    # Spark reads the kind of function from its annotations, which it cannot do once they are text.
    apply.__annotations__, apply.__name__ = {"urls": pyarrow.Array, "return": pyarrow.Array}, function
    result: Column = arrow_udf(apply, "string")(column)  # type: ignore[call-overload]
    return result
