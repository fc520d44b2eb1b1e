"""How nodes are to look, as the native code takes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from linkweave._columns import as_text
from linkweave._extras import needing
from linkweave.errors import LinkweaveError

#: Colours, a colour for each value, or the name of a matplotlib colour map.
Palette: TypeAlias = "str | Iterable[Any] | Mapping[Any, Any] | None"

#: A colour map with more colours than this is a gradient, and not a list of colours for groups.
MAX_LISTED = 32


class Look(NamedTuple):
    color: str | None = None
    size: str | None = None
    layout: bool | None = None
    colors: list[str] | None = None
    #: If there is one for each of the colours, the values that get them.
    values: list[str] | None = None
    is_gradient: bool = False
    center: float | None = None
    node_scale: float | None = None
    seed: int = 0
    weighted: bool = False


def look_of(palette: Palette = None, *, seed: int = 0, **options: Any) -> Look:
    look = Look(seed=seed % 2**64, **options)
    for name, value, instead in [("color", look.color, "palette"), ("size", look.size, "node_scale")]:
        if not isinstance(value, str | None):
            raise TypeError(f"{name} must be the name of an attribute, not {value!r:.40}; see also {instead}")
    if palette is None:
        return look
    if isinstance(palette, Mapping):
        values = [str(value).lower() if isinstance(value, bool) else as_text(value) or "" for value in palette]
        return look._replace(colors=[_as_hex(color) for color in palette.values()], values=values)
    if isinstance(palette, Iterable) and not isinstance(palette, str):
        return look._replace(colors=[_as_hex(color) for color in palette])

    with needing("notebook"):
        from matplotlib import colormaps
    try:
        colormap = colormaps.get_cmap(palette)
    except (TypeError, ValueError):
        kinds = 'a list of colours, a dict of values to colours, or a colour map such as "tab10" or "magma"'
        raise LinkweaveError(f"palette must be {kinds}, not {palette!r}") from None
    colors = [_as_hex(colormap(step)) for step in range(colormap.N)]
    return look._replace(colors=colors, is_gradient=colormap.N > MAX_LISTED)


def _as_hex(color: Any) -> str:
    """Only other spellings, such as "teal", need matplotlib."""
    if isinstance(color, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        return color
    with needing("notebook"):
        from matplotlib.colors import to_hex
    try:
        return to_hex(color)
    except (TypeError, ValueError):
        raise LinkweaveError(f'{color!r} in the palette is not a colour, such as "#cc6677" or "teal"') from None
