"""A term's vectors for `hybrid`: its walk, its glosses, its documents, and what it is a kind of."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from relatum.core.arrays import (
    NOTHING,
    Floats,
    Ints,
    Sparse,
    largest,
    offsets,
    stack,
    sums,
    totals,
)
from relatum.graph.reading.alignment import translated
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import LEAST_USES, Reader
from relatum.graph.reading.wording import wording
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page, synset_name
from relatum.graph.wikipedia.dictionary import QUALIFIER
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.usage import Usage
from relatum.measures.hybrid.blend import Block
from relatum.measures.hybrid.kinds import ancestors, kinds_vector
from relatum.measures.hybrid.parts import Parts
from relatum.measures.reading import GUESS
from relatum.measures.vectors.cosine import Vector, unit
from relatum.measures.vectors.sparse import scaled, times

Weight = Annotated[float, 0, 100]

ENTRIES, DOCUMENTS = 300, 800  # Of a term's contexts and of its walk on the wiki; of its documents.
ARTICLE_LINKS = 0.5  # The weight of its walk on Wikipedia for a term that names an article.
HALF_TRUST, HALF_LINKS = 20, 4  # With this many sentences, or links, a term gets half their weight.
LEAST_LIMIT = 0.3  # The highest score of a term that the sources have barely seen.
QUALIFIER_WEIGHT = 0.3
# A word this short may look derived by chance. Its stem counts in full from this cosine of their glosses.
SHORT, STEM_FIT = 7, 0.15
# An untagged sense with this prior is checked against the text, and keeps half its weight at this cosine.
CHECKED_PRIOR, HALF_SUPPORT = 0.08, 0.2
LEAST_KEPT = 0.08  # A sense that would keep less of its weight is dropped.
OBSCURE = -2.5  # The familiarity under which a word's senses need the text's support.
DROPPED_RATIO = 2.5  # A node goes with it, if the dropped senses' walk is this many times the term's there.


class Weights:
    """The options of `hybrid`, which docs/hybrid.md describes. benchmarks/fit_hybrid.py fits them."""

    associates: Weight = 0.18
    neighbours: Weight = 0.02
    verbs: Weight = 0.1
    ancestors: Weight = 0.008
    stem: Weight = 0.15
    guessed: Weight = 0.2
    text: Weight = 0.06
    links: Weight = 0.02
    unlisted: Weight = 3.0
    glosses: Weight = 1.0
    documents: Weight = 0.25
    kinds: Annotated[float, 0, 1] = 0.62
    model: Weight = 1.3
    model_for_texts: Weight = 12.0
    alignment: Weight = 3.0


class Profile(NamedTuple):
    """A term's vector in each layer, the highest score that it may have, and its words for a model."""

    vectors: tuple[Vector, ...]
    kinds: Vector
    limit: float
    wording: str
    in_model: bool  # Whether the model lists those words whole.

    @property
    def nbytes(self) -> int:
        return sum(vector.nbytes for vector in (*self.vectors, self.kinds))


class Profiler:
    def __init__(self, store: Store, weights: Weights) -> None:
        self._weights, self._reader, self._parts = weights, store.view(Reader), store.view(Parts)
        parts = self._parts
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

    def profile(self, meaning: Meaning) -> Profile:
        parts, weights = self._parts, self._weights
        listed = len(meaning.synsets[0]) > 0 and not meaning.parts
        boost = 1 + (weights.unlisted - 1) * (meaning.name_share if listed else 1.0)
        blocks, documents, associates, neighbours, links = (
            dict[object, Sparse](),
            dict[object, Sparse](),
            [],
            NOTHING,
            0.0,
        )
        if parts.wikiwalk and len(meaning.articles[0]):
            near, links = parts.around(meaning, ENTRIES), parts.links(meaning)
            trust = max(links - 1, 0.1) / (links + HALF_LINKS)
            blocks[parts.wikiwalk] = _weighted(
                near, trust * (ARTICLE_LINKS if is_page(meaning.form) else weights.links * boost)
            )
            if self._reader.alignment:
                neighbours = _summing_to(translated(near, self._reader.alignment.synset_of), trust)
        if parts.concepts:
            blocks[parts.concepts] = _weighted(parts.concepts.spread(*meaning.concepts), boost)
        uses = {text: text.sentences(meaning) for text in parts.texts}
        seen = sum(len(sentences) for _, sentences in uses.values())
        for text, (phrase, sentences) in uses.items():
            if len(sentences):
                contexts, trust = (
                    text.contexts(phrase, sentences, ENTRIES),
                    len(sentences) / (seen + HALF_TRUST),
                )
                blocks[text] = _weighted(contexts, weights.text * boost * trust)
                documents[text] = _weighted(
                    text.documents(sentences, DOCUMENTS), trust * (seen >= LEAST_USES)
                )
                associates.append(_summing_to(text.as_synsets(contexts, phrase, meaning.language), trust))
        glosses, kinds = NOTHING, unit(NOTHING)
        if parts.walk:
            blocks[parts.walk], glosses, kinds = self._on_wordnet(
                meaning, _joined(associates), neighbours, seen
            )
        limit = (
            GUESS
            if meaning.status == "guessed"
            else min(max((seen + 3 * links) / HALF_TRUST, LEAST_LIMIT), 1)
        )
        vectors = _placed(blocks, self._beside_walk), glosses, _placed(documents, self._in_text)
        is_sure = listed or len(meaning.concepts[0]) or is_page(meaning.form)
        limit = 1.0 if is_sure else max(limit, GUESS * bool(meaning.parts))
        words = wording(self._reader, meaning) if self._reader.model else ""
        model = self._reader.model
        in_model = meaning.status != "guessed" and model is not None and model.has(words)
        return Profile(tuple(map(unit, vectors)), kinds, limit, words, in_model)

    def _on_wordnet(
        self, meaning: Meaning, associates: Sparse, neighbours: Sparse, seen: int
    ) -> tuple[Sparse, Sparse, Vector]:
        """A term's walk, gloss vector and kinds. Its associates make up for what WordNet lacks of it."""
        walk, glosses, wordnet, weights = (
            self._parts.walk,
            self._parts.glosses,
            self._reader.wordnet,
            self._weights,
        )
        assert walk and glosses and wordnet
        nodes, priors = walk.restart(*meaning.synsets)
        one_sense = len(nodes) == 1 and bool(is_page(meaning.form) or synset_name(meaning.form))
        dropped = nodes[:0]
        if meaning.parts:  # The more a word has been seen, the less its parts matter. A phrase's always do.
            own, lacking = (
                5 * weights.guessed * (1 if " " in meaning.words else HALF_TRUST / (seen + HALF_TRUST)),
                1.0,
            )
        else:
            priors = priors if one_sense else priors * self._support(meaning, priors, associates, seen)
            dropped = nodes[priors == 0]
            own = min(2 * priors.sum(), 1) * (1 - meaning.name_share)
            priors, lacking = priors / (priors.sum() or 1), 1 - own
        pull = (1 - lacking) * (1 - (1 - weights.verbs) * priors[wordnet.is_verb(nodes)].sum())
        others = _joined(
            [
                times(associates, weights.associates * pull + 0.9 * lacking),
                times(neighbours, weights.neighbours * pull + 0.1 * lacking),
                _summing_to(self._qualifier(meaning), QUALIFIER_WEIGHT * meaning.name_share),
            ]
        )
        # A common word has a meaning of its own, as "department" has, and so takes less from its stem.
        from_stem = weights.stem * (not one_sense) / np.sqrt(1 + wordnet.counts()[nodes].sum() / 5)
        stem = times(self._stem(meaning), from_stem)
        senses = _joined([(nodes, priors), stem, times(self._ancestors(nodes, priors), weights.ancestors)])
        vector = walk.spread(*_joined([times(senses, own), others]), one_sense=one_sense)
        if len(dropped):  # Glosses join them to the word's other senses.
            theirs = sums(*walk.spread(dropped, np.ones(len(dropped)), rough=2), walk.dimensions)
            vector = _joined([(vector[0], vector[1] * (theirs[vector[0]] < DROPPED_RATIO * vector[1]))])
        described = (
            glosses.of_synset(int(nodes[0]))
            if one_sense
            else glosses.of_senses(*_joined([(nodes, priors), times(stem, 4)]))
        )
        rest = glosses.of_senses(*largest(*totals(*others), 50)) if lacking else NOTHING
        described = _joined([_weighted(described, own**2), _weighted(rest, (lacking * others[1].sum()) ** 2)])
        attested = 1.0 if one_sense else (not meaning.parts) * seen / (seen + HALF_TRUST)
        kinds = kinds_vector(wordnet, self._parts.ic, _joined([(nodes, priors * own * attested)]))
        return scaled(vector), totals(*described), kinds

    def _support(self, meaning: Meaning, priors: Floats, associates: Sparse, seen: int) -> Floats:
        """The share of its weight that each sense keeps: little, if no tag or text bears it out."""
        glosses, wordnet, nodes = self._parts.glosses, self._reader.wordnet, meaning.synsets[0]
        assert glosses and wordnet
        kept, checked = np.ones(len(nodes)), (wordnet.counts()[nodes] == 0) & (priors >= CHECKED_PRIOR)
        if (len(nodes) > 1 or wordnet.is_name[nodes].all()) and checked.any() and len(associates[0]):
            fit = glosses.fit(nodes[checked], largest(*associates, 60), meaning.words) ** 4
            kept[checked] = 1 - seen / (seen + HALF_TRUST) * HALF_SUPPORT**4 / (fit + HALF_SUPPORT**4)
        common = ~wordnet.is_name[nodes]
        if kept[common].max(initial=0) < 0.5 and meaning.form.islower():  # The text has it as a name: "Jean".
            known = self._reader.store.view(Usage).of([meaning.words if meaning.language else meaning.form])[
                0
            ]
            kept[common] = np.maximum(kept[common], np.clip(known - OBSCURE, 0, 1))
        return np.where(kept < LEAST_KEPT, 0, kept)

    def _stem(self, meaning: Meaning) -> Sparse:
        """The senses of a word's stem, if their glosses have to do with its own. A ladder is no lad."""
        assert self._reader.wordnet and self._parts.glosses
        nodes, priors = guessing.stem_senses(self._reader.wordnet, meaning.words)
        if not len(nodes) or meaning.parts or not len(meaning.synsets[0]) or len(meaning.form) > SHORT:
            return nodes, priors
        fit = self._parts.glosses.fit(nodes[:3], meaning.synsets, meaning.words).max()
        return times((nodes, priors), min(fit / STEM_FIT, 1) ** 2)

    def _ancestors(self, nodes: Ints, priors: Floats) -> Sparse:
        """What the senses are kinds of, the nearest most. The top of the hierarchy says little."""
        assert self._reader.wordnet
        sense, ids, nearness = ancestors(self._reader.wordnet, nodes)
        return ids, priors[sense] * nearness * np.minimum(self._parts.ic[ids] / 5, 1)

    def _qualifier(self, meaning: Meaning) -> Sparse:
        """The senses of what follows a name in its title, as in "Python (programming language)"."""
        wiki, wordnet = self._reader.wiki, self._reader.wordnet
        titles = (
            [wiki.label(node) for node in meaning.names[0][meaning.names[1] > 0.2].tolist()] if wiki else []
        )
        qualifiers = " ".join(found[0] for title in titles if (found := re.search(QUALIFIER, title)))
        return wordnet.text_senses(qualifiers) if wordnet and qualifiers else NOTHING


def _named(name: Callable[[int], str], dimension: int) -> tuple[str, str]:
    return name(dimension), ""


def _weighted(vector: Sparse, weight: float) -> Sparse:
    """A vector whose squared length is `weight`."""
    ids, values = scaled(vector)
    return (ids, values * np.sqrt(weight)) if weight > 0 else NOTHING


def _summing_to(vector: Sparse, total: float) -> Sparse:
    return vector[0], vector[1] * (total / (vector[1].sum() or 1))


def _joined(vectors: Sequence[Sparse]) -> Sparse:
    """Entries end to end, without those that are 0."""
    _, ids, values = stack(vectors)
    return ids[values > 0], values[values > 0]


def _placed(vectors: Mapping[object, Sparse], blocks: Mapping[object, Block]) -> Sparse:
    """One vector, with each of `vectors` in the range of its block."""
    starts = dict(zip(blocks, offsets([block.size for block in blocks.values()]).tolist(), strict=False))
    return _joined([(ids + starts[key], values) for key, (ids, values) in vectors.items()])
