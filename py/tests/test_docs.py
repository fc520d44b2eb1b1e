"""The manual's examples run, and say what is true."""

import doctest
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import linkweave as lw
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def check_with(script, *arguments):
    command = [sys.executable, "-X", "utf8", ROOT / "scripts" / script, "--check", *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stdout + result.stderr


# Spark's page runs with Spark's tests.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page.name != "spark.md"], ids=lambda page: page.name
)
def test_examples_run_and_print_what_is_shown(page):
    check_with("manual.py", page)


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("*/README.md"), *ROOT.glob("docs/notebooks/*.ipynb")]:
        for path, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_commands_of_the_first_notebook(folder, command):
    shutil.copytree(ROOT / "docs/data", folder, dirs_exist_ok=True)
    cells = json.loads((ROOT / "docs/notebooks/1-shared-links.ipynb").read_text(encoding="utf-8"))["cells"]
    for line in cells[-1]["source"]:
        if line.startswith("linkweave "):
            output = ""
            for step in line.split(" | "):
                output = command(*shlex.split(step)[1:], stdin=output).stdout
    assert "riverwatch.example,29" in output


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="argparse words its help otherwise from Python 3.13 on")
def test_the_reference_is_up_to_date():
    check_with("reference.py")


def test_results_describe_all_their_attributes(folder):
    with lw.demo.start() as web, lw.Corpus("results.linkweave") as corpus:
        crawl = lw.crawl("free-river.example", depth=0, delay=0)
        corpus.crawl(corpus.add(["free-river.example", "valley-hydro.example"]), delay=0)
        graph = corpus.graph()
        first_crawl = corpus.at(datetime.now(UTC))
        corpus.crawl(refresh=True, delay=0)
        for result in [web, crawl, graph, graph.group_stats("name"), first_crawl, corpus.changes(first_crawl)]:
            kind = type(result)
            for name in [*getattr(result, "__dict__", ()), *getattr(kind, "_fields", ())]:
                assert name.startswith("_") or f"{name}:" in kind.__doc__, (kind, name)


@pytest.mark.parametrize("module", [lw.urls, lw.matcher, lw.graph])
def test_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_table_of_rules():
    rules = re.findall(
        r"\| `(\S+)` \| `(\S+)` \| `(\S+)` \|$", (ROOT / "docs/matching.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert len(rules) > 10
    for prefix, inside, outside in rules:
        assert lw.Matcher([prefix]).match([inside, outside]) == [0, None], prefix


def test_the_first_job(capsys):
    runpy.run_path(str(ROOT / "docs/first_job.py"))
    assert "Daily Ledger" in capsys.readouterr().out
