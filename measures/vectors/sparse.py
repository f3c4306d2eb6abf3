"""Products of sparse matrices, cut to the largest entries of each row."""

from typing import TypeAlias

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, WeightedRows, frozen, owners
from relatum.core.kernels import kernel, scratch

Matrix: TypeAlias = tuple[Ints, Ints, Floats]  # As `WeightedRows`.


def product(
    left: WeightedRows,
    right: WeightedRows,
    columns: int,
    top: int,
    *,
    floor: bool = False,
    descending: bool = False,
) -> WeightedRows:
    """The product of two sparse matrices of positive values, with the `top` entries of each row.

    With `floor`, what is kept is lowered by the largest value that was cut, so that entries fade out.
    `descending` says that the rows of `right` have their largest values first.
    """
    dense, touched = scratch("sum", columns, np.float32), scratch("touched", columns + 1, np.int32)
    weights, values = np.asarray(left.weights, np.float64), scratch("values", columns, np.float32)
    reach = np.bincount(owners(left.starts), right.starts[left.ids + 1] - right.starts[left.ids])
    room = int(np.minimum(reach, min(top, columns)).sum())
    work = dense[:columns], touched, values
    left = WeightedRows(left.starts, left.ids.astype(np.int32, copy=False), weights)
    right = right._replace(
        ids=right.ids.astype(np.int32, copy=False), weights=np.asarray(right.weights, np.float32)
    )
    return WeightedRows(*_product(_read_only(left), _read_only(right), top, floor, descending, room, work))


def _read_only(rows: WeightedRows) -> Matrix:
    return frozen(rows.starts), frozen(rows.ids), frozen(rows.weights)


def times(vector: Sparse, factor: float) -> Sparse:
    return vector[0], vector[1] * factor


def scaled(vector: Sparse) -> Sparse:
    """The vector at unit length."""
    ids, values = vector
    return ids, values / (np.sqrt(np.square(values).sum()) or 1)


@kernel
def _product(
    left: Matrix,
    right: Matrix,
    top: int,
    floor: bool,
    descending: bool,
    room: int,
    work: tuple[Floats, Ints, Floats],
) -> Matrix:
    """Add up each bag's rows in `dense`, and gather the largest of the entries that they reached."""
    (bags, chosen, weights), (starts, ids, values), (dense, touched, sums) = left, right, work
    ends, found, kept = np.zeros(len(bags), np.int64), np.empty(room, np.int32), np.empty(room)
    for bag in range(len(bags) - 1):
        some, size, end = slice(bags[bag], bags[bag + 1]), 0, ends[bag]
        if descending and bags[bag + 1] - bags[bag] == 1:
            row, weight = chosen[bags[bag]], np.float32(weights[bags[bag]])
            size = min(top + 1, starts[row + 1] - starts[row])
            head_ids, head_values = ids[starts[row] :], values[starts[row] :]
            for i in range(size):
                touched[i], sums[i] = head_ids[i], weight * head_values[i]
        else:
            size = _add_up(chosen[some], weights[some], starts, ids, values, dense, touched)
            for i in range(size):
                sums[i], dense[np.uint32(touched[i])] = dense[np.uint32(touched[i])], 0
        cut, above = _cut(sums[:size], top, floor)
        lowered = floor and above > 0
        ties = 0 if lowered else top - above
        for i in range(size):
            if sums[i] > cut or (ties > 0 and sums[i] == cut):
                found[end], kept[end] = touched[i], sums[i] - cut if lowered else sums[i]
                end, ties = end + 1, ties - (sums[i] == cut)
        ends[bag + 1] = end
    return ends, found[: ends[-1]], kept[: ends[-1]]


@kernel
def _add_up(
    chosen: Ints, weights: Floats, starts: Ints, ids: Ints, values: Floats, dense: Floats, touched: Ints
) -> int:
    """Add weighted rows to `dense`, and list the entries reached: as it goes or, if they are many, after."""
    reach, size = 0, np.uint64(0)
    for row in chosen:
        reach += starts[row + 1] - starts[row]
    for k in range(len(chosen)):
        weight, first, last = np.float32(weights[k]), starts[chosen[k]], starts[chosen[k] + 1]
        if reach > len(dense):
            for i in range(np.uint64(first), np.uint64(last)):
                dense[np.uint32(ids[i])] += weight * values[i]
        else:
            for i in range(np.uint64(first), np.uint64(last)):
                at = np.uint32(ids[i])
                before, touched[size] = dense[at], at
                size += np.uint64(before == 0)
                dense[at] = before + weight * values[i]
    for column in range(len(dense) if reach > len(dense) else 0):
        touched[size] = column
        size += np.uint64(dense[column] != 0)
    return np.int64(size)  # type: ignore[return-value]


@kernel
def _cut(values: Floats, top: int, exact: bool) -> tuple[float, int]:
    """The value in place `top` + 1, or 0, and how many are larger. Positive floats sort as their bits do.

    Unless `exact`, it may be any value under the `top`.
    """
    if len(values) <= top:
        return np.float32(0), len(values)  # type: ignore[return-value]
    bits, cut, above = values.view(np.int32), np.int32(0), 0
    for bit in range(30, -1, -1):
        trial, count = np.int32(cut | 1 << bit), np.int32(0)
        for i in range(len(bits)):
            count = np.int32(count + np.int32(bits[i] >= trial))
        if count == top and not exact:
            cut, above = np.int32(trial - 1), top
            break
        if count > top:
            cut = trial
        else:
            above = int(count)
    return np.int32(cut).view(np.float32), above  # type: ignore[return-value]
