"""Writing the graph as CSV files for `neo4j-admin database import`, the quick way to load a large wiki."""

import os
import shlex
import subprocess
from dataclasses import asdict, replace
from itertools import takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from relatum.core.errors import InputError
from relatum.core.progress import Advance, task
from relatum.files.opening import File, absolute
from relatum.graph.databases import parts
from relatum.graph.databases.ledger import LABEL, Entry
from relatum.graph.store.cache import writing_to
from relatum.graph.store.schema import TABLES, Table
from relatum.graph.store.snapshot import Source, Store

_SEPARATOR = "\x1f"  # Between the items of a list.
_TYPES = {
    pa.string(): "string",
    pa.list_(pa.string()): "string[]",
    pa.int32(): "long",
    pa.int64(): "long",
    pa.float64(): "double",
    pa.bool_(): "boolean",
}


def export(store: Store, given: File, database: str | None) -> str:
    """Write the files into a new or empty folder. Returns the command that imports them."""
    if "://" in str(given):
        raise InputError("Export takes a folder. To load a running server, use `relatum neo4j push`.")
    folder, database = absolute(given), database or os.environ.get("NEO4J_DATABASE") or "neo4j"
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use. Export to a new or empty folder.")
    if "," in str(folder):
        raise InputError(f"neo4j-admin splits a path at commas. Export to a folder other than {folder}.")
    sources = parts.sources(store)
    options = ["--id-type=integer", "--multiline-fields=true", f"--array-delimiter=U+{ord(_SEPARATOR):04X}"]
    files = {folder / f"{LABEL}.csv": f"--nodes={LABEL}"}
    try:
        with writing_to(folder), task("Exporting the graph", sum(map(parts.size, sources))) as advance:
            folder.mkdir(parents=True, exist_ok=True)
            _write_ledger(sources, folder / f"{LABEL}.csv")
            for table in TABLES.values():
                if any(table in parts.tables(source.key) for source in sources):
                    path = folder / f"{table.name}.csv"
                    files[path] = f"--{'relationships' if table.ends else 'nodes'}={table.name}"
                    _write(sources, table, path, advance)
    except BaseException:
        for path in filter(Path.exists, files):
            path.unlink()
        raise
    options += [f"{option}={path}" for path, option in files.items()]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["neo4j-admin", "database", "import", "full", database, *options])


def _write_ledger(sources: list[Source], path: Path) -> None:
    entries = (replace(entry, state="complete", written=entry.total) for entry in map(Entry.of, sources))
    rows = pa.Table.from_pylist([asdict(entry) for entry in entries])
    csv.write_csv(rows.rename_columns([f"{field.name}:{_TYPES[field.type]}" for field in rows.schema]), path)


def _write(sources: list[Source], table: Table, path: Path, advance: Advance) -> None:
    """The nodes of several sources are numbered on from one another."""
    ends = table.ends
    header = [f":START_ID({ends[0]})", f":END_ID({ends[1]})"] if ends else [f":ID({table.name})"]
    header += [f"{field.name}:{_TYPES[field.type]}" for field in parts.properties(table)]

    def first(label: str, key: str) -> int:
        before = takewhile(lambda source: source.key != parts.owner(label, key), sources)
        return sum(source.counts.get(label, 0) for source in before)

    with path.open("wb") as file:
        file.write(f"{','.join(header)}\n".encode())
        for source in (source for source in sources if table in parts.tables(source.key)):
            firsts = [first(label, source.key) for label in ends or [table.name]]
            row = firsts[0]
            for batch in parts.batches(source, table, 1 << 20):
                ids = (
                    [pc.add(batch[i], firsts[i]) for i in (0, 1)]
                    if ends
                    else [np.arange(row, row + len(batch))]
                )
                values = [_cells(batch[field.name]) for field in parts.properties(table)]
                csv.write_csv(pa.table([*ids, *values], header), file, csv.WriteOptions(include_header=False))
                row += len(batch)
                advance(len(batch))


def _cells(column: pa.Array) -> pa.Array:
    if not pa.types.is_list(column.type):
        return column
    items = pc.replace_substring(column.values, _SEPARATOR, " ")
    return pc.binary_join(pa.ListArray.from_arrays(column.offsets, items), _SEPARATOR)
