"""A small invented web, on which you can try the crawler, the corpus and the scraper without a network.

The demo web is a proxy that runs on this machine. It answers for all its sites itself, and sends nothing to the real
web. The names of all its sites end in `.example`.
"""

from __future__ import annotations

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

from linkweave._html import card
from linkweave.demo import archive, river, sequel, sites
from linkweave.demo.pages import NOT_FOUND, UNAVAILABLE, Page
from linkweave.demo.warc_files import write_warcs

__all__ = ["DemoWeb", "start", "write_warcs"]

#: How often the server checks whether it should stop.
_POLL_SECONDS = 0.05

_running: DemoWeb | None = None


class DemoWeb:
    """The demo web, while it runs. `start` gives this object.

    If you use it in a `with` block, it stops at the end of the block.

    Attributes:
        urls: The home pages of the actors in an invented dispute over a dam. Use them as start pages.
        archive: The URL of a web archive, to give as the option `archive`. It captured the demo web on 2025-03-03 and
            on 2026-03-09.
        proxy: The address of the proxy. To use the demo web from another program, set `HTTP_PROXY` to this address.
    """

    def __init__(self, port: int = 0) -> None:
        self._server = _Server(("127.0.0.1", port), _Handler)
        self.proxy = f"http://127.0.0.1:{self._server.server_port}"
        self.archive = f"{self.proxy}{archive.PATH}"
        self.urls = [actor.home for actor in river.ACTORS]

        settings = {"HTTP_PROXY": self.proxy, "NO_PROXY": "localhost,127.0.0.1"}
        settings |= {name.lower(): value for name, value in settings.items()}
        self._before = {name: os.environ.get(name) for name in settings}
        os.environ.update(settings)
        threading.Thread(target=self._server.serve_forever, args=[_POLL_SECONDS], daemon=True).start()

    def page(self, url: str) -> str:
        """Give the HTML of a page, as you would save it from a browser.

        Args:
            url: The address of the page.

        Returns:
            The HTML, as text.
        """
        return self._server.find(url).body

    def later(self) -> None:
        """Switch to the demo web of a year later.

        By then, some actors have changed their words, and two have changed sides.
        """
        self._server.pages = sites.later()
        self._server.is_later = True

    def earlier(self) -> None:
        """Switch back to the demo web as it was at the start."""
        self._server.pages = sites.first()
        self._server.is_later = False

    def stop(self) -> None:
        """Stop the demo web, so that crawls reach the real web again."""
        global _running
        if _running is self:
            _running = None
            self._server.shutdown()
            self._server.server_close()
            for name, value in self._before.items():
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        state = f"at {self.proxy}" if _running is self else "stopped"
        hosts = {urlsplit(url).hostname for url in self._server.pages}
        when = " a year later" if self._server.is_later else ""
        return f"<DemoWeb: {len(hosts)} invented sites{when}, {state}>"

    def _repr_html_(self) -> str:
        return card(self)


def start(port: int = 0) -> DemoWeb:
    """Start the demo web, unless it is already running.

    Until you call `stop` on the result, the demo web answers all the `http://` requests of this Python process.

    Args:
        port: The port on which it listens. By default any free port is used.

    Returns:
        The `DemoWeb` that is running.
    """
    global _running
    if _running is None:
        _running = DemoWeb(port)
    return _running


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.pages = sites.first()
        self.is_later = False
        self.archive = archive.Archive()
        self.refused_once: set[str] = set()

    def find(self, url: str) -> Page:
        parts = urlsplit(url)
        host = (parts.hostname or "").removeprefix("www.")
        path = parts.path or "/"
        if not host.endswith(".example"):
            return Page("The demo web has only .example hosts. Stop it to reach the real web.", 502)
        if self.is_later and host == sequel.DOWN:
            return UNAVAILABLE
        return self.pages.get(f"http://{host}{path}", NOT_FOUND)

    def handle_error(self, *_: Any) -> None:
        """Print nothing, because a crawl that is cancelled simply closes its connections."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def do_GET(self) -> None:
        if self.path.startswith(archive.PATH):
            self._send(*self.server.archive.answer(self.path))
            return
        page = self.server.find(self.path)
        if page.is_rate_limited and self.path not in self.server.refused_once:
            self.server.refused_once.add(self.path)
            page = Page("Too many requests", 429)
        self._send(page, {})

    def _send(self, page: Page, headers: dict[str, str]) -> None:
        body = page.body.encode()
        self.send_response(page.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Type", page.media_type)
        self.send_header("Content-Length", str(len(body)))
        if page.location:
            self.send_header("Location", page.location)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass
