"""WikiWalk (Yeh et al. 2009): personalised PageRank over Wikipedia's links."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Annotated, Literal

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Sparse, best, largest, owners, sums, totals
from relatum.core.errors import MeasureError
from relatum.core.kernels import in_threads, kernel, scratch
from relatum.graph.reading.meaning import Lookup
from relatum.graph.terms import is_page
from relatum.graph.wikipedia.links import spread
from relatum.graph.wikipedia.view import Wikipedia
from relatum.measures import scoring
from relatum.measures.base import Prior, no_prior
from relatum.measures.explanation import Reasons, Sense
from relatum.measures.reading import ReadingMeasure
from relatum.measures.vectors import pagerank
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import UNIT, Vectors, join, unit
from relatum.measures.vectors.pagerank import DAMPING
from relatum.measures.wikipedia.wlm import SEARCH_BUDGET, link_kinds

# A pushed walk keeps this many nodes, those of the highest weight.
MOST_NODES = 5_000
ESA_CONCEPTS = 625
ROUGH_EPSILON = 1e-5


class WikiWalk(ReadingMeasure[Vectors], VectorMeasure):
    """The cosine of two random walks over Wikipedia's links, each restarting at a term's articles.

    A walk is p = 0.85 M p + 0.15 v (Yeh et al. 2009). `start` gives v: a word's senses by their
    commonness, or its top ESA concepts. `links`, `generality`, `reciprocal` and `backlinks` shape M, in
    that order. With `surprise`, a node weighs max(0, ln(p / its share of all in-links)) instead of p.
    """

    name = "wikiwalk"
    needs = ("wikipedia",)

    lookup: Lookup = "guessed"
    start: Literal["dictionary", "esa"] = "dictionary"
    links: str = "all"
    generality: float = 0.0
    reciprocal: bool = False
    backlinks: Literal["none", "pageless", "all"] = "pageless"
    surprise: bool = False
    exact: bool = False
    epsilon: Annotated[float, 1e-10, 1e-2] = 1e-6

    def setup(self) -> None:
        kinds = link_kinds(self.links, self.name)
        if 0 < abs(self.generality) < 1:
            raise MeasureError(
                f"The option generality of {self.name} is a ratio of in-links: +k or -k with k of 1 or more, "
                f"or 0 for all links, not {self.generality}."
            )
        self.wiki = self.store.view(Wikipedia)
        if self.start == "esa":
            self._concepts([])
        links = self.wiki.links(*kinds, lists_as_categories=True)
        links = links.by_generality(self.generality) if self.generality else links
        if self.reciprocal:
            links = links.mutual()
        elif self.backlinks == "all":
            links = links.undirected()
        elif self.backlinks == "pageless":
            links = links.with_backlinks(self.wiki.articles, self.wiki.has_page)
        self.edges, self.graph = links, links.walkable
        self._popularity = links.popularity
        if self.exact:  # Each vector is then as long as the graph.
            self.terms_at_once = max(2, min(self.terms_at_once, 60_000_000 // self.wiki.size))

    @property
    def dimensions(self) -> int:
        return self.wiki.size

    @property
    def language(self) -> str:
        return self.wiki.language

    def teleports(self, terms: Sequence[str]) -> list[Sparse]:
        """Where each term's walk restarts. An article or a category is its own start."""
        starts = self._reader.articles(terms, self.lookup).rows()
        if self.start == "esa":
            words = [i for i, term in enumerate(terms) if not is_page(term)]
            for i, concepts in zip(words, self._concepts([terms[i] for i in words]), strict=True):
                starts[i] = concepts
        return starts

    def walk(self, start: Sparse) -> Sparse:
        """The vector of a walk that restarts at these nodes, in proportion to their weights."""
        seeds, weights = start
        if not len(seeds):
            return start
        start = seeds.astype(np.int32), weights / weights.sum(dtype=np.float64)
        vector = pagerank.exact(self.graph, *start) if self.exact else self._pushed(*start)
        ids, values = (
            pagerank.surprise(vector, self._popularity.shares[vector[0]]) if self.surprise else vector
        )
        if self.exact:
            return ids, values
        return largest(ids, values, MOST_NODES)

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        return [self.walk(start) for start in self.teleports(terms)]

    def resolve_texts(self, texts: Sequence[str]) -> Vectors:
        starts = (
            self._concepts(texts) if self.start == "esa" else [self.wiki.mentioned(text) for text in texts]
        )
        return join(in_threads(lambda start: unit(self.walk(start)), starts))

    def feature(self, dimension: int) -> tuple[str, str]:
        return self.wiki.label(dimension), self.wiki.describe(dimension)

    def own_dimensions(self, terms: Sequence[str]) -> Ints:
        return self._reader.articles(terms, self.lookup).ids

    def known(self, terms: Sequence[str]) -> Bools:
        if self.start == "dictionary":
            return np.diff(self._reader.articles(terms, self.lookup).starts) > 0
        return np.array([len(seeds) > 0 for seeds, _ in self.teleports(terms)], bool)

    def suggest(self, term: str) -> list[str]:
        return self.wiki.suggest(term)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        senses = [
            Sense(term, self.wiki.label(seeds[i]), f"{weights[i] / weights.sum():.0%} of the restarts")
            for term, (seeds, weights) in zip((a, b), self.teleports((a, b)), strict=True)
            for i in best(weights, 3)
        ]
        return replace(super().explain(a, b, score), senses=senses)

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self._search(term, k, no_prior)

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        return self._search(term, k + 5, prior)

    def _search(self, term: str, k: int, prior: Prior) -> list[str]:
        """Full walks are slow, so candidates are filtered by a two-step estimate, and then by rough walks."""
        (vector,) = self.cache.get([term])
        values: Floats = vector.values / UNIT
        nodes, dots = vector.ids, values
        for _ in range(2):
            heaviest = best(dots, MOST_NODES)
            sources, passed = spread(self.edges.incoming, nodes[heaviest], dots[heaviest], SEARCH_BUDGET // 4)
            steps = DAMPING * passed / self.graph.degree[sources]
            nodes, dots = totals(np.concatenate([vector.ids, sources]), np.concatenate([values, steps]))
        terms = self.wiki.terms_for(nodes[best(dots / np.sqrt(self._squares(nodes)), 20 * k + 3_000)], term)
        gains = np.maximum(1 + prior(terms), 0)
        terms, gains = [*compress(terms, gains)], gains[gains > 0]
        starts, senses, priors = self._reader.articles(terms, self.lookup)
        places = np.minimum(np.searchsorted(nodes, senses), len(nodes) - 1)
        estimates = sums(owners(starts), priors * dots[places] * (nodes[places] == senses), len(terms))
        squares = sums(owners(starts), priors**2 * self._squares(senses), len(terms))
        likely = best(gains * estimates / np.sqrt(squares + 1e-12), 3 * k + 20)
        return self._best_by_rough_walks(term, [terms[i] for i in likely], gains[likely], k + k // 4)

    def _best_by_rough_walks(self, term: str, terms: list[str], gains: Floats, count: int) -> list[str]:
        if self.epsilon >= ROUGH_EPSILON and not self.exact:
            return terms
        rough = self.of(self.store, **self.options | {"epsilon": ROUGH_EPSILON, "exact": False})
        return [terms[i] for i in best(gains * np.nan_to_num(scoring.against(rough, term, terms)), count)]

    def _squares(self, nodes: Ints) -> Floats:
        """The squared length of each node's walk of one step."""
        squares: Floats = 1 + DAMPING**2 / self.graph.degree[nodes]
        return squares

    def _pushed(self, seeds: Ints, teleport: Floats) -> Sparse:
        graph, size = self.graph, self.wiki.size
        pushed = pagerank.push(graph, seeds, teleport, self.epsilon)
        work = scratch("walk step", size, np.float32), scratch("walk reach", size + 1, np.int32)
        return _complete(graph[:2], (*self._popularity,), (seeds, teleport), pushed, self.epsilon, *work)

    def _concepts(self, texts: Sequence[str]) -> list[Sparse]:
        from relatum.measures.corpus import esa

        return esa.concepts(self.store, texts, top=ESA_CONCEPTS)


@kernel
def _complete(
    links: tuple[Ints, Ints],
    popularity: tuple[Floats, Ints],
    start: Sparse,
    pushed: Sparse,
    floor: float,
    dense: Floats,
    reached: Ints,
) -> Sparse:
    """Improve a pushed walk by one exact step, and place the mass that the push left over.

    That mass is far from the start, so it is shared among the nodes by their in-links. Without it the hubs,
    which a push reaches last, would be missing from the top of the walk. Values under `floor` are dropped.
    """
    (starts, targets), (shares, hubs), (seeds, teleport), (ids, p) = links, popularity, start, pushed
    count, strayed = 0, DAMPING * max(1 - p.sum(), 0.0)
    restarting = 1 - strayed
    for i in range(len(ids)):
        row = targets[starts[ids[i]] : starts[ids[i] + 1]]
        restarting -= DAMPING * p[i] if len(row) else 0.0
        count = _add(row, DAMPING * p[i] / len(row), dense, reached, count)
    for i in range(len(seeds)):
        count = _add(seeds[i : i + 1], restarting * teleport[i], dense, reached, count)
    count = _add(hubs, 0.0, dense, reached, count)
    kept, values = 0, np.empty(count)
    for node in reached[:count]:
        reached[kept], values[kept], dense[node] = node, dense[node] + strayed * shares[node], 0
        kept += values[kept] >= floor
    return reached[:kept].copy(), values[:kept]


@kernel
def _add(nodes: Ints, amount: float, dense: Floats, reached: Ints, count: int) -> int:
    """Add to each node, and list those that had nothing. Returns the length of the list."""
    share = np.float32(max(amount, 1e-30))
    for node in nodes:
        reached[count] = node
        count += dense[np.uint32(node)] == 0
        dense[np.uint32(node)] += share
    return count
