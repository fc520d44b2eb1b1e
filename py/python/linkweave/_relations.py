"""DuckDB: joining a relation, and matching in SQL."""

from __future__ import annotations

import contextlib
import uuid
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._columns import library_of, to_arrow
from linkweave._extras import needing
from linkweave._feedback import warn
from linkweave._gathering import URL_TABLE
from linkweave._tables import source_of
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl


def join_relation(left: Any, join: _native.Join) -> tuple[Any, _native.Counts]:
    table, counts = join.table(source_of(left, URL_TABLE))
    if _is_version_1():
        # DuckDB 1 fails on a stream that is not pyarrow's. Before 1.4, it also fails on polars' type for bytes.
        with needing("duckdb"):
            table = to_arrow(table)
    joined = _on_connection_of(left, table)
    # Two relations can be joined only if their aliases differ.
    return _with_types(joined, left.types).set_alias(f"joined_{uuid.uuid4().hex}"), counts


def _with_types(joined: Any, own_types: list[Any]) -> Any:
    """Cast the first columns back to the user's types. Arrow lacks some of DuckDB's types, such as ENUM."""
    import duckdb

    columns = []
    for at, (name, kind) in enumerate(zip(joined.columns, joined.types, strict=True)):
        column = duckdb.ColumnExpression(f"c{at}")
        if at < len(own_types):
            was_split_into_urls = own_types[at].id in ("list", "array") and kind.id == "varchar"
            if not was_split_into_urls:
                column = column.cast(own_types[at])
        columns.append(column.alias(name))
    # Columns go by their positions, so that no name is read as SQL.
    numbered = joined.select(", ".join(f"#{at + 1} AS c{at}" for at in range(len(columns))))
    return numbered.select(*columns)


def _is_version_1() -> bool:
    import duckdb

    return bool(duckdb.__version__.startswith("1."))


def _on_connection_of(relation: Any, linkweave_joined_rows: Any) -> Any:
    """Make an Arrow table into a relation on the same connection as `relation`.

    A relation does not expose its connection, but can run a query there. The query finds the table among this
    function's variables, and holds it for as long as the result lives.
    """
    import duckdb

    view = f"linkweave_{uuid.uuid4().hex}"
    try:
        return relation.query(view, "SELECT * FROM linkweave_joined_rows")
    except (duckdb.CatalogException, duckdb.InvalidInputException, duckdb.PermissionException):
        warn(
            "the result is on DuckDB's default connection. Your connection is not allowed to read Python's variables, "
            "or it is read-only and older than DuckDB 2. "
            "To move the result, call connection.from_arrow(result.to_arrow_table())"
        )
        return duckdb.from_arrow(linkweave_joined_rows)
    finally:
        if _is_version_1():
            # In DuckDB 1, `query` leaves a view in the database, unless it is read-only.
            with contextlib.suppress(duckdb.InvalidInputException):
                relation.query(view, f"DROP VIEW {view}")


def register_function(connection: Any, name: str, entities: _native.Entities, labels: pl.Series) -> None:
    """Add an SQL function that matches a URL. `labels` has the function's value for each row of the entities."""
    with needing("duckdb"):
        import duckdb
        import pyarrow

    if library_of(connection) != "duckdb" or not hasattr(connection, "create_function"):
        raise TypeError(
            f"expected a DuckDB connection, such as duckdb.connect() gives, not {type(connection).__name__}"
        )
    table = to_arrow(_native.read_table(source_of(labels.to_frame("label"), "the entities")))
    values = table.column(0).combine_chunks()

    def match(urls: Any) -> Any:
        rows = entities.match_column(urls if hasattr(urls, "chunks") else pyarrow.chunked_array([urls]))
        return values.take(pyarrow.chunked_array(rows))

    kind = connection.from_arrow(table).types[0]
    with contextlib.suppress(duckdb.InvalidInputException):
        connection.remove_function(name)
    same_name = "SELECT 1 FROM duckdb_functions() WHERE lower(function_name) = lower(?)"
    if connection.execute(same_name, [name]).fetchall():
        raise LinkweaveError(
            f"the database already has a function {name!r}, built in or from another connection: choose another name"
        )
    # Without "special", a function may not return NULL.
    connection.create_function(name, match, ["VARCHAR"], kind, type="arrow", null_handling="special")
