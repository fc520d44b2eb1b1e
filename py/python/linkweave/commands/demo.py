"""Serve a small invented web on loopback, to try the other commands on.

linkweave demo --port 8765 &
HTTP_PROXY=http://127.0.0.1:8765 linkweave crawl free-river.example --delay 0
"""

import argparse
import time

from linkweave._feedback import say
from linkweave.commands import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_options.count, default=0, metavar="N", help="default: any that is free")
    parser.add_argument("--later", action="store_true", help="serve the web as it is a year later")
    parser.set_defaults(threads=0, quiet=False)


def run(options: argparse.Namespace) -> str:
    from linkweave import demo

    with demo.start(min(options.port, 65535)) as web:
        if options.later:
            web.later()
        print(f"HTTP_PROXY={web.proxy}", flush=True)
        say(f"set that for the other commands, and start from {web.urls[0]}; Ctrl-C stops it")
        while True:
            time.sleep(60)
