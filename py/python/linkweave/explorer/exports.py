"""The files that a screen can download."""

from __future__ import annotations

import codecs
from pathlib import Path

import polars as pl

from linkweave._tables import write_table
from linkweave.errors import LinkweaveError
from linkweave.explorer.files import download
from linkweave.explorer.network import graph_of, with_degrees
from linkweave.explorer.study import Json, Study
from linkweave.explorer.table import with_names

#: The most rows in a download, which must fit in the browser's memory.
MAX_ROWS = 500_000


def export_entities(study: Study, format: str, statuses: list[str], date: str | None) -> Json:
    _check_format(format, "csv", "json")

    def write(path: Path) -> None:
        study.at(date).export(path, statuses)
        if format == "csv":
            # Without a byte order mark, Excel would garble accented letters.
            path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())

    return download(_file_name(study, "entities", date, format), write)


def export_network(study: Study, format: str, statuses: list[str], date: str | None, look: Json) -> Json:
    """The whole network, however much of it is drawn, with all its tags."""
    _check_format(format, "gexf", "graphml", "html")
    graph, size = with_degrees(study, statuses, date, look)
    return download(
        _file_name(study, "network", date, format), lambda path: graph.write(path, color=look["color"], size=size)
    )


def export_table(study: Study, table: str, statuses: list[str], date: str | None, id: int | None = None) -> Json:
    """Pages or links, of one entity or else of those with these statuses; or the jobs, or the history."""
    _check_format(table, "pages", "links", "jobs", "history")
    corpus = study.at(date)
    ids = corpus.entities(statuses, quiet=True) if id is None else id
    if table == "pages":
        rows = corpus.pages(ids, text=False, limit=MAX_ROWS + 1).drop("text", "html")
        rows = with_names(study, rows, "entity")
    elif table == "links":
        rows = with_names(study, corpus.links(ids, limit=MAX_ROWS + 1), "source_entity", "target_entity")
    else:
        rows = corpus.jobs() if table == "jobs" else corpus.history()
    if len(rows) > MAX_ROWS:
        raise LinkweaveError(
            f"there are over {MAX_ROWS:,} rows. The command `linkweave corpus {table}` writes them all"
        )
    return _as_csv(_file_name(study, table if id is None else f"{table}-of-{int(id)}", date, "csv"), rows)


def export_groups(study: Study, attribute: str, statuses: list[str], date: str | None, links: str) -> Json:
    stats = graph_of(study, statuses, date, links).group_stats(attribute)
    return _as_csv(_file_name(study, "groups", date, "csv"), stats.links)


def export_search(study: Study, query: str, statuses: list[str], date: str | None, navigation: bool) -> Json:
    hits = study.at(date).search(query, statuses, navigation=navigation, snippets=None)
    return _as_csv(_file_name(study, "search", date, "csv"), with_names(study, hits, "entity"))


def _as_csv(name: str, rows: pl.DataFrame) -> Json:
    return download(name, lambda path: write_table(rows, path, excel=True))


def _check_format(given: str, *known: str) -> None:
    if given not in known:
        raise LinkweaveError(f"{given!r} cannot be exported")


def _file_name(study: Study, subject: str, date: str | None, ending: str) -> str:
    day = "".join(character for character in date or "" if character.isdigit() or character == "-")
    parts = [Path(study.corpus.path).stem, subject, day]
    return "-".join(part for part in parts if part) + f".{ending}"
