"""The extended overlap of glosses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, ClassVar

import numpy as np

from relatum.core.arrays import Floats, Ints, WeightedRows, group, offsets, owners, select
from relatum.core.kernels import in_threads, kernel, scratch, spans
from relatum.graph.store.cache import CacheWriter
from relatum.graph.wordnet.glosses import GROUPS
from relatum.graph.wordnet.index import PARTS_OF_SPEECH
from relatum.measures.explanation import Evidence, Reasons
from relatum.measures.vectors.sparse import product
from relatum.measures.wordnet.base import GlossMeasure

POOL = 300
_FEATURES = 1 << 21
_BITS = 26  # Of a place in an extended gloss, in the key that runs are sorted by.
_LONGEST = (1 << 10) - 1


class Lesk(GlossMeasure[WeightedRows]):
    """The runs of words that two senses' glosses and their neighbours' share (Banerjee and Pedersen 2003).

    For each pair of groups of glosses (own, hypernyms, hyponyms and so on), shared runs are taken longest
    first, each word once, and a run of n words adds n². A run starts and ends with a content word or,
    without `trim`, just holds one. The sum is divided by the product of the two extended glosses' lengths
    to the power `normalise`. Two words score as their best pair of senses.
    """

    name = "lesk"
    range: ClassVar[tuple[float, float]] = (0.0, float("inf"))

    trim: bool = True
    normalise: Annotated[float, 0, 1] = 0.0

    def setup(self) -> None:
        super().setup()
        self.extended = self.glosses.extended
        self._scales = np.maximum(np.diff(self.extended.starts), 1.0) ** -self.normalise

    def resolve(self, terms: Sequence[str]) -> WeightedRows:
        return self.senses(terms)

    def compare(self, resolved: WeightedRows, left: Ints, right: Ints) -> Floats:
        scores = np.empty(len(left))

        def run(span: slice) -> None:
            terms = resolved.starts, resolved.ids, left[span].astype(np.int32), right[span].astype(np.int32)
            last = scratch("lesk", self.glosses.words.size, np.int32)
            _best(terms, (*self.extended,), self.glosses.stops, self.trim, last, self._scales, scores[span])

        in_threads(run, spans(len(left), 32))
        return scores

    def explain(self, a: str, b: str, score: float) -> Reasons:
        senses = self.senses([a, b])
        left, right = senses.row(0)[0], senses.row(1)[0]
        if not len(left) or not len(right):
            return Reasons(a, b, self.name, score)
        i, j = divmod(
            int(self._synset_scores(np.repeat(left, len(right)), np.tile(right, len(left))).argmax()),
            len(right),
        )
        (ours, our_groups), (theirs, their_groups) = self.extended.row(left[i]), self.extended.row(right[j])
        stops, last, names = self.glosses.stops, np.zeros(self.glosses.words.size, np.int32), list(GROUPS)
        before, scale = _chain(ours, stops, last), self._scales[left[i]] * self._scales[right[j]]
        runs = _runs(
            ours, our_groups, theirs, their_groups, stops, self.trim, last, before, left[i] > right[j]
        )
        evidence = [
            Evidence(
                " ".join(map(self.glosses.words.at, ours[at : at + length])),
                float(length**2 * scale),
                f"{names[our_groups[at]]} and {names[their_groups[other]]}",
            )
            for length, at, other in runs[:8]
        ]
        summary = f"Runs of words that the extended glosses share: {len(runs):,}."
        chosen = [self.sense(a, int(left[i])), self.sense(b, int(right[j]))]
        return Reasons(a, b, self.name, score, summary, chosen, evidence=evidence)

    def candidates(self, term: str, k: int) -> Sequence[str]:
        own = self.senses([term]).ids
        if not len(own):
            return []
        pools = product(self._features(own), self._holders, len(self._scales), POOL + 2 * k)
        scores = np.zeros(len(self._scales))
        np.maximum.at(scores, pools.ids, self._synset_scores(own[owners(pools.starts)], pools.ids))
        forms, (starts, synsets, _) = self.forms_like(term), self.glosses.wordnet.meanings
        rows = owners(starts[forms[0] : forms[-1] + 2])
        best = np.zeros(len(forms))
        np.maximum.at(best, rows, scores[synsets[starts[forms[0]] : starts[forms[-1] + 1]]])
        return self.best_forms(best, term, k)

    def _features(self, synsets: Ints) -> WeightedRows:
        """The synsets' words and word pairs, weighted so that a dot product is near the score."""
        starts, places = select(self.extended.starts, synsets)
        terms, stops = self.extended.ids[places].astype(np.int64), self.glosses.stops
        place = (owners(starts).astype(np.int64) * len(GROUPS) + self.extended.groups[places]) * _FEATURES
        pairs = (np.minimum(terms[:-1], terms[1:]) > 0) & (np.maximum(terms[:-1], terms[1:]) >= stops)
        half = _FEATURES // 2
        singles = (place + terms % half)[terms >= stops]
        doubles = (place[1:] + half + (terms[:-1] * 1_000_003 + terms[1:]) % half)[pairs]
        keys, counts = np.unique(np.concatenate([singles, doubles]), return_counts=True)
        rows, features = keys // (_FEATURES * len(GROUPS)), (keys % _FEATURES).astype(np.int32)
        weights = counts**0.4 * np.where(features < half, 1, 2) * self._scales[synsets[rows]]
        return WeightedRows(offsets(np.bincount(rows, minlength=len(synsets))), features, weights)

    @cached_property
    def _holders(self) -> WeightedRows:
        """The synsets that have each feature."""

        def build(out: CacheWriter) -> None:
            pos, part = self.glosses.wordnet.pos, PARTS_OF_SPEECH.find((self.pos or "?").replace("s", "a"))
            synsets = np.flatnonzero((pos == part) | (part < 0))
            starts, features, weights = self._features(synsets)
            bounds, entries = group(features, np.arange(len(features)), _FEATURES)
            holders = synsets[owners(starts)[entries]].astype(np.int32)
            out.save("holders", WeightedRows(bounds, holders, weights[entries].astype(np.float32)))

        return self.glosses.cached(f"lesk-2-{self.pos}-{self.normalise}", build).load("holders", WeightedRows)

    def _synset_scores(self, left: Ints, right: Ints) -> Floats:
        synsets, places = np.concatenate([left, right], dtype=np.int32), np.arange(len(left))
        each = WeightedRows(np.arange(len(synsets) + 1), synsets, np.empty(0))
        return self.compare(each, places, places + len(left))


@kernel
def _best(
    pairs: tuple[Ints, ...],
    glosses: tuple[Ints, ...],
    stops: int,
    trim: bool,
    last: Ints,
    scales: Floats,
    scores: Floats,
) -> None:
    """The score of each pair of terms' best pair of senses."""
    (senses, synsets, left, right), (starts, terms, groups) = pairs, glosses
    for n in range(len(left)):
        best = np.nan
        for a in synsets[senses[left[n]] : senses[left[n] + 1]]:
            ours = slice(starts[a], starts[a + 1])
            before = _chain(terms[ours], stops, last)
            for b in synsets[senses[right[n]] : senses[right[n] + 1]]:
                theirs, total = slice(starts[b], starts[b + 1]), 0
                runs = _runs(
                    terms[ours], groups[ours], terms[theirs], groups[theirs], stops, trim, last, before, a > b
                )
                for length, _, _ in runs:
                    total += length * length
                score = total * (scales[a] * scales[b])
                best = best if best > score else score
            for term in terms[ours]:
                last[term] = 0
        scores[n] = best


@kernel
def _chain(terms: Ints, stops: int, last: Ints) -> Ints:
    """Note each content term's last place in `last`, and return each place's previous one, from 1."""
    before = np.zeros(len(terms), np.int32)
    for i in range(len(terms)):
        if terms[i] >= stops:
            before[i], last[terms[i]] = last[terms[i]], i + 1
    return before


@kernel
def _runs(
    a: Ints,
    groups_a: Ints,
    b: Ints,
    groups_b: Ints,
    stops: int,
    trim: bool,
    last: Ints,
    before: Ints,
    swap: bool,
) -> list[tuple[int, int, int]]:
    """The (length, place in a, place in b) of the runs that count. `a` is chained in `last` and `before`.

    Of runs of one length the earliest in `a` goes first or, with `swap`, the earliest in `b`.
    """
    keys = [0][:0]
    for j in range(len(b)):
        i = last[b[j]] - 1
        while i >= 0:  # List every run whose first content word is this one.
            back = ahead = 0
            while not trim and back < min(i, j) and 0 < a[i - back - 1] == b[j - back - 1] < stops:
                back += 1
            while 0 < a[i + ahead + 1] == b[j + ahead + 1]:
                ahead += 1
            for lead in range(back + 1):
                first, second = (j - lead, i - lead) if swap else (i - lead, j - lead)
                for length in range(lead + 1, lead + ahead + 2):
                    if not trim or a[i + length - 1] >= stops:
                        keys.append((_LONGEST - length) << 2 * _BITS | first << _BITS | second)
            i = before[i] - 1
    keys.sort()
    runs = [(0, 0, 0)][:0]
    used_a, used_b = np.zeros(len(a), np.int16), np.zeros(len(b), np.int16)  # A bit for each group.
    for key in keys:
        length = _LONGEST - (key >> 2 * _BITS)
        first = key >> _BITS & (1 << _BITS) - 1
        second = key & (1 << _BITS) - 1
        i, j = (second, first) if swap else (first, second)
        bit_a, bit_b, taken = 1 << groups_b[j], 1 << groups_a[i], 0
        for k in range(length):
            taken |= used_a[i + k] & bit_a | used_b[j + k] & bit_b
        if not taken:
            for k in range(length):
                used_a[i + k] |= bit_a
                used_b[j + k] |= bit_b
            runs.append((length, i, j))
    return runs
