"""The front end's bundle, and the HTML page that holds it."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
from html import escape
from pathlib import Path
from typing import Any


@functools.cache
def bundle(name: str) -> str:
    """`page.js` starts itself in a page, and `widget.js` is a module for anywidget."""
    path = Path(__file__).with_name("static") / name
    if not path.is_file():
        raise ImportError("the explorer was not built: install linkweave with pip, or run python py/explorer/bundle.py")
    return path.read_text(encoding="utf-8")


def page(title: str, map: dict[str, Any] | None = None) -> str:
    """Make a page that holds a map and needs nothing else, or with no map the page of `linkweave explore`."""
    script = bundle("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # Even if some text did become markup, it could run nothing and reach no host.
    policy = f"default-src 'none'; script-src 'sha256-{digest}'; img-src data:; base-uri 'none'; form-action 'none'"
    if map is None:
        policy += "; connect-src 'self'"
    # With no `<`, no text can end the element.
    data = json.dumps(map, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="same-origin">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{escape(title.encode(errors="replace").decode())}</title>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="map">{data}</script>
<script type="module">{script}</script>
"""
