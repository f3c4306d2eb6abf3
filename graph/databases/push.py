"""Loading a store's graph into Neo4j, in batches that are each written exactly once."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relatum.core.arrays import Ints
from relatum.core.errors import DatabaseError, LimitError
from relatum.core.progress import log, task
from relatum.graph.databases import ledger, parts
from relatum.graph.databases.ledger import LABEL, Entry
from relatum.graph.databases.pull import write_derived
from relatum.graph.databases.removal import remove
from relatum.graph.databases.server import Rejected, Server
from relatum.graph.store.schema import NODES, Table
from relatum.graph.store.snapshot import Source, Store

ROWS_AT_ONCE = 50_000

MAX_KEY_BYTES = 8_000  # What a range index can hold, which is also why a concept's label has none.

_INDEXES = {"Synset": "offset", "Article": "has_page"}

# The first SET locks the entry. A batch that finds another count has been written already.
_CLAIM = (
    f"MATCH (s:{LABEL} {{key: $key}}) SET s.key = $key WITH s "
    "WHERE s.written = $written AND s.fingerprint = $fingerprint AND s.state = 'loading' "
    "SET s.written = $written + $size WITH s"
)


def push(store: Store, server: Server, *, replace: bool = False) -> dict[str, int]:
    """Add the sources that the server lacks, and finish partial ones. Returns the rows written for each."""
    held = ledger.read(server)
    wanted = {source.key: Entry.of(source) for source in parts.sources(store)}
    _reject_foreign_nodes(server, held, list(wanted))
    for source in parts.sources(store):
        _check_keys(source)
    if stale := _stale(held, wanted):
        if not replace:
            raise DatabaseError(
                f"{server} already holds another {parts.kind(stale[0].key)}, {stale[0].source['name']}. "
                "Pass `replace=True` to replace it, or use another database."
            )
        remove(server, stale)
    _constrain(server, list(wanted))
    ledger.add(server, list(wanted.values()))
    held, written = ledger.read(server), {}
    for key, entry in wanted.items():
        source, written[key] = store.source(key), entry.total - held[key].written
        if held[key].state == "complete":
            log.warning("%s already holds %s.", server, source.name)
            continue
        try:
            _load(store, server, source, held[key])
        except Rejected as error:
            raise DatabaseError(
                f"{error} Running the push again will not help. {_undo(server, wanted)}"
            ) from None
        except DatabaseError as error:
            raise DatabaseError(f"{error} Run the push again, and it goes on where it stopped.") from None
    if any(written[key] for key in wanted if parts.kind(key) == "annotations"):
        write_derived(store, server, "ontology")  # An ontology that was there already has the old `ic`.
    return written


def _undo(server: Server, keys: Iterable[str]) -> str:
    """Take out what is half written, so that the server can be opened. Returns what to tell the user."""
    try:
        remove(
            server,
            [
                entry
                for key, entry in ledger.read(server).items()
                if key in keys and entry.state != "complete"
            ],
        )
    except DatabaseError:
        return "Mend the cause and push again, or empty the database."
    return "The unfinished part was taken out again. Mend the cause; if the server is full, use a larger one."


def _check_keys(source: Source) -> None:
    for table in parts.tables(source.key):
        for batch in source.batches(table.name, table.key) if table.ends is None else ():
            if long := batch[0].filter(pc.greater(pc.binary_length(batch[0]), MAX_KEY_BYTES)).to_pylist():
                raise LimitError(
                    f"Neo4j takes keys of at most {MAX_KEY_BYTES:,} bytes, unlike {long[0][:40]!r}... "
                    "Give it a short id, and ingest again."
                )


def _reject_foreign_nodes(server: Server, held: dict[str, Entry], keys: list[str]) -> None:
    for label, table in NODES.items():
        queries = [
            (ledger.match(table), key) for key in keys if key not in held and table in parts.tables(key)
        ]
        if table.kind not in map(parts.kind, held):
            queries = [(f"MATCH (x:{label})", "")]
        if any(server.read(f"{match} RETURN 1 LIMIT 1", key=key) for match, key in queries):
            raise DatabaseError(
                f"{server} holds {label} nodes that relatum did not write, so nothing was pushed. "
                "Use another database (NEO4J_DATABASE), or give those nodes another label."
            )


def _stale(held: dict[str, Entry], wanted: dict[str, Entry]) -> list[Entry]:
    """The server's sources that must be replaced. Those that link to one go with it."""
    keys = {
        key
        for key, entry in held.items()
        if entry.state == "removing" or entry.fingerprint != wanted.get(key, entry).fingerprint
    }
    keys |= {"alignment"} if keys & {"wordnet", "wikipedia"} else set()
    keys |= {key for key in held if parts.kind(key) == "lexicon" and "wordnet" in keys}
    keys |= {key.replace("ontology:", "annotations:", 1) for key in keys}
    return [entry for key, entry in held.items() if key in keys]


def _constrain(server: Server, keys: list[str]) -> None:
    tables = [table for table in NODES.values() if table.kind in map(parts.kind, keys)]
    server.write("DROP INDEX relatum_Concept_label IF EXISTS")  # A graph of format 1 may have it.
    for label, name in [(LABEL, "key"), *((table.name, table.key) for table in tables)]:
        server.write(
            f"CREATE CONSTRAINT relatum_{label}_{name} IF NOT EXISTS "
            f"FOR (x:{label}) REQUIRE x.{name} IS UNIQUE"
        )
        if name := _INDEXES.get(label, ""):
            server.write(f"CREATE INDEX relatum_{label}_{name} IF NOT EXISTS FOR (x:{label}) ON (x.`{name}`)")


def _load(store: Store, server: Server, source: Source, entry: Entry) -> None:
    written, done, ids = entry.written, entry.rows(), dict[str, Ints]()
    with task(f"Pushing {source.name}", entry.total - written) as advance:
        for table in parts.tables(source.key):
            for batch in _batches(source, table, done[table.name]):
                columns = [column.to_pylist() for column in batch.columns[2 if table.ends else 0 :]]
                ends = {}
                for end, label in zip(("src", "dst"), table.ends or (), strict=False):
                    if label not in ids:
                        ids[label] = _ids(server, store.source(parts.owner(label, source.key)), NODES[label])
                    ends[end] = ids[label][batch[end].to_numpy()].tolist()
                server.write(
                    _statement(table),
                    key=entry.key,
                    fingerprint=entry.fingerprint,
                    written=written,
                    size=len(batch),
                    **ends,
                    **{f"column{i}": column for i, column in enumerate(columns)},
                )
                written += len(batch)
                advance(len(batch))
    if not server.write(
        f"MATCH (s:{LABEL} {{key: $key, fingerprint: $fingerprint, written: $written}}) "
        "WHERE s.state <> 'removing' SET s.state = 'complete' RETURN 1",
        key=entry.key,
        fingerprint=entry.fingerprint,
        written=entry.total,
    ):
        raise DatabaseError(f"Something else changed {server} during the push.")


def _batches(source: Source, table: Table, skipped: int) -> Iterator[pa.RecordBatch]:
    for batch in parts.batches(source, table, ROWS_AT_ONCE):
        if skipped < len(batch):
            yield batch[skipped:]
        skipped = max(skipped - len(batch), 0)


def _statement(table: Table) -> str:
    """Rows travel as columns, and edges find their ends by Neo4j's own ids, which need no index."""
    values = ", ".join(f"`{field.name}`: $column{i}[i]" for i, field in enumerate(parts.properties(table)))
    each = f"{_CLAIM} UNWIND range(0, $size - 1) AS i"
    if table.ends is None:
        return f"{each} CREATE (:{table.name} {{{values}}})"
    return (
        f"{each} MATCH (a:{table.ends[0]}) WHERE id(a) = $src[i] "
        f"MATCH (b:{table.ends[1]}) WHERE id(b) = $dst[i] CREATE (a)-[:{table.name} {{{values}}}]->(b)"
    )


def _ids(server: Server, source: Source, table: Table) -> Ints:
    """Neo4j's id for each node, or -1 for one that has since been deleted there."""
    query = (
        f"UNWIND range(0, size($keys) - 1) AS i MATCH (x:{table.name} {{{table.key}: $keys[i]}}) "
        "RETURN collect(i), collect(id(x))"
    )
    ids, start = np.full(source.counts[table.name], -1), 0
    for batch in source.batches(table.name, table.key, rows=ROWS_AT_ONCE):
        [[places, found]] = server.read(query, keys=batch[0].to_pylist())
        ids[start:][places] = found
        start += len(batch)
    return ids
