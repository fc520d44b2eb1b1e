"""Free tags, and categories with one value for each entity."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from linkweave._columns import as_text, is_single, one_or_several
from linkweave._tables import TableLike, source_of
from linkweave.corpus._arguments import Base, Ids, texts_of


class Tagging(Base):
    def tag(self, ids: Ids, value: Any, category: str | None = None) -> int:
        """Give entities a free tag, or several; or in a `category`, the value that replaces any other.

        A category that exists is found in any letter case, and with or without its accents.
        """
        return self._report(self._native.tag(self._ids(ids), texts_of(value), category))

    def untag(self, ids: Ids, value: Any = None, category: str | None = None) -> int:
        """Take off a free tag, or all free tags; or the value in a `category`."""
        return self._report(self._native.untag(self._ids(ids), [] if value is None else texts_of(value), category))

    def tag_by_tld(self, ids: Ids = None, category: str = "TLD") -> int:
        """Tag entities, by default the IN ones, with their public suffix (`edu`, `gov.au`) unless they have a value."""
        return self._report(self._native.tag_by_tld(self._ids_or_all(ids), category))

    def recode(self, category: str, into: str, mapping: Mapping[Any, Any], default: str | None = None) -> int:
        """Fill the category `into` from another.

        Args:
            category: The detailed category.
            into: The coarse one.
            mapping: Old values to new ones, as `{"edu": "US"}`; or new ones to lists, as `{"US": ["edu", "gov"]}`.
            default: For the other values, and for IN entities that have none. Without it they are left as they are.
        """
        pairs = [
            (old, texts_of(value if is_single(value) else key)[0])
            for key, value in mapping.items()
            for old in texts_of(key if is_single(value) else value)
        ]
        return self._report(self._native.recode(category, into, pairs, as_text(default)))

    def set_tags(
        self,
        table: TableLike,
        id: str | None = None,
        columns: str | Iterable[str] | None = None,
        *,
        skip_unknown: bool = False,
    ) -> int:
        """Load a table of codes. An empty cell changes nothing.

        Args:
            table: A row for each entity, and a column for each category. `tags` holds free tags, with `|` between.
            id: The column that tells the entity, if not `id`, a column of URLs, or `name`. Ids that disagree with the
                rows' URLs or names are an error, or a warning if you name their column here.
            columns: The categories; by default all columns but those that `entities` and `export` write of their own.
            skip_unknown: Leave out the rows of entities that the corpus lacks, with a warning in place of an error.
        """
        names = None if columns is None else one_or_several(columns)
        return self._report(self._native.set_tags(source_of(table, "the codes"), id, names, skip_unknown))
