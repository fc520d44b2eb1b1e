"""Telling the user when a corpus was crawled, if the dates that they compare have no crawl between them."""

from __future__ import annotations

import datetime as dt
from typing import TYPE_CHECKING

from linkweave._dates import EPOCH, PRECISIONS, format_distinctly, format_time, start_of

if TYPE_CHECKING:
    from linkweave.corpus._reading import Reading

DAY_MEANS_ITS_END = "A day, a month or a year means its end, so 2025 is 31 December 2025"


def advice_on_dates(corpus: Reading) -> str:
    days = [EPOCH + dt.timedelta(milliseconds=time) for time in corpus._native.days_in_files()]
    if not days:
        return _advice_on_crawls(corpus)
    rest = DAY_MEANS_ITS_END if corpus.jobs().is_empty() else _advice_on_crawls(corpus)
    return f"The captures from archive files date from {_listed(days)}. {rest}"


def _advice_on_crawls(corpus: Reading) -> str:
    import polars as pl

    jobs = corpus.jobs().drop_nulls("started_at")
    if ends := jobs["until"].drop_nulls().unique().sort().to_list():
        dates = ", ".join(format_distinctly(ends))
        return f"The windows of the corpus's crawls in web archives end on {dates}. {DAY_MEANS_ITS_END}"

    spans = jobs.group_by("step").agg(start=pl.min("started_at"), end=pl.max("ended_at")).sort("start")
    if spans.is_empty():
        # Pages that were saved by hand have no job.
        saved = corpus.pages(crawled=True, text=False)["fetched_at"].drop_nulls()
        if saved.is_empty():
            return "The corpus has not been crawled"
        return f"The corpus's pages date from {_listed(saved.unique().sort().to_list())}. {DAY_MEANS_ITS_END}"

    advice = f"The corpus was crawled on {_listed(spans['start'].to_list())}. {DAY_MEANS_ITS_END}"
    advice += ". A second crawl fetches the pages again only with crawl(refresh=True)"
    between = _date_between(spans["end"][-2], spans["start"][-1]) if len(spans) > 1 else None
    return advice if between is None else f'{advice}. To see what the last crawl found, compare from "{between}"'


def _listed(times: list[dt.datetime], most: int = 6) -> str:
    if len(times) <= most:
        return f"{', '.join(format_distinctly(times, 'minutes'))} (UTC)"
    first, *last = format_distinctly([times[0], *times[1 - most :]], "minutes")
    return f"{first}, …, {', '.join(last)} (UTC)"


def _date_between(end: dt.datetime | None, start: dt.datetime) -> str | None:
    """The shortest way to write a date after one crawl and before the next, unless they overlap."""
    if end is None:
        return None
    if end.date() < start.date():
        return format_time(end, "days")
    for precision in PRECISIONS[1:]:
        text = format_time(start - dt.timedelta(milliseconds=1), precision)
        if start_of(text) >= end:
            return text
    return None
