"""The default measure, which draws on all that the store holds."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, best
from relatum.graph.reading.meaning import Lookup, Meaning
from relatum.graph.reading.sources import familiarity_gain
from relatum.graph.reading.wording import wording
from relatum.graph.terms import PartOfSpeech, is_page, page_title, synset_name
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet
from relatum.measures.base import Prior, no_prior
from relatum.measures.explanation import Reasons, Sense
from relatum.measures.hybrid.alignment import WordAlignment, shortness
from relatum.measures.hybrid.blend import Blend, Cosines, Layer, Part
from relatum.measures.hybrid.kinds import STEP, Kinds, swapped
from relatum.measures.hybrid.names import names_near
from relatum.measures.hybrid.parts import Parts
from relatum.measures.hybrid.pretrained import Pretrained
from relatum.measures.hybrid.profiles import LAYERS, TERMS_TOGETHER, Profile, Profiler, Profiles
from relatum.measures.hybrid.vocabulary import FamiliarWords, Known
from relatum.measures.hybrid.weights import Weights
from relatum.measures.reading import GUESS, ReadingMeasure
from relatum.measures.vectors.memory import VectorCache
from relatum.measures.vectors.sparse import scaled
from relatum.measures.vectors.spool import Spool
from relatum.text.forms import base_forms, inflections, squash

# Where the cosines of walks and of documents, and the means for terms and for texts, turn logarithmic.
WALK_FLOOR, DOCUMENTS_FLOOR, FLOOR, TEXTS_FLOOR = 0.01, 0.02, 0.4, 0.05
FROM_PIECES = 0.8  # The share of `model` that is left for a term that the model does not list whole.
# The options that change no vector.
SCORING_OPTIONS = {"lookup", "lang", "combine", "glosses", "documents", "kinds", "model"}
LONG_TEXTS = 0.06  # The share of `model_for_texts` that is left for texts too long to align.


class Hybrid(ReadingMeasure[Blend], Weights):
    """Relatedness from every source in the store: a walk on WordNet, steered by the others.

    The score is a mean of three cosines: of the terms' walks with weight 1, of their gloss vectors with
    weight `glosses`, and of the documents that have them with weight `documents`.
    A pretrained model adds a fourth.
    """

    name = "hybrid"
    terms_at_once = 20_000

    lookup: Lookup = "guessed"
    pos: PartOfSpeech | None = None

    def setup(self) -> None:
        if self.pos:
            self.store.source("wordnet")
        self.parts, profiler = self.store.view(Parts), Profiler(self.store, self)
        self._blocks = profiler.blocks
        self.has_model = "vectors" in self.store.sources and self.model > 0
        self._pretrained = self.store.view(Pretrained) if self.has_model else None
        self.cache = VectorCache(
            self.store, lambda terms: profiler.profiles(self.read(terms)).each(), TERMS_TOGETHER
        )

    def read(self, terms: Sequence[str]) -> list[Meaning]:
        return self._reader.read(terms, self.pos, self.lookup)

    def room(self, terms: Sequence[str]) -> int:
        return min(self.terms_at_once, self.cache.room(terms))

    def resolve(self, terms: Sequence[str]) -> Blend:
        return self._of_profiles(Profiles.of(self.cache.get(terms)))

    def spooled(self, blocks: Iterable[Sequence[str]]) -> Callable[[Sequence[int]], Blend]:
        spools, rest = [Spool() for _ in range(LAYERS)], list[Profiles]()
        for terms in blocks:
            profiles = Profiles.of(self.cache.get(terms))
            for spool, vectors in zip(spools, profiles.vectors, strict=True):
                spool.add(vectors)
            rest.append(profiles._replace(vectors=()))

        def read(chosen: Sequence[int]) -> Blend:
            _, limits, wordings, in_model = zip(*(rest[i] for i in chosen), strict=True)
            vectors = (*(spool.read(chosen) for spool in spools),)
            return self._of_profiles(
                Profiles(vectors, np.concatenate(limits), [*chain(*wordings)], np.concatenate(in_model))
            )

        return read

    def _of_profiles(self, profiles: Profiles) -> Blend:
        (*vectors, kinds), limits, wordings, in_model = profiles
        wordnet = self._reader.wordnet
        return self._blend(
            [*map(Cosines, vectors, self._blocks)],
            Kinds.of(wordnet, kinds, self.kinds) if wordnet and len(kinds.ids) else None,
            self._pretrained.for_terms(wordings) if self._pretrained else None,
            limits,
            in_model,
        )

    def _blend(
        self,
        parts: Sequence[Part],
        kinds: Part | None,
        modelled: Part | None,
        limits: Floats,
        in_model: Bools,
    ) -> Blend:
        # Beside a model, the graph counts for less where it only guesses, or has barely seen the term.
        trust, weights = limits**2 if modelled else 1.0, (1.0, self.glosses, self.documents)
        layers = [
            Layer(part, weight * trust, floor)
            for part, blocks, weight, floor in zip(
                parts, self._blocks, weights, (WALK_FLOOR, math.inf, DOCUMENTS_FLOOR), strict=True
            )
            if blocks and weight
        ]
        if modelled and self._pretrained:
            layers.append(
                Layer(modelled, self.model * np.where(in_model, 1, FROM_PIECES) * self._pretrained.skill)
            )
            limits = np.where(in_model, 1, np.maximum(limits, GUESS))
        return Blend(layers, FLOOR, limits, kinds)

    def respell_texts(self, texts: Sequence[str]) -> Sequence[str]:
        """Each part gets them in its own language, later."""
        return texts

    def resolve_texts(self, texts: Sequence[str]) -> Blend:
        told = cache(partial(self._translated, texts))
        wholes = [
            Layer(Cosines(part.resolve_texts(told(getattr(part, "language", None))), [block]), weight)
            for part, block, weight in self.parts.for_documents()
        ]
        layers = [Layer(Blend(wholes, TEXTS_FLOOR), 1.0)]
        if self.parts.walk and self.alignment:
            aligned = WordAlignment(self.parts.walk, told(None))
            layers.append(Layer(aligned, self.alignment * aligned.trust))
        if self._pretrained:
            weights = self.model_for_texts * (
                LONG_TEXTS + (1 - LONG_TEXTS) * shortness(texts, self.lang or "en")
            )
            own = texts if self._reader.model_speaks(self.lang or "") else told(None)
            layers.append(self._pretrained.for_texts(own, weights))
        return Blend(layers)

    def compare(self, resolved: Blend, left: Ints, right: Ints) -> Floats:
        return resolved.scores(left, right)

    def grid(self, resolved: Blend, rows: Ints, columns: Ints) -> Floats:
        return resolved.scores(rows[:, None], columns)

    def known(self, terms: Sequence[str]) -> Bools:
        wordnet = self._reader.wordnet
        known = np.diff(wordnet.senses(terms, self.pos).starts) > 0 if wordnet else np.zeros(len(terms), bool)
        others = np.flatnonzero(~known).tolist()
        for i, meaning in zip(others, self.read([terms[i] for i in others]), strict=True):
            known[i] = any(
                len(ids) for ids, _ in (meaning.synsets, meaning.articles, meaning.concepts)
            ) or any(len(text.contexts(text.uses([meaning]), 1).ids) for text in self.parts.texts)
            if self._pretrained and not known[i] and meaning.status != "unknown":
                known[i] = self._pretrained.model.can_guess(wording(self._reader, meaning))
        return known

    def suggest(self, term: str) -> list[str]:
        reader = self._reader
        sources = (
            [reader.wiki]
            if is_page(term)
            else [reader.wordnet, reader.wiki, reader.ontologies, *reader.texts]
        )
        return list(dict.fromkeys(found for source in sources if source for found in source.suggest(term)))[
            :3
        ]

    def hint(self, term: str) -> str:
        return f"It has no sense with pos={self.pos}." if self.pos else super().hint(term)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        blend, meanings = self.resolve((a, b)), self.read((a, b))
        own = {name for meaning in meanings for name, _ in self._reader.named_senses(meaning, readable=True)}
        spellings = {
            squash(form)
            for meaning in meanings
            for word in (meaning.words, meaning.form)
            for form in (word, *word.split(), *base_forms(word.lower()), *inflections(word.lower(), "n"))
        }

        def is_left_out(label: str) -> bool:
            is_slur = bool(self._reader.wordnet) and self.store.view(Usage).is_slur(label)
            return is_slur or label in own or squash(page_title(label)) in spellings

        summary, evidence = blend.reasons(score, is_left_out)
        first, second = self.cache.get((a, b))
        senses = [*self._senses(a, meanings[0], second), *self._senses(b, meanings[1], first)]
        return Reasons(a, b, self.name, score, summary, senses, evidence=evidence)

    def explain_texts(self, a: str, b: str, score: float) -> Reasons:
        summary, evidence = self.resolve_texts((a, b)).reasons(score, lambda label: False)
        return Reasons(a, b, self.name, score, summary, evidence=evidence)

    def _senses(self, term: str, meaning: Meaning, other: Profile) -> list[Sense]:
        """The sense that gives most to the score."""
        walk, wikiwalk, concepts = self.parts.walk, self.parts.wikiwalk, self.parts.concepts
        if concepts and len(meaning.concepts[0]):
            return [concepts.sense(term, int(meaning.concepts[0][0]))]
        if (
            wikiwalk
            and len(meaning.names[0])
            and (is_page(term) or meaning.name_share > 0.5)
            and not (meaning.parts and meaning.status == "guessed")
        ):
            return [Sense(term, *wikiwalk.feature(int(meaning.names[0][0])))]
        if walk and len(meaning.synsets[0]) and (not meaning.parts or meaning.status == "guessed"):
            assert self.parts.glosses
            (nodes, priors), glosses = meaning.synsets, self.parts.glosses
            described = np.bincount(other.vectors[1].ids, other.vectors[1].values, glosses.dimensions)
            own = (scaled(glosses.of_synset(node)) for node in nodes.tolist())
            fit = np.array([values @ described[ids] for ids, values in own]) + 1e-3
            return [walk.strongest_sense(term, (nodes, priors * fit**4), other.vectors[0])]
        in_text = self._reader.uses(meaning.words, 1)
        return [Sense(term, meaning.words, "known from its use in text" if in_text else "known to the model")]

    def candidates(self, term: str, k: int) -> Sequence[str]:
        """The long tail also has words that only their glosses bring near."""
        glosses = self.parts.glosses
        by_gloss = glosses.candidates(term, k) if glosses and glosses.known([term])[0] else ()
        return [*self.shortlist(term, k, no_prior), *by_gloss]

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        """Articles and concepts find their own kind. A word finds WordNet's words; a name, names too."""
        parts, meaning, found = self.parts, self.read([term])[0], []
        if parts.concepts and len(meaning.concepts[0]):
            return parts.concepts.candidates(term, k)
        if parts.walk and not is_page(term):
            found += parts.walk.search(term, self.cache.get([term])[0].vectors[0], k, spare=3, prior=prior)
        if self._pretrained and not (is_page(term) or synset_name(term)):
            found += self._pretrained.nearest(self.cache.get([term])[0].wording, 2 * k + 10)
        return found + names_near(self.store, term, meaning, k, prior)

    def familiar(
        self, terms: Sequence[str], k: int, prior: Prior, combine: Callable[[Floats], Floats]
    ) -> Mapping[str, float | None] | None:
        cues = [*zip(terms, self.read(terms), strict=True)]
        is_default = self.lookup != "exact" and self.given.keys() <= SCORING_OPTIONS
        if not (self._reader.wordnet and is_default) or any(
            is_page(term) or synset_name(term) or len(meaning.concepts[0]) for term, meaning in cues
        ):
            return None
        table = self.store.view(FamiliarWords)
        scores = combine(np.array([self._against(table, profile) for profile in self.cache.get(terms)]))
        top = best(np.fmax(scores, 0) * (1 + familiarity_gain(table.familiarity)), 4 * k + 20)
        found = dict.fromkeys(name for cue in cues for name in names_near(self.store, *cue, k, prior))
        return found | dict(zip(map(table.words.at, top.tolist()), scores[top].tolist(), strict=True))

    def _against(self, table: FamiliarWords, profile: Profile) -> Floats:
        (*vectors, kinds), limit, words, in_model = profile
        kinship = table.layers[-1].cosines(
            swapped(self.store.view(WordNet), kinds.ids), kinds.values, STEP**2
        )
        others = np.arange(1, table.words.size + 1, dtype=np.int32)
        return self._blend(
            [Known(layer.cosines(*vector)) for layer, vector in zip(table.layers, vectors, strict=False)],
            Known(self.kinds * np.sqrt(kinship)),
            Known(self._pretrained.against(words, table.modelled))
            if self._pretrained and table.modelled
            else None,
            np.append(limit, table.limits),
            np.append(in_model, table.in_model),
        ).scores(others * 0, others)
