"""From a DataFrame of links to numbered nodes and edges."""

from __future__ import annotations

from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from linkweave._feedback import counted, warn
from linkweave.graph import LinkColumns
from linkweave.spark.checkpoints import Checkpoints
from linkweave.spark.pairs import TABLE_NAME, check_cells, distinct_pairs

LINKS_PER_TASK = 2_000_000
#: A node with this many links or fewer is never a hub.
MIN_HUB_LINKS = 1000


class Numbered(NamedTuple):
    #: `id`, `node`, and whether it `cites` and `is_cited`.
    nodes: DataFrame
    #: `source`, `target`, the `share` of the source's rank that it carries, `source_is_cited`, `target_cites`.
    edges: DataFrame
    node_count: int
    edge_count: int
    #: The nodes with more links than one task should have, of which there are few.
    hubs: list[int]
    tasks: int


def number(links: DataFrame, columns: LinkColumns, checkpoints: Checkpoints) -> Numbered:
    """Give each identifier a number. Identifiers are compared whole, and never by a hash."""
    pairs = checkpoints.save(distinct_pairs(links, columns))
    has_both_ends = F.col("source").isNotNull() & F.col("target").isNotNull()
    totals: Any = pairs.agg(
        F.count_if(has_both_ends).alias("edges"),
        F.sum(F.when(~has_both_ends, F.col("rows"))).alias("skipped"),
        F.bool_or(has_both_ends & F.col("has_inexact_id")).alias("has_inexact_id"),
        F.min(F.when(has_both_ends, F.col("bad_weight"))).alias("bad_weight"),
    ).first()
    check_cells(totals.has_inexact_id, totals.bad_weight)
    if totals.skipped:
        warn(f"{TABLE_NAME}: {counted(totals.skipped, 'row')} skipped for lack of a source or a target")
    tasks = max(links.sparkSession.sparkContext.defaultParallelism, totals.edges // LINKS_PER_TASK)

    # Saving fixes the numbers, which would differ if they were computed again.
    nodes = checkpoints.save(_nodes(pairs.where(has_both_ends)))
    # A hub has over a quarter of the links that one task gets.
    hub_links = max(totals.edges // (4 * tasks), MIN_HUB_LINKS)
    hubs = nodes.where(F.col("degree") > hub_links).select("id", "node").collect()

    edges = checkpoints.save(_edges(pairs.where(has_both_ends), nodes, [hub.id for hub in hubs]))
    checkpoints.drop(pairs)
    return Numbered(nodes, edges, nodes.count(), totals.edges, [hub.node for hub in hubs], tasks)


def _nodes(pairs: DataFrame) -> DataFrame:
    sources = pairs.select(
        F.col("source").alias("id"), F.col("weight").alias("outflow"), F.lit(False).alias("is_cited")
    )
    ends = sources.union(pairs.select("target", F.lit(0.0), F.lit(True)))
    by_id = ends.groupBy("id").agg(
        F.sum("outflow").alias("outflow"), F.max("is_cited").alias("is_cited"), F.count("*").alias("degree")
    )
    return by_id.withColumns({"node": F.monotonically_increasing_id(), "cites": F.col("outflow") > 0})


def _edges(pairs: DataFrame, nodes: DataFrame, hub_ids: list[Any]) -> DataFrame:
    sources = nodes.select(
        F.col("id").alias("source"), F.col("node").alias("from"), "outflow", F.col("is_cited").alias("source_is_cited")
    )
    targets = nodes.select(F.col("id").alias("target"), F.col("node").alias("to"), F.col("cites").alias("target_cites"))
    joined = join_around_hubs(pairs.where(F.col("weight") > 0), sources, "source", hub_ids)
    joined = join_around_hubs(joined.drop("source"), targets, "target", hub_ids)
    share = (F.col("weight") / F.col("outflow")).alias("share")
    return joined.select(
        F.col("from").alias("source"), F.col("to").alias("target"), share, "source_is_cited", "target_cites"
    )


def join_around_hubs(many: DataFrame, unique: DataFrame, key: str, hubs: list[Any]) -> DataFrame:
    """A join in which the rows of hubs stay where they are, so that no one task gets them all."""
    usual = unique.hint("merge")
    if not hubs:
        return many.join(usual, key)
    is_hub = F.col(key).isin(hubs)
    return many.where(~is_hub).join(usual, key).union(many.where(is_hub).join(F.broadcast(unique.where(is_hub)), key))
