"""Ontologies whose rows give their own place: "A > B > C" paths, columns of tiers, and tree numbers."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from relatum.files.rows import PUNCTUATION
from relatum.files.tabular import DelimitedFile, read_table
from relatum.ingest.ontology.parsed import ParsedOntology

_STEP = re.compile(r"\s*>\s*")
# As Google and Shopify write a path's id.
_NUMBERED = re.compile(r"(?:(\w*\d\w*)\s[-–—]\s|(\S*\d\S*)\s+:\s)(.+)")
_PATH_NAMES = re.compile(r"(full |category )?(path|category|taxonomy|breadcrumbs?)|id", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z]?\d+(\.\d+)*\.?")
_MESH = re.compile(r"[A-Z]\d\d(\.\d{3})*")


def has_paths(lines: Sequence[str]) -> bool:
    return 3 * sum(bool(re.search(r"[^\s<-]\s*>\s*[^\s\d=]|\s>\s", line)) for line in lines) >= len(lines) > 0


def read_paths(path: Path, encoding: str, header: bool | None) -> ParsedOntology:
    """One path a line, or in a column beside its id."""
    table = read_table(
        path,
        encoding=encoding,
        header=header,
        recognise=lambda cells: (
            any(map(_PATH_NAMES.fullmatch, cells)) and (len(cells) > 1 or path.suffix == ".csv")
        ),
        separators=PUNCTUATION,
        is_list=True,
    )
    column = max(range(table.width), key=lambda i: sum(">" in cell for cell in table.values(i)))
    has_ids = column > 0 and len({*table.values(0)}) == len(table.sample)
    rows = [(cells[0] * has_ids, " ".join(cells[column].split())) for _, cells in table if cells[column]]
    numbered = [_NUMBERED.fullmatch(text) for _, text in rows]
    if not has_ids and 2 * sum(map(bool, numbered)) > len(rows):
        rows = [
            (found[1] or found[2], found[3]) if found else row
            for row, found in zip(rows, numbered, strict=True)
        ]
    return _from_paths((concept, _STEP.split(text)) for concept, text in rows)


def read_tiers(table: DelimitedFile, tiers: Sequence[int], ids: int | None) -> ParsedOntology:
    rows = [(line, cells, [cells[column] for column in tiers]) for line, cells in table]
    for line, _, steps in rows:
        if "" in steps[: sum(map(bool, steps))]:
            raise table.error(line, "a level is empty, though one below it is not. Fill it in.")
    return _from_paths(("" if ids is None else cells[ids], steps) for _, cells, steps in rows)


def _from_paths(rows: Iterable[tuple[str, Sequence[str]]]) -> ParsedOntology:
    """From each row's id, if any, and path. Equal names under different parents are different concepts."""
    paths = [(concept, (*filter(None, steps),)) for concept, steps in rows]
    ids, concepts = {steps: concept for concept, steps in reversed(paths)}, ParsedOntology()
    for given, steps in paths:
        below = None
        while steps:
            concept = ids.get(steps) or " > ".join(steps)
            is_new = concept not in concepts.names
            concepts.add(concept, steps[-1], " > ".join(steps), given * (below is None and given != concept))
            if below:
                concepts.link(below, concept)
            below, steps = concept, steps[:-1] * is_new
    return concepts


def has_dotted_numbers(lines: Sequence[str]) -> bool:
    return 4 * sum(bool(re.search(r"\d\.\d", line)) for line in lines) >= len(lines) > 0


def read_tree_numbers(path: Path, encoding: str, header: bool | None) -> ParsedOntology | None:
    """None unless the rows have a name, and a number of their own that extends another's."""
    table = read_table(path, encoding=encoding, header=header, separators=PUNCTUATION)
    rows = [(line, cells if table.width > 1 else [*cells[0].split(maxsplit=1), ""]) for line, cells in table]
    columns = [*zip(*(cells for _, cells in rows), strict=False)]
    coded = [
        i
        for i, cells in enumerate(columns)
        if 2 * sum(bool(_CODE.fullmatch(cell)) for cell in cells) > len(cells)
    ]
    texts = [i for i, cells in enumerate(columns) if i not in coded and any(cells)]
    nested = [i for i in coded if _are_nested([cell.rstrip(".") for cell in columns[i]])]
    # An edge list may have weights, or dotted ids in two columns.
    if (
        len(nested) != 1
        or not texts
        or (len(coded + texts) > 2 and not any(map(_MESH.fullmatch, columns[nested[0]])))
    ):
        return None
    if not {*columns[texts[0]]}.isdisjoint(filter(None, columns[nested[0]])):
        return None
    names: dict[str, str] = {}
    for line, cells in rows:
        code, name = cells[nested[0]].rstrip("."), " ".join(cells[texts[0]].split())
        if not (name and _CODE.fullmatch(code)):
            if line != rows[0][0]:  # The first row may be a header.
                raise table.error(line, "a row has a name and a tree number, and this one lacks either.")
        elif names.setdefault(code, name) != name:
            raise table.error(line, f"{code} is also the number of {names[code]!r}.")
    return _from_numbers(names)


def _are_nested(codes: Sequence[str]) -> bool:
    known, above = set(codes), [code.rpartition(".")[0] for code in codes if "." in code]
    return 2 * sum(code in known for code in above) > len(above)


def _from_numbers(names: dict[str, str]) -> ParsedOntology:
    """In MeSH, a heading with several numbers is one concept with several parents."""
    ids = names if all(map(_MESH.fullmatch, names)) else {code: code for code in names}
    concepts = ParsedOntology()
    for code, name in names.items():
        concepts.add(ids[code], name, code)
    for code in names:
        above = code.rpartition(".")[0]
        while above and above not in names:
            above = above.rpartition(".")[0]
        if above:
            concepts.link(ids[code], ids[above])
    return concepts
