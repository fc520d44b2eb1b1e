"""Archive files as a source of a corpus's captures."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from linkweave import _defaults
from linkweave._native import is_archive_name
from linkweave._settings import true_false_or_none, true_or_false
from linkweave._tables import Path, TableLike
from linkweave.corpus._arguments import Ids, Statuses, WarcRequest, statuses_of
from linkweave.corpus._base import Base
from linkweave.crawling import scope_of
from linkweave.errors import LinkweaveError
from linkweave.warc import open_files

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
        max_bytes: int = _defaults.WARC_MAX_BYTES,
    ) -> int:
        """Add the pages in WARC, ARC, WAT or WACZ files, each with the date of its capture.

        This sets no entity IN. Captures that the corpus already has are not added again. Images, scripts and other
        resources are left out if no link leads to them. A damaged record gives a warning, and the rest of the file is
        still read.

        Args:
            paths: One file, a list of files, a folder or a pattern. The files can be WARC, ARC, WAT or WACZ. They can
                be compressed with gzip or zstd.
            scope: Add only the pages under these prefixes. Give one prefix, a list or a table of prefixes, or a
                `Matcher`. By default all pages are added.
            status: Add only the pages of the entities that have this status, such as "IN".
            ids: Add only the pages of these entities.
            text: Whether to keep the text of each page. By default it is kept. True also adds the text to stored
                captures that have none.
            html: Also keep the HTML of each page, and add it to stored captures that have none.
            max_bytes: The size of the largest page to read, in bytes after decompression. A larger page is skipped,
                with a warning.

        Returns:
            The number of entities that were discovered.
        """
        if isinstance(scope, str | os.PathLike) and is_archive_name(str(scope)):
            raise LinkweaveError(f"the scope {str(scope)!r} is an archive file: give several files as one list")
        matcher = scope_of(scope)
        request = WarcRequest(
            scope=None if matcher is None else matcher._entities,
            ids=self._ids_or_all(ids),
            statuses=None if status is None else statuses_of(status),
            text=true_false_or_none("text", text),
            html=true_or_false("html", html),
        )
        return self._report(self._native.add_warc(open_files(paths, max_bytes), request))
