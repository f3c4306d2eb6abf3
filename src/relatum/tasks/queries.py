"""A query as the terms of a source of text, and the terms that are related to it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import NOTHING, Sparse, WeightedRows, offsets, owners, stack, totals
from relatum.graph.corpus.postings import Postings
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.respelling import Respeller
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.measures.vectors.sparse import product
from relatum.measures.wordnet.walks import Walk
from relatum.text.languages import language_code
from relatum.text.stems import stemmer_version
from relatum.text.tokens import stop_words, words

RELATED_TERMS, ROUGH_WALK = 30, 4
MOST_CORRECTED = 5


class Query(NamedTuple):
    """`text` is corrected. `length` counts its content words that anything knows."""

    text: str
    length: int
    terms: Sparse
    title_terms: Sparse


class QueryReader:
    def __init__(self, store: Store, postings: Postings) -> None:
        self._store, self._postings, self._index = store, postings, postings.index
        wordnet = store.view(Reader).wordnet
        is_same = wordnet and language_code(wordnet.language) == language_code(self._index.language)
        self._wordnet = wordnet if is_same else None

    def read(self, text: str) -> Query:
        """A word that neither the documents nor any source has is corrected."""
        stops, postings = stop_words(self._index.language), self._postings
        tokens = [word for word in words(text, self._index.language) if word not in stops]
        unseen = np.flatnonzero((self._index.terms(tokens) < 0) & (postings.title_terms(tokens) <= 0))
        for i in unseen[:MOST_CORRECTED].tolist():
            tokens[i] = self._store.view(Respeller).respell([tokens[i]], "corrected")[0]
        if len(unseen):
            tokens = words(text := " ".join(tokens))
        terms, titles = self._index.terms(tokens), postings.title_terms(tokens)
        known = (terms >= self._index.stops) | (titles > 0)
        if self._wordnet and not known.all():
            known |= self._wordnet.spellings(tokens) >= 0
        bags = (
            totals(ids[ids >= least], np.ones(len(ids))[ids >= least])
            for ids, least in ((terms, self._index.stops), (titles, 1))
        )
        return Query(text, int(known.sum()), *bags)

    def related(self, query: Query) -> Sparse:
        """The words of the synsets that a walk from the query favours."""
        if not self._wordnet:
            return NOTHING
        found = product(
            stack([self._walk(query)]), self._terms, len(self._index.counts), RELATED_TERMS + query.length
        )
        others = ~np.isin(found.ids, query.terms[0])
        return found.ids[others], found.weights[others]

    def concept(self, query: Query, term: int) -> str:
        """The synset through which a related term was reached, as the end of a sentence."""
        if not self._wordnet:
            return ""
        nodes, values = self._walk(query)
        own = np.isin(nodes, self._wordnet.senses([self._index.words.at(term)]).ids)
        return f", as {self._wordnet.label(int(nodes[own][values[own].argmax()]))}" if own.any() else ""

    def _walk(self, query: Query) -> Sparse:
        assert self._wordnet
        return Walk.of(self._store).spread(*self._wordnet.text_senses(query.text), rough=ROUGH_WALK)

    @cached_property
    def _terms(self) -> WeightedRows:
        """Each synset's words that the text has, each with how likely it is to mean that synset."""
        wordnet, index = self._wordnet, self._index
        assert wordnet

        def build(out: CacheWriter) -> None:
            forms = [*map(wordnet.forms.at, range(wordnet.word_count))]
            starts, terms = index.phrase_rows(forms)
            single = np.flatnonzero(np.diff(starts) == 1)
            senses = wordnet.senses([forms[i] for i in single.tolist()])
            keys = (
                senses.ids.astype(np.int64) * len(index.counts) + terms[starts[single]][owners(senses.starts)]
            )
            distinct, priors = totals(keys, senses.weights)
            synsets, terms = np.divmod(distinct, len(index.counts))
            rows = offsets(np.bincount(synsets, minlength=wordnet.names.size))
            out.save_rows("terms", [WeightedRows(rows, terms, np.minimum(priors, 1))])

        name = f"synset-terms-1-{stemmer_version()}"
        return self._store.cached(name, ["wordnet", index.key], build).load("terms", WeightedRows)
