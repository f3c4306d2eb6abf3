"""Relation extraction (Panchenko 2011): a similarity matrix, normalised, and the top k% of each row."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from numbers import Real
from typing import Any, NamedTuple, overload

import numpy as np

from relatum.core.arguments import check_seed
from relatum.core.arrays import Floats, Ints, offsets
from relatum.core.errors import InputError, LimitError
from relatum.core.kernels import in_threads, kernel
from relatum.core.progress import task
from relatum.files.opening import absolute
from relatum.files.pairs import Layout, read_terms
from relatum.measures import inputs, scoring
from relatum.measures.base import Measure
from relatum.measures.choosing import for_terms

GAMMA = 1e-6  # A normalised score must be above this, so that a term is never related to its least related.
BLOCK = 3_000
MAX_TERMS = 200_000
MAX_RELATIONS = 200_000_000


class Relation(NamedTuple):
    a: str
    b: str
    score: float


class Relations(Sequence[Relation]):
    """Each term with its relata, best first: a sequence of (a, b, score), held in arrays.

    `score` is the measure's own, and `normalised(score)` its place from 0 to 1 among all that were
    computed. `unknown` lists the terms that the measure does not know.
    """

    def __init__(
        self,
        terms: Sequence[str],
        unknown: Sequence[str],
        relata: Sequence[tuple[Ints, Floats]],
        bounds: tuple[float, float],
    ) -> None:
        self.terms, self.unknown, self._relata, self._bounds = terms, unknown, relata, bounds
        self._starts = offsets([len(ids) for ids, _ in relata])

    def __len__(self) -> int:
        return int(self._starts[-1])

    @overload
    def __getitem__(self, index: int) -> Relation: ...
    @overload
    def __getitem__(self, index: slice) -> list[Relation]: ...
    def __getitem__(self, index: int | slice) -> Relation | list[Relation]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        index = range(len(self))[index]
        term = int(np.searchsorted(self._starts, index, "right")) - 1
        (ids, scores), place = self._relata[term], index - self._starts[term]
        return Relation(self.terms[term], self.terms[ids[place]], float(scores[place]))

    def __iter__(self) -> Iterator[Relation]:
        return (Relation(a, b, score) for a, b, score, _ in self.rows())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    def __repr__(self) -> str:
        first = ", ".join(f"({a!r}, {b!r}, {score:.3g})" for a, b, score in self[:5])
        return (
            f"<{len(self):,} relations among {len(self.terms):,} terms: {first}{', ...' * (len(self) > 5)}>"
        )

    def normalised(self, score: float) -> float:
        return float(normalise(np.array(score), *self._bounds))

    def rows(self) -> Iterator[tuple[str, str, float, float]]:
        """Each relation's two terms, score and normalised score."""
        for term, (ids, scores) in zip(self.terms, self._relata, strict=True):
            relata = map(self.terms.__getitem__, ids.tolist())
            yield from zip(repeat(term), relata, scores.tolist(), normalise(scores, *self._bounds).tolist())


def normalise(scores: Floats, low: float, high: float) -> Floats:
    """(S - min) / (max - min). If all scores are the same, they are 1 if positive and otherwise 0."""
    return (scores - low) / (high - low) if high > low else np.sign(np.maximum(scores, 0.0))


def listed(given: Iterable[object] | os.PathLike[str]) -> list[Any]:
    return read_terms(absolute(given), Layout()) if isinstance(given, os.PathLike) else inputs.listed(given)


def extract(
    measure: Measure[Any],
    given: Sequence[object],
    top_percent: float,
    gamma: float | None,
    seed: int,
) -> Relations:
    """Keep for each term the best `top_percent` of the others, rounded up. A seeded shuffle breaks ties."""
    terms = [term for term in inputs.encode(given)[0] if term.strip()]
    gamma = GAMMA if gamma is None else gamma
    keep = _checked(len(terms), top_percent, gamma)
    check_seed(seed)
    known = scoring.known(measure, terms)
    alphabetical = np.array(sorted(np.flatnonzero(known), key=terms.__getitem__), np.int32)
    order = np.random.default_rng(seed).permutation(alphabetical)
    best = _Best(len(order), min(keep, max(1, len(order) - 1)))
    _fill(best, for_terms(measure, terms), [terms[i] for i in order])
    relata: list[tuple[Ints, Floats]] = [(np.empty(0, np.int32), np.empty(0))] * len(terms)
    for row, term in enumerate(order):
        steps, scores = best.ranked(row)
        kept = np.count_nonzero(normalise(scores, best.low, best.high) > gamma)
        steps[:] = order[(row + steps) % len(order)]
        relata[term] = steps[:kept], scores[:kept]
    return Relations(terms, [terms[i] for i in np.flatnonzero(~known)], relata, (best.low, best.high))


def _checked(count: int, top_percent: float, gamma: float) -> int:
    """How many relata a term may have."""
    if not isinstance(top_percent, Real) or not 0 < top_percent <= 100:
        raise InputError(f"`top_percent=` must be above 0 and at most 100, not {top_percent!r}.")
    if not isinstance(gamma, Real) or not 0 <= gamma < 1:
        raise InputError(f"`gamma=` must be at least 0 and below 1, not {gamma!r}.")
    if count < 2:
        raise InputError(f"Extraction needs at least two different terms, and was given {count}.")
    if count > MAX_TERMS:
        raise LimitError(f"Extraction takes at most {MAX_TERMS:,} terms, not {count:,}. Split the list.")
    keep = max(1, math.ceil(round((count - 1) * top_percent / 100, 9)))
    if count * keep > MAX_RELATIONS:
        raise LimitError(
            f"The top {top_percent:g}% of {count:,} terms is {count * keep:,} relations, and the limit is "
            f"{MAX_RELATIONS:,}. Lower `top_percent=`."
        )
    return keep


class _Best:
    """For each row, a heap of its best columns so far.

    A column is stored as its distance from the row, modulo the size. The smaller distance wins a tie, so
    each row breaks ties differently.
    """

    def __init__(self, size: int, keep: int) -> None:
        self._scores, self._steps = np.full((size, keep), -np.inf), np.zeros((size, keep), np.int32)
        self.low, self.high = np.inf, -np.inf

    def offer(self, block: Floats, row: int, column: int) -> None:
        def run(span: slice) -> tuple[float, float]:
            rows = np.ascontiguousarray(block[span], np.float64)
            return _offer(rows, row + span.start, column, self._scores, self._steps)

        for low, high in in_threads(run, [slice(i, i + 64) for i in range(0, len(block), 64)]):
            self.low, self.high = min(self.low, low), max(self.high, high)

    def ranked(self, row: int) -> tuple[Ints, Floats]:
        steps, scores = self._steps[row], self._scores[row]
        order = np.lexsort((steps, -scores))
        steps[:], scores[:] = steps[order], scores[order]
        return steps, scores


def _fill(best: _Best, measure: Measure[Any], terms: Sequence[str]) -> None:
    """Offer every block of the matrix. Rows of blocks alternate in direction, to reuse cached vectors."""
    starts = list(range(0, len(terms), BLOCK))
    blocks = [
        (i, j) for n, i in enumerate(starts) for j in starts[n * measure.symmetric :][:: -1 if n % 2 else 1]
    ]
    with task(f"Scoring {len(terms):,} terms against each other", len(blocks)) as advance:
        for i, j in blocks:
            block = scoring.matrix(measure, terms[i : i + BLOCK], terms[j : j + BLOCK])
            best.offer(block, i, j)
            if measure.symmetric and i != j:
                best.offer(block.T, j, i)
            del block
            advance(1)


@kernel
def _offer(block: Floats, row: int, column: int, scores: Floats, steps: Ints) -> tuple[float, float]:
    """Put a block's scores in the rows' heaps, which have the worst on top. Returns their range."""
    size, keep = scores.shape
    low, high = np.inf, -np.inf
    for i in range(len(block)):
        heap, names = scores[row + i], steps[row + i]
        for j in range(block.shape[1]):
            score, step = block[i, j], column + j - row - i
            if step == 0 or score != score:
                continue
            step += size if step < 0 else 0
            low, high = min(low, score), max(high, score)
            if not _worse(heap[0], names[0], score, step):
                continue
            at, child = 0, 1
            while child < keep:
                if child + 1 < keep:
                    child += _worse(heap[child + 1], names[child + 1], heap[child], names[child])
                if not _worse(heap[child], names[child], score, step):
                    break
                heap[at], names[at] = heap[child], names[child]
                at, child = child, 2 * child + 1
            heap[at], names[at] = score, step
    return low, high


@kernel
def _worse(score: float, step: int, other_score: float, other_step: int) -> bool:
    """Whether the first of two columns ranks below the second."""
    return (score < other_score) | ((score == other_score) & (step > other_step))
