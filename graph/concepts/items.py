"""Annotated items, such as genes and diseases: each is a term that stands for a set of concepts."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from relatum.core.arrays import Floats, Ints, Rows, WeightedRows, offsets
from relatum.core.errors import MissingSourceError
from relatum.core.strings import Strings
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.concepts.taxonomy import Taxonomy, information_by_items
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import split_prefix


class Items:
    """`store.view(Items)`. `concepts` has each item's nodes in `Ontologies`, with frequencies or NaN."""

    def __init__(self, store: Store) -> None:
        self._store, self._annotated = store, store.named("annotations")
        if not self._annotated:
            raise MissingSourceError("annotations")
        self.ontologies = store.view(Ontologies)
        self._sources = [store.source(f"annotations:{name}") for name in self._annotated]
        self.keys = [*self.ontologies.keys, *(source.key for source in self._sources)]
        self._starts = offsets([source.counts["Item"] for source in self._sources])
        cache = store.cached("items-1", self.keys, self._build)
        self._names, self.labels = cache.load("names", Strings), cache.load("labels", Strings)
        self._aliases, self._aliased = cache.load("aliases", Strings), cache["aliased"]
        self._label = lru_cache(None)(self.ontologies.label)
        self.concepts = cache.load("concepts", WeightedRows)

    @cached_property
    def names(self) -> list[str]:
        return [*map(self._names.at, range(self._names.size))]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: item for item, name in enumerate(self.names)}

    def find(self, terms: Sequence[str]) -> Ints:
        """Each term's item, or -1: by its name, by its label after the ontology's name, or by a bare id."""
        found = np.fromiter(map(self._by_name.get, terms, repeat(-1)), np.int32, len(terms))
        if len(missed := np.flatnonzero(found < 0)):
            found[missed] = self._aliased[self._aliases.find([terms[i] for i in missed.tolist()], str.lower)]
        return found

    def of(self, ontology: str) -> range:
        """The items of an ontology, if it has any."""
        if ontology not in self._annotated:
            return range(0)
        place = self._annotated.index(ontology)
        return range(self._starts[place], self._starts[place + 1])

    def locate(self, item: int) -> tuple[str, int]:
        """The name of an item's ontology, and its row in that one's table of items."""
        name = split_prefix(self.names[item])[0]
        return name, int(item) - self.of(name).start

    def members(self, item: int) -> list[str]:
        return [*map(self._label, self.concepts.row(item)[0].tolist())]

    def information(self, taxonomy: Taxonomy, intrinsic: Floats) -> Floats:
        """Each concept's IC, from the items where its ontology has any."""
        by_items, content = information_by_items(taxonomy.graph, Rows(*self.concepts[:2])), intrinsic.copy()
        for name in self._annotated:
            own = taxonomy.groups == self.ontologies.names.index(name)
            content[own] = by_items[own]
        return content

    def _build(self, out: CacheWriter) -> None:
        rows = [row for source in self._sources for row in source.table("Item").to_pylist()]
        out.save("names", Strings.of([row["name"] for row in rows]))
        out.save("labels", Strings.of([row["label"] or "" for row in rows]))
        aliases: dict[str, set[int]] = {}
        for item, row in enumerate(rows):
            ontology, own = split_prefix(row["name"])
            ids = [own, *(row["synonyms"] or ())]
            bare = (text for text in ids if any(map(str.isdigit, text)) and any(map(str.isalpha, text)))
            for text in (*bare, *(f"{ontology}:{text}" for text in (*ids, row["label"]) if text)):
                aliases.setdefault(text.lower(), set()).add(item)
        # An alias names one item, and no concept.
        is_concept = np.diff(self.ontologies.senses([*aliases]).starts) > 0
        texts = sorted(
            text
            for text, taken in zip(aliases, is_concept, strict=True)
            if len(aliases[text]) == 1 and not taken
        )
        out.save("aliases", Strings.of(texts))
        out["aliased"] = np.array([*(min(aliases[text]) for text in texts), -1], np.int32)
        sizes, nodes, frequencies = [], [], []
        for name, source in zip(self._annotated, self._sources, strict=True):
            src, dst, frequency = source.arrays("ANNOTATED", "src", "dst", "frequency")
            sizes.append(np.bincount(src, minlength=source.counts["Item"]))
            nodes.append(dst + np.int32(self.ontologies.first(name)))
            frequencies.append(frequency.astype(np.float64))
        out.save(
            "concepts",
            WeightedRows(offsets(np.concatenate(sizes)), np.concatenate(nodes), np.concatenate(frequencies)),
        )


def items_of(store: Store, ontology: str) -> dict[str, frozenset[str]]:
    store.source(f"annotations:{ontology}")
    items = store.view(Items)
    return {items.names[item]: frozenset(items.members(item)) for item in items.of(ontology)}


def find_items(store: Store, terms: Sequence[str]) -> Ints:
    """Each term's item, or -1, in a store that may have none."""
    return store.view(Items).find(terms) if store.is_annotated else np.full(len(terms), -1, np.int32)


def item_labels(store: Store, terms: Sequence[str]) -> list[str]:
    """The label of each term that is an item, and "" for any other."""
    found = find_items(store, terms).tolist()
    return [store.view(Items).labels.at(item) if item >= 0 else "" for item in found]
