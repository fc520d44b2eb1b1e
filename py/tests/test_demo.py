"""The demo web's two states tell the story that the manual gives."""

import re

import linkweave as lw
import polars as pl
import pytest
from linkweave.demo import sites


@pytest.fixture
def demo():
    with lw.demo.start() as web:
        yield web


def cited_by(site):
    targets = lw.crawl(site, delay=0, quiet=True).links["target"]
    return {lw.actor(target).removesuffix(".example") for target in targets}


def test_an_actor_changes_sides_and_back(demo):
    first = cited_by("growers-cooperative.example")
    demo.later()
    later = cited_by("growers-cooperative.example")
    assert "valley-hydro" in first - later and "free-river" in later - first
    assert "a year later" in repr(demo)
    demo.earlier()
    assert cited_by("growers-cooperative.example") == first


@pytest.mark.filterwarnings("ignore")
def test_pages_that_are_gone_and_a_site_that_is_down(demo):
    demo.later()
    starts = ["valley-hydro.example", "concrete-works.example", "barge-owners.example"]
    pages = lw.crawl(starts, delay=0, retries=0, quiet=True).pages
    assert pages.filter(status=404)["url"].to_list() == ["http://valley-hydro.example/jobs"]
    assert "http://concrete-works.example/partners" not in pages["url"]
    assert "Not found" in demo.page("http://concrete-works.example/partners")
    assert pages.filter(pl.col("url").str.contains("barge"))["error"].str.contains("503").all()


def test_most_pages_change_only_their_footer():
    first = sites.first()
    later = sites.later()
    changed = []
    for url in first.keys() & later.keys():
        if re.sub("<footer>.*", "", first[url].body) != re.sub("<footer>.*", "", later[url].body):
            changed.append(url)
    assert 20 < len(changed) < len(first) / 10
    assert len(later.keys() - first.keys()) == 4
    assert len(first.keys() - later.keys()) == 3
    for sentence in ("A team reads each report", "Hateful conduct"):
        assert any(sentence in first[url].body and sentence not in later[url].body for url in changed)
