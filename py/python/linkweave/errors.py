"""The errors and the warning that linkweave raises.

A file that cannot be opened raises Python's usual `OSError`.
"""


class LinkweaveError(ValueError):
    """Something that was given to linkweave cannot be used.

    `InputError`, `ColumnError` and `ConflictError` are special cases of this error. It is itself a `ValueError`.
    """


class InputError(LinkweaveError):
    """A file, a table or a URL cannot be read. The message names the file, the row and the cause."""


class ColumnError(LinkweaveError):
    """A column is missing, or linkweave cannot tell which column you mean. The message lists the columns."""


class ConflictError(LinkweaveError):
    """Several entities have the same prefix, and you gave `on_conflict="error"`."""


class LinkweaveWarning(UserWarning):
    """The call went on, but it skipped some rows, or its result may surprise you."""
