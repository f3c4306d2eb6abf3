"""Finding strings whatever their case, accents, spaces and hyphens, by a 64-bit hash of what is left."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import Ints, offsets, owners
from relatum.core.kernels import kernel
from relatum.text.forms import loosen
from relatum.text.languages import localise, rule_mark


class LooseIndex(NamedTuple):
    """Sorted hashes, and the id that each stands for."""

    keys: Ints
    ids: Ints

    @classmethod
    def of(cls, *parts: tuple[Any, Ints], language: str) -> "LooseIndex":
        """Index Arrow columns of strings, each with the ids of its rows."""
        keys = np.concatenate([_column_keys(column, language) for column, _ in parts])
        order = np.argsort(keys)
        return cls(keys[order], np.concatenate([ids for _, ids in parts], dtype=np.int32)[order])

    def find(self, texts: Sequence[str], language: str) -> tuple[Ints, Ints]:
        """Every match: the text's place among `texts`, and the id."""
        keys = _keys_of(texts, language)
        first = np.searchsorted(self.keys, keys)
        hits = np.flatnonzero((first < len(self.keys)) & (keys != 0))
        hits = hits[self.keys[first[hits]] == keys[hits]]
        starts = offsets(np.searchsorted(self.keys, keys[hits], "right") - first[hits])
        hit = owners(starts)
        return hits[hit], self.ids[np.arange(starts[-1]) + (first[hits] - starts[:-1])[hit]]


def _keys_of(texts: Sequence[str], language: str) -> Ints:
    joined = localise("\0".join([text.replace("\0", "?") for text in texts] + [""]), language)
    data = np.frombuffer((joined if joined.isascii() else loosen(joined)).encode(errors="replace"), np.uint8)
    return _hash(np.append(0, np.flatnonzero(data == 0) + 1), data)


def _column_keys(column: Any, language: str) -> Ints:
    """`_keys_of` an Arrow column, whose ASCII strings are hashed in place."""
    import pyarrow as pa
    import pyarrow.compute as pc

    found: list[Ints] = [np.empty(0, np.uint64)]
    for chunk in filter(len, column.cast(pa.large_string()).chunks):
        starts = np.frombuffer(chunk.buffers()[1], np.int64)[chunk.offset :][: len(chunk) + 1].copy()
        keys = _hash(starts, np.frombuffer(memoryview(chunk.buffers()[2] or b"").toreadonly(), np.uint8))
        is_ascii = pc.string_is_ascii(chunk).to_numpy(zero_copy_only=False)
        others = np.flatnonzero(~is_ascii | bool(rule_mark(language)))
        for at in range(0, len(others), 1 << 18):
            some = others[at : at + (1 << 18)]
            keys[some] = _keys_of(chunk.take(some).to_pylist(), language)
        found.append(keys)
    return np.concatenate(found)


@kernel
def _hash(starts: Ints, data: Ints) -> Ints:
    """FNV-1a of each string in lower case, without white space, hyphens and underscores; 0 if that is all."""
    keys = np.zeros(len(starts) - 1, np.uint64)
    for i in range(len(keys)):
        code = np.uint64(0xCBF29CE484222325)
        for byte in data[starts[i] : starts[i + 1]]:
            if byte > 32 and byte != 45 and byte != 95:
                code = (code ^ np.uint64(byte + 32 * (65 <= byte <= 90))) * np.uint64(0x100000001B3)
                keys[i] = code
    return keys
