"""The demo web's own archive, which answers as pywb does. It captured every page in each of the web's two states."""

import datetime as dt
import json
import re
from email.utils import format_datetime
from urllib.parse import parse_qs, urlsplit

from linkweave.demo import sequel, sites
from linkweave.demo.pages import NOT_FOUND, Page

PATH = "/archive/"
TIMESTAMP = "%Y%m%d%H%M%S"
FIRST = dt.datetime(2025, 3, 3, 12, tzinfo=dt.UTC)
LATER = dt.datetime(2026, 3, 9, 12, tzinfo=dt.UTC)
NO_CAPTURE = Page("<title>The archive has no capture of this page</title>", 404)


class Archive:
    def __init__(self) -> None:
        first = sites.first()
        later = dict.fromkeys(first, NOT_FOUND) | sites.later()
        #: For each URL, its captures by date.
        self.captures: dict[str, dict[dt.datetime, Page]] = {url: {FIRST: page} for url, page in first.items()}
        for url, page in later.items():
            if urlsplit(url).hostname != sequel.DOWN:
                self.captures.setdefault(url, {})[LATER] = page

    def answer(self, path: str) -> tuple[Page, dict[str, str]]:
        """The answer to a request, and the headers that make it a capture."""
        if path.startswith(f"{PATH}cdx?"):
            return self._index(parse_qs(urlsplit(path).query)), {}
        asked = re.fullmatch(rf"{PATH}([0-9]{{14}})id_/(.+)", path)
        if not asked or (url := _spelt_as_captured(asked[2])) not in self.captures:
            return NO_CAPTURE, {}
        wanted = dt.datetime.strptime(asked[1], TIMESTAMP).replace(tzinfo=dt.UTC)
        date = min(self.captures[url], key=lambda date: abs(date - wanted))
        headers = {"Memento-Datetime": format_datetime(date, usegmt=True), "Link": f'<{url}>; rel="original"'}
        return self.captures[url][date], headers

    def _index(self, query: dict[str, list[str]]) -> Page:
        """Give all the rows of a host, and leave it to the crawler to choose among them."""
        host = urlsplit(_spelt_as_captured(query.get("url", [""])[0])).hostname
        rows = [
            json.dumps({"url": url, "timestamp": date.strftime(TIMESTAMP), "status": str(page.status)})
            for url, captures in self.captures.items()
            if f".{urlsplit(url).hostname}".endswith(f".{host}")
            for date, page in captures.items()
        ]
        return Page("\n".join(rows), media_type="text/x-ndjson")


def _spelt_as_captured(url: str) -> str:
    return "http://" + re.sub(r"^(https?://)?(www\.)?", "", url)
