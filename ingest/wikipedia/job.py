"""Ingesting a wiki: check the dump's files, read their pieces in parallel, and make the tables."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from relatum.core.arguments import one_or_many
from relatum.core.errors import InputError, MissingExtraError, StoreError
from relatum.core.progress import Advance, log, task
from relatum.core.workers import mapped, stop_if_abandoned
from relatum.files.folders import existing, free_bytes
from relatum.files.opening import File, absolute
from relatum.graph.store import integrity
from relatum.graph.store.transaction import Draft, Job, joined_checksum
from relatum.ingest.wikipedia import sql
from relatum.ingest.wikipedia.conventions import conventions_for
from relatum.ingest.wikipedia.dump import Dump
from relatum.ingest.wikipedia.extract import PIECE_BITS, Checkpoint, Extraction
from relatum.ingest.wikipedia.learning import learn
from relatum.ingest.wikipedia.pages import NO_TEXT
from relatum.ingest.wikipedia.site import Site
from relatum.ingest.wikipedia.tables import write_tables

# About how much disk a large wiki takes at the peak, for each byte of XML: without its text, and with it.
DISK_PER_BYTE = {False: 0.25, True: 1.0}
# Reading infobox fields holds the GIL, so dumps larger than this are read by processes.
PROCESSES_FROM_BYTES = 64 << 20
MOST_REPORTED = 20  # Of the templates that are learnt, of each kind.


def job(
    paths: File | Iterable[File],
    *,
    store: Path,
    text: bool = True,
    infobox_fields: bool = False,
    wiki: str | None = None,
    date: str | None = None,
    mirror: str | None = None,
    conventions: File | None = None,
    cluster: str | None = None,
) -> Job:
    """The ingest of the dump in `paths`, or of `wiki`, which is downloaded now if `store` has room."""
    sql.memory_limit()
    if infobox_fields and not find_spec("mwparserfromhell"):
        raise MissingExtraError("infobox")
    conventions = None if conventions is None else absolute(conventions)
    conventions_for("en", conventions)  # Settings are checked before a download that may take hours.
    files = _files(
        [*map(absolute, one_or_many(paths))], wiki, date, mirror, partial(_check_download, store, text)
    )
    dumps = [Dump.open(path) for path in files]
    for dump in dumps:
        dump.check_end()
        if dump.wiki != dumps[0].wiki:
            raise InputError(
                f"{dumps[0].path} is from {dumps[0].wiki}, but {dump.path} is from {dump.wiki}. "
                "A store holds one wiki: give each its own store."
            )
    by_digest = _digests(dumps)
    dumps = [by_digest[digest] for digest in sorted(by_digest)]
    namespaces: dict[int, set[str]] = {}
    for number, name in (entry for dump in dumps for entry in dump.namespaces.items()):
        namespaces.setdefault(number, set()).add(name)
    language = dumps[0].language
    site = Site(namespaces, dumps[0].case == "first-letter", conventions_for(language, conventions), language)
    options: dict[str, bool | str] = {"text": text, "infobox_fields": infobox_fields}
    if conventions is not None:
        options["conventions"] = hashlib.sha256(json.dumps(site.conventions).encode()).hexdigest()[:12]
    build = partial(_build, dumps=dumps, site=site, text=text, fields=infobox_fields, cluster=cluster)
    return Job("wikipedia", joined_checksum(list(by_digest)), build, options)


def _files(
    paths: Sequence[Path],
    wiki: str | None,
    date: str | None,
    mirror: str | None,
    check: Callable[[Path, int, float], None],
) -> Sequence[Path]:
    if bool(paths) == (wiki is not None):
        raise InputError('Give either the files of a dump, or a wiki to download: `wiki="simplewiki"`.')
    if wiki is None:
        if date is not None or mirror is not None:
            raise InputError("`date=` and `mirror=` choose a download, so they go with `wiki=`, not files.")
        return paths
    from relatum.ingest.wikipedia.download import download

    return download(wiki, date=date, mirror=mirror, check=check)


def _digests(dumps: Sequence[Dump]) -> dict[str, Dump]:
    """The files by their SHA-256."""
    found: dict[str, Dump] = {}
    with (
        task("Checking the dump", sum(dump.size for dump in dumps)) as advance,
        mapped(partial(_digest, advance=advance), dumps) as digests,
    ):
        for dump, digest in zip(dumps, digests, strict=True):
            if digest in found:
                raise _given_twice(found[digest], dump)
            found[digest] = dump
    return found


def _digest(dump: Dump, advance: Advance) -> str:
    digest = hashlib.sha256()
    with dump.path.open("rb") as file:
        while block := file.read(1 << 22):
            stop_if_abandoned()
            digest.update(block)
            advance(len(block))
    return digest.hexdigest()


def _given_twice(one: Dump, other: Dump) -> InputError:
    return InputError(f"The same part is given twice, as {one.path} and {other.path}. Leave one out.")


def _build(
    draft: Draft, *, dumps: Sequence[Dump], site: Site, text: bool, fields: bool, cluster: str | None
) -> None:
    root = draft.work / "pieces-2"
    root.mkdir(exist_ok=True)
    for folder in root.iterdir():
        if not folder.name.isdigit() or integrity.damaged(folder):
            shutil.rmtree(folder, ignore_errors=True)
    if done := set(root.iterdir()):
        log.warning("Resuming an interrupted ingest: %d pieces of the dump are already read.", len(done))
    xml_size = sum(dump.xml_size for dump in dumps)
    used = sum(path.stat().st_size for path in root.glob("*/*"))
    if xml_size * DISK_PER_BYTE[text] - used > free_bytes(root):  # A closer estimate takes some reading.
        _check_disk(root, sum(dump.article_bytes() for dump in dumps) * DISK_PER_BYTE[text] - used)
    processes = fields and xml_size > PROCESSES_FROM_BYTES

    def remaining() -> Iterator[Extraction]:
        for file, dump in enumerate(dumps):
            for number, piece in enumerate(dump.pieces(), file << PIECE_BITS):
                if (folder := root / f"{number:012}") in done:
                    advance(piece.end - piece.start)
                else:
                    yield Extraction(piece, folder, site, text, fields)

    with (
        task("Reading pages", sum(dump.size for dump in dumps)) as advance,
        mapped(Extraction.run, remaining(), cluster=cluster, processes=processes) as sizes,
    ):
        for size in sizes:
            advance(size)
    pieces = [Checkpoint.load(folder) for folder in sorted(root.glob("[0-9]*"))]
    skipped = sum((Counter(piece.skipped) for piece in pieces), Counter[str]())
    _check_content(dumps, pieces, skipped)
    shutil.rmtree(draft.work / "learnt", ignore_errors=True)
    with task("Learning the templates"):
        learnt = learn(pieces, site, draft.work / "learnt")
    counts = write_tables(draft, pieces, learnt, site, text=text, fields=fields)
    skipped["pages that are also there in a newer revision"] = counts.pop("superseded")
    skipped["redirects that loop or leave their namespace"] = counts.pop("broken")
    draft.name = dumps[0].wiki
    draft.details = {
        "language": dumps[0].language,
        "case": dumps[0].case,
        "category_names": site.category_prefixes,
        **counts,
        "learnt": {
            kind: {"templates": len(names), "commonest": names[:MOST_REPORTED]}
            for kind, names in learnt.templates.items()
        },
        "skipped": dict(sorted((+skipped).items())),
    }


def _check_download(store: Path, text: bool, folder: Path, left: int, article_bytes: float) -> None:
    """Before `left` bytes are fetched into `folder`: will the ingest have room after them?"""
    shared = existing(store).stat().st_dev == existing(folder).stat().st_dev
    _check_disk(store, article_bytes * DISK_PER_BYTE[text] + left * shared)


def _check_disk(store: Path, needed: float) -> None:
    if (free := free_bytes(store)) < needed:
        raise StoreError(
            f"This ingest needs about {needed / 1e9:.3g} GB of free disk, and the store's has "
            f"{free / 1e9:.3g} GB. Free some space, choose another `store=`, or pass `text=False`."
        )


def _check_content(dumps: Sequence[Dump], pieces: Sequence[Checkpoint], skipped: Counter[str]) -> None:
    """Refuse a dump with nothing to ingest, and a part that is another one packed differently."""
    what = f"{dumps[0].path} holds" if len(dumps) == 1 else f"These {len(dumps)} files hold"
    if skipped[NO_TEXT] and not any(piece.characters for piece in pieces):
        raise InputError(f"{what} no text, as in a stub dump. Use the wiki's pages-articles dump.")
    if not any(piece.articles for piece in pieces):
        reasons = "".join(f"; skipped {count:,} {reason}" for reason, count in sorted(skipped.items()))
        raise InputError(f"{what} no articles{reasons}. Use the wiki's pages-articles dump.")
    seen: dict[int, Dump] = {}
    for file, dump in enumerate(dumps):
        fingerprint = sum(piece.fingerprint for piece in pieces if piece.number >> PIECE_BITS == file)
        if fingerprint and seen.setdefault(fingerprint, dump) is not dump:
            raise _given_twice(seen[fingerprint], dump)
