"""Which entity a URL belongs to."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeGuard

from linkweave import _native
from linkweave._columns import is_single, library_of, map_natively, names_of, to_polars
from linkweave._counting import source_to_count
from linkweave._feedback import counted
from linkweave._html import card
from linkweave._objects import as_text, from_objects
from linkweave._relations import register_function
from linkweave._series import gather_items
from linkweave._tables import TableLike, TextFile, frame, names_files, source_of
from linkweave.errors import LinkweaveError, LinkweaveWarning

if TYPE_CHECKING:
    import polars as pl


class Matcher:
    """Finds the longest prefix that a URL begins with. It can be pickled.

    Args:
        entities: A list of prefixes, a dict of prefixes to values, or a table of entities. An entry or a cell
            may hold several prefixes, as URLs or as LRUs.
        prefix: The table's column of prefixes, if it is not to be found by itself.
        id: The table's column by which rows are one entity, and which `match` gives. With none, each row is an
            entity, unless rows differ only in their prefix and have a value in a column called `id`, `*_id`,
            `name`, `media`, `outlet`, `label` or `title`.
        sep: What splits a cell into prefixes, in place of white space, `|`, `,` and `;`.
        strict: Tell apart `http` and `https`, ports, `www.`, sites' aliases and wrapped links.
        ignore_case: Ignore letter case after the host too.

    >>> matcher = Matcher({"lemonde.fr": "news", "lemonde.fr/economie": "business"})
    >>> matcher.match(["https://www.lemonde.fr/economie/a.html", "https://lemonde.fr/eco", "N/A"])
    ['business', 'news', None]
    """

    def __init__(
        self,
        entities: TableLike,
        *,
        prefix: str | None = None,
        id: str | None = None,
        sep: str | None = None,
        strict: bool = False,
        ignore_case: bool = False,
    ) -> None:
        self._values: list[Any] | None = None
        name = "the entities"
        if prefix is None and id is None and not _is_table(entities):
            self._values = list(entities.values()) if isinstance(entities, Mapping) else None
            entities, name, prefix, id = _table_of_entries(entities), "the prefixes", "prefix", "id"
        self._options: dict[str, Any] = {"sep": sep, "strict": strict, "ignore_case": ignore_case}
        self._entities = _native.Entities(source_of(entities, name), prefix=prefix, id=id, **self._options)

    def match(self, url: Any) -> Any:
        """The winning entry's position, value or id, or None. A column gives a column of the same kind.

        For a table with no `id`, the position is that of the entity's first row. Of several entries that claim
        the winning prefix, the first is given. A cell that is a list gives a list. A text that holds several URLs
        gives None, with a warning: `find_urls` makes a list of them.
        """
        if type(url) is str and url.isascii():
            row = self._entities.find(url)
        elif is_single(url):
            row = self._entities.find(as_text(url) or "")
        elif library_of(url) == "pyarrow" and self._values is not None:
            return map_natively(url, self._entities.match_column, partial(gather_items, self._typed_labels))
        elif library_of(url):
            return map_natively(url, self._entities.match_column, self._labels_of_series)
        else:
            return self._labels_of_list(map_natively(url, self._entities.match_column))
        return None if row is None else self._label_list[row]

    def unmatched(
        self, urls: Any, top: int | None = 50, *, on: str | Sequence[str] | None = None, in_text: bool = False
    ) -> pl.DataFrame:
        """Who is behind the URLs that match nothing, most frequent first: `actor`, `count` and `example`.

        It shows what the list of entities lacks. Short links count under their shortener.

        Args:
            urls: A column of URLs, or any table.
            top: How many actors to give, or None for all.
            on: A table's column of URLs, as `left_on` in `url_join`.
            in_text: Find the URLs in the column's prose.
        """
        if top is not None and top < 0:
            raise LinkweaveError(f"top must be 0 or more, not {top}")
        join = _native.Join(self._entities, urls=names_of(on), how="anti", in_text=in_text)
        return frame(join.unmatched(source_to_count(urls, "the URLs", join, names_of(on)), top))

    def register(self, connection: Any, name: str) -> None:
        """Give a DuckDB connection the SQL function `name(url)`, which returns what `match` does, or NULL.

        It takes one URL; `unnest` or `list_transform` applies it to a list. Registering a name again on the same
        connection replaces the function.
        """
        register_function(connection, name, self._entities, self._typed_labels)

    def _labels_of_list(self, rows: list[Any]) -> list[Any]:
        labels = self._label_list
        if list in set(map(type, rows)):
            return [None if items is None else self._labels_of_list(items) for items in rows]
        return [None if row is None else labels[row] for row in rows]

    def _labels_of_series(self, rows: pl.Series) -> pl.Series:
        if not rows.dtype.is_nested():
            return self._labels[rows]

        import polars as pl

        if self._labels.dtype == pl.Object:
            return pl.Series(self._labels_of_list(rows.to_list()), dtype=pl.Object)
        return gather_items(self._labels, rows)

    @property
    def conflicts(self) -> dict[str, list[Any]]:
        """The prefixes that more than one entry claims, each with what `match` would give for its claimants."""
        return {prefix: [self._label_list[row] for row in rows] for prefix, rows in self._entities.conflicts()}

    @cached_property
    def _labels(self) -> pl.Series:
        """What `match` gives for each row."""
        import polars as pl

        _, id_column = self._entities.key_columns()
        if self._values is not None:
            kinds = {type(value) for value in self._values} - {type(None)}
            is_plain = len(kinds) == 1 and kinds <= {str, int, float, bool}
            return pl.Series(self._values) if is_plain else pl.Series(self._values, dtype=pl.Object)
        if id_column is not None:
            return frame(self._entities.rows()).to_series(id_column)
        return pl.Series(self._entities.first_rows(), dtype=pl.Int64).gather(self._entities.entity_of_rows())

    @cached_property
    def _typed_labels(self) -> pl.Series:
        """The same for Arrow and databases, which have no Python objects: values of mixed types become text."""
        return to_polars(self._labels if self._values is None else self._values)

    @cached_property
    def _label_list(self) -> list[Any]:
        return self._labels.to_list() if self._values is None else self._values

    def __len__(self) -> int:
        """The number of entities."""
        return len(self._entities)

    def __repr__(self) -> str:
        contested = len(self._entities.conflicts())
        entities = counted(len(self), "entity", "entities")
        return f"<Matcher: {entities}" + (
            f", {counted(contested, 'contested prefix', 'contested prefixes')}>" if contested else ">"
        )

    def _repr_html_(self) -> str:
        return card(self, frame(self._entities.rows()))

    @classmethod
    def _of_corpus(cls, entities: pl.DataFrame, given_prefixes: list[str]) -> Matcher:
        """One that gives each URL the entity that the corpus gives it."""
        matcher = cls.__new__(cls)
        matcher._values = None
        matcher._options = {"sep": None, "strict": False, "ignore_case": False, "given_prefixes": given_prefixes}
        source = source_of(entities, "the entities")
        matcher._entities = _native.Entities(source, prefix="prefixes", id="id", **matcher._options)
        return matcher

    def __getstate__(self) -> dict[str, Any]:
        rows = frame(self._entities.rows())
        prefix, id = (None if at is None else rows.columns[at] for at in self._entities.key_columns())
        return {"format": 3, "rows": rows, "prefix": prefix, "id": id, "options": self._options, "values": self._values}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._values = state["values"]
        self._options = dict(state["options"])
        if "format" not in state:
            # Version 0.1.0 made one entity of all equal rows, and its matchers must go on giving the same answers.
            self._options["merge_equal_rows"] = True
        if state.get("format", 1) < 3:
            # These prefixes were written under the first table of sites, and must not widen.
            self._options["stored"] = True
        source = source_of(state["rows"], "the entities")
        with warnings.catch_warnings():
            # Unreadable prefixes were reported when the matcher was made.
            warnings.simplefilter("ignore", LinkweaveWarning)
            self._entities = _native.Entities(source, prefix=state["prefix"], id=state["id"], **self._options)


def _is_table(entities: Any) -> bool:
    if isinstance(entities, list | tuple) and entities and isinstance(entities[0], Mapping):
        return True
    if isinstance(entities, Mapping):
        return bool(entities) and not is_dict_of_prefixes(entities)
    is_stream = hasattr(entities, "__arrow_c_stream__") and not hasattr(entities, "__len__")
    is_frame = hasattr(type(entities), "columns")
    return is_single(entities) or isinstance(entities, TextFile) or names_files(entities) or is_stream or is_frame


def is_dict_of_prefixes(entities: object) -> TypeGuard[Mapping[Any, Any]]:
    """As opposed to a dict of columns, whose values are all lists and whose keys are names."""
    return isinstance(entities, Mapping) and (
        any(is_single(value) for value in entities.values()) or all("." in str(key) for key in entities)
    )


def _table_of_entries(entries: Any) -> dict[str, Any]:
    if not isinstance(entries, Mapping):
        prefixes = to_polars(entries)
        return {"id": range(len(prefixes)), "prefix": prefixes}
    values = list(entries.values())
    are_names = all(isinstance(value, str) and value and value == value.strip() for value in values)
    if not (are_names or all(type(value) is int for value in values)):
        # Entries with equal values are one entity, known by the position of the first.
        first: dict[object, int] = {}
        values = [first.setdefault(_identity(value), position) for position, value in enumerate(values)]
    return {"id": values, "prefix": from_objects(entries)}


def _identity(value: object) -> object:
    try:
        return hash(value), value
    except TypeError:
        return id(value)
