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
    """HTML with a link to each target."""
    return "".join(f'<a href="{target}">link</a>' for target in targets)


def redirect(target, status=302, **headers):
    """In the names of `headers`, an underscore stands for a hyphen."""
    others = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply("", status, {"Location": target, **others})


def in_turn(*replies):
    """A page that gives these replies one after the other, and then repeats the last one."""
    remaining = list(replies)

    def answer(_request):
        if len(remaining) > 1:
            return remaining.pop(0)
        return remaining[0]

    return answer


class Web(ThreadingHTTPServer):
    """The server of the invented hosts.

    `pages` maps a URL to its answer. An answer is a text, a `Reply`, or None to close the connection.
    It may also be a function that takes the `Request` and returns one of these.
    """

    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = {}
        self.requests = []
        self.tls = tls
        #: The reply for all other URLs.
        self.otherwise = Reply("no such page", 404)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """The crawler hangs up on endless and oversized pages."""

    def asked(self, containing=""):
        """The requests so far whose URL contains a text."""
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
        """Answers HTTPS requests itself, where a real proxy would open a tunnel to the host."""
        self.send_response(200)
        self.end_headers()
        self.request = self.server.tls.wrap_socket(self.connection, server_side=True)
        self.scheme = "https"
        self.close_connection = False
        self.setup()

    def finish(self):
        super().finish()
        with contextlib.suppress(OSError):
            self.request.close()

    def do_GET(self):
        url = self.path if urlsplit(self.path).scheme else f"{self.scheme}://{self.headers['Host']}{self.path}"
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Request(url, self.headers, time.monotonic(), body)
        self.server.requests.append(request)

        reply = self.server.pages.get(url, self.server.otherwise)
        if callable(reply):
            reply = reply(request)
        if reply is None:
            self.close_connection = True
        elif isinstance(reply, Reply):
            self.send_reply(reply)
        else:
            self.send_reply(Reply(reply))

    def send_reply(self, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": "text/html"}
        if isinstance(body, bytes):
            pieces = [body]
            headers["Content-Length"] = len(body)
        else:
            pieces = body
            headers["Connection"] = "close"
        headers.update(reply.headers or {})

        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in pieces:
            self.wfile.write(piece)

    do_POST = do_GET
