"""Small widgets, made alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import ipywidgets as widgets

#: Runs a function, and shows on the screen what went wrong or what it did.
Runner: TypeAlias = Callable[[Callable[[], object]], object]


def button(text: str, run: Callable[[], object], tooltip: str = "") -> Any:
    made = widgets.Button(description=text, tooltip=tooltip, layout={"width": "auto"})
    made.on_click(lambda _: run())
    return made


def row(title: str, *children: Any) -> Any:
    heading = [widgets.HTML(f"<b>{title}</b>", layout={"width": "74px"})] if title else []
    return widgets.Box([*heading, *children], layout={"flex_flow": "row wrap", "align_items": "center"})


def offer(chooser: Any, options: list[Any]) -> None:
    """Gives a dropdown other options, keeping its choice if that is among them."""
    values = [option[1] if isinstance(option, tuple) else option for option in options]
    if list(chooser.options) != options:
        kept = chooser.value
        with chooser.hold_trait_notifications():
            chooser.options = options
        chooser.index = values.index(kept) if kept in values else 0 if values else None
