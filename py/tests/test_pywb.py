"""Crawling a real pywb, which `.ci/run` installs in an environment of its own."""

import socket
import subprocess
import time

import linkweave as lw
import pytest
from archives import Capture, moved, outcomes_by_url, utc, write_warc
from conftest import ROOT, require
from web import links

A = "http://a.example"
SECURE = "https://www.a.example"
PATHS = ["/relative", "/away", "/folder", "/only", "/lost", "/busy", "/late", "/café?b=1&a=x y", "/item?id=2&_=1"]
CAPTURES = [
    moved(f"{A}/", "2012-06-01 00:00:00", f"{SECURE}/"),
    Capture(
        f"{SECURE}/", "2012-06-01 00:00:05", links(*PATHS), headers={"Link": '<http://z.example/>; rel="original"'}
    ),
    moved(f"{SECURE}/relative", "2012-06-02", "folder/", 302),
    moved(f"{SECURE}/away", "2012-06-02", "http://b.example/?c=1"),
    moved(f"{SECURE}/folder", "2012-06-02", "/folder/"),
    Capture(f"{SECURE}/folder/", "2012-06-03"),
    moved(f"{A}/only", "2012-06-02", f"{SECURE}/only"),
    Capture(f"{SECURE}/lost", "2012-06-02", status=404),
    Capture(f"{SECURE}/busy", "2012-06-02", status=429, headers={"Retry-After": "3600"}),
    Capture(f"{SECURE}/late", "2015-06-02"),
    Capture(f"{SECURE}/caf%C3%A9?b=1&a=x%20y", "2012-06-02"),
    Capture(f"{SECURE}/item?id=2&_=7", "2012-06-02"),
    Capture("http://large.example/", "2012-06-02", links(*(f"/{number}" for number in range(50)))),
    Capture("http://same.example/", "2009-06-02", links("http://b.example/")),
    Capture("http://same.example/", "2012-06-02", links("http://b.example/"), is_revisit=True),
    Capture("http://lone.example/", "2009-06-02", "<p>The first text"),
    Capture("http://lone.example/", "2012-06-02", "<p>A text that the archive has lost", is_revisit=True),
    Capture("http://large.example/7", "2012-06-02"),
    Capture("http://large.example/lab/", "2017-06-02"),
    Capture("http://blog.large.example/", "2019-06-02"),
]

pytestmark = pytest.mark.filterwarnings("ignore:the crawl")


@pytest.fixture(scope="module", params=["", "redirect_to_exact: true"], ids=["default", "redirecting"])
def pywb(request, tmp_path_factory):
    """The URL of a collection."""
    programs = ROOT / ".venv/pywb/bin"
    require((programs / "wayback").exists(), "pywb in .venv/pywb")
    folder = tmp_path_factory.mktemp("pywb")
    write_warc(folder / "past.warc.gz", CAPTURES)
    (folder / "config.yaml").write_text(request.param or "{}")
    for arguments in (["init", "past"], ["add", "past", "past.warc.gz"]):
        subprocess.run([programs / "wb-manager", *arguments], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = [programs / "wayback", "-b", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None, "pywb did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/past"
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("archive", ["{}", "{}/", "pywb:{}", "memento:{}"])
def test_a_site_as_it_was(web, pywb, archive):
    crawl = lw.crawl(A, archive=archive.format(pywb), at="2012-06-01", delay=0)
    found = {url.removeprefix(SECURE): row for url, row in outcomes_by_url(crawl, "status", "redirect").items()}
    assert found == {
        f"{A}/": ("redirect", None, f"{SECURE}/"),
        "/": ("page", 200, None),
        "/relative": ("redirect", 302, f"{SECURE}/folder/"),
        "/away": ("redirect", 301, "http://b.example/?c=1"),
        "/folder": ("redirect", None, f"{SECURE}/folder/"),
        "/folder/": ("page", 200, None),
        "/only": ("not-archived", None, None),
        "/lost": ("http-error", 404, None),
        "/busy": ("blocked", 429, None),
        "/late": ("not-archived", None, None),
        "/caf%C3%A9?b=1&a=x%20y": ("page", 200, None),
        "/item?id=2&_=1": ("not-archived", None, None),
    }
    assert outcomes_by_url(crawl, "fetched_at")[f"{SECURE}/"][1] == utc("2012-06-01 00:00:05")
    assert not web.requests


def test_a_revisit_has_its_own_date_and_no_other_pages_text(web, pywb):
    crawl = lw.crawl(["same.example", "lone.example"], archive=pywb, at="2012-06-01", delay=0, retries=0)
    assert crawl.pages.filter(outcome="page").select("url", "fetched_at").rows() == [
        ("http://same.example/", utc("2012-06-02"))
    ]
    assert crawl.links["target"].to_list() == ["http://b.example/"]


def test_a_corpus_is_checked_and_crawled(web, pywb, corpus):
    ids = corpus.add([A, "http://large.example", "http://never.example"])
    ids += corpus.add("http://large.example/lab", boundary="path-1")
    assert corpus.check(ids, archive=pywb, delay=0)["years"].to_list() == [[2012, 2015], [2012, 2019], [], [2017]]
    jobs = corpus.crawl(ids[1:3], archive=pywb, at="2012-06-01", delay=0)
    assert jobs.select("status", "pages", "errors").rows() == [("finished", 2, 0), ("failed", 0, 0)]
    assert "not archived then" in jobs["reason"][1] and not web.requests


def test_a_mistyped_collection_is_no_empty_archive(web, pywb, corpus):
    assert corpus.check(corpus.add(A), archive=f"{pywb}a", delay=0)["result"].item() == "failed"
    assert "no such collection" in lw.crawl(A, archive=f"{pywb}a", at="2012", delay=0).pages["error"].item()
