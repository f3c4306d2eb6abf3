"""A wordnet to tables: naming its synsets and numbering its nodes."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.core.errors import InputError
from relatum.core.progress import task
from relatum.files.opening import File, absolute, uncompressed
from relatum.graph.concepts.derived import depths_and_ic
from relatum.graph.store.schema import EDGES
from relatum.graph.store.transaction import Draft, Job, checksum
from relatum.ingest.wordnet import finding, lmf, tabs
from relatum.ingest.wordnet.borrowing import with_relations
from relatum.ingest.wordnet.gloss_edges import gloss_edges
from relatum.ingest.wordnet.lexicon import Lexicon, WordSense
from relatum.ingest.wordnet.princeton import PrincetonFiles

_HYPERNYMS = ("hypernym", "instance_hypernym")


def job(given: File | None) -> Job:
    path = absolute(given) if given else finding.find() or finding.download()
    if uncompressed(path).suffix.lower() in (".xml", ".tab"):
        return Job("wordnet", checksum([path]), partial(write, lambda: with_relations(read_file(path))))
    database = PrincetonFiles(path)
    return Job("wordnet", database.checksum(), lambda draft: write(database.read, draft))


def read_file(path: Path, encoding: str = "utf-8") -> Lexicon:
    """WN-LMF, or else the Open Multilingual Wordnet's table."""
    return lmf.read(path) if uncompressed(path).suffix.lower() == ".xml" else tabs.read(path, encoding)


def write(read: Callable[[], Lexicon], draft: Draft) -> None:
    with task("Reading the wordnet"), _gc_paused():
        lexicon = read()
        if not lexicon.senses:
            raise InputError(f"{lexicon.name} has no words. Check that it is the file that you meant.")
        tables = _tables(lexicon)
    with task("Linking definitions to their words"), _gc_paused():
        tables["GLOSS"] = gloss_edges(tables, lexicon.language)
        tables |= depths_and_ic("wordnet", tables)
    draft.name, draft.details = lexicon.name, {"language": lexicon.language}
    if (ilis := tables["Synset"].select(["ili"]))["ili"].to_numpy().any():
        pq.write_table(ilis, draft.folder / "ili.parquet")
    for name, table in tables.items():
        draft.write(name, table)


@contextmanager
def _gc_paused() -> Iterator[None]:
    """With millions of new objects, garbage collection would take a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _tables(lexicon: Lexicon) -> dict[str, pa.Table]:
    senses: dict[tuple[str, int], WordSense] = {}
    fold = lexicon.fold
    for sense in lexicon.senses:  # "Earth" and "earth" in one synset are one sense.
        first = senses.setdefault(key := (fold(sense.lemma), sense.synset), sense)
        if sense.uses > first.uses:
            senses[key] = first._replace(uses=sense.uses)
    irregular = {(fold(form), fold(base), pos) for form, base, pos in lexicon.irregular}
    lemmas = {form for form, _ in senses}
    irregular = {row for row in irregular if row[1] in lemmas or row[0] == row[1]}
    word = {form: i for i, form in enumerate(sorted(lemmas | {form for form, _, _ in irregular}))}
    synsets = pa.table(
        {
            "name": _names(lexicon, {key: sense.rank for key, sense in senses.items()}),
            **{
                column: [getattr(synset, column) for synset in lexicon.synsets]
                for column in ("pos", "offset", "gloss", "examples", "ili")
            },
        }
    )
    order = pc.sort_indices(synsets["name"])
    node = np.argsort(order.to_numpy()).tolist()
    pointers = {(node[src], node[dst], kind) for src, dst, kind in lexicon.pointers}
    hypernyms = {
        (s, d): kind != "hypernym" for s, d, kind in sorted(p for p in pointers if p[2] in _HYPERNYMS)
    }
    return {
        "Synset": synsets.take(order),
        "Word": pa.table({"form": list(word)}),
        "SENSE": _rows(
            "SENSE",
            [
                (word[form], node[s.synset], s.rank, s.uses, s.lemma.replace("_", " "))
                for (form, _), s in senses.items()
            ],
        ),
        "FORM_OF": _rows("FORM_OF", [(word[form], word[base], pos) for form, base, pos in irregular]),
        "HYPERNYM": _rows("HYPERNYM", [(*ends, instance) for ends, instance in hypernyms.items()]),
        "RELATED": _rows("RELATED", [pointer for pointer in pointers if pointer[2] not in _HYPERNYMS]),
    }


def _rows(table: str, rows: Sequence[tuple[object, ...]]) -> pa.Table:
    schema = EDGES[table].columns
    return pa.table([[row[i] for row in rows] for i in range(len(schema))], schema=schema)


def _names(lexicon: Lexicon, ranks: dict[tuple[str, int], int]) -> list[str]:
    """NLTK's names: the first lemma, the part of speech, and the sense number.

    A satellite is numbered among the lemma's satellites, a head adjective among all its adjectives.
    """
    senses = defaultdict(list)
    for (form, number), rank in ranks.items():
        senses[form, lexicon.synsets[number].pos.replace("s", "a")].append((rank, number))
    names, taken = [], set()
    for number, synset in enumerate(lexicon.synsets):
        form = lexicon.fold(synset.lemmas[0]) if synset.lemmas else f"synset {synset.offset}"
        peers = [n for _, n in sorted(senses[form, synset.pos.replace("s", "a")])]
        peers = [n for n in peers if synset.pos != "s" or lexicon.synsets[n].pos == "s"]
        place = peers.index(number) + 1 if number in peers else len(peers) + 1
        while (name := f"{form.replace(' ', '_')}.{synset.pos}.{place:02}") in taken:
            place += 1
        names.append(name)
        taken.add(name)
    return names
