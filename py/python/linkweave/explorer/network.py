"""The network beside the table. A click on a node selects its entity."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

import ipywidgets as widgets

from linkweave._looks import Look
from linkweave.errors import LinkweaveWarning
from linkweave.explorer.controls import Runner, button, offer, row
from linkweave.explorer.listing import Listing
from linkweave.pictures.interactive import show
from linkweave.pictures.scene import compose

if TYPE_CHECKING:
    from linkweave.corpus import Corpus

MAX_NODES = 400
#: A larger network is drawn again only when asked, so that edits stay quick.
MAX_NODES_TO_FOLLOW_EDITS = 5000


class Network:
    def __init__(self, corpus: Corpus, listing: Listing, guarded: Runner) -> None:
        self._corpus, self._listing, self._is_filling = corpus, listing, False
        self._guarded = guarded
        self.color = widgets.Dropdown(layout={"width": "170px"})
        self._note, self._key, self._frame = widgets.HTML(), widgets.HTML(), widgets.Box(layout={"display": "block"})
        self.color.observe(lambda _: self._is_filling or guarded(self.draw), "value")
        for box in listing.statuses.values():
            box.observe(lambda _: guarded(self.refresh), "value")
        self.box = widgets.VBox(
            [
                row("Colour", self.color, button("Redraw", lambda: guarded(self.draw)), self._note),
                self._frame,
                self._key,
            ]
        )

    def refresh(self) -> None:
        self._is_filling = True
        offer(
            self.color,
            [
                ("automatic", None),
                *((name, name) for name in ("status", "community", "crawled", *self._listing.categories)),
            ],
        )
        self._is_filling = False
        count = self._listing.all["status"].is_in(self._listing.chosen_statuses).sum()
        if self._frame.children and count > MAX_NODES_TO_FOLLOW_EDITS:
            self._note.value = "Redraw to see the changes"
        else:
            self.draw()

    def draw(self) -> None:
        # The table shows which entities are not crawled.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "IN but not crawled", LinkweaveWarning)
            graph = self._corpus.graph(self._listing.chosen_statuses)
        scene = compose(graph, Look(color=self.color.value, size="indegree"), max_nodes=MAX_NODES)
        small = {"node_size_range": (2, 9), "camera_state": {"x": 0.5, "y": 0.55, "ratio": 1.2, "angle": 0}}
        old, new = self._frame.children, show(scene, 560, hide_info_panel=True, hide_search=True, **small)
        new.observe(lambda change: self._guarded(lambda: self._pick(change["new"])), "selected_node")
        self._frame.children, self._note.value, self._key.value = [new], scene.note, scene.key_as_html()
        for widget in old:
            widget.close()

    def _pick(self, node: str | None) -> None:
        if node is None:
            return
        # A running crawl may have discovered it since the table was filled.
        if int(node) not in self._listing.all["id"]:
            self._listing.refresh()
        self._listing.select([int(node)])
