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

PICKLE_FORMAT = 3


class Matcher:
    """Tells which entity a URL belongs to, by finding the longest prefix with which the URL begins.

    `len(matcher)` is the number of entities. A matcher can be pickled.

    Args:
        entities: A list of prefixes, a dict of prefixes to values, or a table of entities. One entry or one cell can
            hold several prefixes. Prefixes can be written as URLs or as LRUs.
        prefix: The column of the table that has the prefixes. By default linkweave finds it.
        id: The column of the table that identifies an entity. Rows with the same value in it are one entity, and
            `match` gives that value. By default each row is an entity, with one exception. Rows are one entity if they
            differ only in their prefix, and have a value in a column called `id`, `*_id`, `name`, `media`, `outlet`,
            `label` or `title`.
        sep: The text that separates several prefixes in one cell. By default white space, `|`, `,` and `;` all do.
        strict: Treat URLs as different if they differ in `http` and `https`, in the port or in `www.`. Other names of
            the same site then do not match either, and wrapped links are not opened.
        ignore_case: Ignore letter case in the whole URL. By default it is ignored only up to the end of the host name.

    Attributes:
        conflicts: The prefixes that belong to more than one entity.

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
            entities = _table_of_entries(entities)
            name = "the prefixes"
            prefix = "prefix"
            id = "id"
        self._options: dict[str, Any] = {"sep": sep, "strict": strict, "ignore_case": ignore_case}
        self._entities = _native.Entities(source_of(entities, name), prefix=prefix, id=id, **self._options)

    def match(self, url: Any) -> Any:
        """Find the entity that a URL belongs to.

        If several entities have the longest prefix, the first of them is given. A cell that is a list of URLs gives a
        list. A text that holds several URLs gives None, with a warning. Use `find_urls` to make a list from such a
        text.

        Args:
            url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

        Returns:
            The entity, or None if no prefix matches. A column gives a column of the same kind. For a matcher made from
                a list, the entity is its position in the list. For a dict, it is the value. For a table, it is the
                value in the column `id`. If you gave no `id`, it is the position of the entity's first row.
        """
        # The commonest case comes first, because users call this in loops.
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
        """Count the URLs that match no entity, by the account or the site behind them.

        Use this to see what your list of entities lacks. Short links are counted under their shortener, such as
        `bit.ly`.

        Args:
            urls: A column of URLs, or a table that has such a column.
            top: The most rows to give. Give None for all.
            on: The column of the table that has the URLs, as for `left_on` in `url_join`. By default linkweave finds
                it.
            in_text: Look for URLs inside the text of the column.

        Returns:
            A polars table with a row for each actor, the most frequent first.
            actor: The account or the site, as `linkweave.actor` names it.
            count: How many of the URLs are from this actor.
            example: One of those URLs.
        """
        if top is not None and top < 0:
            raise LinkweaveError(f"top must be 0 or more, not {top}")
        join = _native.Join(self._entities, urls=names_of(on), how="anti", in_text=in_text)
        return frame(join.unmatched(source_to_count(urls, "the URLs", join, names_of(on)), top))

    def register(self, connection: Any, name: str) -> None:
        """Make this matcher available in DuckDB, as an SQL function.

        The function takes one URL. It returns what `match` returns, or NULL if no prefix matches. To apply it to a list
        of URLs, use DuckDB's `unnest` or `list_transform`.

        Args:
            connection: A DuckDB connection.
            name: The name of the SQL function. If you register a name again on the same connection, the new function
                replaces the old one.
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
        """The prefixes that belong to more than one entity.

        Returns:
            A dict with a key for each such prefix. Its value is the list of the entities, written as `match` gives
                them.
        """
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
        """The labels for Arrow and for databases, which cannot hold Python objects. Mixed types become text."""
        return to_polars(self._labels if self._values is None else self._values)

    @cached_property
    def _label_list(self) -> list[Any]:
        return self._labels.to_list() if self._values is None else self._values

    def __len__(self) -> int:
        """The number of entities."""
        return len(self._entities)

    def __repr__(self) -> str:
        summary = counted(len(self), "entity", "entities")
        if contested := len(self._entities.conflicts()):
            summary += f", {counted(contested, 'contested prefix', 'contested prefixes')}"
        return f"<Matcher: {summary}>"

    def _repr_html_(self) -> str:
        return card(self, frame(self._entities.rows()))

    @classmethod
    def _of_corpus(cls, entities: pl.DataFrame, given_prefixes: list[str]) -> Matcher:
        """Make a matcher that gives each URL the same entity as the corpus does."""
        matcher = cls.__new__(cls)
        matcher._values = None
        matcher._options = {"sep": None, "strict": False, "ignore_case": False, "given_prefixes": given_prefixes}
        source = source_of(entities, "the entities")
        matcher._entities = _native.Entities(source, prefix="prefixes", id="id", **matcher._options)
        return matcher

    def __getstate__(self) -> dict[str, Any]:
        rows = frame(self._entities.rows())
        prefix, id = (None if at is None else rows.columns[at] for at in self._entities.key_columns())
        return {
            "format": PICKLE_FORMAT,
            "rows": rows,
            "prefix": prefix,
            "id": id,
            "options": self._options,
            "values": self._values,
        }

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
    """Tell a dict of prefixes from a dict of columns, whose values are all lists and whose keys are names."""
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
    """A key for a dict. Values that cannot be hashed are equal only if they are the same object."""
    try:
        return hash(value), value
    except TypeError:
        return id(value)
