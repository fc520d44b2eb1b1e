"""What a call tells the user while it runs: progress, warnings, and a one-line summary."""

import contextlib
import sys
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

from linkweave._native import printable
from linkweave.errors import LinkweaveWarning


class Messages(NamedTuple):
    summaries: list[str]
    warnings: list[str]


_collected: ContextVar[Messages | None] = ContextVar("collected", default=None)


@contextlib.contextmanager
def collecting() -> Iterator[Messages]:
    """Collect this thread's summaries and warnings, for the explorer to show. Other threads go on printing."""
    messages = Messages([], [])
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def counted(count: float, one: str, several: str = "") -> str:
    """A number with its noun, such as "1 page" or "1,200 pages". `several` is for a plural that is not in -s."""
    plural = several or f"{one}s"
    return f"{count:,} {one if count == 1 else plural}"


def is_for_a_screen() -> bool:
    """Whether the explorer will show this thread's messages. Its user has buttons, and no use for advice on calls."""
    return _collected.get() is not None


def with_advice(fact: str, advice: str) -> str:
    """A fact, followed by advice on what to call unless a screen will show it."""
    return fact if is_for_a_screen() else f"{fact}{advice}"


def say(summary: str, quiet: bool = False) -> None:
    if messages := _collected.get():
        messages.summaries.append(printable(summary))
    elif not quiet:
        # The terminal may have hung up, and the result is still to be written.
        with contextlib.suppress(OSError):
            # Jupyter shows standard error in red, as if something had gone wrong.
            print(printable(summary), file=sys.stdout if _is_in_notebook() else sys.stderr)


def warn(message: str) -> None:
    """Warn, pointing at the first line outside this package."""
    if messages := _collected.get():
        messages.warnings.append(printable(message))
        return

    level = 1
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] == "linkweave":
        level += 1
        frame = frame.f_back
    warnings.warn(printable(message), LinkweaveWarning, stacklevel=level)


class Feedback:
    """Shows the progress and the warnings of one native call. The native code makes one, and calls its methods."""

    enabled = True

    def __init__(self) -> None:
        self._bar: Any = None
        self._step: str | None = None

    def show(self, step: str, unit: str, done: int, total: int | None) -> None:
        if _collected.get() or not self.enabled or not _can_draw_bars():
            return
        if step != self._step:
            self._close()
            self._step = step
            self._bar = _new_bar(step, unit, done, total)
        self._bar.total = total
        self._bar.update(done - self._bar.n)

    def finish(self, messages: list[str]) -> None:
        self._close()
        for message in messages:
            warn(message)

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._step = None
        self._bar = None


def _can_draw_bars() -> bool:
    return _is_in_notebook() or bool(sys.stderr and sys.stderr.isatty())


def _is_in_notebook() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _new_bar(step: str, unit: str, done: int, total: int | None) -> Any:
    with warnings.catch_warnings():
        # With no ipywidgets, tqdm draws in text and need not say so.
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm

    return tqdm(
        desc=step,
        initial=done,
        total=total,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=unit in ("B", "rows"),
        bar_format=None if unit else "{desc} [{elapsed}]",
        miniters=0,
        leave=False,
    )
