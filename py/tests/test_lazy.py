"""A LazyFrame stays lazy, and gives what a DataFrame does."""

import datetime

import linkweave as lw
import polars as pl
import pytest
from linkweave._series import is_polars_before
from polars.testing import assert_frame_equal

POSTS = pl.DataFrame(
    {
        "n": [1, 2, 3, 4, 5],
        "created at": [datetime.date(2024, month, 1) for month in (1, 1, 2, 2, 3)],
        "url": ["https://a.fr/1|https://b.fr/2", None, "c.fr", "", "a.fr/5"],
        "list": [["b.fr/1", None, "a.fr/1"], [], None, ["https://bit.ly/x", "?"], ["c.fr"]],
        "text": ["nothing", "See (https://a.fr/2) or https://b.fr/2.", None, "https://c.fr", ""],
        "entities": [{"urls": [{"to": "a.fr"}, {"to": "b.fr"}]}, None, {"urls": []}, {"urls": None}, {"urls": [{}]}],
    }
)
MEDIA = pl.DataFrame(
    {
        "prefix": ["a.fr", "b.fr", "www.b.fr"],
        "n": [10, 20, 2**62 + 1],
        "side": pl.Series(["left", "right", "left"], dtype=pl.Enum(["right", "left"])),
        "tags": [["x"], [], None],
    }
)
SOURCES = [
    {},
    {"left_on": "list", "reason": True},
    {"left_on": "text", "in_text": True, "keep": "side"},
    {"left_on": "entities.urls[].to", "on_conflict": "first", "suffix": "_media"},
    {"left_on": ["url", "list"], "reason": True},
]
ENGINES = ["in-memory", "streaming"]
KNOWS_LISTS = not is_polars_before(1, 33)

pytestmark = pytest.mark.filterwarnings("ignore:.*Their URLs get a row for each")


def watched(table, seen):
    """A LazyFrame that notes in `seen` the name of each column that is read."""

    def note(cells):
        seen.add(cells.name)
        return cells

    noted = [pl.col(name).map_batches(note, dtype, is_elementwise=True) for name, dtype in table.schema.items()]
    return table.lazy().with_columns(noted)


@pytest.mark.parametrize("how", ["inner", "left", "semi", "anti"])
@pytest.mark.parametrize("options", SOURCES, ids=str)
def test_gives_the_rows_of_the_eager_join(options, how):
    eager = lw.url_join(POSTS, MEDIA, how=how, **options)
    lazy = lw.url_join(POSTS.lazy(), MEDIA, how=how, **options)
    assert lazy.collect_schema() == eager.schema
    last = eager.columns[-1]
    for then in (
        lambda table: table,
        lambda table: table.head(2),
        lambda table: table.slice(1, 2).select(last),
        lambda table: table.tail(1),
        lambda table: table.filter(pl.col("n") > 1).select("n"),
        lambda table: table.filter(pl.col("n") > 9),
        lambda table: table.filter(pl.col("url") == "https://b.fr/2"),
        lambda table: table.filter(pl.col(last).is_not_null()).head(1),
        lambda table: table.select(pl.len()),
    ):
        for engine in ENGINES:
            assert_frame_equal(then(lazy).collect(engine=engine), then(eager))


def test_a_file_of_many_batches_is_sunk_in_order(folder):
    urls = pl.format("https://{}.fr/ https://b.fr/", pl.when(pl.col("n") % 3 == 0).then(pl.lit("a")).otherwise("n"))
    pl.select(n=pl.int_range(300_000)).with_columns(url=urls).write_parquet("posts.parquet", row_group_size=20_000)
    lw.url_join(pl.scan_parquet("posts.parquet"), {"a.fr": "A"}, keep="value").sink_parquet("joined.parquet")
    expected = pl.select(n=pl.int_range(0, 300_000, 3), url=pl.lit("https://a.fr/"), value=pl.lit("A"))
    assert_frame_equal(pl.read_parquet("joined.parquet"), expected)
    counts = lw.url_join(pl.scan_parquet("posts.parquet"), {"a.fr": "A", "b.fr": "B"}, count_by="value")
    assert counts.rows() == [("B", 300_000), ("A", 100_000)]


@pytest.mark.parametrize(
    "urls",
    [
        pl.Series(["a.fr", "c.fr"], dtype=pl.Categorical),
        pl.Series(["a.fr", "c.fr"], dtype=pl.Enum(["c.fr", "a.fr"])),
        pl.Series(["https://c.fr https://a.fr"]).cast(pl.Enum(["https://c.fr https://a.fr"])),
        pl.Series([b"a.fr", b"https://c.fr https://a.fr"]),
        pl.Series([["a.fr", "c.fr"]], dtype=pl.Array(pl.String, 2)),
        pl.Series([["a.fr", "c.fr"]], dtype=pl.List(pl.Categorical)),
        pl.Series([None, None]),
        pl.Series([], dtype=pl.String),
    ],
    ids=lambda urls: str(urls.dtype),
)
def test_types_of_url_columns(urls):
    posts = urls.to_frame("url").with_columns(big=pl.lit(1, pl.Int128))
    joined = lw.url_join(posts.lazy(), MEDIA, how="left").collect(engine="streaming")
    assert_frame_equal(joined, lw.url_join(posts, MEDIA, how="left"), categorical_as_str=True)
    options = {"how": "left", "count_by": ["url", "big"]}
    assert_frame_equal(lw.url_join(posts.lazy(), MEDIA, **options), lw.url_join(posts, MEDIA, **options))


def test_nothing_is_read_until_it_is_needed():
    seen = set()
    joined = lw.url_join(watched(POSTS, seen), MEDIA)
    with pytest.raises(lw.ColumnError, match='no column "link"'):
        lw.url_join(watched(POSTS, seen), MEDIA, "link")
    assert seen == set()
    assert joined.select("side").collect()["side"].to_list() == ["left", "right", "left", "left"]
    assert seen == {"url"}


def test_the_url_column_is_found_from_the_first_rows_if_no_name_fits():
    posts = pl.LazyFrame({"who": ["Ada", "Bo"], "shared": ["https://a.fr/1", "https://c.fr"]})
    assert lw.url_join(posts, MEDIA, keep="side").collect().rows() == [("Ada", "https://a.fr/1", "left")]
    assert lw.url_join(posts, MEDIA, count_by="who").rows() == [("Ada", 1)]
    assert lw.Matcher(["a.fr"]).unmatched(posts).rows() == [("c.fr", 1, "https://c.fr")]


def test_counting_reads_only_the_columns_that_it_needs():
    seen = set()
    posts = watched(POSTS.rename({"n": "number"}), seen)
    counts = lw.url_join(posts, MEDIA, "list", count_by=["side", "Created_At:month"], on_conflict="first")
    assert counts.rows() == [("left", "2024-01", 1), ("right", "2024-01", 1)]
    assert seen == {"list", "created at"}
    seen.clear()
    assert lw.Matcher(["a.fr"]).unmatched(posts, on="entities.urls.to").rows() == [("b.fr", 1, "b.fr")]
    assert seen == {"entities"}


@pytest.mark.parametrize("count_by", ["n_right", "text, side", "1", "entities.urls.to", "reason"])
def test_counts_are_those_of_the_eager_join(count_by):
    options = {"left_on": "list", "how": "left", "count_by": count_by}
    assert_frame_equal(lw.url_join(POSTS.lazy(), MEDIA, **options), lw.url_join(POSTS, MEDIA, **options))


def test_a_wrong_name_to_count_by_shows_all_the_columns():
    with pytest.raises(lw.ColumnError, match=r'no column "day".*"created at"'):
        lw.url_join(POSTS.lazy(), MEDIA, count_by="day")


@pytest.mark.parametrize("function", [lw.normalize, lw.actor, lw.stems, lw.find_urls, lw.Matcher({"a.fr": 7}).match])
@pytest.mark.parametrize("urls", [["https://a.fr/1", None, "b.fr"], [["https://a.fr/1", None, "b.fr"], [], None]])
def test_expressions_have_their_type_and_stream(folder, function, urls):
    urls = pl.Series("url", urls)
    query = urls.to_frame().lazy().select(function(pl.col("url")))
    if urls.dtype.is_nested() and not KNOWS_LISTS and function is not lw.find_urls:
        with pytest.raises(Exception, match=r"needs polars 1\.33"):
            query.collect()
        return
    assert query.collect_schema()["url"] == function(urls).dtype
    query.sink_parquet("out.parquet")
    assert pl.read_parquet("out.parquet")["url"].to_list() == function(urls.to_list())
