"""Invented web archives, as answers for a `Web`, and the captures that tests put in them."""

import datetime as dt
import io
import re
from email.utils import format_datetime, parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter
from web import Reply


class Shot(NamedTuple):
    """One capture."""

    url: str
    date: str
    body: str = "<p>Some words"
    status: int = 200
    headers: dict | None = None
    #: As wget writes one, which names its original by the digest alone.
    is_revisit: bool = False

    @property
    def time(self):
        return utc(self.date)

    @property
    def timestamp(self):
        return f"{self.time:%Y%m%d%H%M%S}"


def utc(date):
    return dt.datetime.fromisoformat(date).replace(tzinfo=dt.UTC)


def moved(url, date, target, status=301):
    return Shot(url, date, "", status, {"Location": target})


def key(url):
    return re.sub(r"^(https?://)?(www\.)?", "", url.lower()).rstrip("/")


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def rows(crawl, *columns):
    """For each URL, its outcome and these columns."""
    return {url: tuple(rest) for url, *rest in crawl.pages.select("url", "outcome", *columns).rows()}


def write_warc(path, shots):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for shot in shots:
            body = shot.body.encode()
            headers = {"Content-Type": "text/html", "Content-Length": str(len(body)), **(shot.headers or {})}
            head = StatusAndHeaders(f"{shot.status} Status", list(headers.items()), protocol="HTTP/1.1")
            date = {"WARC-Date": f"{shot.time:%Y-%m-%dT%H:%M:%SZ}"}
            record = writer.create_warc_record(
                shot.url, "response", io.BytesIO(body), http_headers=head, warc_headers_dict=date
            )
            if shot.is_revisit:
                fields = {**date, "WARC-Payload-Digest": record.rec_headers["WARC-Payload-Digest"]}
                record = writer.create_warc_record(shot.url, "revisit", http_headers=head, warc_headers_dict=fields)
            writer.write_record(record)


class Wayback:
    """Answers as the Wayback Machine does: it redirects to the nearest capture, whatever its spelling."""

    def __init__(self, shots, rows_at_a_time=1000):
        self.shots, self.rows_at_a_time = list(shots), rows_at_a_time

    def __call__(self, request):
        if urlsplit(request.url).path == "/cdx/search/cdx":
            return self.index(query_of(request.url))
        asked = re.fullmatch(r"\w+://[^/]+/web/(\d{14})id_/(.+)", request.url)
        shot = asked and self.nearest(asked[2], dt.datetime.strptime(asked[1] + "Z", "%Y%m%d%H%M%S%z"))
        if not shot:
            return Reply("not in the archive", 404)
        if shot.timestamp != asked[1]:
            return Reply("", 302, {"Location": f"/web/{shot.timestamp}id_/{shot.url}"})
        return self.replay(shot)

    def nearest(self, url, time):
        shots = [shot for shot in self.shots if key(shot.url) == key(url)]
        return min(shots, key=lambda shot: abs(shot.time - time), default=None)

    def replay(self, shot):
        headers = {f"X-Archive-Orig-{name}": value for name, value in (shot.headers or {}).items()}
        if target := headers.pop("X-Archive-Orig-Location", None):
            headers["Location"] = f"/web/{shot.timestamp}id_/{urljoin(shot.url, target)}"
        headers["Memento-Datetime"] = format_datetime(shot.time, usegmt=True)
        headers["Link"] = f'<{shot.url}>; rel="original"'
        return Reply(shot.body, shot.status, headers)

    def index(self, query):
        wanted = key(query["url"])
        lines = sorted(
            f"{key(shot.url)} {shot.timestamp} {shot.url} text/html {shot.status} DIGEST -"
            for shot in self.shots
            if (key(shot.url) == wanted if query["matchType"] == "exact" else key(shot.url).startswith(wanted))
            and query.get("from", "0") <= shot.timestamp <= query.get("to", "9")
        )
        start = int(query.get("resumeKey", 0))
        end = start + self.rows_at_a_time
        return "\n".join(lines[start:end] + (["", str(end)] if end < len(lines) else []))


class TimeGate(Wayback):
    """Speaks only Memento, under /gate/."""

    def __call__(self, request):
        _, _, _, kind, rest = request.url.split("/", 4)
        date = request.headers["Accept-Datetime"]
        if kind == "gate" and date and (shot := self.nearest(rest, parsedate_to_datetime(date))):
            place = f"/copy/{self.shots.index(shot)}"
            return Reply("", 302, {"Location": place, "Link": f'</map/{rest}>; rel="timemap"'})
        if kind == "copy":
            return self.replay(self.shots[int(rest)])
        if kind == "map":
            dates = [format_datetime(shot.time, usegmt=True) for shot in self.shots if key(shot.url) == key(rest)]
            return ",\n".join(f'</copy/x>; rel="memento"; datetime="{date}"' for date in dates)
        return Reply("no such thing", 404)
