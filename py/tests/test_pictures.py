"""Figures, widgets and reprs, without a browser."""

import itertools
import re
import subprocess
import sys
import time

import linkweave as lw
import matplotlib
import networkx
import polars as pl
import pytest
from linkweave.pictures.changes import plot_changes
from linkweave.pictures.scene import PALETTE, compose
from matplotlib import pyplot
from matplotlib.text import Text
from web import links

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

    def colors(name):
        return compose(counted, name, "rank", None, None, 1, 100, 0).colors

    assert colors("salmon") == {"0": "#440154", "2": "#21918c", "10": "#fde725", "(none)": "#bbbbbb"}
    assert list(colors("my_cluster").items())[:3] == list(zip(["2", "0", "10"], PALETTE, strict=False))


def test_names_are_drawn_as_they_are(graph):
    for figure in every_figure(graph, HOSTILE):
        assert any(text.startswith("<img") for text in texts(figure))
    assert {"_x (3)", "(none) (1)", "c"} <= set(texts(graph.plot(HOSTILE)))


@pytest.mark.parametrize("pairs", [[], [("a", "a")], [(1, 2)]])
def test_tiny_graphs_are_drawn(pairs):
    graph = lw.Graph.from_links(pairs)
    assert all(texts(figure) for figure in every_figure(graph, "community"))
    assert len(graph.show().data["nodes"]) == len(graph)


def test_numbers_in_text_and_long_ids_are_drawn_as_they_are():
    a, b = 1874000000000000001, 1874000000000000002
    nodes = {"id": [a, b], "name": [r"$mathdefault\frac{$", "B"], "budget": ["1,5", "1 200"]}
    graph = lw.Graph.from_links([(a, b)], nodes=nodes)
    figure = graph.plot_ranks(by="budget")
    assert [bar.get_width() for bar in figure.axes[0].patches] == [1200, 1.5] and nodes["name"][0] in texts(figure)
    assert [node["key"] for node in graph.show(size="budget").data["nodes"]] == [str(a), str(b)]


def test_labels_do_not_overlap_and_isolated_nodes_stay_near():
    network = networkx.gnp_random_graph(300, 0.006, seed=1, directed=True)
    (ax,) = lw.Graph.from_networkx(network).plot(color="rank").axes[:1]
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text().isdigit()]
    assert len(boxes) == 30 and not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    distances = sorted(abs(complex(*point)) for point in ax.collections[1].get_offsets())
    assert distances[-1] < 3 * distances[150]


def test_a_large_graph_shows_its_top_and_says_so(capsys):
    graph = lw.Graph.from_networkx(networkx.barabasi_albert_graph(3000, 3, seed=1))
    assert "The 200 top-ranked of 3,000 nodes" in texts(graph.plot(max_nodes=200))
    shown = {node["key"] for node in graph.show(max_nodes=200).data["nodes"]}
    assert shown == set(graph.pagerank(top=200)["id"]) and "top-ranked" in capsys.readouterr().err
    assert len(graph.show(around=2999).data["nodes"]) == 4
    stars = lw.Graph.from_links([(f"record {n}", f"taxon {n % 500}") for n in range(5000)])
    assert len(stars.show(max_nodes=200).data["edges"]) == 100


def changes_figure(rows, ranks, **options):
    """`rows` are source, target, before, after and change; `ranks` are each entity's two, by id from 0."""
    schema = dict.fromkeys(["source", "target", "before", "after"], pl.Int64) | {"change": pl.String}
    changed = pl.DataFrame(rows, schema, orient="row")
    entities = pl.DataFrame(ranks, {"rank_before": pl.Float64, "rank_after": pl.Float64}, orient="row")
    entities = entities.with_columns(id=pl.int_range(pl.len()), name=pl.format("site {}", pl.int_range(pl.len())))
    union = lw.Graph.from_links(changed.select("source", "target"), nodes=entities.select("id", "name"))
    return plot_changes(union, entities.reverse(), changed, ("2025", HOSTILE), **options)


def marked(ax):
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
    first, second = before.collections[-1], after.collections[-1]
    assert (first.get_offsets() == second.get_offsets()).all() and before.get_xlim() == after.get_xlim()
    assert (first.get_sizes() < second.get_sizes()).tolist() == [False, False, False, True]
    assert (folder / "changes.png").stat().st_size


@pytest.mark.parametrize(
    ("rows", "ranks"),
    [([], []), ([], [(None, 1)]), ([(0, 0, 0, 1, "new")], [(1, 1)]), ([(0, 1, 1, 1, "kept")], [(0, 0), (0, 0)])],
)
def test_changes_of_tiny_graphs_are_drawn(rows, ranks):
    assert "lost (0)" in texts(changes_figure(rows, ranks))


def test_a_few_kept_links_have_arrows_and_titles_have_room():
    figure = changes_figure([(0, 1, 1, 1, "kept"), (1, 2, 1, 1, "kept")], [(1, 1)] * 3)
    for ax in figure.axes:
        lines, heads, _nodes = ax.collections
        assert len(heads.get_offsets()) == 2 and lines.get_alpha() > 0.8
        assert figure.bbox.y1 - ax.title.get_window_extent().y1 > 0.1 * figure.dpi


def test_changes_have_dates_as_titles_and_tags_as_colours(corpus):
    for time_of_day in ["10:00:10", "10:00:30", "12:00:00"]:
        corpus.add_pages({"http://a.example/": "<p>A.", "http://b.example/": "<p>B."}, at=f"2020-05-01 {time_of_day}")

    def titles(*dates):
        return [ax.get_title() for ax in corpus.changes(*dates).plot().axes]

    first = "2020-05-01 10:00:20"
    assert titles(first)[0] == "2020-05-01" and re.fullmatch(r"\d{4}-\d\d-\d\d", titles(first)[1])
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
    crawl, matcher = lw.crawl("a.example", depth=0), lw.Matcher({"a.example": HOSTILE})
    for thing in (graph, graph.group_stats(HOSTILE), corpus, crawl, matcher, lw.TextFile(HOSTILE)):
        assert len(repr(thing)) < 200
        assert "&lt;img" in thing._repr_html_() and "<img" not in thing._repr_html_()


def test_without_the_extra_the_error_says_what_to_install():
    program = """
import sys, linkweave as lw
assert not {"polars", "numpy", "matplotlib", "pyspark", "http.server"} & set(sys.modules)
sys.modules["matplotlib"] = None
lw.Graph.from_links([(1, 2)]).plot()"""
    assert (
        'pip install "linkweave[notebook]"'
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )


def click(screen, text):
    pending = [screen]
    while getattr(widget := pending.pop(), "description", None) != text:
        pending += getattr(widget, "children", ())
    widget.click()


def test_the_explorer_selects_across_filters_and_saves_each_action(corpus, web):
    web.pages["http://a.example/blog/1"] = links("http://new.example/")
    a, b, c = corpus.add(["a.example/blog/1", "b.example", "c.example"])
    screen = corpus.explore(delay=0)
    screen.listing.boxes[1].value = True
    screen.listing.search.value = "c.ex"
    click(screen, "Select all")
    assert screen.selected == [b, c] and screen.listing.matching["id"].to_list() == [c]
    click(screen, "Tag")
    assert "cannot be empty" in screen.message.value
    screen.actions.category.value, screen.actions.value.value = "Kind", "ngo"
    click(screen, "Tag")
    screen.listing.search.value, screen.listing.tag.label = "", "no Kind"
    assert screen.listing.matching["id"].to_list() == [a]
    screen.actions.into.value = c
    click(screen, "Merge into this one")
    click(screen, "OUT")
    assert corpus.entities("OUT").select("id", "Kind").rows() == [(c, "ngo")] and screen.selected == [c]

    click(screen, "Clear")
    screen.listing.boxes[0].value = True
    assert screen.actions.boundary.options == ("a.example", "a.example/blog", "a.example/blog/1")
    screen.actions.boundary.index = 1
    click(screen, "Move boundary")
    click(screen, "Crawl")
    deadline = time.monotonic() + 30
    # Another thread draws the two panels, one after the other.
    while (screen.listing.statuses["DISCOVERED"].description, screen.jobs.counts.value) != (
        "DISCOVERED (1)",
        "1 finished",
    ):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert corpus.entity_of("a.example/blog/2") == a
    click(screen, "Undo")
    assert corpus.entities("DISCOVERED").is_empty() and corpus.entity_of("a.example/blog/2") == a
    click(screen, "Undo")
    assert corpus.entity_of("a.example/blog/2") is None
