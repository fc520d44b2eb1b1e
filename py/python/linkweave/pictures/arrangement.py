"""Positions that read well: our layout for each component, and the components packed around the largest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from linkweave.graph import Graph

ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
#: Between two components, where a node by itself has a radius of 1.
GAP = 0.7


def arranged(graph: Graph, seed: int) -> Any:
    """Left to the forces alone, components drift apart until each is a dot."""
    if not len(graph):
        return np.zeros((0, 2))
    points = graph.layout(seed).select("x", "y").to_numpy(writable=True)
    components = graph.components()["component"].to_numpy()
    sizes = np.bincount(components)
    members = np.split(np.argsort(components, kind="stable"), np.cumsum(sizes)[:-1])
    radii = np.where(sizes > 1, 1.6 * np.sqrt(sizes), 0.5)
    for own, radius in zip(members, radii, strict=True):
        points[own] = radius * _evened(points[own])
    points += _packed(points[members[0]], radii + GAP)[components]
    return points / np.abs(points).max(initial=1)


def _evened(points: Any) -> Any:
    """In the unit disc, with the few far nodes drawn in, so that they do not shrink the rest."""
    points = points - (np.quantile(points, 0.05, axis=0) + np.quantile(points, 0.95, axis=0)) / 2
    distances = np.maximum(np.hypot(*points.T), 1e-9)
    near = np.quantile(distances, 0.85)
    drawn = np.where(distances > near, near * (1 + 0.35 * np.tanh((distances / near - 1) / 0.35)), distances)
    return points * (drawn / distances / drawn.max())[:, None]


def _packed(largest: Any, radii: Any) -> Any:
    """The centres of discs, each at the first free spot of a spiral. The `largest` points stand for the first."""
    reach, count = np.sqrt(3 * (radii**2).sum()) + 2 * radii[:2].sum(), 20_000 + 12 * len(radii)
    turns = np.arange(count)
    spots = (
        reach
        * np.sqrt(turns / count)[:, None]
        * np.column_stack([np.cos(turns * GOLDEN_ANGLE), np.sin(turns * GOLDEN_ANGLE)])
    )
    directions = np.array([np.cos(ANGLES), np.sin(ANGLES)])
    room, centres = (spots @ directions - (largest @ directions).max(axis=0)).max(axis=1) - GAP, [np.zeros(2)]
    for radius in radii[1:]:
        centres.append(spots[np.argmax(room >= radius)])
        room = np.minimum(room, np.hypot(*(spots - centres[-1]).T) - radius)
        spots, room = spots[room >= radii[-1]], room[room >= radii[-1]]
    return np.array(centres)
