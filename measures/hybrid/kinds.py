"""How surely one term is a kind of the other. A walk barely gets from "tennis" to "activity"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, owners, select, totals
from relatum.graph.wordnet.view import WordNet
from relatum.measures.hybrid.blend import Share
from relatum.measures.vectors.cosine import UNIT, Vector, Vectors, cosines, join, shared

# The information content from which a synset counts in full. The top of the hierarchy says little.
SPECIFIC = 4.0
DECAY = 0.9  # For each edge up to an ancestor.
STEP = UNIT / 64  # Entries have no unit length, so they are kept smaller, for their sums to fit.


def ancestors(wordnet: WordNet, nodes: Ints) -> tuple[Ints, Ints, Floats]:
    """For all that each of `nodes` is a kind of: the node's place, the ancestor, and how near it is."""
    ancestry, rows = wordnet.taxonomy.ancestry(nodes)
    starts, places = select(ancestry.starts, rows)
    above = ancestry.hops[places] > 0
    return owners(starts)[above], ancestry.ids[places][above], DECAY ** ancestry.hops[places][above]


def kinds_vector(wordnet: WordNet, ic: Floats, senses: Sparse) -> Vector:
    """A term's senses, and in the dimensions after the synsets, their ancestors."""
    nodes, roots = senses[0], np.sqrt(senses[1])
    sense, above, nearness = ancestors(wordnet, nodes)
    above, weights = totals(above, roots[sense] * nearness)
    values = np.append(roots * np.minimum(ic[nodes] / SPECIFIC, 1), np.minimum(weights, 1))
    ids = np.append(nodes, above + wordnet.names.size)
    return Vector(ids.astype(np.int32), (values * STEP).astype(np.int32), int(STEP**2))


class Kinds(NamedTuple):
    """`level` times the root of the overlap of each term's senses with the other's ancestors."""

    wordnet: WordNet
    vectors: Vectors  # Each term's, and then the same with senses and ancestors in each other's places.
    level: float

    @classmethod
    def of(cls, wordnet: WordNet, vectors: Sequence[Vector], level: float) -> "Kinds":
        both, size = join([*vectors, *vectors]), wordnet.names.size
        second = both.ids[len(both.ids) // 2 :]
        second[:] = (second + size) % (2 * size)
        return cls(wordnet, both, level)

    def scores(self, left: Ints, right: Ints) -> Floats:
        swapped = right + np.int32(len(self.vectors.squares) // 2)
        return self.level * np.sqrt(cosines(self.vectors, left, swapped, 2 * self.wordnet.names.size))

    def shares(self) -> list[Share]:
        size = self.wordnet.names.size
        return [
            Share(1, "one being a kind of the other", f"a kind of {self.wordnet.label(dimension % size)}")
            for dimension in shared(self.vectors.at(0), self.vectors.at(3))[0][:1].tolist()
        ]
