"""The links in WARC files, beside FastWARC and Resiliparse."""

import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version

import polars as pl

from side_by_side.measure import Row, in_turns

PAGES = 5_000


def warc(options: Namespace) -> Iterator[Row]:
    workloads = options.shared / "workloads"
    first = options.work / "first.warc.gz"
    second = options.work / "second.warc.gz"
    whole = options.work / "whole.warc.gz"
    if not whole.exists():
        subprocess.run([sys.executable, workloads / "make_warc.py", str(PAGES), first], check=True)
        shutil.copy(first, second)
        subprocess.run([sys.executable, workloads / "make_warc.py", str(2 * PAGES), whole], check=True)

    table = options.work / "warc-links.csv"
    nothing = options.work / "no output"
    command = [sys.executable, "-m", "linkweave", "warc-links", "-o", table]
    peer = [sys.executable, workloads / "peers/fastwarc_links.py", first, second]
    script = "import sys, linkweave as lw; lw.{}(sys.argv[1:])"
    corpus = options.work / "warc.linkweave"
    one_file, theirs, frame, graph, added, two_files = in_turns(
        ([*command, whole], table),
        (peer, nothing),
        ([sys.executable, "-c", script.format("warc_links"), first, second], nothing),
        ([sys.executable, "-c", script.format("Graph.from_warc"), whole], nothing),
        ([sys.executable, "-m", "linkweave", "corpus", "add-warc", corpus, whole], corpus),
        ([*command, first, second], table),
        times=5,
    )
    links = pl.scan_csv(table).select(pl.len()).collect().item()
    their_links = int(subprocess.check_output(peer))
    # We also read frames and areas, and count links that differ only in a tracker as one.
    assert abs(links - their_links) < their_links / 20, (links, their_links)

    name = f"FastWARC and Resiliparse {version('fastwarc')}, only counting"
    answer = f"{links:,} links, against {their_links:,}"
    yield Row(f"`linkweave warc-links`, two files of {PAGES:,} pages", two_files, name, theirs, answer)
    yield Row(f"`linkweave warc-links`, one file of {2 * PAGES:,}", one_file, "linkweave, on the two", two_files, "")
    yield Row("`warc_links`, the two files", frame, name, theirs, "")
    yield Row("`Graph.from_warc`, the one file", graph, f"{name}, on the two", theirs, "")
    yield Row("`linkweave corpus add-warc`, the one file", added, f"{name}, on the two", theirs, "the text too")


SUITES = {"warc": warc}
