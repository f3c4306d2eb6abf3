"""Finding a dictionary's words and phrases in running text."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from relatum.core.arrays import Ints

_SLOTS = 1 << 22


def spot(
    tokens: Sequence[str],
    stops: frozenset[str],
    longest: int,
    find: Callable[[list[str]], Ints],
    sentences: Ints | None = None,
    every: Sequence[str] = (),
) -> Iterator[tuple[int, Ints, Ints]]:
    """For each length from `longest` down to 1: the length, where its phrases start, and their ids.

    `find` gives each phrase's id in the dictionary, or -1. A phrase neither starts nor ends with a stop
    word. With `sentences`, the number of each token's sentence, it also stays within one. `every` is the
    dictionary's phrases, which in a long text saves looking most of its own up.
    """
    content = ~np.fromiter(map(stops.__contains__, tokens), bool, len(tokens))
    column = np.array(tokens, object)
    hashes = np.fromiter(map(hash, tokens if every else ()), np.int64) >> 8
    ends = np.zeros(_SLOTS if every else 0, bool)
    ends[
        [
            (3 * (hash(own[0]) >> 8) + (hash(own[-1]) >> 8) + len(own)) % _SLOTS
            for own in map(str.split, every)
        ]
    ] = True
    for length in range(longest, 0, -1):
        first = np.flatnonzero(content[: max(len(tokens) - length + 1, 0)])
        first = first[content[first + length - 1]]
        if sentences is not None:
            first = first[sentences[first] == sentences[first + length - 1]]
        if every and length > 1:
            first = first[ends[(3 * hashes[first] + hashes[first + length - 1] + length) % _SLOTS]]
        parts = [column[first + i].tolist() for i in range(length)]
        ids = find([*map(" ".join, zip(*parts, strict=True))] if length > 1 else parts[0])
        yield length, first[ids >= 0], ids[ids >= 0]
