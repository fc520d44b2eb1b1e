"""Writing graphs to files, and reading them back."""

import gzip

import linkweave as lw
import networkx as nx
import polars as pl
import pytest

NODES = {"id": ["a&b", "<c>", "alone"], "name": ["=1+1", 'é"\n', None], "year": [1999, None, 2026]}


@pytest.fixture
def graph():
    return lw.Graph.from_links([("a&b", "<c>", 2.5), ("<c>", "<c>", 1)], nodes=NODES)


@pytest.mark.parametrize("name", ["net.gexf", "net.graphml", "net.gexf.gz", "net.csv", "net.tsv.gz"])
def test_round_trip(folder, graph, name):
    graph.write(name)
    back = lw.Graph.read(name)
    assert back.links().equals(graph.links())
    assert back.nodes().select(graph.nodes().columns).cast({"year": int}).equals(graph.nodes())


def test_networkx_reads_what_gephi_will_draw(folder, graph):
    graph.write("net.gexf", color="year")
    graph.write("net.graphml")
    for read in (nx.read_gexf("net.gexf"), nx.read_graphml("net.graphml")):
        assert read.edges["a&b", "<c>"]["weight"] == 2.5
        assert read.nodes["alone"]["year"] == 2026
    looks = [look for _, look in nx.read_gexf("net.gexf").nodes(data="viz")]
    assert len({look["position"]["x"] for look in looks}) == 3
    assert nx.read_graphml("net.graphml").nodes["alone"]["label"] == "alone"
    assert len({str(look["color"]) for look in looks}) == 3
    assert looks[1]["size"] > looks[0]["size"]


@pytest.mark.parametrize("kind", [nx.Graph, nx.MultiGraph])
def test_an_undirected_graph_ranks_as_in_networkx_from_every_source(folder, command, kind):
    oracle = kind()
    oracle.add_weighted_edges_from([("a", "b", 2), ("a", "c", 1), ("c", "c", 3), ("c", "d", 0.5), ("b", "a", 4)])
    table = nx.to_pandas_edgelist(oracle).assign(Type="Undirected").astype({"Type": "category"})
    table.to_csv("edges.tsv", sep="\t", index=False)
    nx.write_gexf(oracle, "net.gexf")
    nx.write_graphml(oracle, "net.graphml")
    expected = pytest.approx(nx.pagerank(oracle, tol=1e-12, max_iter=1000), abs=1e-8)

    graphs = [lw.Graph.read(name) for name in ("edges.tsv", "net.gexf", "net.graphml")]
    for graph in [*graphs, lw.Graph.from_links(table), lw.Graph.from_networkx(oracle)]:
        assert dict(graph.pagerank(weighted=True).rows()) == expected
    rows = [line.split(",") for line in command("rank", "edges.tsv", "--weighted").stdout.splitlines()[1:]]
    assert {id: float(rank) for id, rank in rows} == expected


def test_a_type_that_means_something_else_changes_nothing(folder):
    for types in (["mutual", None], [1, 2], [["undirected"], []]):
        links = {"source": ["a", "b"], "target": ["b", "c"], "type": types}
        assert lw.Graph.from_links(links).links().rows() == [("a", "b", 1), ("b", "c", 1)]
    nx.write_gexf(nx.DiGraph([("a", "b", {"type": "retweet"})]), "net.gexf")
    assert lw.Graph.read("net.gexf").links().rows() == [("a", "b", 1)]


def test_a_name_stays_text_in_a_spreadsheet(folder, graph):
    graph.write("net.csv")
    assert "'=1+1" in (folder / "net.nodes.csv").read_text(encoding="utf-8")


def test_errors_name_the_file(folder, graph):
    (folder / "cut.gexf").write_text("<gexf>\n<graph>")
    with pytest.raises(lw.InputError, match=r"cut\.gexf: line 2: .* truncated"):
        lw.Graph.read("cut.gexf")
    with pytest.raises(lw.LinkweaveError, match=r"\.gexf, \.graphml, \.csv, \.tsv or \.html"):
        graph.write("net.foo")
    with pytest.raises(lw.LinkweaveError, match=r"plot\(\)\.savefig"):
        graph.write("net.png")
    with pytest.raises(FileNotFoundError):
        graph.write("absent/net.gexf")


def test_hyphes_network(shared):
    path = shared / "media/hyphe_network.graphml"
    graph = lw.Graph.read(path)
    oracle = nx.read_graphml(path)
    assert set(graph.links().rows()) == set(oracle.edges(data="count"))
    assert graph.summary().select("nodes", "links").row(0) == (421, 20_992)
    assert graph.pagerank(top=1).columns == ["id", "rank", "name"]

    undirected = nx.MultiGraph(list(oracle.edges()))
    undirected.add_nodes_from(oracle)
    found = graph.communities().group_by("community").agg("id")["id"].to_list()
    louvain = nx.community.louvain_communities(undirected, seed=0)
    assert nx.community.modularity(undirected, found) > 0.98 * nx.community.modularity(undirected, louvain)


@pytest.mark.parametrize("name", ["net.gexf", "net.graphml", "net.csv"])
def test_negative_weights_are_kept_and_refused_only_where_they_are_used(folder, name):
    signed = nx.DiGraph([("a", "b", {"weight": -0.5}), ("b", "c", {"weight": 2})])
    lw.Graph.from_networkx(signed).write(name)
    graph = lw.Graph.read(name)
    assert graph.links().rows() == [("a", "b", -0.5), ("b", "c", 2)]
    assert graph.pagerank()["id"][0] == "c"
    for use in (graph.backbone, lambda: graph.pagerank(weighted=True), lambda: graph.harmonic(weighted=True)):
        with pytest.raises(lw.LinkweaveError, match=r'from "a" to "b" has the negative weight -0\.5'):
            use()
    assert graph.filter(links=pl.col("weight") > 0).pagerank(weighted=True)["id"][0] == "c"


@pytest.mark.parametrize("directed", [True, False])
def test_a_links_text_stays_text_and_its_type_is_no_direction(folder, directed):
    links = {"source": ["a", "a"], "target": ["b", "b"], "type": ["=1+1", "reply"]}
    graph = lw.Graph.from_links(links, keep="type", directed=directed)
    graph.write("net.csv")
    assert "'=1+1" in (folder / "net.csv").read_text(encoding="utf-8")
    back = lw.Graph.read("net.csv")
    assert back.links().equals(graph.links())
    assert back.directed == directed


@pytest.mark.parametrize("name", ["net.csv", "net.gexf", "net.graphml"])
def test_a_links_attribute_may_have_any_name(folder, name):
    own = {"id": ["1", "2"], "from": ["x", "y"], "Weight": ["5", "6"], "type": ["Undirected", "reply"]}
    links = {"a": ["a", "b"], "b": ["b", "c"], "n": [2, 3], **own}
    graph = lw.Graph.from_links(links, "a", "b", "n", keep=list(own))
    assert graph.links()["weight"].to_list() == [2, 2, 3]
    graph = graph.filter(links=pl.col("target") != "a")
    graph.write(name)
    for back in (lw.Graph.read(name), lw.Graph.from_networkx(graph.to_networkx())):
        assert back.links().equals(graph.links()) and "Weight_given" in back.links().columns


def test_a_tsv_with_no_header_is_an_ordinary_table(folder):
    (folder / "net.tsv").write_text("12\t50 Cent\n#metoo\t4\n", encoding="utf-8")
    graph = lw.Graph.from_links(lw.TextFile("net.tsv", header=False))
    assert graph.links().rows() == [("12", "50 Cent", 1), ("#metoo", "4", 1)]
    graph.with_nodes({"12": "x"}, name="ID").write("net.csv")
    assert lw.Graph.read("net.csv").nodes()["ID"][0] == "x"


def test_one_darwin_core_file_is_ranked_by_the_command(folder, command):
    (folder / "occ.csv").write_text("occurrenceID,catalogNumber\nurn:x:1,C1\nurn:x:2,C1\n", encoding="utf-8")
    assert command("rank", "occ.csv", "--top", "1").stdout.startswith("id,rank\nC1,")


def test_a_size_of_the_users_own_is_not_lost_to_the_picture(folder, graph):
    sized = graph.with_nodes({"a&b": 5000, "<c>": 12, "alone": 1}, name="size")
    for own in (sized, sized.with_nodes(graph.layout())):
        own.write("net.gexf", size="rank")
        assert lw.Graph.read("net.gexf").nodes()["size_given"].to_list() == [5000, 12, 1]


def test_snaps_edge_list_is_ranked_by_the_command(folder, command):
    text = "# Undirected graph: x.txt\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t1\n0\t2\n"
    (folder / "com.txt.gz").write_bytes(gzip.compress(text.encode()))
    assert command("rank", "com.txt.gz", "--top", "1").stdout.startswith("id,rank\n0,0.48")
    assert not lw.Graph.read("com.txt.gz").directed


def test_writing_a_picture_names_the_call_that_does(folder):
    with pytest.raises(lw.LinkweaveError, match="savefig"):
        lw.Graph.from_links([("a", "b")]).write("network.png")
