"""Random walks on a wordnet or an ontology."""

import dataclasses
from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Annotated, ClassVar, Literal

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, WeightedRows, best, owners
from relatum.core.kernels import in_threads, spans
from relatum.graph.concepts.space import WalkPurpose
from relatum.graph.concepts.walkable import Walkable
from relatum.graph.reading.meaning import Lookup
from relatum.graph.terms import is_prose, synset_name
from relatum.measures.base import Prior
from relatum.measures.explanation import Reasons, Sense
from relatum.measures.reading import GUESS
from relatum.measures.spaces import ConceptMeasure
from relatum.measures.vectors import pagerank
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import Vector, Vectors, join, unit

# A graph this small is walked closely: the push threshold is never above that of a graph of this volume.
LEAST_VOLUME = 500_000

# `nearest` tries this many terms, and 10 for each one wanted, with a threshold `ROUGH` times the usual.
TRIED, ROUGH = 150, 6
PRIOR_POWER = 4  # An estimate is a cosine, which differs this much more between terms than a score does.


class GraphWalk(ConceptMeasure[Vectors], VectorMeasure):
    """The cosine of personalised PageRank vectors.

    The walk is a forward push that stops when no node's residual is over `threshold` times its share of
    all edges, or with `exact` a power iteration. `vector` is what is compared: p itself, its square
    root, or max(0, ln(p / that share)).
    """

    purpose: ClassVar[WalkPurpose]

    exact: bool = False
    damping: Annotated[float, 0, 0.99] = pagerank.DAMPING
    threshold: Annotated[float, 0.001, 1000] = 10.0
    vector: Literal["plain", "root", "log"] = "root"

    def setup(self) -> None:
        super().setup()
        self.graph = self.space.walk_graph(self.purpose)
        if self.exact:  # Each vector is then as long as the graph.
            self.terms_at_once = max(2, 30_000_000 // self.dimensions)
        self._walks = cache(self._walk_graph)

    def _walk_graph(self, one_sense: bool) -> tuple[Walkable, float]:
        """A graph and the total weight of its edges."""
        graph = self.space.walk_graph(self.purpose, one_sense)
        return graph, float(graph.degree.sum(dtype=np.float64))

    @property
    def dimensions(self) -> int:
        return len(self.graph.degree)

    def feature(self, dimension: int) -> tuple[str, str]:
        return self.space.readable(dimension), self.space.describe(dimension)

    def teleport(self, nodes: Ints, priors: Floats) -> Floats:
        """How a term's walk is shared among its senses, up to a factor."""
        return priors

    def restart(self, nodes: Ints, priors: Floats) -> Sparse:
        weights = self.teleport(nodes, priors)
        return nodes, weights / (weights.sum() or 1)

    def spread(
        self,
        nodes: Ints,
        weights: Floats,
        *,
        rough: float = 1,
        vector: str | None = None,
        one_sense: bool = False,
    ) -> Sparse:
        """The vector of the walk that restarts at these nodes, with a threshold `rough` times the usual."""
        (graph, volume), vector = self._walks(one_sense), vector or self.vector
        start, epsilon = weights / (weights.sum() or 1), self.threshold / max(volume, LEAST_VOLUME)
        if self.exact and rough <= 1:
            ids, p = pagerank.exact(graph, nodes, start, self.damping)
        else:
            ids, p = pagerank.push(graph, nodes, start, epsilon * rough, self.damping)
        if vector == "log":
            return pagerank.surprise((ids, p), graph.degree[ids] / np.float64(volume))
        return ids, np.sqrt(p) if vector == "root" else p

    def walk(self, term: str, senses: Sparse, *, rough: float = 1) -> Sparse:
        """The vector of a term with these senses."""
        return self.spread(senses[0], self.teleport(*senses), rough=rough, one_sense=bool(synset_name(term)))

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        return [*map(self.walk, terms, self.senses(terms).rows())]

    def explain(self, a: str, b: str, score: float) -> Reasons:
        senses, (u, v) = self.senses((a, b)), self.cache.get((a, b))
        chosen = [self.strongest_sense(a, senses.row(0), v), self.strongest_sense(b, senses.row(1), u)]
        return dataclasses.replace(super().explain(a, b, score), senses=chosen)

    def strongest_sense(self, term: str, senses: Sparse, other: Vector) -> Sense:
        """A walk starts from all of a term's senses. This is the one that gives most to a score."""
        nodes, weights = self.restart(*senses)
        dense = np.bincount(other.ids, other.values, self.dimensions)
        alone = [self.spread(nodes[i : i + 1], np.ones(1), rough=2) for i in range(len(nodes))]
        pull = np.array([values @ dense[ids] for ids, values in alone]) * np.sqrt(weights)
        sense = self.sense(term, int(nodes[np.argmax(pull)]))
        if is_prose(term) and self.over == "wordnet" and not len(self.space.senses([term]).ids):
            return dataclasses.replace(
                sense, description=f"a guess from: {', '.join(self._reader.parts(term))}"
            )
        return sense

    def own_dimensions(self, terms: Sequence[str]) -> Ints:
        return self.senses(terms).ids

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self.search(term, self.cache.get([term])[0], k)

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        return self.search(term, self.cache.get([term])[0], k, spare=2, prior=prior)

    def search(
        self, term: str, vector: Vector, k: int, *, spare: int = 1, prior: Prior | None = None
    ) -> list[str]:
        """Terms whose walks should overlap `vector` most: `spare` times as many as the `k` wanted.

        Walks are reversible, so the best starts are the nodes where `vector` is high for their
        degree. The terms of such nodes are then tried with rough walks.
        """
        own = vector.ids < self.dimensions
        nodes, values = vector.ids[own], vector.values[own].astype(np.float64)
        dense = np.bincount(nodes, values, self.dimensions)
        lift = (values**2 if self.vector == "root" else values) / np.sqrt(self.graph.degree[nodes])
        terms = self.space.terms_for(nodes[best(lift, 20 * k + 1000)], term)
        gains = np.exp(PRIOR_POWER * prior(terms)) if prior else np.ones(len(terms))
        terms, gains = [*compress(terms, gains)], gains[gains > 0]
        senses = self.space.senses(terms, self.pos)
        reach = np.sqrt(senses.weights * np.bincount(nodes, lift, self.dimensions)[senses.ids])
        likely = best(np.bincount(owners(senses.starts), reach, len(terms)) * gains, 10 * k + TRIED).tolist()

        def estimate(span: slice) -> list[float]:
            walks = (self.walk(terms[i], senses.row(i), rough=ROUGH) for i in likely[span])
            return [float(values @ dense[ids] / np.sqrt(values @ values or 1)) for ids, values in walks]

        estimates = np.concatenate([[], *in_threads(estimate, spans(len(likely), 16))])
        return [terms[likely[i]] for i in best(estimates * gains[likely], spare * k + 10)]


class Ppr(GraphWalk):
    """The cosine of personalised PageRank vectors on the wordnet's pointers (Agirre et al. 2009)."""

    name, purpose = "ppr", "pointers"

    threshold: Annotated[float, 0.001, 1000] = 2.0
    vector: Literal["plain", "root", "log"] = "plain"

    def teleport(self, nodes: Ints, priors: Floats) -> Floats:
        """Each sense's tag count + 1."""
        counts = self.space.counts()
        return priors if counts is None else counts[nodes] + 1.0


class GuessingWalk(GraphWalk):
    """A walk that also starts from unlisted phrases and derived words, by way of their parts."""

    lookup: Lookup = "guessed"

    def senses(self, terms: Sequence[str]) -> WeightedRows:
        return self.weighted_senses(terms, self.lookup)

    def resolve(self, terms: Sequence[str]) -> Vectors:
        starts = self.space.senses(terms).starts
        return super().resolve(terms)._replace(limits=np.where(starts[1:] > starts[:-1], 1, GUESS))

    def resolve_texts(self, texts: Sequence[str]) -> Vectors:
        def vector(text: str) -> Vector:
            return unit(self.spread(*self.space.text_senses(text), rough=0.5, vector="log"))

        return join(in_threads(vector, texts))


class Walk(GuessingWalk):
    """The overlap of two walks on the wordnet's pointers and definitions: the sum of sqrt(p q)."""

    name, purpose = "walk", "relatedness"

    def teleport(self, nodes: Ints, priors: Floats) -> Floats:
        """A word on its own is a verb less often than in the running text that the counts come from."""
        return np.where(self.space.is_verb(nodes), priors / 2, priors)


class WalkSim(GuessingWalk):
    """As walk, on the pointers that keep meaning and between the senses of a word: likeness alone."""

    name, purpose = "walk-sim", "likeness"

    def teleport(self, nodes: Ints, priors: Floats) -> Floats:
        return priors**0.75
