"""Posts as they come, through Python and the command."""

import datetime
import gzip
import json
import zipfile

import linkweave as lw
import pandas as pd
import polars as pl
import pytest

LINKS = "entities.urls[].expanded_url"
POSTS = [
    {"id": 2**60 + 1, "at": "2024-03-01T10:00:00Z", "user": {"name": "ada"}, "text": "=Lu (https://a.fr/été).",
     "entities": {"urls": [{"expanded_url": "https://a.fr/1?utm_source=x"}, {"expanded_url": "https://c.fr/2"}]}},
    {"id": 2**60 + 2, "at": "2024-04-01T10:00:00Z", "user": {"name": "bo"}, "text": "no link"},
    {"id": 2**60 + 3, "at": "2024-04-02T10:00:00Z", "user": {"name": "bo"}, "text": "https://b.fr/3",
     "entities": {"urls": [{"expanded_url": "https://b.fr/3"}]}},
]  # fmt: skip
MEDIA = "prefix,side,score\na.fr,left,-0.5\nb.fr,right,1\n"
JOIN = ["url-join", LINKS, "posts/1.jsonl", "posts/2.json.gz", "prefix", "media.csv"]


@pytest.fixture
def study(folder):
    (folder / "posts").mkdir()
    (folder / "posts/1.jsonl").write_text("".join(json.dumps(post) + "\n" for post in POSTS[:2]))
    (folder / "posts/2.json.gz").write_bytes(gzip.compress(json.dumps(POSTS[2:], indent=2).encode()))
    (folder / "media.csv").write_text(MEDIA)
    return folder


def test_every_way_to_name_several_files(study):
    files = ["posts/1.jsonl", "posts/2.json.gz"]
    paths = [study / name for name in files]
    for posts in ["posts", "posts/*", study / "posts", files, paths, iter(paths), lw.TextFile(files)]:
        joined = lw.url_join(posts, "media.csv", left_on=LINKS)
        assert joined.select("id", "side").rows() == [(2**60 + 1, "left"), (2**60 + 3, "right")]
    with pytest.raises(FileNotFoundError):
        lw.url_join([*files, "posts/3.jsonl"], "media.csv", left_on=LINKS)
    assert lw.url_join(["a.fr/list.csv", "b.fr"], "media.csv")["side"].to_list() == ["left", "right"]


def test_types_are_given_by_name_or_by_class(study):
    assert lw.read_table("media.csv")["score"].mean() == 0.25
    assert lw.read_table("media.csv", types=None)["score"].to_list() == ["-0.5", "1"]
    for kind in [float, "float", pl.Float64, pl.Float64()]:
        media = lw.TextFile("media.csv", types={"score": kind})
        assert lw.url_join("posts", media, left_on=LINKS)["score"].to_list() == [-0.5, 1.0]
    posts = lw.read_table("posts", types={"at": datetime.date, "id": str})
    assert posts.select("id", "at").row(0) == (str(2**60 + 1), datetime.date(2024, 3, 1))
    with pytest.raises(lw.LinkweaveError, match=r'must be one of "text".* not "list"'):
        lw.read_table("media.csv", types={"score": list})


@pytest.mark.parametrize("name", ["out.jsonl", "out.json.gz", "out.parquet"])
def test_a_written_table_keeps_its_types_and_its_text(study, name):
    joined = lw.url_join("posts", "media.csv", left_on="text", in_text=True)
    lw.write_table(joined, name)
    assert lw.read_table(name).equals(joined)
    assert joined["found_url"].to_list() == ["https://a.fr/été", "https://b.fr/3"]


def test_a_csv_for_excel(study, command):
    lw.write_table({"text": ["=été"]}, "out.csv", excel=True)
    assert (study / "out.csv").read_bytes() == "\ufefftext\n'=été\n".encode()
    command(*JOIN, "--excel", "-o", "out.csv")
    assert (study / "out.csv").read_text(encoding="utf-8").startswith("\ufeffid,")
    assert lw.read_table("out.csv")["text"][0] == "'=Lu (https://a.fr/été)."
    assert "must be a .csv" in command(*JOIN, "--excel", "-o", "out.jsonl", status=1).stderr


def test_a_text_with_several_urls_has_no_one_value():
    both = "https://a.fr/ https://b.fr/"
    for function in [lw.normalize, lw.actor, lw.Matcher(["a.fr"]).match]:
        with pytest.warns(lw.LinkweaveWarning, match="find_urls"):
            assert function(both) is None
        with pytest.warns(lw.LinkweaveWarning, match=r"find_urls.*: row 1"):
            assert function([None, both]) == [None, None]
    assert lw.actor(lw.find_urls(pl.Series([both, None, "nothing"]))).to_list() == [["a.fr", "b.fr"], None, []]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--count-by at:month,side", ["month,side,count", "2024-03,left,1", "2024-04,right,1"]),
        ("--count-by user.name --count-by side", ["user.name,side,count", "ada,left,1", "bo,right,1"]),
        ("--left --count-by reason", ["reason,count", "matched,2", "empty,1", "unmatched,1"]),
        ("--unmatched", ["actor,count,example", "c.fr,1,https://c.fr/2"]),
    ],
)
def test_counts_in_the_shell(study, command, options, expected):
    assert command(*JOIN, *options.split()).stdout.splitlines() == expected


def test_a_filter_gives_back_the_records(study, command):
    stdin = "".join(json.dumps(post) + "\n" for post in POSTS)
    command("filter", "-s", "text", "--in-text", "a.fr", "-o", "kept.jsonl", stdin=stdin)
    assert json.loads((study / "kept.jsonl").read_text(encoding="utf-8")) == POSTS[0]


def test_urls_adds_columns(command):
    result = command("urls", "normalize,actor", stdin="id,url\n1,https://x.com/NASA?utm_source=a\n2,?\n")
    rows = ["id,url,normalize,actor", "1,https://x.com/NASA?utm_source=a,https://x.com/NASA,twitter.com/nasa", "2,?,,"]
    assert result.stdout.splitlines() == rows
    assert result.stderr == "2 URLs: 1 unreadable, 0 empty\n"
    assert "is not one of" in command("urls", "clean", status=2).stderr


def test_links_come_from_lists_in_a_folder_or_a_zip(study, command):
    ranks = command("rank", "posts", "--source", "user.name", "--target", LINKS)
    assert ranks.stderr == "5 identifiers ranked by 3 distinct links\n"
    with zipfile.ZipFile("links.zip", "w") as packed:
        packed.writestr("links.csv", "source,target\na,b\n")
    command("rank", "links.zip", "-o", "ranks.parquet")
    assert pd.read_parquet("ranks.parquet")["id"].to_list() == ["b", "a"]


def test_a_frame_whose_nested_fields_are_always_empty(folder):
    posts = pl.DataFrame([{"url": "https://a.fr/1", "user": {"name": "ada", "site": None, "media": []}}])
    for table in [posts, posts.lazy()]:
        assert lw.url_join(table, ["a.fr"]).lazy().collect()["user"].equals(posts["user"])
        assert lw.url_join(table, ["a.fr"], count_by="user.name").rows() == [("ada", 1)]


def test_pandas_reads_what_is_written(folder):
    table = pl.DataFrame({"tags": [["a", "b"]], "user": [{"name": "ada"}], "score": ["-12,5"]})
    lw.write_table(table, "out.parquet")
    assert list(pd.read_parquet("out.parquet")["tags"][0]) == ["a", "b"]
    lw.write_table(table, "out.csv", excel=True)
    assert pd.read_csv("out.csv").values.tolist() == [["a|b", '{"name":"ada"}', "-12,5"]]
