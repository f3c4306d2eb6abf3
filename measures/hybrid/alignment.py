"""Short texts compared word by word: each word with the one most related to it in the other text."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from relatum.core.arrays import Floats, Ints, WeightedRows, enumerate_distinct, offsets, owners, select, sums
from relatum.graph.wordnet.guessing import rarity
from relatum.graph.wordnet.view import WordNet
from relatum.measures.hybrid.blend import Share
from relatum.measures.vectors.coverage import best_in_each, weighted_means
from relatum.measures.wordnet.walks import Walk
from relatum.text.stems import stems
from relatum.text.tokens import stop_words, words

SHORT, LONG = 10, 35  # Between these counts of distinct content words, the alignment's weight falls to 0.
LONGEST_TEXT = 2_000
POWER = 0.6  # Of the walks' cosine.
RARITY, STOP_WEIGHT = 0.4, 0.03  # The power of a word's rarity that it weighs; what a stop word does.
WORDS_AT_ONCE = 512


class WordAlignment:
    """A part of a blend: the harmonic mean of how well each text's words are met in the other."""

    def __init__(self, walk: Walk, texts: Sequence[str]) -> None:
        wordnet = walk.store.view(WordNet)
        stops = stop_words(wordnet.language)
        tokens = [[*dict.fromkeys(words(text))] if len(text) <= LONGEST_TEXT else [] for text in texts]
        short = shortness(texts, wordnet.language)
        tokens = [some if share else [] for some, share in zip(tokens, short, strict=True)]
        self._words, codes = enumerate_distinct([*chain.from_iterable(tokens)])
        self._stems = enumerate_distinct(stems(self._words, wordnet.language))[1]
        content = ["" if word in stops else word for word in self._words]
        self._walk, self._vectors = walk, walk.resolve(content)
        weights = np.where([*map(bool, content)], rarity(wordnet, content) ** RARITY, STOP_WEIGHT)
        self._texts = WeightedRows(offsets([*map(len, tokens)]), codes, weights[codes])
        known = sums(owners(self._texts.starts), self._vectors.squares[codes] > 0, len(texts)) > 0
        self.trust = known * short  # For each text.

    def scores(self, left: Ints, right: Ints) -> Floats:
        if left.ndim == 1:
            return self._of_pairs(left, right)
        forward = self._met(left[:, 0], right)
        return _mean(
            forward, (forward if np.array_equal(left[:, 0], right) else self._met(right, left[:, 0])).T
        )

    def shares(self) -> list[Share]:
        (own, weights), (others, theirs) = self._texts.row(0), self._texts.row(1)
        if not len(own) or not len(others):
            return []
        table, amounts = self._likeness(own[:, None], others), dict[str, float]()
        cells = [*zip(range(len(own)), table.argmax(axis=1), weights / weights.sum(), strict=True)]
        cells += zip(table.argmax(axis=0), range(len(others)), theirs / theirs.sum(), strict=True)
        for i, j, weight in cells:
            label = " ~ ".join(dict.fromkeys([self._words[own[i]], self._words[others[j]]]))
            amounts[label] = amounts.get(label, 0) + weight * table[i, j]
        return [
            Share(amount, "matching words", label, "matched words" if " " in label else "in both")
            for label, amount in amounts.items()
        ]

    def _likeness(self, left: Ints, right: Ints) -> Floats:
        """Of words: 1 for two with one stem."""
        related = np.nan_to_num(self._walk.compare(self._vectors, left, right)) ** POWER
        return np.where(self._stems[left] == self._stems[right], 1.0, related)

    def _of_pairs(self, left: Ints, right: Ints) -> Floats:
        starts, ids, weights = self._texts
        scores = np.empty(len(left))
        for first in range(0, len(left), WORDS_AT_ONCE):
            a, b = left[first : first + WORDS_AT_ONCE], right[first : first + WORDS_AT_ONCE]
            met = []
            for own, others in ((a, b), (b, a)):
                bounds, places = select(starts, own)
                cells, partners = select(starts, others[owners(bounds)])
                likeness = self._likeness(ids[places][owners(cells)], ids[partners])
                best = np.zeros((len(places), 1))
                np.maximum.at(best[:, 0], owners(cells), likeness)
                met.append(
                    weighted_means(bounds, np.arange(len(places), dtype=np.int32), weights[places], best)[
                        :, 0
                    ]
                )
            scores[first : first + len(a)] = _mean(*met)
        return scores

    def _met(self, texts: Ints, others: Ints) -> Floats:
        """For each of `texts` and each of `others`, the mean of the best matches of the former's words."""
        starts, ids, weights = self._texts
        (bounds, places), (ends, partners) = select(starts, texts), select(starts, others)
        (own, codes), (theirs, their_codes) = (
            np.unique(ids[some], return_inverse=True) for some in (places, partners)
        )
        best = np.empty((len(own), len(others)))
        for first in range(0, len(own), WORDS_AT_ONCE):
            span = slice(first, first + WORDS_AT_ONCE)
            best_in_each(self._likeness(own[span, None], theirs), ends, their_codes, best[span])
        return weighted_means(bounds, codes.astype(np.int32), weights[places], best)


def shortness(texts: Sequence[str], language: str) -> Floats:
    """From 1 for a sentence, to 0 for a paragraph."""
    sizes = [
        len({*words(text)} - stop_words(language)) if len(text) <= LONGEST_TEXT else LONG for text in texts
    ]
    return np.asarray(np.clip((LONG - np.array(sizes)) / (LONG - SHORT), 0, 1) ** 2)


def _mean(a: Floats, b: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.where(a + b == 0, 0, 2 * a * b / (a + b))
