"""What a call's terms decide about its measure: whether it runs on an ontology, and whether on sets."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, offsets, owners
from relatum.core.errors import MeasureError
from relatum.graph.concepts.items import find_items
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.concepts.space import Space
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page, is_qualified
from relatum.measures.base import Measure
from relatum.measures.explanation import Reasons
from relatum.measures.inputs import TermSet, members_of
from relatum.measures.sets import Combined, Wrapper
from relatum.measures.spaces import ConceptMeasure


def for_terms(measure: Measure[Any], terms: Sequence[str]) -> Measure[Any]:
    """The measure to run. Whatever the other terms are, it gives each pair the same score."""
    if isinstance(measure, Wrapper):
        return measure
    if isinstance(measure, ConceptMeasure) and measure.infers_over:
        wanted = _wants_ontology(measure, terms)
        with suppress(MeasureError):  # The other options are for a wordnet alone.
            if wanted.any():
                other = _with_sets(type(measure).of(measure.store, **measure.given, over="ontology"), terms)
                is_plain = wanted.all() or (len(terms) <= 2 and _named(measure.store, terms).any())
                return other if is_plain else Either(_with_sets(measure, terms), other, measure)
    return _with_sets(measure, terms)


def are_concepts(store: Store, terms: Sequence[str]) -> bool:
    """Whether some of the terms are an ontology's, as ids or as labels."""
    return bool(_named(store, terms).any() or _known(store.view(Ontologies), terms).any())


def _with_sets(measure: Measure[Any], terms: Sequence[str]) -> Measure[Any]:
    store = measure.store
    if (
        measure.sets_only
        or TermSet in map(type, terms)
        or (store.is_annotated and find_items(store, terms).max(initial=-1) >= 0)
    ):
        return store.view(Combined, measure)
    return measure


def _wants_ontology(measure: ConceptMeasure[Any], terms: Sequence[str]) -> Bools:
    """Which terms name an ontology's concepts, or are labels of them that the wordnet lacks."""
    wanted = _named(measure.store, terms)
    if len(rest := np.flatnonzero(~wanted)):
        rest = rest[~_known(measure.space, [terms[i] for i in rest.tolist()])]
    if len(rest):
        wanted[rest] = _known(measure.store.view(Ontologies), [terms[i] for i in rest.tolist()])
    return wanted


def _named(store: Store, terms: Sequence[str]) -> Bools:
    """Which terms are items, or have a member with a prefix, as "go:nucleus" and "GO:0005634" do."""
    found = find_items(store, terms) >= 0
    for i in np.flatnonzero(~found).tolist():
        found[i] = ":" in terms[i] and any(
            is_qualified(term) and not is_page(term) for term in members_of(terms[i])
        )
    return found


def _known(space: Space, terms: Sequence[str]) -> Bools:
    """Which terms the space knows; of a set, every member."""
    if TermSet not in map(type, terms):
        return np.diff(space.senses(terms).starts) > 0
    members = [*map(members_of, terms)]
    unknown = np.diff(space.senses([term for some in members for term in some]).starts) == 0
    return np.asarray(np.bincount(owners(offsets([*map(len, members)])), unknown, len(terms)) == 0)


class Both(NamedTuple):
    words: Any
    concepts: Any
    wanted: Bools
    known: Bools


class Either(Wrapper[Both]):
    """A batch that mixes kinds. A pair is the ontology's if that knows both terms and one wants it."""

    def __init__(self, words: Measure[Any], concepts: Measure[Any], plain: ConceptMeasure[Any]) -> None:
        super().__init__(words)
        self._concepts, self._plain = concepts, plain

    def room(self, terms: Sequence[str]) -> int:
        return min(measure.room(measure.respell(terms)) for measure in (self.base, self._concepts))

    def resolve(self, terms: Sequence[str]) -> Both:
        words, concepts = (measure.resolve(measure.respell(terms)) for measure in (self.base, self._concepts))
        known = self._concepts.known(self._concepts.respell(terms))
        return Both(words, concepts, _wants_ontology(self._plain, terms), known)

    def compare(self, resolved: Both, left: Ints, right: Ints) -> Floats:
        words, concepts, wanted, known = resolved
        scores, theirs = np.empty(len(left)), (wanted[left] | wanted[right]) & known[left] & known[right]
        scores[theirs] = self._concepts.compare(concepts, left[theirs], right[theirs])
        scores[~theirs] = self.base.compare(words, left[~theirs], right[~theirs])
        return scores

    def known(self, terms: Sequence[str]) -> Bools:
        words, concepts = (measure.known(measure.respell(terms)) for measure in (self.base, self._concepts))
        return words | concepts

    def explain(self, a: str, b: str, score: float) -> Reasons:
        measure = self._concepts if self._concepts.known(self._concepts.respell((a, b))).all() else self.base
        first, second = measure.respell((a, b))
        return measure.explain(first, second, score)
