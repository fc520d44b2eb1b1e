"""The same jobs on Spark DataFrames. It needs the `spark` extra, and linkweave on every worker."""

from linkweave._extras import needing

with needing("spark"):
    from linkweave.spark.join import domain, normalize, url_join
    from linkweave.spark.ranking import pagerank
    from linkweave.spark.reading import dwca_links

__all__ = ["domain", "dwca_links", "normalize", "pagerank", "url_join"]
