"""The store's model as a layer of `hybrid`, weighted by how well it and the graph know each term."""

from collections.abc import Sequence

import numpy as np

from relatum.core.arrays import Floats, Ints, best
from relatum.graph.store.snapshot import Store
from relatum.measures.hybrid.blend import Layer
from relatum.measures.pretrained.calibration import Calibrated, Calibration, calibrated
from relatum.measures.vectors.dense import Dense, closeness
from relatum.text.forms import fold

# What a mean of word vectors weighs beside an encoder: for documents, and for a few words.
BAG_OF_WORDS, BAG_OF_FEW = 0.1, 0.3


class Pretrained:
    """`store.view(Pretrained)`."""

    def __init__(self, store: Store) -> None:
        self._calibration = store.view(Calibration)
        self._embeddings, self.model = self._calibration.embeddings, self._calibration.embeddings.model
        self.skill = max(self._calibration.skill, 0.001)  # Some weight, for terms that nothing else knows.

    def for_terms(self, wordings: Sequence[str]) -> Calibrated:
        return Calibrated(self.of_terms(wordings), float(self._calibration.for_terms.noise[0]))

    def of_terms(self, wordings: Sequence[str]) -> Dense:
        return Dense.of(self._calibration.for_terms.apply(self._embeddings.of(wordings)))

    def against(self, wording: str, others: Dense) -> Floats:
        """As `for_terms` scores one term with each of some others."""
        return calibrated(
            others.against(self.of_terms([wording])), float(self._calibration.for_terms.noise[0])
        )

    def for_texts(self, texts: Sequence[str], weight: Floats) -> Layer:
        part = Calibrated(self.of_texts(texts), float(self._calibration.for_texts.noise[0]))
        return Layer(part, weight * self.text_skill())

    def text_skill(self, *, short: bool = False) -> float:
        return self.skill * (1 if self.model.reads_order else BAG_OF_FEW if short else BAG_OF_WORDS)

    def of_texts(self, texts: Sequence[str]) -> Dense:
        return Dense.of(self._calibration.for_texts.apply(self._embeddings.of(texts)))

    def across(self, texts: Dense, some: Ints, others: Dense) -> Floats:
        """The scores, from 0 to 1, of some texts with all the others."""
        both = Dense(
            np.concatenate([texts.rows[some], others.rows]), np.append(texts.squares[some], others.squares)
        )
        places = np.arange(len(both.rows), dtype=np.int32)
        part = Calibrated(both, float(self._calibration.for_texts.noise[0]))
        return part.scores(places[: len(some), None], places[len(some) :])

    def nearest(self, wording: str, count: int) -> list[str]:
        """Common words, the nearest first. A word read in pieces draws those that only start like it."""
        (vector,) = self._calibration.for_terms.apply(self._embeddings.of([wording]))
        found = best(closeness(self._calibration.common, vector), count * bool(vector.any()))
        own, words = fold(wording), map(self._embeddings.common[0].at, found.tolist())
        if " " in own or self.model.has(wording):
            return [word for word in words if word != own]
        return [word for word in words if word[0] != own[0]]
