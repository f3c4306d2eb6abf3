"""How well the words of one text are met in another, from a table of how alike the words are."""

import numpy as np

from relatum.core.arrays import Floats, Ints
from relatum.core.kernels import kernel


@kernel
def best_in_each(table: Floats, starts: Ints, columns: Ints, best: Floats) -> None:
    """Each row's greatest value among each text's columns."""
    for row in range(len(table)):
        for text in range(len(starts) - 1):
            value = 0.0
            for i in range(starts[text], starts[text + 1]):
                value = max(value, table[row, columns[i]])
            best[row, text] = value


@kernel
def weighted_means(starts: Ints, rows: Ints, weights: Floats, table: Floats) -> Floats:
    """The mean of each text's rows of the table, summed in the order of its words."""
    means = np.zeros((len(starts) - 1, table.shape[1]))
    for text in range(len(starts) - 1):
        total = 0.0
        for i in range(starts[text], starts[text + 1]):
            total += weights[i]
            for column in range(table.shape[1]):
                means[text, column] += weights[i] * table[rows[i], column]
        for column in range(table.shape[1]):
            means[text, column] /= total
    return means
