"""The crawler's options, as the native code takes them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

from linkweave import _native
from linkweave._columns import is_single, one_or_several
from linkweave._dates import end_of, milliseconds_of
from linkweave._feedback import say
from linkweave._native import Request
from linkweave._tables import Path, expanded
from linkweave.errors import LinkweaveError

__all__ = ["DEFAULTS", "Request", "exception_patterns", "request_of", "say_pace", "true_or_false", "whole_number"]

DEFAULTS = _native.default_settings()


def request_of(options: Mapping[str, Any]) -> Request:
    """`options` are some of those of `linkweave.crawl`, but not `scope`, `column` or `quiet`."""
    values = dict(options)
    cookies = _jar_of(values.pop("cookies", None))
    warc = values.pop("warc", None)
    if isinstance(values.get("allow_hosts"), Iterable):
        values["allow_hosts"] = one_or_several(values["allow_hosts"])
    if values.get("at") is not None:
        values["at"] = milliseconds_of(end_of(values["at"]))
    return Request(values, cookies, None if warc is None else expanded(warc))


def say_pace(request: Request) -> None:
    """A crawl of a web archive is slow, and the user is told so before it begins."""
    if pace := request.pace():
        say(pace)


def whole_number(name: str, value: Any) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) < 2**31):
        raise LinkweaveError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return int(value)


def exception_patterns(exceptions: str | Iterable[str]) -> list[str]:
    patterns = one_or_several(exceptions)
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise LinkweaveError(f"exceptions must be regular expressions, written as texts, not {patterns!r}")
    return patterns


def true_or_false(name: str, value: Any) -> bool:
    if not (is_single(value) and value in (True, False)):
        raise LinkweaveError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _jar_of(cookies: Path | Mapping[str, str] | None) -> str | list[tuple[str, str]] | None:
    """A cookies.txt, or names and values."""
    if isinstance(cookies, Mapping):
        return [(str(name), str(value)) for name, value in cookies.items()]
    if isinstance(cookies, str) and "=" in cookies and not os.path.exists(expanded(cookies)):  # noqa: PTH110
        # The error for a missing file would show them.
        raise LinkweaveError("cookies must be the path of a cookies.txt, or a dict of names and values")
    return None if cookies is None else expanded(cookies)
