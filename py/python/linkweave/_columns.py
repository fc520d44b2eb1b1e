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


def names_of(columns: Any) -> list[str]:
    """None, one column or several, by name or by position."""
    if columns is None:
        return []
    return [str(columns)] if is_single(columns) else [str(column) for column in columns]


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
    if any(_holds_records(cell) for cell in cells if type(cell) in (dict, list, tuple)):
        # Any row may bring a new field.
        with contextlib.suppress(TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
            rows = [{name or "cell": cell} for cell in cells]
            return portable(pl.from_dicts(rows, infer_schema_length=None).to_series().rename(name))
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


def _holds_records(cell: Any) -> bool:
    return isinstance(cell, dict) or any(isinstance(item, dict) for item in cell)


def portable(series: pl.Series) -> pl.Series:
    """The series, as text if its type is one of polars' own that Arrow does not have."""
    import polars as pl

    if series.dtype == pl.Object:
        return pl.Series(series.name, [as_text(value) for value in series], dtype=pl.String)
    if series.dtype == pl.List(pl.Null):
        return series.cast(pl.List(pl.String))
    if series.dtype.is_nested():
        # polars 1.30 aborts the process when it exports categories inside a list.
        return series.cast(_without_categories(series.dtype))
    return series.cast(pl.String) if str(series.dtype) in ("Null", "Int128", "UInt128") else series


def _without_categories(dtype: Any) -> Any:
    """The polars type, with text in place of categories at any depth."""
    import polars as pl

    if isinstance(dtype, pl.Categorical | pl.Enum):
        return pl.String
    if isinstance(dtype, pl.List):
        return pl.List(_without_categories(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(_without_categories(dtype.inner), dtype.size)
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _without_categories(field.dtype) for field in dtype.fields})
    return dtype


def to_polars(column: Any) -> pl.Series:
    """A column of any kind, as a series that can go to the native code by itself."""
    series = to_frame_column(column)
    # Outside a frame, polars 1.30 exports the numbers of the categories and not their texts.
    return series.cast(_without_categories(series.dtype))


def to_frame_column(column: Any) -> pl.Series:
    """A column of any kind, as a series that can go to the native code in a frame. Categories stay categories."""
    import polars as pl

    if isinstance(column, Mapping) or hasattr(column, "columns"):
        raise TypeError("expected one value or one column, not a table: pass one of its columns")
    library = library_of(column)
    if library == "pandas":
        if _holds_ranges(column):
            return from_objects(None if is_missing(value) else str(value) for value in column)
        try:
            import pyarrow

            column, library = pyarrow.array(column, from_pandas=True), "pyarrow"
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            # No pyarrow, or objects of mixed types.
            return from_objects(column.tolist())
    if library in ("polars", "pyarrow") or hasattr(column, "__arrow_c_stream__"):
        return portable(pl.Series(column))
    return from_objects(column.tolist() if library == "numpy" else column)


def _holds_ranges(column: Any) -> bool:
    """Whether a pandas column has periods or intervals. Through Arrow, the month 2020-01 would become 600."""
    import pandas

    dtype = column.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return isinstance(dtype, pandas.PeriodDtype | pandas.IntervalDtype)


def to_arrow(native_table: Any, own_columns: int = 0) -> Any:
    """A pyarrow table with no view types after its first `own_columns`: pyarrow can neither filter nor sort those."""
    import pyarrow

    fields = list(pyarrow.table(native_table).schema)
    for at in range(own_columns, len(fields)):
        fields[at] = _without_views(fields[at])
    # Asked for a schema, the native code does the cast, which pyarrow 16 cannot.
    return pyarrow.RecordBatchReader.from_stream(native_table, schema=pyarrow.schema(fields)).read_all()


def _without_views(field: Any) -> Any:
    """The pyarrow field, with plain text and bytes in place of polars' views at any depth."""
    import pyarrow

    kind = field.type
    if pyarrow.types.is_string_view(kind):
        kind = pyarrow.large_string()
    elif pyarrow.types.is_binary_view(kind):
        kind = pyarrow.large_binary()
    elif pyarrow.types.is_dictionary(kind):
        values = _without_views(field.with_type(kind.value_type))
        kind = pyarrow.dictionary(kind.index_type, values.type, kind.ordered)
    elif pyarrow.types.is_list(kind):
        kind = pyarrow.list_(_without_views(kind.value_field))
    elif pyarrow.types.is_large_list(kind):
        kind = pyarrow.large_list(_without_views(kind.value_field))
    elif pyarrow.types.is_fixed_size_list(kind):
        kind = pyarrow.list_(_without_views(kind.value_field), kind.list_size)
    elif pyarrow.types.is_map(kind):
        kind = pyarrow.map_(_without_views(kind.key_field), _without_views(kind.item_field), kind.keys_sorted)
    elif pyarrow.types.is_struct(kind):
        kind = pyarrow.struct([_without_views(child) for child in kind])
    return field.with_type(kind)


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
        # polars asks the function itself for its type, which is a list for a column of lists.
        return column.map_batches(lambda batch: map_column(batch, function), is_elementwise=True)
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
