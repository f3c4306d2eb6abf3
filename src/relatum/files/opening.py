"""Users' text files."""

import bz2
import codecs
import gzip
import hashlib
import io
import lzma
import os
import select
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO, TypeAlias

from relatum.core.errors import InputError

File: TypeAlias = str | os.PathLike[str]

FIRST_PAUSE = 0.3  # Seconds.
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class Pause(Exception):
    """The writer of a pipe may be waiting for an answer to what it has sent. Reading can go on."""


class _Input(io.RawIOBase):
    """Standard input. The first pause must be a long one, so that a table's layout is found from its top."""

    def __init__(self, pauses: bool) -> None:
        self._pauses, self._may_pause, self._patience = pauses, False, FIRST_PAUSE

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._may_pause and (sys.platform == "win32" or not select.select([0], [], [], self._patience)[0]):
            self._may_pause, self._patience = False, 0
            raise Pause
        data = os.read(0, len(buffer))
        buffer[: len(data)], self._may_pause = data, self._pauses and data.endswith(b"\n")
        return len(data)


@contextmanager
def open_text(
    path: Path, encoding: str = "utf-8", *, pauses: bool = False, newline: str | None = None
) -> Iterator[TextIO]:
    """Read a text file, compressed if its name says so; "-" is standard input.

    Any failure to read or decode inside the block becomes an `InputError` that names the file. With
    `pauses`, reading standard input raises `Pause` once whenever it would wait after a whole line.
    """
    name = display_name(path)
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try utf-8, cp1252 or utf-16.") from None
    try:
        with open_binary(path, pauses=pauses) as file, io.TextIOWrapper(file, codec, newline=newline) as text:
            yield text
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding} text. Save it as UTF-8, or name its encoding, "
            'as in `encoding="cp1252"` or `encoding="utf-16"`.'
        ) from error


@contextmanager
def open_binary(path: Path, *, pauses: bool = False) -> Iterator[BinaryIO]:
    """As `open_text`, for bytes."""
    opener = OPENERS.get(path.suffix.lower(), open)
    try:
        with io.BufferedReader(_Input(pauses)) if str(path) == "-" else opener(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {display_name(path)}: {cause}.") from error


def display_name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_text(path: Path, encoding: str = "utf-8") -> str:
    with open_text(path, encoding) as file:
        return file.read()


def uncompressed(path: Path) -> Path:
    """The name without the suffix of its compression, if any."""
    return path.with_suffix("") if path.suffix.lower() in OPENERS else path


def digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def absolute(file: File) -> Path:
    return Path(file).expanduser().absolute()


def spooled(path: Path) -> tuple[Path, object]:
    """A file that can be read twice, even for a pipe or "-"; and what to keep while it is read."""
    if str(path) != "-" and not (path.is_fifo() or path.is_char_device()):
        return path, None
    import shutil
    import tempfile

    folder = tempfile.TemporaryDirectory()
    copy = Path(folder.name, "stdin" if str(path) == "-" else path.name)
    with (
        open(0 if str(path) == "-" else path, "rb", closefd=str(path) != "-") as source,
        copy.open("wb") as out,
    ):
        shutil.copyfileobj(source, out)
    return copy, folder
