"""Annotations to tables: which items have which concepts, from GAF, HPOA or a plain table."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from relatum.core.arguments import one_or_many
from relatum.core.errors import InputError, MissingSourceError
from relatum.core.progress import task
from relatum.files.cells import missing, number
from relatum.files.opening import File, absolute, open_text, spooled
from relatum.files.rows import PUNCTUATION
from relatum.files.tabular import read_table
from relatum.graph.concepts.annotations import write_annotated
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.store.snapshot import Store
from relatum.graph.store.transaction import Draft, Job, checksum
from relatum.ingest.ontology.columns import Columns, stated

ROLES = ("item", "term", "label", "frequency")

# The middles of the ranges that HPO's terms for frequency stand for.
_FREQUENCIES = {f"HP:004028{i}": share for i, share in enumerate((1.0, 0.895, 0.545, 0.17, 0.025, 0.0))}
_ITEM = re.compile(r"(item|gene|protein|disease|product|entity)([ _]?(id|symbol))?", re.IGNORECASE)
_TERM = re.compile(r"(term|concept|category|annotation|hpo|go)s?([ _]?(id|term)s?)?", re.IGNORECASE)


class AnnotationRow(NamedTuple):
    item: str
    term: str
    label: str = ""
    frequency: str = ""
    negated: bool = False
    database: str = ""
    evidence: str = ""
    aspect: str = ""


def job(
    store: Store,
    given: File,
    ontology: str | None,
    filters: Mapping[str, str | Iterable[str] | None],
    columns: Columns | None,
    encoding: str,
) -> Job:
    """`filters` has the values to keep for a row's fields, and those to leave out for "without_…"."""
    path, kept = spooled(Path("-") if str(given) == "-" else absolute(given))
    name = _ontology(store, ontology)
    roles = stated(columns, ROLES)
    wanted = {
        key: sorted({code.upper() for text in one_or_many(value) for code in re.findall(r"[^\s,]+", text)})
        for key, value in filters.items()
        if value
    }

    def build(draft: Draft, kept: object = kept) -> None:
        with task("Reading the annotations"):
            skipped = Counter[str]()
            _write(draft, name, _filtered([*_read(path, encoding, roles)], wanted, skipped), skipped)

    return Job(
        f"annotations:{name}", checksum([path]), build, {**wanted, "columns": roles, "encoding": encoding}
    )


def _ontology(store: Store, given: str | None) -> str:
    if not (names := store.named("ontology")):
        raise MissingSourceError("ontology")
    if given not in names and (given or len(names) > 1):
        raise InputError(f"Say with `ontology=` whose concepts the annotations use: {' or '.join(names)}.")
    return given or names[0]


def _read(path: Path, encoding: str, roles: dict[str, str]) -> Iterator[AnnotationRow]:
    with open_text(path, encoding) as file:
        top = file.read(1 << 16)
    rows = [line.split("\t") for line in top.splitlines() if line[:1] not in "!#"]
    if not roles and (top.startswith("!") or (rows and len(rows[0]) >= 15 and rows[0][4].startswith("GO:"))):
        for cells in _tabbed(path, encoding, "GAF 2", 15):
            yield AnnotationRow(
                cells[1], cells[4], cells[2], "", "NOT" in cells[3].split("|"), cells[0], cells[6], cells[8]
            )
    elif not roles and re.search(r"^#?database_?id\tdisease_?name\t", top, re.IGNORECASE | re.MULTILINE):
        for cells in _tabbed(path, encoding, "HPOA", 11):
            if cells[0] != "database_id":
                database = cells[0].partition(":")[0]
                yield AnnotationRow(
                    cells[0], cells[3], cells[1], cells[7], cells[2] == "NOT", database, cells[5], cells[10]
                )
    else:
        yield from _plain(path, encoding, roles)


def _tabbed(path: Path, encoding: str, kind: str, least: int) -> Iterator[list[str]]:
    """These formats have no quoting."""
    with open_text(path, encoding) as file:
        for line, text in enumerate(file, 1):
            if text.strip() and text[0] not in "!#":
                if len(cells := [cell.strip() for cell in text.split("\t")]) < least:
                    raise InputError(
                        f"{path}, line {line}: {kind} has {least} columns or more, not {len(cells)}."
                    )
                yield cells


def _plain(path: Path, encoding: str, roles: dict[str, str]) -> Iterator[AnnotationRow]:
    wanted = {key.casefold() for key in roles.values() if not key.isdecimal()}

    def named(cells: list[str]) -> dict[str, int]:
        patterns = zip(
            ROLES, (_ITEM, _TERM, re.compile("(?i)label|name"), re.compile("(?i)frequency")), strict=True
        )
        found = {
            role: i
            for role, name in patterns
            for i in reversed(range(len(cells)))
            if name.fullmatch(cells[i])
        }
        return found if {"item", "term"} <= found.keys() else {}

    def recognise(cells: list[str]) -> bool:
        return wanted <= {*map(str.casefold, cells)} if wanted else bool(named(cells))

    table = read_table(path, encoding=encoding, recognise=recognise, separators=PUNCTUATION + " ")
    columns = {role: table.column(key) for role, key in roles.items()} or named(table.header or [])
    if not columns and table.width != 2:
        raise InputError(
            f"{table.name}: which columns hold the item and the term? Say so, as in `columns=[1, 2]`."
        )
    columns = columns or {"item": 0, "term": 1}
    for line, cells in table:
        item, term, label, frequency = (cells[columns[role]] if role in columns else "" for role in ROLES)
        row = AnnotationRow(item, term, label, frequency)
        if not row.item:
            raise table.error(line, "the item is empty. Fill it in.")
        several = re.fullmatch(r"\w+:\d+([\s,;]+\w+:\d+)+", row.term)
        yield from (
            row._replace(term=term.strip()) for term in re.split(r"[\s,;]+" if several else r"\|", row.term)
        )


def _filtered(
    rows: list[AnnotationRow], wanted: Mapping[str, list[str]], skipped: Counter[str]
) -> list[AnnotationRow]:
    kept = [row for row in rows if not row.negated]
    skipped["NOT rows"] = len(rows) - len(kept)
    for key, codes in wanted.items():
        field, keep = key.removeprefix("without_"), not key.startswith("without_")
        held = {getattr(row, field).upper() for row in rows} - {""}
        if not held or (keep and held.isdisjoint(codes)):
            raise InputError(
                f"`{key}=` matches no row. The file has {', '.join(sorted(held)) or 'no ' + field}."
            )
        count, kept = len(kept), [row for row in kept if (getattr(row, field).upper() in codes) == keep]
        skipped[f"rows of another {field}"] += count - len(kept)
    return kept


def _write(draft: Draft, name: str, rows: list[AnnotationRow], skipped: Counter[str]) -> None:
    ontologies, terms = draft.store.view(Ontologies), sorted({row.term for row in rows})
    which, found = ontologies.find_in(name, [term.removeprefix(f"{name}:") for term in terms])
    if len(ambiguous := np.flatnonzero(np.bincount(which) > 1)):
        raise InputError(f"{terms[ambiguous[0]]!r} is the name of several concepts of {name}. Use their ids.")
    concepts = dict(zip((terms[i] for i in which.tolist()), found.tolist(), strict=True))
    known = [row for row in rows if row.term in concepts]
    if 2 * len(known) <= len(rows):
        stranger = next((f", such as {term!r}," for term in terms if term not in concepts), "")
        raise InputError(f"Most of the terms{stranger} are not in {name}. Check `ontology=` and `columns=`.")
    if len(known) < len(rows):
        stranger = next(term for term in terms if term not in concepts)
        skipped[f"rows whose term is obsolete or not in {name}, such as {stranger!r}"] = len(rows) - len(
            known
        )
    firsts = {row.item: row for row in reversed(known)}
    items = {item: place for place, item in enumerate(sorted(firsts))}
    own = [firsts[item] for item in items]
    draft.write(
        "Item",
        {
            "name": [f"{name}:{item}" for item in items],
            "label": [row.label or row.item for row in own],
            "synonyms": [
                [f"{row.database}:{row.item}"]
                if row.database and not row.item.startswith(f"{row.database}:")
                else []
                for row in own
            ],
        },
    )
    shares = {text: _frequency(text) for text in {row.frequency for row in known}}
    columns = zip(
        *((items[row.item], concepts[row.term], shares[row.frequency]) for row in known), strict=True
    )
    write_annotated(draft, *map(np.array, columns))
    draft.name, draft.details = f"the annotations of {name}", {"skipped": dict(+skipped)}


def _frequency(text: str) -> float:
    """From 0 to 1, or NaN if none is given.

    >>> [_frequency(text) for text in ("3/4", "20%", "0.5", "HP:0040280")]
    [0.75, 0.2, 0.5, 1.0]
    """
    if missing(text) or text in _FREQUENCIES:
        return _FREQUENCIES.get(text, math.nan)
    part, _, whole = text.replace("%", "/100").partition("/")
    count, total = number(part.strip()), number(whole.strip() or "1")
    if count is None or not total or count < 0 or (count > total and "/" not in text):
        raise InputError(f"The frequency {text!r} is not a share, such as 0.5, 50% or 3/6.")
    return min(count / total, 1)
