"""Join tables by longest URL prefix, crawl sites, and rank and analyse the links between entities.

Importing this package loads no dataframe library: each is imported by the first call that needs it.
"""

from typing import Any

from linkweave import scraper
from linkweave._drawing import plot_summaries
from linkweave._native import VERSION
from linkweave._tables import TextFile, read_table, write_table
from linkweave.corpus import Corpus
from linkweave.crawling import Crawl, crawl, resolve
from linkweave.dwca import dwca_links
from linkweave.errors import ColumnError, ConflictError, InputError, LinkweaveError, LinkweaveWarning
from linkweave.graph import Graph, GroupStats
from linkweave.join import url_join
from linkweave.matcher import Matcher
from linkweave.urls import actor, domain, find_urls, from_lru, normalize, stems, to_lru

__version__ = VERSION
__all__ = [
    "ColumnError",
    "ConflictError",
    "Corpus",
    "Crawl",
    "Graph",
    "GroupStats",
    "InputError",
    "LinkweaveError",
    "LinkweaveWarning",
    "Matcher",
    "TextFile",
    "actor",
    "crawl",
    "domain",
    "dwca_links",
    "find_urls",
    "from_lru",
    "normalize",
    "plot_summaries",
    "read_table",
    "resolve",
    "scraper",
    "stems",
    "to_lru",
    "url_join",
    "write_table",
]


def __getattr__(name: str) -> Any:
    """`demo` and `spark` are imported when they are first used."""
    if name in ("demo", "spark"):
        import importlib

        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
