"""Extracting text and cutting passages, beside BeautifulSoup and pySBD."""

import csv
import gzip
import json
import re
import shutil
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import linkweave as lw

from side_by_side.measure import Row, call

CONTEXT = 5


def with_soup_and_pysbd(folder: Path, terms: list[str]) -> set[str]:
    """Works from file to file, and splits only the pages that have a term, as ours does. Returns their URLs."""
    import pysbd
    from bs4 import BeautifulSoup

    (run,) = (folder / "all_htmls").iterdir()
    pages = json.loads(run.read_text(encoding="utf-8"))["pages"].values()
    texts = {page["url"]: list(BeautifulSoup(page["html"], "lxml").stripped_strings) for page in pages}
    (folder / "their_text.json").write_text(json.dumps(texts))

    segmenter = pysbd.Segmenter(language="en", clean=False)
    passages = {}
    pattern = re.compile(r"\b(?:" + "|".join(map(re.escape, terms)) + ")", re.IGNORECASE)
    for url, fragments in json.loads((folder / "their_text.json").read_text()).items():
        text = " ".join(" ".join(fragments).split())
        if pattern.search(text):
            sentences = segmenter.segment(text)
            hits = [at for at, sentence in enumerate(sentences) if pattern.search(sentence)]
            passages[url] = [sentences[max(at - CONTEXT, 0) : at + CONTEXT + 1] for at in hits]
    (folder / "their_passages.json").write_text(json.dumps(passages))
    return set(passages)


def write_scrape(data: Path, folder: Path) -> int:
    """Makes a scraper's folder of the shared pages, and returns their number."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "all_htmls").mkdir(parents=True)
    files = sorted((data / "pages").glob("*.html.gz"))
    if not files:
        raise FileNotFoundError(f"{data / 'pages'} has no page")
    pages = [
        {"url": f"http://a.example/{at}", "html": gzip.decompress(file.read_bytes()).decode()}
        for at, file in enumerate(files)
    ]
    run = {"site-id": 1, "site-name": "A", "site-url": "", "pages": dict(enumerate(pages))}
    (folder / "all_htmls/news_A_01_01_24_00_00.json").write_text(json.dumps(run))
    return len(pages)


def passages(options: Namespace) -> Iterator[Row]:
    data = options.shared / "data"
    folder = options.work / "passages"
    page_count = write_scrape(data, folder)
    with (data / "scraper/search_terms.csv").open(encoding="utf-8", newline="") as file:
        study = sorted({term for row in list(csv.reader(file))[1:] for term in row if term})

    peer = f"BeautifulSoup {version('beautifulsoup4')} with lxml, and pySBD {version('pysbd')}"
    for name, terms in [("a study's 22 terms", study), ("terms on every page", ["a", "e"])]:

        def ours(terms: list[str] = terms) -> set[str]:
            lw.scraper.extract(folder, quiet=True)
            return set(lw.scraper.refine(folder, terms, context=CONTEXT, quiet=True)["url"])

        cost, found = call(ours, times=7)
        theirs, also_found = call(lambda terms=terms: with_soup_and_pysbd(folder, terms))
        # They also count copyright notices and hidden text.
        assert found <= also_found
        answer = f"passages on {len(found)} pages, against {len(also_found)}"
        yield Row(f"`extract` and `refine`, {page_count} pages, {name}", cost, peer, theirs, answer)


SUITES = {"passages": passages}
