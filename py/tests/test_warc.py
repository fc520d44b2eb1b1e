"""Archive files as tables, as a graph and through the command."""

import gzip
import subprocess
import sys

import linkweave as lw
import polars as pl
import pytest
from polars.testing import assert_frame_equal


@pytest.fixture
def warcs(folder):
    return lw.demo.write_warcs(folder / "archives")


def test_a_list_a_pattern_and_a_folder_are_the_same_files(warcs):
    links = lw.warc_links(warcs)
    assert links["fetched_at"].dt.year().unique().sort().to_list() == [2025, 2026]
    assert_frame_equal(lw.warc_links("archives/*.warc.gz"), links)
    (warcs[0].parent / "index.cdx").write_text("example,a)/ 2025")
    with pytest.warns(lw.LinkweaveWarning, match='1 file left out, as its name is not an archive\'s: "index.cdx"'):
        assert_frame_equal(lw.warc_links("archives"), links)


@pytest.mark.filterwarnings("ignore:the crawl")
def test_our_own_warc_gives_the_tables_of_its_crawl(folder):
    with lw.demo.start() as web:
        crawl = lw.crawl(web.urls[:10], delay=0, text=True, warc="own.warc.gz", quiet=True)
    pages = lw.warc_pages("own.warc.gz", text=True)
    assert pages.schema == crawl.pages.schema
    compared = ["url", "status", "outcome", "title", "text"]
    read = crawl.pages.filter(outcome="page").select(compared).sort("url")
    assert len(read) > 30
    assert_frame_equal(pages.filter(outcome="page").select(compared).sort("url"), read)
    assert_frame_equal(lw.warc_links("own.warc.gz").drop("fetched_at"), crawl.links, check_row_order=False)


def test_a_real_crawl(shared):
    folder = shared / "archives/aut"
    pages = lw.warc_pages(folder / "example.warc.gz")
    assert len(pages) == 261
    assert len(pages.filter(content_type="text/html")) == 140
    both = lw.Graph.from_warc([folder / "example.warc.gz", folder / "example.arc.gz"])
    assert_frame_equal(both.links(), lw.Graph.from_warc(folder / "example.arc.gz").links())
    assert both.links().filter(target="etree.org").rows() == [
        ("archive.org", "etree.org", 24),
    ]


def test_a_graph_at_each_date(warcs):
    for file, dates in [(warcs[0], {"at": "2025"}), (warcs[1], {"since": "2026-03-09"})]:
        assert_frame_equal(lw.Graph.from_warc(warcs, **dates).links(), lw.Graph.from_warc(file).links())
    with pytest.warns(lw.LinkweaveWarning, match="no capture in that period"):
        assert len(lw.Graph.from_warc(warcs, at="2001")) == 0
    with pytest.raises(lw.LinkweaveError, match="is later than"):
        lw.Graph.from_warc(warcs, at="2025", since="2026")


def test_a_graph_of_entities(warcs, capsys):
    sites = {"url": ["free-river.example", "valley-hydro.example"], "name": ["River", "Hydro"], "camp": [1, 2]}
    graph = lw.Graph.from_warc(warcs[0], lw.Matcher(pl.DataFrame(sites), prefix="url", id="name"))
    assert graph.nodes().select("id", "camp").rows() == [("River", 1), ("Hydro", 2)]
    assert f"{graph.dropped_links:,} links dropped" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"group_by": "host"}, lw.LinkweaveError, 'must be "actor", "domain" or a Matcher'),
        ({"group_by": ["a.example"]}, TypeError, "or a Matcher"),
        ({"links": "menu"}, lw.LinkweaveError, 'must be "all", "content" or "navigation"'),
        ({"max_bytes": 0}, lw.LinkweaveError, "max_bytes must be a whole number"),
        ({"paths": "missing.warc"}, FileNotFoundError, "missing.warc"),
        ({"paths": []}, lw.LinkweaveError, "no archive file was given"),
        ({"paths": __file__}, lw.InputError, "this is no WARC"),
    ],
)
def test_bad_arguments(warcs, arguments, error, message):
    with pytest.raises(error, match=message):
        lw.Graph.from_warc(**{"paths": warcs} | arguments)


def test_the_command(warcs, command):
    summary = command("warc-links", *warcs, "-o", "links.parquet").stderr
    links = lw.warc_links(warcs)
    assert_frame_equal(pl.read_parquet("links.parquet"), links)
    assert summary.startswith(f"{len(links):,} links in ")
    piped = subprocess.check_output(
        [sys.executable, "-m", "linkweave", "warc-links", "-q", "-"], input=warcs[0].read_bytes()
    )
    assert_frame_equal(pl.read_csv(piped).drop("fetched_at"), lw.warc_links(warcs[0]).drop("fetched_at"))
    assert command("warc-links", warcs[0], "--pages", "--text").stdout.startswith("url,status,")
    assert "would take an archive's name" in command("warc-links", "-o", *warcs, status=1).stderr


def test_the_command_reports_damage_and_keeps_a_page_from_running_formulas(command):
    answer = "HTTP/1.1 200 OK\r\n\r\n<a href=/b>=1+1</a>"
    arc = gzip.compress(f"http://a.example/ - 20010101000000 text/html {len(answer)}\n{answer}\n".encode())
    result = command("warc-links", "a.arc.gz", files={"a.arc.gz": arc + arc[:20]})
    assert result.stdout.splitlines()[1:] == ["http://a.example/,http://a.example/b,'=1+1,content,2001-01-01T00:00:00Z"]
    assert f"a.arc.gz, at offset {len(arc)}: the file ends too soon" in result.stderr
