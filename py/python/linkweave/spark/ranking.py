"""PageRank on DataFrames."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from linkweave import _defaults
from linkweave._columns import as_text, is_single, one_or_several
from linkweave._settings import whole_number_or_none
from linkweave._tables import Path
from linkweave.errors import LinkweaveError
from linkweave.graph import LinkColumns
from linkweave.spark.checkpoints import Checkpoints
from linkweave.spark.numbering import MIN_HUB_LINKS, Numbered, join_around_hubs, number

#: Dividing by the sum may double the error, which must then be within 1e-9.
TOLERANCE = 4e-10
MAX_ITERATIONS = 2000


def pagerank(
    links: DataFrame,
    damping: float = _defaults.DAMPING,
    normalized: bool = True,
    weighted: bool = False,
    top: int | None = None,
    *,
    personalization: Any = None,
    source: str | None = None,
    target: str | None = None,
    weight: str | Literal[False] | None = None,
    link_rel: str | Iterable[str] | None = None,
    directed: bool = True,
    checkpoint_dir: Path | None = None,
) -> DataFrame:
    """Rank the nodes of a DataFrame of links by PageRank.

    The options mean the same as in `Graph.from_links` and `Graph.pagerank`. The work is done at once. The sum of the
    errors of all ranks is at most 1e-9 of the sum of the ranks, or else the call fails.

    Args:
        links: A DataFrame with a source and a target in each row.
        checkpoint_dir: A folder for the steps of the computation. Every machine must be able to reach it, as with a
            folder on HDFS. By default it is the session's checkpoint folder, or a temporary folder if Spark runs on
            one machine. The files that the call puts there are removed afterwards.

    Returns:
        A DataFrame with the columns `id` and `rank`. The best node comes first, and equal ranks are ordered by id.
            It is kept on the executors, in two copies. Write it to a file if it must last longer than they do.
    """
    relations = None if link_rel is None else one_or_several(link_rel)
    if weighted and weight is False:
        # Repeated links still add up.
        weight = "linkweave weight"
        links = links.withColumn(weight, F.lit(1.0))
    columns = LinkColumns(source, target, weight or None, not weighted, relations, not directed)
    return rank_links(links, columns, damping, normalized, top, personalization, checkpoint_dir)[0]


def rank_links(
    links: DataFrame,
    columns: LinkColumns,
    damping: float,
    normalized: bool,
    top: int | None,
    personalization: Any,
    checkpoint_dir: Path | None,
) -> tuple[DataFrame, int, int]:
    """The ranks, and the numbers of nodes and of distinct links."""
    if not 0 <= damping < 1:
        raise LinkweaveError(f"the damping must be at least 0 and below 1, not {damping}")
    top = whole_number_or_none("top", top)
    shares = _shares(personalization)
    with Checkpoints(links.sparkSession, None if checkpoint_dir is None else os.fspath(checkpoint_dir)) as checkpoints:
        graph = number(links, columns, checkpoints)
        nodes = _with_base_ranks(graph, damping, shares)
        # A node that nobody cites has its base rank, and one that cites nobody changes no other. Only the others,
        # the core, are iterated on: in identifier graphs there are next to none.
        uncited = nodes.where(~F.col("is_cited")).select("node", F.col("base").alias("rank"))
        into_core = graph.edges.where(~F.col("source_is_cited") & F.col("target_cites"))
        core = _add_inflows(
            nodes.where(F.col("is_cited") & F.col("cites")), _flows(into_core, uncited, "rank", damping, graph.hubs)
        )
        known = uncited.union(_solve(graph, core, damping, checkpoints))
        ranks = checkpoints.save(
            _add_inflows(nodes, _flows(graph.edges, known, "rank", damping, graph.hubs)).select("id", "rank")
        )

        if normalized:
            total: Any = ranks.agg(F.sum("rank")).first()
            ranks = ranks.withColumn("rank", F.col("rank") / (total[0] or 1))
        ordered = ranks.select("id", _rounded(F.col("rank")).alias("rank")).orderBy(F.desc("rank"), "id")
        if top is not None:
            ordered = ordered.limit(top)
        result = ordered.localCheckpoint(storageLevel=StorageLevel.MEMORY_AND_DISK_2)
    return result, graph.node_count, graph.edge_count


def _rounded(rank: Column) -> Column:
    """Keep 12 digits, as on one machine, so that nodes tie whatever the order in which their sums were taken."""
    scale = F.pow(10.0, 11 - F.floor(F.log10(rank)))
    # For a rank that is nearly 0, the scale would overflow.
    return F.when(rank > 1e-290, F.rint(rank * scale) / scale).otherwise(F.greatest(rank, F.lit(0.0)))


def _shares(personalization: Any) -> dict[str, float] | None:
    if personalization is None:
        return None
    if not isinstance(personalization, Mapping):
        personalization = dict.fromkeys([personalization] if is_single(personalization) else personalization, 1.0)
    total = sum(personalization.values())
    if not 0 < total < math.inf or min(personalization.values()) < 0:
        raise LinkweaveError("the personalization's shares must be zero or more, and not all zero")
    shares: dict[str, float] = {}
    for id, share in personalization.items():
        text = (as_text(id) or "").strip()
        shares[text] = shares.get(text, 0.0) + share / total
    return shares


def _with_base_ranks(graph: Numbered, damping: float, shares: dict[str, float] | None) -> DataFrame:
    if shares is None:
        return graph.nodes.withColumn("base", F.lit(1.0 - damping))
    given = F.broadcast(graph.nodes.sparkSession.createDataFrame(list(shares.items()), "text string, part double"))
    nodes = graph.nodes.withColumn("text", F.col("id").cast("string")).join(given, "text", "left")
    if missing := set(shares) - {row.text for row in nodes.where(F.col("part").isNotNull()).select("text").collect()}:
        raise LinkweaveError(f"the graph has no node {min(missing)!r}")
    return nodes.withColumn("base", F.coalesce("part", F.lit(0.0)) * (1.0 - damping) * graph.node_count)


def _flows(edges: DataFrame, values: DataFrame, name: str, damping: float, hubs: list[int]) -> DataFrame:
    """`node`, `flow`: what each edge brings its target of its source's value."""
    joined = join_around_hubs(edges, values.select(F.col("node").alias("source"), name), "source", hubs)
    return joined.select(F.col("target").alias("node"), (damping * F.col("share") * F.col(name)).alias("flow"))


def _add_inflows(nodes: DataFrame, flows: DataFrame) -> DataFrame:
    """Each task sums its own flows first, so a node cited by a third of all links costs no more than another."""
    inflows = flows.groupBy("node").agg(F.sum("flow").alias("flow")).hint("merge")
    return nodes.join(inflows, "node", "left").withColumn("rank", F.col("base") + F.coalesce("flow", F.lit(0.0)))


def _solve(graph: Numbered, core: DataFrame, damping: float, checkpoints: Checkpoints) -> DataFrame:
    """Solves x = b + Ax, keeping x and the residual r = b + Ax - x, whose L1 norm over 1 - d bounds the error."""
    edges = graph.edges.where(F.col("source_is_cited") & F.col("target_cites")).select("source", "target", "share")
    state = core.select("node", F.lit(0.0).alias("x"), F.col("rank").alias("r"))
    saved = checkpoints.save(state)
    if saved.isEmpty():
        return saved.select("node", F.col("x").alias("rank"))
    hubs = [
        row.source
        for row in edges.where(F.col("source").isin(graph.hubs)).groupBy("source").count().collect()
        if row["count"] > MIN_HUB_LINKS
    ]
    # Sorted once, so that an iteration shuffles only the nodes.
    is_hub = F.col("source").isin(hubs)
    cached = edges.where(~is_hub).repartition(graph.tasks, "source").sortWithinPartitions("source").cache()
    x = F.col("x")
    r = F.col("r")
    next_r = F.col("next")
    state = saved
    try:
        for _ in range(MAX_ITERATIONS):
            flows = _flows(cached, state.repartition(graph.tasks, "node"), "r", damping, [])
            if hubs:
                flows = flows.union(_flows(edges.where(is_hub), state, "r", damping, hubs))
            rows = state.withColumn("next", F.lit(0.0)).union(flows.select("node", F.lit(0.0), F.lit(0.0), "flow"))
            sums = rows.groupBy("node").agg(*(F.sum(name).alias(name) for name in ("x", "r", "next")))
            former = saved
            saved = checkpoints.save(sums)
            checkpoints.drop(former)
            step, residual, total = _best_step(saved)
            state = saved.select("node", (x + step * r).alias("x"), (r + step * (next_r - r)).alias("r"))
            if residual / (1 - damping) <= TOLERANCE * max(total, (1 - damping) * graph.node_count):
                return state.select("node", (x + r).alias("rank"))
    finally:
        cached.unpersist()
    raise LinkweaveError(f"PageRank did not converge in {MAX_ITERATIONS:,} iterations: lower the damping")


def _best_step(state: DataFrame) -> tuple[float, float, float]:
    """How much of the residual to add to x, the residual's norm after that, and the sum of x before.

    A step of 1 is the power method. Once the residual merely shrinks by a constant factor, a longer one takes all
    those steps at once; it is used only if it is seen to do better.
    """
    r = F.col("r")
    change = F.col("next") - r
    sums: Any = state.agg(
        F.sum(F.abs("next")), F.sum("x"), F.sum(r * r), F.sum(r * change), F.sum(change * change)
    ).first()
    plain_norm, total, r_squared, r_times_change, change_squared = sums
    # This step gives the residual with the least sum of squares.
    step = -r_times_change / change_squared if change_squared else 1.0
    squares_after_step = r_squared + step * r_times_change
    squares_after_plain = r_squared + 2 * r_times_change + change_squared
    if plain_norm and squares_after_step < 0.25 * squares_after_plain:
        longer: Any = state.agg(F.sum(F.abs(r + step * change))).first()
        if longer[0] < plain_norm:
            return step, longer[0], total
    return 1.0, plain_norm, total
