"""Words compared by the other words of their sentences (Panchenko 2011)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Sparse, WeightedRows, best, largest
from relatum.core.kernels import kernel
from relatum.core.overlaps import pair_overlaps, row_overlaps
from relatum.measures.corpus.base import TextMeasure
from relatum.measures.corpus.cooccurrences import Cooccurrences
from relatum.measures.explanation import Evidence, Reasons
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import UNIT, Vector, Vectors, join
from relatum.measures.vectors.memory import VectorCache
from relatum.measures.vectors.sparse import scaled


class Distributional(TextMeasure[Vectors]):
    """A word's vector is its positive PMI with the content words of its sentences.

    The contexts are the `contexts` commonest words. One that stands d words away counts 1 / d^`decay`,
    in at most `sample` evenly spaced sentences. PMI is ln(P(c | word) / P(c)), where P(c) goes as c's
    frequency to the power `smoothing`. The `top` contexts are kept.
    """

    terms_at_once = 12_000

    contexts: Annotated[int, 1, 10_000_000] = 25_000
    decay: Annotated[float, 0, 4] = 1.0
    smoothing: Annotated[float, 0, 1] = 0.75
    sample: Annotated[int, 1, 2_000_000_000] = 2_000
    top: Annotated[int, 1, 100_000] = 400

    def setup(self) -> None:
        super().setup()
        self._counts = Cooccurrences(self.index, self.contexts, self.decay, self.smoothing, self.sample)

    @property
    def dimensions(self) -> int:
        return self._counts.size

    def feature(self, dimension: int) -> tuple[str, str]:
        return self.index.words.at(dimension), ""

    def known(self, terms: Sequence[str]) -> Bools:
        return np.array(
            [len(self.index.sentences_with(p, self.sample)) > 0 for p in self.index.phrases(terms)], bool
        )

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        found = ((p, self.index.sentences_with(p, self.sample)) for p in self.index.phrases(terms))
        return [largest(*self._counts.pmi(*uses), self.top) for uses in found]


class BdaCosine(Distributional, VectorMeasure):
    """The cosine of two words' positive PMI with the words of their sentences (Panchenko 2011)."""

    name = "bda-cosine"

    def own_dimensions(self, terms: Sequence[str]) -> Ints:
        return self.index.phrase_rows(terms).ids

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self.best_words(row_overlaps(self._table, self.vectors([term])[0], self.dimensions), term, k)

    @cached_property
    def _table(self) -> WeightedRows:
        return self.word_table(lambda words: [scaled(vector) for vector in self.vectors(words)])


class OverlapMeasure(Distributional):
    """A score from two vectors' sizes and their overlap: sums and minima, or squares and products.

    With `normalise`, each vector has size 1. Values are in fixed point, so that the sums are exact.
    """

    power: ClassVar[int] = 1

    normalise: bool = True

    def setup(self) -> None:
        super().setup()
        self._unit = UNIT if self.normalise else UNIT / 1024
        self._cache = VectorCache(self.store, lambda terms: map(self._fixed_point, self.vectors(terms)))

    def formula(self, sizes: Floats, overlap: Floats) -> Floats:
        """The score, from the sum of the two sizes."""
        raise NotImplementedError

    def _fixed_point(self, vector: Sparse) -> Vector:
        ids, values = vector
        size = (values**self.power).sum() ** (1 / self.power) if self.normalise and len(ids) else 1
        fixed = np.rint(values * (self._unit / size)).astype(np.int32)
        return Vector(ids, fixed, int((fixed.astype(np.int64) ** self.power).sum()))

    def room(self, terms: Sequence[str]) -> int:
        return min(self.terms_at_once, self._cache.room(terms))

    def resolve(self, terms: Sequence[str]) -> Vectors:
        return join(self._cache.get(terms))

    def compare(self, resolved: Vectors, left: Ints, right: Ints) -> Floats:
        shared = pair_overlaps(*resolved[:3], left, right, self.dimensions, minima=self.power == 1)
        return self._score(resolved.squares[left], resolved.squares[right], shared)

    def _score(self, a: Floats, b: Floats, shared: Floats) -> Floats:
        scale = self._unit**self.power
        return self.formula(np.where(a * b > 0, a + b, np.nan) / scale, shared / scale)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        u, v = self._cache.get((a, b))
        ids, i, j = np.intersect1d(u.ids, v.ids, assume_unique=True, return_indices=True)
        shared = (np.minimum if self.power == 1 else np.multiply)(
            u.values[i] / self._unit, v.values[j] / self._unit
        )
        evidence = [Evidence(self.index.words.at(ids[k]), float(shared[k])) for k in best(shared, 8).tolist()]
        summary = f"The terms have {len(u.ids):,} and {len(v.ids):,} contexts, and share {len(ids):,}."
        return Reasons(a, b, self.name, score, summary, evidence=evidence)

    def candidates(self, term: str, k: int) -> Sequence[str]:
        own, (table, sizes) = self._cache.get([term])[0], self._table
        shared = row_overlaps(table, (own.ids, own.values), self.dimensions, minima=self.power == 1)
        return self.best_words(self._score(np.array(own.square, float), sizes, shared), term, k)

    @cached_property
    def _table(self) -> tuple[WeightedRows, Floats]:
        """The common words' vectors, and their sizes."""
        table = self.word_table(
            lambda words: [
                (v.ids, v.values.astype(float)) for v in map(self._fixed_point, self.vectors(words))
            ]
        )
        return table, _sizes(table.starts, table.weights, self.power == 2)


class BdaJaccard(OverlapMeasure):
    """The sum of minima over the sum of maxima of two words' PMI vectors (Panchenko 2011)."""

    name = "bda-jaccard"

    normalise: bool = False

    def formula(self, sizes: Floats, overlap: Floats) -> Floats:
        return overlap / (sizes - overlap)


class BdaManhattan(OverlapMeasure):
    """1 / (1 + the Manhattan distance of two words' PMI vectors) (Panchenko 2011)."""

    name = "bda-manhattan"

    def formula(self, sizes: Floats, overlap: Floats) -> Floats:
        distance: Floats = np.maximum(sizes - 2 * overlap, 0)
        return 1 / (1 + distance)


class BdaEuclidean(OverlapMeasure):
    """1 / (1 + the Euclidean distance of two words' PMI vectors) (Panchenko 2011)."""

    name = "bda-euclidean"
    power = 2

    def formula(self, sizes: Floats, overlap: Floats) -> Floats:
        distance: Floats = np.sqrt(np.maximum(sizes - 2 * overlap, 0))
        return 1 / (1 + distance)


@kernel
def _sizes(starts: Ints, values: Floats, squared: bool) -> Floats:
    """The sum of each row, or of its squares."""
    sizes = np.zeros(len(starts) - 1)
    for row in range(len(sizes)):
        for i in range(starts[row], starts[row + 1]):
            sizes[row] += np.float64(values[i]) * values[i] if squared else values[i]
    return sizes
