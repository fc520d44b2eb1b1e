"""The functions on URLs, with each kind of column."""

import os
import subprocess
import sys
from pathlib import Path

import linkweave as lw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

URLS = ["https://news.bbc.co.uk/a", None, "lemonde.fr"]
DOMAINS = ["bbc.co.uk", None, "lemonde.fr"]


@pytest.mark.parametrize(
    "column",
    [
        URLS,
        np.array(URLS, dtype=object),
        pl.Series("u", URLS),
        pl.Series("u", URLS, dtype=pl.Categorical),
        pd.Series(URLS, index=[7, 8, 9]),
        pd.Series(URLS, dtype="category"),
        pd.Series([URLS[0], float("nan"), URLS[2]], dtype=object),
        pa.array(URLS),
        pa.array(URLS).dictionary_encode(),
        pa.chunked_array([URLS[:1], URLS[1:]]),
    ],
)
def test_a_column_gives_a_column_of_its_kind(column):
    domains = lw.domain(column)
    assert isinstance(domains, pa.Array if isinstance(column, pa.Array) else type(column))
    values = domains.to_pylist() if hasattr(domains, "to_pylist") else list(domains)
    assert [None if pd.isna(value) else value for value in values] == DOMAINS
    if isinstance(column, pd.Series):
        assert domains.index.equals(column.index)


def test_expressions_and_empty_columns():
    frame = pl.DataFrame({"url": URLS}).select(domain=lw.domain(pl.col("url")), stems=lw.stems(pl.col("url")))
    assert frame.row(2) == ("lemonde.fr", ["s:http", "h:fr", "h:lemonde"])
    assert lw.to_lru([]) == lw.stems([]) == []
    assert lw.normalize(pl.Series([None])).to_list() == [None]


def test_unreadable_values():
    assert lw.domain("N/A") is lw.normalize("") is lw.to_lru(None) is None
    with pytest.raises(lw.InputError, match="mailto"):
        lw.to_lru("mailto:a@b.fr")
    with pytest.warns(lw.LinkweaveWarning, match='1 value .* row 40000, "N/A"'):
        assert lw.to_lru(["a.fr"] * 40_000 + ["N/A", ""])[-3:] == ["s:http|h:fr|h:a|", None, None]


def test_import_loads_no_heavy_library():
    code = "import sys, linkweave.commands; print({'polars', 'numpy', 'pandas', 'pyarrow', 'tqdm'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_name_can_be_the_first_that_is_used():
    code = """
import sys, linkweave
for name in [*linkweave.__all__, "errors", "corpus", "demo"]:
    for module in [module for module in sys.modules if module.startswith("linkweave") and "_native" not in module]:
        del sys.modules[module]
    import linkweave
    assert getattr(linkweave, name).__name__.endswith(name), name
    assert set(linkweave.__all__) <= set(dir(linkweave))
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("rows", [3, 2048, 2049, 70_000])
def test_short_and_long_columns_give_the_same_values_and_warnings(rows):
    urls = pl.Series([f"https://www.site{row % 50}.org/{row}" for row in range(rows - 1)] + ["N/A"])
    matcher = lw.Matcher([f"site{site}.org" for site in range(50)])
    assert matcher.match(urls).to_list() == [row % 50 for row in range(rows - 1)] + [None]
    with pytest.warns(lw.LinkweaveWarning, match=f"row {rows - 1}, ") as caught:
        assert lw.stems(urls)[-2:].to_list() == [lw.stems(urls[-2]), None]
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_starts_threads_of_its_own():
    code = """
import os, signal, sys, linkweave as lw
join = lambda: lw._native.Entities(lw._tables.source_of(sys.argv[1], ""), prefix="homepage")
entities = len(join())
if os.fork() == 0:
    signal.alarm(20)
    os._exit(len(join()) != entities)
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    medias = Path(__file__).parents[2] / "docs/data/medias.csv"
    subprocess.run([sys.executable, "-c", code, medias], check=True)
