"""The profiles of WordNet's familiar words, kept on disk, which make `nearest` exact and quick."""

from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, best
from relatum.core.kernels import in_threads
from relatum.core.progress import task
from relatum.core.strings import Strings
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.sources import LEAST_FAMILIAR
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet
from relatum.measures.hybrid.blend import Share
from relatum.measures.hybrid.pretrained import Pretrained
from relatum.measures.hybrid.profiles import LAYERS, TERMS_TOGETHER, Profiler, Profiles
from relatum.measures.hybrid.weights import Weights
from relatum.measures.vectors.dense import Dense
from relatum.measures.vectors.inverted import MOST_VECTORS, Inverted, in_grains
from relatum.text.stems import stemmer_version

FEWEST = 6_000  # In any wordnet, this many words count as familiar.


class Known(NamedTuple):
    """A part of a blend whose scores, of the first term with each of the others, are known."""

    values: Floats

    def scores(self, left: Ints, right: Ints) -> Floats:
        return self.values

    def shares(self) -> list[Share]:
        return []


class FamiliarWords:
    """`store.view(FamiliarWords)`. The profiles are those of the default options."""

    def __init__(self, store: Store) -> None:
        self._store, self._reader, self._wordnet = store, store.view(Reader), store.view(WordNet)
        keys = [key for key, source in store.sources.items() if source.kind not in ("lexicon", "annotations")]
        cache = store.cached(f"vocabulary-1-{stemmer_version()}", keys, self._build)
        self.words, self.familiarity = cache.load("words", Strings), cache["familiarity"]
        self.layers = [cache.load(f"layer{i}", Inverted) for i in range(LAYERS)]
        self.limits, self.in_model = cache["limits"], cache["in_model"]
        self.modelled = cache.load("modelled", Dense) if self._reader.model else None

    def _build(self, out: CacheWriter) -> None:
        wordnet, profiler = self._wordnet, Profiler(self._store, Weights())
        words = self._store.view(Usage).written(
            [*map(wordnet.forms.at, np.unique(wordnet.lemmas.ids).tolist())]
        )
        familiarity = self._reader.familiarity(words)
        chosen = best(familiarity, int(np.clip((familiarity >= LEAST_FAMILIAR).sum(), FEWEST, MOST_VECTORS)))
        words, pieces = [words[i] for i in chosen.tolist()], list[Profiles]()

        def make(start: int) -> Profiles:
            made = profiler.profiles(self._reader.read(words[start : start + TERMS_TOGETHER]))
            return made._replace(vectors=(*map(in_grains, made.vectors),))

        with task("Preparing the search for nearest terms, once", len(words)) as advance:
            for first in range(0, len(words), 16 * TERMS_TOGETHER):
                last = min(first + 16 * TERMS_TOGETHER, len(words))
                pieces += in_threads(make, range(first, last, TERMS_TOGETHER))
                advance(last - first)
            sizes = [
                *(sum(block.size for block in blocks) for blocks in profiler.blocks),
                2 * wordnet.names.size,
            ]
            in_threads(
                lambda i: Inverted.save(out, f"layer{i}", [piece.vectors[i] for piece in pieces], sizes[i]),
                range(LAYERS),
            )
            if self._reader.model:
                out.save(
                    "modelled",
                    self._store.view(Pretrained).of_terms(
                        [text for piece in pieces for text in piece.wordings]
                    ),
                )
        out.save("words", Strings.of(words))
        out["familiarity"] = familiarity[chosen]
        out["limits"] = np.concatenate([piece.limits for piece in pieces])
        out["in_model"] = np.concatenate([piece.in_model for piece in pieces])
