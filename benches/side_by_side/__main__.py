"""Runs the suites that the command line names, and prints their table."""

import argparse
import sys
from pathlib import Path

from side_by_side import (
    archives,
    common_crawl,
    corpora,
    crawls,
    explorer,
    graphs,
    growth,
    joins,
    matching,
    measures,
    passages,
    posts,
    spark,
    studies,
    url_functions,
    warcs,
    words,
    writing,
)
from side_by_side.measure import machine, print_table

ROOT = Path(__file__).resolve().parents[2]
MODULES = [
    joins,
    matching,
    url_functions,
    posts,
    writing,
    archives,
    warcs,
    common_crawl,
    graphs,
    measures,
    growth,
    crawls,
    corpora,
    studies,
    words,
    explorer,
    passages,
    spark,
]
SUITES = {name: suite for module in MODULES for name, suite in module.SUITES.items()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description="Measure linkweave beside its peers.")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; all by default")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the folder of outside data")
    parser.add_argument("--urls", type=Path, help="your own CSV with a url column, used as it is")
    parser.add_argument("--entities", type=Path, help="your own CSV with a prefix column, one prefix to a row")
    parser.add_argument("--work", type=Path, default=ROOT / "benches/work", help="where workloads go: some 8 GB")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    return options


def main() -> None:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)

    sys.stdout.reconfigure(encoding="utf-8")
    print(machine(), end="\n\n")
    print_table(row for name in options.suites or SUITES for row in SUITES[name](options))


if __name__ == "__main__":
    main()
