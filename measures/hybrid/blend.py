"""Several scores as one, and that score as a list of reasons."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from relatum.core.arrays import NOTHING, Floats, Ints, offsets
from relatum.measures.base import ONE_PAIR
from relatum.measures.explanation import Evidence
from relatum.measures.reading import limited
from relatum.measures.vectors.cosine import Vectors, cosines, shared

MOST_LABELLED, MOST_SHOWN = 40, 8


class Share(NamedTuple):
    """What something adds to a score. One without a label stands for many things, or for none by name."""

    amount: float
    origin: str
    label: str = ""
    description: str = ""


class Part(Protocol):
    """Some terms or texts, ready to be compared in one way."""

    def scores(self, left: Ints, right: Ints) -> Floats:
        """Of each pair; or of every pair, if `left` is a column. NaN where the part has no opinion."""

    def shares(self) -> list[Share]:
        """What makes up the score of the first two, up to a common factor."""


class Block(NamedTuple):
    """A range of a vector's dimensions, and how an explanation names it and its entries."""

    size: int
    feature: Callable[[int], tuple[str, str]]
    origin: str
    note: str = ""


class Cosines(NamedTuple):
    vectors: Vectors
    blocks: Sequence[Block]

    def scores(self, left: Ints, right: Ints) -> Floats:
        return cosines(self.vectors, left, right, sum(block.size for block in self.blocks))

    def shares(self) -> list[Share]:
        dimensions, products = shared(self.vectors.at(0), self.vectors.at(1))
        starts = offsets([block.size for block in self.blocks])
        places = np.searchsorted(starts, dimensions, "right") - 1
        rest = np.bincount(places[MOST_LABELLED:], products[MOST_LABELLED:], len(self.blocks))
        found = [
            Share(amount, block.origin) for amount, block in zip(rest.tolist(), self.blocks, strict=True)
        ]
        for i, place in enumerate(places[:MOST_LABELLED].tolist()):
            block = self.blocks[place]
            label, description = block.feature(int(dimensions[i] - starts[place]))
            found.append(Share(float(products[i]), block.origin, label, description or block.note))
        return found


class Layer(NamedTuple):
    """A part whose score c adds `weight` times ln(1 + c / floor) / ln(1 + 1 / floor) to a mean.

    With a weight for each term, a pair has the lesser of its two.
    """

    part: Part
    weight: float | Floats
    floor: float = math.inf

    def terms(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        """What it adds to the mean's numerator, and to its denominator."""
        values, weight = _scaled(self.part.scores(left, right), self.floor), self.weight
        weights = np.minimum(weight[left], weight[right]) if isinstance(weight, np.ndarray) else weight
        return weights * np.fmax(values, 0), weights * (values == values)


class Blend(NamedTuple):
    """The weighted mean of the layers that two terms both have, put on a log scale by `floor`.

    A score under that of `least` is raised most of the way to it. Then it is held under `limits`.
    """

    layers: Sequence[Layer]
    floor: float = math.inf
    limits: Floats = NOTHING[1]
    least: Part | None = None

    def scores(self, left: Ints, right: Ints) -> Floats:
        scores = self._mean(left, right)
        return limited(scores + self._raised(scores, left, right), self.limits, left, right)

    def shares(self) -> list[Share]:
        mean = self._mean(*ONE_PAIR)
        found = [
            share
            for layer in self.layers
            for share in _summing_to(layer.part.shares(), layer.terms(*ONE_PAIR)[0][0])
        ]
        raised = _summing_to(self.least.shares(), self._raised(mean, *ONE_PAIR)[0]) if self.least else []
        return _summing_to(found, mean[0]) + raised

    def reasons(self, score: float, is_left_out: Callable[[str], bool]) -> tuple[str, list[Evidence]]:
        """For the first two: where their score comes from, and what adds most to it."""
        if not (shares := _summing_to(self.shares(), 1)):
            return "The sources hold nothing that the two share.", []
        origins, evidence = defaultdict[str, float](float), dict[str, Evidence]()
        for share in shares:
            origins[share.origin] += share.amount
        for amount, _, label, description in sorted(shares, key=lambda share: -share.amount):
            if label and len(evidence) < MOST_SHOWN and not is_left_out(label):
                evidence.setdefault(label, Evidence(label, score * amount, description))
        named = ", ".join(f"{part:.0%} from {origin}" for origin, part in origins.items() if part >= 0.005)
        return f"The score sums all that the two share: {named}.", list(evidence.values())

    def _mean(self, left: Ints, right: Ints) -> Floats:
        total, weights = np.zeros(right.shape), np.zeros(right.shape)
        for layer in self.layers:
            amounts, counted = layer.terms(left, right)
            total, weights = total + amounts, weights + counted
        with np.errstate(invalid="ignore"):
            return np.minimum(_scaled(total / weights, self.floor), 1)

    def _raised(self, scores: Floats, left: Ints, right: Ints) -> Floats:
        return 0.8 * np.fmax(self.least.scores(left, right) - scores, 0) if self.least else np.zeros(1)


def _summing_to(shares: Sequence[Share], total: float) -> list[Share]:
    now = sum(share.amount for share in shares)
    return [
        share._replace(amount=float(share.amount * total / now))
        for share in shares
        if share.amount * total > 0
    ]


def _scaled(cosines: Floats, floor: float) -> Floats:
    """Cosines well under the floor are noise. Above it, relatedness goes as their logarithm."""
    return cosines if floor == math.inf else np.log1p(cosines / floor) / np.log1p(1 / floor)
