"""A page of the demo web."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

#: A link's address and its text.
Link = tuple[str, str]


class Page(NamedTuple):
    body: str
    status: int = 200
    location: str = ""
    media_type: str = "text/html; charset=utf-8"
    #: Whether the first request for the page gets the status 429.
    is_rate_limited: bool = False


NOT_FOUND = Page("<title>Not found</title>", 404)
UNAVAILABLE = Page("<title>Down for maintenance</title>", 503)


class Article(NamedTuple):
    """What a page says and whom it cites, before it is written as HTML."""

    site: str
    title: str
    paragraphs: Sequence[str]
    menu: Sequence[Link] = ()
    links: Sequence[Link] = ()

    def page(self, date: str) -> Page:
        """`date` goes in the footer."""
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.paragraphs)
        return Page(
            f"<!doctype html><html lang=en><title>{escape(self.title)} | {escape(self.site)}</title>"
            f"<nav><ul>{_anchors(self.menu)}</ul></nav>"
            f"<main><h1>{escape(self.title)}</h1>{text}<ul>{_anchors(self.links)}</ul></main>"
            f"<footer>{escape(self.site)} is invented. Last updated on {date}.</footer>"
        )


def _anchors(links: Iterable[Link]) -> str:
    return "".join(f'<li><a href="{escape(url)}">{escape(text)}</a>' for url, text in links)
