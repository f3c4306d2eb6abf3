"""Putting any model on one scale, and telling how good it is, from the store alone.

Models differ in how much all their vectors have in common: unrelated words have a cosine of 0.1 in one and
0.8 in another. So the mean of the common words is taken off, and their widest directions are narrowed.
"""

from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, owners
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.view import WordNet
from relatum.measures.hybrid.blend import Share
from relatum.measures.pretrained.embeddings import Embeddings
from relatum.measures.vectors.dense import UNIT, Dense, fixed

NARROWED = 0.1  # The share of the directions that count as wide.
SAMPLE = 4_000
LEAST_SAMPLE = 100
GOOD = 0.85  # A model has its full weight if it puts synonyms above random pairs this often.


class Whitening(NamedTuple):
    """`noise` is what to add to a cosine for nearly all random pairs to be above 0."""

    mean: Floats
    matrix: Floats
    noise: Floats

    @classmethod
    def fit(cls, rows: Ints, narrowed: float) -> "Whitening":
        sample, size = rows[rows.any(axis=1)] / UNIT, rows.shape[1]
        if len(sample) < LEAST_SAMPLE:
            return cls(np.zeros(size), np.eye(size), np.zeros(1))
        variances, directions = np.linalg.eigh(np.cov(sample.T))
        scales = 1 / np.sqrt(np.abs(variances) + np.quantile(np.abs(variances), 1 - narrowed) + 1e-9)
        fitted = cls(sample.mean(axis=0), directions * scales, np.zeros(1))
        cosines = Dense.of(fitted.apply(rows)).cosines(*_random_pairs(len(rows)))
        return fitted._replace(noise=np.array([2 * np.nanstd(cosines)]))

    def apply(self, rows: Ints) -> Ints:
        return fixed((rows / UNIT - self.mean) @ self.matrix * rows.any(axis=1, keepdims=True))


class Calibrated(NamedTuple):
    """A part of a blend: whitened cosines, from 0 to 1."""

    vectors: Dense
    noise: float

    def scores(self, left: Ints, right: Ints) -> Floats:
        return calibrated(self.vectors.cosines(left, right), self.noise)

    def shares(self) -> list[Share]:
        return [Share(1, "the model")]


def calibrated(cosines: Floats, noise: float) -> Floats:
    return np.asarray(np.maximum(cosines + noise, 0) / (1 + noise))


class Calibration:
    """`store.view(Calibration)`. `skill`, from 0 to 1, is how well the model finds the wordnet's synonyms."""

    def __init__(self, store: Store) -> None:
        self._store, self.embeddings = store, store.view(Embeddings)
        cache = store.cached("calibration-1", self.embeddings.keys, self._build)
        self.for_terms, self.for_texts = cache.load("terms", Whitening), cache.load("texts", Whitening)
        self.common, self.skill = cache["common"], float(cache["skill"][0])

    def _build(self, out: CacheWriter) -> None:
        rows = self.embeddings.common[1]
        for_terms = for_texts = Whitening.fit(rows, NARROWED)
        out["common"] = whitened = for_terms.apply(rows)
        out["skill"] = np.array(
            [self._skill(Dense.of(whitened)) if "wordnet" in self.embeddings.keys else 1.0]
        )
        if "wordnet" in self.embeddings.keys:
            wordnet = self._store.view(WordNet)
            glosses = [*map(wordnet.describe, range(0, wordnet.names.size, wordnet.names.size // 800 + 1))]
            for_texts = Whitening.fit(self.embeddings.of(glosses), 0)
        out.save("terms", for_terms)
        out.save("texts", for_texts)

    def _skill(self, common: Dense) -> float:
        wordnet, words = self._store.view(WordNet), self.embeddings.common[0]
        starts, synsets, priors = wordnet.senses([*map(words.at, range(words.size))])
        order = np.flatnonzero(priors > 0.3)
        order = order[np.argsort(synsets[order], kind="stable")]
        word, same = owners(starts)[order], np.diff(synsets[order]) == 0
        if same.sum() < LEAST_SAMPLE:
            return 1.0
        synonyms = common.cosines(word[:-1][same], word[1:][same])
        others = common.cosines(*_random_pairs(words.size))
        above = np.searchsorted(np.sort(others), synonyms).mean() / len(others)
        return float(np.clip((above - 0.5) / (GOOD - 0.5), 0, 1) ** 2)


def _random_pairs(count: int) -> tuple[Ints, Ints]:
    chance = np.random.default_rng(0)
    left = chance.integers(count, size=SAMPLE, dtype=np.int32)
    return left, (left + chance.integers(1, max(count, 2), SAMPLE, np.int32)) % np.int32(count)
