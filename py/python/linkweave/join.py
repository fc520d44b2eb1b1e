"""Joining a table of URLs to a table of entities."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from linkweave import _native
from linkweave._columns import library_of, names_of, one_or_several, to_arrow
from linkweave._counting import source_to_count
from linkweave._feedback import say
from linkweave._gathering import URL_TABLE, is_pandas_frame, join_pandas, join_polars
from linkweave._lazy import join_lazy
from linkweave._relations import join_relation
from linkweave._tables import TableLike, frame, source_of
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher, is_dict_of_prefixes


def url_join(
    left: TableLike,
    right: TableLike | Matcher,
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
) -> Any:
    """Join each URL to the entity whose prefix is the longest that it begins with.

    The result keeps `left`'s order and column types, and is of its kind: polars, pandas, pyarrow or DuckDB. For
    a path it is polars. It prints a line that says how many URLs matched, and why the others did not.

    A LazyFrame gives a LazyFrame, which streams, and so no such line. A DuckDB relation is read at once, and gives
    a relation on the same connection.

    A cell that is a list, or that has several URLs with `|` or white space between them, gives a row for each URL.

    Args:
        left: The table of URLs.
        right: The table of entities, or a `Matcher` made from one.
        left_on: The column of URLs, if it is not to be found by itself. It may be a path into records, such as
            `entities.urls[].expanded_url`, or a list of columns; either adds the column `found_url`.
        right_on: The column of prefixes, likewise.
        how: "inner" keeps the rows that match and "left" all rows, with the entity's columns. "semi" keeps the
            rows that match and "anti" the others, as they are.
        in_text: Find the URLs in the column's prose, Markdown or HTML. This adds the column `found_url`.
        reason: Add the column `reason`: "matched", "unmatched", "short-link", "unreadable" or "empty".
        count_by: Give, as a polars frame, only how many of the joined rows have each value of these columns.
            `created_at:month` cuts a date to its month, and so do `:day` and `:year`. A LazyFrame is read at once.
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
    url_names = names_of(left_on)
    join = _native.Join(
        entities,
        urls=url_names,
        how=how,
        on_conflict=on_conflict,
        keep=None if keep is None or count_by is not None else one_or_several(keep),
        suffix=suffix,
        in_text=in_text,
        reason=reason,
    )

    if isinstance(left, pl.LazyFrame) and count_by is None:
        return join_lazy(left, right, entities, join, is_named=bool(url_names))
    if count_by is not None:
        keys = names_of(count_by)
        table, counts = join.count_by(source_to_count(left, URL_TABLE, join, url_names, keys), keys)
        joined = frame(table)
    elif isinstance(left, pl.DataFrame):
        joined, counts = join_polars(left, right, entities, join)
    elif is_pandas_frame(left):
        joined, counts = join_pandas(left, right, entities, join, url_names)
    elif library_of(left) == "duckdb":
        joined, counts = join_relation(left, join)
    else:
        table, counts = join.table(source_of(left, URL_TABLE))
        joined = _as_pyarrow(left, table) if library_of(left) == "pyarrow" else frame(table)
    if not quiet:
        say(str(counts))
    return joined


def entities_of(right: TableLike | Matcher, prefix: str | None, id: str | None, **rules: Any) -> _native.Entities:
    if isinstance(right, Matcher):
        if prefix or id or any(rules.values()):
            raise LinkweaveError("a Matcher already has its prefix, id, sep, strict and ignore_case: give them to it")
        return right._entities
    if is_dict_of_prefixes(right):
        right = {"prefix": list(right), "value": list(right.values())}
    return _native.Entities(source_of(right, "the entities", ["prefix"]), prefix=prefix, id=id, **rules)


def _as_pyarrow(left: Any, table: Any) -> Any:
    import pyarrow

    # A bare column has no schema, and has come by way of polars.
    joined = to_arrow(table, own_columns=len(left.schema) if hasattr(left, "schema") else 0)
    if isinstance(left, pyarrow.RecordBatch):
        return pyarrow.record_batch([column.combine_chunks() for column in joined.columns], schema=joined.schema)
    return joined.to_reader() if isinstance(left, pyarrow.RecordBatchReader) else joined
