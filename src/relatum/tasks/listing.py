"""Which terms are worth a place among the nearest: the familiar ones, each once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from relatum.core.arrays import Floats
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.senses import has_capital
from relatum.graph.reading.sources import LEAST_FAMILIAR, familiarity_gain
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page, is_qualified, page_title, split_language, synset_name
from relatum.graph.wikipedia.view import Wikipedia
from relatum.graph.wordnet.usage import Usage
from relatum.text.forms import base_forms, fold, squash
from relatum.text.spelling import is_variant

MOST_SENSES = 6  # Of a word, those that tell what it is a form of.
NAME_LOSS, PHRASE_LOSS, DERIVED_LOSS = 0.15, 0.07, 0.12
LEAST_VOCABULARY = 5000  # With twice `k` more, this many words count as familiar in any wordnet.
# An article has standing if this many link to it, or as many as to the wiki's thousandth.
LEAST_INLINKS, INLINK_GAIN = 5, 0.05

_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_DATE = re.compile(rf"wiki:(?:\d+(?:s| BC)?|(?:\d+ )?{_MONTH}(?: \d+)?)")


def familiarity_prior(reader: Reader, cue: str, k: int, terms: Sequence[str]) -> Floats:
    """Words gain by their familiarity, synsets by that of their words, and articles by their in-links."""
    if reader.wiki and all(map(is_page, (cue, *terms[:1]))):
        nodes, inlinks = reader.wiki.find([*map(page_title, terms)]), reader.wiki.inlinks
        standing = inlinks(nodes) + LEAST_INLINKS * (nodes >= reader.wiki.articles)
        standing[[bool(_DATE.fullmatch(term)) > bool(_DATE.fullmatch(cue)) for term in terms]] = 0
        enough = standing >= min(LEAST_INLINKS, reader.store.view(_thousandth_inlinks))
        return np.where(enough, INLINK_GAIN * np.log(np.minimum(standing + 1, 200) / 200), -np.inf)
    if synset_name(cue) and reader.wordnet:
        known = reader.store.view(Usage).of_synsets[reader.wordnet.names.find(terms)]
    else:
        known = reader.familiarity(terms)
        known[np.isinf(known)] = LEAST_FAMILIAR  # The concepts of an ontology, or a measure's own terms.
    losses = 0.0 if synset_name(cue) else _losses(reader, cue, terms)
    least = min(LEAST_FAMILIAR, reader.store.view(_familiarities)[-LEAST_VOCABULARY - 2 * k :][0])
    return np.where(
        known >= least,
        familiarity_gain(known) - losses,
        -np.inf,
    )


def _losses(reader: Reader, cue: str, terms: Sequence[str]) -> Floats:
    """A common word's list has little use for names, or for what only adds a word or an ending to it."""
    names = has_capital([cue, *terms])
    if reader.wordnet:
        starts, synsets, _ = reader.wordnet.senses([cue, *terms])
        listed = starts[1:] > starts[:-1]
        names[listed] |= reader.wordnet.is_name[synsets[starts[:-1][listed]]]
    cue, terms = split_language(cue)[0], [split_language(term)[0] for term in terms]
    own = set(fold(cue).split())
    repeats = np.array([" " in term and not own.isdisjoint(fold(term).split()) for term in terms], bool)
    start = fold(cue)[: max(len(cue) - 1, 3)]
    derived = np.array([" " not in term and fold(term).startswith(start) for term in terms], bool)
    return np.asarray(NAME_LOSS * (names[1:] & ~names[0]) + PHRASE_LOSS * repeats + DERIVED_LOSS * derived)


def _thousandth_inlinks(store: Store) -> float:
    return float(np.sort(store.view(Wikipedia).counts())[-1000:][0])


def _familiarities(store: Store) -> Floats:
    return np.sort(store.view(Usage).familiarity if "wordnet" in store.sources else [-np.inf])


class Repeats:
    """The words listed so far, in all their inflections and spellings."""

    def __init__(self, reader: Reader, cues: Iterable[str]) -> None:
        self._reader, self._wordnet, self._forms = reader, reader.wordnet, set[str]()
        self._words_by_synset: defaultdict[int, list[str]] = defaultdict(list)
        for cue in sorted(cues):
            self.add(cue)

    def add(self, term: str) -> bool:
        """Note a term, and say whether it repeats one."""
        if is_qualified(term) or synset_name(term):
            return False
        word, forms, synsets = squash(term), {squash(term)}, []
        if self._wordnet:
            synsets = self._wordnet.senses([term]).ids.tolist()
            forms |= {squash(self._wordnet.base_form(term, synset)) for synset in synsets[:MOST_SENSES]}
        if not synsets:
            forms |= {*base_forms(word, "n")}
        if self._reader.wiki and (not synsets or term != term.lower()):  # Two labels of one article.
            nodes, weights = self._reader.articles([term], "inflected").row(0)
            forms |= {*map(self._reader.wiki.label, nodes[weights > 0.25].tolist())}
        synonyms = (other for synset in synsets for other in self._words_by_synset[synset])
        repeated = bool(forms & self._forms) or any(is_variant(word, other) for other in synonyms)
        if not repeated:
            self._forms |= forms
            for synset in synsets:
                self._words_by_synset[synset].append(word)
        return repeated
