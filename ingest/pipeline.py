"""One ingest from start to end: the source's tables, what derives from them, and the caches."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from relatum.graph.concepts.annotations import settle
from relatum.graph.store.snapshot import Source, Store
from relatum.graph.store.transaction import Job, Transaction, transaction
from relatum.graph.wordnet.lexicon_tables import move_lexicons

if TYPE_CHECKING:
    from relatum.ingest.lexicon.job import WordFile

# A last step on the new version, before it goes live.
Finish: TypeAlias = Callable[[Store], object]


def ingest(path: Path, job: Job, *, replace: bool, finish: Finish) -> Store:
    """Add a source to the store at `path`. Returns the new version."""
    with transaction(path) as change:
        _add(change, job, replace, finish)
    return change.store


def ingest_lexicons(path: Path, files: "Mapping[str, Sequence[WordFile]]", *, replace: bool) -> Store:
    """Add the words of some languages, all or none."""
    from relatum.graph.wordnet.view import WordNet
    from relatum.ingest.lexicon.job import add

    with transaction(path) as change:
        for language, own in files.items():
            add(change, language, own, replace)
            change.store.view(WordNet).lexicon(language)
    return change.store


def ensure_wordnet(path: Path) -> Store:
    """Add the default WordNet, unless another process already has."""
    from relatum.ingest.wordnet.job import job as wordnet_job

    job = wordnet_job(None)
    with transaction(path) as change:
        if "wordnet" not in change.store.sources:
            _add(change, job, replace=False, finish=lambda store: None)
    return change.store


def align(change: Transaction) -> None:
    """Add the `SAME_AS` edges, if the store has a wordnet and a wiki but no such edges."""
    if change.store.sources.keys() & {"wordnet", "wikipedia", "alignment"} == {"wordnet", "wikipedia"}:
        from relatum.ingest import alignment

        change.add(alignment.job(change.store))


def _add(change: Transaction, job: Job, replace: bool, finish: Finish) -> None:
    before = change.store
    change.add(job, replace=replace)
    settle(change, before)
    move_lexicons(change, before)
    _build_caches(change.store, change.store.source(job.key))
    align(change)
    finish(change.store)


def _build_caches(store: Store, source: Source) -> None:
    """Build the caches that the first score needs."""
    if source.kind == "wordnet":
        from relatum.graph.wordnet.view import WordNet

        _ = store.view(WordNet).taxonomy
    elif source.kind == "wikipedia":
        from relatum.graph.wikipedia.view import Wikipedia

        store.view(Wikipedia).prepare()
    elif source.kind in ("ontology", "annotations"):
        from relatum.graph.concepts.ontologies import Ontologies

        store.view(Ontologies).prepare()
    if "text" in source.counts:
        from relatum.graph.corpus.index import TextIndex

        store.view(TextIndex, source.key)
