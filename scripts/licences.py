"""Checks that every crate, Python package and npm package that we depend on has a permissive licence."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement

# MPL-2.0 asks only that changes to the covered files themselves be shared, and we make none.
ALLOWED = {
    "0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "CDLA-Permissive-2.0", "ISC", "MIT",
    "MIT-0", "MIT-CMU", "MPL-2.0", "PSF-2.0", "Unicode-3.0", "Unlicense", "Zlib",
}  # fmt: skip
#: For Python packages that give no SPDX expression.
ALLOWED_IN_WORDS = re.compile(r"\b(Apache|BSD|ISC|MIT|MPL|Python Software Foundation)\b")


class Dependency(NamedTuple):
    name: str
    licence: str | None
    is_allowed: bool


def is_allowed(expression: str) -> bool:
    """Whether an SPDX expression lets us choose only allowed licences."""
    expression = re.sub(r" WITH [\w.-]+", "", expression).replace("/", " OR ")
    # Each group in parentheses, the innermost first, is replaced by one name that is allowed or one that is not.
    while group := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(group[0], "MIT" if is_allowed(group[1]) else "refused")
    choices = [choice.split(" AND ") for choice in expression.split(" OR ")]
    return any(all(name.strip() in ALLOWED for name in names) for names in choices)


def crates() -> Iterator[Dependency]:
    listing = subprocess.check_output(["cargo", "metadata", "--locked", "--all-features", "--format-version", "1"])
    for crate in json.loads(listing)["packages"]:
        yield Dependency(crate["name"], crate["license"], is_allowed(crate["license"] or "none"))


def python_package(name: str) -> Dependency:
    about = metadata.metadata(name)
    if expression := about.get("License-Expression"):
        return Dependency(name, expression, is_allowed(expression))
    classifiers = [line for line in about.get_all("Classifier", []) if line.startswith("License")]
    # The field "License" may hold a whole licence, whose name is near its start.
    words = " ".join(classifiers) or about.get("License", "")[:200]
    return Dependency(name, words, bool(ALLOWED_IN_WORDS.search(words)))


def python_packages() -> Iterator[Dependency]:
    """linkweave with the extras that users install, and all that they require."""
    pending = [("linkweave", ["", "duckdb", "notebook", "pandas", "spark"])]
    seen = set()
    while pending:
        name, extras = pending.pop()
        yield python_package(name)
        for needed in map(Requirement, metadata.requires(name) or []):
            applies = not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras)
            if applies and needed.name not in seen:
                seen.add(needed.name)
                pending.append((needed.name, ["", *needed.extras]))


def npm_packages() -> Iterator[Dependency]:
    """The packages that were installed to build the explorer."""
    store = Path(__file__).resolve().parents[1] / "py/explorer/node_modules/.deno"
    manifests = [*store.glob("*/node_modules/*/package.json"), *store.glob("*/node_modules/@*/*/package.json")]
    if not manifests:
        sys.exit("the explorer's packages are not installed: run python py/explorer/bundle.py")
    for manifest in {path.resolve() for path in manifests}:
        about = json.loads(manifest.read_text(encoding="utf-8"))
        yield Dependency(about["name"], about.get("license"), is_allowed(about.get("license", "none")))


def main() -> int:
    dependencies = [*crates(), *python_packages(), *npm_packages()]
    refused = [dependency for dependency in dependencies if not dependency.is_allowed]
    print(f"{len(dependencies)} dependencies, {len(refused)} refused")
    for dependency in refused:
        print(f"{dependency.name}: {dependency.licence}")
    return 1 if refused else 0


if __name__ == "__main__":
    sys.exit(main())
