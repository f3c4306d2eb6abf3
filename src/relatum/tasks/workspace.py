"""An engine's state: the version of the store that it reads, and the Neo4j server behind it, if any."""

import gc
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from relatum.core.arguments import size_in_bytes
from relatum.core.errors import DatabaseError, MissingSourceError, StoreError
from relatum.core.progress import log, task
from relatum.files.opening import File, absolute
from relatum.graph.store.snapshot import FORMAT, MEMORY, Store
from relatum.measures import registry
from relatum.measures.base import Measure
from relatum.measures.choosing import are_concepts
from relatum.measures.inputs import encode
from relatum.measures.options import parse
from relatum.measures.spaces import ConceptMeasure
from relatum.tasks.functions import score_calls

if TYPE_CHECKING:
    from relatum.graph.databases.base import Database
    from relatum.graph.databases.server import Server
    from relatum.graph.store.transaction import Job

T = TypeVar("T")
Login: TypeAlias = tuple[str | None, str | None, str | None]  # User name, password and database.


@dataclass
class Workspace:
    """With a `server`, `store` is a local copy of its graph."""

    store: Store
    server: "Server | None" = None
    memory: int = MEMORY

    @classmethod
    def open(
        cls,
        location: File | None,
        login: Login = (None,) * 3,
        *,
        copy: bool = True,
        memory: int | str | None = None,
    ) -> Self:
        """Without `copy` a server's graph is not read, so that queries run but measures do not."""
        budget = size_in_bytes(memory or os.environ.get("RELATUM_MEMORY") or MEMORY, "memory")
        location = location or os.environ.get("RELATUM_STORE")
        if isinstance(location, str) and "://" in location:
            from relatum.graph.databases import ledger, pull

            with _connect(location, login) as server:
                ledger.finished(server)
                return cls(pull.copy(server) if copy else Store(Path(), {}), server, budget)
        if not location:
            import platformdirs

            location = platformdirs.user_data_path("relatum") / "store"
        return cls(Store.open(absolute(location)), None, budget)

    def __str__(self) -> str:
        return str(self.server or self.store.path)

    def close(self) -> None:
        self._switch(Store(self.store.path, self.store.records()))
        if self.server:
            self.server.close()

    def info(self) -> dict[str, Any]:
        for source in self.store.sources.values():
            source.verify()
        return {"store": str(self), "format": FORMAT, "sources": self.store.records()}

    def use(self, function: Callable[[Store], T]) -> T:
        """`function(store)`. If it needs WordNet and a local store has none, WordNet is ingested first."""
        store = self.store
        store.memory = self.memory
        try:
            return function(store)
        except MissingSourceError as missing:
            if self.server:
                raise StoreError(
                    f"{self.server} holds no {missing.source}. Push it from a local store. "
                    "Text measures need a local store, since text is no part of the graph."
                ) from None
            if missing.source != "wordnet":
                raise
        from relatum.ingest import pipeline
        from relatum.tasks.first_run import compiling

        log.warning("The store %s has no WordNet yet, so it is ingested now, once.", self.store.path)
        with compiling():
            self._switch(pipeline.ensure_wordnet(self.store.path))
            return function(self.store)

    def measure(self, spec: str, /, **options: object) -> Measure[Any]:
        return self.use(lambda store: registry.measure(store, spec, **options))

    def measure_for(self, terms: Sequence[object], spec: str, /, **options: object) -> Measure[Any]:
        """As `measure`, but a store with no WordNet gets none for terms that its ontologies know."""
        store = self.store
        if "wordnet" not in store.sources and store.named("ontology") and isinstance(spec, str):
            name, given = parse(spec)
            is_open = issubclass(registry.find(name), ConceptMeasure) and not {"over", "pos"} & {
                *given,
                *options,
            }
            if is_open and are_concepts(store, encode(terms[:: len(terms) // 200 + 1])[0]):
                options["over"] = "ontology"
        return self.measure(spec, **options)

    def correcting(self, spec: str, /, **options: object) -> Measure[Any]:
        """As `measure`, but it corrects spelling unless it is told not to."""
        measure = self.measure(spec, **options)
        is_open = "lookup" in measure.options and "lookup" not in measure.given
        return self.measure(spec, **options, lookup="corrected") if is_open else measure

    def graph(self) -> Store:
        """The store, with WordNet added if it has no graph at all."""
        if {source.kind for source in self.store.sources.values()} <= {"corpus", "vectors"}:
            self.use(lambda store: store.source("wordnet"))
        return self.store

    def database(self) -> "Database":
        if self.server:
            return self.server
        from relatum.graph.databases.embedded import Embedded

        return self.graph().view(Embedded, score_calls)

    def ingest(self, job: "Job", replace: bool) -> dict[str, Any]:
        from relatum.ingest import pipeline
        from relatum.tasks.first_run import compiling, first_score

        def finish(store: Store) -> None:
            if job.key in ("wordnet", "vectors") and "wordnet" in store.sources:
                with task("Preparing the first score"):
                    first_score(store)

        self._require_local("Ingest into a local store, and then push it to Neo4j.")
        with compiling() if job.key == "wordnet" else nullcontext():
            self._written(pipeline.ingest(self.store.path, job, replace=replace, finish=finish))
        return self.store.source(job.key).record()

    def ingest_lexicon(self, given: File | Iterable[File], encoding: str, replace: bool) -> dict[str, Any]:
        """For several languages, the entry has all their names and counts."""
        from relatum.ingest import pipeline
        from relatum.ingest.lexicon.job import read

        self._require_local("Ingest into a local store, and then push it to Neo4j.")
        files = read(given, encoding)
        self.use(lambda store: store.source("wordnet"))
        self._written(pipeline.ingest_lexicons(self.store.path, files, replace=replace))
        entries = [self.store.source(f"lexicon:{language}").record() for language in files]
        counts = sum((Counter(entry["counts"]) for entry in entries), Counter[str]())
        return entries[-1] | {"name": "; ".join(entry["name"] for entry in entries), "counts": dict(counts)}

    def push(self, uri: str, login: Login, replace: bool) -> dict[str, int]:
        from relatum.graph.databases.push import push

        with _connect(uri, login) as server:
            return push(self.graph(), server, replace=replace)

    def relate(self, uri: str, login: Login, measure: Measure[Any], spec: str, *what: Any) -> dict[str, int]:
        from relatum.tasks.relate import relate

        with _connect(uri, login) as server:
            return relate(measure, spec, server, *what)

    def pull(self, uri: str, login: Login, replace: bool) -> dict[str, dict[str, Any]]:
        from relatum.graph.databases import ledger, pull
        from relatum.graph.store.transaction import transaction
        from relatum.ingest.pipeline import align

        self._require_local("Pull into a local store: give its folder as `store=`.")
        with _connect(uri, login) as server:
            if not ledger.finished(server):
                raise DatabaseError(f"{server} holds no graph of relatum's. Run `relatum neo4j push` first.")
            with transaction(self.store.path) as change:
                keys = pull.pull(server, change, replace=replace)
                align(change)
        self._written(change.store)
        return {key: self.store.source(key).record() for key in keys}

    def refresh(self, write_back: bool) -> int:
        if self.server:
            from relatum.graph.databases import pull

        latest = pull.copy(self.server) if self.server else Store.open(self.store.path)
        if latest != self.store:  # An unchanged store keeps its views and vectors.
            self._switch(latest)
        return pull.write_derived(self.store, self.server) if self.server and write_back else 0

    def _switch(self, store: Store) -> None:
        """Read another version, and close the files of the last one now. Its views refer to each other."""
        old, self.store, store.memory = self.store, store, self.memory
        if old is not store and old.release():
            del old
            gc.collect()

    def _require_local(self, advice: str) -> None:
        if self.server:
            raise StoreError(advice)

    def _written(self, store: Store) -> None:
        from relatum.graph.store.transaction import sweep

        self._switch(store)
        gc.collect()  # The versions that the write went through hold leases too.
        sweep(store.path)


def _connect(uri: str, login: Login) -> "closing[Server]":
    from relatum.graph.databases.server import Server

    return closing(Server(uri, *login))
