"""Scoring terms against labels word by word: how well each side's words are met by the other's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import (
    Bools,
    Floats,
    Ints,
    WeightedRows,
    enumerate_distinct,
    offsets,
    owners,
    select,
    sums,
)
from relatum.core.kernels import in_threads
from relatum.core.progress import task
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.wording import as_typed
from relatum.graph.wordnet.guessing import rarity
from relatum.measures import scoring
from relatum.measures.hybrid.hybrid import Hybrid
from relatum.measures.hybrid.pretrained import Pretrained
from relatum.measures.vectors.coverage import best_in_each, weighted_means
from relatum.tasks.tags import LITERAL, Tag
from relatum.text.forms import base_forms

# The share of the score that says how well the term's words are met. The rest is the label's.
TERM_SIDE = 0.56
RARITY, SHARED = 0.25, 0.48  # A unit weighs its rarity to this power, over its count of labels to that.
LABEL_HEAD = 0.75  # The last word of a label is often a filler, such as "supplies".
NEAR_SPELLING, SHORTEST_NEAR = 0.9, 5
MANY_UNITS = 3_000  # The vectors of more take some seconds to make.
CELLS_AT_ONCE = 1 << 20


class Side(NamedTuple):
    units: list[str]
    rows: WeightedRows


class LabelScores:
    """A term's scores depend on the labels, but not on the other terms."""

    def __init__(self, hybrid: Hybrid, labels: Sequence[Tag]) -> None:
        store = hybrid.store
        self._reader = store.view(Reader)
        self._pretrained = store.view(Pretrained) if hybrid.has_model else None
        self._graph = Hybrid.of(
            store,
            **hybrid.given | {"lookup": "guessed", "lang": None} | ({"model": 0} if hybrid.has_model else {}),
        )
        self._counts = Counter(chain.from_iterable(tag.units for tag in labels))
        self._labels = self._side(labels, LABEL_HEAD)
        self._vectors = self._pretrained and self._pretrained.of_texts(self._wordings(labels))
        self._is_new = True
        self._by_form: dict[str, list[int]] = {}
        for column, unit in enumerate(self._labels.units):
            for form in _forms(unit):
                self._by_form.setdefault(form, []).append(column)

    @property
    def units(self) -> Counter[str]:
        return self._counts

    def blocks(self, tags: Sequence[Tag]) -> Iterator[Floats]:
        """The rows of some terms at a time, in order. A term of which nothing is known has NaN."""
        terms = self._side(tags, 1.0)
        table, known = self._table(terms.units)
        is_read = sums(owners(terms.rows.starts), known[terms.rows.ids], len(tags)) > 0
        vectors = self._pretrained and self._pretrained.of_texts(self._wordings(tags))
        for i in np.flatnonzero(~is_read).tolist() if self._pretrained else ():
            is_read[i] = self._reader.read([tags[i].text])[0].status != "unknown"
        step = max(CELLS_AT_ONCE // max(len(self._labels.rows.starts), len(self._labels.units)), 1)

        def block(first: int) -> Floats:
            some = np.arange(first, min(first + step, len(tags)))
            scores = self._met(table, terms.rows, some)
            if self._pretrained and vectors and self._vectors:
                modelled = self._pretrained.across(vectors, some, self._vectors)
                weight = self._pretrained.text_skill(short=True)
                scores = np.where(np.isnan(modelled), scores, (scores + weight * modelled) / (1 + weight))
            return np.where(is_read[some, None], np.minimum(scores, 1), np.nan)

        for first in range(0, len(tags), 4 * step):
            yield from in_threads(block, range(first, min(first + 4 * step, len(tags)), step))

    def _met(self, table: Floats, terms: WeightedRows, some: Ints) -> Floats:
        labels, (starts, places) = self._labels.rows, select(terms.starts, some)
        own, codes = np.unique(terms.ids[places], return_inverse=True)
        table, codes = table[own], codes.astype(np.int32)
        in_labels = np.empty((len(own), len(labels.starts) - 1))
        in_terms = np.empty((table.shape[1], len(some)))
        best_in_each(table, labels.starts, labels.ids, in_labels)
        best_in_each(np.ascontiguousarray(table.T), starts, codes, in_terms)
        forward = weighted_means(starts, codes, terms.weights[places], in_labels)
        return TERM_SIDE * forward + (1 - TERM_SIDE) * weighted_means(*labels, in_terms).T

    def _table(self, units: Sequence[str]) -> tuple[Floats, Bools]:
        """How related each unit is to each of the labels', and whether it is anything to any."""
        from rapidfuzz import distance, process

        theirs = self._labels.units
        meant = [["" if unit[0] == LITERAL else unit for unit in side] for side in (units, theirs)]
        with (
            task("Comparing with the labels") if self._is_new and len(theirs) > MANY_UNITS else nullcontext()
        ):
            table, self._is_new = scoring.matrix(self._graph, *meant), False
        unknown = [
            i
            for i in np.flatnonzero(np.isnan(table).all(axis=1)).tolist()
            if len(meant[0][i]) >= SHORTEST_NEAR
        ]
        np.nan_to_num(table, copy=False)
        slips = process.cdist(
            [units[i] for i in unknown], meant[1], scorer=distance.OSA.distance, score_cutoff=1, dtype=np.int8
        )
        table[unknown] = NEAR_SPELLING * (slips <= 1)
        for row, unit in enumerate(units):
            table[
                row,
                [
                    column
                    for form in _forms(unit)
                    for column in self._by_form.get(form, ())
                    if form in (unit, theirs[column])
                ],
            ] = 1
        return table, np.asarray(table.any(axis=1))

    def _side(self, tags: Sequence[Tag], head: float) -> Side:
        units, codes = enumerate_distinct([unit for tag in tags for unit in tag.units])
        starts = offsets([len(tag.units) for tag in tags])
        weights = np.array([max(self._counts[unit], 1) for unit in units], np.float64) ** -SHARED
        if self._reader.wordnet:
            weights *= rarity(self._reader.wordnet, units) ** RARITY
        own = [
            weight * (head if tag.text.endswith(f" {unit}") else 1)
            for tag in tags
            for unit, weight in tag.units.items()
        ]
        return Side(units, WeightedRows(starts, codes, weights[codes] * own))

    def _wordings(self, tags: Sequence[Tag]) -> list[str]:
        return [as_typed(self._reader, tag.text) for tag in tags]


def _forms(unit: str) -> list[str]:
    """A plural meets its singular, whether or not a source knows either."""
    return [unit, *(base_forms(unit, "n") if len(unit) > 3 and unit[0] != LITERAL else ())]
