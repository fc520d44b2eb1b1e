"""Crawling into a corpus, on a web of invented hosts."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time

import linkweave as lw
import polars as pl
import pytest
from web import Reply, in_turn, links, redirect

A = "http://a.example"
B = "http://b.example"
C = "http://c.example"


def requested_pages(web):
    return sorted(url for url in web.urls() if not url.endswith("robots.txt"))


def page_links(corpus):
    return sorted(corpus.links().select("source", "target").rows())


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_each_job_stays_in_its_entity(corpus, web):
    web.pages |= {
        f"{A}/": links("/1", "/blog/x", f"{B}/deep", f"{C}/", "/report.pdf"),
        f"{A}/1": "<title>One</title><p>Some <b>te</b>xt</p>" + links("/2", f"{C}/"),
        f"{B}/": links(f"{A}/other"),
    }
    a, b, blog = corpus.add([A, B, f"{A}/blog"])
    jobs = corpus.crawl([a, b], delay=0, text=True)
    assert requested_pages(web) == [f"{A}/", f"{A}/1", f"{B}/"]
    assert jobs.select("id", "status", "pages", "links", "suspicious").rows() == [
        (a, "finished", 2, 7, True),
        (b, "finished", 1, 1, True),
    ]
    c = corpus.entity_of(C)
    assert corpus.links(a, c).select("source", "text").rows() == [(f"{A}/", "link"), (f"{A}/1", "link")]
    assert corpus.pages(a).filter(url=f"{A}/1").select("title", "text", "depth").row(0) == (
        "One",
        "Some text\nlinklink",
        1,
    )
    assert corpus.graph(entity=a).links().rows() == [
        (f"{A}/", f"{A}/1", 1),
        (f"{A}/", f"{A}/report.pdf", 1),
        (f"{A}/1", f"{A}/2", 1),
    ]
    with pytest.warns(lw.LinkweaveWarning, match="not crawled"):
        assert corpus.graph().links().rows() == [(a, b, 1), (a, blog, 1), (b, a, 1)]
    assert json.loads(corpus.history()["settings"][-1])["depth"] == 1


def test_a_deeper_crawl_reuses_pages_and_a_failed_refresh_erases_none(corpus, web):
    web.pages |= {
        f"{A}/": in_turn(links("/1", "/old", "/none", B), links("/1", "/old", "/none", C)),
        f"{A}/1": in_turn(links("/2", B), Reply("", 500)),
        f"{A}/old": redirect("/1", 301),
        f"{A}/2": links(B),
    }
    corpus.add(A)
    corpus.crawl(delay=0)
    assert corpus.crawl(depth=2, delay=0)["pages"].item() == 3
    assert requested_pages(web) == [f"{A}/", f"{A}/1", f"{A}/2", f"{A}/none", f"{A}/old"]
    before = page_links(corpus)
    with pytest.warns(lw.LinkweaveWarning, match="1 page failed for a reason that may pass"):
        job = corpus.crawl(refresh=True, delay=0, retries=0)["job"].item()
    with pytest.warns(lw.LinkweaveWarning, match="crawled only in part"):
        weights = dict(corpus.graph("all").links().select("target", "weight").rows())
    assert weights == {corpus.entity_of(B): 2, corpus.entity_of(C): 1}
    assert "a later try failed" in corpus.pages().filter(url=f"{A}/1")["error"].item()
    corpus.undo(job=job)
    assert page_links(corpus) == before
    assert corpus.entity_of(C) is None


@pytest.mark.parametrize(
    ("answer", "cited"),
    [(redirect("/down"), B), (redirect("/"), B), (redirect("http://consent.example/"), B), (redirect("/new"), C)],
)
@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
def test_a_refresh_that_fails_by_way_of_a_redirect_erases_nothing(corpus, web, answer, cited):
    web.pages |= {f"{A}/": in_turn(links(B), answer), f"{A}/down": Reply("", 503), f"{A}/new": links(C)}
    corpus.crawl(corpus.add(A), delay=0)
    corpus.crawl(refresh=True, delay=0, retries=0)
    with lw.Corpus(corpus.path) as again:
        assert corpus.links()["target"].to_list() == again.links()["target"].to_list() == [f"{cited}/"]


def test_undoing_around_crawls(corpus, web):
    web.pages |= {f"{A}/": links("/1", B), f"{A}/1": "leaf"}
    corpus.crawl(corpus.add(A), depth=0, delay=0)
    corpus.crawl(delay=0)
    with pytest.warns(lw.LinkweaveWarning, match="left IN for having been crawled"):
        corpus.undo()
    with pytest.warns(lw.LinkweaveWarning, match="1 later job"):
        corpus.undo(job=1)
    assert corpus.history().filter(action="crawl")["undone"].to_list() == [True, False]
    assert corpus.retry().select("job", "id", "pages").rows() == [(2, 1, 2)]


def test_captures_filters_and_steps(corpus, web):
    web.pages[f"{A}/"] = f"<nav>{links(B)}</nav><p>Now</p>{links(C)}"
    corpus.crawl(corpus.add(A), delay=0, html=True)
    corpus.add_page(A, "<p>Then</p>", at="2019-06-30")
    captures = corpus.captures("a.example")
    assert captures.select("source", "counts", "text").rows() == [
        ("saved", False, "Then"),
        ("live", True, "link\nNow\nlink"),
    ]
    assert str(captures["fetched_at"][0]) == "2019-06-30 23:59:59.999000+00:00"
    assert corpus.pages(crawled=True, text=False, html=True).select("text", "html").rows() == [
        (None, web.pages[f"{A}/"])
    ]
    assert corpus.links().select("target", "place").rows() == [(f"{B}/", "navigation"), (f"{C}/", "content")]
    assert corpus.links(offset=1, limit=1).equals(corpus.links(place="content"))
    assert corpus.entities("all", offset=2)["name"].to_list() == ["C.example"]
    for action in ("add_page", "crawl", "add"):
        assert corpus.last_step()["action"] == action
        corpus.undo(step="last")
    assert corpus.last_step() is None
    for _ in range(3):
        corpus.redo()
    assert corpus.captures(A).equals(captures)
    for call, message in [
        (lambda: corpus.pages(limit=-1), "limit must be a whole number"),
        (lambda: corpus.links(place="menu"), "place must be"),
        (lambda: corpus.add_page(A, "<p>", at="30/06/2019"), "cannot read the date"),
        (lambda: corpus.undo(job=1, step=2), "not both"),
    ]:
        with pytest.raises(lw.LinkweaveError, match=message):
            call()


def test_a_domain_that_answers_only_with_www(corpus, web):
    web.pages |= {f"{A}/robots.txt": None, f"{A}/": None, "http://www.a.example/": links(B)}
    corpus.add("a.example")
    assert corpus.check(delay=0, retries=0)["result"].item() == "redirects inside"
    assert corpus.crawl(delay=0, retries=0).select("status", "pages").row(0) == ("finished", 1)


def test_links_count_for_where_they_lead(corpus, web):
    web.pages |= {
        f"{A}/": links("/out", "http://bit.ly/x", f"{B}/"),
        f"{A}/out": redirect(f"{B}/"),
        "http://bit.ly/x": redirect(f"{C}/", 301),
    }
    corpus.crawl(corpus.add(A), delay=0)
    assert page_links(corpus) == [(f"{A}/", f"{B}/"), (f"{A}/", f"{C}/")]
    assert corpus.graph("all").links()["weight"].to_list() == [1, 1]
    assert not web.asked(B)


def test_a_second_crawl_says_that_it_fetched_nothing(folder, capsys):
    with lw.demo.start(), lw.Corpus("twice.linkweave") as corpus:
        ids = corpus.add("free-river.example")
        pages = corpus.crawl(ids, delay=0)["pages"].item()
        corpus.crawl(ids, delay=0, refresh=True)
        assert "Not fetched again" not in capsys.readouterr().err
        corpus.crawl(ids, delay=0)
        assert f"Not fetched again: {pages} stored pages" in capsys.readouterr().err


def test_check_and_the_reasons_of_failures(corpus, web):
    web.pages |= {
        f"{A}/": "fine",
        f"{B}/": redirect("http://www.b.example/home"),
        "http://www.b.example/home": "fine",
        f"{C}/": redirect("http://new.example/"),
        "http://new.example/": links(A),
        "http://closed.example/robots.txt": Reply("User-agent: *\nDisallow: /", headers={"Content-Type": "text/plain"}),
    }
    ids = corpus.add([A, B, C, "http://gone.example", "http://closed.example"])
    checked = corpus.check(delay=0)
    assert checked["result"].to_list() == ["fine", "redirects inside", "redirects to another entity", "gone", "refused"]
    other = checked["other"][2]
    assert f"merge entity {other} into entity {ids[2]}" in checked["advice"][2]
    assert "add it to the corpus" in checked["advice"][4]
    with pytest.warns(lw.LinkweaveWarning, match="3 jobs failed"):
        jobs = corpus.crawl(delay=0)
    assert jobs["status"].to_list() == ["finished", "finished", "failed", "failed", "failed"]
    for word, reason in zip(["redirects out", "404", "add it to the corpus"], jobs["reason"][2:], strict=True):
        assert word in reason
    corpus.merge(other, into=ids[2])
    assert corpus.retry(ids[2]).select("job", "status", "pages").row(0) == (3, "finished", 1)


def test_discovered_entities_start_from_prefixes_and_cited_pages(corpus, web):
    # The page /0 is cited 7 times, /1 is cited 6 times, and so on.
    citing = {}
    for site in range(7):
        cited = [f"http://www.b.example/{page}" for page in range(site + 1)]
        citing[f"http://s{site}.example/"] = links(*cited, C)
    corpus.add_pages(citing)
    web.pages["http://www.b.example/0"] = links(A)
    corpus.set_status(C, "OUT")
    with pytest.warns(lw.LinkweaveWarning, match="skipped for being OUT"):
        job = corpus.crawl([B, C], depth=0, delay=0)["job"].item()
    assert requested_pages(web) == [f"http://www.b.example/{page}" for page in ["", 0, 1, 2, 3, 4]]
    assert corpus.entities("all", ids=B)["status"].item() == "IN"
    corpus.undo(job=job)
    assert corpus.entities("all", ids=B)["status"].item() == "DISCOVERED"
    assert corpus.entity_of(A) is None


def test_a_discovered_private_address_is_crawled_only_with_permission(corpus, web):
    web.pages[f"{web.url}/"] = "inside"
    corpus.add_page(A, links(f"{web.url}/"))
    with pytest.warns(lw.LinkweaveWarning, match="private"):
        corpus.crawl(web.url, delay=0)
    assert not web.requests
    assert corpus.retry(allow_hosts="127.0.0.1")["status"].item() == "finished"


def test_secrets_are_not_kept(corpus, web, folder):
    web.pages[f"{A}/"] = "home"
    corpus.crawl(corpus.add("http://ada:hunter2@a.example/"), delay=0, cookies={"session": "hunter2"})
    headers = web.asked(f"{A}/")[-1].headers
    assert headers["Cookie"] == "session=hunter2"
    assert headers["Authorization"] == "Basic YWRhOmh1bnRlcjI="
    assert b"hunter2" not in (folder / corpus.path).read_bytes()


def test_a_background_crawl_allows_reading_editing_cancelling_and_retrying(corpus, web):
    gate = threading.Event()

    def slow_page(_request):
        gate.wait(30)
        return links(C)

    web.pages |= {f"{A}/": links("/slow"), f"{A}/slow": slow_page, f"{B}/": links(A)}
    a, b = corpus.add([A, B])
    corpus.crawl(delay=0, wait=False)
    wait_until(lambda: corpus.jobs()["status"].to_list() == ["running", "finished"])
    corpus.tag(b, "seen")
    with pytest.warns(lw.LinkweaveWarning, match="crawled already"):
        assert corpus.crawl(a).is_empty()
    with lw.Corpus(corpus.path, quiet=True) as second:
        assert second.jobs()["status"][0] == "running"
        with pytest.raises(lw.LinkweaveError, match="is crawling into it"):
            second.crawl(b)
        second.rename(b, "Bee")
    assert corpus.cancel() == 1
    assert corpus.jobs().select("name", "status", "pages").rows() == [
        ("A.example", "cancelled", 1),
        ("Bee", "finished", 1),
    ]
    gate.set()
    assert corpus.retry().select("status", "pages").rows() == [("finished", 2)]
    assert requested_pages(web).count(f"{A}/") == 1


def test_ctrl_c_keeps_what_was_fetched(corpus, web):
    def press_ctrl_c(_request):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(2)

    web.pages |= {f"{A}/": links("/1"), f"{A}/1": press_ctrl_c}
    assert corpus.crawl(corpus.add(A), delay=0).select("status", "pages").row(0) == ("interrupted", 1)


@pytest.mark.parametrize("seed", range(2))
def test_retrying_a_killed_crawl_gives_the_result_of_a_whole_crawl(corpus, web, seed):
    rng = random.Random(seed)
    sites = [A, B, C]
    for site in sites:
        for n in range(40):
            own = [f"/{2 * n + 1}", f"/{2 * n + 2}", f"/moved{rng.randrange(40)}"]
            body = links(*own, f"{rng.choice(sites)}/{n}", f"http://d{rng.randrange(20)}.example/")
            web.pages |= {f"{site}/{n or ''}": body, f"{site}/moved{n}": redirect(f"/{n or ''}")}
    corpus.crawl(corpus.add(sites), depth=4, delay=0)
    with lw.Corpus("killed.linkweave", quiet=True) as killed:
        killed.add(sites)
    for call in ["crawl(depth=4, delay=0.03)", "retry()", "retry()"]:
        web.requests.clear()
        process = subprocess.Popen(
            [sys.executable, "-c", f"import linkweave; linkweave.Corpus('killed.linkweave').{call}"]
        )
        wait_until(lambda: web.requests)
        time.sleep(rng.uniform(0.1, 0.8))
        process.kill()
        process.wait()
        with lw.Corpus("killed.linkweave") as killed:
            assert set(killed.jobs()["status"]) == {"interrupted"}
    with lw.Corpus("killed.linkweave", quiet=True) as killed:
        assert set(killed.retry(delay=0)["status"]) == {"finished"}
        assert page_links(killed) == page_links(corpus)
        assert killed.pages().select("url", "outcome").equals(corpus.pages().select("url", "outcome"))
        counts = ["pages", "links", "errors"]
        assert killed.jobs().select(counts).equals(corpus.jobs().select(counts))
        assert sorted(killed.entities("all")["name"]) == sorted(corpus.entities("all")["name"])


def test_the_commands(command, web):
    web.pages |= {f"{A}/": links(B), f"{B}/": links(A)}

    def run(action, *arguments, **details):
        return command("corpus", action, "my.linkweave", *arguments, **details).stdout

    assert "No such file" in command("corpus", "entities", "my.linkweave", status=1).stderr
    added = run("add", "-", "--tags", "kind", stdin="url,kind\na.example,=lab\n")
    assert added == "id,name,status,prefixes\n1,A.example,IN,a.example\n"
    assert "finished" in run("crawl", "--delay", "0")
    run("set-status", "b.example", "undecided")
    run("tag", "2", "ngo", "-c", "kind")
    listed = pl.read_csv(run("entities", "--status", "all").encode())
    assert listed.select("name", "status", "kind").rows() == [
        ("A.example", "IN", "'=lab"),
        ("B.example", "UNDECIDED", "ngo"),
    ]
    assert "B.example" in run("entities", "--status", "all", "--tag", "kind=ngo")
    assert "is a corpus" in command("corpus", "jobs", "my.linkweave", "-o", "my.linkweave", status=2).stderr
    run("undo")
    assert run("history").count("\n") == 6
    assert run("links", "--place", "content").splitlines()[1].startswith(f"{A}/,{B}/,link,1,2,")
    assert run("pages", "--no-crawled", "--limit", "5").splitlines()[1].startswith(f"{B}/,2,false,1,")
    run("undo", "--step", "2")
    assert run("captures", A).count("\n") == 1
    run("redo")
    assert ",live,true,200,page," in run("captures", A)
