"""Reliable checkpoints in a folder of our own, which is removed afterwards.

They are Parquet files, written and read back. `DataFrame.checkpoint` would change the session's own folder, compute
each frame twice, and leave its files until the session ends.
"""

from __future__ import annotations

import itertools
import tempfile
import uuid
from pathlib import Path
from typing import Any, Self

from pyspark.sql import DataFrame, SparkSession

from linkweave.errors import LinkweaveError


class Checkpoints:
    def __init__(self, spark: SparkSession, parent: str | None) -> None:
        context = spark.sparkContext
        parent = parent or context.getCheckpointDir()
        self._is_local = str(context.master).startswith("local")
        if parent is None and not self._is_local:
            raise LinkweaveError(
                "on several machines, give checkpoint_dir: a folder that all reach, such as hdfs:///tmp"
            )
        self._spark = spark
        self._numbers = itertools.count()
        # Hadoop does not decode percent signs, as a true URI would need.
        parent = parent or "file:///" + Path(tempfile.gettempdir()).as_posix().lstrip("/")
        self._folder = f"{parent.rstrip('/')}/linkweave-{uuid.uuid4().hex}"
        self._paths: dict[int, str] = {}
        # Executors have other working folders than the driver.
        self._folder = self._file_system(self._folder).makeQualified(self._path(self._folder)).toString()

    def save(self, frame: DataFrame) -> DataFrame:
        """The same rows, with no lineage. If an executor is lost, they are read again and not worked out again."""
        path = f"{self._folder}/{next(self._numbers)}"
        frame.write.option("compression", "lz4").parquet(path)
        saved = self._spark.read.schema(frame.schema).parquet(path)
        self._paths[id(saved)] = path
        return saved

    def drop(self, saved: DataFrame) -> None:
        self._remove(self._paths.pop(id(saved)))

    def __enter__(self) -> Self:
        # Spark gives no error if an executor writes to a disk of its own, and those rows are then lost.
        if self._folder.startswith("file:") and not self._is_local:
            tasks = 4 * self._spark.sparkContext.defaultParallelism
            if self.save(self._spark.range(tasks, numPartitions=tasks)).count() != tasks:
                self._remove(self._folder)
                raise LinkweaveError(
                    f"{self._folder}: not every machine has this same folder; give another checkpoint_dir"
                )
        return self

    def __exit__(self, *_: object) -> None:
        self._remove(self._folder)

    def _remove(self, path: str) -> None:
        self._file_system(path).delete(self._path(path), True)

    def _path(self, path: str) -> Any:
        jvm: Any = self._spark._jvm
        return jvm.org.apache.hadoop.fs.Path(path)

    def _file_system(self, path: str) -> Any:
        return self._path(path).getFileSystem(self._spark._jsparkSession.sessionState().newHadoopConf())
