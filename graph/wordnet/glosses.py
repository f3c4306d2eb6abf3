"""The wordnet's glosses as terms, and each synset's neighbours."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import Ints, Rows, distinct, offsets, owners, select
from relatum.core.strings import Strings
from relatum.graph.corpus.builder import number_terms
from relatum.graph.corpus.scanner import scan
from relatum.graph.store.cache import Cache, CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.view import WordNet
from relatum.text.stems import stemmer_version, stems
from relatum.text.tokens import words

# Each group of glosses, and the kinds of pointer that lead to it. Lesk's are the first nine.
GROUPS = {
    "own": "",
    "hypernyms": "",
    "hyponyms": "",
    "holonyms": "part_holonym member_holonym substance_holonym",
    "meronyms": "part_meronym member_meronym substance_meronym",
    "also-see": "also_see",
    "attributes": "attribute",
    "similar-to": "similar_to",
    "pertainyms": "pertainym",
    "derived forms": "derivation",
    "topics": "topic_domain",
}
LESK_GROUPS = 9
DEFINITION = 1


class Extended(NamedTuple):
    """Rows of terms, with the group of the gloss that each comes from."""

    starts: Ints
    ids: Ints
    groups: Ints

    def row(self, i: int) -> tuple[Ints, Ints]:
        span = slice(self.starts[i], self.starts[i + 1])
        return self.ids[span], self.groups[span]


class Glosses:
    """`store.view(Glosses)`. Terms are numbered as in a `TextIndex`, and the term 0 ends each sentence.

    - `texts`: row `3 * synset + part` holds a synset's lemmas (0), its definition (1) or its examples (2).
    - `neighbours`, `groups`: each synset itself and its neighbours, in the order of their groups.
    """

    def __init__(self, store: Store) -> None:
        self._store, self.wordnet = store, store.view(WordNet)
        cache = self.cached("terms-2", self._build)
        self.texts, self.words = cache.load("texts", Rows), cache.load("words", Strings)
        self.neighbours, self.groups = cache.load("neighbours", Rows), cache["groups"]
        self.stems = cache.load("stems", Strings)
        self.stops = int(cache["stops"][0])

    def cached(self, name: str, build: Callable[[CacheWriter], None]) -> Cache:
        """A cache that is made from the glosses."""
        return self._store.cached(f"glosses-{name}-{stemmer_version()}", ["wordnet"], build)

    def terms(self, texts: Iterable[str]) -> Ints:
        """The terms of the words of some texts, for those that the glosses have."""
        found = self.stems.find(stems(words(" ".join(texts), self.wordnet.language), self.wordnet.language))
        return found[found >= 0]

    @cached_property
    def extended(self) -> Extended:
        """Each synset's gloss and its neighbours', end to end."""

        def build(out: CacheWriter) -> None:
            used = self.groups < LESK_GROUPS
            synsets, size = self.neighbours.ids[used], self.wordnet.names.size
            bounds = np.column_stack([self.texts.starts[DEFINITION::3], self.texts.starts[3::3]]).ravel()
            starts, places = select(bounds, 2 * synsets)
            firsts = offsets(np.bincount(owners(self.neighbours.starts)[used], minlength=size))
            groups = np.repeat(self.groups[used], np.diff(starts))
            out.save("extended", Extended(starts[firsts], self.texts.ids[places], groups))

        return self.cached("extended-3", build).load("extended", Extended)

    def _build(self, out: CacheWriter) -> None:
        import pyarrow as pa
        import pyarrow.compute as pc

        wordnet, synsets = self.wordnet, self._store.source("wordnet").table("Synset", "gloss", "examples")
        forms = self._store.source("wordnet").table("Word", "form")["form"].combine_chunks()
        lemmas = pa.LargeListArray.from_arrays(wordnet.lemmas.starts, forms.take(wordnet.lemmas.ids))
        parts = pc.binary_join(lemmas, "\n"), synsets["gloss"], pc.binary_join(synsets["examples"], "\n")
        scanned = scan(
            [*chain(*zip(*(part.fill_null("").to_pylist() for part in parts), strict=True))], wordnet.language
        )
        uses = np.bincount(scanned.tokens, minlength=scanned.vocabulary.size)
        terms, _, stops = number_terms(scanned.vocabulary, uses, wordnet.language, out)
        starts = scanned.sentences[scanned.documents] + scanned.documents
        out.save("texts", Rows(starts, np.insert(terms[scanned.tokens], scanned.sentences[1:], 0)))
        out["stops"] = np.array([stops])
        src, groups, dst = self._pointers()
        out.save("neighbours", Rows(offsets(np.bincount(src)), dst.astype(np.int32)))
        out["groups"] = groups.astype(np.uint8)

    def _pointers(self) -> tuple[Ints, Ints, Ints]:
        """The distinct (synset, group, neighbour), sorted."""
        source, size = self._store.source("wordnet"), self.wordnet.names.size
        child, parent = source.arrays("HYPERNYM", "src", "dst")
        src, dst, kinds = source.arrays("RELATED", "src", "dst", "kind")
        codes = {kind: code for code, listed in enumerate(GROUPS.values()) for kind in listed.split()}
        groups, own = np.array([codes.get(kind, -1) for kind in kinds.tolist()], np.int64), np.arange(size)
        kept = groups >= 0
        triples: list[Any] = [
            (own, 0, own),
            (child, 1, parent),
            (parent, 2, child),
            (src[kept], groups[kept], dst[kept]),
        ]
        shape = size, len(GROUPS), size
        keys = distinct(np.concatenate([np.ravel_multi_index(triple, shape) for triple in triples]))
        synsets, groups, neighbours = np.unravel_index(keys, shape)
        return synsets, groups, neighbours
