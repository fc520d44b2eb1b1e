"""The manual's examples run, and say what is true."""

import ast
import doctest
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys

import linkweave as lw
import polars as pl
import pytest
from conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


# The demo web has a site that has moved and one that is gone. Spark's page runs with its tests.
@pytest.mark.filterwarnings("ignore:the crawl", "ignore:IN but not crawled")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python") and page.name != "spark.md"], ids=lambda page: page.name
)
def test_examples_run(page, folder, command, request):
    shutil.copytree(ROOT / "docs/data", folder / "docs/data")
    names = {}
    request.addfinalizer(lambda: "web" in names and names["web"].stop())
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), names)
    for line in "".join(blocks(page, "sh")).splitlines():
        if line.startswith("linkweave "):
            command(*shlex.split(line, comments=True)[1:])


@pytest.mark.parametrize("name", ["joining.md", "url-functions.md"])
def test_the_output_shown_is_the_real_one(name, folder, command, capsys):
    """A block of text after an example holds what it prints, and then the value of its last line."""
    shutil.copytree(ROOT / "docs/data", folder / "docs/data")
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    names = {}
    for language, code, shown in re.findall(r"```(python|sh)\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL):
        if language == "python":
            tree = ast.parse(code)
            last = ast.unparse(tree.body.pop()) if isinstance(tree.body[-1], ast.Expr) else "None"
            exec(ast.unparse(tree), names)
            value = eval(last, names)
            with pl.Config(tbl_width_chars=120):
                output = capsys.readouterr().err + ("" if value is None else f"{value}\n")
            assert not shown or output == shown
        elif shown:
            result = command(*shlex.split(code)[1:])
            assert result.stdout + result.stderr == shown


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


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
    made = subprocess.check_output([sys.executable, "-X", "utf8", ROOT / "scripts/reference.py"], encoding="utf-8")
    assert made == (ROOT / "docs/reference.md").read_text(encoding="utf-8")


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
