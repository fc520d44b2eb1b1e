"""Figures, widgets and reprs, without a browser."""

import itertools
import re
import subprocess
import sys
from functools import partial

import linkweave as lw
import matplotlib
import networkx
import numpy as np
import polars as pl
import pytest
from linkweave._native import PALETTE
from linkweave.pictures.changes import plot_changes
from matplotlib import pyplot
from matplotlib.colors import to_hex
from matplotlib.text import Text

matplotlib.use("agg")
HOSTILE = r'<img src=x onerror="alert(1)"> $\frac{$'


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


@pytest.fixture
def graph():
    nodes = {"id": list("abcde"), "name": [HOSTILE, "B", None, "D", "E"], HOSTILE: [HOSTILE, "_x", "_x", None, "_x"]}
    return lw.Graph.from_links([("a", "b"), ("c", "a"), ("b", "a"), ("d", "a")], nodes=nodes)


def texts(figure):
    figure.draw_without_rendering()
    return [text.get_text() for text in figure.findobj(Text) if text.get_visible()]


def legend(figure):
    """The colour of each name in a figure's legend."""
    key = figure.axes[0].get_legend()
    names = [text.get_text().rpartition(" (")[0] for text in key.get_texts()]
    return {name: to_hex(dot.get_color()) for name, dot in zip(names, key.legend_handles, strict=True)}


def every_figure(graph, color):
    return [
        graph.plot(color),
        graph.plot_degrees(color),
        graph.plot_ranks(color=color),
        graph.group_stats(color).plot(),
        lw.plot_summaries({HOSTILE: graph, "other": graph}),
    ]


def test_a_few_counts_are_coloured_in_order_and_a_few_codes_as_groups(graph):
    counted = graph.with_nodes({"id": list("abcde"), "salmon": [10, 2, 2, None, 0], "my_cluster": [10, 2, 2, None, 0]})

    assert list(legend(counted.plot("salmon")).items()) == [
        ("0", "#440154"),
        ("2", "#21918c"),
        ("10", "#fde725"),
        ("(none)", "#bbbbbb"),
    ]
    assert list(legend(counted.plot("my_cluster")).items())[:3] == list(zip(["2", "0", "10"], PALETTE, strict=False))


def test_names_are_drawn_as_they_are(graph):
    for figure in every_figure(graph, HOSTILE):
        assert any(text.startswith("<img") for text in texts(figure))
    assert {"_x (3)", "(none) (1)", "c"} <= set(texts(graph.plot(HOSTILE)))


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("pairs", [[], [("a", "a")], [(1, 2)]])
def test_tiny_graphs_are_drawn(pairs, directed):
    graph = lw.Graph.from_links(pairs, directed=directed)
    assert all(texts(figure) for figure in every_figure(graph, "community"))
    assert len(graph.show().ids) == len(graph)


def test_numbers_in_text_and_long_ids_are_drawn_as_they_are():
    a = 1874000000000000001
    b = 1874000000000000002
    nodes = {"id": [a, b], "name": [r"$mathdefault\frac{$", "B"], "budget": ["1,5", "1 200"]}
    graph = lw.Graph.from_links([(a, b)], nodes=nodes)
    figure = graph.plot_ranks(by="budget")
    assert [bar.get_width() for bar in figure.axes[0].patches] == [1200, 1.5]
    assert nodes["name"][0] in texts(figure)
    assert graph.show(size="budget")._map["columns"][0]["cells"] == [str(a), str(b)]


def test_labels_do_not_overlap_and_isolated_nodes_stay_near():
    network = networkx.gnp_random_graph(300, 0.006, seed=1, directed=True)
    (ax,) = lw.Graph.from_networkx(network).plot(color="rank").axes[:1]
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text().isdigit()]
    assert len(boxes) == 30
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    distances = sorted(abs(complex(*point)) for point in ax.collections[1].get_offsets())
    assert distances[-1] < 3 * distances[150]


def test_a_large_graph_shows_its_top_and_says_so(capsys):
    graph = lw.Graph.from_networkx(networkx.barabasi_albert_graph(3000, 3, seed=1))
    assert "The 200 top-ranked of 3,000 nodes" in texts(graph.plot(max_nodes=200))
    shown = set(graph.show(max_nodes=200).ids)
    assert shown == set(graph.pagerank(top=200)["id"]) and "top-ranked" in capsys.readouterr().err
    assert len(graph.show(around=2999).ids) == 4
    stars = lw.Graph.from_links([(f"record {n}", f"taxon {n % 500}") for n in range(5000)])
    assert repr(stars.show(max_nodes=200)).endswith(" 100 links>")


@pytest.fixture(scope="module")
def large_graph():
    """Hubs, lone nodes, and twelve groups with long names, of which the first is the largest."""
    network = networkx.barabasi_albert_graph(400, 4, seed=1).to_directed()
    network.add_nodes_from(range(400, 420))
    nodes = {
        "id": list(network),
        "name": [f"The Daily Outlet {node}" for node in network],
        "camp": [f"A camp with a long name {int(12 * (node / 420) ** 1.5)}" for node in network],
        "lean": [node / 100 - 1 for node in network],
    }
    return lw.Graph.from_networkx(network).with_nodes(nodes)


def node_circles(figure):
    """The nodes' centres and radii, in pixels."""
    figure.draw_without_rendering()
    ax = figure.axes[0]
    nodes = ax.collections[-1]
    return ax.transData.transform(nodes.get_offsets()), np.sqrt(nodes.get_sizes()) / 2 * figure.dpi / 72


def test_a_value_keeps_its_colour_in_subgraphs_and_charts(large_graph):
    whole = legend(large_graph.plot("camp"))
    assert len(whole) == 10
    part = large_graph.filter(pl.col("id") % 3 == 0).filter(pl.col("id") > 170)
    own = legend(part.plot("camp"))
    assert len(set(own.values())) == len(own) == 9
    figures = [part.plot("camp"), large_graph.plot("camp", around=399), part.project().plot("camp")]
    for figure in figures:
        shared = {name: color for name, color in legend(figure).items() if name in whole}
        assert len(shared) > 1
        assert shared.items() <= whole.items()
    colors = large_graph.colors("camp")
    stats = large_graph.group_stats("camp")
    assert [to_hex(bar.get_facecolor()) for bar in stats.plot().axes[0].patches] == [*colors.values()]
    best = large_graph.nodes().join(large_graph.pagerank(top=20), on="id", maintain_order="right")["camp"]
    bars = large_graph.plot_ranks(color="camp").axes[0].patches
    assert [to_hex(bar.get_facecolor()) for bar in bars] == [colors[camp] for camp in best]
    assert part.colors("lean").items() <= large_graph.colors("lean").items()


def test_palettes_and_a_diverging_scale(graph):
    graph = graph.with_nodes(
        {"id": list("abcde"), "lean": [-1, 0, 0.5, 4, None], "flag": [True, False, True, True, True]}
    )
    assert graph.colors("flag", palette=["red", (0, 0, 1)]) == {True: "#ff0000", False: "#0000ff"}
    assert graph.colors("flag", palette={False: "teal"}) == {True: "#999999", False: "#008080"}
    assert graph.colors("flag", palette="tab10")[True] == "#1f77b4"
    colors = graph.colors("lean", palette=["#0000ff", "#ffffff", "#ff0000"], center=0)
    assert colors[-1] == "#bfbfff"
    assert colors[0] == "#ffffff"
    assert colors[4] == "#ff0000"
    assert graph.plot("lean", center=0).axes[0].child_axes[0].get_xlim() == (-4, 4)
    for palette in ("nope", ["nope"], []):
        with pytest.raises(lw.LinkweaveError, match="palette"):
            graph.plot("flag", palette=palette)


@pytest.mark.parametrize("name", ["betweenness", "harmonic", "hub", "authority", "core"])
def test_measures_are_attributes(graph, name):
    assert name in texts(graph.plot(name, name))
    assert texts(graph.plot_ranks(by=name))


@pytest.mark.parametrize("way", ["width", "axes", "resized", "large"])
@pytest.mark.parametrize("color", ["camp", "lean"])
def test_nothing_is_clipped_and_nothing_overlaps(large_graph, way, color):
    options = {"color": color, "caption": "A caption that is too long for one line of a narrow column. " * 2}
    if way == "axes":
        options["ax"] = pyplot.subplots(figsize=(3.5, 3.5))[1]
    figure = large_graph.plot(**options, width=3.5 if way == "width" else 10, node_scale=3 if way == "large" else None)
    if way == "resized":
        figure.set_size_inches(3.5, 4.5)
    centres, radii = node_circles(figure)
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) - radii - radii[:, None]
    assert gaps[np.triu_indices(len(radii), 1)].min() > 0
    assert np.ptp(centres, axis=0).max() > 0.4 * figure.bbox.width

    ax = figure.axes[0]
    keys = [*ax.artists, *ax.child_axes, *filter(None, [ax.get_legend()])]
    boxes = [key.get_tightbbox() for key in keys] + [text.get_window_extent() for text in ax.texts]
    assert len(keys) == 2
    assert len(boxes) > 6
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert not any(box.count_contains(centres) for box in boxes[:3])
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 6


def test_the_labels_that_are_asked_for_are_all_shown(large_graph):
    def named(labels):
        figure = large_graph.plot(labels=labels, width=3.5, caption=False)
        return {text.get_text() for text in figure.axes[0].texts} - {""}

    names = [f"The Daily Outlet {node}" for node in range(12)]
    assert named(names) == named(pl.col("id") < 12) == set(names)
    assert named(0) == named([]) == set()


def test_no_label_hides_a_named_node_and_the_centre_is_named(large_graph):
    figure = large_graph.plot(width=3.5, caption=False)
    centres = node_circles(figure)[0]
    labels = [text for text in figure.axes[0].texts if text.get_text()]
    named = [int(text.get_text().split()[-1]) for text in labels]
    assert set(large_graph.nodes().top_k(3, by="indegree")["id"]) <= set(named)
    assert not any(text.get_window_extent().count_contains(centres[named]) for text in labels)
    around = large_graph.plot(around=399, hops=2, width=3.5, labels=1, caption=False)
    assert [text.get_text() for text in around.axes[0].texts if text.get_text()] == ["The Daily Outlet 399"]


def test_legends_have_titles_and_names_that_differ(large_graph):
    long = large_graph.with_nodes(
        large_graph.nodes().select("id", camp=pl.lit("The society of friends of " * 4) + pl.col("camp"))
    )
    assert len(legend(long.plot("camp", width=3.5))) == 10
    assert {"Side", "Citers"} <= set(texts(large_graph.plot("camp", legend="Side", size_legend="Citers")))
    assert not {"camp", "indegree"} & set(texts(large_graph.plot("camp", legend=False, size_legend=False)))


@pytest.mark.parametrize("way", ["width", "plain axes", "constrained axes"])
def test_charts_fit_a_narrow_column(large_graph, way):
    stats = large_graph.group_stats("camp")
    charts = [
        partial(large_graph.plot_ranks, 10, color="camp"),
        partial(large_graph.plot_degrees, "camp", labels=[0, 399]),
    ]
    charts += [partial(stats.plot, panel=panel) for panel in ("sizes", "matrix", "balance")]
    if way == "width":
        figures = [chart(width=3.5) for chart in [*charts, stats.plot]]
    else:
        layout = "constrained" if way == "constrained axes" else None
        figures = [chart(ax=pyplot.subplots(figsize=(3.5, 4), layout=layout)[1]) for chart in charts]
    for figure in figures:
        figure.draw_without_rendering()
        page = figure.bbox.padded(1)
        for ax in figure.axes:
            box = ax.get_tightbbox()
            assert page.contains(*box.min)
            assert page.contains(*box.max)
            assert ax.bbox.width > 0.3 * page.width
        assert figure.get_figheight() < 10
    assert "The Daily Outlet 399" in texts(figures[1])


def test_bars_may_be_negative_and_their_legend_has_a_title(graph):
    signed = graph.with_nodes(dict(zip("abcde", [2, 1, 0, -1, -3], strict=True)))
    for width in (3.5, 8):
        figure = signed.plot_ranks(by="value", color="community", legend="Cluster", width=width)
        assert figure.axes[0].get_xlim()[0] < -3 and "Cluster" in texts(figure)


def test_a_figure_for_a_page_is_saved_as_journals_ask(graph, folder):
    figure = graph.plot(width=3.5)
    figure.savefig("net.png")
    figure.savefig("net.pdf")
    assert pyplot.imread("net.png").shape[1] == 1050
    assert b"/Type3" not in (folder / "net.pdf").read_bytes()


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ([1.01, 1.05], ["1.01", "1.03", "1.05"]),
        ([0.427, 1.0], ["0.43", "0.71", "1"]),
        ([-300.0, 300.0], ["-300", "0", "300"]),
    ],
)
def test_a_colour_bar_names_its_ends_however_near_they_are(values, names):
    graph = lw.Graph.from_links([(1, 2)], nodes={"id": [1, 2], "score": values})
    bar = graph.plot("score").axes[0].child_axes[0]
    assert [text.get_text() for text in bar.get_xticklabels()] == names


def test_a_mistaken_option_is_explained(graph):
    for options, message in [
        ({"size": 20}, "node_scale"),
        ({"label": ["a"]}, "give labels"),
        ({"labels": "name"}, "give label='name'"),
        ({"width": "89mm"}, "number of inches"),
        ({"color": "stability"}, "several runs"),
        ({"link_opacity": 2}, "from 0 to 1"),
    ]:
        with pytest.raises((TypeError, lw.LinkweaveError), match=message):
            graph.plot(**options)


def test_the_size_legend_is_true_to_the_nodes(large_graph):
    figure = large_graph.plot(size="indegree")
    radii = node_circles(figure)[1] * 72 / figure.dpi
    key = figure.axes[0].artists[0]
    most = large_graph.nodes()["indegree"].max()
    for text, dot in zip(key.get_texts(), key.legend_handles, strict=True):
        assert (dot.get_markersize() / 2 / radii.max()) ** 2 == pytest.approx(float(text.get_text()) / most)


@pytest.mark.parametrize("options", [{}, {"color": "lean", "center": 0, "size": "rank", "node_scale": 2, "seed": 3}])
def test_gephi_opens_what_plot_drew(large_graph, folder, options):
    part = large_graph.filter(pl.col("id") > 30)
    part.write("net.gexf", **options)
    looks = [look for _, look in networkx.read_gexf("net.gexf").nodes(data="viz")]
    for figure in (part.plot(**options), lw.Graph.read("net.gexf").plot()):
        nodes = figure.axes[0].collections[-1]
        assert nodes.get_offsets().tolist() == [[look["position"]["x"], look["position"]["y"]] for look in looks]
        colors = ["#{r:02x}{g:02x}{b:02x}".format(**look["color"]) for look in looks]
        assert [to_hex(color) for color in nodes.get_facecolors()] == colors
        scale = np.diff(figure.axes[0].transData.transform([(0, 0), (1, 0)])[:, 0])
        assert node_circles(figure)[1] / scale == pytest.approx([look["size"] for look in looks])


@pytest.mark.parametrize(
    "own", [{"color": ["left", "right", "left"], "size": ["S", "M", "L"]}, {"x": [1.0, None, 2.0]}]
)
def test_an_attribute_that_cannot_be_drawn_stays_beside_the_picture(folder, own):
    graph = lw.Graph.from_links([("a", "b"), ("b", "c")], nodes={"id": list("abc"), "title": list("ABC"), **own})
    graph.write("net.gexf")
    nodes = [data for _, data in networkx.read_gexf("net.gexf").nodes(data=True)]
    drawn = graph.plot().axes[0].collections[-1]
    assert drawn.get_offsets().tolist() == [[node["viz"]["position"][axis] for axis in "xy"] for node in nodes]
    assert all({"color", "size"} < set(node["viz"]) for node in nodes)
    assert [node["label"] for node in nodes] == list("ABC")
    assert lw.Graph.read("net.gexf").nodes().select(*own).to_dict(as_series=False) == own


def changes_figure(rows, ranks, **options):
    """Draws the changes between two dates.

    Each of `rows` is a link: its source, its target, its weights before and after, and its change.
    Each of `ranks` is an entity's rank before and after. The entities are numbered from 0.
    """
    schema = dict.fromkeys(["source", "target", "before", "after"], pl.Int64) | {"change": pl.String}
    changed = pl.DataFrame(rows, schema, orient="row")
    entities = pl.DataFrame(ranks, {"rank_before": pl.Float64, "rank_after": pl.Float64}, orient="row")
    entities = entities.with_columns(id=pl.int_range(pl.len()), name=pl.format("site {}", pl.int_range(pl.len())))
    union = lw.Graph.from_links(changed.select("source", "target"), nodes=entities.select("id", "name"))
    options = {"color": None, **lw.corpus.Changes.plot.__kwdefaults__, **options}
    return plot_changes(union, entities.reverse(), changed, ("2025", HOSTILE), **options)


def marked(ax):
    """The number of links that are drawn for each kind of change."""
    return {lines.get_label(): len(lines.get_paths()) for lines in ax.collections if lines.get_label()[0] != "_"}


def test_changes_are_drawn_on_one_layout_and_one_scale(folder):
    rows = [(0, 1, 2, 2, "kept"), (1, 2, 1, 0, "lost"), (2, 0, 0, 1, "new"), (2, 1, 0, 3, "new")]
    rows += [(3, 0, 1, 0, "unknown"), (3, 1, 1, 1, "unknown"), (0, 3, 0, 1, "unknown")]
    figure = changes_figure(rows, [(0.1, 0.1), (0.2, 0.2), (0.3, 0.3), (0.4, 0.8)], path="changes.png")
    before, after = figure.axes
    assert marked(before) == {"lost": 1, "unknown": 2, "kept": 1}
    assert marked(after) == {"new": 2, "unknown": 3, "kept": 1}
    assert {"2025", HOSTILE, "lost (1)", "new (2)", "kept (1)", "site 2"} <= set(texts(figure))
    assert "unknown (3): not looked at on one of the dates" in texts(figure)
    first = before.collections[-1]
    second = after.collections[-1]
    assert (first.get_offsets() == second.get_offsets()).all()
    assert before.get_xlim() == after.get_xlim()
    assert second.get_sizes() / first.get_sizes() == pytest.approx([1, 1, 1, 2])
    assert (folder / "changes.png").stat().st_size


@pytest.mark.parametrize(
    ("rows", "ranks"),
    [([], []), ([], [(None, 1)]), ([(0, 0, 0, 1, "new")], [(1, 1)]), ([(0, 1, 1, 1, "kept")], [(0, 0), (0, 0)])],
)
def test_changes_of_tiny_graphs_are_drawn(rows, ranks):
    assert "lost (0)" in texts(changes_figure(rows, ranks))


@pytest.mark.parametrize("width", [6, 15])
def test_names_stand_at_the_same_places_on_both_dates(width):
    rows = [(0, 1, 1, 0, "lost"), (1, 2, 1, 1, "kept"), (2, 0, 0, 1, "new")]
    figure = changes_figure(rows, [(0.1, 0.8), (0.8, 0.1), (0.1, 0.1)], width=width)
    before, after = ([(text.get_text(), *text.get_position()) for text in ax.texts] for ax in figure.axes)
    assert len(before) == 3
    assert before == after
    assert figure.get_figwidth() == width
    assert figure.bbox.count_contains(figure.legends[0].get_window_extent().corners()) == 4
    with pytest.raises(lw.LinkweaveError, match="at least 6 inches"):
        changes_figure(rows, [(1, 1)] * 3, width=3.5)


def test_a_few_kept_links_have_arrows_and_titles_have_room():
    figure = changes_figure([(0, 1, 1, 1, "kept"), (1, 2, 1, 1, "kept")], [(1, 1)] * 3)
    for ax in figure.axes:
        lines, heads, _nodes = ax.collections
        assert len(heads.get_offsets()) == 2
        assert lines.get_alpha() > 0.8
        assert figure.bbox.y1 - ax.title.get_window_extent().y1 > 0.1 * figure.dpi


def test_changes_have_dates_as_titles_and_tags_as_colours(corpus):
    for time_of_day in ["10:00:10", "10:00:30", "12:00:00"]:
        corpus.add_pages({"http://a.example/": "<p>A.", "http://b.example/": "<p>B."}, at=f"2020-05-01 {time_of_day}")

    def titles(*dates):
        return [ax.get_title() for ax in corpus.changes(*dates).plot().axes]

    first = "2020-05-01 10:00:20"
    assert titles(first)[0] == "2020-05-01"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", titles(first)[1])
    assert titles(first, "2020-05-01 13:00:05") == ["2020-05-01 10:00", "2020-05-01 13:00"]
    assert titles(first, "2020-05-01 10:00:40") == [first, "2020-05-01 10:00:40"]
    assert titles(first, corpus.at("2021", since=first))[1] == "2021-12-31 (since 2020-05-01)"
    assert corpus.changes(first).plot().axes[1].get_legend() is None
    corpus.tag([1, 2], "all", category="Batch")
    corpus.tag(1, "green", category="Camp")
    assert corpus.changes(first).plot().axes[1].get_legend().get_title().get_text() == "Camp"


def test_changes_of_a_large_graph_count_what_is_left_out():
    network = networkx.barabasi_albert_graph(600, 3, seed=1)
    rows = [(max(link), min(link), 0, 1, "new") for link in network.edges]
    shown = " ".join(texts(changes_figure(rows, [(1, 1)] * 600, max_nodes=100, color="rank")))
    assert "The 100 top-ranked of 600 nodes" in shown and f" of {len(rows):,})" in shown


def test_every_object_has_reprs_in_which_text_stays_text(graph, corpus, web):
    web.pages["http://a.example/"] = f"<title>{HOSTILE}</title>"
    corpus.rename(corpus.add("a.example"), HOSTILE)
    crawl = lw.crawl("a.example", depth=0)
    matcher = lw.Matcher({"a.example": HOSTILE})
    for thing in (graph, graph.group_stats(HOSTILE), corpus, crawl, matcher, lw.TextFile(HOSTILE)):
        assert len(repr(thing)) < 200
        assert "&lt;img" in thing._repr_html_() and "<img" not in thing._repr_html_()


def test_without_the_extra_the_error_says_what_to_install():
    program = """
import sys, linkweave as lw
assert not {"polars", "numpy", "matplotlib", "pyspark", "http.server"} & set(sys.modules)
sys.modules["matplotlib"] = None
lw.Graph.from_links([(1, 2)]).plot()"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install "linkweave[notebook]"' in result.stderr
