"""How surely one term is a kind of the other. A walk barely gets from "tennis" to "activity"."""

from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, WeightedRows, select
from relatum.graph.wordnet.view import WordNet
from relatum.measures.hybrid.blend import Share
from relatum.measures.vectors import rows
from relatum.measures.vectors.cosine import GRAIN, UNIT, Vectors, cosines, shared

# The information content from which a synset counts in full. The top of the hierarchy says little.
SPECIFIC = 4.0
DECAY = 0.9  # For each edge up to an ancestor.
STEP = UNIT / 4  # Entries have no unit length, so they are kept smaller, for their sums to fit.


def ancestors(wordnet: WordNet, senses: WeightedRows) -> WeightedRows:
    """All that each term's senses are kinds of, each at the sense's weight times how near it is."""
    ancestry, found = wordnet.taxonomy.ancestry(senses.ids)
    starts, places = select(ancestry.starts, found)
    hops = ancestry.hops[places]
    weights = np.repeat(senses.weights, np.diff(starts)) * DECAY**hops
    return rows.kept(WeightedRows(starts[senses.starts], ancestry.ids[places], weights), hops > 0)


def kinds_vectors(wordnet: WordNet, ic: Floats, senses: WeightedRows) -> Vectors:
    """Each term's senses, and in the dimensions after the synsets, their ancestors."""
    size, roots = wordnet.names.size, senses._replace(weights=np.sqrt(senses.weights))
    starts, above, weights = rows.merged(ancestors(wordnet, roots), size)
    starts, ids, values = rows.joined(
        roots._replace(weights=roots.weights * np.minimum(ic[roots.ids] / SPECIFIC, 1)),
        WeightedRows(starts, above + np.int32(size), np.minimum(weights, 1)),
    )
    fixed = (values * (STEP / GRAIN)).astype(np.int32) * GRAIN
    return Vectors(starts, ids.astype(np.int32), fixed, np.full(len(starts) - 1, STEP**2))


def swapped(wordnet: WordNet, ids: Ints) -> Ints:
    """With senses and ancestors in each other's places."""
    return np.asarray((ids + wordnet.names.size) % (2 * wordnet.names.size), np.int32)


class Kinds(NamedTuple):
    """`level` times the root of the overlap of each term's senses with the other's ancestors."""

    wordnet: WordNet
    vectors: Vectors  # Each term's, and then the same with senses and ancestors in each other's places.
    level: float

    @classmethod
    def of(cls, wordnet: WordNet, vectors: Vectors, level: float) -> "Kinds":
        starts, ids, values, squares, _ = vectors
        ids, starts = np.append(ids, swapped(wordnet, ids)), np.append(starts, starts[1:] + starts[-1])
        return cls(wordnet, Vectors(starts, ids, np.tile(values, 2), np.tile(squares, 2)), level)

    def scores(self, left: Ints, right: Ints) -> Floats:
        turned = right + np.int32(len(self.vectors.squares) // 2)
        return self.level * np.sqrt(cosines(self.vectors, left, turned, 2 * self.wordnet.names.size))

    def shares(self) -> list[Share]:
        size = self.wordnet.names.size
        return [
            Share(1, "one being a kind of the other", f"a kind of {self.wordnet.label(dimension % size)}")
            for dimension in shared(self.vectors.at(0), self.vectors.at(3))[0][:1].tolist()
        ]
