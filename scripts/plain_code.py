"""Checks two habits of plain code that neither clippy nor ruff has a rule for.

A statement binds one name, unless it takes apart a value that is already a tuple. A loop is written as a loop.
The arguments are the files or folders to check. With none, it checks the whole project.
"""

import ast
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SEVERAL_BINDINGS = "give each binding a statement of its own"
# The comma tells a tuple from an expression in brackets, such as `(a + b).split()`.
RUST_TUPLE_LET = re.compile(r"\blet \([^=;]*\)(?:: [^=;]+)? =\s+\([^;]*,[^;]*\);")
RUST_FOR_EACH = re.compile(r"\.(?:try_)?for_each\(")
PARALLEL_ITERATOR = re.compile(r"par_|[Pp]arallel")


def is_one_tuple(expression: str) -> bool:
    """Whether the bracket that opens a Rust expression is the one that ends it."""
    depth = 0
    for character in expression[:-1]:
        depth += {"(": 1, ")": -1}.get(character, 0)
        if depth == 0:
            return False
    return True


def rust_faults(source: str) -> Iterator[tuple[int, str]]:
    for found in RUST_TUPLE_LET.finditer(source):
        value = found.group().partition("=")[2].strip().removesuffix(";")
        if is_one_tuple(value):
            yield source.count("\n", 0, found.start()) + 1, SEVERAL_BINDINGS
    for found in RUST_FOR_EACH.finditer(source):
        statement_start = source.rfind(";", 0, found.start()) + 1
        # rayon's iterators have no `for` loop.
        if not PARALLEL_ITERATOR.search(source, statement_start, found.start()):
            yield source.count("\n", 0, found.start()) + 1, "write a `for` loop"


def python_faults(source: str) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(source)):
        if (
            isinstance(node, ast.Assign)
            and isinstance(node.targets[0], ast.Tuple)
            and isinstance(node.value, ast.Tuple)
        ):
            yield node.lineno, SEVERAL_BINDINGS


def main(places: list[str]) -> int:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *places]
    names = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    checks = {".rs": rust_faults, ".py": python_faults}
    status = 0
    for name in names:
        path = Path(name)
        if path.suffix not in checks or not path.exists():
            continue
        for line, advice in checks[path.suffix](path.read_text(encoding="utf-8")):
            print(f"{name}:{line}: {advice}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
