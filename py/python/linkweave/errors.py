"""What linkweave raises. A file that cannot be opened raises the usual `OSError`."""


class LinkweaveError(ValueError):
    """Something given to linkweave cannot be used."""


class InputError(LinkweaveError):
    """A file, a table or a URL cannot be read. The message names the file, the row and the cause."""


class ColumnError(LinkweaveError):
    """A column is missing, or cannot be told from another. The message lists the columns."""


class ConflictError(LinkweaveError):
    """Several entities claim one prefix, under `on_conflict="error"`."""


class LinkweaveWarning(UserWarning):
    """Rows were skipped, or a result may surprise."""
