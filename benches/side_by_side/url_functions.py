"""The functions of one URL on a column, beside the fastest function of URLs that polars has a plug-in for."""

from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version

import linkweave as lw
import polars as pl

from side_by_side.joins import read, workload
from side_by_side.measure import Row, call


def url_functions(options: Namespace) -> Iterator[Row]:
    from polars_tldextract import registrable_domain

    frame = read(workload(options)[0], "url").rechunk()
    urls = frame["url"]
    theirs, domains = call(lambda: frame.select(registrable_domain("url", include_private=True)).to_series(), times=5)
    peer = f"polars-tldextract {version('polars-tldextract')}, `registrable_domain`"
    # Every 97th value is checked against the function of one URL.
    sample = pl.int_range(0, len(urls), 97, eager=True)
    for function in (lw.domain, lw.normalize, lw.actor, lw.to_lru, lw.stems, lw.from_lru):
        column = lw.to_lru(urls) if function is lw.from_lru else urls
        cost, values = call(lambda function=function, column=column: function(column), times=5)
        pairs = [pair for pair in zip(column[sample], values[sample].to_list(), strict=True) if pair[1] is not None]
        assert len(pairs) > 0.99 * len(sample) and all(function(text) == value for text, value in pairs)
        answer = f"{values.count():,} values"
        if function is lw.domain:
            agreement = values.eq_missing(domains).mean()
            assert agreement > 0.99, agreement
            answer += f", {agreement:.1%} alike"
        yield Row(f"`{function.__name__}`, polars column", cost, peer, theirs, answer)


SUITES = {"url-functions": url_functions}
