"""What relatum has written to a Neo4j database: a `RelatumSource` node for each source."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from relatum.core.errors import DatabaseError
from relatum.graph.databases import parts
from relatum.graph.databases.server import Server
from relatum.graph.store.schema import Table
from relatum.graph.store.snapshot import FORMAT, Source

LABEL = "RelatumSource"


@dataclass(frozen=True)
class Entry:
    """`record` is the manifest's entry, as JSON. `state` is "loading", "complete" or "removing".

    `written` counts the rows that are there, through the source's tables in order. It changes in the
    same transaction as they do.
    """

    key: str
    record: str
    fingerprint: str
    state: str = "loading"
    written: int = 0
    format: int = FORMAT

    @classmethod
    def of(cls, source: Source) -> "Entry":
        record = {name: getattr(source, name) for name in ("name", "checksum", "options", "details")}
        record["counts"] = {table.name: source.counts[table.name] for table in parts.tables(source.key)}
        return cls(source.key, json.dumps(record), parts.fingerprint(source))

    @property
    def source(self) -> dict[str, Any]:
        return dict(json.loads(self.record))

    @property
    def total(self) -> int:
        return sum(self.source["counts"].values())

    def rows(self) -> dict[str, int]:
        """How many rows of each table have been written."""
        rows, left = {}, self.written
        for table, count in self.source["counts"].items():
            rows[table] = min(count, left)
            left -= rows[table]
        return rows


def read(server: Server) -> dict[str, Entry]:
    found = {row.get("key"): row for (row,) in server.read(f"MATCH (s:{LABEL}) RETURN properties(s)")}
    try:
        if any(row["format"] > FORMAT for row in found.values()):
            raise DatabaseError(f"A newer relatum wrote the graph in {server}. Upgrade relatum.")
        return {key: Entry(*(found[key][f.name] for f in fields(Entry))) for key in parts.ordered(found)}
    except (KeyError, TypeError, AttributeError):
        raise DatabaseError(
            f"A {LABEL} node in {server} is not as relatum wrote it. Push to an empty database."
        ) from None


def finished(server: Server) -> dict[str, Entry]:
    """The entries, provided that no push is half done."""
    entries = read(server)
    for entry in entries.values():
        if entry.state != "complete":
            replace = ", with `replace=True`" * (entry.state == "removing")
            raise DatabaseError(
                f"{server} holds a half-finished push of {entry.source['name']}. Unless it is still "
                f"running, finish it: push again from the same store{replace}."
            )
    return entries


def add(server: Server, entries: list[Entry]) -> None:
    """Record those that are not there yet, all at once."""
    server.write(
        f"UNWIND $entries AS entry MERGE (s:{LABEL} {{key: entry.key}}) ON CREATE SET s = entry",
        entries=[asdict(entry) for entry in entries],
    )


def update(server: Server, key: str, **values: object) -> None:
    server.write(f"MATCH (s:{LABEL} {{key: $key}}) SET s += $values", key=key, values=values)


def match(table: Table) -> str:
    """Cypher that binds `x` to each of a source's nodes or edges in a table, given the source's `$key`."""
    node, before, condition = "a" if table.ends else "x", "", "true"
    if table.kind in ("ontology", "annotations"):
        condition = f"{node}.name STARTS WITH substring($key, {len(table.kind) + 1}) + ':'"
    elif table.name in parts.LEXICON:
        before = (
            f"MATCH (s:{LABEL}) WHERE s.key STARTS WITH 'lexicon:' "
            "WITH collect(s.key) + [key IN [$key] WHERE key <> 'wordnet'] AS lexicons "
        )
        owners = f"[key IN lexicons WHERE {node}.form ENDS WITH '@' + substring(key, 8)]"
        condition = f"coalesce({owners}[0], 'wordnet') = $key"
    pattern = (
        f"(a:{table.ends[0]})-[x:{table.name}]->(b:{table.ends[1]})" if table.ends else f"(x:{table.name})"
    )
    return f"{before}MATCH {pattern} WHERE {condition}"
