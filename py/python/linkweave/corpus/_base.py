"""What all the parts of `Corpus` share: the open file, and the ways to name its entities."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from linkweave._columns import is_missing
from linkweave._feedback import say, warn, with_advice
from linkweave._native import Corpus as NativeCorpus
from linkweave._settings import (
    true_or_false,
)
from linkweave._tables import Path, expanded, frame
from linkweave.corpus._arguments import (
    STATUSES,
    EntitySelection,
    Ids,
    Statuses,
    TagFilters,
    Tags,
    TextSelection,
    categories_of,
    cells_of,
    id_in,
    statuses_of,
    texts_of,
    wanted_tags,
)
from linkweave.errors import LinkweaveError

if TYPE_CHECKING:
    import polars as pl

#: The most values of tags that a warning lists.
MAX_VALUES_LISTED = 20


class Base:
    def __init__(self, path: Path, *, quiet: bool = False) -> None:
        self.path = expanded(path)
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
        """Print the summary of an edit, and give the number of entities that it changed."""
        summary, count = change
        self._say(summary)
        return count

    def _ids(self, ids: Ids) -> list[int]:
        if ids is None:
            raise LinkweaveError("None is no entity. It may come from entity_of, for a URL that is in no entity")
        cells = [cell for cell in cells_of(ids, "id", "entity") if not is_missing(cell)]
        numbers = [id_in(cell) for cell in cells]
        owners = self._owners_of([str(cell) for cell, number in zip(cells, numbers, strict=True) if number is None])
        return [owners[str(cell)] if number is None else number for cell, number in zip(cells, numbers, strict=True)]

    def _owners_of(self, urls: list[str]) -> dict[str, int]:
        if not urls:
            return {}
        owners = {}
        for url, owner in zip(urls, self._native.entity_of(urls), strict=True):
            if owner is None:
                raise LinkweaveError(
                    f"{url!r} is neither an id nor a URL in an entity of the corpus{self._id_hint(url)}"
                )
            owners[url] = owner
        return owners

    def _id_hint(self, text: str) -> str:
        """The end of an error, if the text is the name of an entity. Names can repeat, so they are not taken."""
        entities = self._entities_with(STATUSES, [])
        ids = entities.filter(entities["name"].str.to_lowercase() == text.strip().lower())["id"]
        return "" if ids.is_empty() else f". The entity of that name has the id {' or '.join(map(str, ids[:3]))}"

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
        main = true_or_false("main", main)
        navigation = true_or_false("navigation", navigation)
        repeats = true_or_false("repeats", repeats)
        if main and navigation:
            raise LinkweaveError("main=True leaves out the navigation, so give only one of main and navigation")
        return TextSelection(statuses_of(status), self._ids_or_all(ids), wanted_tags(tags), main, navigation, repeats)

    def _entities_with(self, statuses: list[str], tags: TagFilters) -> pl.DataFrame:
        selection = EntitySelection(
            statuses, ids=None, search=None, tags=tags, untagged=[], crawled=None, offset=0, limit=None
        )
        table, _ = self._native.entities(selection)
        return frame(table)

    def _explain_if_none_has(self, statuses: list[str]) -> None:
        """Warn if the corpus has pages but no entity with these statuses. Archive files set no entity IN."""
        figures = frame(self._native.overview()).row(0, named=True)
        if figures["crawled_pages"] and not any(figures[status.upper()] for status in statuses):
            warn(with_advice(f"no entity is {' or '.join(statuses).upper()}", ': add some, or give status="all"'))

    def _explain_if_empty(self, result: pl.DataFrame, selection: TextSelection) -> None:
        """Warn if there is no row because no entity has the statuses or the tags that were asked for."""
        if not result.is_empty():
            return
        if selection.ids is None:
            self._explain_if_none_has(selection.statuses)
        if selection.tags and self._entities_with(STATUSES, selection.tags).is_empty():
            warn(_no_such_tags(selection.tags, self._entities_with(STATUSES, [])))


def _no_such_tags(tags: TagFilters, entities: pl.DataFrame) -> str:
    """Say which tags were asked for, and which exist."""
    wanted = []
    known = []
    for category, values in tags:
        wanted.append(" or ".join(map(repr, values)) + ("" if category is None else f" in {category}"))
        subject = "the tags" if category is None else f"the values of {category}"
        known.append(f"{subject} are: {_values(entities, category)}")
    return f"no entity is tagged {' and '.join(wanted)}; {'; '.join(dict.fromkeys(known))}"


def _values(entities: pl.DataFrame, category: str | None) -> str:
    """The values of a category, or of all tags, for a message."""
    columns = ["tags", *categories_of(entities)]
    if category is not None:
        # A category that has the name of another column gets `_tag` after it.
        columns = [name for name in categories_of(entities) if name in (category, f"{category}_tag")]

    values = set()
    for name in columns:
        for cell in entities[name].drop_nulls().to_list():
            values.update(texts_of(cell))
    listed = ", ".join(map(repr, sorted(values)[:MAX_VALUES_LISTED])) or "none"
    unlisted = len(values) - MAX_VALUES_LISTED
    return f"{listed} and {unlisted:,} more" if unlisted > 0 else listed
