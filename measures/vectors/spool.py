"""Vectors in a temporary file, for a batch whose terms are too many to remember."""

from collections.abc import Sequence

import numpy as np

from relatum.core.arrays import NOTHING, offsets
from relatum.files.folders import temporary_file
from relatum.measures.vectors.cosine import Vectors


class Spool:
    """Blocks of vectors are written once, and read back two at a time. The file goes when this does."""

    def __init__(self) -> None:
        self._file = temporary_file()
        self._blocks: list[tuple[int, Vectors]] = []  # Each one's place in the file, and all but its entries.

    def __del__(self) -> None:
        self._file.close()

    def add(self, vectors: Vectors) -> None:
        self._blocks.append((self._file.seek(0, 2), vectors._replace(ids=NOTHING[0], values=NOTHING[0])))
        self._file.writelines([vectors.ids.data, vectors.values.data])

    def read(self, chosen: Sequence[int]) -> Vectors:
        places, blocks = zip(*(self._blocks[i] for i in chosen), strict=True)
        starts = offsets(np.concatenate([np.diff(block.starts) for block in blocks]))
        entries, at = np.empty((2, starts[-1]), np.int32), 0
        for place, block in zip(places, blocks, strict=True):
            self._file.seek(place)
            for side in entries[:, at : at + block.starts[-1]]:
                self._file.readinto(side.data)  # type: ignore[attr-defined]
            at += int(block.starts[-1])
        squares, limits = (np.concatenate([block[field] for block in blocks]) for field in (3, 4))
        return Vectors(starts, entries[0], entries[1], squares, limits)
