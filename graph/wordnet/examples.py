"""A wordnet's example sentences, and the words that stand next to each synset's own in them."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from relatum.core.arrays import Bools, Ints
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.view import WordNet
from relatum.text.stems import stemmer_version, stems
from relatum.text.tokens import words


class Examples:
    """`store.view(Examples)`."""

    def __init__(self, store: Store) -> None:
        self._source, self._wordnet = store.source("wordnet"), store.view(WordNet)
        cache = store.cached(f"examples-1-{stemmer_version()}", ["wordnet"], self._build)
        self._texts, self._neighbours = cache.load("texts", Strings), cache["neighbours"]

    def entry(self, node: int) -> str:
        """A synset as a dictionary would give it, with up to two examples."""
        wordnet = self._wordnet
        return f"{', '.join(wordnet.words_of(node)[:3])}: {wordnet.describe(node)}{self._texts.at(node)}"

    def have(self, nodes: Ints, owners: Ints, neighbours: Sequence[str], *, after: bool) -> Bools:
        """Whether an example of each node has `neighbours[owner]` just after its word, or before it."""
        codes = np.array([_code(word, after) for word in neighbours], np.int64)
        keys = nodes.astype(np.int64) << 32 | codes[owners]
        return np.asarray(self._neighbours[np.searchsorted(self._neighbours, keys)] == keys)

    def _build(self, out: CacheWriter) -> None:
        examples, language = self._source.table("Synset", "examples")[0].to_pylist(), self._wordnet.language
        out.save(
            "texts", Strings.of(["".join(f"; {text}" for text in (some or ())[:2]) for some in examples])
        )
        keys = {np.iinfo(np.int64).max}
        for node, some in enumerate(examples):
            own = (
                {*stems([word.partition(" ")[0] for word in self._wordnet.words_of(node)], language)}
                if some
                else ()
            )
            for tokens in map(words, some or ()):
                for i, stem in enumerate(stems(tokens, language)):
                    if stem in own:
                        keys.update(node << 32 | _code(word, False) for word in tokens[max(i - 1, 0) : i])
                        keys.update(node << 32 | _code(word, True) for word in tokens[i + 1 : i + 2])
        out["neighbours"] = np.array(sorted(keys), np.int64)


def _code(word: str, after: bool) -> int:
    return crc32(word.encode(errors="replace"), after)
