"""What Python adds to the reader of Common Crawl's graphs, and real names."""

import json
import pickle

import linkweave as lw
import polars as pl
import pytest
from conftest import ROOT

VERTICES = ROOT / "docs/data/web-graph/vertices.txt"
EDGES = ROOT / "docs/data/web-graph/edges.txt"


def test_a_table_of_entities_with_a_warning_and_a_summary(capsys):
    with pytest.warns(lw.LinkweaveWarning, match='5 entities .*"social.example/dailyledger"'):
        graph = lw.Graph.from_common_crawl([VERTICES], iter([str(EDGES)]), ROOT / "docs/data/medias.csv")
    assert len(graph) == 12
    assert graph.nodes()["id"].dtype == pl.Int64
    assert graph.dropped_links == 10 and "10 links dropped" in capsys.readouterr().err


def test_neighbours_make_ids_text_and_keep_the_users_columns():
    table = pl.DataFrame({"id": [7], "site": ["redkite.example"], "neighbour": ["next door"]})
    graph = lw.Graph.from_common_crawl(
        VERTICES, EDGES, entities=lw.Matcher(table, id="id"), neighbours=True, quiet=True
    )
    assert pickle.loads(pickle.dumps(graph)).nodes().select("id", "neighbour", "neighbour_given").rows() == [
        ("7", False, "next door"),
        ("commonfield.example", True, None),
        ("riverwatch.example", True, None),
    ]


def test_the_entities_of_a_corpus(corpus):
    corpus.add(["https://www.harbourpost.example", "https://oldoak.example"])
    graph = lw.Graph.from_common_crawl(VERTICES, EDGES, corpus.matcher("all"), neighbours=True)
    assert graph.nodes().select("name", "indegree").rows() == [
        ("Harbourpost.example", 2),
        ("Oldoak.example", 1),
        (None, 0),
    ]
    with pytest.raises(TypeError, match=r"corpus\.matcher"):
        lw.Graph.from_common_crawl(VERTICES, EDGES, corpus)


def test_swapped_or_missing_files_are_refused():
    with pytest.raises(lw.LinkweaveError, match=r"edges\.txt, line 1: .* give the vertices first"):
        lw.Graph.from_common_crawl(EDGES, VERTICES, ["a.example"])
    with pytest.raises(FileNotFoundError):
        lw.Graph.from_common_crawl(VERTICES, "absent/*.gz", ["a.example"])


def test_the_workshops_graph_of_urls(shared):
    folder = shared / "archives/wac2025-webgraph-workshop"
    pages = ["en.wikipedia.org/wiki/Webgraph", "en.wikipedia.org/wiki/PageRank"]
    graph = lw.Graph.from_common_crawl(folder / "vertices.txt", folder / "edges.txt", pages, neighbours=True)
    assert graph.links().select("source", "target").rows() == [
        ("0", "1"),
        ("1", "0"),
        ("https://en.wikipedia.org/wiki/Popularity", "1"),
        ("https://en.wikipedia.org/wiki/World_Wide_Web", "0"),
        ("https://en.wikipedia.org/wiki/Citation_graph", "0"),
    ]


def test_real_host_names_go_where_the_matcher_sends_them(shared, folder):
    path = shared / "archives/cc-webgraph-statistics/host-cc-main-2026-apr-may-jun.json"
    names = sorted(row[4] for row in json.loads(path.read_text(encoding="utf-8"))["rows"])
    (folder / "vertices").write_text("".join(f"{id}\t{name}\n" for id, name in enumerate(names)))
    (folder / "edges").write_text("".join(f"{id}\t{id}\n" for id in range(len(names))))
    matcher = lw.Matcher(["twitter.com", "facebook.com", "youtube.com", "wikipedia.org", "www.gov.uk", ".de", "t.me"])
    owners = matcher.match([".".join(reversed(name.split("."))) for name in names])
    hosts = lw.Graph.from_common_crawl("vertices", "edges", matcher).nodes()["internal_links"].to_list()
    assert hosts == [owners.count(entity) for entity in range(7)]
    assert all(hosts)
