"""The base class of all measures."""

import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Literal, Self, TypeAlias, TypeVar, cast

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints
from relatum.core.errors import MeasureError, MissingSourceError, choices
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_page
from relatum.measures.explanation import Reasons
from relatum.measures.options import convert

R = TypeVar("R")

# For some terms, what `nearest` adds to each one's score as a share of it; -inf for those that it leaves out.
Prior: TypeAlias = Callable[[Sequence[str]], Floats]

Combine: TypeAlias = Literal["bma", "balanced", "forward", "max", "mean"]

PAIRS_AT_ONCE = 1 << 20
ONE_PAIR = np.zeros(1, np.int32), np.ones(1, np.int32)  # `left` and `right` for two resolved terms.


def no_prior(terms: Sequence[str]) -> Floats:
    return np.zeros(len(terms))


class Measure(Generic[R]):
    """One way to score terms. Subclass it, set `name`, and write `compare`.

    Options are annotated class attributes with defaults: `alpha: float = 0.2`. They may be bool, int,
    float, str, a Literal, a Callable, a union of these, or `Annotated[float, low, high]`. One instance
    serves many threads and calls.
    """

    name: ClassVar[str]
    range: ClassVar[tuple[float, float]] = (0.0, 1.0)
    needs: ClassVar[
        tuple[str, ...]
    ] = ()  # With default options: "wordnet", "wikipedia", "text" or "vectors".
    symmetric = True
    sets_only = False  # Whether even a single term is scored as a set.
    combine: Combine = "bma"  # How the scores of two sets' members make one.
    terms_at_once = 1 << 21  # The most that `resolve` is given; it bounds memory.

    def __init__(self, store: Store, /, **options: object) -> None:
        self.store, self.given = store, options
        types = {"combine": Combine, **self.option_types()}
        for key, value in options.items():
            if key not in types:
                raise MeasureError(f"The measure {self.name} has no option {key!r}. {choices(key, types)}")
            try:
                setattr(self, key, convert(value, types[key]))
            except ValueError as wanted:
                raise MeasureError(
                    f"The option {key} of {self.name} must be {wanted}, not {value!r}."
                ) from None
        self.setup()

    @classmethod
    def of(cls, store: Store, /, **options: object) -> Self:
        """The instance with these options that all users of this version of the store share."""
        if None in options.values():  # Passing a default of None must not make a second instance.
            options = {k: v for k, v in options.items() if v is not None or getattr(cls, k, 0) is not None}
        return cast("Self", store.view(_create, cls, frozenset(options.items())))

    @classmethod
    def option_types(cls) -> dict[str, Any]:
        hints = typing.get_type_hints(cls, include_extras=True)
        return {
            key: hint
            for key, hint in hints.items()
            if not hasattr(Measure, key)
            and key not in ("name", "store")
            and typing.get_origin(hint) is not ClassVar
        }

    @classmethod
    def describe(cls) -> dict[str, Any]:
        return {
            "name": cls.name,
            "range": list(cls.range),
            "needs": list(cls.needs),
            "documents": cls.resolve_texts is not Measure.resolve_texts,
            "options": {key: getattr(cls, key, None) for key in cls.option_types()},
            "summary": (cls.__doc__ or "").strip().partition("\n")[0],
        }

    @property
    def options(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in (*self.option_types(), *self.given)}

    def setup(self) -> None:
        """Check the options against each other and open the sources, so that errors come early."""
        for key in self.needs:
            if key != "text":
                self.store.source(key)
            elif not any("text" in source.counts for source in self.store.sources.values()):
                raise MissingSourceError("text")

    def respell(self, terms: Sequence[str]) -> Sequence[str]:
        """The terms as the other methods should get them. By default, as they were typed."""
        return terms

    def respell_texts(self, texts: Sequence[str]) -> Sequence[str]:
        """As `respell`, for documents."""
        return texts

    def room(self, terms: Sequence[str]) -> int:
        """How many terms like these `resolve` may be given at once."""
        return self.terms_at_once

    def resolve(self, terms: Sequence[str]) -> R:
        """Turn distinct terms into what `compare` works on: senses, vectors or, by default, themselves."""
        return cast(R, terms)

    def spooled(self, blocks: Iterable[Sequence[str]]) -> Callable[[Sequence[int]], R] | None:
        """Resolve each block once, to disk. The result gives some of them as `resolve` would, end to end."""
        return None

    def resolve_texts(self, texts: Sequence[str]) -> R:
        """As `resolve`, for documents."""
        raise MeasureError(
            f"The measure {self.name} compares terms, not documents. `relatum measures` shows which do."
        )

    def compare(self, resolved: R, left: Ints, right: Ints) -> Floats:
        """The float64 score of term `left[i]` with term `right[i]`, for each i; NaN where there is none."""
        raise NotImplementedError

    def grid(self, resolved: R, rows: Ints, columns: Ints) -> Floats:
        """Every row against every column. An override must give exactly the scores of `compare`."""
        scores = np.empty((len(rows), len(columns)))
        step = max(1, PAIRS_AT_ONCE // max(1, len(columns)))
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            flat = self.compare(resolved, np.repeat(some, len(columns)), np.tile(columns, len(some)))
            scores[start : start + step] = np.reshape(flat, (len(some), len(columns)))
        return scores

    def set_scorer(self, terms: Sequence[str]) -> "Callable[[Ints, Ints], Floats] | None":
        """A function that scores pairs of these sets whole, if that differs from `combine` or is quicker."""
        return None

    def known(self, terms: Sequence[str]) -> Bools:
        """Which terms the measure's sources know."""
        return np.ones(len(terms), bool)

    def suggest(self, term: str) -> list[str]:
        """Known terms that look like an unknown one."""
        return []

    def hint(self, term: str) -> str:
        """Why a term is unknown, if the cause is not its spelling."""
        lacks_wiki = is_page(term) and "wikipedia" not in self.store.sources
        return str(MissingSourceError("wikipedia")) if lacks_wiki else ""

    def explain(self, a: str, b: str, score: float) -> Reasons:
        """Why the known terms `a` and `b` have this score."""
        return Reasons(a, b, self.name, score)

    def explain_texts(self, a: str, b: str, score: float) -> Reasons:
        """Why two documents have this score."""
        return Reasons(a, b, self.name, score)

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        """As `candidates`, with enough for `k` among the terms whose `prior` is finite."""
        for width in (2 * k, 8 * k, 40 * k):
            found = self.candidates(term, width)
            if np.isfinite(prior(found)).sum() >= 4 * k or len(found) < width:
                break
        return found

    def familiar(
        self, terms: Sequence[str], k: int, prior: Prior, combine: Callable[[Floats], Floats]
    ) -> Mapping[str, float | None] | None:
        """As `shortlist`, among familiar terms, with the scores that are already known; None to search.

        `terms` are one term, or a set's members. `combine` makes one row of scores from theirs.
        """
        return None

    def candidates(self, term: str, k: int) -> Sequence[str]:
        """Terms of the same kind as `term` (words, synsets, articles) that should hold its `k` nearest."""
        raise MeasureError(
            f"The measure {self.name} cannot search by itself. Give the terms to search among."
        )


def _create(store: Store, kind: type[Measure[Any]], options: frozenset[tuple[str, object]]) -> Measure[Any]:
    return kind(store, **dict(options))
