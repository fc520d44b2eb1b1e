"""What runs in Spark's Python workers, and how the entities get there."""

from __future__ import annotations

import uuid
import warnings
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, Self, TypeVar

import pyarrow
from pyspark import SparkContext

from linkweave import _native
from linkweave._columns import to_arrow
from linkweave._feedback import Feedback
from linkweave._tables import Source
from linkweave.errors import LinkweaveWarning

Built = TypeVar("Built")

#: A worker keeps the matchers of this many joins and functions.
MAX_KEPT = 4
#: Spark keeps a worker's process from task to task, and with it this module.
_kept: dict[str, Any] = {}


def become_a_worker() -> None:
    """Spark gives a task one core, and no terminal."""
    _native.set_threads(1)
    Feedback.enabled = False


class Recipe(NamedTuple):
    """What a worker needs to build the same entities as the driver."""

    rows: pyarrow.Table
    options: dict[str, Any]

    @classmethod
    def of(cls, entities: _native.Entities, rules: dict[str, Any]) -> Self:
        rows = to_arrow(entities.rows())
        prefix, id = (None if at is None else rows.column_names[at] for at in entities.key_columns())
        return cls(rows, {"prefix": prefix, "id": id, **rules})

    def entities(self) -> _native.Entities:
        return _native.Entities(Source("the entities", frame=self.rows), **self.options)


class PerWorker(Generic[Built]):
    """Something that each worker builds once. The function is broadcast with what it holds, so tasks stay small."""

    def __init__(self, context: SparkContext, build: Callable[[], Built]) -> None:
        self._key = uuid.uuid4().hex
        self._build = context.broadcast(build)

    def get(self) -> Built:
        if self._key not in _kept:
            if len(_kept) >= MAX_KEPT:
                del _kept[next(iter(_kept))]
            become_a_worker()
            # The driver has given the warnings.
            with warnings.catch_warnings(action="ignore", category=LinkweaveWarning):
                _kept[self._key] = self._build.value()
        built: Built = _kept[self._key]
        return built
