"""Prints docs/reference.md, from the docstrings and from each command's --help."""

import contextlib
import inspect
import io
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

import linkweave as lw
from linkweave import commands


def entry(name: str, thing: Any, level: int) -> Iterator[str]:
    yield f"{'#' * level} `{name}`"
    if callable(thing) and not (inspect.isclass(thing) and issubclass(thing, BaseException)):
        parameters = [
            parameter.replace(annotation=inspect.Parameter.empty)
            for parameter in inspect.signature(thing).parameters.values()
            if parameter.name != "self"
        ]
        yield f"```text\n{name.rpartition('.')[2]}{inspect.Signature(parameters)}\n```"
    for paragraph in (inspect.getdoc(thing) or "").split("\n\n"):
        if paragraph.startswith("Args:"):
            yield "\n".join(
                f"- `{argument}`: {' '.join(about.split())}"
                for argument, about in re.findall(r"^    (\w+): (.*(?:\n        .*)*)", paragraph, re.MULTILINE)
            )
        else:
            yield f"```text\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph


def entries(module: Any, prefix: str) -> Iterator[str]:
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            continue
        yield from entry(f"{prefix}.{name}", thing, 3)
        for member, value in inspect.getmembers(thing) if inspect.isclass(thing) else ():
            own = getattr(value, "fget", value)
            if not member.startswith("_") and (getattr(own, "__module__", None) or "").startswith("linkweave"):
                yield from entry(f"{name}.{member}", value, 4)


def help_of(command: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        commands.main([command, "--help"])
    return text.getvalue()


def reference() -> str:
    os.environ["COLUMNS"] = "118"
    parts = ["# Reference", "Made by `python scripts/reference.py > docs/reference.md`."]
    for module, prefix in [(lw, "lw"), (lw.scraper, "lw.scraper"), (lw.spark, "lw.spark"), (lw.demo, "lw.demo")]:
        parts += [f"## `{module.__name__}`", *entries(module, prefix)]
    parts.append("## Commands")
    for command in commands.SUBCOMMANDS:
        parts += [f"### `linkweave {command}`", f"```text\n{help_of(command)}```"]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
