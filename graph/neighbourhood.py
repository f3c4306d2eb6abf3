"""The neighbourhood of some terms, as a networkx graph."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pyarrow.parquet as pq

from relatum.core.arrays import Ints, Rows, owners, select
from relatum.core.errors import InputError, LimitError, UnknownTermError
from relatum.graph.concepts.items import Items
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.concepts.space import Space
from relatum.graph.databases.parts import owner
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.schema import EDGES, NODES
from relatum.graph.store.snapshot import Source, Store
from relatum.graph.terms import CATEGORY, WIKI, is_page, split_language
from relatum.graph.wikipedia.links import save_edges
from relatum.graph.wikipedia.view import Wikipedia
from relatum.graph.wordnet.view import WordNet

# What comes before a node's key to make it a term. An anchor is no term, but must differ from a word.
_PREFIXES = {"Article": WIKI, "Category": CATEGORY, "Anchor": "anchor:"}


class NodeTable(NamedTuple):
    source: str
    label: str


def neighbourhood(
    store: Store, terms: Sequence[str], hops: int, edges: Sequence[str] | None, fan_out: int, limit: int
) -> Any:
    """The nodes within `hops` edges of the terms, either way, and every edge among them."""
    for option, value in {"hops": hops, "fan_out": fan_out, "limit": limit}.items():
        if not isinstance(value, Integral) or value < 0:
            raise InputError(f"{option} is a whole number, 0 or more, not {value!r}.")
    if unknown := [edge for edge in edges or () if edge not in EDGES]:
        raise InputError(f"There is no edge type {unknown[0]!r}. The types are {', '.join(EDGES)}.")
    languages = {split_language(term)[1] for term in terms}
    tables = [
        store.view(_EdgeTable, key, edge)
        for key, source in sorted(store.sources.items())
        for edge in EDGES
        if source.counts.get(edge)
        and (edge != "GLOSS" if edges is None else edge in edges)
        and (source.kind != "lexicon" or source.details["language"] in languages)
    ]
    search = _Search(store, fan_out, limit)
    for term in terms:
        for table, node in _named_by(store, term):
            search.distances(table)[node] = 0
    # An article's anchors are a great many ways to spell it, so they come in only on request.
    ways = [
        (table, end) for table in tables for end in (0, 1) if edges or table.ends[1 - end].label != "Anchor"
    ]
    for hop in range(hops):
        if not sum([search.follow(table, end, hop) for table, end in ways]):
            break
    return search.graph(tables)


def _named_by(store: Store, term: str) -> list[tuple[NodeTable, int]]:
    """The nodes that a term names, in every source."""
    spaces: list[Space] = []
    found = []
    if is_page(term) or "wikipedia" in store.sources:
        spaces.append(wiki := store.view(Wikipedia))
        found += _in_wiki(wiki, term)
    if store.named("ontology") and not is_page(term):
        spaces.append(ontologies := store.view(Ontologies))
        for node in ontologies.senses([term]).ids.tolist():
            name, concept = ontologies.locate(node)
            found.append((NodeTable(f"ontology:{name}", "Concept"), concept))
        if store.named("annotations") and not found and (item := store.view(Items).find([term])[0]) >= 0:
            name, row = store.view(Items).locate(item)
            found.append((NodeTable(f"annotations:{name}", "Item"), row))
    if not spaces or ("wordnet" in store.sources and not is_page(term)):
        spaces.insert(0, wordnet := store.view(WordNet))
        found += _in_wordnet(wordnet, term)
    if not found:
        raise UnknownTermError(term, "", [text for space in spaces for text in space.suggest(term)][:3])
    return found


def _in_wordnet(wordnet: WordNet, term: str) -> list[tuple[NodeTable, int]]:
    """A synset, or the words that the term is a form of."""
    synsets = wordnet.senses([term]).ids.tolist()
    if wordnet.is_synset(int(wordnet.spellings([term])[0])):
        return [(NodeTable("wordnet", "Synset"), synsets[0])]

    forms, language = [wordnet.base_form(term, synset) for synset in synsets], split_language(term)[1]
    if lexicon := wordnet.lexicon(language):
        words = lexicon.forms.find([split_language(form)[0] for form in forms])
        return [(NodeTable(f"lexicon:{language}", "Word"), word) for word in words.tolist()]
    return [(NodeTable("wordnet", "Word"), word) for word in wordnet.forms.find(forms).tolist()]


def _in_wiki(wiki: Wikipedia, term: str) -> list[tuple[NodeTable, int]]:
    """An anchor with just this text, or else the likeliest article or category."""
    if not is_page(term) and (anchor := int(wiki.dictionary.anchors.find([term])[0])) >= 0:
        return [(NodeTable("wikipedia", "Anchor"), anchor)]
    return [
        (NodeTable("wikipedia", "Article"), node)
        if node < wiki.articles
        else (NodeTable("wikipedia", "Category"), node - wiki.articles)
        for node in wiki.senses([term]).ids[:1].tolist()
    ]


class _EdgeTable:
    """An edge table as rows of neighbours. An entry's place in `rows[0]` is the edge's row in the table."""

    def __init__(self, store: Store, key: str, name: str) -> None:
        self._store, self.source, self.name = store, store.source(key), name
        labels = EDGES[name].ends or ()
        self.ends = [NodeTable(owner(label, key), label) for label in labels]

    @cached_property
    def rows(self) -> tuple[Rows, Rows]:
        """The targets of each source, and the sources of each target."""
        if self.name == "CONTENT_LINK":
            links = self._store.view(Wikipedia).links("content")
            return links.outgoing, links.incoming

        def blocks(near: str, far: str) -> Iterator[tuple[Ints, Ints]]:
            for batch in self.source.batches(self.name, near, far):
                yield batch[near].to_numpy(), batch[far].to_numpy()

        def build(out: CacheWriter) -> None:
            save_edges(out, "out", _size(self._store, self.ends[0]), lambda: blocks("src", "dst"))
            save_edges(out, "in", _size(self._store, self.ends[1]), lambda: blocks("dst", "src"))

        cache = self._store.cached(
            f"neighbours-{self.name.lower()}-1",
            sorted({self.source.key, *(end.source for end in self.ends)}),
            build,
        )
        return cache.load("out", Rows), cache.load("in", Rows)


class _Search:
    """A breadth-first search over all the tables."""

    def __init__(self, store: Store, fan_out: int, limit: int) -> None:
        self.store, self.fan_out, self.limit = store, fan_out, limit
        self._distances: dict[NodeTable, Ints] = {}
        self._hubs: set[tuple[NodeTable, int]] = set()

    def distances(self, table: NodeTable) -> Ints:
        """Each node's hops from the terms, or -1."""
        if table not in self._distances:
            self._distances[table] = np.full(_size(self.store, table), -1, np.int32)
        return self._distances[table]

    def follow(self, table: _EdgeTable, end: int, hop: int) -> int:
        """Go along a table's edges from the nodes at one end that are `hop` away. Counts the new nodes."""
        front = np.flatnonzero(self.distances(table.ends[end]) == hop)
        if not len(front):
            return 0
        rows, back, far = table.rows[end], table.rows[1 - end], self.distances(table.ends[1 - end])
        crowded = rows.starts[front + 1] - rows.starts[front] > self.fan_out
        reached, hubs = [rows.ids[select(rows.starts, front[~crowded])[1]]], front[crowded].tolist()
        shared = np.bincount(reached[0], minlength=len(far))
        for hub in hubs:
            shared[rows.row(hub)] += 1
        for hub in hubs:
            others = rows.row(hub)
            degrees = back.starts[others + 1] - back.starts[others]
            reached.append(others[np.lexsort((-degrees, -shared[others]))[: self.fan_out]])
            self._hubs.add((table.ends[end], hub))
        new = np.concatenate(reached)
        new = new[far[new] < 0]
        far[new] = hop + 1
        self._check(0)
        return len(new)

    def graph(self, tables: Sequence[_EdgeTable]) -> Any:
        inside = [(table, *self._among(table)) for table in tables]
        self._check(sum(len(rows) for *_, rows in inside))
        graph = nx.MultiDiGraph()
        terms: dict[NodeTable, dict[int, str]] = {}
        for nodes, distances in sorted(self._distances.items()):
            ids, schema = np.flatnonzero(distances >= 0), NODES[nodes.label]
            found = _properties(self.store.source(nodes.source), nodes.label, ids, schema.columns.names)
            terms[nodes] = names = {}
            for node, properties in zip(ids.tolist(), found, strict=True):
                names[node] = _PREFIXES.get(nodes.label, "") + properties[schema.key]
                place = {
                    "type": nodes.label,
                    "hops": int(distances[node]),
                    "hub": (nodes, node) in self._hubs,
                }
                graph.add_node(names[node], **place, **properties)
        for table, src, dst, rows in inside:
            found = _properties(table.source, table.name, rows, EDGES[table.name].columns.names[2:])
            for a, b, properties in zip(src.tolist(), dst.tolist(), found, strict=True):
                graph.add_edge(
                    terms[table.ends[0]][a], terms[table.ends[1]][b], type=table.name, **properties
                )
        return graph

    def _among(self, table: _EdgeTable) -> tuple[Ints, Ints, Ints]:
        """The ends and the rows of the table's edges between nodes that were reached."""
        near, far = np.flatnonzero(self.distances(table.ends[0]) >= 0), self.distances(table.ends[1]) >= 0
        if not (len(near) and far.any()):
            return near[:0], near[:0], near[:0]
        starts, rows = select(table.rows[0].starts, near)
        targets = table.rows[0].ids[rows]
        return near[owners(starts)][far[targets]], targets[far[targets]], rows[far[targets]]

    def _check(self, edges: int) -> None:
        if (
            edges + sum(np.count_nonzero(distances >= 0) for distances in self._distances.values())
            > self.limit
        ):
            raise LimitError(
                f"The neighbourhood has more than {self.limit:,} nodes and edges. "
                "Lower hops or fan_out, choose fewer types with edges=[...], or raise limit."
            )


def _size(store: Store, table: NodeTable) -> int:
    return store.source(table.source).counts[table.label]


def _properties(source: Source, table: str, rows: Ints, columns: list[str]) -> Iterator[dict[str, Any]]:
    """These ascending rows as GraphML can hold them: without nulls, and with lists joined by " | "."""
    if not (columns and len(rows)):
        yield from [{}] * len(rows)
        return
    first = 0
    for file in map(pq.ParquetFile, source.files(table)):
        for group in range(file.num_row_groups):
            end = first + file.metadata.row_group(group).num_rows
            wanted, first = rows[(first <= rows) & (rows < end)] - first, end
            for row in file.read_row_group(group, columns).take(wanted).to_pylist() if len(wanted) else ():
                yield {
                    k: " | ".join(v) if isinstance(v, list) else v
                    for k, v in row.items()
                    if v not in (None, [])
                }
