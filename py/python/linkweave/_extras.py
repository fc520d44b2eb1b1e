"""Optional dependencies."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Wrap the import of a package that an extra installs. If it is missing, the error says what to install."""
    try:
        yield
    except ImportError as error:
        advice = f'install it with: pip install "linkweave[{extra}]"'
        raise ImportError(f"this needs {error.name or 'a missing package'}; {advice}", name=error.name) from error
