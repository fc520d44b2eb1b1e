"""Functions of one URL, or of a column of them.

A column is a list, a polars, pandas or pyarrow series, or a polars expression, and the result is of the same
kind. In a column, values that cannot be read become nulls, with one warning that names their rows. A column of
lists gives lists. A text that holds several URLs gives a null, with a warning: `find_urls` makes a list of them.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from linkweave import _native
from linkweave._columns import as_text, is_single, map_natively
from linkweave.errors import InputError


def _apply(value: Any, of_value: Callable[[str], Any], of_column: Callable[[Any], Any]) -> Any:
    if type(value) is str and value.isascii():
        return of_value(value)
    if is_single(value):
        text = as_text(value)
        return None if text is None else of_value(text)
    return map_natively(value, of_column)


_NAMED = {
    name: (partial(_native.map_value, name), partial(_native.map_column, name))
    for name in ("actor", "domain", "from_lru", "normalize", "to_lru")
}


def _apply_named(name: str, value: Any) -> Any:
    of_value, of_column = _NAMED[name]
    return _apply(value, of_value, of_column)


def _or_none(name: str, value: Any) -> Any:
    try:
        return _apply_named(name, value)
    except InputError:
        return None


def to_lru(url: Any) -> Any:
    """The URL reordered from general to specific. One value that is not a URL raises `InputError`.

    >>> to_lru("https://www.lemonde.fr/economie")
    's:https|h:fr|h:lemonde|h:www|p:economie|'
    """
    return _apply_named("to_lru", url)


def from_lru(lru: Any) -> Any:
    """The URL that an LRU spells, in ural's, xan's or Hyphe's form. One malformed value raises `InputError`.

    >>> from_lru("s:https|h:co.uk|h:bbc|p:news|")
    'https://bbc.co.uk/news'
    """
    return _apply_named("from_lru", lru)


def stems(url: Any) -> Any:
    """The stems of the URL's LRU, as a list. One value that is not a URL raises `InputError`.

    >>> stems("https://lemonde.fr/economie")
    ['s:https', 'h:fr', 'h:lemonde', 'p:economie']
    """
    return _apply(url, _native.stems_of_value, _native.stems_of_column)


def normalize(url: Any) -> Any:
    """A working URL for the same page, in one spelling; None if the value is not a web URL.

    Known wrappers are opened, with no request. Tracking parameters, user and password go, and so does the
    fragment unless it is a route (`#!…`, `#/…`). The scheme, `www.` and the path's case stay.

    >>> normalize("https://www.google.com/url?q=https://Example.org/a%3Futm_source%3Dfeed")
    'https://example.org/a'
    """
    return _or_none("normalize", url)


def domain(url: Any) -> Any:
    """The registered domain, by the Public Suffix List; None if there is none, or the value is not a web URL.

    >>> domain("https://news.bbc.co.uk/sport")
    'bbc.co.uk'
    """
    return _or_none("domain", url)


def actor(url: Any) -> Any:
    """Who is behind a URL: an account on a platform, a hosted blog, or else the registered domain.

    It is the entity that a corpus would discover. None if the value is not a web URL.

    >>> actor(["https://x.com/NASA/status/1", "https://ada.substack.com/p/notes", "https://www.lemonde.fr/a"])
    ['twitter.com/nasa', 'ada.substack.com', 'lemonde.fr']
    """
    return _or_none("actor", url)


def find_urls(text: Any) -> Any:
    """The URLs in prose, Markdown or HTML, without the punctuation around them. A column gives a column of lists.

    >>> find_urls("Read this (https://example.org/a), then https://example.org/b.")
    ['https://example.org/a', 'https://example.org/b']
    """
    return _apply(text, _native.find_urls_in_value, _native.find_urls_in_column)
