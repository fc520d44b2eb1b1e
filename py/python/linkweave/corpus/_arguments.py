"""The arguments of a corpus's methods: as users give them, and as the native code takes them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from linkweave._columns import as_text, is_single, one_or_several
from linkweave._native import Entities
from linkweave._settings import (
    Request,
    whole_number,
    whole_number_or_none,
)
from linkweave._tables import Source, frame, source_of
from linkweave.errors import ColumnError

if TYPE_CHECKING:
    import polars as pl

#: One id, several, or a table of entities. A URL stands for its entity.
Ids: TypeAlias = Any
#: One status, several, or "all".
Statuses: TypeAlias = "str | Iterable[str] | None"
#: Values that entities must all have, or a dict of categories to values.
Tags: TypeAlias = "str | Iterable[str] | Mapping[str, Any] | None"
#: Conditions that an entity must all meet. Each has a category, or None for any, and values of which one is enough.
TagFilters: TypeAlias = list[tuple[str | None, list[str]]]

#: A number with at most this many characters fits in 64 bits.
MAX_ID_LENGTH = 18
STATUSES = ["IN", "UNDECIDED", "OUT", "DISCOVERED"]


class Additions(NamedTuple):
    urls: str | Source
    boundary: str
    column: str | None
    tags: bool | list[str]


class EntitySelection(NamedTuple):
    statuses: list[str]
    ids: list[int] | None
    search: str | None
    tags: TagFilters
    untagged: list[str | None]
    crawled: bool | None
    offset: int
    limit: int | None


class PageSelection(NamedTuple):
    ids: list[int] | None
    crawled: bool | None
    search: str | None
    text: bool
    html: bool
    offset: int
    limit: int | None


class LinkSelection(NamedTuple):
    source: list[int] | None
    target: list[int] | None
    place: str | None
    offset: int
    limit: int | None


class TextSelection(NamedTuple):
    statuses: list[str]
    ids: list[int] | None
    tags: TagFilters
    main: bool
    navigation: bool
    repeats: bool


class GivenTopics(NamedTuple):
    areas: list[tuple[str | None, list[str]]]
    table: Source | None
    exceptions: list[str]


class CrawlRequest(NamedTuple):
    crawler: Request
    refresh: bool | None
    text: bool | None
    html: bool | None
    #: Prefixes, `strict` and `ignore_case`.
    scope: tuple[list[str], bool, bool] | None


class WarcRequest(NamedTuple):
    scope: Entities | None
    ids: list[int] | None
    statuses: list[str] | None
    text: bool | None
    html: bool


def cells_of(values: Any, *columns: str) -> list[Any]:
    """One value, several, or the first of these columns that a table has."""
    if isinstance(values, Mapping) or hasattr(type(values), "columns"):
        if isinstance(values, Mapping) and any(is_single(cell) for cell in values.values()):
            # The dict is one row, and not a dict of columns.
            values = [values]
        table = frame(source_of(values, "the table").frame)
        named = [name for wanted in columns for name in table.columns if name.strip().lower() == wanted]
        if not named:
            raise ColumnError(f"the table has no column {columns[0]!r}; its columns are: {', '.join(table.columns)}")
        return table[named[0]].to_list()
    if is_single(values):
        return [values]
    return list(values.to_pylist() if hasattr(values, "to_pylist") else values)


def job_numbers(jobs: Any) -> list[int] | None:
    return None if jobs is None else [int(job) for job in cells_of(jobs, "job")]


def row_range(offset: int, limit: int | None) -> tuple[int, int | None]:
    return whole_number("offset", offset), whole_number_or_none("limit", limit)


def id_in(cell: Any) -> int | None:
    """The id that a cell holds, as a number or as digits. None means that the cell may be a URL."""
    if isinstance(cell, bool):
        return None
    text = str(cell) if isinstance(cell, Integral) else (as_text(cell) or "").strip()
    is_number = text.isascii() and text.removeprefix("-").isdigit() and len(text) <= MAX_ID_LENGTH
    return int(text) if is_number else None


def statuses_of(status: Statuses) -> list[str]:
    names = ["all"] if status is None else one_or_several(status)
    return STATUSES if any(name.lower() == "all" for name in names) else names


def wanted_tags(tags: Tags) -> TagFilters:
    if isinstance(tags, Mapping):
        return [(category, texts_of(values)) for category, values in tags.items()]
    return [(None, [value]) for value in texts_of(() if tags is None else tags)]


def texts_of(values: Any) -> list[str]:
    return [as_text(value) or "" for value in ([values] if is_single(values) else values)]


def categories_of(entities: pl.DataFrame) -> list[str]:
    """The columns of the categories of tags, which come after the column of free tags."""
    return entities.columns[entities.columns.index("tags") + 1 :]
