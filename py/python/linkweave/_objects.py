"""Converting Python's own values, lists and dicts to polars series that Arrow can hold."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from linkweave._series import cut_into_lists, is_polars_before

if TYPE_CHECKING:
    import polars as pl

#: The types of pandas' own missing values.
MISSING_TYPES = ("NAType", "NaTType")
#: Dicts that have more keys than this between them are look-up tables, not records, and become text.
MAX_FIELDS = 2000
#: A float holds every integer below this one exactly.
EXACT_FLOAT_LIMIT = 2**53


def is_missing(value: object) -> bool:
    return value is None or type(value).__name__ in MISSING_TYPES or (isinstance(value, float) and value != value)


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
    """Make a column of Python objects. If they do not all have the same type, they become text."""
    cells = list(values)
    column, *others = columns_of_objects(cells, name)
    return _as_texts(cells, name) if others else column


def columns_of_objects(cells: list[Any], name: str) -> list[pl.Series]:
    """Make columns of Python objects, with lists and records at any depth. All the cells decide the type.

    A value among lists is a list of one. Where some cells are records and some are plain values, the column has the
    plain values, and each field follows as a column of its own, such as `link.url`. JSON is read in the same way.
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
        return _columns_of_records(cells, record_kinds, name, has_plain=kinds != record_kinds)
    if kinds == {int, float} and all(abs(cell) < EXACT_FLOAT_LIMIT for cell in cells if type(cell) is int):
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


def _columns_of_records(cells: list[Any], record_kinds: set[type], name: str, *, has_plain: bool) -> list[pl.Series]:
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
    """List the first column of each group, and then the other columns. A name that is taken gets `_` after it."""
    firsts = []
    others = []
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


def portable(series: pl.Series) -> pl.Series:
    """Make a series safe to export to Arrow. A type that only polars has becomes text."""
    import polars as pl

    if series.dtype == pl.Object:
        return pl.Series(series.name, [as_text(value) for value in series], dtype=pl.String)
    if series.dtype.is_nested():
        if is_polars_before(2, 0) and "Struct" in str(series.dtype):
            # These versions export a slice of records wrongly if some are null. They export a copy correctly.
            series = series.gather(pl.int_range(len(series), eager=True))
        # polars 1.30 aborts the process when it exports categories inside a list, and nulls there cannot be imported.
        return series.cast(without_categories(series.dtype))
    return series.cast(pl.String) if str(series.dtype) in ("Null", "Int128", "UInt128") else series


def without_categories(dtype: Any) -> Any:
    """The polars type, with text in place of categories and of nulls at any depth."""
    import polars as pl

    if isinstance(dtype, pl.Categorical | pl.Enum | pl.Null):
        return pl.String
    if isinstance(dtype, pl.List):
        return pl.List(without_categories(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(without_categories(dtype.inner), dtype.size)
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: without_categories(field.dtype) for field in dtype.fields})
    return dtype
