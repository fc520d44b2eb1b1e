"""The crawl jobs, followed while they run."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import polars as pl

from linkweave._html import table
from linkweave.errors import LinkweaveError
from linkweave.explorer.controls import Runner, button, row

if TYPE_CHECKING:
    from linkweave.corpus import Corpus

SHOWN, POLL_SECONDS = 6, 0.5
ACTIVE, UNFINISHED = ("pending", "running"), ("incomplete", "failed", "cancelled", "interrupted")


class Jobs:
    def __init__(
        self, corpus: Corpus, act: Runner, on_end: Callable[[], object], crawl_options: dict[str, Any]
    ) -> None:
        self._corpus, self._on_end, self._is_following = corpus, on_end, False
        self.counts, self._table = widgets.HTML(), widgets.HTML(layout={"overflow": "auto"})
        again = {name: value for name, value in crawl_options.items() if name != "depth"}
        self._cancel = button("Cancel", lambda: act(corpus.cancel))
        self._retry = button("Retry", lambda: act(lambda: corpus.retry(**again, wait=False)))
        self.box = widgets.VBox([row("Jobs", self.counts, self._cancel, self._retry), self._table])

    def refresh(self) -> None:
        if self._show() and not self._is_following:
            self._is_following = True
            threading.Thread(target=self._follow, daemon=True).start()

    def _follow(self) -> None:
        # The corpus may be closed meanwhile.
        with contextlib.suppress(LinkweaveError):
            while self._show():
                time.sleep(POLL_SECONDS)
        self._is_following = False
        self._on_end()

    def _show(self) -> bool:
        """Returns whether any job is running."""
        jobs, status = self._corpus.jobs(), pl.col("status")
        is_active = bool(jobs["status"].is_in(ACTIVE).any())
        self.box.layout.display = None if len(jobs) else "none"
        self._cancel.disabled, self._retry.disabled = not is_active, not jobs["status"].is_in(UNFINISHED).any()
        self.counts.value = ", ".join(
            f"{count:,} {name}" for name, count in jobs["status"].value_counts().sort("status").rows()
        )
        first = jobs.sort(status.is_in(ACTIVE), status.is_in(UNFINISHED), "job", descending=True).head(SHOWN)
        note = pl.coalesce("reason", pl.when("suspicious").then(pl.lit("suspiciously small")))
        rows = first.select("name", "status", "pages", "waiting", note).rows()
        html = table(["entity", "status", "pages", "waiting", "note"], rows, 200)
        self._table.value = f'<div style="line-height:1.3;font-size:90%">{html}</div>'
        return is_active
