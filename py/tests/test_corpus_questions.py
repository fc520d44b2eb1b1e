"""What Python and the command add to dates, changes, search, passages and mentions; and one whole study."""

import csv
import datetime as dt
import io
import multiprocessing
import time
from pathlib import Path

import linkweave as lw
import pandas as pd
import polars as pl
import pytest
from conftest import ROOT

A = "http://a.example/"
B = "http://b.example/"


@pytest.fixture
def study(corpus):
    corpus.add_page(A, f"<p>We need the dam. See <a href={B}>them</a>.", at="2019-06-30 10:00")
    corpus.add_page(B, "<p>Un barrage, our status and our name.", at="2019-06-30 10:00")
    corpus.add_page(A, "<p>We need the river.", at="2024-01-15")
    corpus.add("c.example")
    corpus.tag(1, "left", category="text")
    return corpus


def test_dates_as_users_write_them(study):
    paris = dt.timezone(dt.timedelta(hours=2))
    for date in [
        "2019-06-30",
        " 2019-06 ",
        "2019",
        "2019-06-30T12:00+02:00",
        dt.date(2019, 6, 30),
        pd.Timestamp("2020"),
    ]:
        assert study.at(date).search("dam")["url"].to_list() == [A]
    with pytest.warns(lw.LinkweaveWarning, match="no page had been seen"):
        assert study.at(dt.datetime(2019, 6, 30, 11, 59, tzinfo=paris)).pages().is_empty()
    assert study.at("2019-06-30", since="2019-06-30").overview()["crawled_pages"].item() == 2
    assert study.at("2024", since="2020").overview()["crawled_pages"].item() == 1
    for wrong in ["30/06/2019", "2019-13", 2019, None, pd.NaT, "1066-10-14"]:
        with pytest.raises(lw.LinkweaveError, match="date"):
            study.at(wrong)
    with pytest.raises(lw.LinkweaveError, match="since is later"):
        study.at("2019", since="2020")


@pytest.mark.filterwarnings("ignore:IN but not crawled")
def test_a_corpus_at_a_date_reads_and_does_not_edit(study):
    then = study.at("2020")
    assert "at 2020-12-31: 3 IN" in repr(then) and "A.example" in then._repr_html_()
    assert then.links()["target"].to_list() == [B]
    assert study.links().is_empty()
    assert then.matcher().match(B) == then.entity_of(B) == 2
    then.export("then.gexf")
    assert lw.Graph.read("then.gexf").links().height == 1
    with pytest.raises(lw.LinkweaveError, match="can only be read"):
        then.tag(1, "x")
    assert not hasattr(then, "crawl")

    def in_a_child():
        assert then._native.search("dam", then._text_selection("IN", None, None, 0, 0, 0), (0, None, 0))[1] == 1

    child = multiprocessing.get_context("fork").Process(target=in_a_child)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_changes_of_dates_or_of_views(study):
    for changes in [study.changes("2020"), study.changes(study.at("2020"), study.at("2024", since="2024"))]:
        assert changes.pages.select("url", "change", "added", "removed").rows() == [
            (A, "changed", ["We need the river."], ["We need the dam.", "See them."])
        ]
        assert changes.links.rows() == [(1, 2, 1, 0, "lost", "A.example", "B.example")]
        assert changes.entities.select("indegree_before", "indegree_after", "not_looked_at").row(1) == (1, 0, 1)
    with pytest.warns(lw.LinkweaveWarning, match="IN but not crawled"):
        ranks = study.at("2020").graph().pagerank().sort("id")["rank"]
    assert changes.entities["rank_before"].to_list() == pytest.approx(ranks.to_list())
    assert "1 changed, 1 not looked at again" in repr(changes) and "We need the river" in changes._repr_html_()
    with pytest.raises(lw.LinkweaveError, match="earlier one first"):
        study.changes("2024", "2019")
    with lw.Corpus("other.linkweave") as other, pytest.raises(lw.LinkweaveError, match="of this corpus"):
        other.changes(study.at("2020"))


def test_terms_of_every_shape(study):
    then = study.at("2020")
    Path("terms.csv").write_text("english;french;welsh\ndam;barrage;\nriver;;\n")
    Path("list.txt").write_text("terms\ndam\nbarrage\n")
    for terms in [
        ["dam", None, "barrage"],
        pl.Series(["dam", "barrage"]),
        "list.txt",
        pl.DataFrame({"term": ["dam", "barr"]}),
    ]:
        assert then.passages(terms, context=0).select("area", "site").rows() == [
            (None, "A.example"),
            (None, "B.example"),
        ]
    Path("rows.csv").write_text("Term,Category\ndam,english\nbarrage,french\nriver,english\n")
    for terms in ["terms.csv", "rows.csv", {"english": ["dam", "river"], "french": "barrage"}]:
        assert then.passages(terms)["area"].to_list() == ["english", "french"]
        assert then.mentions(terms, by_area=True).to_dict(as_series=False) == {
            "id": [1, 2, 3],
            "english": [1, 0, None],
            "french": [0, 1, None],
        }
    assert then.passages("dam", context=0).select("text", "text_tag").row(0) == ("We need the dam.", "left")
    assert then.passages("dam", exceptions="the dam").is_empty()
    assert then.mentions(["id", "name", "the\0dam"]).columns == ["id", "id_term", "name_term", "the dam"]
    with pytest.warns(lw.LinkweaveWarning, match="one phrase"):
        then.mentions("dam OR barrage")
    with pytest.raises(lw.LinkweaveError, match="letters were lost"):
        then.mentions(["dam", "??????"])
    with pytest.raises(lw.LinkweaveError, match="no term"):
        then.mentions([" "])


def test_a_search_says_what_it_leaves_out(study, capsys):
    study.set_status(2, "OUT")
    study.quiet = False
    assert study.search("our OR we \ud800", limit=0).columns == ["url", "entity", "title", "snippet", "score"]
    assert capsys.readouterr().err == '0 of 1 page; 1 page of other statuses hidden; status="all" shows them\n'
    assert study.search("our OR we", status="all", snippets=1)["snippet"].null_count() == 1


def test_the_commands(study, command):
    def rows(action, *arguments):
        return list(csv.DictReader(io.StringIO(command("corpus", action, study.path, *arguments).stdout)))

    assert [row["url"] for row in rows("search", "need", "dam", "--at", "2020", "--tag", "text=left")] == [A]
    assert [row["text"] for row in rows("passages", "riv", "--context", "0")] == ["We need the river."]
    assert rows("mentions", "dam", "barrage", "--entity", B) == [{"id": "2", "dam": "0", "barrage": "1"}]
    assert [row["url"] for row in rows("pages", "--since", "2020")] == [A]
    assert [row["added"] for row in rows("changes", "2020")] == ["We need the river."]
    assert [row["change"] for row in rows("changes", "2020", "2024", "--table", "links", "--plot", "a.png")] == ["lost"]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.filterwarnings("ignore:the crawl")
def test_a_study_of_the_demo_web(corpus):
    with lw.demo.start() as web:
        actors = corpus.add(ROOT / "docs/data/actors.csv", tags=True)[:48]
        corpus.crawl(actors, delay=0)
        first_crawl = dt.datetime.now(dt.UTC)
        web.later()
        corpus.crawl(actors, refresh=True, delay=0, retries=0)
    changes = corpus.changes(first_crawl)

    def hosts(change):
        urls = changes.pages.filter(pl.col("change") == change)["url"]
        return {lw.domain(url).removesuffix(".example") for url in urls}

    assert hosts("gone") == {"valley-hydro", "energy-ministry", "concrete-works"}
    assert hosts("new") == {"public-inquiry", "daily-ledger", "free-river", "valley-hydro"}
    assert {"growers-cooperative", "anglers-league", "basin-authority"} < hosts("changed")
    assert len(hosts("changed")) < 10
    assert set(changes.links.filter(pl.col("change") == "unknown")["source_name"]) == {"Barge Owners"}
    lost = changes.links.filter(pl.col("change") == "lost")
    assert {"Growers Cooperative", "Anglers League"} <= set(lost["source_name"])
    assert corpus.at(first_crawl).search('"water reserve"').is_empty()
    assert set(corpus.passages("water reserve")["site"]) == {"Valley Hydro"}


def test_a_word_after_a_dash_is_left_out_and_is_no_option(corpus, command):
    corpus.add_pages({A: "<p>A dam, an otter, a trout, a salmon, a heron, a quail, x.", B: "<p>The dam must go."})
    # If "-otter" were read as the option "-o tter", this file would be overwritten.
    Path("tter").write_text("mine")

    def found(*arguments):
        output = command("corpus", "search", corpus.path, *arguments).stdout
        return [row["url"] for row in csv.DictReader(io.StringIO(output))]

    for word in ["-otter", "-trout", "-salmon", "-heron", "-quail", "-x", '-"an otter"']:
        assert found("dam", word) == [B]
    assert found("-otter dam") == found("-q", "-otter", "-t", "1", "dam") == found("--", "dam", "-otter") == [B]
    assert found("must dam") == found('"dam must"') == [B]
    assert found('"must dam"') == []
    assert found("dam", "-otter", "-o", "hits.csv") == []
    assert B in Path("hits.csv").read_text()
    assert "value is missing" in command("corpus", "search", corpus.path, "dam", "-o", "-otter", status=2).stderr
    for action in ["passages", "mentions"]:
        assert "only in search" in command("corpus", action, corpus.path, "dam", "-otter", status=2).stderr
    assert [path.read_text() for path in Path().glob("*tter")] == ["mine"]
    assert """'"sea level"'""" in " ".join(command("corpus", "search", "--help").stdout.split())


def test_the_command_changes_takes_since_and_color(study, command):
    study.add_page(B, f"<p>See <a href={A}>them</a>.", at="2021")

    def weights(*arguments):
        output = command("corpus", "changes", study.path, "2020", "--table", "links", *arguments).stdout
        return [(row["source"], row["before"], row["after"]) for row in csv.DictReader(io.StringIO(output))]

    assert weights() == [("1", "1", "0"), ("2", "0", "1")]
    assert weights("--since", "2023") == weights("2024", "--since", "2023") == [("1", "1", "0")]
    weights("--plot", "a.svg", "--color", "name")
    assert "A.example (1)" in Path("a.svg").read_text()
    assert "--plot" in command("corpus", "changes", study.path, "2020", "--color", "name", status=1).stderr


def test_a_term_that_looks_like_a_file(study, command):
    for ask in [study.mentions, study.passages]:
        with pytest.raises(FileNotFoundError, match=r"goes in a list: \['node.json'\]"):
            ask("node.json")
    assert study.mentions(["node.json"]).columns == ["id", "node.json"]
    assert "in a file of terms" in command("corpus", "mentions", study.path, "node.json", status=1).stderr


def test_a_year_goes_in_quotes(study):
    with pytest.raises(lw.LinkweaveError, match='as "2025"'):
        study.changes(2025)


def test_a_flag_is_true_or_false(study, web):
    for call in [
        lambda: lw.crawl(A, text="main"),
        lambda: lw.scraper.extract("data", main="no"),
        lambda: study.crawl(text="main"),
        lambda: study.pages(html="no"),
        lambda: study.search("dam", main="no"),
        lambda: study.mentions("dam", by_area=["left"]),
    ]:
        with pytest.raises(lw.LinkweaveError, match="must be True or False"):
            call()
    assert len(study.search("river", repeats=pd.Series([True]).any())) == 1


@pytest.mark.parametrize(
    ("method", "argument"), [("search", "river"), ("passages", "river"), ("mentions", "river"), ("changes", "2020")]
)
def test_tags_that_no_entity_has(study, method, argument):
    ask = getattr(study, method)
    study.tag([1, 2], "green", category="Camp")
    study.tag(2, "red", category="Camp")
    study.tag(2, "far", category="status")
    study.tag(1, "free")
    for tags, message in [
        ({"Camp": "Green"}, "tagged 'Green' in Camp; the values of Camp are: 'green', 'red'$"),
        ({"status": ["a", "b"]}, "tagged 'a' or 'b' in status; the values of status are: 'far'$"),
        (["free", "red"], "tagged 'free' and 'red'; the tags are: 'far', 'free', 'green', 'left', 'red'$"),
    ]:
        with pytest.warns(lw.LinkweaveWarning, match=message):
            ask(argument, tags=tags)
    ask(argument, tags={"Camp": "green"})
    assert study.passages("unicorn", tags={"Camp": "green"}).is_empty()


def test_dates_with_no_crawl_between_them(corpus, web):
    web.pages[A] = "<p>We need the dam."
    corpus.add(A)
    with pytest.warns(lw.LinkweaveWarning, match="has not been crawled"):
        corpus.changes("2020")
    corpus.crawl(delay=0)
    with pytest.warns(lw.LinkweaveWarning, match=r"crawl\(refresh=True\)"):
        corpus.changes("2999")
    time.sleep(0.01)
    corpus.crawl(refresh=True, delay=0)
    day = f"{corpus.jobs()['started_at'][0]:%Y-%m-%d}"
    for dates, problem in [
        ([dt.datetime.now(dt.UTC).date()], "was looked at between"),
        (["2999"], "was looked at between 2999-12-31 and now"),
        (["2020"], "had been seen by 2020-12-31"),
        (["2019", "2020"], "had been seen by 2019-12-31"),
    ]:
        with pytest.warns(lw.LinkweaveWarning, match=f"{problem}.* crawled on {day}.* means its end") as caught:
            corpus.changes(*dates)
        assert len(caught) == 1
    # A page that was looked at again and is the same gives no warning.
    advised = str(caught[0].message).split('"')[1]
    changes = corpus.changes(advised)
    assert changes.pages.is_empty()
    assert changes.entities["not_looked_at"].to_list() == [0]


def test_a_long_list_of_dates_is_cut(corpus):
    for year in range(2010, 2018):
        corpus.add_page(f"{A}{year}", "<p>A dam.", at=f"{year}-01-01 09:00")
    with pytest.warns(lw.LinkweaveWarning, match="from 2010-01-01 09:00, …, 2013-01-01 09:00, "):
        corpus.changes("2020")


def test_dates_with_no_saved_page_between_them(study):
    with pytest.warns(lw.LinkweaveWarning, match="between 2020-12-31 and 2021-12-31.* 2019-06-30 10:00, 2024-01-15"):
        study.at("2021").changes("2020")
    with pytest.warns(lw.LinkweaveWarning, match="of these entities was looked at"):
        study.changes("2020", ids=B)


def test_a_search_refuses_parentheses_that_it_would_misread(folder):
    with lw.Corpus("groups.linkweave") as corpus:
        corpus.add(["a.example", "b.example"])
        corpus.add_pages({"http://a.example/": "<p>Salmon and jobs.", "http://b.example/": "<p>Salmon and herons."})
        assert corpus.search("salmon NOT (price OR jobs)")["url"].to_list() == ["http://b.example/"]
        with pytest.raises(lw.LinkweaveError, match="cannot read this query"):
            corpus.search("(salmon jobs) OR (dam removal)")


def test_a_name_in_place_of_an_id_gets_that_id(folder):
    with lw.Corpus("names.linkweave") as corpus:
        corpus.add({"url": ["a.example", "b.example"], "name": ["Anglers", "Heron Blog"]})
        with pytest.raises(lw.LinkweaveError, match="The entity of that name has the id 2"):
            corpus.ties("heron blog")
