"""Joins whose cells polars or pandas gathers itself, since some of their types do not survive a trip through Arrow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._columns import library_of, to_pandas
from linkweave._tables import frame, source_of

if TYPE_CHECKING:
    import polars as pl

#: Enough rows to find the column of URLs.
SAMPLE_ROWS = 40


def is_pandas_frame(table: object) -> bool:
    return library_of(table) == "pandas" and hasattr(type(table), "columns")


def _plan(
    join: _native.Join, head: Any, column_at: Callable[[int], Any]
) -> tuple[_native.Plan, pl.DataFrame, _native.Counts]:
    """Only the columns of URLs cross to Arrow whole."""
    source = source_of(head, "the URL table")
    plan = join.plan(source)
    names = frame(source.frame).columns
    urls = {names[position]: column_at(position) for position in plan.source_columns()}
    positions, counts = plan.positions(source_of(urls, "the URL table"))
    return plan, frame(positions), counts


def join_polars(
    left: pl.DataFrame, right: Any, entities: _native.Entities, join: _native.Join
) -> tuple[pl.DataFrame, _native.Counts]:
    import polars as pl

    plan, positions, counts = _plan(join, left.head(SAMPLE_ROWS), left.to_series)
    # A table of nothing but prefixes may be rewritten with one to a row.
    rows = right if isinstance(right, pl.DataFrame) and right.width > 1 else frame(entities.rows())
    joined = left[positions["left"]]
    added = []
    for name, origin, position in plan.columns():
        if origin == "cell" and "url" in positions.columns:
            dtype = left.dtypes[position]
            urls = positions["url"].cast(dtype if dtype == pl.Categorical else pl.String)
            joined = joined.replace_column(position, urls.alias(name))
        elif origin == "right":
            added.append(rows.to_series(position).gather(positions["right"]).alias(name))
        elif origin not in ("left", "cell"):
            added.append(positions[origin].alias(name))
    return joined.hstack(added), counts


def join_pandas(
    left: Any, right: Any, entities: _native.Entities, join: _native.Join, url_names: Sequence[str]
) -> tuple[Any, _native.Counts]:
    import pandas

    width = left.shape[1]

    def column_at(position: int) -> Any:
        return left.iloc[:, position] if position < width else left.index.get_level_values(position - width)

    # A column of dicts has no type of its own, and a field may first come in its last row.
    has_path = any("." in name and name not in left.columns for name in url_names)
    plan, positions, counts = _plan(join, left if has_path else left.head(SAMPLE_ROWS), column_at)
    own_columns = right.shape[1] if is_pandas_frame(right) and right.shape[1] > 1 else 0
    joined = left.take(positions["left"].to_numpy())
    index = joined.index
    joined = joined.reset_index(drop=True)
    rows = frame(entities.rows())
    added = {}
    for name, origin, position in plan.columns():
        if origin == "cell" and "url" in positions.columns:
            urls = to_pandas(positions["url"])
            if position < width:
                joined.isetitem(position, _as_type_of(urls, left.iloc[:, position]))
            else:
                index = _with_level(index, position - width, urls)
        elif origin == "right" and position < own_columns:
            added[name] = _take_pandas(right.iloc[:, position], positions["right"])
        elif origin == "right":
            added[name] = to_pandas(rows.to_series(position).gather(positions["right"]))
        elif origin not in ("left", "cell"):
            added[name] = to_pandas(positions[origin])
    return pandas.concat([joined, pandas.DataFrame(added)], axis=1).set_axis(index), counts


def _take_pandas(values: Any, rows: pl.Series) -> Any:
    import pandas

    if rows.has_nulls() and values.dtype.kind in "iub":
        # Plain integers would become floats, and lose digits.
        values = values.convert_dtypes()
    taken = values.array.take(rows.cast(int).fill_null(-1).to_numpy(), allow_fill=True)
    return pandas.Series(taken, dtype=values.dtype)


def _as_type_of(urls: Any, cells: Any) -> Any:
    import pandas

    if isinstance(cells.dtype, pandas.CategoricalDtype):
        return urls.astype("category")
    return urls.astype(cells.dtype) if pandas.api.types.is_string_dtype(cells.dtype) else urls


def _with_level(index: Any, level: int, values: Any) -> Any:
    import pandas

    if index.nlevels == 1:
        return pandas.Index(values, name=index.name)
    levels = [values if at == level else index.get_level_values(at) for at in range(index.nlevels)]
    return pandas.MultiIndex.from_arrays(levels, names=index.names)
