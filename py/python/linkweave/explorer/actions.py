"""What can be done to the selected entities."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import polars as pl

from linkweave import _native
from linkweave._html import shown
from linkweave.explorer.controls import Runner, button, offer, row
from linkweave.explorer.listing import Listing

if TYPE_CHECKING:
    from linkweave.corpus import Corpus

#: The most entities or prefixes that a dropdown offers.
MAX_OPTIONS = 200


class Actions:
    def __init__(self, corpus: Corpus, listing: Listing, act: Runner, crawl_options: dict[str, Any]) -> None:
        self._corpus, self._listing = corpus, listing
        self.category = widgets.Combobox(placeholder="Category, if any", layout={"width": "150px"})
        self.value = widgets.Combobox(placeholder="Tag", layout={"width": "150px"})
        self.into = widgets.Dropdown(layout={"width": "304px"})
        self.depth = widgets.BoundedIntText(crawl_options.get("depth", 1), min=0, max=10, layout={"width": "56px"})
        self.prefix = widgets.Dropdown(layout={"width": "150px"})
        self.boundary = widgets.SelectionSlider(options=[""], layout={"width": "150px"}, readout=False)
        self._reading = widgets.Text(layout={"width": "304px"}, placeholder="Prefix")
        self.category.observe(lambda _: self._suggest(), "value")
        self.prefix.observe(lambda _: self._lay_out_stems(), "value")
        widgets.dlink((self.boundary, "value"), (self._reading, "value"))

        def on_selection(text: str, call: Callable[[list[int]], object]) -> Any:
            return button(text, lambda: act(lambda: call(list(listing.selected))))

        def crawl(ids: list[int]) -> None:
            corpus.crawl(ids, **crawl_options | {"depth": self.depth.value, "wait": False})

        statuses = [
            on_selection(status, partial(corpus.set_status, status=status)) for status in ("IN", "UNDECIDED", "OUT")
        ]
        tag = on_selection("Tag", lambda ids: corpus.tag(ids, self.value.value, self.category.value.strip() or None))
        untag = on_selection(
            "Untag", lambda ids: corpus.untag(ids, self.value.value or None, self.category.value.strip() or None)
        )
        start = on_selection("Crawl", crawl)
        self._need_a_selection = [*statuses, tag, untag, start]
        self._merging = row(
            "Merge", self.into, on_selection("Merge into this one", lambda ids: corpus.merge(ids, self.into.value))
        )
        move = button("Move boundary", lambda: act(lambda: corpus.move_prefix(self.prefix.value, self._reading.value)))
        self._moving = widgets.VBox([row("Boundary", self.prefix, self.boundary), row(" ", self._reading, move)])
        self.box = widgets.VBox(
            [
                row("Status", *statuses, button("Undo", lambda: act(self._undo), "Take back the last edit or crawl")),
                row("Tags", self.category, self.value, tag, untag),
                row("Crawl", widgets.HTML("to depth"), self.depth, start),
                self._merging,
                self._moving,
            ],
            layout={"border_top": "1px solid #8886", "padding": "6px 0 0 0", "margin": "4px 0 0 0"},
        )

    def refresh(self) -> None:
        ids = list(self._listing.selected)
        for control in self._need_a_selection:
            control.disabled = not ids
        self._merging.layout.display = None if len(ids) > 1 else "none"
        self._moving.layout.display = None if len(ids) == 1 else "none"
        first = pl.DataFrame({"id": ids[:MAX_OPTIONS]}, {"id": pl.Int64}).join(
            self._listing.all, "id", maintain_order="left"
        )
        offer(self.into, [(f"{shown(name)} ({id})", id) for id, name in first.select("id", "name").rows()])
        offer(self.prefix, first["prefixes"][0].to_list()[:MAX_OPTIONS] if len(first) == 1 else [])
        self.category.options = _inert(self._listing.categories)
        self._suggest()

    def _suggest(self) -> None:
        self.value.options = _inert(self._listing.values.get(self.category.value.strip() or None, []))

    def _undo(self) -> None:
        self._corpus.undo(step="last")

    def _lay_out_stems(self) -> None:
        """From the domain down to the entity's start page, or else its deepest well-cited page."""
        prefix = self.prefix.value
        if prefix is None or len(self._listing.selected) != 1:
            return
        (id,) = self._listing.selected
        urls = [
            *self._listing.all.filter(id=id)["start_pages"][0][:20],
            *self._corpus.pages(id, text=False, limit=20)["url"],
            prefix,
        ]
        ways = [stems for url in urls if prefix in (stems := _native.Corpus.boundaries_along(url))]
        self.boundary.options = max(ways, key=len, default=[prefix])
        self.boundary.value = prefix


def _inert(texts: list[str]) -> list[str]:
    """Older releases of ipywidgets write a combobox's suggestions into the page as they are."""
    return [text for text in texts if not set(text) & set('<>"')]
