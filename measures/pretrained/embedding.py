"""The pretrained model on its own."""

from collections.abc import Sequence

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, best
from relatum.graph.reading.meaning import Lookup, allows
from relatum.graph.reading.wording import as_typed
from relatum.graph.terms import is_qualified, synset_name
from relatum.measures.base import Prior, no_prior
from relatum.measures.explanation import Evidence, Reasons
from relatum.measures.hybrid.hybrid import Hybrid
from relatum.measures.pretrained.embeddings import Embeddings
from relatum.measures.reading import ReadingMeasure
from relatum.measures.vectors.dense import Dense, closeness
from relatum.text.forms import fold


class Embedding(ReadingMeasure[Dense]):
    """The cosine of a pretrained model's vectors. A synset is read by its gloss, an article by its lead."""

    name, range, needs = "embedding", (-1.0, 1.0), ("vectors",)
    terms_at_once = 40_000

    lookup: Lookup = "guessed"

    def setup(self) -> None:
        self._embeddings = self.store.view(Embeddings)

    def resolve(self, terms: Sequence[str]) -> Dense:
        return self.resolve_texts([*map(self._wording, terms)])

    def resolve_texts(self, texts: Sequence[str]) -> Dense:
        return Dense.of(self._embeddings.of(texts))

    def respell_texts(self, texts: Sequence[str]) -> Sequence[str]:
        return texts if self._reader.model_speaks(self.lang or "") else super().respell_texts(texts)

    def compare(self, resolved: Dense, left: Ints, right: Ints) -> Floats:
        return resolved.cosines(left, right)

    def grid(self, resolved: Dense, rows: Ints, columns: Ints) -> Floats:
        return resolved.cosines(rows[:, None], columns)

    def known(self, terms: Sequence[str]) -> Bools:
        return self.resolve(terms).squares > 0

    def explain(self, a: str, b: str, score: float) -> Reasons:
        read = [
            f"{term} is read as {self._wording(term)!r}." for term in (a, b) if self._wording(term) != term
        ]
        return self._reasons(a, b, score, [self._wording(a), self._wording(b)], read)

    def explain_texts(self, a: str, b: str, score: float) -> Reasons:
        return self._reasons(a, b, score, [a, b], [])

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self.shortlist(term, k, no_prior)

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        """Encoding every synset or article would take hours, so those are found through the graph."""
        if is_qualified(term) or synset_name(term):
            return Hybrid.of(self.store).shortlist(term, 2 * k, prior)
        words, vectors = self._embeddings.common
        vector = self._embeddings.of([as_typed(self._reader, term)])[0]
        found = [*map(words.at, best(closeness(vectors, vector), 5 * k + 20).tolist())]
        if self._reader.wordnet:
            found += self._reader.wordnet.terms_for(self._reader.wordnet.senses([term, *found]).ids, term)
        return [word for word in found if word != fold(term)]

    def _wording(self, term: str) -> str:
        model, words = self._embeddings.model, as_typed(self._reader, term)
        if is_qualified(term) or synset_name(term) or (model.reads_order and allows(self.lookup, "guessed")):
            return words
        return words if (model.can_guess if allows(self.lookup, "guessed") else model.has)(words) else ""

    def _reasons(self, a: str, b: str, score: float, texts: Sequence[str], notes: Sequence[str]) -> Reasons:
        (words, vectors), own = self._embeddings.common, {*map(fold, texts)}
        both = np.minimum(*(closeness(vectors, vector) for vector in self._embeddings.of(texts)))
        near = [
            Evidence(words.at(i), float(both[i])) for i in best(both, 10).tolist() if words.at(i) not in own
        ]
        summary = (
            "A model gives no reasons. These common words are the nearest to both, with the lesser cosine."
        )
        return Reasons(a, b, self.name, score, " ".join([*notes, summary]), evidence=near[:8])
