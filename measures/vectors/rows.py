"""Arithmetic on many sparse vectors at once. Each row's result depends on that row alone."""

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, WeightedRows, offsets, owners, select, sums
from relatum.measures.vectors.sparse import product


def empty(count: int) -> WeightedRows:
    return WeightedRows(np.zeros(count + 1, np.int64), np.empty(0, np.int32), np.empty(0))


def row_sums(rows: WeightedRows, values: Floats | None = None) -> Floats:
    """Of the weights, or of other values for the same entries."""
    return sums(owners(rows.starts), rows.weights if values is None else values, len(rows.starts) - 1)


def times(rows: WeightedRows, factors: Floats | float) -> WeightedRows:
    each = np.repeat(factors, np.diff(rows.starts)) if isinstance(factors, np.ndarray) else factors
    return rows._replace(weights=rows.weights * each)


def summing_to(rows: WeightedRows, totals: Floats | float) -> WeightedRows:
    return times(rows, totals / np.maximum(row_sums(rows), 1e-300))


def of_length(rows: WeightedRows, lengths: Floats) -> WeightedRows:
    return times(rows, lengths / np.maximum(np.sqrt(row_sums(rows, rows.weights**2)), 1e-300))


def kept(rows: WeightedRows, entries: Bools) -> WeightedRows:
    return WeightedRows(offsets(entries)[rows.starts], rows.ids[entries], rows.weights[entries])


def only(rows: WeightedRows, chosen: Bools) -> WeightedRows:
    """The others become empty."""
    return rows if chosen.all() else kept(rows, np.repeat(chosen, np.diff(rows.starts)))


def mapped(rows: WeightedRows, counterparts: Ints) -> WeightedRows:
    """The entries that have a counterpart, under its id."""
    ids = counterparts[rows.ids]
    return kept(rows._replace(ids=ids), ids >= 0)


def joined(*parts: WeightedRows) -> WeightedRows:
    """Each row's entries from all the parts, end to end, less those that are 0. An id may then repeat."""
    parts = (*(part for part in parts if len(part.ids)),) or parts[:1]
    if len(parts) > 1:
        bounds, places = select(
            offsets(np.concatenate([np.diff(part.starts) for part in parts])),
            np.arange(len(parts) * (len(parts[0].starts) - 1)).reshape(len(parts), -1).T.ravel(),
        )
        ids = np.concatenate([part.ids for part in parts])
        weights = np.concatenate([part.weights for part in parts])
        parts = (WeightedRows(bounds[:: len(parts)].copy(), ids[places], weights[places]),)
    return parts[0] if parts[0].weights.all() else kept(parts[0], parts[0].weights > 0)


def merged(rows: WeightedRows, size: int, top: int | None = None) -> WeightedRows:
    """With each id once, at the sum of its weights; and perhaps only the `top` entries."""
    count = len(rows.starts) - 1
    each = WeightedRows(np.arange(count + 1), np.arange(count, dtype=np.int32), np.ones(count))
    return product(each, rows, size, top or size)
