"""The baseline for documents: the words that they share."""

from collections.abc import Sequence

import numpy as np

from relatum.core.arrays import Sparse
from relatum.measures.corpus.base import TextMeasure, map_texts, term_bags
from relatum.measures.explanation import Reasons
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import Vectors, units


class Bow(TextMeasure[Vectors], VectorMeasure):
    """The cosine of two texts' bags of words, weighted by (1 + ln tf) idf (Salton and Buckley 1988)."""

    name = "bow"

    @property
    def dimensions(self) -> int:
        return len(self.index.counts)

    def feature(self, dimension: int) -> tuple[str, str]:
        return self.index.words.at(dimension), ""

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        return term_bags(self.index, terms).rows()

    def resolve(self, terms: Sequence[str]) -> Vectors:
        return units([term_bags(self.index, terms)])

    def resolve_texts(self, texts: Sequence[str]) -> Vectors:
        return units(map_texts(self.index, texts, lambda bags: bags))

    def explain(self, a: str, b: str, score: float) -> Reasons:
        if score == 0:
            return Reasons(a, b, self.name, score, "The terms share no word.")
        return super().explain(a, b, score)

    def candidates(self, term: str, k: int) -> Sequence[str]:
        """Only a phrase's own words score above 0."""
        return self.words_for(np.concatenate([self.vectors([term])[0][0], self.index.common[: k + 1]]), term)
