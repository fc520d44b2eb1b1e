"""The manual's examples run, and say what is true."""

import doctest
import re
import runpy
import shlex
import shutil

import linkweave as lw
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_examples_run(page, folder, command):
    shutil.copytree(ROOT / "docs/data", folder / "docs/data")
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {})
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("linkweave "):
            command(*shlex.split(line, comments=True)[1:])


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
