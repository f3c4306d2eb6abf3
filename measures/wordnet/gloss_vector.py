"""Terms compared by the words that occur with their glosses' words."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import Annotated, Any, Literal

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, WeightedRows, distinct, owners, stack, sums
from relatum.core.kernels import in_threads
from relatum.core.overlaps import row_overlaps
from relatum.core.progress import task
from relatum.graph.reading.meaning import LADDER
from relatum.graph.store.cache import CacheWriter
from relatum.graph.terms import synset_name
from relatum.graph.wordnet.glosses import GROUPS
from relatum.measures.explanation import Reasons
from relatum.measures.vectors import rows
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import Vectors, cosines, units
from relatum.measures.vectors.sparse import product
from relatum.measures.vectors.tables import table_name
from relatum.measures.wordnet.base import GlossMeasure

PART_WEIGHTS = (1.5, 1.0, 0.5)  # A synset's lemmas, its definition and its examples.
# Of a neighbour that is alone in its group. Each of n has this over the cube root of n.
NEIGHBOUR_WEIGHT = 0.6
LEAST_GLOSSES, SMOOTHING, WORD_CONTEXTS = 5, 0.75, 150
CLEAR_SENSE = 0.8  # A word with this prior for a synset stands for it.
POOL = 150


class GlossVector(GlossMeasure[Vectors], VectorMeasure):
    """The cosine of the co-occurrence vectors of two terms' glosses (Patwardhan and Pedersen 2006).

    A word's vector is its co-occurrence with other words over all glosses, as positive PMI or as counts
    (`weighting`). A synset's is the idf-weighted sum over the top `words` of its own and its neighbours'
    glosses. A term's is the sum over its senses, each times the root of its prior, cut to the `top` entries.
    """

    name = "gloss-vector"

    weighting: Literal["pmi", "counts"] = "pmi"
    top: Annotated[int, 1, 100_000] = 1_000
    words: Annotated[int, 1, 100_000] = 400

    def setup(self) -> None:
        super().setup()
        self._tables = cache(self._table)
        model = self.glosses.cached(f"vectors-2-{self.weighting}", self._build)
        self._near, self._bags, self._contexts = (
            model.load(name, WeightedRows) for name in ("near", "bags", "company")
        )

    @property
    def dimensions(self) -> int:
        return self.glosses.words.size

    def feature(self, dimension: int) -> tuple[str, str]:
        return self.glosses.words.at(dimension), ""

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        senses = self._weighted_senses(terms)
        return [
            self.of_synset(int(senses.row(i)[0][0])) if len(vector[0]) and synset_name(term) else vector
            for i, (term, vector) in enumerate(zip(terms, self._expand(senses).rows(), strict=True))
        ]

    def of_synset(self, node: int) -> Sparse:
        """The vector of one sense, without those of its words that often mean something else."""
        return self.of_senses(stack([(np.array([node]), np.ones(1))]), [self.ambiguous_words(node)]).row(0)

    def ambiguous_words(self, node: int) -> str:
        lemmas = self.glosses.wordnet.words_of(node)
        starts, ids, priors = self.glosses.wordnet.senses(lemmas)
        return " ".join(
            compress(lemmas, sums(owners(starts), priors * (ids == node), len(lemmas)) < CLEAR_SENSE)
        )

    def fit(self, senses: WeightedRows, others: WeightedRows, words: Sequence[str]) -> Floats:
        """The cosine of each of each word's senses with its row of other synsets. The word does not count."""
        if not len(senses.ids):
            return np.empty(0)
        used, row = np.unique(owners(senses.starts), return_inverse=True)
        each = [(senses.ids[i : i + 1], np.ones(1)) for i in range(len(row))]
        both = stack([*map(others.row, used.tolist()), *each])
        vectors = units([self.of_senses(both, [words[i] for i in (*used.tolist(), *used[row].tolist())])])
        places = np.arange(len(used), len(used) + len(row), dtype=np.int32)
        return np.nan_to_num(cosines(vectors, row.astype(np.int32), places, self.dimensions))

    def own_dimensions(self, terms: Sequence[str]) -> Ints:
        return self.glosses.terms(terms)

    def of_senses(self, senses: WeightedRows, left_out: Sequence[str] = ()) -> WeightedRows:
        """The vectors of terms with these senses and priors, each perhaps without some words."""
        return self._expand(senses._replace(weights=np.sqrt(senses.weights)), left_out)

    def _weighted_senses(self, terms: Sequence[str]) -> WeightedRows:
        senses = self.weighted_senses(terms, min(self.lookup, "inflected", key=LADDER.index))
        return senses._replace(weights=np.sqrt(senses.weights))

    def _expand(self, senses: WeightedRows, left_out: Sequence[str] = ()) -> WeightedRows:
        size = self.glosses.wordnet.names.size
        words = product(product(senses, self._near, size, size), self._bags, self.dimensions, self.words)
        if any(left_out):
            terms = {text: self.glosses.terms([text]).tolist() for text in {*left_out}}
            unwanted = [row << 32 | term for row, text in enumerate(left_out) for term in terms[text]]
            words = rows.kept(
                words, ~np.isin(owners(words.starts).astype(np.int64) << 32 | words.ids, unwanted)
            )
        return product(words, self._contexts, self.dimensions, self.top)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        explanation = super().explain(a, b, score)
        explanation.senses.extend(
            self.sense(term, node) for term in (a, b) for node in self.senses([term]).ids[:1].tolist()
        )
        return explanation

    def candidates(self, term: str, k: int) -> Sequence[str]:
        """A vector is nearly linear in the senses, so dot products follow from the transposed matrices."""
        vector, size = self.vectors([term])[0], self.dimensions
        for matrix in (self._contexts, self._bags, self._near, self._tables(self.forms_like(term))):
            dots = row_overlaps(matrix, vector, size)
            vector, size = (np.arange(len(dots)), dots), len(dots)
        return self.best_forms(dots, term, POOL + 2 * k)

    def _table(self, forms: Sequence[int]) -> WeightedRows:
        """The senses of each of the wordnet's `forms`, weighted to give a vector of unit length."""

        def lengths(start: int) -> Floats:
            vectors = self._expand(self._weighted_senses(terms[start : start + 256]))
            return np.sqrt(np.bincount(owners(vectors.starts), vectors.weights**2, len(vectors.starts) - 1))

        def build(out: CacheWriter) -> None:
            terms.extend(map(self.glosses.wordnet.forms.at, forms))
            with task("Preparing the search for nearest terms"):
                length = np.concatenate(in_threads(lengths, range(0, len(terms), 256)))
            senses = self._weighted_senses(terms)
            weights = senses.weights / np.where(length > 0, length, 1)[owners(senses.starts)]
            out.save("table", senses._replace(weights=weights.astype(np.float32)))

        terms: list[str] = []
        return self.glosses.cached(f"{table_name(self)}-from-{forms[0]}", build).load("table", WeightedRows)

    def _build(self, out: CacheWriter) -> None:
        from scipy.sparse import csr_array

        texts, neighbours, size = self.glosses.texts, self.glosses.neighbours, self.glosses.wordnet.names.size
        content = texts.ids >= self.glosses.stops
        used = distinct(owners(texts.starts)[content].astype(np.int64) * self.dimensions + texts.ids[content])
        parts, terms = np.divmod(used, self.dimensions)
        bags = csr_array((np.take(PART_WEIGHTS, parts % 3), (parts // 3, terms)), (size, self.dimensions))
        held = (bags > 0).astype(np.float64)
        frequencies = held.sum(axis=0)
        idf = np.log((size + 1) / np.maximum(frequencies, 1))
        out.save("bags", _unit_rows(WeightedRows(bags.indptr, bags.indices, bags.data * idf[bags.indices])))
        out.save("company", _unit_rows(self._weigh((held.T @ held).tocsr(), frequencies, idf)))
        group = owners(neighbours.starts) * len(GROUPS) + self.glosses.groups
        weights = np.where(self.glosses.groups == 0, 1, NEIGHBOUR_WEIGHT / np.cbrt(np.bincount(group)[group]))
        out.save("near", WeightedRows(*neighbours, weights.astype(np.float32)))

    def _weigh(self, counts: Any, frequencies: Floats, idf: Floats) -> WeightedRows:
        """Each word's strongest contexts, from how many glosses it shares with each."""
        least = min(LEAST_GLOSSES, 1 + self.glosses.wordnet.names.size // 10_000)
        counts.data[frequencies[counts.indices] < least] = 0
        counts.eliminate_zeros()
        counts.sort_indices()
        if self.weighting == "pmi":
            expected = counts.sum(axis=0) ** SMOOTHING
            shares = counts.data / counts.sum(axis=1)[owners(counts.indptr)]
            counts.data = np.maximum(np.log(shares * expected.sum() / expected[counts.indices]), 0)
            counts.eliminate_zeros()
        else:
            counts.data *= idf[counts.indices]
        return rows.merged(
            WeightedRows(counts.indptr.astype(np.int64), counts.indices, counts.data),
            self.dimensions,
            WORD_CONTEXTS,
        )


def _unit_rows(matrix: WeightedRows) -> WeightedRows:
    starts, ids, weights = rows.of_length(matrix, np.ones(len(matrix.starts) - 1))
    return WeightedRows(starts.astype(np.int64), ids.astype(np.int32), weights.astype(np.float32))
