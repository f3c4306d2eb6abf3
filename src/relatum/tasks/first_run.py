"""Compiling the kernels of the first score on another core, while this one reads WordNet."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from relatum.core.kernels import CORES, is_new
from relatum.graph.store.snapshot import Store
from relatum.measures import registry, scoring
from relatum.measures.vectors.spreading import walk_kernel


def first_score(store: Store) -> None:
    """It builds the default measure's caches, and compiles it."""
    scoring.scores(registry.measure(store, registry.DEFAULT), ["dog", "cat"])


@contextmanager
def compiling() -> Iterator[None]:
    """A second process scores a wordnet of three words, and leaves its compiled code on disk."""
    if CORES == 1 or not is_new(walk_kernel):
        yield
        return
    from relatum.core.process import Process

    def run() -> None:
        with suppress(Exception):  # This process then compiles for itself.
            process.call(_rehearse, Path(folder))

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, closing(Process()) as process:
        threading.Thread(target=run, daemon=True).start()
        yield


def _rehearse(folder: Path) -> None:
    from relatum.graph.store.transaction import Job
    from relatum.ingest import pipeline
    from relatum.ingest.wordnet.job import write
    from relatum.ingest.wordnet.lexicon import Lexicon, Synset, WordSense

    words = ["pet", "cat", "dog"]
    synsets = [Synset("n", i, [word], "a pet, such as a cat", ["a dog"]) for i, word in enumerate(words)]
    senses = [WordSense(word, i, 1, 1) for i, word in enumerate(words)]
    lexicon = Lexicon("pets", "en", synsets, senses, [(1, 0, "hypernym"), (2, 0, "hypernym")])
    pipeline.ingest(
        folder, Job("wordnet", "", partial(write, lambda: lexicon)), replace=False, finish=first_score
    )
