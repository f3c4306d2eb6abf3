"""The part of the graph that each source holds."""

import hashlib
import json
from collections.abc import Iterable, Iterator

import pyarrow as pa

from relatum.graph.store.schema import NODES, TABLES, Table
from relatum.graph.store.snapshot import Source, Store

KINDS = ("wordnet", "lexicon", "wikipedia", "alignment", "ontology", "annotations")

# A lexicon has these of the wordnet's tables. The key of each of its words ends in "@" and its language.
LEXICON = ("Word", "SENSE")

# These follow from the rest of the graph.
DERIVED = ("depth", "ic")


def kind(key: str) -> str:
    return key.partition(":")[0]


def ordered(keys: Iterable[str]) -> list[str]:
    """Those of the sources that are part of the graph, each after those whose nodes it links."""
    return sorted((key for key in keys if kind(key) in KINDS), key=lambda key: (KINDS.index(kind(key)), key))


def sources(store: Store) -> list[Source]:
    return [store.source(key) for key in ordered(store.sources)]


def tables(key: str) -> list[Table]:
    """The tables of a source, nodes first."""
    return [
        table
        for table in TABLES.values()
        if (table.name in LEXICON if kind(key) == "lexicon" else table.kind == kind(key))
    ]


def owner(label: str, key: str) -> str:
    """The source of the nodes with this label that the edges of the source `key` refer to."""
    if kind(key) == "lexicon":
        return key if label in LEXICON else "wordnet"
    return NODES[label].kind + key.removeprefix(kind(key))


def properties(table: Table) -> list[pa.Field]:
    return list(table.columns)[2 if table.ends else 0 :]


def size(source: Source) -> int:
    """How many nodes and edges a source has."""
    return sum(source.counts.get(table.name, 0) for table in tables(source.key))


def batches(source: Source, table: Table, rows: int) -> Iterator[pa.RecordBatch]:
    return source.batches(table.name, *table.columns.names, rows=rows)


class Fingerprint:
    """A hash of a source's graph, whatever the files and batches that its tables come in."""

    def __init__(self) -> None:
        self._columns: dict[str, hashlib._Hash] = {}

    def add(self, table: Table, rows: pa.RecordBatch | pa.Table) -> None:
        for field in table.columns if len(rows) else ():
            if field.name not in DERIVED:
                digest = self._columns.setdefault(f"{table.name}.{field.name}", hashlib.sha256())
                if field.type in (pa.int32(), pa.float64()):
                    digest.update(rows[field.name].fill_null(-1).to_numpy().tobytes())
                else:
                    digest.update(f"{json.dumps(rows[field.name].to_pylist())[1:-1]}, ".encode())

    def __str__(self) -> str:
        return hashlib.sha256(
            b"".join(self._columns[name].digest() for name in sorted(self._columns))
        ).hexdigest()


def fingerprint(source: Source) -> str:
    total = Fingerprint()
    for table in tables(source.key):
        for batch in batches(source, table, 1 << 18):
            total.add(table, batch)
    return str(total)
