"""Words compared by how many documents hold each, and how many hold both."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Rows, best, offsets
from relatum.core.errors import MeasureError
from relatum.core.kernels import in_threads, kernel, spans
from relatum.core.overlaps import pair_overlaps
from relatum.graph.terms import page_title
from relatum.measures.base import ONE_PAIR
from relatum.measures.corpus.base import TextMeasure
from relatum.measures.explanation import Evidence, Reasons

HITS_AT_ONCE = 1 << 27
TOKENS_SEARCHED = 40_000_000


class Hits(NamedTuple):
    """Terms, with each one's number of documents and, from a local text, the documents themselves."""

    terms: Sequence[str]
    counts: Ints
    documents: Rows | None = None


class HitMeasure(TextMeasure[Hits]):
    """Counts come from the text that `source` names, unless there is a `provider`.

    That is "mediawiki" for English Wikipedia's search, the address of another site's api.php, or a function
    of one or two phrases that counts the documents with all of them, out of `total`. A site is asked at most
    `rate` times a second.
    """

    provider: Callable[..., int] | str | None = None
    total: Annotated[int, 1, 10**18] | None = None
    rate: Annotated[float, 0.001, 1_000] = 2.0

    def setup(self) -> None:
        self._ask: Callable[..., int] | None = None
        if self.provider is None:
            super().setup()
            # This many terms hold at most `HITS_AT_ONCE` documents, even if they are the commonest.
            room = np.searchsorted(
                np.cumsum(self.index.document_counts[self.index.stops :][:50_000]), HITS_AT_ONCE
            )
            if room < min(50_000, len(self.index.counts) - self.index.stops):
                self.terms_at_once = max(int(room), 16)
        elif self.source:
            raise MeasureError(f"Give {self.name} either a source or a provider, not both.")
        elif isinstance(self.provider, str):
            from relatum.files.mediawiki import Search

            search = Search(self.provider, self.rate)
            self._ask = lambda *phrases: search(*map(page_title, phrases))
        elif self.total is None:
            raise MeasureError(
                f"With a function as provider, give {self.name} total=, the number of documents."
            )
        else:
            self._ask = self.provider

    @property
    def language(self) -> str | None:
        return None if self._ask else super().language

    def formula(self, fewer: Floats, more: Floats, both: Floats, total: Floats) -> Floats:
        """The score, from the logarithms of the counts, where some document holds both terms."""
        raise NotImplementedError

    def resolve(self, terms: Sequence[str]) -> Hits:
        if self._ask:
            return Hits(
                terms, np.array([self._count(term) if term.strip() else 0 for term in terms], np.int64)
            )

        def find(span: slice) -> list[Ints]:
            return [
                _distinct(self.index.owners[self.index.sentences_with(p)])
                for p in self.index.phrases(terms[span])
            ]

        found = [row for rows in in_threads(find, spans(len(terms), 256)) for row in rows]
        starts = offsets([len(row) for row in found])
        return Hits(terms, np.diff(starts), Rows(starts, np.concatenate([np.empty(0, np.int32), *found])))

    def compare(self, resolved: Hits, left: Ints, right: Ints) -> Floats:
        return self._score(resolved.counts[left], resolved.counts[right], self._both(resolved, left, right))

    def _score(self, a: Ints, b: Ints, both: Ints) -> Floats:
        """A search engine's counts are estimates, so they are first made consistent."""
        fewer, more = np.minimum(a, b), np.maximum(a, b)
        counts = fewer, more, np.minimum(both, fewer), np.maximum(more, self._total())
        scores = self.formula(*(np.log(np.maximum(count, 1)) for count in counts))
        return np.where(fewer == 0, np.nan, np.where(both == 0, 0, np.maximum(scores, 0)))

    def _total(self) -> int:
        return self.total or (self._count() if self._ask else self.index.size)

    def _both(self, hits: Hits, left: Ints, right: Ints) -> Ints:
        both, documents = np.zeros(len(left), np.int64), hits.documents
        if documents is None:
            asked: dict[tuple[str, ...], int] = {}
            for n in np.flatnonzero((hits.counts[left] > 0) & (hits.counts[right] > 0)).tolist():
                pair = tuple(sorted({hits.terms[left[n]], hits.terms[right[n]]}))
                if pair not in asked:
                    asked[pair] = self._count(*pair) if len(pair) == 2 else hits.counts[left[n]]
                both[n] = asked[pair]
            return both
        return pair_overlaps(*documents, np.empty(0, np.int32), left, right, self.index.size).astype(np.int64)

    def _count(self, *phrases: str) -> int:
        assert self._ask
        count: object = self._ask(*phrases)
        if not isinstance(count, Real) or not 0 <= float(count) < 1e18:
            raise MeasureError(
                f"The provider must return a count of documents, but for {phrases} gave {count!r}."
            )
        return int(float(count))

    def known(self, terms: Sequence[str]) -> Bools:
        return self.resolve(terms).counts > 0 if self._ask else self.index.occur(terms)

    def suggest(self, term: str) -> list[str]:
        return [] if self._ask else super().suggest(term)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        hits, evidence = self.resolve([a, b]), []
        both = int(self._both(hits, *ONE_PAIR)[0])
        if hits.documents:
            shared = np.intersect1d(hits.documents.row(0), hits.documents.row(1))
            sizes = self.index.documents[shared + 1] - self.index.documents[shared]
            shortest = shared[best(-sizes, 8)].tolist()
            evidence = [Evidence(self.index.label(document), 1 / both) for document in shortest]
        summary = (
            f"Of {self._total():,} documents, {hits.counts[0]:,} hold {a!r}, "
            f"{hits.counts[1]:,} hold {b!r}, and {both:,} hold both."
        )
        return Reasons(a, b, self.name, score, summary, evidence=evidence)

    def candidates(self, term: str, k: int) -> Sequence[str]:
        """Count the words of the term's documents or, if those are very many, of evenly spaced ones."""
        documents = None if self._ask else self.resolve([term]).documents
        if documents is None:
            return super().candidates(term, k)
        index, own = self.index, documents.ids
        begins, ends = (index.sentences.starts[index.documents[own + i]] for i in (0, 1))
        step = 1 + int((ends - begins).sum()) // TOKENS_SEARCHED
        size = int(index.common.max(initial=0)) + 1
        both = _document_counts(index.sentences.ids, begins[::step].copy(), ends[::step].copy(), size)[
            index.common
        ]
        scores = self._score(np.array(len(own)), index.document_counts[index.common], both * step)
        return self.best_words(scores, term, k if step == 1 else 10 * k)


class Ngd(HitMeasure):
    """One less the normalised Google distance of two terms' hit counts (Cilibrasi and Vitányi 2007).

    max(0, 1 - (ln max(ha, hb) - ln hab) / (ln M - ln min(ha, hb))), over M documents.
    """

    name = "ngd"

    def formula(self, fewer: Floats, more: Floats, both: Floats, total: Floats) -> Floats:
        return 1 - (more - both) / np.maximum(total - fewer, 1e-300)


class PmiIr(HitMeasure):
    """The pointwise mutual information of two terms' hit counts (Turney 2001).

    max(0, ln(hab M / (ha hb))), over M documents.
    """

    name = "pmi-ir"
    range: ClassVar[tuple[float, float]] = (0.0, float("inf"))

    def formula(self, fewer: Floats, more: Floats, both: Floats, total: Floats) -> Floats:
        return (both - fewer) + (total - more)


@kernel
def _distinct(listed: Ints) -> Ints:
    """A sorted list without its repeats."""
    size = min(1, len(listed))
    for i in range(1, len(listed)):
        listed[size] = listed[i]
        size += listed[i] != listed[size - 1]
    return listed[:size].copy()


@kernel
def _document_counts(tokens: Ints, begins: Ints, ends: Ints, size: int) -> Ints:
    """How many of the runs of tokens hold each term below `size`."""
    counts, last = np.zeros(size + 1, np.int32), np.zeros(size + 1, np.int32)
    for run in range(len(begins)):
        for i in range(np.uint64(begins[run]), np.uint64(ends[run])):
            term = np.uint32(min(tokens[i], size))
            counts[term] += last[term] != run + 1
            last[term] = run + 1
    return counts
