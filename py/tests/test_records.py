"""Posts as Python's dicts and lists, whose fields come late, are missing or change type."""

import json

import linkweave as lw
import pandas as pd
import polars as pl
import pytest

MEDIA = {"prefix": ["a.fr", "b.fr"], "side": ["left", "right"]}
PATH = "entities.urls[].expanded_url"
ID = 1790000000000000001
POSTS = [
    *({"id": n} for n in range(200)),
    {"id": ID, "entities": {"urls": [{"expanded_url": "a.fr/1", "indices": [1, 2]}, {"expanded_url": "b.fr/2"}]}},
    {"id": ID + 1, "entities": {"urls": {"expanded_url": "a.fr/3", "indices": "1-2"}}},
    {"id": ID + 2, "entities": {"urls": [None, {}, {"expanded_url": 7}, {"expanded_url": ["b.fr/4"]}]}},
    {"id": ID + 3, "entities": {"urls": [{"expanded_url": {"error": 404}}, "?", {"expanded_url": "a.fr/5"}]}},
    {"id": ID + 4, "entities": {"urls": [], "note": "half an emoji \ud83d"}},
    {"id": ID + 5, "entities": {}},
    {"id": ID + 6, "entities": None},
]
FOUND = [(ID, "a.fr/1"), (ID, "b.fr/2"), (ID + 1, "a.fr/3"), (ID + 2, "b.fr/4"), (ID + 3, "a.fr/5")]


def found(joined):
    return list(zip(joined["id"].to_list(), joined["found_url"].to_list(), strict=True))


@pytest.mark.parametrize("kind", [list, iter, pd.DataFrame])
@pytest.mark.parametrize("odd", [None, "", False, [], float("nan"), [{"urls": None}]], ids=repr)
def test_no_match_is_lost(kind, odd):
    posts = [*POSTS, {"id": 0, "entities": odd}]
    assert found(lw.url_join(kind(posts), MEDIA, PATH)) == FOUND
    assert lw.url_join(kind(posts), MEDIA, PATH, count_by="side").rows() == [("left", 3), ("right", 2)]
    assert lw.Matcher(["a.fr"]).unmatched(kind(posts), on=PATH).rows() == [("b.fr", 2, "b.fr/2")]


def test_a_file_of_the_same_posts_gives_the_same(folder):
    (folder / "posts.jsonl").write_text("\n".join(map(json.dumps, POSTS)))
    with pytest.warns(lw.LinkweaveWarning, match="is at times an object"):
        assert found(lw.url_join("posts.jsonl", MEDIA, PATH)) == FOUND


@pytest.mark.parametrize("kind", [list, pd.DataFrame])
def test_a_field_that_is_a_url_in_some_rows_and_a_record_in_others(kind):
    posts = [{"id": 1, "link": "a.fr/1"}, {"id": 2, "link": {"url": "b.fr/2"}}]
    assert lw.url_join(kind(posts), MEDIA, "link")["id"].to_list() == [1]
    assert lw.url_join(kind(posts), MEDIA, "link.url")["side"].to_list() == ["right"]
    assert found(lw.url_join(kind(posts), MEDIA, ["link", "link.url"])) == [(1, "a.fr/1"), (2, "b.fr/2")]


@pytest.mark.parametrize("kind", [list, pd.DataFrame])
def test_lists_that_come_late(kind):
    posts = [{"url": "c.fr"}] * 200 + [{"url": ["a.fr", "b.fr"]}, {"url": "a.fr/2"}, {"url": None}]
    assert lw.url_join(kind(posts), MEDIA)["url"].to_list() == ["a.fr", "b.fr", "a.fr/2"]


def test_records_keep_their_shape_and_every_digit():
    posts = [
        {"url": "a.fr", "user": {"id": ID, "lists": [[1], []]}, "reply": ID, "big": 2**64 + 1},
        {"url": "a.fr", "user": None, "reply": 0.5, "big": 1},
        {"url": "a.fr", "user": {"name": "Ada"}, "reply": None},
    ]
    assert lw.url_join(posts, MEDIA, how="semi").drop("url").rows() == [
        ({"id": ID, "lists": [[1], []], "name": None}, str(ID), str(2**64 + 1)),
        (None, "0.5", "1"),
        ({"id": None, "lists": None, "name": "Ada"}, None, None),
    ]


def test_pandas_keeps_its_own_objects_and_index():
    posts = pd.DataFrame(POSTS).set_index("id")
    joined = lw.url_join(posts, MEDIA, PATH)
    assert joined.index.to_list() == [id for id, _ in FOUND]
    assert joined["entities"].iloc[0] is POSTS[200]["entities"]
    assert lw.url_join(posts, MEDIA, PATH, count_by="id").row(0) == (str(ID), 2)


def test_pandas_has_arrays_where_parquet_has_lists(folder):
    pl.DataFrame(POSTS[200:201] + POSTS[-1:]).write_parquet("posts.parquet")
    assert found(lw.url_join(pd.read_parquet("posts.parquet"), MEDIA, PATH)) == FOUND[:2]
