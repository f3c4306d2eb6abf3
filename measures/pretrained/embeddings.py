"""The model's vectors, each made once for all the measures of an engine."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Ints, best
from relatum.core.progress import task
from relatum.core.strings import Strings
from relatum.graph.store.cache import Cache, CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.vectors.model import model_of
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet
from relatum.measures.vectors.dense import fixed
from relatum.measures.vectors.memory import VectorCache

COMMON_WORDS = 12_000
TEXTS_AT_ONCE = 2_048


class Remembered(NamedTuple):
    vector: Ints
    nbytes: int  # With its text, which is its key.


class Embeddings:
    """`store.view(Embeddings)`."""

    def __init__(self, store: Store) -> None:
        self._store, self.model = store, store.view(model_of)
        self.keys = {"vectors", "wordnet"} & store.sources.keys()
        self.cache = VectorCache(store, self._make, TEXTS_AT_ONCE)

    def of(self, texts: Sequence[str]) -> Ints:
        """A row for each text, in fixed point."""
        rows = [found.vector for found in self.cache.get(texts)]
        return np.array(rows, np.int16).reshape(len(texts), self.model.dimensions)

    @cached_property
    def common(self) -> tuple[Strings, Ints]:
        """The wordnet's most familiar words, or else some of the model's own, with their vectors."""
        cache: Cache = self._store.cached("common-words-1", self.keys, self._build)
        return cache.load("words", Strings), cache["vectors"]

    def _make(self, texts: Sequence[str]) -> list[Remembered]:
        words, vectors = self.common
        places = words.find([text[:100] for text in texts])
        rows = vectors[places]
        if len(new := np.flatnonzero(places < 0)):
            rows[new] = fixed(self.model.encode([texts[i] for i in new.tolist()]))
        return [
            Remembered(row.copy(), row.nbytes + len(text) + 400)
            for row, text in zip(rows, texts, strict=True)
        ]

    def _build(self, out: CacheWriter) -> None:
        words: list[str] = []
        if "wordnet" in self.keys:
            familiar = best(self._store.view(Usage).familiarity, COMMON_WORDS)
            words = [*map(self._store.view(WordNet).forms.at, familiar.tolist())]
            words = [word for word in words if self.model.reads_order or self.model.has(word)]
        if len(words) < COMMON_WORDS // 10:
            own = self.model.words()
            words = [*dict.fromkeys([*words, *own[:: len(own) // COMMON_WORDS + 1]])] or ["?"]
        out.save("words", Strings.of(words))
        with task("Encoding common words", len(words)) as advance:
            vectors = out.create("vectors", np.int16, len(words), self.model.dimensions)
            for start in range(0, len(words), TEXTS_AT_ONCE):
                some = words[start : start + TEXTS_AT_ONCE]
                vectors[start : start + len(some)] = fixed(self.model.encode(some))
                advance(len(some))
