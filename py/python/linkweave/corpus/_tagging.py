"""Free tags, and categories with one value for each entity."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from linkweave._columns import as_text, is_single, one_or_several
from linkweave._tables import TableLike, source_of
from linkweave.corpus._arguments import Ids, texts_of
from linkweave.corpus._base import Base


class Tagging(Base):
    def tag(self, ids: Ids, value: Any, category: str | None = None) -> int:
        """Tag some entities.

        An entity can have any number of free tags. It can also have one value in each category, such as "Country".

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`.
            value: The tag. If you give no category, you can give a list of several free tags.
            category: The category of the tag. The new value replaces any value that an entity had in it. If the
                category exists, letter case and accents in its name do not matter. By default the tag is a free tag.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.tag(self._ids(ids), texts_of(value), category))

    def untag(self, ids: Ids, value: Any = None, category: str | None = None) -> int:
        """Remove tags from some entities.

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`.
            value: The tag to remove. By default all free tags are removed, or any value in `category`.
            category: The category whose value is removed. By default free tags are removed.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.untag(self._ids(ids), [] if value is None else texts_of(value), category))

    def tag_by_tld(self, ids: Ids = None, category: str = "TLD") -> int:
        """Tag entities with the ending of their domain, such as `edu` or `gov.au`.

        The ending is the public suffix. An entity that already has a value in the category keeps that value.

        Args:
            ids: The entities. Give one id or URL, several, or a table with the column `id`. By default they are the IN
                entities.
            category: The category in which to put the endings.

        Returns:
            The number of entities that changed.
        """
        return self._report(self._native.tag_by_tld(self._ids_or_all(ids), category))

    def recode(self, category: str, into: str, mapping: Mapping[Any, Any], default: str | None = None) -> int:
        """Fill one category of tags from the values of another, for example to make broader groups.

        Args:
            category: The category to read.
            into: The category to fill.
            mapping: A dict of old values to new values, such as `{"edu": "US"}`. You can also give a dict of new values
                to lists of old values, such as `{"US": ["edu", "gov"]}`.
            default: The new value for entities whose old value is not in `mapping`, and for IN entities that have no
                old value. If you give no default, those entities do not change.

        Returns:
            The number of entities that changed.
        """
        pairs = []
        for key, value in mapping.items():
            if is_single(value):
                pairs += [(old, as_text(value) or "") for old in texts_of(key)]
            else:
                pairs += [(old, texts_of(key)[0]) for old in texts_of(value)]
        return self._report(self._native.recode(category, into, pairs, as_text(default)))

    def set_tags(
        self,
        table: TableLike,
        id: str | None = None,
        columns: str | Iterable[str] | None = None,
        *,
        skip_unknown: bool = False,
    ) -> int:
        """Tag many entities at once, from a table such as a coding sheet.

        An empty cell changes nothing.

        Args:
            table: A table with a row for each entity, and a column for each category. A column called `tags` holds free
                tags, with `|` between them.
            id: The column that says which entity a row is about. By default it is `id`, or a column of URLs, or `name`.
                If the ids disagree with the URLs or the names in the rows, that is an error. If you name the column of
                ids here, it is only a warning.
            columns: The columns to take as categories. By default all are taken, except the standard columns that
                `entities` and `export` write.
            skip_unknown: Skip the rows of entities that are not in the corpus, with a warning. By default such a row is
                an error.

        Returns:
            The number of entities that changed.
        """
        names = None if columns is None else one_or_several(columns)
        return self._report(self._native.set_tags(source_of(table, "the table of tags"), id, names, skip_unknown))
