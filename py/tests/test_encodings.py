"""Nothing that is printed, read or written depends on the locale's encoding."""

import os
import subprocess
import sys

import linkweave as lw
import pytest
from conftest import ROOT
from linkweave.commands import SUBCOMMANDS

OWN_FOLDERS = (lw.__path__[0], str(ROOT / "docs"), str(ROOT / "scripts"))
LOCALES = {
    "a pipe on Windows": {"PYTHONIOENCODING": "cp1252"},
    "ASCII": {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
}


@pytest.fixture(params=LOCALES)
def python(request, folder):
    """Runs Python in a locale that is not UTF-8, and gives its standard output."""

    def run(*arguments):
        environment = os.environ | LOCALES[request.param]
        # These options warn of any text file that is opened with no encoding, whatever the file holds.
        options = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
        result = subprocess.run([sys.executable, *options, *arguments], env=environment, capture_output=True)
        messages = result.stderr.decode(errors="replace")
        assert result.returncode == 0, messages
        for line in messages.splitlines():
            assert not (line.startswith(OWN_FOLDERS) and "EncodingWarning" in line), line
        return result.stdout.decode("utf-8")

    return run


def test_the_first_job(python):
    assert "│ Daily Ledger" in python(ROOT / "docs/first_job.py")


def test_the_reference(python, folder):
    # The pages go to the test's folder, so that the real ones stay as they are.
    program = f"""
import pathlib, sys
sys.path.insert(0, {str(ROOT / "scripts")!a})
import reference
reference.FOLDER = pathlib.Path.cwd()
reference.main()
"""
    python("-B", "-c", program)
    assert "0, 1, 2…" in (folder / "graph-api.md").read_text(encoding="utf-8")


def test_the_help_of_every_command(python):
    program = f"""
import contextlib
from linkweave.commands import main
for name in {SUBCOMMANDS}:
    with contextlib.suppress(SystemExit):
        main([name, "--help"])
"""
    assert python("-c", program).count("usage: linkweave") == len(SUBCOMMANDS)


def test_a_result_that_the_native_code_prints(python, folder):
    # The row with no target brings a warning.
    (folder / "links.csv").write_text("source,target\nŁódź,東京\n大阪,\n", encoding="utf-8")
    assert python("-m", "linkweave", "rank", "links.csv", "--top", "1").startswith("id,rank\n東京,")


def test_a_result_that_python_prints(python, folder):
    (folder / "seeds.csv").write_text("site_id,site_name,site_url,news\n1,Łódź,a.example,http://a.example/x\n", "utf-8")
    (folder / "terms.csv").write_text("news\n東京\n", encoding="utf-8")
    plan = python("-m", "linkweave", "scrape", "seeds.csv", "terms.csv", "--dry-run")
    assert "Łódź" in plan
    assert "東京" in plan
