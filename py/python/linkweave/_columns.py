"""Columns of any library, to Arrow and back."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

#: The types of pandas' own missing values.
MISSING_TYPES = ("NAType", "NaTType")
#: Dicts that have more keys than this between them are look-up tables, not records, and become text.
MAX_FIELDS = 2000


def library_of(value: object) -> str:
    """The top package of a value's class, or of the first of its bases that is a known library's."""
    packages = [base.__module__.partition(".")[0].lstrip("_") for base in type(value).__mro__]
    return next((name for name in packages if name in ("polars", "pandas", "pyarrow", "duckdb", "numpy")), "")


def is_polars_before(major: int, minor: int) -> bool:
    import polars as pl

    return tuple(map(int, pl.__version__.split(".")[:2])) < (major, minor)


def is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in MISSING_TYPES or (isinstance(value, float) and value != value)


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
    cells = list(values)
    column, *others = columns_of_objects(cells, name)
    return _as_texts(cells, name) if others else column


def columns_of_objects(cells: list[Any], name: str) -> list[pl.Series]:
    """Python objects as a column, with lists and records at any depth. Every cell has a say in its type.

    A value among lists is a list of one. Where some cells are records and some are plain values, the column has the
    plain values, and each field follows as a column of its own, such as `link.url`. A JSON file is read likewise.
    """
    import polars as pl

    kinds = set(map(type, cells))
    if any(issubclass(kind, float) or kind.__name__ in MISSING_TYPES for kind in kinds):
        cells = [None if is_missing(cell) else cell for cell in cells]
        kinds = set(map(type, cells))
    kinds.discard(type(None))
    if list_kinds := set(filter(_is_list_kind, kinds)):
        if kinds != list_kinds:
            cells = [cell if cell is None or type(cell) in list_kinds else [cell] for cell in cells]
        return _columns_of_lists(cells, name)
    if record_kinds := {kind for kind in kinds if issubclass(kind, Mapping)}:
        return _columns_of_records(cells, record_kinds, kinds != record_kinds, name)
    if kinds == {int, float} and all(abs(cell) < 2**53 for cell in cells if type(cell) is int):
        return [pl.Series(name, cells, dtype=pl.Float64)]
    if len(kinds) == 1:
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            return [portable(pl.Series(name, cells))]
    return [_as_texts(cells, name)]


def holds_nested(cells: Iterable[Any]) -> bool:
    return any(_is_list_kind(kind) or issubclass(kind, Mapping) for kind in set(map(type, cells)))


def _is_list_kind(kind: type) -> bool:
    # pandas reads the lists of a Parquet file as numpy's arrays.
    return issubclass(kind, list | tuple | set) or kind.__name__ == "ndarray"


def _as_texts(cells: list[Any], name: str) -> pl.Series:
    import polars as pl

    return pl.Series(name, [as_text(cell) for cell in cells], dtype=pl.String)


def _columns_of_lists(lists: list[Any], name: str) -> list[pl.Series]:
    import polars as pl

    lengths = pl.Series([None if items is None else len(items) for items in lists], dtype=pl.Int64)
    items = [item for items in lists if items is not None for item in items]
    return [cut_into_lists(column, lengths) for column in columns_of_objects(items, name)]


def _columns_of_records(cells: list[Any], record_kinds: set[type], has_plain: bool, name: str) -> list[pl.Series]:
    import polars as pl

    nothing: dict[Any, Any] = {}
    records = [cell if type(cell) in record_kinds else nothing for cell in cells]
    keys = dict.fromkeys(chain.from_iterable(records))
    if len(keys) > MAX_FIELDS:
        return [_as_texts(cells, name)]
    fields = _fields(records, keys)
    if has_plain or not fields:
        plain = [None if type(cell) in record_kinds else cell for cell in cells]
        return columns_of_objects(plain, name) + [field.alias(f"{name}.{field.name}") for field in fields]
    # Gathering with null positions would be shorter, but polars 1.30 crashes when it exports the result.
    is_record = pl.Series([record is not nothing for record in records], dtype=pl.Boolean)
    return [pl.select(pl.when(is_record).then(pl.DataFrame(fields).to_struct())).to_series().alias(name)]


def fields_of(records: Sequence[Mapping[Any, Any]]) -> list[pl.Series]:
    """A column for each key that any of the records has."""
    return _fields(records, dict.fromkeys(chain.from_iterable(records)))


def _fields(records: Sequence[Mapping[Any, Any]], keys: Iterable[Any]) -> list[pl.Series]:
    return side_by_side(columns_of_objects([record.get(key) for record in records], as_text(key) or "") for key in keys)


def side_by_side(groups: Iterable[list[pl.Series]]) -> list[pl.Series]:
    """The first column of each group, and then the others, under names that differ."""
    firsts, others = [], []
    for first, *rest in groups:
        firsts.append(first)
        others.extend(rest)
    columns: dict[str, pl.Series] = {}
    for column in firsts + others:
        name = column.name
        while name in columns:
            name += "_"
        columns[name] = column.alias(name)
    return list(columns.values())


def cut_into_lists(items: pl.Series, lengths: pl.Series) -> pl.Series:
    """Lists of these lengths, which must add up to the number of items. A null length gives a null."""
    import polars as pl

    ends = lengths.cum_sum()
    return gather_items(items, pl.int_ranges(ends - lengths, ends, eager=True)).alias(items.name)


def gather_items(values: pl.Series, positions: pl.Series) -> pl.Series:
    """The values at these positions. Lists of positions give lists."""
    import polars as pl

    if not isinstance(positions.dtype, pl.List):
        return values.gather(positions)
    return positions.list.eval(pl.element().map_batches(values.gather, values.dtype, is_elementwise=True))


def portable(series: pl.Series) -> pl.Series:
    """The series, as text if its type is one of polars' own that Arrow does not have."""
    import polars as pl

    if series.dtype == pl.Object:
        return pl.Series(series.name, [as_text(value) for value in series], dtype=pl.String)
    if series.dtype == pl.List(pl.Null):
        return series.cast(pl.List(pl.String))
    if series.dtype.is_nested():
        if is_polars_before(2, 0) and "Struct" in str(series.dtype):
            # It exports a slice of records wrongly if some are null, but not a copy.
            series = series.gather(pl.int_range(len(series), eager=True))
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
        if column.dtype == object and holds_nested(cells := column.tolist()):
            return from_objects(cells)
        try:
            import pyarrow

            column, library = pyarrow.array(column, from_pandas=True), "pyarrow"
        except (ImportError, TypeError, ValueError, OverflowError, NotImplementedError):
            # No pyarrow, or objects of mixed types.
            return from_objects(column.tolist())
    if library in ("polars", "pyarrow") or hasattr(column, "__arrow_c_stream__"):
        return portable(pl.Series(column))
    return from_objects(column.tolist() if library == "numpy" else column)


def to_frame_columns(column: Any, name: str) -> list[pl.Series]:
    """The same, but as in `columns_of_objects`, records among plain values give more columns."""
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
    # Before, it must be told, and nothing shows what the expression holds.
    is_told = is_polars_before(1, 33)
    dtype = function(pl.Series([], dtype=pl.String)).dtype if is_told else None

    def apply(batch: pl.Series) -> pl.Series:
        result = function(to_polars(batch)).rename(batch.name)
        if is_told and batch.dtype.is_nested() and result.dtype != dtype:
            raise LinkweaveError("an expression on lists needs polars 1.33 or later, or else `.list.eval(…)`")
        return result

    return column.map_batches(apply, dtype, is_elementwise=in_batches)
