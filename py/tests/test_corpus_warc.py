"""Archive files into a corpus, from Python and from the command."""

import linkweave as lw
import polars as pl
import pytest
from polars.testing import assert_frame_equal

RIVER = "free-river.example"
HYDRO = "valley-hydro.example"


@pytest.fixture
def warcs(folder):
    return lw.demo.write_warcs(folder / "archives")


def read_domains(corpus):
    return set(lw.domain(corpus.pages(crawled=True)["url"]))


def named_links(corpus):
    return corpus.links().select("source", "target", "text", "place").sort(pl.all())


@pytest.mark.filterwarnings("ignore:.*(job|crawl)")
def test_a_corpus_is_rebuilt_from_its_own_warc(corpus, folder):
    with lw.demo.start() as web:
        corpus.crawl(corpus.add(web.urls), depth=2, delay=0, warc="own.warc.gz")
        web.later()
        corpus.crawl(depth=2, delay=0, retries=0, refresh=True, warc="own.warc.gz")
    with lw.Corpus("rebuilt.linkweave") as rebuilt:
        rebuilt.add_warc("own.warc.gz")
        assert rebuilt.entities("IN").is_empty()
        assert_frame_equal(named_links(rebuilt), named_links(corpus))
        pages = [own.pages(crawled=True).select("url", "title", "text").sort("url") for own in (rebuilt, corpus)]
        assert len(pages[0]) > 200
        assert_frame_equal(*pages)
    captures = corpus.captures(RIVER)
    corpus.add_warc("own.warc.gz")
    assert_frame_equal(corpus.captures(RIVER), captures)


@pytest.mark.parametrize(
    "scope",
    [[RIVER, HYDRO], {"site": [RIVER, HYDRO]}, lw.Matcher([RIVER, HYDRO])],
    ids=["list", "table", "matcher"],
)
def test_a_scope(corpus, warcs, scope):
    corpus.add_warc(warcs, scope)
    assert read_domains(corpus) == {RIVER, HYDRO}


def test_one_crawl_in_two_formats_is_added_once(corpus, shared):
    corpus.add_warc(shared / "archives/aut/example.warc.gz")
    url = "http://www.archive.org/index.php"
    captures = corpus.captures(url)
    assert captures["fetched_at"].dt.year().to_list() == [2008]
    corpus.add_warc(shared / "archives/aut/example.arc.gz")
    assert_frame_equal(corpus.captures(url), captures)
    assert len(corpus.pages(crawled=True)) == 92


def test_a_corpus_and_a_graph_agree(corpus, warcs):
    corpus.add_warc(warcs)
    for date in ("2025", "2026"):
        of_corpus = corpus.at(date).graph("DISCOVERED").links()
        of_files = lw.Graph.from_warc(warcs, at=date).links()
        assert sorted(of_corpus["weight"]) == sorted(of_files["weight"])


def test_dates_that_miss_the_files_are_explained(corpus, warcs):
    corpus.add(RIVER)
    corpus.add_warc(warcs, status="IN")
    with pytest.warns(lw.LinkweaveWarning, match="archive files date from 2025-03-03 12:00, 2026-03-09 12:00"):
        corpus.changes("2019", "2020")


def test_a_corpus_warns_when_no_entity_has_the_status_in(corpus, warcs):
    corpus.add_warc(warcs)
    for read in (corpus.graph, lambda: corpus.changes("2025", "20260309120000"), lambda: corpus.search("dam")):
        with pytest.warns(lw.LinkweaveWarning, match='no entity is IN: add some, or give status="all"'):
            read()


def test_a_second_file_is_not_taken_for_the_scope(corpus, warcs):
    with pytest.raises(lw.LinkweaveError, match="give several files as one list"):
        corpus.add_warc(*warcs)


def test_a_file_that_is_no_archive_changes_nothing(corpus, folder):
    with pytest.raises(lw.InputError, match="this is no WARC"):
        corpus.add_warc(__file__)
    assert not list(folder.glob("*.linkweave"))


def test_the_command(warcs, command):
    assert "outside the scope" in command("corpus", "add-warc", "a.linkweave", "archives", "--scope", RIVER).stderr
    assert "added nothing" in command("corpus", "add-warc", "a.linkweave", *warcs, "--scope", RIVER).stderr
    with lw.Corpus("a.linkweave") as corpus:
        assert read_domains(corpus) == {RIVER}
