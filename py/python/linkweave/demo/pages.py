"""A page of the demo web."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple


class Page(NamedTuple):
    body: str
    status: int = 200
    location: str = ""
    media_type: str = "text/html; charset=utf-8"
    #: The first request is refused as one too many.
    is_rate_limited: bool = False


def anchors(links: Iterable[tuple[str, str]]) -> str:
    return "".join(f'<li><a href="{escape(url)}">{escape(text)}</a>' for url, text in links)


def article(
    site: str, title: str, paragraphs: Iterable[str], menu: Iterable[tuple[str, str]], links: Iterable[tuple[str, str]]
) -> Page:
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return Page(
        f"<!doctype html><html lang=en><title>{escape(title)} | {escape(site)}</title>"
        f"<nav><ul>{anchors(menu)}</ul></nav>"
        f"<main><h1>{escape(title)}</h1>{text}<ul>{anchors(links)}</ul></main>"
        f"<footer>Copyright © 2026 {escape(site)}</footer>"
    )
