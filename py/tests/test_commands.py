"""The commands that join, filter and rank tables, run as real processes."""

import csv
import gzip
import io
import os
import signal
import subprocess
import sys
import time

import polars as pl
import pytest
from linkweave.commands._counting import bars

TWEETS = 'id,url\n007,https://www.lemonde.fr/economie/a\n2,"http://x.org/a,b"\n3,lemonde.fr/Sport\n'
MEDIAS = "id,homepage,side\n1,lemonde.fr,center\n2,lemonde.fr/economie lemonde.fr/sport,right\n"
FILES = {"tweets.csv": TWEETS, "medias.csv": MEDIAS}
JOIN = ["url-join", "url", "tweets.csv", "homepage", "medias.csv"]
FIRST, SECOND, THIRD = TWEETS.splitlines()[1:]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and devices")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            "-S",
            [
                "id,url,id_right,homepage,side",
                f"{FIRST},2,lemonde.fr/economie lemonde.fr/sport,right",
                f"{THIRD},1,lemonde.fr,center",
            ],
        ),
        ("--left --keep side", ["id,url,side", f"{FIRST},right", f"{SECOND},", f"{THIRD},center"]),
        ("--keep ID -L t_ -R m_ -i -t 1", ["t_id,t_url,m_id", f"{FIRST},2", f"{THIRD},2"]),
        ("--keep side --strict", ["id,url,side", f"{FIRST},center", f"{THIRD},center"]),
        ("--count-by side -i --left", ["side,count", "right,2", ",1"]),
        ("--count-by id", ["id,count", "007,1", "3,1"]),
    ],
)
def test_url_join(command, options, expected):
    result = command(*JOIN, *options.split(), files=FILES)
    assert result.stdout.splitlines() == expected
    *warnings, summary = result.stderr.splitlines()
    assert summary == "3 URLs: 2 matched, 1 unmatched, 0 unreadable, 0 short links to resolve"
    assert len(warnings) == (options == "--count-by id")


def test_either_file_may_be_standard_input_and_output_follows_its_name(command, folder):
    expected = command(*JOIN, files=FILES).stdout
    assert command("url-join", "url", "-", "homepage", "medias.csv", stdin=TWEETS).stdout == expected
    assert command("url-join", "url", "tweets.csv", "homepage", "-", stdin=MEDIAS).stdout == expected
    command(*JOIN, "-o", "out.tsv.gz")
    assert gzip.decompress((folder / "out.tsv.gz").read_bytes()).decode() == expected.replace(",", "\t")
    pl.read_csv("tweets.csv", infer_schema=False).write_parquet("tweets.parquet")
    assert command("url-join", "url", "tweets.parquet", "homepage", "medias.csv").stdout == expected
    command(*JOIN, "-o", "tweets.csv")
    assert (folder / "tweets.csv").read_text() == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-s url lemonde.fr/economie tweets.csv", [FIRST]),
        ("lemonde.fr -v -s url tweets.csv", [SECOND]),
        ("-u x.org,lemonde.fr/Sport", [SECOND, THIRD]),
        ("-s url --patterns medias.csv --pattern-column homepage tweets.csv", [FIRST, THIRD]),
        ("--patterns medias.csv -v", [SECOND]),
    ],
)
def test_filter(command, arguments, expected):
    assert command("filter", *arguments.split(), files=FILES, stdin=TWEETS).stdout.splitlines() == ["id,url", *expected]


def test_rank(command):
    files = {"a.csv": 'from,to,weight\n"x,1",hub,3\n"x,1",y,1\nlonely,\n', "b.tsv": "source\ttarget\nz\t hub\n"}
    result = command("rank", "a.csv", "b.tsv", "--unnormalized", files=files)
    assert result.stdout.splitlines() == ["id,rank", "hub,0.34125", "y,0.21375", '"x,1",0.15', "z,0.15"]
    assert "a.csv: 1 row skipped for lack of a source or a target: line 4" in result.stderr
    assert command("rank", "a.csv", "--weighted", "--unnormalized", "--top", 1).stdout == "id,rank\nhub,0.245625\n"


def test_rank_gives_the_published_ranks(command, shared):
    result = command("rank", "--unnormalized", shared / "identifiers/id_links_small.csv")
    assert result.stdout.splitlines()[1] == "PZSL 1848,7.6725"
    assert "line 2291" in result.stderr
    ours = {row["id"]: float(row["rank"]) for row in csv.DictReader(io.StringIO(result.stdout))}
    lines = (shared / "identifiers/rank_ids_small.csv").read_text().splitlines()
    published = [line.split(",", 1) for line in lines[1:]]
    assert sum(abs(ours.get(id.strip(), 0) - float(rank)) < 1e-6 for rank, id in published) == 996


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "url-join link tweets.csv homepage medias.csv",
            'tweets.csv: there is no column "link"; the columns are: "id", "url"',
        ),
        ("url-join url absent.csv homepage medias.csv", "absent.csv: "),
        ("url-join url empty.csv homepage medias.csv", "empty.csv: the file is empty"),
        ("url-join url cut.csv.gz homepage medias.csv", "cut.csv.gz: the file is truncated"),
        ("url-join url - homepage -", "only one file"),
        ("filter lemonde tweets.csv", "is not a prefix"),
        ("rank tweets.csv", "no column seems to hold the links' sources"),
        ("dwca-links tweets.csv", "tweets.csv: not an archive"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_no_file(command, folder, arguments, message):
    files = {
        **FILES,
        "empty.csv": "",
        "cut.csv.gz": gzip.compress((TWEETS + f"{FIRST}\n" * 100_000).encode())[:-30],
        "old.csv": "old",
    }
    assert message in command(*arguments.split(), "-o", "old.csv", files=files, status=1).stderr
    assert {path.name for path in folder.iterdir()} == set(files)
    assert (folder / "old.csv").read_text() == "old"


def start(*arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "linkweave", *arguments], **pipes)


def test_a_closed_pipe_ends_it_quietly(folder):
    (folder / "many.csv").write_text("url\n" + "a.fr/page\n" * 500_000)
    with start("filter", "a.fr", "many.csv") as process:
        assert process.stdout.readline() == b"url\n"
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_and_leaves_no_file(folder, number):
    with start("filter", "a.fr", "-o", "out.csv") as process:
        process.stdin.write(b"url\n" + b"a.fr/page\n" * 500_000)
        while not any(path.stat().st_size for path in folder.iterdir()):
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait(timeout=30) == 128 + number
        assert process.stderr.read() == b""
    assert not list(folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_reported(command):
    assert "/dev/full: No space left" in command(*JOIN, "-o", "/dev/full", files=FILES, status=1).stderr


def test_counts_are_drawn_as_bars_that_fit_the_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "33")
    chart = bars([("left\x1b", 3000), ("", 1000)])
    assert chart == f"left     3,000   75.0%  {'■' * 8}\n(empty)  1,000   25.0%  {'■' * 3}\n"
    assert bars([]) == ""


@pytest.mark.parametrize("name", ["pages.xls", "a folder"])
def test_a_bad_output_is_refused_before_the_work(command, folder, web, name):
    (folder / "a folder").mkdir()
    assert name in command("crawl", "a.example", "-o", name, status=2).stderr
    assert not web.requests


def test_a_corpus_is_told_how_to_read_and_writes_no_formula(command):
    files = {"sites.txt": "url^=1+1\na.example^ж\n".encode("koi8-r")}
    command("corpus", "add", "c.linkweave", "sites.txt", "--tags", "=1+1", "-d^", "--encoding=koi8-r", files=files)
    header, row = command("corpus", "entities", "c.linkweave").stdout.splitlines()
    assert header.endswith(",'=1+1")
    assert row.endswith(",ж")
