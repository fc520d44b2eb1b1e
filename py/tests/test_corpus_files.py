"""The corpus's own file, and exchanges with Hyphe."""

import json
import shutil
import sqlite3
import threading
from contextlib import closing

import linkweave as lw
import polars as pl
import pytest
from conftest import ROOT
from polars.testing import assert_frame_equal
from web import links


def test_a_corpus_of_format_1_opens_whole(folder):
    shutil.copy(ROOT / "py/tests/data/format-1.linkweave", folder)
    with lw.Corpus("format-1.linkweave", quiet=True) as corpus:
        assert corpus.entities("all").select("id", "name", "status", "prefixes", "indegree", "tags", "Kind").rows() == [
            (1, "Atelier", "IN", ["a.example", "old.example"], 1, ["à voir"], "lab"),
            (2, "B.example", "IN", ["b.example"], 2, [], None),
            (40, "Imported", "UNDECIDED", ["imported.example"], 0, [], "ngo"),
            (4, "Twitter.com /ada", "OUT", ["twitter.com/ada"], 1, [], None),
            (6, "Hub.example /u", "DISCOVERED", ["hub.example/u"], 1, [], None),
        ]
        assert corpus.graph("all").links().rows() == [(1, 2, 2), (1, 4, 1), (1, 6, 1), (2, 1, 1), (40, 2, 5)]
        assert corpus.pages(1).filter(url="http://a.example/").select("title", "text").row(0) == (
            "Home",
            "Hello link link link link",
        )
        assert corpus.jobs().select("status", "pages").rows() == [("finished", 2), ("failed", 0)]
        assert corpus.rules().rows() == [("*", "domain"), ("hub.example", "path-1")]
        for _ in range(corpus.history().filter(pl.col("step") > 2).height):
            corpus.undo()
        assert corpus.entities()["name"].to_list() == ["A.example", "B.example", "Old.example"]
        assert len(corpus.links()) == 5


def test_other_files_are_refused_untouched(folder):
    lw.Corpus("newer").close()
    for name, statement in {"newer": "PRAGMA user_version = 99", "other": "CREATE TABLE notes (text)"}.items():
        with closing(sqlite3.connect(name)) as db:
            db.execute(statement)
    (folder / "text").write_text("url\n" + "a.example\n" * 100)
    (folder / "tiny").write_text("x")
    lw.Corpus("cut").close()
    (folder / "cut").write_bytes((folder / "cut").read_bytes()[:6000])
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    for name in before:
        message = {"newer": "newer linkweave", "cut": "damaged"}.get(name, "not a linkweave corpus")
        with pytest.raises(lw.InputError, match=message):
            lw.Corpus(name)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before


def test_two_writers_take_turns_and_see_each_other(corpus, folder):
    def add(site):
        with lw.Corpus(corpus.path, quiet=True) as own:
            for number in range(15):
                own.add(f"{site}{number}.example")

    threads = [threading.Thread(target=add, args=[site]) for site in "ab"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert corpus.entities()["id"].to_list() == list(range(1, 31))
    assert [path.name for path in folder.iterdir()] == [corpus.path]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz", "out.json"])
def test_our_exports_import_back(corpus, folder, name):
    corpus.add_page(
        "http://a.example/",
        links("https://github.io/", "http://b.example/1", "http://b.example/2", "http://www.tumblr.com"),
    )
    corpus.add([".gouv.fr", "c.example/a,b;c?q=x y"])
    corpus.rename(1, '=HYPERLINK("http://x.example")')
    corpus.tag(1, ["@one", "t|wo"])
    corpus.tag(1, "a|b", "name")
    corpus.export(name, "all")
    with pytest.warns(lw.LinkweaveWarning, match="not crawled"):
        corpus.export("out.gexf", "all")
    if name == "out.csv":
        assert pl.read_csv(name)["NAME"][0].startswith("'=")
    with lw.Corpus("copy.linkweave", quiet=True) as copy:
        copy.import_hyphe(name, "out.gexf")
        same = [
            "id",
            "name",
            "status",
            "prefixes",
            "indegree",
            "outdegree",
            "crawled",
            "start_pages",
            "tags",
            "name_tag",
        ]
        assert_frame_equal(copy.entities("all").select(same), corpus.entities("all").select(same))


def test_imported_links_follow_merges_and_give_way_to_a_crawl(corpus, web, folder):
    entities = [
        {
            "ID": f"uuid-{site}",
            "NAME": site,
            "STATUS": "IN",
            "CRAWLED": True,
            "PREFIXES AS URL": [f"http://{site}.example"],
            "TAGS": "",
        }
        for site in "abc"
    ]
    (folder / "hyphe.json").write_text(json.dumps({"webentities": entities}))
    lw.Graph.from_links([("uuid-a", "uuid-b", 2), ("uuid-a", "uuid-c", 3), ("uuid-c", "uuid-a", 1)]).write("hyphe.gexf")
    # A second import of the same files must add nothing.
    for _ in range(2):
        a, b, c = corpus.import_hyphe("hyphe.json", "hyphe.gexf")["id"]
    web.pages |= {"http://a.example/": links("http://b.example/"), "http://b.example/": "leaf"}
    corpus.crawl(b, delay=0)
    corpus.merge(c, into=b)
    assert corpus.graph().links().rows() == [(a, b, 5), (b, a, 1)]
    corpus.crawl(a, delay=0)
    assert corpus.graph().links().rows() == [(a, b, 1), (b, a, 1)]


@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
def test_a_real_export_of_hyphe(corpus, shared):
    corpus.import_hyphe(shared / "media/hyphe_webentities.csv", shared / "media/hyphe_network.graphml")
    graph = corpus.graph()
    original = lw.Graph.read(shared / "media/hyphe_network.graphml")
    assert graph.summary().select("nodes", "links").row(0) == (421, 20_992)
    assert set(graph.links().rows()) == set(original.links().cast(pl.Int64).rows())
    assert corpus.entity_of("https://mobile.twitter.com/contreinfo/status/1") == 41
    assert corpus.entities(ids=41).select("name", "Portée").row(0) == ("Contre-Info.com", "nationale")
    corpus.undo()
    assert corpus.entities("all").is_empty()


def test_a_mistyped_path_that_is_only_read_warns_and_leaves_no_file(folder):
    with lw.Corpus("tpyo.linkweave") as corpus:
        assert "no such file yet" in repr(corpus) and corpus.propose("a.example").height == 1
        for read in (corpus.entities, corpus.graph, corpus.pages, corpus.links, corpus.history):
            with pytest.warns(lw.LinkweaveWarning, match=r"tpyo\.linkweave: there is no such corpus"):
                assert len(read()) == 0
        with pytest.raises(FileNotFoundError):
            corpus.export("out.csv")
    with lw.Corpus("tpyo.linkweave") as corpus, pytest.raises(FileNotFoundError):
        corpus.export("out.csv")
    with pytest.raises(lw.LinkweaveError), lw.Corpus("tpyo.linkweave") as corpus:
        corpus.pages(limit=-1)
    assert not list(folder.iterdir())

    lw.Corpus("new.linkweave").close()
    assert (folder / "new.linkweave").exists()
