"""An entity's own page, the search in the text, and the history."""

from __future__ import annotations

import polars as pl

from linkweave.errors import LinkweaveError
from linkweave.explorer.importing import stems_of
from linkweave.explorer.study import Json, Study, rows_of
from linkweave.explorer.table import with_names

#: The most letters of a page's text that are shown.
MAX_TEXT = 20_000
#: The most prefixes of an entity for which stems are offered, and the most pages from which they are taken.
MAX_STEMMED = 20


def entity(study: Study, id: int, date: str | None) -> Json | None:
    """Describe an entity. Give None if it is gone, or was not yet known at that date."""
    try:
        found = study.at(date).entities("all", ids=id, quiet=True)
    except LinkweaveError:
        # If the error was about the file and not the entity, this call raises it again.
        study.corpus.revision()
        return None
    if found.is_empty():
        return None
    columns = study.category_columns(found)
    (row,) = rows_of(found[:, : found.width - len(columns)])
    row["values"] = [{"category": name, "value": found[column][0]} for name, column in columns.items()]
    return row


def ties(study: Study, id: int, date: str | None, direction: str, limit: int) -> Json:
    found = study.cached(("ties", id, date), lambda: study.at(date).ties(id)).filter(direction=direction)
    return {"total": len(found), "rows": rows_of(found.head(limit))}


def links(study: Study, source: int, target: int, date: str | None, limit: int) -> list[Json]:
    return rows_of(study.at(date).links(source, target, limit=limit).select("source", "target", "text", "place"))


def pages(study: Study, id: int, date: str | None, search: str, limit: int) -> list[Json]:
    found = study.at(date).pages(id, search=search or None, text=False, limit=limit)
    return rows_of(found.select("url", "title", "crawled", "indegree", "outcome", "error"))


def captures(study: Study, url: str, date: str | None) -> list[Json]:
    found = study.at(date).captures(url)
    text = pl.when("counts").then(pl.col("text").str.slice(0, MAX_TEXT))
    return rows_of(found.select("fetched_at", "source", "counts", "status", "outcome", "error", text))


def boundaries(study: Study, id: int) -> Json:
    """Each prefix, with the stems along which it can move: those of a start page or a well-cited page under it."""
    corpus = study.corpus
    (row,) = corpus.entities("all", ids=id, quiet=True).iter_rows(named=True)
    urls = [*row["start_pages"][:MAX_STEMMED], *corpus.pages(id, text=False, limit=MAX_STEMMED)["url"]]
    chains = [corpus.boundaries(url) for url in urls]

    prefixes = []
    for position, prefix in enumerate(row["prefixes"]):
        longest: list[str] = []
        if position < MAX_STEMMED:
            through_prefix = [chain for chain in [*chains, corpus.boundaries(prefix)] if prefix in chain]
            longest = max(through_prefix, key=len, default=[])
        prefixes.append({"prefix": prefix, "stems": stems_of(longest)})
    return {"prefixes": prefixes, "start_pages": row["start_pages"]}


def search(study: Study, query: str, statuses: list[str], date: str | None, navigation: bool, limit: int) -> list[Json]:
    hits = study.at(date).search(query, statuses, navigation=navigation, limit=limit, snippets=None)
    return rows_of(with_names(study, hits, "entity"))


def history(study: Study, limit: int) -> Json:
    steps = study.corpus.history()
    rows = rows_of(steps.reverse().head(limit).drop("settings"))
    return {"total": len(steps), "rows": rows}


def rules(study: Study) -> list[Json]:
    return rows_of(study.corpus.rules())
