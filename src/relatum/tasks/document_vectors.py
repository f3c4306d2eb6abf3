"""The pretrained model's part in a search."""

import numpy as np

from relatum.core.arrays import Floats, Ints, best
from relatum.core.progress import task
from relatum.graph.corpus.index import TextIndex
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import page_title
from relatum.measures.hybrid.pretrained import Pretrained
from relatum.measures.pretrained.calibration import Calibration
from relatum.measures.vectors.dense import closeness, fixed

MOST_ENCODED, CHARACTERS = 50_000, 2_000  # A corpus of up to so many documents has so much of each encoded.
RERANKED, LEAD = 15, 90  # Of any other source, so many of the best are encoded for each query.
FEEDBACK_DOCUMENTS = 5


class DocumentVectors:
    """Its scores run from 0, for a middling document, to 1 for the best if the model is a good encoder."""

    def __init__(self, store: Store, index: TextIndex) -> None:
        calibration, self._index = store.view(Calibration), index
        self._embeddings, self.model = calibration.embeddings, calibration.embeddings.model
        self._weight = store.view(Pretrained).text_skill()
        self._vectors = None
        if index.key != "wikipedia" and index.size <= MOST_ENCODED:
            self._vectors = store.cached("documents-1", ["vectors", index.key], self._build)["vectors"]

    def scores(self, query: str, so_far: Floats) -> Floats:
        (vector,) = self._embeddings.of([query])
        if self._vectors is not None:
            return self._scaled(closeness(self._vectors, vector))
        index, scores, top = self._index, np.zeros_like(so_far), best(so_far, RERANKED)
        if len(top := top[so_far[top] > 0]):
            leads = [f"{page_title(index.label(i))}: {index.lead(i)[:LEAD]}" for i in top.tolist()]
            scores[top] = self._scaled(closeness(self._embeddings.of(leads), vector), 0)
        return scores

    def like(self, documents: Ints, weights: Floats) -> Floats:
        if self._vectors is None:
            return np.zeros(self._index.size, np.float32)
        mean = weights[None, :FEEDBACK_DOCUMENTS] @ self._vectors[documents[:FEEDBACK_DOCUMENTS]]
        return self._scaled(closeness(self._vectors, fixed(mean)[0]))

    def _scaled(self, cosines: Floats, middle: float = 0.5) -> Floats:
        above = np.maximum(
            cosines - np.quantile(cosines[:: len(cosines) // 500 + 1], middle, method="lower"), 0
        )
        return np.asarray(above * (self._weight / (above.max() or 1)), np.float32)

    def _build(self, out: CacheWriter) -> None:
        with task("Encoding the documents, once", self._index.size) as advance:
            vectors, done = out.create("vectors", np.int16, self._index.size, self.model.dimensions), 0
            for batch in self._index.source.batches("text", rows=256):
                texts = [
                    f"{row['title']}\n" * row.get("titled", False) + row["text"][:CHARACTERS]
                    for row in batch.to_pylist()
                ]
                vectors[done : done + len(texts)] = fixed(self.model.encode(texts))
                done += len(texts)
                advance(len(texts))
