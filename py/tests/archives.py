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


class Capture(NamedTuple):
    """What a site answered for one URL at one time."""

    url: str
    date: str
    body: str = "<p>Some words"
    status: int = 200
    headers: dict | None = None
    #: Whether to write a revisit record as wget does, which names its original only by the digest.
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
    return Capture(url, date, "", status, {"Location": target})


def url_key(url):
    """What the spellings of a URL have in common. Archives look URLs up by such a key."""
    return re.sub(r"^(https?://)?(www\.)?", "", url.lower()).rstrip("/")


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


def outcomes_by_url(crawl, *columns):
    """For each URL, its outcome and these columns."""
    return {url: tuple(rest) for url, *rest in crawl.pages.select("url", "outcome", *columns).rows()}


def write_warc(path, captures):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for capture in captures:
            body = capture.body.encode()
            headers = {"Content-Type": "text/html", "Content-Length": str(len(body)), **(capture.headers or {})}
            head = StatusAndHeaders(f"{capture.status} Status", list(headers.items()), protocol="HTTP/1.1")
            date = {"WARC-Date": f"{capture.time:%Y-%m-%dT%H:%M:%SZ}"}
            record = writer.create_warc_record(
                capture.url, "response", io.BytesIO(body), http_headers=head, warc_headers_dict=date
            )
            if capture.is_revisit:
                fields = {**date, "WARC-Payload-Digest": record.rec_headers["WARC-Payload-Digest"]}
                record = writer.create_warc_record(capture.url, "revisit", http_headers=head, warc_headers_dict=fields)
            writer.write_record(record)


class Wayback:
    """Answers as the Wayback Machine does: it redirects to the nearest capture, whatever its spelling."""

    def __init__(self, captures, rows_at_a_time=1000):
        self.captures = list(captures)
        self.rows_at_a_time = rows_at_a_time

    def __call__(self, request):
        if urlsplit(request.url).path == "/cdx/search/cdx":
            return self.index(query_of(request.url))
        asked = re.fullmatch(r"\w+://[^/]+/web/(\d{14})id_/(.+)", request.url)
        capture = asked and self.nearest(asked[2], dt.datetime.strptime(asked[1] + "Z", "%Y%m%d%H%M%S%z"))
        if not capture:
            return Reply("not in the archive", 404)
        if capture.timestamp != asked[1]:
            return Reply("", 302, {"Location": f"/web/{capture.timestamp}id_/{capture.url}"})
        return self.replay(capture)

    def nearest(self, url, time):
        captures = [capture for capture in self.captures if url_key(capture.url) == url_key(url)]
        return min(captures, key=lambda capture: abs(capture.time - time), default=None)

    def replay(self, capture):
        headers = {f"X-Archive-Orig-{name}": value for name, value in (capture.headers or {}).items()}
        if target := headers.pop("X-Archive-Orig-Location", None):
            headers["Location"] = f"/web/{capture.timestamp}id_/{urljoin(capture.url, target)}"
        headers["Memento-Datetime"] = format_datetime(capture.time, usegmt=True)
        headers["Link"] = f'<{capture.url}>; rel="original"'
        return Reply(capture.body, capture.status, headers)

    def index(self, query):
        wanted = url_key(query["url"])
        lines = []
        for capture in self.captures:
            key = url_key(capture.url)
            matches = key == wanted if query["matchType"] == "exact" else key.startswith(wanted)
            if matches and query.get("from", "0") <= capture.timestamp <= query.get("to", "9"):
                lines.append(f"{key} {capture.timestamp} {capture.url} text/html {capture.status} DIGEST -")
        lines.sort()

        start = int(query.get("resumeKey", 0))
        end = start + self.rows_at_a_time
        part = lines[start:end]
        if end < len(lines):
            # After an empty line comes the key with which to ask for the rest.
            part += ["", str(end)]
        return "\n".join(part)


class TimeGate(Wayback):
    """An archive that has only the Memento protocol, under /gate/."""

    def __call__(self, request):
        _, _, _, kind, rest = request.url.split("/", 4)
        date = request.headers["Accept-Datetime"]
        if kind == "gate" and date and (capture := self.nearest(rest, parsedate_to_datetime(date))):
            place = f"/copy/{self.captures.index(capture)}"
            return Reply("", 302, {"Location": place, "Link": f'</map/{rest}>; rel="timemap"'})
        if kind == "copy":
            return self.replay(self.captures[int(rest)])
        if kind == "map":
            dates = [
                format_datetime(capture.time, usegmt=True)
                for capture in self.captures
                if url_key(capture.url) == url_key(rest)
            ]
            return ",\n".join(f'</copy/x>; rel="memento"; datetime="{date}"' for date in dates)
        return Reply("no such thing", 404)
