"""Measures by information content that compare sets of concepts whole, through their ancestors."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import ClassVar, Literal, TypeAlias

import numpy as np

from relatum.core.arrays import Floats, Ints, WeightedRows, frozen, offsets, owners, select
from relatum.core.kernels import in_threads, spans
from relatum.graph.concepts.items import Items, find_items
from relatum.graph.concepts.taxonomy import Ancestry
from relatum.measures import tiling
from relatum.measures.inputs import TermSet
from relatum.measures.sets import COMBINES, Combined
from relatum.measures.taxonomy import closures
from relatum.measures.taxonomy.ancestors import Ancestor, Pair
from relatum.measures.taxonomy.base import InformationContentMeasure
from relatum.measures.taxonomy.closures import Closed, closed

Loop: TypeAlias = Callable[[Closed, Closed, Ints, Ints], Floats]
Scorer: TypeAlias = Callable[[Ints, Ints], Floats]


class GroupwiseMeasure(InformationContentMeasure):
    def whole_sets(self, terms: Sequence[str], loop: Loop, *, one_sense: bool = False) -> Scorer | None:
        """A `set_scorer` from a loop over closures. With `one_sense`, none if a member has several."""
        has_items = self.store.is_annotated and self.over == "ontology"
        rows = self.store.view(Items).find(terms) if has_items else np.full(len(terms), -1, np.int32)
        is_item, own = rows >= 0, np.flatnonzero(rows < 0)
        members, (starts, codes) = self.store.view(Combined, self).members([terms[i] for i in own.tolist()])
        senses = self.senses(self.respell(members))
        counts = np.diff(senses.starts)[codes]
        if one_sense and (counts > 1).any():
            return None
        is_known = np.diff(offsets(counts == 0)[starts]) == 0
        kept = is_known[owners(starts)]
        nodes = senses.ids[select(senses.starts, codes[kept])[1]]
        sets = closed(
            self.taxonomy, WeightedRows(offsets(counts * kept)[starts], nodes, np.full(len(nodes), np.nan))
        )
        rows[own] = np.arange(len(own))

        def score(left: Ints, right: Ints) -> Floats:
            scores, kinds = np.empty(len(left)), 2 * is_item[left] + is_item[right]
            for kind in np.flatnonzero(np.bincount(kinds)).tolist():
                a, b = (self._items if flag else sets for flag in divmod(kind, 2))
                some = np.flatnonzero(kinds == kind)
                x, y = rows[left[some]], rows[right[some]]
                pieces = in_threads(partial(_of_span, partial(loop, a, b), x, y), spans(len(some), 20_000))
                scores[some] = np.concatenate(pieces)
            return scores

        return score

    @cached_property
    def _items(self) -> Closed:
        return closed(self.taxonomy, self.store.view(Items).concepts)


def _of_span(loop: Scorer, left: Ints, right: Ints, span: slice) -> Floats:
    return loop(left[span], right[span])


class Resnik(GroupwiseMeasure):
    """The highest IC among the common ancestors (Resnik 1995)."""

    name, range = "res", (0.0, math.inf)

    @staticmethod
    def formula(c: Ancestor, pair: Pair) -> float:
        return c.ic

    def set_scorer(self, terms: Sequence[str]) -> Scorer | None:
        if self.over != "ontology" or self.root or self.combine == "mean" or not self.taxonomy.height.all():
            return None
        how = COMBINES.index(self.combine)
        return self.whole_sets(terms, partial(closures.resnik, ic=self.content, how=how), one_sense=True)


class SimGic(GroupwiseMeasure):
    """The IC of the shared ancestors over that of all ancestors (Pesquita et al. 2008).

    Sets are compared by all their members' ancestors together, unless `combine` is given.
    """

    name, sums = "simgic", True

    @staticmethod
    def formula(c: Ancestor, pair: Pair) -> float:
        return pair.shared / (2 * pair.total - pair.shared) if pair.total else 1.0

    def _lengths(self, ancestry: Ancestry) -> Floats:
        return frozen(self.content[ancestry.ids])

    def set_scorer(self, terms: Sequence[str]) -> Scorer | None:
        whole = (
            None
            if "combine" in self.given
            else self.whole_sets(terms, partial(closures.jaccard, ic=self.content))
        )
        if whole is None:
            return None
        # Two single terms keep their own score, which is that of their best senses.
        is_item = find_items(self.store, terms) >= 0
        is_single = np.array([not isinstance(term, TermSet) for term in terms], bool) & np.logical_not(
            is_item
        )

        def score(left: Ints, right: Ints) -> Floats:
            scores, plain = whole(left, right), is_single[left] & is_single[right]
            if plain.any():
                scores[plain] = tiling.pairs(self, terms, left[plain], right[plain])
            return scores

        return score


class Profile(Resnik):
    """How well an item, the second term, fits a set of observations, the first. It is for ranking items.

    The score is a weighted sum of the facts in `WEIGHTS`. benchmarks/phenotypes.py fits the weights.
    """

    name, range, needs = "profile", (-math.inf, math.inf), ("ontology",)
    symmetric, sets_only = False, True
    WEIGHTS: ClassVar[Mapping[str, float]] = {
        "explained": 0.5,
        "seen": 0.26,
        "covered": 3.81,
        "shared": 4.94,
        "size": -1.28,
    }

    over: Literal["ontology"] = "ontology"

    def set_scorer(self, terms: Sequence[str]) -> Scorer | None:
        def loop(a: Closed, b: Closed, left: Ints, right: Ints) -> Floats:
            facts = closures.fit(a, b, left, right, self.content, self.gains)
            return np.asarray(sum(weight * facts[:, i] for i, weight in enumerate(self.WEIGHTS.values())))

        return self.whole_sets(terms, loop)

    @cached_property
    def gains(self) -> Floats:
        """What each concept's IC adds to that of its most informative parent."""
        (starts, parents, _), above = self.taxonomy.graph, np.zeros(self.taxonomy.size)
        np.maximum.at(above, owners(starts), self.content[parents])
        return frozen(np.maximum(self.content - above, 0))
