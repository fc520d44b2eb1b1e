"""A study of a real size, on an invented web whose pages have 80 links: how time and memory grow."""

import os
import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import linkweave as lw

from side_by_side.measure import Cost, Row, in_turns, process

PAGES_PER_SITE = 200
COMMAND = [sys.executable, "-m", "linkweave"]
IMPORTS = "import sys, linkweave, polars; linkweave.Corpus"
OPEN = f"{IMPORTS}; corpus = linkweave.Corpus(sys.argv[1], quiet=True); corpus.entities(); corpus.graph()"
EDIT = """
import sys, time, linkweave
corpus = linkweave.Corpus(sys.argv[1], quiet=True)
corpus.entities(), corpus.graph()
times = {"merge": [], "add_prefix": []}
for n in range(1, 20, 4):
    page = f"site{n + 2}.example/news/2026/some-article-title-7"
    for name, arguments in ("merge", [[n, n + 1]]), ("add_prefix", [n, page]):
        started = time.perf_counter()
        getattr(corpus, name)(*arguments)
        times[name].append(time.perf_counter() - started)
    assert corpus.entity_of(page) == corpus.entity_of(f"site{n}.example") == n
print(*(sorted(each)[2] for each in times.values()))
"""
CRAWL_BESIDE = """
import sys, time, linkweave
corpus = linkweave.Corpus(sys.argv[1], quiet=True)
started = time.process_time()
jobs = corpus.crawl(range(1, 21), refresh=True, delay=0.05)
print(time.process_time() - started, jobs["pages"].sum())
"""
WATCH = """
import sys, time, linkweave
corpus = linkweave.Corpus(sys.argv[1], quiet=True)
for n in range(10**6):
    corpus.tag(1, str(n)), corpus.jobs(), corpus.entities()
    time.sleep(1)
"""


@contextmanager
def serving(sites: int, options: Namespace) -> Iterator[list[str]]:
    """Gives the home pages of a web that is behind a proxy on loopback."""
    script = options.shared / "workloads/serve_web.py"
    with subprocess.Popen([sys.executable, script, str(sites)], stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        os.environ["HTTP_PROXY"] = server.stdout.readline().strip()
        try:
            yield [f"http://site{number}.example/" for number in range(sites)]
        finally:
            del os.environ["HTTP_PROXY"]
            server.kill()


def crawled(sites: int, options: Namespace, *flags: str) -> tuple[Path, Cost]:
    """Crawls so many sites into a new corpus. Returns its path, and the cost of the crawl."""
    path = options.work / f"study-{sites}.linkweave"
    path.unlink(missing_ok=True)
    with serving(sites, options) as urls, lw.Corpus(path, quiet=True) as corpus:
        corpus.add(urls)
        cost = process(
            [*COMMAND, "corpus", "crawl", path, "--delay", "0", "-o", os.devnull, *flags], no_output(options)
        )
        assert corpus.overview()["crawled_pages"].item() == sites * PAGES_PER_SITE
    return path, cost


def no_output(options: Namespace) -> Path:
    """Stands for the output of a command that writes none."""
    return options.work / "no output"


def opening(path: Path, pages: str, options: Namespace) -> Row:
    commands = [([sys.executable, "-c", code, path], no_output(options)) for code in (OPEN, IMPORTS)]
    ours, imports = in_turns(*commands, times=9)
    answer = f"{ours.seconds / imports.seconds:.2f} times as long; a file of {path.stat().st_size / 1e6:,.0f} MB"
    return Row(f"Open {pages} pages, then `entities()` and `graph()`", ours, "the imports alone", imports, answer)


def edit_times(path: Path) -> list[Cost]:
    """The median times of a merge and of adding a prefix. The edits stay in the corpus."""
    return [Cost(float(seconds)) for seconds in subprocess.check_output([sys.executable, "-c", EDIT, path]).split()]


def streams(path: Path, options: Namespace) -> Iterator[Row]:
    links = options.work / "study-links.csv"
    with serving(100, options) as urls:
        crawl = [*COMMAND, "crawl", *urls, "--delay", "0", "-o", os.devnull]
        ours, without = in_turns(([*crawl, "--links", links], links), (crawl, no_output(options)), times=1)
    yield Row("`linkweave crawl -o --links`, 20,000 pages", ours, "without `--links`", without, "1.5 million links")

    ours = process([*COMMAND, "corpus", "links", path, "-o", links], links)
    with links.open("rb") as lines, lw.Corpus(path, quiet=True) as corpus:
        count = sum(1 for _ in lines) - 1
        assert count == corpus.overview()["page_links"].item()
    copy = options.work / "study-copy.csv"
    theirs = process(["dd", f"if={links}", f"of={copy}", "bs=1M", "conv=fsync"], copy)
    yield Row("`linkweave corpus links -o`", ours, "`dd`, only copying the result", theirs, f"{count:,} links")
    links.unlink()
    copy.unlink()


def beside_a_second_program(path: Path, options: Namespace) -> Row:
    copy = options.work / "study-watched.linkweave"
    costs = []
    for code in ("", WATCH):
        shutil.copy(path, copy)
        with serving(1000, options), subprocess.Popen([sys.executable, "-c", code, copy]) as other:
            seconds, pages = subprocess.check_output([sys.executable, "-c", CRAWL_BESIDE, copy]).split()
            other.kill()
        assert int(pages) == 20 * PAGES_PER_SITE
        costs.append(Cost(float(seconds)))
    copy.unlink()
    measure = "The crawler's processor time, while another program tags and reads"
    return Row(measure, costs[1], "alone", costs[0], "4,000 pages fetched again")


def study(options: Namespace) -> Iterator[Row]:
    small = min(crawled(100, options)[1] for _ in range(3))
    path, large = crawled(1000, options)
    answer = f"{large.seconds / small.seconds:.1f} times as long as one"
    yield Row("Crawl 200,000 pages into a corpus", large, "ten crawls of 20,000", Cost(small.seconds * 10), answer)
    yield opening(path, "200,000", options)
    yield from streams(path, options)
    yield beside_a_second_program(path, options)


def large_study(options: Namespace) -> Iterator[Row]:
    small_path, small = crawled(100, options)
    path, large = crawled(5000, options)
    with lw.Corpus(path, quiet=True) as corpus:
        answer = f"{corpus.overview()['page_links'].item():,} links"
    yield Row("Crawl 1,000,000 pages into a corpus", large, "fifty crawls of 20,000", Cost(small.seconds * 50), answer)
    yield opening(path, "1,000,000", options)
    edits = {"`merge` among them": "about 200 pages move", "`add_prefix` among them": "1 page moves"}
    for (edit, moved), ours, theirs in zip(edits.items(), edit_times(path), edit_times(small_path), strict=True):
        yield Row(edit, ours, "among 20,000 pages", theirs, moved)


SUITES = {"study": study, "large-study": large_study}
