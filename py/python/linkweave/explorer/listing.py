"""The table of entities, its filters, and the selection. Only one page of rows is ever sent to the browser."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import polars as pl

from linkweave._html import shown
from linkweave._native import STATUS_COLORS
from linkweave.corpus._arguments import STATUSES, categories_of
from linkweave.explorer.controls import Runner, button, offer, row

if TYPE_CHECKING:
    from linkweave.corpus import Corpus

PAGE_ROWS = 12
#: The most values of one category that the filter offers.
MAX_VALUES = 50
GRID = "display:grid;grid-template-columns:3fr 3fr 92px 44px 44px 3fr;gap:8px;white-space:nowrap;line-height:24px"


class Listing:
    def __init__(self, corpus: Corpus, guarded: Runner, on_selection: Callable[[], None]) -> None:
        self._corpus, self._guarded, self._on_selection = corpus, guarded, on_selection
        #: In the order in which they were picked.
        self.selected: dict[int, None] = {}
        #: Every entity, and those that pass the filters.
        self.all = self.matching = pl.DataFrame()
        #: Each category's commonest values; the free tags are under None.
        self.values: dict[str | None, list[str]] = {}
        self._start, self._is_filling = 0, False

        self.search = widgets.Text(placeholder="Search names and prefixes", layout={"width": "200px"})
        self.tag = widgets.Dropdown(layout={"width": "190px"})
        self.order = widgets.Dropdown(
            options=[("in corpus order", ""), ("most cited first", "indegree"), ("by name", "name")],
            layout={"width": "140px"},
        )
        self.statuses = {
            status: widgets.Checkbox(status == "IN", indent=False, layout={"width": "auto", "margin": "0 12px 0 2px"})
            for status in STATUSES
        }
        for control in (self.search, self.tag, self.order, *self.statuses.values()):
            control.observe(lambda _: self._from_user(lambda: self._filter(0)), "value")

        self.boxes = [
            widgets.Checkbox(indent=False, layout={"width": "22px", "height": "24px", "margin": "0 2px"})
            for _ in range(PAGE_ROWS)
        ]
        self._cells = [widgets.HTML(layout={"flex": "1", "min_width": "0", "margin": "0"}) for _ in range(PAGE_ROWS)]
        for at, box in enumerate(self.boxes):
            box.observe(lambda change, at=at: self._from_user(lambda: self._tick(at, change["new"])), "value")
        self._rows = [
            widgets.HBox(pair, layout={"border_top": "1px solid #8883"})
            for pair in zip(self.boxes, self._cells, strict=True)
        ]
        header = widgets.HTML(
            f"<b>{_line(['name', 'prefixes', 'status', 'cited', 'pages', 'tags'])}</b>", layout={"margin": "0 0 0 26px"}
        )
        self._position, self._count = widgets.HTML(), widgets.HTML()

        def command(text: str, run: Callable[[], object], tooltip: str = "") -> Any:
            return button(text, lambda: guarded(run), tooltip)

        self.box = widgets.VBox(
            [
                row("", self.search, self.tag, self.order),
                row("", *self.statuses.values()),
                header,
                *self._rows,
                row(
                    "",
                    command("Previous", lambda: self._turn(self._start - PAGE_ROWS)),
                    command("Next", lambda: self._turn(self._start + PAGE_ROWS)),
                    self._position,
                    command(
                        "Select all", lambda: self.select(self.matching["id"].to_list()), "All that pass the filters"
                    ),
                    command("Clear", lambda: self.select(list(self.selected), False), "Empty the selection"),
                    self._count,
                ),
            ]
        )

    @property
    def chosen_statuses(self) -> list[str]:
        return [status for status, box in self.statuses.items() if box.value]

    @property
    def categories(self) -> list[str]:
        return categories_of(self.all)

    def refresh(self) -> None:
        self.all = self._corpus.entities("all", quiet=True)
        self.selected = dict.fromkeys(
            pl.Series(list(self.selected), dtype=pl.Int64)
            .to_frame("id")
            .join(self.all, "id", how="semi", maintain_order="left")["id"]
        )
        columns: dict[str | None, pl.Series] = {None: self.all["tags"].explode()}
        columns |= {name: self.all[name] for name in self.categories}
        self.values = {
            name: sorted(column.drop_nulls().alias("value").value_counts(sort=True)["value"][:MAX_VALUES])
            for name, column in columns.items()
        }
        options: list[tuple[str, Any]] = [("any tag", ()), ("no tag at all", (None, None))]
        for name, values in self.values.items():
            options += [(f"no {shown(name, 30)}", (name, None))] if name else []
            options += [(shown(f"{name}: {value}" if name else value), (name, value)) for value in values]
        counts = dict(self.all["status"].value_counts().rows())
        self._is_filling = True
        try:
            offer(self.tag, options)
        finally:
            self._is_filling = False
        for status, box in self.statuses.items():
            box.description = f"{status} ({counts.get(status, 0):,})"
        self._filter(self._start)

    def select(self, ids: list[int], is_selected: bool = True) -> None:
        for id in ids:
            self.selected.pop(id, None)
        self.selected |= dict.fromkeys(ids if is_selected else ())
        self._turn(self._start)
        self._on_selection()

    def _from_user(self, work: Callable[[], object]) -> None:
        """A control also changes as it is filled, which is only ever under the lock that this waits for."""
        self._guarded(lambda: self._is_filling or work())

    def _tick(self, at: int, is_ticked: bool) -> None:
        self.select(self.matching["id"].slice(self._start + at, 1).to_list(), is_ticked)

    def _filter(self, start: int) -> None:
        found = self._corpus.entities(self.chosen_statuses, self.search.value or None, quiet=True)
        match self.tag.value:
            case (None, None):
                found = found.filter(
                    pl.col("tags").list.len() == 0, *(found[name].is_null() for name in self.categories)
                )
            case (None, value):
                found = found.filter(pl.col("tags").list.contains(pl.lit(value)))
            case (name, value) if name in found.columns:
                found = found.filter(found[name].eq_missing(value))
        order = self.order.value
        self.matching = found.sort(order, descending=order == "indegree", maintain_order=True) if order else found
        self._turn(start)

    def _turn(self, start: int) -> None:
        count = len(self.matching)
        self._start = max(min(start, (count - 1) // PAGE_ROWS * PAGE_ROWS), 0)
        page = self.matching.slice(self._start, PAGE_ROWS).rows(named=True)
        self._is_filling = True
        try:
            for at, (line, box, cell) in enumerate(zip(self._rows, self.boxes, self._cells, strict=True)):
                line.layout.display = None if at < len(page) else "none"
                box.value = at < len(page) and page[at]["id"] in self.selected
                cell.value = self._described(page[at]) if at < len(page) else ""
        finally:
            self._is_filling = False
        self._position.value = (
            f"{self._start + 1:,} to {self._start + len(page):,} of {count:,}"
            if page
            else "No entity passes the filters"
        )
        hidden = len(self.selected) - self.matching["id"].is_in(list(self.selected)).sum()
        self._count.value = f"<b>{len(self.selected):,} selected</b>" + (
            f", of which {hidden:,} filtered out" if hidden else ""
        )

    def _described(self, entity: dict[str, Any]) -> str:
        tags = [*(entity[name] for name in self.categories if entity.get(name)), *entity["tags"]]
        cells = [
            entity["name"],
            entity["prefixes"],
            entity["status"],
            entity["indegree"],
            entity["crawled_pages"],
            tags,
        ]
        return _line(cells, dict(STATUS_COLORS)[entity["status"]])


def _line(values: list[Any], color: str = "") -> str:
    texts = [escape(shown(value, 300)) for value in values]
    marks = [f'<span style="color:{color}">●</span>' if color and at == 2 else "" for at in range(len(texts))]
    style = "overflow:hidden;text-overflow:ellipsis"
    cells = (
        f'<span title="{text}" style="{style}{";font-size:85%" if mark else ""}">{mark}{text}</span>'
        for text, mark in zip(texts, marks, strict=True)
    )
    return f'<div style="{GRID}">{"".join(cells)}</div>'
