"""Makes docs/explorer.png, from the demo web. It needs Chromium and Playwright."""

import shutil
import tempfile
import threading
from pathlib import Path

import linkweave as lw
from linkweave.explorer.server import Server
from linkweave.explorer.study import Study
from playwright.sync_api import expect, sync_playwright

DOCS = Path(__file__).resolve().parents[1] / "docs"


def take_picture(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(url)
        page.get_by_role("tab", name="Network").click()
        page.get_by_label("Colour").select_option(label="Camp")
        page.get_by_role("gridcell", name="Basin Authority", exact=True).click()
        page.get_by_role("button", name="1 link").first.click()
        expect(page.locator(".page-link")).to_be_visible()
        expect(page.locator("canvas")).to_have_attribute("aria-busy", "false")
        page.screenshot(path=DOCS / "explorer.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, lw.Corpus(Path(folder, "dam.linkweave")) as corpus:
        with lw.demo.start():
            corpus.add(lw.read_table(DOCS / "data/actors.csv").head(48), "domain", tags=True)
            corpus.crawl(delay=0)
        with Server(Study(corpus, {})) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            take_picture(server.url)
            server.shutdown()
