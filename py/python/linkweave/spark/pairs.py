"""From a DataFrame of links to its distinct pairs of identifiers, with their weights."""

from __future__ import annotations

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, DataType, DoubleType, FloatType, IntegralType, StringType

from linkweave import _native
from linkweave._objects import EXACT_FLOAT_LIMIT
from linkweave.errors import InputError
from linkweave.graph import LinkColumns
from linkweave.spark.frames import by_position, header_of
from linkweave.spark.workers import arrow_function

TABLE_NAME = "the links"
#: Unicode's white space, which is what the local graph trims.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def distinct_pairs(links: DataFrame, columns: LinkColumns) -> DataFrame:
    """A row for each distinct `source` and `target`, with its `weight` and its number of `rows`.

    A missing end is null. The columns `has_inexact_id` and `bad_weight` are for `check_cells`.
    """
    source, target, weight, relation, types = _native.link_columns(header_of(links, TABLE_NAME), columns)
    rows = by_position(links, "c")
    if relation is not None:
        rows = rows.where(_trimmed(F.col(f"c{relation}")).isin(columns.relations or []))

    cells = [*_ends(rows, f"c{source}", f"c{target}"), *_weights(rows, None if weight is None else f"c{weight}")]
    type_columns = [f"c{at}" for at in types if isinstance(links.schema[at].dataType, StringType)]
    if columns.ignore_types:
        # On Spark, this option is set only for `directed=False`.
        rows = _each_way(rows.select(*cells, F.lit(True).alias("is_undirected")))
    elif type_columns:
        rows = _each_way(rows.select(*cells, _is_undirected(type_columns).alias("is_undirected")))
    else:
        rows = rows.select(*cells)

    total = F.lit(1.0) if columns.ignore_weights else F.sum("weight")
    # The least of some texts makes Spark sort where it could hash, so it is taken only if there are weights.
    bad_weight = F.lit(None).cast("string") if weight is None else F.min("bad_weight")
    return rows.groupBy("source", "target").agg(
        total.alias("weight"),
        F.count("*").alias("rows"),
        F.bool_or("has_inexact_id").alias("has_inexact_id"),
        bad_weight.alias("bad_weight"),
    )


def check_cells(has_inexact_id: bool | None, bad_weight: str | None) -> None:
    """Raise the error for a fault that the workers found."""
    if bad_weight is not None:
        _native.parse_weight(bad_weight, TABLE_NAME)
        # Spark's text of the cell reads as a weight, although the cell itself does not.
        raise InputError(f"{TABLE_NAME}: cannot use the weight {bad_weight!r}. Give the weights as numbers")
    if has_inexact_id:
        raise InputError(
            f"{TABLE_NAME}: an identifier this large has lost digits as a float. Read the column as text or integers"
        )


def _ends(rows: DataFrame, source: str, target: str) -> list[Column]:
    """The columns `source`, `target` and `has_inexact_id`. The ends stay integers only if both are."""
    kinds = {name: rows.schema[name].dataType for name in (source, target)}
    if not all(isinstance(kind, AtomicType) for kind in kinds.values()):
        raise InputError(
            f"{TABLE_NAME}: each cell must hold one identifier, not a list or a record: explode the column first"
        )
    if all(isinstance(kind, IntegralType) for kind in kinds.values()):
        common = kinds[source] if kinds[source] == kinds[target] else "long"
        ends = [F.col(name).cast(common) for name in (source, target)]
    else:
        ends = [_as_identifier(F.col(name), kinds[name]) for name in (source, target)]

    has_inexact_id = F.lit(False)
    for name, kind in kinds.items():
        if isinstance(kind, FloatType | DoubleType):
            has_inexact_id = has_inexact_id | (~F.isnan(name) & (F.abs(name) >= EXACT_FLOAT_LIMIT))
    return [ends[0].alias("source"), ends[1].alias("target"), has_inexact_id.alias("has_inexact_id")]


def _as_identifier(cell: Column, kind: DataType) -> Column:
    """A cell as text, or null if it is empty. A whole float such as 7.0 is the identifier 7."""
    if isinstance(kind, FloatType | DoubleType):
        number = F.when(~F.isnan(cell), cell)
        cell = F.when(number % 1 == 0, number.try_cast("long").cast("string")).otherwise(number.cast("string"))
    return F.nullif(_trimmed(cell), F.lit(""))


def _trimmed(cell: Column) -> Column:
    # A collation of the column's own would make different texts equal.
    return F.btrim(cell.cast(StringType("UTF8_BINARY")), F.lit(WHITE_SPACE))


def _weights(rows: DataFrame, name: str | None) -> list[Column]:
    """The columns `weight` and `bad_weight`. The second has the text of a cell that holds no weight."""
    if name is None:
        return [F.lit(1.0).alias("weight"), F.lit(None).cast("string").alias("bad_weight")]
    cell = F.col(name)
    if isinstance(rows.schema[name].dataType, IntegralType | FloatType | DoubleType):
        # Numbers need no reading, so they are spared the trip to Python.
        weight = F.when(cell.cast("double").between(0, _native.MAX_WEIGHT), cell.cast("double"))
    else:
        weight = arrow_function("link_weights", _native.link_weights, "double")(cell)
    bad_weight = F.when(weight.isNull(), F.coalesce(cell.cast("string"), F.lit("")))
    return [weight.alias("weight"), bad_weight.alias("bad_weight")]


def _is_undirected(type_columns: list[str]) -> Column:
    is_undirected = F.lit(False)
    for name in type_columns:
        is_undirected = is_undirected | arrow_function("undirected_rows", _native.undirected_rows, "boolean")(name)
    return is_undirected


def _each_way(rows: DataFrame) -> DataFrame:
    """Add the way back of each undirected row. A self-link, or a row that lacks an end, stays one row."""
    forth = F.struct("source", "target")
    back = F.struct(F.col("target").alias("source"), F.col("source").alias("target"))
    has_way_back = F.col("is_undirected") & (F.col("source") != F.col("target"))
    ways = F.when(has_way_back, F.array(forth, back)).otherwise(F.array(forth))
    return rows.select(F.inline(ways), "weight", "has_inexact_id", "bad_weight")
