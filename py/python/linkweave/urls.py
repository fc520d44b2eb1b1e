"""Functions that clean a URL, or tell something about it.

Each function takes one value or a column. A column is a list, a polars, pandas or pyarrow series, or a polars
expression. The result is a column of the same kind.

In a column, a value that cannot be read becomes a null, and one warning names the rows of all such values. A column of
lists gives a column of lists. A text that holds several URLs gives a null, with a warning. Use `find_urls` to make a
list from such a text.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from linkweave import _native
from linkweave._columns import as_text, is_single, map_natively
from linkweave.errors import InputError


def _apply(value: Any, of_value: Callable[[str], Any], of_column: Callable[[Any], Any]) -> Any:
    # The commonest case comes first, because users call these functions in loops.
    if type(value) is str and value.isascii():
        return of_value(value)
    if is_single(value):
        text = as_text(value)
        return None if text is None else of_value(text)
    return map_natively(value, of_column)


#: For each name, the native function of one value and the native function of a column.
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
    """Write a URL as an LRU, which has the parts of the URL in order from general to specific.

    Args:
        url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

    Returns:
        The LRU, or a column of LRUs. In a column, a value that is not a URL gives a null, with a warning.

    Raises:
        InputError: You gave one value, and it is not a URL.

    >>> to_lru("https://www.lemonde.fr/economie")
    's:https|h:fr|h:lemonde|h:www|p:economie|'
    """
    return _apply_named("to_lru", url)


def from_lru(lru: Any) -> Any:
    """Turn an LRU back into a URL.

    Args:
        lru: One LRU, or a column of LRUs. The forms that ural, xan and Hyphe write are all accepted.

    Returns:
        The URL, or a column of URLs. In a column, a value that is not an LRU gives a null, with a warning.

    Raises:
        InputError: You gave one value, and it is not an LRU.

    >>> from_lru("s:https|h:co.uk|h:bbc|p:news|")
    'https://bbc.co.uk/news'
    """
    return _apply_named("from_lru", lru)


def stems(url: Any) -> Any:
    """Split a URL into stems, which are the parts of its LRU.

    Args:
        url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

    Returns:
        A list of stems, or a column of such lists. In a column, a value that is not a URL gives a null, with a warning.

    Raises:
        InputError: You gave one value, and it is not a URL.

    >>> stems("https://lemonde.fr/economie")
    ['s:https', 'h:fr', 'h:lemonde', 'p:economie']
    """
    return _apply(url, _native.stems_of_value, _native.stems_of_column)


def normalize(url: Any) -> Any:
    """Clean a URL, so that links to the same page have the same spelling.

    Some sites, such as Google, wrap a link inside a URL of their own. If linkweave knows the site, it takes the link
    out. It makes no request to do so.

    Tracking parameters, the user name and the password are removed. The fragment after `#` is removed too, unless it
    chooses a page, as `#!…` and `#/…` do. The scheme, `www.` and the letter case of the path stay as they are, so the
    URL still works.

    Args:
        url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

    Returns:
        The clean URL, or a column of clean URLs. A value that is not a web URL gives None.

    >>> normalize("https://www.google.com/url?q=https://Example.org/a%3Futm_source%3Dfeed")
    'https://example.org/a'
    """
    return _or_none("normalize", url)


def domain(url: Any) -> Any:
    """Give the registered domain of a URL, according to the Public Suffix List.

    Args:
        url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

    Returns:
        The domain, or a column of domains. A value that is not a web URL, or that has no registered domain, gives None.

    >>> domain("https://news.bbc.co.uk/sport")
    'bbc.co.uk'
    """
    return _or_none("domain", url)


def actor(url: Any) -> Any:
    """Tell who is behind a URL: an account on a platform, a hosted blog, or else the registered domain.

    A corpus would discover the same entity for this URL.

    Args:
        url: One URL, or a column of URLs. A column is a list, a series or a polars expression.

    Returns:
        The actor, or a column of actors. A value that is not a web URL gives None.

    >>> actor(["https://x.com/NASA/status/1", "https://ada.substack.com/p/notes", "https://www.lemonde.fr/a"])
    ['twitter.com/nasa', 'ada.substack.com', 'lemonde.fr']
    """
    return _or_none("actor", url)


def find_urls(text: Any) -> Any:
    """Find the URLs in a text.

    Args:
        text: One text, or a column of texts. A text can be prose, Markdown or HTML.

    Returns:
        A list of the URLs, without the punctuation around them. A column gives a column of such lists.

    >>> find_urls("Read this (https://example.org/a), then https://example.org/b.")
    ['https://example.org/a', 'https://example.org/b']
    """
    return _apply(text, _native.find_urls_in_value, _native.find_urls_in_column)
