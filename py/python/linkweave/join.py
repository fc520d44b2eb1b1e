"""Joining a table of URLs to a table of entities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from linkweave import _native
from linkweave._columns import library_of, one_or_several, to_arrow, to_pandas
from linkweave._extras import needing
from linkweave._feedback import say
from linkweave._tables import TableLike, frame, source_of
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher, is_dict_of_prefixes

if TYPE_CHECKING:
    import polars as pl


def url_join(
    left: TableLike,
    right: TableLike | Matcher,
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
) -> Any:
    """Join each URL to the entity whose prefix is the longest that it begins with.

    The result keeps `left`'s order and column types, and is of its kind: polars, pandas, pyarrow or DuckDB. For
    a path it is polars. A line on standard error says how many URLs matched, and why the others did not.

    Args:
        left: The table of URLs.
        right: The table of entities, or a `Matcher` made from one.
        left_on: The column of URLs, if it is not to be found by itself.
        right_on: The column of prefixes, likewise.
        how: "inner" keeps the rows that match and "left" all rows, with the entity's columns. "semi" keeps the
            rows that match and "anti" the others, as they are.
        id: The column by which rows of `right` are one entity. With none, the rule is that of `Matcher`.
            A URL never counts twice for one entity.
        on_conflict: When different entities claim a prefix: "all" gives a row for each, with a warning;
            "first" gives the first; "error" raises `ConflictError`.
        keep: The columns of `right` to add, if not all.
        suffix: Goes after the name of a column of `right` that is taken.
        sep: What splits a cell into prefixes, in place of white space, `|`, `,` and `;`.
        strict: Tell apart `http` and `https`, ports, `www.`, sites' aliases and wrapped links.
        ignore_case: Ignore letter case after the host too.
        quiet: Do not print the counts.
    """
    import polars as pl

    if isinstance(right, pl.LazyFrame):
        right = right.collect()
    entities = entities_of(right, right_on, id, sep=sep, strict=strict, ignore_case=ignore_case)
    kept = None if keep is None else one_or_several(keep)
    join = _native.Join(
        entities,
        url=None if left_on is None else str(left_on),
        how=how,
        on_conflict=on_conflict,
        keep=kept,
        suffix=suffix,
    )

    # polars and pandas gather their own cells, since some of their types do not survive a trip through Arrow.
    if isinstance(left, pl.LazyFrame | pl.DataFrame):
        joined, counts = _join_polars(left.lazy().collect(), right, entities, join)
        joined = joined.lazy() if isinstance(left, pl.LazyFrame) else joined
    elif _is_pandas_frame(left):
        joined, counts = _join_pandas(left, right, entities, join)
    else:
        table, counts = join.table(source_of(left, "the URL table"))
        joined = _of_same_kind(left, table)
    if not quiet:
        say(counts)
    return joined


def entities_of(right: TableLike | Matcher, prefix: str | None, id: str | None, **rules: Any) -> _native.Entities:
    if isinstance(right, Matcher):
        if prefix or id or any(rules.values()):
            raise LinkweaveError("a Matcher already has its prefix, id, sep, strict and ignore_case: give them to it")
        return right._entities
    if is_dict_of_prefixes(right):
        right = {"prefix": list(right), "value": list(right.values())}
    return _native.Entities(source_of(right, "the entities", ["prefix"]), prefix=prefix, id=id, **rules)


def _is_pandas_frame(table: object) -> bool:
    return library_of(table) == "pandas" and hasattr(type(table), "columns")


def _positions(join: _native.Join, head: Any, column_at: Any) -> tuple[pl.Series, pl.Series, str]:
    """Only the URL column crosses to Arrow whole; the first rows are enough to find it."""
    source = source_of(head, "the URL table")
    position = join.url_column(source)
    name = frame(source.frame).columns[position]
    table, counts = join.positions(source_of({name: column_at(position)}, "the URL table"))
    left_rows, right_rows = frame(table).get_columns()
    return left_rows, right_rows, counts


def _join_polars(left: pl.DataFrame, right: Any, entities: _native.Entities, join: _native.Join) -> tuple[Any, str]:
    import polars as pl

    left_rows, right_rows, counts = _positions(join, left.head(40), left.to_series)
    # A table of nothing but prefixes may be rewritten with one to a row.
    rows = right if isinstance(right, pl.DataFrame) and right.width > 1 else frame(entities.rows())
    names = join.column_names(left.columns)[left.width :]
    added = [
        rows.to_series(at).gather(right_rows).alias(name) for at, name in zip(join.right_columns(), names, strict=True)
    ]
    return left[left_rows].hstack(added), counts


def _join_pandas(left: Any, right: Any, entities: _native.Entities, join: _native.Join) -> tuple[Any, str]:
    import pandas

    def column_at(position: int) -> Any:
        return (
            left.iloc[:, position]
            if position < left.shape[1]
            else left.index.get_level_values(position - left.shape[1])
        )

    left_rows, right_rows, counts = _positions(join, left.head(40), column_at)
    own_columns = right.shape[1] if _is_pandas_frame(right) and right.shape[1] > 1 else 0
    names = join.column_names([str(label) for label in left.columns])[left.shape[1] :]
    joined = left.take(left_rows.to_numpy())
    rows, added = frame(entities.rows()), {}
    for at, name in zip(join.right_columns(), names, strict=True):
        if at < own_columns:
            values = right.iloc[:, at]
            if right_rows.has_nulls() and values.dtype.kind in "iub":
                # Plain integers would become floats, and lose digits.
                values = values.convert_dtypes()
            taken = values.array.take(right_rows.cast(int).fill_null(-1).to_numpy(), allow_fill=True)
            added[name] = pandas.Series(taken, dtype=values.dtype)
        else:
            added[name] = to_pandas(rows.to_series(at).gather(right_rows))
    joined = pandas.concat([joined.reset_index(drop=True), pandas.DataFrame(added)], axis=1).set_axis(joined.index)
    return joined, counts


def _of_same_kind(left: Any, table: Any) -> Any:
    match library_of(left):
        case "pyarrow":
            import pyarrow

            # A bare column has no schema, and has come by way of polars.
            joined = to_arrow(table, own_columns=len(left.schema) if hasattr(left, "schema") else 0)
            if isinstance(left, pyarrow.RecordBatch):
                return pyarrow.record_batch(
                    [column.combine_chunks() for column in joined.columns], schema=joined.schema
                )
            return joined.to_reader() if isinstance(left, pyarrow.RecordBatchReader) else joined
        case "duckdb":
            import duckdb

            # DuckDB 1 fails on a stream that is not pyarrow's, and before 1.4 on polars' type for bytes.
            if duckdb.__version__.startswith("1."):
                with needing("duckdb"):
                    table = to_arrow(table)
            # Arrow has no type for some of DuckDB's, such as ENUM.
            joined = duckdb.from_arrow(table)
            types = [*left.types, *joined.types[len(left.types) :]]
            quoted = ['"' + name.replace('"', '""') + '"' for name in joined.columns]
            return joined.select(
                ", ".join(f"CAST({name} AS {kind}) AS {name}" for name, kind in zip(quoted, types, strict=True))
            )
        case _:
            return frame(table)
