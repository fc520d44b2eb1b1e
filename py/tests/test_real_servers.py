"""The crawler against nginx, and with Chromium."""

import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import linkweave as lw
import pytest
from conftest import ROOT, require
from web import Reply, Web, links, redirect

sys.path.append(str(ROOT / "benches"))
from side_by_side.nginx import PYTHON_DOCS, serving_python_docs

A = "http://a.example"
SCRIPT = {"Content-Type": "text/javascript"}


@pytest.fixture
def scratch(tmp_path, monkeypatch, chromium):
    """The folder for Chromium's profiles. Its path identifies the Chromium processes that a test starts."""
    monkeypatch.setenv("TMPDIR", str(tmp_path.parent))
    return tmp_path.parent


def processes_using(folder):
    listing = subprocess.run(["ps", "-Aww", "-o", "args"], capture_output=True, text=True).stdout
    return [line for line in listing.splitlines() if f"{folder}/linkweave-chromium" in line]


def test_python_docs_on_nginx():
    require(shutil.which("nginx") and PYTHON_DOCS.is_dir(), "nginx or python3.11-doc")
    with serving_python_docs() as start:
        result = lw.crawl(start, depth=3, delay=0, per_host=8)
        again = lw.crawl(start, depth=3, delay=0, per_host=1)
    assert result.pages.filter(outcome="page").height == 526
    assert result.pages.drop("fetched_at").equals(again.pages.drop("fetched_at"))
    assert result.links.equals(again.links)


def test_scripts_run_and_only_where_needed(web, scratch):
    web.pages = {
        f"{A}/": '<div id="app"></div><script src="/app.js"></script>',
        f"{A}/app.js": Reply(
            """alert("hello");
            setTimeout(async () => {
              const data = await (await fetch("/api", {method: "POST", body: "question"})).json();
              document.title = data.title;
              app.innerHTML = data.paths.map(path => `<a href="${path}">Made é</a>`).join("");
            }, 900);""",
            headers=SCRIPT,
        ),
        f"{A}/api": lambda request: f'{{"title": "{request.body.decode()}", "paths": ["/plain", "/leaving"]}}',
        f"{A}/plain": "<script>document.title = 'ran'</script>" + "Plenty of text. " * 50,
        f"{A}/leaving": "<script>location.href = '/private'</script>",
        f"{A}/robots.txt": "User-agent: *\nDisallow: /private",
    }
    assert lw.crawl(A, delay=0).links.is_empty()
    web.requests.clear()
    result = lw.crawl(A, delay=0, browser="auto")
    assert result.pages.select("outcome", "title", "rendered").rows() == [
        ("page", "question", True),
        ("redirect", None, False),
        ("page", None, False),
        ("robots", None, False),
    ]
    assert result.links["text"].to_list() == ["Made é"] * 2
    assert sorted(web.urls()) == sorted(web.pages)
    assert lw.crawl(f"{A}/plain", delay=0, browser="always").pages["title"].to_list() == ["ran"]
    assert not processes_using(scratch)
    assert not list(scratch.glob("linkweave-chromium*"))


def test_a_page_reaches_no_private_address_and_no_cookie_of_another_site(web, scratch, folder):
    (folder / "cookies.txt").write_text("b.test\tFALSE\t/\tFALSE\t0\tsession\tSECRET\n")
    with Web() as inner:
        web.pages = {
            f"{A}/": f"""<script src="{inner.url}/script"></script><img src="{inner.url}/image">
                <iframe src="{inner.url}/frame"></iframe><link rel=prefetch href="{inner.url}/prefetch">
                <script src="/hop"></script><script src="http://b.test/lib.js"></script>
                <script>fetch("{inner.url}/fetch"); new WebSocket("ws://127.0.0.1:{inner.server_port}/socket");
                new Worker(URL.createObjectURL(new Blob(['fetch("{inner.url}/worker")'])));
                open("{inner.url}/popup")</script>""",
            f"{A}/hop": redirect(f"{inner.url}/redirected"),
            "http://b.test/lib.js": Reply("document.title = 'ran'", headers=SCRIPT),
        }
        result = lw.crawl(A, depth=0, delay=0, browser="always", cookies="cookies.txt")
        assert result.pages["title"].to_list() == ["ran"]
        assert not inner.requests
        assert [request.headers["Cookie"] for request in web.asked("b.test")] == [None]
        lw.crawl(A, depth=0, delay=0, browser="always", allow_hosts="127.0.0.1")
        assert {f"{inner.url}/script", f"{inner.url}/redirected"} <= set(inner.urls())


def test_a_script_that_never_yields_costs_one_page(web, scratch):
    web.pages = {f"{A}/": links("/stuck", "/fine"), f"{A}/stuck": "<script>for (;;);</script>", f"{A}/fine": "<p>Fine"}
    with pytest.warns(lw.LinkweaveWarning, match="incomplete"):
        result = lw.crawl(A, delay=0, browser="always", timeout=8)
    assert result.pages["outcome"].to_list() == ["page", "page", "not-rendered"]
    assert not processes_using(scratch)


def test_chromium_ends_even_if_the_crawler_is_killed(web, scratch):
    rendering = threading.Event()

    def hanging_script(_request):
        rendering.set()
        time.sleep(20)

    web.pages = {f"{A}/": "<script src=/app.js></script>", f"{A}/app.js": hanging_script}
    with subprocess.Popen([sys.executable, "-m", "linkweave", "crawl", A, "--delay=0", "--browser=always"]) as crawler:
        assert rendering.wait(60)
        assert processes_using(scratch)
        crawler.kill()
    deadline = time.monotonic() + 30
    while processes_using(scratch) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not processes_using(scratch)
    assert list(scratch.glob("linkweave-chromium*"))
    lw.crawl(A, delay=0)
    assert not list(scratch.glob("linkweave-chromium*"))


def test_with_no_chromium_auto_says_how_to_get_it(web):
    web.pages = {f"{A}/": "Plenty of text. " * 50 + links("/app"), f"{A}/app": "<script></script>"}
    with pytest.warns(lw.LinkweaveWarning, match="incomplete"):
        errors = lw.crawl(A, delay=0, browser="auto", chromium=Path("no-such-chromium")).pages["error"]
    assert errors[0] is None
    assert "LINKWEAVE_CHROMIUM" in errors[1]
