"""What all sides of a corpus share: the file, and the reading of arguments."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from linkweave._columns import as_text, is_missing, is_single, one_or_several
from linkweave._feedback import say, warn
from linkweave._native import Corpus as NativeCorpus
from linkweave._native import Entities
from linkweave._settings import Request, true_or_false, whole_number
from linkweave._tables import Path, Source, expanded, frame, source_of
from linkweave.errors import ColumnError, LinkweaveError

if TYPE_CHECKING:
    import polars as pl

#: One id, several, or a table of entities. A URL stands for its entity.
Ids: TypeAlias = Any
#: One status, several, or "all".
Statuses: TypeAlias = "str | Iterable[str] | None"
#: Values that entities must all have, or a dict of categories to values.
Tags: TypeAlias = "str | Iterable[str] | Mapping[str, Any] | None"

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
    tags: list[tuple[str | None, list[str]]]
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
    tags: list[tuple[str | None, list[str]]]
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


class Base:
    def __init__(self, path: Path, *, quiet: bool = False) -> None:
        #: The file.
        self.path = expanded(path)
        #: Whether to keep from saying what each call did.
        self.quiet = quiet
        self._opened = NativeCorpus(self.path)
        self._real_path = os.path.realpath(self.path)
        self._process = os.getpid()
        self._is_closed = False
        self._was_used = False

    @property
    def _native(self) -> NativeCorpus:
        """A forked process opens the file for itself, as it must not share its parent's locks and crawls."""
        self._was_used = True
        if self._process != os.getpid() and not self._is_closed:
            self._opened = self._reopened()
            self._process = os.getpid()
        return self._opened

    def _reopened(self) -> NativeCorpus:
        return NativeCorpus(self._real_path)

    def _say(self, summary: str) -> None:
        say(summary, self.quiet)

    def _report(self, change: tuple[str, int]) -> int:
        self._say(change[0])
        return change[1]

    def _ids(self, ids: Ids) -> list[int]:
        if ids is None:
            raise LinkweaveError("None is no entity, as entity_of gives for a URL that is in none")
        cells = [cell for cell in cells_of(ids, "id", "entity") if not is_missing(cell)]
        numbers = [_number(cell) for cell in cells]
        urls = [str(cell) for cell, number in zip(cells, numbers, strict=True) if number is None]
        owners = dict(zip(urls, self._native.entity_of(urls), strict=True)) if urls else {}
        if strangers := [url for url, owner in owners.items() if owner is None]:
            raise LinkweaveError(f"{strangers[0]!r} is neither an id nor a URL in an entity of the corpus")
        found = [owners[str(cell)] if number is None else number for cell, number in zip(cells, numbers, strict=True)]
        return [id for id in found if id is not None]

    def _ids_or_all(self, ids: Ids) -> list[int] | None:
        return None if ids is None else self._ids(ids)

    def _id(self, id: Ids) -> int:
        ids = self._ids(id)
        if len(ids) != 1:
            raise LinkweaveError(f"one entity is needed here, not {len(ids):,}")
        return ids[0]

    def _text_selection(
        self, status: Statuses, tags: Tags, ids: Ids, main: bool, navigation: bool, repeats: bool
    ) -> TextSelection:
        flags = (
            true_or_false("main", main),
            true_or_false("navigation", navigation),
            true_or_false("repeats", repeats),
        )
        if main and navigation:
            raise LinkweaveError("main leaves out the navigation: give only one of the two")
        return TextSelection(statuses_of(status), self._ids_or_all(ids), wanted_tags(tags), *flags)

    def _entities_with(self, statuses: list[str], tags: list[tuple[str | None, list[str]]]) -> pl.DataFrame:
        return frame(self._native.entities(EntitySelection(statuses, None, None, tags, [], None, 0, None))[0])

    def _explain_if_none_has(self, statuses: list[str]) -> None:
        """Archive files give pages and set no entity IN, so a corpus may be full and seem empty."""
        figures = frame(self._native.overview()).row(0, named=True)
        if figures["crawled_pages"] and not any(figures[status.upper()] for status in statuses):
            warn(f'no entity is {" or ".join(statuses).upper()}: add some, or give status="all"')

    def _explain_if_empty(self, result: pl.DataFrame, selection: TextSelection) -> None:
        """Warns if there is no row because no entity has the statuses or the tags that were asked for."""
        if not len(result) and selection.ids is None:
            self._explain_if_none_has(selection.statuses)
        if len(result) or not selection.tags or len(self._entities_with(STATUSES, selection.tags)):
            return
        entities = self._entities_with(STATUSES, [])
        wanted = []
        known = []
        for category, values in selection.tags:
            wanted.append(" or ".join(map(repr, values)) + ("" if category is None else f" in {category}"))
            subject = "the tags" if category is None else f"the values of {category}"
            known.append(f"{subject} are: {_values(entities, category)}")
        warn(f"no entity is tagged {' and '.join(wanted)}; {'; '.join(dict.fromkeys(known))}")


def _values(entities: pl.DataFrame, category: str | None, most: int = 20) -> str:
    """The values of a category, or of all tags, for a message."""
    columns = ["tags", *categories_of(entities)]
    if category is not None:
        # A category that has the name of another column gets `_tag` after it.
        columns = [name for name in categories_of(entities) if name in (category, f"{category}_tag")]
    values = sorted(
        {text for name in columns for cell in entities[name].drop_nulls().to_list() for text in texts_of(cell)}
    )
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return (", ".join(map(repr, values[:most])) or "none") + more


def cells_of(values: Any, *columns: str) -> list[Any]:
    """One value, several, or the first of these columns that a table has."""
    if isinstance(values, Mapping) or hasattr(type(values), "columns"):
        if isinstance(values, Mapping) and any(is_single(cell) for cell in values.values()):
            values = [values]
        table = frame(source_of(values, "the table").frame)
        named = [name for wanted in columns for name in table.columns if name.strip().lower() == wanted]
        if not named:
            raise ColumnError(f"the table has no column {columns[0]!r}; its columns are: {', '.join(table.columns)}")
        return table[named[0]].to_list()
    return [values] if is_single(values) else values.to_pylist() if hasattr(values, "to_pylist") else list(values)


def job_numbers(jobs: Any) -> list[int] | None:
    return None if jobs is None else [int(job) for job in cells_of(jobs, "job")]


def window(offset: int, limit: int | None) -> tuple[int, int | None]:
    return whole_number("offset", offset), None if limit is None else whole_number("limit", limit)


def _number(cell: Any) -> int | None:
    text = "" if isinstance(cell, bool) else str(cell) if isinstance(cell, Integral) else (as_text(cell) or "").strip()
    return int(text) if text.isascii() and text.removeprefix("-").isdigit() and len(text) < 19 else None


def statuses_of(status: Statuses) -> list[str]:
    names = ["all"] if status is None else one_or_several(status)
    return STATUSES if any(name.lower() == "all" for name in names) else names


def wanted_tags(tags: Tags) -> list[tuple[str | None, list[str]]]:
    """Each category, or None for any, with the values of which one will do."""
    if isinstance(tags, Mapping):
        return [(category, texts_of(values)) for category, values in tags.items()]
    return [(None, [value]) for value in texts_of(() if tags is None else tags)]


def texts_of(values: Any) -> list[str]:
    return [as_text(value) or "" for value in ([values] if is_single(values) else values)]


def categories_of(entities: pl.DataFrame) -> list[str]:
    return entities.columns[entities.columns.index("tags") + 1 :]
