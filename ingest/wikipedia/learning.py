"""A wiki's conventions, learnt from its templates once all pieces are read, and applied to those pieces."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.core.workers import mapped
from relatum.ingest.wikipedia.definitions import LISTING, Definition
from relatum.ingest.wikipedia.expansion import Expansion
from relatum.ingest.wikipedia.extract import Checkpoint, table_writer
from relatum.ingest.wikipedia.site import CATEGORY_MARK, Site, each_distinct
from relatum.ingest.wikipedia.wikitext import CONTENT, INFOBOX, within

KINDS = ("infobox", "disambiguation", "hidden_category")


class Learnt(NamedTuple):
    """Each piece's files of pages and of links; and for each kind its templates in use, commonest first."""

    pages: list[Path]
    links: list[Path]
    templates: dict[str, list[str]]


def learn(pieces: Sequence[Checkpoint], site: Site, folder: Path) -> Learnt:
    """The tables that change are written to `folder`."""
    templates = Templates([piece.folder / "definitions.parquet" for piece in pieces], site)
    tests = [
        templates.infoboxes(),
        templates.marking("disambiguation", 0),
        templates.marking("hidden_category", 14),
    ]
    folder.mkdir()

    def apply(piece: Checkpoint) -> tuple[Path, Path, list[Counter[str]]]:
        if not templates.size:
            return piece.folder / "pages.parquet", piece.folder / "links.parquet", []
        return _apply(piece, site, tests, folder)

    with mapped(apply, pieces) as applied:
        pages, links, counts = zip(*applied, strict=True)
    totals = (sum(some, Counter[str]()) for some in zip(*counts, strict=True))
    used = (sorted(total, key=lambda name: (-total[name], name)) for total in totals)
    return Learnt(
        [*pages], [*links], {kind: names for kind, names in zip(KINDS, used, strict=False) if names}
    )


class Templates:
    """The newest definition of each template, and what includes what."""

    def __init__(self, files: Sequence[Path], site: Site) -> None:
        self._files, self._site = files, site
        rows = pa.concat_tables(pq.ParquetFile(path).read(["name", "stamp", "includes"]) for path in files)
        newest = rows.group_by("name").aggregate([("stamp", "max")]).select(["name", "stamp_max"])
        rows = rows.filter(pc.is_in(_versions(rows), _versions(newest))).combine_chunks()
        self.size, self._included = len(rows), pc.list_flatten(rows["includes"])
        self._including = rows["name"].take(pc.list_parent_indices(rows["includes"]))
        self._names = pc.unique(pa.chunked_array([*self._included.chunks, *rows["name"].chunks], pa.string()))

    def infoboxes(self) -> Callable[[str], bool]:
        return self._reaching(self._listed("infobox", "#?")).__contains__

    def marking(self, kind: str, namespace: int) -> Callable[[str], bool]:
        """Whether a template marks the page that calls it. A listed one that holds a switch must set it."""
        listed = self._listed(kind, "")
        if kind == "disambiguation":
            listed |= {*self._included.filter(pc.equal(self._including, LISTING)).to_pylist()}
        switches = {name for name in listed if name.startswith("__")}
        signs, definitions = listed - self._reaching(switches) | switches, self._read(self._reaching(listed))
        return cache(
            lambda name: (
                (name in definitions or name in signs)
                and Expansion(self._site, definitions, signs, namespace).has_sign(name)
            )
        )

    def _listed(self, kind: str, prefix: str) -> set[str]:
        return {*self._names.filter(self._site.matches(kind, self._names, prefix=prefix)).to_pylist()}

    def _reaching(self, names: set[str]) -> set[str]:
        """These, and all that include them at any depth."""
        found, new = {*names}, names
        while new:
            including = self._including.filter(pc.is_in(self._included, pa.array(new, pa.string())))
            found |= (new := {*including.to_pylist()} - found)
        return found

    def _read(self, names: set[str]) -> dict[str, Definition]:
        wanted = pc.field("name").isin(pa.array(names, pa.string()))
        rows = (row for path in self._files for row in pq.ParquetFile(path).read().filter(wanted).to_pylist())
        return {row["name"]: Definition(**row) for row in sorted(rows, key=lambda row: row["stamp"])}


def _versions(rows: pa.Table) -> pa.Array:
    return pc.binary_join_element_wise(rows[0], rows[1], "|").combine_chunks()


def _apply(
    piece: Checkpoint, site: Site, tests: Sequence[Callable[[str], bool]], folder: Path
) -> tuple[Path, Path, list[Counter[str]]]:
    """A piece's files as the tests have them, and how often it calls each template that passes each."""
    calls, pages = (pq.ParquetFile(piece.folder / f"{name}.parquet").read() for name in ("calls", "pages"))
    coded = each_distinct(site.template_name, calls["template"].combine_chunks()).dictionary_encode()
    names, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    rows = np.searchsorted(pages["page"].to_numpy(), calls["page"].to_numpy())
    in_category = pc.starts_with(pages["name"], CATEGORY_MARK).to_numpy()[rows]
    infobox, disambiguation, hiding = chosen = [
        np.array([*map(test, names)], bool)[codes] & (in_category == (kind == "hidden_category"))
        for kind, test in zip(KINDS, tests, strict=True)
    ]
    files = {name: piece.folder / f"{name}.parquet" for name in ("pages", "links")}

    def change(name: str, table: pa.Table, column: str, values: pa.Array) -> None:
        if not table[column].equals(pa.chunked_array([values])):
            files[name] = folder / f"{piece.number}-{name}.parquet"
            with table_writer(files[name], table.schema) as writer:
                writer.write_table(table.set_column(table.schema.get_field_index(column), column, values))

    marked = pages["marked"].to_numpy() | (
        np.bincount(rows[disambiguation | hiding], minlength=len(pages)) > 0
    )
    change("pages", pages, "marked", pa.array(marked))
    kinds = pq.ParquetFile(files["links"]).read(["kind"])["kind"].to_numpy()
    firsts, lasts = (calls[end].to_numpy()[infobox] for end in ("first", "last"))
    inside = within(firsts, lasts, len(kinds)) & (kinds == CONTENT)
    if inside.any():
        change(
            "links", pq.ParquetFile(files["links"]).read(), "kind", pa.array(np.where(inside, INFOBOX, kinds))
        )
    uses = (np.bincount(codes[some], minlength=len(names)).tolist() for some in chosen)
    return (
        files["pages"],
        files["links"],
        [Counter(dict(compress(zip(names, own, strict=True), own))) for own in uses],
    )
