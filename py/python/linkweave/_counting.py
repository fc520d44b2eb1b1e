"""Preparing a table whose rows are only counted, so that the columns that are not needed are never read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from linkweave import _native
from linkweave._columns import library_of
from linkweave._gathering import columns_meant, is_pandas_frame
from linkweave._lazy import plan_lazy
from linkweave._objects import portable
from linkweave._series import is_polars_before
from linkweave._tables import Source, TableLike, source_of

if TYPE_CHECKING:
    import polars as pl


def source_to_count(
    table: TableLike, name: str, join: _native.Join, url_names: Sequence[str], keys: Sequence[str] = ()
) -> Source:
    """Convert a table for counting. `url_names` are the join's columns of URLs, and `keys` the columns to count by.

    The other columns are filled with False instead of being dropped, so that an error can still list all the names.
    """
    is_lazy_frame = library_of(table) == "polars" and hasattr(table, "sink_parquet")
    if is_lazy_frame:
        plan = plan_lazy(table, join, name, is_named=bool(url_names))
        meant = columns_meant([*url_names, *keys], table.collect_schema().names())
        return _streamed(table, {*plan.source_columns(), *meant}, name)
    if is_pandas_frame(table) and url_names:
        meant = columns_meant([*url_names, *keys], table.columns)
        table = table.copy(deep=False)
        for position in set(range(table.shape[1])).difference(meant):
            table.isetitem(position, False)
    return source_of(table, name)


def _streamed(table: pl.LazyFrame, needed: set[int], name: str) -> Source:
    import polars as pl

    names = table.collect_schema().names()
    table = table.select(pl.nth(at) if at in needed else pl.lit(False).alias(names[at]) for at in range(len(names)))
    empty = pl.DataFrame(schema=table.collect_schema())
    # Older versions cannot hand over a query's rows as they come, or hang if not all of them are taken.
    if is_polars_before(1, 40) or pl.Object in empty.dtypes:
        return source_of(table.collect(engine="streaming"), name)
    table = table.cast({column.name: portable(column).dtype for column in empty})
    return Source(name, frame=table.collect_batches(engine="streaming", lazy=True))
