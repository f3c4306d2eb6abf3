"""Rows on standard output or in a file, in the format asked for."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from relatum.core.errors import InputError
from relatum.files.cells import number
from relatum.files.opening import uncompressed
from relatum.files.saving import replacing
from relatum.text.forms import printable

ROWS_FOR_WIDTHS = 1000

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


class Format(StrEnum):
    table = "table"
    tsv = "tsv"
    csv = "csv"
    json = "json"


def write_rows(
    columns: Sequence[str], rows: Iterable[Sequence[object]], style: Format, out: TextIO | None = None
) -> None:
    """Stream rows. NaN and None are `null` in JSON, an empty cell in CSV and TSV, and a dash in a table."""
    out = out or sys.stdout
    if style is Format.json:
        _write_json(columns, rows, out)
    elif style is Format.table:
        _write_table(columns, rows, out)
    else:
        writer = csv.writer(out, delimiter="," if style is Format.csv else "\t", lineterminator="\n")
        writer.writerows(map(_cell, row) for row in chain([columns], rows))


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


def _write_json(columns: Sequence[str], rows: Iterable[Sequence[object]], out: TextIO) -> None:
    separator = "["
    for row in rows:
        out.write(f"{separator}\n  {to_json(dict(zip(columns, row, strict=True)))}")
        separator = ","
    out.write("[]\n" if separator == "[" else "\n]\n")


def _write_table(columns: Sequence[str], rows: Iterable[Sequence[object]], out: TextIO) -> None:
    lines = ([_shown(value) for value in row] for row in chain([columns], rows))
    first = list(islice(lines, ROWS_FOR_WIDTHS))
    widths = [max(map(len, column)) for column in zip(*first, strict=True)]
    for line in chain(first, lines):
        out.write("  ".join(map(str.ljust, line, widths)).rstrip() + "\n")


_SUFFIXES = {
    ".csv": Format.csv,
    ".tsv": Format.tsv,
    ".tab": Format.tsv,
    ".txt": Format.tsv,
    ".json": Format.json,
}


def output_format(output: Path | None, style: Format | None) -> Format:
    if style or output is None or str(output) == "-":
        return style or Format.table
    suffix = uncompressed(output).suffix.lower()
    if suffix and suffix not in _SUFFIXES:
        raise InputError(f"Cannot write a {suffix} file. Name a .csv, .tsv or .json file, or pass --format.")
    return _SUFFIXES.get(suffix, Format.csv)


def destination(output: Path | None) -> AbstractContextManager[TextIO]:
    """Standard output, or a file that is replaced only if the block ends well."""
    if output is None or str(output) == "-":
        return nullcontext(sys.stdout)
    return replacing(output)
