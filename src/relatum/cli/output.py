"""Rows on standard output or in a file, in the format asked for."""

import csv
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO, TypeAlias

from relatum.core.errors import InputError
from relatum.files.cells import number
from relatum.files.columns import Columns
from relatum.files.opening import uncompressed
from relatum.files.saving import replacing
from relatum.text.forms import printable

ROWS_FOR_WIDTHS, FEW_ROWS = 1_000, 10_000

Rows: TypeAlias = Iterable[Sequence[object]]

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


class Format(StrEnum):
    table = "table"
    tsv = "tsv"
    csv = "csv"
    json = "json"
    jsonl = "jsonl"


def write_rows(columns: Sequence[str], rows: Rows, style: Format, out: TextIO | None = None) -> None:
    """Stream rows. NaN and None are `null` in JSON, an empty cell in CSV and TSV, and a dash in a table."""
    write_chunks(columns, [rows], style, out)


def write_chunks(
    columns: Sequence[str], chunks: Iterable[Rows | Columns], style: Format, out: TextIO | None = None
) -> None:
    """Each chunk is passed on before the next is made. The first is made before anything is written."""
    stream, rest = out or sys.stdout, iter(chunks)
    first = _rows(next(rest, ()))
    top = list(islice(first, ROWS_FOR_WIDTHS))

    def flushed() -> Iterator[Rows | Columns]:
        for chunk in chain([chain(top, first)], rest):
            yield chunk
            stream.flush()

    if style in (Format.json, Format.jsonl):
        objects = (
            to_json(dict(zip(columns, row, strict=True))) for chunk in flushed() for row in _rows(chunk)
        )
        stream.writelines(_as_list(objects) if style is Format.json else map("{}\n".format, objects))
    elif style is Format.table:
        widths = [max(len(_shown(value)) for value in column) for column in zip(columns, *top, strict=True)]
        for chunk in chain([[columns]], flushed()):
            stream.writelines(_aligned(chunk, widths))
    else:
        for chunk in chain([[columns]], flushed()):
            stream.writelines(_delimited(chunk, "," if style is Format.csv else "\t"))


def _rows(chunk: Rows | Columns) -> Iterator[Sequence[object]]:
    return chunk.rows() if isinstance(chunk, Columns) else iter(chunk)


def _aligned(chunk: Rows | Columns, widths: Sequence[int]) -> Iterator[str]:
    if isinstance(chunk, Columns):
        chunk = Columns(
            own._replace(values=[_shown(value).ljust(width) for value in own.values])
            for own, width in zip(chunk, widths, strict=True)
        )
        return ("  ".join(row).rstrip() + "\n" for row in chunk.rows())
    return ("  ".join(map(str.ljust, map(_shown, row), widths)).rstrip() + "\n" for row in chunk)


def _delimited(chunk: Rows | Columns, separator: str) -> Iterator[str]:
    line: Callable[[Iterable[object]], str] = csv.writer(
        SimpleNamespace(write=str), delimiter=separator, lineterminator="\n"
    ).writerow
    if not isinstance(chunk, Columns) or len(chunk[0].codes) < FEW_ROWS:
        return (line(map(_cell, row)) for row in _rows(chunk))
    ends = [separator] * (len(chunk) - 1) + ["\n"]
    fields = (
        own._replace(values=[line([_cell(value), ""])[:-2] + end for value in own.values])
        for own, end in zip(chunk, ends, strict=True)
    )
    return iter([Columns(fields).joined()])


def to_json(value: object) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def _plain(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, so such text gets an apostrophe."""
    if isinstance(value, str):
        is_safe = value[:1].isalnum() or not _FORMULA.match(value) or number(value) is not None
        return value if is_safe else f"'{value}"
    plain = _plain(value)
    return to_json(plain) if isinstance(plain, (dict, list)) else plain


def _shown(value: object) -> str:
    if _plain(value) is None:
        return "-"
    if isinstance(value, float):
        return f"{value:.4f}"
    return printable(to_json(value) if isinstance(value, dict | list | tuple) else str(value))


def _as_list(objects: Iterable[str]) -> Iterator[str]:
    separator = "["
    for text in objects:
        yield f"{separator}\n  {text}"
        separator = ","
    yield "[]\n" if separator == "[" else "\n]\n"


_SUFFIXES = {
    ".csv": Format.csv,
    ".tsv": Format.tsv,
    ".tab": Format.tsv,
    ".txt": Format.tsv,
    ".json": Format.json,
    ".jsonl": Format.jsonl,
}


def output_format(output: Path | None, style: Format | None) -> Format:
    if style or output is None or str(output) == "-":
        return style or Format.table
    suffix = uncompressed(output).suffix.lower()
    if suffix and suffix not in _SUFFIXES:
        raise InputError(
            f"Cannot write a {suffix} file. Name a .csv, .tsv, .json or .jsonl file, or pass --format."
        )
    return _SUFFIXES.get(suffix, Format.csv)


def destination(output: Path | None) -> AbstractContextManager[TextIO]:
    """Standard output, or a file that is replaced only if the block ends well."""
    if output is None or str(output) == "-":
        return nullcontext(sys.stdout)
    return replacing(output)
