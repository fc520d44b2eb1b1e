"""The explorer and the map in a notebook."""

from __future__ import annotations

import threading
from typing import Any

import anywidget
import traitlets

from linkweave._feedback import counted
from linkweave.explorer.page import bundle
from linkweave.explorer.requests import answer
from linkweave.explorer.study import Json, Study

POLL_SECONDS = 0.4


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = bundle("widget.js")
    #: In pixels.
    height = traitlets.Int(620).tag(sync=True)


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
        self._unwatched = threading.Event()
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
        self.send({"id": message["id"]})
        # A check of start pages or a layout must not hold up the kernel.
        threading.Thread(target=self._reply, args=[message], daemon=True).start()

    def _reply(self, request: Json) -> None:
        self.send({"id": request["id"], "reply": answer(self._study, request["name"], request["arguments"])})

    def _count_views(self, change: int) -> None:
        if self._views == 0 and change > 0:
            self._unwatched = threading.Event()
            threading.Thread(target=self._follow, args=[self._unwatched], daemon=True).start()
        self._views = max(self._views + change, 0)
        if self._views == 0:
            self._unwatched.set()
            self._study.forget()

    def _follow(self, unwatched: threading.Event) -> None:
        while self.comm is not None and not self._study.corpus._is_closed:
            self._revision = answer(self._study, "revision", {}).get("result", self._revision)
            if unwatched.wait(POLL_SECONDS):
                return
        self._revision = None


class Map(Widget):
    """An interactive map of a network, as a notebook widget. `Graph.show` gives this object.

    Once it is drawn, the map works even if the notebook's Python has stopped.

    Attributes:
        selected: A list with the id of the node that you selected. It is empty if you selected none.
        ids: The ids of all the nodes that are drawn.
        height: The height of the map, in pixels. You can change it.
    """

    _map = traitlets.Dict().tag(sync=True)
    #: Positions among the nodes that are drawn.
    _selected = traitlets.List(traitlets.Int()).tag(sync=True)

    def __init__(self, map: Json, ids: list[Any], height: int) -> None:
        super().__init__(_map=map, height=height)
        #: The ids of the nodes that are drawn.
        self.ids = ids

    @property
    def selected(self) -> list[Any]:
        """A list with the id of the node that you selected. It is empty if you selected none."""
        return [self.ids[node] for node in self._selected]

    def __repr__(self) -> str:
        return f"<Map of {counted(len(self.ids), 'node')} and {counted(len(self._map['sources']), 'link')}>"
