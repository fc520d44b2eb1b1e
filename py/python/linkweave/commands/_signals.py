"""Ctrl-C, SIGTERM and SIGHUP, which all interrupt a command in the same way."""

import contextlib
import signal
from collections.abc import Iterator

#: The number of the first of them that came.
received: int | None = None
_is_deferring = False


def install() -> None:
    global received
    received = None
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # One that is ignored, as under nohup, stays so.
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Let the first signal wait, while results that took long to get are written."""
    global _is_deferring
    _is_deferring = True
    try:
        yield
    finally:
        _is_deferring = False


def _interrupt(number: int, _frame: object) -> None:
    global received
    is_first = received is None
    received = received or number
    # A closing terminal or a job scheduler may send several. Only a second Ctrl-C means "now".
    if (is_first and not _is_deferring) or (not is_first and number == signal.SIGINT):
        raise KeyboardInterrupt
