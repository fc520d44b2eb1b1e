"""A small web of invented hosts. One loopback server plays them all, and as a proxy it forwards nothing."""

import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit


class Reply(NamedTuple):
    #: Text, bytes, or pieces to send one by one.
    body: object = ""
    status: int = 200
    headers: dict | None = None


class Request(NamedTuple):
    url: str
    headers: object
    time: float
    body: bytes


def links(*targets):
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def redirect(target, status=302, **headers):
    return Reply("", status, {"Location": target, **{name.replace("_", "-"): value for name, value in headers.items()}})


def in_turn(*replies):
    """A page that gives these replies, and then the last one for ever."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


class Web(ThreadingHTTPServer):
    """`pages` maps a URL to a text, a `Reply`, None to hang up, or a function of the request that gives one."""

    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.requests, self.tls = {}, [], tls
        #: The reply for all other URLs.
        self.otherwise = Reply("no such page", 404)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """The crawler hangs up on endless and oversized pages."""

    def asked(self, containing=""):
        return [request for request in self.requests if containing in request.url]

    def urls(self):
        return [request.url for request in self.requests]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    scheme = "http"

    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        """Answers inside the tunnel itself."""
        self.send_response(200)
        self.end_headers()
        self.request = self.server.tls.wrap_socket(self.connection, server_side=True)
        self.scheme, self.close_connection = "https", False
        self.setup()

    def finish(self):
        super().finish()
        with contextlib.suppress(OSError):
            self.request.close()

    def do_GET(self):
        url = self.path if urlsplit(self.path).scheme else f"{self.scheme}://{self.headers['Host']}{self.path}"
        request = Request(
            url, self.headers, time.monotonic(), self.rfile.read(int(self.headers["Content-Length"] or 0))
        )
        self.server.requests.append(request)
        reply = self.server.pages.get(url, self.server.otherwise)
        reply = reply(request) if callable(reply) else reply
        if reply is None:
            self.close_connection = True
            return
        body, status, headers = reply if isinstance(reply, Reply) else Reply(reply)
        body = body.encode() if isinstance(body, str) else body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", **length, **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body:
            self.wfile.write(piece)

    do_POST = do_GET
