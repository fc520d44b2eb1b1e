"""Telling the name of a file from a URL. A text such as `seeds.csv` or `data.gov/list.csv` could be either."""

import os

from linkweave import _native


def has_table_ending(text: str) -> bool:
    """Whether a text looks like the name of a table's file, whether or not that file exists."""
    # An `@` is in a handle or an e-mail address, and `.zip` is also a top-level domain.
    return _is_named_as_table(text) and "@" not in text and not text.lower().endswith(".zip")


def names_a_table(text: str) -> bool:
    """Whether a text is the path of a table, where the caller also takes one URL."""
    return os.path.isfile(text) or has_table_ending(text)  # noqa: PTH113


def is_file_in_list(item: object) -> bool:
    """Whether an item of a list is a file. Most lists hold URLs, so an item that could be one counts as one."""
    if not isinstance(item, str) or not _is_named_as_table(item):
        return False
    return os.path.isfile(os.path.expanduser(item)) or not _native.has_known_suffix(item)  # noqa: PTH111, PTH113


def is_url(text: str) -> bool:
    """Whether a text is a URL, where the caller also takes a folder or a pattern of files."""
    if names_a_table(text) or os.path.exists(os.path.expanduser(text)):  # noqa: PTH110, PTH111
        return False
    host = text.partition("/")[0]
    return "://" in text or ("." in host.strip(".") and "*" not in host)


def _is_named_as_table(text: str) -> bool:
    return "://" not in text and (_native.is_table_name(text) or text.lower().endswith(".txt"))
