"""Measures that are the cosine of two sparse vectors."""

from collections.abc import Callable, Iterable, Sequence

from relatum.core.arrays import NOTHING, Floats, Ints, Sparse
from relatum.graph.store.snapshot import Store
from relatum.measures.base import Measure
from relatum.measures.explanation import Evidence, Reasons
from relatum.measures.reading import limited
from relatum.measures.vectors.cosine import Vector, Vectors, cosines, join, shared, unit
from relatum.measures.vectors.memory import VectorCache
from relatum.measures.vectors.spool import Spool


class VectorMeasure(Measure[Vectors]):
    """The cosine of vectors. A subclass gives `dimensions`, `vectors` and `feature`."""

    terms_at_once = 12_000

    def __init__(self, store: Store, /, **options: object) -> None:
        super().__init__(store, **options)
        self.cache = VectorCache(self.store, lambda terms: map(unit, self.vectors(terms)))

    @property
    def dimensions(self) -> int:
        raise NotImplementedError

    def vectors(self, terms: Sequence[str]) -> Sequence[Sparse]:
        """The vectors of a few terms, empty for an unknown one. Several threads call this at once."""
        raise NotImplementedError

    def feature(self, dimension: int) -> tuple[str, str]:
        """A dimension's label and description, for explanations."""
        raise NotImplementedError

    def room(self, terms: Sequence[str]) -> int:
        return min(self.terms_at_once, self.cache.room(terms))

    def resolve(self, terms: Sequence[str]) -> Vectors:
        return join(self.cache.get(terms))

    def spooled(self, blocks: Iterable[Sequence[str]]) -> Callable[[Sequence[int]], Vectors]:
        spool = Spool()
        for terms in blocks:
            spool.add(self.resolve(terms))
        return spool.read

    def compare(self, resolved: Vectors, left: Ints, right: Ints) -> Floats:
        return limited(cosines(resolved, left, right, self.dimensions), resolved.limits, left, right)

    def grid(self, resolved: Vectors, rows: Ints, columns: Ints) -> Floats:
        return VectorMeasure.compare(self, resolved, rows[:, None], columns)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        u, v = self.cache.get((a, b))
        return self._reasons(a, b, score, u, v, self.own_dimensions((a, b)))

    def explain_texts(self, a: str, b: str, score: float) -> Reasons:
        vectors = self.resolve_texts((a, b))
        return self._reasons(a, b, score, vectors.at(0), vectors.at(1), NOTHING[0])

    def own_dimensions(self, terms: Sequence[str]) -> Ints:
        """The dimensions that stand for the terms themselves, and so are no reason."""
        return NOTHING[0]

    def _reasons(self, a: str, b: str, score: float, u: Vector, v: Vector, own: Ints) -> Reasons:
        dimensions, products = shared(u, v)
        evidence, scale = [], score / products.sum() if len(products) else 0.0
        for i in _first_others(dimensions, own, 8):
            label, description = self.feature(int(dimensions[i]))
            evidence.append(Evidence(label, float(products[i] * scale), description))
        summary = "The score is a sum over all that the two share; these add most."
        return Reasons(a, b, self.name, score, summary if evidence else "", evidence=evidence)


def _first_others(dimensions: Ints, own: Ints, count: int) -> list[int]:
    """The first places whose dimension is not among `own`."""
    left_out = set(own.tolist())
    return [
        i for i, found in enumerate(dimensions[: count + len(left_out)].tolist()) if found not in left_out
    ][:count]
