"""Ctrl-C, SIGTERM and SIGHUP, which all interrupt a command in the same way."""

import contextlib
import signal
from collections.abc import Iterator

#: The number of the first signal that came, if any did.
received: int | None = None
_is_deferring = False


def install() -> None:
    global received
    received = None
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # A signal that is already ignored, as under nohup, stays ignored.
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


@contextlib.contextmanager
def deferred() -> Iterator[None]:
    """Keep the first signal from interrupting the block, which writes results that took long to get."""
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
    if is_first:
        if not _is_deferring:
            raise KeyboardInterrupt
    elif number == signal.SIGINT:
        # A closing terminal or a job scheduler may send several signals. Only a second Ctrl-C means "stop now".
        raise KeyboardInterrupt
