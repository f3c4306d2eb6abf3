"""Sparse vectors and their cosines.

Vectors are kept at unit length in fixed point. Integer sums do not depend on their order, so a pair
scores the same either way round, in a batch and in a matrix, and the entries need no sorting.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import NOTHING, Floats, Ints, Sparse, WeightedRows, offsets
from relatum.core.kernels import in_threads, kernel, spans
from relatum.core.overlaps import pair_overlaps

UNIT = float(1 << 30)
GRAIN = 1 << 15  # Entries that are multiples of this fit in 16 bits.


class Vector(NamedTuple):
    ids: Ints
    values: Ints
    square: int

    @property
    def nbytes(self) -> int:
        return 600 + 8 * len(self.ids)


_EMPTY = Vector(np.empty(0, np.int32), np.empty(0, np.int32), 0)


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

    def each(self) -> Iterator[Vector]:
        """Copies, which keep none of the others in memory."""
        for (start, end), square in zip(pairwise(self.starts.tolist()), self.squares.tolist(), strict=True):
            yield (
                Vector(self.ids[start:end].copy(), self.values[start:end].copy(), square)
                if start < end
                else _EMPTY
            )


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


def side_by_side(blocks: Sequence[tuple[WeightedRows, int, Floats]]) -> Vectors:
    """Vectors of unit length from blocks: their rows, their first dimension, and each row's weight."""
    sizes = np.array([np.diff(rows.starts) * (weights > 0) for rows, _, weights in blocks])
    starts = offsets(sizes.sum(axis=0))
    ids, values = np.empty((2, starts[-1]), np.int32)
    squares, ends = np.zeros(len(starts) - 1), starts[:-1].copy()
    shares = np.array([weights for _, _, weights in blocks]) * (sizes > 0)
    for (rows, first, _), lengths in zip(
        blocks, np.sqrt(shares / np.maximum(sum(shares), 1e-300)), strict=True
    ):
        _place(*rows, first, lengths, ends, ids, values, squares)
    return Vectors(starts, ids, values, squares)


def join(vectors: Sequence[Vector]) -> Vectors:
    empty = np.empty(0, np.int32)
    return Vectors(
        offsets([len(vector.ids) for vector in vectors]),
        np.concatenate([empty, *(vector.ids for vector in vectors)]),
        np.concatenate([empty, *(vector.values for vector in vectors)]),
        np.array([vector.square for vector in vectors], np.float64),
    )


def shared(u: Vector, v: Vector) -> Sparse:
    """The dimensions that add to the cosine of two vectors, and what each adds, the most first."""
    ids, i, j = np.intersect1d(u.ids, v.ids, assume_unique=True, return_indices=True)
    products = u.values[i] / UNIT * v.values[j] / UNIT
    order = np.argsort(-products, kind="stable")[: np.count_nonzero(products > 0)]
    return ids[order], products[order]


def cosines(vectors: Vectors, left: Ints, right: Ints, dimensions: int) -> Floats:
    """The cosine of each pair; or of every pair, if `left` is a column. NaN where a vector is empty."""
    if left.ndim == 2:
        return _cosine_grid(vectors, left[:, 0], right, dimensions)
    return from_dots(
        pair_overlaps(*vectors[:3], left, right, dimensions), vectors.squares[left], vectors.squares[right]
    )


def from_dots(dots: Floats, squares: Floats | float, others: Floats) -> Floats:
    """Cosines, in place. NaN where a length is 0."""
    with np.errstate(invalid="ignore"):
        return np.minimum(np.divide(dots, np.sqrt(squares * others), out=dots), 1.0, out=dots)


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
def _place(
    starts: Ints,
    found: Ints,
    weights: Floats,
    first: int,
    lengths: Floats,
    ends: Ints,
    ids: Ints,
    values: Ints,
    squares: Floats,
) -> None:
    """Write each row that has a length at that length, in grains, from its place in `ends` on."""
    for row in range(len(lengths)):
        own, total, square = weights[starts[row] : starts[row + 1]], 0.0, 0
        if lengths[row] > 0:
            for value in own:
                total += value * value
            scale, size = lengths[row] * UNIT / GRAIN / np.sqrt(max(total, 1e-300)), len(own)
            source, some, fixed = found[starts[row] :], ids[ends[row] :], values[ends[row] :]
            for i in range(size):
                grains = np.int32(own[i] * scale + 0.5)
                some[i], fixed[i], square = source[i] + first, grains * GRAIN, square + int(grains * grains)
            ends[row] += size
            squares[row] += square * float(GRAIN * GRAIN)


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
            lengths = np.sqrt(squares[rows[r]] * squares[columns[j]])
            scores[r, j], dots[j] = min(dots[j] / lengths, 1.0) if lengths > 0 else np.nan, 0
