"""Scoring a file of pairs, a chunk at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, islice
from typing import Any

import numpy as np

from relatum.core.arrays import Floats, Ints, enumerate_distinct
from relatum.files.columns import Column, Columns
from relatum.files.pairs import PairFile
from relatum.measures import scoring
from relatum.measures.base import Measure
from relatum.tasks.cluster import scores_on_cluster
from relatum.tasks.lookup import Reading, doubtful

PAIRS_AT_ONCE = 200_000
TERMS_KEPT = 1_000_000


class Batch:
    """A row for each pair and measure, in the file's order and with its other columns."""

    def __init__(
        self,
        file: PairFile,
        measures: Mapping[str, Measure[Any]],
        cluster: str | None = None,
        *,
        texts: bool = False,
    ) -> None:
        self._texts = texts
        self._file, self._measures, self._cluster = file, measures, cluster
        self._pairs = self._incomplete = 0
        self._unscored: Counter[str] = Counter()
        # For each measure and status, the terms that have it, each with the form that it is read as.
        self._doubtful: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)

    @property
    def columns(self) -> list[str]:
        own = ["a", "b", "measure", "score"]
        return own + self._file.table.names(self._file.others, own)

    def chunks(self) -> Iterator[Columns]:
        return map(self._chunk, self._file.table.columns(PAIRS_AT_ONCE))

    def summary(self) -> list[str]:
        """For each measure, the pairs without a score, and the terms unknown, guessed or corrected."""
        lines = [f"Rows that lack a term, and so a score: {self._incomplete:,}."] * bool(self._incomplete)
        for name in self._measures:
            statuses = (
                s for s in ("unknown", "guessed", "corrected") if s == "unknown" or self._doubtful[name, s]
            )
            terms = "; ".join(some_terms(self._doubtful[name, status], status) for status in statuses)
            lines.append(
                f"{name}: scored {self._pairs - self._unscored[name]:,} of {self._pairs:,} pairs; {terms}."
            )
        return lines

    def _chunk(self, given: Columns) -> Columns:
        file, count = self._file, len(self._measures)
        a, b = given[file.a], given[file.b]
        terms, codes = enumerate_distinct([*map(file.term, (*a.values, *b.values))])
        left, right = codes[a.codes], codes[len(a.values) + b.codes]
        self._pairs += len(left)
        self._incomplete += int((a.equals("") | b.equals("")).sum())
        scores = np.column_stack([self._scores(terms, left, right, name) for name in self._measures])
        distinct, places = np.unique(scores.ravel(), return_inverse=True)
        names = Column([*self._measures], np.tile(np.arange(count), len(left)))
        a, b, *others = (
            given[i]._replace(codes=np.repeat(given[i].codes, count)) for i in (file.a, file.b, *file.others)
        )
        return Columns([a, b, names, Column(distinct.tolist(), places), *others])

    def _scores(self, terms: list[str], left: Ints, right: Ints, name: str) -> Floats:
        measure, flat = self._measures[name], Column(terms, np.column_stack([left, right]).ravel())
        if self._texts:
            scores = scoring.text_scores(measure, [*flat.cells()])
        elif self._cluster:
            scores = scores_on_cluster(measure, [*flat.cells()], self._cluster)
        else:
            scores = scoring.scores_at(measure, terms, left, right)
        self._unscored[name] += int(np.isnan(scores).sum())
        if not self._texts:
            unscored = dict.fromkeys(flat.codes.reshape(-1, 2)[np.isnan(scores)].ravel().tolist())
            self._note(name, terms, [terms[code] for code in unscored if terms[code]])
        return scores

    def _note(self, name: str, terms: Sequence[str], unscored: Sequence[str]) -> None:
        measure = self._measures[name]
        unknown = dict.fromkeys(compress(unscored, ~scoring.known(measure, unscored)))
        readings = [Reading(term, "unknown", "", []) for term in unknown]
        for reading in readings + doubtful(measure, [term for term in terms if term not in unknown]):
            if len(kept := self._doubtful[name, reading.status]) <= TERMS_KEPT:
                kept[reading.term] = reading.form


def some_terms(forms: Mapping[str, str], status: str) -> str:
    """How many terms have a status, with the first few and what they are read as."""
    count = f"over {TERMS_KEPT:,}" if len(forms) > TERMS_KEPT else f"{len(forms):,}"
    first = (repr(term[:40]) + f" as {form[:40]!r}" * bool(form) for term, form in islice(forms.items(), 5))
    examples = ", ".join(first) + ", ..." * (len(forms) > 5)
    return f"{count} {status} term{'s' * (len(forms) != 1)}{f' ({examples})' if forms else ''}"
