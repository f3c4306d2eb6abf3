"""What a source of text says of a term: the words near it, and the documents that have it."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import NOTHING, Ints, WeightedRows, offsets, owners, select, stack
from relatum.core.kernels import in_threads
from relatum.graph.corpus.index import TextIndex
from relatum.graph.corpus.sources import document_articles
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import Reader
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page
from relatum.graph.wikipedia.dictionary import QUALIFIER
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.view import WordNet
from relatum.measures.corpus.cooccurrences import Cooccurrences
from relatum.measures.vectors import rows
from relatum.measures.vectors.sparse import product
from relatum.text.languages import language_code, language_tag
from relatum.text.stems import stemmer_version

SAMPLE, CONTEXTS = 1_000, 300
MOST_KEPT, LEAST_KEPT = 12_000, 100  # How many words' contexts are kept on disk, and with how many uses.
MOSTLY_A_NAME = 0.85  # As "Macintosh" is, whose senses in the wordnet would mislead.
ASSOCIATES, ASSOCIATED_SENSES = 100, 200
LEAST_LINKED = 10  # Sentences, for a name to be read in those articles alone that link to it.


class Use(NamedTuple):
    """A term's words, and a sample of the sentences that have it."""

    phrase: Ints
    sentences: Ints
    is_plain: bool = True  # Whether the sample is of all the text.


class TextSource:
    def __init__(self, store: Store, index: TextIndex) -> None:
        self.index, self._store, self._reader = index, store, store.view(Reader)
        self.counts = Cooccurrences(index, contexts=25_000, decay=0.3, smoothing=1.0, sample=SAMPLE)
        self._frequencies = index.counts[: self.counts.size].astype(np.float32)

    def uses(self, meanings: Sequence[Meaning]) -> list[Use]:
        phrases = self.index.phrases([meaning.words_in(self.index.language) for meaning in meanings])
        return [*map(self._use, meanings, phrases)]

    def _use(self, meaning: Meaning, phrase: Ints) -> Use:
        """A name's sentences come from the articles that link to it."""
        wiki, is_article = self._reader.wiki, is_page(meaning.form)
        if (
            wiki
            and self.index.key == "wikipedia"
            and (is_article or (meaning.name_share > 0.5 and len(meaning.synsets[0])))
        ):
            starts, linking = wiki.links("content").incoming
            linking = np.append(linking[select(starts, meaning.names[0])[1]], meaning.names[0])
            every = self.index.sentences_with(phrase, 20 * SAMPLE)
            linked = every[np.isin(self._store.view(document_articles)[self.index.owners[every]], linking)]
            if len(linked) >= LEAST_LINKED or re.search(QUALIFIER, meaning.form):
                return Use(phrase, linked[:: len(linked) // SAMPLE + 1].copy(), is_plain=False)
        return Use(phrase, self.index.sentences_with(phrase, SAMPLE))

    def contexts(self, uses: Sequence[Use], count: int) -> WeightedRows:
        """The strongest `count` of each term's."""
        table = self._common
        is_kept = [
            count == CONTEXTS
            and use.is_plain
            and len(use.phrase) == 1
            and use.phrase[0] < len(table.starts) - 1
            for use in uses
        ]
        made = iter(
            self._contexts([use for use, flag in zip(uses, is_kept, strict=True) if not flag], count).rows()
        )
        return stack(
            [
                table.row(use.phrase[0]) if flag else next(made)
                for use, flag in zip(uses, is_kept, strict=True)
            ]
        )

    @cached_property
    def _common(self) -> WeightedRows:
        """The contexts of the words that take longest: those with most sentences."""

        def make(span: slice) -> WeightedRows:
            words = np.arange(span.start, span.stop, dtype=np.int32)[:, None]
            uses = [Use(word, self.index.sentences_with(word, SAMPLE)) for word in words]
            return self._contexts(uses, CONTEXTS)

        def build(out: CacheWriter) -> None:
            count = int((self.index.counts[:MOST_KEPT] >= LEAST_KEPT).sum())
            pieces = [slice(start, min(start + 128, count)) for start in range(0, count, 128)]
            out.save_rows("contexts", in_threads(make, pieces))

        return self.index.cached("contexts-1", build).load("contexts", WeightedRows)

    def _contexts(self, uses: Sequence[Use], count: int) -> WeightedRows:
        """Those that are both specific and frequent: by PMI, times the root of the count together."""
        starts, ids, ratios = stack(
            [self.counts.ratios(*use[:2]) if len(use.sentences) else NOTHING for use in uses]
        )
        ratios = ratios.astype(np.float32)
        return rows.merged(
            WeightedRows(
                starts, ids, np.log(ratios) * np.sqrt(ratios * self._frequencies[ids]) + np.float32(1e-9)
            ),
            self.counts.size,
            count,
        )

    def documents(self, uses: Sequence[Use]) -> WeightedRows:
        """The documents of each term's sentences, weighted by how much of each they make up."""
        starts = offsets([len(use.sentences) for use in uses])
        ids = self.index.owners[np.concatenate([use.sentences for use in uses])]
        is_first = np.diff(ids, prepend=-1) != 0
        is_first[starts[starts < len(ids)]] = True
        ids, counts = ids[is_first], np.diff(np.flatnonzero(is_first), append=len(ids))
        lengths = self.index.documents[ids + 1] - self.index.documents[ids]
        return WeightedRows(offsets(is_first)[starts], ids, np.sqrt(counts / np.sqrt(lengths + 10)))

    def as_synsets(
        self, contexts: WeightedRows, uses: Sequence[Use], meanings: Sequence[Meaning]
    ) -> WeightedRows:
        """The senses of each term's strongest contexts, less its own words."""
        wordnet, language = self._reader.wordnet, language_code(self.index.language)
        if wordnet and language != language_code(wordnet.language):
            contexts = rows.only(
                contexts, np.array([language_code(own.language) == language for own in meanings])
            )
        if not wordnet or not len(contexts.ids):
            return rows.empty(len(uses))
        contexts = rows.merged(contexts, self.counts.size, ASSOCIATES)
        own = [row << 32 | term for row, use in enumerate(uses) for term in use.phrase.tolist()]
        others = ~np.isin(owners(contexts.starts).astype(np.int64) << 32 | contexts.ids, own)
        return product(rows.kept(contexts, others), self._senses, wordnet.names.size, ASSOCIATED_SENSES)

    @cached_property
    def _senses(self) -> WeightedRows:
        """Each context word's, as they count in a mix. One that is mostly a name has none."""
        wordnet, language = self._store.view(WordNet), language_tag(self.index.language)
        is_foreign = language_code(language) != language_code(wordnet.language)

        def build(out: CacheWriter) -> None:
            words = [self.index.words.at(i) for i in range(self.counts.size)]
            senses = wordnet.senses([f"{word}@{language}" for word in words] if is_foreign else words)
            is_word = self._reader.name_shares([word.capitalize() for word in words]) <= MOSTLY_A_NAME
            senses = rows.only(senses, is_word & (is_foreign | (wordnet.forms.find(words) >= 0)))
            out.save_rows("senses", [rows.times(senses, 1 / guessing.commonness(wordnet, senses))])

        keys = {
            "wordnet",
            self.index.key,
            "wikipedia",
            "alignment",
            f"lexicon:{language}",
        } & self._store.sources.keys()
        return self._store.cached(
            f"context-senses-1-{self.counts.size}-{stemmer_version()}-{self.index.source.folder.name}",
            keys,
            build,
        ).load("senses", WeightedRows)
