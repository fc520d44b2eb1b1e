"""The screen on which a corpus is curated. Every action is a call of the corpus's own methods."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets

from linkweave.errors import LinkweaveError
from linkweave.explorer.actions import Actions
from linkweave.explorer.jobs import Jobs
from linkweave.explorer.listing import Listing
from linkweave.explorer.network import Network

if TYPE_CHECKING:
    from linkweave.corpus import Corpus


class Explorer(widgets.VBox):  # type: ignore[misc]
    """A corpus's entities, what can be done to those selected, its jobs and its network."""

    def __init__(self, corpus: Corpus, crawl_options: dict[str, Any]) -> None:
        # Jobs are followed from another thread.
        self._corpus, self._lock = corpus, threading.RLock()
        self.message = widgets.HTML()
        self.listing = Listing(corpus, self._guarded, lambda: self.actions.refresh())
        self.actions = Actions(corpus, self.listing, self._act, crawl_options)
        self.jobs = Jobs(corpus, self._act, lambda: self._guarded(self.refresh), crawl_options)
        self.network = Network(corpus, self.listing, self._guarded)
        left = widgets.VBox([self.listing.box, self.actions.box, self.message, self.jobs.box])
        left.layout.flex, self.network.box.layout.flex = "1 1 560px", "1 1 380px"
        left.layout.min_width = self.network.box.layout.min_width = "0"
        super().__init__([widgets.Box([left, self.network.box], layout={"flex_flow": "row wrap", "grid_gap": "12px"})])
        self.refresh()

    @property
    def selected(self) -> list[int]:
        """The ids of the entities selected, shown or not."""
        return list(self.listing.selected)

    def refresh(self) -> None:
        """Show the corpus as it now is, as after editing it from a cell."""
        with self._lock:
            # Jobs first: one that ends meanwhile must be followed by another refresh.
            for part in (self.jobs, self.listing, self.actions, self.network):
                part.refresh()

    def __repr__(self) -> str:
        return f"<Explorer of {self._corpus.path!r}: {len(self.listing.selected):,} selected>"

    def _guarded(self, work: Callable[[], object]) -> bool:
        """An error in a widget's callback would otherwise go to a log that nobody sees."""
        with self._lock:
            try:
                work()
            except (LinkweaveError, OSError) as error:
                self._tell([str(error)], "#cc3311")
                return False
            return True

    def _act(self, call: Callable[[], object]) -> None:
        corpus = self._corpus
        with self._lock, warnings.catch_warnings(record=True, action="always") as caught:
            was_quiet, corpus.quiet = corpus.quiet, True
            try:
                is_done = self._guarded(call)
            finally:
                corpus.quiet = was_quiet
        if is_done:
            self._tell([corpus._last_summary, *(str(warning.message) for warning in caught)], "inherit")
            self._guarded(self.refresh)

    def _tell(self, lines: list[str], color: str) -> None:
        self.message.value = (
            f'<div role="status" style="color:{color};line-height:1.4">{"<br>".join(map(escape, lines))}</div>'
        )
