"""Vectors on disk by dimension, so that a vector's cosines with them all cost only the entries shared."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, offsets
from relatum.core.kernels import kernel
from relatum.graph.store.cache import CacheWriter
from relatum.measures.vectors.cosine import GRAIN, Vectors, from_dots

MOST_VECTORS = 1 << 16


def in_grains(vectors: Vectors) -> Vectors:
    """The same in less memory, for `save`. The entries must be multiples of `GRAIN`."""
    return vectors._replace(ids=vectors.ids.copy(), values=(vectors.values // GRAIN).astype(np.uint16))


class Inverted(NamedTuple):
    """For each dimension, the vectors that have it and their grains."""

    starts: Ints
    holders: Ints
    amounts: Ints
    squares: Floats

    @staticmethod
    def save(out: CacheWriter, name: str, pieces: Sequence[Vectors], dimensions: int) -> None:
        counts = np.zeros(dimensions, np.int64)
        for piece in pieces:
            np.add.at(counts, piece.ids, 1)
        out[f"{name}.starts"] = starts = offsets(counts)
        out[f"{name}.squares"] = np.concatenate([piece.squares for piece in pieces])
        holders, amounts = np.empty((2, starts[-1]), np.uint16)
        for piece, first in zip(
            pieces, offsets([len(piece.squares) for piece in pieces]).tolist(), strict=False
        ):
            _fill(*piece[:3], first, starts, holders, amounts)
        out[f"{name}.holders"], out[f"{name}.amounts"] = holders, amounts

    def cosines(self, ids: Ints, values: Ints, square: float) -> Floats:
        """Exactly as `cosine.cosines` gives them."""
        dots = _dots(*self[:3], ids, values // GRAIN, len(self.squares))
        return from_dots(dots * float(GRAIN**2), square, self.squares)


@kernel
def _fill(
    starts: Ints, ids: Ints, values: Ints, first: int, ends: Ints, holders: Ints, amounts: Ints
) -> None:
    for row in range(len(starts) - 1):
        for i in range(starts[row], starts[row + 1]):
            holders[ends[ids[i]]], amounts[ends[ids[i]]] = first + row, values[i]
            ends[ids[i]] += 1


@kernel
def _dots(starts: Ints, holders: Ints, amounts: Ints, ids: Ints, values: Ints, count: int) -> Ints:
    dots = np.zeros(count, np.uint32)
    for i in range(len(ids)):
        value = np.uint32(values[i])
        for k in range(np.uint64(starts[ids[i]]), np.uint64(starts[ids[i] + 1])):
            dots[holders[k]] += value * amounts[k]
    return dots
