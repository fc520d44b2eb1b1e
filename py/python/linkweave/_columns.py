"""Converting columns of any library to Arrow, and back."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from linkweave import _native
from linkweave._objects import as_text as as_text
from linkweave._objects import columns_of_objects, holds_nested, portable, without_categories
from linkweave._objects import from_objects as from_objects
from linkweave._objects import is_missing as is_missing
from linkweave._series import is_polars_before
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

LIBRARIES = ("polars", "pandas", "pyarrow", "duckdb", "numpy")


def library_of(value: object) -> str:
    """Which of `LIBRARIES` a value's class, or one of its base classes, comes from. It is "" for any other value."""
    kind: type = type(value)
    return _library_of_class(kind)


@lru_cache
def _library_of_class(kind: type) -> str:
    for base in kind.__mro__:
        package = base.__module__.partition(".")[0].lstrip("_")
        if package in LIBRARIES:
            return package
    return ""


def is_single(value: object) -> bool:
    """Whether this is one value rather than a column."""
    kind: type = type(value)
    return isinstance(value, str | bytes) or _is_single_class(kind)


@lru_cache
def _is_single_class(kind: type) -> bool:
    return _library_of_class(kind) != "polars" and not issubclass(kind, Iterable)


def one_or_several(texts: str | Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def names_of(columns: Any) -> list[str]:
    """List the columns that an argument names. It is None, one column or several, each by name or by position."""
    if columns is None:
        return []
    return [str(columns)] if is_single(columns) else [str(column) for column in columns]


def to_polars(column: Any) -> pl.Series:
    """Convert a column of any kind to a series that the native code can take outside a frame."""
    series = to_frame_column(column)
    # Outside a frame, polars 1.30 exports the numbers of the categories and not their texts.
    return series.cast(without_categories(series.dtype))


def to_frame_column(column: Any) -> pl.Series:
    """Convert a column of any kind to a series that the native code can take in a frame. Categories are kept."""
    import polars as pl

    if isinstance(column, Mapping) or hasattr(column, "columns"):
        raise TypeError("expected one value or one column, not a table: pass one of its columns")
    library = library_of(column)
    if library == "pandas":
        return _from_pandas(column)
    if library in ("polars", "pyarrow") or hasattr(column, "__arrow_c_stream__"):
        return portable(pl.Series(column))
    return from_objects(column.tolist() if library == "numpy" else column)


def _from_pandas(column: Any) -> pl.Series:
    import polars as pl

    if _holds_ranges(column):
        return from_objects(None if is_missing(value) else str(value) for value in column)
    if column.dtype == object and holds_nested(cells := column.tolist()):
        return from_objects(cells)
    try:
        import pyarrow

        array = pyarrow.array(column, from_pandas=True)
    except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
        # Either pyarrow is not installed, or the column has objects of mixed types.
        return from_objects(column.tolist())
    return portable(pl.Series(array))


def to_frame_columns(column: Any, name: str) -> list[pl.Series]:
    """Like `to_frame_column`, but records among plain values give more columns, as in `columns_of_objects`."""
    is_of_objects = library_of(column) == "pandas" and getattr(column, "dtype", None) == object  # noqa: E721
    if is_of_objects or isinstance(column, list):
        cells = column.tolist() if is_of_objects else column
        if holds_nested(cells):
            return columns_of_objects(cells, name)
    return [to_frame_column(column).alias(name)]


def _holds_ranges(column: Any) -> bool:
    """Whether a pandas column has periods or intervals. Through Arrow, the month 2020-01 would become 600."""
    import pandas

    dtype = column.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        dtype = dtype.categories.dtype
    return isinstance(dtype, pandas.PeriodDtype | pandas.IntervalDtype)


def to_arrow(native_table: Any, own_columns: int = 0) -> Any:
    """Convert a native table to a pyarrow table.

    pyarrow can neither filter nor sort view types, so they are replaced. The first `own_columns` came from the user,
    and keep their types.
    """
    import pyarrow

    fields = list(pyarrow.table(native_table).schema)
    for at in range(own_columns, len(fields)):
        fields[at] = _without_views(fields[at])
    # pyarrow 16 cannot do this cast. The native code does it when it is asked for a schema.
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
    """Convert a series to pandas. Integers and booleans with nulls get pandas' nullable types, which lose no digit."""
    import pandas
    import polars as pl

    if series.dtype.is_integer() and series.has_nulls():
        with contextlib.suppress(ImportError, TypeError):
            # This way is several times as quick for a short column, but it needs pyarrow.
            nullable = pandas.api.types.pandas_dtype(str(series.dtype))
            return pandas.Series(nullable.__from_arrow__(series.to_arrow()))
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


def map_natively(
    column: Any, function: Callable[[Any], Any], finish: Callable[[pl.Series], pl.Series] | None = None
) -> Any:
    """Like `map_column`, for a native function. `finish` is applied to that function's result.

    The commonest kinds of column are passed unconverted, because converting a short one takes longer than the function.
    """
    import polars as pl

    def apply(texts: Any) -> pl.Series:
        result = pl.Series(function(texts))
        return finish(result) if finish else result

    if type(column) is pl.Series and isinstance(column.dtype, pl.String):
        return apply(column).alias(column.name)
    if type(column) is list and (texts := _native.text_column(column)) is not None:
        return apply(texts).to_list()
    return map_column(column, apply)


def map_column(column: Any, function: Callable[[pl.Series], pl.Series], *, in_batches: bool = True) -> Any:
    """Apply a function of polars series to a column of any kind, and give back that kind.

    With `in_batches`, a polars query may call the function on parts of the column, several at a time.
    """
    import polars as pl

    if isinstance(column, pl.Expr):
        return _map_expression(column, function, in_batches)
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


def _map_expression(column: pl.Expr, function: Callable[[pl.Series], pl.Series], in_batches: bool) -> pl.Expr:
    import polars as pl

    # From 1.33, polars asks the function itself for its type, which is a list for a column of lists.
    # Older versions must be given the type in advance, and nothing shows whether the expression holds lists.
    needs_dtype = is_polars_before(1, 33)
    dtype = function(pl.Series([], dtype=pl.String)).dtype if needs_dtype else None

    def apply(batch: pl.Series) -> pl.Series:
        result = function(to_polars(batch)).rename(batch.name)
        if needs_dtype and batch.dtype.is_nested() and result.dtype != dtype:
            raise LinkweaveError(
                "an expression on lists needs polars 1.33 or later: upgrade polars, or use `.list.eval(…)`"
            )
        return result

    return column.map_batches(apply, dtype, is_elementwise=in_batches)
