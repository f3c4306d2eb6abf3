"""Finding one wordnet's synsets in another: by the interlingual index (ILI), or by their offsets."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Ints
from relatum.graph.store.snapshot import Source

PRINCETON = "WordNet 3.0"
# Patched copies of a WordNet, such as Debian's, move some synsets by a few bytes. A line is far longer.
MAX_SHIFT = 24
# Another version's offsets land that near a synset by chance, but never this often.
LEAST_FOUND = 0.9

_PARTS = {"a": 0, "s": 0, "r": 1, "v": 2, "n": 3}  # In the order in which the ILI numbers WordNet 3.0.


class Addresses(NamedTuple):
    """Each synset's part of speech and offset as one number, and its number in the ILI or 0."""

    keys: Ints
    ilis: Ints

    @classmethod
    def of(cls, name: str, parts: Iterable[str], offsets: Iterable[int], ilis: Iterable[int]) -> "Addresses":
        keys = np.array(
            [(_PARTS.get(part, 4) << 32) + offset for part, offset in zip(parts, offsets, strict=True)],
            np.int64,
        )
        if name == PRINCETON and len(keys) == 117_659:
            return cls(keys, np.argsort(np.argsort(keys)) + 1)
        return cls(keys, np.array([*ilis] or [0] * len(keys), np.int64))

    @classmethod
    def in_store(cls, wordnet: Source) -> "Addresses":
        """The table "ili" is no part of the graph. Only a wordnet from WN-LMF has it."""
        synsets = wordnet.table("Synset", "pos", "offset")
        ilis = wordnet.arrays("ili", "ili")[0] if "ili" in wordnet.counts else ()
        return cls.of(
            wordnet.name, synsets["pos"].to_pylist(), synsets["offset"].fill_null(-1).to_pylist(), ilis
        )

    def find(self, others: "Addresses") -> Ints:
        """The place here of each of the others, or -1. Offsets count only if nearly all of them fit."""
        by_offset, by_ili = _nearest(self.keys, others.keys, MAX_SHIFT), _nearest(self.ilis, others.ilis, 0)
        by_ili[others.ilis == 0] = -1
        fit = np.where(by_ili >= 0, by_offset == by_ili, by_offset >= 0)
        return np.where((by_ili < 0) & (fit.sum() >= LEAST_FOUND * len(fit)), by_offset, by_ili)


def _nearest(values: Ints, wanted: Ints, reach: int) -> Ints:
    order = np.argsort(values)
    exact, near = (order[np.searchsorted(values[order][:-1], wanted - slack)] for slack in (0, reach))
    return np.where(values[exact] == wanted, exact, np.where(abs(values[near] - wanted) <= reach, near, -1))
