"""The map of a network in a notebook, and what it shares with the explorer's widget."""

from __future__ import annotations

from typing import Any

import anywidget
import traitlets

from linkweave._feedback import counted
from linkweave.explorer.page import bundle


class Widget(anywidget.AnyWidget):  # type: ignore[misc]
    _esm = bundle("widget.js")
    #: In pixels.
    height = traitlets.Int(620).tag(sync=True)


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

    def __init__(self, map: dict[str, Any], ids: list[Any], height: int) -> None:
        super().__init__(_map=map, height=height)
        self.ids = ids

    @property
    def selected(self) -> list[Any]:
        """A list with the id of the node that you selected. It is empty if you selected none."""
        return [self.ids[node] for node in self._selected]

    def __repr__(self) -> str:
        return f"<Map of {counted(len(self.ids), 'node')} and {counted(len(self._map['sources']), 'link')}>"
