"""A store with a few rows in every table, whose answers can be worked out on paper."""

from functools import partial

import pyarrow as pa

from relatum.graph.concepts.annotations import settle
from relatum.graph.concepts.derived import HIERARCHIES, depths_and_ic
from relatum.graph.databases import parts
from relatum.graph.store.schema import EDGES, NODES, TABLES
from relatum.graph.store.snapshot import Store
from relatum.graph.store.transaction import Job, transaction

AWKWARD = ['"Weird" Al', "O'Brien", "C:\\new\\", "Paris, Texas", "🦦", "1984", "[1]", "A;b", "') DELETE x //"]

HYPERNYMS = [
    ("animal.n.01", "entity.n.01"),
    ("pet.n.01", "animal.n.01"),
    ("canine.n.01", "animal.n.01"),
    ("dog.n.01", "canine.n.01"),
    ("dog.n.01", "pet.n.01"),
    ("cat.n.01", "pet.n.01"),
    ("stone.n.01", "entity.n.01"),
    ("run.v.01", "move.v.01"),
]
SYNSETS = sorted({name for edge in HYPERNYMS for name in edge} | {"hot.a.01", "eat.v.01"})
LINKS = [
    *[(source, target) for source in ("Pet", "Zoo") for target in ("Cat", "Dog")],
    ("Wolf", "Dog"),
    ("Cat", "Pet"),
    ("Cat", "Zoo"),
    *((title, "Wolf") for title in AWKWARD),
]


def _ontology(name):
    top, left, right = (f"{name}:{concept}" for concept in ("top", "left", "right"))
    return {
        "Concept": [(top, "Top", []), (left, "Left", ["port", 'l, "L"']), (right, "Right", ["starboard"])],
        "IS_A": [(left, top, None), (right, top, 0.25)],
        "PART_OF": [(left, right, None)] if name == "a" else [],
    }


SOURCES = {
    "wordnet": {
        "Synset": [
            (name, name[-4], i, f'a "{name}",\r\nor so' * (i > 0), ["one; two", "3"][: i % 3])
            for i, name in enumerate(SYNSETS)
        ],
        "Word": [("cats",), *((name[:-5],) for name in SYNSETS)],
        "SENSE": [
            *((name[:-5], name, 1, i, name[:-5]) for i, name in enumerate(SYNSETS)),
            ("dog", "canine.n.01", 2, 0, "Dog"),
        ],
        "FORM_OF": [("cats", "cat", "n")],
        "HYPERNYM": [(*edge, False) for edge in HYPERNYMS],
        "RELATED": [("cat.n.01", "dog.n.01", "also_see"), ("cat.n.01", "dog.n.01", "antonym")],
        "GLOSS": [("dog.n.01", "run.v.01", 1 / 3), ("stone.n.01", "hot.a.01", 1e-7)],
    },
    "lexicon:it": {
        "Word": [("gatto@it",), ("sasso@it",)],
        "SENSE": [("gatto@it", "cat.n.01", 1, 2, "gatto"), ("sasso@it", "stone.n.01", 1, 1, "Sasso")],
    },
    "wikipedia": {
        "Article": [
            (title, title != "1984", False, False) for title in {end for link in LINKS for end in link}
        ],
        "Category": [("Animals", 0, False), ("Cats", 0, False), ("Stubs", 0, True)],
        "Anchor": [("pet",), ("",), ("null",)],
        "CONTENT_LINK": LINKS,
        "INFOBOX_LINK": [("Cat", "Pet", ["kept_as", "see"]), ("Cat", "Zoo", [])],
        "IN_CATEGORY": [("Cat", "Cats"), ("Cat", "Stubs"), ("Dog", "Animals")],
        "SUBCATEGORY_OF": [("Cats", "Animals"), ("Cats", "Stubs")],
        "REFERS_TO": [("pet", "Pet", 3, False), ("pet", "Dog", 1, False), ("null", "Zoo", 0, True)],
    },
    "alignment": {"SAME_AS": [("dog.n.01", "Dog", 0.9)]},
    "ontology:a": _ontology("a"),
    "ontology:a-b": _ontology("a-b"),
    "annotations:a-b": {
        "Item": [("a-b:I1", 'the "first"', ["DB:I1"]), ("a-b:I2", "second", [])],
        "ANNOTATED": [
            ("a-b:I1", _ontology("a-b")["Concept"][0][0], 0.5),
            ("a-b:I2", _ontology("a-b")["Concept"][1][0], None),
        ],
    },
}


def write_small_graph(folder, sources=SOURCES):
    with transaction(folder) as change:
        for key, rows in sources.items():
            change.add(Job(key, f"checksum of {key}", partial(_build, key, sources), {"rows": len(rows)}))
        settle(change, change.store)
    return folder


def _build(key, sources, draft):
    kind, tables = key.partition(":")[0], {}
    known = {
        **sources.get("wordnet", {}),
        **sources.get("wikipedia", {}),
        **sources[key.replace("annotations", "ontology")],
        **sources[key],
    }
    ids = {label: {row[0]: i for i, row in enumerate(sorted(known.get(label, ())))} for label in NODES}
    for name, rows in sources[key].items():
        if name in EDGES:
            src, dst = (ids[label] for label in EDGES[name].ends)
            rows = [(src[a], dst[b], *rest) for a, b, *rest in rows]
        columns = TABLES[name].columns
        records = [dict(zip(columns.names, row, strict=False)) for row in sorted(rows)]
        tables[name] = pa.Table.from_pylist(records, columns)
    if kind in HIERARCHIES:
        tables |= depths_and_ic(kind, tables)
    language = key.partition(":")[2] if kind == "lexicon" else "en"
    draft.name, draft.details = f"small {key}", {"language": language, "note": 'it\'s "🦦"'}
    for name, table in tables.items():
        draft.write(name, table)


def graph_of(kb):
    """Each source's tables and what identifies it, for comparing the graphs of two engines."""
    store = Store(kb._workspace.store.path, kb.info()["sources"])
    return {
        key: (
            (source.name, source.checksum, source.options, source.details),
            {table.name: source.table(table.name) for table in parts.tables(key)},
        )
        for key, source in store.sources.items()
    }
