"""Running text as tokens that know where they stand."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator

import numpy as np

from relatum.core.arrays import Ints
from relatum.text.forms import fold
from relatum.text.phrases import spot

PASSAGE = 5_000  # Characters. A text is read a passage at a time, so that time grows only with its length.

_TOKEN = re.compile(
    r"(?:[^\W\d_]\.){2,}|(?:[^\W_]|[\u0300-\u036f\u0900-\u0903\u093a-\u094f])+(?:\+\+|#(?!\w))?"
)
_IN_PHRASE = re.compile(r"[^\S\n]*\n?[^\S\n]*|[-‐‑'’]| ?& ?")
_SENTENCE_END = re.compile(r"[.!?…。]\W*\s|\n\s*\n")
_ABBREVIATIONS = {
    "mr",
    "mrs",
    "ms",
    "dr",
    "st",
    "prof",
    "gen",
    "sen",
    "rep",
    "gov",
    "lt",
    "col",
    "mt",
    "jr",
    "vs",
}
_BREAKS = [re.compile(pattern, re.DOTALL) for pattern in (r".*\n\s*\n", r".*[.!?。]\W*\s", r".*\s")]


def passages(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends: after a paragraph or a sentence, if there is one."""
    start = 0
    while len(text) - start > 1.5 * PASSAGE:
        ends = (
            found.end()
            for mark in _BREAKS
            if (found := mark.match(text, start + PASSAGE // 2, start + PASSAGE))
        )
        end = next(ends, start + PASSAGE)
        yield start, end
        start = end
    yield start, len(text)


class Passage:
    """`words` are in lower case, but for acronyms. A phrase stays within one of `clauses`."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.text, found = text, [*_TOKEN.finditer(text, start, end)]
        self.starts, self.ends = [token.start() for token in found], [token.end() for token in found]
        self.typed = [token[0] for token in found]
        # Capitals say nothing in a passage that is all in them.
        self.is_cased = not text[start:end].isupper()
        lower = {word for word in self.typed if word.islower() and len(word) > 3}
        self.is_titled = lower <= {"with", "from", "into", "over"}  # As a headline is.
        self.words = [
            word if self.is_cased and len(word) > 1 and word.isupper() else fold(word) for word in self.typed
        ]
        gaps = [text[a:b] for a, b in zip(self.ends, self.starts[1:], strict=False)]
        short = [
            gap == ". " and (len(word) == 1 or word in _ABBREVIATIONS)
            for word, gap in zip(self.words, gaps, strict=False)
        ]
        ends = [not own and bool(_SENTENCE_END.search(gap)) for own, gap in zip(short, gaps, strict=True)]
        breaks = [not own and not _IN_PHRASE.fullmatch(gap) for own, gap in zip(short, gaps, strict=True)]
        self.sentences = np.cumsum([0, *ends])[: len(found)]
        self.clauses = np.cumsum([0, *breaks])[: len(found)]

    def slice(self, first: int, last: int) -> str:
        """The text of tokens from `first` up to `last`, on one line."""
        return " ".join(self.text[self.starts[first] : self.ends[last - 1]].split())

    def tokens_at(self, start: int, end: int) -> tuple[int, int]:
        """The range of the tokens that some characters touch."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def sentence(self, token: int) -> str:
        first, last = np.searchsorted(self.sentences, self.sentences[token] + np.arange(2)).tolist()
        return self.slice(max(first, token - 40), min(last, token + 40))

    def beside(self, token: int, step: int) -> str:
        """The next word, or the one before; "" across punctuation."""
        other = token + step
        return (
            self.words[other]
            if 0 <= other < len(self.words) and self.clauses[other] == self.clauses[token]
            else ""
        )

    def capital(self, token: int) -> int:
        """1 if a capital marks the token as a name, -1 if it has none, and 0 if its capital says nothing."""
        if not self.typed[token][0].isupper():
            return -1
        is_first = token == 0 or self.sentences[token] != self.sentences[token - 1]
        return int(self.is_cased and (not is_first or self.words[token].isupper()))

    def phrases(
        self, stops: frozenset[str], longest: int, find: Callable[[list[str]], Ints]
    ) -> list[tuple[int, int]]:
        """The ranges of tokens that a dictionary has, the longest first."""
        found = spot(self.words, stops, longest, find, self.clauses)
        return [(first, first + length) for length, firsts, _ in found for first in firsts.tolist()]


def without_overlaps(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Those that overlap no earlier one that was kept, in the order of the text."""
    taken, kept = set[int](), []
    for first, last in ranges:
        if taken.isdisjoint(range(first, last)):
            taken.update(range(first, last))
            kept.append((first, last))
    return sorted(kept)
