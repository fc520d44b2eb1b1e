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
    import duckdb

    table, counts = join.table(source_of(left, URL_TABLE))
    if _is_version_1():
        # It fails on a stream that is not pyarrow's, and before 1.4 on polars' type for bytes.
        with needing("duckdb"):
            table = to_arrow(table)
    joined = _on_connection_of(left, table)
    own_types = left.types
    columns = []
    for at, (name, kind) in enumerate(zip(joined.columns, joined.types, strict=True)):
        column = duckdb.ColumnExpression(f"c{at}")
        # Arrow has no type for some of DuckDB's, such as ENUM. But a list of URLs has become one URL.
        if at < len(own_types) and not (own_types[at].id in ("list", "array") and kind.id == "varchar"):
            column = column.cast(own_types[at])
        columns.append(column.alias(name))
    # Columns go by their positions, so that no name is read as SQL.
    numbered = joined.select(", ".join(f"#{at + 1} AS c{at}" for at in range(len(columns))))
    # Two relations can be joined only if their aliases differ.
    return numbered.select(*columns).set_alias(f"joined_{uuid.uuid4().hex}"), counts


def _is_version_1() -> bool:
    import duckdb

    return bool(duckdb.__version__.startswith("1."))


def _on_connection_of(relation: Any, linkweave_joined_rows: Any) -> Any:
    """An Arrow table as a relation on another's connection.

    A relation does not give away its connection, but it runs a query there. The query finds the table among this
    function's variables, and holds it for as long as the result lives.
    """
    import duckdb

    view = f"linkweave_{uuid.uuid4().hex}"
    try:
        return relation.query(view, "SELECT * FROM linkweave_joined_rows")
    except (duckdb.CatalogException, duckdb.InvalidInputException, duckdb.PermissionException):
        warn(
            "the result is on DuckDB's default connection, because yours may not read Python's variables, or is "
            "read-only and older than DuckDB 2. To bring it over: connection.from_arrow(result.to_arrow_table())"
        )
        return duckdb.from_arrow(linkweave_joined_rows)
    finally:
        if _is_version_1():
            # There `query` leaves a view in the database, unless it is read-only.
            with contextlib.suppress(duckdb.InvalidInputException):
                relation.query(view, f"DROP VIEW {view}")


def register_function(connection: Any, name: str, entities: _native.Entities, labels: pl.Series) -> None:
    """`labels` has the function's value for each row of the entities."""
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
            f"the database already has a function {name!r}, of its own or from another connection: choose another name"
        )
    # Without "special", a function may not return NULL.
    connection.create_function(name, match, ["VARCHAR"], kind, type="arrow", null_handling="special")
