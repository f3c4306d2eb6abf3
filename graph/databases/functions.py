"""Cypher's `relatedness` functions. Ladybug calls them a row at a time, but pairs score far faster together.

So once a query has asked for many scores, the pairs that follow are only noted, and the query is run again
when they have been scored. It is read-only, and only a run in which every answer was true is returned.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from relatum.core.errors import RelatumError

T = TypeVar("T")
Call: TypeAlias = tuple[str, str, str | None]  # Two terms, and a measure or None for the default.
Scorer: TypeAlias = Callable[[Sequence[Call]], list[float]]

NAMES = ("relatedness", "relatedness_by")
SINGLES = 50
# How many pairs each run may note. After the last, or in a query that never asks the same twice, each is
# scored as it comes. So a query that stops early wastes no more than a few times its work.
NOTED = (500, 2_000, 8_000, 32_000, 128_000, 512_000, 1_000_000)


class Scores:
    """Those of one query."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer, self._known, self._noted = scorer, dict[Call, float](), dict[Call, None]()
        self._singles, self._room = SINGLES, 0
        self._error: RelatumError | None = None

    def get(self, call: Call) -> float | None:
        if (score := self._known.get(call)) is None:
            if self._singles <= 0 < self._room:
                self._noted[call] = None
                if len(self._noted) >= self._room:
                    raise InterruptedError
                return None
            try:
                self._singles, (score,) = self._singles - 1, self._scorer([call])
            except RelatumError as error:
                self._error = error
                raise
            if self._room:
                self._known[call] = score
        return score if score == score else None

    def answer(self, run: Callable[[], T]) -> T:
        for room in (*NOTED, 0):
            self._room = room
            try:
                result = run()
            except RuntimeError:
                if self._error:
                    raise self._error from None
                if not self._noted:
                    raise
            if not self._noted:
                break
            self._known.update(zip(self._noted, self._scorer([*self._noted]), strict=True))
            self._noted.clear()
        return result
