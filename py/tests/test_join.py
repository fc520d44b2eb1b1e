"""`lw.url_join` on each kind of table."""

import datetime

import duckdb
import linkweave as lw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

POSTS = {"id": [3, 2, 1, 0], "url": ["b.fr/1", "nowhere.org", "https://www.a.fr/x/2", None]}
MEDIA = {"id": [2**62 + 1, 20, 30], "homepage": ["a.fr/x", "a.fr", "b.fr|http://www.b.fr"]}
KINDS = [
    pl.DataFrame,
    pl.LazyFrame,
    pd.DataFrame,
    pa.table,
    pa.record_batch,
    lambda data: duckdb.from_arrow(pa.table(data)),
]


def rows(table):
    return (table.collect() if isinstance(table, pl.LazyFrame) else pl.DataFrame(table)).rows()


@pytest.mark.parametrize("right", KINDS)
@pytest.mark.parametrize("left", KINDS)
def test_gives_back_the_kind_that_it_was_given(left, right):
    joined = lw.url_join(left(POSTS), right(MEDIA), how="left", keep="id")
    assert type(joined) is type(left(POSTS))
    expected = [(3, "b.fr/1", 30), (2, "nowhere.org", None), (1, "https://www.a.fr/x/2", 2**62 + 1), (0, None, None)]
    assert rows(joined) == expected


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame, pa.table])
@pytest.mark.parametrize(("how", "ids", "width"), [("inner", [3, 1], 4), ("semi", [3, 1], 2), ("anti", [2, 0], 2)])
def test_inner_semi_and_anti_joins(kind, how, ids, width):
    joined = pl.DataFrame(lw.url_join(kind(POSTS), MEDIA, "url", "homepage", how))
    assert joined["id"].to_list() == ids
    assert joined.columns == ["id", "url", "id_right", "homepage"][:width]


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame, pa.table])
def test_no_match_and_no_row(kind):
    for urls in (["c.fr"], []):
        assert lw.url_join(kind({"url": urls}), kind(MEDIA)).shape == (0, 3)


def test_polars_types_stay():
    odd = {"level": pl.Series(["x"] * 4, dtype=pl.Enum(["y", "x"])), "none": None, "big": pl.lit(1, pl.Int128)}
    left = pl.DataFrame(POSTS).with_columns(**odd, day=datetime.date(2026, 1, 1))
    right = left.head(3).drop("url", "id").with_columns(homepage=pl.Series(MEDIA["homepage"]), n=pl.int_range(3))
    assert lw.url_join(left, right).dtypes == left.dtypes + right.dtypes


def test_pandas_index_and_types_stay():
    left = pd.DataFrame({**POSTS, 5: [1, "two", {3}, None]}, index=pd.Index(list("wxyz"), name="key"))
    right = pd.DataFrame({**MEDIA, "side": pd.Categorical(["l", "r", "l"]), "mixed": [1, "a", 2.5]})
    joined = lw.url_join(left, right)
    pd.testing.assert_frame_equal(joined[left.columns], left.loc[["w", "y"]], check_column_type=False)
    assert joined["side"].dtype == right["side"].dtype
    assert joined["mixed"].tolist() == [2.5, 1]


def test_each_library_can_use_the_result_that_it_gets():
    media = pl.DataFrame({"url": ["a.fr"], "tags": [["x"]], "side": pl.Series(["l"], dtype=pl.Categorical)})
    assert lw.url_join(pa.table({"url": ["a.fr"]}), media).take([0, 0]).num_rows == 2
    posts = duckdb.sql("""select 'a.fr' as url, uuid() as "the ""id", 'x'::enum('x', 'y') as kind, 1::hugeint as n""")
    assert lw.url_join(posts, media).types[:4] == posts.types
    odd = pd.DataFrame({"url": ["a.fr/\ud800"], "other": [{1: 2}]}, dtype=object)
    assert lw.url_join(odd, {"a.fr": "A"})["value"].tolist() == ["A"]


def test_order_holds_across_threads():
    left = pl.select(n=pl.int_range(200_000)).with_columns(url=pl.format("{}.fr", pl.col("n") % 3))
    for table in (left, left.to_arrow()):
        assert pl.DataFrame(lw.url_join(table, ["1.fr"]))["n"].to_list() == list(range(1, 200_000, 3))


def test_says_what_became_of_the_urls(capsys):
    lw.url_join(["a.fr", "z.fr", "z.fr", "N/A", "https://t.co/x", None], MEDIA)
    assert capsys.readouterr().err == "6 URLs: 1 matched, 2 unmatched, 1 unreadable, 1 short link to resolve, 1 empty\n"


def test_an_entity_counts_once_and_gives_the_row_that_matched():
    media = {"prefix": ["a.fr", "www.a.fr", "x.com/a"], "media": ["A"] * 3}
    assert lw.url_join(["a.fr", "twitter.com/A"], media)["prefix"].to_list() == ["a.fr", "x.com/a"]
    assert lw.url_join(["a.fr"], {**media, "note": [1, 2, 3]}, id="media")["note"].to_list() == [1]
    assert lw.url_join(["b.fr/1"], ["a.fr b.fr", "www.b.fr"]).rows() == [("b.fr/1", "b.fr")]


def test_conflicts():
    media = {"prefix": ["a.fr", "www.a.fr"], "name": ["One", "Two"]}
    with pytest.warns(lw.LinkweaveWarning, match='"One" .* and "Two"') as caught:
        assert lw.url_join(["a.fr", "a.fr/x"], media)["name"].to_list() == ["One", "Two"] * 2
    assert len(caught) == 1
    assert lw.url_join(["a.fr"], media, how="semi").height == 1
    assert lw.url_join(["a.fr"], media, on_conflict="first")["name"].to_list() == ["One"]
    with pytest.raises(lw.ConflictError, match=r"a\.fr"):
        lw.url_join(["a.fr"], media, on_conflict="error")


@pytest.mark.parametrize(
    ("left", "options", "error", "message"),
    [
        (POSTS, {"left_on": "link"}, lw.ColumnError, 'no column "link"; the columns are: "id", "url"'),
        ({"url": ["a.fr"], "Link": ["b.fr"]}, {}, lw.ColumnError, 'several columns .* "url", "Link".* left_on='),
        ({"url": [{"uri": "a.fr"}]}, {}, lw.InputError, 'records, not URLs.* "url.uri"'),
        (POSTS, {"how": "outer"}, lw.LinkweaveError, '"inner", "left", "semi", "anti"'),
        ("absent.csv", {}, FileNotFoundError, "absent.csv"),
        (42, {}, TypeError, "not int"),
    ],
)
def test_errors(left, options, error, message):
    with pytest.raises(error, match=message):
        lw.url_join(left, MEDIA, **options)


def test_real_media_lists_count_no_url_twice(shared):
    for name, column, id in [
        ("medias.csv", "prefixes", "webentity_id"),
        ("hyphe_webentities.csv", "PREFIXES AS LRU", "ID"),
    ]:
        urls = pl.read_csv(shared / "media/medias.csv").select(url=pl.col("prefixes").str.split("|")).explode("url")
        joined = lw.url_join(urls.with_row_index(), shared / "media" / name, right_on=column, on_conflict="first")
        assert joined["index"].is_unique().all()
        assert joined[id].n_unique() > 400
