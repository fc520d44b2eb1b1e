"""Signals, kills, forks, terminals and other programs, which only whole processes can show."""

import contextlib
import os
import pty
import signal
import sqlite3
import subprocess
import sys
import time

import linkweave as lw
import polars as pl
import pytest
from warcio import ArchiveIterator
from web import Reply, links

A = "http://a.example"
COMMAND = [sys.executable, "-m", "linkweave"]


@pytest.fixture
def site(web):
    web.pages[f"{A}/"] = links(*(f"/{number}" for number in range(200)))
    for number in range(200):
        web.pages[f"{A}/{number}"] = links(*(f"http://s{other}.example/{number}" for other in range(20)))
    return web


def wait_for_requests(web, count):
    deadline = time.monotonic() + 60
    while len(web.requests) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_crawl_writes_what_it_has_beside_an_older_file(site, folder, number):
    (folder / "pages.csv").write_text("older")
    arguments = ["crawl", A, "--delay", "0.2", "-o", "pages.csv", "--links", "links.csv"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True) as process:
        wait_for_requests(site, 4)
        process.send_signal(number)
        assert "pages.interrupted.csv" in process.stderr.read()
    assert process.returncode == 128 + number
    assert (folder / "pages.csv").read_text() == "older"
    assert pl.read_csv("pages.interrupted.csv").height >= 2
    assert pl.read_csv("links.interrupted.csv").height >= 220


def test_a_crawl_outlives_a_hangup_under_nohup(site, folder):
    with subprocess.Popen(["nohup", *COMMAND, "crawl", A, "--delay", "0.005", "-o", "pages.csv"]) as process:
        wait_for_requests(site, 4)
        process.send_signal(signal.SIGHUP)
    assert process.returncode == 0
    assert pl.read_csv("pages.csv").height == 201


def test_a_killed_crawl_keeps_its_warc_and_the_next_leaves_nothing_behind(site, folder, command):
    command("corpus", "add", "c.linkweave", A)
    arguments = ["corpus", "crawl", "c.linkweave", "--delay", "0.05", "--warc", "c.warc.gz"]
    with subprocess.Popen([*COMMAND, *arguments]) as process:
        wait_for_requests(site, 20)
        process.kill()
    command("corpus", "retry", "c.linkweave", "--delay", "0")
    with (folder / "c.warc.gz").open("rb") as file:
        urls = {record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file)}
    assert urls - {None} == set(site.pages)
    assert sorted(path.name for path in folder.glob("c.*")) == ["c.linkweave", "c.warc.gz"]


def test_pythons_own_sqlite_reads_during_a_crawl(site, corpus):
    corpus.crawl(corpus.add(A), delay=0.01, wait=False)
    counts = [0]
    while corpus.jobs()["status"].item() != "finished":
        for _ in range(50):
            with contextlib.closing(sqlite3.connect(corpus.path, timeout=30)) as db:
                counts.append(db.execute("SELECT count(*) FROM captures").fetchone()[0])
    corpus.wait()
    assert counts == sorted(counts)
    with contextlib.closing(sqlite3.connect(corpus.path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("SELECT count(*) FROM captures").fetchone() == (201,)


def test_a_reader_that_outlasts_the_command_costs_no_page(site, folder, command):
    command("corpus", "add", "c.linkweave", A)
    with contextlib.closing(sqlite3.connect("c.linkweave")) as db:
        rows = db.execute("SELECT * FROM sqlite_master")
        rows.fetchone()
        assert "c.linkweave.unsaved" in command("corpus", "crawl", "c.linkweave", "--delay", "0").stderr
        rows.close()
    with lw.Corpus("c.linkweave") as corpus:
        assert corpus.overview()["crawled_pages"].item() == 201
    assert [path.name for path in folder.glob("c.*")] == ["c.linkweave"]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_reads_and_closes_without_touching_its_parents_crawl(site, corpus):
    read_end, write_end = os.pipe()

    def wait_for_the_parent(_request):
        os.read(read_end, 1)
        return Reply(links("/1"))

    site.pages[f"{A}/"] = wait_for_the_parent
    corpus.crawl(corpus.add(A), delay=0, wait=False)
    wait_for_requests(site, 2)
    child = os.fork()
    if child == 0:
        status = 1
        try:
            signal.alarm(30)
            status = 0 if corpus.entity_of(A) == 1 else 2
            corpus.close()
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    os.write(write_end, b"x")
    corpus.wait()
    assert corpus.jobs().select("status", "pages").row(0) == ("finished", 2)


def test_no_escape_sequence_reaches_a_terminal(folder):
    escape = "\x1b]0;changed\x07\x9b2J"
    (folder / "posts.csv").write_text(f"url,text\n{A}/,{escape}\n", encoding="utf-8")
    ours, theirs = pty.openpty()
    for arguments in (["filter", "a.example", "posts.csv"], ["rank", f"no{escape}.csv"]):
        subprocess.run([*COMMAND, *arguments], stdout=theirs, stderr=theirs, check=False)
    shown = b""
    os.close(theirs)
    with contextlib.suppress(OSError):
        while more := os.read(ours, 65536):
            shown += more
    os.close(ours)
    assert shown.count(rb"\x1b]0;changed\x07\x9b2J") == 2
    assert b"\x1b" not in shown


def test_permissions_do_not_travel_with_a_corpus(web, corpus, folder, monkeypatch):
    web.pages[f"{A}/robots.txt"] = "User-agent: *\nDisallow: /"
    with pytest.warns(lw.LinkweaveWarning, match="2 jobs failed"):
        corpus.crawl(corpus.add([A, web.url]), delay=0, robots=False)
    web.requests.clear()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "elsewhere"))
    with pytest.warns(lw.LinkweaveWarning) as warned:
        corpus.retry(delay=0)
    assert "is not used (robots)" in str(warned[0].message)
    assert web.urls() == [f"{A}/robots.txt"]
