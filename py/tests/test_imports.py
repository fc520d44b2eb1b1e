"""The package's modules depend on one another in one direction only."""

import ast
import graphlib
from pathlib import Path

import linkweave as lw
import pytest

PACKAGE = Path(lw.__file__).parent


def module_name(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def imports_in(source):
    """The package's modules that some code imports anywhere, even inside a function or only for type checking."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "this test cannot follow a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                is_module = submodule in MODULES or submodule == "linkweave._native"
                names.add(submodule if is_module else node.module)
    return names & MODULES.keys()


def test_hidden_imports_are_found():
    source = """
from linkweave import _native, scraper
if TYPE_CHECKING:
    from linkweave.graph import Graph
def draw():
    import linkweave.pictures.scene
"""
    assert imports_in(source) == {"linkweave.scraper", "linkweave.graph", "linkweave.pictures.scene"}


def test_no_modules_import_one_another_in_a_circle():
    imports = {name: imports_in(path.read_text(encoding="utf-8")) for name, path in MODULES.items()}
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        _, circle = error.args
        pytest.fail(" imports ".join(reversed(circle)))
