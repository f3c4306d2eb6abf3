"""The user's own texts, as a source for the text measures."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.core.arguments import one_or_many
from relatum.core.errors import InputError
from relatum.core.progress import log, task
from relatum.files.opening import File, absolute, uncompressed
from relatum.files.tabular import read_documents
from relatum.files.texts import IDS, Record, named, pieces, records
from relatum.graph.store.schema import TEXT
from relatum.graph.store.transaction import Draft, Job, checksum
from relatum.text.languages import language_code
from relatum.text.stems import has_stemmer
from relatum.text.tokens import stop_words

PART_LENGTH = 8_000_000  # Characters in one part of the table.

Document: TypeAlias = tuple[str, str, str, bool]  # As `DOCUMENTS` has them.

# `titled` says whether the title is the user's own, and so a part of the document.
DOCUMENTS = TEXT.append(pa.field("id", pa.string())).append(pa.field("titled", pa.bool_()))

_JSON = {".jsonl", ".ndjson", ".json"}
_TABLES = {".csv", ".tsv", ".parquet"}
_PLAIN = {"", ".txt", ".text", ".md", ".rst"}
_CONTAINERS = {".7z", ".doc", ".docx", ".pdf", ".tar", ".tgz", ".xlsx", ".zip", ".zst"}


def job(
    given: File | Iterable[File],
    *,
    name: str | None = None,
    language: str = "en",
    encoding: str = "utf-8",
    field: str | None = None,
    lines: bool | None = None,
) -> Job:
    """Ingest folders, text files, tables and JSON Lines as the source "corpus:NAME"."""
    if not (paths := [*map(absolute, one_or_many(given))]):
        raise InputError("Name at least one file or folder of texts.")
    title, code = _name(name, paths), _language(language)
    files, passed_over = _files(paths, tables=field is not None)
    if field is not None and not any(_kind(path) in _JSON | _TABLES for path in files):
        raise InputError(
            f"`field=` is for CSV, TSV, Parquet and JSON Lines, and {paths[0]} is named as plain text. "
            "Leave it out, or give the file its true suffix."
        )
    column = field or "text"

    def build(draft: Draft) -> None:
        skipped = Counter({"files that are not .txt, .md or JSON Lines": passed_over})

        def documents() -> Iterator[Document]:
            with task("Reading the texts", len(files)) as advance:
                for path, (label, is_named) in files.items():
                    if _kind(path) in _JSON:
                        read = _documents(records(path, encoding, column), path, label, column)
                    elif _kind(path) in _TABLES and (field or lines is None or _kind(path) == ".parquet"):
                        read = _documents(_table_rows(path, encoding, column), path, label, column)
                    else:
                        read = _plain(path, label, encoding, by_line=is_named if lines is None else lines)
                    for heading, text, name, titled in read:
                        if text := text.strip() or heading * titled:
                            yield heading, text, name, titled
                        else:
                            skipped["empty documents"] += 1
                    advance(1)

        if not _write(documents(), draft.folder / "text"):
            raise InputError(f"There is no text in {', '.join(map(str, paths[:3]))}. Check the path.")
        draft.name = title
        draft.details.update(language=code, skipped=dict(+skipped))

    options = {"language": code, "encoding": encoding, "field": column, "lines": lines}
    return Job(f"corpus:{title}", checksum(files), build, options)


def _name(given: str | None, paths: Sequence[Path]) -> str:
    if given is None:
        path = (paths[0] if len(paths) == 1 else paths[0].parent).resolve()
        made = re.sub(r"[^\w-]+", "-", path.name.lstrip(".").partition(".")[0]).strip("-")[:100]
        return {"": "corpus", "wikipedia": "wikipedia-corpus"}.get(made, made)
    if not re.fullmatch(r"[\w.-]{1,100}", given) or given == "wikipedia":
        raise InputError(
            f"A corpus cannot be named {given!r}. Give `name=` a word other than wikipedia, "
            "of letters, digits, dots and hyphens."
        )
    return given


def _language(given: str) -> str:
    code = language_code(given)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"Give `language=` a code such as en, de or zh, not {given!r}.")
    if not has_stemmer(code) and not stop_words(code):
        log.warning("There are no stems or stop words for the language %r, so words are kept whole.", code)
    return code


def _kind(path: Path) -> str:
    """The file's suffix, under that of any compression."""
    return uncompressed(path).suffix.lower()


def _files(paths: Sequence[Path], *, tables: bool) -> tuple[dict[Path, tuple[str, bool]], int]:
    """Each file once, with its label and whether it was named itself; and how many were passed over."""
    files: dict[Path, tuple[str, bool]] = {}
    passed_over = 0
    for path in paths:
        if path.is_dir():
            for found in sorted(filter(Path.is_file, path.rglob("*"))):
                inner = found.relative_to(path)
                if any(part.startswith(".") for part in inner.parts):
                    continue
                kind = _kind(found)
                if kind in _JSON | _PLAIN or kind[1:].isdecimal() or (tables and kind in _TABLES):
                    files.setdefault(found, (inner.as_posix(), False))
                else:
                    passed_over += 1
        elif not path.is_file():
            raise InputError(f"{path} is not a file or a folder. Check the path.")
        elif _kind(path) in _CONTAINERS:
            raise InputError(
                f"{path} is not plain text. Unpack or convert it to text files or JSON Lines, "
                "which may be compressed as .gz, .bz2 or .xz."
            )
        else:
            files.setdefault(path, (path.name, True))
    if not files:
        raise InputError(
            f"There is no .txt, .md or JSON Lines file in {paths[0]}. To read other text files, "
            "name them one by one, with `lines=False` if each is one document. For tables, pass `field=`."
        )
    return files, passed_over


def _plain(path: Path, label: str, encoding: str, *, by_line: bool) -> Iterator[Document]:
    for number, text in pieces(path, encoding, by_line=by_line):
        name = f"{label}:{number}" if by_line else label
        yield name, text if by_line else _unwrapped(text), name, False


def _unwrapped(text: str) -> str:
    """Join the lines of a sentence that was wrapped, since a line break in the table ends a sentence."""
    return re.sub(r"(?<=\S)[ \t]*\n[ \t]*(?=[^\W\dA-Z_])", " ", text)


def _table_rows(path: Path, encoding: str, field: str) -> Iterator[Record]:
    if _kind(path) != ".parquet":
        table = read_documents(path, encoding)
        names = [field if name.casefold() == field.casefold() else name for name in table.header or ()]
        yield from ((line, dict(zip(names, cells, strict=True))) for line, cells in table)
        return
    try:
        file = pq.ParquetFile(path)
        wanted = [
            name for name in file.schema_arrow.names if name == field or name.lower() in ("title", *IDS)
        ]
        batches = file.iter_batches(1024, columns=wanted if field in wanted else None)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None


def _documents(records: Iterable[Record], path: Path, label: str, field: str) -> Iterator[Document]:
    for number, record in records:
        where = f"{'Row' if _kind(path) == '.parquet' else 'Line'} {number:,} of {path}"
        if field not in record:
            raise InputError(
                f"{where} has no field {field!r}. Name the one with the text with `field=`: "
                f"it has {', '.join(list(record)[:20])[:200] or 'none'}."
            )
        if not isinstance(record[field], str | None):
            raise InputError(f"{where} has no string in the field {field!r}. Name another with `field=`.")
        title, own = named(record, field, ["title"]), named(record, field, IDS)
        place = f"{label}:{number}"
        yield title or own or place, record[field] or "", own or title or place, bool(title)


def _write(documents: Iterable[Document], folder: Path) -> int:
    """Write the table in parts. Returns how many there are."""
    folder.mkdir()
    count = 0
    for count, part in enumerate(_parts(documents), 1):
        # A lone surrogate, from a JSON escape or a file's name, has no UTF-8.
        *texts, titled = zip(*part, strict=True)
        columns = [[text.encode(errors="replace") for text in column] for column in texts]
        pq.write_table(
            pa.table([*columns, titled], schema=DOCUMENTS), folder / f"{count:06}.parquet", compression="zstd"
        )
    return count


def _parts(documents: Iterable[Document]) -> Iterator[list[Document]]:
    part, length = [], 0
    for document in documents:
        part.append(document)
        length += len(document[1]) + 50
        if length >= PART_LENGTH:
            yield part
            part, length = [], 0
    if part:
        yield part
