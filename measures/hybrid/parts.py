"""The measures that `hybrid` is built from, for the sources that a store holds."""

from functools import cached_property

import numpy as np

from relatum.core.arrays import Floats, WeightedRows, stack
from relatum.core.errors import MissingSourceError, how_to_ingest
from relatum.core.progress import log
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.view import WordNet
from relatum.measures.corpus.bow import Bow
from relatum.measures.corpus.esa import Esa
from relatum.measures.hybrid.blend import Block
from relatum.measures.hybrid.text import TextSource
from relatum.measures.taxonomy.information import content
from relatum.measures.vectors import rows
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.spreading import Thresholds, rough_walk
from relatum.measures.wikipedia.wikiwalk import WikiWalk
from relatum.measures.wordnet.gloss_vector import GlossVector
from relatum.measures.wordnet.walks import Walk

ROUGH_WALK = 1e-5
GLOSS_ENTRIES, GLOSS_WORDS = 500, 170
NEAR_ARTICLES = Thresholds(kept=1e-4, passed=1e-4)


class Parts:
    """`store.view(Parts)`. A store with no source but a model is asked for WordNet."""

    def __init__(self, store: Store) -> None:
        self._store, held, reader = store, store.sources, store.view(Reader)
        self.walk = Walk.of(store) if "wordnet" in held or held.keys() <= {"vectors"} else None
        self.glosses = GlossVector.of(store, top=GLOSS_ENTRIES, words=GLOSS_WORDS) if self.walk else None
        self.wikiwalk = WikiWalk.of(store, epsilon=ROUGH_WALK) if "wikipedia" in held else None
        self.concepts = Walk.of(store, over="ontology") if store.named("ontology") else None
        self.texts = [TextSource(store, index) for index in reader.texts]
        if not self.walk and "en" in reader.languages:
            log.warning("Scores are much better with WordNet. Add it with %s.", how_to_ingest("wordnet"))

    def for_documents(self) -> list[tuple[VectorMeasure, Block, float]]:
        """The measures that compare documents, with weights. Sources of text share theirs by size."""
        chosen: list[tuple[VectorMeasure, str, float]] = (
            [(self.walk, "the walk on WordNet", 1.0)] if self.walk else []
        )
        size = sum(text.index.size for text in self.texts)
        for index in (text.index for text in self.texts):
            chosen.append((Esa.of(self._store, source=index.key), "documents like both", index.size / size))
            chosen.append((Bow.of(self._store, source=index.key), "shared words", index.size / size))
        if self.wikiwalk and "text" in self._store.source("wikipedia").counts:
            from_text = WikiWalk.of(self._store, start="esa", surprise=True, epsilon=ROUGH_WALK)
            chosen.append((from_text, "Wikipedia's links", 1.0))
        elif self.wikiwalk:
            chosen.append((self.wikiwalk, "Wikipedia's links", 0.5))
        if not chosen:
            raise MissingSourceError("wordnet")
        return [
            (measure, Block(measure.dimensions, measure.feature, origin), weight)
            for measure, origin, weight in chosen
        ]

    @cached_property
    def ic(self) -> Floats:
        wordnet = self._store.view(WordNet)
        return content(self._store, wordnet, wordnet.taxonomy, "semcor", parts=False)

    def around(self, articles: WeightedRows, count: int, rough: Floats) -> WeightedRows:
        """The wiki's nodes that a walk from each term's articles favours, with hubs held back."""
        assert self.wikiwalk
        starts, nodes, mass = stack(
            [
                rough_walk(
                    self.wikiwalk.graph, seeds, Thresholds(*(factor * value for value in NEAR_ARTICLES))
                )
                for seeds, factor in zip(rows.summing_to(articles, 1.0).rows(), rough.tolist(), strict=True)
            ]
        )
        starts, nodes, weights = rows.merged(
            WeightedRows(starts, nodes, mass * self._rarity[nodes]), self.wikiwalk.dimensions, count
        )
        return WeightedRows(starts, nodes, np.sqrt(weights))

    @cached_property
    def _rarity(self) -> Floats:
        assert self.wikiwalk
        return np.asarray(1 / np.sqrt(self.wikiwalk.wiki.counts() + 5), np.float32)

    def links(self, articles: WeightedRows) -> Floats:
        """How many links each term's articles have, in or out, on average."""
        assert self.wikiwalk
        starts, (_, nodes, weights) = self.wikiwalk.graph.starts, articles
        return rows.row_sums(
            articles,
            np.maximum(starts[nodes + 1] - starts[nodes], self.wikiwalk.wiki.inlinks(nodes)) * weights,
        )
