"""Measures that are the cosine of two sparse vectors.

Vectors are kept at unit length in fixed point. Integer sums do not depend on their order, so a pair
scores the same either way round, in a batch and in a matrix, and the entries need no sorting.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import NOTHING, Floats, Ints, Sparse, WeightedRows, offsets
from relatum.core.kernels import in_threads, kernel, spans
from relatum.core.overlaps import pair_overlaps
from relatum.graph.store.snapshot import Store
from relatum.measures.base import Measure
from relatum.measures.explanation import Evidence, Reasons
from relatum.measures.reading import limited
from relatum.measures.vectors.memory import VectorCache

UNIT = float(1 << 30)


class Vector(NamedTuple):
    ids: Ints
    values: Ints
    square: int

    @property
    def nbytes(self) -> int:
        return 600 + 8 * len(self.ids)


class Vectors(NamedTuple):
    """Vectors end to end, with each one's squared length: 0 for a term that has none."""

    starts: Ints
    ids: Ints
    values: Ints
    squares: Floats
    limits: Floats = NOTHING[1]  # The highest score that each term may have, if any has a limit.

    def at(self, i: int) -> Vector:
        span = slice(self.starts[i], self.starts[i + 1])
        return Vector(self.ids[span], self.values[span], int(self.squares[i]))


def unit(sparse: Sparse) -> Vector:
    ids, values = sparse
    fixed = np.empty(len(ids), np.int32)
    return Vector(ids.astype(np.int32), fixed, _normalise(np.ascontiguousarray(values, np.float64), fixed))


def units(pieces: Sequence[WeightedRows]) -> Vectors:
    """The rows of all the pieces, as vectors of unit length."""
    starts = offsets(np.concatenate([np.empty(0, np.int64), *(np.diff(piece.starts) for piece in pieces)]))
    ids, values = np.empty((2, starts[-1]), np.int32)
    vectors = Vectors(starts, ids, values, np.empty(len(starts) - 1))
    firsts = offsets([len(piece.starts) - 1 for piece in pieces])
    in_threads(lambda i: _normalise_rows(*pieces[i], vectors[:4], firsts[i]), range(len(pieces)))
    return vectors


def join(vectors: Sequence[Vector]) -> Vectors:
    empty = np.empty(0, np.int32)
    return Vectors(
        offsets([len(vector.ids) for vector in vectors]),
        np.concatenate([empty, *(vector.ids for vector in vectors)]),
        np.concatenate([empty, *(vector.values for vector in vectors)]),
        np.array([vector.square for vector in vectors], np.float64),
    )


class VectorMeasure(Measure[Vectors]):
    """The cosine of vectors. A subclass gives `dimensions`, `vectors` and `feature`."""

    terms_at_once = 12_000

    def __init__(self, store: Store, /, **options: object) -> None:
        super().__init__(store, **options)
        self.cache = VectorCache(self.store, lambda terms: map(unit, self.vectors(terms)))

    @property
    def dimensions(self) -> int:
        raise NotImplementedError

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        """The vectors of a few terms, empty for an unknown one. Several threads call this at once."""
        raise NotImplementedError

    def feature(self, dimension: int) -> tuple[str, str]:
        """A dimension's label and description, for explanations."""
        raise NotImplementedError

    def room(self, terms: Sequence[str]) -> int:
        return min(self.terms_at_once, self.cache.room(terms))

    def resolve(self, terms: Sequence[str]) -> Vectors:
        return join(self.cache.get(terms))

    def compare(self, resolved: Vectors, left: Ints, right: Ints) -> Floats:
        return limited(cosines(resolved, left, right, self.dimensions), resolved.limits, left, right)

    def grid(self, resolved: Vectors, rows: Ints, columns: Ints) -> Floats:
        return VectorMeasure.compare(self, resolved, rows[:, None], columns)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        u, v = self.cache.get((a, b))
        return self._reasons(a, b, score, u, v, self.own_dimensions((a, b)))

    def explain_texts(self, a: str, b: str, score: float) -> Reasons:
        vectors = self.resolve_texts((a, b))
        return self._reasons(a, b, score, vectors.at(0), vectors.at(1), NOTHING[0])

    def own_dimensions(self, terms: Sequence[str]) -> Ints:
        """The dimensions that stand for the terms themselves, and so are no reason."""
        return NOTHING[0]

    def _reasons(self, a: str, b: str, score: float, u: Vector, v: Vector, own: Ints) -> Reasons:
        dimensions, products = shared(u, v)
        evidence, scale = [], score / products.sum() if len(products) else 0.0
        for i in first_others(dimensions, own, 8):
            label, description = self.feature(int(dimensions[i]))
            evidence.append(Evidence(label, float(products[i] * scale), description))
        summary = "The score is a sum over all that the two share; these add most."
        return Reasons(a, b, self.name, score, summary if evidence else "", evidence=evidence)


def shared(u: Vector, v: Vector) -> Sparse:
    """The dimensions that add to the cosine of two vectors, and what each adds, the most first."""
    ids, i, j = np.intersect1d(u.ids, v.ids, assume_unique=True, return_indices=True)
    products = u.values[i] / UNIT * v.values[j] / UNIT
    order = np.argsort(-products, kind="stable")[: np.count_nonzero(products > 0)]
    return ids[order], products[order]


def first_others(dimensions: Ints, own: Ints, count: int) -> list[int]:
    """The first places whose dimension is not among `own`."""
    left_out = set(own.tolist())
    return [
        i for i, found in enumerate(dimensions[: count + len(left_out)].tolist()) if found not in left_out
    ][:count]


def cosines(vectors: Vectors, left: Ints, right: Ints, dimensions: int) -> Floats:
    """The cosine of each pair; or of every pair, if `left` is a column. NaN where a vector is empty."""
    if left.ndim == 2:
        return _cosine_grid(vectors, left[:, 0], right, dimensions)
    return _cosines(pair_overlaps(*vectors[:3], left, right, dimensions), vectors.squares, left, right)


def _cosine_grid(vectors: Vectors, rows: Ints, columns: Ints, dimensions: int) -> Floats:
    """All cosines, through an index of the columns by dimension, so that only shared entries cost time."""
    scores = np.empty((len(rows), len(columns)))
    index = _invert(vectors.starts, vectors.ids, vectors.values, columns, dimensions)
    in_threads(
        lambda span: _grid(vectors[:4], index, rows[span], columns, scores[span]), spans(len(rows), 16)
    )
    return scores


@kernel
def _normalise(values: Floats, fixed: Ints) -> int:
    """Scale to unit length in fixed point. Returns the squared length after rounding."""
    total, square = 0.0, 0
    for value in values:
        total += value * value
    scale = UNIT / np.sqrt(total) if total > 0 else 0.0
    for i in range(len(values)):
        fixed[i] = np.rint(values[i] * scale)
        square += np.int64(fixed[i]) * fixed[i]
    return square


@kernel
def _normalise_rows(bounds: Ints, found: Ints, weights: Floats, vectors: tuple[Any, ...], first: int) -> None:
    """Write compressed rows as the vectors from `first` on."""
    starts, ids, values, squares = vectors
    ids, values = ids[starts[first] :], values[starts[first] :]
    for i in range(len(found)):
        ids[i] = found[i]
    for row in range(len(bounds) - 1):
        span = slice(bounds[row], bounds[row + 1])
        squares[first + row] = _normalise(weights[span], values[span])


@kernel
def _cosine(dot: float, square_a: float, square_b: float) -> float:
    """NaN if either length is 0."""
    return min(dot / np.sqrt(square_a * square_b), 1.0) if square_a * square_b > 0 else np.nan


@kernel
def _cosines(dots: Floats, squares: Floats, left: Ints, right: Ints) -> Floats:
    for i in range(len(dots)):
        dots[i] = _cosine(dots[i], squares[left[i]], squares[right[i]])
    return dots


@kernel
def _invert(starts: Ints, ids: Ints, values: Ints, columns: Ints, dimensions: int) -> tuple[Ints, Ints, Ints]:
    """For each dimension, the columns that have it and their values."""
    ends = np.zeros(dimensions + 2, np.int64)
    for column in columns:
        for i in range(starts[column], starts[column + 1]):
            ends[ids[i] + 2] += 1
    for dimension in range(dimensions):
        ends[dimension + 2] += ends[dimension + 1]
    holders, amounts = np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.int32)
    for j in range(len(columns)):
        for i in range(starts[columns[j]], starts[columns[j] + 1]):
            holders[ends[ids[i] + 1]], amounts[ends[ids[i] + 1]] = j, values[i]
            ends[ids[i] + 1] += 1
    return ends, holders, amounts


@kernel
def _grid(
    vectors: tuple[Any, ...], inverted: tuple[Ints, Ints, Ints], rows: Ints, columns: Ints, scores: Floats
) -> None:
    """Fill `scores` a row at a time."""
    (starts, ids, values, squares), (index, holders, amounts) = vectors, inverted
    dots = np.zeros(len(columns), np.int64)
    for r in range(len(rows)):
        for i in range(starts[rows[r]], starts[rows[r] + 1]):
            value = np.int64(values[i])
            for k in range(np.uint64(index[ids[i]]), np.uint64(index[ids[i] + 1])):
                dots[holders[k]] += value * amounts[k]
        for j in range(len(columns)):
            scores[r, j], dots[j] = _cosine(dots[j], squares[rows[r]], squares[columns[j]]), 0
