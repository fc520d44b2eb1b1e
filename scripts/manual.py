"""Runs the examples of the manual's pages, and writes what they print into the pages.

An example is a block of `python` or of `sh`. If a block of `text` follows it directly, that block holds its output:
what it prints, its warnings, and the value of its last line. A block of `console` is never run.
"""

import argparse
import ast
import contextlib
import difflib
import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import linkweave as lw
import polars as pl

ROOT = Path(__file__).resolve().parents[1]
EXAMPLE = re.compile(
    r"^```(?P<language>python|sh)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```\n)?", re.DOTALL | re.MULTILINE
)
#: The demo web has a site that has moved and one that is gone, so its crawls give these warnings.
EXPECTED_WARNINGS = ("the crawl", "IN but not crawled")


def show_warning(message: Warning | str, category: type[Warning], *_place: Any) -> None:
    print(f"{category.__name__}: {message}")


def run_python(code: str, names: dict[str, Any], output_is_shown: bool) -> str:
    """Runs the code as a notebook runs a cell."""
    tree = ast.parse(code)
    last_line = ast.unparse(tree.body.pop()) if isinstance(tree.body[-1], ast.Expr) else "None"
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("always" if output_is_shown else "error", lw.LinkweaveWarning)
        for start in EXPECTED_WARNINGS:
            warnings.filterwarnings("always", start)
        warnings.showwarning = show_warning
        exec(ast.unparse(tree), names)
        value = eval(last_line, names)
        if value is not None and output_is_shown:
            with pl.Config(tbl_width_chars=120):
                print(repr(value))
    return output.getvalue()


def run_commands(code: str) -> str:
    output = ""
    for line in code.splitlines():
        if not line.startswith("linkweave "):
            continue
        command = [sys.executable, "-X", "utf8", "-m", *shlex.split(line, comments=True)]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, check=False)
        if result.returncode != 0:
            raise RuntimeError(f"{line}\n{result.stderr}")
        output += result.stdout + result.stderr
    return output


def with_real_output(page: str) -> str:
    """Runs a page's examples in order, in a new folder that has the sample data."""
    names: dict[str, Any] = {}

    def run(example: re.Match[str]) -> str:
        is_shown = example["output"] is not None
        if example["language"] == "python":
            output = run_python(example["code"], names, is_shown)
        else:
            output = run_commands(example["code"])
        if not is_shown:
            return example.group()
        return page[example.start() : example.start("output")] + output + "```\n"

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, contextlib.chdir(folder):
        shutil.copytree(ROOT / "docs/data", "docs/data")
        try:
            return EXAMPLE.sub(run, page)
        finally:
            if "web" in names:
                names["web"].stop()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="+", type=Path)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a page shows other output")
    options = parser.parse_args()
    status = 0
    for path in options.pages:
        page = path.read_text(encoding="utf-8")
        real = with_real_output(page)
        if real == page:
            continue
        if options.check:
            sys.stdout.writelines(difflib.unified_diff(page.splitlines(True), real.splitlines(True), str(path), "real"))
            status = 1
        else:
            path.write_text(real, encoding="utf-8")
    return status


if __name__ == "__main__":
    sys.exit(main())
