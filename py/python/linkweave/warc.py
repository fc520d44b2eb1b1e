"""The pages and the links in WARC, ARC, WAT and WACZ files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from linkweave import _defaults, _native
from linkweave._settings import true_or_false
from linkweave._tables import Path, frame, paths_of

if TYPE_CHECKING:
    import polars as pl


def warc_pages(
    paths: Path | Iterable[Path], *, text: bool = False, max_bytes: int = _defaults.WARC_MAX_BYTES
) -> pl.DataFrame:
    """List the pages in WARC, ARC, WAT or WACZ files.

    A revisit record gets the title and the text of its original record, which can be in any of the files. A damaged
    record gives a warning with its position in the file, and the rest of the file is still read.

    Args:
        paths: One file, a list of files, a folder or a pattern. The files can be WARC, ARC, WAT or WACZ. They can be
            compressed with gzip or zstd.
        text: Add the column `text`.
        max_bytes: The size of the largest page to read, in bytes after decompression. A larger page is skipped, with a
            warning.

    Returns:
        A polars table with a row for each response. It has the same columns as the `pages` of a crawl.
        url: The address of the page.
        status: The HTTP status, such as 200 or 404.
        depth: Always null, because an archive file has no start pages.
        error: What went wrong, if anything did.
        outcome: What the URL gave, such as "page", "redirect" or "http-error".
        redirect: The URL that a redirect leads to.
        content_type: The type of the response, such as "text/html".
        title: The title of the page.
        rendered: Whether the page was read in a browser.
        fetched_at: When the page was fetched or captured, in UTC.
        text: The visible text of the page, if you gave `text=True`.
    """
    with_text = true_or_false("text", text)
    return _table(open_files(paths, max_bytes), of_links=False, with_text=with_text)


def warc_links(paths: Path | Iterable[Path], *, max_bytes: int = _defaults.WARC_MAX_BYTES) -> pl.DataFrame:
    """List the links in WARC, ARC, WAT or WACZ files.

    A page that was captured twice gives its links twice, and redirects are not followed. To count each page once and to
    follow redirects, use `Graph.from_warc`.

    Args:
        paths: One file, a list of files, a folder or a pattern. The files can be WARC, ARC, WAT or WACZ. They can be
            compressed with gzip or zstd.
        max_bytes: The size of the largest page to read, in bytes after decompression. A larger page is skipped, with a
            warning.

    Returns:
        A polars table with a row for each link of each capture.
        source: The URL of the page that has the link.
        target: The URL that the link names.
        text: The text of the link.
        place: "navigation" for a link in a menu, a header or a footer, and otherwise "content".
        fetched_at: When the page was fetched or captured, in UTC.
    """
    return _table(open_files(paths, max_bytes), of_links=True, with_text=False)


def _table(files: _native.WarcFiles, *, of_links: bool, with_text: bool) -> pl.DataFrame:
    return frame(files.table(of_links, with_text))


def open_files(paths: Path | Iterable[Path], max_bytes: int) -> _native.WarcFiles:
    return _native.WarcFiles(paths_of(paths), max_bytes)
