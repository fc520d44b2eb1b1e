"""Spark's columns, whatever they are called."""

from __future__ import annotations

import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from linkweave._tables import Source

SAMPLE_ROWS = 40


def by_position(frame: DataFrame, stem: str) -> DataFrame:
    """With its columns called `stem0`, `stem1`…, as their own names may hold dots or differ only in case."""
    return frame.toDF(*(f"{stem}{at}" for at in range(len(frame.columns))))


def header_of(frame: DataFrame, name: str, rows: int = 0) -> Source:
    """The frame's column names and its first rows of text, which is what finding a column takes."""
    columns = [pyarrow.nulls(0, pyarrow.string())] * len(frame.columns)
    if rows:
        texts = (
            F.col(f"c{at}") if isinstance(field.dataType, StringType) else F.lit(None).cast("string")
            for at, field in enumerate(frame.schema)
        )
        columns = by_position(by_position(frame, "c").select(*texts), "c").limit(rows).toArrow().columns
    return Source(name, frame=pyarrow.table(columns, names=frame.columns))
