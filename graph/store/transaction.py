"""Writing a store: sources are built beside the live ones, and go live in one rename, under a lock."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from relatum.core.errors import InputError, StoreError
from relatum.core.progress import log
from relatum.files.opening import digest
from relatum.files.saving import rename
from relatum.graph.store import integrity
from relatum.graph.store.cache import writing_to
from relatum.graph.store.schema import TABLES
from relatum.graph.store.snapshot import FORMAT, MANIFEST, Source, Store


@dataclass
class Draft:
    """A source being built.

    Tables go in `folder`. Files in `work` survive an interruption, for the next run on the same input.
    """

    folder: Path
    work: Path
    store: Store  # The version that it will be added to.
    name: str = ""
    details: dict[str, Any] = field(default_factory=dict)

    def write(self, table: str, columns: Mapping[str, Any] | pa.Table) -> None:
        """Write a whole table of the schema. Edges are sorted here; nodes must come sorted."""
        schema = TABLES[table]
        rows = pa.table({name: columns[name] for name in schema.columns.names}, schema.columns)
        if schema.ends:
            rows = rows.sort_by([(name, "ascending") for name in schema.order])
        with self.writer(table) as writer:
            writer.write_table(rows)

    def writer(self, table: str) -> pq.ParquetWriter:
        """Write a table of the schema a sorted batch at a time."""
        columns = TABLES[table].columns
        deltas = {column.name: "DELTA_BINARY_PACKED" for column in columns if column.type == pa.int32()}
        path = self.folder / f"{table}.parquet"
        return pq.ParquetWriter(
            path, columns, compression="zstd", use_dictionary=False, column_encoding=deltas
        )


@dataclass(frozen=True)
class Job:
    """A source ready to be ingested: what identifies its input, and how to make its tables."""

    key: str
    checksum: str
    build: Callable[[Draft], None]
    options: dict[str, Any] = field(default_factory=dict)


def checksum(paths: Iterable[Path]) -> str:
    try:
        return joined_checksum([digest(path) for path in paths])
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check the path.") from error


def joined_checksum(digests: Sequence[str]) -> str:
    """The SHA-256 of one file, or for several the SHA-256 of their sorted digests."""
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(sorted(digests)).encode()).hexdigest()


class Transaction:
    """Changes that go live together. `store` is the version that they will make."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.drafts: list[Draft] = []

    def add(self, job: Job, *, replace: bool = False) -> Source:
        """Build the job's source. The same input again changes nothing; other input needs `replace`."""
        old, kind, root = self.store.sources.get(job.key), job.key.partition(":")[0], self.store.path
        run = hashlib.sha256(json.dumps([job.key, job.checksum, job.options]).encode()).hexdigest()
        draft = Draft(
            root / "tables" / f"{kind}-{uuid.uuid4().hex[:12]}",
            root / "work" / f"{kind}-{run[:12]}",
            self.store,
        )
        self.drafts.append(draft)
        if old and not replace:
            if old.checksum != job.checksum or old.options != job.options:
                how = "other files" if old.checksum != job.checksum else f"other options, {old.options}"
                raise StoreError(
                    f"The store already holds the {old.kind} {old.name}, made from {how}. "
                    "Pass `replace=True` to replace it, or use another store."
                )
            old.verify()
            log.warning("The store already holds %s, from the same input.", old.name)
            return old
        for abandoned in _own(root / "work"):
            if abandoned != draft.work and abandoned.name.startswith(f"{kind}-"):
                integrity.remove(abandoned)
        draft.folder.parent.mkdir(exist_ok=True)
        integrity.make_own(root, draft.folder)
        integrity.make_own(root, draft.work)
        job.build(draft)
        record = {
            "folder": draft.folder.name,
            "name": draft.name or job.key,
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "checksum": job.checksum,
            "options": job.options,
            "counts": _finish(draft.folder),
            "details": draft.details,
        }
        self.store = Store(self.store.path, {**self.store.records(), job.key: record})
        if job.key in ("wordnet", "wikipedia"):
            self.drop("alignment")
        return self.store.source(job.key)

    def drop(self, key: str) -> None:
        self.store = Store(self.store.path, {k: v for k, v in self.store.records().items() if k != key})


@contextmanager
def transaction(path: Path) -> Iterator[Transaction]:
    """Change the store at `path`, wholly or not at all. A second writer waits for the first."""
    Store.open(path)
    with writing_to(path), _locked(path):
        change = Transaction(Store.open(path))
        before = change.store.records()
        if not (path / MANIFEST).exists():
            _publish(change.store)
        for source in change.store.sources.values():  # Format 1 does not require the mark.
            integrity.claim(source.folder)
        _sweep(change.store)
        resumable = True
        try:
            yield change
            if change.store.records() != before:
                _publish(change.store)
            resumable = False
        except InputError:
            resumable = False
            raise
        finally:
            change.store = Store.open(path)
            live = {source.folder for source in change.store.sources.values()}
            for draft in change.drafts:
                if draft.folder not in live:  # Its only readers are in the frames of a traceback.
                    shutil.rmtree(draft.folder, ignore_errors=True)
                if not resumable or not any(path.is_file() for path in draft.work.rglob("[!.]*")):
                    integrity.remove(draft.work)
            _sweep(change.store)


def sweep(path: Path) -> None:
    """Delete the old versions that no reader has open, unless another process is writing."""
    with suppress(OSError), FileLock(path / "write.lock", blocking=False):
        _sweep(Store.open(path))


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / "write.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Waiting for another process that is writing to %s.", path)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _finish(folder: Path) -> dict[str, int]:
    """Seal the tables, put them on the disk, and count their rows."""
    counts: dict[str, int] = {}
    for path in sorted(folder.rglob("*.parquet")):
        table = path.stem if path.parent == folder else path.parent.name
        counts[table] = counts.get(table, 0) + pq.read_metadata(path).num_rows
        integrity.flush(path)
    integrity.seal(folder)
    integrity.flush(folder / integrity.SEAL)
    return counts


def _publish(store: Store) -> None:
    draft = store.path / f"{MANIFEST}.draft"
    try:
        draft.write_text(json.dumps({"format": FORMAT, "sources": store.records()}, indent=2), "utf-8")
        integrity.flush(draft)
        rename(draft, store.path / MANIFEST)
    finally:
        draft.unlink(missing_ok=True)


def _own(parent: Path) -> list[Path]:
    """The folders in `parent` that relatum made. A store may share its folder with a user's files."""
    return [path for path in parent.glob("*") if integrity.claimed(path)]


def _sweep(live: Store) -> None:
    """Delete the tables that are neither live nor being read, and the caches made from them."""
    tables, work = live.path / "tables", live.path / "work"
    stale = set(_own(tables)) - {source.folder for source in live.sources.values()}
    for folder in stale:
        integrity.remove(folder)
    removed = {folder.name for folder in stale if not folder.exists()}
    for group in live.path.glob("cache/*"):
        missing = any(not (tables / name).exists() for name in integrity.claimed(group)[1:])
        half_gone = group.suffix == ".removed" and integrity.claimed(group)
        if missing or half_gone or set(group.name.split("+")) & removed:
            integrity.remove(group)
    shutil.rmtree(live.path / integrity.SPARE, ignore_errors=True)
    if integrity.claimed(work) and len([*work.iterdir()]) == 1:
        with suppress(OSError):
            shutil.rmtree(work.rename(live.path / integrity.SPARE))
