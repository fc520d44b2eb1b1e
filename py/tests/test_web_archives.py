"""Crawling invented archives. `test_recorded_archives` and `test_pywb` use the answers of real archives."""

import subprocess
import sys
import threading
import warnings

import linkweave as lw
import pytest
from archives import Capture, TimeGate, Wayback, moved, outcomes_by_url, utc
from warcio.archiveiterator import ArchiveIterator
from web import Reply, Web, links, redirect

A = "http://a.example"
JUNE = {"archive": "wayback", "at": "2012-06-01", "delay": 0}
REPLAY = "https://web.archive.org/web"
HOME_IN_JUNE = f"{REPLAY}/20120601235959id_/{A}/"
TWO_DATES = [
    Capture(f"{A}/", "2012-05-01", "<p>The dam must stay.</p>" + links("/gone", "/unseen", "http://b.example/")),
    Capture(f"{A}/gone", "2012-05-01", links("http://c.example/")),
    Capture(f"{A}/unseen", "2012-05-01", links("http://d.example/")),
    Capture("https://www.a.example/", "2019-05-01", "<p>The dam must go.</p>" + links("/new", "http://e.example/")),
    Capture("https://www.a.example/new", "2019-05-01"),
    Capture("https://www.a.example/gone", "2019-05-01", status=404),
]

pytestmark = pytest.mark.filterwarnings("ignore:the crawl")


def site(count, date="2012-06-02"):
    """The captures of a home page, and of `count` pages that it links to."""
    paths = [f"/{number}" for number in range(count)]
    return [Capture(f"{A}/", date, links(*paths)), *(Capture(A + path, date) for path in paths)]


def test_only_the_archive_is_asked_and_it_gets_no_secret(web):
    web.otherwise = Wayback(
        [
            Capture(f"{A}/", "2012-05-20 10:00", links("/old", "/late", "/never", "/lost", "http://b.example/")),
            moved(f"{A}/old", "2012-06-03", "/new", 302),
            Capture(f"{A}/new", "2012-06-04"),
            Capture(f"{A}/late", "2013-01-01"),
            Capture(f"{A}/lost", "2012-06-05", status=404),
        ]
    )
    crawl = lw.crawl("http://ada:secret@a.example/", cookies={"session": "secret"}, **JUNE)
    assert outcomes_by_url(crawl, "status", "fetched_at") == {
        f"{A}/": ("page", 200, utc("2012-05-20 10:00")),
        f"{A}/old": ("redirect", 302, utc("2012-06-03")),
        f"{A}/new": ("page", 200, utc("2012-06-04")),
        f"{A}/lost": ("http-error", 404, utc("2012-06-05")),
        f"{A}/late": ("not-archived", None, None),
        f"{A}/never": ("not-archived", None, None),
    }
    assert {f"{A}/new", "http://b.example/"} < set(crawl.links["target"])
    assert "the nearest is of 2013-01-01" in outcomes_by_url(crawl, "error")[f"{A}/late"][1]
    for request in web.requests:
        assert request.url.startswith(REPLAY) and "robots" not in request.url and "secret" not in request.url
        assert not {"Cookie", "Authorization"} & set(request.headers)


def test_windows_and_no_date(web):
    web.otherwise = Wayback([Capture(f"{A}/", date) for date in ("2010-01-01", "2012-06-01 08:00", "2012-06-02 01:00")])

    def date(**options):
        return lw.crawl(A, archive="wayback", delay=0, **options).pages["fetched_at"].item()

    assert date() == date(at="2012-06") == utc("2012-06-02 01:00")
    assert date(at="2012-06-01", window=0) == date(at=utc("2012-06-01 09:00")) == utc("2012-06-01 08:00")
    assert (date(at="2010"), date(at="2010", window=365)) == (None, utc("2010-01-01"))


def test_a_redirect_to_another_spelling_is_no_loop(web):
    secure = "https://www.a.example"
    web.otherwise = Wayback(
        [
            moved(f"{A}/", "2012-06-01", f"{secure}/"),
            Capture(f"{secure}/", "2012-05-01", links(f"{A}/both", "/both", "/only", "/refresh")),
            Capture(f"{secure}/both", "2012-06-01"),
            moved(f"{A}/only", "2012-06-01", f"{secure}/only"),
            Capture(f"{secure}/refresh", "2012-06-01", '<meta http-equiv="refresh" content="0; url=/refresh/">'),
            Capture(f"{secure}/refresh/", "2012-06-09"),
        ]
    )
    assert outcomes_by_url(lw.crawl(A, **JUNE), "status", "redirect") == {
        f"{A}/": ("redirect", 301, f"{secure}/"),
        f"{secure}/": ("page", 200, None),
        f"{A}/both": ("redirect", None, f"{secure}/both"),
        f"{secure}/both": ("page", 200, None),
        f"{secure}/only": ("not-archived", None, None),
        f"{secure}/refresh": ("redirect", 200, f"{secure}/refresh/"),
        f"{secure}/refresh/": ("page", 200, None),
    }


def test_an_archive_cannot_send_us_elsewhere_or_round_in_a_loop(web):
    with Web() as other:
        web.otherwise = redirect(f"{other.url}/page")
        (error,) = lw.crawl(A, archive=f"{web.url}/news", at="2012", delay=0).pages["error"]
        assert "another server" in error and not other.requests
    web.otherwise = redirect(HOME_IN_JUNE)
    assert lw.crawl(A, **JUNE).pages["outcome"].item() == "loop"


def test_the_index_spares_the_requests_for_what_is_not_there(web):
    captures = site(60)
    web.otherwise = Wayback(captures[:6], rows_at_a_time=4)
    crawl = lw.crawl(A, per_host=1, **JUNE)
    assert dict(crawl.pages["outcome"].value_counts().rows()) == {"page": 6, "not-archived": 55}
    # Two pages are asked for to see that the listing really ends.
    assert len(web.asked("/cdx/")) == 2
    assert len(web.asked("id_/")) == 2 + 5 + 2


@pytest.mark.parametrize("index", [Reply("", 200), Reply("<p>Sorry", 200), Reply("", 504), Reply("", 403)])
def test_an_index_that_fails_loses_no_page(web, index):
    replay = Wayback(site(30))
    web.otherwise = lambda request: index if "/cdx/" in request.url else replay(request)
    assert set(lw.crawl(A, **JUNE).pages["outcome"]) == {"page"}


def test_the_published_rate_is_kept_over_all_sites_and_a_429_stops_them_all(web):
    homes = [f"http://site{number}.example/" for number in range(5)]
    replay = Wayback(Capture(home, "2012-06-01 23:59:59") for home in homes)

    def busy_at_first(request):
        if request is web.requests[0]:
            return Reply("", 429, {"Retry-After": "1"})
        return replay(request)

    web.otherwise = busy_at_first
    crawl = lw.crawl(homes, archive="wayback", at="2012-06-01", retries=0, per_host=1)
    assert set(crawl.pages["outcome"]) == {"page"}
    times = [request.time for request in web.requests]
    # Only lower bounds are checked, so a slow machine cannot fail the test.
    assert times[1] - times[0] >= 1
    assert times[-1] - times[1] >= 4 * 0.125


def test_an_archive_that_asks_for_a_long_rest_is_left_for_a_retry(web, corpus, command):
    web.otherwise = Reply("", 429, {"Retry-After": "3600"})
    corpus.add([A, "http://b.example"])
    # The pause outlives this test, so no other may use this archive.
    jobs = corpus.crawl(per_host=1, **{**JUNE, "archive": "wayback:http://resting.example"})
    assert set(jobs["status"]) == {"failed"}
    assert len(web.requests) == 1
    web.otherwise = Wayback([Capture(f"{A}/", "2012-06-01"), Capture("http://b.example/", "2012-06-01")])
    assert "left alone for another" in corpus.retry()["reason"][0] and len(web.requests) == 1
    assert command("corpus", "retry", corpus.path).stdout.count(",finished,") == 2


def test_a_loop_of_short_calls_keeps_to_the_rate_too(web):
    web.otherwise = Wayback([Capture(f"{A}/", "2012-06-01 23:59:59")])
    for _ in range(4):
        lw.crawl(A, archive="wayback", at="2012-06-01", per_host=1)
    assert web.requests[-1].time - web.requests[0].time >= 3 * 0.125


@pytest.mark.parametrize("others", [0, 30], ids=["one by one", "listed"])
def test_pages_that_differ_only_in_case_stay_apart(web, others):
    paths = ["/w/Red", "/w/RED", *(f"/{number}" for number in range(others))]
    pages = [Capture(A + path, f"2012-06-02 00:{minute:02}") for minute, path in enumerate(paths)]
    web.otherwise = Wayback([Capture(f"{A}/", "2012-06-02", links(*paths)), *pages])
    assert set(lw.crawl(A, **JUNE).pages["outcome"]) == {"page"}


def test_a_page_under_another_spelling_costs_the_budget_once(web):
    home, *pages = site(9)
    web.otherwise = Wayback([home, *(page._replace(url=page.url.replace("http://", "https://www.")) for page in pages)])
    assert len(lw.crawl(A, max_pages=6, **JUNE).pages.filter(outcome="page")) == 6


def test_an_index_that_stops_short_in_silence_loses_no_page(web):
    replay = Wayback(site(40))
    index = Wayback(sorted(site(40))[:25])
    web.otherwise = lambda request: index(request) if "/cdx/" in request.url else replay(request)
    assert set(lw.crawl(A, **JUNE).pages["outcome"]) == {"page"}


def test_a_server_with_no_index_is_crawled_but_not_taken_for_empty(web, corpus):
    replay = Wayback([moved(f"{A}/", "2012-06-01", "https://a.example/"), Capture("https://a.example/", "2012-04-01")])
    web.otherwise = lambda request: Reply("", 404) if "cdx" in request.url else replay(request)
    assert "page" in lw.crawl(A, **{**JUNE, "archive": web.url}).pages["outcome"]
    assert corpus.check(corpus.add(A), archive=web.url, delay=0)["result"].item() == "failed"


def test_a_mirror_under_a_path_and_a_site_that_it_excludes(web):
    replay = Wayback([Capture(f"{A}/", "2012-06-01 23:59:59")])

    def mirror(request):
        if "/ia/web/" not in request.url:
            return Reply("", 404)
        if "b.example" in request.url:
            return Reply("", 403)
        return replay(request._replace(url=request.url.replace("/ia", "")))

    web.otherwise = mirror
    for url, outcome in [(A, "page"), ("http://b.example", "blocked")]:
        assert lw.crawl(url, **{**JUNE, "archive": f"{web.url}/ia"}).pages["outcome"].item() == outcome


def test_a_date_between_two_others_finds_what_is_gone(web, corpus):
    web.otherwise = Wayback([*TWO_DATES, Capture("https://a.example/gone", "2025-05-01")])
    for year in (2012, 2025, 2019):
        corpus.crawl(corpus.add(A), archive="wayback", at=f"{year}-06-01", delay=0)
    assert corpus.changes("2012", "2019").pages.filter(change="gone")["url"].to_list() == [f"{A}/gone"]


def test_a_long_job_says_how_long(web, capsys):
    web.otherwise = Wayback(site(2000))
    with warnings.catch_warnings(action="error"), pytest.raises(lw.LinkweaveWarning, match="will take about 8 minutes"):
        lw.crawl(A, archive="wayback", at="2012-06-01")
    assert "1,000 pages take about 4 minutes" in capsys.readouterr().err


def test_the_warc_file_has_the_sites_own_answers(web, folder):
    web.otherwise = Wayback(
        [moved(f"{A}/", "2012-06-02", "/a"), Capture(f"{A}/a", "2012-06-03", headers={"Server": "Old"})]
    )
    lw.crawl(A, warc="past.warc.gz", **JUNE)
    with (folder / "past.warc.gz").open("rb") as file:
        found = [
            (record.rec_headers["WARC-Target-URI"], record.rec_headers["WARC-Date"], dict(record.http_headers.headers))
            for record in ArchiveIterator(file)
            if record.rec_type == "response"
        ]
    usual = {"content-type": "text/html"}
    assert found == [
        (f"{A}/", "2012-06-02T00:00:00Z", {**usual, "location": f"{A}/a", "content-length": "0"}),
        (f"{A}/a", "2012-06-03T00:00:00Z", {**usual, "server": "Old", "content-length": "13"}),
    ]


@pytest.mark.parametrize(
    ("server", "path"), [(Wayback, ""), (Wayback, "/web"), (TimeGate, "/gate/")], ids=["root", "web", "gate"]
)
def test_a_servers_dialect_is_found_from_its_url(web, corpus, server, path):
    web.otherwise = server([Capture(f"{A}/", "2009-01-01"), *site(2)])
    crawl = lw.crawl(["http://never.example", A], archive=web.url + path, at="2012-06-01", delay=0)
    assert sorted(crawl.pages["outcome"]) == ["not-archived", "page", "page", "page"]
    corpus.add(["http://never.example", A])
    checks = corpus.check(archive=web.url + path, delay=0)
    assert checks.select("result", "years").rows() == [("not archived", []), ("archived", [2009, 2012])]


def test_arquivo_has_its_own_paths(web, corpus):
    page = Wayback([]).replay(Capture(f"{A}/", "2012-06-02"))
    web.pages[f"https://arquivo.pt/noFrame/replay/20120601235959id_/{A}/"] = page
    assert lw.crawl(A, archive="arquivo", at="2012-06-01").pages["outcome"].item() == "page"
    web.otherwise = f'{{"url": "{A}/", "timestamp": "20120602000000"}}'
    assert corpus.check(corpus.add(A), archive="arquivo", delay=0)["years"].to_list() == [[2012]]
    assert web.urls()[-1].startswith("https://arquivo.pt/wayback/cdx?url=a.example&")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": "2012"}, "set the option `archive` too"),
        ({"window": 3}, "set the option `archive` too"),
        ({"archive": "waybak"}, 'must be "wayback", .* not "waybak"'),
        ({"archive": True}, "archive must be"),
        ({"archive": "wayback", "at": "June"}, "cannot read the date"),
        ({"archive": "wayback", "at": 2012}, "write the year in quotes"),
        ({"archive": "wayback", "window": -1}, "window must be a number of days"),
        ({"archive": "wayback", "window": float("nan")}, "window must be a number of days"),
        ({"archive": "wayback", "browser": "auto"}, "browser cannot be used with archive"),
    ],
)
def test_bad_options(web, corpus, options, message):
    corpus.add(A)
    for call in (lambda **given: lw.crawl(A, **given), corpus.crawl, corpus.check):
        with pytest.raises(lw.LinkweaveError, match=message):
            call(**options)
    assert not web.requests
    assert corpus.jobs().is_empty()


def test_the_scraper_takes_no_archive(web, folder):
    with pytest.raises(lw.LinkweaveError, match="reads only the live web"):
        lw.scraper.scrape([A], ["word"], "data", archive="wayback")
    assert not web.requests


@pytest.mark.parametrize("years", [["2012", "2019"], ["2019", "2012", "2019"]])
def test_two_dates_are_compared(web, corpus, years):
    web.otherwise = Wayback(TWO_DATES)
    ids = corpus.add(A)
    for year in years:
        corpus.crawl(ids, archive="wayback", at=f"{year}-06-01", delay=0)
    changes = corpus.changes("2012-06-01", "2019-06-01", status="all")
    assert dict(changes.pages.select("url", "change").rows()) == {
        f"{A}/": "changed",
        f"{A}/gone": "gone",
        "https://www.a.example/new": "new",
    }
    names = dict(corpus.entities("all").select("id", "name").rows())
    found = {names[target][0].lower(): change for target, change in changes.links.select("target", "change").rows()}
    assert found == {"b": "lost", "c": "lost", "d": "unknown", "e": "new"}
    then = corpus.at("2012-06-01")
    assert then.entities().select("crawled_pages", "crawl_status").row(0) == (3, "finished")
    assert then.jobs()["until"].item().date().isoformat() == "2012-08-30"
    assert set(corpus.captures(f"{A}/")["source"]) == {"archive"}


def test_a_date_that_cuts_a_crawls_window_gives_a_warning(web, corpus):
    web.otherwise = Wayback([Capture(f"{A}/", "2012-05-20", links("/late")), Capture(f"{A}/late", "2012-07-04")])
    corpus.crawl(corpus.add(A), **JUNE)
    with pytest.warns(lw.LinkweaveWarning, match='leaves out 1 capture of a crawl .* give "2012-07-04"'):
        assert len(corpus.at("2012-06-01").pages(crawled=True)) == 1
    assert len(corpus.at("2012-07-04").pages(crawled=True)) == 2


def test_a_page_under_two_spellings_counts_once_whichever_date_came_first(web, corpus):
    web.otherwise = Wayback(
        [Capture("http://www.a.example/", "2012-05-01"), Capture("https://a.example/", "2019-05-01")]
    )
    for date in ("2019-06-01", "2012-06-01"):
        corpus.crawl(corpus.add(A), archive="wayback", at=date, delay=0)
    assert [corpus.at(date).entities()["crawled_pages"].item() for date in ("2012", "2019")] == [1, 1]
    assert corpus.changes("2012", "2019").pages.is_empty()


def test_only_the_same_archive_and_date_spare_a_request(web, corpus):
    home = links("/broken", "/late")
    web.otherwise = Wayback(
        [
            Capture(f"{A}/", "2012-06-02", home),
            Capture(f"{A}/broken", "2012-06-02", status=503),
            Capture(f"{A}/late", "2013-01-01"),
        ]
    )
    web.pages = {f"{A}/": home, f"{A}/late": "<p>Here now", f"{A}/broken": "<p>Mended", f"{A}/robots.txt": ""}
    corpus.add(A)

    def asked_by(call, **options):
        web.requests.clear()
        assert call(**options)["status"].item() == "finished"
        return {url.partition("a.example")[2] for url in web.urls()} - {"/robots.txt"}

    everything = {"/", "/broken", "/late"}
    assert asked_by(corpus.crawl, **JUNE) == everything
    assert asked_by(corpus.crawl, **JUNE) == set()
    assert asked_by(corpus.crawl, delay=0) == everything
    assert asked_by(corpus.crawl, **{**JUNE, "at": "2012-06-03"}) == everything
    assert asked_by(corpus.retry, ids=A, window=365) == {"/late"}
    assert asked_by(corpus.crawl, refresh=True, **JUNE) == everything
    assert asked_by(corpus.crawl, delay=0) == set()


def test_a_home_page_that_was_archived_as_missing_is_gone(web, corpus):
    web.otherwise = Wayback([Capture(f"{A}/", "2012-05-01"), Capture(f"{A}/", "2019-05-01", status=404)])
    for date in ("2012-06-01", "2019-06-01"):
        corpus.crawl(corpus.add(A), archive="wayback", at=date, delay=0)
    assert corpus.changes("2012", "2019").pages["change"].to_list() == ["gone"]


def test_permission_to_reach_a_private_archive_does_not_travel(web, corpus, monkeypatch, tmp_path):
    web.otherwise = Wayback([])
    # Adding a start page permits requests for that page. It does not permit requests to the archive.
    ids = corpus.add(f"{web.url}/site")
    corpus.crawl(archive=f"{web.url}/web", at="2012", delay=0)
    web.requests.clear()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another user"))
    corpus.add_start_page(ids[0], f"{web.url}/site/2")
    assert "set the option `archive` again" in corpus.retry(refresh=True)["reason"].item() and not web.requests
    corpus.retry(archive=f"{web.url}/web", delay=0)
    assert web.requests


def test_a_killed_crawl_is_taken_up_where_it_stopped(web, command):
    replay = Wayback(site(6))
    reached = threading.Event()
    released = threading.Event()

    def hanging_at_the_fifth(request):
        if request.url.endswith("/4"):
            reached.set()
            released.wait()
        return replay(request)

    web.otherwise = hanging_at_the_fifth
    command("corpus", "add", "past.linkweave", A)
    options = ["--archive", f"{web.url}/web/", "--at", "2012-06-01", "--delay", "0"]
    with subprocess.Popen(
        [sys.executable, "-m", "linkweave", "corpus", "crawl", "past.linkweave", *options]
    ) as process:
        try:
            assert reached.wait(60)
            with lw.Corpus("past.linkweave", quiet=True) as corpus:
                while corpus.jobs()["pages"].item() < 5 and process.poll() is None:
                    released.wait(0.05)
        finally:
            process.kill()
    web.requests.clear()
    released.set()
    assert ",finished,7," in command("corpus", "retry", "past.linkweave").stdout
    assert {url.partition("a.example")[2] for url in web.urls()} == {"/4", "/5"}
    assert ",archived,2012," in command("corpus", "check", "past.linkweave", *options[:2], "--delay", "0").stdout
