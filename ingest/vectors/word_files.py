"""Files of word vectors: word2vec's text and binary, GloVe, fastText's .vec and Numberbatch."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.core.arrays import Floats, unit_rows
from relatum.core.errors import InputError, LimitError
from relatum.core.progress import task
from relatum.files.cells import number
from relatum.files.opening import open_binary, open_text
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.transaction import Draft
from relatum.graph.vectors.words import FILE, LONGEST_ENTRY

MAX_DIMENSIONS = 4_096
LONGEST_LINE = 40 * MAX_DIMENSIONS
ROWS_AT_ONCE = 4_000

Block: TypeAlias = tuple[list[str], Floats]

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_CONCEPTNET = re.compile(r"/c/([a-z-]+)/(.+)")
_ZIP, _FASTTEXT_MODEL = b"PK\3\4", b"\xba\x16\x4f\x2f"
_FORMATS = "word2vec, GloVe, fastText's .vec or Numberbatch"


def write(path: Path, language: str, encoding: str, draft: Draft) -> None:
    """Of ConceptNet's entries in many languages, those of `language` are kept."""
    with open_binary(path) as file:
        start = file.read(4096)
    header = _HEADER.match(start)
    if start.startswith((_ZIP, _FASTTEXT_MODEL)):
        advice = "Unpack it, and name one of its files" if start[:4] == _ZIP else "Use fastText's .vec file"
        raise InputError(f"{path} is not a file of {_FORMATS}. {advice}.")
    if header and _NOT_TEXT.search(start):
        blocks = _binary(path, _dimensions(path, int(header[2])), encoding)
    else:
        blocks = _text(path, encoding)
    words, read, dimensions = list[pa.Array](), 0, 0
    with (
        task("Reading the vectors", header and int(header[1])) as advance,
        CacheWriter(draft.folder).appending(Path(FILE).stem, np.float16) as append,
    ):
        for entries, vectors in blocks:
            if not (finite := np.isfinite(vectors).all(axis=1)).all():
                raise InputError(f"{path}: the vector of {entries[finite.argmin()]!r} is not all numbers.")
            names = [_word(entry, language) for entry in entries]
            kept = np.flatnonzero(np.array([*map(bool, names)]) & vectors.any(axis=1))
            append(unit_rows(vectors[kept]))
            words.append(pa.array([names[i] for i in kept.tolist()], pa.string()))
            read, dimensions = read + len(entries), vectors.shape[1]
            advance(len(entries))
    if header and read != int(header[1]):
        raise InputError(
            f"{path} has {read:,} vectors, and its first line says {int(header[1]):,}. "
            "If it is cut off, download it again. If you meant to keep only some, delete that line."
        )
    if not sum(map(len, words)):
        raise InputError(f"{path} holds no vectors{f' for `language={language}`' * bool(read)}.")
    pq.write_table(pa.table({"word": pa.chunked_array(words)}), draft.folder / "words.parquet")
    draft.name = path.name
    draft.details.update(kind="words", dimensions=dimensions, language=language)


def _word(entry: str, language: str) -> str:
    if found := _CONCEPTNET.fullmatch(entry):
        entry = found[2] if found[1] == language else ""
    return normalize("NFC", entry.replace("_", " ").strip())


def _dimensions(path: Path, count: int) -> int:
    if count > MAX_DIMENSIONS:
        raise LimitError(f"A vector has at most {MAX_DIMENSIONS:,} numbers, and those of {path} have more.")
    if count < 2:
        raise InputError(
            f"{path} is not a file of {_FORMATS}: each line is a word, a space, and its numbers."
        )
    return count


def _text(path: Path, encoding: str) -> Iterator[Block]:
    with open_text(path, encoding) as file:
        read = enumerate(iter(lambda: file.readline(LONGEST_LINE), ""), 1)
        lines: Iterator[tuple[int, str]] = (
            (line, text.strip(" \t\n")) for line, text in read if text.strip()
        )
        if not (top := list(islice(lines, 1))):
            return
        first = top[0][1].split()
        is_header = len(first) == 2 and all(map(str.isdecimal, first))
        width = _dimensions(path, int(first[1]) if is_header else len(first) - 1)
        lines = chain(top * (not is_header), lines)
        while block := list(islice(lines, ROWS_AT_ONCE)):
            words, rows = zip(*(_split(path, line, text, width) for line, text in block), strict=True)
            try:
                numbers = pc.split_pattern(pa.array(rows), " ").flatten().cast(pa.float32())
            except pa.ArrowInvalid as error:
                cell = str(error).split("'")[1]
                line = next((line for line, text in block if cell in text.split()[1:]), block[0][0])
                raise InputError(
                    f"{path}, line {line}: {cell!r:.40} is not a number. Is it {_FORMATS}?"
                ) from None
            yield list(words), numbers.to_numpy().reshape(-1, width)


def _split(path: Path, line: int, text: str, width: int) -> tuple[str, str]:
    """A line's word, which may hold spaces, and its numbers with one space between them."""
    word, _, rest = text.partition(" ")
    if rest.count(" ") == width - 1 and "\t" not in text and "  " not in text:
        return word, rest
    cells = re.split("[ \t]+", text)
    if len(cells) <= width or any(number(cell) is not None for cell in cells[1:-width]):
        raise InputError(
            f"{path}, line {line}: it has {len(cells) - 1} numbers, where the others have {width}. "
            "If the file is cut off, download it again."
        )
    return " ".join(cells[:-width]), " ".join(cells[-width:])


def _binary(path: Path, width: int, encoding: str) -> Iterator[Block]:
    """Each entry is a word, a space, and little-endian floats; and perhaps a line break."""
    entry = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (5 * LONGEST_ENTRY, 4 * width), re.DOTALL)
    with open_binary(path) as file:
        file.readline()
        held = b""
        while more := file.read(4 * width * ROWS_AT_ONCE):
            held, place, found = held + more, 0, []
            while match := entry.match(held, place):
                found.append(match.groups())
                place = match.end()
            held = held[place:]
            if not found:
                break
            # word2vec cuts long words short, even inside a character.
            words = [word.decode(encoding, "ignore") for word, _ in found]
            yield words, np.frombuffer(b"".join(row for _, row in found), "<f4").reshape(-1, width)
    if held.strip():
        raise InputError(f"{path} is cut off or damaged in the middle of a vector. Download it again.")
