"""The functions of one URL, as Spark's column functions. A column of arrays gives arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl
import pyarrow
from pyspark.sql import Column, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import ArrayType, DataType, StringType, StructType

from linkweave import _native
from linkweave._series import gather_items
from linkweave.errors import LinkweaveError
from linkweave.matcher import Matcher
from linkweave.spark.frames import in_spark_types
from linkweave.spark.workers import PerWorker, Recipe, arrow_function


def normalize(column: Column | str) -> Column:
    """Clean each URL.

    This is `linkweave.normalize` for a Spark column. `column` is a column or its name.
    """
    return _named("normalize", column)


def domain(column: Column | str) -> Column:
    """Give the registered domain of each URL.

    This is `linkweave.domain` for a Spark column. `column` is a column or its name.
    """
    return _named("domain", column)


def actor(column: Column | str) -> Column:
    """Give the account, the blog or the site that is behind each URL.

    This is `linkweave.actor` for a Spark column. `column` is a column or its name.
    """
    return _named("actor", column)


def to_lru(column: Column | str) -> Column:
    """Convert each URL to an LRU.

    This is `linkweave.to_lru` for a Spark column. `column` is a column or its name.
    """
    return _named("to_lru", column)


def from_lru(column: Column | str) -> Column:
    """Convert each LRU to a URL.

    This is `linkweave.from_lru` for a Spark column. `column` is a column or its name.
    """
    return _named("from_lru", column)


def stems(column: Column | str) -> Column:
    """Give the stems of each URL, as an array.

    This is `linkweave.stems` for a Spark column. `column` is a column or its name.
    """
    return _of_each_url("stems", column, lambda urls: pl.Series(_native.stems_of_column(urls)), ArrayType(StringType()))


def find_urls(column: Column | str) -> Column:
    """Find the URLs in each text, and give them as an array.

    This is `linkweave.find_urls` for a Spark column. `column` is a column or its name. An array of texts gives one
    array with all their URLs.
    """

    def find(texts: Any) -> Any:
        return pyarrow.chunked_array(_native.find_urls_in_column(texts)).cast(pyarrow.list_(pyarrow.string()))

    return arrow_function("find_urls", find, "array<string>")(column)


def match(column: Column | str, matcher: Matcher) -> Column:
    """Give the entity of each URL.

    This is `Matcher.match` for a Spark column. Each worker builds the matcher once.

    Args:
        column: A column of URLs, or its name. A column of arrays gives arrays.
        matcher: The entities.
    """
    if not isinstance(matcher, Matcher):
        raise TypeError(f"expected a column and then a Matcher, not {type(matcher).__name__}")
    labels = matcher._typed_labels
    table = labels.to_frame("label").to_arrow(compat_level=pl.CompatLevel.oldest())
    field = from_arrow_schema(in_spark_types(table).schema, prefer_timestamp_ntz=True)["label"]
    if "binary" in field.dataType.simpleString():
        raise LinkweaveError("on Spark, match cannot give bytes: use url_join")
    recipe = Recipe.of(matcher._entities, matcher._options)
    shared = PerWorker(SparkSession.active().sparkContext, partial(_build_matcher, recipe, labels))

    def label(urls: Any) -> pl.Series:
        entities, labels = shared.get()
        return gather_items(labels, pl.Series(entities.match_column(urls)))

    return _of_each_url("match", column, label, field.dataType)


def _build_matcher(recipe: Recipe, labels: pl.Series) -> tuple[_native.Entities, pl.Series]:
    return recipe.entities(), labels


def _named(name: str, column: Column | str) -> Column:
    return _of_each_url(name, column, lambda urls: pl.Series(_native.map_column(name, urls)), StringType())


def _of_each_url(name: str, column: Column | str, function: Callable[[Any], pl.Series], kind: DataType) -> Column:
    """`kind` is the type of one URL's result.

    A Python function must declare its type before the column's is known. So it gives JSON, which Spark reads with a
    type that it chooses once it knows whether the column holds arrays.
    """

    def as_json(urls: Any) -> Any:
        records = function(urls).to_frame("v").to_struct()
        texts = records.struct.json_encode().to_arrow(compat_level=pl.CompatLevel.oldest())
        return [texts.cast(pyarrow.string())]

    urls = F.col(column) if isinstance(column, str) else column
    of_arrays = StructType().add("v", ArrayType(kind)).json()
    schema = F.when(F.typeof(urls).startswith("array"), of_arrays).otherwise(StructType().add("v", kind).json())
    result = F.from_json(arrow_function(name, as_json, "string")(urls), schema)["v"]
    return result.alias(f"{name}({column})" if isinstance(column, str) else name)
