"""The files that a screen can download."""

from __future__ import annotations

from pathlib import Path

from linkweave._tables import write_table
from linkweave.errors import LinkweaveError
from linkweave.explorer.files import download
from linkweave.explorer.network import graph_of
from linkweave.explorer.study import Json, Study

#: A file passes through the browser's memory.
MAX_ROWS = 500_000


def export_entities(study: Study, format: str, statuses: list[str], date: str | None) -> Json:
    _check_format(format, "csv", "json")
    return download(_name(study, "entities", date, format), lambda path: study.at(date).export(path, statuses))


def export_network(study: Study, format: str, statuses: list[str], date: str | None, look: Json) -> Json:
    """The whole network, however much of it is drawn, with all its tags."""
    _check_format(format, "gexf", "graphml", "html")
    graph = graph_of(study, statuses, date, look["links"])
    return download(
        _name(study, "network", date, format), lambda path: graph.write(path, color=look["color"], size=look["size"])
    )


def export_table(study: Study, table: str, statuses: list[str], date: str | None, id: int | None = None) -> Json:
    """Pages or links, of one entity or else of those with these statuses; or the jobs, or the history."""
    _check_format(table, "pages", "links", "jobs", "history")
    corpus = study.at(date)
    ids = corpus.entities(statuses, quiet=True) if id is None else id
    if table == "pages":
        rows = corpus.pages(ids, text=False, limit=MAX_ROWS + 1).drop("text", "html")
    elif table == "links":
        rows = corpus.links(ids, limit=MAX_ROWS + 1)
    else:
        rows = corpus.jobs() if table == "jobs" else corpus.history()
    if len(rows) > MAX_ROWS:
        raise LinkweaveError(
            f"there are over {MAX_ROWS:,} rows. The command `linkweave corpus {table}` writes them all"
        )
    name = _name(study, table if id is None else f"{table}-of-{int(id)}", date, "csv")
    return download(name, lambda path: write_table(rows, path, excel=True))


def _check_format(given: str, *known: str) -> None:
    if given not in known:
        raise LinkweaveError(f"{given!r} cannot be exported")


def _name(study: Study, subject: str, date: str | None, ending: str) -> str:
    day = "".join(sign for sign in date or "" if sign.isdigit() or sign == "-")
    return "-".join(filter(None, [Path(study.corpus.path).stem, subject, day])) + f".{ending}"
