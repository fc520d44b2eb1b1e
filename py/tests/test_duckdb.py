"""Joins and matches on the user's own DuckDB connection."""

import datetime
import gc

import duckdb
import linkweave as lw
import polars as pl
import pytest

MEDIA = {"prefix": ["a.fr", "b.fr"], "side": ["left", "right"]}
TABLES = """
    create table posts as from (values (1, ['a.fr/1', 'b.fr/2']), (2, []), (3, ['a.fr/3'])) posts(n, urls);
    create table authors as from (values (1, 'Ada'), (3, 'Bo')) authors(n, name);
"""
WITH_AUTHORS = "select name, urls, side from joined join authors using (n) order by urls"
EXPECTED = [("Ada", "a.fr/1", "left"), ("Bo", "a.fr/3", "left"), ("Ada", "b.fr/2", "right")]


def contents(connection):
    return connection.sql("select table_name from information_schema.tables order by all").fetchall()


@pytest.mark.parametrize("database", [":memory:", "study.duckdb"])
def test_the_result_stays_on_the_connection(folder, database):
    connection = duckdb.connect(database).execute(TABLES)
    joined = lw.url_join(connection.table("posts"), MEDIA)
    other = lw.url_join(connection.table("posts"), MEDIA, how="anti")
    gc.collect()
    assert contents(connection) == [("authors",), ("posts",)]
    assert connection.sql(WITH_AUTHORS).fetchall() == EXPECTED
    assert len(joined.join(connection.table("authors"), "n").fetchall()) == 3
    assert other.fetchall() == [(2, [])]
    assert joined.join(other, "n").fetchall() == []
    assert lw.url_join(joined, {"b.fr": "B"}).select("n, value").fetchall() == [(1, "B")]
    joined.to_table("kept")
    assert connection.sql("select n from kept").fetchall() == [(1,), (1,), (3,)]


def test_a_transaction_stays_the_users_to_end():
    connection = duckdb.connect().execute(TABLES)
    connection.execute("begin; delete from posts where n = 1")
    assert lw.url_join(connection.table("posts"), MEDIA).select("n").fetchall() == [(3,)]
    connection.rollback()
    assert len(connection.table("posts").fetchall()) == 3


def test_a_read_only_database(folder):
    duckdb.connect("study.duckdb").execute(TABLES).close()
    connection = duckdb.connect("study.duckdb", read_only=True)
    if duckdb.__version__.startswith("1."):
        with pytest.warns(lw.LinkweaveWarning, match="from_arrow"):
            joined = lw.url_join(connection.table("posts"), MEDIA)
        joined = connection.from_arrow(joined.to_arrow_table())
    else:
        joined = lw.url_join(connection.table("posts"), MEDIA)
    assert connection.sql(WITH_AUTHORS).fetchall() == EXPECTED
    lw.Matcher(MEDIA, id="side").register(connection, "side")
    assert connection.sql("select side('b.fr')").fetchall() == [("right",)]


def test_a_connection_that_may_not_read_variables_is_left_as_it_was():
    connection = duckdb.connect(config={"enable_external_access": False}).execute(TABLES)
    with pytest.warns(lw.LinkweaveWarning, match="default connection"):
        joined = lw.url_join(connection.table("posts"), MEDIA)
    assert joined.select("side").fetchall() == [("left",), ("right",), ("left",)]
    assert contents(connection) == [("authors",), ("posts",)]


def test_names_and_types_are_never_read_as_sql():
    posts = duckdb.sql(
        """select {'urls': [{'to': 'a.fr'}]} as "e", 'it''s'::enum('it''s', ')') as "a.b"" --", {'x y': uuid()} as s"""
    )
    joined = lw.url_join(posts, {"prefix": ["a.fr"], '"); drop': ["'"]}, "e.urls[].to")
    assert joined.columns == ["e", 'a.b" --', "s", "found_url", "prefix", '"); drop']
    assert joined.types[:3] == posts.types
    row = joined.fetchall()[0]
    assert (row[1], *row[3:]) == ("it's", "a.fr", "a.fr", "'")


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("A", "VARCHAR"),
        (2**62 + 1, "BIGINT"),
        (0.5, "DOUBLE"),
        (True, "BOOLEAN"),
        (datetime.date(2024, 1, 2), "DATE"),
        ({"tags": ["x"]}, "STRUCT(tags VARCHAR[])"),
    ],
)
def test_the_function_gives_what_match_does(value, kind):
    connection = duckdb.connect()
    lw.Matcher({"a.fr": value}).register(connection, "media")
    result = connection.sql("select media(url) from unnest(['https://www.a.fr/1', 'b.fr', null, '']) urls(url)")
    assert [str(kind) for kind in result.types] == [kind]
    assert result.fetchall() == [(value,), (None,), (None,), (None,)]
    assert connection.sql("select media(null)").fetchall() == [(None,)]


def test_registering_again_replaces_the_function():
    connection = duckdb.connect()
    query = "select media(n % 3 || '.fr') as found, count(*) from range(9000) numbers(n) group by all order by all"
    lw.Matcher(["2.fr", "1.fr"]).register(connection, "media")
    assert connection.sql(query).fetchall() == [(0, 3000), (1, 3000), (None, 3000)]
    media = pl.DataFrame({"prefix": ["1.fr"], "name": pl.Series(["One"], dtype=pl.Categorical)})
    lw.Matcher(media, id="name").register(connection, "media")
    assert connection.sql(query).fetchall() == [("One", 3000), (None, 6000)]
    lw.Matcher([]).register(connection, "media")
    assert connection.sql(query).fetchall() == [(None, 9000)]


def test_what_cannot_be_registered():
    with pytest.raises(lw.LinkweaveError, match="already has a function 'lower'"):
        lw.Matcher(["a.fr"]).register(duckdb.connect(), "lower")
    with pytest.raises(TypeError, match="DuckDB connection"):
        lw.Matcher(["a.fr"]).register("study.duckdb", "media")
