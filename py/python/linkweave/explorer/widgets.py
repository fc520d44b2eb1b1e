"""The explorer in a notebook."""

from __future__ import annotations

import threading

import traitlets

from linkweave.explorer.map_widget import Map, Widget
from linkweave.explorer.requests import answer
from linkweave.explorer.study import Json, Study

__all__ = ["Explorer", "Map"]

#: How often the widget checks whether the corpus has changed.
POLL_SECONDS = 0.4


class Explorer(Widget):
    """The explorer of a corpus, as a notebook widget. `Corpus.explore` gives this object.

    The screen shows by itself the changes that a cell, a crawl or another program makes.

    Attributes:
        selected: The ids of the entities that you selected on the screen.
        height: The height of the screen, in pixels. You can change it.
    """

    _selected = traitlets.List(traitlets.Int()).tag(sync=True)
    #: The screen reads the corpus again when either changes. The revision is None once the corpus is closed.
    _revision = traitlets.Int(0, allow_none=True).tag(sync=True)
    _refreshes = traitlets.Int(0).tag(sync=True)

    def __init__(self, study: Study) -> None:
        super().__init__()
        self._study = study
        #: Set to stop the thread that follows the corpus, which runs only while a browser shows the screen.
        self._stop_following = threading.Event()
        self._views = 0
        self.on_msg(self._receive)

    @property
    def selected(self) -> list[int]:
        """The ids of the entities that are ticked. If none is ticked, the id of the entity whose page is open."""
        return list(self._selected)

    def refresh(self) -> None:
        """Make the screen read the corpus again. You seldom need this, because the screen also does it by itself."""
        self._study.forget()
        self._refreshes += 1

    def __repr__(self) -> str:
        return f"<Explorer of {self._study.corpus.path!r}: {len(self._selected):,} selected>"

    def _receive(self, _widget: object, message: Json, _buffers: object) -> None:
        if "views" in message:
            self._count_views(message["views"])
            return
        # This tells the screen that the kernel is alive, and has the request.
        self.send({"id": message["id"]})
        # A check of start pages or a layout must not hold up the kernel.
        threading.Thread(target=self._reply, args=[message], daemon=True).start()

    def _reply(self, request: Json) -> None:
        self.send({"id": request["id"], "reply": answer(self._study, request["name"], request["arguments"])})

    def _count_views(self, change: int) -> None:
        if self._views == 0 and change > 0:
            self._stop_following = threading.Event()
            threading.Thread(target=self._follow, args=[self._stop_following], daemon=True).start()
        self._views = max(self._views + change, 0)
        if self._views == 0:
            self._stop_following.set()
            self._study.forget()

    def _follow(self, stop: threading.Event) -> None:
        while self.comm is not None and not self._study.corpus._is_closed:
            self._revision = answer(self._study, "revision", {}).get("result", self._revision)
            if stop.wait(POLL_SECONDS):
                return
        self._revision = None
