"""The explorer in headless Chromium, beside the Python calls that give the same answers with no screen."""

import functools
import os
import shutil
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import linkweave as lw

from side_by_side.measure import Cost, Row, call
from side_by_side.measures import skewed_graph

#: Each of the 10,000 IN entities cites this many entities that no other cites.
DISCOVERED_BY_EACH = 9
#: The height of a row of the table, in pixels.
ROW_HEIGHT = 30
#: Whether an element has a text. It is asked before each frame.
SHOWS = """([selector, text]) =>
    document.querySelector("body > div")?.shadowRoot.querySelector(selector)?.textContent.includes(text)"""
IS_DRAWN = """document.querySelector("body > div")?.shadowRoot.querySelector("canvas")?.ariaBusy === "false" """


def large_corpus(path: Path) -> lw.Corpus:
    """10,000 IN entities with 100,000 links among them, and 90,000 DISCOVERED ones."""
    path.unlink(missing_ok=True)
    cited = {
        site: [f"other-{site * DISCOVERED_BY_EACH + number}" for number in range(DISCOVERED_BY_EACH)]
        for site in range(10_000)
    }
    for source, target, _ in skewed_graph().links().iter_rows():
        cited[source].append(f"site-{target}")
    pages = {}
    for site, names in cited.items():
        pages[f"http://site-{site}.example/"] = "".join(f'<a href="http://{name}.example/">a</a>' for name in names)
    corpus = lw.Corpus(path, quiet=True)
    corpus.add_pages(pages)
    corpus.tag_by_tld()
    return corpus


def timed(page: Any, act: Callable[[], object], done: str, argument: Any = None) -> float:
    """The seconds from an action until the script `done` is true of the page."""
    started = time.perf_counter()
    act()
    page.wait_for_function(done, arg=argument, timeout=120_000)
    return time.perf_counter() - started


def table_rows(page: Any, url: str, corpus: lw.Corpus) -> Iterator[Row]:
    """Opening, scrolling and searching the table of entities."""
    opening = timed(page, lambda: page.goto(url), SHOWS, [".count", "10,000 entities"])
    listing, _ = call(lambda: corpus.entities("all", quiet=True))
    yield Row("opening the explorer", Cost(opening), '`entities("all")` alone', listing, "100,000 entities")
    page.get_by_label("DISCOVERED").check()
    page.wait_for_function(SHOWS, arg=[".count", "100,000 entities"])

    grid = page.get_by_role("grid").element_handle()
    jumps = []
    for row in range(5_000, 100_000, 10_000):
        scroll = functools.partial(grid.evaluate, f"grid => grid.scrollTop = {ROW_HEIGHT * row}")
        jumps.append(timed(page, scroll, SHOWS, [f'[aria-rowindex="{row + 10}"]', ""]))
    part, _ = call(lambda: corpus.entities("all", offset=50_000, limit=60, quiet=True))
    answer = f"{page.get_by_role('row').count() - 1} rows in the browser"
    yield Row("a jump of the scroll bar", Cost(statistics.median(jumps)), "`entities(offset=…)` alone", part, answer)

    box = page.get_by_label("Search names").element_handle()
    searches = []
    calls = []
    for text in ["ot", "er-1", "er-12", "er-123", "si", "site-77"]:
        cost, found = call(lambda text=text: corpus.entities("all", text, quiet=True))
        calls.append(cost.seconds)
        searches.append(timed(page, lambda text=text: box.fill(text), SHOWS, [".count", f"{len(found):,} entities"]))
    ours = Cost(statistics.median(searches))
    yield Row("a search", ours, "`entities(search=…)` alone", Cost(statistics.median(calls)), "the same counts")
    box.fill("")
    page.get_by_label("DISCOVERED").uncheck()


def prospect_rows(page: Any, corpus: lw.Corpus) -> Iterator[Row]:
    """Deciding on discovered entities."""
    page.get_by_role("tab", name="Prospect").click()
    page.get_by_role("button", name="Rename").wait_for()
    decisions = []
    for count in range(89_999, 89_994, -1):
        decisions.append(timed(page, lambda: page.keyboard.press("o"), SHOWS, [".count", f"{count:,} entities"]))
        page.wait_for_timeout(1000)
    ids = iter(corpus.entities("DISCOVERED", quiet=True)["id"])
    edit, _ = call(lambda: corpus.set_status(next(ids), "OUT"))
    ours = Cost(statistics.median(decisions))
    yield Row("a decision, until its row is gone", ours, "`set_status` alone", edit, "90,000 to prospect")


def network_rows(page: Any, corpus: lw.Corpus, work: Path) -> Iterator[Row]:
    """Drawing and using the network, in the explorer and as a file."""
    graph = corpus.graph()
    size = "10,000 nodes, 100,000 links"
    layout, _ = call(lambda: graph.write(work / "explorer.gexf"), times=1)
    first = timed(page, page.get_by_role("tab", name="Network").click, IS_DRAWN)
    assert page.locator(".caption").inner_text() == size
    yield Row("the network, with its layout", Cost(first), "`write` of a GEXF, with its layout", layout, size)

    # A key is pressed before each frame, so that the time is that of painting.
    zooming = """async canvas => {
        const started = performance.now();
        for (let frame = 0; frame < 40; frame++) {
            canvas.dispatchEvent(new KeyboardEvent("keydown", { key: frame % 2 ? "-" : "+" }));
            await new Promise(requestAnimationFrame);
        }
        return (performance.now() - started) / 40 / 1000;
    }"""
    frame = page.locator("canvas").evaluate(zooming)
    yield Row("a frame while zooming", Cost(frame), "a frame of the display", Cost(1 / 60), size)
    page.wait_for_function(IS_DRAWN)

    name = graph.nodes().sort("indegree")["name"][-1]
    ties, found = call(lambda: corpus.ties(name))
    citers = len(found.filter(direction="inbound"))
    click = page.get_by_role("row").nth(1).element_handle().click
    lighting = timed(page, click, SHOWS, [".caption", f"cited by {citers:,} "])
    yield Row("showing who cites a node", Cost(lighting), "`ties` alone", ties, f"{citers:,} citers")

    graph.write(work / "map.html")
    reading, _ = call(lambda: lw.Graph.read(work / "explorer.gexf"))
    opening = timed(page, lambda: page.goto((work / "map.html").resolve().as_uri()), IS_DRAWN)
    megabytes = (work / "map.html").stat().st_size / 1e6
    yield Row("opening it as `map.html`", Cost(opening), "`Graph.read` of the GEXF", reading, f"{megabytes:.1f} MB")


def explorer(options: Namespace) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    corpus = large_corpus(options.work / "explorer.linkweave")
    command = [sys.executable, "-m", "linkweave", "explore", corpus.path, "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            chromium = os.environ.get("LINKWEAVE_CHROMIUM") or shutil.which("chromium")
            browser = playwright.chromium.launch(executable_path=chromium)
            # The page's own policy forbids the scripts that watch it.
            page = browser.new_page(viewport={"width": 1366, "height": 768}, bypass_csp=True)
            yield from table_rows(page, server.stdout.readline().strip(), corpus)
            yield from prospect_rows(page, corpus)
            yield from network_rows(page, corpus, options.work)
        finally:
            server.terminate()


SUITES = {"explorer": explorer}
