"""Join tables by longest URL prefix, crawl sites, and rank and analyse the links between entities.

Importing this package loads no dataframe library. Each library is imported by the first call that needs it.
"""

import importlib
from typing import TYPE_CHECKING, Any

from linkweave._native import VERSION

if TYPE_CHECKING:
    from linkweave import scraper
    from linkweave._drawing import plot_summaries
    from linkweave._tables import TextFile, read_table, write_table
    from linkweave.corpus import Changes, Corpus, CorpusAt
    from linkweave.crawling import Crawl, crawl, resolve
    from linkweave.dwca import dwca_links
    from linkweave.errors import ColumnError, ConflictError, InputError, LinkweaveError, LinkweaveWarning
    from linkweave.graph import Graph, GroupStats
    from linkweave.join import url_join
    from linkweave.matcher import Matcher
    from linkweave.urls import actor, domain, find_urls, from_lru, normalize, stems, to_lru
    from linkweave.warc import warc_links, warc_pages

__version__ = VERSION
__all__ = [
    "Changes",
    "ColumnError",
    "ConflictError",
    "Corpus",
    "CorpusAt",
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
    "warc_links",
    "warc_pages",
    "write_table",
]

#: The public names in each module. A module is imported when one of them is first used, so that commands start quickly.
_MODULES = {
    "_drawing": ["plot_summaries"],
    "_tables": ["TextFile", "read_table", "write_table"],
    "corpus": ["Changes", "Corpus", "CorpusAt"],
    "crawling": ["Crawl", "crawl", "resolve"],
    "dwca": ["dwca_links"],
    "errors": ["ColumnError", "ConflictError", "InputError", "LinkweaveError", "LinkweaveWarning"],
    "graph": ["Graph", "GroupStats"],
    "join": ["url_join"],
    "matcher": ["Matcher"],
    "urls": ["actor", "domain", "find_urls", "from_lru", "normalize", "stems", "to_lru"],
    "warc": ["warc_links", "warc_pages"],
    "demo": [],
    "scraper": [],
    "spark": [],
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    for module, names in _MODULES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__", "demo", "spark"})
