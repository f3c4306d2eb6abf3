"""Ontologies as tables of child and parent. A table is judged by the graph that it gives."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from relatum.core.errors import InputError
from relatum.core.progress import log
from relatum.files.cells import missing, number
from relatum.files.rows import PUNCTUATION
from relatum.files.tabular import DelimitedFile, read_table
from relatum.ingest.ontology import columns, outlines
from relatum.ingest.ontology.columns import ROLES
from relatum.ingest.ontology.parsed import ParsedOntology, local_name
from relatum.text.forms import loosen

# These mean "no parent", unless a row has one as its id.
_NO_PARENT = re.compile(
    r"|null|none|nan|nil|\\n|#?n/?a|-|-1(\.0)?|.*owl[#:](thing|deprecatedclass)", re.IGNORECASE
)

Record = dict[str, str]  # A row's cell for each role.


def read(path: Path, encoding: str, stated: dict[str, str], header: bool | None) -> ParsedOntology:
    table = _open(path, encoding, stated, header)
    names = table.header or []
    roles = {role: table.column(key) for role, key in stated.items()} or columns.named(names)
    tiers = columns.tiers(names)
    if tiers and not roles:
        return outlines.read_tiers(table, tiers, columns.id_column(names))
    roles = roles or columns.guessed(table)
    rows = []
    for line, cells in table:
        row = {
            role: unicodedata.normalize("NFC", cells[roles[role]]) if role in roles else "" for role in ROLES
        }
        row["child_label"] = row["child_label"] or next(filter(None, (cells[i] for i in reversed(tiers))), "")
        if not row["child"]:
            raise table.error(
                line, f"the child, in column {table.label(roles['child'])}, is empty. Fill it in."
            )
        rows.append((line, row))
    concepts = _concepts(table, rows)
    if not stated:
        _check_parents(table, roles, concepts, [row for _, row in rows])
        if not columns.says_direction(names):
            _check_direction(table, roles, concepts)
        if not names and header is None:
            _warn_if_header_unclear(table, roles, concepts)
    _warn_of_likely_typos(table, concepts)
    return concepts


def _open(path: Path, encoding: str, stated: dict[str, str], header: bool | None) -> DelimitedFile:
    wanted = {key.casefold() for key in stated.values() if not key.isdecimal()}

    def recognise(cells: list[str]) -> bool:
        return (
            wanted <= {*map(str.casefold, cells)}
            if wanted
            else bool(columns.named(cells) or columns.tiers(cells))
        )

    # No colon separates: ids have them.
    table = read_table(
        path, encoding=encoding, header=header, recognise=recognise, separators=PUNCTUATION + " "
    )
    is_guess = header is None and table.header and not recognise(table.header)
    if is_guess and {*table.values(0), *table.values(1)} & {*(table.header or ())}:
        return _open(path, encoding, stated, header=False)  # A root with a name, above numbers.
    return table


def _concepts(table: DelimitedFile, rows: Sequence[tuple[int, Record]]) -> ParsedOntology:
    concepts, parents_in = ParsedOntology(), _parent_finder([row for _, row in rows])
    obsolete = {row["child"] for _, row in rows if row["obsolete"].lower() in ("true", "yes", "1")}
    concepts.obsolete, concepts.skipped["obsolete terms"] = sorted(obsolete), len(obsolete)
    for line, row in rows:
        child, weight = row["child"], row["weight"]
        if child in obsolete or local_name(child) == "DeprecatedClass":
            continue
        short = local_name(child)
        concepts.add(
            child,
            row["child_label"] or short * (short != child),
            *map(str.strip, row["synonyms"].split("|")),
            short * (short != child),
        )
        try:
            if weight and number(weight) is None and not missing(weight):
                raise ValueError(f"the weight {weight!r} is not a number. Mend it, or leave it empty.")
            for parent in parents_in(row["parent"]):
                if parent not in obsolete:
                    concepts.add(parent, row["parent_label"])
                    concepts.link(child, parent, row["relation"], number(weight))
        except ValueError as error:
            raise table.error(line, str(error)) from None
    concepts.skipped = +concepts.skipped
    return concepts


def _parent_finder(rows: Sequence[Record]) -> Callable[[str], list[str]]:
    """From a cell to the ids in it: one or several, perhaps as pandas writes a number, or by their labels."""
    ids, by_label = {row["child"] for row in rows}, defaultdict[str, set[str]](set)
    for row in rows:
        by_label[row["child_label"]].add(row["child"])
    cells = {row["parent"] for row in rows} - {""}
    is_by_label = len(cells & by_label.keys()) > len(cells & ids)

    def find(cell: str) -> list[str]:
        if is_by_label and cell and cell in by_label:
            if len(by_label[cell]) > 1:
                raise ValueError(
                    f"the parent {cell!r} is the name of several rows. Give parents by their ids."
                )
            return [*by_label[cell]]
        if cell in ids:
            return [cell]
        if _NO_PARENT.fullmatch(cell):
            return []
        if re.fullmatch(r"\d+\.0", cell) and not any(row["child"].endswith(".0") for row in rows[:20]):
            return [cell[:-2]]
        parts = [part.strip() for part in re.split(r"[|;,]", cell)]
        known = (part in ids or (is_by_label and part in by_label) for part in parts)
        return [*chain(*map(find, parts))] if len(parts) > 1 and ("|" in cell or all(known)) else [cell]

    return find


def _check_parents(
    table: DelimitedFile, roles: dict[str, int], concepts: ParsedOntology, rows: Sequence[Record]
) -> None:
    """A table with rows for its roots has rows for its other parents too."""
    ids, parents = {row["child"] for row in rows}, {parent for _, parent in chain(*concepts.edges.values())}
    strangers = sorted(parents - ids)
    if any(not row["parent"] for row in rows) and len(strangers) > max(len(parents) / 2, 1):
        raise InputError(
            f"{table.name}: most parents, such as {strangers[0]!r}, are not among the ids in column "
            f"{table.label(roles['child'])}. {columns.advice(table)}"
        )


def _check_direction(table: DelimitedFile, roles: dict[str, int], concepts: ParsedOntology) -> None:
    children, parents = ({edge[end] for edge in concepts.edges["IS_A"]} for end in (0, 1))
    if (roots := len(parents - children)) > (leaves := len(children - parents)):
        ends = [roles["child"] + 1, roles["parent"] + 1]
        raise InputError(
            f"{table.name}: which way do the edges run? With the child first there are {roots:,} roots above "
            f"{leaves:,} leaves. If the parent is first, pass `columns={ends[::-1]}`, "
            f"and otherwise `columns={ends}`."
        )


def _warn_if_header_unclear(table: DelimitedFile, roles: dict[str, int], concepts: ParsedOntology) -> None:
    line, cells = table.sample[0]
    ends = {cells[roles["child"]], cells[roles["parent"]]}
    edges = list(chain(*concepts.edges.values()))
    if len(edges) > 1 and sum(not ends.isdisjoint(edge) for edge in edges) == 1:
        log.warning(
            "%s: line %d is read as an edge, though it joins no other. "
            "If it is a header, pass `header=True`.",
            table.name,
            line,
        )


def _warn_of_likely_typos(table: DelimitedFile, concepts: ParsedOntology) -> None:
    """In a list that was typed in, a typo creates a separate concept."""
    spellings: dict[str, str] = {}
    alike = [
        (spellings.setdefault(loosen(concept).rstrip("."), concept), concept) for concept in concepts.names
    ]
    if twins := [pair for pair in alike if pair[0] != pair[1]]:
        log.warning(
            "%s: ids that are nearly the same, such as %r and %r, are separate concepts (%d in all).",
            *(table.name, *twins[0], len(twins)),
        )
    linked = set(chain.from_iterable(chain(*concepts.edges.values())))
    if linked and (alone := [concept for concept in concepts.names if concept not in linked]):
        log.warning("%s: concepts such as %r have no edge (%d in all).", table.name, alone[0], len(alone))
