"""The example notebooks run, and the widgets work in JupyterLab in a real browser."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time

import linkweave as lw
import nbformat
import pytest
from conftest import ROOT
from nbclient import NotebookClient
from playwright.sync_api import expect, sync_playwright
from web import links

pytestmark = pytest.mark.slow
NOTEBOOKS = sorted((ROOT / "docs/notebooks").glob("*.ipynb"))
HOSTILE = '<img src=x onerror="window.ran=1">'


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_draws(path):
    notebook = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": path.parent}}).execute()
    drawn = [
        sum("image/png" in output.get("data", {}) for output in cell.get("outputs", ())) for cell in notebook.cells
    ]
    assert max(drawn) == 1


@pytest.fixture
def lab(folder, chromium):
    """Runs some code as a notebook's one cell, and gives the browser's page."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, token = probe.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", f"--IdentityProvider.token={token}"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    homes = {f"JUPYTER_{name}_DIR": str(folder / f".{name}") for name in ("CONFIG", "RUNTIME", "DATA")}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options, *offline], env=os.environ | homes)
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page(
            viewport={"width": 1500, "height": 1100}
        )
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)

        def run(code):
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            nbformat.write(
                nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)], metadata=kernel), "a.ipynb"
            )
            while socket.socket().connect_ex(("127.0.0.1", port)):
                assert server.poll() is None
                time.sleep(0.2)
            page.goto(f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}")
            page.get_by_text("| Idle").wait_for()
            page.locator(".jp-Notebook .cm-content").first.click()
            page.keyboard.press("Control+Enter")
            return page

        try:
            yield run
        finally:
            server.terminate()
            server.wait()


def test_show_and_explore(lab, corpus):
    corpus.add_pages({f"http://{site}.example/": links("http://a.example/", "http://b.example/") for site in "abc"})
    corpus.rename("c.example", HOSTILE)
    corpus.tag("c.example", HOSTILE, HOSTILE)
    page = lab(
        f"import linkweave as lw\nc = lw.Corpus({corpus.path!r})\n"
        f"display(c, c.explore(), c.graph().show({json.dumps(HOSTILE)}))"
    )

    search = page.get_by_placeholder("Search names and prefixes")
    search.fill("b.ex")
    expect(page.get_by_text("1 to 1 of 1")).to_be_visible()
    page.get_by_role("checkbox").nth(4).check()
    expect(page.get_by_text("1 selected")).to_be_visible()
    search.fill("c.ex")
    expect(page.get_by_text("of which 1 filtered out")).to_be_visible()
    page.get_by_placeholder("Category, if any").fill("Kind")
    page.get_by_placeholder("Tag", exact=True).fill("ngo")
    page.get_by_role("button", name="Tag", exact=True).click()
    expect(page.get_by_role("status").filter(has_text="tagged")).to_be_visible()
    with lw.Corpus(corpus.path) as saved:
        assert saved.entities(tags={"Kind": "ngo"})["name"].to_list() == ["B.example"]

    network = page.locator(".ipysigma-widget").last
    expect(network).to_contain_text(re.compile(r"3\s*nodes"))
    expect(network.locator(".category-value").filter(has_text="<img")).to_have_text(HOSTILE)
    network.locator(".choices").click()
    # The field gets the focus a frame later, and until then JupyterLab would take the keys for its shortcuts.
    network.locator("input.choices__input").press_sequentially("onerror")
    network.locator(".choices__item--choice").filter(has_text="onerror").click()
    expect(network.locator(".ipysigma-information-contents")).to_contain_text("c.example")
    assert page.evaluate("window.ran") is None
