"""The crawler's options, checked, as the native code takes them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from linkweave import _native
from linkweave._columns import one_or_several
from linkweave._tables import Path, expanded
from linkweave.errors import LinkweaveError

#: A cookies.txt, or names and values.
Jar: TypeAlias = "str | list[tuple[str, str]] | None"

DEFAULTS: dict[str, Any] = json.loads(_native.default_settings()) | {"chromium": None}
RANGES = {
    "depth": (0, 2**31),
    "delay": (0, 86_400),
    "per_host": (1, 1000),
    "concurrency": (1, 10_000),
    "max_pages": (1, 2**63),
    "max_total": (1, 2**63),
    "retries": (0, 100),
    "timeout": (0.001, 86_400),
    "max_bytes": (1, 2**31),
}


class Settings(NamedTuple):
    #: As JSON, those that were given.
    values: str
    chromium: Path | None


class Request(NamedTuple):
    settings: Settings
    cookies: Jar
    warc: str | None


def request_of(options: Mapping[str, Any], **own: Any) -> Request:
    """As `settings_of`, where `options` may also have `cookies` and `warc`."""
    rest = dict(options)
    cookies, warc = jar_of(rest.pop("cookies", None)), rest.pop("warc", None)
    return Request(settings_of(rest, **own), cookies, None if warc is None else expanded(warc))


def whole_number(name: str, value: Any) -> int:
    if not (isinstance(value, Integral) and 0 <= int(value) < 2**31):
        raise LinkweaveError(f"{name} must be a whole number, 0 or more, not {value!r}")
    return int(value)


def settings_of(options: Mapping[str, Any], **own: Any) -> Settings:
    """`options` are the crawler's; `own` are those of the job that runs it."""
    if unknown := [name for name in options if name not in DEFAULTS]:
        raise TypeError(f"there is no option {unknown[0]!r}; the crawler's are {', '.join(DEFAULTS)}")
    values = {name: _checked(name, value) for name, value in options.items()}
    chromium = values.pop("chromium", None)
    return Settings(json.dumps(values | own), chromium)


def _checked(name: str, value: Any) -> Any:
    if name in RANGES and not (value is None and name in ("max_pages", "max_total")):
        least, most = RANGES[name]
        is_whole = name not in ("delay", "timeout")
        if not (isinstance(value, Integral if is_whole else Real) and least <= float(value) <= most):
            word = "whole " if is_whole else ""
            raise LinkweaveError(f"{name} must be a {word}number from {least:,} to {most:,}, not {value!r}")
        return int(value) if isinstance(value, Integral) else float(value)
    if name == "browser" and not isinstance(value, str):
        raise LinkweaveError(f'browser must be "never", "auto" or "always", not {value!r}')
    return one_or_several(value) if name == "allow_hosts" else value


def jar_of(cookies: Path | Mapping[str, str] | None) -> Jar:
    if isinstance(cookies, Mapping):
        return [(str(name), str(value)) for name, value in cookies.items()]
    if isinstance(cookies, str) and "=" in cookies and not os.path.exists(expanded(cookies)):  # noqa: PTH110
        # The error for a missing file would show them.
        raise LinkweaveError("cookies must be the path of a cookies.txt, or a dict of names and values")
    return None if cookies is None else expanded(cookies)
