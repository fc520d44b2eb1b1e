"""Spark gives the same results as one machine. Its executors run in processes of their own."""

import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import date, datetime
from functools import partial
from zoneinfo import ZoneInfo

import linkweave as lw
import polars as pl
import pytest
from conftest import ROOT, require
from polars.testing import assert_frame_equal
from pyspark.sql import SparkSession
from test_docs import check_with
from test_dwca import ARCHIVES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def spark():
    require(shutil.which("java"), "Java")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {"spark.ui.enabled": False, "spark.sql.shuffle.partitions": 4, "spark.log.level": "ERROR"}
        with SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate() as session:
            yield session


def to_spark(spark, table):
    return spark.createDataFrame(table.to_arrow(compat_level=pl.CompatLevel.oldest()))


def to_polars(frame):
    return pl.from_arrow(frame.toArrow())


def assert_same_ranks(ours, local):
    both = local.join(ours, "id", how="full")
    assert len(both) == len(local) == len(ours)
    assert (both["rank"] - both["rank_right"]).abs().sum() <= 1e-8 * local["rank"].sum()
    assert_frame_equal(ours, ours.sort("rank", "id", descending=[True, False]))


def random_links(nodes, links):
    """Cycles, repeats, self-links, and one node cited by a third of the links and citing many."""
    rng = random.Random(0)
    rows = [
        (rng.randrange(nodes), rng.choice([0, rng.randrange(nodes), rng.randrange(2 * nodes)]), rng.randrange(4))
        for _ in range(links)
    ]
    return pl.DataFrame(
        rows + [(0, target, 1) for target in range(nodes)], ["source", "target", "weight"], orient="row"
    )


@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
@pytest.mark.parametrize("how", ["inner", "left", "semi", "anti"])
def test_join(spark, how):
    urls = pl.DataFrame(
        {"a.b": ["http://www.a.fr/x/1", None, "b.fr", "N/A", "c.fr"], "name": [[1], [], None, [2], [3]]}
    )
    entities = pl.DataFrame(
        {"site": ["a.fr", "a.fr/x b.fr", "b.fr"], "name": ["A", "X", "B"], "size": [1, None, 2**60]}
    )
    joined = lw.spark.url_join(to_spark(spark, urls), to_spark(spark, entities), how=how)
    assert_frame_equal(to_polars(joined), lw.url_join(urls, entities, how=how))


@pytest.mark.smoke
def test_join_adds_columns_of_every_type(spark):
    noon = datetime(2026, 1, 1, 12, tzinfo=ZoneInfo("Europe/Paris"))
    entities = pl.DataFrame(
        {
            "prefix": ["a.fr"],
            "side": pl.Series(["left"], dtype=pl.Categorical),
            "tags": [["news"]],
            "owner": [{"name": "Ada"}],
            "logo": [b"png"],
            "visits": pl.Series([7], dtype=pl.UInt32),
            "seen": [noon],
            "founded": [datetime(1990, 1, 1)],
        }
    )
    urls = spark.createDataFrame([("http://www.a.fr/x",), ("b.fr",)], "url string")
    joined = lw.spark.url_join(urls, entities).withColumn("url", lw.spark.domain("url"))
    assert to_polars(joined).rows() == [("a.fr", *entities.row(0))]


POSTS = pl.DataFrame(
    {
        "at": [datetime(2024, month, 1, 0, 30, tzinfo=ZoneInfo("Europe/Paris")) for month in (1, 2, 2, 3)],
        "text": ["See (https://a.fr/1) or https://b.fr/2.", None, "nothing", "https://bit.ly/x"],
        "url": ["https://a.fr/1|https://b.fr/2", None, "a.fr/3", "c.fr"],
        "list": [["a.fr/1", "b.fr/2", None], [], None, ["c.fr", "a.fr/4"]],
        "entities": [{"urls": [{"to": "a.fr/1"}, {"to": "?"}]}, None, {"urls": []}, {"urls": [{"to": "b.fr"}]}],
    }
)
MEDIA = {"prefix": ["a.fr", "b.fr"], "side": ["left", "right"]}


@pytest.mark.parametrize(
    "options",
    [
        {"left_on": "url", "how": "left", "reason": True},
        {"left_on": "list", "how": "left", "keep": ["side", "side"]},
        {"left_on": "list", "how": "anti", "reason": True},
        {"left_on": ["url", "entities.urls[].to"]},
        {"left_on": "text", "in_text": True},
        {"left_on": "entities.urls[].to", "how": "semi"},
        {"left_on": "entities.urls.to", "how": "left", "count_by": ["side", "at:month", "reason"]},
        {"left_on": "list", "count_by": "side, url"},
    ],
    ids=str,
)
def test_join_of_posts(spark, options):
    posts = POSTS.with_columns(pl.col("at").dt.convert_time_zone("UTC"))
    joined = lw.spark.url_join(to_spark(spark, posts), MEDIA, **options)
    assert_frame_equal(to_polars(joined), lw.url_join(posts, MEDIA, **options))


@pytest.mark.smoke
def test_arrays_are_found_joined_and_counted(spark):
    rows = [(1, ["https://a.fr/1", "https://b.fr/2"]), (2, None), (3, ["https://a.fr/3"])]
    posts = spark.createDataFrame(rows, "n int, shared array<string>")
    joined = lw.spark.url_join(posts, MEDIA, keep="side").withColumn("shared", lw.spark.actor("shared"))
    assert to_polars(joined).rows() == [(1, "a.fr", "left"), (1, "b.fr", "right"), (3, "a.fr", "left")]
    assert to_polars(lw.spark.url_join(posts, MEDIA, count_by="side")).rows() == [("left", 2), ("right", 1)]
    sides = posts.select(lw.spark.match("shared", lw.Matcher(MEDIA, id="side")))
    assert to_polars(sides).rows() == [(["left", "right"],), (None,), (["left"],)]


@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
def test_column_functions_take_texts_and_arrays(spark):
    urls = pl.DataFrame(
        {
            "one": ['https://x.com/NASA/é"\\', None, "N/A", "a.fr"],
            "several": [["https://www.a.fr/?utm_source=x", None], None, [], ["b.fr/1"]],
        }
    )
    functions = {
        name: (getattr(lw.spark, name), getattr(lw, name)) for name in lw.spark.__all__ if name in dir(lw.urls)
    }
    functions["from_lru"] = (lambda c: lw.spark.from_lru(lw.spark.to_lru(c)), lambda c: lw.from_lru(lw.to_lru(c)))
    for name, value in {"id": 2**62 + 1, "score": 0.1, "day": date(2024, 1, 2), "record": {"a b": [1]}}.items():
        matcher = lw.Matcher(pl.DataFrame({"prefix": ["a.fr"], "id": [value]}), id="id")
        functions[name] = (partial(lw.spark.match, matcher=matcher), matcher.match)
    assert len(functions) == 11
    for column in urls.columns:
        ours = to_spark(spark, urls).select(
            *(on_spark(column).alias(name) for name, (on_spark, _) in functions.items())
        )
        local = pl.DataFrame({name: function(urls[column]) for name, (_, function) in functions.items()})
        assert_frame_equal(to_polars(ours), local)


@pytest.mark.smoke
def test_ranks_of_a_few_links(spark):
    # One node both cites and is cited, so there is an iteration, but only one.
    links = pl.DataFrame({"source": ["a", "b", "a"], "target": ["b", "c", "c"]})
    assert_same_ranks(to_polars(lw.spark.pagerank(to_spark(spark, links))), lw.Graph.from_links(links).pagerank())


@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
def test_join_and_column_functions_on_shared_links(spark, shared):
    urls = pl.read_csv(shared / "urls/links.csv.gz", infer_schema=False)
    matcher = lw.Matcher(shared / "urls/entities.csv.gz", ignore_case=True)
    frame = to_spark(spark, urls)
    joined = lw.spark.url_join(frame, matcher, on_conflict="first")
    assert_frame_equal(to_polars(joined), lw.url_join(urls, matcher, on_conflict="first"))
    computed = to_polars(frame.select(lw.spark.normalize("url").alias("n"), lw.spark.domain(frame.url).alias("d")))
    assert_frame_equal(computed, pl.DataFrame({"n": lw.normalize(urls["url"]), "d": lw.domain(urls["url"])}))


@pytest.mark.filterwarnings("ignore::linkweave.LinkweaveWarning")
def test_many_archives(spark, shared):
    def is_readable(path):
        try:
            return lw.dwca_links(path) is not None
        except lw.InputError:
            return False

    paths = [path for path in sorted((shared / "dwca").iterdir()) if is_readable(path)]
    for name in ARCHIVES:
        assert shared / "dwca" / name in paths
    assert_frame_equal(
        to_polars(lw.spark.dwca_links(spark, paths, term_as_rel=True)), lw.dwca_links(paths, term_as_rel=True)
    )


@pytest.mark.parametrize(("quote", "is_split"), [("", True), ("&quot;", False)])
def test_one_archive_in_parts(spark, folder, quote, is_split):
    meta = f"""<archive><core fieldsTerminatedBy="\\t" fieldsEnclosedBy="{quote}" ignoreHeaderLines="1">
        <files><location>core.txt</location></files><id index="0"/>
        <field index="1" term="occurrenceID"/><field index="2" term="catalogNumber"/></core></archive>"""
    (folder / "meta.xml").write_text(meta)
    rows = (f"{n if n % 3 else ''}\t{f'o{n % 40}' if n % 2 else ''}\tn°{n}\r\n" for n in range(300))
    (folder / "core.txt").write_text("id\toccurrenceID\tcatalogNumber\n" + "".join(rows), encoding="utf-8", newline="")
    links = lw.spark.dwca_links(spark, folder, part_bytes=700)
    assert (links.rdd.getNumPartitions() > 3) == is_split
    assert_frame_equal(to_polars(links), lw.dwca_links(folder))


def test_a_verbatim_copy_counts_once_across_tasks(spark, folder):
    def table(kind, file, key):
        return f"""<{kind} fieldsTerminatedBy="\\t" fieldsEnclosedBy=""><files><location>{file}</location></files>
            <{key} index="0"/><field index="1" term="catalogNumber"/>
            <field index="2" term="associatedMedia"/></{kind}>"""

    tables = table("core", "occurrence.txt", "id") + table("extension", "verbatim.txt", "coreid")
    (folder / "meta.xml").write_text(f"<archive>{tables}</archive>")
    (folder / "occurrence.txt").write_text("".join(f"{n}\tC{n}\t\n" for n in range(100)) + "100\tC100\n")
    copies = (f"{n}\tC{n}\thttp://a.example/{n}|http://b.example/{n}\n" for n in reversed(range(100)))
    (folder / "verbatim.txt").write_text("".join(copies))
    paths = [folder, ROOT / "docs/data/herbarium"]
    with pytest.warns(lw.LinkweaveWarning, match="1 row with fewer fields"):
        local = lw.dwca_links(paths)
    assert len(local) == 301 + len(lw.dwca_links(paths[1]))
    for part_bytes in (700, 10**6):
        with pytest.warns(lw.LinkweaveWarning, match="1 row with fewer fields"):
            assert_frame_equal(to_polars(lw.spark.dwca_links(spark, paths, part_bytes=part_bytes)), local)


def test_warc_links_with_a_task_for_each_file(spark, folder):
    first, later = lw.demo.write_warcs(folder)
    fields = "WARC-Type: revisit\r\nWARC-Target-URI: http://free-river.example/\r\nWARC-Date: 2025-07-01T00:00:00Z"
    revisit = f"WARC/1.1\r\n{fields}\r\nWARC-Refers-To-Date: 2025-03-03T12:00:00Z\r\nContent-Length: 0\r\n\r\n\r\n\r\n"
    (folder / "revisit.warc").write_bytes(revisit.encode())
    links = lw.spark.warc_links(spark, folder)
    assert links.rdd.getNumPartitions() == 3
    local = lw.warc_links([first, later, "revisit.warc"])
    assert local["fetched_at"].n_unique() == 3
    assert_frame_equal(to_polars(links).with_columns(pl.col("fetched_at").cast(local["fetched_at"].dtype)), local)


def test_undirected_rows_go_both_ways(spark):
    links = pl.DataFrame(
        {
            "Source": ["a", "a", "b", "c", "d", "e", "e"],
            "Target": ["b", "c", "a", " c", "a", "d", None],
            "Type": ["Undirected", " UNDIRECTED ", "undirected", "Undirected", "Directed", None, "Undirected"],
            "Weight": [1, 2, 3, 4, 5, 6, 7],
        }
    )
    with pytest.warns(lw.LinkweaveWarning, match="1 row skipped"):
        local = lw.Graph.from_links(links).pagerank(damping=0.3, weighted=True)
    with pytest.warns(lw.LinkweaveWarning, match="1 row skipped"):
        ranks = lw.spark.pagerank(to_spark(spark, links), damping=0.3, weighted=True)
    assert_same_ranks(to_polars(ranks), local)


def test_a_table_of_pairs_is_ranked_with_no_directions(spark):
    links = pl.DataFrame({"source": list("aabc"), "target": list("bcac"), "Type": ["Undirected", "x", "x", "x"]})
    ranks = lw.spark.pagerank(to_spark(spark, links), damping=0.3, weighted=True, directed=False)
    assert_same_ranks(to_polars(ranks), lw.Graph.from_links(links, directed=False).pagerank(0.3, weighted=True))


def test_workers_make_the_same_entities_as_the_driver(spark):
    saved = pickle.loads((ROOT / "py/tests/data/matchers-0.1.0.pickle").read_bytes())
    urls = pl.DataFrame({"url": saved["urls"]})
    repeated = {"site": ["dailyledger.example", "www.dailyledger.example", "redkite.example"], "score": [1, 1, 1]}
    for entities in (saved["cases"]["equal rows"]["matcher"], repeated):
        joined = lw.spark.url_join(to_spark(spark, urls), entities)
        assert_frame_equal(to_polars(joined), lw.url_join(urls, entities))


def test_ranks_of_identifiers(spark, shared):
    path = shared / "identifiers/id_links_small.csv"
    with pytest.warns(lw.LinkweaveWarning, match="skipped"):
        local = lw.Graph.from_links(path).pagerank(normalized=False)
    with pytest.warns(lw.LinkweaveWarning, match="skipped"):
        ranks = lw.spark.pagerank(spark.read.csv(str(path), header=True), normalized=False)
    assert_same_ranks(to_polars(ranks), local)


def test_options_and_what_is_left_behind(spark, tmp_path):
    links = random_links(3000, 12_000)
    options = {"damping": 0.5, "weighted": True, "personalization": {1: 2, 7: 1}}
    before = set(spark.sparkContext._jsc.getPersistentRDDs().keySet())
    ranks = lw.spark.pagerank(to_spark(spark, links), checkpoint_dir=tmp_path, **options)
    assert_same_ranks(to_polars(ranks), lw.Graph.from_links(links).pagerank(**options))
    assert not list(tmp_path.iterdir())
    assert len(set(spark.sparkContext._jsc.getPersistentRDDs().keySet()) - before) == 1
    with pytest.raises(lw.InputError, match="a weight must be a number from 0 to 1e100, not -1"):
        lw.spark.pagerank(to_spark(spark, links.with_columns(weight=-1)), weighted=True, checkpoint_dir=tmp_path)
    assert not list(tmp_path.iterdir())


def test_weights_in_text_are_read_as_on_one_machine(spark, tmp_path):
    def links_with(*weights):
        return pl.DataFrame({"source": ["a", "a", "b"], "target": ["b", "c", "c"], "weight": weights})

    links = links_with("1,5", " 2 ", "1 234.5")
    ranks = lw.spark.pagerank(to_spark(spark, links), weighted=True, checkpoint_dir=tmp_path)
    assert_same_ranks(to_polars(ranks), lw.Graph.from_links(links).pagerank(weighted=True))

    for bad in ["1,234", "many", None]:
        links = links_with("1", bad, "2")
        with pytest.raises(lw.InputError) as local:
            lw.Graph.from_links(links)
        with pytest.raises(lw.InputError) as on_spark:
            lw.spark.pagerank(to_spark(spark, links), weighted=True, checkpoint_dir=tmp_path)
        # Only one machine knows the row.
        assert str(on_spark.value).partition(": ")[2] == str(local.value).partition(": ")[2]


def test_an_executor_is_killed_in_mid_job(spark, tmp_path):
    links = random_links(300, 2000)
    killed = []

    def kill_one():
        while not list(tmp_path.glob("*/6")):
            time.sleep(0.02)
        driver = str(spark.sparkContext._gateway.proc.pid)
        executors = subprocess.check_output(
            ["pgrep", "-P", driver, "-f", "CoarseGrainedExecutorBackend"], text=True
        ).split()
        os.kill(int(executors[0]), signal.SIGKILL)
        killed.append(executors[0])

    threading.Thread(target=kill_one, daemon=True).start()
    ranks = lw.spark.pagerank(to_spark(spark, links), checkpoint_dir=tmp_path)
    assert killed
    assert_same_ranks(to_polars(ranks), lw.Graph.from_links(links).pagerank())


def test_the_manual():
    require(shutil.which("java"), "Java")
    check_with("manual.py", ROOT / "docs/spark.md")


def test_the_command(command):
    require(shutil.which("java"), "Java")
    files = {"links.csv": "My links\n\nFrom;To\né;b\n c ;b\nb;\n".encode("cp1252")}
    arguments = ["rank", "links.csv", ROOT / "docs/data/herbarium", "--unnormalized"]
    local = command(*arguments, files=files)
    ours = command(*arguments, "--spark", "local[2]")
    assert_frame_equal(pl.read_csv(ours.stdout.encode()), pl.read_csv(local.stdout.encode()))
    assert all(line.split(":")[-1] in ours.stderr for line in local.stderr.splitlines())


def test_the_command_takes_folders_patterns_json_and_pipes(command, folder):
    require(shutil.which("java"), "Java")
    (folder / "parts").mkdir()
    files = {
        "parts/1.csv": "source,target\na,b\n",
        "parts/2.csv": "target,source\nc,a\n",
        "day1.jsonl": '{"source": "d", "target": "b"}\n',
        "day2.jsonl": '{"source": "e", "target": "b"}\n',
    }
    arguments = ["rank", "parts", "day*.jsonl", "-", "-o"]
    command(*arguments, "local.parquet", files=files, stdin="source,target\nf,c\n")
    command(*arguments, "spark.parquet", "--spark", "local[2]", stdin="source,target\nf,c\n")
    assert pl.read_parquet("spark.parquet")["id"].to_list() == list("bcadef")
    assert_frame_equal(pl.read_parquet("spark.parquet"), pl.read_parquet("local.parquet"))


def test_the_command_says_which_java_it_needs(command, folder, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(folder))
    result = command("rank", ROOT / "docs/data/page_links.csv", "--spark", "local[1]", status=1)
    assert "needs Java 17 or 21, in JAVA_HOME" in result.stderr
