"""Reading a Neo4j database back into a store, and writing fresh depths and information content to it."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow.parquet as pq
from filelock import FileLock

from relatum.core.errors import StoreError
from relatum.core.progress import task
from relatum.files.folders import cache_folder
from relatum.graph.concepts.annotations import settle
from relatum.graph.concepts.derived import HIERARCHIES, depths_and_ic
from relatum.graph.databases import ledger, parts
from relatum.graph.databases.ledger import Entry
from relatum.graph.databases.reading import TableReader
from relatum.graph.databases.server import Server
from relatum.graph.store import integrity
from relatum.graph.store.cache import writing_to
from relatum.graph.store.schema import NODES
from relatum.graph.store.snapshot import Source, Store
from relatum.graph.store.transaction import Draft, Job, Transaction, transaction
from relatum.graph.wordnet.lexicon_tables import move_lexicons


def copy(server: Server) -> Store:
    """The server's graph as a store in the user's cache folder, read again if there has been any write."""
    name = hashlib.sha256(str(server).encode()).hexdigest()[:16]
    path = cache_folder() / "neo4j" / name
    # Taken before the graph is read, so that a write during the reading shows next time.
    version, mark = server.version(), path / "version.txt"
    with writing_to(path):
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(path / "copy.lock"):
            sound = not any(integrity.damaged(source.folder) for source in Store.open(path).sources.values())
            if not (sound and mark.exists() and mark.read_text() == version):
                with transaction(path) as change:
                    for key in change.store.sources.keys() - pull(server, change, replace=True):
                        change.drop(key)
                    settle(change, change.store)
                mark.write_text(version)
            return Store.open(path)


def pull(server: Server, change: Transaction, *, replace: bool) -> list[str]:
    """Add the server's sources, leaving alone those that the store has already. Returns the keys of all."""
    entries, reader, before = ledger.finished(server), TableReader(server), change.store
    for key, entry in entries.items():
        with _staging(change.store) as staged:
            fingerprint, source = _read(reader, entry, staged), entry.source
            # An edited graph no longer comes from the files that were ingested.
            checksum = source["checksum"] if fingerprint == entry.fingerprint else fingerprint
            old = change.store.sources.get(key)
            if old and _is_same(old, checksum, fingerprint):
                continue
            if old and not replace:
                raise StoreError(
                    f"The store's {old.kind}, {old.name}, differs from that in {server}. "
                    "Pass `replace=True` to replace it, or use another store."
                )
            change.add(Job(key, checksum, partial(_build, entry, staged), source["options"]), replace=True)
    settle(change, before, kept=entries)
    move_lexicons(change, before, kept=entries)
    return list(entries)


def _is_same(old: Source, checksum: str, fingerprint: str) -> bool:
    return (
        old.checksum == checksum
        and not integrity.damaged(old.folder)
        and parts.fingerprint(old) == fingerprint
    )


@contextmanager
def _staging(store: Store) -> Iterator[Draft]:
    """Always the same folder, so that what a killed process leaves is cleared by the next."""
    folder = store.path / "work" / "neo4j-000000000000"
    if integrity.claimed(folder):
        integrity.remove(folder)
    integrity.make_own(store.path, folder)
    try:
        yield Draft(folder, folder, store)
    finally:
        integrity.remove(folder)


def _read(reader: TableReader, entry: Entry, staged: Draft) -> str:
    """Write a source's tables as the server has them. Returns their fingerprint."""
    fingerprint = parts.Fingerprint()
    with task(f"Reading {entry.source['name']} from Neo4j", entry.total) as advance:
        for table in parts.tables(entry.key):
            with staged.writer(table.name) as writer:
                for batch in reader.batches(entry.key, table):
                    writer.write_table(batch)
                    fingerprint.add(table, batch)
                    advance(len(batch))
    return str(fingerprint)


def _build(entry: Entry, staged: Draft, draft: Draft) -> None:
    kind, draft.name, draft.details = parts.kind(entry.key), entry.source["name"], entry.source["details"]
    for path in staged.folder.glob("*.parquet"):
        shutil.move(path, draft.folder)
    if kind in HIERARCHIES:
        names = [*HIERARCHIES[kind], *["SENSE"] * (kind == "wordnet")]
        tables = {name: pq.ParquetFile(draft.folder / f"{name}.parquet").read() for name in names}
        for label, nodes in depths_and_ic(kind, tables).items():
            draft.write(label, nodes)


def write_derived(store: Store, server: Server, *kinds: str) -> int:
    """Give the server's nodes the `depth` and `ic` of their copies in `store`. Returns how many changed."""
    changed = 0
    for source in parts.sources(store):
        if source.kind in (kinds or HIERARCHIES):
            table = NODES[HIERARCHIES[source.kind][0]]
            names = [name for name in parts.DERIVED if name in table.columns.names]
            same = " AND ".join(f"x.{name} = ${name}[i]" for name in names)
            query = (
                f"UNWIND range(0, size($keys) - 1) AS i MATCH (x:{table.name} {{{table.key}: $keys[i]}}) "
                f"WHERE NOT coalesce({same}, false) "
                f"SET {', '.join(f'x.{name} = ${name}[i]' for name in names)} RETURN count(x)"
            )
            with task(f"Updating {source.name}", source.counts[table.name]) as advance:
                for batch in source.batches(table.name, table.key, *names, rows=20_000):
                    columns = batch.rename_columns(["keys", *names]).to_pydict()
                    changed += server.write(query, **columns)[0][0]
                    advance(len(batch))
    return changed
