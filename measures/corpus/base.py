"""What the measures on a wiki's or a corpus's text have in common."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import ClassVar, TypeVar

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Sparse, WeightedRows, largest
from relatum.core.kernels import CORES, in_threads
from relatum.graph.corpus.index import TextIndex
from relatum.graph.corpus.sources import text_source
from relatum.graph.store.cache import CacheWriter
from relatum.measures.reading import ReadingMeasure
from relatum.measures.vectors.tables import save_table, table_name

R = TypeVar("R")
T = TypeVar("T")

FEWEST_CHARACTERS, MOST_CHARACTERS = 10_000, 500_000  # In a group of documents.


class TextMeasure(ReadingMeasure[R]):
    """`source` is "wikipedia" or a corpus's name. By default it is the wiki, or else the only corpus."""

    needs: ClassVar[tuple[str, ...]] = ("text",)

    source: str | None = None

    def setup(self) -> None:
        self.index = self.store.view(TextIndex, text_source(self.store, self.source))

    @property
    def language(self) -> str | None:
        return self.index.language

    def known(self, terms: Sequence[str]) -> Bools:
        return np.array([len(phrase) > 0 for phrase in self.index.phrases(terms)], bool)

    def suggest(self, term: str) -> list[str]:
        return self.index.suggest(term)

    def words_for(self, terms: Ints, like: str) -> list[str]:
        """The words that stand for `terms`, except any form of the word `like`."""
        own = self.index.phrases([like])[0].tolist()
        return [self.index.words.at(term) for term in terms.tolist() if [term] != own]

    def word_table(self, make: Callable[[Sequence[str]], Sequence[Sparse]]) -> WeightedRows:
        """The vectors of the index's common words, for `nearest`. They are made once, and kept on disk."""

        def build(out: CacheWriter) -> None:
            save_table(out, [self.index.words.at(term) for term in self.index.common.tolist()], make)

        return self.index.cached(table_name(self), build).load("table", WeightedRows)

    def best_words(self, scores: Floats, like: str, k: int) -> list[str]:
        """The common words that score best, and a few more to allow for rounding."""
        return self.words_for(largest(self.index.common, np.nan_to_num(scores, nan=-np.inf), k + 10)[0], like)


def term_bags(index: TextIndex, terms: Sequence[str]) -> WeightedRows:
    """Words and phrases as tf-idf bags; empty if a word is unknown."""
    starts, ids = index.phrase_rows(terms)
    return weighted(index, index.count(ids, starts))


def weighted(index: TextIndex, bags: WeightedRows) -> WeightedRows:
    """Counts as (1 + ln tf) idf."""
    return bags._replace(weights=(1 + np.log(bags.weights)) * index.idf(bags.ids))


def map_texts(index: TextIndex, texts: Sequence[str], make: Callable[[WeightedRows], T]) -> list[T]:
    """What `make` gives for the tf-idf bags of each few documents, on every core."""
    ends = np.cumsum([0, *(len(text) + 100 for text in texts)])
    ends = ends[1:] // np.clip(ends[-1] // (4 * CORES), FEWEST_CHARACTERS, MOST_CHARACTERS)
    cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(texts)]
    groups = [texts[start:end] for start, end in pairwise(cuts)]
    return in_threads(lambda some: make(weighted(index, index.bags(some))), groups)
