"""The demo web as WARC files, such as a library's crawler would have written at two dates."""

from __future__ import annotations

import base64
import gzip
import hashlib
import pathlib
import uuid
from http import HTTPStatus
from urllib.parse import urlsplit

from linkweave._tables import Path, expanded
from linkweave.demo import sequel, sites
from linkweave.demo.pages import NOT_FOUND, UNAVAILABLE, Page


def write_warcs(folder: Path) -> list[pathlib.Path]:
    """Save the demo web as two WARC files, so that you can try the calls that read archive files.

    `dam-2025.warc.gz` has the demo web of March 2025. `dam-2026.warc.gz` has the demo web of March 2026, with a 404 for
    each page that is gone.

    Args:
        folder: The folder in which to write the files. It is created if it does not exist.

    Returns:
        A list with the paths of the two files.
    """
    first = sites.first()
    later = dict.fromkeys(first, NOT_FOUND) | sites.later()
    for url in later:
        if urlsplit(url).hostname == sequel.DOWN:
            later[url] = UNAVAILABLE

    place = pathlib.Path(expanded(folder))
    place.mkdir(parents=True, exist_ok=True)
    paths = []
    for date, pages in [("2025-03-03T12:00:00Z", first), ("2026-03-09T12:00:00Z", later)]:
        path = place / f"dam-{date[:4]}.warc.gz"
        path.write_bytes(b"".join(gzip.compress(_record(url, date, page), mtime=0) for url, page in pages.items()))
        paths.append(path)
    return paths


def _record(url: str, date: str, page: Page) -> bytes:
    body = page.body.encode()
    head = [f"HTTP/1.1 {page.status} {HTTPStatus(page.status).phrase}", f"Content-Type: {page.media_type}"]
    if page.location:
        head.append(f"Location: {page.location}")
    block = _lines([*head, f"Content-Length: {len(body)}"]) + body
    header = [
        "WARC/1.1",
        "WARC-Type: response",
        f"WARC-Record-ID: <{uuid.uuid5(uuid.NAMESPACE_URL, f'{date}/{url}').urn}>",
        f"WARC-Date: {date}",
        f"WARC-Target-URI: {url}",
        f"WARC-Payload-Digest: sha1:{base64.b32encode(hashlib.sha1(body, usedforsecurity=False).digest()).decode()}",
        "Content-Type: application/http; msgtype=response",
        f"Content-Length: {len(block)}",
    ]
    return _lines(header) + block + b"\r\n\r\n"


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\r\n" for line in [*lines, ""]).encode()
