"""Past a limit the refusal is quick and clear, and a full disk or an interrupt leaves nothing half-written."""

import gzip
import signal
import subprocess
import sys
import tarfile
import time
import zipfile

import linkweave as lw
import openpyxl
import pytest
from web import links

resource = pytest.importorskip("resource", reason="caps on memory and file size need Unix")
META = '<archive><core><files><location>core.csv</location></files><id index="0"/></core></archive>'
MEGABYTE = 2**20


def run_with_limits(*arguments, file_bytes=resource.RLIM_INFINITY):
    """Runs the command with 1 GB of memory and 20 s of processor time."""

    def cap():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for kind, limit in [
            (resource.RLIMIT_DATA, 2**30),
            (resource.RLIMIT_CPU, 20),
            (resource.RLIMIT_FSIZE, file_bytes),
        ]:
            resource.setrlimit(kind, (limit, limit))

    result = subprocess.run(
        [sys.executable, "-B", "-m", "linkweave", *arguments], preexec_fn=cap, capture_output=True, text=True
    )
    assert result.returncode in (0, 1) and "Traceback" not in result.stderr, result.stderr
    return result


def write_bomb(file, megabytes=300):
    for _ in range(megabytes):
        file.write(b"1,a\n" * (MEGABYTE // 4))


def test_one_oversized_url_does_not_stop_a_join(folder):
    (folder / "urls.csv").write_text(f"url\nhttp://a.fr/{'x' * 5 * MEGABYTE}\nhttp://a.fr/\n")
    result = run_with_limits("filter", "-s", "url", "a.fr", "urls.csv")
    assert result.stdout == "url\nhttp://a.fr/\n" and "1 unreadable" in result.stderr


def test_an_endless_row(folder):
    (folder / "links.csv.gz").write_bytes(
        gzip.compress(b'source,target\na,b\nc,"') + gzip.compress(b"x" * MEGABYTE) * 4000
    )
    assert "line 3" in run_with_limits("rank", "links.csv.gz").stderr


def test_deep_xml(folder):
    (folder / "meta.xml").write_text("<archive>" + "<a>" * 1_000_000)
    assert "limit" in run_with_limits("dwca-links", "meta.xml").stderr


def test_archives_and_workbooks_that_expand_without_bound(folder):
    with zipfile.ZipFile("bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("meta.xml", META)
        with archive.open("core.csv", "w") as core:
            write_bomb(core)
    member = tarfile.TarInfo("core.csv")
    member.size = 2000 * MEGABYTE
    (folder / "bomb.tar.gz").write_bytes(gzip.compress(member.tobuf()) + gzip.compress(bytes(MEGABYTE)) * 2000)
    openpyxl.Workbook().save("bomb.xlsx")
    with zipfile.ZipFile("bomb.xlsx", "a", zipfile.ZIP_DEFLATED) as book, book.open("xl/more.xml", "w") as strings:
        write_bomb(strings, megabytes=150)
    for name in ("bomb.zip", "bomb.tar.gz", "bomb.xlsx"):
        assert "expands past the limit" in run_with_limits("rank", name).stderr


def test_deep_and_wide_pages_are_extracted(folder):
    (folder / "data/all_htmls").mkdir(parents=True)
    pages = ["<div>" * 200_000 + "spam", "<b>" * 600 + "</x><p>" * 50_000 + "spam", "<p>spam" + "。好" * 200_000]
    numbered = ",".join(
        f'"{id}": {{"url": "http://a.example/{id}", "html": "{html}"}}' for id, html in enumerate(pages)
    )
    (folder / "data/all_htmls/a_A.json").write_text(f'{{"site-name": "A", "pages": {{{numbered}}}}}', encoding="utf-8")
    (folder / "terms.csv").write_text("terms\nspam\n")
    run_with_limits("extract", "data", "--main")
    assert "3 passages" in run_with_limits("refine", "data", "terms.csv").stderr


def test_a_full_disk_leaves_the_older_file(folder):
    (folder / "links.csv").write_text("source,target\n" + "".join(f"{n},{n + 1}\n" for n in range(20_000)))
    (folder / "ranks.csv").write_text("older")
    assert (
        "ranks.csv: File too large"
        in run_with_limits("rank", "links.csv", "-o", "ranks.csv", file_bytes=100_000).stderr
    )
    assert sorted(path.name for path in folder.iterdir()) == ["links.csv", "ranks.csv"]
    assert (folder / "ranks.csv").read_text() == "older"


def test_a_full_disk_leaves_the_corpus_as_it_was(corpus, folder):
    corpus.add("a.example")
    (folder / "page.html").write_text(links(*(f"http://site{n}.example/" for n in range(5000))))
    result = run_with_limits("corpus", "add-page", corpus.path, "a.example", "page.html", file_bytes=100_000)
    assert "nothing was changed" in result.stderr
    with lw.Corpus(corpus.path) as again:
        assert len(again.entities("all")) == len(again.history()) == 1


def test_an_interrupt_leaves_no_file(folder):
    arguments = [sys.executable, "-m", "linkweave", "filter", "-s", "url", "a.fr", "-", "-o", "out.csv"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"url\n" + b"http://a.fr/\n" * 500_000)
        while not list(folder.iterdir()):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    assert not list(folder.iterdir())
