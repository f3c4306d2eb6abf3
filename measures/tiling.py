"""Running one measure on many distinct terms, in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from relatum.core.arrays import Floats, Ints
from relatum.core.errors import LimitError
from relatum.measures.base import Measure

FEW_TERMS = 64  # This many are resolved at once, whatever their size.
TILE = 1_500  # A matrix is filled this many rows and columns at a time.

Resolver: TypeAlias = Callable[[Sequence[str]], Any]


def pairs(measure: Measure[Any], terms: Sequence[str], left: Ints, right: Ints) -> Floats:
    """The score of `terms[left[i]]` with `terms[right[i]]`, for each i."""
    room = _room(measure, terms)
    tiles = [*_tiles(left, right, room // 2)] if len(terms) > 2 * room else []
    # With few tiles, few terms are in more than one.
    blocks = (
        measure.respell(terms[start : start + room // 2]) for start in range(0, len(terms), room // 2 or 1)
    )
    if len(tiles) > 4 * len(terms) / room and (read := measure.spooled(blocks)):
        return _spooled_pairs(measure, read, tiles, left, right, room // 2)
    return _pairs(measure, _resolver(measure), terms, left, right, room)


def _spooled_pairs(
    measure: Measure[Any],
    read: Callable[[Sequence[int]], Any],
    tiles: Sequence[Ints],
    left: Ints,
    right: Ints,
    width: int,
) -> Floats:
    result = np.empty(len(left))
    for some in tiles:
        chosen = sorted({int(left[some[0]]) // width, int(right[some[0]]) // width})
        a, b = (side[some] % width + width * (side[some] // width != chosen[0]) for side in (left, right))
        result[some] = measure.compare(read(chosen), a.astype(np.int32), b.astype(np.int32))
    return result


def text_pairs(measure: Measure[Any], texts: Sequence[str], left: Ints, right: Ints) -> Floats:
    return _pairs(
        measure, measure.resolve_texts, measure.respell_texts(texts), left, right, measure.terms_at_once
    )


def _pairs(
    measure: Measure[Any], resolve: Resolver, terms: Sequence[str], left: Ints, right: Ints, room: int
) -> Floats:
    if len(terms) <= room:
        return np.asarray(measure.compare(resolve(terms), left, right), np.float64)
    result = np.empty(len(left))
    for some in _tiles(left, right, room // 2):
        resolved, a, b = _resolve_some(resolve, terms, left[some], right[some])
        result[some] = measure.compare(resolved, a, b)
    return result


def grid(measure: Measure[Any], terms: Sequence[str], rows: Ints, columns: Ints) -> Floats:
    return _grid(measure, _resolver(measure), terms, rows, columns, max(_room(measure, terms) // 2, 2))


def text_grid(measure: Measure[Any], texts: Sequence[str], rows: Ints, columns: Ints) -> Floats:
    return _grid(
        measure, measure.resolve_texts, measure.respell_texts(texts), rows, columns, measure.terms_at_once
    )


def _resolver(measure: Measure[Any]) -> Resolver:
    return lambda terms: measure.resolve(measure.respell(terms))


def _tiles(left: Ints, right: Ints, width: int) -> Iterator[Ints]:
    """Groups of pairs whose terms come from two runs of `width` terms."""
    tile = (np.minimum(left, right) // width).astype(np.int64) << 32 | np.maximum(left, right) // width
    order = np.argsort(tile, kind="stable")
    yield from np.split(order, np.flatnonzero(np.diff(tile[order])) + 1)


def _resolve_some(resolve: Resolver, terms: Sequence[str], a: Ints, b: Ints) -> tuple[Any, Ints, Ints]:
    used, codes = np.unique(np.concatenate([a, b]), return_inverse=True)
    codes = codes.astype(np.int32)
    return resolve([terms[i] for i in used.tolist()]), codes[: len(a)], codes[len(a) :]


def _room(measure: Measure[Any], terms: Sequence[str]) -> int:
    """How many terms to resolve at once: half of what fits, since `resolve` copies them."""
    if len(terms) <= FEW_TERMS:
        return measure.terms_at_once
    sample = measure.respell(terms[:: len(terms) // FEW_TERMS])
    return min(max(measure.room(sample) // 2, FEW_TERMS), measure.terms_at_once)


def _grid(
    measure: Measure[Any], resolve: Resolver, terms: Sequence[str], rows: Ints, columns: Ints, room: int
) -> Floats:
    """Terms are resolved `room` at a time, and compared a tile at a time, so that little else is held."""
    if len(terms) <= room and len(rows) * len(columns) <= TILE**2:
        return measure.grid(resolve(terms), rows, columns)
    try:
        result = np.empty((len(rows), len(columns)))
    except MemoryError:
        raise LimitError(
            f"A matrix of {len(rows):,} by {len(columns):,} takes {len(rows) * len(columns) / 125e6:.1f} GB, "
            "and there is not that much memory. Ask for some rows at a time."
        ) from None
    step = max(result.shape) if len(terms) <= room else room // 2
    for block, some, others in _blocks(result, rows, columns, step, measure.symmetric):
        resolved, down, across = _resolve_some(resolve, terms, some, others)
        for tile, left, right in _blocks(block, down, across, TILE, measure.symmetric):
            tile[:] = measure.grid(resolved, left, right)
    return result


def _blocks(
    result: Floats, rows: Ints, columns: Ints, step: int, symmetric: bool
) -> Iterator[tuple[Floats, Ints, Ints]]:
    """Squares of `result` to fill, with their rows and columns. Those below the diagonal may be mirrored."""
    mirrored = symmetric and np.array_equal(rows, columns)
    for n, i in enumerate(range(0, len(rows), step)):
        for j in range(i * mirrored, len(columns), step)[:: -1 if n % 2 else 1]:  # To reuse cached vectors.
            down, across = slice(i, i + step), slice(j, j + step)
            yield result[down, across], rows[down], columns[across]
            if mirrored and i != j:
                result[across, down] = result[down, across].T
