"""The table of entities. Only the rows that are asked for go to the browser."""

from __future__ import annotations

import json

import polars as pl

from linkweave._native import STATUS_COLORS
from linkweave.corpus._arguments import STATUSES
from linkweave.explorer.study import Json, Study, rows_of

MAX_ROWS = 500
#: The most prefixes that a row shows.
MAX_PREFIXES = 5
#: The most values of one category that are offered, and the most names of a selection that are listed.
MAX_LISTED = 200
EVERY_ENTITY: Json = {"statuses": STATUSES}


def matching(study: Study, filter: Json) -> pl.DataFrame:
    """The entities that pass the screen's filters."""
    conditions = [(condition["category"], condition["value"]) for condition in filter.get("tags", [])]
    tagged = {category: value for category, value in conditions if value is not None}
    lacking = [category for category, value in conditions if value is None]
    # A condition with no category and no value asks for the entities that have no tag at all.
    untagged = True if None in lacking else lacking
    search = filter.get("search") or None
    crawled = filter.get("crawled")
    date = filter.get("date")
    # Filters that only spell the same thing in other ways share one table.
    key = ("entities", json.dumps([filter["statuses"], search, conditions, crawled, date]))
    return study.cached(
        key, lambda: study.at(date).entities(filter["statuses"], search, tagged, untagged, crawled, quiet=True)
    )


def with_names(study: Study, rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Add a column of names for each of these columns of ids, such as `entity_name` for `entity`."""
    for column in columns:
        entities = study.corpus.entities("all", ids=rows[column].unique(), quiet=True)
        names = entities.select(pl.col("id").alias(column), pl.col("name").alias(f"{column}_name"))
        rows = rows.join(names, column, how="left", maintain_order="left")
    return rows


def _in_order(study: Study, filter: Json, order: Json) -> pl.DataFrame:
    def sort() -> pl.DataFrame:
        entities = matching(study, filter)
        if order["column"] not in entities.columns:
            return entities
        key = entities[order["column"]].alias("key")
        if key.dtype == pl.List:
            key = key.list.join(" ").replace("", None)
        if key.dtype == pl.String:
            key = key.str.to_lowercase().str.normalize("NFKD")
        return entities.sort(key, descending=order["descending"], nulls_last=True, maintain_order=True)

    return study.cached(("in order", json.dumps([filter, order], sort_keys=True)), sort)


def overview(study: Study, date: str | None = None) -> Json:
    corpus = study.corpus
    figures = study.at(date).overview().row(0, named=True)
    colors = dict(STATUS_COLORS)
    return {
        "statuses": [{"name": status, "count": figures[status], "color": colors[status]} for status in STATUSES],
        # What is left to crawl does not depend on the date that is shown.
        "not_crawled": corpus.overview()["not_crawled"].item() if date else figures["not_crawled"],
        "crawled_pages": figures["crawled_pages"],
        "running": figures["running"],
        "to_retry": figures["to_retry"],
        "undo": _in_brief(corpus.last_step()),
        "redo": _in_brief(corpus.last_undone()),
    }


def _in_brief(step: Json | None) -> Json | None:
    return None if step is None else {name: step[name] for name in ("step", "action", "summary")}


def rows(study: Study, filter: Json, order: Json, offset: int, limit: int) -> Json:
    entities = _in_order(study, filter, order)
    columns = study.category_columns(entities)
    offset = max(min(offset, len(entities) - limit), 0)
    part = entities.slice(offset, min(limit, MAX_ROWS))
    own = part.select("id", "name", "status", "indegree", "outdegree", "crawled_pages", "crawl_status", "home_page")
    own = own.with_columns(part["tags"], prefixes=part["prefixes"].list.head(MAX_PREFIXES))
    found = rows_of(own)
    for position, row in enumerate(found):
        row["values"] = [part[column][position] for column in columns.values()]
    categories = [{"name": name, "column": column} for name, column in columns.items()]
    return {"total": len(entities), "offset": offset, "rows": found, "categories": categories}


def ids(study: Study, filter: Json, order: Json, start: int = 0, end: int | None = None) -> list[int]:
    """The ids of all the rows, or of a range of rows."""
    return _in_order(study, filter, order)["id"][start:end].to_list()


def position(study: Study, filter: Json, order: Json, id: int) -> int | None:
    return _in_order(study, filter, order)["id"].index_of(id)


def still_passing(study: Study, filter: Json, ids: list[int]) -> list[int]:
    passing = set(matching(study, filter)["id"].to_list())
    return [id for id in ids if id in passing]


def tags(study: Study) -> Json:
    """The tags that are in use."""
    return _tags_among(study, matching(study, EVERY_ENTITY))


def selection(study: Study, ids: list[int]) -> Json:
    """What some entities have in common."""
    wanted = pl.DataFrame({"id": ids}, {"id": pl.Int64})
    entities = wanted.join(matching(study, EVERY_ENTITY), "id", maintain_order="left")
    return {
        "statuses": _counts(entities["status"]),
        "tags": _tags_among(study, entities),
        "first": rows_of(entities.head(MAX_LISTED).select("id", "name")),
    }


def _tags_among(study: Study, entities: pl.DataFrame) -> Json:
    categories = []
    for name, column in study.category_columns(entities).items():
        categories.append({"name": name, "column": column, "values": _counts(entities[column])})
    free = entities["tags"].filter(entities["tags"].list.len() > 0).explode()
    return {"categories": categories, "free": _counts(free)}


def _counts(values: pl.Series) -> list[Json]:
    counts = values.alias("value").drop_nulls().value_counts()
    return rows_of(counts.sort("count", "value", descending=[True, False]).head(MAX_LISTED))
