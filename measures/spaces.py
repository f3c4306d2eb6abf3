"""The options `over` and `pos`: which concepts a measure runs on."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeVar

import numpy as np

from relatum.core.arrays import Bools, WeightedRows
from relatum.core.errors import MeasureError
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.concepts.space import Space
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import PartOfSpeech, is_page, split_prefix
from relatum.graph.wikipedia.view import Wikipedia
from relatum.graph.wordnet.view import WordNet
from relatum.measures.explanation import Sense
from relatum.measures.reading import ReadingMeasure

R = TypeVar("R")

_SPACES: dict[str, Callable[[Store], Space]] = {
    "wordnet": WordNet,
    "wikipedia": Wikipedia,
    "ontology": Ontologies,
}


class ConceptMeasure(ReadingMeasure[R]):
    """A measure whose terms stand for concepts. `pos` keeps words to one part of speech."""

    needs = ("wordnet",)

    over: Literal["wordnet", "wikipedia", "ontology"] = "wordnet"
    pos: PartOfSpeech | None = None

    def setup(self) -> None:
        if self.pos and self.over != "wordnet":
            raise MeasureError(f"Only a wordnet has parts of speech. Leave out pos with over={self.over}.")
        is_open = "over" not in self.given and not self.pos and bool(self.store.named("ontology"))
        if is_open and (self.given.get("ic") == "annotations" or getattr(self, "parts", False)):
            self.over = "ontology"
        self.infers_over = is_open and self.over == "wordnet"
        self.space = self.store.view(_SPACES[self.over])

    @property
    def language(self) -> str | None:
        if self.over == "wikipedia":
            return self.store.view(Wikipedia).language
        return "en" if self.over == "ontology" else None

    def hint(self, term: str) -> str:
        if self.over == "wordnet" and is_page(term) and "wikipedia" in self.store.sources:
            return "For articles, use hybrid, wlm or wikiwalk, or a taxonomy measure with over=wikipedia."
        if self.over == "wordnet" and split_prefix(term)[0] in self.store.named("ontology"):
            return "For an ontology's concepts, add the option over=ontology."
        return f"It has no sense with pos={self.pos}." if self.pos else super().hint(term)

    def senses(self, terms: Sequence[str]) -> WeightedRows:
        """Each term's concepts. Only measures that weigh them need `weighted_senses`."""
        if self.lookup == "exact" and self.over == "wordnet":
            return self._reader.synsets(terms, self.pos, "exact")
        return self.space.senses(terms, self.pos)

    def weighted_senses(self, terms: Sequence[str], lookup: str) -> WeightedRows:
        return (
            self._reader.synsets(terms, self.pos, lookup)
            if self.over == "wordnet"
            else self.space.senses(terms)
        )

    def known(self, terms: Sequence[str]) -> Bools:
        return np.diff(self.senses(terms).starts) > 0

    def suggest(self, term: str) -> list[str]:
        return self.space.suggest(term)

    def sense(self, term: str, node: int) -> Sense:
        return Sense(term, self.space.readable(node), self.space.describe(node))
