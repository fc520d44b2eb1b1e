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
    """The options that tell the native code which links to read from archives."""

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
    """Read Darwin Core archives, and give a link from each record to each identifier that the record holds.

    A record with no id takes its `occurrenceID`, or else gets the id `archive#row=N`. If you give several archives, an
    id that is neither a URI nor a UUID becomes `archive#id`. This keeps the records of different archives apart.

    Args:
        archive: A zip file, a tar.gz file, a folder, a `meta.xml` or one data file. You can also give a list of those.
        terms: The Darwin Core terms whose values are the identifiers, as URIs or as short names. By default twelve
            usual terms are read, such as `catalogNumber` and `associatedMedia`.
        term_as_rel: Write the term in the column `link_rel`, instead of "refers".
        qualify_codes: Write collection codes as `institution:collection`, and catalogue numbers as
            `institution:collection:number`. This keeps the codes of two museums apart.

    Returns:
        A polars table with a row for each link.
        start_id: The id of the record.
        link_rel: "refers", or the term if you gave `term_as_rel=True`.
        end_id: The identifier that the record holds.
    """
    wanted = Terms(None if terms is None else one_or_several(terms), term_as_rel, qualify_codes)
    return frame(_native.Archives(paths_of(archive), wanted).table())
