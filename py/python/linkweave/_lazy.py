"""Joining a polars LazyFrame, as steps of its own query.

One expression gives each row the list of its matches, and polars does the rest. Its optimiser can thus still leave
out columns and filter rows early, and its streaming engine works a batch at a time.
"""

from __future__ import annotations

import uuid
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._gathering import SAMPLE_ROWS, URL_TABLE, entity_rows, positions_of, type_of_split_cells
from linkweave._series import cut_into_lists
from linkweave._tables import source_of
from linkweave.errors import ColumnError

if TYPE_CHECKING:
    import polars as pl


def plan_lazy(left: pl.LazyFrame, join: _native.Join, table_name: str, is_named: bool) -> _native.Plan:
    """Plan the join from the names of the columns. Read some rows only if no name shows which column has the URLs."""
    import polars as pl

    try:
        return join.plan(source_of(pl.DataFrame(schema=left.collect_schema()), table_name))
    except ColumnError:
        if is_named:
            raise
    return join.plan(source_of(left.head(SAMPLE_ROWS).collect(), table_name))


def join_lazy(
    left: pl.LazyFrame, right: Any, entities: _native.Entities, join: _native.Join, is_named: bool
) -> pl.LazyFrame:
    import polars as pl

    plan = plan_lazy(left, join, URL_TABLE, is_named)
    dtypes = left.collect_schema().dtypes()
    rows = entity_rows(right, entities)

    # Each match is a record in this temporary column. `fields` are its fields, and `columns` read them out.
    pair = f"pair_{uuid.uuid4().hex}"
    fields: dict[str, pl.DataType] = {"right": pl.UInt32()}
    columns = []
    for name, origin, position in plan.columns():
        if origin == "right":
            cells = rows.to_series(position)
            entity = pl.col(pair).struct.field("right")
            columns.append(entity.map_batches(cells.gather, cells.dtype, is_elementwise=True).alias(name))
        elif origin == "cell" and _may_hold_several(plan, name, dtypes[position]):
            fields["url"] = pl.String()
            columns.append(pl.col(pair).struct.field("url").cast(type_of_split_cells(dtypes[position])).alias(name))
        elif origin not in ("left", "cell"):
            fields[origin] = pl.String()
            columns.append(pl.col(pair).struct.field(origin).alias(name))

    def pairs_of(urls: pl.Series) -> pl.Series:
        return _pairs(plan, urls.struct.unnest(), list(fields))

    urls = pl.struct(pl.nth(position) for position in plan.source_columns())
    pairs = urls.map_batches(pairs_of, pl.List(pl.Struct(fields)), is_elementwise=True)
    paired = left.with_columns(pairs.alias(pair)).filter(pl.col(pair).is_not_null()).explode(pair)
    return paired.with_columns(columns).drop(pair)


def _may_hold_several(plan: _native.Plan, name: str, dtype: pl.DataType) -> bool:
    """Whether a cell of this type can have several URLs. The result's type must be known before any cell is read."""
    import polars as pl

    if isinstance(dtype, pl.Enum):
        return "url" in positions_of(plan, {name: dtype.categories})[0].columns
    return dtype.is_nested() or dtype in (pl.String, pl.Categorical, pl.Binary)


def _pairs(plan: _native.Plan, urls: pl.DataFrame, fields: list[str]) -> pl.Series:
    """Give each row the list of its matches, as records. A row that the join leaves out gets a null."""
    import polars as pl

    positions, _ = positions_of(plan, urls)
    if "url" in fields and "url" not in positions.columns:
        positions = positions.with_columns(url=urls.to_series().gather(positions["left"]).cast(pl.String))
    lengths = pl.repeat(None, urls.height, dtype=pl.UInt32, eager=True)
    if positions.height:
        runs = positions["left"].rle().struct.unnest()
        lengths = lengths.scatter(runs["value"], runs["len"])
    return cut_into_lists(positions[fields].to_struct(), lengths)
