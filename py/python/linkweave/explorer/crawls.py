"""Checking start pages, and starting and following crawls."""

from __future__ import annotations

from typing import Any

import polars as pl

from linkweave import _defaults
from linkweave.errors import LinkweaveError
from linkweave.explorer.study import Json, Study, rows_of
from linkweave.explorer.table import with_names

#: The options in the form. Those that name a file or a program, or give a permission, come only from the Python call.
FORM_OPTIONS = ["depth", "max_pages", "delay", "refresh", "browser", "archive", "at"]
ARCHIVES = ["wayback", "arquivo", "commoncrawl"]


def crawl_form(study: Study) -> Json:
    """The first values of the form, and the archives that it offers."""
    options = _defaults.CRAWLER | {"refresh": False, "delay": None} | study.crawl_options
    values = {name: options[name] for name in FORM_OPTIONS}
    if values["at"] is not None:
        values["at"] = str(values["at"])
    return {"values": values, "archives": _archives(study)}


def _archives(study: Study) -> list[str]:
    own = study.crawl_options.get("archive")
    return ARCHIVES if own is None or own in ARCHIVES else [*ARCHIVES, own]


def _options(study: Study, form: Json) -> dict[str, Any]:
    if unknown := [name for name in form if name not in FORM_OPTIONS]:
        raise LinkweaveError(f"the form has no option {unknown[0]!r}")
    if form.get("archive") not in (None, *_archives(study)):
        raise LinkweaveError(f"the form has no archive {form['archive']!r}")
    options = study.crawl_options | form
    if options.get("archive") is None:
        options |= {"at": None, "window": None}
    # No `max_pages` means no limit, and any other empty box means the default.
    return {name: value for name, value in options.items() if value is not None or name == "max_pages"}


def check(study: Study, ids: list[int], form: Json) -> list[Json]:
    checks = study.corpus.check(ids, **_options(study, form))
    if "other" in checks.columns:
        checks = with_names(study, checks, "other")
    return rows_of(checks)


def crawl(study: Study, ids: list[int], form: Json) -> None:
    study.corpus.crawl(ids, **_options(study, form), wait=False)


def cancel(study: Study, job: int | None) -> None:
    study.corpus.cancel(job=job)


def retry(study: Study, job: int | None) -> None:
    # A job keeps the settings that the form gave it.
    options = {name: value for name, value in study.crawl_options.items() if name not in (*FORM_OPTIONS, "window")}
    study.corpus.retry(job=job, wait=False, **options)


def jobs(study: Study, limit: int) -> Json:
    """List the running jobs first, and then the latest crawls. Within a crawl, jobs with a problem come first."""
    found = study.corpus.jobs()
    status = pl.col("status")
    has_problem = (status != "finished") | pl.col("suspicious")
    ordered = found.sort(
        status == "running", status == "pending", "step", has_problem, descending=True, maintain_order=True
    )
    rows = rows_of(ordered.head(limit))
    counts = found["status"].alias("value").value_counts().sort("value")
    return {"total": len(found), "counts": rows_of(counts), "rows": rows}
