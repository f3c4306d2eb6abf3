"""Mentions with their candidates, and choosing among those by a log-linear model."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, Rows, owners

NONE = -1  # The candidate that stands for no concept at all.
LEAST_SHARE = 0.1  # Even if that is likelier, a concept with this probability is given.


class Span(NamedTuple):
    """A range of a passage's tokens, perhaps with its part of speech and its lemma."""

    first: int
    last: int
    pos: str | None = None
    lemma: str | None = None


class Choice(NamedTuple):
    """`clues` gives the words of the context that did most for it."""

    span: Span
    node: int
    confidence: float
    clues: Callable[[], list[str]] = list


class Candidates(NamedTuple):
    """For each span its nodes, and for each feature a value for every node.

    `clues(span, chosen, other)` are the words that favour one entry of `nodes` over another.
    """

    spans: Sequence[Span]
    nodes: Rows
    features: dict[str, Floats]
    clues: Callable[[int, int, int], list[str]]

    def choose(self, weights: Mapping[str, float]) -> list[Choice]:
        starts, nodes = self.nodes
        shares = probabilities(merits(self.features, weights, len(nodes)), starts)
        order, found = np.lexsort((-shares, owners(starts))).tolist(), []
        for i, (span, start, end) in enumerate(
            zip(self.spans, starts.tolist(), starts[1:].tolist(), strict=False)
        ):
            if start == end:
                found.append(Choice(span, NONE, 0.0))
            else:
                best, second = order[start], order[min(start + 1, end - 1)]
                if nodes[best] == NONE and shares[second] >= LEAST_SHARE:
                    best, second = second, best
                found.append(
                    Choice(span, int(nodes[best]), float(shares[best]), partial(self.clues, i, best, second))
                )
        return found


def probabilities(values: Floats, starts: Ints) -> Floats:
    """The softmax within each row."""
    row, highest = owners(starts), np.full(len(starts) - 1, -np.inf)
    np.maximum.at(highest, row, values)
    odds = np.exp(values - highest[row])
    return np.asarray(odds / np.bincount(row, odds, len(highest))[row])


def strongest(labels: Sequence[str], amounts: Floats) -> list[str]:
    """Up to five labels, by their summed amounts, of those that add a fair part."""
    total: dict[str, float] = {}
    for label, amount in zip(labels, amounts.tolist(), strict=True):
        total[label] = total.get(label, 0) + amount
    least = max(max(total.values(), default=0) / 5, 1e-9)
    return sorted((label for label in total if total[label] >= least), key=lambda label: -total[label])[:5]


def merits(features: Mapping[str, Floats], weights: Mapping[str, float], count: int) -> Floats:
    return sum((weights.get(name, 0) * values for name, values in features.items()), np.zeros(count))
