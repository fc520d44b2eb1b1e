"""Reading and writing tables, and converting every kind of table argument to something the native code opens."""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from linkweave import _native
from linkweave._columns import is_single, library_of, to_arrow, to_frame_column, to_frame_columns
from linkweave._file_or_url import is_file_in_list
from linkweave._html import card
from linkweave._objects import fields_of, from_objects, portable, side_by_side
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

Path: TypeAlias = "str | os.PathLike[str]"
#: A path, a pattern, a folder, a list of files, a `TextFile`, a frame of any library that speaks Arrow, a dict of
#: columns or a list of rows.
TableLike: TypeAlias = Any
#: "infer", or a type for some of the columns.
Types: TypeAlias = 'Literal["infer"] | Mapping[str, Any] | None'

#: For the name of a type in Python or in polars, its name in the native code. Other names are the same in both.
TYPE_NAMES = {
    "str": "text",
    "string": "text",
    "utf8": "text",
    "int64": "int",
    "integer": "int",
    "float64": "float",
    "boolean": "bool",
}
#: How many items of a list are looked at, to tell whether it is a list of paths.
SAMPLE_ITEMS = 100


class TextFile(NamedTuple):
    """A file of a table, together with instructions on how to read it.

    linkweave usually finds the delimiter, the encoding and the quoting by itself. Use a `TextFile` when it guesses
    wrongly. You can give a `TextFile` wherever a table is asked for. Each argument is also an attribute.

    Args:
        path: A file, a folder, a pattern such as "posts/*.csv", or a list of those. Several files make one table.
        delimiter: The character between cells, such as ";". By default it is found from the file.
        encoding: The encoding of the text, such as "windows-1252". By default it is found from the file.
        header: Whether the first row has the names of the columns. Give False if the first row is data.
        types: The types of the columns, as for `read_table`. By default the cells of a CSV or a workbook stay text.
        quoting: How a quote is written inside a cell. "double" means that it is written twice. "backslash" means that
            it has a backslash before it, as Spark writes it. "none" means that quotes are plain text. By default this
            is found from the file.
        records: For JSON, the name of the list whose items are the rows. For `{"messages": [...]}`, give "messages".
            By default each record at the top level of the file is a row.
    """

    path: Path | Sequence[Path]
    delimiter: str | None = None
    encoding: str | None = None
    header: bool = True
    types: Types = None
    quoting: Literal["double", "backslash", "none"] | None = None
    records: str | None = None

    def _repr_html_(self) -> str:
        return card(self)


class Source(NamedTuple):
    """A table for the native code: files, a frame, a column of texts, or else standard input."""

    name: str = ""
    paths: list[str] | None = None
    frame: object = None
    texts: list[str] | None = None
    delimiter: int | None = None
    encoding: str | None = None
    header: bool = True
    quoting: str | None = None
    records: str | None = None
    types: str | list[tuple[str, str]] | None = None


class Destination(NamedTuple):
    """Where the native code writes a table: a file, or else standard output."""

    path: str | None = None
    excel: bool = False


def expanded(path: Path) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 - pathlib is slow to import, and would respell the path


def require_file(path: str, advice: str) -> None:
    """Fail with some advice if a text that is taken for a path names no file. A pattern is not checked here."""
    if not any(sign in path for sign in "*?[{") and not os.path.exists(expanded(path)):  # noqa: PTH110
        raise FileNotFoundError(errno.ENOENT, f"{os.strerror(errno.ENOENT)} ({advice})", path)


def delimiter_byte(delimiter: str | None) -> int | None:
    if delimiter is None:
        return None
    sign = "\t" if delimiter in ("\\t", "tab") else delimiter
    if len(sign) != 1 or not sign.isascii() or sign in '"\r\n':
        raise LinkweaveError(f"the delimiter must be one ASCII character other than a quote, not {delimiter!r}")
    return ord(sign)


def source_of(table: TableLike, name: str, bare_columns: Sequence[str] = ("url",)) -> Source:
    """Convert any table argument.

    `name` is what messages call a table that is not a file. `bare_columns` are the names to give to the columns of a
    table that has none, such as a list of URLs or of pairs.
    """
    if isinstance(table, Source):
        return table
    if isinstance(table, Iterator) and not hasattr(table, "__arrow_c_stream__"):
        # An iterator, such as the result of `Path.glob`, can be read only once.
        table = list(table)
    if isinstance(table, str | os.PathLike) or names_files(table):
        table = TextFile(table)
    if isinstance(table, TextFile):
        return _source_of_files(table)
    if _is_arrow_table(table):
        return Source(name, frame=table)
    return Source(name, frame=_to_frame(table, name, bare_columns))


def _source_of_files(file: TextFile) -> Source:
    paths = [file.path] if isinstance(file.path, str | os.PathLike) else file.path
    return Source(
        paths=[expanded(path) for path in paths],
        delimiter=delimiter_byte(file.delimiter),
        encoding=file.encoding,
        header=file.header,
        quoting=file.quoting,
        records=file.records,
        types=_native_types(file.types),
    )


def _is_arrow_table(table: object) -> bool:
    """Whether the native code can read the table as it is. Some types of polars and pandas need converting first."""
    is_arrow = hasattr(table, "__arrow_c_stream__") or hasattr(table, "__arrow_c_array__")
    # pyarrow's columns have the same protocol as its tables, but only columns have `is_valid`.
    return is_arrow and library_of(table) not in ("polars", "pandas") and not hasattr(type(table), "is_valid")


def names_files(table: object) -> bool:
    """Whether this is a list of files, as opposed to a list of URLs or of rows."""
    if not isinstance(table, list | tuple) or isinstance(table, TextFile | Source) or not table:
        return False
    if any(isinstance(item, os.PathLike) for item in table[:SAMPLE_ITEMS]):
        return all(isinstance(item, str | os.PathLike) for item in table)
    return all(map(is_file_in_list, table))


def _native_types(types: Types) -> str | list[tuple[str, str]] | None:
    if types is None or isinstance(types, str):
        return types
    if not isinstance(types, Mapping):
        raise TypeError(f'types must be "infer" or a dict of columns and types, not {type(types).__name__}')
    named = []
    for column, kind in types.items():
        name = str(getattr(kind, "__name__", kind)).partition("(")[0].lower()
        named.append((str(column), TYPE_NAMES.get(name, name)))
    return named


def _to_frame(table: Any, name: str, bare_columns: Sequence[str]) -> pl.DataFrame:
    import polars as pl

    if isinstance(table, pl.LazyFrame):
        table = table.collect()
    if isinstance(table, pl.DataFrame):
        return pl.DataFrame([portable(column) for column in table.iter_columns()])
    if library_of(table) == "pandas" and hasattr(table, "columns"):
        table = _columns_of_pandas(table, name)
    if isinstance(table, Mapping):
        return pl.DataFrame(side_by_side(to_frame_columns(column, str(label)) for label, column in table.items()))
    if is_single(table):
        raise TypeError(
            f"{name} must be a path, a dataframe, a dict of columns or a list of rows, not {type(table).__name__}"
        )
    if library_of(table) in ("polars", "pandas", "pyarrow"):
        return to_frame_column(table).to_frame(bare_columns[0])
    return _frame_of_rows(table.tolist() if library_of(table) == "numpy" else list(table), name, bare_columns)


def _columns_of_pandas(table: Any, name: str) -> dict[Any, Any]:
    """A named index becomes columns too. They go last, so that the other columns keep their positions."""
    if any(level is not None and level not in table.columns for level in table.index.names):
        levels = table.index.nlevels
        index_last = [*range(levels, levels + table.shape[1]), *range(levels)]
        table = table.reset_index().iloc[:, index_last]
    if not table.columns.is_unique:
        raise LinkweaveError(f"{name}: several columns are called {table.columns[table.columns.duplicated()][0]!r}")
    return dict(table.items())


def _frame_of_rows(rows: list[Any], name: str, bare_columns: Sequence[str]) -> pl.DataFrame:
    import polars as pl

    if rows and all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        return pl.DataFrame(fields_of(rows))
    if len(bare_columns) == 1:
        return from_objects(rows).to_frame(bare_columns[0])

    # An empty list is taken for a list of pairs.
    widths = {0 if is_single(row) else len(row) for row in rows} or {2}
    if len(widths) > 1 or not 2 <= min(widths) <= len(bare_columns):
        raise LinkweaveError(
            f"{name}: rows must all be ({', '.join(bare_columns[:2])}) or all ({', '.join(bare_columns)})"
        )
    return pl.DataFrame([from_objects((row[at] for row in rows), bare_columns[at]) for at in range(min(widths))])


def paths_of(paths: Path | Iterable[Path]) -> list[str]:
    if not isinstance(paths, os.PathLike | Iterable):
        raise TypeError(f"files are given as a path or a list of paths, not as a {type(paths).__name__}")
    return [expanded(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def frame(native_table: Any) -> pl.DataFrame:
    """Convert a table that the native code gives to polars."""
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
    """Prepare a table for a CSV. Lists become text, and times with a zone become whole seconds of UTC."""
    import polars as pl

    return pl.DataFrame([_flattened_column(column) for column in table])


def _flattened_column(column: pl.Series) -> pl.Series:
    import polars as pl

    if isinstance(column.dtype, pl.List) and not column.dtype.inner.is_nested():
        texts = column.cast(pl.List(pl.String))
        # Tags and terms can have spaces in them. Our other lists are of URLs, which cannot.
        separator = "|" if column.name in ("tags", "terms") else " "
        if texts.explode().str.contains(separator, literal=True).any():
            # The joined text would be ambiguous, so the list is left for the native code to write.
            return column
        return texts.list.join(separator)
    if isinstance(column.dtype, pl.Datetime) and column.dtype.time_zone:
        return column.dt.convert_time_zone("UTC").dt.truncate("1s")
    return column


def read_table(
    path: Path | Sequence[Path] | TextFile,
    types: Types = "infer",
    *,
    delimiter: str | None = None,
    encoding: str | None = None,
    header: bool = True,
    quoting: Literal["double", "backslash", "none"] | None = None,
    records: str | None = None,
) -> pl.DataFrame:
    """Read a table from a file, or from several files.

    The files can be CSV, TSV, JSON, JSON Lines, Parquet or Excel workbooks. They can be compressed.

    Args:
        path: A file, a folder, a pattern such as "posts/*.csv", a list of those, or a `TextFile`.
        types: The types of the columns of a CSV or a workbook. With "infer", each column gets the type that all its
            cells fit with no loss, so `007` stays text. With None, all cells stay text. A dict such as `{"score":
            float}` sets the types of some columns. The types are `str`, `int`, `float`, `bool`, `date` and `datetime`,
            and you can also give their names. JSON and Parquet files have their own types.
        delimiter: The character between cells, such as ";". By default it is found from the file.
        encoding: The encoding of the text, such as "windows-1252". By default it is found from the file.
        header: Whether the first row has the names of the columns. Give False if the first row is data.
        quoting: How a quote is written inside a cell. "double" means that it is written twice. "backslash" means that
            it has a backslash before it, as Spark writes it. "none" means that quotes are plain text. By default this
            is found from the file.
        records: For JSON, the name of the list whose items are the rows. For `{"messages": [...]}`, give "messages".
            By default each record at the top level of the file is a row.

    Returns:
        A polars table with the columns of the file.
    """
    if not isinstance(path, TextFile):
        paths = list(path) if isinstance(path, Iterator) else path
        path = TextFile(paths, delimiter, encoding, header, types, quoting, records)
    elif path.types is None or types != "infer":
        path = path._replace(types=types)
    return frame(_native.read_table(source_of(path, "the table")))


def write_table(table: TableLike, path: Path, *, excel: bool = False) -> None:
    """Write a table to a file.

    The file is written whole or not at all. In a CSV or a TSV, lists become text. In those two formats, a text that a
    spreadsheet would run as a formula gets an apostrophe before it.

    Args:
        table: A dataframe, a dict of columns, a list of rows, or the path of another table.
        path: The file to write. Its ending chooses the format: `.csv`, `.tsv`, `.jsonl`, `.json` or `.parquet`. Add
            `.gz` or `.zst` to compress the file.
        excel: Begin a CSV with a byte order mark, so that Excel shows accented letters correctly.
    """
    write(table, Destination(expanded(path), excel))


def write(table: TableLike, to: Destination) -> None:
    source = source_of(table, "the table")
    if source.frame is not None and (to.path is None or _native.is_delimited(to.path)):
        source = source_of(flattened(frame(source.frame)), source.name)
    _native.write_table(source, to)
