"""Terms on WordNet, steered by the other sources: their walks, their glosses, and what they are kinds of."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import NOTHING, Bools, Floats, Sparse, WeightedRows, offsets, owners, stack, sums
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page, synset_name
from relatum.graph.wikipedia.dictionary import QUALIFIER
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet
from relatum.measures.hybrid.kinds import ancestors, kinds_vectors
from relatum.measures.hybrid.parts import Parts
from relatum.measures.hybrid.weights import Weights
from relatum.measures.vectors import rows
from relatum.measures.vectors.cosine import Vectors
from relatum.measures.wordnet.rough_walks import RoughWalks

HALF_TRUST = 20  # With this many sentences, a term gets half the weight of text.
QUALIFIER_WEIGHT = 0.3
# A word this short may look derived by chance. Its stem counts in full from this cosine of their glosses.
SHORT, STEM_FIT = 7, 0.15
# An untagged sense with this prior is checked against the text, and keeps half its weight at this cosine.
CHECKED_PRIOR, HALF_SUPPORT = 0.08, 0.2
LEAST_KEPT = 0.08  # A sense that would keep less of its weight is dropped.
OBSCURE = -2.5  # The familiarity under which a word's senses need the text's support.
DROPPED_RATIO = 1.5  # A node goes with it, if the dropped senses' walk is this many times the term's there.


class Steering(NamedTuple):
    """For each term, the senses of its contexts and of the articles near it, and its number of sentences."""

    associates: WeightedRows
    neighbours: WeightedRows
    seen: Floats


class OnWordNet:
    def __init__(self, store: Store, weights: Weights) -> None:
        self._store, self._weights, self._parts = store, weights, store.view(Parts)
        assert self._parts.walk and self._parts.glosses
        self._walk, self._glosses = self._parts.walk, self._parts.glosses
        self._wordnet, self._size = store.view(WordNet), self._walk.dimensions

    def vectors(
        self, meanings: Sequence[Meaning], steering: Steering
    ) -> tuple[WeightedRows, WeightedRows, Vectors]:
        """Each term's walk, gloss vector and kinds. Its associates make up for what WordNet lacks of it."""
        wordnet, weights, trust = self._wordnet, self._weights, steering.seen / (steering.seen + HALF_TRUST)
        senses = stack([meaning.synsets for meaning in meanings])
        senses = rows.summing_to(senses._replace(weights=self._walk.teleport(*senses[1:])), 1.0)
        guessed, is_phrase, name_share, one_sense = (
            np.array(column) for column in zip(*map(_facts, meanings), strict=True)
        )
        support = self._support(meanings, senses, steering, ~guessed & ~one_sense)
        dropped = rows.kept(senses._replace(weights=np.ones(len(support))), support == 0)
        senses = senses._replace(weights=senses.weights * support)
        own = np.minimum(2 * rows.row_sums(senses), 1) * (1 - name_share)
        lacking, senses = np.where(guessed, 1, 1 - own), rows.summing_to(senses, 1.0)
        # The more a word has been seen, the less its parts matter. A phrase's always do.
        own = np.where(guessed, 5 * weights.guessed * np.where(is_phrase, 1, 1 - trust), own)
        verbs = rows.row_sums(senses, senses.weights * wordnet.is_verb(senses.ids))
        pull = (1 - lacking) * (1 - (1 - weights.verbs) * verbs)
        others = rows.joined(
            rows.times(steering.associates, weights.associates * pull + 0.9 * lacking),
            rows.times(steering.neighbours, weights.neighbours * pull + 0.1 * lacking),
            rows.summing_to(stack([*map(self._qualifier, meanings)]), QUALIFIER_WEIGHT * name_share),
        )
        # A common word has a meaning of its own, as "department" has, and so takes less from its stem.
        tags = rows.row_sums(senses, wordnet.counts()[senses.ids])
        stems = rows.times(self._stems(meanings, guessed), weights.stem * ~one_sense / np.sqrt(1 + tags / 5))
        above = ancestors(wordnet, senses)  # The top of the hierarchy says little.
        above = above._replace(
            weights=above.weights * weights.ancestors * np.minimum(self._parts.ic[above.ids] / 5, 1)
        )
        walks = self._walks(
            rows.joined(rows.times(rows.joined(senses, stems, above), own), others), dropped, one_sense
        )
        left_out = [
            self._glosses.ambiguous_words(int(meaning.synsets[0][0])) if flag else ""
            for meaning, flag in zip(meanings, one_sense.tolist(), strict=True)
        ]
        described = self._glosses.of_senses(rows.joined(senses, rows.times(stems, 4.0)), left_out)
        if (lacking > 0).any():
            rest = rows.only(others, lacking > 0)
            rest = rows.of_length(
                self._glosses.of_senses(rows.merged(rest, self._size, 50)), lacking * rows.row_sums(others)
            )
            both = rows.joined(rows.of_length(rows.only(described, lacking > 0), own), rest)
            described = rows.joined(
                rows.only(described, lacking <= 0), rows.merged(both, self._glosses.dimensions)
            )
        attested = rows.joined(rows.times(senses, own * np.where(one_sense, 1, ~guessed * trust)))
        return walks, described, kinds_vectors(wordnet, self._parts.ic, attested)

    def _walks(self, restarts: WeightedRows, dropped: WeightedRows, one_sense: Bools) -> WeightedRows:
        """Without the nodes that belong to dropped senses, which glosses join to a word's other senses."""
        rough = self._store.view(RoughWalks)
        walks = rough.of(restarts, one_sense)
        if not len(dropped.ids):
            return walks
        theirs, dense = rough.of(dropped, one_sense, 2), np.zeros(self._size, np.float32)
        for row in np.flatnonzero(np.diff(dropped.starts)).tolist():
            (ids, values), (others, amounts) = walks.row(row), theirs.row(row)
            dense[others] = amounts
            values[dense[ids] >= DROPPED_RATIO * values], dense[others] = 0, 0
        return walks

    def _support(
        self, meanings: Sequence[Meaning], senses: WeightedRows, steering: Steering, is_open: Bools
    ) -> Floats:
        """The share of its weight that each sense keeps: little, if no tag or text bears it out."""
        wordnet, row, kept = self._wordnet, owners(senses.starts), np.ones(len(senses.ids))
        if not len(steering.associates.ids):
            return kept
        common = ~wordnet.is_name[senses.ids]
        is_open = (
            is_open
            & ((np.diff(senses.starts) > 1) | (rows.row_sums(senses, 1.0 * common) == 0))
            & (np.diff(steering.associates.starts) > 0)
        )
        checked = is_open[row] & (wordnet.counts()[senses.ids] == 0) & (senses.weights >= CHECKED_PRIOR)
        strongest = rows.merged(
            rows.only(steering.associates, sums(row, checked, len(meanings)) > 0), self._size, 60
        )
        fit = self._glosses.fit(
            rows.kept(senses, checked), strongest, [meaning.words for meaning in meanings]
        )
        seen = steering.seen[row[checked]]
        kept[checked] = 1 - seen / (seen + HALF_TRUST) * HALF_SUPPORT**4 / (fit**4 + HALF_SUPPORT**4)
        for i in np.flatnonzero(
            is_open & (rows.row_sums(senses, 1.0 * (common & (kept >= 0.5))) == 0)
        ).tolist():
            if (meaning := meanings[i]).form.islower():  # The text has it as a name: "Jean".
                known = self._store.view(Usage).of([meaning.words if meaning.language else meaning.form])[0]
                kept[common & (row == i)] = np.maximum(
                    kept[common & (row == i)], np.clip(known - OBSCURE, 0, 1)
                )
        return np.where(kept < LEAST_KEPT, 0, kept)

    def _stems(self, meanings: Sequence[Meaning], guessed: Bools) -> WeightedRows:
        """The senses of each word's stem, if their glosses have to do with its own. A ladder is no lad."""
        words = [meaning.words for meaning in meanings]
        found = guessing.stems_of(self._wordnet, words)
        stems, listed = self._wordnet.senses([stem for stem in found if stem]), offsets([*map(bool, found)])
        stems = stems._replace(starts=stems.starts[listed])
        senses = stack([meaning.synsets for meaning in meanings])
        doubted = (
            ~guessed & (np.diff(senses.starts) > 0) & [len(meaning.form) <= SHORT for meaning in meanings]
        )
        row = owners(stems.starts)
        checked = doubted[row] & (np.arange(len(row)) - stems.starts[row] < 3)
        fit = np.where(doubted, 0, STEM_FIT)
        np.maximum.at(fit, row[checked], self._glosses.fit(rows.kept(stems, checked), senses, words))
        return rows.times(stems, np.minimum(fit / STEM_FIT, 1) ** 2)

    def _qualifier(self, meaning: Meaning) -> Sparse:
        """The senses of what follows a name in its title, as in "Python (programming language)"."""
        if not (meaning.name_share and (wiki := self._store.view(Reader).wiki)):
            return NOTHING
        titles = map(wiki.label, meaning.names[0][meaning.names[1] > 0.2].tolist())
        qualifiers = " ".join(found[0] for title in titles if (found := re.search(QUALIFIER, title)))
        return self._wordnet.text_senses(qualifiers) if qualifiers else NOTHING


def _facts(meaning: Meaning) -> tuple[bool, bool, float, bool]:
    """Whether it is guessed; whether it is a phrase; its share of names; and whether it names one synset."""
    one_sense = len(meaning.synsets[0]) == 1 and bool(is_page(meaning.form) or synset_name(meaning.form))
    return bool(meaning.parts), " " in meaning.words, meaning.name_share, one_sense
