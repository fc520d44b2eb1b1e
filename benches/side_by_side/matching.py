"""Building matchers and matching, beside the url crate, ural and Python's own set."""

import random
import string
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import linkweave as lw
import polars as pl

from side_by_side.joins import read, workload
from side_by_side.measure import Cost, Row, call

#: Links of kinds that the table of sites must respell, and the prefix that each is under.
ALIASES = {
    "`x.com`": ("https://x.com/{name}/status/1790000000000000000?s=20", "twitter.com/{name}"),
    "`m.facebook.com`": ("https://m.facebook.com/{name}/posts/1790000000000000", "facebook.com/{name}"),
    "`blogspot.fr`": ("http://{blog}.blogspot.fr/2013/04/a-post.html", "{blog}.blogspot.com"),
    "`youtu.be`": ("https://youtu.be/{name}?si=Ab3dEf7h", "youtube.com/watch?v={name}"),
    "wrapped": ("https://l.facebook.com/l.php?u=https%3A%2F%2F{blog}.org%2Fa-page&h=AT0bCd", "{blog}.org"),
}


def word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randrange(4, 12)))


def million_prefixes(options: Namespace) -> tuple[Path, Path]:
    """Half a million sites, as many sections, and 2 million URLs: three in four are under a prefix drawn evenly."""
    urls = options.work / "even_urls.csv"
    entities = options.work / "million_prefixes.csv"
    if not urls.exists():
        rng = random.Random(0)
        hosts = [f"{word(rng)}{site}.{rng.choice(['com', 'com', 'org', 'fr', 'co.uk'])}" for site in range(500_000)]
        prefixes = hosts + [f"{rng.choice(hosts)}/{word(rng)}{section}" for section in range(500_000)]
        rng.shuffle(prefixes)
        pl.DataFrame({"prefix": prefixes}).write_csv(entities)
        starts = (rng.choice(prefixes) if rng.random() < 0.75 else f"{word(rng)}.net" for _ in range(2_000_000))
        texts = [f"https://{rng.choice(['', 'www.'])}{start}/{word(rng)}/2024/{word(rng)}.html" for start in starts]
        pl.DataFrame({"url": texts}).write_csv(urls)
    return urls, entities


class RustCosts(NamedTuple):
    batch: Cost
    loop: Cost
    parsing: Cost
    answer: str


def in_rust(urls: Path, entities: Path) -> RustCosts:
    """Times the crate's matcher, and checks its count against that of the Python package."""
    command = ["cargo", "run", "--quiet", "--release", "-p", "linkweave-benches", "--bin", "match_against_parse"]
    run = subprocess.run([*command, "--", urls, entities], stdout=subprocess.PIPE, check=True)
    matched, batch, loop, parsing = map(float, run.stdout.split())
    column = read(urls, "url")["url"]
    # A cell that holds several URLs is one URL to the crate's matcher, and null in a column.
    several = column.str.contains(r"(?i)[|\s]https?://").sum()
    assert 0 <= matched - lw.Matcher(read(entities, "prefix")["prefix"]).match(column).count() <= several
    return RustCosts(Cost(batch), Cost(loop), Cost(parsing), f"{matched:,.0f} matched")


def matcher(options: Namespace) -> Iterator[Row]:
    for name, files in [("", workload(options)), (", 1,000,000 prefixes", million_prefixes(options))]:
        costs = in_rust(*files)
        for method, cost in [("find_each", costs.batch), ("find", costs.loop)]:
            measure = f"`UrlMatcher::{method}`, one thread{name}"
            yield Row(measure, cost, "`url::Url::parse` alone", costs.parsing, costs.answer)


def aliases(options: Namespace) -> Iterator[Row]:
    urls, entities = workload(options)
    ordinary = read(urls, "url")["url"].head(1_000_000)
    listed = read(entities, "prefix")["prefix"]
    rng = random.Random(0)
    names = ["".join(rng.choices(string.ascii_letters, k=11)) for _ in range(10_000)]
    drawn = pl.Series(rng.choices(range(len(names)), k=len(ordinary)))
    for kind, (url, prefix) in ALIASES.items():
        # The list has every other account, and the platform's own prefix may take the rest.
        own = pl.Series([prefix.format(name=name, blog=name.lower()) for name in names[::2]])
        column = pl.Series([url.format(name=name, blog=name.lower()) for name in names]).gather(drawn)
        column = pl.Series(column.to_list())
        both = lw.Matcher(pl.concat([own, listed]))
        cost, found = call(lambda both=both, column=column: both.match(column), times=5)
        theirs, _ = call(lambda both=both: both.match(ordinary), times=5)
        is_listed = drawn % 2 == 0
        assert found.filter(is_listed).equals(drawn.filter(is_listed) // 2, check_names=False)
        answer = f"{is_listed.sum():,} go to their own prefix"
        yield Row(f"`Matcher.match`, {kind} links", cost, "linkweave, on ordinary URLs", theirs, answer)


# In a process of its own, so that the matcher cannot live in memory that something else has freed.
GROWTH = """
import sys, linkweave, polars, psutil
column = polars.read_csv(sys.argv[1])["prefix"].rechunk()
linkweave.Matcher(column.head(10))
before = psutil.Process().memory_info().rss
matcher = linkweave.Matcher(column)
print(psutil.Process().memory_info().rss - before)
"""


def building(options: Namespace) -> Iterator[Row]:
    _, entities = million_prefixes(options)
    prefixes = read(entities, "prefix")["prefix"].rechunk()
    cost, built = call(lambda: lw.Matcher(prefixes), times=5)
    theirs, distinct = call(lambda: set(prefixes.to_list()), times=5)
    assert len(built) == len(distinct) and built.match(prefixes).equals(pl.int_range(len(prefixes), eager=True))
    growth = int(subprocess.run([sys.executable, "-c", GROWTH, entities], stdout=subprocess.PIPE, check=True).stdout)
    answer = f"each prefix finds itself; {growth / len(prefixes):.0f} bytes a prefix"
    yield Row("`Matcher`, of 1,000,000 prefixes", cost, "`set(column.to_list())`", theirs, answer)


def column(options: Namespace) -> Iterator[Row]:
    from ural.lru import LRUTrie

    urls, entities = workload(options)
    column = read(urls, "url")["url"]
    prefixes = read(entities, "prefix")["prefix"]
    ours = lw.Matcher(prefixes)
    trie = LRUTrie()
    values = column.fill_null("").to_list()
    for position, prefix in enumerate(prefixes):
        trie.set(prefix, position)

    def match_with_ural(url: str) -> int | None:
        try:
            return trie.match(url)
        except ValueError:
            return None

    cost, matched = call(lambda: ours.match(column), times=5)
    theirs, their_matches = call(lambda: [match_with_ural(url) for url in values], times=2)
    # LRUTrie tells schemes and www apart, as our strict rules do.
    agreement = lw.Matcher(prefixes, strict=True).match(column).eq_missing(pl.Series(their_matches)).mean()
    assert agreement > 0.95, agreement
    answer = f"{matched.count():,} matched; {agreement:.1%} alike under `strict`"
    peer = f"ural {version('ural')}, `LRUTrie.match` in a loop"
    yield Row("`Matcher.match`, polars column", cost, peer, theirs, answer)


def short_columns(options: Namespace) -> Iterator[Row]:
    import pandas
    import pyarrow

    urls, entities = workload(options)
    ours = lw.Matcher(read(entities, "prefix")["prefix"])
    values = read(urls, "url")["url"].head(100_000).to_list()
    lists = [values[start : start + 100] for start in range(0, len(values), 100)]
    theirs, expected = call(lambda: [[ours.match(url) for url in short] for short in lists], times=7)
    kinds: dict[str, Any] = {"polars": pl.Series, "list": list, "pyarrow": pyarrow.array, "pandas": pandas.Series}
    for name, kind in kinds.items():
        columns = [kind(short) for short in lists]
        cost, found = call(lambda columns=columns: [ours.match(short) for short in columns], times=7)
        assert [pl.Series(short).to_list() for short in found] == expected
        each = Cost(cost.seconds / len(lists))
        their_each = Cost(theirs.seconds / len(lists))
        yield Row(f"`Matcher.match`, 100 rows, {name}", each, "100 calls on one URL", their_each, "the same")


SUITES = {"matcher": matcher, "aliases": aliases, "building": building, "column": column, "short": short_columns}
