"""Each of some terms to its best labels, to an ontology's concepts, or to the others of its list."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from relatum.core.arguments import check_k
from relatum.core.arrays import Floats, best
from relatum.core.errors import InputError, LimitError, choices
from relatum.core.progress import task
from relatum.graph.reading.meaning import LADDER, Lookup, allows
from relatum.graph.store.snapshot import Store
from relatum.measures import scoring
from relatum.measures.base import Measure
from relatum.measures.hybrid.hybrid import Hybrid
from relatum.measures.inputs import as_term, encode, listed
from relatum.tasks.label_scores import CELLS_AT_ONCE, LabelScores
from relatum.tasks.lookup import readings
from relatum.tasks.tags import LITERAL, Tag, TagReader, is_blank

if TYPE_CHECKING:
    import pyarrow as pa

MAX_LABELS = 200_000
TERMS_AT_ONCE, TABLE_CELLS = 8_000, 16_000_000
COLUMNS = ["label", "score", "status"]


class Match(NamedTuple):
    label: str | None
    score: float | None
    status: str
    description: str | None = None  # The label of a concept.


class Matcher:
    """`labels` is a list, or the name of an ontology. With `own`, they are the terms themselves."""

    def __init__(
        self,
        measure: Measure[Any],
        labels: Iterable[object] | str,
        k: int,
        threshold: float | None,
        *,
        own: bool = False,
    ) -> None:
        check_k(k)
        if threshold is not None and not (isinstance(threshold, Real) and threshold == threshold):
            raise InputError(f"`threshold=` is a number, not {threshold!r}.")
        self._measure, self._k, self._threshold = measure, k, -np.inf if threshold is None else threshold
        self._lookup: Lookup = measure.options.get("lookup", "exact")
        self._descriptions: dict[str, str] = {}
        if isinstance(labels, str):
            self._names, texts, self._descriptions = _concepts(measure.store, labels)
            texts = texts if isinstance(measure, Hybrid) else self._names
        else:
            counts = Counter(term for term in map(as_term, listed(labels)) if not is_blank(term))
            self._names = texts = [*counts]
        if len(texts) > MAX_LABELS:
            raise LimitError(f"`match` takes at most {MAX_LABELS:,} labels, not {len(texts):,}.")
        if not texts and not own:
            raise InputError(
                "There are no labels to match to. Leave `labels=` out to match a list with itself."
            )
        # A term that stands twice in its list is its own duplicate.
        self._itself = {term: i for i, term in enumerate(texts) if counts[term] == 1} if own else {}
        self._per_name = max(Counter(self._names).values(), default=1)
        self._texts, self._tags = texts, TagReader(measure.store, measure.options.get("lang"))
        self._scores = None
        if isinstance(measure, Hybrid):
            self._scores = LabelScores(measure, self._tags.read(texts, self._lookup if own else "guessed"))
        self.columns = COLUMNS + ["description"] * isinstance(labels, str)

    def match(self, terms: Sequence[object]) -> list[list[Match]]:
        """For each term its best labels, the best first; or one match with no label."""
        (distinct, codes), found = encode(terms), list[list[Match]]()
        step = min(
            TERMS_AT_ONCE, max(2 * TABLE_CELLS // (len(self._scores.units) + 1 if self._scores else 1), 200)
        )
        for start in range(0, len(distinct), step):
            some = distinct[start : start + step]
            statuses, rows = self._by_words(some, self._scores) if self._scores else self._whole(some)
            found += map(self._best, some, statuses, rows)
        return [found[code] for code in codes.tolist()]

    def _by_words(self, terms: Sequence[str], scores: LabelScores) -> tuple[list[str], Iterator[Floats]]:
        tags = self._tags.read(terms, self._lookup, () if self._itself else scores.units)
        wholes = [tag.text if _is_whole(tag) else "" for tag in tags]
        read = readings(Hybrid.of(self._measure.store, lookup="guessed"), wholes)
        statuses = [
            max(tag.status, reading.status if whole else "guessed", key=LADDER.index)
            for tag, whole, reading in zip(tags, wholes, read, strict=True)
        ]
        tags = [
            tag if allows(self._lookup, status.replace("unknown", "guessed")) else Tag("", {})
            for tag, status in zip(tags, statuses, strict=True)
        ]
        return statuses, chain.from_iterable(scores.blocks(tags))

    def _whole(self, terms: Sequence[str]) -> tuple[list[str], Iterator[Floats]]:
        """By any other measure, which gives each pair its own score."""
        terms = ["" if is_blank(term) else term for term in terms]
        step = 8 * CELLS_AT_ONCE // (len(self._texts) + 1)
        statuses = (
            [reading.status for reading in readings(self._measure, terms)]
            if "lookup" in self._measure.options
            else ["exact"] * len(terms)
        )
        blocks = (
            scoring.matrix(self._measure, terms[i : i + step], self._texts)
            for i in range(0, len(terms), step)
        )
        return statuses, chain.from_iterable(blocks)

    def _best(self, term: str, status: str, scores: Floats) -> list[Match]:
        if np.isnan(scores).all():
            return [Match(None, None, "unknown")]
        scores = np.nan_to_num(scores, nan=-np.inf)
        if term in self._itself:
            scores[self._itself[term]] = -np.inf
        top = [int(scores.argmax())] if self._k == 1 else best(scores, self._k * self._per_name).tolist()
        found, read = dict[str, Match](), status.replace("unknown", "guessed")  # By its spelling alone.
        read = "exact" if read == "guessed" and scores[top[0]] > 1 - 1e-9 else read  # The labels list it.
        for i in top:
            if scores[i] >= self._threshold and scores[i] not in (0, -np.inf):
                name = self._names[i]
                found.setdefault(name, Match(name, float(scores[i]), read, self._descriptions.get(name)))
        return [*found.values()][: self._k] or [Match(None, None, status)]


def match(
    measure: Measure[Any],
    terms: Iterable[object],
    labels: Iterable[object] | str | None,
    k: int,
    threshold: float | None,
) -> "pa.Table":
    import pyarrow as pa

    terms = listed(terms)
    matcher = Matcher(measure, terms if labels is None else labels, k, threshold, own=labels is None)
    rows = []
    with task("Matching", len(terms)) as advance:
        for start in range(0, len(terms), 4 * TERMS_AT_ONCE):
            some = terms[start : start + 4 * TERMS_AT_ONCE]
            for term, found in zip(some, matcher.match(some), strict=True):
                text = term if isinstance(term, str) else as_term(term) or None
                rows += [(text and text.encode(errors="replace").decode(), *one) for one in found]
            advance(len(some))
    names = ["term", *matcher.columns]
    return pa.table(
        {
            name: pa.array([row[i] for row in rows], pa.float64() if name == "score" else pa.string())
            for i, name in enumerate(names)
        }
    )


def _is_whole(tag: Tag) -> bool:
    """Whether a source may have the text as one entry."""
    return tag.text in tag.units or sum(unit[0] != LITERAL for unit in tag.units) == 1


def _concepts(store: Store, name: str) -> tuple[list[str], list[str], dict[str, str]]:
    """Each label and synonym of an ontology, after the name of its concept; and each concept's label."""
    if name not in store.named("ontology"):
        raise InputError(
            f"Give a list of labels, or the name of an ontology, not {name!r}. "
            + choices(name, store.named("ontology"))
        )
    rows = store.source(f"ontology:{name}").table("Concept", "name", "label", "synonyms").to_pylist()
    labels = {row["name"]: row["label"] or row["name"].partition(":")[2] for row in rows}
    texts = [*labels.items(), *((row["name"], text) for row in rows for text in row["synonyms"] or ())]
    return [concept for concept, _ in texts], [text for _, text in texts], labels
