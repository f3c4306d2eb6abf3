"""Array types, and compressed rows: the shape of every adjacency list and sparse matrix."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = tuple[Ints, Floats]  # Distinct int32 ids in any order, and their non-negative values.

NOTHING: Sparse = np.empty(0, np.int32), np.empty(0)


class Rows(NamedTuple):
    """Lists of ids: row `i` is `ids[starts[i]:starts[i + 1]]`. Offsets are int64, ids int32."""

    starts: Ints
    ids: Ints

    def row(self, i: int) -> Ints:
        return self.ids[self.starts[i] : self.starts[i + 1]]


class WeightedRows(NamedTuple):
    """`Rows` with a weight beside each id."""

    starts: Ints
    ids: Ints
    weights: Floats

    def row(self, i: int) -> Sparse:
        span = slice(self.starts[i], self.starts[i + 1])
        return self.ids[span], self.weights[span]

    def rows(self) -> list[Sparse]:
        return [self.row(i) for i in range(len(self.starts) - 1)]


def frozen(array: Array) -> Array:
    """A read-only view. Stored arrays are read-only, so one compiled version of a kernel then serves both."""
    view = array.view()
    view.flags.writeable = False
    return view


def offsets(lengths: Ints | Bools | Sequence[int]) -> Ints:
    """Where rows of these lengths start, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def group(src: Ints, dst: Ints, size: int) -> Rows:
    """The `dst` of each `src` in `range(size)`, in their given order."""
    return Rows(
        offsets(np.bincount(src, minlength=size)), dst[np.argsort(src, kind="stable")].astype(np.int32)
    )


def sums(ids: Ints, weights: Array, size: int) -> Floats:
    """The total weight of each id in `range(size)`."""
    return np.bincount(ids, weights, size).astype(np.float64, copy=False)


def owners(starts: Ints) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def select(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The offsets that `rows` would have on their own, and the positions of their entries."""
    lengths = starts[rows + 1] - starts[rows]
    new = offsets(lengths)
    return new, np.arange(new[-1]) + np.repeat(starts[rows] - new[:-1], lengths)


def stack(rows: Sequence[Sparse]) -> WeightedRows:
    """Join (ids, weights) pairs into rows."""
    return WeightedRows(
        offsets([len(ids) for ids, _ in rows]),
        np.concatenate([np.empty(0, np.int32), *(ids for ids, _ in rows)], dtype=np.int32),
        np.concatenate([np.empty(0), *(weights for _, weights in rows)]),
    )


def distinct(ids: Ints) -> Ints:
    """As `np.unique`, which for many ids is far slower than a sort."""
    ids = np.sort(ids)
    return np.compress(np.append(True, ids[1:] != ids[:-1])[: len(ids)], ids)


def totals(ids: Ints, amounts: Floats) -> Sparse:
    """The distinct ids, in order, and the sum of each one's amounts."""
    found, places = np.unique(ids, return_inverse=True)
    return found, sums(places, amounts, len(found))


def largest(ids: Ints, values: Array, count: int) -> Sparse:
    """The `count` entries with the largest values, in their given order. Of equals, the earlier is kept."""
    if len(ids) <= count:
        return ids, values
    least = np.partition(values, -count)[-count]
    kept = np.flatnonzero(values >= least)
    if len(kept) > count:
        kept = np.delete(kept, np.flatnonzero(values[kept] == least)[count - len(kept) :])
    return ids[kept], values[kept]


def best(values: Array, count: int) -> Ints:
    """The positions of the `count` largest values, the largest first. No value may be NaN."""
    places, values = largest(np.arange(len(values)), values, max(count, 500))  # Sorting so few is quicker.
    return places[np.argsort(-values, kind="stable")[:count]]


def unit_rows(matrix: Array) -> Floats:
    """Each row scaled to length 1. A row of zeros stays so."""
    matrix = np.asarray(matrix, np.float64)
    lengths = np.sqrt((matrix * matrix).sum(axis=1, keepdims=True))
    return np.asarray(matrix / np.where(lengths > 0, lengths, 1))


def enumerate_distinct(items: Sequence[Any]) -> tuple[list[Any], Ints]:
    first: dict[Any, int] = {}
    places = np.fromiter(map(first.setdefault, items, range(len(items))), np.int64, len(items))
    rank = np.cumsum(places == np.arange(len(items)), dtype=np.int32) - 1
    return list(first), rank[places]
