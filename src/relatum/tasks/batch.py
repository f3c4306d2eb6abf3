"""Scoring a file of pairs, a chunk at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, compress, islice
from typing import Any

import numpy as np

from relatum.files.pairs import PairFile
from relatum.measures import scoring
from relatum.measures.base import Measure
from relatum.tasks.cluster import scores_on_cluster
from relatum.tasks.lookup import Reading, doubtful

PAIRS_AT_ONCE = 200_000
TERMS_KEPT = 1_000_000

Pairs = list[tuple[str, str]]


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

    def chunks(self) -> Iterator[Iterator[tuple[object, ...]]]:
        return map(self._chunk, self._file.table.chunks(PAIRS_AT_ONCE))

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

    def _chunk(self, rows: list[list[str]]) -> Iterator[tuple[object, ...]]:
        file = self._file
        pairs = list(map(file.pair, rows))
        cells = list(zip(*rows, strict=True))
        others = [cells[column] for column in file.others]
        self._pairs += len(pairs)
        self._incomplete += len(pairs) - sum(map(all, pairs))
        by_measure = [
            zip(
                cells[file.a],
                cells[file.b],
                [name] * len(pairs),
                self._scores(pairs, name),
                *others,
                strict=True,
            )
            for name in self._measures
        ]
        return chain.from_iterable(zip(*by_measure, strict=True))

    def _scores(self, pairs: Pairs, name: str) -> list[float]:
        measure, flat = self._measures[name], [*chain.from_iterable(pairs)]
        if self._texts:
            of_texts = scoring.text_scores(measure, flat)
            self._unscored[name] += int(np.isnan(of_texts).sum())
            return [*of_texts.tolist()]
        scores = (
            scores_on_cluster(measure, flat, self._cluster)
            if self._cluster
            else scoring.scores(measure, flat)
        )
        unscored = np.isnan(scores)
        self._unscored[name] += int(unscored.sum())
        terms = [term for term in dict.fromkeys(chain.from_iterable(compress(pairs, unscored))) if term]
        unknown = dict.fromkeys(compress(terms, ~scoring.known(measure, terms)), "")
        found = [Reading(term, "unknown", "", []) for term in unknown]
        for reading in (
            *found,
            *doubtful(measure, [term for term in dict.fromkeys(flat) if term not in unknown]),
        ):
            if len(kept := self._doubtful[name, reading.status]) <= TERMS_KEPT:
                kept[reading.term] = reading.form
        values: list[float] = scores.tolist()
        return values


def some_terms(forms: Mapping[str, str], status: str) -> str:
    """How many terms have a status, with the first few and what they are read as."""
    count = f"over {TERMS_KEPT:,}" if len(forms) > TERMS_KEPT else f"{len(forms):,}"
    first = (repr(term[:40]) + f" as {form[:40]!r}" * bool(form) for term, form in islice(forms.items(), 5))
    examples = ", ".join(first) + ", ..." * (len(forms) > 5)
    return f"{count} {status} term{'s' * (len(forms) != 1)}{f' ({examples})' if forms else ''}"
