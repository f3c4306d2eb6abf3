"""A table of word vectors, memory-mapped."""

from collections.abc import Sequence

import numpy as np

from relatum.core.arrays import Floats
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter, load_array
from relatum.graph.store.snapshot import Store
from relatum.text.forms import base_forms
from relatum.text.tokens import stop_words, words

FILE = "vectors.npy"  # A row of unit length, in half precision, for each row of the table "words".
LONGEST_ENTRY = 200
MOST_LISTED = 1_000_000


class WordVectors:
    is_multilingual = reads_order = False

    def __init__(self, store: Store) -> None:
        source = store.source("vectors")
        self.dimensions: int = source.details["dimensions"]
        self._rows = load_array(source.folder / FILE).reshape(-1, self.dimensions)
        self._stops = stop_words(source.details["language"])

        def build(out: CacheWriter) -> None:
            out.save("words", Strings.of(source.table("words")["word"]))

        self._words = store.cached("words-1", ["vectors"], build).load("words", Strings)

    def encode(self, texts: Sequence[str]) -> Floats:
        """An entry's own vector, or else the mean of those of the text's words, less its stop words."""
        vectors = np.zeros((len(texts), self.dimensions))
        for text, vector in zip(texts, vectors, strict=True):
            rows, counts = np.unique(self._rows_of(text), return_counts=True)
            weights = np.log1p(counts[rows >= 0, None])
            vector[:] = (self._rows[rows[rows >= 0]] * weights).sum(axis=0)
        return vectors

    def has(self, term: str) -> bool:
        return self._find(term) >= 0

    def can_guess(self, term: str) -> bool:
        return min(self._rows_of(term), default=-1) >= 0

    def words(self) -> Sequence[str]:
        listed = map(self._words.at, range(min(self._words.size, MOST_LISTED)))
        return [word for word in listed if word[:1].isalpha() and word.replace(" ", "").isalpha()]

    def _rows_of(self, text: str) -> list[int]:
        if len(text) <= LONGEST_ENTRY and (whole := self._find(text)) >= 0:
            return [whole]
        tokens = [word for word in words(text) if word not in self._stops]
        found = {word: self._find(word) for word in {*tokens}}
        return [found[word] for word in tokens] or [-1]

    def _find(self, term: str) -> int:
        """As it is written, in another case, or without its ending."""
        term = " ".join(term.replace("_", " ").split())
        found = self._words.find([term, term.lower(), term.title(), *base_forms(term.lower(), "n")])
        return next((row for row in found.tolist() if row >= 0), -1)
