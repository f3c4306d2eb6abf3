"""The graph in Ladybug: a read-only file among the store's caches, built at the first query.

Ladybug runs in worker processes, which are killed to stop a query.
"""

import glob
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.core.errors import DatabaseError, RelatumError, StoreError, WorkerError
from relatum.core.locks import PerProcess
from relatum.core.process import Process
from relatum.core.progress import Advance, task
from relatum.graph.databases import ladybug_worker as worker
from relatum.graph.databases import parts, statements
from relatum.graph.databases.base import DEFAULT_LIMITS, Limits
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.schema import NODES, TABLES, Table
from relatum.graph.store.snapshot import Store

MAX_BUFFER_BYTES = 4 << 30
BEYOND_BUFFERS = 1 << 30  # A query's default limit is this much more than the buffers.
MAX_WORKERS = 4

_NARROW = "Narrow it, bound the length of its paths, or raise `memory_limit=`."
_FILE = "graph.lbug"
_TYPES = {
    pa.string(): "STRING",
    pa.list_(pa.string()): "STRING[]",
    pa.int32(): "INT64",
    pa.float64(): "DOUBLE",
    pa.bool_(): "BOOLEAN",
}


class Embedded:
    """The database of one version of a store: `store.view(Embedded, score)`.

    `score(store, memory, calls)` gives the values of the `relatedness` functions, in a worker.
    """

    dialect = "ladybug"

    def __init__(self, store: Store, score: Callable[..., list[float]]) -> None:
        self._store, self._score = store, score
        try:
            name = f"ladybug-{metadata.version('ladybug')}-2"
        except metadata.PackageNotFoundError:
            raise DatabaseError(
                "Cypher on a local store needs Ladybug, which has no build for Python 3.15, or for macOS 14 "
                "and older. Use another Python, or Neo4j. Elsewhere: pip install 'relatum[cypher]'"
            ) from None
        self._folder = store.cached(name, parts.ordered(store.sources), partial(_build, store)).folder
        self._settings = _settings(store) | {"read_only": True}
        self._idle = PerProcess(list[tuple[Process, int]])  # Each with the memory that it was opened for.
        self._turns = PerProcess(partial(threading.Semaphore, MAX_WORKERS))

    def query(self, text: str, parameters: Mapping[str, object], limits: Limits = DEFAULT_LIMITS) -> pa.Table:
        statements.check(text, files=limits.files)
        memory, store = limits.memory or self._settings["buffer_pool_size"] + BEYOND_BUFFERS, self._store
        buffers = max(memory - BEYOND_BUFFERS, memory // 2)
        call: tuple[Any, ...] = worker.execute, text, parameters
        if statements.scores(text):
            call = worker.execute_scoring, text, parameters, partial(self._score, store, store.memory)
            memory = limits.memory or memory + BEYOND_BUFFERS + 2 * store.memory
        with self._turns.get(), self._worker(memory, buffers) as process:
            watch = partial(_watch, process, memory, limits.seconds, time.monotonic())
            try:
                rows: pa.Table = process.call(*call, watch=watch)
                return rows
            except RelatumError as error:
                if not isinstance(error, WorkerError):
                    raise
                raise DatabaseError(
                    "The query crashed Ladybug. Simplify it, and pass long lists as parameters."
                ) from None
            except (
                RuntimeError,
                ValueError,
                TypeError,
                IndexError,
                MemoryError,
                pickle.PicklingError,
            ) as error:
                raise DatabaseError(_rejection(error)) from None

    @contextmanager
    def _worker(self, memory: int, buffers: int) -> Iterator[Process]:
        """An idle process, or a new one. It is kept for the next query, unless it has died or grown."""
        idle, process = self._idle.get(), None
        with suppress(StopIteration, ValueError):  # None fits, or another thread has taken it.
            idle.remove(found := next(entry for entry in idle[::-1] if entry[1] == memory))
            process = found[0]
        if process is None or not process.is_alive():
            process = Process()
            try:
                settings = self._settings | {"buffer_pool_size": buffers}
                process.call(worker.open_database, str(self._folder / _FILE), settings)
            except RuntimeError as error:
                raise DatabaseError(f"Cannot open the embedded database in {self._folder}: {error}") from None
        try:
            yield process
        finally:
            if process.is_alive() and process.memory() < memory - BEYOND_BUFFERS // 2:
                idle.append((process, memory))
                del idle[:-MAX_WORKERS]
            else:
                process.close()


def _watch(process: Process, memory: int, seconds: float | None, started: float) -> None:
    if seconds and time.monotonic() - started > seconds:
        raise DatabaseError(f"The query was stopped at its time limit, {seconds:g} s.")
    if process.memory() > memory:
        raise DatabaseError(
            f"The query was stopped at its limit, {memory / 2**30:.2g} GB of memory. {_NARROW}"
        )


def _rejection(error: Exception) -> str:
    if "read-only database" in str(error):
        return statements.READ_ONLY
    if "buffer pool is full" in str(error) or isinstance(error, MemoryError):
        return f"The query ran out of memory. {_NARROW}"
    return f"Ladybug rejected the query: {error}"


def _settings(store: Store) -> dict[str, Any]:
    """By default Ladybug takes most of the machine's memory, and reserves 8 TiB of address space."""
    sources = parts.sources(store)
    rows = sum(map(parts.size, sources))
    on_disk = sum(
        path.stat().st_size
        for source in sources
        for table in parts.tables(source.key)
        for path in source.files(table.name)
    )
    return {
        "buffer_pool_size": min((1 << 30) + 64 * rows, MAX_BUFFER_BYTES),
        "max_db_size": 1 << max(30, (200 * rows + 20 * on_disk).bit_length()),
    }


def _build(store: Store, out: CacheWriter) -> None:
    staged = out.folder / "rows.parquet"
    quoted = glob.escape(staged.as_posix()).replace("\\", "\\\\").replace("'", "\\'")
    settings = _settings(store) | {"max_num_threads": 2}  # Each holds the edges of 131,072 nodes.
    try:
        with (
            task(
                "Building the embedded database, once", 2 * sum(map(parts.size, parts.sources(store)))
            ) as advance,
            closing(Process()) as process,
        ):
            process.call(worker.open_database, str(out.folder / _FILE), settings)
            for table in TABLES.values():
                process.call(worker.execute, _definition(table), {})
                # One COPY spills to disk as it needs to. Several rewrite the table each time.
                if rows := _stage(store, table, staged, advance):
                    process.call(worker.execute, f"COPY {table.name} FROM '{quoted}'", {})
                    advance(rows)
            process.call(worker.execute, "CHECKPOINT", {})
            process.call(worker.close_database)
    except (RuntimeError, WorkerError) as error:
        raise StoreError(
            f"Cannot build the embedded database in {out.folder.parent}: {error} Free some space or memory."
        ) from None
    staged.unlink()


def _stage(store: Store, table: Table, path: Path, advance: Advance) -> int:
    """Write all sources' rows of a table as Ladybug loads them, with keys for the ends of edges."""
    ends = [pa.field(end, pa.string()) for end in ("src", "dst") if table.ends]
    schema, rows = pa.schema([*ends, *parts.properties(table)]), 0
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as writer:
        for source in parts.sources(store):
            if table in parts.tables(source.key):
                keys = [_keys(store, label, source.key) for label in table.ends or ()]
                for batch in parts.batches(source, table, 1 << 17):
                    named = [column.take(ids) for column, ids in zip(keys, batch.columns, strict=False)]
                    writer.write_batch(pa.record_batch([*named, *batch.columns[len(keys) :]], schema=schema))
                    rows += len(batch)
                    advance(len(batch))
    return rows


def _keys(store: Store, label: str, key: str) -> pa.Array:
    column = store.source(parts.owner(label, key)).table(label, NODES[label].key)[0]
    return column.combine_chunks()


def _definition(table: Table) -> str:
    columns = [f"`{field.name}` {_TYPES[field.type]}" for field in parts.properties(table)]
    if table.ends:
        return f"CREATE REL TABLE {table.name} ({', '.join(['FROM {} TO {}'.format(*table.ends), *columns])})"
    return f"CREATE NODE TABLE {table.name} ({', '.join(columns)}, PRIMARY KEY (`{table.key}`))"
