"""`lw.crawl` and `lw.resolve`, on a web of invented hosts."""

import _thread
import asyncio
import csv
import gzip
import io
import itertools
import socket
import threading
import time

import brotli
import linkweave as lw
import polars as pl
import pytest
from warcio import ArchiveIterator
from web import Reply, Web, in_turn, links, redirect

A = "http://a.example"
B = "http://b.test"
pytestmark = pytest.mark.filterwarnings("ignore:the crawl.*start page")


def crawl(urls=A, **options):
    return lw.crawl(urls, **{"delay": 0, "retries": 0, **options})


def by_path(result, name="outcome"):
    """One column of a crawl's pages, by URL. The URLs of the site A are cut to their paths."""
    return {url.removeprefix(A): value for url, value in result.pages.select("url", name).rows()}


def gaps(requests):
    """The seconds between each request and the next."""
    return [later.time - earlier.time for earlier, later in itertools.pairwise(requests)]


def test_depth_scope_and_identity(web):
    web.pages = {
        f"{A}/": links("/1#top", "/1?utm_source=x", "#self", "/news/page:1", "/paper.PDF", B, "//sub.a.example/"),
        f"{A}/1": "<title> One &amp;\n only </title>" + links("/2", "/"),
        f"{A}/news/page:1": Reply(b"%PDF", headers={"Content-Type": "application/pdf"}),
        "http://sub.a.example/": "leaf",
    }
    result = crawl()
    assert result.pages.select("url", "status", "depth", "error", "outcome", "title").rows() == [
        (f"{A}/", 200, 0, None, "page", None),
        (f"{A}/1", 200, 1, None, "page", "One & only"),
        (f"{A}/news/page:1", 200, 1, None, "file", None),
        ("http://sub.a.example/", 200, 1, None, "page", None),
    ]
    assert sorted(web.urls()) == sorted([*web.pages, f"{A}/robots.txt", "http://sub.a.example/robots.txt"])
    assert lw.Graph.from_links(result.links).summary().select("nodes", "links").row(0) == (7, 7)
    assert list(by_path(crawl(depth=0))) == ["/"]
    assert list(by_path(crawl(depth=5, scope=["a.example/1", "b.test"]))) == ["/", "/1", f"{B}/"]
    assert web.requests[0].headers["User-Agent"].startswith("linkweave/")


def test_text_is_a_column_on_request(web, command):
    web.pages = {f"{A}/": "<title>Unseen</title><h1>Café</h1><p>=1, <b>two</b></p>" + links("/gone")}
    assert "text" not in crawl().pages.columns
    assert crawl(text=True).pages["text"].to_list() == ["Café\n=1, two\nlink", None]
    rows = csv.DictReader(io.StringIO(command("crawl", A, "--delay", 0, "--text").stdout))
    assert [row["text"] for row in rows] == ["Café\n=1, two\nlink", ""]


def test_links_come_from_a_tokenizer(web):
    html = """<!-- <a href=/comment> --><script>"<a href=/script>"</script><textarea><a href=/area></textarea>
        <A HREF = ' one?x=1&amp;y=&#50;&copy=3 '>Caf&eacute; <b>cr</b>ème</A> outside
        <base href="/dir/"><base href=/no/>
        <a href="http://[broken">x</a><a href="javascript:go()">x</a><a href="mailto:a@a.example">x</a><a name=n>x</a>
        <a href=two><img alt="Logo"></a><map><area href=three alt=Map></map><iframe src=four></iframe><frame src=five>
        <a href="https://www.google.com/url?q=http://user:pw@b.test/target">wrapped"""
    web.pages[f"{A}/"] = html
    assert crawl(depth=0).links.select("target", "text").rows() == [
        (f"{A}/dir/one?x=1&y=2&copy=3", "Café crème"),
        (f"{A}/dir/two", "Logo"),
        (f"{A}/dir/three", "Map"),
        (f"{A}/dir/four", ""),
        (f"{A}/dir/five", ""),
        (f"{B}/target", "wrapped"),
    ]


TITLE = "Été à la forêt, déjà très célèbre"
PAGE = f"<title>{TITLE}</title>"


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (PAGE.encode(), {}),
        (PAGE.encode("cp1252"), {}),
        (f"<meta charset=utf-8>{PAGE}".encode("latin-1"), {"Content-Type": 'text/html; charset="ISO-8859-1"'}),
        (f'<meta http-equiv=content-type content="text/html;charset=macintosh">{PAGE}'.encode("mac-roman"), {}),
        (PAGE.encode("utf-16"), {"Content-Type": "text/html; charset=koi8-r"}),
        (gzip.compress(PAGE.encode()), {"Content-Encoding": "gzip"}),
        (brotli.compress(PAGE.encode()), {"Content-Encoding": "br"}),
    ],
)
def test_pages_are_decoded_as_a_browser_would(web, body, headers):
    web.pages[f"{A}/"] = Reply(body, headers=headers)
    assert by_path(crawl(), "title") == {"/": TITLE}


def test_redirects_cost_no_depth_and_meet_robots_and_scope(web):
    web.pages = {
        f"{A}/robots.txt": "User-agent: *\nDisallow: /private",
        f"{A}/": redirect("https://a.example/", 301),
        "https://a.example/": redirect("https://www.a.example/"),
        "https://www.a.example/": links(*(f"{A}/{path}" for path in ["meta", "sneak", "leave", "reload"])),
        f"{A}/meta": '<meta http-equiv="Refresh" content="0; URL=\'/end\'">',
        f"{A}/reload": '<meta http-equiv="refresh" content="5; url=/reload">',
        f"{A}/sneak": redirect("/private"),
        f"{A}/leave": redirect(B),
        f"{A}/end": "leaf",
    }
    result = crawl()
    assert by_path(result, "depth")["https://www.a.example/"] == 0
    assert [by_path(result)[path] for path in ["/meta", "/end", "/reload", "/private"]] == [
        "redirect",
        "page",
        "page",
        "robots",
    ]
    assert by_path(result, "redirect")["/leave"] == f"{B}/"
    assert result.links["target"].to_list() == [f"{A}/end", f"{A}/private", f"{B}/", f"{A}/reload"]
    assert not web.asked("private") + web.asked(B)


def test_loops_and_what_only_looks_like_one(web):
    def gate(otherwise):
        """A page that answers with the redirect `otherwise` until the request has the right cookie."""
        cookie = otherwise.headers.get("Set-Cookie", "via=1")

        def answer(request):
            return "in" if cookie in request.headers.get("Cookie", "") else otherwise

        return answer

    web.pages = {
        f"{A}/": links("/x", "/self", "/door", "/track", "/n0", "/ever"),
        f"{A}/x": redirect("/y"),
        f"{A}/y": redirect("/x"),
        f"{A}/self": gate(redirect("/self", Set_Cookie="seen=1")),
        f"{A}/door": gate(redirect("/login")),
        f"{A}/login": redirect("/door", Set_Cookie="via=1"),
        f"{A}/track": redirect("/track?utm_source=x"),
        f"{A}/track?utm_source=x": "in",
        f"{A}/ever": redirect("/ever", Set_Cookie="again=1"),
        **{f"{A}/n{number}": redirect(f"/n{number + 1}") for number in range(50)},
    }
    outcomes = by_path(crawl())
    assert [outcomes[path] for path in ["/x", "/y", "/ever", "/n21"]] == ["loop"] * 4
    assert [outcomes[path] for path in ["/self", "/door", "/track", "/login"]] == ["page", "page", "page", "redirect"]
    assert len(web.asked("/x")) == 1
    assert len(web.asked("/n")) == 21


@pytest.mark.parametrize(
    ("robots", "outcome", "words"),
    [
        ("User-agent: *\nDisallow: /\n\nUser-agent: LinkWeave\nAllow: /", "page", None),
        ("User-agent: linkweave\nDisallow: /$", "robots", "forbids"),
        (Reply("User-agent: *\nDisallow: /", 403), "page", None),
        (Reply("", 429), "robots", "429"),
        (Reply("", 503), "robots", "503"),
        (redirect(f"{B}/rules"), "robots", "forbids"),
        (redirect("/robots.txt"), "page", None),
        ("User-agent: *\nDisallow: /\n" + "# padding\n" * 100_000, "robots", "forbids"),
        ("User-agent: *\nCrawl-delay: 61", "too-slow", "Crawl-delay of 61"),
        (None, "unreachable", "broke off"),
        (
            Reply(gzip.compress(b"User-agent: linkweave/1.0\nDisallow: /"), headers={"Content-Encoding": "x-gzip"}),
            "robots",
            "forbids",
        ),
    ],
    ids=range(11),
)
def test_robots(web, robots, outcome, words):
    web.pages = {f"{A}/robots.txt": robots, f"{B}/rules": "User-agent: *\nDisallow: /", f"{A}/": "leaf"}
    (row,) = crawl().pages.rows(named=True)
    assert row["outcome"] == outcome
    if words is None:
        assert row["error"] is None
    else:
        assert words in row["error"]
    assert (f"{A}/" in web.urls()) == (outcome == "page")
    assert by_path(crawl(robots=False)) == {"/": "page"}


def test_pages_behind_one_cookie_gate_are_all_read(web):
    def gated(request):
        return "in" if request.headers["Cookie"] else redirect("/gate")

    web.pages = {
        f"{A}/": links("/a", "/b"),
        f"{A}/a": gated,
        f"{A}/b": gated,
        f"{A}/gate": redirect("/a", Set_Cookie="ok=1"),
    }
    assert by_path(crawl()) == {"/": "page", "/a": "page", "/b": "page", "/gate": "redirect"}


def test_status_and_headers_count_whatever_the_body(web):
    web.pages = {
        f"{A}/robots.txt": Reply("not gzip", 404, {"Content-Encoding": "gzip"}),
        f"{A}/": Reply("not gzip", 302, {"Content-Encoding": "gzip", "Location": "/caf\xe9"}),
        f"{A}/caf%E9": links("/1", "/2"),
        f"{A}/1": Reply("", 403, {"cf-mitigated": "challenge", "Retry-After": "1.0"}),
    }
    with pytest.warns(lw.LinkweaveWarning, match="incomplete: 1 page"):
        assert list(by_path(crawl()).values()) == ["redirect", "page", "blocked", "http-error"]
    assert gaps(web.requests)[-1] >= 1


def test_a_budget_bounds_requests_for_robots_txt(web):
    web.pages[f"{A}/"] = links(*(f"//sub{number}.a.example/" for number in range(50)))
    with pytest.warns(lw.LinkweaveWarning, match="budget"):
        crawl(max_pages=3)
    assert len(web.requests) == 6


def test_anchor_text_and_links_for_readers_without_scripts(web):
    web.pages[f"{A}/"] = f"""<svg><title>icon</title></svg><a href=/1>one<br>two</a><a href=/2><img></a>
        <a href="{A}/2">again</a><a href=/3>open<a href=/4>shut</a> after<noscript><a href=/5>plain</a></noscript>"""
    result = crawl(depth=0)
    assert result.links["text"].to_list() == ["one two", "again", "open", "shut", "plain"]
    assert by_path(result, "title") == {"/": None}


def test_each_host_gets_its_delay_and_holds_up_no_other(web):
    others_done = threading.Event()

    def last_page(_request):
        others_done.set()
        return "leaf"

    def slow_page(_request):
        is_in_time = others_done.wait(20)
        return Reply("leaf", 200 if is_in_time else 500)

    web.pages = {
        f"{A}/": links("/1", "/2"),
        f"{B}/robots.txt": "User-agent: *\nCrawl-delay: 0.3",
        f"{B}/": links("/1"),
        f"{B}/1": last_page,
        "http://slow.test/": slow_page,
    }
    result = crawl(["http://slow.test", A, B], delay=0.1, per_host=1)
    assert by_path(result)["http://slow.test/"] == "page"
    assert min(gaps(web.asked(A))) >= 0.1
    assert min(gaps(web.asked(B))) >= 0.3


def test_retries_and_retry_after(web):
    web.pages = {
        f"{A}/": in_turn(Reply("", 429, {"Retry-After": "2"}), links("/1")),
        f"{B}/": Reply("", 500),
        "http://c.test/": links("/1", "/2"),
        "http://c.test/1": Reply("", 503, {"Retry-After": "86400"}),
    }
    with pytest.warns(lw.LinkweaveWarning, match="incomplete: 2 pages"):
        outcomes = by_path(crawl([A, B, "c.test"], retries=1, robots=False))
    assert [outcomes[url] for url in ["/", "/1", f"{B}/", "http://c.test/2"]] == [
        "page",
        "http-error",
        "http-error",
        "too-slow",
    ]
    assert gaps(web.asked(A))[0] >= 2
    assert len(web.asked(f"{A}/1")) == 1
    assert len(web.asked(B)) == 2
    assert len(web.asked("c.test")) == 2


def drip(_request):
    """A page that takes 20 seconds to arrive, one space at a time."""

    def spaces():
        for _ in range(400):
            time.sleep(0.05)
            yield b" "

    return Reply(spaces())


@pytest.mark.parametrize(
    ("path", "reply", "outcome", "words"),
    [
        ("/", drip, "timeout", "raise the timeout"),
        ("/robots.txt", drip, "timeout", "robots.txt"),
        ("/", Reply(gzip.compress(b" " * 10**7), headers={"Content-Encoding": "gzip"}), "too-large", "100000 bytes"),
        ("/", Reply("<p>half", headers={"Content-Length": 99, "Connection": "close"}), "unreachable", "broke off"),
        ("/", Reply("Solve this CAPTCHA", 403), "blocked", "CAPTCHA"),
        ("/", "<title>Just a moment...</title>", "blocked", "CAPTCHA"),
        ("/", "<form><input type=password></form>", "wall", "a login"),
        ("/", redirect("/accounts/login?next=/"), "wall", "at http://a.example/accounts/login"),
        ("/", "\n", "empty", "empty answer"),
        ("/", Reply("", 404), "http-error", "404 Not Found"),
        ("/", redirect("mailto:a@a.example"), "http-error", "not a web address"),
    ],
    ids=range(11),
)
def test_a_failure_gets_a_row_and_a_reason(web, path, reply, outcome, words):
    web.pages[A + path] = reply
    with pytest.warns(lw.LinkweaveWarning, match=f"1 start page gave no page.*{words}"):
        assert by_path(crawl(timeout=1, max_bytes=100_000))["/"] == outcome


def test_tls_is_verified_and_a_dead_host_is_dead(web):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = crawl(["https://not-in-the-certificate.test", f"http://127.0.0.1:{closed.getsockname()[1]}"])
    assert result.pages["outcome"].to_list() == ["unreachable", "tls"]
    assert not web.requests


def test_a_budget_is_reported(web):
    web.pages = {f"{A}/": links(*(f"/{number}" for number in range(9))), f"{B}/": links("/1")}
    with pytest.warns(lw.LinkweaveWarning, match=r"a\.example, with 7 known pages left"):
        result = crawl([A, B], max_pages=3)
    assert result.pages.height == 5
    assert result.over_budget == {"a.example": 7}


def test_private_addresses_behind_a_proxy(web):
    with Web() as inner:
        by_name = f"http://localhost:{inner.server_port}/"
        web.pages = {f"{A}/": links(inner.url, by_name, "/away"), f"{A}/away": redirect(f"{inner.url}/x")}
        scope = ["a.example", "127.0.0.1", "localhost"]
        assert list(by_path(crawl(scope=scope)).values()).count("private-address") == 3
        assert not inner.requests
        assert not web.asked(str(inner.server_port))
        crawl(scope=scope, allow_hosts="127.0.0.1")
        assert f"{inner.url}/x" in inner.urls()


@pytest.mark.parametrize("from_file", [False, True])
def test_secrets_stay_on_their_site_and_out_of_results(web, folder, capsys, from_file):
    (folder / "cookies.txt").write_text("# Netscape\n#HttpOnly_a.example\tFALSE\t/\tFALSE\t0\tsession\tSECRET\n")
    web.pages = {
        f"{A}/": Reply(links("/away", "/fail"), headers={"Set-Cookie": "wide=SECRET; Domain=example"}),
        f"{A}/away": redirect("http://ada:SECRET@other.example/"),
        f"{A}/fail": None,
        "http://other.example/": "<p>Élan</p>",
    }
    cookies = "cookies.txt" if from_file else {"session": "SECRET"}
    with pytest.warns(lw.LinkweaveWarning, match="incomplete") as warned:
        result = crawl("http://ada:SECRET@a.example/", scope=".example", cookies=cookies, warc="crawl.warc.gz")
    assert "SECRET" not in str(warned[0].message)
    for request in web.asked(A):
        assert "session=SECRET" in request.headers["Cookie"]
        assert request.headers["Authorization"]
    assert {(r.headers["Cookie"], r.headers["Authorization"]) for r in web.asked("other.example")} == {(None, None)}

    warc = (folder / "crawl.warc.gz").read_bytes()
    assert "SECRET" not in result.pages.write_csv()
    assert "SECRET" not in result.links.write_csv()
    assert "SECRET" not in capsys.readouterr().err
    assert "SECRET" not in gzip.decompress(warc).decode()

    records = ArchiveIterator(io.BytesIO(warc))
    bodies = {r.rec_headers["WARC-Target-URI"]: r.content_stream().read() for r in records if r.rec_type == "response"}
    assert list(bodies) == [f"{A}/", f"{A}/away", "http://other.example/"]
    assert bodies["http://other.example/"].decode() == "<p>Élan</p>"


def test_inside_an_event_loop_an_interrupt_returns_what_there_is(web):
    release = threading.Event()

    def press_ctrl_c(_request):
        _thread.interrupt_main()
        release.wait(20)
        return ""

    web.pages = {f"{A}/": links("/1", "/2"), f"{A}/1": press_ctrl_c}

    async def cell():
        return crawl()

    loop = asyncio.new_event_loop()
    result = loop.run_until_complete(cell())
    loop.close()
    release.set()
    assert (result.interrupted, by_path(result), result.links.height) == (True, {"/": "page"}, 2)


def test_short_links_in_a_crawl_are_resolved_once(web):
    """The test proxy plays the shortener, as it does every host."""
    web.pages = {
        f"{A}/": links("http://bit.ly/x", "/1"),
        f"{A}/1": links("http://bit.ly/x"),
        "http://bit.ly/x": redirect(B),
    }
    assert crawl().links["target"].to_list() == [f"{B}/", f"{A}/1", f"{B}/"]
    assert len(web.asked("bit.ly/x")) == 1
    assert web.asked(B) == []


def test_resolve_goes_on_from_its_cache(web, folder):
    short = "http://short.test"
    web.pages = {
        f"{short}/1": redirect("/2"),
        f"{short}/2": redirect(f"{A}/end"),
        f"{short}/3": in_turn(Reply("", 500), redirect(B)),
    }
    options = {"shorteners": "short.test", "cache": "cache.tsv", "delay": 0, "retries": 0, "robots": False}
    urls = pl.Series("url", ["short.test/1", None, "N/A", f"{short}/3", f"{short}/1?utm_source=x", A])
    with pytest.warns(lw.LinkweaveWarning, match=r"1 short link not resolved: .*/3 \(500"):
        assert lw.resolve(urls, **options).to_list() == [f"{A}/end", None, "N/A", f"{short}/3", f"{A}/end", A]
    with (folder / "cache.tsv").open("a") as cache:
        cache.write(f"{short}/3\thttp://half")
    assert lw.resolve(urls, **options)[3] == lw.resolve(f"{short}/3", **options) == f"{B}/"
    assert sorted(web.urls()) == [f"{short}/{number}" for number in (1, 2, 3, 3)]

    (folder / "mine.csv").write_text("url\n")
    with pytest.raises(lw.InputError, match="not a cache"):
        lw.resolve(urls, cache="mine.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"urls": [A, "N/A"]}, "row 1: cannot read the start page"),
        ({"depth": -1}, "depth must be a whole number from 0"),
        ({"per_host": 0}, "per_host must be a whole number from 1 to 1,000, not 0"),
        ({"retries": 1000}, "retries must be a whole number from 0 to 100, not 1000"),
        ({"max_pages": 2.5}, "max_pages must be a whole number from 1"),
        ({"timeout": float("nan")}, "timeout must be a number from 0.001 to 86,400, not nan"),
        ({"robots": 0}, "robots must be True or False, not 0"),
        ({"browser": True}, 'browser must be "never", "auto" or "always", not True'),
        ({"allow_hosts": None}, "allow_hosts must be a host or a list"),
        ({"user_agent": "a\r\nX: y"}, "one line"),
        ({"cookies": {"a": "b\r\nX: y"}}, "cookie"),
        ({"urls": [A, B], "cookies": {"a": "b"}}, "several sites"),
        ({"browser": "always", "chromium": "no-such-chromium"}, "LINKWEAVE_CHROMIUM"),
    ],
)
def test_bad_arguments_request_nothing(web, options, message):
    with pytest.raises(lw.LinkweaveError, match=message):
        crawl(**options)
    assert not web.requests


def test_the_command(web, command):
    web.pages = {f"{A}/": "<title>=1+1</title>" + links("/1"), f"{A}/1": "leaf"}
    result = command(
        "crawl", "seeds.csv", "--delay", 0, "--links", "links.csv", files={"seeds.csv": f"name;URL\nA;{A}\n"}
    )
    assert [(row["url"], row["title"]) for row in csv.DictReader(io.StringIO(result.stdout))] == [
        (f"{A}/", "'=1+1"),
        (f"{A}/1", ""),
    ]
    assert result.stderr == "2 pages and 1 link\n"
    assert command("rank", "links.csv", "--top", 1).stdout.splitlines()[1].startswith(f"{A}/1,")
    result = command("crawl", A, "--depth", 0, "--no-robots", "--links", "-")
    assert result.stdout == f"source,target,text,place\n{A}/,{A}/1,link,content\n"
