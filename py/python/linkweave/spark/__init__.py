"""The same jobs on Spark DataFrames. It needs the `spark` extra, and linkweave on every worker."""

from linkweave._extras import needing

with needing("spark"):
    from linkweave.spark.functions import actor, domain, find_urls, from_lru, match, normalize, stems, to_lru
    from linkweave.spark.join import url_join
    from linkweave.spark.ranking import pagerank
    from linkweave.spark.reading import dwca_links, warc_links

__all__ = [
    "actor",
    "domain",
    "dwca_links",
    "find_urls",
    "from_lru",
    "match",
    "normalize",
    "pagerank",
    "stems",
    "to_lru",
    "url_join",
    "warc_links",
]
