"""Links between identifiers, from Darwin Core archives."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from linkweave import _native
from linkweave._columns import one_or_several
from linkweave._tables import Path, frame, paths_of

if TYPE_CHECKING:
    import polars as pl


class Terms(NamedTuple):
    """Which links the native code is to draw from archives."""

    terms: list[str] | None
    term_as_rel: bool
    qualify_codes: bool


def dwca_links(
    archive: Path | Iterable[Path],
    terms: str | Iterable[str] | None = None,
    *,
    term_as_rel: bool = False,
    qualify_codes: bool = False,
) -> pl.DataFrame:
    """A link from each record to each identifier that it holds: `start_id`, `link_rel`, `end_id`.

    A record with no id takes its occurrenceID, or else `archive#row=N`. With several archives, an id that is no
    URI or UUID becomes `archive#id`.

    Args:
        archive: A zip, a tar.gz, a folder, a `meta.xml` or one data file; or several.
        terms: The terms whose values are linked to, as URIs or short names, in place of the usual twelve.
        term_as_rel: Put the term in `link_rel`, in place of "refers".
        qualify_codes: Write collection codes as `institution:collection`, and catalogue numbers as
            `institution:collection:number`, so that two museums' codes stay apart.
    """
    wanted = Terms(None if terms is None else one_or_several(terms), term_as_rel, qualify_codes)
    return frame(_native.Archives(paths_of(archive), wanted).table())
