"""Reading the dates that users give, and writing dates for them. All times are in UTC."""

from __future__ import annotations

import calendar
import datetime as dt
import re
from numbers import Integral
from typing import TypeAlias

from linkweave.errors import LinkweaveError

#: Text such as "2019-06-30" or "2019-06-30 14:00", a date or a datetime.
Date: TypeAlias = "str | dt.date"

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
PRECISIONS = ("days", "minutes", "seconds", "milliseconds")


def end_of(date: Date) -> dt.datetime:
    """The last moment of a day, a month or a year. A date that has a time of day stays as it is."""
    return _span(date)[1]


def start_of(date: Date) -> dt.datetime:
    return _span(date)[0]


def milliseconds_of(time: dt.datetime) -> int:
    return (time - EPOCH) // dt.timedelta(milliseconds=1)


def end_in_milliseconds(date: Date | None) -> int | None:
    """The end of a date, as the native code takes it."""
    return None if date is None else milliseconds_of(end_of(date))


def format_briefly(time: dt.datetime) -> str:
    """Write a time for a message. At the start or the end of a day, write only the day."""
    return f"{time:%Y-%m-%d}" if time.time() in (dt.time.min, dt.time.max) else f"{time:%Y-%m-%d %H:%M:%S}"


def format_time(time: dt.datetime, precision: str) -> str:
    return f"{time:%Y-%m-%d}" if precision == "days" else time.replace(tzinfo=None).isoformat(" ", precision)


def format_distinctly(times: list[dt.datetime], coarsest: str = "days") -> list[str]:
    """Write some times with just enough precision to tell them apart."""
    for precision in PRECISIONS[PRECISIONS.index(coarsest) :]:
        texts = [format_time(time, precision) for time in times]
        if len(set(texts)) == len(set(times)):
            break
    return texts


def _span(date: Date) -> tuple[dt.datetime, dt.datetime]:
    if isinstance(date, Integral) and re.fullmatch("[0-9]{4}", str(date)):
        raise LinkweaveError(f'a date cannot be a number: write the year in quotes, as "{date}"')
    first, last = _read(date.strip()) if isinstance(date, str) else (date, date)
    # pandas' missing date is a date that differs from itself.
    if not isinstance(first, dt.date) or first != first:
        raise LinkweaveError(f"a date must be text, a date or a datetime, not {date!r}")
    if first.year < EPOCH.year or _in_utc(first, dt.time.min) < EPOCH:
        raise LinkweaveError(f"the date {first:%Y-%m-%d} is older than the web")
    return _in_utc(first, dt.time.min), _in_utc(last, dt.time.max)


def _read(text: str) -> tuple[dt.date, dt.date]:
    """The first and the last day of a year or a month. Any other date is given twice."""
    try:
        if short := re.fullmatch(r"([0-9]{4})(?:-([0-9]{2}))?", text):
            year = int(short[1])
            last_month = int(short[2] or 12)
            last_day = calendar.monthrange(year, last_month)[1]
            return dt.date(year, int(short[2] or 1), 1), dt.date(year, last_month, last_day)
        if re.fullmatch("[0-9]{14}", text):
            # Web archives write a time in this way, in the address of a capture.
            text = f"{text[:8]}T{text[8:]}"
        date = dt.date.fromisoformat(text) if len(text) <= len("2019-06-30") else dt.datetime.fromisoformat(text)
    except ValueError:
        raise LinkweaveError(f"cannot read the date {text!r}: write it as 2019-06-30 or 2019-06-30 14:00") from None
    return date, date


def _in_utc(date: dt.date, time_of_day: dt.time) -> dt.datetime:
    time = date if isinstance(date, dt.datetime) else dt.datetime.combine(date, time_of_day)
    return time.astimezone(dt.UTC) if time.tzinfo else time.replace(tzinfo=dt.UTC)
