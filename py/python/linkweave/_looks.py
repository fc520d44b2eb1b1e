"""The options for the colours, the sizes and the positions of nodes, converted for the native code."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from linkweave._columns import as_text
from linkweave._extras import needing
from linkweave._settings import native_seed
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
    #: If the palette is a dict, the value that gets each of the colours.
    values: list[str] | None = None
    is_gradient: bool = False
    center: float | None = None
    node_scale: float | None = None
    seed: int = 0
    weighted: bool = False


def look_of(palette: Palette = None, *, seed: int = 0, **options: Any) -> Look:
    look = Look(seed=native_seed(seed), **options)
    _check_is_attribute("color", look.color, see_also="palette")
    _check_is_attribute("size", look.size, see_also="node_scale")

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


def _check_is_attribute(option: str, value: object, *, see_also: str) -> None:
    if not isinstance(value, str | None):
        raise TypeError(f"{option} must be the name of an attribute, not {value!r:.40}; see also {see_also}")


def _as_hex(color: Any) -> str:
    """Write a colour as `#rrggbb`. matplotlib is needed only for other spellings, such as "teal"."""
    if isinstance(color, str) and re.fullmatch(r"#[0-9a-fA-F]{6}", color):
        return color
    with needing("notebook"):
        from matplotlib.colors import to_hex
    try:
        return to_hex(color)
    except (TypeError, ValueError):
        raise LinkweaveError(f'{color!r} in the palette is not a colour, such as "#cc6677" or "teal"') from None
