"""Build and study a corpus in your browser, without writing code.

The command prints an address, and opens it in your browser. The explorer can be reached only from this machine, and
only at that address. Each action is saved at once. Press Ctrl-C to stop.

The options for crawling apply to the crawls that you start in the explorer.

Example:
  linkweave explore study.linkweave
"""

import argparse
import errno
import threading
import webbrowser
from pathlib import Path

from linkweave._feedback import say
from linkweave.commands import _crawler, _options
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", help="the file of the corpus; it is created if it does not exist")
    parser.add_argument("--port", type=_options.count, default=0, metavar="N", help=_options.PORT_HELP)
    parser.add_argument("--no-open", action="store_true", help="only print the address, and do not open a browser")
    _crawler.add_crawling(parser)
    _crawler.add_web_archive(parser)
    parser.set_defaults(threads=0, quiet=False)


def run(options: argparse.Namespace) -> str:
    from linkweave.corpus import Corpus
    from linkweave.explorer.server import Server
    from linkweave.explorer.study import Study

    if options.port > _options.MAX_PORT:
        raise LinkweaveError(f"a port is a number up to {_options.MAX_PORT}, not {options.port}")
    with Corpus(options.corpus) as corpus:
        is_new = not Path(corpus.path).exists()
        study = Study(corpus, _crawler.crawling(options))
        try:
            server = Server(study, options.port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise LinkweaveError(f"port {options.port} is in use: give another port, or leave out --port") from None
        with server:
            print(server.url, flush=True)
            say(f"{'created' if is_new else 'opened'} {corpus.path}; explore it at that address, and stop with Ctrl-C")
            if not options.no_open:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=[server.url_for_one_visit()], daemon=True).start()
            server.serve_forever()
    return ""
