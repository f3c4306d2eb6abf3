"""Reading a store: a folder with a manifest, Parquet tables for each source, and caches."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from relatum.core.arrays import Array
from relatum.core.errors import MissingSourceError, StoreError
from relatum.core.locks import Locks
from relatum.graph.store import integrity
from relatum.graph.store.cache import Cache, CacheWriter, cached

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1
MANIFEST = "manifest.json"
MEMORY = 512 << 20

V = TypeVar("V")


@dataclass(frozen=True)
class Source:
    """One entry of the manifest, and its tables.

    `key` is "wordnet", "wikipedia", "alignment", "corpus:NAME", "ontology:NAME", "annotations:NAME",
    "lexicon:LANGUAGE" or "vectors". `details` holds what look-up needs beside the graph, such as the
    language.
    """

    key: str
    folder: Path
    name: str
    date: str
    checksum: str
    options: dict[str, Any]
    counts: dict[str, int]
    details: dict[str, Any]

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    def record(self) -> dict[str, Any]:
        """The entry as the manifest holds it."""
        fields = ("name", "date", "checksum", "options", "counts", "details")
        return {"folder": f"tables/{self.folder.name}", **{field: getattr(self, field) for field in fields}}

    def verify(self) -> None:
        if path := integrity.damaged(self.folder):
            raise StoreError(
                f"The table file {path} is damaged or missing. Restore it from a backup, "
                f"or ingest that {self.kind} again with `replace=True`."
            )

    def files(self, table: str) -> list[Path]:
        """A table is `NAME.parquet`, or a folder `NAME` of parts, in the order of their names."""
        self.verify()
        return [*self.folder.glob(f"{table}.parquet"), *sorted(self.folder.glob(f"{table}/*.parquet"))]

    def table(self, table: str, *columns: str) -> "pa.Table":
        import pyarrow as pa
        import pyarrow.parquet as pq

        return pa.concat_tables(pq.ParquetFile(path).read(columns or None) for path in self.files(table))

    def arrays(self, table: str, *columns: str) -> list[Array]:
        return [column.to_numpy() for column in self.table(table, *columns).columns]

    def batches(self, table: str, *columns: str, rows: int = 1 << 20) -> Iterator["pa.RecordBatch"]:
        """The table a piece at a time, for those that do not fit in memory."""
        import pyarrow.parquet as pq

        for path in self.files(table):
            yield from pq.ParquetFile(path).iter_batches(rows, columns=columns or None)


class Store:
    """One version of a store. Later writes do not change it, and leave its files in place."""

    def __init__(self, path: Path, records: Mapping[str, Mapping[str, Any]]) -> None:
        self.path = path
        self.sources = {
            key: Source(key, **{**record, "folder": path / "tables" / Path(record["folder"]).name})
            for key, record in records.items()
        }
        self.is_annotated = bool(self.named("annotations"))
        self._leases = [
            integrity.Lease(source.folder)
            for source in self.sources.values()
            if (source.folder / integrity.SEAL).exists()
        ]
        self._views: dict[object, Any] = {}
        self._locks = Locks()
        self.memory = MEMORY  # The bytes that the measures may fill with vectors, together.

    @classmethod
    def open(cls, path: Path) -> "Store":
        """The live version. A folder that does not exist yet is an empty store."""
        while True:
            records = _read_manifest(path)
            try:
                store = cls(path, records)
            except FileNotFoundError:
                continue
            except (TypeError, KeyError, AttributeError) as error:
                raise _bad_manifest(path) from error
            if records == _read_manifest(path):  # No writer came between the manifest and the leases.
                return store

    def records(self) -> dict[str, dict[str, Any]]:
        return {key: source.record() for key, source in self.sources.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path, self.records())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Store) and self.sources == other.sources

    def __hash__(self) -> int:
        return hash(frozenset(source.folder for source in self.sources.values()))

    def source(self, key: str) -> Source:
        if key not in self.sources:
            raise MissingSourceError(key)
        return self.sources[key]

    def named(self, kind: str) -> list[str]:
        """The names of the corpora, the ontologies or the lexicons."""
        return sorted(key.partition(":")[2] for key in self.sources if key.startswith(f"{kind}:"))

    def view(self, make: Callable[..., V], *arguments: object) -> V:
        """`make(store, *arguments)`, made once for this version: `store.view(WordNet)`."""
        key = (make, *arguments)
        view: V | None = self._views.get(key)
        if view is None:
            with self._locks[key]:
                view = self._views.get(key)
                if view is None:
                    view = self._views[key] = make(self, *arguments)
        return view

    def release(self) -> bool:
        """Forget the views, and say whether there were any. A call that is running keeps its own."""
        views, self._views = self._views, {}
        return bool(views)

    def cached(self, name: str, keys: Iterable[str], build: Callable[[CacheWriter], None]) -> Cache:
        """The cache `name`, made by `build` from the sources `keys`.

        The name must hold all else that the content depends on, with a number to raise when the
        recipe changes: "links-2".
        """
        sources = [self.source(key) for key in sorted(keys)]
        for source in sources:
            source.verify()
        return cached(self.path / "cache", [source.folder.name for source in sources], name, build)


@lru_cache(maxsize=2)
def kept(store: Store) -> Store:
    """The first copy of this store that a worker got, so that its views and vectors last between tasks."""
    return store


def _bad_manifest(path: Path) -> StoreError:
    return StoreError(
        f"{path / MANIFEST} is damaged, or is not relatum's. Restore it from a backup, "
        "or choose another folder with `store=` or $RELATUM_STORE."
    )


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise StoreError(
                f"The store {path} has format {manifest['format']}, and this relatum reads up to "
                f"format {FORMAT}. Upgrade relatum, or choose another folder with `store=`."
            )
        return dict(manifest["sources"])
    except FileNotFoundError:
        if any(path.glob(f"tables/*/{integrity.SEAL}")) and not (path / MANIFEST).exists():
            raise StoreError(
                f"The store {path} has tables but no {MANIFEST}. Restore that file from a backup, "
                "or delete the folder and ingest again."
            ) from None
        return {}
    except OSError as error:
        raise StoreError(
            f"Cannot read the store {path}: {error.strerror}. A store is a folder that you can read."
        ) from error
    except (ValueError, TypeError, KeyError) as error:
        raise _bad_manifest(path) from error
