"""Spark's columns, whatever they are called, as the native code sees them."""

from __future__ import annotations

import inspect

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import ArrayType, DataType, StringType, StructType

from linkweave._tables import Source


def by_position(frame: DataFrame, stem: str) -> DataFrame:
    """With its columns called `stem0`, `stem1`…, as their own names may hold dots or differ only in case."""
    return frame.toDF(*(f"{stem}{at}" for at in range(len(frame.columns))))


def arrow_schema(schema: StructType) -> pyarrow.Schema:
    """With instants in UTC. PySpark 4.1 takes no zone and chooses that one, but later versions must be told."""
    if "timezone" in inspect.signature(to_arrow_schema).parameters:
        return to_arrow_schema(schema, timezone="UTC")
    return to_arrow_schema(schema)


def in_spark_types(table: pyarrow.Table) -> pyarrow.RecordBatch:
    """Spark has no categories and no unsigned integers."""

    def fit(column: pyarrow.ChunkedArray) -> pyarrow.Array:
        kind = column.type
        if pyarrow.types.is_dictionary(kind):
            kind = kind.value_type
        elif pyarrow.types.is_unsigned_integer(kind):
            kind = pyarrow.int64() if kind.bit_width < 64 else pyarrow.decimal128(20)
        return column.cast(kind).combine_chunks()

    batch = pyarrow.record_batch({name: fit(table[name]) for name in table.column_names})
    return batch.cast(arrow_schema(from_arrow_schema(batch.schema, prefer_timestamp_ntz=True)))


def header_of(frame: DataFrame, name: str) -> Source:
    """The frame's column names, as a table of text with no rows."""
    columns = [pyarrow.nulls(0, pyarrow.string())] * len(frame.columns)
    return Source(name, frame=pyarrow.table(columns, names=frame.columns))


def head_of(frame: DataFrame, name: str, rows: int) -> Source:
    """The frame's columns with their types, and the text in its first rows, which is what finding URLs takes."""
    plain = by_position(frame, "c")
    if rows:
        cells = (
            F.col(field.name) if _is_text(field.dataType) else F.lit(None).cast(field.dataType).alias(field.name)
            for field in plain.schema
        )
        head = plain.select(*cells).limit(rows).toArrow()
    else:
        head = pyarrow.Table.from_batches([], arrow_schema(plain.schema))
    return Source(name, frame=head.rename_columns(frame.columns))


def _is_text(kind: DataType) -> bool:
    return _is_text(kind.elementType) if isinstance(kind, ArrayType) else isinstance(kind, StringType)
