"""Which synset a word means: by its prior, its grammar, and the words around it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from relatum.core.arrays import (
    Floats,
    Ints,
    Rows,
    WeightedRows,
    best,
    enumerate_distinct,
    offsets,
    owners,
    stack,
    sums,
)
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.examples import Examples
from relatum.graph.wordnet.index import PARTS_OF_SPEECH
from relatum.graph.wordnet.mentions import LONGEST_PHRASE
from relatum.graph.wordnet.view import WordNet
from relatum.measures.context.choices import Candidates, Span, merits, probabilities
from relatum.measures.context.grammar import is_preposition, signs
from relatum.measures.context.surroundings import Surroundings
from relatum.measures.context.weights import SENSES
from relatum.measures.hybrid.pretrained import Pretrained
from relatum.measures.vectors import rows
from relatum.measures.vectors.cosine import UNIT, Vector, Vectors, join, units
from relatum.measures.vectors.memory import VectorCache
from relatum.measures.wordnet.gloss_vector import GlossVector
from relatum.measures.wordnet.rough_walks import RoughWalks
from relatum.text.forms import fold
from relatum.text.languages import language_code
from relatum.text.passages import Passage, without_overlaps
from relatum.text.stems import stems
from relatum.text.tokens import stop_words

ROUGH_WALK, WALK_ENTRIES, GLOSS_ENTRIES, GLOSS_WORDS = 1.5, 600, 600, 120
COMMON_SYNSETS = 1_000
LEAST_PRIOR = 0.004  # A rarer sense is no candidate.
HALF_LINKS = 20  # With this many links, a word's commonest article says half of what it could.
WINDOW = 3  # The words each way that the model reads with a mention.


class Senses:
    """`store.view(Senses)`."""

    def __init__(self, store: Store) -> None:
        self._store, self.wordnet, self._reader = store, store.view(WordNet), store.view(Reader)
        self._glosses = GlossVector.of(store, top=GLOSS_ENTRIES, words=GLOSS_WORDS)
        self._size = self.wordnet.names.size
        self._examples, self._stops = store.view(Examples), stop_words(self.wordnet.language)
        self._walks = VectorCache(store, self._walk_from, 64)
        self._gloss_vectors = VectorCache(store, self._gloss_of, 64)

    def find(self, passage: Passage) -> list[Span]:
        """The wordnet's words and phrases. A lone letter or a number is seldom what it lists."""
        found = passage.phrases(
            self._stops, LONGEST_PHRASE, lambda texts: self.wordnet.forms.find(texts, fold)
        )
        kept = [
            (a, b)
            for a, b in found
            if b - a > 1 or (len(passage.words[a]) > 1 and not passage.words[a].isdecimal())
        ]
        kept = [(a, b) for a, b in kept if not is_preposition(passage.words[b - 1], passage.beside(b - 1, 1))]
        return [Span(*tokens) for tokens in without_overlaps(kept)]

    def candidates(self, passage: Passage, spans: Sequence[Span]) -> Candidates:
        """The spans are in the order of the text, and are each other's context."""
        wordnet, terms = self.wordnet, [span.lemma or passage.slice(span.first, span.last) for span in spans]
        senses = wordnet.senses(terms)
        senses = stack(
            [
                wordnet.senses([term], span.pos).row(0) if span.pos else row
                for term, span, row in zip(terms, spans, senses.rows(), strict=True)
            ]
        )
        kept = senses.weights >= LEAST_PRIOR
        starts, nodes, priors = senses = WeightedRows(
            offsets(kept)[senses.starts], senses.ids[kept], senses.weights[kept]
        )
        mention, counts = owners(starts), np.log1p(wordnet.counts()[nodes])
        capitals = np.array([passage.capital(span.first) for span in spans])[mention]
        features = {
            "prior": np.log(priors),
            "tags": counts,
            "rank": np.log1p(np.arange(len(nodes)) - starts[mention]),
            "first word": 1.0 * self._is_first_word(terms, senses),
            "name with a capital": 1.0 * (wordnet.is_name[nodes] & (capitals > 0)),
            "name without": 1.0 * (wordnet.is_name[nodes] & (capitals < 0)),
            "links": self._linked(terms, senses),
        }
        before = [passage.beside(span.first, -1) for span in spans]
        after = [passage.beside(span.last - 1, 1) for span in spans]
        features["example before"] = 1.0 * self._examples.have(nodes, mention, before, after=False)
        features["example after"] = 1.0 * self._examples.have(nodes, mention, after, after=True)
        if language_code(wordnet.language) == "en":
            parts = self._usual_parts([*{*before, *after} - self._stops - {""}])
            found = [
                signs(a, passage.words[span.last - 1], b, parts)
                for a, span, b in zip(before, spans, after, strict=True)
            ]
            for row, (i, part) in enumerate(zip(mention.tolist(), wordnet.pos[nodes].tolist(), strict=True)):
                for name in (f"{PARTS_OF_SPEECH[part]} {sign}" for sign in found[i] if part):
                    if name not in features:
                        features[name] = np.zeros(len(nodes))
                    features[name][row] = 1
        likely = probabilities(merits(features, SENSES, len(nodes)), starts)
        context = Surroundings(wordnet, self.vectors, passage, spans, terms, senses._replace(weights=likely))
        features |= context.features(self._background) | self._modelled(passage, spans, senses)
        return Candidates(spans, Rows(starts, nodes), features, context.clues)

    def vectors(self, nodes: Ints) -> dict[str, tuple[Vectors, int]]:
        """Each synset's walk and gloss vector, with their numbers of dimensions."""
        keys = [*map(str, nodes.tolist())]
        return {
            "walk": (join(self._walks.get(keys)), self._size),
            "gloss": (join(self._gloss_vectors.get(keys)), self._glosses.dimensions),
        }

    def _walk_from(self, keys: Sequence[str]) -> Iterator[Vector]:
        walks = self._store.view(RoughWalks).of(_each(keys), np.ones(len(keys), bool), ROUGH_WALK)
        return units([rows.merged(walks, self._size, WALK_ENTRIES)]).each()

    def _gloss_of(self, keys: Sequence[str]) -> Iterator[Vector]:
        return units([self._glosses.of_senses(_each(keys))]).each()

    @cached_property
    def _background(self) -> dict[str, Floats]:
        """The mean vectors of the commonest synsets."""
        common = best(self.wordnet.counts(), COMMON_SYNSETS)
        weights = np.sqrt(self.wordnet.counts()[common] + 1)
        return {
            name: sums(ids, values / UNIT * weights[owners(starts)], size) / weights.sum()
            for name, ((starts, ids, values, *_), size) in self.vectors(common).items()
        }

    def _usual_parts(self, words: Sequence[str]) -> dict[str, str]:
        """Each word's likeliest part of speech. An unknown one is a noun."""
        starts, nodes, priors = self.wordnet.senses(words)
        shares = sums(owners(starts) * 4 + self.wordnet.pos[nodes], priors, 4 * len(words)).reshape(-1, 4)
        return {word: PARTS_OF_SPEECH[part] for word, part in zip(words, shares.argmax(axis=1), strict=True)}

    def _is_first_word(self, terms: Sequence[str], senses: WeightedRows) -> Floats:
        """Whether the term is the word that each synset is most often written as."""
        lemmas, language = self.wordnet.lemmas, self.wordnet.language
        first = [*map(self.wordnet.forms.at, lemmas.ids[lemmas.starts[senses.ids]].tolist())]
        own = np.array(stems([*map(fold, terms)], language), object)[owners(senses.starts)]
        return np.asarray(own == np.array(stems(first, language), object), float)

    def _linked(self, terms: Sequence[str], senses: WeightedRows) -> Floats:
        """The share of the wiki's links with that word that lead to each synset's article."""
        wiki, alignment = self._reader.wiki, self._reader.alignment
        if not (wiki and alignment and len(senses.ids)):
            return np.zeros(len(senses.ids))
        distinct, codes = enumerate_distinct(terms)
        starts, articles, shares = wiki.dictionary.senses(distinct, lenient=False)
        links = wiki.dictionary.frequencies(distinct)[owners(starts)]
        shares = shares * links / (links + HALF_LINKS)
        found = dict(
            zip(zip(owners(starts).tolist(), articles.tolist(), strict=True), shares.tolist(), strict=True)
        )
        wanted = zip(
            codes[owners(senses.starts)].tolist(), alignment.article_of[senses.ids].tolist(), strict=True
        )
        return np.array([found.get(key, 0.0) for key in wanted])

    def _modelled(self, passage: Passage, spans: Sequence[Span], senses: WeightedRows) -> dict[str, Floats]:
        """A model's cosine of each sense's entry with the sentence, and with the nearest words."""
        open_rows = np.flatnonzero((np.diff(senses.starts) > 1)[mention := owners(senses.starts)])
        if "vectors" not in self._store.sources or not len(open_rows):
            return {}
        model, found, size = self._store.view(Pretrained), dict[str, Floats](), len(passage.words)
        entries = [*map(self._examples.entry, senses.ids[open_rows].tolist())]
        for name, texts in (
            ("model sentence", [passage.sentence(span.first) for span in spans]),
            (
                "model window",
                [passage.slice(max(span.first - WINDOW, 0), min(span.last + WINDOW, size)) for span in spans],
            ),
        ):
            distinct, codes = enumerate_distinct(entries + [texts[i] for i in mention[open_rows].tolist()])
            found[name] = np.zeros(len(mention))
            found[name][open_rows] = np.nan_to_num(model.of_texts(distinct).cosines(*codes.reshape(2, -1)))
            found[name] *= model.text_skill(short=True)
        return found


def _each(nodes: Sequence[str | int]) -> WeightedRows:
    return WeightedRows(
        np.arange(len(nodes) + 1), np.array([*map(int, nodes)], np.int32), np.ones(len(nodes))
    )
