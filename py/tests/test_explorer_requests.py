"""What the explorer's Python side answers, and whom it answers."""

import base64
import http.client
import json
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import linkweave as lw
import pytest
from linkweave.explorer.requests import answer
from linkweave.explorer.server import Server
from linkweave.explorer.study import Study
from web import links

LOOK = {"color": None, "size": "indegree", "links": "all"}


@pytest.fixture
def ask(corpus):
    """Gives a request's result, or its error."""
    study = Study(corpus, {"delay": 0})

    def request(name, **arguments):
        reply = json.loads(json.dumps(answer(study, name, arguments), allow_nan=False))
        return reply.get("result", reply.get("error"))

    return request


def upload(name, content):
    return {"name": name, "content": base64.b64encode(content).decode()}


def edited(proposal):
    rows = [[row["url"], row["boundary"], row["name"], *row["cells"]] for row in proposal["rows"]]
    return {"columns": proposal["columns"], "rows": rows}


def test_the_command_creates_a_corpus_and_answers_only_its_own_page(folder):
    command = [sys.executable, "-m", "linkweave", "explore", "new.linkweave", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            own = {"Authorization": f"Bearer {address.query.removeprefix('token=')}"}

            def status(path, headers, body=None):
                connection = http.client.HTTPConnection(address.netloc)
                connection.request("GET" if body is None else "POST", path, body, headers)
                return connection.getresponse().status

            assert address.hostname == "127.0.0.1"
            assert status(f"/?{address.query}", {}) == 200
            assert status("/", {}) == status("/?token=%C3%A9", {}) == 403
            assert status(f"/?{address.query}", {"Host": f"rebound.example:{address.port}"}) == 403
            rule = json.dumps({"method": "add_rule", "arguments": {"prefix": "a.example", "boundary": "page"}})
            for headers in [
                {},
                {"Authorization": "Bearer guess"},
                own | {"Origin": "http://other.example"},
                own | {"Origin": "http://127.0.0.1:1"},
                own | {"Origin": "null"},
                own | {"Host": "rebound.example", "Origin": "http://rebound.example"},
            ]:
                assert status("/api/edit", headers, rule) == 403
            assert status("/api/edit", own, "[") == 400
            assert status("/api/edit", own | {"Content-Length": str(10**9)}, "") == 413
            assert lw.Corpus("new.linkweave").history().is_empty()
            assert status("/api/edit", own | {"Origin": f"http://{address.netloc}"}, rule) == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read().startswith("created new.linkweave")
    assert len(lw.Corpus("new.linkweave").history()) == 1


def test_the_address_that_starts_a_browser_works_once(corpus):
    with Server(Study(corpus, {})) as server:
        ticket = server.url_for_one_visit().partition("ticket=")[2]
        assert [server.redeem_ticket(given) for given in ("", ticket, ticket, "")] == [False, True, False, False]


def test_a_mistyped_option_is_refused_at_once(corpus, command, folder):
    with pytest.raises(TypeError, match="no option 'dealy'"):
        corpus.explore(dealy=0)
    with pytest.raises(lw.LinkweaveError, match="per_host"):
        corpus.explore(per_host=0)
    assert "delay" in command("explore", "new.linkweave", "--delay", "-1", status=1).stderr
    assert not (folder / "new.linkweave").exists()
    refusal = command("explore", "sites.csv", files={"sites.csv": "url\na.example\n"}, status=1).stderr
    assert "sites.csv" in refusal and (folder / "sites.csv").read_text() == "url\na.example\n"


def test_a_screen_can_neither_name_a_path_nor_grant_a_permission(ask, folder):
    (folder / "private.csv").write_text("url\nsecret.example\n")
    assert "secret" not in str(ask("propose_text", text=str(folder / "private.csv")))
    assert ask("edit", method="export", arguments={"path": "stolen.csv"}) == "'export' is not an edit"
    for option in ({"warc": "x.warc"}, {"chromium": "/bin/sh"}, {"robots": False}, {"archive": "http://127.0.0.1:1/"}):
        assert ask("crawl", ids=[], form=option).startswith("the form has no")
    assert "cannot be exported" in ask("export_entities", format="csv/../../x", statuses=["IN"], date=None)
    assert ask("untag", ids=[], value="", category=None) == "say which tag to take off"


def test_an_uploaded_table_is_read_as_people_save_it_and_named_in_errors(ask, corpus):
    table = "My sites\n\nNom;Site;Côté\nÉté;https://a.example/blog;gauche\n;;\nB;b.example;\n".encode("cp1252")
    proposal = ask("propose_file", file=upload("../mes sites.csv", table), column=None)
    assert [stem["label"] for stem in proposal["rows"][0]["stems"]] == ["a.example", "/blog"]
    proposal = ask("propose_again", proposal=edited(proposal), boundary="domain")
    assert ask("add", proposal=edited(proposal), tags=["Côté"]) == [1, 2]
    assert corpus.entities().select("prefixes", "Côté").rows() == [(["a.example"], "gauche"), (["b.example"], None)]
    codes = {"file": upload("codes.csv", b"id,Kind\n1,x\n9,y\n"), "column": None, "categories": ["Kind"]}
    assert ask("import_codes", **codes, skip_unknown=False).startswith("codes.csv, line 3")


def test_categories_named_like_a_column_are_filtered_sorted_and_grouped(ask, corpus):
    ids = corpus.add(["a.example", "b.example", "c.example"])
    for id, value in zip(ids, ["Zoo", "école", "abri"], strict=True):
        corpus.tag(id, value, "status")
    order = {"column": "status_tag", "descending": False}
    page = ask("rows", filter={"statuses": ["IN"]}, order=order, offset=0, limit=9)
    assert [row["values"] for row in page["rows"]] == [["abri"], ["école"], ["Zoo"]]
    assert ask("ids", filter={"statuses": ["IN"], "tags": [{"category": "status", "value": "Zoo"}]}, order=order) == [1]
    groups = ask("groups", attribute="status_tag", statuses=["IN"], date=None, links="all", test=False)
    assert groups["total"] == 3


def test_an_empty_corpus_has_every_screen(ask):
    among = {"statuses": ["IN"], "date": None}
    assert ask("network", **among, look=LOOK)["ids"] == []
    assert ask("groups", **among, attribute="community", links="all", test=False)["total"] == 0
    assert ask("search", **among, query="dam", navigation=False, limit=5) == []
    assert ask("jobs", limit=5)["total"] == ask("history", limit=5)["total"] == 0
    assert ask("tags") == {"categories": [], "free": []}
    assert ask("entity", id=1, date=None) is None


def test_a_layout_is_kept_through_small_changes_only(ask, corpus):
    def cite(sources):
        corpus.add_pages({f"http://s{number}.example/": links("http://s0.example/") for number in sources})
        network = ask("network", statuses=["IN"], date=None, look=LOOK)
        return network["layout"], list(zip(network["x"], network["y"], strict=True))

    layout, places = cite(range(10))
    same_layout, more_places = cite([10, 11])
    assert same_layout == layout
    assert more_places[:10] == places
    assert len(set(more_places)) == 12
    assert cite(range(12, 20))[0] != layout


def test_a_screen_gets_the_advice_that_names_no_option(ask):
    assert ask("columns_of", file=upload("map.gexf", b"<?xml version='1.0'?><gexf/>")).endswith("read it as a network")
    error = ask("propose_file", file=upload("sites.csv", b"a,b\n1,2\n"), column=None)
    assert "no column seems to hold the URLs" in error
    assert "column=" not in error


def test_an_empty_crawl_is_reported_to_the_screen_and_not_printed(corpus, capsys):
    (id,) = corpus.add("a.example")
    corpus.set_status(id, "OUT")
    corpus.quiet = False
    reply = answer(Study(corpus, {}), "crawl", {"ids": [id], "form": {}})
    assert reply["summaries"] == ["there was nothing to start"] and "OUT" in reply["warnings"][0]
    assert capsys.readouterr() == ("", "")
