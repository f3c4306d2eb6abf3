"""Reading one piece of a dump into a checkpoint: a folder of its pages, links, templates and text."""

import json
import shutil
import uuid
import zlib
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.core.arrays import Ints, offsets
from relatum.core.errors import StoreError
from relatum.core.workers import stop_if_abandoned
from relatum.graph.store import integrity
from relatum.graph.store.schema import TEXT
from relatum.ingest.wikipedia.definitions import DEFINITIONS
from relatum.ingest.wikipedia.dump import Piece
from relatum.ingest.wikipedia.pages import Page, read_pages
from relatum.ingest.wikipedia.site import CATEGORY_MARK, Site
from relatum.ingest.wikipedia.wikitext import CALLS, CATEGORY, LINKS, parse

# A page's id is its file's number, its piece's and its own, in these many bits each.
PIECE_BITS, PAGE_BITS = 20, 28

# `marked` is an article's disambiguation template or a category's hiding one. `text_row` is -1 without text.
PAGES = pa.schema(
    {
        "page": pa.int64(),
        "name": pa.string(),
        "redirect": pa.string(),
        "stamp": pa.string(),
        "marked": pa.bool_(),
        "text_row": pa.int64(),
    }
)


@dataclass(frozen=True)
class Checkpoint:
    """A piece that has been read. Its `fingerprint` is a sum over its pages, however they were packed."""

    folder: Path
    articles: int
    characters: int
    fingerprint: int
    skipped: dict[str, int]

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @classmethod
    def load(cls, folder: Path) -> "Checkpoint":
        return cls(folder, **json.loads((folder / "counts.json").read_bytes()))


@dataclass(frozen=True)
class Extraction:
    """A task for a worker. `folder` is named by the piece's number, and appears whole or not at all."""

    piece: Piece
    folder: Path
    site: Site
    text: bool
    fields: bool

    def run(self) -> int:
        """Returns the size of the piece."""
        if not self.folder.parent.exists():
            raise StoreError(
                f"A worker cannot see {self.folder.parent}. Put the store and the dump on storage "
                "that every worker has at the same path."
            )
        draft = self.folder.with_name(f"draft-{uuid.uuid4().hex}")
        draft.mkdir()
        try:
            self._write(draft)
            integrity.seal(draft)
            draft.rename(self.folder)
        except OSError:
            if not self.folder.exists():  # A cluster may run a task twice.
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return self.piece.end - self.piece.start

    def _write(self, draft: Path) -> None:
        schemas = {"pages": PAGES, "links": LINKS, "calls": CALLS, "definitions": DEFINITIONS} | (
            {"text": TEXT} if self.text else {}
        )
        skipped: Counter[str] = Counter()
        page_id, articles, characters, fingerprint, links = int(self.folder.name) << PAGE_BITS, 0, 0, 0, 0
        with ExitStack() as stack:
            writers = {
                name: stack.enter_context(table_writer(draft / f"{name}.parquet", s))
                for name, s in schemas.items()
            }
            for xml in self.piece.batches():
                stop_if_abandoned()
                pages, definitions = read_pages(xml, self.site, skipped)
                if definitions:
                    writers["definitions"].write_table(
                        pa.table([*map(list, zip(*definitions, strict=True))], schema=DEFINITIONS)
                    )
                if not pages:
                    continue
                is_article = np.array([p.redirect is None and p.name[0] != CATEGORY_MARK for p in pages])
                text_rows = np.where(is_article, articles + np.cumsum(is_article) - 1, -1)
                tables = self._tables(pages, page_id, links, text_rows)
                for name, table in tables.items():
                    writers[name].write_table(table)
                links += len(tables["links"])
                page_id, articles = page_id + len(pages), articles + int(is_article.sum())
                characters += sum(len(page.text) for page in pages if page.name[0] != CATEGORY_MARK)
                fingerprint += sum(zlib.crc32(f"{p.name}{p.stamp}{len(p.text)}".encode()) for p in pages)
        counts = {"articles": articles, "characters": characters, "fingerprint": fingerprint}
        (draft / "counts.json").write_text(json.dumps({**counts, "skipped": skipped}), "utf-8")

    def _tables(
        self, pages: list[Page], first_id: int, first_link: int, text_rows: Ints
    ) -> dict[str, pa.Table]:
        names, redirects, stamps, texts = map(list, zip(*pages, strict=True))
        parsed, is_article = parse(texts, self.site, text=self.text, fields=self.fields), text_rows >= 0
        marked = np.where(is_article, parsed.is_disambiguation, parsed.is_hidden)
        ids = first_id + np.arange(len(pages))
        links, calls = parsed.links, parsed.calls
        is_wanted = is_article[links["page"].to_numpy()] | (links["kind"].to_numpy() == CATEGORY)
        links = links if is_wanted.all() else links.filter(is_wanted)
        ends = ((first_link + offsets(is_wanted))[calls[end].to_numpy()] for end in ("first", "last"))
        tables = {
            "pages": pa.table([ids, names, redirects, stamps, marked, text_rows], schema=PAGES),
            "links": links.set_column(0, "page", pc.add(links["page"], first_id)),
            "calls": pa.table([pc.add(calls["page"], first_id), calls["template"], *ends], schema=CALLS),
        }
        if parsed.text is not None:
            tables["text"] = pa.table([names, parsed.text], schema=TEXT).filter(is_article)
        return tables


def table_writer(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    packing = "zstd" if schema in (TEXT, DEFINITIONS) else "snappy"
    repeating = ["kind", "field", "template"]
    return pq.ParquetWriter(
        path, schema, compression=packing, use_dictionary=repeating, write_statistics=False
    )
