"""Dense vectors of unit length, in fixed point, so that their sums are exact in any order."""

from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, unit_rows
from relatum.core.kernels import in_threads, kernel, spans
from relatum.measures.vectors.cosine import from_dots

UNIT = 32_767


def fixed(vectors: Floats) -> Ints:
    return np.asarray(np.rint(unit_rows(vectors) * UNIT), np.int16)


class Dense(NamedTuple):
    """A row of zeros has no score."""

    rows: Ints
    squares: Floats

    @classmethod
    def of(cls, rows: Ints) -> "Dense":
        every = np.arange(len(rows), dtype=np.int32)
        return cls(rows, _dots(rows, every, every))

    def cosines(self, left: Ints, right: Ints) -> Floats:
        """Of each pair; or of every pair, if `left` is a column."""
        if left.ndim == 2:
            dots = self.rows[left[:, 0]].astype(np.float64) @ self.rows[right].astype(np.float64).T
        else:
            pieces = in_threads(
                lambda span: _dots(self.rows, left[span], right[span]), spans(len(left), 4096)
            )
            dots = np.concatenate([[], *pieces])
        return np.maximum(from_dots(dots, self.squares[left], self.squares[right]), -1)

    def against(self, one: "Dense") -> Floats:
        """The cosine of each row with the first of `one`."""
        return np.maximum(from_dots(_against(self.rows, one.rows[0]), one.squares[0], self.squares), -1)


def closeness(rows: Ints, vector: Ints) -> Floats:
    """The cosine of each row with one vector, but for rounding. The rows may be memory-mapped."""
    pieces = in_threads(lambda span: _against(rows[span], vector), spans(len(rows), 16_384))
    return np.asarray(np.concatenate([[], *pieces]) / UNIT**2)


@kernel
def _dot(a: Ints, b: Ints) -> int:
    """Vectors of unit length keep the sum within 32 bits."""
    total = np.int32(0)
    for i in range(len(a)):
        total = np.int32(total + np.int32(a[i]) * np.int32(b[i]))
    return int(total)


@kernel
def _dots(rows: Ints, left: Ints, right: Ints) -> Floats:
    dots = np.empty(len(left))
    for i in range(len(left)):
        dots[i] = _dot(rows[left[i]], rows[right[i]])
    return dots


@kernel
def _against(rows: Ints, vector: Ints) -> Floats:
    dots = np.empty(len(rows))
    for i in range(len(rows)):
        dots[i] = _dot(rows[i], vector)
    return dots
