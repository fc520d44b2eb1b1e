"""Operations on series that polars lacks, at least in some of its versions."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


def is_polars_before(major: int, minor: int) -> bool:
    import polars as pl

    return tuple(map(int, pl.__version__.split(".")[:2])) < (major, minor)


def cut_into_lists(items: pl.Series, lengths: pl.Series) -> pl.Series:
    """Cut a series into lists of these lengths, which must add up to its length. A null length gives a null."""
    import polars as pl

    ends = lengths.cum_sum()
    return gather_items(items, pl.int_ranges(ends - lengths, ends, eager=True)).alias(items.name)


def gather_items(values: pl.Series, positions: pl.Series) -> pl.Series:
    """The values at these positions. Lists of positions give lists."""
    import polars as pl

    if not isinstance(positions.dtype, pl.List):
        # `gather` plans a query, which takes longer than matching a thousand URLs.
        return values[positions]
    return positions.list.eval(pl.element().map_batches(values.gather, values.dtype, is_elementwise=True))
