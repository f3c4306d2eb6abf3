"""A DuckDB session for joins and sorts that are larger than memory."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb
import pyarrow as pa
from duckdb.sqltypes import VARCHAR

from relatum.core.errors import InputError, StoreError
from relatum.core.kernels import CORES
from relatum.core.progress import Advance

T = TypeVar("T")

MEMORY_VARIABLE, DEFAULT_MEMORY = "RELATUM_SORT_MEMORY", "3GB"
MAX_THREADS = 8
BATCH_ROWS = 1 << 20


class Session:
    """Each statement has a `share` of the whole work, by which progress advances as it runs.

    Statements run on a thread of their own, which leaves this one free for progress and for Ctrl-C.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, thread: Executor, advance: Advance) -> None:
        self._connection, self._thread, self._advance = connection, thread, advance
        self._shown = 0.0

    def read(self, view: str, files: Sequence[Path]) -> None:
        """Name some Parquet files."""
        patterns = [glob.escape(str(path)) for path in files]
        self._connection.read_parquet(patterns, hive_partitioning=False).create_view(view)

    def define(self, name: str, function: Callable[[str], str]) -> None:
        self._connection.create_function(name, lambda text: function(text), [VARCHAR], VARCHAR)

    def run(self, statement: str, share: float = 0) -> list[tuple[Any, ...]]:
        rows = self._wait(self._thread.submit(lambda: self._connection.execute(statement).fetchall()), share)
        self._finish(share)
        return rows

    def batches(self, query: str, share: float = 0) -> Iterator[pa.RecordBatch]:
        """The rows of a query. Each batch is fetched while the one before is in use."""
        start = self._thread.submit(lambda: self._connection.sql(query).to_arrow_reader(BATCH_ROWS))
        reader = self._wait(start, share)
        coming = self._thread.submit(next, reader, None)
        while (batch := self._wait(coming, share)) is not None:
            coming = self._thread.submit(next, reader, None)
            yield batch
        self._finish(share)

    def _wait(self, future: Future[T], share: float) -> T:
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=0.25)
            done = max(self._connection.query_progress() / 100, self._shown)
            self._advance((done - self._shown) * share)
            self._shown = done

    def _finish(self, share: float) -> None:
        self._advance((1 - self._shown) * share)
        self._shown = 0.0


def memory_limit() -> str:
    """The memory that joins and sorts may take before they spill to disk."""
    limit = os.environ.get(MEMORY_VARIABLE) or DEFAULT_MEMORY
    if not re.fullmatch(r"\d+(\.\d+)? ?[MGT]i?B", limit, re.IGNORECASE):
        raise InputError(f"${MEMORY_VARIABLE} is {limit!r}. Set it to a size, such as 2GB or 500MB.")
    return limit


@contextmanager
def session(spill: Path, advance: Advance) -> Iterator[Session]:
    settings: dict[str, Any] = {
        "memory_limit": memory_limit(),
        "threads": min(CORES, MAX_THREADS),
        "temp_directory": str(spill),
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(config=settings) as connection, ThreadPoolExecutor(1) as thread:
            connection.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
            try:
                yield Session(connection, thread, advance)
            finally:
                connection.interrupt()
    except duckdb.OutOfMemoryException as error:
        raise StoreError(
            f"Sorting the links ran out of memory or of disk in {spill}. Free some space, or raise "
            f"${MEMORY_VARIABLE} above {settings['memory_limit']}, and run this again to resume."
        ) from error
    except duckdb.IOException as error:
        raise OSError(str(error)) from error
