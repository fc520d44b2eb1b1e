"""Files that come from the browser, and files that go to it. A screen never names a path."""

from __future__ import annotations

import base64
import contextlib
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from linkweave._feedback import collecting, say, warn
from linkweave.errors import LinkweaveError
from linkweave.explorer.study import Json


@contextlib.contextmanager
def uploaded(upload: Json) -> Iterator[Path]:
    """A temporary copy of a file that the user chose. Messages call it by its name alone."""
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", upload["name"])[-100:].strip(". ") or "file"
    with tempfile.TemporaryDirectory(prefix="linkweave-") as folder:
        path = Path(folder, name)
        path.write_bytes(base64.b64decode(upload["content"]))
        try:
            with collecting() as messages:
                yield path
        except LinkweaveError as error:
            raise LinkweaveError(str(error).replace(folder + os.sep, "")) from None
        for summary in messages.summaries:
            say(summary.replace(folder + os.sep, ""))
        for warning in messages.warnings:
            warn(warning.replace(folder + os.sep, ""))


def download(name: str, write: Callable[[Path], object]) -> Json:
    """What `write` puts in a file of this name."""
    with tempfile.TemporaryDirectory(prefix="linkweave-") as folder:
        path = Path(folder, name)
        with collecting() as messages:
            write(path)
        content = base64.b64encode(path.read_bytes()).decode()
    say(f"downloaded {name}")
    for warning in messages.warnings:
        warn(warning)
    return {"name": name, "content": content}
