"""The example notebooks run, and the widgets work in JupyterLab in a real browser."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time

import linkweave as lw
import nbformat
import pytest
from conftest import ROOT
from nbclient import NotebookClient
from playwright.sync_api import expect
from screens import HOSTILE, button, expect_status, open_tab, pixels_with_color, row, tick, wait_for_picture
from web import links

pytestmark = pytest.mark.slow
NOTEBOOKS = sorted((ROOT / "docs/notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_twice_and_draws(path, folder):
    shutil.copytree(ROOT / "docs/data", folder / "data")
    (folder / "notebooks").mkdir()
    for run in range(2):
        notebook = nbformat.read(path, 4)
        NotebookClient(notebook, resources={"metadata": {"path": folder / "notebooks"}}).execute()
        cells = [cell.get("outputs", []) for cell in notebook.cells]
        assert max(sum("image/png" in output.get("data", {}) for output in outputs) for outputs in cells) == 1
        # Jupyter shows standard error in red.
        red = [output["text"] for outputs in cells for output in outputs if output.get("name") == "stderr"]
        assert all("Warning" in text for text in red)
        corpora = [lw.Corpus(file, quiet=True) for file in folder.glob("notebooks/work/*.linkweave")]
        for corpus in corpora:
            # A tag that the user adds between the two runs is still there after the second.
            assert corpus.tag(1, "mine") == (1 if run == 0 else 0)
            corpus.close()


@pytest.fixture
def lab(folder, page):
    """Opens a notebook of some cells, and gives a function that runs one of them."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        token = secrets.token_hex()
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", f"--IdentityProvider.token={token}"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    homes = {f"JUPYTER_{name}_DIR": str(folder / f".{name}") for name in ("CONFIG", "RUNTIME", "DATA")}
    server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options, *offline], env=os.environ | homes)
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)

    def run(cell):
        page.locator(".jp-Cell").nth(cell).locator(".jp-InputArea-editor").click()
        page.keyboard.press("Control+Enter")
        return page.locator(".jp-Cell").nth(cell).locator(".jp-OutputArea")

    def start(*cells):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel)
        nbformat.write(notebook, "a.ipynb")
        while socket.socket().connect_ex(("127.0.0.1", port)):
            assert server.poll() is None
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{port}/lab/tree/a.ipynb?token={token}")
        page.get_by_text("| Idle").wait_for()
        return run

    yield start
    # Only the errors of our widgets count. Their code is loaded from blob: URLs.
    page.errors[:] = [error for error in page.errors if "blob:" in (error.stack or "")]
    server.terminate()
    server.wait()


@pytest.mark.smoke
def test_show_and_explore(lab, page, corpus):
    corpus.add_pages({f"http://{site}.example/": links("http://a.example/", "http://b.example/") for site in "abcd"})
    corpus.rename("c.example", HOSTILE)
    corpus.tag("c.example", HOSTILE, HOSTILE)
    run = lab(
        f"import linkweave as lw\nc = lw.Corpus({corpus.path!r})\nscreen = c.explore()\nscreen",
        "print('selected', screen.selected, maps[0].selected); c.rename('a.example', 'From a cell'); screen.refresh()",
        # More networks than a page has WebGL contexts.
        f"maps = [c.graph().show({HOSTILE!r}, height=250) for _ in range(20)]\ndisplay(*maps)",
        "screen",
    )
    screen = run(0)
    open_tab(screen, "Network")
    button(screen, "Zoom in").click()
    maps = run(2).locator(".app")
    expect(maps).to_have_count(20)
    expect(maps.first.get_by_role("group", name="Legend")).to_contain_text(HOSTILE)
    button(maps.first, "B.example").click()
    expect(maps.first.get_by_role("list", name="Ties").locator(".name")).to_have_count(3)

    open_tab(screen, "Entities")
    tick(screen, "B.example")
    tick(screen, "D.example")
    # In Jupyter, these keys would delete the cell and interrupt the kernel.
    for key in "ddii":
        page.keyboard.press(key)
    expect(page.locator(".jp-Cell")).to_have_count(4)
    screen.get_by_label("Free tags", exact=True).fill("ngo")
    page.keyboard.press("Enter")
    expect_status(screen, "Tagged 2 entities")
    ticked = corpus.entity_of(["b.example", "d.example"])
    assert corpus.entities(tags="ngo")["id"].to_list() == ticked

    output = run(1)
    expect(output).to_contain_text(f"selected {ticked} {ticked[:1]}")
    expect(output.locator('[data-mime-type="application/vnd.jupyter.stdout"]')).to_contain_text("renamed")
    expect(row(screen, "From a cell")).to_be_visible()
    # The screen also follows another program, with no call of `refresh`.
    corpus.set_status("d.example", "OUT")
    expect(screen.locator(".count")).to_have_text("3 entities, 1 ticked")
    open_tab(screen, "Network")
    expect(button(screen, "150%")).to_be_visible()
    wait_for_picture(screen.locator("canvas"))
    for canvas in [maps.first.locator("canvas"), maps.last.locator("canvas")]:
        canvas.scroll_into_view_if_needed()
        assert pixels_with_color(canvas, "#cc6677")
    assert page.evaluate("window.ran") is None

    # A second view keeps the selection.
    expect(row(run(3), "B.example")).to_have_attribute("aria-selected", "true")

    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_text("Restart Kernel…", exact=True).click()
    page.get_by_role("dialog").get_by_text("Restart", exact=True).click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_text("| Idle").wait_for()
    open_tab(screen, "History")
    expect(screen.get_by_role("alert").first).to_contain_text("cell again")
