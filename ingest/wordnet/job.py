"""A wordnet to tables: naming its synsets and numbering its nodes."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from pathlib import Path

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
from relatum.text.forms import fold_each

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
    forms = fold_each([sense.lemma for sense in lexicon.senses], lexicon.language)
    for form, sense in zip(forms, lexicon.senses, strict=True):  # "Earth" and "earth" in a synset are one.
        first = senses.setdefault(key := (form, sense.synset), sense)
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
    node = pc.sort_indices(order).cast(pa.int32())
    src, dst, kind = _columns(lexicon.pointers, pa.int32(), pa.int32(), pa.string())
    pointers = pa.table({"src": node.take(src), "dst": node.take(dst), "kind": kind})
    upwards = pc.field("kind").isin(_HYPERNYMS)
    hypernyms = (
        pointers.filter(upwards).group_by(["src", "dst"], use_threads=False).aggregate([("kind", "max")])
    )
    lemma, synset, rank, uses = _columns([*senses.values()], pa.string(), pa.int32(), pa.int32(), pa.int32())
    words = [word[form] for form, _ in senses]
    return {
        "Synset": synsets.take(order),
        "Word": pa.table({"form": list(word)}),
        "SENSE": pa.table(
            [words, node.take(synset), rank, uses, pc.replace_substring(lemma, "_", " ")],
            schema=EDGES["SENSE"].columns,
        ),
        "FORM_OF": pa.table(
            _columns(
                [(word[form], word[base], pos) for form, base, pos in irregular],
                *EDGES["FORM_OF"].columns.types,
            ),
            ["src", "dst", "pos"],
        ),
        "HYPERNYM": hypernyms.append_column("instance", pc.not_equal(hypernyms["kind_max"], "hypernym")),
        "RELATED": pointers.filter(~upwards)
        .group_by(["src", "dst", "kind"], use_threads=False)
        .aggregate([]),
    }


def _columns(rows: Sequence[tuple[object, ...]], *types: pa.DataType) -> list[pa.Array]:
    return [pa.array([*map(itemgetter(i), rows)], kind) for i, kind in enumerate(types)]


def _names(lexicon: Lexicon, ranks: dict[tuple[str, int], int]) -> list[str]:
    """NLTK's names: the first lemma, the part of speech, and the sense number.

    A satellite is numbered among the lemma's satellites, a head adjective among all its adjectives.
    """
    senses = defaultdict(list)
    parts = [synset.pos for synset in lexicon.synsets]
    for (form, number), rank in ranks.items():
        senses[form].append((rank, number))
    names, taken = [], set()
    firsts = [own.lemmas[0] if own.lemmas else f"synset {own.offset}" for own in lexicon.synsets]
    for number, (form, pos) in enumerate(zip(fold_each(firsts, lexicon.language), parts, strict=True)):
        peers = [n for _, n in sorted(senses[form]) if parts[n] == pos or parts[n] + pos == "sa"]
        place = peers.index(number) + 1 if number in peers else len(peers) + 1
        while (name := f"{form.replace(' ', '_')}.{pos}.{place:02}") in taken:
            place += 1
        names.append(name)
        taken.add(name)
    return names
