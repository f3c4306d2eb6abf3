"""Rows as columns of distinct values and their places, so that no value is handled twice."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import Bools, Ints, enumerate_distinct

# Text with any of these may hold quotes or comments, and is read a line at a time.
_MARKS = ('"', "#", "// ", "```", "\0")


class Column(NamedTuple):
    values: Sequence[Any]
    codes: Ints

    def cells(self) -> Iterator[Any]:
        return map(self.values.__getitem__, self.codes.tolist())

    def equals(self, value: str) -> Bools:
        return np.array([own == value for own in self.values], bool)[self.codes]


class Columns(list[Column]):
    @classmethod
    def of(cls, rows: Sequence[Sequence[str]]) -> "Columns":
        return cls(Column(*enumerate_distinct(cells)) for cells in zip(*rows, strict=True))

    @classmethod
    def parse(cls, text: str, separator: str, width: int) -> "Columns | None":
        """Stripped cells; None unless every line is simply `width` cells, or empty."""
        import pyarrow as pa
        from pyarrow import csv

        if separator == " " or not separator.isascii() or any(mark in text for mark in _MARKS):
            return None
        names = [*map(str, range(width))]
        try:
            table = csv.read_csv(
                pa.BufferReader(text.encode()),
                csv.ReadOptions(column_names=names),
                csv.ParseOptions(delimiter=separator, quote_char=False),
                csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid:
            return None
        coded = (column.combine_chunks().dictionary_encode() for column in table.columns)
        return cls(
            Column([*map(str.strip, own.dictionary.to_pylist())], own.indices.to_numpy()) for own in coded
        )

    def has_row(self, cells: Sequence[str]) -> bool:
        pairs = [*zip(self, cells, strict=False)]
        return all(cell in own.values for own, cell in pairs) and bool(
            np.all([own.equals(cell) for own, cell in pairs], axis=0).any()
        )

    def rows(self) -> Iterator[tuple[Any, ...]]:
        return zip(*(column.cells() for column in self), strict=True)

    def joined(self) -> str:
        """All the cells, row by row, where every value is text."""
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = (pa.array(column.values, pa.large_string()).take(column.codes) for column in self)
        lines = pc.binary_join_element_wise(*cells, pa.scalar("", pa.large_string()))
        return str(lines.buffers()[2][: pc.sum(pc.binary_length(lines), min_count=0).as_py()], "utf-8")
