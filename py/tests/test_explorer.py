"""The explorer's screens in a real browser, behind the server of `linkweave explore`."""

import re
import threading
import time
from pathlib import Path

import linkweave as lw
import polars as pl
import pytest
from conftest import ROOT
from linkweave.explorer.requests import answer
from linkweave.explorer.server import Server
from linkweave.explorer.study import Study
from playwright.sync_api import expect
from screens import (
    HOSTILE,
    button,
    click_node,
    download,
    expect_status,
    open_tab,
    panel,
    pixels_with_color,
    row,
    search,
    tick,
    wait_for_picture,
)
from web import links

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:IN but not crawled")]


@pytest.fixture
def explore(page, corpus):
    """Opens the corpus in the browser, with these options for its crawls."""
    servers = []

    def start(**options):
        server = Server(Study(corpus, options))
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        page.goto(server.url)
        return page

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def sites(corpus):
    """Five IN entities. B cites A, C cites A and B, A cites D, and E cites nobody."""
    cited = {"a": "d", "b": "a", "c": "ab", "d": "", "e": ""}
    for site, targets in cited.items():
        corpus.add_page(f"http://{site}.example/", "<p>Text.</p>" + links(*(f"http://{to}.example/" for to in targets)))
        corpus.rename(f"{site}.example", site.upper())


@pytest.fixture
def media(corpus, shared):
    corpus.import_hyphe(shared / "media/hyphe_webentities.csv", shared / "media/hyphe_network.graphml")


@pytest.fixture
def slow(monkeypatch):
    """Every reply takes a while, as with a large corpus or a distant kernel."""

    def late(*request):
        time.sleep(0.25)
        return answer(*request)

    monkeypatch.setattr("linkweave.explorer.server.answer", late)


def names(corpus, status="IN", **filters):
    return sorted(corpus.entities(status, **filters)["name"])


@pytest.mark.smoke
def test_a_whole_study_with_no_code(explore, corpus):
    with lw.demo.start():
        page = explore(delay=0)
        page.get_by_label("Or a table of sites").set_input_files(ROOT / "docs/data/actors.csv")
        button(page, "Read the table").click()
        page.get_by_label("Camp").check()
        expect(page.get_by_text("is it a page rather than a site?")).to_be_visible()
        page.get_by_role("radio", name="valley-residents.example", exact=True).check()
        expect(page.get_by_text("is it a page rather than a site?")).to_be_hidden()
        button(page, "Leave out http://old-mill.example/").click()
        button(page, "Add 49 sites").click()

        button(page, "Check start pages").click()
        expect(page.get_by_text("48 of 49 start pages are fine")).to_be_visible()
        expect(page.get_by_role("table", name="Checks")).to_contain_text(
            "If they are one site, merge entity 21 into entity 49"
        )
        button(page, "Merge into Free River").click()
        expect_status(page, "Merged")
        button(page, "Start the crawl").dblclick()
        expect(page.get_by_text("48 finished")).to_be_visible()
        expect_status(page, "Started 48 jobs")
    assert corpus.history()["action"].to_list() == ["add", "merge", "crawl"]

    button(page, "Prospect what they found").click()
    expect(panel(page)).to_contain_text("Encyclopedia.example")
    expect(panel(page).locator(".page-link").first).to_contain_text("encyclopedia.example/")
    page.keyboard.press("o")
    expect(page.get_by_text("No entity is left to decide on")).to_be_visible()
    assert names(corpus, "OUT") == ["Encyclopedia.example"]

    open_tab(page, "Groups")
    modularity = corpus.graph().group_stats("Camp").modularity
    expect(page.get_by_role("heading", name=f"Modularity {modularity:.2f}")).to_be_visible()
    button(page, "Test against chance").click()
    expect(page.get_by_text("p = 0.001")).to_be_visible()
    button(page, "media").click()
    expect(page.locator(".count")).to_have_text("5 entities")

    open_tab(page, "Text")
    page.get_by_label("Words in the pages").fill("sainte-agnes")
    page.keyboard.press("Enter")
    first = corpus.search("sainte-agnes").row(0, named=True)
    expect(page.get_by_role("listitem").first).to_contain_text(first["snippet"])

    expect(page.locator("mark").first).to_have_text("Sainte")
    assert len(lw.read_table(download(page, "CSV"))) == len(corpus.search("sainte-agnes"))

    open_tab(page, "Export")
    entities = Path(download(page, "Entities as CSV"))
    assert len(lw.read_table(entities)) == 48 and entities.read_bytes().startswith(b"\xef\xbb\xbf")
    assert len(lw.read_table(download(page, "Links as CSV"))) == corpus.overview()["page_links"].item()
    assert len(lw.Graph.read(download(page, "GraphML"))) == 48
    page.goto(Path(download(page, "Map as HTML")).resolve().as_uri())
    expect(page.locator(".caption")).to_contain_text("48 nodes")


def test_who_cites_an_outlet_is_listed_apart_from_whom_it_cites(explore, corpus, media):
    page = explore()
    open_tab(page, "Network")
    search(page, "acrimed.org", 1)
    row(page, "Acrimed.org").click()
    graph = corpus.graph()
    named = dict(graph.nodes().select("id", "name").rows())
    id = corpus.entity_of("acrimed.org")
    ties = page.get_by_role("list", name="Ties").locator(".name")
    for tab, count, own, other in [("Cited by", 52, "target", "source"), ("Cites", 121, "source", "target")]:
        open_tab(page, f"{tab} {count}")
        expect(ties).to_have_count(count)
        neighbours = graph.links().filter(**{own: id})[other]
        assert sorted(ties.all_text_contents()) == sorted(named[neighbour] for neighbour in neighbours)
        expect(page.locator(".caption")).to_contain_text(f"{tab.lower()} {count} of the nodes")


def test_a_download_has_the_whole_network_and_its_real_tags(explore, corpus, shared):
    page = explore()
    page.get_by_label("Entities (CSV or JSON)").set_input_files(shared / "media/hyphe_webentities.csv")
    page.get_by_label("Links (GEXF, GraphML)").set_input_files(shared / "media/hyphe_network.graphml")
    button(page, "Import the corpus").click()
    expect(page.locator(".count")).to_have_text("421 entities")
    assert corpus.last_step()["summary"].endswith("links from hyphe_webentities.csv")
    open_tab(page, "Network")
    page.get_by_label("Colour").select_option(label="fondation")
    search(page, "liberation", 2)
    read = lw.Graph.read(download(page, "GEXF"))
    assert len(read.links()) == 20_992
    assert sorted(read.nodes()["fondation"].fill_null("")) == sorted(corpus.entities()["fondation"].fill_null(""))


def test_undo_names_its_step_and_can_be_redone(explore, corpus, sites):
    corpus.add("f.example g.example")
    page = explore()
    button(page, "Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("Added 2 entities")
    page.keyboard.press("Escape")
    button(page, "Undo").click()
    expect(page.get_by_role("dialog")).to_contain_text("Added 2 entities")
    # The step that the dialog names is no longer the last one.
    corpus.rename("a.example", "First")
    button(page.get_by_role("dialog"), "Undo").click()
    expect_status(page, "nothing was done")
    assert len(names(corpus)) == 7

    for summary in ("Renamed", "Added 2 entities"):
        page.keyboard.press("Control+z")
        expect(page.get_by_role("dialog")).to_contain_text(summary)
        page.keyboard.press("Enter")
        expect_status(page, summary.lower())
    assert names(corpus) == list("ABCDE")
    button(page, "Redo").click()
    button(page.get_by_role("dialog"), "Redo").click()
    expect(page.locator(".count")).to_have_text("7 entities")
    open_tab(page, "History")
    expect(page.locator("s")).to_have_text(re.compile("^Renamed"))


def test_an_action_changes_no_row_that_is_hidden(explore, corpus, sites):
    page = explore()
    tick(page, "A")
    tick(page, "B")
    expect(page.get_by_label("Tick B")).to_be_checked()
    page.get_by_label("Category", exact=True).fill("Camp")
    page.get_by_label("Value", exact=True).fill("left")
    page.keyboard.press("Enter")
    expect_status(page, "Tagged 2 entities")

    page.get_by_label("Add a filter").select_option(label="no Camp")
    expect(page.locator(".count")).to_have_text("3 entities")
    # Each of these rows leaves the table once it is tagged.
    for name, category, value, left in [("C", "camp", "right", "2 entities"), ("D", "CAMP", "middle", "1 entity")]:
        tick(page, name)
        open_tab(page, "Tags")
        page.get_by_label("Category", exact=True).fill(category)
        page.get_by_label("Value", exact=True).fill(value)
        page.keyboard.press("Enter")
        expect(page.locator(".count")).to_have_text(left)
    assert corpus.categories() == ["Camp"]
    assert corpus.entities().sort("name")["Camp"].to_list() == ["left", "left", "right", "middle", None]


def test_a_row_of_an_earlier_search_cannot_be_ticked(explore, corpus, sites, slow):
    page = explore()
    box = page.get_by_label("Tick A", exact=True).element_handle()
    page.get_by_label("Search names and prefixes").fill("b.ex")
    box.dispatch_event("click")
    expect(page.locator(".count")).to_have_text("1 entity")
    tick(page, "B")
    page.keyboard.press("o")
    expect_status(page, "OUT")
    assert names(corpus, "OUT") == ["B"]


def test_quick_keys_lose_nothing_when_replies_are_slow(explore, corpus, slow):
    ids = corpus.add([f"site-{number}.example" for number in range(200)])
    page = explore()
    row(page, "Site-0.example").click()
    # The last letter would set a status, if it came before the box did.
    page.keyboard.type("tngo")
    expect(page.get_by_label("Free tags", exact=True)).to_have_value("ngo")
    page.keyboard.type("\nlocal\nriver\n", delay=30)
    expect_status(page, '"river"')
    assert corpus.entities(ids=ids[0])["tags"].to_list() == [["local", "ngo", "river"]]
    for key in ["Escape", "End", "o"]:
        page.keyboard.press(key)
    expect_status(page, "OUT")
    assert names(corpus, "OUT") == ["Site-199.example"]

    page.keyboard.press("Control+z")
    button(page.get_by_role("dialog"), "Undo").click()
    expect(panel(page).get_by_role("heading", level=2)).to_have_text("Site-199.example")
    # Nothing is left to prospect, so the key has nothing to decide on.
    open_tab(page, "Prospect")
    page.keyboard.press("o")
    expect(page.get_by_text("No entity is left to decide on")).to_be_visible()
    assert names(corpus, "OUT") == []


def test_the_cursor_goes_on_from_where_its_rows_were(explore, corpus):
    corpus.add([f"site-{number}.example" for number in range(60)])
    page = explore()
    row(page, "Site-10.example").click()
    for key in ["Shift+ArrowDown", "Shift+ArrowDown", "o"]:
        page.keyboard.press(key)
    expect(page.locator(".count")).to_have_text("57 entities")
    page.keyboard.press("ArrowDown")
    expect(panel(page).get_by_role("heading", level=2)).to_have_text(re.compile(r"Site-1[3-5]\.example"))


def test_an_archive_is_crawled_at_two_dates(explore, corpus):
    with lw.demo.start() as web:
        corpus.add(["growers-cooperative.example", "nowhere.example"])
        page = explore(archive=web.archive, delay=0, retries=0)
        for count, date in enumerate(["2025-03-03", "2026-03-09"], 1):
            open_tab(page, "History")
            open_tab(page, "Crawl")
            page.get_by_label("near the date").fill(date)
            button(page, "Start the crawl").click()
            expect(page.get_by_text(f"{count} failed, {count} finished")).to_be_visible()
    for date in ["2025-12-31", "2026-12-31"]:
        page.get_by_label("As of").fill(date)
        open_tab(page, "Entities")
        row(page, "Growers-Cooperative.example").click()
        open_tab(page, "Cites")
        cited = corpus.at(date).ties(1).filter(direction="outbound")["name"].to_list()
        expect(page.get_by_role("list", name="Ties").locator(".name")).to_have_text(cited)


def test_spreadsheets_keep_their_headers_and_forms_survive_a_change_of_tab(explore, corpus, folder):
    (folder / "sites.csv").write_text(
        "Nom;Site web;Côté\nUn;a.example;gauche\nDeux;b.example;droite\nRien;n/a;\n", "cp1252"
    )
    (folder / "codes.csv").write_text("Nom;Type\nDeux;ong\nInconnu;parti\n")
    page = explore()
    page.get_by_label("Or a table of sites").set_input_files("sites.csv")
    page.get_by_label("Addresses are in").select_option(label="Site web")
    button(page, "Read the table").click()
    page.get_by_label("Take names from").select_option(label="Nom")
    page.get_by_role("checkbox", name="Côté").check()
    open_tab(page, "History")
    open_tab(page, "Add")
    button(page, "Add 2 sites").click()
    page.get_by_label("Depth in clicks").fill("3")

    open_tab(page, "Add")
    page.get_by_label("Table of tags").set_input_files("codes.csv")
    page.get_by_label("Entities are in").select_option(label="Nom")
    page.get_by_role("checkbox", name="Type").check()
    page.get_by_label("Leave out the rows").check()
    button(page, "Load the tags").click()
    expect_status(page, '"Inconnu"')
    assert corpus.entities().select("name", "Côté", "Type").rows() == [
        ("Un", "gauche", None),
        ("Deux", "droite", "ong"),
    ]
    open_tab(page, "Crawl")
    expect(page.get_by_label("Depth in clicks")).to_have_value("3")


def test_a_group_can_be_ticked_and_its_category_can_go(explore, corpus, sites):
    corpus.tag(["a.example", "b.example"], "left", "Camp")
    page = explore()
    open_tab(page, "Network")
    page.get_by_label("Colour").select_option(label="Camp")
    button(page, "left (2)").click()
    button(page, "Tick this group").click()
    expect(panel(page)).to_contain_text("A, B")
    corpus.undo()
    expect(page.get_by_role("group", name="Legend")).to_contain_text("community")


def test_a_node_that_was_only_looked_at_is_not_changed(explore, corpus, sites):
    corpus.tag("a.example", "yes", "Odd")
    page = explore()
    open_tab(page, "Network")
    page.get_by_label("Colour").select_option(label="Odd")
    expect(page.get_by_role("group", name="Legend")).to_contain_text("yes")
    click_node(page.locator("canvas"), corpus.graph().colors("Odd")["yes"])
    expect(row(page, "A")).to_have_attribute("aria-selected", "true")
    tick(page, "E")
    expect(panel(page).get_by_role("heading")).to_have_text("E")
    button(page, "OUT").click()
    expect_status(page, "OUT")
    assert names(corpus, "OUT") == ["E"]


def test_the_network_follows_edits_and_keeps_its_places(explore, corpus, sites):
    corpus.tag("a.example", "yes", "Odd")
    color = corpus.graph().colors("Odd")["yes"]
    page = explore()
    open_tab(page, "Network")
    page.get_by_label("Colour").select_option(label="Odd")
    expect(page.get_by_role("group", name="Legend")).to_contain_text("yes")
    button(page, "Zoom out").click()
    before = pixels_with_color(page.locator("canvas"), color)
    corpus.set_status("e.example", "OUT")
    expect(page.locator(".caption")).to_have_text("4 nodes, 4 links")
    corpus.add_page("http://f.example/", links("http://d.example/"))
    expect(page.locator(".caption")).to_have_text("5 nodes, 5 links")
    open_tab(page, "History")
    open_tab(page, "Network")
    expect(button(page, "67%")).to_be_visible()
    assert before[len(before) // 2] in pixels_with_color(page.locator("canvas"), color)


def test_a_node_has_the_indegree_of_the_table(explore, corpus, sites):
    corpus.set_status("b.example", "UNDECIDED")
    corpus.set_status("c.example", "OUT")
    page = explore()
    open_tab(page, "Network")
    row(page, "A").click()
    expect(page.get_by_role("tab", name="Cited by")).to_have_text("Cited by 1")
    expect(page.get_by_role("list", name="Ties", exact=True).locator(".name")).to_have_text(["B"])
    expect(page.get_by_role("list", name="Ties that do not count").locator(".name")).to_have_text(["C"])
    button(page, "1 link").first.click()
    expect(panel(page).locator(".page-link").get_by_role("link")).to_have_text(["b.example/", "a.example/"])
    nodes = lw.Graph.read(download(page, "GEXF")).nodes()
    assert nodes.filter(name="A").select("indegree", "indegree in the corpus").row(0) == (0, 1)


def test_empty_and_mistyped_boxes_change_nothing(explore, corpus, sites):
    corpus.tag("a.example", ["one", "two"])
    steps = len(corpus.history())
    page = explore()
    row(page, "A").click()
    open_tab(page, "Tags")
    page.get_by_label("Free tags", exact=True).fill("  ")
    page.keyboard.press("Enter")
    expect_status(page, "A tag cannot be empty")
    button(page, "Crawl…").click()
    page.get_by_label("From").select_option(label="the Wayback Machine")
    page.get_by_label("near the date").fill("last spring")
    button(page, "Start the crawl").click()
    expect_status(page, "last spring")
    assert len(corpus.history()) == steps

    open_tab(page, "Entities")
    button(page, "Remove one").click()
    expect_status(page, 'Took "one" off')
    assert corpus.entities(ids="a.example")["tags"].to_list() == [["two"]]


def test_prospecting_keeps_up_with_fast_keys(explore, corpus):
    corpus.add_page("http://a.example/", links(*(f"http://site-{number}.example/" for number in range(3000))))
    order = corpus.entities("DISCOVERED")["id"].to_list()
    page = explore()
    responses = []

    def record_rows(response):
        if response.url.endswith("/rows"):
            responses.append(response)

    page.on("response", record_rows)
    open_tab(page, "Prospect")
    expect(button(page, "Rename")).to_be_visible()
    for key in ["i", "o", "ArrowDown", "u", "o", "End"]:
        page.keyboard.press(key)
    expect(page.locator(".count")).to_contain_text("2,996 entities")
    expect(page.locator(f"#entity-{order[-1]}")).to_be_in_viewport()
    statuses = dict(corpus.entities("all").select("id", "status").rows())
    assert [statuses[id] for id in order[:6]] == ["IN", "OUT", "DISCOVERED", "UNDECIDED", "OUT", "DISCOVERED"]
    assert max(len(response.json()["result"]["rows"]) for response in responses) < 80

    page.keyboard.press("Control+a")
    expect(panel(page)).to_contain_text("2,996 entities ticked")
    page.keyboard.press("o")
    expect(page.locator(".count")).to_contain_text(re.compile("^0 entities"))


def test_boundaries_move_along_stems_and_entities_merge(explore, corpus, sites):
    (blog,) = corpus.add("z.example/blog/2020/post")
    corpus.rename(blog, "Blog")
    page = explore()
    row(page, "Blog").click()
    open_tab(page, "Boundary")
    page.get_by_role("radio", name="z.example/blog", exact=True).check()
    button(page, "Move to z.example/blog").click()
    expect_status(page, "Moved")
    page.get_by_label("Entity to merge into this one").fill("a.ex")
    button(page, "Merge…").click()
    button(page, "Merge").click()
    expect(page.get_by_role("tab", name="Cited by")).to_have_text("Cited by 2")
    assert corpus.entity_of(["z.example/blog/other", "a.example", "z.example"]) == [blog, blog, None]


def test_a_date_shows_the_corpus_as_it_was(explore, corpus):
    corpus.add_page("http://a.example/", links("http://b.example/"), at="2019-06-30")
    corpus.add_page("http://a.example/", links("http://c.example/"), at="2024-06-30")
    page = explore()
    row(page, "A.example").click()
    open_tab(page, "Cites")
    ties = page.get_by_role("list", name="Ties").locator(".name")
    expect(ties).to_have_text(["C.example"])
    page.get_by_label("As of").fill("2020-01-01")
    expect(ties).to_have_text(["B.example"])
    button(page, "Back to now").click()
    expect(ties).to_have_text(["C.example"])


def test_text_from_the_web_stays_text_on_every_screen(explore, corpus):
    escaped = HOSTILE.replace("<", "&lt;")
    html = f'<title>{escaped}</title><p>Word {escaped}</p><a href="http://b.example/">{escaped}</a>'
    corpus.add_page("http://a.example/", html)
    corpus.rename("a.example", HOSTILE)
    corpus.tag("a.example", HOSTILE, HOSTILE)
    page = explore()
    row(page, HOSTILE).click()
    open_tab(page, "Cites")
    button(page, "1 link").click()
    expect(page.locator("q")).to_have_text(HOSTILE)
    open_tab(page, "Pages")
    button(panel(page), HOSTILE).click()
    expect(page.locator(".page-text")).to_contain_text(HOSTILE)
    for tab in ["Tags", "Network", "Groups", "History"]:
        open_tab(page, tab)
        expect(page.get_by_role("main")).to_contain_text("<img src=x")
        assert page.locator("img").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_map_is_one_small_file_that_needs_no_network(page, corpus, media):
    graph = corpus.graph()
    graph.write("map.html", color="Portée")
    assert Path("map.html").stat().st_size < 2_000_000
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(Path("map.html").resolve().as_uri())
    light = wait_for_picture(page.locator("canvas"))
    assert pixels_with_color(page.locator("canvas"), graph.colors("Portée")["régionale"])
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".app")).to_have_css("background-color", "rgb(22, 25, 29)")
    assert wait_for_picture(page.locator("canvas")) != light
    page.get_by_label("Find a node").fill("telerama")
    page.keyboard.press("Enter")
    node = graph.nodes().filter(name="Télérama").row(0, named=True)
    expect(page.get_by_role("tab")).to_have_text(
        [f"Cited by {node['indegree']}", f"Cites {node['outdegree']}", "Details"]
    )
    assert len(asked) == 1


def test_a_map_of_a_part_has_the_whole_degrees_and_opens_only_the_web(page, folder):
    addresses = {"a": "javascript:window.ran=1", "b": "data:text/html,x", "c": "https://c.example/", "d": HOSTILE}
    nodes = pl.DataFrame([{"id": "hub", **addresses}])
    graph = lw.Graph.from_links([(str(number), "hub") for number in range(9)], nodes=nodes)
    graph.write("map.html", max_nodes=4)
    page.goto(Path("map.html").resolve().as_uri())
    expect(page.locator(".caption")).to_contain_text("The 4 top-ranked of 10 nodes")
    button(page, "hub").click()
    expect(page.get_by_role("tab").first).to_have_text("Cited by 9")
    expect(panel(page)).to_contain_text("6 of them are not drawn")
    open_tab(page, "Details")
    expect(page.get_by_role("definition")).to_have_text(["hub", *addresses.values()])
    expect(page.get_by_role("link")).to_have_text(["https://c.example/"])
