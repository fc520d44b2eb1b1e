"""Columns of the types on which the dataframe libraries, or their versions, differ."""

import duckdb
import linkweave as lw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

PREFIXES = ["a.fr", "b.fr"]


@pytest.mark.parametrize(
    "categories",
    [
        pl.Series(PREFIXES, dtype=pl.Categorical),
        pl.Series(PREFIXES, dtype=pl.Enum(["z.fr", "b.fr", "a.fr"])),
        pd.Series(PREFIXES, dtype="category"),
        pa.array(PREFIXES).dictionary_encode(),
    ],
)
def test_categories_are_read_as_their_texts(categories):
    assert pl.Series(lw.Matcher(["b.fr"]).match(categories)).to_list() == [None, 0]
    graph = lw.Graph.from_links([("a.fr", "b.fr"), ("b.fr", "c.fr")])
    assert graph.subgraph(categories).links().rows() == [("a.fr", "b.fr", 1)]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pl.Series(["x", "y"]), "y"),
        (pl.Series([b"x", b"y"]), b"y"),
        (pl.Series(["x", "y"], dtype=pl.Categorical), "y"),
        (pl.Series([[], ["y"]], dtype=pl.List(pl.Categorical)), ["y"]),
        (pl.Series([["x"], ["y"]], dtype=pl.Array(pl.String, 1)), ["y"]),
        (pl.Series([{"name": "x"}, {"name": "y"}]), {"name": "y"}),
    ],
)
def test_polars_entities_give_an_arrow_table_that_can_be_filtered(column, expected):
    entities = pl.DataFrame({"prefix": PREFIXES, "value": column})
    joined = lw.url_join(pa.table({"url": PREFIXES}), entities)
    assert joined.filter([False, True]).to_pylist() == [{"url": "b.fr", "prefix": "b.fr", "value": expected}]


@pytest.mark.parametrize("urls", [pa.array(PREFIXES), pa.chunked_array([PREFIXES])])
def test_an_arrow_column_gives_an_arrow_table(urls):
    assert lw.url_join(urls, ["b.fr"], how="semi").take([0]).to_pylist() == [{"url": "b.fr"}]


def test_duckdb_takes_polars_bytes():
    entities = pl.DataFrame({"prefix": PREFIXES, "value": [b"x", b"y"]})
    assert lw.url_join(duckdb.sql("select 'b.fr' as url"), entities).fetchall() == [("b.fr", "b.fr", b"y")]


def test_entities_with_a_map():
    labels = pa.array([[], [("fr", "y")]], pa.map_(pa.string(), pa.string()))
    joined = lw.url_join(pl.DataFrame({"url": ["b.fr"]}), pa.table({"prefix": PREFIXES, "labels": labels}))
    # Older versions of polars have no type for maps.
    assert joined["labels"].to_list() in ([{"fr": "y"}], [[{"key": "fr", "value": "y"}]])


def test_periods_and_intervals_are_written_as_pandas_shows_them(folder):
    months = pd.PeriodIndex(["2020-01", None], freq="M")
    lw.write_table(pd.DataFrame({"month": months, "size": pd.cut([1, 9], [0, 5, 10])}), "table.csv")
    assert pl.read_csv("table.csv").rows() == [("2020-01", "(0, 5]"), (None, "(5, 10]")]


def test_a_slice_of_records_with_nulls():
    links = [[{"to": "a.fr"}, None], None, [{"to": "b.fr"}]] * 20
    posts = pl.DataFrame({"links": links}).slice(4, 3)
    assert lw.url_join(posts, PREFIXES, "links[].to")["found_url"].to_list() == ["b.fr", "a.fr"]
