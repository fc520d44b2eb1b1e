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
    """Join a table of URLs to a table of entities, such as media outlets.

    Each entity has one or more prefixes, such as `lemonde.fr` or `lemonde.fr/economie`. A URL belongs to the entity
    that has the longest prefix with which the URL begins. The call prints a line that says how many URLs matched, and
    why the others did not.

    A cell can hold several URLs, either as a list or with `|` or white space between them. The result then has a row
    for each of those URLs.

    A polars LazyFrame is joined in batches when you collect the result, so no line is printed for it. A DuckDB relation
    is read at once, and the result is a relation on the same connection.

    Args:
        left: The table of URLs, as a dataframe or as the path of a file.
        right: The table of entities, or a `Matcher` that was made from such a table.
        left_on: The column of `left` that has the URLs. By default linkweave finds it. You can also give a list of
            columns, or a path into nested records such as `entities.urls[].expanded_url`. In those two cases, the
            result has the new column `found_url`.
        right_on: The column of `right` that has the prefixes. By default linkweave finds it.
        how: Which rows to keep. "inner" keeps the rows that match, and "left" keeps all rows. Both add the columns of
            the entity. "semi" keeps the rows that match, and "anti" keeps the rows that do not. These two add no column
            of the entity.
        in_text: Look for URLs inside the text of the column, which can be prose, Markdown or HTML. This adds the column
            `found_url`.
        reason: Add the column `reason`, which says why each URL matched or did not.
        count_by: One column or several by which to count the joined rows. The result then has only the counts. To count
            dates by month, write `created_at:month`. `:day` and `:year` work in the same way. A LazyFrame is read at
            once.
        id: The column of `right` that identifies an entity. Rows with the same value in it are one entity. By default
            the rule of `Matcher` decides. A URL never counts twice for one entity.
        on_conflict: What to do when different entities have the same prefix. "all" gives a row for each entity, with a
            warning. "first" gives only the first entity. "error" raises `ConflictError`.
        keep: The columns of `right` to add. By default all are added.
        suffix: The text to put after the name of a column of `right`, if `left` has a column with the same name.
        sep: The text that separates several prefixes in one cell. By default white space, `|`, `,` and `;` all do.
        strict: Treat URLs as different if they differ in `http` and `https`, in the port or in `www.`. Other names of
            the same site then do not match either, and wrapped links are not opened.
        ignore_case: Ignore letter case in the whole URL. By default it is ignored only up to the end of the host name.
        quiet: Do not print the counts.

    Returns:
        A table of the same kind as `left`, which can be polars, pandas, pyarrow or DuckDB. A path gives a polars table.
            The rows keep their order, and the columns of `left` keep their types. The columns of the entity are added.
            Some options add one of the columns below.
        found_url: The URL that was found, with `in_text`, or with a path or a list in `left_on`.
        reason: "matched", "unmatched", "short-link", "unreadable" or "empty", with `reason=True`.
        count: The number of joined rows, with `count_by`. The result is then always a polars table, and its other
            columns are those of `count_by`.

    Raises:
        ColumnError: A column is missing, or linkweave cannot tell which column has the URLs or the prefixes.
        ConflictError: Different entities have the same prefix, and you gave `on_conflict="error"`.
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
            raise LinkweaveError(
                "a Matcher already has its prefix, id, sep, strict and ignore_case: give these options when you make it"
            )
        return right._entities
    if is_dict_of_prefixes(right):
        right = {"prefix": list(right), "value": list(right.values())}
    return _native.Entities(source_of(right, "the entities", ["prefix"]), prefix=prefix, id=id, **rules)


def _as_pyarrow(left: Any, table: Any) -> Any:
    import pyarrow

    # A single column has no schema. It was converted through polars, so its type is not the user's own.
    joined = to_arrow(table, own_columns=len(left.schema) if hasattr(left, "schema") else 0)
    if isinstance(left, pyarrow.RecordBatch):
        return pyarrow.record_batch([column.combine_chunks() for column in joined.columns], schema=joined.schema)
    return joined.to_reader() if isinstance(left, pyarrow.RecordBatchReader) else joined
