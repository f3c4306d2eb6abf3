"""A compiled tokeniser that turns many documents into word ids and sentences.

The words are just those of `text.tokens.words`. A kernel cuts the bytes at ASCII spaces and punctuation,
which is all that `words` does to ASCII, and each distinct piece with other characters goes through `words`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Ints, frozen, offsets
from relatum.core.kernels import kernel
from relatum.core.strings import probe
from relatum.text.languages import localise
from relatum.text.tokens import words

LONGEST_SENTENCE = 200  # Words. Text without punctuation is cut at this length.

_RECENT = 1 << 15
_FULL_STOPS = re.compile("[。！？।؟\u2028\u2029]")
_IN_WORD = np.array([c > 127 or chr(c).isalnum() for c in range(256)])


class Vocabulary:
    """A growing table of distinct strings, numbered as they are first seen. The empty string is 0."""

    def __init__(self) -> None:
        self.size = 0
        self.starts, self.data = np.zeros(1, np.int64), np.empty(0, np.uint8)
        self._slots = np.full(1, -1, np.int32)
        self.add([""])

    def add(self, texts: Sequence[str]) -> Ints:
        """The id of each text. None may hold a NUL."""
        joined = np.frombuffer("\0".join([*texts, ""]).encode(), np.uint8)
        bounds = np.concatenate([[-1], np.flatnonzero(joined == 0)])
        return self.add_spans(joined, bounds[:-1] + 1, bounds[1:])

    def add_spans(self, text: Ints, begins: Ints, ends: Ints) -> Ints:
        """The id of each `text[begins[i]:ends[i]]`."""
        ids, done = np.empty(len(begins), np.int32), 0
        text = frozen(text)
        while True:
            table = self.starts, self.data, self._slots
            done, self.size = _intern(*table, self.size, text, begins, ends, ids, done)
            if done == len(ids):
                return ids
            self._grow(int(ends[done] - begins[done]))

    def _grow(self, needed: int) -> None:
        room = max(1024, self.size * (4 if self.size < 1 << 20 else 2))
        starts = np.zeros(room + 1, np.int64)
        data = np.empty(2 * self.starts[self.size] + needed + 8 * room, np.uint8)
        old = frozen(self.data), self.starts[: self.size], self.starts[1 : self.size + 1]
        self.starts, self.data, self._slots = starts, data, np.full(2 << room.bit_length(), -1, np.int32)
        _intern(starts, data, self._slots, 0, *old, np.empty(self.size, np.int32), 0)

    def texts(self, ids: Ints) -> list[str]:
        joined = _join(self.starts, self.data, ids.astype(np.int64))
        return joined.tobytes().decode(errors="replace").split("\0")[:-1]


class Scanned(NamedTuple):
    """Documents as ids in `vocabulary`, with each sentence's start and each document's first sentence."""

    vocabulary: Vocabulary
    tokens: Ints
    sentences: Ints
    documents: Ints


def scan(texts: Sequence[str], language: str = "") -> Scanned:
    encoded = [localise(text, language).encode(errors="replace") for text in texts]
    return scan_bytes(b"".join(encoded), offsets([len(text) for text in encoded]))


def scan_bytes(text: bytes, starts: Ints) -> Scanned:
    """Scan the UTF-8 documents `text[starts[i]:starts[i + 1]]`."""
    lowered, vocabulary = np.frombuffer(text.lower(), np.uint8), Vocabulary()
    begins, ends = np.empty(len(text) + 1, np.int64), np.empty(len(text) + 1, np.int64)
    firsts = _cut(lowered, starts, _IN_WORD, begins, ends)
    pieces = vocabulary.add_spans(lowered, begins[: firsts[-1]], ends[: firsts[-1]])
    del begins, ends
    spellings = _spellings(vocabulary)
    total = int(np.diff(spellings[0])[pieces].sum())
    return Scanned(vocabulary, *_expand_pieces(pieces, firsts, *spellings, total))


def _spellings(vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """The words of each piece, as compressed rows. The empty word ends a sentence."""
    count = vocabulary.size
    bounds = vocabulary.starts[: count + 1]
    foreign = np.unique(
        np.searchsorted(bounds, np.flatnonzero(vocabulary.data[: bounds[-1]] > 127), "right") - 1
    )
    spelt = [
        [word for part in _FULL_STOPS.split(piece) for word in ("", *words(part))][1:]
        for piece in vocabulary.texts(foreign)
    ]
    lengths = np.ones(count, np.int64)
    lengths[foreign] = [len(some) for some in spelt]
    ids = np.repeat(np.arange(count, dtype=np.int32), lengths)
    ids[np.isin(ids, foreign)] = vocabulary.add([word for some in spelt for word in some])
    return offsets(lengths), ids


@kernel
def _cut(text: Ints, starts: Ints, in_word: Ints, begins: Ints, ends: Ints) -> Ints:
    """Find the pieces, with an empty one at each end of a sentence. Returns each document's first piece.

    A full stop after one or two letters is taken for that of an abbreviation.
    """
    firsts, count = np.zeros(len(starts), np.int64), 0
    for document in range(len(starts) - 1):
        i, end, last = starts[document], starts[document + 1], 0
        while i < end:
            begin = i
            while i < end and in_word[text[np.uint64(i)]]:
                i += 1
            if i > begin:
                begins[count], ends[count], last = begin, i, i - begin
                count += 1
            if i < end and text[i] != 32:
                mark, closed = text[i], i + 1 == end or not in_word[text[i + 1]]
                if mark == 10 or (closed and (mark == 33 or mark == 63 or (mark == 46 and last > 2))):
                    begins[count], ends[count] = i, i
                    count += 1
            i += 1
        firsts[document + 1] = count
    return firsts


@kernel
def _intern(
    starts: Ints,
    data: Ints,
    slots: Ints,
    size: int,
    text: Ints,
    begins: Ints,
    ends: Ints,
    ids: Ints,
    done: int,
) -> tuple[int, int]:
    """Number the spans from `done` on, until the table is full. Returns how far it got, and the new size.

    Most words fit in 64 bits, and are found by that number among those seen last.
    """
    recent = np.zeros((_RECENT if len(ids) - done > _RECENT else 1, 2), np.uint64)
    for i in range(done, len(ids)):
        length, key = ends[i] - begins[i], np.uint64(0)
        if 0 < length <= 8 and begins[i] + 8 <= len(text):
            for k in range(8):
                key |= np.uint64(text[np.uint64(begins[i]) + np.uint64(k)]) << np.uint64(8 * k)
            key <<= np.uint64(64 - 8 * length)
        line = (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) & np.uint64(len(recent) - 1)
        if key and recent[line, 0] == key:
            ids[i] = recent[line, 1]
            continue
        slot = probe(starts, data, slots, text, begins[i], ends[i])
        if slots[slot] < 0:
            at = starts[size]
            if size + 1 == len(starts) or at + length > len(data):
                return i, size
            for k in range(length):
                data[at + k] = text[begins[i] + k]
            slots[slot], starts[size + 1] = size, at + length
            size += 1
        ids[i] = recent[line, 1] = slots[slot]
        recent[line, 0] = key
    return len(ids), size


@kernel
def _join(starts: Ints, data: Ints, ids: Ints) -> Ints:
    """The strings `ids`, each followed by a NUL."""
    total = len(ids)
    for i in ids:
        total += starts[i + 1] - starts[i]
    joined, at = np.zeros(total, np.uint8), 0
    for i in ids:
        for k in range(starts[i], starts[i + 1]):
            joined[at] = data[k]
            at += 1
        at += 1
    return joined


@kernel
def _expand_pieces(
    pieces: Ints, firsts: Ints, starts: Ints, ids: Ints, total: int
) -> tuple[Ints, Ints, Ints]:
    """Replace each piece by its words, and note where the sentences and the documents start."""
    tokens, sentences = np.empty(total, np.int32), np.empty(total + 1, np.int64)
    documents, written, begun = np.zeros(len(firsts), np.int64), 0, 0
    for document in range(len(firsts) - 1):
        room = 0
        for i in range(firsts[document], firsts[document + 1]):
            for k in range(starts[pieces[i]], starts[pieces[i] + 1]):
                if ids[k] == 0:
                    room = 0
                    continue
                if room == 0:
                    sentences[begun], room = written, LONGEST_SENTENCE
                    begun += 1
                tokens[written] = ids[k]
                written, room = written + 1, room - 1
        documents[document + 1] = begun
    sentences[begun] = written
    return tokens[:written], sentences[: begun + 1], documents
