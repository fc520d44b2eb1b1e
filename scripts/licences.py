"""Fails if a crate, a Python package or an npm package that we depend on has no licence as free as linkweave's."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

# MPL-2.0 asks only that changes to the covered files themselves be shared, and we make none.
ALLOWED = {
    "0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "CC0-1.0", "CDLA-Permissive-2.0", "ISC", "MIT",
    "MIT-0", "MIT-CMU", "MPL-2.0", "PSF-2.0", "Unicode-3.0", "Unlicense", "Zlib",
}  # fmt: skip
#: For Python packages that give no SPDX expression.
ALLOWED_IN_WORDS = re.compile(r"\b(Apache|BSD|ISC|MIT|MPL|Python Software Foundation)\b")


def is_allowed(expression: str) -> bool:
    """Reads an SPDX expression, from its innermost parentheses outwards."""
    expression = re.sub(r" WITH [\w.-]+", "", expression).replace("/", " OR ")
    while group := re.search(r"\(([^()]*)\)", expression):
        expression = expression.replace(group[0], "MIT" if is_allowed(group[1]) else "no")
    return any(all(name.strip() in ALLOWED for name in choice.split(" AND ")) for choice in expression.split(" OR "))


def crates() -> Iterator[tuple[str, str, bool]]:
    listing = subprocess.check_output(["cargo", "metadata", "--locked", "--all-features", "--format-version", "1"])
    for crate in json.loads(listing)["packages"]:
        yield crate["name"], crate["license"], is_allowed(crate["license"] or "none")


def packages() -> Iterator[tuple[str, str, bool]]:
    pending, seen = [("linkweave", ["", "duckdb", "notebook", "pandas", "spark"])], set()
    while pending:
        name, extras = pending.pop()
        about = metadata.metadata(name)
        classifiers = [line for line in about.get_all("Classifier", []) if line.startswith("License")]
        words = " ".join(classifiers) or about.get("License", "")[:200]
        expression = about.get("License-Expression")
        yield name, expression or words, is_allowed(expression) if expression else bool(ALLOWED_IN_WORDS.search(words))
        for needed in map(Requirement, metadata.requires(name) or []):
            applies = not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras)
            if applies and needed.name not in seen:
                seen.add(needed.name)
                pending.append((needed.name, ["", *needed.extras]))


def npm_packages() -> Iterator[tuple[str, str, bool]]:
    """Those that building the explorer has installed."""
    store = Path(__file__).resolve().parents[1] / "py/explorer/node_modules/.deno"
    manifests = [*store.glob("*/node_modules/*/package.json"), *store.glob("*/node_modules/@*/*/package.json")]
    if not manifests:
        sys.exit("the explorer's packages are not installed: run python py/explorer/bundle.py")
    for manifest in {path.resolve() for path in manifests}:
        about = json.loads(manifest.read_text(encoding="utf-8"))
        yield about["name"], about.get("license"), is_allowed(about.get("license", "none"))


if __name__ == "__main__":
    found = [*crates(), *packages(), *npm_packages()]
    refused = [f"{name}: {licence}" for name, licence, allowed in found if not allowed]
    print(f"{len(found)} dependencies, {len(refused)} refused", *refused, sep="\n")
    sys.exit(bool(refused))
