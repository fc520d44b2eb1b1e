"""The pages and the links in WARC, ARC, WAT and WACZ files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from linkweave import _native
from linkweave._settings import true_or_false
from linkweave._tables import Path, frame, paths_of

if TYPE_CHECKING:
    import polars as pl

MAX_BYTES = 10 * 2**20


def warc_pages(paths: Path | Iterable[Path], *, text: bool = False, max_bytes: int = MAX_BYTES) -> pl.DataFrame:
    """A row for each answer in archive files, with the columns of a crawl's `pages`.

    `fetched_at` is the date of the capture, and `depth` is null. A revisit gets the title and the text of its original,
    which may be in any of the files. A damaged record gives a warning with its offset, and the rest is read.

    Args:
        paths: WARC, ARC, WAT or WACZ files, plain, gzipped or zstd: one, several, a folder or a pattern.
        text: Add each page's visible text, as the column `text`.
        max_bytes: The largest page, after decompression. A larger one is skipped, with a warning.
    """
    with_text = true_or_false("text", text)
    return frame(open_files(paths, max_bytes).table(False, with_text))


def warc_links(paths: Path | Iterable[Path], *, max_bytes: int = MAX_BYTES) -> pl.DataFrame:
    """A row for each link of each capture in archive files: `source`, `target`, `text`, `place`, `fetched_at`.

    A page that was captured twice gives its links twice, and a target is the page that the link names. To count each
    page once and follow redirects, use `Graph.from_warc`. The arguments are those of `warc_pages`.
    """
    return frame(open_files(paths, max_bytes).table(True, False))


def open_files(paths: Path | Iterable[Path], max_bytes: int) -> _native.WarcFiles:
    return _native.WarcFiles(paths_of(paths), max_bytes)
