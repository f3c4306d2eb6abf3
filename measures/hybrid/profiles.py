"""A term's vectors for `hybrid`: its walk, its glosses, its documents, and what it is a kind of."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from relatum.core.arrays import (
    NOTHING,
    Bools,
    Floats,
    WeightedRows,
    offsets,
    stack,
)
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import LEAST_USES, Reader
from relatum.graph.reading.wording import wording
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page
from relatum.measures.hybrid.blend import Block
from relatum.measures.hybrid.on_wordnet import HALF_TRUST, OnWordNet, Steering
from relatum.measures.hybrid.parts import Parts
from relatum.measures.hybrid.text import CONTEXTS
from relatum.measures.hybrid.weights import Weights
from relatum.measures.reading import GUESS
from relatum.measures.vectors import rows
from relatum.measures.vectors.cosine import Vector, Vectors, join, side_by_side

TERMS_TOGETHER = 96
LAYERS = 4  # The walk and what is beside it; the glosses; the documents; the kinds.
ENTRIES = 300  # Of a term's walk on the wiki.
ROUGH_LINKS = 8.0  # The walk on the wiki is this much rougher for a word that WordNet has.
ARTICLE_LINKS = 0.5  # The weight of its walk on Wikipedia for a term that names an article.
HALF_LINKS = 4  # With this many links, a term gets half their weight.
LEAST_LIMIT = 0.3  # The highest score of a term that the sources have barely seen.


Weighted: TypeAlias = tuple[WeightedRows, Floats]  # Rows, and the squared length that each is to have.


class Profiles(NamedTuple):
    """Some terms' vectors, the highest score that each may have, and its words for a model."""

    vectors: tuple[Vectors, ...]
    limits: Floats
    wordings: Sequence[str]
    in_model: Bools  # Whether the model lists those words whole.

    @classmethod
    def of(cls, profiles: "Sequence[Profile]") -> "Profiles":
        vectors = (join([own.vectors[layer] for own in profiles]) for layer in range(LAYERS))
        limits = np.array([own.limit for own in profiles])
        in_model = np.array([own.in_model for own in profiles], bool)
        return cls((*vectors,), limits, [own.wording for own in profiles], in_model)

    def each(self) -> "Iterator[Profile]":
        return map(
            Profile,
            zip(*(own.each() for own in self.vectors), strict=True),
            self.limits.tolist(),
            self.wordings,
            self.in_model.tolist(),
        )


class Profile(NamedTuple):
    """One term's part of `Profiles`."""

    vectors: tuple[Vector, ...]
    limit: float
    wording: str
    in_model: bool

    @property
    def nbytes(self) -> int:
        return sum(vector.nbytes for vector in self.vectors)


class Profiler:
    def __init__(self, store: Store, weights: Weights) -> None:
        self._weights, self._reader, self._parts = weights, store.view(Reader), store.view(Parts)
        parts = self._parts
        self._on_wordnet = OnWordNet(store, weights) if parts.walk else None
        self._beside_walk: dict[object, Block] = {
            part: Block(part.dimensions, part.feature, origin, note)
            for part, origin, note in (
                (parts.walk, "the walk on WordNet", ""),
                (parts.wikiwalk, "Wikipedia's links", "linked with both"),
                (parts.concepts, "the ontology", ""),
            )
            if part
        }
        self._in_text: dict[object, Block] = {}
        for text in parts.texts:
            words, titles = partial(_named, text.index.words.at), partial(_named, text.index.label)
            self._beside_walk[text] = Block(text.counts.size, words, "text", "a word near both in text")
            self._in_text[text] = Block(text.index.size, titles, "text", "its text has both")
        note = "a word that goes with both definitions"
        glosses = (
            [Block(parts.glosses.dimensions, parts.glosses.feature, "glosses", note)] if parts.glosses else []
        )
        self.blocks = [*self._beside_walk.values()], glosses, [*self._in_text.values()]

    def profiles(self, meanings: Sequence[Meaning]) -> Profiles:
        parts, weights, count = self._parts, self._weights, len(meanings)
        listed, is_article, name_share = (
            np.array(column)
            for column in zip(
                *(
                    (len(own.synsets[0]) > 0 and not own.parts, is_page(own.form), own.name_share)
                    for own in meanings
                ),
                strict=True,
            )
        )
        boost = 1 + (weights.unlisted - 1) * np.where(listed, name_share, 1)
        beside, documents = dict[object, Weighted](), dict[object, Weighted]()
        associates, neighbours = rows.empty(count), rows.empty(count)
        links: Floats = np.zeros(count)
        if parts.wikiwalk:
            articles = stack([own.likely_articles if len(own.articles[0]) else NOTHING for own in meanings])
            near = parts.around(
                articles, ENTRIES, np.where(listed & ~is_article & (name_share == 0), ROUGH_LINKS, 1)
            )
            links = parts.links(articles)
            trust = np.maximum(links - 1, 0.1) / (links + HALF_LINKS)
            beside[parts.wikiwalk] = near, trust * np.where(is_article, ARTICLE_LINKS, weights.links * boost)
            if self._reader.alignment:
                neighbours = rows.summing_to(rows.mapped(near, self._reader.alignment.synset_of), trust)
        if parts.concepts:
            beside[parts.concepts] = (
                stack(
                    [
                        parts.concepts.spread(*own.concepts) if len(own.concepts[0]) else NOTHING
                        for own in meanings
                    ]
                ),
                boost,
            )
        uses = {text: text.uses(meanings) for text in parts.texts}
        sizes = {text: np.array([len(use.sentences) for use in own]) for text, own in uses.items()}
        seen = sum(sizes.values(), np.zeros(count))
        for text, own in uses.items():
            contexts, trust = text.contexts(own, CONTEXTS), sizes[text] / (seen + HALF_TRUST)
            beside[text] = contexts, weights.text * boost * trust
            documents[text] = text.documents(own), trust * (seen >= LEAST_USES)
            associates = rows.joined(
                associates, rows.summing_to(text.as_synsets(contexts, own, meanings), trust)
            )
        glosses, kinds = rows.empty(count), _placed({}, {}, count)
        if self._on_wordnet:
            walks, glosses, kinds = self._on_wordnet.vectors(meanings, Steering(associates, neighbours, seen))
            beside[parts.walk] = walks, np.ones(count)
        vectors = (
            _placed(beside, self._beside_walk, count),
            side_by_side([(glosses, 0, np.ones(count))]),
            _placed(documents, self._in_text, count),
            kinds,
        )
        attested = np.clip((seen + 3 * links) / HALF_TRUST, LEAST_LIMIT, 1).tolist()
        limits = np.where(listed | is_article, 1, [*map(_limit, meanings, attested)])
        model = self._reader.model
        words = [wording(self._reader, own) if model else "" for own in meanings]
        in_model = [
            model is not None and own.status != "guessed" and model.has(text)
            for own, text in zip(meanings, words, strict=True)
        ]
        return Profiles(vectors, limits, words, np.array(in_model, bool))


def _named(name: Callable[[int], str], dimension: int) -> tuple[str, str]:
    return name(dimension), ""


def _limit(meaning: Meaning, attested: float) -> float:
    if len(meaning.concepts[0]):
        return 1.0
    return GUESS if meaning.status == "guessed" else max(attested, GUESS * bool(meaning.parts))


def _placed(parts: Mapping[object, Weighted], blocks: Mapping[object, Block], count: int) -> Vectors:
    """Each of `parts` in the range of its block."""
    firsts = dict(zip(blocks, offsets([block.size for block in blocks.values()]).tolist(), strict=False))
    placed = [(own, firsts[key], weights) for key, (own, weights) in parts.items()]
    return side_by_side(placed or [(rows.empty(count), 0, np.zeros(count))])
