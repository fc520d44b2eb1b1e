"""The edits that a screen can make."""

from __future__ import annotations

from typing import Any

from linkweave.errors import LinkweaveError
from linkweave.explorer.study import Json, Study

#: The corpus's methods that a screen calls with its own arguments. None of them reads a file.
PLAIN_EDITS = [
    "set_status", "rename", "merge", "tag", "tag_by_tld", "add_prefix", "remove_prefix", "move_prefix",
    "add_start_page", "remove_start_page", "add_rule", "remove_rule",
]  # fmt: skip


def edit(study: Study, method: str, arguments: dict[str, Any]) -> int | None:
    """Make an edit, and give its step in the history."""
    if method not in PLAIN_EDITS:
        raise LinkweaveError(f"{method!r} is not an edit")
    getattr(study.corpus, method)(**arguments)
    step = study.corpus.last_step()
    return None if step is None else int(step["step"])


def untag(study: Study, ids: list[int], value: str, category: str | None) -> None:
    if not value:
        # With no value, the corpus would remove all free tags.
        raise LinkweaveError("say which tag to take off")
    study.corpus.untag(ids, value, category)


def undo(study: Study, step: int) -> None:
    _check_is_announced(step, study.corpus.last_step())
    study.corpus.undo(step=step)


def redo(study: Study, step: int) -> None:
    _check_is_announced(step, study.corpus.last_undone())
    study.corpus.redo()


def undo_crawl(study: Study, step: int) -> None:
    study.corpus.undo(step=step)


def redo_step(study: Study, step: int) -> None:
    study.corpus.redo(step)


def _check_is_announced(announced: int, step: Json | None) -> None:
    """Check that a step is the one that the user confirmed. A cell or another tab may have made a step since."""
    if step is None or step["step"] != announced:
        raise LinkweaveError("the corpus has changed since you were asked, so nothing was done")
