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

MAX_NAME_LENGTH = 100


@contextlib.contextmanager
def uploaded(upload: Json) -> Iterator[Path]:
    """A temporary copy of a file that the user chose. Messages give its name without the temporary folder."""
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", upload["name"])[-MAX_NAME_LENGTH:].strip(". ") or "file"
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
    """Let `write` make a temporary file with this name, and give its content to the browser."""
    with tempfile.TemporaryDirectory(prefix="linkweave-") as folder:
        path = Path(folder, name)
        with collecting() as messages:
            write(path)
        content = base64.b64encode(path.read_bytes()).decode()
    say(f"downloaded {name}")
    for warning in messages.warnings:
        warn(warning)
    return {"name": name, "content": content}
