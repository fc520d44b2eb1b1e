"""`lw.Matcher`, which tells which entity a URL belongs to."""

import json
import multiprocessing
import pickle

import linkweave as lw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import ROOT

URLS = ["a.fr/x/1", "https://www.b.fr", "c.fr", None]
TABLE = {"site": ["a.fr", "a.fr/x", "b.fr"], "media": ["A", "AX", "A"]}


@pytest.mark.parametrize(
    ("matcher", "expected"),
    [
        (lambda: lw.Matcher(TABLE["site"]), [1, 2, None, None]),
        (lambda: lw.Matcher(pl.Series(TABLE["site"])), [1, 2, None, None]),
        (lambda: lw.Matcher([["a.fr", "b.fr"], "c.fr|d.fr"]), [0, 0, 1, None]),
        (lambda: lw.Matcher({"a.fr": "A", "b.fr": "B"}), ["A", "B", None, None]),
        (lambda: lw.Matcher({"a.fr": {"n": 1}, "b.fr": 2.5}), [{"n": 1}, 2.5, None, None]),
        (lambda: lw.Matcher(pl.DataFrame(TABLE), id="media"), ["AX", "A", None, None]),
        (lambda: lw.Matcher(pd.DataFrame(TABLE)), [1, 0, None, None]),
        (lambda: lw.Matcher(TABLE, prefix="SITE", id="media", strict=True), ["AX", "A", None, None]),
        (lambda: lw.Matcher(TABLE), [1, 0, None, None]),
        (lambda: lw.Matcher({"site": TABLE["site"], "score": [1, 2, 1]}), [1, 2, None, None]),
        (lambda: lw.Matcher({"site": ["a.fr", "www.a.fr", None, "b.fr"]}), [0, 3, None, None]),
        (lambda: lw.Matcher([]), [None] * 4),
    ],
)
def test_match_gives_position_value_or_id(matcher, expected):
    for each in (matcher(), pickle.loads(pickle.dumps(matcher()))):
        assert [each.match(url) for url in URLS] == expected
        assert each.match(URLS) == expected
        assert each.match(pl.Series(URLS)).to_list() == expected


def test_matchers_pickled_by_version_0_1_0_give_the_answers_that_they_gave():
    """The file has matchers of docs/data/medias.csv, and what that version said of each for some URLs."""
    saved = pickle.loads((ROOT / "py/tests/data/matchers-0.1.0.pickle").read_bytes())
    assert saved["cases"]["equal rows"]["len"] == 3
    for name, case in saved["cases"].items():
        for matcher in (case["matcher"], pickle.loads(pickle.dumps(case["matcher"]))):
            assert len(matcher) == case["len"], name
            assert matcher.match(saved["urls"]) == case["match"], name
            assert lw.url_join(saved["urls"], matcher, how="left", quiet=True).rows() == case["join"], name
            graph = lw.Graph.from_links(saved["links"]).group_by(matcher, quiet=True)
            assert graph.links().rows() == case["links"], name


def test_group_by_says_when_it_decides_the_nodes(capsys):
    pages = lw.Graph.from_links([("a.fr/1", "b.fr/1")])
    with pytest.warns(lw.LinkweaveWarning, match="2 nodes in all.* id="):
        apart = pages.group_by(lw.Matcher({"site": ["a.fr", "b.fr"], "side": ["left", "left"]}))
    assert apart.links().rows() == [(0, 1, 1)]

    named = {"site": ["a.fr", "b.fr"], "name": ["A", "A"]}
    assert len(pages.group_by(lw.Matcher(named))) == 1
    stderr = capsys.readouterr().err
    assert "2 rows make 1 node" in stderr
    assert "id=" in stderr
    assert len(pages.group_by(lw.Matcher(named, id="name"))) == 1
    assert len(pages.group_by(lw.Matcher(named, prefix="site", id="site"))) == 2
    assert capsys.readouterr().err == ""


def test_large_ids_keep_their_digits_in_pandas():
    assert lw.Matcher({"a.fr": 2**62 + 1}).match(pd.Series(["a.fr", "b.fr"])).tolist() == [2**62 + 1, pd.NA]


def test_conflicts():
    matcher = lw.Matcher({"a.fr": "A", "https://www.a.fr/": "B", "b.fr": "A", "www.b.fr": "A"})
    assert matcher.conflicts == {"https://www.a.fr/": ["A", "B"]}
    assert matcher.match("a.fr") == "A"


def test_an_unreadable_prefix_warns_once_with_its_row():
    with pytest.warns(lw.LinkweaveWarning, match='row 1, "N/A"') as caught:
        matcher = lw.Matcher(["a.fr", "N/A", None])
    assert [warning.filename for warning in caught] == [__file__]
    assert pickle.loads(pickle.dumps(matcher)).match("a.fr") == 0


def test_works_in_other_processes():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(lw.Matcher(["a.fr"]).match, [URLS]) == [[0, None, None, None]]


def test_shared_cases(shared):
    for line in (shared / "matching/cases.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        assert lw.Matcher(case["prefixes"], **case["options"]).match(case["url"]) == case["match"], line


def test_hyphes_urls_and_lrus_mean_the_same(shared):
    path = shared / "media/hyphe_webentities.csv"
    urls = pl.read_csv(path, infer_schema=False)["PREFIXES AS URL"].str.split(" ").explode()
    as_urls = lw.Matcher(path, prefix="PREFIXES AS URL", id="ID").match(urls)
    as_lrus = lw.Matcher(path, prefix="PREFIXES AS LRU", id="ID").match(urls)
    assert as_urls.null_count() == 0
    assert as_urls.equals(as_lrus)


@pytest.mark.parametrize("value", ["A", 2**62 + 1, {"n": 1}])
@pytest.mark.parametrize("lists", [[["b.fr", "a.fr", None], [], None, ["a.fr"]], [[], None], []])
def test_lists_give_lists(value, lists):
    expected = [None if urls is None else [value if url == "a.fr" else None for url in urls] for urls in lists]
    matcher = lw.Matcher({"z.fr": None, "a.fr": value})
    assert matcher.match(lists) == expected
    assert matcher.match(pl.Series(lists, dtype=pl.List(pl.String))).to_list() == expected
    assert matcher.match(pd.Series(lists, dtype=object)).to_list() == expected


def test_values_of_mixed_types_are_text_in_arrow():
    matcher = lw.Matcher({"a.fr": 1, "b.fr": "two"})
    assert matcher.match(pa.array(["a.fr", "b.fr", "c.fr"])).to_pylist() == ["1", "two", None]
