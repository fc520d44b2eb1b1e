"""What runs in Spark's Python workers, and how the entities get there."""

from __future__ import annotations

import uuid
import warnings
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, Self, TypeVar

import pyarrow
from pyspark import SparkContext
from pyspark.sql import Column
from pyspark.sql.pandas.functions import arrow_udf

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


def arrow_function(name: str, function: Callable[[Any], Any], kind: str) -> Callable[[Column | str], Column]:
    """A column function of Spark that calls `function` on each Arrow batch. `kind` is the type of its result."""

    def apply(values: Any) -> Any:
        become_a_worker()
        return pyarrow.chunked_array(function(pyarrow.chunked_array([values]))).combine_chunks()

    # Spark reads the kind of function from its annotations, which it cannot do once they are text.
    apply.__annotations__ = {"values": pyarrow.Array, "return": pyarrow.Array}
    apply.__name__ = name
    udf: Callable[[Column | str], Column] = arrow_udf(apply, kind)  # type: ignore[call-overload]
    return udf


class Recipe(NamedTuple):
    """What a worker needs to build the same entities as the driver."""

    rows: pyarrow.Table
    options: dict[str, Any]

    @classmethod
    def of(cls, entities: _native.Entities, rules: dict[str, Any]) -> Self:
        rows = to_arrow(entities.rows())
        prefix, id = entities.key_columns()
        names = rows.column_names
        return cls(rows, {"prefix": names[prefix], "id": None if id is None else names[id], **rules})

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
