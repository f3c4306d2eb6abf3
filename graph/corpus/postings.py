"""Each term's documents, with its BM25 weight in them (Robertson and Zaragoza 2009)."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, WeightedRows, offsets, owners
from relatum.core.kernels import in_threads, kernel
from relatum.core.progress import task
from relatum.core.strings import Strings
from relatum.graph.corpus.builder import PARTS_AT_ONCE
from relatum.graph.corpus.index import TextIndex
from relatum.graph.corpus.scanner import Vocabulary, scan
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.text.stems import STOP, stems

K1, B = 1.6, 0.7
ENTRIES_AT_ONCE = 1 << 20


class Postings:
    """`store.view(Postings, key)`. Titles have terms of their own, since the text may lack their words."""

    def __init__(self, store: Store, key: str) -> None:
        self.index = store.view(TextIndex, key)
        cache = self.index.cached("search-1", self._build)
        self.text, self.titles = cache.load("text", WeightedRows), cache.load("titles", WeightedRows)
        self.title_stems, self.ids = cache.load("title_stems", Strings), cache.load("ids", Strings)

    def title_terms(self, words: Sequence[str]) -> Ints:
        return self.title_stems.find(stems(words, self.index.language))

    def scores(self, postings: WeightedRows, query: Sparse) -> Floats:
        """Every document's."""
        found = np.zeros(self.index.size, np.float32)
        _add(*postings, query[0].astype(np.int32), query[1].astype(np.float32), found)
        return found

    def _build(self, out: CacheWriter) -> None:
        index = self.index
        lengths, every = np.diff(index.sentences.starts[index.documents]), np.ones(index.size)
        saturation = _saturation(lengths)

        def weighed(span: tuple[int, int]) -> WeightedRows:
            starts = index.postings.starts[span[0] : span[1] + 1]
            return _weighed(
                *tally(starts, index.postings.ids, index.owners, every), len(starts) - 1, saturation
            )

        def pieces() -> Iterator[WeightedRows]:
            ranges = row_ranges(index.postings.starts)
            with task("Preparing the search", len(ranges)) as advance:
                for start in range(0, len(ranges), PARTS_AT_ONCE):
                    yield from in_threads(weighed, some := ranges[start : start + PARTS_AT_ONCE])
                    advance(len(some))

        out.save_rows("text", pieces())
        self._build_titles(out)

    def _build_titles(self, out: CacheWriter) -> None:
        import pyarrow.compute as pc
        import pyarrow.parquet as pq

        index, source = self.index, self.index.source
        columns = [name for name in pq.read_schema(source.files("text")[0]).names if name != "text"]
        table = source.table("text", *columns)
        out.save("ids", Strings.of(table["id" if "id" in columns else "title"]))
        titles = pc.if_else(
            table["titled"] if "titled" in columns else index.key == "wikipedia", table["title"], ""
        )
        scanned, keys = scan(titles.to_pylist(), self.index.language), Vocabulary()
        found = stems(scanned.vocabulary.texts(np.arange(scanned.vocabulary.size)), index.language)
        terms = keys.add(["" if stem[:1] == STOP else stem for stem in found])[scanned.tokens]
        starts = scanned.sentences[scanned.documents]
        pairs, counts = np.unique(
            (terms.astype(np.int64) * index.size + owners(starts))[terms > 0], return_counts=True
        )
        out.save_rows(
            "titles",
            [_weighed(*np.divmod(pairs, index.size), counts, keys.size, _saturation(np.diff(starts)))],
        )
        out.save("title_stems", Strings.of(keys.texts(np.arange(keys.size))))


def idf(document_counts: Ints, size: int) -> Floats:
    return np.log1p((size - document_counts + 0.5) / (document_counts + 0.5))


def _saturation(lengths: Ints) -> Floats:
    """The count at which a term has half its weight, in each document."""
    return np.asarray(K1 * (1 - B + B * lengths / (lengths.mean() or 1)))


def _weighed(terms: Ints, documents: Ints, counts: Ints, size: int, saturation: Floats) -> WeightedRows:
    held = np.bincount(terms, minlength=size)
    weights = idf(held, len(saturation))[terms] * counts / (counts + saturation[documents])
    return WeightedRows(offsets(held), documents, weights)


@kernel
def _add(starts: Ints, documents: Ints, weights: Floats, terms: Ints, amounts: Floats, found: Floats) -> None:
    for n in range(len(terms)):
        for i in range(np.uint64(starts[terms[n]]), np.uint64(starts[terms[n] + 1])):
            found[np.uint32(documents[i])] += amounts[n] * weights[i]


def row_ranges(starts: Ints) -> list[tuple[int, int]]:
    """Runs of rows with about `ENTRIES_AT_ONCE` entries each."""
    cuts = np.searchsorted(starts, np.arange(ENTRIES_AT_ONCE, starts[-1], ENTRIES_AT_ONCE))
    return list(pairwise(sorted({0, *cuts.tolist(), len(starts) - 1})))


@kernel
def tally(starts: Ints, sentences: Ints, document_of: Ints, scales: Floats) -> tuple[Ints, Ints, Ints]:
    """(row, document, count) for the postings of each row, in the documents whose `scales` are not 0."""
    most, size = starts[-1] - starts[0], 0
    rows, documents, counts = np.empty(most, np.int32), np.empty(most, np.int32), np.zeros(most, np.int32)
    for row in range(len(starts) - 1):
        last = -1
        for i in range(starts[row], starts[row + 1]):
            document = document_of[sentences[i]]
            if scales[document] > 0:
                size += document != last
                rows[size - 1], documents[size - 1], last = row, document, document
                counts[size - 1] += 1
    return rows[:size], documents[:size], counts[:size]
