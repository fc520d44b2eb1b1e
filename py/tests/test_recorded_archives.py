"""Crawling a mock that plays exchanges recorded with the real Wayback Machine and Common Crawl."""

import base64
import json
import re
from urllib.parse import urlsplit

import linkweave as lw
import pytest
import yaml
from archives import outcomes_by_url, query_of, url_key, utc
from web import Reply

pytestmark = pytest.mark.filterwarnings("ignore:the crawl")


def recorded(shared, name):
    """For each URL of a recording, its reply."""
    replies = {}
    for exchange in yaml.safe_load((shared / f"archives/wayback/{name}.yaml").read_bytes())["interactions"]:
        response = exchange["response"]
        headers = {name.title(): values[0] for name, values in response["headers"].items()}
        for framing in ("Transfer-Encoding", "Content-Length"):
            headers.pop(framing, None)
        replies[exchange["request"]["uri"]] = Reply(response["body"]["string"], response["status"]["code"], headers)
    return replies


def replayed(web, shared, name, **options):
    """Crawls the page that a recording begins with, at its date."""
    web.pages = recorded(shared, name)
    timestamp, url = re.search(r"/(\d{14})id_/(.+)", next(iter(web.pages))).groups()
    # The recorder asked for a redirect's target at the redirect's date, where a crawl keeps to its own.
    undated = {address.partition("id_/")[2]: reply for address, reply in reversed(web.pages.items())}
    web.otherwise = lambda request: undated[request.url.partition("id_/")[2]]
    crawl = lw.crawl(url, depth=0, archive="wayback", at=f"{timestamp[:8]}T{timestamp[8:]}", delay=0, **options)
    assert len(web.requests) == len(web.pages)
    return crawl


def test_a_capture(web, shared):
    crawl = replayed(web, shared, "test_get_memento")
    assert outcomes_by_url(crawl, "fetched_at") == {"https://www.fws.gov/birds/": ("page", utc("2017-11-24 15:13:15"))}
    assert len(crawl.links) > 50
    assert not crawl.links["target"].str.contains("web.archive.org").any()


def test_the_archives_redirects_are_told_from_the_sites(web, shared):
    end = "https://www.epa.gov/sites/production/files/signpost/cc.html"
    assert outcomes_by_url(
        replayed(web, shared, "test_get_memento_follows_historical_redirects"), "status", "fetched_at"
    ) == {
        "http://epa.gov/climatechange": ("redirect", None, utc("2020-02-01 02:37:57")),
        "https://www.epa.gov/climatechange": ("redirect", 301, utc("2020-02-01 02:37:57")),
        end: ("page", 200, utc("2020-02-01 02:44:05")),
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("with_redirects", {("redirect", 301), ("page", 200)}),
        ("with_path_based_redirects", {("redirect", 301), ("http-error", 404)}),
        ("raises_no_memento_error", {("not-archived", None)}),
        ("raises_when_memento_is_outside_target_window", {("not-archived", None)}),
        ("raises_blocked_error", {("blocked", None)}),
        ("works_on_archived_rate_limit_responses", {("blocked", 429)}),
    ],
)
def test_other_replays(web, shared, name, expected):
    crawl = replayed(web, shared, f"test_get_memento_{name}", window=10)
    assert set(outcomes_by_url(crawl, "status").values()) == expected
    assert not crawl.pages.is_duplicated().any()


@pytest.mark.parametrize(
    ("name", "site", "expected"),
    [
        ("test_search.yaml", "nasa.gov", ("archived", [1996])),
        ("test_search_does_not_repeat_results.yaml", "energystar.gov", ("archived", [2020])),
        ("test_search_multipage.yaml", "cnn.com", ("archived", [2001])),
        ("test_search_raises_for_blocked_urls.yaml", "nationalpost.com", ("refused", None)),
        ("bad_timestamp_cdx.txt", "usatoday.com", ("archived", [2000, 2001])),
        ("malformed_cdx.txt", "epa.gov", ("archived", [2020])),
        ("zero_length_cdx.txt", "cnn.com", ("archived", [2010])),
    ],
)
def test_the_wayback_machines_index(web, shared, corpus, name, site, expected):
    if name.endswith(".txt"):
        web.otherwise = (shared / f"archives/wayback/{name}").read_bytes()
    else:
        parts = {
            query_of(url).get("resumeKey"): reply for url, reply in recorded(shared, name.removesuffix(".yaml")).items()
        }
        web.otherwise = lambda request: parts[query_of(request.url).get("resumeKey")]
    assert corpus.check(corpus.add(site), archive="wayback", delay=0).select("result", "years").row(0) == expected
    assert bool(web.asked("resumeKey=")) == ("multipage" in name)


@pytest.fixture
def common_crawl(web, shared):
    """Makes `web` answer as Common Crawl did, and returns the options with which to crawl it."""

    def exchanges(name):
        lines = (shared / f"archives/cdx_toolkit/{name}.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines]

    (crawls,) = exchanges("test_get_cc_endpoints")
    (pages,) = exchanges("test_multi_misc_not_ia_slow_4")
    index, *records = exchanges("test_warc_prefix_1")
    nothing = exchanges("test_multi_cc1_slow_2")[0]

    def look_up(request):
        query = query_of(request.url)
        is_found = request.url.startswith(index["url"]) and url_key(query["url"]) == "commoncrawl.org"
        if "showNumPages" in query:
            answer = pages
        elif is_found:
            answer = index
        else:
            answer = nothing
        return Reply(answer["response_text"], answer["response_status_code"])

    web.otherwise = look_up
    web.pages = {crawls["url"]: crawls["response_text"]}
    for record in records:
        body = base64.b64decode(record["response_text"])
        web.pages[record["url"]] = Reply(body, 206, {"Content-Type": "application/octet-stream"})
    return {"archive": "commoncrawl", "at": "2025-08-05", "window": 30, "delay": 0}


def test_common_crawl(web, common_crawl):
    crawl = lw.crawl("http://commoncrawl.org/", **common_crawl)
    found = outcomes_by_url(crawl, "fetched_at")
    # The nearest record only redirects to https.
    assert found.pop("https://www.commoncrawl.org/") == ("page", utc("2025-08-04 10:33:29"))
    assert found.pop("http://commoncrawl.org/")[0] == "redirect"
    assert len(found) > 10
    assert set(found.values()) == {("not-archived", None)}
    ranges = [request.headers["Range"] for request in web.asked("data.commoncrawl.org")]
    assert ranges == ["bytes=71720-72289", "bytes=667474763-667481825"]
    assert len(web.asked("collinfo")) == 1
    assert len(web.asked("-index?")) < 10
    assert {urlsplit(request.url).path for request in web.asked("-index?")} == {
        "/CC-MAIN-2025-33-index",
        "/CC-MAIN-2025-30-index",
    }


def test_common_crawls_years(corpus, common_crawl):
    checks = corpus.check(corpus.add("commoncrawl.org"), archive="commoncrawl", delay=0)
    assert checks["years"].to_list() == [[2025]]


def test_an_emptied_list_of_crawls_is_a_failure(web, common_crawl):
    web.pages["https://index.commoncrawl.org/collinfo.json"] = "[]"
    assert "lists no crawl" in lw.crawl("commoncrawl.org", **common_crawl).pages["error"].item()


@pytest.mark.parametrize("archive", ["{0}", "commoncrawl:{0}/ {0}/files"])
def test_a_mirror_that_serves_ranges_of_a_real_crawl(web, shared, archive):
    data = (shared / "archives/aut/example.warc.gz").read_bytes()
    cdx = (shared / "archives/solrwayback/IAH-20080430204825-00000-blackbook.warc.gz.cdx").read_text(encoding="utf-8")
    names = [
        "urlkey",
        "timestamp",
        "url",
        "mime",
        "status",
        "digest",
        "redirect",
        "tags",
        "length",
        "offset",
        "filename",
    ]
    index = [dict(zip(names, line.split(), strict=True)) for line in cdx.splitlines()[1:]]

    def answer(request):
        path = urlsplit(request.url).path
        query = query_of(request.url)
        if path == "/collinfo.json":
            return json.dumps([{"id": "2008", "from": "2008-04-30T00:00:00", "to": "2008-05-01T00:00:00"}])
        if path == "/2008-index" and "showNumPages" in query:
            return '{"pages": 2}'
        if path == "/2008-index":
            found = [row for row in index if url_key(row["url"]).startswith(url_key(query["url"]))]
            part = found if query["matchType"] == "exact" else found[int(query.get("page", 0)) :: 2]
            return "\n".join(map(json.dumps, part))
        if path.removeprefix("/files") == f"/{index[0]['filename']}":
            first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
            return Reply(data[first : last + 1], 206, {"Content-Type": "application/octet-stream"})
        return Reply("", 404)

    web.otherwise = answer
    crawl = lw.crawl("http://www.archive.org/index.php", archive=archive.format(web.url), at="2008-05", delay=0)
    pages = crawl.pages.filter(outcome="page")
    captured = {row["url"] for row in index if (row["mime"], row["status"]) == ("text/html", "200")}
    assert len(pages) > 20
    assert set(pages["url"]) <= captured
    assert not set(crawl.pages.filter(outcome="not-archived")["url"]) & captured
    assert set(pages["fetched_at"].dt.date()) == {utc("2008-04-30").date()}
    assert len(web.asked("-index?")) < 20
