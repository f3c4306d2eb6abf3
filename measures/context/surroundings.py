"""How the senses of each mention meet the mentions around it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from relatum.core.arrays import Floats, Ints, WeightedRows, enumerate_distinct, owners, sums
from relatum.core.kernels import in_threads, kernel, scratch
from relatum.graph.wordnet.guessing import rarity
from relatum.graph.wordnet.view import WordNet
from relatum.measures.context.choices import Span, strongest
from relatum.measures.vectors.cosine import UNIT, Vectors, cosines
from relatum.text.forms import fold
from relatum.text.passages import Passage
from relatum.text.stems import stems

REACH, DECAY = 6, 0.6  # How many mentions each way are near; what each word of distance multiplies by.
# So many words' worth of the background goes into a mean, for one word is little evidence.
SMOOTHING, PASSAGE_SMOOTHING = 2.0, 15.0
NAMESAKE = 0.1
LEAST_PRIOR = 0.03  # Of a sense, for it to count as context.
FLOORS, PASSAGE_FLOOR = {"walk": 0.001, "gloss": 0.004}, 0.0005  # Mean overlaps under these are noise.

VectorsOf = Callable[[Ints], dict[str, tuple[Vectors, int]]]


class Surroundings:
    """No word is context for itself."""

    def __init__(
        self,
        wordnet: WordNet,
        vectors_of: VectorsOf,
        passage: Passage,
        spans: Sequence[Span],
        terms: Sequence[str],
        senses: WeightedRows,
    ) -> None:
        self._senses, self._mention = senses, owners(senses.starts)
        self._labels = [passage.slice(span.first, span.last) for span in spans]
        distinct, self._codes = np.unique(senses.ids, return_inverse=True)
        self._vectors, self._weights = vectors_of(distinct), rarity(wordnet, terms) ** 0.3
        self._places = np.array([span.first for span in spans], int)
        # A name that is spelt like a common word is no sign of that word's subject.
        has_name = sums(self._mention, wordnet.is_name[senses.ids], len(spans)) > 0
        is_marked = np.array(
            [passage.capital(span.first) > 0 and not passage.is_titled for span in spans], bool
        )
        self._weights[is_marked & ~has_name] *= NAMESAKE
        self._sentences = passage.sentences[self._places]
        self._words = enumerate_distinct(stems([*map(fold, terms)], wordnet.language))[1]

    def features(self, background: Mapping[str, Floats]) -> dict[str, Floats]:
        """How much better each sense meets its context than the `background`, which is any context."""
        mention, size, found = self._mention, len(self._places), {}
        others = np.arange(size)[:, None] + np.arange(-REACH, REACH + 1)
        inside, others = (others >= 0) & (others < size), np.clip(others, 0, max(size - 1, 0))
        in_sentence = self._weights[others] * (
            inside
            & (self._sentences[others] == self._sentences[:, None])
            & (self._words[others] != self._words[:, None])
        )
        near = in_sentence * DECAY ** np.abs(self._places[others] - self._places[:, None])
        own = sums(self._words, self._weights, size)[self._words][mention]
        for name, (band, whole) in zip(
            self._vectors, in_threads(self._overlaps, [*self._vectors.values()]), strict=True
        ):
            (starts, ids, values, *_), _ = self._vectors[name]
            usual = sums(owners(starts), values * background[name][ids], len(starts) - 1)[self._codes] / UNIT
            for reach, weights in (("near", near[mention]), ("sentence", in_sentence[mention])):
                met = (band * weights).sum(axis=1)
                found[f"{name} {reach}"] = _lift(met, weights.sum(axis=1), usual, SMOOTHING, FLOORS[name])
            met = np.maximum(whole - own * band[:, REACH], 0)
            found[f"{name} passage"] = _lift(
                met, self._weights.sum() - own, usual, PASSAGE_SMOOTHING, PASSAGE_FLOOR
            )
            found[f"{name} anywhere"] = np.log(usual + 1e-4)
        del found["walk near"], found["gloss anywhere"]  # They add nothing to the others.
        return found

    def _overlaps(self, held: tuple[Vectors, int]) -> tuple[Floats, Floats]:
        (starts, _, priors), (vectors, dimensions) = self._senses, held
        dense = scratch("context", dimensions, np.float32)
        return _overlaps(
            vectors[:3], starts, self._codes, priors * (priors >= LEAST_PRIOR), self._weights, dense
        )

    def clues(self, mention: int, chosen: int, other: int) -> list[str]:
        vectors, dimensions = self._vectors["walk"]
        pair = self._codes[[chosen, other]].astype(np.int32)
        ours, theirs = np.nan_to_num(
            cosines(vectors, pair[:, None], self._codes.astype(np.int32), dimensions)
        )
        gains = sums(self._mention, (ours - theirs) * self._senses.weights, len(self._places))
        closeness = 1 / len(gains) + (self._sentences == self._sentences[mention]) * 0.1
        return strongest(
            self._labels, gains * self._weights * closeness * (self._words != self._words[mention])
        )


def _lift(met: Floats, words: Floats, usual: Floats, smoothing: float, floor: float) -> Floats:
    """The log of the mean overlap with some words, over the usual one. With no words it is 0."""
    return np.asarray(np.log(((met + smoothing * usual) / (words + smoothing) + floor) / (usual + floor)))


@kernel
def _add(vectors: tuple[Ints, Ints, Ints], vector: int, factor: float, dense: Floats) -> None:
    """Add a vector to `dense`; or, with no factor, clear its places."""
    starts, ids, values = vectors
    for i in range(np.uint64(starts[vector]), np.uint64(starts[vector + 1])):
        dense[np.uint32(ids[i])] = dense[np.uint32(ids[i])] + factor * values[i] if factor else 0


@kernel
def _dot(vectors: tuple[Ints, Ints, Ints], vector: int, dense: Floats) -> float:
    starts, ids, values = vectors
    total = 0.0
    for i in range(np.uint64(starts[vector]), np.uint64(starts[vector + 1])):
        total += dense[np.uint32(ids[i])] * np.float32(values[i])
    return total / UNIT**2


@kernel
def _overlaps(
    vectors: tuple[Ints, Ints, Ints],
    starts: Ints,
    codes: Ints,
    priors: Floats,
    weights: Floats,
    dense: Floats,
) -> tuple[Floats, Floats]:
    """Each sense's overlap with each mention within reach, and with the weighted sum of them all."""
    size, band, whole = len(weights), np.zeros((len(codes), 2 * REACH + 1)), np.zeros(len(codes))
    for j in range(size):
        for row in range(starts[j], starts[j + 1]):
            if priors[row]:
                _add(vectors, codes[row], priors[row], dense)
        for i in range(max(j - REACH, 0), min(j + REACH + 1, size)):
            for row in range(starts[i], starts[i + 1] if starts[i + 1] - starts[i] > 1 else 0):
                band[row, j - i + REACH] = _dot(vectors, codes[row], dense)
        for row in range(starts[j], starts[j + 1]):
            if priors[row]:
                _add(vectors, codes[row], 0.0, dense)
    for j in range(size):
        for row in range(starts[j], starts[j + 1]):
            if priors[row]:
                _add(vectors, codes[row], priors[row] * weights[j], dense)
    for row in range(len(codes)):
        whole[row] = _dot(vectors, codes[row], dense)
    dense[:] = 0
    return band, whole
