"""Archive files as a source of a corpus's captures."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from linkweave._native import is_archive_name
from linkweave._settings import true_or_false
from linkweave._tables import Path, TableLike
from linkweave.corpus._arguments import Base, Ids, Statuses, WarcRequest, statuses_of
from linkweave.crawling import scope_of
from linkweave.errors import LinkweaveError
from linkweave.warc import MAX_BYTES, open_files

if TYPE_CHECKING:
    from linkweave.matcher import Matcher


class WarcSource(Base):
    def add_warc(
        self,
        paths: Path | Iterable[Path],
        scope: str | TableLike | Matcher | None = None,
        *,
        status: Statuses = None,
        ids: Ids = None,
        text: bool | None = None,
        html: bool = False,
        max_bytes: int = MAX_BYTES,
    ) -> int:
        """Take the pages in WARC, ARC, WAT or WACZ files, each with the date of its capture.

        It sets no entity IN, and adds nothing that the corpus has already. Images, scripts and other resources that no
        link leads to are left out. A damaged record gives a warning, and the rest is read. It returns the number of
        entities that it discovered.

        Args:
            paths: The files, plain, gzipped or zstd: one, several, a folder or a pattern.
            scope: Prefixes, a table of them, or a `Matcher`, of the pages to take. By default all are taken.
            status: Take only the pages of the corpus's entities that have this status, such as "IN".
            ids: Take only the pages of these entities.
            text: Each page's text is kept unless this is False. True also gives it to the captures that lack it.
            html: Keep each page's markup too, and give it to the captures that lack it.
            max_bytes: The largest page, after decompression. A larger one is skipped, with a warning.
        """
        if isinstance(scope, str | os.PathLike) and is_archive_name(str(scope)):
            raise LinkweaveError(f"the scope {str(scope)!r} is an archive file: give several files as one list")
        matcher = scope_of(scope)
        request = WarcRequest(
            scope=None if matcher is None else matcher._entities,
            ids=self._ids_or_all(ids),
            statuses=None if status is None else statuses_of(status),
            text=None if text is None else true_or_false("text", text),
            html=true_or_false("html", html),
        )
        return self._report(self._native.add_warc(open_files(paths, max_bytes), request))
