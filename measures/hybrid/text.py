"""What a source of text says of a term: the words near it, and the documents that have it."""

import re
from functools import cached_property

import numpy as np

from relatum.core.arrays import NOTHING, Ints, Sparse, largest, select
from relatum.graph.corpus.index import TextIndex
from relatum.graph.corpus.sources import document_articles
from relatum.graph.reading.alignment import translated
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import Reader
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page
from relatum.graph.wikipedia.dictionary import QUALIFIER
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.view import WordNet
from relatum.measures.corpus.cooccurrences import Cooccurrences
from relatum.text.languages import language_code
from relatum.text.stems import stemmer_version

SAMPLE = 1_000
MOSTLY_A_NAME = 0.85  # As "Macintosh" is, whose senses in the wordnet would mislead.
ASSOCIATES = 100
LEAST_LINKED = 10  # Sentences, for a name to be read in those articles alone that link to it.


class TextSource:
    def __init__(self, store: Store, index: TextIndex) -> None:
        self.index, self._store, self._reader = index, store, store.view(Reader)
        self.counts = Cooccurrences(index, contexts=25_000, decay=0.3, smoothing=1.0, sample=SAMPLE)

    def sentences(self, meaning: Meaning) -> tuple[Ints, Ints]:
        """A term's words, and a sample of its sentences. A name's come from the articles that link to it."""
        phrase, sentences = self.counts.sentences(meaning.words_in(self.index.language))
        wiki, ambiguous = self._reader.wiki, is_page(meaning.form) or len(meaning.synsets[0]) > 0
        if (
            wiki
            and self.index.key == "wikipedia"
            and ambiguous
            and (meaning.name_share > 0.5 or is_page(meaning.form))
        ):
            starts, linking = wiki.links("content").incoming
            linking = np.append(linking[select(starts, meaning.names[0])[1]], meaning.names[0])
            every = self.index.sentences_with(phrase, 20 * SAMPLE)
            linked = every[np.isin(self._store.view(document_articles)[self.index.owners[every]], linking)]
            if len(linked) >= LEAST_LINKED or re.search(QUALIFIER, meaning.form):
                return phrase, linked[:: len(linked) // SAMPLE + 1]
        return phrase, sentences

    def contexts(self, phrase: Ints, sentences: Ints, count: int) -> Sparse:
        """Those that are both specific and frequent: by PMI, times the root of the count together."""
        ids, pmi = self.counts.pmi(phrase, sentences)
        return largest(ids, pmi * np.sqrt(np.exp(pmi) * self.index.counts[ids]), count)

    def documents(self, sentences: Ints, count: int) -> Sparse:
        """The documents of some sentences, weighted by how much of each they make up."""
        ids, uses = np.unique(self.index.owners[sentences], return_counts=True)
        lengths = self.index.documents[ids + 1] - self.index.documents[ids]
        return largest(ids, np.sqrt(uses / np.sqrt(lengths + 10)), count)

    def as_synsets(self, contexts: Sparse, phrase: Ints, language: str) -> Sparse:
        """The senses of the strongest contexts, less the term's own words. `language` is the term's."""
        wordnet, own = self._reader.wordnet, language_code(self.index.language)
        if not wordnet or own not in (language_code(wordnet.language), language_code(language)):
            return NOTHING
        ids, weights = largest(*contexts, ASSOCIATES)
        others = (ids[:, None] != phrase).all(axis=1)
        if own != language_code(wordnet.language):
            terms = [f"{self.index.words.at(i)}@{language}" for i in ids[others].tolist()]
            return guessing.mix_senses(wordnet, wordnet.senses(terms), weights[others])
        return guessing.mix(wordnet, *translated((ids[others], weights[others]), self._spellings))

    @cached_property
    def _spellings(self) -> Ints:
        """Each context word's id among the wordnet's forms; -1 if it is unlisted, or mostly a name."""

        def build(out: CacheWriter) -> None:
            words = [self.index.words.at(i) for i in range(self.counts.size)]
            shares = self._reader.name_shares([word.capitalize() for word in words])
            out["spellings"] = np.where(
                shares > MOSTLY_A_NAME, -1, self._store.view(WordNet).forms.find(words)
            )

        name = f"context-spellings-3-{self.counts.size}-{stemmer_version()}"
        return self._store.cached(
            name, {"wordnet", self.index.key} | {"wikipedia", "alignment"} & self._store.sources.keys(), build
        )["spellings"]
