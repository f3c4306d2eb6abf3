"""Sets as terms, for any measure: the scores of two sets' members, combined into one."""

import re
import typing
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Rows, enumerate_distinct, offsets, owners, select
from relatum.core.kernels import kernel
from relatum.graph.concepts.items import Items, find_items
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_qualified
from relatum.measures import tiling
from relatum.measures.base import PAIRS_AT_ONCE, Combine, Measure, Prior, no_prior
from relatum.measures.explanation import Evidence, Reasons
from relatum.measures.inputs import members_of

R = TypeVar("R")

COMBINES: tuple[str, ...] = typing.get_args(Combine)
BMA, BALANCED, FORWARD, MAX, MEAN = range(len(COMBINES))
MATCHES_SHOWN = 40
MOST_AGAINST_ALL = 500  # The members whose scores with every familiar word are held at once.


class Wrapper(Measure[R]):
    """A measure that runs another, and stands for it."""

    def __init__(self, base: Measure[Any]) -> None:
        self.store, self.base, self.given = base.store, base, base.given
        self.symmetric = base.symmetric and base.combine != "forward"
        vars(self).update(name=base.name, needs=base.needs)

    @property
    def options(self) -> dict[str, Any]:
        return self.base.options

    def suggest(self, term: str) -> list[str]:
        return self.base.suggest(term)

    def hint(self, term: str) -> str:
        return "A set needs at least one term." if term == "{}" else self.base.hint(term)


class Members(NamedTuple):
    """Each term's members, as places in `terms`."""

    terms: list[str]
    rows: Rows


Resolved = Members | Callable[[Ints, Ints], Floats]


class Combined(Wrapper[Resolved]):
    """`store.view(Combined, measure)`. An item is the set of its concepts, and any other term a set of one.

    A member that has no score with any member of the other set, as across GO's branches, does not count.
    """

    def __init__(self, store: Store, base: Measure[Any]) -> None:
        super().__init__(base)
        self._how = COMBINES.index(base.combine)

    def members(self, terms: Sequence[str]) -> Members:
        members = [*map(members_of, terms)]
        distinct, codes = enumerate_distinct([*chain.from_iterable(members)])
        rows = Rows(offsets([*map(len, members)]), codes)
        if (found := find_items(self.store, distinct)).max(initial=-1) < 0:
            return Members(distinct, rows)
        items = self.store.view(Items)
        inner = [
            items.members(item) if item >= 0 else [term] for term, item in zip(distinct, found, strict=True)
        ]
        whole = [sorted({*chain(*(inner[code] for code in rows.row(i).tolist()))}) for i in range(len(terms))]
        distinct, codes = enumerate_distinct([*chain.from_iterable(whole)])
        return Members(distinct, Rows(offsets([*map(len, whole)]), codes))

    def resolve(self, terms: Sequence[str]) -> Resolved:
        if scorer := self.base.set_scorer(terms):
            return scorer
        distinct, (starts, codes) = members = self.members(terms)
        kept = self._known(members)[owners(starts)]  # A set with an unknown member has no score.
        return Members(distinct, Rows(offsets(kept)[starts], codes[kept]))

    def compare(self, resolved: Resolved, left: Ints, right: Ints) -> Floats:
        if not isinstance(resolved, Members):
            return resolved(left, right)
        scores, sizes = np.empty(len(left)), np.diff(resolved.rows.starts)
        for span in _spans(sizes[left] * sizes[right]):
            down, across = sizes[left[span]], sizes[right[span]]
            cells = _member_pairs(*resolved.rows, left[span], right[span], int(down @ across))
            _of_blocks(tiling.pairs(self.base, resolved.terms, *cells), down, across, self._how, scores[span])
        return scores

    def grid(self, resolved: Resolved, rows: Ints, columns: Ints) -> Floats:
        if not isinstance(resolved, Members):
            return super().grid(resolved, rows, columns)
        scores, sizes = np.empty((len(rows), len(columns))), np.diff(resolved.rows.starts)
        others, across = _among_themselves(resolved.rows, columns)
        for span in _spans(sizes[rows] * (len(others) // 4 + 1)):
            own, down = _among_themselves(resolved.rows, rows[span])
            terms, codes = enumerate_distinct([resolved.terms[i] for i in (*own.tolist(), *others.tolist())])
            table = tiling.grid(self.base, terms, codes[: len(own)], codes[len(own) :])
            _of_table(table, *down, *across, self._how, scores[span])
        return scores

    def known(self, terms: Sequence[str]) -> Bools:
        return self._known(self.members(terms))

    def _known(self, members: Members) -> Bools:
        (starts, codes), known = members.rows, self.base.known(self.base.respell(members.terms))
        unknown = offsets(~known[codes])[starts]
        return np.asarray((unknown[1:] == unknown[:-1]) & (starts[1:] > starts[:-1]))

    def explain(self, a: str, b: str, score: float) -> Reasons:
        """Each member of `a` with its best match in `b`, the best first."""
        terms, rows = self.members((a, b))
        own, others = rows.row(0), rows.row(1)
        table, evidence = np.nan_to_num(tiling.grid(self.base, terms, own, others), nan=-np.inf), []
        for i in np.argsort(-table.max(axis=1), kind="stable")[:MATCHES_SHOWN].tolist():
            if (value := float(table[i].max())) > -np.inf:
                ties = others[table[i] == value]
                pair = terms[own[i]], terms[own[i] if own[i] in ties else ties[0]]
                first, second = self.base.respell(pair)
                names, why = [*map(self._readable, pair)], self.base.explain(first, second, value).summary
                note = "in both" if names[0] == names[1] else re.sub(r" \(\d+ edges apart.*", "", why)
                evidence.append(Evidence(" ~ ".join(names), value, note))
        summary = f"Of the first's {len(own)} terms, these match best among the second's {len(others)}."
        return Reasons(a, b, self.name, score, summary, evidence=evidence)

    def _readable(self, term: str) -> str:
        ontologies = self.store.view(Reader).ontologies
        nodes = ontologies.senses([term]).ids.tolist() if ontologies and is_qualified(term) else []
        return (ontologies and len(nodes) == 1 and ontologies.describe(nodes[0])) or term

    def familiar(
        self, terms: Sequence[str], k: int, prior: Prior, combine: Callable[[Floats], Floats]
    ) -> Mapping[str, float | None] | None:
        def of_members(table: Floats) -> Floats:
            (down, across), scores = table.shape, np.empty((1, table.shape[1]))
            whole = Rows(offsets([down]), np.arange(down))
            each = Rows(np.arange(across + 1), np.arange(across))
            _of_table(table, *whole, *each, self._how, scores)
            return combine(scores)

        members = self.base.respell(self.members(terms).terms)
        return self.base.familiar(members, k, prior, of_members) if len(members) <= MOST_AGAINST_ALL else None

    def candidates(self, term: str, k: int) -> Sequence[str]:
        return self.shortlist(term, k, no_prior)

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        members = self.base.respell(self.members([term]).terms)
        return [*chain.from_iterable(self.base.shortlist(member, k, prior) for member in members)]


def _spans(costs: Ints) -> list[slice]:
    """Runs whose costs add up to about `PAIRS_AT_ONCE`."""
    cuts = np.flatnonzero(np.diff(costs.cumsum() // PAIRS_AT_ONCE)) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(costs)])]


def _among_themselves(rows: Rows, chosen: Ints) -> tuple[Ints, Rows]:
    """The distinct members of some sets, and those sets as places among them."""
    starts, places = select(rows.starts, chosen)
    distinct, codes = np.unique(rows.ids[places], return_inverse=True)
    return distinct, Rows(starts, codes)


@kernel
def from_best_matches(
    how: int, forward: float, rows: int, backward: float, columns: int, top: float
) -> float:
    """From each side's sum and count of best matches, and the best of all."""
    if rows == 0:
        return np.nan
    if how == BMA:
        return (forward + backward) / (rows + columns)
    if how == BALANCED:
        return (forward / rows + backward / columns) / 2
    return forward / rows if how == FORWARD else top


@kernel
def _of_side(block: Floats) -> tuple[float, int, float, float]:
    """The sum and count of the rows' best scores, the best of all, and the mean of all."""
    bests, rows, top, total, count = 0.0, 0, -np.inf, 0.0, 0
    for i in range(block.shape[0]):
        best = -np.inf
        for j in range(block.shape[1]):
            if block[i, j] == block[i, j]:
                best, total, count = max(best, block[i, j]), total + block[i, j], count + 1
        if best > -np.inf:
            bests, rows, top = bests + best, rows + 1, max(top, best)
    return bests, rows, top, total / count


@kernel
def _of_block(block: Floats, how: int) -> float:
    """The mean is summed both ways, so that it is symmetric to the last bit."""
    (forward, rows, top, mean), (backward, columns, _, again) = _of_side(block), _of_side(block.T)
    return (
        (mean + again) / 2 if how == MEAN else from_best_matches(how, forward, rows, backward, columns, top)
    )


@kernel
def _member_pairs(starts: Ints, codes: Ints, left: Ints, right: Ints, count: int) -> tuple[Ints, Ints]:
    first, second, at = np.empty(count, np.int32), np.empty(count, np.int32), 0
    for n in range(len(left)):
        for i in range(starts[left[n]], starts[left[n] + 1]):
            for j in range(starts[right[n]], starts[right[n] + 1]):
                first[at], second[at], at = codes[i], codes[j], at + 1
    return first, second


@kernel
def _of_blocks(cells: Floats, down: Ints, across: Ints, how: int, scores: Floats) -> None:
    at = 0
    for n in range(len(down)):
        scores[n] = _of_block(cells[at : at + down[n] * across[n]].reshape(down[n], across[n]), how)
        at += down[n] * across[n]


@kernel
def _of_table(
    table: Floats, tops: Ints, rows: Ints, lefts: Ints, columns: Ints, how: int, scores: Floats
) -> None:
    for a in range(len(tops) - 1):
        for b in range(len(lefts) - 1):
            block = np.empty((tops[a + 1] - tops[a], lefts[b + 1] - lefts[b]))
            for i in range(block.shape[0]):
                for j in range(block.shape[1]):
                    block[i, j] = table[rows[tops[a] + i], columns[lefts[b] + j]]
            scores[a, b] = _of_block(block, how)
