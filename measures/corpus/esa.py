"""Explicit semantic analysis: a text as the articles that it resembles."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Annotated

import numpy as np

from relatum.core.arrays import Array, Bools, Floats, Ints, Sparse, WeightedRows, offsets, owners
from relatum.core.kernels import in_threads, kernel, spans
from relatum.core.overlaps import row_overlaps
from relatum.core.progress import task
from relatum.graph.corpus.builder import PARTS_AT_ONCE
from relatum.graph.corpus.index import TextIndex
from relatum.graph.corpus.postings import row_ranges, tally
from relatum.graph.corpus.sources import document_articles
from relatum.graph.store.snapshot import Store
from relatum.measures.corpus.base import TextMeasure, map_texts, term_bags, weighted
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import Vectors, units
from relatum.measures.vectors.sparse import product, scaled

LEAST_WORDS, LEAST_CONCEPT_LINKS, LEAST_CONCEPTS = 100, 5, 2_000
WINDOW, LONGEST_LIST = 100, 4_000


class Esa(TextMeasure[Vectors], VectorMeasure):
    """The cosine of two texts' affinities to the articles (Gabrilovich and Markovitch 2007).

    A word weighs (1 + ln tf) idf in an article, and each article's weights have unit length. A word's
    list of articles ends where its weight falls by less than `pruning` times the top weight over 100
    places. A text is the tf-idf sum of its words' lists, cut to its `top` concepts. With `floor`,
    those are lowered by the weight of the first one cut.
    """

    name = "esa"

    top: Annotated[int, 1, 100_000] = 625
    floor: bool = True
    pruning: Annotated[float, 0, 1] = 0.0

    def setup(self) -> None:
        super().setup()
        self.lists = self.store.view(concept_lists, self.index.key, self.pruning)

    @property
    def dimensions(self) -> int:
        return self.index.size

    def feature(self, dimension: int) -> tuple[str, str]:
        return self.index.label(dimension), ""

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        return self.interpret(term_bags(self.index, terms)).rows()

    def resolve(self, terms: Sequence[str]) -> Vectors:
        """For many terms, computing all vectors at once is faster than using the cache."""
        if len(terms) < 64:
            return super().resolve(terms)
        chunks = [terms[span] for span in spans(len(terms), 64)]
        return units(in_threads(lambda some: self.interpret(term_bags(self.index, some)), chunks))

    def resolve_texts(self, texts: Sequence[str]) -> Vectors:
        return units(map_texts(self.index, texts, self.interpret))

    def interpret(self, bags: WeightedRows) -> WeightedRows:
        return product(bags, self.lists, self.index.size, self.top, floor=self.floor, descending=True)

    def known(self, terms: Sequence[str]) -> Bools:
        bags, starts = term_bags(self.index, terms), self.lists.starts
        listed = starts[bags.ids + 1] > starts[bags.ids]
        return np.bincount(owners(bags.starts), listed, len(terms)) > 0

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self.best_words(row_overlaps(self._table, self.vectors([term])[0], self.dimensions), term, k)

    @cached_property
    def _table(self) -> WeightedRows:
        return self.word_table(lambda words: [scaled(vector) for vector in self.vectors(words)])


def concepts(store: Store, texts: Sequence[str], top: int = 625) -> list[Sparse]:
    """Each text's `top` concepts in the wiki, as `Article` ids with weights; none if it has no known word."""
    esa, articles = Esa.of(store, source="wikipedia", top=top), store.view(document_articles)
    pieces = map_texts(esa.index, texts, esa.interpret)
    return [(articles[documents], weights) for piece in pieces for documents, weights in piece.rows()]


def concept_lists(store: Store, key: str, pruning: float) -> WeightedRows:
    """Each term's documents and its weight in them, the heaviest first."""
    index = store.view(TextIndex, key)

    def pieces() -> Iterator[WeightedRows]:
        scales, ranges = _scales(index), row_ranges(index.postings.starts)
        with task("Weighing the concepts of esa", len(ranges)) as advance:
            for start in range(0, len(ranges), PARTS_AT_ONCE):
                batch = ranges[start : start + PARTS_AT_ONCE]
                yield from in_threads(lambda terms: _lists(index, *terms, scales, pruning), batch)
                advance(len(batch))

    cache = index.cached(f"esa-1-{pruning}", lambda out: out.save_rows("lists", pieces()))
    return cache.load("lists", WeightedRows)


def _scales(index: TextIndex) -> Floats:
    """What brings each document's weights to unit length, or 0 if it is no concept."""
    starts = index.sentences.starts[index.documents]

    def measure(documents: tuple[int, int]) -> tuple[Array, Array]:
        bounds = starts[documents[0] : documents[1] + 1]
        bags = index.count(np.array(index.sentences.ids[bounds[0] : bounds[-1]]), bounds - bounds[0])
        rows, size = owners(bags.starts), len(bounds) - 1
        return np.bincount(rows, bags.weights, size), np.bincount(
            rows, weighted(index, bags).weights ** 2, size
        )

    words, squares = map(np.concatenate, zip(*in_threads(measure, row_ranges(starts)), strict=True))
    chosen = words > 0
    if index.key == "wikipedia":
        substantial = (words >= LEAST_WORDS) & (_link_counts(index.store) >= LEAST_CONCEPT_LINKS)
        chosen = substantial if substantial.sum() >= LEAST_CONCEPTS else chosen
    scales = np.zeros(index.size)
    scales[chosen] = squares[chosen] ** -0.5
    return scales


def _link_counts(store: Store) -> Ints:
    """The content links to and from each document of the wiki."""
    wiki = store.source("wikipedia")
    links = np.zeros(wiki.counts["Article"], np.int64)
    for batch in wiki.batches("CONTENT_LINK", "src", "dst"):
        for column in batch.columns:
            np.add.at(links, column.to_numpy(), 1)
    return links[store.view(document_articles)]


def _lists(index: TextIndex, first: int, last: int, scales: Floats, pruning: float) -> WeightedRows:
    terms, documents, counts = tally(
        index.postings.starts[first : last + 1], index.postings.ids, index.owners, scales
    )
    weights = ((1 + np.log(counts)) * index.idf(first + terms) * scales[documents]).astype(np.float32)
    order = np.argsort((terms.astype(np.int64) << 32) - weights.view(np.int32), kind="stable")
    starts, weights = offsets(np.bincount(terms, minlength=last - first)), weights[order]
    lengths = _pruned_lengths(starts, weights, pruning)
    kept = np.arange(len(terms)) < (starts[:-1] + lengths)[terms]
    return WeightedRows(offsets(lengths), documents[order[kept]], weights[kept])


@kernel
def _pruned_lengths(starts: Ints, weights: Floats, pruning: float) -> Ints:
    """How much of each descending list of weights to keep."""
    lengths = np.empty(len(starts) - 1, np.int64)
    for row in range(len(lengths)):
        start, end = starts[row], min(starts[row + 1], starts[row] + LONGEST_LIST)
        at = min(start + WINDOW, end)
        while at < end and weights[at - WINDOW] - weights[at] >= pruning * weights[start]:
            at += 1
        lengths[row] = at - start
    return lengths
