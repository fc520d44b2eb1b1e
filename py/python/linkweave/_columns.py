"""Columns of any library, to Arrow and back."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl


def library_of(value: object) -> str:
    """The top package of a value's class, or of the first of its bases that is a known library's."""
    packages = [base.__module__.partition(".")[0].lstrip("_") for base in type(value).__mro__]
    return next((name for name in packages if name in ("polars", "pandas", "pyarrow", "duckdb", "numpy")), "")


def is_missing(value: object) -> bool:
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, float) and value != value)
    )


def is_single(value: object) -> bool:
    """Whether this is one value rather than a column."""
    return isinstance(value, str | bytes) or not (isinstance(value, Iterable) or library_of(value) == "polars")


def one_or_several(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def as_text(value: object) -> str | None:
    """One value as the native code would read it in a column."""
    if isinstance(value, str):
        # Half an emoji, as in a tweet cut short, is not UTF-8.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if is_missing(value) else str(value)


def from_objects(values: Iterable[Any], name: str = "") -> pl.Series:
    """Python objects as a column: of their one type if they have one, else as text."""
    import polars as pl

    cells = [None if is_missing(value) else value for value in values]
    kinds = {type(cell) for cell in cells} - {type(None)}
    if kinds & {list, tuple, set}:
        lists = [cell if isinstance(cell, list | tuple | set | None) else [cell] for cell in cells]
        texts = [None if items is None else [as_text(item) for item in items] for items in lists]
        return pl.Series(name, texts, dtype=pl.List(pl.String))
    if kinds == {int, float} and all(abs(cell) < 2**53 for cell in cells if type(cell) is int):
        return pl.Series(name, cells, dtype=pl.Float64)
    if len(kinds) == 1:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            return portable(pl.Series(name, cells))
    return pl.Series(name, [as_text(cell) for cell in cells], dtype=pl.String)


def portable(series: pl.Series) -> pl.Series:
    """The series, as text if its type is one of polars' own that Arrow does not have."""
    import polars as pl

    if series.dtype == pl.Object:
        return pl.Series(series.name, [as_text(value) for value in series], dtype=pl.String)
    if series.dtype == pl.List(pl.Null):
        return series.cast(pl.List(pl.String))
    return series.cast(pl.String) if str(series.dtype) in ("Null", "Int128", "UInt128") else series


def to_polars(column: Any) -> pl.Series:
    import polars as pl

    if isinstance(column, Mapping) or hasattr(column, "columns"):
        raise TypeError("expected one value or one column, not a table: pass one of its columns")
    library = library_of(column)
    if library == "pandas":
        try:
            import pyarrow

            column, library = pyarrow.array(column, from_pandas=True), "pyarrow"
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            # No pyarrow, or objects of mixed types.
            return from_objects(column.tolist())
    if library in ("polars", "pyarrow") or hasattr(column, "__arrow_c_stream__"):
        return portable(pl.Series(column))
    return from_objects(column.tolist() if library == "numpy" else column)


def to_pandas(series: pl.Series) -> Any:
    """With a range index. Integers and booleans with nulls get pandas' nullable types, which lose no digit."""
    import pandas
    import polars as pl

    if series.dtype.is_integer() and series.has_nulls():
        values = pandas.arrays.IntegerArray(
            series.fill_null(0).to_numpy(writable=True), series.is_null().to_numpy(writable=True)
        )
        return pandas.Series(values)
    if series.dtype == pl.Boolean and series.has_nulls():
        return pandas.Series(series.to_list(), dtype="boolean")
    if series.dtype.is_nested():
        return pandas.Series(series.to_list(), dtype=object)
    try:
        return series.to_pandas()
    except ImportError:
        return pandas.Series(series.to_list())


def map_column(column: Any, function: Callable[[pl.Series], pl.Series]) -> Any:
    """Apply a function of polars series to a column of any kind, and give back that kind."""
    import polars as pl

    if isinstance(column, pl.Expr):
        dtype = function(pl.Series([], dtype=pl.String)).dtype
        return column.map_batches(lambda batch: map_column(batch, function), return_dtype=dtype)
    result = function(to_polars(column))
    match library_of(column):
        case "polars":
            return result.rename(column.name)
        case "pandas" if hasattr(column, "iloc"):
            return to_pandas(result).set_axis(column.index).rename(column.name)
        case "pandas":
            return to_pandas(result)
        case "pyarrow":
            import pyarrow

            return pyarrow.chunked_array([result.to_arrow()]) if hasattr(column, "chunks") else result.to_arrow()
        case "numpy":
            import numpy

            return numpy.fromiter(result.to_list(), dtype=object, count=len(result))
        case _:
            return result.to_list()
