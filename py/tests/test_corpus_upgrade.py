"""Upgrading a corpus of format 1, when the process is killed, the disk is full or the file cannot be written."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import linkweave as lw
import pytest
from conftest import ROOT
from test_limits import run_with_limits

PAGES = 20_000
NOBODY = 65534


@pytest.fixture
def old(folder):
    """The corpus that a release wrote, with many more pages in its first job."""
    path = folder / "old.linkweave"
    shutil.copy(ROOT / "py/tests/data/format-1.linkweave", path)
    with closing(sqlite3.connect(path)) as db, db:
        for page in range(100, 100 + PAGES):
            db.execute("INSERT INTO pages VALUES (?, ?)", (page, f"http://a.example/many/{page}"))
            visit = (page, page, (2).to_bytes(4, "little"))
            db.execute("INSERT INTO visits VALUES (?, ?, 1, 'page', 200, 0, 1, ?, NULL, 5, 1, NULL)", visit)
            db.execute("INSERT INTO contents VALUES (?, 'Title', 'anchor', ?)", (page, os.urandom(200).hex()))
    return path


def format_of(path):
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        return db.execute("PRAGMA user_version").fetchone()[0]


def check_whole(path):
    with lw.Corpus(path, quiet=True) as corpus:
        assert corpus.pages(search="/many/")["text"].str.len_chars().to_list() == [400] * PAGES
        assert corpus.graph("all").links().rows()[0] == (1, 2, PAGES + 2)
        corpus.undo()
    assert format_of(path) == 3


def test_a_killed_upgrade_loses_nothing(old):
    size = old.stat().st_size
    with subprocess.Popen([sys.executable, "-c", f"import linkweave; linkweave.Corpus({str(old)!r})"]) as process:
        while old.stat().st_size == size and process.poll() is None:
            time.sleep(0.001)
        process.kill()
    assert old.stat().st_size > size
    check_whole(old)


def test_a_full_disk_leaves_the_file_of_format_1(old):
    before = old.read_bytes()
    result = run_with_limits("corpus", "tag", old, "1", "seen", file_bytes=len(before) + 100_000)
    assert "nothing was changed" in result.stderr
    assert format_of(old) == 1
    assert old.read_bytes() == before
    check_whole(old)


@contextmanager
def without_privileges():
    """Acts as the user "nobody" if the tests run as root, because file permissions do not stop root."""
    user = os.geteuid()
    os.seteuid(NOBODY if user == 0 else user)
    try:
        yield
    finally:
        os.seteuid(user)


def test_a_file_that_cannot_be_written_is_read_through_a_copy(old):
    # Any user may enter this folder, unlike the test's own.
    with tempfile.TemporaryDirectory() as shared:
        Path(shared).chmod(0o755)
        path = Path(shutil.copy(old, shared))
        path.chmod(0o444)
        with without_privileges():
            with lw.Corpus(path, quiet=True) as writer, pytest.raises(PermissionError):
                writer.tag(1, "seen")
            corpus = lw.Corpus(path, quiet=True)
        assert corpus.overview()["crawled_pages"].item() == PAGES + 3
        assert path.read_bytes() == old.read_bytes()

        path.chmod(0o644)
        with lw.Corpus(path, quiet=True) as owner:
            owner.rename(1, "Renamed")
        assert "Renamed" in corpus.entities()["name"]
        corpus.close()
