"""Joining polars and pandas frames.

Some of their types do not survive a trip through Arrow. So the native code gets only the columns of URLs, and gives
back the positions of the rows that match. polars or pandas then gathers the cells at those positions.

A plan lists the columns of the result, each with its origin. "left" and "right" are the two tables. "cell" is the left
table's column of URLs, whose cells may be split. Any other origin names a column that comes with the positions.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._columns import library_of, to_pandas
from linkweave._tables import frame, source_of

if TYPE_CHECKING:
    import polars as pl

#: Enough rows to find the column of URLs.
SAMPLE_ROWS = 40
#: What messages call the left table.
URL_TABLE = "the URL table"


def is_pandas_frame(table: object) -> bool:
    return library_of(table) == "pandas" and hasattr(type(table), "columns")


def columns_meant(names: Sequence[str], columns: Iterable[Any]) -> list[int]:
    """The positions of the columns that these names may refer to. A few too many do no harm.

    A name may have a path or a period after it, as in `entities.urls` or `created_at:month`.
    """
    # A number refers to a column by its position, which is right only if no column is left out.
    has_position = any(re.search(r"(^|,)\W*\d+\s*($|[,:])", name) for name in names)
    spellings = [_letters(part) for name in names for part in (name, *name.split(","))]
    return [
        position
        for position, column in enumerate(columns)
        if has_position or any(spelling.startswith(_letters(str(column))) for spelling in spellings)
    ]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def positions_of(plan: _native.Plan, urls: Any) -> tuple[pl.DataFrame, _native.Counts]:
    """Match the URLs. `urls` has only the plan's source columns, so no other column is converted to Arrow."""
    positions, counts = plan.positions(source_of(urls, URL_TABLE))
    return frame(positions), counts


def entity_rows(right: Any, entities: _native.Entities) -> pl.DataFrame:
    import polars as pl

    # If a table has nothing but prefixes, the native code may have split it into a row for each prefix.
    return right if isinstance(right, pl.DataFrame) and right.width > 1 else frame(entities.rows())


def type_of_split_cells(dtype: pl.DataType) -> pl.DataType:
    """The type of a column of URLs once each has a row of its own."""
    import polars as pl

    return dtype if dtype in (pl.Categorical, pl.Binary) else pl.String()


def join_polars(
    left: pl.DataFrame, right: Any, entities: _native.Entities, join: _native.Join
) -> tuple[pl.DataFrame, _native.Counts]:
    plan = join.plan(source_of(left.head(SAMPLE_ROWS), URL_TABLE))
    positions, counts = positions_of(plan, left[:, plan.source_columns()])
    rows = entity_rows(right, entities)

    joined = left[positions["left"]]
    added = []
    for name, origin, position in plan.columns():
        if origin == "cell" and "url" in positions.columns:
            urls = positions["url"].cast(type_of_split_cells(left.dtypes[position]))
            joined = joined.replace_column(position, urls.alias(name))
        elif origin == "right":
            added.append(rows.to_series(position)[positions["right"]].alias(name))
        elif origin not in ("left", "cell"):
            added.append(positions[origin].alias(name))
    return joined.hstack(added), counts


def _plan_pandas(left: Any, join: _native.Join, url_names: Sequence[str]) -> tuple[_native.Plan, dict[str, Any]]:
    """Plan the join, and give the columns that the plan reads, by name."""
    head = frame(source_of(left.head(SAMPLE_ROWS), URL_TABLE).frame)
    whole = {}
    if any("." in name and name not in left.columns for name in url_names):
        # A column of dicts has no type of its own, and a field may first come in its last row.
        named = frame(source_of(left.iloc[:, columns_meant(url_names, left.columns)], URL_TABLE).frame)
        whole = named.to_dict()
        head = head.with_columns(named.head(SAMPLE_ROWS).get_columns())
    plan = join.plan(source_of(head, URL_TABLE))

    # Positions past the frame's own columns are levels of its index.
    width = left.shape[1]
    urls: dict[str, Any] = {}
    for position in plan.source_columns():
        name = head.columns[position]
        if name in whole:
            urls[name] = whole[name]
        else:
            urls[name] = left.iloc[:, position] if position < width else left.index.get_level_values(position - width)
    return plan, urls


def join_pandas(
    left: Any, right: Any, entities: _native.Entities, join: _native.Join, url_names: Sequence[str]
) -> tuple[Any, _native.Counts]:
    import pandas

    plan, url_columns = _plan_pandas(left, join, url_names)
    positions, counts = positions_of(plan, url_columns)
    width = left.shape[1]
    own_columns = right.shape[1] if is_pandas_frame(right) and right.shape[1] > 1 else 0

    joined = left.take(positions["left"].to_numpy())
    index = joined.index
    joined = joined.reset_index(drop=True)

    rows = frame(entities.rows())
    added = {}
    for name, origin, position in plan.columns():
        if origin == "cell" and position >= width and "." in name and name not in index.names:
            # The URLs are a field of records, in a column that also has plain values.
            urls = positions["url"] if "url" in positions.columns else url_columns[name].gather(positions["left"])
            added["found_url"] = to_pandas(urls)
        elif origin == "cell" and "url" in positions.columns:
            urls = to_pandas(positions["url"])
            if position < width:
                joined.isetitem(position, _as_type_of(urls, left.iloc[:, position]))
            else:
                index = _with_level(index, position - width, urls)
        elif origin == "right" and position < own_columns:
            added[name] = _take_pandas(right.iloc[:, position], positions["right"])
        elif origin == "right":
            added[name] = to_pandas(rows.to_series(position)[positions["right"]])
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
