"""Prints the dependencies in pyproject.toml for pip, each pinned to the lowest version that is allowed."""

import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYPROJECT = Path(__file__).resolve().parents[1] / "pyproject.toml"


def floor_of(requirement: Requirement) -> str | None:
    for specifier in requirement.specifier:
        if specifier.operator in (">=", "~=", "=="):
            return specifier.version
    return None


def main() -> None:
    project = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))["project"]
    groups = {"dependencies": project["dependencies"], **project["optional-dependencies"]}
    for group, lines in groups.items():
        for line in lines:
            requirement = Requirement(line)
            # This line names another of our extras, whose dependencies are printed with that group.
            if requirement.name == project["name"]:
                continue
            floor = floor_of(requirement)
            if floor is not None:
                requirement.specifier &= f"=={floor}"
            elif group != "test":
                sys.exit(f"{line}, in {group}, has no lowest version")
            print(requirement)


if __name__ == "__main__":
    main()
