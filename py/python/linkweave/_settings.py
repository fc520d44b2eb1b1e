"""Checking options, and converting the crawler's options for the native code."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from linkweave._columns import is_single, one_or_several
from linkweave._dates import end_of, milliseconds_of
from linkweave._feedback import say
from linkweave._native import Request as Request
from linkweave._tables import Path, expanded
from linkweave.errors import LinkweaveError

#: The native code takes whole numbers below this one.
NUMBER_LIMIT = 2**31


def request_of(options: Mapping[str, Any]) -> Request:
    """Convert some options of `linkweave.crawl`. They must not include `scope`, `column` or `quiet`."""
    values = dict(options)
    cookies = _native_cookies(values.pop("cookies", None))
    warc = values.pop("warc", None)
    if isinstance(values.get("allow_hosts"), Iterable):
        values["allow_hosts"] = one_or_several(values["allow_hosts"])
    if values.get("at") is not None:
        values["at"] = milliseconds_of(end_of(values["at"]))
    return Request(values, cookies, None if warc is None else expanded(warc))


def say_pace(request: Request) -> None:
    """Tell the user how slow a crawl of a web archive will be, before it begins."""
    if pace := request.pace():
        say(pace)


def whole_number(name: str, value: Any) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) < NUMBER_LIMIT):
        raise LinkweaveError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return int(value)


def whole_number_or_none(name: str, value: Any) -> int | None:
    return None if value is None else whole_number(name, value)


def native_seed(seed: int) -> int:
    """The native code takes an unsigned 64-bit seed, but the user may give any integer."""
    return seed % 2**64


def exception_patterns(exceptions: str | Iterable[str]) -> list[str]:
    patterns = one_or_several(exceptions)
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise LinkweaveError(f"exceptions must be regular expressions, written as texts, not {patterns!r}")
    return patterns


def true_or_false(name: str, value: Any) -> bool:
    if not (is_single(value) and value in (True, False)):
        raise LinkweaveError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def true_false_or_none(name: str, value: Any) -> bool | None:
    return None if value is None else true_or_false(name, value)


def _native_cookies(cookies: Path | Mapping[str, str] | None) -> str | list[tuple[str, str]] | None:
    """Give the path of a cookies.txt, or a list of the cookies' names and values."""
    if isinstance(cookies, Mapping):
        return [(str(name), str(value)) for name, value in cookies.items()]
    if isinstance(cookies, str) and "=" in cookies and not os.path.exists(expanded(cookies)):  # noqa: PTH110
        # This text probably holds the cookies themselves, and the error for a missing file would print them.
        raise LinkweaveError("cookies must be the path of a cookies.txt, or a dict of names and values")
    return None if cookies is None else expanded(cookies)
