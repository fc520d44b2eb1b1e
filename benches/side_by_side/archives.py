"""Links from Darwin Core archives of several shapes, beside a query in polars."""

import shutil
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import linkweave as lw
import numpy as np
import polars as pl

from side_by_side.measure import Row, call

#: The usual terms, each with the start of its values.
TERMS = {
    "occurrenceID": "urn:catalog:MCZ:Herp:",
    "catalogNumber": "R-",
    "collectionCode": "Herp ",
    "associatedMedia": "https://media.example.org/specimen_images/",
    "scientificNameID": "urn:lsid:marinespecies.org:taxname:",
    "ownerInstitutionCode": "MCZ",
    "associatedSequences": "https://www.ncbi.nlm.nih.gov/nuccore/AB",
    "bibliographicCitation": "Museum of Comparative Zoology, Harvard University. Record ",
    "associatedOccurrences": "urn:catalog:MCZ:Ich:",
    "identificationReferences": "doi:10.1000/",
    "namePublishedIn": "Bull. Mus. Comp. Zool. ",
    "relatedResourceID": "ark:/65665/",
}
#: Values for the columns that hold no link.
FILLERS = ["PRESERVED_SPECIMEN", "1987-04-12", "42.3785", "Québec", "7", "Bufo bufo (Linnaeus, 1758)", "false", "US"]
#: So many records are made and written at a time.
BATCH = 50_000


class Shape(NamedTuple):
    records: int
    columns: int
    #: The share of cells that have a value.
    filled: float
    is_quoted: bool = False
    is_zipped: bool = False

    def __str__(self) -> str:
        text = f"{self.records:,} records, {self.columns} columns, {self.filled:.0%} filled"
        if self.is_quoted:
            text += ", quoted"
        if self.is_zipped:
            text += ", zipped"
        return text


SHAPES = [
    Shape(500_000, 200, 0.4),
    Shape(500_000, 200, 0.05),
    Shape(250_000, 200, 1.0),
    Shape(250_000, 200, 0.4, is_quoted=True),
    Shape(250_000, 200, 0.4, is_zipped=True),
    Shape(3_000_000, 5, 0.9),
]


def records(shape: Shape, first: int, count: int) -> pl.DataFrame:
    """Some records. The terms are scattered among the other columns, in the same order for every batch."""
    rng = np.random.default_rng(first)
    terms = list(TERMS)[: shape.columns - 1]
    names = terms + [f"other{number}" for number in range(shape.columns - 1 - len(terms))]
    cells = {"id": pl.Series(np.arange(first, first + count) + 10**9).cast(pl.String)}
    for position in np.random.default_rng(0).permutation(len(names)):
        name = names[position]
        if name in TERMS:
            values = TERMS[name] + pl.Series(rng.integers(0, 10**6, count)).cast(pl.String)
        else:
            values = pl.Series(FILLERS).gather(rng.integers(0, len(FILLERS), count))
        cells[name] = values.set(pl.Series(rng.random(count) >= shape.filled), None)
    return pl.DataFrame(cells)


def workload(options: Namespace, shape: Shape) -> Path:
    folder = options.work / "archive"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()

    separator = "," if shape.is_quoted else "\t"
    style = "always" if shape.is_quoted else "never"
    with (folder / "occurrence.txt").open("wb") as out:
        for first in range(0, shape.records, BATCH):
            rows = records(shape, first, min(BATCH, shape.records - first))
            rows.write_csv(out, include_header=first == 0, separator=separator, quote_style=style)

    dialect = 'fieldsTerminatedBy=","' if shape.is_quoted else r'fieldsTerminatedBy="\t" fieldsEnclosedBy=""'
    fields = "".join(
        f'<field index="{index}" term="{name}"/>' for index, name in enumerate(rows.columns) if name != "id"
    )
    (folder / "meta.xml").write_text(
        f'<archive><core {dialect} ignoreHeaderLines="1"><files><location>occurrence.txt</location></files>'
        f'<id index="0"/>{fields}</core></archive>',
        encoding="utf-8",
    )
    return Path(shutil.make_archive(str(folder), "zip", folder)) if shape.is_zipped else folder


def by_polars(archive: Path, shape: Shape, engine: str) -> pl.DataFrame:
    """The same links, in another order. It splits no lists, trims nothing and names no records, so it does less."""
    source: Path | bytes = archive / "occurrence.txt"
    if shape.is_zipped:
        with zipfile.ZipFile(archive) as packed:
            source = packed.read("occurrence.txt")
    separator = "," if shape.is_quoted else "\t"
    quote = '"' if shape.is_quoted else None
    rows = pl.scan_csv(source, separator=separator, quote_char=quote, infer_schema=False)
    terms = list(TERMS)[: shape.columns - 1]
    links = rows.select("id", *terms).unpivot(index="id").filter(pl.col("value") != "")
    return links.select(start_id="id", link_rel=pl.lit("refers"), end_id="value").collect(engine=engine)


def compare(archive: Path, shape: Shape) -> Row:
    cost, ours = call(partial(lw.dwca_links, archive))
    runs = [call(partial(by_polars, archive, shape, engine)) for engine in ("in-memory", "streaming")]
    their_cost, theirs = min(runs, key=lambda run: run[0])
    assert ours.hash_rows().sort().equals(theirs.hash_rows().sort())
    peer = f"polars {version('polars')}, `scan_csv` and `unpivot`"
    return Row(f"`dwca_links`, {shape}", cost, peer, their_cost, f"the same {ours.height:,} links")


def dwca(options: Namespace) -> Iterator[Row]:
    for shape in SHAPES:
        yield compare(workload(options, shape), shape)


SUITES = {"dwca": dwca}
