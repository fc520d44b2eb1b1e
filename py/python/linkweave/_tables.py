"""Table arguments, whatever they are, as something that the native code can open."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from linkweave import _native
from linkweave._columns import from_objects, is_single, library_of, portable, to_arrow, to_frame_column
from linkweave._html import card
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

Path: TypeAlias = "str | os.PathLike[str]"
#: A path, a `TextFile`, a frame of any library that speaks Arrow, a dict of columns or a list of rows.
TableLike: TypeAlias = Any


class TextFile(NamedTuple):
    """A delimited text file, with what linkweave should be told rather than find out. Goes wherever a table does."""

    path: Path
    delimiter: str | None = None
    encoding: str | None = None
    header: bool = True

    def _repr_html_(self) -> str:
        return card(self)


class Source(NamedTuple):
    """A table for the native code: a path, a frame, a column of texts, or else standard input."""

    name: str = ""
    path: Path | None = None
    frame: object = None
    texts: list[str] | None = None
    delimiter: int | None = None
    encoding: str | None = None
    header: bool = True


def expanded(path: Path) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 - pathlib is slow to import, and would respell the path


def delimiter_byte(delimiter: str | None) -> int | None:
    if delimiter is None:
        return None
    sign = "\t" if delimiter in ("\\t", "tab") else delimiter
    if len(sign) != 1 or not sign.isascii() or sign in '"\r\n':
        raise LinkweaveError(f"the delimiter must be one ASCII character other than a quote, not {delimiter!r}")
    return ord(sign)


def source_of(table: TableLike, name: str, bare_columns: Sequence[str] = ("url",)) -> Source:
    """`name` is for messages about a frame; `bare_columns` names the cells of rows that come with no names."""
    if isinstance(table, Source):
        return table
    if isinstance(table, str | os.PathLike):
        table = TextFile(table)
    if isinstance(table, TextFile):
        path = expanded(table.path)
        return Source(
            path=path, delimiter=delimiter_byte(table.delimiter), encoding=table.encoding, header=table.header
        )
    is_arrow = hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__")
    # pyarrow's columns speak the same protocol as its tables.
    if is_arrow and library_of(table) not in ("polars", "pandas") and not hasattr(type(table), "is_valid"):
        return Source(name, frame=table)
    return Source(name, frame=_to_frame(table, name, bare_columns))


def _to_frame(table: Any, name: str, bare_columns: Sequence[str]) -> pl.DataFrame:
    import polars as pl

    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if isinstance(table, pl.DataFrame):
        return pl.DataFrame([portable(column) for column in table.iter_columns()])
    if library_of(table) == "pandas" and hasattr(table, "columns"):
        if any(level is not None and level not in table.columns for level in table.index.names):
            table = table.reset_index().iloc[:, _index_last(table)]
        if not table.columns.is_unique:
            raise LinkweaveError(f"{name}: several columns are called {table.columns[table.columns.duplicated()][0]!r}")
        return pl.DataFrame({str(label): to_frame_column(column) for label, column in table.items()})
    if isinstance(table, Mapping):
        return pl.DataFrame({str(label): to_frame_column(column) for label, column in table.items()})
    if is_single(table):
        raise TypeError(
            f"{name} must be a path, a dataframe, a dict of columns or a list of rows, not {type(table).__name__}"
        )
    if library_of(table) in ("polars", "pandas", "pyarrow"):
        return to_frame_column(table).to_frame(bare_columns[0])
    return _frame_of_rows(table.tolist() if library_of(table) == "numpy" else list(table), name, bare_columns)


def _index_last(frame: Any) -> list[int]:
    """After `reset_index`, the order that leaves a frame's own columns where they were."""
    levels = frame.index.nlevels
    return [*range(levels, levels + frame.shape[1]), *range(levels)]


def _frame_of_rows(rows: list[Any], name: str, bare_columns: Sequence[str]) -> pl.DataFrame:
    import polars as pl

    if rows and all(isinstance(row, Mapping) for row in rows):
        labels = dict.fromkeys(label for row in rows for label in row)
        return pl.DataFrame([from_objects((row.get(label) for row in rows), str(label)) for label in labels])
    if len(bare_columns) == 1:
        return from_objects(rows).to_frame(bare_columns[0])
    widths = {0 if is_single(row) else len(row) for row in rows} or {2}
    if len(widths) > 1 or not 2 <= min(widths) <= len(bare_columns):
        raise LinkweaveError(
            f"{name}: rows must all be ({', '.join(bare_columns[:2])}) or all ({', '.join(bare_columns)})"
        )
    return pl.DataFrame([from_objects((row[at] for row in rows), bare_columns[at]) for at in range(min(widths))])


def frame(native_table: Any) -> pl.DataFrame:
    import polars as pl

    table = pl.DataFrame(native_table)
    # polars 1.30 crashes on a map that it took from a stream, but not on one that it took from pyarrow.
    # Only a table, which knows its number of rows, can be read a second time.
    if hasattr(native_table, "num_rows") and any(_may_hold_map(dtype) for dtype in table.dtypes):
        with contextlib.suppress(ImportError):
            table = pl.DataFrame(to_arrow(native_table))
    return table


def _may_hold_map(dtype: Any) -> bool:
    """Where polars has no type for Arrow's maps, it shows them as lists of records."""
    import polars as pl

    if isinstance(dtype, pl.List | pl.Array):
        return isinstance(dtype.inner, pl.Struct) or _may_hold_map(dtype.inner)
    if isinstance(dtype, pl.Struct):
        return any(_may_hold_map(field.dtype) for field in dtype.fields)
    return False


def flattened(table: pl.DataFrame) -> pl.DataFrame:
    """With lists and times as text. Words have a bar between them, and URLs a space."""
    import polars as pl

    def flat(column: pl.Series) -> pl.Series:
        if isinstance(column.dtype, pl.List):
            return column.cast(pl.List(pl.String)).list.join("|" if column.name in ("tags", "terms") else " ")
        if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
            return column.dt.convert_time_zone("UTC").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
        return column

    return pl.DataFrame([flat(column) for column in table])


def write_table(table: TableLike, path: Path) -> None:
    """Write a table as `.csv` or `.tsv`, gzipped if the name goes on with `.gz`, whole or not at all.

    Lists become text, and text that a spreadsheet would run as a formula gets an apostrophe before it.
    """
    source = source_of(table, "the table")
    flat = source if source.frame is None else source_of(flattened(frame(source.frame)), source.name)
    _native.write_table(flat, expanded(path))
