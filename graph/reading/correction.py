"""Correcting a word's spelling, to the likeliest one that a source knows."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from relatum.core.arrays import Floats
from relatum.text.spelling import edits

SHORTEST = 4
SHORTEST_FOR_TWO_SLIPS = 7
# People seldom get the first letter wrong, or slip twice in a word that is not long, so only a word this
# familiar is reached that way.
EVERYDAY, LONG = -1.0, 9
SLIP = 6.0  # What a slip of cost 1 takes off a word's log-odds.


class Speller:
    """`familiarity` gives the log-odds that people use each of some strings, and -inf for an unknown one."""

    def __init__(
        self, familiarity: Callable[[list[str]], Floats], vocabulary: Callable[[], list[str]]
    ) -> None:
        self._familiarity, self._vocabulary = familiarity, vocabulary

    def correct(self, text: str) -> str:
        """The best string one slip away or, failing that, two; "" if there is none."""
        if not SHORTEST <= len(text) <= 60 or not text.replace(" ", "").replace("-", "").isalpha():
            return ""
        return self._best(text, edits(text)) or (
            self._best(text, self._two_slips(text)) if len(text) >= SHORTEST_FOR_TWO_SLIPS else ""
        )

    @cached_property
    def _by_initial_and_length(self) -> dict[tuple[str, int], list[str]]:
        groups = defaultdict(list)
        for word in self._vocabulary():
            groups[word[:1], len(word)].append(word)
        return groups

    def _two_slips(self, text: str) -> dict[str, float]:
        from rapidfuzz import distance, fuzz, process

        return {
            word: 5 - fuzz.ratio(text, word) / 20
            for length in range(len(text) - 2, len(text) + 3)
            for word, _, _ in process.extract(
                text,
                self._by_initial_and_length.get((text[0], length), []),
                scorer=distance.OSA.distance,
                score_cutoff=2,
                limit=None,
            )
        }

    def _best(self, typed: str, costs: Mapping[str, float]) -> str:
        texts = [text for text in costs if text == text.strip()]
        familiarity = self._familiarity(texts)
        most = 1.1 if len(typed) < LONG else np.inf
        unlikely = np.array([costs[text] >= (1 if text[0] != typed[0] else most) for text in texts], bool)
        familiarity[unlikely & (familiarity < EVERYDAY)] = -np.inf
        merits = familiarity - SLIP * np.array([costs[text] for text in texts])
        return texts[int(merits.argmax())] if np.isfinite(merits).any() else ""
