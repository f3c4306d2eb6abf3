"""Rough walks on the graph of `walk`, many at a time."""

from functools import cache

import numpy as np

from relatum.core.arrays import Bools, Floats, WeightedRows, stack
from relatum.graph.concepts.walkable import Walkable
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.view import WordNet
from relatum.measures.vectors import rows
from relatum.measures.vectors.spreading import Thresholds, by_degree, rough_walk
from relatum.measures.wordnet.walks import LEAST_VOLUME

THRESHOLDS = Thresholds(kept=7.0, passed=60.0, carried=0.3)  # Each over the total weight of the edges.
LOWERED = 0.7  # So much of `kept` is taken off each node, for entries to fade out.
# An entry is the node's mass to this power, with its degree counted to that. Both were chosen on the
# development sets.
POWER, DEGREE_POWER = 0.42, 0.85


class RoughWalks:
    """`store.view(RoughWalks)`."""

    def __init__(self, store: Store) -> None:
        self._store, self._graphs = store, cache(self._graph)

    def of(self, restarts: WeightedRows, one_sense: Bools, rough: float = 1) -> WeightedRows:
        """Each walk's vector. `one_sense` is as for `walk_graph`; `rough` scales the thresholds."""
        walks = []
        for seeds, is_strict in zip(rows.summing_to(restarts, 1.0).rows(), one_sense.tolist(), strict=True):
            graph, degrees, volume = self._graphs(is_strict)
            thresholds = Thresholds(*(rough * value / volume for value in THRESHOLDS))
            ids, shares = rough_walk(graph, seeds, thresholds)
            shares = (shares - LOWERED * shares.min(initial=thresholds.kept)).astype(np.float32)
            walks.append((ids, np.exp(POWER * np.log(shares * degrees.take(ids)))))
        return stack(walks)

    def _graph(self, one_sense: bool) -> tuple[Walkable, Floats, float]:
        def build(out: CacheWriter) -> None:
            out.save("graph", by_degree(self._store.view(WordNet).walk_graph("relatedness", one_sense)))

        graph = self._store.cached(f"rough-graph{'-strict' * one_sense}-1", ["wordnet"], build).load(
            "graph", Walkable
        )
        return graph, graph.degree**DEGREE_POWER, max(float(graph.degree.sum(dtype=np.float64)), LEAST_VOLUME)
