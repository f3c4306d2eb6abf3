"""Likeness, as opposed to relatedness: opposites and mere associates score low."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, WeightedRows, owners, select
from relatum.graph.reading.meaning import Lookup, allows
from relatum.graph.reading.wording import as_typed
from relatum.graph.terms import PartOfSpeech, synset_name
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.view import WordNet
from relatum.graph.wordnet.walk_graphs import WalkGraphs
from relatum.measures import scoring
from relatum.measures.base import ONE_PAIR, Prior, no_prior
from relatum.measures.explanation import Reasons
from relatum.measures.hybrid.blend import Blend, Block, Cosines, Layer
from relatum.measures.hybrid.hybrid import TEXTS_FLOOR, Hybrid
from relatum.measures.hybrid.pretrained import Pretrained
from relatum.measures.reading import ReadingMeasure, limited
from relatum.measures.vectors.cosine import Vectors, cosines, join, unit
from relatum.measures.wordnet.walks import Walk, WalkSim

Weight = Annotated[float, 0, 10]

FLOOR, MODEL_FLOOR = 0.01, 0.1


class Terms(NamedTuple):
    """`negated` marks terms that were guessed by taking off a negation, such as "unaffordable"."""

    terms: Sequence[str]
    negated: Bools
    alike: Vectors
    related: Vectors
    senses: WeightedRows
    modelled: Layer | None


class Documents(NamedTuple):
    alike: Blend
    related: Blend


class HybridSim(ReadingMeasure[Terms | Documents]):
    """Likeness: synonyms and kinds score high, opposites and mere associates low.

    With s from walk-sim and r from walk, each as (x + 0.01) / 1.01, the score is
    s^alike r^related exp((1 - s) (kinship h - opposition o)). Here h says how likely one term's sense is
    directly a kind of the other's, and o is the share of the two walks' overlap that is between antonyms.
    A pretrained model, with its calibrated cosine m, multiplies that by ((m + 0.1) / 1.1)^model.
    A pair that WordNet cannot score takes the square of hybrid. benchmarks/fit_hybrid.py fits the defaults.
    """

    name = "hybrid-sim"
    needs = ("wordnet",)
    terms_at_once = 6_000

    lookup: Lookup = "guessed"
    alike: Weight = 0.31
    related: Weight = 0.06
    opposition: Weight = 2.06
    kinship: Weight = 0.1
    model: Weight = 0.2
    pos: PartOfSpeech | None = None

    def setup(self) -> None:
        self.wordnet = self.store.view(WordNet)
        # Terms come to the parts respelt, and they are shared with those who name no option.
        self._shared = {"pos": self.pos} | ({} if allows(self.lookup, "guessed") else {"lookup": self.lookup})
        self._pretrained = (
            self.store.view(Pretrained) if self.model and "vectors" in self.store.sources else None
        )
        self.antonyms = self.store.view(WalkGraphs).antonyms
        self.by_likeness = WalkSim.of(self.store, **self._shared)
        self.by_relation = Walk.of(self.store, **self._shared)

    @property
    def hybrid(self) -> Hybrid:
        return Hybrid.of(self.store, **self._shared, **{} if self.model else {"model": 0})

    def room(self, terms: Sequence[str]) -> int:
        return min(self.by_likeness.room(terms), self.by_relation.room(terms)) // 2

    def resolve(self, terms: Sequence[str]) -> Terms:
        unlisted = np.diff(self.wordnet.senses(terms).starts) == 0
        negated = [
            flag and guessing.negates(self.wordnet, term) for term, flag in zip(terms, unlisted, strict=True)
        ]
        walks = self.by_likeness.resolve(terms), self.by_relation.resolve(terms)
        modelled = None
        if self._pretrained:
            wordings = [as_typed(self._reader, term) for term in terms]
            modelled = Layer(self._pretrained.for_terms(wordings), self.model * self._pretrained.skill)
        return Terms(terms, np.array(negated, bool), *walks, self.by_likeness.senses(terms), modelled)

    def resolve_texts(self, texts: Sequence[str]) -> Documents:
        walk, related = self.by_likeness, self.hybrid.resolve_texts(texts)
        alike = Cosines(walk.resolve_texts(texts), [Block(walk.dimensions, walk.feature, "the walk")])
        return Documents(Blend([Layer(alike, 1.0)], TEXTS_FLOOR), related)

    def compare(self, resolved: Terms | Documents, left: Ints, right: Ints) -> Floats:
        if isinstance(resolved, Documents):
            related = self.hybrid.compare(resolved.related, left, right)
            alike = resolved.alike.scores(left, right)
            return np.where(np.isnan(alike), related**2, np.sqrt(alike * related))
        alike = self.formula(*self.features(resolved, left, right))
        scores = limited(alike * _by_model(resolved, left, right), resolved.alike.limits, left, right)
        if len(missing := np.flatnonzero(np.isnan(scores))) and len(self.store.sources) > 1 + len(
            self.store.named("lexicon")
        ):
            used, codes = np.unique([left[missing], right[missing]], return_inverse=True)
            blend = self.hybrid.resolve([resolved.terms[i] for i in used.tolist()])
            scores[missing] = self.hybrid.compare(blend, *codes.reshape(2, -1).astype(np.int32)) ** 2
        return scores

    def formula(self, s: Floats, r: Floats, h: Floats, o: Floats) -> Floats:
        s, r = (s + FLOOR) / (1 + FLOOR), (r + FLOOR) / (1 + FLOOR)
        scores: Floats = (
            s**self.alike * r**self.related * np.exp((1 - s) * (self.kinship * h - self.opposition * o))
        )
        return np.minimum(scores, 1)

    def features(self, terms: Terms, left: Ints, right: Ints) -> tuple[Floats, Floats, Floats, Floats]:
        """Similarity, relatedness, hypernymy and antonymy."""
        size, (starts, parents, _) = self.wordnet.names.size, self.wordnet.taxonomy.graph
        same = cosines(terms.alike, left, right, size)
        opposite = _cosine_across_edges(terms.alike, *self.antonyms, left, right)
        flipped = terms.negated[left] != terms.negated[right]
        same, opposite = np.where(flipped, opposite, same), np.where(flipped, same, opposite)
        senses = join([unit((ids, np.sqrt(priors))) for ids, priors in terms.senses.rows()])
        kinds = _cosine_across_edges(senses, starts, parents, left, right) + _cosine_across_edges(
            senses, starts, parents, right, left
        )
        related = cosines(terms.related, left, right, size)
        return same, related, np.sqrt(np.minimum(kinds, 1)) * ~flipped, opposite / (opposite + same + FLOOR)

    def known(self, terms: Sequence[str]) -> Bools:
        return self.hybrid.known(terms)

    def suggest(self, term: str) -> list[str]:
        return self.hybrid.suggest(term)

    def hint(self, term: str) -> str:
        return self.hybrid.hint(term)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        terms = self.resolve((a, b))
        s, r, h, o = (float(x[0]) for x in self.features(terms, *ONE_PAIR))
        if np.isnan(s):
            summary = "WordNet cannot score the pair, so this is the square of its relatedness."
            return Reasons(a, b, self.name, score, summary, parts=[self.hybrid.explain(a, b, score**0.5)])
        summary = f"Likeness {s:.2f} and relatedness {r:.2f}"
        summary += f"; one may be a kind of the other ({h:.2f})" * (h >= 0.1)
        summary += f"; they are opposed ({o:.2f})" * (o >= 0.1)
        if terms.modelled:
            summary += f"; the model keeps {_by_model(terms, *ONE_PAIR)[0]:.0%} of what those give"
        why = self.by_likeness.explain(a, b, s)
        parts = [dataclasses.replace(part, senses=[]) for part in (why, self.by_relation.explain(a, b, r))]
        return Reasons(a, b, self.name, score, summary + ".", why.senses, parts=parts)

    def explain_texts(self, a: str, b: str, score: float) -> Reasons:
        parts = [scoring.explain_texts(part, a, b) for part in (self.by_likeness, self.hybrid)]
        return Reasons(
            a, b, self.name, score, "The score is a geometric mean of likeness and relatedness.", parts=parts
        )

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        if not self.by_likeness.known([term])[0]:
            return self.hybrid.shortlist(term, k, prior)
        return [
            *self.by_likeness.shortlist(term, k + 10, prior),
            *self.by_relation.shortlist(term, k // 2, prior),
            *(
                self._pretrained.nearest(as_typed(self._reader, term), k)
                if self._pretrained and not synset_name(term)
                else ()
            ),
        ]

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self.shortlist(term, k, no_prior)


def _by_model(terms: Terms, left: Ints, right: Ints) -> Floats:
    """The factor by which a pretrained model lowers each score."""
    if not terms.modelled:
        return np.ones(1)
    closeness = np.nan_to_num(terms.modelled.part.scores(left, right), nan=0.5)
    return np.asarray(
        ((closeness + MODEL_FLOOR) / (1 + MODEL_FLOOR)) ** np.max(terms.modelled.weight, initial=0)
    )


def _cosine_across_edges(vectors: Vectors, starts: Ints, targets: Ints, left: Ints, right: Ints) -> Floats:
    """The cosine of each left vector with the right one, after moving the latter's entries along edges."""
    counts, places = select(starts, vectors.ids)
    moved = Vectors(
        np.concatenate([vectors.starts, len(vectors.ids) + counts[vectors.starts[1:]]]),
        np.concatenate([vectors.ids, targets[places]]),
        np.concatenate([vectors.values, vectors.values[owners(counts)]]),
        np.tile(vectors.squares, 2),
    )
    return cosines(moved, left, right + np.int32(len(vectors.squares)), len(starts))
