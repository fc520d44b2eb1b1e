"""Bringing sites, Hyphe's exports, codes and saved pages into a corpus."""

from __future__ import annotations

import contextlib

import polars as pl

from linkweave._feedback import counted, warn
from linkweave._tables import read_table
from linkweave.errors import LinkweaveError
from linkweave.explorer.files import uploaded
from linkweave.explorer.study import Json, Study

#: The columns of a proposal, before those of the user's own table.
PROPOSAL_COLUMNS = ["url", "stems", "boundary", "name", "entity", "note"]
#: The most rows in a proposal, all of which go to the browser for the user to look over.
MAX_PROPOSED = 20_000


def columns_of(study: Study, file: Json) -> list[str]:
    with uploaded(file) as path:
        return read_table(path).columns


def propose_text(study: Study, text: str) -> Json:
    # With a line end, the text cannot be taken for the path of a file.
    return _for_browser(study, study.corpus.propose(text + "\n"))


def propose_file(study: Study, file: Json, column: str | None) -> Json:
    with uploaded(file) as path:
        return _for_browser(study, study.corpus.propose(path, column=column))


def propose_again(study: Study, proposal: Json, boundary: str | None = None) -> Json:
    """Update a proposal after the user has edited some rows, or has chosen one rule for all the boundaries."""
    table = _table_of(proposal)
    if boundary is not None:
        table = table.with_columns(boundary=pl.lit(boundary))
    return _for_browser(study, study.corpus.propose(table, column="url"))


def add(study: Study, proposal: Json, tags: list[str]) -> list[int]:
    ids = study.corpus.add(_table_of(proposal), column="url", tags=tags or False)
    return list(dict.fromkeys(id for id in ids if id is not None))


def import_hyphe(study: Study, entities: Json, network: Json | None) -> None:
    with uploaded(entities) as table, uploaded(network) if network else contextlib.nullcontext() as links:
        study.corpus.import_hyphe(table, links)


def import_codes(study: Study, file: Json, column: str | None, categories: list[str], skip_unknown: bool) -> None:
    with uploaded(file) as path:
        study.corpus.set_tags(path, column, categories, skip_unknown=skip_unknown)


def import_page(study: Study, url: str, file: Json) -> None:
    with uploaded(file) as path:
        study.corpus.add_page(url, path)


def stems_of(boundaries: list[str]) -> list[Json]:
    """Label each boundary with the part that it adds to the boundary before it."""
    stems = []
    previous = ""
    for boundary in boundaries:
        stems.append({"prefix": boundary, "label": boundary.replace(previous, "", 1)})
        previous = boundary
    return stems


def _for_browser(study: Study, proposal: pl.DataFrame) -> Json:
    if len(proposal) > MAX_PROPOSED:
        raise LinkweaveError(f"there are {len(proposal):,} rows, but the screen takes only {MAX_PROPOSED:,} at a time")
    others = proposal.columns[len(PROPOSAL_COLUMNS) :]
    rows = []
    for url, _, boundary, name, _, note, *cells in proposal.select(_as_text(column) for column in proposal).iter_rows():
        if url and url.strip():
            stems = stems_of(study.corpus.boundaries(url)) if boundary else []
            rows.append({"url": url, "boundary": boundary, "name": name, "note": note, "stems": stems, "cells": cells})
    if not rows:
        raise LinkweaveError("no URL was found")
    if len(rows) < len(proposal):
        warn(f"{counted(len(proposal) - len(rows), 'row')} left out for having no address")
    return {"columns": others, "rows": rows}


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List:
        return column.cast(pl.List(pl.String)).list.join("|")
    if column.dtype == pl.Struct:
        return column.struct.json_encode()
    return column.cast(pl.String)


def _table_of(proposal: Json) -> pl.DataFrame:
    rows = [[url, None, boundary, name, None, None, *cells] for url, boundary, name, *cells in proposal["rows"]]
    return pl.DataFrame(rows, dict.fromkeys([*PROPOSAL_COLUMNS, *proposal["columns"]], pl.String), orient="row")
