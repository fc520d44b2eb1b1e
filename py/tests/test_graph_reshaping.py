"""Links with attributes, filters, two-mode graphs, and finding nodes."""

import datetime
import pickle

import linkweave as lw
import numpy as np
import polars as pl
import pytest

DAY = datetime.date(2024, 5, 1)
LINKS = {
    "source": ["a.fr/1", "a.fr/1", "a.fr/1", "b.fr", "a.fr/2"],
    "target": ["b.fr", "b.fr", "b.fr", "a.fr/1", "b.fr"],
    "link_rel": ["cites", "quotes", "cites", "cites", None],
    "day": [DAY] * 5,
}
MEDIA = {
    "id": [1, 2, 3, 4],
    "name": ["Le Monde", "Les Décodeurs", "Libé", "LIBÉ"],
    "prefixes": ["lemonde.fr twitter.com/lemondefr", "lemonde.fr/les-decodeurs", "liberation.fr", "libe.example"],
    "side": ["centre", "centre", "left", None],
}
SHARES = [
    ("ada", "https://lemonde.fr/a"),
    ("ada", "https://lemonde.fr/b"),
    ("ada", "https://liberation.fr/c"),
    ("1", "https://x.com/lemondefr"),
    ("1", "https://liberation.fr/c"),
    ("1", "https://lemonde.fr/les-decodeurs/d"),
    ("cy", "https://elsewhere.example/"),
]


@pytest.fixture
def two_mode():
    graph = lw.Graph.from_links(SHARES, nodes={"id": ["ada"], "age": [30], "name": ["Ada"]})
    with pytest.warns(lw.LinkweaveWarning, match=r'1 source renamed.*"1 \(source\)"'):
        return graph.group_by(lw.Matcher(MEDIA, id="id"), side="target", quiet=True)


def test_a_table_of_pairs_ranks_by_its_ties_and_not_by_the_alphabet(folder, command):
    pairs = pl.DataFrame([("a", "b"), ("a", "c"), ("a", "z"), ("b", "a")], ["source", "target"], orient="row")
    graph = lw.Graph.from_links(pairs, directed=False)
    assert graph.links().rows() == [("a", "b", 2), ("a", "c", 1), ("a", "z", 1)]
    assert graph.pagerank()["id"][0] == "a" and "3 undirected links" in repr(graph)
    mixed = pairs.with_columns(Type=pl.Series(["Undirected", "Directed", "Undirected", "Directed"]))
    assert lw.Graph.from_links(mixed, directed=False).links().equals(graph.links())
    assert not lw.Graph.from_links(pairs.with_columns(Type=pl.lit("undirected"))).directed
    assert len(lw.Graph.from_links(pairs.with_columns(Type=pl.lit("undirected")), directed=True).links()) == 6
    pairs.write_csv("pairs.csv")
    assert command("rank", "pairs.csv", "--undirected", "--top", "1").stdout.startswith("id,rank\na,0.47")


def test_links_keep_their_attributes_and_none_is_lost_in_a_repeat():
    graph = lw.Graph.from_links(LINKS, keep=["link_rel", "day"])
    assert graph.links().rows() == [
        ("a.fr/1", "b.fr", 2, "cites", DAY),
        ("a.fr/1", "b.fr", 1, "quotes", DAY),
        ("b.fr", "a.fr/1", 1, "cites", DAY),
        ("a.fr/2", "b.fr", 1, None, DAY),
    ]
    plain = lw.Graph.from_links(LINKS)
    assert graph.summary().equals(plain.summary())
    assert graph.pagerank(weighted=True).equals(plain.pagerank(weighted=True))
    assert (graph.to_scipy() != plain.to_scipy()).nnz == 0
    assert graph.to_networkx().is_multigraph()
    assert pickle.loads(pickle.dumps(graph)).links().equals(graph.links())
    assert graph.to_undirected().links()["weight", "link_rel"].rows() == [(3, "cites"), (1, "quotes"), (1, None)]
    assert graph.subgraph(["b.fr", "a.fr/2"]).links().rows() == [("a.fr/2", "b.fr", 1, None, DAY)]
    sites = graph.group_by(lw.Matcher({"id": ["A", "B"], "url": ["a.fr", "b.fr"]}, id="id"))
    assert sites.links().drop("day").rows()[:3] == [
        ("A", "B", 2, "cites"),
        ("A", "B", 1, "quotes"),
        ("A", "B", 1, None),
    ]


def test_attributes_follow_their_links_through_a_large_file_of_mixed_rows(folder):
    rng = np.random.default_rng(0)
    ends = rng.integers(0, 400, (2, 80_000))
    table = pl.DataFrame({"source": ends[0], "target": ends[1], "Type": rng.choice(["Undirected", "x"], 80_000)})
    table.with_columns(total=pl.col("source") + pl.col("target")).write_csv("links.csv")
    links = lw.Graph.from_links("links.csv", keep="total").links().cast(pl.Int64)
    assert (links["total"] == links["source"] + links["target"]).all()
    assert links.drop("total").equals(lw.Graph.from_links("links.csv").links().cast(pl.Int64))


def test_each_url_of_a_post_keeps_the_posts_fields():
    posts = pl.DataFrame({"user": ["a", "b"], "urls": [["u", "v"], ["u"]], "year": [2020, 2021], "tags": [["x"], []]})
    graph = lw.Graph.from_links(posts, "user", "urls", keep="year")
    assert graph.links().rows() == [("a", "u", 1, 2020), ("a", "v", 1, 2020), ("b", "u", 1, 2021)]
    with pytest.raises(lw.InputError, match='"tags" are lists'):
        lw.Graph.from_links(posts, "user", "urls", keep="tags")


def test_filter():
    graph = lw.Graph.from_links(LINKS, keep="link_rel")
    cites = graph.filter(links=pl.col("link_rel") == "cites")
    assert len(cites) == 3
    assert cites.links().drop("link_rel").equals(lw.Graph.from_links(LINKS, link_rel="cites").links())
    both = graph.filter(nodes=pl.col("rank") > 0.1, links=pl.col("weight") > 1)
    assert len(both) == 2
    assert both.links().rows() == [("a.fr/1", "b.fr", 2, "cites")]
    assert graph.filter([True, None, False]).nodes()["id"].to_list() == ["a.fr/1"]
    for options, message in [
        ({"links": pl.col("day") > 1}, "no column 'day'.*keep"),
        ({"nodes": pl.col("indegree")}, "True or False for each of the 3 nodes"),
        ({"nodes": [True]}, "True or False"),
        ({"links": pl.col("link_rel") > 1}, "the condition on the links failed"),
    ]:
        with pytest.raises(lw.LinkweaveError, match=message):
            graph.filter(**options)


def test_one_side_is_grouped_and_a_user_never_merges_with_an_entity(two_mode):
    assert two_mode.dropped_links == 1
    assert set(two_mode.links().rows()) == {
        ("ada", "1", 2),
        ("ada", "3", 1),
        ("1 (source)", "1", 1),
        ("1 (source)", "2", 1),
        ("1 (source)", "3", 1),
    }
    nodes = two_mode.nodes().select("id", "name", "age", "node_type")
    assert nodes.row(0) == ("1", "Le Monde", None, "entity")
    assert nodes.row(4) == ("ada", "Ada", 30, "source")


def test_a_projection_gives_each_side_its_own_ids_and_attributes(two_mode):
    for graph in (two_mode, pickle.loads(pickle.dumps(two_mode))):
        media = graph.project("target")
        assert not media.directed
        assert media.links().rows() == [(1, 2, 1), (1, 3, 2), (2, 3, 1)]
        assert media.nodes().columns[3:] == ["name", "prefixes", "side", "sources"]
        assert graph.project("source", "jaccard").links().rows() == [("ada", "1", 2 / 3)]
    assert two_mode.project("target", "cosine", min_shared=2).links().rows() == [(1, 3, 1)]
    of_ada = two_mode.project("target", max_degree=2)
    assert of_ada.links().rows() == [(1, 3, 1)]
    assert of_ada.nodes()["sources"].to_list() == [1, 1]


def test_an_account_that_shares_everything_is_refused_or_passed_over():
    items = 200_000
    graph = lw.Graph.from_links({"source": [-1] * items + [-2, -2], "target": [*range(items), 5, 6]})
    with pytest.raises(lw.LinkweaveError, match=r'limit of 50,000,000 links. The node "-1" alone joins 200,000'):
        graph.project("target")
    assert graph.project("target", min_shared=2).links().rows() == [(5, 6, 2)]


def test_a_node_is_found_by_its_name_or_any_of_its_urls(two_mode):
    media = two_mode.project("target")
    for text, id in [("le monde", 1), ("https://x.com/LeMondeFR/status/1", 1), ("www.lemonde.fr/les-decodeurs/x", 2)]:
        assert media.subgraph(text).nodes()["id"].to_list() == [id]
    assert media.shortest_path("Les Décodeurs", "Libé")["name"].to_list() == ["Les Décodeurs", "Libé"]
    assert media.pagerank(personalization="Libé").equals(media.pagerank(personalization=3))
    with pytest.raises(lw.LinkweaveError, match=r'fits several nodes.*"3" \("Libé"\), "4" \("LIBÉ"\)'):
        two_mode.explain("libé")
    with pytest.raises(lw.LinkweaveError, match=r'no node "monde"; the nearest: "1" \("Le Monde"\)'):
        media.neighbourhood("monde")
    # The page belongs to an entity that was cut away. It must not be given to Le Monde instead.
    with pytest.raises(lw.LinkweaveError, match="no node"):
        media.subgraph([1, 3]).explain("lemonde.fr/les-decodeurs/x")


def test_a_url_never_finds_the_wrong_node(two_mode):
    with pytest.raises(lw.LinkweaveError, match="no node"):
        two_mode.project("source").subgraph("https://www.lemonde.fr/x")
    actors = lw.Graph.from_links([("twitter.com", "x.org"), ("twitter.com/esa", "x.org")])
    with pytest.raises(lw.LinkweaveError, match="no node"):
        actors.subgraph("https://twitter.com/nasa/status/1")
    hosts = lw.Graph.from_links([("a.com", "blog.a.com")])
    assert hosts.subgraph("https://blog.a.com/p").nodes()["id"].to_list() == ["blog.a.com"]
    domains = actors.subgraph(["twitter.com", "x.org"])
    assert domains.subgraph("https://twitter.com/nasa/status/1").nodes()["id"].to_list() == ["twitter.com"]


def test_names_need_no_accents_and_can_key_a_table(two_mode):
    media = two_mode.project("target")
    assert media.subgraph("les decodeurs").nodes()["id"].to_list() == [2]
    assert media.with_nodes({"Libé": 1973, "Le Monde": 1944}).nodes()["value"].to_list() == [1944, None, 1973]
    with pytest.raises(lw.LinkweaveError, match="name the same node"):
        media.with_nodes({"Le Monde": 1, "le monde": 2})


def test_rows_of_one_pair_merge_when_their_attributes_go():
    graph = lw.Graph.from_links({"source": ["a", "a"], "target": ["b", "b"], "rel": ["x", "y"]}, keep="rel")
    assert graph.to_networkx().is_multigraph()
    assert graph.without_link_attributes().to_networkx()["a"]["b"] == {"weight": 2}


def test_a_measures_name_finds_gephis_column_in_a_filter():
    graph = lw.Graph.from_links([("a", "b")]).with_nodes({"a": 5, "b": 1}, name="Authority")
    assert graph.filter(pl.col("authority") > 3).nodes()["id"].to_list() == ["a"]


def test_an_empty_backbone_is_explained():
    graph = lw.Graph.from_links([("a", "b", 1), ("a", "c", 2), ("e", "f", 1), ("e", "g", 0)])
    with pytest.warns(lw.LinkweaveWarning, match="no link stands out") as warnings:
        assert graph.backbone().links().is_empty()
    assert len(warnings) == 1


def test_urls_find_the_nodes_of_a_corpus_a_table_and_a_graph_of_pages(corpus):
    corpus.add_pages({"http://a.example/": '<a href="http://b.example/x">b</a>', "http://b.example/": "<p>B."})
    assert corpus.graph().explain("https://www.b.example/any/page")["id"].to_list() == [1]
    assert len(lw.Graph.from_links([], nodes=MEDIA).subgraph(["twitter.com/lemondefr", "http://libe.example/a"])) == 2
    pages = lw.Graph.from_links([("https://a.fr/1", "https://a.fr/")])
    assert pages.subgraph("http://www.a.fr/1?utm_source=x#top").nodes()["id"].to_list() == ["https://a.fr/1"]
    with pytest.raises(lw.LinkweaveError, match="no node"):
        pages.subgraph("https://a.fr/2")
