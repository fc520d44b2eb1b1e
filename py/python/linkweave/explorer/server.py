"""The explorer in a browser tab. It answers only on loopback, and only to whoever has its token."""

from __future__ import annotations

import json
import secrets
import socketserver
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qs

from linkweave.explorer.page import page
from linkweave.explorer.requests import answer, title
from linkweave.explorer.study import Study

#: Room for two files of 100 MB, in Base64.
MAX_BODY = 280_000_000
#: Python refuses to read a number that has thousands of digits.
MAX_LENGTH_DIGITS = 19


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    # On Windows this would let another program take the port too.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, study: Study, port: int = 0) -> None:
        self.study = study
        self.page = page(f"{title(study)} · linkweave").encode()
        self.token = secrets.token_urlsafe(24)
        self._tickets: list[str] = []
        super().__init__(("127.0.0.1", port), Handler)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/?token={self.token}"

    def url_for_one_visit(self) -> str:
        """Make an address that works once. Other users of the machine can read a browser's command line."""
        self._tickets = [secrets.token_urlsafe(24)]
        return f"http://127.0.0.1:{self.port}/?ticket={self._tickets[0]}"

    def redeem_ticket(self, given: str) -> bool:
        if not any(_is_same(given, ticket) for ticket in self._tickets):
            return False
        self._tickets = []
        return True

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A tab may be closed at any time.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    timeout = 60
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        given = {name: values[0] for name, values in parse_qs(query).items()}
        if not self._is_from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN, "This address is not the explorer's own.")
        elif self.server.redeem_ticket(given.get("ticket", "")):
            self._send(HTTPStatus.SEE_OTHER, "text/plain", b"", location=self.server.url)
        elif not _is_same(given.get("token", ""), self.server.token):
            self._refuse(HTTPStatus.FORBIDDEN, "Open the whole address that linkweave explore printed, with its token.")
        elif path != "/":
            self._refuse(HTTPStatus.NOT_FOUND, "There is no such page.")
        else:
            self._send(HTTPStatus.OK, "text/html", self.server.page)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self._is_from_our_page():
            self._refuse(HTTPStatus.FORBIDDEN, "This request did not come from the explorer's own page.")
        # The token is not in a cookie, because a browser would also send that to the programs on other ports.
        elif not _is_same(self.headers.get("Authorization", ""), f"Bearer {self.server.token}"):
            self._refuse(HTTPStatus.FORBIDDEN, "linkweave explore was started again. Open the address that it printed.")
        elif not (length.isdecimal() and len(length) <= MAX_LENGTH_DIGITS and int(length) <= MAX_BODY):
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The request is too large.")
        else:
            self._answer(self.rfile.read(int(length)))

    def _answer(self, body: bytes) -> None:
        try:
            arguments = json.loads(body)
        except (ValueError, RecursionError):
            arguments = None
        if not isinstance(arguments, dict):
            self._refuse(HTTPStatus.BAD_REQUEST, "The request is not a JSON object.")
            return
        reply = answer(self.server.study, self.path.removeprefix("/api/"), arguments)
        self._send(HTTPStatus.OK, "application/json", json.dumps(reply, separators=(",", ":")).encode())

    def _is_from_our_page(self) -> bool:
        """A web page can point a name of its own at loopback, or post to it, but cannot forge these headers."""
        hosts = self.headers.get_all("Host", [])
        if hosts not in ([f"127.0.0.1:{self.server.port}"], [f"localhost:{self.server.port}"]):
            return False
        return all(origin == f"http://{hosts[0]}" for origin in self.headers.get_all("Origin", []))

    def _refuse(self, status: HTTPStatus, cause: str) -> None:
        # The body may not have been read.
        self.close_connection = True
        self._send(status, "text/plain", cause.encode())

    def _send(self, status: HTTPStatus, media_type: str, body: bytes, location: str | None = None) -> None:
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.send_header("X-Content-Type-Options", "nosniff")
        if location:
            self.send_header("Location", location)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing is logged, as an address holds the token."""


def _is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
