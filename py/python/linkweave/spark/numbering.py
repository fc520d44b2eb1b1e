"""From a DataFrame of links to numbered nodes and edges."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import AtomicType, DoubleType, FloatType, IntegralType, StringType

from linkweave import _native
from linkweave._feedback import counted, warn
from linkweave.errors import InputError
from linkweave.graph import LinkColumns
from linkweave.spark.checkpoints import Checkpoints
from linkweave.spark.frames import by_position, header_of

#: Unicode's, which is what the local graph trims.
WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
LINKS_PER_TASK, MAX_WEIGHT = 2_000_000, 1e100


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
    """Identifiers are compared whole, and never by a hash."""
    pairs = checkpoints.save(_pairs(links, columns))
    is_whole = F.col("source").isNotNull() & F.col("target").isNotNull()
    totals: Any = pairs.agg(
        F.count_if(is_whole).alias("edges"),
        F.sum(F.when(~is_whole, F.col("rows"))).alias("skipped"),
        F.min(F.when(is_whole, F.col("fault"))).alias("fault"),
    ).first()
    if totals.fault is not None:
        raise InputError(f"the links: {totals.fault}")
    if totals.skipped:
        warn(f"the links: {counted(totals.skipped, 'row')} skipped for lack of a source or a target")
    tasks = max(links.sparkSession.sparkContext.defaultParallelism, totals.edges // LINKS_PER_TASK)

    distinct = pairs.where(is_whole)
    ends = distinct.select(
        F.col("source").alias("id"), F.col("weight").alias("outflow"), F.lit(False).alias("is_cited")
    )
    ends = ends.union(distinct.select("target", F.lit(0.0), F.lit(True)))
    by_id = ends.groupBy("id").agg(
        F.sum("outflow").alias("outflow"), F.max("is_cited").alias("is_cited"), F.count("*").alias("degree")
    )
    # Saving fixes the numbers, which would differ if they were worked out again.
    nodes = checkpoints.save(
        by_id.withColumns({"node": F.monotonically_increasing_id(), "cites": F.col("outflow") > 0})
    )
    hubs = nodes.where(F.col("degree") > max(totals.edges // (4 * tasks), 1000)).select("id", "node").collect()

    hub_ids = [hub.id for hub in hubs]
    starts = nodes.select(
        F.col("id").alias("source"), F.col("node").alias("from"), "outflow", F.col("is_cited").alias("source_is_cited")
    )
    stops = nodes.select(F.col("id").alias("target"), F.col("node").alias("to"), F.col("cites").alias("target_cites"))
    joined = join_around_hubs(distinct.where(F.col("weight") > 0), starts, "source", hub_ids)
    joined = join_around_hubs(joined.drop("source"), stops, "target", hub_ids)
    share = (F.col("weight") / F.col("outflow")).alias("share")
    edges = checkpoints.save(
        joined.select(
            F.col("from").alias("source"), F.col("to").alias("target"), share, "source_is_cited", "target_cites"
        )
    )
    checkpoints.drop(pairs)
    return Numbered(nodes, edges, nodes.count(), totals.edges, [hub.node for hub in hubs], tasks)


def join_around_hubs(many: DataFrame, unique: DataFrame, key: str, hubs: list[Any]) -> DataFrame:
    """A join in which the rows of hubs stay where they are, so that no one task gets them all."""
    usual = unique.hint("merge")
    if not hubs:
        return many.join(usual, key)
    is_hub = F.col(key).isin(hubs)
    return many.where(~is_hub).join(usual, key).union(many.where(is_hub).join(F.broadcast(unique.where(is_hub)), key))


def _pairs(links: DataFrame, columns: LinkColumns) -> DataFrame:
    """Distinct `source`, `target`, each with its `weight`, its number of `rows`, and any `fault` in them."""
    source, target, weight, relation, types = _native.link_columns(header_of(links, "the links"), columns)
    kinds, plain = [links.schema[at].dataType for at in (source, target)], by_position(links, "c")
    if not all(isinstance(kind, AtomicType) for kind in kinds):
        raise InputError(
            "the links: each cell must hold one identifier, not a list or a record: explode the column first"
        )
    if relation is not None:
        plain = plain.where(
            F.btrim(F.col(f"c{relation}").cast("string"), F.lit(WHITE_SPACE)).isin(columns.relations or [])
        )
    are_integers = all(isinstance(kind, IntegralType) for kind in kinds)
    ends = [F.col(f"c{at}") for at in (source, target)]
    fault: Column = F.lit(None).cast("string")
    for at, kind in enumerate(kinds):
        if are_integers:
            ends[at] = ends[at].cast(kind if kinds[0] == kinds[1] else "long")
            continue
        if isinstance(kind, FloatType | DoubleType):
            lost = "an identifier this large has lost digits as a float: read the column as text or integers"
            ends[at] = F.when(~F.isnan(ends[at]), ends[at])
            fault = F.when(F.abs(ends[at]) >= 2**sys.float_info.mant_dig, lost).otherwise(fault)
            ends[at] = F.when(ends[at] % 1 == 0, ends[at].try_cast("long").cast("string")).otherwise(
                ends[at].cast("string")
            )
        # A collation of the column's own would make different identifiers one.
        ends[at] = F.nullif(F.btrim(ends[at].cast(StringType("UTF8_BINARY")), F.lit(WHITE_SPACE)), F.lit(""))

    amount = F.lit(1.0) if weight is None else F.col(f"c{weight}").try_cast("double")
    if weight is not None:
        said = F.format_string(
            'cannot use the weight "%s": it must be a number, 0 or more', F.col(f"c{weight}").cast("string")
        )
        fault = F.when(amount.between(0, MAX_WEIGHT), fault).otherwise(said)
    cells = [ends[0].alias("source"), ends[1].alias("target"), amount.alias("weight"), fault.alias("fault")]
    type_columns = [F.col(f"c{at}") for at in types if isinstance(links.schema[at].dataType, StringType)]
    if columns.ignore_types:
        # On Spark, the only direction that a caller gives all rows is none.
        rows = _each_way(plain.select(*cells, F.lit(True).alias("is_undirected")))
    elif type_columns:
        rows = _each_way(plain.select(*cells, _is_undirected(type_columns).alias("is_undirected")))
    else:
        rows = plain.select(*cells)
    total = F.lit(1.0) if columns.ignore_weights else F.sum("weight")
    # The least of texts would make Spark sort where it could hash.
    faults = (
        F.min("fault")
        if weight is not None or not all(isinstance(kind, IntegralType | StringType) for kind in kinds)
        else F.lit(None).cast("string")
    )
    return rows.groupBy("source", "target").agg(
        total.alias("weight"), F.count("*").alias("rows"), faults.alias("fault")
    )


def _is_undirected(type_columns: list[Column]) -> Column:
    is_undirected = F.lit(False)
    for column in type_columns:
        word = F.lower(F.btrim(column.cast(StringType("UTF8_BINARY")), F.lit(WHITE_SPACE)))
        is_undirected = is_undirected | word.eqNullSafe("undirected")
    return is_undirected


def _each_way(rows: DataFrame) -> DataFrame:
    """Adds the way back of undirected rows. A self-link, or a row that lacks an end, stays one row."""
    forth = F.struct("source", "target")
    back = F.struct(F.col("target").alias("source"), F.col("source").alias("target"))
    has_way_back = F.col("is_undirected") & (F.col("source") != F.col("target"))
    ways = F.when(has_way_back, F.array(forth, back)).otherwise(F.array(forth))
    return rows.select(F.inline(ways), "weight", "fault")
