"""Users' documents: whole files, their lines, or JSON Lines."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from relatum.core.errors import InputError, LimitError
from relatum.files.opening import display_name, open_text, uncompressed
from relatum.files.tabular import MAX_DOCUMENT_LENGTH

IDS = ("id", "_id", "doc_id", "docid", "document_id", "uid", "key")

Record: TypeAlias = tuple[int, dict[str, Any]]  # With the number of its line or row.


def names_file(argument: str, suffixes: str = "txt|md|jsonl?|ndjson|gz|bz2|xz") -> bool:
    """Whether an argument that may be a text is meant as a file, even one that is not there."""
    looks_so = re.fullmatch(rf"\S+\.({suffixes})", argument)
    return argument == "-" or bool(looks_so) or os.path.isfile(argument)  # noqa: PTH113 (too long for a Path)


def read_texts(paths: Iterable[Path], field: str, encoding: str) -> Iterator[tuple[str, str, Any]]:
    """Each file as one text, or each object of JSON Lines: its name, its text, and any `spans`."""
    for path in paths:
        if uncompressed(path).suffix.lower() not in (".jsonl", ".ndjson", ".json"):
            whole = pieces(path, encoding, by_line=False, newline="")  # So that offsets are the file's own.
            yield from ((display_name(path), text, None) for _, text in whole)
            continue
        for line, record in records(path, encoding, field):
            if not isinstance(record.get(field, 0), str | None):
                raise InputError(
                    f"Line {line:,} of {path} has no text in {field!r}. Name its field with `field=`."
                )
            yield named(record, field, IDS) or f"{path}:{line}", record[field] or "", record.get("spans")


def named(record: dict[str, Any], field: str, keys: Iterable[str]) -> str | None:
    """The value of the first of these keys that a record has, in any case, besides its text's."""
    held = {key.lower(): value for key, value in record.items() if key != field and value not in (None, "")}
    return next((str(held[key]) for key in keys if key in held), None)


def pieces(
    path: Path, encoding: str, *, by_line: bool, newline: str | None = None
) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers, or else the whole file."""
    with open_text(path, encoding, newline=newline) as file:
        read, number = file.readline if by_line else file.read, 0
        while piece := read(MAX_DOCUMENT_LENGTH + 1):
            number += 1
            if len(piece.removesuffix("\n")) > MAX_DOCUMENT_LENGTH:
                raise LimitError(
                    f"A document has at most {MAX_DOCUMENT_LENGTH:,} characters, and one in {path} has more. "
                    "Split it into lines, and pass `lines=True`."
                )
            if "\0" in piece:
                raise InputError(
                    f"{path} is not {encoding} text: it holds NUL characters. Save it as UTF-8, "
                    'or name its encoding, as in `encoding="utf-16-le"`.'
                )
            if not piece.isspace():
                yield number, piece


def records(path: Path, encoding: str, field: str) -> Iterator[Record]:
    for number, line in pieces(path, encoding, by_line=True):
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"Line {number:,} of {path} is not a JSON object. "
                f'Write one on each line: {{"{field}": "..."}}.'
            )
        yield number, record
