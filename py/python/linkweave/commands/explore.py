"""Build and study a corpus in a browser tab, with no code.

linkweave explore study.linkweave

The corpus is created if there is none. Only this machine can reach the explorer, and only at the address that is
printed. Each action is saved at once. Ctrl-C stops it.
"""

import argparse
import errno
import threading
import webbrowser
from pathlib import Path

from linkweave._feedback import say
from linkweave.commands import _options
from linkweave.errors import LinkweaveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", help="the corpus's file")
    parser.add_argument("--port", type=_options.count, default=0, metavar="N", help="default: any that is free")
    parser.add_argument("--no-open", action="store_true", help="print the address, and start no browser")
    _options.add_crawling(parser)
    _options.add_web_archive(parser)
    parser.set_defaults(threads=0, quiet=False)


def run(options: argparse.Namespace) -> str:
    from linkweave.corpus import Corpus
    from linkweave.explorer.server import Server
    from linkweave.explorer.study import Study

    if options.port > 65535:
        raise LinkweaveError(f"a port is a number up to 65535, not {options.port}")
    with Corpus(options.corpus) as corpus:
        is_new = not Path(corpus.path).exists()
        study = Study(corpus, _options.crawling(options))
        try:
            server = Server(study, options.port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise LinkweaveError(f"port {options.port} is in use: give another, or leave out --port") from None
        with server:
            print(server.url, flush=True)
            say(f"{'created' if is_new else 'opened'} {corpus.path}; explore it at that address, and stop with Ctrl-C")
            if not options.no_open:
                # Some browsers do not return until they are closed.
                threading.Thread(target=webbrowser.open, args=[server.url_for_one_visit()], daemon=True).start()
            server.serve_forever()
    return ""
