"""Run a small invented web on this machine, so that you can try the other commands without a network.

The command prints the address of a proxy. Set HTTP_PROXY to that address for the other commands. Press Ctrl-C to stop.

Example:
  linkweave demo --port 8765 &
  HTTP_PROXY=http://127.0.0.1:8765 linkweave crawl free-river.example --delay 0
"""

import argparse
import time

from linkweave._feedback import say
from linkweave.commands import _options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_options.count, default=0, metavar="N", help=_options.PORT_HELP)
    parser.add_argument("--later", action="store_true", help="serve the demo web as it is a year later")
    parser.set_defaults(threads=0, quiet=False)


def run(options: argparse.Namespace) -> str:
    from linkweave import demo

    with demo.start(min(options.port, _options.MAX_PORT)) as web:
        if options.later:
            web.later()
        print(f"HTTP_PROXY={web.proxy}", flush=True)
        say(f"Set this variable for the other commands, and start from {web.urls[0]}. Press Ctrl-C to stop.")
        while True:
            time.sleep(60)
