"""Keeping nodes in their places from one edit to the next."""

from __future__ import annotations

import itertools
import math
from typing import TYPE_CHECKING, cast

import polars as pl

if TYPE_CHECKING:
    from linkweave.pictures.scene import Scene

#: A layout is kept until the nodes or the links have grown by this share, or in a small network by this many.
MAX_GROWTH = 0.15
MAX_NEW = 3
#: In radians. Points that are placed at multiples of this angle spread evenly around a circle.
GOLDEN_ANGLE = 2.39996

_numbers = itertools.count(1)


class KeptLayout:
    def __init__(self, scene: Scene) -> None:
        #: Tells the browser whether the positions are still those of the layout that it has.
        self.number = next(_numbers)
        self._positions = {id: (x, y) for id, x, y in scene.nodes.select("id", "x", "y").iter_rows()}
        self._node_count = len(scene.nodes)
        places = list(self._positions.values())
        self._middle = _mean(places)
        #: How far the farthest node is from the middle. New nodes with no neighbour go on that circle.
        self._reach = max((math.dist(self._middle, place) for place in places), default=0)
        self._link_count = len(scene.links)

    def applied_to(self, scene: Scene) -> Scene | None:
        """The scene with each new node beside its neighbours, or None if it needs a new layout."""
        ids = scene.nodes["id"].to_list()
        new = [node for node, id in enumerate(ids) if id not in self._positions]
        added_nodes = len(self._positions) + len(new) - self._node_count
        added_links = len(scene.links) - self._link_count
        if not self._node_count or _is_much(added_nodes, self._node_count) or _is_much(added_links, self._link_count):
            return None

        for node in new:
            self._positions[ids[node]] = self._place_of(node, ids, scene)
        x = pl.Series([self._positions[id][0] for id in ids], dtype=pl.Float64)
        y = pl.Series([self._positions[id][1] for id in ids], dtype=pl.Float64)
        return scene._replace(nodes=scene.nodes.with_columns(x=x, y=y))

    def _place_of(self, node: int, ids: list[int], scene: Scene) -> tuple[float, float]:
        ends = pl.concat([scene.links.filter(source=node)["target"], scene.links.filter(target=node)["source"]])
        neighbours = [self._positions[ids[end]] for end in ends if ids[end] in self._positions]
        if neighbours:
            x, y = _mean(neighbours)
            distance = cast("float", scene.nodes["radius"].max()) + scene.nodes["radius"][node]
        else:
            x, y = self._middle
            distance = self._reach + 2 * scene.nodes["radius"][node]
        angle = GOLDEN_ANGLE * len(self._positions)
        return x + distance * math.cos(angle), y + distance * math.sin(angle)


def _mean(places: list[tuple[float, float]]) -> tuple[float, float]:
    count = max(len(places), 1)
    return sum(x for x, _ in places) / count, sum(y for _, y in places) / count


def _is_much(added: int, before: int) -> bool:
    return added > max(MAX_NEW, MAX_GROWTH * before)
