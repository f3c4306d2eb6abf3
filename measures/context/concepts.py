"""Which concept of an ontology a phrase names. Among namesakes, the one nearest the passage's others."""

from collections.abc import Sequence

import numpy as np

from relatum.core.arrays import Rows, group, owners
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.store.snapshot import Store
from relatum.measures import scoring
from relatum.measures.context.choices import Candidates, Span, strongest
from relatum.measures.wordnet.walks import Walk
from relatum.text.forms import base_forms, fold
from relatum.text.passages import Passage, without_overlaps
from relatum.text.tokens import stop_words

LONGEST_PHRASE, SHORT = 8, 3
MOST_CONTEXT = 30
WEIGHTS = {"related to the others": 1.0}


class Concepts:
    """`store.view(Concepts, name)`."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name, self.ontologies = store, name, store.view(Ontologies)

    def find(self, passage: Passage) -> list[Span]:
        """A number is not taken for an id, nor a short word for an abbreviation."""
        found = passage.phrases(
            stop_words("en"), LONGEST_PHRASE, lambda texts: np.diff(self._nodes(texts).starts) - 1
        )
        texts = [passage.slice(*tokens) for tokens in found]
        starts, nodes = self._nodes(texts)

        def is_meant(text: str, node: int) -> bool:
            label = fold(self.ontologies.describe(node) or self.ontologies.label(node).partition(":")[2])
            is_long = len(text) > SHORT + text.endswith("s")
            return not text.isdecimal() and (
                is_long or text.isupper() or label in (fold(text), *base_forms(fold(text), "n"))
            )

        kept = [
            tokens
            for i, tokens in enumerate(found)
            if starts[i] < starts[i + 1] and is_meant(texts[i], int(nodes[starts[i]]))
        ]
        return [Span(*tokens) for tokens in without_overlaps(kept)]

    def candidates(self, passage: Passage, spans: Sequence[Span]) -> Candidates:
        texts = [span.lemma or passage.slice(span.first, span.last) for span in spans]
        starts, nodes = found = self._nodes(texts)
        is_open = (np.diff(starts) > 1)[mention := owners(starts)]
        context = np.flatnonzero(~is_open)[:MOST_CONTEXT]
        names = np.array([*map(self.ontologies.label, nodes.tolist())], object)
        related = np.zeros((len(nodes), len(context)))
        related[is_open] = np.nan_to_num(
            scoring.matrix(Walk.of(self._store, over="ontology"), names[is_open], names[context])
        )

        def clues(span: int, chosen: int, other: int) -> list[str]:
            return strongest([texts[i] for i in mention[context]], related[chosen] - related[other])

        return Candidates(spans, found, {"related to the others": np.log(related.sum(axis=1) + 0.05)}, clues)

    def _nodes(self, texts: Sequence[str]) -> Rows:
        which, rows = self.ontologies.find_in(self._name, texts)
        return group(which, rows + self.ontologies.first(self._name), len(texts))
