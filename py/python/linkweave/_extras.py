"""Optional dependencies."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the import of what an extra brings: if that is missing, says what to install."""
    try:
        yield
    except ImportError as error:
        advice = f'install it with: pip install "linkweave[{extra}]"'
        raise ImportError(f"this needs {error.name or 'a missing package'}; {advice}", name=error.name) from error
