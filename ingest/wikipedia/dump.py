"""A dump file: its header, and its XML cut into pieces that can be read independently."""

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit

from lxml import etree

from relatum.core.errors import InputError
from relatum.ingest.wikipedia.blocks import blocks

MAX_PAGE_BYTES = 32 << 20
BATCH_BYTES = 4 << 20
CHUNK_BYTES = 1 << 20
BZIP2_RATIO = 4
# A piece is a twelfth of its file, within these sizes of XML.
PIECE_BYTES = 16 << 20, 64 << 20

PAGE, PAGE_END, DUMP_END = b"<page>", b"</page>", b"</mediawiki>"

# By a file's first bytes: how to open it, and about how many bytes of XML each of its own holds.
_ARCHIVES: dict[bytes, tuple[Callable[..., Any], int]] = {
    b"BZh": (bz2.open, BZIP2_RATIO),
    b"\x1f\x8b": (gzip.open, 3),
    b"\xfd7zXZ": (lzma.open, 5),
    b"": (open, 1),
}
_UNREAD = (b"7z\xbc\xaf", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")


@dataclass(frozen=True)
class Dump:
    """A file, and what its header says of the wiki."""

    path: Path
    size: int
    magic: bytes
    encoding: str
    wiki: str
    language: str
    case: str
    namespaces: dict[int, str]

    @classmethod
    def open(cls, path: Path) -> "Dump":
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Name the dump itself, or all of its parts.")
        with _reading(path), path.open("rb") as file:
            start = file.read(8)
            if start.startswith(_UNREAD):
                raise InputError(f"{path} is a 7z, zip or zstd archive. Unpack it, and give the XML file.")
            magic = next(filter(start.startswith, _ARCHIVES))
            with _ARCHIVES[magic][0](path, "rb") as stream:
                head = stream.read(1 << 16)
        encoding = "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
        root = _header(path, head.decode(encoding, "replace"))
        language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "en")
        names = {space.get("key", ""): space.text or "" for space in root.iterfind(".//{*}namespace")}
        return cls(
            path,
            path.stat().st_size,
            magic,
            encoding,
            wiki=root.findtext(".//{*}dbname") or _wiki_at(root.findtext(".//{*}base") or "", language),
            language=language,
            case=root.findtext(".//{*}case") or "first-letter",
            namespaces={int(key): name for key, name in names.items() if re.fullmatch(r"-?\d+", key)},
        )

    @property
    def xml_size(self) -> int:
        """An estimate."""
        return self.size * _ARCHIVES[self.magic][1]

    @property
    def is_divisible(self) -> bool:
        """Whether it can be read from the middle."""
        return self.magic in (b"", b"BZh") and self.encoding == "utf-8"

    def article_bytes(self) -> float:
        """About how much of the XML is articles and categories, from a sample. The rest is not kept."""
        if not self.is_divisible:
            return self.xml_size
        starts = range(0, self.size, self.size // 16 + 1)
        batches = (next(Piece(self, start, start + CHUNK_BYTES // 2).batches(), b"") for start in starts)
        pages = b"".join(batches).split(PAGE)
        kept = sum(len(page) for page in pages if b"<ns>0</ns>" in page or b"<ns>14</ns>" in page)
        return self.xml_size * (kept / sum(map(len, pages)) if kept else 1)

    def check_end(self) -> None:
        """Refuse a long file that is cut off now, and not an hour into reading it."""
        if self.is_divisible and self.xml_size > PIECE_BYTES[1]:
            deque(Piece(self, max(self.size - CHUNK_BYTES // 2, 0), self.size).batches(), maxlen=0)

    def pieces(self) -> Iterator["Piece"]:
        """Ranges of the file where it can be read from the middle, and otherwise its XML, read here."""
        goal = min(max(self.xml_size // 12, PIECE_BYTES[0]), PIECE_BYTES[1])
        if self.is_divisible:
            count = -(-self.xml_size // goal)
            for start, end in pairwise(self.size * i // count for i in range(count + 1)):
                yield Piece(self, start, end)
            return
        with _reading(self.path), self.path.open("rb") as file:
            stream = _ARCHIVES[self.magic][0](file) if self.magic else file
            chunks: Iterable[bytes] = iter(lambda: stream.read(CHUNK_BYTES), b"")
            if self.encoding != "utf-8":
                chunks = (text.encode() for text in codecs.iterdecode(chunks, self.encoding))
            start, held = 0, []
            for batch in _batches((True, chunk) for chunk in chunks):
                held.append(batch)
                if sum(map(len, held)) >= PIECE_BYTES[0]:
                    yield Piece(self, start, file.tell(), tuple(held))
                    start, held = file.tell(), []
            yield Piece(self, start, self.size, tuple(held))


@dataclass(frozen=True)
class Piece:
    """The pages that start in a range of a file's bytes."""

    dump: Dump
    start: int
    end: int
    xml: tuple[bytes, ...] | None = None

    def batches(self) -> Iterator[bytes]:
        """Runs of whole `<page>` elements."""
        if self.xml is not None:
            yield from self.xml
            return
        with _reading(self.dump.path), self.dump.path.open("rb") as file:
            chunks = blocks(file, self.start) if self.dump.magic else self._plain(file)
            yield from _batches((offset < self.end, chunk) for offset, chunk in chunks)

    def _plain(self, file: BinaryIO) -> Iterator[tuple[int, bytes]]:
        offset = file.seek(self.start)
        while chunk := file.read(min(CHUNK_BYTES, self.end - offset) if offset < self.end else 1 << 16):
            yield offset, chunk
            offset += len(chunk)


def _batches(chunks: Iterable[tuple[bool, bytes]]) -> Iterator[bytes]:
    """The pages that start in the chunks marked True. Later chunks are read to finish the last page.

    A page over the size limit is cut short past the limit, so that it is never held whole.
    """
    held, tail, ahead = bytearray(), b"", 0
    for is_own, chunk in chain(chunks, [(False, b"")]):
        if not chunk and DUMP_END not in tail and not DUMP_END.endswith(tail.strip()):
            raise EOFError
        held += chunk
        tail = (tail + chunk[-1024:])[-1024:]
        ahead += 0 if is_own else len(chunk)
        if not held.startswith(PAGE):
            first = held.find(PAGE)
            del held[: first if first >= 0 else -len(PAGE)]
        if not is_own:
            foreign = held.find(PAGE, max(len(held) - ahead, 0))
            if foreign >= 0 or not chunk or (ahead >= len(PAGE) and not held.startswith(PAGE)):
                if held.startswith(PAGE) and foreign != 0:
                    yield bytes(held[: foreign if foreign > 0 else None])
                return
        if len(held) >= BATCH_BYTES:
            cut = held.rfind(PAGE)
            if len(held) - cut > MAX_PAGE_BYTES + len(PAGE):
                cut = len(held) - len(PAGE) + 1
            if cut:
                yield bytes(memoryview(held)[:cut])
                del held[:cut]


def _header(path: Path, head: str) -> Any:
    """The root element without its pages. What comes before it, such as a DTD, is never parsed."""
    found = re.search(r"<mediawiki[\s>].*?(?=<page>|</mediawiki>|\Z)", head, re.DOTALL)
    try:
        return etree.fromstring((found[0] if found else "") + "</mediawiki>")
    except etree.XMLSyntaxError:
        raise InputError(
            f"{path} is not a MediaWiki XML dump, or its header is damaged. Give a file such as "
            "simplewiki-latest-pages-articles.xml.bz2 (as XML, .bz2 or .gz), without its index."
        ) from None


def _wiki_at(address: str, language: str) -> str:
    """The name of a wiki whose header lacks it: en.wikipedia.org is "enwiki"."""
    host = urlsplit(address.replace("[", "").replace("]", "")).hostname or f"{language}.wikipedia.org"
    found = re.fullmatch(r"([\w-]+)\.(wik\w+)\.org", host)
    return found[1].replace("-", "_") + found[2].removesuffix("pedia") if found else host


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except EOFError as error:
        raise InputError(f"{path} is cut off before its end. Download it again.") from error
    except (OSError, zlib.error, lzma.LZMAError, UnicodeError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}. Check the path.") from error
        raise InputError(f"{path} is corrupt: {error}. Download it again.") from error
